// A plain file server on loopback: node serve.mjs FOLDER PORT [PREFIX]

import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const [folder = "dist", port = "8080", prefix = "/"] = process.argv.slice(2);

const server = createServer((request, response) => {
  const path = normalize(new URL(request.url ?? "/", "http://localhost").pathname);
  const file = join(folder, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!path.startsWith(prefix) || !stat?.isFile()) return void response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": TYPES[extname(file)] ?? "application/octet-stream",
    "content-length": stat.size,
  });
  createReadStream(file).pipe(response);
});
server.on("error", (error) => {
  console.error(`Cannot serve on port ${port}: ${error.message}. Set PORT to choose another.`);
  process.exitCode = 1;
});
server.listen(Number(port), "127.0.0.1", () => console.log(`whyred is at http://127.0.0.1:${port}${prefix}`));
