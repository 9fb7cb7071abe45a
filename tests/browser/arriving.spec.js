// A log that comes from a CI: as a file that the command wrote, or through the bookmarklet.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { example, expect, fresh, path, test, verdict } from "./support.js";

test("under Jenkins, a quiet failure leaves a redacted page that opens from disk", async ({ browser }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    JENKINS_URL: "https://example.com/",
    BUILD_URL: "https://example.com/job/a/7/",
  };
  const script = "echo DB_PASSWORD=hunter22x; echo the moon is full; exit 3";
  const ran = spawnSync(path("target/release/whyred"), ["run", "--", "sh", "-c", script], { cwd: info.outputDir, env });
  expect([ran.status, String(ran.stderr)]).toEqual([3, expect.stringContaining("The whole log is in whyred.html")]);
  const page = await fresh(browser, pathToFileURL(info.outputPath("whyred.html")).href);
  await expect(verdict(page)).toHaveText(/Failed.*exit code 3.*the moon is full/);
  await expect(page.locator("#log")).toContainText("DB_PASSWORD=[redacted]");
  await expect(page.getByRole("link", { name: "The build's page" })).toHaveAttribute("href", env.BUILD_URL);
});

/** A CI with the headers of a stock Jenkins. It has logs only where a real one would. */
async function mockCi() {
  const jobs = [
    "/job/a/job/b/7",
    "/job/m/label=linux/7",
    "/job/m/7/label=linux",
    "/job/shop/job/fix%252Fcart/7",
    "/job/strict/7",
  ];
  const logs = [...jobs.map((job) => `${job}/consoleText`), "/acme/shop/-/jobs/7/raw"];
  const server = createServer(({ url, headers }, response) => {
    const isLog = /consoleText$|\/raw$/.test(url);
    const isAllowed = url === "/plain.txt" || (logs.includes(url) && headers.cookie === "user=1");
    if (url === "/job/slow/7/consoleText")
      return response.writeHead(200, { "content-type": "text/plain" }).write("one\n");
    response.writeHead(isLog && !isAllowed ? 403 : 200, {
      "content-type": isAllowed ? "text/plain" : "text/html",
      "set-cookie": "user=1; Path=/",
      ...(url.includes("strict")
        ? { "content-security-policy": "frame-src 'self'" }
        : { "cross-origin-opener-policy": "same-origin" }),
    });
    response.end(isAllowed ? readFileSync(example("many-tests.log")) : "<p>A job");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return server;
}

test("the bookmarklet hands over the log of a job with the reader's login, or says why not", async ({
  page,
  browser,
}) => {
  const code = decodeURIComponent(
    (await page.getByRole("link", { name: "Why red?" }).getAttribute("href")).slice("javascript:".length),
  );
  const server = await mockCi();
  const host = `http://127.0.0.1:${server.address().port}`;
  try {
    const slow = await fresh(browser, `${host}/job/slow/7/`);
    await slow.evaluate(code);
    const ci = await fresh(browser, host);
    for (const [address, job] of [
      ["/job/a/job/b/7/console", "/job/a/job/b/7"],
      ["/job/m/label=linux/7/", "/job/m/label=linux/7"],
      ["/job/m/7/label=linux/console", "/job/m/7/label=linux"],
      ["/blue/organizations/jenkins/a%2Fb/detail/b/7/pipeline", "/job/a/job/b/7"],
      ["/blue/organizations/jenkins/shop/detail/fix%2Fcart/7/pipeline/12", "/job/shop/job/fix%252Fcart/7"],
      ["/acme/shop/-/jobs/7", "/acme/shop/-/jobs/7"],
      ["/plain.txt"],
    ]) {
      await ci.goto(host + address);
      await ci.evaluate(code);
      const viewer = ci.frameLocator("iframe");
      await expect(verdict(viewer)).toContainText("KeyError");
      if (job) await expect(viewer.getByRole("link", { name: "The build's page" })).toHaveAttribute("href", host + job);
      await ci.getByRole("button", { name: "Close" }).click();
      await expect(ci.locator("dialog")).toHaveCount(0);
    }
    await ci.goto(`${host}/job/strict/7/`);
    const [tab] = await Promise.all([ci.waitForEvent("popup"), ci.evaluate(code)]);
    await expect(verdict(tab)).toContainText("KeyError");
    const said = [];
    ci.on("dialog", (dialog) => said.push(dialog.message()) && dialog.dismiss());
    for (const [address, why] of [
      ["/job/secret/7/", "the server answered 403"],
      ["/about", "This is neither"],
    ]) {
      await ci.goto(host + address);
      await ci.evaluate(code);
      await expect.poll(() => said.join()).toContain(why);
    }
    await expect(slow.getByText("The download hangs")).toBeVisible({ timeout: 30_000 });
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
