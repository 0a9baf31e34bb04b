// Starts the worker. Its first message is the page's compiled module; Rust handles the rest.
import { initSync } from "./tilescope-web.js";

self.onmessage = (event) => initSync({ module: event.data });
