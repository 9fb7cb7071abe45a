// Reads the scores of a corpus of recent logs from standard input, and fails if one has slipped below `docs/ranking.md`.
// The argument names the corpus.

import { readFileSync } from "node:fs";

/** @type {Record<string, Record<string, number>>} */
const LEAST_OF = {
  wild: {
    verdict: 0.99,
    cause: 0.975,
    top3: 0.985,
    headline: 0.95,
    quiet: 1,
    sure: 0.87,
    sure_right: 0.99,
    tests: 0.95,
  },
  "wild-more": {
    verdict: 0.99,
    cause: 0.99,
    top3: 0.99,
    headline: 0.97,
    quiet: 0.98,
    sure: 0.89,
    sure_right: 0.99,
    tests: 0.95,
  },
};
const LEAST = LEAST_OF[process.argv[2]];
const MOST = { called_green: 0, silent: 1, infra_as_code: 1 };

const scores = readFileSync(0, "utf8");
process.stdout.write(scores);

/** A figure that is missing is NaN, which meets no bound. @param {string} name */
const figure = (name) => Number(new RegExp(`^total.* ${name}=(\\S+)`, "m").exec(scores)?.[1]);
const slipped = [
  ...Object.entries(LEAST).filter(([name, least]) => !(figure(name) >= least)),
  ...Object.entries(MOST).filter(([name, most]) => !(figure(name) <= most)),
];
for (const [name, bound] of slipped) console.error(`${name} is ${figure(name)}, and its bound is ${bound}.`);
process.exitCode = slipped.length > 0 ? 1 : 0;
