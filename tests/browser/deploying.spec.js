import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { serve } from "../../script/lib/serve.mjs";
import {
  button,
  example,
  expect,
  fresh,
  gateway,
  numbered,
  open,
  path,
  share,
  state,
  test,
  verdict,
} from "./support.js";

const LOG = readFileSync(example("github-actions.log"), "utf8");
const CAUSE = "test_discount_rounds_to_cents";

/** A copy of the built site on a server of its own. */
async function site(files = {}) {
  const root = test.info().outputPath("site");
  cpSync(path("dist"), root, { recursive: true });
  Object.entries(files).forEach(([name, text]) => writeFileSync(join(root, name), text));
  return { root, ...(await serve(root)) };
}

const cached = (page) =>
  page.evaluate(async () => {
    const lists = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return lists.flat().map((request) => new URL(request.url).pathname);
  });

/** Makes the site in `root` another release, as a build with other styles would. */
function releaseAgain(root, release) {
  const run = (...command) => execFileSync(command[0], command.slice(1), { cwd: root });
  run("sh", "-c", `mkdir styles && mv ${release}/style.css styles && mv ${release}/* . && rmdir ${release}`);
  writeFileSync(join(root, "styles/style.css"), "\n.brand { color: rgb(1, 2, 3) }", { flag: "a" });
  const index = readFileSync(join(root, "index.html"), "utf8");
  writeFileSync(
    join(root, "index.html"),
    index.replace(`${release}/style`, "styles/style").replaceAll(`${release}/`, ""),
  );
  cpSync(path("public/offline.js"), join(root, "offline.js"));
  run("node", path("script/lib/release.mjs"), ".");
}

test("after one visit it works offline, keeps no log, and takes a new release whole", async ({ browser }) => {
  const server = await site({ "private.log": LOG });
  const release = () => readdirSync(server.root).find((name) => /^[0-9a-f]{12}$/.test(name));
  const page = await fresh(browser, server.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.goto(`${server.url}#src=private.log`);
  await expect(verdict(page)).toContainText(CAUSE);
  expect(await cached(page)).not.toContain("/private.log");

  const first = release();
  releaseAgain(server.root, first);
  await page.reload();
  await expect(page.locator(".brand")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(verdict(page)).toContainText(CAUSE);
  await expect
    .poll(async () => (await cached(page)).filter((name) => name.endsWith("page.js")))
    .toEqual([`/${release()}/page.js`]);
  expect(release()).not.toBe(first);

  server.close();
  const offline = await page.context().newPage();
  await offline.goto(server.url);
  await open(offline, example("jenkins-pipeline.log"));
  await expect(offline.locator(".brand")).toHaveCSS("color", "rgb(1, 2, 3)");
  expect(await share(offline)).toContain("#d=1b");
  await Promise.all([offline.waitForEvent("download"), button(offline, "Save as one HTML file").click()]);
});

test("a link shows its verdict without the worker", async ({ page, browser }) => {
  await open(page, example("github-actions.log"));
  const other = await browser.newPage();
  await other.route(/worker/, () => {});
  await other.goto(await share(page));
  await expect(verdict(other)).toContainText(CAUSE);
});

test("#src shows its progress, can be canceled, and names what is wrong", async ({ page, browser }) => {
  for (const [source, why] of [
    ["", "This address names no file"],
    ["missing.log", "Cannot open missing.log: there is no such file."],
    ["//127.0.0.1:1/a.log", "only files from this page's own site"],
  ]) {
    await page.goto(`./#src=${source}`);
    await expect(page.getByRole("alert")).toContainText(why);
  }
  await page.goto("./#src=examples/github-actions.log&L8");
  await expect(page.locator(".row.selected")).toHaveAttribute("data-line", "8");
  await page.keyboard.press("l");
  await expect(page.locator("#log .viewport")).toBeFocused();
  await page.keyboard.press("j");
  await expect(page).toHaveURL(/#src=examples\/github-actions.log&L9$/);
  await page.reload();
  await expect(page.locator(".row.selected")).toHaveAttribute("data-line", "9");
  // A server that sends half of a log, and the rest when it is told to.
  let finish;
  const sendHalf = (response) => {
    const half = numbered(100_000);
    response.writeHead(200, { "content-length": half.length * 2 }).write(half);
    finish = () => response.end(half);
  };
  const server = await gateway((url) => url === "/slow.log", sendHalf);
  const other = await fresh(browser, `${server.url}#src=slow.log`);
  await expect(other.locator(".progress")).toContainText("Downloaded 1.0 MB of 2.1 MB");
  await button(other, "Cancel").click();
  await state(other, "idle");
  finish();
  await other.reload();
  await expect(other.locator(".progress")).toContainText("Downloaded");
  finish();
  await expect(other.locator("header")).toContainText("200,000 lines");
  await other.close();
  server.close();
});

test("a page of another origin hands over a log, and hears nothing but ready", async ({ browser, baseURL }) => {
  const host = await site({ "host.html": "<!doctype html><title>Host</title><body>" });
  const page = await fresh(browser, `${host.url}host.html`);
  await page.evaluate(
    ([url, log]) => {
      globalThis.heard = [];
      addEventListener("message", ({ source, data }) => {
        globalThis.heard.push(data);
        source.postMessage("something else", "*");
        source.postMessage({ name: "handed.log", log }, new URL(url).origin);
      });
      document.body.append(Object.assign(document.createElement("iframe"), { src: url, width: 1000, height: 600 }));
    },
    [baseURL, LOG],
  );
  const [popup] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate((url) => void window.open(url), baseURL),
  ]);
  for (const ours of [page.frameLocator("iframe"), popup]) await expect(verdict(ours)).toContainText(CAUSE);
  // Nobody else is listened to.
  await popup.evaluate(() => postMessage({ name: "other.log", log: "x" }, "*"));
  await share(popup);
  await expect(popup.locator(".source")).toContainText("handed.log");
  expect(await page.evaluate("heard")).toEqual(["ready", "ready"]);
  host.close();
});

test("without scripts or SIMD the page says what it needs", async ({ browser, baseURL }) => {
  const bare = await fresh(browser, baseURL, { javaScriptEnabled: false });
  await expect(bare.locator("noscript p")).toBeVisible();
  const old = await browser.newPage();
  await old.addInitScript(() => (WebAssembly.validate = () => false));
  await old.goto(baseURL);
  await expect(old.locator("body")).toContainText("needs WebAssembly with SIMD");
});
