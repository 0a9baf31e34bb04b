import { readFile } from "node:fs/promises";
import { chromium } from "@playwright/test";
import { App, expect, test } from "./support/app";
import { launchOptions } from "./support/browser";

const TRANSPOSE = `src = gmem(Float32, (96,128):(128,1))
dst = gmem(Float32, (96,128):(1,96))
transpose = copy_kernel(src, dst, through=smem(Float32, (32,32):(33,1)))`;

const gemm = (type: string, side: number, keywords = "") => `a = gmem(${type}, (${side},72):(72,1))
c = gmem(${type}, (${side},${side}):(${side},1))
gemm = gemm_kernel(a, a, c${keywords})`;

const panel = (app: App) => app.page.getByRole("region", { name: "Kernel" });
const records = (app: App) => panel(app).getByRole("listitem");
const press = (app: App, name: string) => app.page.getByRole("button", { name, exact: true }).click();

async function run(app: App, button = "Run") {
  await press(app, button);
  await expect(panel(app).getByRole("progressbar")).toBeHidden({ timeout: 100_000 });
}

async function save(app: App, format: string) {
  const [download] = await Promise.all([app.page.waitForEvent("download"), press(app, `Save as ${format}`)]);
  return readFile(await download.path(), "utf8");
}

/** The worker of the last run, which the next one reuses. */
async function workerOfRuns(app: App) {
  const [worker] = await Promise.all([app.page.waitForEvent("worker"), run(app)]);
  await expect(records(app)).toContainText("Verified");
  return worker;
}

test("a transpose and a ragged GEMM run to verified results", async ({ app }) => {
  await app.open(TRANSPOSE);
  await run(app);
  await expect(records(app)).toContainText(/^Verified: [\d.]+ GB\/s, [\d.]+ ms \([\d.]+ to [\d.]+ in \d+ samples/);
  await expect(panel(app).locator("svg")).toContainText("GB/s");

  await app.type(gemm("Float32", 100));
  await expect(panel(app).getByText("The kernel has changed")).toBeVisible();
  await run(app);
  await expect(records(app)).toContainText(/^Verified: [\d.]+ GFLOP\/s.*100x100x72/);
  await expect(panel(app).getByText("The kernel has changed")).toBeHidden();
});

test("halves, odd pitches and an emulated atom run without shader-f16", async ({ app }) => {
  await app.open(gemm("Float16", 33, ", mma=make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))"));
  await run(app);
  await expect(records(app)).toContainText("Verified, emulated");
  await expect(panel(app)).toContainText("no forecast of CUDA or HIP speed");
});

test("a kernel that computes the wrong thing is reported, with no time", async ({ app }) => {
  await app.open(TRANSPOSE);
  const worker = await workerOfRuns(app);
  await worker.evaluate(`{
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return create.call(this, { code: code.replace("= staged[1]", "= staged[0]") });
    };
  }`);
  await run(app);
  await expect(records(app)).toContainText(/^Wrong, so not timed: dst\(\d+,\d+\) is /);
  await expect(panel(app)).not.toContainText(/GB\/s|\d ms/);
  const [record] = JSON.parse(await save(app, "JSON"));
  expect(record.verified).toBe(false);
  expect(record).not.toHaveProperty("median_ms");
});

test("a lost device is reported, and the next run gets a new one", async ({ app }) => {
  await app.open(TRANSPOSE);
  const worker = await workerOfRuns(app);
  await worker.evaluate(`{
    const create = GPUDevice.prototype.createQuerySet;
    GPUDevice.prototype.createQuerySet = function (descriptor) {
      GPUDevice.prototype.createQuerySet = create;
      this.destroy();
      return create.call(this, descriptor);
    };
  }`);
  await run(app);
  await expect(panel(app).getByRole("status")).toContainText("device was lost");
  await run(app);
  await expect(records(app)).toContainText("Verified");
});

test("variants show their predicted conflicts, and export", async ({ app }) => {
  await app.open(TRANSPOSE);
  await run(app, "Variants");
  await expect(records(app)).toContainText([/as written.*no conflicts/, /naive.*32-way/, /padded.*no conflicts/, /swizzled.*no conflicts/, /no staging/]);
  await expect(panel(app).locator("svg")).toContainText("naive: 32-way conflicts");
  const lines = (await save(app, "CSV")).trim().split("\n");
  expect(lines).toHaveLength(6);
  expect(lines[0]).toContain("median_ms");
  expect(JSON.parse(await save(app, "JSON"))[1]).toMatchObject({ variant: "naive", predicted_ways: 32, verified: true });
});

test("a sweep and a roofline are charted", async ({ app }) => {
  await app.open(gemm("Float32", 32));
  await run(app, "Sweep");
  expect(await records(app).count()).toBeGreaterThan(2);
  await expect(panel(app).locator("svg")).toContainText("longest extent");
  await run(app, "Roofline");
  await expect(panel(app).locator("svg")).toContainText(/\d+% of the roof/);
});

test("Tune writes a faster tiling into the source, and undo takes it back", async ({ app }) => {
  const slow = gemm("Float32", 128, ", tile=(4,4,1), stages=1");
  await app.open(slow);
  await run(app, "Tune");
  await expect(app.source).toHaveValue(/gemm_kernel\(\n {4}a, a, c,\n {4}mma=.*\n {4}tile=.*\n {4}stages=/);
  await expect(records(app).nth(1)).toContainText(/^Verified.*tuned/);
  await run(app);
  await expect(records(app)).toContainText("Verified");
  await app.source.press("ControlOrMeta+z");
  await expect(app.source).toHaveValue(slow);
});

test("typing goes on during a run, and Cancel stops it", async ({ app }) => {
  await app.open(gemm("Float32", 128));
  await press(app, "Tune");
  await expect(panel(app)).toContainText("Trying");
  await app.type("coalesce((2,4):(1,2))");
  await expect(app.results).toContainText("8:1");
  await press(app, "Cancel");
  await app.type(TRANSPOSE);
  await expect(panel(app).getByRole("status")).toHaveText("Cancelled.");
  await run(app);
  await expect(records(app)).toContainText("Verified");
});

test("a tiling past the adapter's limits names the limit", async ({ app }) => {
  await app.open(TRANSPOSE.replace("(32,32):(33,1)", "(256,256):(256,1)"));
  await run(app);
  await expect(panel(app).getByRole("status")).toContainText("maxComputeWorkgroupStorageSize");
});

test("opening a link starts nothing, and the IR and WGSL follow the source", async ({ app }) => {
  await app.open(TRANSPOSE);
  await expect(panel(app)).toBeVisible();
  await press(app, "Results");
  await expect(panel(app).getByRole("status")).toContainText("Run checks this kernel");
  await press(app, "IR");
  await expect(panel(app).getByLabel("IR")).toContainText("bound to threads");
  await press(app, "WGSL");
  await expect(panel(app).getByLabel("WGSL")).toContainText("through: array<f32, 1055>");
  await app.type(TRANSPOSE.replace("33", "35"));
  await expect(panel(app).getByLabel("WGSL")).toContainText("through: array<f32, 1117>");
});

test("without WebGPU, Run says so and the interpreter still checks the kernel", async ({ app: { url } }) => {
  const browser = await chromium.launch(launchOptions({ webgpu: false }));
  const app = new App(await browser.newPage(), url);
  await app.open(TRANSPOSE);
  await run(app);
  await expect(panel(app).getByRole("status")).toHaveText("There is no WebGPU adapter here, so kernels cannot run; everything else works.");
  await run(app, "Interpret");
  await expect(panel(app).getByRole("status")).toContainText("no race");
  await browser.close();
});
