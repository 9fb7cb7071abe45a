// The limits, on both sides, and hostile input. The command gets 1 GiB of memory and 10 s of processor time for each.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

const COMMAND = join(import.meta.dirname, "../target/release/whyred");
const OUT_OF_TIME = 128 + constants.signals.SIGKILL;
const folder = mkdtempSync(join(tmpdir(), "whyred-"));
const input = join(folder, "input");
after(() => rmSync(folder, { recursive: true }));

/**
 * Its exit status, and the start of what it prints. Neighbours on a shared machine can double a program's processor
 * time but never shorten it, so the cap is on the best of three runs.
 */
function run(...args) {
  const capped = `(ulimit -v 1048576; ulimit -t 10; exec "$0" "$@") 2>&1 | { head -c 3000; cat >/dev/null; }`;
  for (let tries = 1; ; tries++) {
    const { status, stdout } = spawnSync("bash", ["-o", "pipefail", "-c", capped, COMMAND, ...args]);
    if (status !== OUT_OF_TIME || tries === 3) return `${status}\n${stdout}`;
  }
}

function read(content, ...args) {
  writeFileSync(input, content);
  return run(input, ...args);
}

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n") + "\n";
const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const OPENS = /^0\n/;

const HOSTILE = {
  "a million nested groups": () => lines(1e6, (at) => `section_start:1770000000:s${at}\r`),
  "a million nested folds": () => lines(1e6, (at) => `travis_fold:start:f${at}\r`),
  "a million distinct errors": () => lines(1e6, (at) => `${word(at)}.c:1:1: error: ${word(at)} is bad`),
  "a million failed tests": () => lines(1e6, (at) => `--- FAIL: Test${word(at)} (0.00s)`),
  "cursor moves of a billion columns": () => lines(1e6, () => "\x1b[1000000000Cx\x1b[1000000000G\x1b[1000000000Dy"),
  "50 million empty lines": () => "start" + "\n".repeat(50e6),
  "one line of 50 MB": () => "error: ".repeat(7e6),
  "one line of 25 million returns": () => "x\r".repeat(25e6),
  "JSON nested a million deep": () => `[{"cmd": [], "name": "a"}, {"name": "b", "x": ${"[".repeat(1e6)}`,
  "a recipe of half a million steps": () =>
    `[${lines(5e5, (at) => `{"cmd":["${at}"],"name":"s"},`)}{"name":"$result"}]`,
};

for (const [name, make] of Object.entries(HOSTILE)) {
  test(name, () => {
    assert.match(read(make()), OPENS);
    for (const args of [
      [input, "--json"],
      ["link", input],
    ])
      assert.match(run(...args), OPENS, args.join(" "));
  });
}

test("two recipes with nothing in common, or in the opposite order", () => {
  const recipe = (name, step) =>
    writeFileSync(join(folder, name), `[${lines(5e4, (at) => `${step(at)},`)}{"name":"$result"}]`);
  recipe("a", (at) => `{"cmd":["${at}"],"name":"s${at}"}`);
  recipe("b", (at) => `{"cmd":["x${at}"],"name":"t${at}"}`);
  recipe("c", (at) => `{"cmd":["${5e4 - at}"],"name":"s${5e4 - at}"}`);
  for (const other of "bc") assert.match(run("diff", join(folder, "a"), join(folder, other)), OPENS);
});

test("a million steps are kept, and more are flattened with a notice", () => {
  const steps = (count) => read(lines(count, (at) => `@@@BUILD_STEP@s${at}@@@`));
  assert.match(steps(1e6), OPENS);
  assert.doesNotMatch(run(input), /over 1,000,000 steps/);
  assert.match(steps(1e6 + 1), /^0\n.*over 1,000,000 steps/s);
});

test("a bomb is refused, however it is packed", () => {
  const bomb = Buffer.concat(Array(600).fill(gzipSync("\n".repeat(16 << 20), { level: 9 })));
  for (const packed of [bomb, gzipSync(bomb)]) assert.match(read(packed), /^2\n.*over the limit of 8 GiB for a log/);
});

test("a JSON document may have 256 MiB", () => {
  const [head, tail] = ['[{"cmd": [], "name": "a"}', "]"];
  const padding = (256 << 20) - head.length - tail.length;
  assert.match(
    read(head + " ".repeat(padding % 4096) + `${" ".repeat(4095)}\n`.repeat(Math.floor(padding / 4096)) + tail),
    OPENS,
  );
  appendFileSync(input, "\n");
  assert.match(run(input), /^2\n.*over the limit of 256 MiB for a JSON document/);
});

test("a log of over 8 GiB is refused unread", () => {
  writeFileSync(
    input,
    lines(1e5, () => "text"),
  );
  truncateSync(input, 8 * 2 ** 30 + 1);
  assert.match(run(input), /^2\n.*over the limit of 8 GiB for a log/);
});

test("a folder may hold 20,000 files", () => {
  const cases = join(folder, "a.expected");
  mkdirSync(cases);
  for (let at = 0; at < 20_000; at++) writeFileSync(join(cases, `${at}.json`), '[{"name": "$result"}]');
  assert.match(run("diff", cases, cases), /^0\nNo difference.*20,000 cases unchanged/s);
  writeFileSync(join(cases, "one more"), "");
  assert.match(run("diff", cases, cases), /^2\n.*over the limit of 20,000 files/);
});
