import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../playwright-tests/support/browser";
import { median, report } from "../support";

type Exports = { push(byte: number): void; prepare(): void; ways(search: number): number };

const copy = (op: string, type: string, threads: string, values: number) =>
  `make_tiled_copy_tv(make_copy_atom(${op}, ${type}), ${threads}, (1,${values}):(0,1))`;
const banks = (type: string, load: string, store: string) =>
  `banks(smem(${type}, (256,64):(64,1)), load=${load}, store=${store})`;
const rows = copy("UniversalCopy128b()", "Float16", "(32,8):(8,1)", 8);
const sm80 = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))";
const scalars = (threads: string) => copy("UniversalCopy32b()", "Float32", threads, 1);

/** Each is a 256x64 tile with a store and its loads. */
const CASES: Record<string, string> = {
  "f16, ldmatrix": banks("Float16", `make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), ${sm80})`, rows),
  "f16, MFMA operand": banks("Float16", "(make_tiled_mma(rocdl.MFMA(32, 32, 8, Float16), (2,2,1)), MmaOperand.A)", rows),
  "f32, scalar transpose": banks("Float32", scalars("(32,8):(1,32)"), scalars("(8,32):(32,1)")),
  "f32, no cure": banks("Float32", scalars("(32,8):(1,32)"), copy("UniversalCopy128b()", "Float32", "(16,16):(16,1)", 4)),
};

const wasm = readFileSync(process.argv[2]).toString("base64");
const browser = await chromium.launch(launchOptions({ webgpu: false }));
for (const [name, source] of Object.entries(CASES)) {
  const page = await browser.newPage();
  const results = await page.evaluate(
    async ({ wasm, source }) => {
      const { instance } = await WebAssembly.instantiate(Uint8Array.from(atob(wasm), (byte) => byte.charCodeAt(0)));
      const module = instance.exports as Exports;
      new TextEncoder().encode(source).forEach((byte) => module.push(byte));
      module.prepare();
      return [0, 1].map((search) => ({
        ways: module.ways(search),
        times: Array.from({ length: 21 }, () => {
          const start = performance.now();
          module.ways(search);
          return performance.now() - start;
        }),
      }));
    },
    { wasm, source },
  );
  report(`verdict, ${name}`, median(results[0].times), "ms", 5, `${results[0].ways}-way`);
  report(`search, ${name}`, median(results[1].times), "ms", 50, `to ${results[1].ways}-way`);
  await page.close();
}
await browser.close();
