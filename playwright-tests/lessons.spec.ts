import { type App, expect, test } from "./support/app";

async function answer(app: App, number: string) {
  await app.page.getByRole("textbox", { name: "Your answer" }).fill(number);
  await app.page.keyboard.press("Enter");
}

/** Edits the source and goes back to its last statement. */
async function replace(app: App, old: string, replacement: string) {
  await app.type((await app.source.inputValue()).replace(old, replacement));
}

const press = (app: App, name: string) => app.page.getByRole("button", { name, exact: true }).click();

const NVIDIA: [string, (app: App) => Promise<void>][] = [
  ["A layout is a function", (app) => app.select("(2,5)")],
  ["Modes can nest", (app) => answer(app, "21")],
  ["Dividing into tiles", (app) => replace(app, "(4,4)", "(2,16)")],
  ["Threads and values", (app) => app.select("(3,7)")],
  ["One MMA atom", (app) => app.select("T5")],
  ["Tiling the atom over warps", (app) => app.select("C(21,11)")],
  ["A thread's share of a block", (app) => answer(app, "24")],
  ["Permutations", (app) => replace(app, "16:1", "(2,4,2):(1,4,2)")],
  ["ldmatrix", (app) => answer(app, "8")],
  ["Bank conflicts and swizzles", (app) => replace(app, "(64,1)", "(72,1)")],
  ["Run a GEMM", (app) => press(app, "Run")],
];

test("a learner walks the NVIDIA track, from a layout to a GEMM that runs", async ({ app, page }) => {
  test.slow();
  await app.open();
  await app.choose("Lessons", /A layout is a function/);
  const lesson = page.getByRole("region", { name: "Lesson" });
  for (const [index, [title, solve]] of NVIDIA.entries()) {
    if (index > 0) await press(app, "Next");
    await expect(lesson.getByRole("heading")).toHaveText(title);
    await app.settled();
    await expect(lesson.getByRole("status")).toHaveText("");
    await solve(app);
    await expect(lesson.getByRole("status"), title).toContainText("Right.", { timeout: 120_000 });
  }
  await page.reload();
  await page.getByText("Lessons", { exact: true }).click();
  await expect(page.locator(".menu[open] small", { hasText: "done" })).toHaveCount(NVIDIA.length);
});

test("Show me answers each question of the AMD track", async ({ app, page }) => {
  await app.open();
  await page.getByText("Lessons", { exact: true }).click();
  await page.getByRole("button", { name: "A layout is a function" }).last().click();
  const lesson = page.getByRole("region", { name: "Lesson" });
  for (let step = 1; step <= 10; step++) {
    await expect(lesson).toContainText(`AMD · ${step} of 11`);
    await app.settled();
    await press(app, "Show me");
    await expect(lesson.getByRole("status")).toContainText("Right.");
    await press(app, "Next");
  }
});

test("a wrong click is told what it hit, and a link brings the lesson along", async ({ app, page }) => {
  await app.open();
  await app.choose("Lessons", /A layout is a function/);
  const canvas = app.grid;
  const { width, height } = (await canvas.boundingBox())!;
  await canvas.click({ position: { x: width * 0.35, y: height * 0.45 } });
  await expect(page.locator(".feedback")).toContainText(/Not that one: .*offset/);
  const other = await app.inNewPage(await app.share());
  await expect(other.page.locator(".feedback")).toContainText("Not that one");
});
