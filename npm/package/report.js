import start, { report } from "./wasm/whyred.js";

/**
 * @param {() => URL | Promise<Uint8Array>} load Gives the wasm module, when it is first needed.
 * @returns {typeof import("./index.js").parse}
 */
export function parserOf(load) {
  /** @type {Promise<unknown> | undefined} */
  let started;
  return async (input, name = input instanceof File ? input.name : "input") => {
    await (started ??= start({ module_or_path: load() }));
    const bytes = await new Blob([/** @type {BlobPart} */ (input)]).arrayBuffer();
    return JSON.parse(report(name, new Uint8Array(bytes)));
  };
}
