// Each promise of the page, against an oracle, over a sample of the corpus. WHYRED_SWEEP=all takes all of it.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import {
  button,
  clipboard,
  example,
  expect,
  file,
  folder,
  dropPaths,
  line,
  open,
  search,
  share,
  state,
  test,
} from "./support.js";
import { failedLogs, isAtEnd, isCauseInSight, recipes, whyred } from "./sweep.js";

test.describe.configure({ mode: "parallel", timeout: process.env.WHYRED_SWEEP ? 0 : 240_000 });

async function openAnew(page, path) {
  await page.getByTitle("Close this build").click();
  await state(page, "idle");
  await open(page, path);
}

for (const [width, height] of [
  [360, 640],
  [1280, 800],
]) {
  test(`at ${width} px the cause is in sight, also after Wrap and Raw, and G shows the end`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    for (const path of failedLogs(12)) {
      await openAnew(page, path);
      // A log of the corpus may have no cause, but the example has one.
      if (path === example("github-actions.log")) await expect.poll(() => page.evaluate(isCauseInSight)).toBe(true);
      if (!(await page.locator("#log").isVisible())) continue;
      for (const key of ["Shift", "w", "r", "w"]) {
        await page.keyboard.press(key);
        await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
        await expect
          .configure({ soft: true })
          .poll(() => page.evaluate(isCauseInSight), { message: `${path} after ${key}` })
          .not.toBe(false);
      }
      await page.keyboard.press("G");
      await expect
        .configure({ soft: true })
        .poll(() => page.evaluate(isAtEnd), { message: `${path} after G` })
        .toBe(true);
    }
  });
}

test("on a phone the cause stays in sight through Back and a reload, and G shows the last line", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await open(page, example("github-actions.log"));
  // A log shows its name while it is read, but gets its entry in the history only when it is ready.
  await open(page, example("jenkins-pipeline.log"));
  for (const [move, name] of [
    [() => page.reload(), "jenkins-pipeline.log"],
    [() => page.goBack(), "github-actions.log"],
  ]) {
    await move();
    await expect(page.locator(".source strong")).toHaveText(name);
    await expect.poll(() => page.evaluate(isCauseInSight)).toBe(true);
  }
  // The earlier entry's file has survived the reload, so this is the whole log and no digest.
  await page.keyboard.press("G");
  const last = line(page, readFileSync(example("github-actions.log"), "utf8").trimEnd().split("\n").length);
  await expect(last).toBeInViewport({ ratio: 1 });
  const [row, bar] = [await last.boundingBox(), await page.locator(".sides").boundingBox()];
  expect(row.y + row.height).toBeLessThanOrEqual(bar.y);
});

test("search, filters, context and copy deal in lines, as grep does", async ({ page }) => {
  const long = (at) => `${"x".repeat(at)}needle${"y".repeat(9000)} needle end`;
  const lines = Array.from({ length: 60 }, (_, at) =>
    at % 5 === 0 ? long(4085 + at / 5) : `short ${at} ${"z".repeat(at % 7 ? 0 : 5000)}`,
  );
  const path = test.info().outputPath("long.log");
  writeFileSync(path, lines.join("\n") + "\n");
  const grep = (...words) => execFileSync("grep", [...words, path], { encoding: "utf8" });
  await open(page, path);
  for (const pattern of ["xneedley", "needle", "^x+needle", "^y", "z$", "y$"])
    await search(page, `/${pattern}/`, grep("-cE", `${pattern}|^short 1 $`) - 1);
  await search(page, "xneedley", 12);
  await expect(page.locator(".row.match mark").first()).toBeInViewport();
  await button(page, "Filter").click();
  await page.getByLabel("Filter lines").fill("xneedley");
  await button(page, "Show only").click();
  for (const [context, gap] of [
    ["0", "4 lines hidden"],
    ["1", "2 lines hidden"],
  ]) {
    await page.getByLabel("Context").fill(context);
    await expect(button(page, gap).first()).toBeVisible();
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+a");
    const expected = grep("--no-group-separator", "-C", context, "xneedley");
    await expect(page.locator(".selection > span")).toHaveText(`${expected.split("\n").length - 1} lines`);
    await button(page, "Copy").click();
    await expect.poll(async () => (await clipboard(page)) === expected).toBe(true);
  }
});

test("a shared selection lacks the lines that a filter hides", async ({ page }) => {
  await open(page, file("kept one\nprivate remark\nkept two\n"));
  await button(page, "Filter").click();
  await page.getByLabel("Filter lines").fill("private");
  await button(page, "Hide").click();
  await expect(button(page, "1 line hidden")).toBeVisible();
  await page.keyboard.press("Control+a");
  await expect(page.locator(".selection > span")).toHaveText("2 lines");
  const opened = whyred("open", await share(page));
  expect([opened.includes("kept two"), opened.includes("private")]).toEqual([true, false]);
});

test("a recipe's script, selected and copied, is what --script prints", async ({ page }) => {
  for (const path of recipes(12)) {
    await openAnew(page, path);
    // A very long script is drawn a page at a time.
    if (await page.getByRole("button", { name: /^(Earlier|Later) steps$/ }).count()) continue;
    await page.evaluate(() => document.querySelector(".stanza.chosen .statement")?.click());
    await page.evaluate(() => document.querySelectorAll(".stanza > .place").forEach((more) => more.click()));
    const selected = () => {
      const stanzas = document.querySelectorAll(".stanza");
      if (stanzas.length > 0)
        getSelection().setBaseAndExtent(
          stanzas[0],
          0,
          stanzas[stanzas.length - 1],
          stanzas[stanzas.length - 1].childNodes.length,
        );
      return getSelection().toString().trimEnd();
    };
    const printed = whyred(path, "--script").split("\n\n").slice(1).join("\n\n").trimEnd();
    await expect
      .configure({ soft: true })
      .poll(() => page.evaluate(selected), { message: path })
      .toBe(printed);
  }
});

const recipe = (...commands) =>
  JSON.stringify([...commands.map((cmd) => ({ name: "step", cmd })), { name: "$result" }]);

test("a folder's search finds arguments in their order, and opens on that step", async ({ page }) => {
  const cases = {
    a: [
      ["git", "fetch", "--tags"],
      ["tag", "git"],
    ],
    b: [["true"], ["/usr/bin/git", "-C", "src", "tag", "v1"]],
  };
  await dropPaths(page, [
    folder(
      "cases",
      Object.entries(cases).map(([name, commands]) => [`r.expected/${name}.json`, recipe(...commands)]),
    ),
  ]);
  await page.getByLabel("Search steps and commands").fill("git tag");
  await expect(page.locator(".entry strong")).toHaveText(["b"]);
  await page.locator(".entry").click();
  await expect(page.locator(".stanza.chosen .statement")).toContainText("tag v1");
  await page.goBack();
  await expect(page.locator(".entry[aria-current]")).toBeFocused();
});

test("the script, a comparison and the timeline keep the reader's place", async ({ page }) => {
  const steps = (flag) => recipe(...Array.from({ length: 200 }, (_, at) => ["make", `part${at}`, `--${flag}=${at}`]));
  const [before, after] = ["old", "new"].map((name) => folder(name, [["r.expected/a.json", steps(name)]]));
  const scrolled = (selector) => page.locator(selector).evaluate((element) => element.scrollTop);
  await open(page, `${before}/r.expected/a.json`);
  await page.locator(".script").evaluate((element) => element.scrollTo(0, 900));
  await button(page, "Source").click();
  await button(page, "Script").click();
  await expect.poll(() => scrolled(".script")).toBe(900);
  await page.reload();
  await expect.poll(() => scrolled(".script")).toBe(900);

  await dropPaths(page, [before, after]);
  await page.getByLabel("Filter by case, step or change").fill("new=17");
  await page.locator(".pair").first().click();
  await expect(page.locator(".edit").first()).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Filter by case, step or change")).toHaveValue("new=17");
  await expect(page.locator(".edit").first()).toBeVisible();

  await open(page, example("github-actions.log"));
  await expect(page.locator(".source strong")).toHaveText(basename(example("github-actions.log")));
  await page.getByRole("tab", { name: "Timeline" }).click();
  await button(page, "Zoom in").click();
  await page.getByRole("tab", { name: "Steps" }).click();
  await page.getByRole("tab", { name: "Timeline" }).click();
  await expect(button(page, "All")).toBeEnabled();
});
