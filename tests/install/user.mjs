// A program that uses the npm package. It is checked against the package's types, and run in Node and in a browser.

import { parse } from "whyred-parser";

/** @param {Uint8Array} bytes @param {string} name */
export async function read(bytes, name) {
  const report = await parse(bytes, name);
  /** @type {string | undefined} */
  const cause = report.findings[0]?.summary;
  const refusal = await parse("", "empty.log").catch((/** @type {Error} */ error) => error.message);
  return { report, cause, refusal };
}
