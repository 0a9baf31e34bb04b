import { readFileSync } from "node:fs";
import { type App, expect, test } from "./support/app";

const MMA = "mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1), (32,32,16))";

/** Moves the pointer onto a cell of a panel as a user would: by reading where it is, and correcting. */
async function hover(app: App, panel: string, [row, column]: number[], start: number[]) {
  const box = (await app.grid.boundingBox())!;
  let [x, y] = [box.x + box.width * start[0], box.y + box.height * start[1]];
  for (let moves = 0; moves < 50; moves++) {
    await app.page.mouse.move(x, y);
    await app.page.evaluate(() => new Promise(requestAnimationFrame));
    const [, name, down, across] = /^\s*(\w+)\((\d+),(\d+)\)/.exec(await app.readOut.innerText()) ?? [];
    expect(name).toBe(panel);
    if (+down === row && +across === column) return;
    [x, y] = [x + 5 * (column - +across), y + 5 * (row - +down)];
  }
  throw new Error(`the pointer never reached ${panel}(${row},${column})`);
}

async function exported(app: App, item: string | RegExp): Promise<Buffer> {
  const saved = app.page.waitForEvent("download");
  await app.choose("Export", item);
  return readFileSync(await (await saved).path());
}

test("a hovered cell of a typed MMA lists every owner, and its link shows the same", async ({ app, page }) => {
  await app.open();
  await app.type(MMA);
  await hover(app, "A", [21, 11], [0.27, 0.65]);
  await expect(app.readOut).toContainText("held by T53, T117");
  await expect(app.readOut).toContainText("V5");

  const plain = await app.pixels();
  await page.mouse.down();
  await page.mouse.up();
  expect(await app.pixels()).not.toBe(plain);
  await page.mouse.wheel(0, -200);
  await expect(page.getByRole("button", { name: "Fit" })).toBeEnabled();

  const other = await app.inNewPage(await app.share());
  await expect(other.source).toHaveValue(MMA);
  await expect(other.readOut).toContainText("A(21,11)");
  await expect(other.page.getByRole("button", { name: "Fit" })).toBeEnabled();
  expect(await other.pixels()).toBe(await app.pixels());
});

test("a huge layout is zoomed, dragged and fitted again", async ({ app, page }) => {
  await app.open("(65536,65536):(1,65536)");
  const fitted = await app.pixels();
  await app.grid.hover();
  for (let turn = 0; turn < 8; turn++) await page.mouse.wheel(0, -400);
  await expect(app.readOut).toContainText("offset");
  const box = (await app.grid.boundingBox())!;
  const [x, y, before] = [box.x + box.width / 2, box.y + box.height / 2, await app.readOut.innerText()];
  await page.mouse.down();
  await page.mouse.move(x - 150, y - 100, { steps: 4 });
  await page.mouse.up();
  await page.mouse.move(x, y);
  await expect(app.readOut).not.toHaveText(before);
  await page.getByRole("button", { name: "Fit" }).click();
  expect(await app.pixels()).toBe(fitted);
});

test("the keyboard walks a grid, and a screen reader hears each cell", async ({ app, page }) => {
  await app.open("a = (4,8):(8,1)");
  await app.grid.focus();
  for (const key of ["ArrowRight", "ArrowDown", "End", "ArrowLeft"]) await page.keyboard.press(key);
  const spoken = page.getByRole("status", { name: "Selection" });
  await expect(spoken).toContainText("a(1,6); index 25; offset 14");
  await page.keyboard.press("Escape");
  await expect(spoken).toHaveText("");
});

test("selecting an element steps to its instruction and phase, and names its bank", async ({ app, page }) => {
  await app.open();
  await app.select("(11,19)");
  await expect(app.readOut).toContainText("bank 9");
  await expect(page.getByRole("spinbutton", { name: "Phase" })).toHaveValue("1");
  await expect(page.getByRole("spinbutton", { name: "Instruction" })).not.toHaveValue("0");
  await app.select("bank 9");
  await expect(app.readOut).toContainText("for lanes 8-15");
});

test("a derivation is stepped through, with a stand-in for what is dynamic", async ({ app, page }) => {
  await app.open("logical_divide(?{div=8}:1, 4:2)");
  const standIn = page.getByRole("spinbutton", { name: /Stand-in for/ });
  await standIn.fill("40");
  await standIn.press("Enter");
  await expect(app.verdict).toContainText("10 tiles of 4");
  await page.getByRole("button", { name: "Next step" }).click();
  await expect(app.verdict).toContainText("complement");
});

test("a pinned statement is compared with the one under the cursor", async ({ app, page }) => {
  await app.open("a = (4,4):(1,4)\nb = (4,4):(4,1)\nc = ((2,2),4):((1,2),4)");
  await page.getByRole("button", { name: "Pin" }).click();
  await app.results.nth(0).click();
  await expect(app.verdict).toHaveText("c and a are the same function");
  await app.results.nth(1).click();
  await expect(app.verdict).toContainText("differ in 12 of 16 cells");
  expect(String(await exported(app, "SVG"))).toContain("c and b differ in 12 of 16 cells");
});

test("each export holds the picture", async ({ app, page }) => {
  await app.open("a = (4,8):(8,1)");
  const svg = String(await exported(app, "SVG"));
  const labels = await page.evaluate(
    (svg) => [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text")].map((text) => text.textContent),
    svg,
  );
  expect(labels).toEqual(expect.arrayContaining(["a", "(4,8):(8,1)", ...Array.from({ length: 32 }, (_, i) => String(i))]));

  const tikz = String(await exported(app, "TikZ"));
  expect(tikz).toContain("\\begin{tikzpicture}");
  expect(tikz).toContain("\\hss 31\\hss");

  const { width, colours } = await page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d")!;
      context.drawImage(image, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
      return { width: image.width, colours: [...new Set(pixels)] };
    },
    [...(await exported(app, "PNG"))],
  );
  expect(width).toBe(2 * Number(/width="(\d+)"/.exec(svg)![1]));
  const fills = [...svg.matchAll(/crispEdges" fill="#(..)(..)(..)"/g)].map(([, r, g, b]) => parseInt(`ff${b}${g}${r}`, 16));
  expect(fills).toHaveLength(32);
  expect(colours).toEqual(expect.arrayContaining(fills));
});

test("past the limit, Export offers the visible part", async ({ app, page }) => {
  await app.open("(1024,1024):(1,1024)");
  await page.getByText("Export", { exact: true }).click();
  await expect(page.getByRole("button", { name: "SVG over 65536 cells" })).toBeDisabled();
  await page.keyboard.press("Escape");
  expect(String(await exported(app, "Visible part as SVG"))).toContain("1048576 elements");
});

test("a chain of subsets is drawn on its root space", async ({ app }) => {
  await app.open();
  await app.choose("Examples", "Which part of the problem does one thread get?");
  await expect(app.verdict).toHaveText("4×4 at (33,34) in steps of (4,4) of the 48×64 space");
  await app.select("(37,42)");
  for (const fact of ["in the 32×32 (21,10)", "in the 16×16 (5,10)", "in the 4×4 (1,2)"]) {
    await expect(app.readOut).toContainText(fact);
  }
});

test("a dataflow graph is played into its deadlock, and finishes with the capacity that it names", async ({ app, page }) => {
  await app.open();
  await app.choose("Examples", /Why does this graph deadlock/);
  await expect(app.verdict).toContainText(/deadlock: @split waits to push to %bypass.*%bypass = 2/);
  const step = page.getByRole("spinbutton", { name: "Step" });
  const [last, stuck] = [await step.inputValue(), await app.pixels()];
  await page.getByRole("button", { name: "Play steps" }).click();
  expect(await app.pixels()).not.toBe(stuck);
  await expect(step).toHaveValue(last);
  expect(await app.pixels()).toBe(stuck);

  await app.type((await app.source.inputValue()).replace("%bypass:2 = dfg.channel(1)", "%bypass:2 = dfg.channel(2)"));
  await app.results.last().click();
  await expect(app.verdict).toContainText("finishes: ys = [5, 4, 3, 11, 10, 9]");
});

test("a pipeline's timeline follows the latencies that are set", async ({ app, page }) => {
  await app.open();
  await app.choose("Examples", "Why do two stages hide the load?");
  await expect(app.verdict).toContainText("every load but the first is hidden: 16 tiles take 68, not 128");
  await expect(app.picture).toContainText("a model, not a measurement");
  const latency = page.getByRole("spinbutton", { name: "Load latency" });
  await latency.fill("12");
  await latency.press("Enter");
  await expect(app.verdict).toContainText("4 stages would hide the loads");
});
