// Starts the page. The content security policy allows no inline script, so this is a file.
import init from "./tilescope-web.js";

/** Keeps a copy of all that the page is made of, for service-worker.js to serve offline. */
async function keepForOffline() {
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  const files = ["./", "worker.js", "icon.svg", ...loaded].map((file) => new URL(file, location.href).href);
  const { scope } = await navigator.serviceWorker.register("service-worker.js");
  const cache = await caches.open(scope);
  await cache.addAll([...new Set(files)]);
}

try {
  await init();
} catch (error) {
  document.body.textContent = `tilescope could not start: ${error}. It needs a browser with WebAssembly.`;
  throw error;
}
// Service workers exist only on https and loopback, and the page works without one.
keepForOffline().catch((error) => console.info("tilescope will not work offline:", error));
