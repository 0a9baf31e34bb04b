import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import sirv from "sirv";

export interface Site {
  url: string;
  close(): void;
}

/**
 * Serves the built page (TILESCOPE_DIST, default `dist`) as a plain static host would: under a
 * sub-path and with no special header. The port is TILESCOPE_PORT, or any free one.
 */
export async function serveSite(port = Number(process.env.TILESCOPE_PORT ?? 0)): Promise<Site> {
  const dist = process.env.TILESCOPE_DIST ?? "dist";
  if (!existsSync(join(dist, "index.html"))) throw new Error(`no page in ${dist}: run trunk build`);
  const base = "/tools/tilescope";
  const files = sirv(dist, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${base}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(base.length);
    files(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
