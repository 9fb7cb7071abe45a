// A plain file server on loopback. As a script: node serve.mjs FOLDER PORT [PREFIX]

import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The file that `url` names, if it names one. @param {string} folder @param {string} prefix @param {string} url */
function find(folder, prefix, url) {
  try {
    const path = normalize(decodeURIComponent(new URL(url, "http://localhost").pathname));
    const file = join(folder, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
    return path.startsWith(prefix) && statSync(file).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

/** Port 0 is any that is free. @param {string} folder */
export async function serve(folder, port = 0, prefix = "/") {
  const server = createServer((request, response) => {
    const file = find(folder, prefix, request.url ?? "/");
    if (!file) return void response.writeHead(404).end();
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    createReadStream(file).pipe(
      response.writeHead(200, { "content-type": type, "content-length": statSync(file).size }),
    );
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${address.port}${prefix}`, close: () => server.close().closeAllConnections() };
}

if (process.argv[1] === import.meta.filename) {
  const [folder = "dist", port = "8080", prefix = "/"] = process.argv.slice(2);
  try {
    console.log(`whyred is at ${(await serve(folder, Number(port), prefix)).url}`);
  } catch (error) {
    console.error(`Cannot serve on port ${port} (${error}). Set PORT to choose another.`);
    process.exitCode = 1;
  }
}
