import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/app";
import { serveSite } from "./support/site";

async function seriousFindings(page: Page): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

test("the first screen is the solved problem, and needs no scrolling", async ({ app, page }) => {
  await app.open();
  await expect(app.source).toHaveValue(/^mma {2}= make_tiled_mma[^]*banks\(tile, load=read\)$/);
  await expect(app.picture).toContainText("8-way conflict");
  await expect(page.getByRole("button", { name: "Apply S<3,3,3>" }).first()).toBeInViewport();
  await expect(app.results).toHaveCount(4);
  for (const box of [page.locator("html"), page.locator(".scroller")]) {
    const overflow = await box.evaluate((box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]);
    expect(overflow).toEqual([0, 0]);
  }
});

test("every example in the menu opens and draws, within the content security policy", async ({ app, page }) => {
  test.slow();
  await app.open();
  await page.getByText("Examples", { exact: true }).click();
  const questions = await page.locator(".menu[open] button").allTextContents();
  expect(questions.length).toBeGreaterThan(10);
  await page.keyboard.press("Escape");
  let before = "";
  for (const question of questions) {
    await app.choose("Examples", question);
    await expect(app.source, question).not.toHaveValue(before);
    await app.settled();
    before = await app.source.inputValue();
    await expect(app.details.locator(".value, .error"), question).toBeVisible();
    await expect(app.picture, question).not.toHaveClass(/stale/);
  }
});

test("the policy stops an inline script", async ({ page, site }) => {
  await page.goto(site.url);
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
  await expect(page).toHaveTitle("tilescope");
});

test("the gallery filters atoms, draws one, and adds one to the source", async ({ app, page }) => {
  await app.open("");
  await page.getByRole("button", { name: "Atoms" }).click();
  const gallery = page.getByRole("region", { name: "Atoms" });
  await gallery.getByLabel("Vendor").selectOption("AMD");
  await gallery.getByLabel("Architecture").selectOption("gfx942 CDNA3");
  await gallery.getByLabel("Type").selectOption("f16");
  await gallery.getByLabel("Shape").selectOption("16x16x16");
  await expect(gallery.locator("code")).toHaveText(["v_mfma_f32_16x16x16_f16"]);
  await gallery.locator("code").click();
  await expect(app.source).toHaveValue(/v_mfma_f32_16x16x16_f16/);
  await gallery.getByRole("button", { name: "Add" }).click();
  await expect(page.locator(".result:not(.error)")).toHaveCount(2);
  await gallery.getByRole("searchbox").fill("ldmatrix");
  await expect(gallery.getByRole("status")).toHaveText("No atom matches");
});

test("the theme follows the system until one is chosen", async ({ app, page }) => {
  await app.open();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await page.getByRole("button", { name: "Use the light theme" }).click();
  await page.reload();
  await expect(page.getByRole("button", { name: "Use the dark theme" })).toBeVisible();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.open();
    expect(await seriousFindings(page)).toEqual([]);
    await app.choose("Lessons", /A layout is a function/);
    await page.getByRole("button", { name: "Atoms" }).click();
    await app.type("# note\na = coalesse(4:1)\nb = coal");
    await page.getByText("File", { exact: true }).click();
    expect(await seriousFindings(page)).toEqual([]);
  });
}

test("at phone width nothing is out of reach", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await app.open();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expect(page.getByRole("button", { name: "Share" })).toBeInViewport({ ratio: 1 });
  await page.getByText("Examples", { exact: true }).click();
  await expect(page.locator(".menu[open] .menu-items")).toBeInViewport({ ratio: 1 });
});

test("after one visit the page and its worker run with the host gone", async ({ page }) => {
  const site = await serveSite(0);
  await page.goto(site.url);
  await expect.poll(() => page.evaluate(async () => Boolean(await caches.match("worker.js")))).toBe(true);
  await page.evaluate(() => navigator.serviceWorker.ready);
  site.close();
  await page.goto("about:blank");
  await page.goto(`${site.url}?embed=source#src=4:1`);
  // A source this long is evaluated only in the worker.
  await page.getByRole("textbox", { name: "Source" }).fill(`${"# padding\n".repeat(21_000)}size((4,8):(1,4))`);
  await expect(page.locator(".result")).toHaveText(["32"]);
});
