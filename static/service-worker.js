// Serves the copy that boot.js keeps when the network is away. The network comes first, so a
// new release shows at once and never mixes with an old one.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  const options = { cacheName: worker.registration.scope, ignoreSearch: true, ignoreVary: true };
  const url = event.request.url.replace(/\/index\.html\b/, "/");
  const kept = async () => (await caches.match(url, options)) ?? Response.error();
  event.respondWith(fetch(event.request).catch(kept));
});
