/** The loader that wasm-bindgen generates into `page.js`. */
declare function wasm_bindgen(options: { module_or_path: Promise<WebAssembly.Module> }): Promise<unknown>;
