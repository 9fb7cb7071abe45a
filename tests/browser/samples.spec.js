// The four samples lie beside the checkout; without them these tests skip.

import { existsSync } from "node:fs";
import { button, drop, expect, fresh, line, path, share, step, test, verdict } from "./support.js";

const sample = (name) => path(`../shared/samples/${name}`);
test.skip(!existsSync(sample("")), "there is no ../shared/samples");

test("a recipe in table borders", async ({ page }) => {
  await drop(page, sample("fuchsia-clang-ml-training.txt"), "x");
  await expect(verdict(page)).toHaveText(/This case expects: success/);
  await expect(page.getByRole("tab", { name: /Steps 37/ })).toBeVisible();
  await expect(step(page, "set fetch.uriprotocols")).toHaveAttribute("aria-level", "2");
  await step(page, "alternates").click();
  await expect(step(page, "alternates")).toHaveAttribute("aria-level", "3");
  await expect(page.locator(".details summary", { hasText: "alternates" })).toBeVisible();
  await page.getByLabel("Filter steps").fill("archive model");
  await step(page, "archive model").click();
  await expect(page.getByRole("link", { name: "CAS UI" })).toBeVisible();
});

test("the full disk in an ignored task, and its link in a fresh browser", async ({ page, browser }) => {
  await drop(page, sample("jenkins-mail-727.txt"), "mail.json");
  await expect(verdict(page)).toHaveAttribute("data-verdict", "failure");
  await expect(verdict(page)).toHaveText(/Disk full: No space left on device 15 times/);
  await expect(page.getByRole("button", { name: /^then: The container .* has been paused/ })).toBeVisible();
  await expect(step(page, "run TensorFlow git tests")).toHaveText(/ignored.*6 h 20 min/);
  await expect(step(page, "Play recap")).toHaveText(
    /ok=34 changed=25 unreachable=0 failed=1 skipped=8 rescued=0 ignored=1/,
  );
  await expect(page.getByText("Jenkins cut 68.94 KB")).toBeVisible();
  const url = await share(page);
  expect(url.length).toBeLessThanOrEqual(2000);
  const other = await fresh(browser, url);
  await expect(verdict(other)).toHaveText(/Disk full: No space left on device/);
  await expect(other.locator(".row.anchor")).toHaveText(/No space left on device/);
  await expect(step(other, "collect list of installed")).toBeVisible();
});

test("tests that never ran are no failures, and the next mail opens on its own cause", async ({ page }) => {
  await drop(page, sample("jenkins-mail-409.txt"), "a.zip");
  await expect(verdict(page)).toHaveText(/Failed.*Disk full/);
  await expect(page.locator('.row.anchor[data-line="11"]')).toHaveText(/\[Errno 28\] No space left on device/);
  await button(page, "Expand all").click();
  await expect(step(page, "git tests")).toHaveText(/59 min 55 s/);
  await expect(step(page, "90 tests never ran").getByRole("img", { name: "skipped" })).toBeVisible();
  await drop(page, sample("jenkins-mail-727.txt"), "727");
  await expect(page.locator('.row.anchor[data-line="3"]')).toBeInViewport();
});

test("prose that says 'fails'", async ({ page }) => {
  await drop(page, sample("docsrs-pull-request-page.txt"), "build.log");
  await expect(verdict(page)).toHaveAttribute("data-verdict", "unknown");
  await expect(line(page, 1)).toHaveText(/compiler metrics/);
  await expect(page.locator(".row.excerpt")).toHaveCount(0);
});
