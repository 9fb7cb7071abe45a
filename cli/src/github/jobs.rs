//! Finds runs and their jobs, and fetches the jobs' logs.

use std::io::Write;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::Value;
use whyred_parser::Status;

use super::api::{Refusal, Repository, encoded, text};
use super::checks::State;
use crate::cache::Cache;
use crate::console::tell;
use crate::files::Found;
use crate::progress::Progress;

const REQUESTS_AT_ONCE: usize = 4;
/// Earlier runs are sought on no more pages than this.
const MOST_PAGES: usize = 10;

/// The last `count` finished runs of `workflow` that the repository itself started on `branch`. A fork's branch can have
/// that name too, so a pull request's runs do not count.
pub fn own_runs(repository: &Repository, workflow: &Value, branch: &str, count: usize) -> Result<Vec<Value>, String> {
    let is_own = |run: &&Value| {
        let is_home = text(&run["head_repository"]["full_name"]).eq_ignore_ascii_case(&repository.name);
        is_home
            && run["head_branch"] == branch
            && matches!(text(&run["event"]), "push" | "schedule")
            && (run["conclusion"] == "success" || has_failed(run))
    };
    let mut runs = Vec::new();
    for page in 1..=MOST_PAGES {
        let page = repository.get(&format!(
            "actions/workflows/{workflow}/runs?branch={}&status=completed&per_page=100&page={page}",
            encoded(branch)
        ))?;
        let listed = page["workflow_runs"].as_array().map_or(&[][..], Vec::as_slice);
        runs.extend(listed.iter().filter(is_own).cloned());
        if runs.len() >= count || listed.len() < 100 {
            break;
        }
    }
    runs.truncate(count);
    Ok(runs)
}

/// The jobs of the latest attempt of each of `runs`.
pub fn jobs_of(repository: &Repository, runs: &[Value]) -> Result<Vec<Value>, String> {
    let of_run = |run: &Value| Ok(repository.list(&format!("actions/runs/{}/jobs?filter=latest", run["id"]), "jobs")?);
    Ok(a_few_at_a_time(runs, of_run)?.concat())
}

/// The log of each of the finished `jobs`, or why there is none.
pub fn logs(repository: &Repository, jobs: &[Value], cache: &Cache) -> Result<Vec<Result<PathBuf, State>>, String> {
    a_few_at_a_time(jobs, |job| {
        let (id, attempt) = (job["id"].to_string(), job["run_attempt"].to_string());
        let path =
            cache.path(&[repository.host.as_deref().unwrap_or_default(), &repository.name, &id, &attempt], ".log");
        let fetch = || cache.keep(&path, |file| repository.download(&format!("actions/jobs/{id}/logs"), file));
        let is_kept = || path.metadata().is_ok_and(|file| file.len() > 0);
        match if is_kept() { Ok(()) } else { fetch() } {
            Ok(()) if is_kept() => Ok(Ok(path)),
            Err(Refusal { status: Some(404 | 410), .. }) => Ok(Err(State::Expired)),
            Ok(()) | Err(Refusal { status: Some(500..), .. }) => Ok(Err(State::NotGiven)),
            Err(refusal) => Err(refusal.message),
        }
    })
}

/// The logs of those jobs of `runs` that ran and are `wanted`, each with its job's name. A file is named `RUN/JOB.log`.
pub fn logs_of_runs(
    repository: &Repository,
    runs: &[Value],
    wanted: impl Fn(&str) -> bool,
    cache: &Cache,
) -> Result<Vec<(String, Found)>, String> {
    let all = jobs_of(repository, runs)?;
    let has_no_job = |run: &&Value| wanted(text(&run["name"])) && all.iter().all(|job| job["run_id"] != run["id"]);
    let jobs: Vec<Value> =
        all.iter().filter(|job| job["conclusion"] != "skipped" && wanted(text(&job["name"]))).cloned().collect();
    // This stands for a log that is missing, so that its run still counts.
    let nothing = cache.path(&["missing"], ".log");
    cache.keep(&nothing, |file| writeln!(file, "There is no log.").map_err(|error| error.to_string()))?;
    let logs = logs(repository, &jobs, cache)?;
    let missing = logs.iter().filter(|log| log.is_err()).count();
    (missing > 0).then(|| tell(&format!("of {} earlier logs, {missing} have expired or were not given", logs.len())));
    let found = |job: &Value, run: &Value, log: Option<PathBuf>| {
        let (name, has_log) = (text(&job["name"]).to_string(), log.is_some());
        let has_passed = job["conclusion"] == "success";
        let status = has_failed(job).then_some(Status::Failure).or(has_passed.then_some(Status::Success));
        let mut file = Found::named(format!("{run}/{}.log", name.replace('/', " ")), log.unwrap_or(nothing.clone()));
        file.concluded = status.map(|status| (status, (!has_log).then(|| name.clone())));
        (name, file)
    };
    let of_jobs = jobs.iter().zip(logs).map(|(job, log)| found(job, &job["run_id"], log.ok()));
    Ok(of_jobs.chain(runs.iter().filter(has_no_job).map(|run| found(run, &run["id"], None))).collect())
}

/// Whether GitHub says so of a job or a run.
pub fn has_failed(it: &Value) -> bool {
    matches!(text(&it["conclusion"]), "failure" | "timed_out" | "startup_failure")
}

fn a_few_at_a_time<T: Send>(
    items: &[Value],
    ask: impl Fn(&Value) -> Result<T, String> + Sync,
) -> Result<Vec<T>, String> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(REQUESTS_AT_ONCE).build().map_err(|error| error.to_string())?;
    let progress = Progress::of_files();
    let ask_one = |item| {
        let answer = ask(item);
        progress.count_one_of(items.len());
        answer
    };
    pool.install(|| items.par_iter().with_max_len(1).map(ask_one).collect())
}
