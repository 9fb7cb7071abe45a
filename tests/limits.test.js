// The limits, on both sides, and hostile input. The command gets 1 GiB of memory for each. Its 60 s are there to
// catch a hang, and say nothing of its speed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

const COMMAND = join(import.meta.dirname, "../target/release/whyred");
const folder = mkdtempSync(join(tmpdir(), "whyred-"));
const input = join(folder, "input");
after(() => rmSync(folder, { recursive: true }));

/** Runs the command, and gives its exit status and the start of what it prints. */
function run(...args) {
  const capped = `(ulimit -v 1048576; exec timeout 60 "$0" "$@") 2>&1 | { head -c 20000; cat >/dev/null; }`;
  const { status, stdout } = spawnSync("bash", ["-o", "pipefail", "-c", capped, COMMAND, ...args]);
  return `${status}\n${stdout}`;
}

function read(content, ...args) {
  writeFileSync(input, content);
  return run(input, ...args);
}

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n") + "\n";
const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

/** Each input, with what must be read from it: its lines, status and steps, and words that the terminal shows. */
const HOSTILE = {
  "a million nested groups": {
    make: () => lines(1e6, (at) => `section_start:1770000000:s${at}\r`),
    wanted: { lines: 1e6, status: "unknown", steps: 1e6, shown: /Steps nest over 200 deep/ },
  },
  "a million nested folds": {
    make: () => lines(1e6, (at) => `travis_fold:start:f${at}\r`),
    wanted: { lines: 1e6, status: "unknown", steps: 1e6, shown: /Steps nest over 200 deep/ },
  },
  "a million distinct errors": {
    make: () => lines(1e6, (at) => `${word(at)}.c:1:1: error: ${word(at)} is bad`),
    wanted: { lines: 1e6, status: "failure", steps: 0, shown: /q is bad — q\.c:1:1/ },
  },
  "a million failed tests": {
    make: () => lines(1e6, (at) => `--- FAIL: Test${word(at)} (0.00s)`),
    wanted: { lines: 1e6, status: "failure", steps: 1e6, shown: /Test failed: Testq\b/ },
  },
  "cursor moves of a billion columns": {
    make: () => lines(1e6, () => "\x1b[1000000000Cx\x1b[1000000000G\x1b[1000000000Dy"),
    wanted: { lines: 1e6, status: "unknown", steps: 0, shown: /42 MB/ },
  },
  "50 million empty lines": {
    make: () => "start" + "\n".repeat(50e6),
    wanted: { lines: 50e6, status: "unknown", steps: 0, shown: /50 MB/ },
  },
  "one line of 50 MB": {
    make: () => "error: ".repeat(7e6),
    wanted: { lines: 1, status: "failure", steps: 0, shown: /49 MB/ },
  },
  "one line of 25 million returns": {
    make: () => "x\r".repeat(25e6),
    wanted: { lines: 25e6, status: "unknown", steps: 0, shown: /carriage return alone/ },
  },
  "a million secrets": {
    make: () => lines(1e6, (at) => `DB_PASSWORD=x9${word(at)}Zq7 curl -u a:b${at}`),
    wanted: { lines: 1e6, status: "unknown", steps: 0, shown: /4\d MB/ },
  },
  "one line of names of secrets": {
    make: () => "token=[key=a_key='mysql -p curl -----BEGIN PRIVATE KEY-----password: ://a:".repeat(2e5),
    wanted: { lines: 1, status: "unknown", steps: 0, shown: /14 MB/ },
  },
  "JSON nested a million deep": {
    make: () => `[{"cmd": [], "name": "a"}, {"name": "b", "x": ${"[".repeat(1e6)}`,
    wanted: { lines: 1, status: "unknown", steps: 1, shown: /The JSON is malformed/ },
  },
  "a recipe of half a million steps": {
    make: () => `[${lines(5e5, (at) => `{"cmd":["${at}"],"name":"s"},`)}{"name":"$result"}]`,
    wanted: { lines: 5e5 + 1, status: "success", steps: 5e5, shown: /This case expects: success/ },
  },
};

for (const [name, { make, wanted }] of Object.entries(HOSTILE)) {
  test(name, () => {
    const shown = read(make());
    assert.match(shown, /^0\n/);
    assert.match(shown, wanted.shown);
    assert.match(
      run(input, "--json"),
      new RegExp(`^0\\n.*"lines":${wanted.lines},.*"status": "${wanted.status}"`, "s"),
    );
    const [status, link] = run("link", input, "--base", "https://example.com/").split("\n");
    assert.equal(status, "0");
    const digest = JSON.parse(spawnSync(COMMAND, ["open", link, "--json"], { maxBuffer: 1 << 26 }).stdout);
    assert.deepEqual(
      [digest.source.lines, digest.status, digest.steps.length + digest.digest.omitted.steps],
      [wanted.lines, wanted.status, wanted.steps],
    );
  });
}

test("two recipes with nothing in common, or in the opposite order", () => {
  const recipe = (name, step) =>
    writeFileSync(join(folder, name), `[${lines(5e4, (at) => `${step(at)},`)}{"name":"$result"}]`);
  recipe("a", (at) => `{"cmd":["${at}"],"name":"s${at}"}`);
  recipe("b", (at) => `{"cmd":["x${at}"],"name":"t${at}"}`);
  recipe("c", (at) => `{"cmd":["${5e4 - at}"],"name":"s${5e4 - at}"}`);
  assert.match(run("diff", join(folder, "a"), join(folder, "b")), /^0\n50,000 steps added, 50,000 removed/);
  assert.match(run("diff", join(folder, "a"), join(folder, "c")), /^0\n1 step added, 1 removed, 49,998 moved/);
});

test("a million steps are kept, and more are flattened with a notice", () => {
  const steps = (count) => read(lines(count, (at) => `@@@BUILD_STEP@s${at}@@@`));
  const shown = steps(1e6);
  assert.match(shown, /^0\n✓ Passed/);
  assert.doesNotMatch(shown, /over 1,000,000 steps/);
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
    /^0\n✓ This case expects: success.*268 MB/s,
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
