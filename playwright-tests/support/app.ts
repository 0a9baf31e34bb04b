import { createHash } from "node:crypto";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { serveSite, type Site } from "./site";

export { expect };

/** The page, as a user finds their way round it. */
export class App {
  readonly source: Locator;
  /** The value or error of each visible statement. */
  readonly results: Locator;
  /** The current statement in full, with its notes and fixes. */
  readonly details: Locator;
  readonly picture: Locator;
  /** The sentence above the picture. */
  readonly verdict: Locator;
  readonly grid: Locator;
  /** The line about the cell that is pointed at or selected. */
  readonly readOut: Locator;
  /** The last passing message, such as "Copied the link". */
  readonly toast: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.source = page.getByRole("textbox", { name: "Source", exact: true });
    this.results = page.locator(".result");
    this.details = page.getByRole("region", { name: "Statement" });
    this.picture = page.locator(".stage");
    this.verdict = page.locator(".verdict");
    this.grid = page.getByRole("application", { name: "Grid" });
    this.readOut = page.locator(".read-out");
    this.toast = page.locator(".toast");
  }

  /** Opens the page: on its first screen, or on `source` through a `#src=` link. */
  async open(source?: string, { target }: { target?: string } = {}): Promise<void> {
    const link = source === undefined ? "" : `#src=${encodeURIComponent(source)}`;
    await this.visit(this.url + link + (target ? `&target=${target}` : ""));
    if (source !== undefined) await expect(this.source).toHaveValue(source);
  }

  async visit(link: string): Promise<void> {
    await this.page.goto(link);
    await this.settled();
  }

  /** Opens `link` in a new page of the same browser. */
  async inNewPage(link: string): Promise<App> {
    const other = new App(await this.page.context().newPage(), this.url);
    await other.visit(link);
    return other;
  }

  /** Replaces the source, and leaves the cursor at its end. */
  async type(source: string): Promise<void> {
    await this.source.fill(source);
    await this.settled();
  }

  /** Waits until no statement is pending. */
  async settled(): Promise<void> {
    await expect(this.page.locator("main")).toHaveAttribute("aria-busy", "false", { timeout: 90_000 });
  }

  /** Picks an item of one of the menus. */
  async choose(menu: string, item: string | RegExp): Promise<void> {
    const details = this.page.locator("details.menu", { has: this.page.locator("summary", { hasText: menu }) });
    await details.locator("summary").click();
    await details.getByRole("button", { name: item }).first().click();
  }

  /** Selects a coordinate, a thread or a bank by typing it. */
  async select(what: string): Promise<void> {
    const box = this.page.getByRole("searchbox", { name: "Select a coordinate or thread" });
    await box.fill(what);
    await box.press("Enter");
  }

  /** What the canvases show, for telling whether two pictures are the same. */
  async pixels(): Promise<string> {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    const canvases = this.grid.locator("canvas");
    const urls = await canvases.evaluateAll((all: HTMLCanvasElement[]) => all.map((canvas) => canvas.toDataURL()));
    return createHash("sha256").update(urls.join()).digest("hex");
  }

  async clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Presses Share and returns the link. */
  async share(): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.getByRole("button", { name: "Share", exact: true }).click();
    await expect.poll(() => this.clipboard()).toContain("#v1=");
    return this.clipboard();
  }
}

/**
 * Gives each test an `app`. The test fails if any of its pages logs an error (panics and breaches
 * of the content security policy are logged so) or asks another origin for anything.
 */
export const test = base.extend<{ app: App }, { site: Site }>({
  site: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const site = await serveSite();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  app: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => {
      if (message.type() === "error") faults.push(message.text());
    });
    context.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      if (protocol.startsWith("http") && origin !== new URL(site.url).origin) faults.push(`fetched ${request.url()}`);
    });
    await use(new App(page, site.url));
    expect(faults).toEqual([]);
  },
});
