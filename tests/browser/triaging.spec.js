// Many failed tests, many logs, and what goes with a failure when it is passed on.

import { pathToFileURL } from "node:url";
import { readFileSync } from "node:fs";
import { button, clipboard, example, expect, file, fresh, line, open, share, state, test, verdict } from "./support.js";

test("the Tests tab groups the tests, goes to each, and copies a rerun", async ({ page }) => {
  await open(page, example("many-tests.log"));
  await button(page, "30 tests failed, 4 causes").click();
  await expect(page.locator(".test-group").first()).toHaveText("18 with KeyError: 'currency' at shop/cart.py:12");
  await page.getByRole("button", { name: "tests/test_cart.py::test_total[9]" }).click();
  await expect(line(page, 88)).toBeInViewport();
  await expect(page.locator(".crumb").last()).toHaveText(/test_total/);
  await button(page, "Copy rerun").click();
  await expect.poll(() => clipboard(page)).toMatch(/^pytest 'tests\/test_cart.py::test_total\[0\]' /);
  await share(page);
  await button(page, "Copy for an assistant").click();
  await expect.poll(() => clipboard(page)).toMatch(/^Failed[^]*KeyError[^]*ZeroDivisionError[^]*Left out/);
});

test("a folder opens on its causes, and a key goes to the next log", async ({ page }, info) => {
  await page.goto("./");
  await page.getByRole("button", { name: "A night's failures" }).click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("8 logs: 7 failed, 4 causes, 1 passed");
  await expect(page.getByText("1 other file skipped")).toBeVisible();
  const causes = page.locator(".triaged");
  await expect(causes.first()).toHaveText(/3×.*space left on device.*infrastructure/);
  await button(page, "Copy as Markdown").click();
  await expect.poll(() => clipboard(page)).toMatch(/^\*\*8 logs[^]*- \*\*3× /);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save report").click()]);
  await download.saveAs(info.outputPath("report.json"));
  expect(JSON.parse(readFileSync(info.outputPath("report.json"), "utf8")).causes[0].logs).toEqual([3, 4, 5]);
  await page.getByLabel("Since a report").setInputFiles(info.outputPath("report.json"));
  await expect(causes.filter({ hasText: "still" })).toHaveCount(4);
  await page.getByLabel("Since a report").setInputFiles(example("many-tests.log"));
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(/4 new, 4 unseen/);
  await button(page, "Stop comparing with it").click();
  await expect(page.getByRole("heading", { level: 2 })).not.toHaveText(/new/);
  await page.getByLabel("Order").selectOption("By file name");
  await expect(causes).toHaveCount(0);
  await page.getByLabel(/^Filter by/).fill("space left");
  await expect(page.locator(".entry")).toHaveCount(3);
  await page.locator(".entry").first().click();
  await expect(page.locator(".whose")).toHaveText("started by timer · on linux-7");
  await page.keyboard.press(".");
  await expect(page.locator(".source")).toContainText("images-arm64.log");
  await state(page, "ready");
  await button(page, "All files").click();
  await expect(page.locator(".entry")).toHaveCount(3);
});

test("the link and the saved page lead with what the sender says is the cause", async ({ page, browser }, info) => {
  await open(page, file("a.c:1:1: error: noise\nthe moon is full\n"));
  await line(page, 2).locator(".number").click();
  await button(page, "This is the cause").click();
  const other = await fresh(browser, await share(page));
  await expect(verdict(other)).toContainText("Cause, chosen by the sender: the moon is full");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as one HTML file").click()]);
  await download.saveAs(info.outputPath("saved.html"));
  const saved = await fresh(browser, pathToFileURL(info.outputPath("saved.html")).href);
  await expect(verdict(saved)).toContainText("Cause, chosen by the sender: the moon is full");
});

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("the rules beside the page name a known issue", async ({ page }) => {
    const rule = {
      name: "Werewolves",
      pattern: "moon is full",
      blame: "infra",
      advice: "Wait.",
      link: "https://example.com/41",
    };
    await page.route("**/whyred.rules.json", (route) => route.fulfill({ json: { whyred_rules: 1, rules: [rule] } }));
    await page.reload();
    await open(page, file("the moon is full\nmake: *** [all] Error 1\n"));
    await expect(verdict(page)).toHaveText(/Werewolves: the moon is full.*infrastructure/);
    await expect(page.getByRole("link", { name: "Known issue" })).toHaveAttribute("href", rule.link);
    await expect(page.getByText("The rules in whyred.rules.json were used.")).toBeVisible();
  });
});

test("a folder of runs is a history, whose cells open their logs, and which is a baseline", async ({ page }, info) => {
  await page.getByRole("button", { name: "Twenty runs of a job" }).click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("20 runs, 12 red");
  await expect(page.locator(".run-row .chip")).toHaveText(["broken", "flaky", "fixed", "slower"]);
  await button(page, "Copy as Markdown").click();
  await expect.poll(() => clipboard(page)).toMatch(/\| broken \|.*since run 14/);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save history").click()]);
  const saved = info.outputPath("history.json");
  await download.saveAs(saved);

  await page.locator(".run-row", { hasText: "test_discount" }).getByRole("button").last().focus();
  for (const key of ["ArrowDown", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator(".source")).toContainText("run19.log");
  await expect(page.locator(".row.selected")).toContainText("gateway closed the connection");
  await expect(page.locator("[data-verdict]")).toContainText("ConnectionError");
  await page.goBack();
  await expect(page.locator(".marks [aria-current]")).toBeFocused();
  await button(page, "Causes").click();
  await page.locator(".entry", { hasText: "run16.log" }).first().click();
  await expect(page.locator("[data-verdict]")).toContainText("ConnectionError");

  await page.goto("./");
  await open(page, saved);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("20 runs, 12 red");
  await button(page, "Compare").click();
  await page
    .getByRole("group", { name: /Before/ })
    .locator("input")
    .first()
    .setInputFiles(saved);
  await page.getByRole("group", { name: /After/ }).locator("input").first().setInputFiles(example("many-tests.log"));
  await expect(page.locator("[data-verdict] .news")).toHaveText("30 new failures");
});
