// Back, Forward and a reload return to the document that was there, as the reader left it.

import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import {
  button,
  choose,
  clipboard,
  example,
  expect,
  file,
  folder,
  fresh,
  line,
  numbered,
  open,
  paste,
  path,
  share,
  state,
  test,
  verdict,
} from "./support.js";

const LOG = example("jenkins-pipeline.log");
const RUNS = ["green", "red"].map((run) => path(`tests/fixtures/runs/${run}.log`));
const selected = (page) => page.locator(".row.selected");

/** Opens a log, and leaves in it a filter, a search, a selection and a place. */
async function work(page) {
  await open(page, `${folder("logs", [["long.log", numbered(2000)]])}/long.log`);
  await button(page, "Filter").click();
  await page.getByLabel("Filter lines").fill("line 501");
  await button(page, "Hide").click();
  await page.getByRole("searchbox").fill("line 500");
  await line(page, 503).locator(".number").click();
  await expect(page).toHaveURL(/#L503$/);
}

async function expectWork(page) {
  await expect(page.locator(".source")).toContainText("long.log");
  await expect(selected(page)).toHaveText(/line 503/);
  await expect(selected(page)).toBeInViewport();
  await expect(page.getByRole("searchbox")).toHaveValue("line 500");
  await expect(page.locator("[data-matches]")).toHaveAttribute("data-matches", "1");
  await expect(line(page, 501)).toHaveCount(0);
  await expect(page).toHaveURL(/#L503$/);
}

const cut = gzipSync(numbered(5000)).subarray(0, 3000);
for (const [what, leave, shows] of [
  ["a stray paste", (page) => paste(page, "some words"), "pasted text"],
  ["a click on the logo", (page) => page.locator(".brand").click(), "Choose a file"],
  ["a cut gzip", (page) => choose(page, file(cut, "cut.gz")), "cut.gz"],
]) {
  test(`Back undoes ${what}, and Forward does it again`, async ({ page }) => {
    await work(page);
    await leave(page);
    await expect(page.locator("main")).toContainText(shows);
    await expect(page).not.toHaveURL(/#L/);
    await page.goBack();
    await expectWork(page);
    await page.goForward();
    await expect(page.locator("main")).toContainText(shows);
    await expect(page.locator("main")).not.toHaveAttribute("data-state", "loading");
    await expect(selected(page)).toHaveCount(0);
  });
}

test("a reload brings back the whole log, and any other can be opened after it", async ({ page }) => {
  await work(page);
  await page.reload();
  await expectWork(page);
  await open(page, LOG);
  await expect(verdict(page)).toContainText("mismatched types");
});

test("where the file is gone after a reload, its digest shows and the file is named", async ({ page }) => {
  const log = `${folder("logs", [["gone.log", readFileSync(LOG)]])}/gone.log`;
  await open(page, log);
  await page.waitForFunction(() => sessionStorage.getItem("whyred.history")?.includes("#d="));
  rmSync(log);
  await page.reload();
  await expect(verdict(page)).toContainText("mismatched types");
  await expect(page.getByText("Drop gone.log here")).toBeVisible();
  await open(page, example("github-actions.log"));
  await expect(verdict(page)).toContainText("Test failed");
});

test("a list, a build from it and a comparison come back after Back and a reload", async ({ page }) => {
  await open(page, RUNS);
  await page.getByLabel(/^Filter by/).fill("red");
  await page.locator(".entry").click();
  await expect(verdict(page)).toContainText("Failed");
  await page.reload();
  await expect(verdict(page)).toContainText("Failed");
  await button(page, "All files").click();
  await expect(page.getByLabel(/^Filter by/)).toHaveValue("red");
  await button(page, "Compare two").click();
  await page.locator(".pair .place", { hasText: "pip install" }).click();
  await expect(page.locator("#log")).toBeVisible();
  await page.goBack();
  await expect(page.locator("[data-comparison]")).toBeVisible();
  await page.reload();
  await expect(page.getByText("numpy 1.26.4 to 2.0.0")).toBeVisible();
});

test("the lines and the note of a link stay with its log over a reload", async ({ page, browser }) => {
  await open(page, LOG);
  await page.evaluate(() => (location.hash = "#L20-L25"));
  await expect(selected(page)).toHaveCount(6);
  await share(page);
  await page.getByLabel("Note").fill("Start here");
  await expect(page.locator(".preview")).toContainText("Start here");
  const other = await fresh(browser, await page.locator("[data-share-url]").inputValue());
  await choose(other, LOG);
  await expect(other).toHaveURL(/#L20-L25$/);
  await other.reload();
  await expect(selected(other)).toHaveCount(6);
  await expect(line(other, 20)).toBeInViewport();
  await expect(other.getByText("Start here")).toBeVisible();
  await expect(other.getByText(/sender's excerpt/)).toHaveCount(0);
});

test("the saved page has the note, the selection and the sender's rules", async ({ page, browser }, info) => {
  await open(page, file("a.c:1:1: error: noise\nthe moon is full\n"));
  await page.getByRole("searchbox").fill("moon");
  await line(page, 2).locator(".number").click();
  await button(page, "Make a rule").click();
  await page.getByLabel("Name, for the headline").fill("Werewolves");
  await button(page, "Add as a cause").click();
  await expect(verdict(page)).toContainText("Werewolves");
  await page.keyboard.press("Escape");
  // Changing the rules has kept the search.
  await expect(page.locator("[data-matches]")).toHaveText("1 of 1");
  await share(page);
  await page.getByLabel("Note").fill("Again tonight");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as one HTML file").click()]);
  await download.saveAs(info.outputPath("saved.html"));
  const other = await fresh(browser, pathToFileURL(info.outputPath("saved.html")).href);
  for (const next of [() => other.reload(), () => {}]) {
    await expect(verdict(other)).toContainText("Werewolves");
    await expect(other.getByText("Again tonight")).toBeVisible();
    await expect(selected(other)).toHaveText(/the moon is full/);
    await next();
  }
});

test("our own Markdown opens as its link, and a log with the link's mark as a log", async ({ page }) => {
  await open(page, LOG);
  await share(page);
  await page.getByLabel(/Others cannot open this link/).fill("https://example.com/whyred/");
  await expect(page.locator("[data-share-url]")).toHaveValue(/^https:/);
  await button(page, "Copy as Markdown").click();
  await expect.poll(() => clipboard(page)).toContain("Open in whyred");
  await page.keyboard.press("Escape");
  await paste(page, await clipboard(page));
  await expect(page.getByText(/sender's excerpt/)).toBeVisible();
  await page.keyboard.press(":");
  await page.getByLabel("Line", { exact: true }).fill("2");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Line 2 is not in this link.")).toBeVisible();
  await expect(selected(page)).toHaveCount(0);
  await page.locator(".brand").click();
  await paste(page, "GET /page#d=1bad\na.c:1:1: error: no page\n");
  await expect(verdict(page)).toContainText("no page");
});

test("a selection that does not fit the link says so", async ({ page }) => {
  await open(page, file(numbered(3000)));
  await page.keyboard.press("Control+a");
  await expect(page.locator(".selection")).toContainText("3,000 lines");
  await share(page);
  await expect(page.getByText(/Only \d+ of the 3,000 selected lines fit/)).toBeVisible();
});

test("Cancel stops a list, and a change of rules updates one", async ({ page }) => {
  const logs = Array.from({ length: 600 }, (_, at) => [`${at}.log`, `${numbered(5000)}a.c:1:1: error: bad\n`]);
  await page.locator("#folder").setInputFiles(folder("logs", logs));
  await expect(page.locator(".entry").first()).toBeVisible();
  await button(page, "Cancel").click();
  await state(page, "ready");
  await expect(page.getByText(/Canceled with \d+ files unread/)).toBeVisible();
  await open(page, RUNS);
  await button(page, "Rules").click();
  await page.getByLabel("Pattern").fill("np\\.float_");
  await page.getByLabel("Name, for the headline").fill("Old NumPy");
  await button(page, "Add as a cause").click();
  await expect(page.locator(".listing")).toContainText("Old NumPy");
});

test.describe(() => {
  // Playwright's routes can miss the requests of a page that a service worker has taken over.
  test.use({ serviceWorkers: "block" });

  test("Try again fetches the file that failed, whatever is open", async ({ page }) => {
    let answer = { status: 503 };
    await page.route("**/late.log", (route) => route.fulfill(answer));
    await open(page, LOG);
    await page.evaluate(() => (location.hash = "#src=late.log"));
    await expect(page.getByRole("alert")).toContainText("503");
    answer = { body: "a.c:1:1: error: at last\n" };
    await button(page, "Try again").click();
    await expect(verdict(page)).toContainText("at last");
  });
});
