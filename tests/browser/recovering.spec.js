import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import {
  button,
  choose,
  example,
  expect,
  file,
  folder,
  fresh,
  gateway,
  line,
  numbered,
  open,
  share,
  state,
  test,
  verdict,
} from "./support.js";

const alert = (page) => page.getByRole("alert");

for (const [what, fault, said] of [
  ["crashes", "throw new WebAssembly.RuntimeError('unreachable')", /stopped \(.*unreachable/],
  [
    "runs out of memory",
    "throw new RangeError('WebAssembly.Memory.grow(): Out of memory')",
    /stopped \(.*Out of memory/,
  ],
]) {
  test(`a worker that ${what} is reported, and the log opens again`, async ({ browser, baseURL }) => {
    const page = await browser.newPage();
    await page.goto(baseURL);
    await expect.poll(() => page.workers().length).toBe(1);
    const [worker] = page.workers();
    await open(page, example("github-actions.log"));
    await worker.evaluate(`setTimeout(() => { ${fault} })`);
    await expect(alert(page)).toHaveText(said);
    await expect(verdict(page)).toContainText("Test failed");
    await button(page, "Try again").click();
    await state(page, "ready");
    expect(await share(page)).toContain("#d=1b");
  });
}

for (const [what, act, said] of [
  ["changes", (log) => writeFileSync(log, "new text\n"), "has changed on disk"],
  ["vanishes", rmSync, "has been moved or deleted"],
]) {
  test(`a file that ${what} while it is open is reported, and can be opened anew`, async ({ page }) => {
    const log = `${folder("logs", [["build.log", numbered(500_000)]])}/build.log`;
    await open(page, log);
    await share(page);
    await page.keyboard.press("Escape");
    act(log);
    await page.evaluate(() => (location.hash = "#L250000"));
    await expect(alert(page)).toContainText(said);
    await expect(line(page, 1)).toBeVisible();
    writeFileSync(log, "a.c:1:1: error: anew\n");
    await open(page, log);
    await expect(verdict(page)).toContainText("anew");
  });
}

for (const [what, script] of [
  [
    "blocked",
    "for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, { get() { throw new DOMException('', 'SecurityError') } })",
  ],
  ["full", "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"],
]) {
  test(`storage that is ${what} costs only the settings`, async ({ page }) => {
    await page.addInitScript(script);
    await page.reload();
    await open(page, example("github-actions.log"));
    await button(page, "Change the theme").click();
    await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
    expect(await share(page)).toContain("#d=1b");
  });
}

test("a compressed log may unpack to 2 GiB in the page, and no more", async ({ page }) => {
  test.setTimeout(600_000);
  const part = gzipSync(`${"x".repeat(1023)}\n`.repeat(1 << 14));
  const packed = (...more) => file(Buffer.concat([...Array(128).fill(part), ...more]), "big.gz");
  await choose(page, packed(gzipSync("x")));
  await expect(alert(page)).toContainText("over the limit of 2 GiB for a compressed log in the page", {
    timeout: 250_000,
  });
  await choose(page, packed());
  await expect(page.locator("main")).toHaveAttribute("data-state", "ready", { timeout: 500_000 });
  await page.keyboard.press("G");
  await expect(line(page, 1 << 21)).toBeVisible();
});

test("whatever a log or a recipe points to, nothing is asked of another origin", async ({ page, baseURL }) => {
  const away = new URL("/elsewhere", baseURL.replace("127.0.0.1", "localhost")).href;
  const text = `@@@STEP_TEXT@![a](${away}) <img src="${away}"> <link rel="prefetch" href="${away}"> [b](${away})@@@`;
  const recipe = JSON.parse(readFileSync(example("recipe.json"), "utf8"));
  recipe[0]["~followup_annotations"] = [text, `@@@STEP_LINK@c@${away}@@@`];
  await open(page, file(JSON.stringify(recipe, null, 1)));
  await page.getByRole("treeitem").first().click();
  await page.locator(`.details a[href="${away}"]`).first().hover();
  await open(page, file(`\x1b]8;;${away}\x07link\x1b]8;;\x07 ${away}\na.c:1:1: error: ${away}\n`));
  await page.goto(await share(page));
  await expect(verdict(page)).toContainText("elsewhere");
  // The fixture has watched the requests of this test and of every other. The policy backs it up.
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  expect(policy).toMatch(/^default-src 'none'(; [a-z-]+( ('self'|'none'|'wasm-unsafe-eval'|data:|blob:))+)+$/);
});

test("a worker that arrives damaged is reported, and fetched again although it was cached", async ({ browser }) => {
  let isBehindLogin = true;
  const server = await gateway(
    (url) => isBehindLogin && url.endsWith("worker_bg.wasm"),
    (response) =>
      response.writeHead(200, { "content-type": "text/html", "cache-control": "max-age=3600" }).end("<p>Log in"),
  );
  const page = await fresh(browser, server.url, { serviceWorkers: "block" });
  await choose(page, example("github-actions.log"));
  await expect(alert(page)).toHaveText(/cannot start, since worker_bg.wasm did not load: it arrived damaged/);
  isBehindLogin = false;
  await button(page, "Try again").click();
  await expect(verdict(page)).toContainText("Test failed");
  await page.close();
  server.close();
});
