// What a reader has made of a log arrives whole by every path: the note, the selection, the cause and the redaction.

import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { button, choose, example, expect, file, open, share, state, test, verdict } from "./support.js";

const TEXT = "a.c:1:1: error: first\nthe moon is full\n\nb.c:2:2: error: second\nmail ada@example.com of Orion\n";

async function select(page, line) {
  await page.evaluate((line) => (location.hash = `#L${line}`), line);
  await expect(page.locator(".row.selected")).toHaveAttribute("data-line", String(line));
}

/** Opens the log and makes every choice. It gives the log's path and the link. */
async function chooseAll(page, info) {
  writeFileSync(info.outputPath("build.log"), TEXT);
  await open(page, info.outputPath("build.log"));
  await select(page, 2);
  await page.locator(".selection").getByRole("button", { name: "This is the cause" }).click();
  await expect(page.getByText("now leads with this")).toBeVisible();
  await select(page, 5);
  await share(page);
  await page.getByLabel("Note").fill("Again");
  await page.getByLabel("E-mail addresses").check();
  await page.getByLabel("And this text").fill("orion");
  await page.keyboard.press("Escape");
  return [info.outputPath("build.log"), await expectAll(page)];
}

async function expectAll(page) {
  await state(page, "ready");
  await expect(page.locator(".row.selected")).toHaveAttribute("data-line", "5");
  const url = await share(page);
  await button(page, "the Markdown").click();
  await expect(page.locator(".preview")).toHaveText(
    /> Again.*chosen by the sender\*\*: `the moon is full`.*from line 5.*mail \[redacted\] of \[redacted\]/s,
  );
  await page.keyboard.press("Escape");
  return url;
}

/** Reloads as a browser does that keeps no files with its history. */
async function reloadWithoutFiles(page) {
  await page.evaluate(() => history.replaceState({ json: history.state.json }, ""));
  await page.reload();
  await expect(page.getByText(/has not kept the file/)).toBeVisible();
}

test("through a link, its reconnection, and another after a reload", async ({ page }, info) => {
  const [log, url] = await chooseAll(page, info);
  await page.goto("about:blank");
  await page.goto(url);
  await expectAll(page);
  for (const before of [() => {}, reloadWithoutFiles]) {
    await before(page);
    await choose(page, log);
    await expect(page.getByText(/Open the full log/)).toHaveCount(0);
    await expect(verdict(page)).toHaveText(/the moon is full/);
    await expectAll(page);
  }
});

test("through a saved page, by either route", async ({ page, baseURL }, info) => {
  await chooseAll(page, info);
  await share(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as one HTML file").click()]);
  await download.saveAs(info.outputPath("saved.html"));
  await page.goto(pathToFileURL(info.outputPath("saved.html")).href);
  await expectAll(page);
  await page.goto(baseURL);
  await open(page, info.outputPath("saved.html"));
  await expect(verdict(page)).toHaveText(/the moon is full/);
  await expectAll(page);
});

test("through Back, a reload, and one that loses the file", async ({ page }, info) => {
  await chooseAll(page, info);
  await open(page, example("github-actions.log"));
  await page.goBack();
  await expectAll(page);
  await page.reload();
  await expectAll(page);
  await reloadWithoutFiles(page);
  await expectAll(page);
});

test("through a change of rules, which another tab follows", async ({ page, baseURL }, info) => {
  await chooseAll(page, info);
  const other = await page.context().newPage();
  await other.goto(baseURL);
  await button(other, "Rules").click();
  const rules = { whyred_rules: 1, rules: [{ name: "Lost mail", pattern: "^mail" }] };
  await other.getByLabel("Import").setInputFiles(file(JSON.stringify(rules), "rules.json"));
  await expect(verdict(page)).toHaveText(/Lost mail/);
  await expectAll(page);
});

test("a blank line cannot be chosen", async ({ page }) => {
  await open(page, file(TEXT));
  await select(page, 3);
  const choice = page.locator(".selection").getByRole("button", { name: "This is the cause" });
  await choice.click();
  await expect(page.getByText("A blank line cannot be the cause.")).toBeVisible();
  await expect(choice).toHaveAttribute("aria-pressed", "false");
});
