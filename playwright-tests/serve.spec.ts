import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request, type RequestOptions } from "node:http";
import { expect, test as base } from "./support/app";
import { BINARY, serveFromBinary } from "./support/binary";

const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const site = await serveFromBinary();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
});

/** Sends the path as written; a browser would tidy it first. */
async function ask(url: string, options: RequestOptions): Promise<IncomingMessage> {
  const [response] = await once(request(url, options).end(), "response");
  return response.resume();
}

test("a link from the terminal opens in the served page, and one from the page in the terminal", async ({ app }) => {
  const tilescope = (...args: string[]) => execFileSync(BINARY, args, { encoding: "utf8" }).trim();
  expect(app.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  await app.visit(tilescope("link", "-e", "size((4,8):(1,4))", "--target", "gfx950", "--base", app.url));
  await expect(app.results).toHaveText(["32"]);
  await expect(app.page.getByRole("combobox", { name: "Target" })).toHaveValue("gfx950");
  expect(tilescope("eval", await app.share())).toContain("32");
  expect(tilescope("link", "-e", "1")).toMatch(/^http:\/\/127\.0\.0\.1:8642\/#v1=/);
});

test("serve gives only its own files", async ({ site }) => {
  for (const path of ["/Cargo.toml", "/../Cargo.toml", "/%2e%2e/Cargo.toml", "/dist/index.html", "//index.html", "/."]) {
    expect((await ask(site.url, { path })).statusCode, path).toBe(404);
  }
  expect((await ask(site.url, { method: "PUT" })).statusCode).toBe(405);
});

test("serve compresses, revalidates, and binds the worker to the policy", async ({ site }) => {
  const path = "/tilescope-web_bg.wasm";
  const { headers } = await ask(site.url, { path, headers: { "Accept-Encoding": "gzip" } });
  expect(headers).toMatchObject({ "content-type": "application/wasm", "content-encoding": "gzip" });
  expect((await ask(site.url, { path })).headers["content-encoding"]).toBeUndefined();
  expect((await ask(site.url, { path, headers: { "If-None-Match": headers.etag } })).statusCode).toBe(304);
  const worker = await ask(site.url, { path: "/worker.js" });
  expect(worker.headers["content-security-policy"]).toMatch(/^default-src 'none'/);
});

test("a port that is taken is named", ({ site }) => {
  const { port } = new URL(site.url);
  const { status, stderr } = spawnSync(BINARY, ["serve", "--port", port], { encoding: "utf8", timeout: 10_000 });
  expect(stderr).toContain(`cannot listen on 127.0.0.1:${port}`);
  expect(status).toBe(1);
});
