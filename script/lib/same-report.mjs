// Checks that the npm package, installed in SITE, reports what COMMAND does: node same-report.mjs SITE COMMAND LOG...

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.mjs";
import { serve } from "./serve.mjs";

const [site = "", command = "", ...logs] = process.argv.slice(2);
const { read } = await import(pathToFileURL(resolve(site, "user.mjs")).href);
const [server, browser] = [await serve(site), await chromium.launch(launchOptions)];
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  for (const log of logs) {
    const [bytes, name] = [readFileSync(log), basename(log)];
    const report = JSON.parse(execFileSync(command, [log, "--json"], { encoding: "utf8" }));
    const expected = { report, cause: report.findings[0]?.summary, refusal: "empty.log: it is empty" };
    assert.deepEqual(await read(bytes, name), expected);
    const call = `import("./user.mjs").then(({ read }) => read(new Uint8Array([${bytes.join()}]), "${name}"))`;
    assert.deepEqual(await page.evaluate(call), expected);
  }
  console.log(`The npm package reports what the command does on ${logs.length} files, in Node and in Chromium.`);
} finally {
  await browser.close();
  server.close();
}
