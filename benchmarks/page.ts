// Times the page in Chromium: the first visit, then keystrokes, hovers, pans, zooms and exports.
// Usage: tsx benchmarks/page.ts [FILTER], after scripts/build.
import { chromium, type Browser, type Page } from "@playwright/test";
import { App } from "../playwright-tests/support/app";
import { serveFromBinary } from "../playwright-tests/support/binary";
import { launchOptions } from "../playwright-tests/support/browser";
import { longDump, longScript } from "../playwright-tests/support/inputs";
import { DIGIT, median, report, SUBJECTS, wanted, withDigit } from "./support";

const FRAME_MS = 16;
const BLOCK_MS = 100;
const ROUNDS = 9;

declare global {
  interface Window {
    /** Milliseconds from the next event of a type to the end of the frame that shows its effect, less the wait for the display. */
    untilPainted(start: string, last: string): Promise<number>;
    painted?: Promise<number>;
    longestTask: number;
    firstPicture?: number;
  }
}

/** Runs in the page, before its own scripts. Text, because tsx would rewrite a function. */
const PROBES = `
  window.untilPainted = (start, last) => new Promise((resolve) => {
    let began;
    addEventListener(start, () => (began = performance.now()), { once: true, capture: true });
    // A message is handled once the running task, or a frame's callbacks, layout and paint, is over.
    const afterwards = (then) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => then(performance.now());
      port2.postMessage(0);
    };
    addEventListener(last, () => {
      let idleFrom;
      afterwards((now) => (idleFrom = now));
      requestAnimationFrame(() => {
        const waited = idleFrom === undefined ? 0 : performance.now() - idleFrom;
        afterwards((now) => resolve(now - began - waited));
      });
    }, { once: true });
  
  });
  window.longestTask = 0;
  new PerformanceObserver((list) => {
    for (const task of list.getEntries()) window.longestTask = Math.max(window.longestTask, task.duration);
  }).observe({ type: "longtask" });
  const draw = CanvasRenderingContext2D.prototype.drawImage;
  CanvasRenderingContext2D.prototype.drawImage = function (...image) {
    if (!window.firstPicture) setTimeout(() => (window.firstPicture ??= performance.now()));
    draw.apply(this, image);
  };`;

async function newApp(browser: Browser, url: string): Promise<App> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addInitScript(PROBES);
  return new App(await context.newPage(), url);
}

const pixels = (page: Page) =>
  page.evaluate(() => document.querySelector("canvas")?.toDataURL() + document.querySelector("main")!.innerText);

/** Times `act` ROUNDS times, and refuses figures for an action that changed nothing on screen. */
async function timeFrames(name: string, page: Page, events: string[], act: (round: number) => Promise<void>) {
  const [times, before] = [[] as number[], await pixels(page)];
  for (let round = 0; round < ROUNDS; round++) {
    await page.evaluate(([start, last = start]) => void (window.painted = window.untilPainted(start, last)), events);
    await act(round);
    times.push((await page.evaluate(() => window.painted))!);
    await page.waitForTimeout(40);
  }
  if ((await pixels(page)) === before) throw new Error(`${name} changed nothing`);
  report(name, median(times), "ms", FRAME_MS, `worst ${Math.max(...times).toFixed(1)}`);
}

/** Overtypes the character at `at` of the text area with 1 to 9, so that no cache has seen the result. */
async function timeKeystrokes(name: string, app: App, at: number) {
  await app.source.focus();
  await timeFrames(`keystroke, ${name}`, app.page, ["keydown", "input"], async (round) => {
    await app.source.evaluate((area: HTMLTextAreaElement, at) => area.setSelectionRange(at, at + 1), at);
    await app.page.keyboard.press(String(round + 1));
  });
}

async function timePointer(name: string, app: App) {
  const { mouse } = app.page;
  const box = (await app.picture.locator("canvas").first().boundingBox())!;
  let [x, y] = [box.x + box.width * 0.5, box.y + box.height * 0.4];
  // The middle may lie between two panels.
  for (let tries = 0; tries < 20; tries++) {
    await mouse.move(x, y);
    if (await app.readOut.locator("b").count()) break;
    [x, y] = [box.x + box.width * (0.15 + ((tries * 0.37) % 0.7)), box.y + box.height * (0.2 + ((tries * 0.23) % 0.6))];
  }
  await timeFrames(`hover, ${name}`, app.page, ["pointermove"], (i) => mouse.move(x + 5 * i, y + 3 * i));
  await timeFrames(`zoom, ${name}`, app.page, ["wheel"], () => mouse.wheel(0, -60));
  await mouse.down();
  await timeFrames(`pan, ${name}`, app.page, ["pointermove"], (i) => mouse.move(x - 7 * i, y - 4 * i));
  await mouse.up();
}

async function timeExports(name: string, app: App) {
  for (const format of ["SVG", "PNG", "TikZ"]) {
    await app.page.evaluate(() => (window.longestTask = 0));
    const [began, saved] = [performance.now(), app.page.waitForEvent("download")];
    await app.choose("Export", format);
    await saved;
    const total = `${(performance.now() - began).toFixed(0)} ms with the clicks`;
    report(`export ${format}, ${name}: longest block`, await longestTask(app), "ms", BLOCK_MS, total);
  }
}

/** Chromium reports only tasks of 50 ms or more, so 0 means less than that. */
async function longestTask(app: App): Promise<number> {
  await app.page.waitForTimeout(200);
  return app.page.evaluate(() => window.longestTask);
}

async function firstVisit(browser: Browser, url: string) {
  const [times, sizes] = [[] as number[], [] as number[]];
  for (let round = 0; round < 5; round++) {
    const { page } = await newApp(browser, url);
    // The tab's process is still starting.
    await page.waitForTimeout(500);
    await page.goto(url);
    times.push((await (await page.waitForFunction(() => window.firstPicture)).jsonValue())!);
    await page.waitForTimeout(1000);
    sizes.push(
      await page.evaluate(() =>
        performance.getEntries().reduce((sum, entry) => sum + ((entry as PerformanceResourceTiming).transferSize ?? 0), 0),
      ),
    );
    await page.context().close();
  }
  report("first visit, transferred", median(sizes) / 1000, "kB", 500);
  report("first visit, until drawn", median(times), "ms", 500);
}

async function largeDump(app: App) {
  await app.open("");
  const file = await app.page.evaluateHandle((text) => new File([text], "dump.mlir"), longDump(10e6));
  await longestTask(app);
  const began = performance.now();
  await file.evaluate((file) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(file);
    window.longestTask = 0;
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  await app.results.first().waitFor({ timeout: 120_000 });
  report("10 MB dump, until checked", performance.now() - began, "ms");
  report("10 MB dump, opening: longest block", await longestTask(app), "ms", BLOCK_MS);
  await app.page.evaluate(() => (window.longestTask = 0));
  await timeKeystrokes("10 MB dump", app, (await app.source.inputValue()).lastIndexOf("fly.layout<") + 11);
  await app.settled();
  await app.page.waitForTimeout(2000);
  report("10 MB dump, editing: longest block", await longestTask(app), "ms", BLOCK_MS);
}

const { url, close } = await serveFromBinary();
const browser = await chromium.launch(launchOptions({ webgpu: false }));

async function scenario(name: string, run: (app: App) => Promise<void>) {
  if (!wanted(name)) return;
  const app = await newApp(browser, url);
  await run(app);
  await app.page.context().close();
}

try {
  if (wanted("first visit")) await firstVisit(browser, url);
  for (const { name, source, exported } of SUBJECTS) {
    await scenario(name, async (app) => {
      await app.open(withDigit(source));
      if (exported) await timeExports(name, app);
      await timeKeystrokes(name, app, source.indexOf(DIGIT));
      await app.settled();
      if (await app.page.locator(".result.error").count()) throw new Error(`${name} has an error`);
      if (await app.picture.locator("canvas").first().isVisible()) await timePointer(name, app);
    });
  }
  await scenario("1,000-line script", async (app) => {
    const source = `${longScript(999)}\nlogical_product(v0, 4:1${DIGIT})`;
    await app.open(withDigit(source));
    await timeKeystrokes("1,000-line script", app, source.indexOf(DIGIT));
  });
  await scenario("10 MB dump", largeDump);
} finally {
  await browser.close();
  close();
}
