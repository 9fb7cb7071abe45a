// A large log shows its cause while it is still being read.

import { join } from "node:path";
import { choose, expect, folder, line, state, test, verdict } from "./support.js";

const ERROR = "src/till.c:3:5: error: 'total' undeclared";
const PASSED_LINES = 2_000_000;
const step = (command, output) => `##[group]Run ${command}\n${command}\n##[endgroup]\n${output}`;

/** Writes a GitHub job of 50 MB with one short step, `make`, before or after all the rest. */
function job(made, isFirst = false) {
  const steps = [step("./fetch.sh", "fetched one more package\n".repeat(PASSED_LINES)), step("make", made)];
  const text = `Current runner version: '2.320.0'\n${(isFirst ? steps.reverse() : steps).join("")}Cleaning up orphan processes\n`;
  return join(folder("job", [["build.log", text]]), "build.log");
}

/** Keeps what the page says each time that it changes while an early verdict stands. */
const watch = (page) =>
  page.evaluate(() => {
    globalThis.told = [];
    new MutationObserver(() => {
      const text = (selector) => document.querySelector(selector)?.textContent;
      if (!text("[data-early-verdict]")) return;
      const { state } = document.querySelector("main").dataset;
      globalThis.told.push({ state, banner: text(".verdict"), number: text(".early .anchor span") });
    }).observe(document.body, { childList: true, characterData: true, subtree: true });
  });

for (const [where, isFirst, number] of [
  ["last", false, PASSED_LINES + 8],
  ["first", true, 5],
]) {
  test(`the cause in the ${where} step comes early, with its true line`, async ({ page }) => {
    await watch(page);
    await choose(page, job(`${ERROR}\n##[error]Process completed with exit code 2.\n`, isFirst));
    await state(page, "ready");
    const told = (await page.evaluate("told")).findLast((it) => it.state === "loading");
    expect(told.banner).toMatch(/Failed.*'total' undeclared.*in Run make.*Reading goes on/);
    expect(told.number).toBe(String(number));
    await expect(verdict(page)).toContainText("'total' undeclared");
    await expect(page.locator("[data-early-verdict], .early")).toHaveCount(0);
    await expect(line(page, number)).toBeInViewport();
  });
}

test("a log that passed gets no early verdict", async ({ page }) => {
  await watch(page);
  await choose(page, job(`${ERROR}\n`));
  await state(page, "ready");
  await expect(verdict(page)).toHaveAttribute("data-verdict", "success");
  expect(await page.evaluate("told")).toEqual([]);
});

test("the final verdict leaves a reader who has scrolled in place", async ({ page }) => {
  await page.evaluate(() => {
    const scroll = new MutationObserver(() => {
      if (!document.querySelector("[data-early-verdict]")) return;
      document.querySelector("[data-line]").closest(".scroller").scrollTop = 1000;
      scroll.disconnect();
    });
    scroll.observe(document.body, { childList: true, subtree: true });
  });
  await choose(page, job(`${ERROR}\n##[error]Process completed with exit code 2.\n`));
  await state(page, "ready");
  await expect(line(page, 60)).toBeInViewport();
});

test("every step arrives with the verdict, however many there are", async ({ page }) => {
  const steps = Array.from({ length: 12_000 }, (_, at) => `@@@BUILD_STEP@step ${at}@@@\n`).join("");
  await choose(page, join(folder("steps", [["build.log", `${steps}${ERROR}\n@@@STEP_FAILURE@@@\n`]]), "build.log"));
  await state(page, "ready");
  await expect(page.getByRole("tab", { name: "Steps" })).toContainText("12,000");
  await expect(page.locator(".verdict")).toContainText("step 11999");
});
