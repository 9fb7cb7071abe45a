// Playwright drives only a Firefox of its own making; Puppeteer drives the one that people have.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { firefoxPath } from "../../script/lib/firefox.mjs";
import { example } from "./support.js";

test("in Firefox: open, find the cause, search, share, open the link", async ({ baseURL }) => {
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
  } finally {
    await browser.close();
  }
});
