// Each test here rules out a fault that users report of other log viewers.

import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  button,
  choose,
  clipboard,
  example,
  expect,
  file,
  fixture,
  line,
  numbered,
  open,
  search,
  step,
  test,
} from "./support.js";

let folder;
test.beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "whyred-"))));
test.afterEach(() => rmSync(folder, { recursive: true }));

const topLine = async (page) => Number(await page.locator("[data-line]").first().getAttribute("data-line"));

async function goTo(page, text) {
  await page.keyboard.press(":");
  await page.getByLabel("Line", { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test.describe("at device scale 2", () => {
  test.use({ deviceScaleFactor: 2 });

  test("scrolling is exact at 50 million lines", async ({ page }) => {
    writeFileSync(join(folder, "a.log"), `first${"\n".repeat(49_999_999)}last\n`);
    await open(page, join(folder, "a.log"));
    await expect(line(page, 1)).toHaveText(/first/);
    await page.keyboard.press("G");
    await expect(line(page, 50_000_000)).toBeInViewport({ ratio: 1 });
    await goTo(page, "31415926");
    await expect(line(page, 31_415_926)).toBeInViewport();
    const before = await topLine(page);
    await page.mouse.move(700, 400);
    await page.mouse.wheel(0, 120);
    // The browser may report the wheel in device pixels.
    await expect.poll(async () => (await topLine(page)) - before).toBeGreaterThan(0);
    expect([3, 6]).toContain((await topLine(page)) - before);
    await page.locator("#log").evaluate((log) => (log.scrollTop = log.scrollHeight));
    await expect(line(page, 50_000_000)).toBeInViewport();
  });
});

test("a log past 32-bit offsets opens, ends and is searched", async ({ page }) => {
  test.setTimeout(900_000);
  const [block, descriptor] = [
    Buffer.alloc(50e6, `${"filler ".repeat(142)}.....\n`),
    openSync(join(folder, "a.log"), "w"),
  ];
  for (let count = 0; count < 100; count++) writeSync(descriptor, block);
  writeSync(descriptor, "a.c:1:1: error: the needle\n");
  closeSync(descriptor);
  await choose(page, join(folder, "a.log"));
  await expect(page.locator("main")).toHaveAttribute("data-state", "ready", { timeout: 400_000 });
  await page.keyboard.press("G");
  await expect(line(page, 5_000_001)).toHaveText(/the needle/);
  await search(page, "needle", 1);
});

test("search sees folded steps and coloured text, with patterns and smart case", async ({ page }) => {
  await open(page, example("github-actions.log"));
  await button(page, "Collapse all").click();
  await search(page, "cents FAILED", 1);
  await expect(page.locator(".row.match mark")).toHaveText(["cents ", "FAILED"]);
  await search(page, "/^collecting \\w+2$/", 1);
  await expect(step(page, "pip install").locator(".matches")).toHaveText("1");
  await search(page, "COLLECTING", 0);
  await search(page, "Collecting", 13);
  await page.keyboard.press("Escape");
  const at = async () => Number((await page.locator("[data-matches]").textContent()).split(" ")[0]);
  await expect.poll(at).toBeGreaterThan(0);
  const first = await at();
  await page.keyboard.press("n");
  await expect.poll(at).toBe((first % 13) + 1);
  await page.keyboard.press("N");
  await expect.poll(at).toBe(first);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("/(/");
  await expect(page.getByText("Bad pattern: unclosed group")).toBeVisible();
  await expect(page.locator("[data-matches]")).toHaveCount(0);
  await open(page, example("recipe.json"));
  await search(page, "412 passed", 1);
  await expect(page.getByRole("treeitem", { selected: true })).toHaveText(/test/);
});

test("filters include and exclude, with context, and hidden lines expand", async ({ page }) => {
  await open(page, file(numbered(100)));
  await button(page, "Filter").click();
  for (const [query, action] of [
    ["/ 50$/", "Show only"],
    ["/ 7.$/", "Show only"],
    ["/7[1-9]/", "Hide"],
  ]) {
    await page.getByLabel("Filter lines").fill(query);
    await button(page, action).click();
  }
  await expect(page.locator("[data-line] .content")).toHaveText(["line 50", "line 70"]);
  await page.getByLabel("Context").fill("1");
  await expect(page.locator("[data-line]")).toHaveCount(5);
  await button(page, "17 lines hidden").click();
  await expect(line(page, 60)).toBeVisible();
});

test("copy gives exactly the selected lines, however many have scrolled away", async ({ page }) => {
  await open(page, file(numbered(50_000).replace("line 7\n", "\x1b[31mline\x1b[0m 7\n")));
  await line(page, 5).locator(".number").click();
  await page.keyboard.press("G");
  await line(page, 49_999)
    .locator(".number")
    .click({ modifiers: ["Shift"] });
  await page.keyboard.press("Control+c");
  await expect.poll(async () => (await clipboard(page)) === numbered(49_999).slice(numbered(4).length)).toBe(true);
  await page.keyboard.press("g");
  await line(page, 2).locator(".content").dragTo(line(page, 4).locator(".content"));
  await page.keyboard.press("Shift+ArrowDown");
  await button(page, "Copy").click();
  await expect.poll(() => clipboard(page)).toBe("line 2\nline 3\nline 4\nline 5\n");
});

test("a step's output is saved without that of the steps between", async ({ page }) => {
  await open(page, fixture("docker/buildkit-interleaved.log"));
  await step(page, "./bundle").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Save this step's output").click(),
  ]);
  const text = Buffer.concat(await (await download.createReadStream()).toArray()).toString();
  expect([text.includes("no source map"), text.includes("CANCELED"), text.includes("libkit9")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("wrapped rows do not overlap, and a 50 MB line dense with colour is all there", async ({ page }) => {
  writeFileSync(join(folder, "a.log"), `short\n${"\x1b[31mred \x1b[32mgreen ".repeat(2_500_000)}THE-END\nlast\n`);
  await open(page, join(folder, "a.log"));
  await button(page, "Wrap").click();
  await expect.poll(async () => (await line(page, 2).boundingBox())?.height ?? 0).toBeGreaterThan(40);
  const boxes = await page
    .locator("[data-line]")
    .evaluateAll((rows) => rows.map((row) => [row.offsetTop, row.offsetHeight, row.scrollHeight]));
  boxes
    .slice(1)
    .forEach(([top], at) => expect([top, boxes[at][2]]).toEqual([boxes[at][0] + boxes[at][1], boxes[at][1]]));
  await search(page, "THE-END", 1);
  await expect(page.locator(".row.match mark")).toBeInViewport();
});

test("the log shows what a terminal would, and the raw text on request", async ({ page }) => {
  const log =
    "10%\r\x1b[38;5;208m50%\r100%\r\ncarried \x1b[1;38;2;0;90;255mtrue\x1b[0m\n[1/3]\n\r\x1b[1A\x1b[K[2/3]\n\r\x1b[1A\x1b[K\x1b]8;;https://example.com/\x07done\x1b]8;;\x07\n";
  await open(page, file(log));
  await expect(page.locator("[data-line] .content")).toHaveText(["100%", "carried true", "done"]);
  const colour = (text) => page.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
  const light = await colour("100%");
  expect([await colour("carried"), (await colour("true")) === light]).toEqual([light, false]);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await colour("100%")).not.toBe(light);
  await expect(page.getByRole("link", { name: "done" })).toHaveAttribute("href", "https://example.com/");
  await button(page, "Raw").click();
  await expect(line(page, 4)).toHaveText(/␍␛\[1A␛\[K\[2\/3\]/);
});

test("a link to lines opens their fold, lands in view, and counts lines by LF; Back returns", async ({ page }) => {
  await open(page, file(`##[group]Run a\na\n##[endgroup]\nx\ry\fz\n${numbered(300)}Cleaning up orphan processes\n`));
  await button(page, "Collapse all").click();
  await page.evaluate(() => (location.hash = "#L204-L206"));
  await expect(page.locator(".row.selected .content")).toHaveText(["line 200", "line 201", "line 202"]);
  await expect(line(page, 204)).toBeInViewport({ ratio: 1 });
  await line(page, 210).locator(".number").click();
  await expect(page).toHaveURL(/#L210$/);
  await page.goBack();
  await expect(page.locator(".row.selected")).toHaveCount(3);
  await page.goForward();
  await expect(page.locator(".row.selected")).toHaveText([/line 206/]);
});

test("the keys move by line, step and finding, and ? lists them", async ({ page }) => {
  await open(page, example("jenkins-pipeline.log"));
  for (const key of "gjj") {
    await page.keyboard.press(key);
    await expect(line(page, 1)).toBeVisible();
  }
  await expect(page.locator('.row.selected[data-line="2"]')).toBeVisible();
  await page.keyboard.press("]");
  await expect(page.getByRole("treeitem", { selected: true })).toHaveText(/Checkout/);
  await page.keyboard.press("e");
  await expect(page.locator(".row.anchor")).toBeInViewport();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next and previous finding");
  // A key that comes at once after a dialog has closed is not lost.
  await button(page, "Close").evaluate((close) => {
    close.click();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: ":", bubbles: true }));
  });
  await page.getByRole("textbox", { name: "Line" }).fill("3");
  await page.keyboard.press("Enter");
  await expect(page.locator('.row.selected[data-line="3"]')).toBeVisible();
});
