// The page and the command give the same answer for the same input.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  button,
  clipboard,
  dropPaths,
  example,
  expect,
  fixture,
  folder,
  open,
  path,
  share,
  side,
  state,
  test,
} from "./support.js";

const BASE = "https://example.com/whyred/";
const command = (cwd, ...words) =>
  execFileSync(path("target/release/whyred"), words, { cwd, env: { WHYRED_BASE_URL: BASE } }).toString();

async function expectCopied(page, name, text) {
  await button(page, name).click();
  await expect.poll(() => clipboard(page)).toBe(text);
}

async function publicLink(page) {
  await share(page);
  await page.locator(".address input").fill(BASE);
  await expect(page.locator("[data-share-url]")).toHaveValue(new RegExp(`^${BASE}`));
  return page.locator("[data-share-url]").inputValue();
}

test("for a build", async ({ page }) => {
  for (const log of [example("jenkins-pipeline.log"), example("many-tests.log"), example("recipe.json")]) {
    await open(page, log);
    expect(await publicLink(page)).toBe(command(".", "link", log).trim());
    await expectCopied(page, "Copy as Markdown", command(".", log, "--markdown"));
    // Only the command knows the file's path, and so can name a command that shows more.
    const wayOn = /^See: whyred .*\n/m.exec(command(".", log, "--brief"))?.[0] ?? "";
    const brief = command(".", log, "--brief", "--max-bytes", String(4000 + wayOn.length)).replace(wayOn, "");
    await expectCopied(page, "Copy for an assistant", brief);
  }
});

test("for a comparison", async ({ page }) => {
  const runs = path("tests/fixtures/runs");
  await open(page, `${runs}/red.log`);
  await button(page, "Compare").click();
  await side(page, "Before").setInputFiles(`${runs}/green.log`);
  await expect(page.getByText("1.26.4")).toBeVisible();
  expect(await publicLink(page)).toBe(command(runs, "diff", "green.log", "red.log", "--link").trim());
  await expectCopied(page, "Copy as Markdown", command(runs, "diff", "green.log", "red.log", "--markdown"));
});

test("for a triage of logs and test reports", async ({ page }) => {
  const report = (name) =>
    `<testsuite name="${name}" tests="1"><testcase name="${name}"><failure message="no ${name} for sunshine"/></testcase></testsuite>`;
  const logs = folder("logs", [
    ["a.log", `DB_PASSWORD=sunshine\n${readFileSync(fixture("pytest/assert-fails.log"))}`],
    ["b.xml", report("cart")],
    ["c.xml", report("till")],
    ["notes.md", "Nothing to see.\n"],
  ]);
  await dropPaths(page, [logs]);
  await state(page, "ready");
  await expectCopied(page, "Copy as Markdown", command(dirname(logs), "triage", "logs", "--markdown"));
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save report").click()]);
  const saved = readFileSync(await download.path(), "utf8");
  expect(saved).toBe(command(dirname(logs), "triage", "logs", "--json"));
  expect([JSON.parse(saved).logs.length, saved.includes("sunshine")]).toEqual([3, false]);
});
