// The inputs of the sweeps, and their oracles that run in a page of any browser.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { example, path } from "./support.js";

const CORPUS = path("../shared/corpus");
export const hasCorpus = existsSync(CORPUS);

/** The same `count` of `items` in every run, or all of them if WHYRED_SWEEP is `all`. */
const sample = (items, count) =>
  process.env.WHYRED_SWEEP === "all" ? items : items.filter((_, at) => at % Math.ceil(items.length / count) === 0);

export function failedLogs(count) {
  const labelsOf = (set) =>
    readFileSync(join(CORPUS, set, "labels.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map(JSON.parse);
  const failed = (set) =>
    labelsOf(set)
      .filter((it) => it.status !== "success")
      .map((it) => join(CORPUS, set, it.path));
  return [example("github-actions.log"), ...(hasCorpus ? sample(["wild", "wild-more"].flatMap(failed), count) : [])];
}

export function recipes(count) {
  const names = hasCorpus ? readdirSync(join(CORPUS, "recipes"), { recursive: true }).sort() : [];
  const cases = names.filter((name) => /\.expected\/.*\.json$/.test(name)).map((name) => join(CORPUS, "recipes", name));
  return [example("recipe.json"), ...sample(cases, count)];
}

export const whyred = (...words) =>
  execFileSync(path("target/release/whyred"), words, { encoding: "utf8", maxBuffer: 1 << 28 });

/** Runs in the page. Whether a finger on the start of the cause's text would touch it, or null if there is no cause. */
export function isCauseInSight() {
  if (!document.querySelector("[data-verdict] .summary")) return null;
  const content = document.querySelector(".row.anchor .content");
  const box = content?.getBoundingClientRect();
  return Boolean(box && content.contains(document.elementFromPoint(box.left + 20, box.top + 10)));
}

/** Runs in the page. Whether the log's last row is wholly in view. */
export function isAtEnd() {
  const viewport = document.querySelector("#log .viewport");
  const last = [...viewport.querySelectorAll(".row")].at(-1);
  return last.getBoundingClientRect().bottom <= viewport.parentElement.getBoundingClientRect().bottom + 1;
}
