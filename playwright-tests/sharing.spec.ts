import { expect, test } from "./support/app";

const TWO = "a = (4,8):(1,4)\nb = (2,3):(3,1)";

test("a link restores the source, the target and the statement", async ({ app, page }) => {
  await app.open(TWO);
  await page.getByRole("combobox", { name: "Target" }).selectOption("gfx950");
  await app.results.first().click();
  const other = await app.inNewPage(await app.share());
  await expect(other.source).toHaveValue(TWO);
  await expect(other.page.getByRole("combobox", { name: "Target" })).toHaveValue("gfx950");
  await expect(other.details).toContainText("a, line 1");
});

test("a written link is decoded once, and keeps its plus signs", async ({ app }) => {
  await app.visit(`${app.url}#src=1+2%2530&target=gfx942`);
  await expect(app.source).toHaveValue("1+2%30");
  await expect(app.results).toHaveText(["3"]);
});

test("a damaged or newer link says so, and costs nothing", async ({ app, page }) => {
  await app.open(TWO);
  const link = await app.share();
  await app.type("8:1");
  await app.visit(link.slice(0, -5));
  await expect(page.getByRole("alert")).toContainText("cut off or damaged");
  await expect(app.source).toHaveValue("8:1");
  const other = await app.inNewPage(`${app.url}#v2=abc`);
  await expect(other.page.getByRole("alert")).toContainText("newer version");
});

test("typing adds one entry to the history, and Back and Forward work", async ({ app, page }) => {
  await app.open("4:1");
  const length = () => page.evaluate(() => history.length);
  const before = await length();
  await app.source.press("End");
  await app.source.pressSequentially("000", { delay: 500 });
  expect(await length()).toBe(before + 1);
  await app.choose("File", "New");
  await expect(app.source).toHaveValue("");
  await page.goBack();
  await expect(app.source).toHaveValue("4:1000");
  await page.goBack();
  await expect(app.source).toHaveValue("4:1");
  await page.goForward();
  await expect(app.source).toHaveValue("4:1000");
});

test("a draft survives a reload, an opened link and a closed tab", async ({ app, page }) => {
  await app.open(TWO);
  await app.source.fill("mine = 6:1");
  await page.reload();
  await expect(app.source).toHaveValue("mine = 6:1");

  await app.source.fill("mine = 7:1");
  await app.open("theirs = 2:1");
  await page.goBack();
  await expect(app.source).toHaveValue("mine = 7:1");

  const later = await app.inNewPage(`${app.url}#src=theirs`);
  await page.close();
  await later.choose("File", /mine = 7:1/);
  await expect(later.source).toHaveValue("mine = 7:1");
  await expect((await later.inNewPage(app.url)).source).toHaveValue("mine = 7:1");
});

test("a pasted link opens", async ({ app }) => {
  await app.open(TWO);
  await app.share();
  await app.type("");
  await app.source.press("Control+v");
  await expect(app.source).toHaveValue(TWO);
});

test("an embedded figure has no chrome, keeps no draft and leads to the whole page", async ({ app, page }) => {
  await app.open(TWO);
  await app.choose("File", "Copy HTML for source and picture");
  await expect(app.toast).toHaveText("Copied the HTML");
  const link = /src="(.*?)"/.exec(await app.clipboard())![1];
  await app.visit(link);
  await expect(page.locator(".topbar")).toHaveCount(0);
  await app.type("5:1");
  await app.visit(link.replace("embed=source", "embed"));
  await expect(app.source).toHaveCount(0);
  await expect(app.picture.locator("canvas").first()).toBeVisible();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);

  const opened = page.waitForEvent("popup");
  await page.getByRole("link", { name: "Open in tilescope" }).click();
  await expect((await opened).getByRole("textbox", { name: "Source" })).toHaveValue(TWO);
});
