// Takes the README's screenshot of the built page: node screenshot.mjs SITE FILE

import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.mjs";
import { serve } from "./serve.mjs";

const [site = "", path] = process.argv.slice(2);
const [server, browser] = [await serve(site), await chromium.launch(launchOptions)];
const page = await browser.newPage({ viewport: { width: 1180, height: 520 }, deviceScaleFactor: 1.5 });
await page.goto(`${server.url}#src=examples/jenkins-pipeline.log`);
await page.waitForSelector(".row.anchor");
await page.screenshot({ path, animations: "disabled" });
await browser.close();
server.close();
