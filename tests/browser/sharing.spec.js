import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import {
  button,
  choose,
  example,
  expect,
  file,
  fresh,
  line,
  open,
  paste,
  path,
  share,
  state,
  step,
  test,
  verdict,
} from "./support.js";

const LOG = example("jenkins-pipeline.log");
const stored = (kind) =>
  `./#${
    readFileSync(path(`tests/fixtures/links/version-1-${kind}.txt`), "utf8")
      .trim()
      .split("#")[1]
  }`;
const token = () => ["ghp", "aB3".repeat(12)].join("_");

test("a link carries the selection and a note, and reconnects to the full log", async ({ page, browser }) => {
  await open(page, LOG);
  await page.evaluate(() => (location.hash = "#L20-L21"));
  await expect(page.locator(".row.selected")).toHaveCount(2);
  await share(page);
  await page.getByLabel("Note").fill("Look <b>here</b>");
  await expect(page.locator(".preview")).toContainText("Look <b>here</b>");
  const other = await fresh(browser, await page.locator("[data-share-url]").inputValue());
  await expect(other.getByText("Look <b>here</b>")).toBeVisible();
  await expect(other.getByText(/sender's excerpt, not proof/)).toBeVisible();
  await expect(other.locator(".row.selected").first()).toHaveAttribute("data-line", "20");

  await choose(other, example("github-actions.log"));
  await expect(other.getByRole("alert")).toContainText("not the log that this link was made from");
  await choose(other, LOG);
  await expect(other).toHaveURL(/#L20-L21$/);
  await expect(other.getByText(/sender's excerpt/)).toHaveCount(0);
  await expect(other.locator(".row.selected")).toHaveCount(2);
});

test("another log can be opened over a link anyway", async ({ page }) => {
  await page.goto(stored("log"));
  await expect(verdict(page)).toHaveText(/mismatched types/);
  await choose(page, example("github-actions.log"));
  await button(page, "Open it anyway").click();
  await expect(verdict(page)).toHaveText(/Test failed/);
});

test("links that were wrapped, cut, or made by a newer version", async ({ page }) => {
  await paste(page, `https://example.com/${stored("recipe").replace(/.{70}/g, "$&\n")}.`);
  await step(page, "compile").click();
  await expect(page.locator(".shell")).toContainText("ninja -C out/release");
  await page.goto(stored("log").slice(0, 700));
  await expect(page.getByText(/cut short/)).toBeVisible();
  await expect(verdict(page)).toHaveText(/Failed.*mismatched types/);
  for (const [url, message] of [
    [stored("log").slice(0, 40), "cut short"],
    ["./#d=7babc", "newer version"],
  ]) {
    await page.goto(url);
    await expect(page.getByRole("alert")).toContainText(message);
  }
});

test("a bare line link explains itself", async ({ browser, baseURL }) => {
  const other = await fresh(browser, `${baseURL}#L12`);
  await expect(other.getByRole("alert")).toContainText(/line 12.*Share/);
  await open(other, LOG);
  await expect(other.locator(".row.selected")).toHaveAttribute("data-line", "12");
});

test("the preview marks secrets and takes more, and a public address is remembered", async ({ page }) => {
  await open(page, file(`using ${token()} as ada@example.com\na.c:1:1: error: project orion\n`));
  await share(page);
  await expect(page.locator(".preview .redacted")).toHaveCount(1);
  await page.getByLabel("E-mail addresses").check();
  await page.getByLabel("And this text").fill("orion");
  await expect(page.locator(".preview")).not.toContainText(/aB3|ada@|orion/);
  await page.getByLabel(/Others cannot open this link/).fill("https://example.com/whyred/");
  await page.goto("./");
  await open(page, LOG);
  expect(await share(page)).toMatch(/^https:\/\/example.com\/whyred\/#d=1b/);
});

test("the saved file opens from disk with the whole log, redacted, and no network", async ({ page, browser }, info) => {
  await open(page, file(`${"filler\n".repeat(5000)}using ${token()}\na.c:1:1: error: </script> kept\n`));
  await share(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as one HTML file").click()]);
  await download.saveAs(info.outputPath("saved.html"));
  const other = await fresh(browser, pathToFileURL(info.outputPath("saved.html")).href, { offline: true });
  await state(other, "ready");
  await expect(verdict(other)).toHaveText(/<\/script> kept/);
  await expect(line(other, 5001)).toHaveText(/using \[redacted\]/);
});

test("a link is read by touch at 390 px", async ({ browser, baseURL }) => {
  const page = await fresh(browser, baseURL + stored("log").slice(2), {
    viewport: { width: 390, height: 760 },
    hasTouch: true,
    isMobile: true,
  });
  await expect(verdict(page)).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".row.anchor")).toBeInViewport();
  await button(page, "Steps").tap();
  await step(page, "Publish").tap();
  await expect(page.locator("#log")).toBeVisible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("the panel keeps its choices, and shows what the Markdown and the saved page hold", async ({ page }) => {
  const log = file(`password: swordfish\n${"filler\n".repeat(3000)}a.c:1:1: error: project ORION\n`);
  await open(page, log);
  await share(page);
  await page.getByLabel("IP addresses").check();
  await page.getByLabel("Slack").check();
  await page.getByLabel("And this text").fill("orion");
  await page.getByLabel("Note").fill("Seen twice");
  await page.keyboard.press("Escape");
  await share(page);
  await expect(page.getByLabel("Note")).toHaveValue("Seen twice");
  await button(page, "the Markdown").click();
  await expect(page.locator(".preview")).toContainText("error: project [redacted]");
  await button(page, "the HTML file").click();
  await expect(page.getByText("The file holds the whole log. Redacted: 2 lines.")).toBeVisible();
  await expect(page.locator(".preview").first()).toContainText("1  password: [redacted]");

  await page.reload();
  await state(page, "ready");
  await share(page);
  await expect(page.getByLabel("IP addresses")).toBeChecked();
  await expect(page.getByLabel("Slack")).toBeChecked();
  await expect(page.getByLabel("And this text")).toHaveValue("orion");
});

test("the panel does not outlive its log", async ({ page }) => {
  await open(page, LOG);
  const first = await share(page);
  await open(page, example("github-actions.log"));
  await expect(page.locator("[data-share-url]")).toHaveCount(0);
  expect(await share(page)).not.toBe(first);
});

test("two tabs keep each other's rules and switches, and an import adds to them", async ({ page, baseURL }) => {
  const other = await page.context().newPage();
  await other.goto(baseURL);
  for (const [tab, pattern, name] of [
    [page, "first pattern", "E-mail addresses"],
    [other, "second pattern", "IP addresses"],
  ]) {
    await open(tab, LOG);
    await share(tab);
    await tab.getByLabel(name).check();
    await tab.keyboard.press("Escape");
    await button(tab, "Rules").click();
    await tab.getByLabel("Pattern").fill(pattern);
    await button(tab, "Silence").click();
    await expect(tab.locator(".rules")).toContainText(pattern);
  }
  const rules = { whyred_rules: 1, rules: [{ pattern: "third pattern" }], silence: [{ pattern: "first pattern" }] };
  await page.getByLabel("Import").setInputFiles(file(JSON.stringify(rules), "rules.json"));
  await expect(other.locator(".rules code")).toHaveText(["third pattern", "first pattern", "second pattern"]);
  const settings = await page.evaluate(() => JSON.parse(localStorage.getItem("whyred.settings")));
  expect(settings).toMatchObject({ redact_emails: true, redact_addresses: true });
});

test("a log that is fetched by its address is never taken from the cache", async ({ browser }) => {
  let result = "SUCCESS";
  const server = createServer((request, response) => {
    if (request.url !== "/latest.log") return response.end(readFileSync(path("dist/whyred.html")));
    response.setHeader("Cache-Control", "max-age=86400");
    response.end(`Started by timer\nBuilding in workspace /w\nFinished: ${result}\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await fresh(browser, `http://127.0.0.1:${server.address().port}/#src=latest.log`);
  await expect(verdict(page)).toHaveText(/Passed/);
  result = "FAILURE";
  await page.goto("about:blank");
  await page.goto(`http://127.0.0.1:${server.address().port}/#src=latest.log`);
  await expect(verdict(page)).toHaveText(/Failed/);
  server.close();
});
