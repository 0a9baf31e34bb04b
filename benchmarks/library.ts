// Times the library's calls natively, without a process's start-up or a browser's painting.
// Usage: tsx benchmarks/library.ts [FILTER]
import { execFileSync } from "node:child_process";
import { longDump, longScript } from "../playwright-tests/support/inputs";
import { SUBJECTS, wanted, withDigit } from "./support";

execFileSync("cargo", ["build", "--quiet", "--release", "-p", "tilescope-core", "--example", "time_library"], { stdio: "inherit" });
const inputs = [...SUBJECTS, { name: "1,000-line script", source: longScript(1000) }, { name: "10 MB dump", source: longDump(10e6) }];
for (const { name, source } of inputs.filter(({ name }) => wanted(name))) {
  const lines = execFileSync("target/release/examples/time_library", { input: withDigit(source), encoding: "utf8" });
  const steps = lines.trimEnd().split("\n").map((line) => line.split("\t"));
  console.log(`${name.padEnd(24)}${steps.map(([step, ms]) => `${step} ${Number(ms).toFixed(2)}`).join(", ")} ms`);
}
