// `--fail-on-new` on two real runs of `node --test`, whose failures differ only in a detail.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { project, WHYRED } from "./support.js";

const FAILS = `it("works", () => { throw new Error("the till is jammed"); });`;
const PASSES = `it("works", () => {});`;
const suites = (cart, auth) => `describe("cart", () => { ${cart} }); describe("auth", () => { ${auth} });`;
const caused = (cause) => `it("works", () => { throw new Error("no order was placed", { cause: ${cause} }); });`;

const CHANGES = [
  ["nothing", 0, suites(FAILS, PASSES), suites(FAILS, PASSES)],
  ["the suite", 1, suites(FAILS, PASSES), suites(PASSES, FAILS)],
  ["a hook", 1, suites(FAILS, PASSES), suites(`after(() => { throw new Error("a leak"); }); ${FAILS}`, PASSES)],
  ["a late error", 1, FAILS, `${FAILS} it("late", () => { setTimeout(() => { throw new Error("late"); }, 5); });`],
  // TAP does not print a cause.
  ["the cause", 1, caused(`new Error("reset")`), caused(`new TypeError("no function")`), "spec"],
];

for (const [what, status, before, after, only] of CHANGES)
  for (const reporter of only ? [only] : ["spec", "tap"])
    test(`with ${reporter}, a change of ${what} gives ${status}`, (t) => {
      const cwd = project(t);
      for (const [log, source] of Object.entries({ "old.log": before, "new.log": after })) {
        writeFileSync(join(cwd, "a.test.cjs"), `const { after, describe, it } = require("node:test");\n${source}`);
        const options = { cwd, env: { PATH: process.env.PATH } };
        const ran = spawnSync(process.execPath, ["--test", `--test-reporter=${reporter}`, "a.test.cjs"], options);
        writeFileSync(join(cwd, log), ran.stdout);
      }
      const judged = spawnSync(WHYRED, ["new.log", "--baseline", "old.log", "--fail-on-new"], { cwd });
      assert.equal(judged.status, status, String(judged.stdout));
    });
