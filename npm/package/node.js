import { readFile } from "node:fs/promises";
import { parserOf } from "./report.js";

export const parse = parserOf(() => readFile(new URL("wasm/whyred_bg.wasm", import.meta.url)));
