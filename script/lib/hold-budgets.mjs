// Holds the page's size and the command's instructions to `tests/budgets.json`. Instructions are counted by Callgrind,
// which gives the same figure however busy the machine is. With --record, it writes today's figures there instead.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const BUDGETS = "tests/budgets.json";
const TOLERANCE = 1.03;
/** @type {Record<string, number>} No recorded figure may pass these. */
const CEILINGS = { "bytes of the page": 2_500_000, "bytes before a link's verdict": 800_000 };
const LOG_BYTES = 10_000_000;

/** @param {string} folder @returns {string[]} */
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));

/** @param {RegExp} names */
function gzipped(names) {
  const files = filesIn("dist").filter((path) => names.test(basename(path)));
  return files.reduce((sum, path) => sum + gzipSync(readFileSync(path), { level: 9 }).length, 0);
}

/** @returns {Record<string, string>} The logs to count on, as far as they are at hand. */
function logs() {
  const small = { "a small log": "public/examples/github-actions.log" };
  if (!existsSync("../shared/corpus/failures/logs")) {
    console.log("SKIPPED: there is no ../shared/corpus/failures");
    return small;
  }
  const [job, joined] = ["target/budgets/job.log", "target/budgets/joined.log"];
  mkdirSync("target/budgets", { recursive: true });
  execFileSync("../shared/tools/big_job.py", [job]);
  // The job's start, up to the end of a step, and its last step, which fails.
  const whole = readFileSync(job);
  const stepBefore = (/** @type {number} */ at) => whole.lastIndexOf("\n", whole.lastIndexOf("##[group]Run", at));
  writeFileSync(
    job,
    Buffer.concat([whole.subarray(0, stepBefore(LOG_BYTES)), whole.subarray(stepBefore(whole.length))]),
  );
  const packed = filesIn("../shared/corpus/failures/logs").filter((path) => path.endsWith(".gz"));
  writeFileSync(
    joined,
    Buffer.concat(
      packed.sort().map((path) => gunzipSync(readFileSync(path))),
      LOG_BYTES,
    ),
  );
  return { ...small, "the one job": job, "the joined corpus": joined };
}

/** @returns {Record<string, number>} */
function instructions() {
  if (process.arch !== "x64" || spawnSync("valgrind", ["--version"]).error) {
    console.log("SKIPPED: instructions are counted only with Valgrind on x86-64");
    return {};
  }
  const count = (/** @type {string} */ log) => {
    const counted = spawnSync("valgrind", [
      "--tool=callgrind",
      "--callgrind-out-file=/dev/null",
      "target/release/whyred",
      log,
    ]);
    if (counted.status !== 0) throw new Error(String(counted.stderr));
    return Number(/Collected : (\d+)/.exec(String(counted.stderr))?.[1]);
  };
  return Object.fromEntries(Object.entries(logs()).map(([name, log]) => [`instructions for ${name}`, count(log)]));
}

/** @type {Record<string, number>} */
const measured = {
  "bytes of the page": gzipped(/^(index\.html|boot\.js|style\.css|(page|worker)(\.js|_bg\.wasm))$/),
  "bytes before a link's verdict": gzipped(/^(index\.html|boot\.js|style\.css|page(\.js|_bg\.wasm))$/),
  ...instructions(),
};
/** @type {Record<string, number>} */
const recorded = JSON.parse(readFileSync(BUDGETS, "utf8"));
if (process.argv.includes("--record"))
  writeFileSync(BUDGETS, `${JSON.stringify(Object.assign(recorded, measured), null, 2)}\n`);

for (const [name, figure] of Object.entries(measured)) {
  const most = Math.min((recorded[name] ?? 0) * TOLERANCE, CEILINGS[name] ?? Infinity);
  console.log(`${figure.toLocaleString("en")} ${name}; at most ${Math.floor(most).toLocaleString("en")}`);
  if (!(figure <= most)) {
    console.error(
      `That is too many. If the rise is worth it, run "script/test budgets --record" and say why in the commit.`,
    );
    process.exitCode = 1;
  }
}
