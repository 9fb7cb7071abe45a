// Writes FOLDER/whyred.html: the built page with all its assets inside, so that it opens from disk.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const folder = process.argv[2] ?? "dist";
/** @param {string} name */
const read = (name) => readFileSync(join(folder, name));
/** @type {Record<string, string[]>} */
const hashes = { script: [], style: [] };

/** The policy allows an inline script or style by its hash. @param {string} tag @param {string} name */
function inline(tag, name) {
  const text = read(name).toString();
  hashes[tag]?.push(`'sha256-${createHash("sha256").update(text).digest("base64")}'`);
  return `<${tag}>${text}</${tag}>`;
}

const names = [
  "page_bg.wasm",
  "worker.js",
  "worker_bg.wasm",
  ...readdirSync(join(folder, "examples")).map((name) => `examples/${name}`),
];
const assets = names.map(
  (name) =>
    `<script type="application/gzip" data-asset="${name}">${gzipSync(read(name), { level: 9 }).toString("base64")}</script>`,
);
const page = read("index.html")
  .toString()
  .replace("<noscript", (tag) => `${assets.join("\n")}\n${tag}`)
  .replace('href="icon.svg"', () => `href="data:image/svg+xml;base64,${read("icon.svg").toString("base64")}"`)
  .replace(/<link rel="stylesheet" href="([^"]+)" ?\/?>/g, (_, name) => inline("style", name))
  .replace(/<script src="([^"]+)"><\/script>/g, (_, name) => inline("script", name))
  .replace(/(script|style)-src 'self'/g, (_, tag) => `${tag}-src ${hashes[tag]?.join(" ")}`);
writeFileSync(join(folder, "whyred.html"), page);
