// What a runner's own report says of a run, and what whyred says of its log.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const FIXTURES = join(import.meta.dirname, "../fixtures/runners");
export const WHYRED = process.env.WHYRED ?? join(import.meta.dirname, "../../target/release/whyred");

export const explain = (log) => JSON.parse(execFileSync(WHYRED, ["-", "--json"], { input: log }));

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
