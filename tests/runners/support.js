// What a runner's own report says of a run, and what whyred says of its log.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const FIXTURES = join(import.meta.dirname, "../fixtures/runners");
export const WHYRED = process.env.WHYRED ?? join(import.meta.dirname, "../../target/release/whyred");

export const explain = (log) => JSON.parse(execFileSync(WHYRED, ["-", "--json"], { input: log }));

/** An empty project that has the runners' packages, and is removed after the test `t`. */
export function project(t) {
  const folder = mkdtempSync(join(tmpdir(), "shop-"));
  t.after(() => rmSync(folder, { recursive: true }));
  symlinkSync(join(import.meta.dirname, "node_modules"), join(folder, "node_modules"));
  return folder;
}

/** Runs `line` in `cwd` as a user would, outside our own test runner. Its errors are in its `stdout` too. */
export const shell = (line, cwd, env = {}) =>
  spawnSync("sh", ["-c", `${line} 2>&1`], {
    cwd,
    encoding: "utf8",
    env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env },
  });

/** The tests in the JUnit XML, or in Jest's or RSpec's JSON, at `path`. One that failed has an `error`. */
export function reported(path) {
  const text = readFileSync(path, "utf8");
  if (path.endsWith(".xml"))
    return [...text.matchAll(/<testcase ((?:[^">]|"[^"]*")*?)(?:\/>|>(.*?)<\/testcase>)/gs)].map(ofXml);
  const { testResults, examples } = JSON.parse(text);
  const test = (suite, name, status, error) => ({
    suite,
    name,
    ran: /^(passed|failed)$/.test(status),
    error: status === "failed" && error,
  });
  return (
    examples?.map((it) => test(it.file_path, it.description, it.status, it.exception?.message)) ??
    testResults.flatMap((file) =>
      file.assertionResults.map((it) => test(file.name + it.fullName, it.title, it.status, it.failureMessages[0])),
    )
  );
}

function ofXml([, attributes, body = ""]) {
  const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
  const decoded = (text) =>
    text.replace(/&(#?)(\w+);/g, (_, isNumber, name) => (isNumber ? String.fromCodePoint(`0${name}`) : ENTITIES[name]));
  const get = (key) => decoded(new RegExp(`\\b${key}="([^"]*)"`).exec(attributes)?.[1] ?? "");
  const ran = !body.includes("<skipped");
  return {
    suite: get("classname"),
    name: get("name"),
    ran,
    error: ran && /<(failure|error)\b/.test(body) && decoded(body),
  };
}
