// Holds what whyred reads from each recorded log, and from each report, against the runner's own report of that run. In
// the suites, each planned error says "because" and a word of its own.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { explain, FIXTURES, reported } from "./support.js";

/** By how many failures a log's own total exceeds its report's failed cases, and why. */
const SURPLUS = {
  // The report has the three tests that failed only for their subtests.
  go: -3,
  // The report has the missing program as skipped.
  "googletest/ctest.log": 1,
  "googletest/ctest-verbose.log": 1,
  // The log counts each failed subtest besides its test.
  "pytest/retries.log": 2,
  unittest: 1,
  // The report has the file that does not load as a test.
  vitest: -1,
};

const reasonOf = (text) => /because (\w+)/.exec(text)?.[1];
// Node escapes a quote twice in its report.
const letters = (text) => text.replace(/&quot;|[^a-z]/gi, "").toLowerCase();

for (const runner of readdirSync(FIXTURES)) {
  for (const file of readdirSync(join(FIXTURES, runner)).filter((name) => name.endsWith(".log"))) {
    const stem = join(FIXTURES, runner, basename(file, ".log"));
    const truth = [".xml", ".json"].map((ending) => stem + ending).find(existsSync);
    const failed = reported(truth).filter((it) => it.error);
    const log = readFileSync(`${stem}.log`, "utf8");
    const stamped = log.replace(/^(?=.|\n)/gm, "2026-01-01T10:00:00.0000000Z ");

    test(`${runner}/${file} has the failures of its report`, () => {
      const { status, tests, findings } = explain(log);
      const names = tests.groups.flatMap((group) => group.tests);
      assert.equal(status, "failure");
      assert.equal(tests.failed, failed.length + (SURPLUS[`${runner}/${file}`] ?? SURPLUS[runner] ?? 0));
      assert.equal(names.length, tests.failed);
      for (const { name, error } of failed.filter((it) => reasonOf(it.error) && reasonOf(it.error) !== "missing")) {
        const own = letters(name.split(/ [›>] (?!b$)/).at(-1));
        const groups = tests.groups.filter((group) => group.tests.some((it) => letters(it).includes(own)));
        const summaries = groups.map((group) => group.summary);
        assert.ok(
          summaries.some((it) => reasonOf(it) === reasonOf(error)),
          `${name}: ${summaries}`,
        );
      }
      assert.ok(findings.length <= tests.groups.length + 1, "only a file that does not load has a finding besides");
      assert.deepEqual(explain(stamped).tests, tests);
    });

    test(`${runner}/${basename(truth)} gives each reason`, { skip: truth.endsWith(".json") }, () => {
      const summaries = explain(readFileSync(truth)).tests.groups.map((group) => reasonOf(group.summary));
      // pytest's report quotes the source that logs a reason, but not what was logged.
      for (const reason of failed.map((it) => reasonOf(it.error)).filter((it) => it && it !== "logged"))
        assert.ok(summaries.includes(reason), reason);
    });
  }
}
