// Runs each awkward suite, and then whyred's rerun line. By the runner's own report, just the failed tests must run.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { explain, FIXTURES, project, reported, shell } from "./support.js";

const NODE_REPORTS =
  "--test-reporter=tap --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=report.xml";

/** `flags` and `env` make a runner write its `report`. */
const RUNNERS = {
  // pytest cannot select a test whose path has a bracket, so that gets no rerun line.
  pytest: { command: "pytest tests '--ignore-glob=*[[]id*'", flags: "--junitxml report.xml" },
  jest: { command: "npx jest", flags: "--json --outputFile report.json", report: "report.json" },
  vitest: { command: "npx vitest run", flags: "--reporter default --reporter junit --outputFile.junit report.xml" },
  node: { command: "node --test", env: { NODE_OPTIONS: NODE_REPORTS } },
  cargo: { command: "cargo test --no-fail-fast", report: null },
};

const ofLibtest = (log) =>
  [...log.matchAll(/^test (.+) \.\.\. (ok|FAILED)$/gm)].map(([, name, word]) => ({
    suite: "libtest",
    name,
    ran: true,
    error: word !== "ok",
  }));

for (const [runner, { command, flags = "", env, report = "report.xml" }] of Object.entries(RUNNERS)) {
  test(`the rerun line of ${runner} runs just the failed tests`, (t) => {
    const cwd = project(t);
    cpSync(join(FIXTURES, runner, "suite"), cwd, { recursive: true });
    const run = (line) => {
      rmSync(join(cwd, report ?? "none"), { force: true });
      const { stdout, status } = shell(`${line} ${flags}`, cwd, env);
      assert.notEqual(status, 0, stdout);
      return { log: stdout, tests: report ? reported(join(cwd, report)) : ofLibtest(stdout) };
    };
    const names = (tests) => tests.map((it) => `${it.suite} ${it.name}`).sort();
    const first = run(command);
    const again = run(explain(first.log).tests.rerun);
    const [failed, failedAgain] = [first, again].map(({ tests }) => names(tests.filter((it) => it.error)));
    assert.deepEqual(failedAgain, failed);
    // Cargo has one filter for all its targets, so a failed test's namesake in another of them runs too.
    assert.deepEqual(
      names(again.tests.filter((it) => it.ran && !it.error)),
      runner === "cargo" ? ["libtest cart::gives_error"] : [],
    );
  });
}
