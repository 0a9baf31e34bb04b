import { defineConfig } from "@playwright/test";
import { launchOptions } from "./playwright-tests/support/browser";

export default defineConfig({
  testDir: "playwright-tests",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: launchOptions(),
    screenshot: "only-on-failure",
  },
});
