// Runs in which no test fails: whyred's verdict must agree with the real runner's exit code.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { explain, project, shell } from "./support.js";

/** Runs `command` among `files`. It gives the exit code, and what whyred says of the output. */
function run(t, command, files) {
  const cwd = project(t);
  for (const [name, text] of Object.entries({ "package.json": "{}", ...files })) writeFileSync(join(cwd, name), text);
  const { stdout, status } = shell(command, cwd);
  return [status, explain(stdout)];
}

for (const command of ["npx jest", "npx jest --verbose cart", "npx vitest run --globals", "pytest", "pytest -q"])
  test(`a passing run of ${command} has passed`, (t) => {
    const files = { "cart.test.js": `test("adds", () => {});`, "test_cart.py": "def test_adds(): pass" };
    const [exitCode, { status, notices }] = run(t, command, files);
    assert.deepEqual([exitCode, status, notices], [0, "success", []]);
  });

/** This is the source of two test files. Whichever runs first does `work` while the other runs. */
const late = (work) => `
  const { existsSync, writeFileSync } = require("fs");
  test("adds", (done) => {
    const isFirst = !existsSync("first");
    writeFileSync(isFirst ? "first" : "second", "");
    if (!isFirst) return void setTimeout(done, 50);
    const timer = setInterval(() => existsSync("second") && (clearInterval(timer), ${work}), 5);
    done();
  });`;
const threshold = (json) => `--coverage --coverageThreshold '${JSON.stringify(json)}'`;
const LOADS = `test("adds", () => void require("./cart"));`;

for (const [what, flags, source] of [
  ["too many uncovered functions", threshold({ global: { functions: -1 } }), LOADS],
  ["no coverage of a folder", threshold({ "./none/": { functions: 100 } }), LOADS],
  ["a late log", "--runInBand", late(`console.log("late")`)],
  ["a late import", "--runInBand", late(`require("./cart")`)],
])
  test(`Jest fails a run with ${what}, although its tests pass`, (t) => {
    const files = { "a.test.js": source, "b.test.js": source, "cart.js": "module.exports = [() => 1, () => 2];" };
    const [exitCode, { status, tests }] = run(t, `npx jest ${flags}`, files);
    assert.deepEqual([exitCode, tests.passed], [1, 2]);
    assert.notEqual(status, "success");
  });

for (const message of [
  "  ●  Cannot log after tests are done. Did you forget to wait for something async in your test?",
  "ReferenceError: You are trying to `require` a file after the Jest environment has been torn down.",
])
  test(`late work counts before the first file's result too: ${message.slice(0, 30)}`, () => {
    const rest =
      "PASS ./a.test.js\n\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\nTime:        1 s\n";
    assert.equal(explain(rest).status, "success");
    assert.notEqual(explain(`${message}\n\n${rest}`).status, "success");
  });

const TODO = `const { it } = require("node:test"); it("later", { todo: true }, () => { throw new TypeError("unbuilt"); });`;

for (const reporter of ["spec", "tap"])
  test(`with ${reporter}, a test that is still to do is no finding`, (t) => {
    const command = `node --test --test-reporter=${reporter}`;
    const [exitCode, alone] = run(t, command, { "cart.test.js": TODO });
    assert.deepEqual([exitCode, alone.findings], [0, []]);
    const [, beside] = run(t, command, { "cart.test.js": `${TODO} it("adds", () => { throw new Error("jammed"); });` });
    assert.equal(beside.findings.length, 1);
    assert.match(beside.findings[0].summary, /jammed/);
  });

for (const todo of ["✖ later (1ms) # TODO\n  Error: unbuilt", "not ok 1 - later # TODO\n#   Failed (TODO) test"])
  test(`a crash is found right after "${todo.split("\n")[0]}"`, () => {
    const { findings } = explain(
      `${todo}\nFATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n`,
    );
    assert.deepEqual(
      findings.map((it) => it.line),
      [3],
    );
  });
