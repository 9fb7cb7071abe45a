import { test as base, expect } from "@playwright/test";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "../../script/lib/serve.mjs";

export { expect };
export const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const example = (name) => path(`public/examples/${name}`);
export const fixture = (name) => path(`tests/fixtures/formats/${name}`);
export const file = (text, name = "build.log") => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
export const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");

/** Every test starts on the empty page, and fails if the page throws, breaks its policy or calls another origin. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults = [];
    const isForeign = (url) => /^(http|ws)s?:/.test(url) && !url.startsWith(baseURL);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    // Workers' requests reach the context, not the page.
    page.context().on("request", (request) => isForeign(request.url()) && faults.push(request.url()));
    await page.goto("./");
    await expect(page.locator("main")).toHaveAttribute("data-state", "idle");
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const state = (page, value) =>
  expect(page.locator("main")).toHaveAttribute("data-state", value, { timeout: 100_000 });
export const verdict = (page) => page.locator("[data-verdict]");
export const line = (page, number) => page.locator(`[data-line="${number}"]`).first();
export const step = (page, name) => page.getByRole("treeitem", { name }).first();
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
export const choose = (page, files) => page.locator("input[type=file]").first().setInputFiles(files);

export async function open(page, files) {
  await choose(page, files);
  await state(page, "ready");
}

export async function drop(page, source, name) {
  const dataTransfer = await page.evaluateHandle(
    ([bytes, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [[...readFileSync(source)], name],
  );
  await page.dispatchEvent("header", "drop", { dataTransfer });
  await state(page, "ready");
}

/** Drops files or folders from disk, as the system would. */
export async function dropPaths(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 700, data });
}

export async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("Control+V");
}

export async function search(page, query, count) {
  await page.getByRole("searchbox").fill(query);
  await expect(page.locator("[data-matches]")).toHaveAttribute("data-matches", String(count), { timeout: 400_000 });
}

export async function share(page) {
  await button(page, "Share").click();
  return page.locator("input[data-share-url]").inputValue();
}

/** A page in a browser profile that has seen nothing. */
export async function fresh(browser, url, options = {}) {
  const page = await (await browser.newContext(options)).newPage();
  await page.goto(url);
  return page;
}

export const side = (page, name, index = 0) => page.getByRole("group", { name }).locator("input").nth(index);

/** Writes `files`, which are paths and texts, into a new folder. */
export function folder(name, files) {
  const root = test.info().outputPath(name);
  mkdirSync(root, { recursive: true });
  for (const [file, text] of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return root;
}

/** Serves the built site, except that `answer` gives the response to each address for which `isOwn` holds. */
export async function gateway(isOwn, answer) {
  const dist = await serve(path("dist"));
  const server = createServer((request, response) => {
    if (isOwn(request.url)) return answer(response);
    const relay = (file) => file.pipe(response.writeHead(file.statusCode, file.headers));
    get(dist.url + request.url.slice(1), relay).on("error", () => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close().closeAllConnections();
    dist.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}/`, close };
}
