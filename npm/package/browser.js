import { parserOf } from "./report.js";

export const parse = parserOf(() => new URL("wasm/whyred_bg.wasm", import.meta.url));
