import { expect, test } from "./support/app";
import { longDump, longScript } from "./support/inputs";

test("each statement has its value beside it, and the cursor picks the one drawn", async ({ app, page }) => {
  await app.open("");
  await app.source.pressSequentially("a = (4,8):(1,4)\ncoalesce(a)\nsize(a)");
  await expect(app.results).toHaveText(["(4,8):(1,4)", "32:1", "32"]);
  await expect(page.locator(".t-function")).toHaveText(["coalesce", "size"]);
  await page.keyboard.press("ArrowUp");
  await expect(app.details).toContainText("!fly.layout<32:1>");
  await app.results.first().click();
  await expect(app.details).toContainText("!fly.layout<(4,8):(1,4)>");
});

test("an error is underlined, fails alone, and dims the last good picture", async ({ app, page }) => {
  await app.open("a = (4,8):(1,4)");
  await app.type("# é𝑥\na = (4,8):(1,4)\nb = coalesse(a)");
  await expect(page.locator(".line .error")).toHaveText("coalesse");
  await expect(app.results.first()).toHaveText("(4,8):(1,4)");
  await expect(app.picture).toHaveClass(/stale/);
  await app.details.getByRole("button", { name: /coalesce/ }).click();
  await expect(app.results.last()).toHaveText("32:1");
  await expect(app.picture).not.toHaveClass(/stale/);
});

test("Apply edits the source, and undo goes back through it and on", async ({ app, page }) => {
  await app.open();
  const first = await app.source.inputValue();
  await app.source.press("Control+End");
  await app.source.pressSequentially("  ");
  await page.getByRole("button", { name: "Apply S<3,3,3>" }).first().click();
  await expect(app.source).toHaveValue(/3, ?3, ?3/);
  await page.keyboard.press("Control+z");
  await expect(app.source).toHaveValue(`${first}  `);
  await app.source.press("Control+z");
  await expect(app.source).toHaveValue(first);
  await app.source.press("Control+Shift+z");
  await app.source.press("Control+y");
  await expect(app.source).toHaveValue(/3, ?3, ?3/);
});

test("markup in the source stays text", async ({ app, page }) => {
  await app.open('# <img src=x onerror="alert(1)">\na = "<b>bold</b>"');
  await expect(app.results).toContainText(["<b>bold</b>"]);
  await expect(page.locator("main img, main b")).toHaveCount(0);
});

test("a long script paints only the lines in view", async ({ app, page }) => {
  await app.open("");
  await app.type(longScript(1000));
  await expect(app.details).toContainText("v999, line 1000");
  await expect(page.locator('.line[data-number="1000"]')).toBeInViewport();
  expect(await page.locator(".line").count()).toBeLessThan(60);
  await expect(page.locator(".result.error, .result.pending")).toHaveCount(0);
});

test("a dropped 10 MB dump can be walked, edited and copied whole", async ({ app, page }) => {
  await app.open("");
  const dump = longDump(10e6).replace("-> !fly.layout<8:1>", "-> !fly.layout<9:1>");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text.replaceAll("\n", "\r\n")], "kernel.mlir"));
    return transfer;
  }, dump);
  await app.source.dispatchEvent("drop", { dataTransfer });
  await page.getByRole("button", { name: "1 error" }).click({ timeout: 100_000 });
  await expect(app.details).toContainText("%b0, line 4");
  await expect(page.locator(".result.error")).toBeInViewport();

  await app.source.press("Control+End");
  await page.keyboard.type("// end");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  expect((await app.clipboard()) === `${dump}// end`).toBe(true);
  await page.keyboard.type("4:2");
  await expect(app.source).toHaveValue("4:2");
  await expect(app.results).toHaveText(["4:2"]);
});

test("a source too large for a draft survives a reload and Back, with its edit", async ({ app, page }) => {
  await app.open("");
  await page.evaluate((text) => navigator.clipboard.writeText(text), longDump(2e6));
  await app.source.press("Control+v");
  await app.source.press("Control+Home");
  await page.keyboard.type("// mine\n");
  const kept = async () => {
    const cache = await caches.open("tilescope.sources");
    return (await (await cache.match((await cache.keys()).at(-1) ?? ""))?.text())?.slice(0, 8);
  };
  await expect.poll(() => page.evaluate(kept)).toBe("// mine\n");
  const startsWithTheEdit = async () => {
    await expect(app.results.first()).toBeVisible();
    await app.settled();
    await app.source.press("Control+Home");
    await expect(app.source).toHaveValue(/^\/\/ mine\nmodule/);
  };
  await page.reload();
  await startsWithTheEdit();
  await app.choose("File", "New");
  await expect(app.source).toHaveValue("");
  await page.goBack();
  await startsWithTheEdit();
});

test("in a pasted dump, a click on any use of a value draws it", async ({ app, page }) => {
  await app.open("");
  await page.evaluate((text) => navigator.clipboard.writeText(text), longDump(300));
  await app.source.press("Control+v");
  const use = await page.locator('.line[data-number="4"] span', { hasText: "a0" }).boundingBox();
  await page.mouse.click(use!.x + use!.width / 2, use!.y + use!.height / 2);
  await expect(app.details).toContainText("%a0, line 3");
  await expect(app.details).toContainText("!fly.layout<(4,2):(1,4)>");
});

test("files open and save", async ({ app, page }) => {
  await app.open();
  const pick = (buffer: Buffer) =>
    page.locator("input[type=file]").setInputFiles({ name: "a.py", mimeType: "text/plain", buffer });
  await pick(Buffer.from("\ufeffa = 8:2\r\nsize(a)", "utf16le"));
  await expect(app.results).toHaveText(["8:2", "8"]);
  await pick(Buffer.from([0x7f, 0x45, 0, 0]));
  await expect(page.getByRole("alert")).toContainText("a.py is not text");

  const saved = page.waitForEvent("download");
  await app.choose("File", "Save");
  const chunks = await (await (await saved).createReadStream()).toArray();
  expect(Buffer.concat(chunks).toString()).toBe("a = 8:2\nsize(a)");
});

test("names are completed, and a call shows its signature", async ({ app, page }) => {
  await app.open("");
  await app.source.pressSequentially("matrix = (8,8):(1,8)\nzipped_");
  const options = page.getByRole("listbox", { name: "Completions" }).getByRole("option");
  await expect(options).toHaveText(["zipped_divide", "zipped_product"]);
  await page.keyboard.press("ArrowUp");
  await expect(options.last()).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("(matr");
  await options.filter({ hasText: /^matrix$/ }).click();
  await page.keyboard.type(", ");
  await expect(page.getByRole("tooltip")).toContainText("zipped_divide(");
  await expect(page.getByRole("tooltip").locator("b")).toHaveText("tiler");
  await page.keyboard.type("(2,2))");
  await expect(app.results.last()).toHaveText("((2,2),(4,4)):((1,8),(2,16))");
  await expect(page.getByRole("tooltip")).toHaveCount(0);
});

test("resting on a name shows its help or its value", async ({ app, page }) => {
  await app.open("a = (2,4):(1,2)\ncoalesce(a)");
  const restOn = async (word: string) => {
    const box = (await page.locator('.line[data-number="2"] span', { hasText: new RegExp(`^${word}$`) }).boundingBox())!;
    await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
  };
  await restOn("coalesce");
  await expect(page.getByRole("tooltip")).toContainText("The same function with the fewest leaves");
  await restOn("a");
  await expect(page.getByRole("tooltip")).toContainText("a = !fly.layout<(2,4):(1,2)>");
});
