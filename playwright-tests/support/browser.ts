import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type LaunchOptions } from "@playwright/test";

/** The path in CHROMIUM, else a Chromium on PATH, else the one that Playwright downloaded. */
export function findBrowser(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? [...onPath, chromium.executablePath()].find(existsSync);
}

/** With `webgpu`, Chromium offers a software adapter on a machine that has no GPU. */
export function launchOptions({ webgpu = true } = {}): LaunchOptions {
  return { executablePath: findBrowser(), args: webgpu ? ["--enable-unsafe-webgpu"] : [] };
}
