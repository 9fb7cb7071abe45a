// Makes a release of what Trunk built in FOLDER. The code moves into a folder named for its content, so that no cache
// can mix two releases, and offline.js learns which files to keep.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { singleFile } from "./single-file.mjs";

const folder = process.argv[2] ?? "dist";
/** @param {string} name */
const read = (name) => readFileSync(join(folder, name));
/** @param {string} name @param {string} text */
const write = (name, text) => writeFileSync(join(folder, name), text);

const STYLE = /\s*<link rel="stylesheet" href="([^"]+)" ?\/?>/g;
let index = read("index.html").toString();
write("style.css", [...index.matchAll(STYLE)].map(([, name = ""]) => read(name)).join("\n"));
rmSync(join(folder, "styles"), { recursive: true });
index = index.replace(STYLE, "").replace("</head>", '<link rel="stylesheet" href="style.css" /></head>');

const code = ["boot.js", "page.js", "page_bg.wasm", "style.css", "worker.js", "worker_bg.wasm"];
const examples = readdirSync(join(folder, "examples")).map((name) => `examples/${name}`);
write("whyred.html", singleFile(index, ["page_bg.wasm", "worker.js", "worker_bg.wasm", ...examples], read));

const sizes = code.map((name) => gzipSync(read(name), { level: 9 }).length);
const release = createHash("sha256").update(read("whyred.html")).digest("hex").slice(0, 12);
mkdirSync(join(folder, release));
for (const name of code) {
  renameSync(join(folder, name), join(folder, release, name));
  index = index.replace(`"${name}"`, `"${release}/${name}"`);
}
write("index.html", index);

const files = ["index.html", "whyred.html", "icon.svg", ...examples, ...code.map((name) => `${release}/${name}`)];
const hashes = files.map((name) => [name, `sha256-${createHash("sha256").update(read(name)).digest("base64")}`]);
write("offline.js", `const RELEASE = ${JSON.stringify({ name: release, hashes })};\n${read("offline.js")}`);

const kilobytes = (/** @type {number} */ size) => `${Math.round(size / 1000)} KB`;
const parts = code.map((name, at) => `${name} ${kilobytes(sizes[at] ?? 0)}`).join(", ");
console.log(`Release ${release}: ${kilobytes(sizes.reduce((sum, size) => sum + size))} gzipped (${parts})`);
