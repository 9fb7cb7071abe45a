// What real runners print of tests that pass, or that fail as expected, is no failure.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { explain } from "./support.js";

/** Runs `command` among `files`. It gives the exit code, and what whyred says of the output. */
function run(t, command, files) {
  const cwd = mkdtempSync(join(tmpdir(), "passing-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  symlinkSync(join(import.meta.dirname, "node_modules"), join(cwd, "node_modules"));
  for (const [name, text] of Object.entries({ "package.json": "{}", ...files })) writeFileSync(join(cwd, name), text);
  const options = { cwd, env: { ...process.env, NODE_TEST_CONTEXT: undefined } };
  const { stdout, status } = spawnSync("sh", ["-c", `${command} 2>&1`], options);
  return [status, explain(stdout)];
}

for (const command of ["npx jest", "npx jest --verbose cart", "npx vitest run --globals", "pytest", "pytest -q"])
  test(`a passing run of ${command} has passed`, (t) => {
    const files = { "cart.test.js": `test("adds", () => {});`, "test_cart.py": "def test_adds(): pass" };
    const [exitCode, { status, notices }] = run(t, command, files);
    assert.deepEqual([exitCode, status, notices], [0, "success", []]);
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
