// Times each command from start to exit, process start-up included.
// Usage: tsx benchmarks/terminal.ts [FILTER], after scripts/build.
import { execFileSync } from "node:child_process";
import { BINARY } from "../playwright-tests/support/binary";
import { longDump, longScript } from "../playwright-tests/support/inputs";
import { median, report, SUBJECTS, wanted, withDigit } from "./support";

function time(name: string, input: string, command: string) {
  if (!wanted(name)) return;
  const times = Array.from({ length: 5 }, () => {
    const began = performance.now();
    // A command that fails throws, so no refusal is ever timed as a result.
    execFileSync(BINARY, [...command.split(" "), "-"], { input, stdio: ["pipe", "ignore", "inherit"] });
    return performance.now() - began;
  });
  report(`${command}, ${name}`, median(times), "ms");
}

for (const { name, source, exported } of SUBJECTS) {
  time(name, withDigit(source), "eval");
  for (const format of exported ? ["text", "svg", "tikz"] : []) time(name, withDigit(source), `render --format ${format}`);
}
time("100-line script", longScript(100), "eval");
time("1,000-line script", longScript(1000), "eval");
time("1,000-line script", longScript(1000), "link");
time("1 MB dump", longDump(1e6), "check");
time("10 MB dump", longDump(10e6), "check");
const matrix = "gmem(Float32, (1024,1024):(1024,1))";
time("GEMM", `gemm_kernel(${matrix}, ${matrix}, ${matrix})`, "emit");
time("transpose", `copy_kernel(${matrix}, gmem(Float32, (1024,1024):(1,1024)))`, "emit");
