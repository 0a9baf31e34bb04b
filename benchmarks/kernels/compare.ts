// tilescope's default and tuned kernels beside jax-js, TensorFlow.js and onnxruntime-web. The tuned
// one is whatever the page's Tune button writes in this browser.

import { execFileSync } from "node:child_process";
import { chromium, expect } from "@playwright/test";
import { buildSync } from "esbuild";
import { App } from "../../playwright-tests/support/app";
import { BINARY } from "../../playwright-tests/support/binary";
import { launchOptions } from "../../playwright-tests/support/browser";
import { serveSite } from "../../playwright-tests/support/site";
import { median, report, wanted } from "../support";
import type * as Contenders from "./contenders";

declare const contenders: typeof Contenders;

const ROUNDS = 9;
const matrix = (rows: number, columns: number, stride: string) => `gmem(Float32, (${rows},${columns}):${stride})`;

const gemm = (m: number, n = m, k = m) => ({
  name: `GEMM ${m}x${n}x${k}`,
  shapes: [[m, k], [k, n]] as Contenders.Shapes,
  source: `gemm_kernel(${matrix(m, k, `(${k},1)`)}, ${matrix(n, k, `(1,${n})`)}, ${matrix(m, n, `(${n},1)`)})`,
});

const transpose = (n: number) => ({
  name: `transpose ${n}x${n}`,
  shapes: [[n, n]] as Contenders.Shapes,
  source: `copy_kernel(${matrix(n, n, `(${n},1)`)}, ${matrix(n, n, `(1,${n})`)})`,
});

const tilescope = (...args: string[]) => execFileSync(BINARY, args, { encoding: "utf8" });
const emit = (source: string): Contenders.Emitted => JSON.parse(tilescope("emit", "--json", "-e", source));

/** `emit` beyond what `eval` takes to start and to make the plan. */
function generationTime(source: string): number {
  const time = (command: string) => {
    const start = performance.now();
    tilescope(command, "-e", source);
    return performance.now() - start;
  };
  return median(Array.from({ length: 21 }, () => time("emit") - time("eval")));
}

const [browser, site] = await Promise.all([chromium.launch(launchOptions()), serveSite()]);

async function tuned(source: string): Promise<string> {
  const app = new App(await browser.newPage(), site.url);
  await app.open(source);
  await app.page.getByRole("button", { name: "Tune" }).click();
  await expect(app.page.getByRole("progressbar")).toBeHidden({ timeout: 600_000 });
  const written = await app.source.inputValue();
  await app.page.close();
  return written;
}

/** A fresh page with the contenders. Its files come from this folder, through no server. */
async function arena() {
  const page = await browser.newPage();
  const folder = import.meta.dirname;
  const bundle = buildSync({ entryPoints: [`${folder}/contenders.ts`], bundle: true, write: false, format: "esm" });
  const html = `<script type="module">window.contenders = await import("/contenders.js")</script>`;
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/contenders.js") return route.fulfill({ contentType: "text/javascript", body: bundle.outputFiles[0].text });
    return route.fulfill(pathname.startsWith("/node_modules/") ? { path: folder + pathname } : { contentType: "text/html", body: html });
  });
  await page.goto(new URL(site.url).origin);
  await page.waitForFunction("window.contenders");
  return page;
}

const first = await arena();
const adapter = await first.evaluate(() => contenders.describeAdapter());
await first.close();
console.log(`Chromium ${browser.version()} on ${adapter.name}${adapter.software ? " (software)" : ""}; kernel time, median of ${ROUNDS} rounds`);
const cases = adapter.software
  ? [gemm(256), gemm(512), gemm(301, 250, 333), transpose(1024)]
  : [gemm(1024), gemm(2048), gemm(4096), gemm(3001, 2500, 3333), transpose(4096)];

for (const { name, shapes, source } of cases.filter(({ name }) => wanted(name))) {
  const best = await tuned(source);
  const kernels = { "tilescope, default": emit(source), "tilescope, tuned": emit(best) };
  const page = await arena();
  const results = await page.evaluate((args) => contenders.compare(...args), [shapes, kernels, ROUNDS] as Parameters<typeof contenders.compare>);
  await page.close();
  const fastestPeer = Math.min(...results.filter(({ name }) => !(name in kernels)).map(({ times }) => median(times)));
  console.log(`\n${name}, tuned to ${tilescope("eval", "-e", best).trim()}`);
  for (const { name, times } of results) {
    const spread = `${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)}`;
    report(`  ${name}`, median(times), "ms", undefined, `${(fastestPeer / median(times)).toFixed(2)}x the fastest peer (${spread} ms)`);
  }
  report("  generating the default kernel", generationTime(source), "ms", 10);
}
await browser.close();
site.close();
