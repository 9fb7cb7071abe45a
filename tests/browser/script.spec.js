// A recipe as a script, a folder of cases, and what a comparison marks.

import {
  button,
  dropPaths,
  example,
  expect,
  file,
  fixture,
  folder,
  open,
  search,
  state,
  step,
  test,
} from "./support.js";

const recipe = (...steps) => JSON.stringify([...steps, { name: "$result" }], null, 1);
const remote = { cmd: ["git", "remote", "add", "origin", "two words"], name: "remote" };

test("a recipe opens on its script, which follows the tree and unfolds in place", async ({ page }) => {
  await open(page, example("recipe.json"));
  await expect(page.locator(".statement", { hasText: "--depth=1" })).toBeVisible();
  await page.locator(".statement", { hasText: "--depth=1" }).click();
  await expect(page.locator(".stanza.chosen .arguments")).toContainText("--depth=1");
  await expect(page.getByRole("treeitem", { selected: true })).toHaveCount(1);
  await step(page, "install tools").click();
  await expect(page.locator(".stanza.chosen .statement")).toContainText("install tools");
});

test("a failing case opens on its failed step", async ({ page }) => {
  await open(page, fixture("recipe/current-failure.json"));
  await expect(page.locator(".stanza.chosen .statement .ended", { hasText: /fail/ })).toBeInViewport();
});

test("a search finds a command as it is shown or copied, and step text keeps every character", async ({ page }) => {
  const text = String.raw`out\_gen\*.pdb and __init__.py</br>**bold**`;
  await open(
    page,
    file(recipe({ name: "first", cmd: ["true"] }, { ...remote, "~followup_annotations": [`@@@STEP_TEXT@${text}@@@`] })),
  );
  for (const query of ["git remote add origin", "origin 'two words'"]) {
    await search(page, query, 1);
    await expect(page.locator(".stanza.chosen .statement mark")).toHaveText(query);
  }
  await expect(page.locator(".stanza .markdown")).toHaveText(String.raw`out\_gen\*.pdb and __init__.pybold`);
  await expect(page.locator(".stanza .markdown br")).toHaveCount(1);
});

test("loose cases are counted by status, and each count is a filter", async ({ page }) => {
  const infra = JSON.stringify([remote, { name: "$result", failure: { humanReason: "no disk" } }]);
  await open(page, [
    file(recipe(remote), "failed_before.json"),
    file(infra, "b.json"),
    file(JSON.stringify([remote]), "c.json"),
  ]);
  await expect(page.locator(".entry", { hasText: "inferred" })).toHaveCount(1);
  await page.getByLabel(/^Filter by/).fill("failed");
  await expect(page.locator(".entry")).toHaveText([/^b/]);
  await button(page, "2 passed").click();
  await expect(page.locator(".entry")).toHaveCount(2);
});

test("a comparison of folders marks what differs in a line, and has a filter", async ({ page }) => {
  const long = (word) => recipe({ name: "build", cmd: ["ninja", `${"folder/".repeat(300)}${word}`] });
  // The folder's name says which side it is, whatever the order of the drop.
  await dropPaths(page, [
    folder("After", [
      ["r.expected/a.json", long("final")],
      ["r.expected/b.json", recipe(remote)],
    ]),
    folder("Before", [["r.expected/a.json", long("debug")]]),
  ]);
  await page.locator(".pair", { hasText: "became" }).click();
  await expect(page.locator(".edit b")).toHaveText(["debug", "final"]);
  await page.getByLabel("Filter by case, step or change").fill("origin");
  await expect(page.locator(".pair")).toHaveCount(1);
  await page.locator(".pair").click();
  await expect(page.locator(".pair .command")).toHaveText("$ git remote add origin two words");
});

test("two folders of logs are a list", async ({ page }) => {
  await dropPaths(
    page,
    ["monday", "tuesday"].map((day) => folder(day, [["a.log", "a.c:1:1: error: expected ';'\n"]])),
  );
  await state(page, "ready");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("2 logs: 2 failed, 1 cause");
});
