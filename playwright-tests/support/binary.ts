import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Site } from "./site";

/** A `tilescope` with the page inside, as scripts/build makes it. */
export const BINARY = process.env.TILESCOPE_BINARY ?? "target/release/tilescope";

/** Runs `tilescope serve` on a free port. */
export async function serveFromBinary(): Promise<Site> {
  const server = spawn(BINARY, ["serve", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const [said] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const url = /http\S+/.exec(String(said))?.[0];
  if (!url) throw new Error(`${BINARY} serve did not start`);
  return { url, close: () => void server.kill() };
}
