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

test("the bookmarklet hands over the log of a job with the reader's login, or says why not", async ({
  page,
  browser,
}) => {
  const code = decodeURIComponent(
    (await page.getByRole("link", { name: "Why red?" }).getAttribute("href")).slice("javascript:".length),
  );
  const server = createServer(({ url, headers }, response) => {
    const isLog = /consoleText$|\/raw$/.test(url);
    const isAllowed = url === "/plain.txt" || (isLog && headers.cookie === "user=1" && !url.includes("secret"));
    response.writeHead(isLog && !isAllowed ? 403 : 200, {
      "content-type": isAllowed ? "text/plain" : "text/html",
      "set-cookie": "user=1; Path=/",
    });
    response.end(isAllowed ? readFileSync(example("many-tests.log")) : "<p>A job");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `http://127.0.0.1:${server.address().port}`;
  try {
    for (const [address, job] of [
      ["/job/a/job/b/7/console", "/job/a/job/b/7"],
      ["/acme/shop/-/jobs/7", "/acme/shop/-/jobs/7"],
      ["/plain.txt"],
    ]) {
      const ci = await fresh(browser, host + address);
      const [viewer] = await Promise.all([ci.waitForEvent("popup"), ci.evaluate(code)]);
      await expect(verdict(viewer)).toContainText("KeyError");
      if (job) await expect(viewer.getByRole("link", { name: "The build's page" })).toHaveAttribute("href", host + job);
      await ci.context().close();
    }
    for (const [address, why] of [
      ["/job/secret/7/", "the server answered 403"],
      ["/about", "This is neither"],
    ]) {
      const [ci, said] = [await fresh(browser, host + address), []];
      ci.on("dialog", (dialog) => said.push(dialog.message()) && dialog.dismiss());
      await ci.evaluate(code);
      await expect.poll(() => said.join()).toContain(why);
    }
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
