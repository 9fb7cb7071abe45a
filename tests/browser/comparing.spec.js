import { readFileSync } from "node:fs";
import {
  button,
  dropPaths,
  example,
  expect,
  file,
  folder,
  fresh,
  line,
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
const deeper = recipe.replace("--depth=1", "--depth=50");
const summary = (page) => page.locator("[data-comparison]");

const cases = (count, text) =>
  Array.from({ length: count }, (_, at) => [`recipes/r${Math.floor(at / 10)}.expected/case${at}.json`, text]);

test("a folder of 5,000 cases is listed, filtered and searched, and two of its cases compared", async ({ page }) => {
  const odd = ["recipes/a.expected/odd.json", deeper];
  // The progress may be gone before anyone looks.
  await page.evaluate(() => {
    const note = () => (window.progress = document.querySelector(".progress")?.textContent ?? window.progress);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  await page
    .locator("#folder")
    .setInputFiles(folder("checkout", [...cases(4999, recipe), odd, ["a.py", ""], ["b.json", "{}"]]));
  await state(page, "ready");
  expect(await page.evaluate(() => window.progress)).toContain("of 5,001 files");
  await expect(page.getByRole("heading", { name: "5,000 cases of 501 recipes" })).toBeVisible();
  await expect(page.getByText("2 other files skipped")).toBeVisible();
  await page.getByLabel("Search steps and commands").fill("git fetch depth=50");
  await expect(page.locator(".entry")).toHaveText([/odd\s*checkout.fetch\s*\d+ steps/]);
  await page.locator(".entry").click();
  await expect(step(page, "fetch")).toHaveAttribute("aria-selected", "true");
  await page.goBack();
  await page.getByLabel("Compare odd").check();
  await page.getByLabel("Search steps and commands").fill("");
  await page.getByLabel("Filter by name or status").fill("case4998");
  await page.getByLabel("Compare case4998").check();
  await button(page, "Compare two").click();
  await expect(summary(page)).toHaveText("1 step changed");
  await button(page, "All files").click();
  await page.locator(".entry").click();
  await expect(step(page, "checkout")).toBeVisible();
});

test("two recipes become one tree, which has a link", async ({ page, browser }) => {
  await open(page, [file(deeper.replace("install tools", "get tools"), "after.json"), file(recipe, "before.json")]);
  await button(page, "Compare two").click();
  for (const shown of [page, await fresh(browser, await state(page, "ready").then(() => share(page)))]) {
    await expect(summary(shown)).toHaveText("1 step renamed, 1 changed");
    await expect(shown.locator("del, ins")).toHaveText(["--depth=1", "--depth=50"]);
    await expect(shown.locator("[data-change=renamed]")).toContainText("get tools renamed from install tools");
  }
  await page.keyboard.press("Escape");
  await page
    .getByText(/^\d+ unchanged steps$/)
    .last()
    .click();
  await expect(page.locator(".fold .pair .title").last()).toBeVisible();
  await button(page, "Swap").click();
  await expect(page.locator("del, ins")).toHaveText(["--depth=50", "--depth=1"]);
  await page.reload();
  await expect(page.locator("del, ins")).toHaveText(["--depth=50", "--depth=1"]);
  await page.locator(".brand").click();
  await page.reload();
  await state(page, "idle");
});

test("across two folders the same change is one row", async ({ page }) => {
  const after = [...cases(30, deeper), ["recipes/r0.expected/case0.json", recipe.replace("rev-parse", "show")]];
  await dropPaths(page, [folder("new", after), folder("old", cases(31, recipe))]);
  await expect(summary(page)).toHaveText("1 case removed, 30 changed");
  await expect(page.locator("section", { hasText: "the rarest first" }).locator(".sheet > .fold > summary")).toHaveText(
    [/rev-parse became show in read revision in 1 case/, /--depth=1 became --depth=50 in fetch in 29 cases/],
  );
});

test("green against red: steps side by side, versions, and only the new lines", async ({ page }) => {
  await open(page, path("tests/fixtures/runs/red.log"));
  await expect(verdict(page)).toContainText("optional plugin");
  await button(page, "Compare").click();
  await side(page, "Before").setInputFiles(example("recipe.json"));
  await expect(page.getByRole("alert")).toContainText("recipe.json is a recipe expectation, and red.log is a log");
  await expect(verdict(page)).toContainText("optional plugin");
  // The dialog is back with both sides, so only the wrong one has to be given again.
  await expect(page.getByRole("group", { name: "After" })).toContainText("red.log");
  await side(page, "Before").setInputFiles(path("tests/fixtures/runs/green.log"));
  await expect(verdict(page)).toContainText("np.float_");
  await expect(page.getByText("numpy 1.26.4 to 2.0.0")).toBeVisible();
  await expect(page.locator(".pair", { hasText: "pip install" })).toContainText(/× slower.*9\.\d s.*1 min 21 s/s);
  await button(page, "New lines only").click();
  await expect(page.locator("[data-line]")).toHaveCount(3);
  await expect(line(page, 25)).toContainText("np.float_");
  await page.getByRole("tab", { name: "Findings" }).click();
  await page.locator(".finding", { hasText: "optional plugin" }).click();
  await button(page, "Why?").click();
  await expect(page.getByText("The passing run has this line too.")).toBeVisible();
});

test("two logs of very many steps fold the unchanged ones", async ({ page }) => {
  const steps = Array.from({ length: 300 }, (_, at) => `@@@BUILD_STEP@step ${at}@@@\n`).join("");
  await page.getByRole("button", { name: "Compare two runs" }).click();
  await side(page, "Before").setInputFiles(file(steps, "before.log"));
  await side(page, "After").setInputFiles(file(`${steps}@@@STEP_FAILURE@@@\n`, "after.log"));
  await state(page, "ready");
  await expect(page.locator(".comparison .pair .title")).toContainText(["step 299"]);
  await expect(page.locator(".comparison .fold", { hasText: "299 unchanged steps" })).toHaveCount(1);
});
