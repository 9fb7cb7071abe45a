// The page with all its assets inside, so that it opens from disk.

import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

/**
 * @param {string} index The served page.
 * @param {string[]} fetched The files that its script asks for.
 * @param {(name: string) => Buffer} read
 */
export function singleFile(index, fetched, read) {
  /** @type {Record<string, string[]>} */
  const hashes = { script: [], style: [] };
  /** The policy allows an inline script or style by its hash. @param {string} tag @param {string} name */
  const inline = (tag, name) => {
    hashes[tag]?.push(`'sha256-${createHash("sha256").update(read(name)).digest("base64")}'`);
    return `<${tag}>${read(name)}</${tag}>`;
  };
  /** @param {string} name */
  const asset = (name) =>
    `<script type="application/gzip" data-asset="${name}">${gzipSync(read(name), { level: 9 }).toString("base64")}</script>`;
  return index
    .replace("<noscript", (tag) => `${fetched.map(asset).join("\n")}\n${tag}`)
    .replace('href="icon.svg"', () => `href="data:image/svg+xml;base64,${read("icon.svg").toString("base64")}"`)
    .replace(/<link rel="stylesheet" href="([^"]+)" ?\/?>/g, (_, name) => inline("style", name))
    .replace(/<script src="([^"]+)"><\/script>/g, (_, name) => inline("script", name))
    .replace(/(script|style)-src 'self'/g, (_, tag) => `${tag}-src ${hashes[tag]?.join(" ")}`);
}
