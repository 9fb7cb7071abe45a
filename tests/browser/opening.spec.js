import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import {
  button,
  choose,
  clipboard,
  dropPaths,
  example,
  expect,
  file,
  fixture,
  folder,
  line,
  numbered,
  open,
  paste,
  state,
  step,
  test,
  verdict,
} from "./support.js";

test("an example opens on its cause, with passed steps folded", async ({ page }) => {
  await page.getByRole("button", { name: /GitHub Actions/ }).click();
  await expect(verdict(page)).toHaveText(/Failed.*Test failed: assert 25.4745 == 25.47.*test_discount_rounds_to_cents/);
  await expect(page.locator(".row.anchor")).toBeInViewport();
  await expect(step(page, "test_discount")).toHaveAttribute("aria-selected", "true");
  await step(page, "5 passed steps").click();
  await expect(step(page, "Set up job")).toBeVisible();
  await button(page, "Why?").click();
  await expect(page.getByText(/It is in .*, which failed/)).toBeVisible();
});

test("pasted text, a gzip, and several files", async ({ page }) => {
  await paste(page, "a.c:1:1: error: pasted\nb.c:2:1: error: second\n");
  await expect(verdict(page)).toHaveText(/Failed.*Compile error: pasted/);
  await open(page, file(gzipSync(numbered(200_000))));
  await page.keyboard.press("G");
  await expect(line(page, 200_000)).toHaveText(/line 200000/);
  await open(page, [fixture("make/link-fails.log"), fixture("gitlab/copied-from-the-page.log")]);
  await expect(page.getByRole("button", { name: /copied-from-the-page.log Passed/ })).toBeVisible();
  await page.getByRole("button", { name: /link-fails.log Failed/ }).click();
  await expect(verdict(page)).toHaveText(/Link error/);
  await button(page, "All files").click();
  await expect(page.getByRole("heading", { name: /^2 logs/ })).toBeVisible();
});

test("bad input names its cause and keeps what was open", async ({ page }) => {
  await open(page, example("jenkins-pipeline.log"));
  for (const [text, message] of [
    ["", "it is empty"],
    ["\0\x01\x02\x03", "binary data"],
    ['[\n{"name": "a", "cm', "cut off at line 2, column 18"],
    ['{"version": 1}', "it is JSON, but no recipe"],
  ]) {
    await choose(page, file(text));
    await expect(page.getByRole("alert")).toContainText(message);
    await state(page, "error");
    await expect(verdict(page)).toHaveText(/mismatched types/);
  }
  await dropPaths(page, [folder("nothing", [])]);
  await expect(page.getByRole("alert")).toContainText("Cannot open that folder: it is empty");
  await page.getByRole("searchbox").fill("rayon");
  await expect(page.locator("[data-matches]")).toHaveAttribute("data-matches", "1");
});

test("a long log can be read while it loads, and Cancel brings back the last one", async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "whyred-"));
  writeFileSync(
    join(folder, "long.log"),
    Buffer.concat([Buffer.from("[Pipeline] stage\n[Pipeline] { (Early)\n"), Buffer.alloc(400e6, "x\n")]),
  );
  await open(page, example("jenkins-pipeline.log"));
  await choose(page, join(folder, "long.log"));
  await expect(line(page, 3)).toBeVisible();
  await expect(step(page, "Early")).toBeVisible();
  await expect(page.getByText(/Read .* of 400 MB, .* left/)).toBeVisible();
  await button(page, "Cancel").click();
  await expect(verdict(page)).toHaveText(/mismatched types/);
  await open(page, example("recipe.json"));
  // The open log's worker, and the spare for the next.
  await expect.poll(() => page.workers().length).toBe(2);
  rmSync(folder, { recursive: true });
});

test("a recipe step shows all that it has, and hostile text stays text", async ({ page }) => {
  await open(page, example("recipe.json"));
  await step(page, "configure").click();
  await expect(page.locator(".stanza .details")).toHaveText(/CCACHE_DIR\s*unset.*env_prefixes/s);
  await expect(page.locator(".details .placeholder").first()).toHaveText("[CACHE]");
  await expect(page.getByText("luci_context")).toHaveCount(1);
  await button(page, "Copy").click();
  await expect.poll(() => clipboard(page)).toBe("gn gen out/release '--args=is_debug=false use_lto=true'");
  await step(page, "install tools").click();
  await page.locator("summary", { hasText: '"packages"' }).click();
  await expect(page.getByText('"name": "clang"')).toBeHidden();

  await open(page, fixture("recipe/current-failure.json"));
  await expect(verdict(page)).toHaveText(/This case expects: failure/);
  await expect(button(page, "Why?")).toHaveCount(0);
  await step(page, "gone.orphan").click();
  await expect(page.locator(".stanza .details")).toContainText("<img src=x onerror=alert(1)>");
  await expect(page.locator('.details img, a[href^="javascript"]')).toHaveCount(0);
});

test("the tree nests, filters and follows its keys", async ({ page }) => {
  await open(page, example("jenkins-pipeline.log"));
  await expect(step(page, "cargo build --release")).toHaveAttribute("aria-level", "4");
  await button(page, "Collapse all").click();
  await expect(step(page, "Build image")).toHaveAttribute("aria-expanded", "false");
  await expect(page.getByRole("button", { name: /lines hidden/ }).first()).toBeVisible();
  await page.getByRole("tree").focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowDown");
  await expect(step(page, "docker build -t tiles")).toHaveAttribute("aria-selected", "true");
  await page.getByLabel("Filter steps").fill("attempt 2");
  await expect(page.getByRole("treeitem")).toHaveText([/Fetch map data/, /attempt 2.*without --http2/]);
});

test("annotations, times and features", async ({ page }) => {
  await open(page, example("github-actions.log"));
  await expect(page.locator(".row.anchor .time")).toHaveText(/^14:03:\d\d$/);
  await page.getByLabel("Times").selectOption("Gap to last line");
  await page.getByRole("searchbox").fill("test_api.py::test_failed_payment");
  await page.keyboard.press("Enter");
  await expect(page.locator(".row.long-gap .time")).toHaveText("+41 s");
  await page.getByRole("tab", { name: /Annotations/ }).click();
  await page.getByRole("button", { name: /missing a return type/ }).click();
  await expect(page.locator(".row.selected")).toHaveText([/shop\/legacy.py:88/]);
  await open(page, fixture("rustc-metrics/unstable_feature_usage_metrics-dial-0a.json"));
  await expect(page.getByRole("row", { name: /dial never_type language/ })).toBeVisible();
});

test("a line becomes a rule, a finding is silenced, and both are remembered", async ({ page }) => {
  const log = file("a.c:1:1: error: noise\nb.c:1:1: error: more\nthe moon is full\n");
  await open(page, log);
  await button(page, "Next finding").click();
  await expect(verdict(page)).toHaveText(/Compile error: more/);
  await button(page, "Why?").click();
  await button(page, "Silence lines like this").click();
  await expect(button(page, "Next finding")).toHaveCount(0);
  await line(page, 3).locator(".number").click();
  await button(page, "Make a rule").click();
  await page.getByLabel("Name, for the headline").fill("Werewolves");
  await button(page, "Add as a cause").click();
  await expect(verdict(page)).toHaveText(/werewolves.*the moon is full/i);
  await page.getByLabel("Pattern").fill("oops(");
  await button(page, "Add as a cause").click();
  await expect(page.getByText(/rule 1 .*unclosed group/)).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export").click()]);
  expect(JSON.parse(Buffer.concat(await (await download.createReadStream()).toArray()))).toMatchObject({
    whyred_rules: 1,
    rules: [{ name: "Werewolves" }],
  });
  await page.locator(".brand").dispatchEvent("click");
  await page.reload();
  await open(page, log);
  await expect(verdict(page)).toHaveText(/the moon is full/);
});
