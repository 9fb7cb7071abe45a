import AxeBuilder from "@axe-core/playwright";
import { readFileSync } from "node:fs";
import {
  button,
  example,
  expect,
  file,
  fixture,
  folder,
  open,
  path,
  share,
  side,
  state,
  step,
  test,
  verdict,
} from "./support.js";

const recipe = readFileSync(example("recipe.json"), "utf8");
const checkout = (name, text) =>
  folder(
    name,
    ["a", "b"].map((it) => [`build.expected/${it}.json`, text]),
  );

/** Goes through every view, and calls `look` in each. */
async function tour(page, look) {
  const key = (name) => page.keyboard.press(name);
  const toTree = async () =>
    (await page.locator(".sides").isVisible()) && page.locator(".sides button").first().click();
  await look("the empty page");
  await open(page, example("jenkins-pipeline.log"));
  await button(page, "Why?").click();
  await page.getByRole("searchbox").fill("error");
  await button(page, "Filter").click();
  await look("a log");
  await toTree();
  for (const tab of ["Findings", "Annotations", "Timeline", "Steps"]) {
    await page.getByRole("tab", { name: tab }).click();
    await look(tab);
  }
  const link = await share(page);
  await look("Share");
  for (const [press, name] of [
    ["?", "Keys"],
    [":", "Go to line"],
    ["c", "Compare"],
  ]) {
    await key("Escape");
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await key(press);
    await look(name);
  }
  await side(page, "Before").setInputFiles(file(""));
  await expect(page.getByRole("alert")).toBeVisible();
  await look("a refused pair");
  await key("Escape");
  await look("an error");
  await button(page, "Rules").click();
  await look("Rules");
  await key("Escape");
  await page.goto(link);
  await expect(page.getByText("not proof")).toBeVisible();
  await look("a link");
  await page.locator(".brand").click();
  await open(page, example("recipe.json"));
  await toTree();
  await step(page, "install tools").click();
  await look("a recipe");
  await open(page, fixture("rustc-metrics/unstable_feature_usage_metrics-dial-0a.json"));
  await look("unstable features");
  await open(page, example("many-tests.log"));
  await button(page, "30 tests failed, 4 causes").click();
  await look("failed tests");
  await open(
    page,
    ["green", "red"].map((run) => path(`tests/fixtures/runs/${run}.log`)),
  );
  await look("a list");
  await button(page, "Compare two").click();
  await expect(page.locator("[data-comparison]")).toBeVisible();
  await look("two runs");
  await page.locator("#folder").setInputFiles(checkout("new", recipe.replace("--depth=1", "--depth=9")));
  await expect(page.getByText("2 cases of 1 recipe")).toBeVisible();
  await look("a folder");
  await button(page, "Compare").click();
  await side(page, "Before", 1).setInputFiles(checkout("old", recipe));
  await page.getByText("in 2 cases").click();
  await page.locator("summary", { hasText: "a.json" }).first().click();
  await look("two folders");
}

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 1280],
  ["light", 390],
]) {
  test(`axe finds nothing serious, and nothing overflows: ${colorScheme}, ${width} px`, async ({ page }) => {
    test.setTimeout(400_000);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    const faults = [];
    await tour(page, async (view) => {
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
      for (const { id, nodes } of violations.filter(({ impact }) => impact === "serious" || impact === "critical")) {
        faults.push(`${view}: ${id}: ${nodes[0].html.slice(0, 160)} ${nodes[0].any[0]?.message ?? ""}`);
      }
      const spilled = await page.evaluate(() =>
        [...document.querySelectorAll("button, input, select, dialog, h2, [data-verdict]")]
          .filter((it) => !it.closest(".scroller, .tabs") && it.getBoundingClientRect().right > innerWidth)
          .map((it) => it.outerHTML.slice(0, 100)),
      );
      faults.push(...spilled.map((html) => `${view}: past the edge: ${html}`));
      if (await page.evaluate(() => document.getAnimations().length)) faults.push(`${view}: something moves`);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${colorScheme} ${width} ${view}.png` });
    });
    expect(faults).toEqual([]);
  });
}

test("focus is visible wherever Tab goes", async ({ page }) => {
  await open(page, example("jenkins-pipeline.log"));
  const unmarked = [];
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    const fault = await page.evaluate(() => {
      const focused = document.activeElement;
      const marked = [focused, focused.parentElement, focused.querySelector("[aria-selected=true]")];
      const frame = focused.closest(".text > .list");
      const isFramed = frame && getComputedStyle(frame, "::after").borderTopWidth === "2px";
      const isMarked = isFramed || marked.some((it) => it && getComputedStyle(it).outlineStyle !== "none");
      return focused === document.body || isMarked ? [] : [focused.outerHTML.slice(0, 100)];
    });
    unmarked.push(...fault);
  }
  expect(unmarked).toEqual([]);
});

test("the verdict and the count of matches are announced", async ({ page }) => {
  // A region is read out only if it was there before its text.
  const announcer = await page.locator("[aria-live]").elementHandle();
  await open(page, example("github-actions.log"));
  await expect(verdict(page)).toContainText("Failed");
  await expect.poll(() => announcer.textContent()).toMatch(/Failed.*test_discount_rounds_to_cents/);
  const count = await page.locator(".search [role=status]").elementHandle();
  await page.getByRole("searchbox").fill("assert");
  await state(page, "ready");
  await expect.poll(() => count.textContent()).toMatch(/\d+ of \d+/);
});
