// What the loaders use of the module that wasm-bindgen generates.
export default function init(): Promise<unknown>;
export function initSync(options: { module: WebAssembly.Module }): unknown;
