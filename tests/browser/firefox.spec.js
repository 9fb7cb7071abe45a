// Playwright drives only a Firefox of its own making; Puppeteer drives the one that people have.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { firefoxPath } from "../../script/lib/firefox.mjs";
import { example } from "./support.js";
import { failedLogs, isCauseInSight } from "./sweep.js";

test("in Firefox: open, search, share, open the link, go Back, reload, wrap", async ({ baseURL }) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath, timeout: 90_000 });
  try {
    const [page, other] = [await browser.newPage(), await browser.newPage()];
    const read = async (tab, selector, property = "textContent") =>
      (await tab.waitForSelector(selector)).evaluate((element, property) => element[property], property);
    await page.bringToFront();
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(baseURL);
    await (await page.waitForSelector("input[type=file]")).uploadFile(example("github-actions.log"));
    expect(await read(page, "[data-verdict=failure]")).toContain("test_discount_rounds_to_cents");
    expect(await read(page, ".row.anchor")).toContain("assert 25.4745 == 25.47");
    await page.type("[role=searchbox]", "25.4745");
    await expect.poll(() => read(page, "[data-matches]")).toMatch(/ of [1-3]$/);
    await page.click("header .primary");
    await other.goto(await read(page, "input[data-share-url]", "value"));
    await other.bringToFront();
    expect(await read(other, "[data-verdict=failure]")).toContain("test_discount_rounds_to_cents");
    expect(await read(other, ".row.anchor")).toContain("assert 25.4745 == 25.47");

    await page.bringToFront();
    await (await page.waitForSelector("input[type=file]")).uploadFile(example("jenkins-pipeline.log"));
    await expect.poll(() => read(page, "[data-verdict]")).toContain("mismatched types");
    await page.keyboard.press("w");
    await page.evaluate(() => document.activeElement.blur());
    await page.keyboard.press("G");
    await page.waitForSelector('[data-line="108"]');
    await page.evaluate(() => history.back());
    await expect.poll(() => read(page, "[data-verdict]")).toContain("test_discount_rounds_to_cents");
    await expect.poll(() => read(page, "[role=searchbox]", "value")).toBe("25.4745");
    await page.reload();
    // Firefox gives the file back, or else the tab has its digest.
    await expect.poll(() => read(page, "[data-verdict]")).toContain("test_discount_rounds_to_cents");
  } finally {
    await browser.close();
  }
});

test("in Firefox, the cause is in sight on a narrow screen and on a wide one", async ({ baseURL }) => {
  test.setTimeout(process.env.WHYRED_SWEEP ? 0 : 240_000);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath, timeout: 90_000 });
  try {
    const page = await browser.newPage();
    for (const [at, path] of failedLogs(6).entries()) {
      await page.setViewport(at % 2 ? { width: 1280, height: 800 } : { width: 360, height: 640 });
      await page.goto(`${baseURL}?${at}`);
      await (await page.waitForSelector("input[type=file]")).uploadFile(path);
      await page.waitForSelector("main[data-state=ready] [data-verdict]");
      await expect.poll(() => page.evaluate(isCauseInSight), { message: path }).not.toBe(false);
    }
  } finally {
    await browser.close();
  }
});
