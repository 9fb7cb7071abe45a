// What was asked for is on screen, and the eye finds it.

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
  search,
  share,
  step,
  test,
} from "./support.js";

const LOG = example("jenkins-pipeline.log");
const shown = (page) => page.locator("[data-line] .content");
const filler = (count) => "filler words ".repeat(count);

async function filter(page, text, action) {
  if (!(await page.getByLabel("Filter lines").isVisible())) await button(page, "Filter").click();
  await page.getByLabel("Filter lines").fill(text);
  await button(page, action).click();
}

test("a second log opens on its own cause", async ({ page }) => {
  await open(page, file(`${numbered(20)}a.c:1:1: error: first\n`));
  await open(page, file(`${numbered(5)}a.c:1:1: error: second\n${numbered(500)}`));
  await expect(page.locator(".row.anchor")).toHaveText(/second/);
  await expect(page.locator(".row.anchor")).toBeInViewport();
});

for (const [width, height] of [
  [1280, 800],
  [360, 640],
]) {
  test(`each match and the cause are in view, and G shows the last row, at ${width} px`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    const rows = [0, 30, 150, 300].map((count) => `${filler(count)}needle ${filler(300 - count)}\n`);
    await open(page, file(`a.c:1:1: error: ${filler(20)}tail\n${rows.join("")}${`${filler(40)}\n`.repeat(60)}last\n`));
    const [cause, pane] = [await page.locator(".row.anchor").boundingBox(), await page.locator("#log").boundingBox()];
    expect(cause.width).toBeLessThanOrEqual(pane.width);
    await search(page, "needle", 4);
    await page.keyboard.press("Escape");
    await page.locator("#log").evaluate((log) => log.scrollIntoView({ block: "end" }));
    for (const next of [2, 3, 4, 1]) {
      await expect(page.locator(".row.match mark")).toBeInViewport();
      await page.keyboard.press("n");
      await expect(page.locator("[data-matches]")).toHaveText(`${next} of 4`);
    }
    if (width > 760) await page.keyboard.press("w");
    await page.keyboard.press("G");
    await expect(line(page, 66)).toBeInViewport({ ratio: 1 });
    await expect(line(page, 65)).toBeInViewport();
  });
}

test("filters give what grep gives, and nothing but the reader adds to that", async ({ page }) => {
  const frames = Array.from({ length: 40 }, (_, at) => `\tat shop.Cart.frame${at}(Cart.java:1)\n`).join("");
  await open(page, file(`first\nException in thread "main" shop.Broken\n${frames}last\n`));
  await filter(page, "frame20", "Show only");
  await expect(shown(page)).toHaveText([/frame20/]);
  await page.getByLabel("Context").fill("1");
  await filter(page, "frame21", "Hide");
  await expect(shown(page)).toHaveText([/frame19/, /frame20/]);
  await search(page, "frame", 2);
  await page.keyboard.press("Escape");
  for (const key of ["g", "e", "Control+a"]) await page.keyboard.press(key);
  await expect(page.locator(".selection")).toContainText("2 lines");
  await page.keyboard.press("Control+c");
  await expect.poll(() => clipboard(page)).toMatch(/^.*frame19.*\n.*frame20.*\n$/);
});

test("Raw searches and copies the raw text, and a long line counts once", async ({ page }) => {
  const log = `10%\r\x1b[31mdone\x1b[0m\n${"x".repeat(9000)}\nend\n`;
  await open(page, file(log));
  await page.keyboard.press("Control+a");
  await expect(page.locator(".selection")).toContainText("3 lines");
  await search(page, "10%", 0);
  await button(page, "Raw").click();
  await expect(page.locator("[data-matches]")).toHaveAttribute("data-matches", "1");
  await button(page, "Copy").click();
  await expect.poll(() => clipboard(page)).toBe(log);
});

test("a switch shows that slashes make a regular expression, and overrules them", async ({ page }) => {
  await open(page, file("in /usr/lib/ here\nusr/lib alone\n"));
  await search(page, "/usr/lib/", 2);
  await expect(button(page, "Regular expression")).toHaveAttribute("aria-pressed", "true");
  await button(page, "Regular expression").click();
  await expect(page.locator("[data-matches]")).toHaveAttribute("data-matches", "1");
});

test("the bar names the cause's step, and choosing a step unfolds it", async ({ page }) => {
  await open(page, example("github-actions.log"));
  await expect(page.locator(".crumb").last()).toHaveText("test_discount_rounds_to_cents");
  await button(page, "Collapse all").click();
  await page.getByLabel("Filter steps").fill("upload-artifact");
  await step(page, "upload-artifact").click();
  await expect(page.locator(".crumb")).toHaveText(/upload-artifact/);
  await expect(page.locator(".row", { hasText: "with:" }).last()).toBeVisible();
});

test("the keys reach every row of a long list", async ({ page }) => {
  await open(page, file(Array.from({ length: 90 }, (_, at) => `f${at % 9}.c:${at + 1}:1: warning: w${at}\n`).join("")));
  await page.getByRole("tab", { name: /Annotations/ }).focus();
  await page.keyboard.press("Enter");
  await page.locator(".annotation").first().focus();
  for (let presses = 1; presses < 90; presses++) {
    await page.keyboard.press("Tab");
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  await expect(page.locator(":focus")).toContainText("w89");
  await page.keyboard.press("Home");
  await expect(page.locator(":focus")).toContainText("w0");
});

for (const [width, height] of [
  [360, 640],
  [375, 553],
  [667, 375],
]) {
  test(`at ${width}x${height} nothing overprints, and the log and Rules can be reached`, async ({ page, browser }) => {
    await open(page, example("jenkins-mail.txt"));
    await share(page);
    await page.getByLabel("Note").fill(filler(15));
    await expect(page.locator(".preview")).toContainText("filler");
    const url = await page.locator("[data-share-url]").inputValue();
    const phone = await fresh(browser, url, { viewport: { width, height }, hasTouch: true, isMobile: true });
    await button(phone, "Why?").tap();
    const parts = await phone
      .locator("header, .verdict > *, .banner, .panes")
      .evaluateAll((all) => all.map((it) => [it.getBoundingClientRect().top, it.scrollHeight]));
    parts.slice(1).forEach(([top], at) => expect(top + 1).toBeGreaterThanOrEqual(parts[at][0] + parts[at][1]));
    expect((await phone.locator("#log").boundingBox()).height).toBeGreaterThanOrEqual(height / 2);
    await button(phone, "Steps").tap();
    await button(phone, "Rules").tap();
    await expect(phone.getByRole("dialog")).toBeVisible();
  });
}

test("on a low screen, a message does not squeeze the list of builds", async ({ page }) => {
  await page.setViewportSize({ width: 667, height: 375 });
  await open(
    page,
    Array.from({ length: 8 }, (_, at) => file(`f${at}.c:1:1: error: no ${"x".repeat(at + 1)}\n`, `job${at}.log`)),
  );
  await choose(page, file(""));
  await expect(page.getByRole("alert")).toContainText("empty");
  expect((await page.locator(".listing").boundingBox()).height).toBeGreaterThan(375 * 0.8);
});

test("what says little is dimmed, and a very long command keeps to one row", async ({ page }) => {
  await open(page, LOG);
  await page.keyboard.press("g");
  await expect(page.locator(".row.quiet", { hasText: "[Pipeline] node" })).toBeVisible();
  await expect(page.locator(".row.header").first()).toBeVisible();
  await open(page, file(`web-1  | up\ndb-1   | up\ncc ${"-DFLAG=1 ".repeat(1000)}\nnext\n`));
  await page.keyboard.press("w");
  await expect(line(page, 1).locator(".prefix")).toHaveText("web-1  | ");
  await expect(button(page, "The rest of this command")).toBeVisible();
  expect((await line(page, 3).boundingBox()).height).toBe(20);
});

test("the timeline zooms and moves, lists the biggest costs, and marks silences", async ({ page }) => {
  await open(page, example("github-actions.log"));
  await page.getByRole("tab", { name: "Timeline" }).click();
  await expect(page.locator(".cost").first()).toContainText("pytest");
  await page.locator(".bar", { hasText: "pip install" }).click();
  await expect(page.locator(".crumb")).toHaveText(/pip install/);
  await page.getByRole("button", { name: /Nothing printed after line/ }).click();
  await expect(page.getByText("after 41 s of silence")).toBeVisible();
  const [start, chart] = [page.locator(".axis span").first(), page.locator(".chart")];
  await chart.hover();
  await page.mouse.wheel(0, -300);
  await expect(start).not.toHaveText("0 ms");
  await page.mouse.down();
  await page.mouse.move(1200, 200, { steps: 3 });
  await page.mouse.up();
  await expect(start).toHaveText("0 ms");
  await chart.press("ArrowRight");
  await expect(start).not.toHaveText("0 ms");
  await chart.press("0");
  await expect(button(page, "All")).toBeDisabled();
});

test("the keys reach the last case of a folder", async ({ page }) => {
  const cases = Array.from({ length: 80 }, (_, at) => [`r.expected/case${100 + at}.json`, '[{"name": "$result"}]']);
  await page.locator("#folder").setInputFiles(folder("cases", cases));
  await expect(page.getByText("80 cases")).toBeVisible();
  await page.locator(".entry").first().press("End");
  await expect(page.locator(":focus")).toContainText("case179");
});
