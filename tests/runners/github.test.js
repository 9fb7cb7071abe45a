// `whyred pr` with the real gh, against a mock on a socket of our own. Each reply is GitHub's own example from
// @octokit/openapi, with some fields changed that its schema has.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { WHYRED } from "./support.js";

const API = JSON.parse(
  readFileSync(join(import.meta.dirname, "node_modules/@octokit/openapi/generated/api.github.com.json")),
);
const resolved = (it) =>
  it?.$ref
    ? resolved(
        it.$ref
          .split("/")
          .slice(1)
          .reduce((part, key) => part[key], API),
      )
    : it;

function checked(value, schema) {
  schema = resolved(schema);
  if (value === null) return assert.ok(schema.nullable, "it may be null");
  if (Array.isArray(value)) return value.forEach((item) => checked(item, schema.items));
  if (typeof value !== "object")
    return assert.ok(
      schema.type.replace("integer", "number") === typeof value && (schema.enum ?? [value]).includes(value),
      value,
    );
  for (const [key, field] of Object.entries(value))
    checked(field, (schema.properties ?? resolved(schema.oneOf[0]).properties)[key] ?? assert.fail(key));
}

function merged(example, value) {
  if (Array.isArray(value)) return value.map((item) => merged(example?.[0], item));
  if (value === null || typeof value !== "object") return value;
  return {
    ...example,
    ...Object.fromEntries(Object.entries(value).map(([key, field]) => [key, merged(example?.[key], field)])),
  };
}

function reply(route, value) {
  const { schema, examples } = API.paths[route].get.responses[200].content["application/json"];
  checked(value, schema);
  return JSON.stringify(merged(resolved(Object.values(examples)[0]).value, value));
}

const log = (job, ...errors) =>
  [
    "Current runner version: '2.329.0'",
    `Complete job name: ${job}`,
    "##[group]Run pytest",
    "\x1b[36;1mpytest\x1b[0m",
    "##[endgroup]",
    "=== test session starts ===",
    "=== short test summary info ===",
    ...errors.map((error) => `FAILED t.py::test_${error.split(" ")[0]} - KeyError: ${error}`),
    `=== ${errors.length ? `${errors.length} failed, ` : ""}${9 - errors.length} passed in 1.0s ===`,
    ...(errors.length ? ["##[error]Process completed with exit code 1."] : []),
    "Cleaning up orphan processes",
  ]
    .map((line) => `2026-01-01T10:00:00.0000000Z ${line}\n`)
    .join("");

const HOSTILE = "fresh ``` @everyone DB_PASSWORD=tiger-lamp-river";
const run = (id, event, conclusion, repository = "shop/till") => ({
  id,
  name: "CI",
  workflow_id: 7,
  event,
  status: conclusion ? "completed" : "in_progress",
  conclusion,
  head_branch: "main",
  head_repository: { full_name: repository },
});
const job = (id, name, conclusion) => ({
  id,
  run_id: Math.floor(id / 10),
  run_attempt: 1,
  name,
  status: conclusion ? "completed" : "in_progress",
  conclusion,
});

/** Every list has two items on a page. */
async function github(t) {
  const folder = mkdtempSync(join(tmpdir(), "gh-"));
  const pull = { number: 5, head: { sha: "abc", ref: "change" }, base: { ref: "main" } };
  const state = {
    asked: [],
    status: {},
    comments: [1, 2].map((id) => ({ id, body: "<!-- whyred -->", user: { login: "stranger" } })),
    runs: [run(9, "pull_request", null)],
    // Neither a fork's run nor a pull request's may count as main's.
    earlier: [
      run(4, "push", "failure", "fork/till"),
      run(3, "pull_request", "failure"),
      run(2, "push", "failure"),
      run(1, "schedule", "success"),
    ],
    jobs: [
      job(91, "linux", "failure"),
      job(92, "mac", "failure"),
      job(93, "old", "failure"),
      job(94, "slow", null),
      job(21, "linux", "failure"),
      job(22, "mac", "failure"),
      job(11, "linux", "success"),
      job(31, "linux", "failure"),
      job(41, "linux", "failure"),
    ],
    logs: {
      91: log("linux", "known here", HOSTILE),
      92: log("mac", "known here"),
      21: log("linux", "known here"),
      22: log("mac", "known here"),
      11: log("linux"),
      31: log("linux", HOSTILE),
      41: log("linux", HOSTILE),
    },
  };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "https://api.github.com");
    const [path, page] = [url.pathname.replace("/repos/shop/till", ""), Number(url.searchParams.get("page") ?? 1)];
    const id = Number(/\d+/.exec(path));
    const send = (status, body = "{}") =>
      response
        .writeHead(status, { "content-type": body.startsWith("2026") ? "text/plain" : "application/json" })
        .end(body);
    const give = (route, value) => send(200, reply(`/repos/{owner}/{repo}${route}`, value));
    const paged = (items) => {
      url.searchParams.set("page", page + 1);
      if (items.length > page * 2) response.setHeader("link", `<${url}>; rel="next"`);
      return items.slice(page * 2 - 2, page * 2);
    };
    // An answer that came before the whole request could close the socket while `gh` still writes to it.
    const sent = Buffer.concat(await request.toArray());
    state.asked.push(`${request.method} ${path}`);
    const refusal = Object.entries(state.status).find(([start]) => `${request.method} ${path}`.startsWith(start));
    if (refusal) return send(refusal[1], '{"message": "No"}');
    if (request.method !== "GET") {
      const { body } = JSON.parse(sent);
      if (request.method === "POST") state.comments.push({ id: 3, body, user: { login: "me" } });
      else state.comments.find((it) => it.id === id).body = body;
      return send(200);
    }
    const routes = {
      "": () => give("", { html_url: "https://github.com/shop/till", default_branch: "main" }),
      "/user": () => send(200, reply("/user", { login: "me" })),
      "/pulls": () => give("/pulls", [pull]),
      "/pulls/N": () => give("/pulls/{pull_number}", pull),
      "/issues/N/comments": () => give("/issues/{issue_number}/comments", paged(state.comments)),
      "/actions/runs": () => give("/actions/runs", { workflow_runs: state.runs }),
      "/actions/runs/N": () => give("/actions/runs/{run_id}", { ...state.runs[0], pull_requests: [] }),
      "/actions/jobs/N": () =>
        give(
          "/actions/jobs/{job_id}",
          state.jobs.find((it) => it.id === id),
        ),
      "/actions/workflows": () =>
        give("/actions/workflows", { workflows: [{ id: 7, name: "CI", path: ".github/workflows/ci.yml" }] }),
      "/actions/workflows/N/runs": () =>
        give("/actions/workflows/{workflow_id}/runs", {
          workflow_runs: state.earlier,
        }),
      "/actions/runs/N/jobs": () =>
        give("/actions/runs/{run_id}/jobs", { jobs: paged(state.jobs.filter((it) => it.run_id === id)) }),
      "/actions/jobs/N/logs": () => (state.logs[id] ? send(200, state.logs[id]) : send(410, '{"message": "Gone"}')),
    };
    routes[path.replace(/\d+/, "N")]();
  });
  await new Promise((listening) => server.listen(join(folder, "socket"), listening));
  t.after(() => server.close(() => rmSync(folder, { recursive: true })).closeAllConnections());
  writeFileSync(join(folder, "config.yml"), `version: "1"\nhttp_unix_socket: ${join(folder, "socket")}\n`);
  const env = {
    PATH: `${dirname(WHYRED)}:${process.env.PATH}`,
    HOME: folder,
    GH_CONFIG_DIR: folder,
    GH_TOKEN: "made-up",
    GH_REPO: "shop/till",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
  };
  const call = (program, words, more) =>
    new Promise((done) =>
      execFile(program, words, { cwd: folder, env: { ...env, ...more } }, (_, out, errors) => done(out + errors)),
    );
  return { state, call, whyred: (words, more) => call(WHYRED, words.split(" "), more) };
}

test("it leads with what is new, names what it cannot read, posts nothing, and keeps its logs", async (t) => {
  const { state, whyred } = await github(t);
  const said = await whyred("pr 5");
  assert.match(
    said,
    /^3 jobs failed, 1 of them with a new failure, 1 still running\n.*old: failed, and its log has expired\n.*slow: still running/,
  );
  assert.match(said, /In linux:\n.*\n +1 new failure; 1 also fails[^]*In mac:\n.*\n +1 also fails/);
  assert.ok(state.asked.every((it) => it.startsWith("GET") && !it.includes("/31/")));
  for (const [flag, downloads] of [
    ["", false],
    [" --no-cache", true],
  ]) {
    state.asked = [];
    assert.equal(await whyred(`pr https://github.com/shop/till/pull/5/checks${flag}`), said);
    assert.equal(state.asked.includes("GET /actions/jobs/91/logs"), downloads);
  }
  assert.match(await whyred("pr https://github.com/shop/till/actions/runs/9/job/92"), /^1 job failed\n/);
  assert.match(await whyred("history --github ci.yml"), /^2 runs, 1 red\nnew +t.py::test_known in linux +\.X/);
});

test("it keeps one comment of its own, which is green only when all has passed", async (t) => {
  const { state, whyred, call } = await github(t);
  await whyred("pr 5 --comment");
  const { body } = state.comments[2];
  assert.ok(
    body.includes("@everyone") &&
      !body.includes("tiger") &&
      !body.replace(/^(`{3,})text\n[^]*?\n\1$/gm, "").includes("@"),
    body,
  );
  state.jobs = [job(91, "linux", "success")];
  await whyred("pr 5 --comment");
  assert.match(state.comments[2].body, /No job has failed so far, 1 still running/);
  state.runs = [run(9, "pull_request", "success")];
  const action = (HEAD_SHA) =>
    call(join(import.meta.dirname, "../../script/action"), [], {
      INPUT_RUN: "",
      INPUT_TOKEN: "made-up",
      HEAD_SHA,
      GITHUB_SERVER_URL: "https://github.com",
      GITHUB_REPOSITORY: "shop/till",
    });
  assert.equal(await action("stale"), "");
  assert.match(state.comments[2].body, /so far/);
  await action("abc");
  assert.deepEqual(
    state.comments.map((it) => it.body.includes("finished and passed")),
    [false, false, true],
  );
});

test("GitHub's word outweighs a log, a skipped run and a log that is missing", async (t) => {
  const { state, whyred } = await github(t);
  state.runs = [run(9, "pull_request", "failure"), run(10, "pull_request", "skipped")];
  state.runs.push({ ...run(8, "pull_request", "failure"), workflow_id: 8, name: "Docs" });
  state.jobs = state.jobs.filter((it) => it.name !== "slow");
  state.jobs.find((it) => it.id === 93).name = "deploy DB_PASSWORD=otter-vase-field";
  state.logs[91] = log("linux");
  state.status = { "GET /actions/jobs/92/logs": 502, "GET /actions/jobs/22/logs": 502 };
  assert.match(
    await whyred("pr 5 --comment"),
    /^4 jobs failed\n.*expired\n.*mac: .*try again\n.*Docs: failed, but no log says why\n.*linux: failed, but no/,
  );
  assert.match(state.comments[2].body, /deploy DB_PASSWORD=\[redacted\]/);
  state.earlier.push(run(4, "push", "failure"));
  Object.assign(state.logs, { 21: log("linux"), 11: log("linux", "allowed here") });
  assert.match(await whyred("history --github ci.yml --no-cache"), /^3 runs, 2 red/);
});

test("a green run without a log still makes a failure new, and any red job's log may name a secret", async (t) => {
  const { state, whyred } = await github(t);
  state.earlier = [run(2, "push", "success"), run(1, "push", "failure")];
  state.jobs = [
    job(91, "linux", "failure"),
    job(92, "mac", "failure"),
    job(21, "linux", "success"),
    job(11, "linux", "failure"),
  ];
  const failed = log("linux", "known otter-vase-field");
  state.logs = { 91: failed, 92: log("mac DB_PASSWORD=otter-vase-field"), 11: failed };
  assert.match(await whyred("pr 5 --comment"), /^2 jobs failed, 1 of them with a new failure/);
  assert.match(state.comments[2].body, /KeyError: known \[redacted\]/);
});

test("it says whether gh, a login or a permission is missing", async (t) => {
  const { state, whyred } = await github(t);
  assert.match(await whyred("pr 5", { PATH: "/missing" }), /needs GitHub's own command, gh/);
  assert.match(await whyred("pr 5", { GH_TOKEN: "" }), /gh auth login/);
  assert.match(await whyred("pr https://github.com/shop/till/issues/5"), /neither a number nor the address/);
  state.status = { POST: 403 };
  assert.match(await whyred("pr 5 --comment"), /pull-requests: write/);
  state.status = { "GET /actions": 403 };
  assert.match(await whyred("pr 5"), /actions: read/);
});
