// Measures the page beside its peers, in one Chromium: node run.mjs BASE_URL LOG [NAME...]
// Memory is read from /proc, so it is reported on Linux only.

import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "../chromium.mjs";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("@playwright/test").Locator} Locator */
/** @typedef {{ path: string, rows: string, cause?: string, done?: string, pauseMs?: number, input?: (page: Page) => Promise<Locator>, search?: (page: Page) => Promise<Record<string, number>> }} Contender */

const RUNS = Number(process.env.RUNS ?? 5);
const LONGEST_WAIT_MS = 120_000;
const PATTERN = String.raw`error\s+\w+`;
const [base = "", log = "", ...chosen] = process.argv.slice(2);

const WHYRED = {
  path: "dist/",
  rows: "[data-line]",
  cause: "[data-early-verdict], [data-verdict]",
  done: "main[data-state=ready]",
};

/** @type {Record<string, Contender>} */
const CONTENDERS = {
  whyred: { ...WHYRED, search: searchWhyred },
  "after a second": { ...WHYRED, pauseMs: 1000 },
  comparing: { path: "dist/", rows: "main[data-state=ready]", done: "main[data-state=ready]", input: secondLog },
  Monaco: { path: "peers/#monaco", rows: ".view-line", search: searchMonaco },
  PatternFly: { path: "peers/#patternfly", rows: ".pf-v6-c-log-viewer__list-item" },
  "bare read": { path: "peers/#read", rows: ".read", done: ".read" },
};

/**
 * Runs in the page: from the next `event`, the milliseconds until a frame shows each selector, and the longest task.
 * @param {{ event: string, selectors: string[] }} what
 */
function startWatching({ event, selectors }) {
  let stall = 0;
  const observer = new PerformanceObserver((list) =>
    list.getEntries().forEach((task) => (stall = Math.max(stall, task.duration))),
  );
  observer.observe({ type: "longtask" });
  const watched = new Promise((resolve) => {
    const begin = async () => {
      const [start, times] = [performance.now(), selectors.map(() => 0)];
      while (times.includes(0)) {
        await new Promise(requestAnimationFrame);
        selectors.forEach(
          (selector, at) => (times[at] ||= document.querySelector(selector) ? performance.now() - start : 0),
        );
      }
      const late = observer.takeRecords().map((task) => task.duration);
      resolve([Math.max(stall, ...late), ...times]);
    };
    addEventListener(event, begin, { capture: true, once: true });
  });
  Object.assign(globalThis, { watched });
}

/** @param {Page} page @param {string} event @param {string[]} selectors @param {() => Promise<void>} act @returns {Promise<number[]>} */
async function watch(page, event, selectors, act) {
  await page.evaluate(startWatching, { event, selectors });
  await act();
  // A contender that has crashed would otherwise be waited for without end.
  const deadline = setTimeout(() => page.close(), LONGEST_WAIT_MS);
  return /** @type {Promise<number[]>} */ (page.evaluate("watched")).finally(() => clearTimeout(deadline));
}

/** @param {Page} page */
async function searchWhyred(page) {
  const [, first = 0, count = 0] = await watch(page, "input", [".row.match", "[data-matches]"], () =>
    page.getByRole("searchbox").fill(`/${PATTERN}/`),
  );
  return { "first match ms": first, "search ms": count };
}

/** Gives the log as one side of a comparison, and returns the input for the other. @param {Page} page */
async function secondLog(page) {
  /** @param {string} name */
  const side = (name) => page.getByRole("group", { name }).locator("input").first();
  await page.getByRole("button", { name: "Compare two runs" }).click();
  await side("Before").setInputFiles(log);
  return side("After");
}

/** @param {Page} page */
async function searchMonaco(page) {
  const script = `{ const start = performance.now(); count(${JSON.stringify(PATTERN)}); performance.now() - start; }`;
  return { "search ms": Number(await page.evaluate(script)) };
}

/** The peak resident memory of the largest renderer, in MB. @param {import("@playwright/test").Browser} browser */
async function peakMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const files = processInfo.filter((it) => it.type === "renderer").map((it) => `/proc/${it.id}/status`);
  return Math.max(
    0,
    ...files.filter(existsSync).map((file) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(file, "utf8"))?.[1]) / 1000),
  );
}

/** @param {import("@playwright/test").Browser} browser @param {Contender} contender @returns {Promise<Record<string, number>>} */
async function measure(browser, { path, rows, cause, done, pauseMs = 0, input, search }) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(base + path);
  await page.locator("input[type=file]").first().waitFor({ state: "attached" });
  const chooser = (await input?.(page)) ?? page.locator("input[type=file]").first();
  // Without a pause the file is chosen as soon as the page is idle. The search starts as soon as the result shows.
  if (pauseMs) await page.waitForTimeout(pauseMs);
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
  const [stall = 0, first = 0, told = 0, all = 0] = await watch(
    page,
    "change",
    [rows, cause ?? rows, done ?? rows],
    () => chooser.setInputFiles(log),
  );
  const result = {
    "first rows ms": first,
    ...(cause && { "cause ms": told }),
    ...(done && { "all read ms": all }),
    "longest task ms": stall,
    ...(await search?.(page)),
  };
  const memory = await peakMemory(browser);
  await page.close();
  return { ...result, "peak MB": memory };
}

/** The log is fetched by the page's address, with nothing cached. @param {import("@playwright/test").Browser} browser */
async function fromNavigation(browser) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${base}dist/#src=../${basename(log)}`, { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => document.querySelector("[data-verdict]") && performance.now());
  const result = { "cause ms": Number(await shown.jsonValue()) };
  await page.close();
  return result;
}

const browser = await chromium.launch(launchOptions);
const names = chosen.length ? chosen : Object.keys(CONTENDERS);
/** @type {Record<string, Record<string, number>[]>} */
const runs = {};
for (let run = 0; run < RUNS; run++) {
  for (const [name, contender] of Object.entries(CONTENDERS).filter(([name]) => names.includes(name))) {
    (runs[name] ??= []).push(await measure(browser, contender));
  }
  if (names.includes("navigation")) (runs["navigation"] ??= []).push(await fromNavigation(browser));
}
/** @param {Record<string, number>[]} results */
const medians = (results) =>
  Object.keys(results[0] ?? {}).map((key) => [
    key,
    Math.round(results.map((it) => it[key] ?? 0).sort((a, b) => a - b)[RUNS >> 1] ?? 0),
  ]);
console.log(`Chromium ${browser.version()}, medians of ${RUNS} runs. A task under 50 ms counts as 0.`);
console.table(
  Object.fromEntries(Object.entries(runs).map(([name, results]) => [name, Object.fromEntries(medians(results))])),
);
await browser.close();
