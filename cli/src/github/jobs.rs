//! Finds runs and their jobs, and fetches the jobs' logs.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::*;
use serde_json::Value;

use super::api::{Refusal, Repository, encoded, text};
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
            && matches!(text(&run["conclusion"]), "success" | "failure" | "timed_out")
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

/// The log of each of the finished `jobs`, unless it has expired.
pub fn logs(repository: &Repository, jobs: &[Value], cache: &Cache) -> Result<Vec<Option<PathBuf>>, String> {
    a_few_at_a_time(jobs, |job| {
        let (id, attempt) = (job["id"].to_string(), job["run_attempt"].to_string());
        let path =
            cache.path(&[repository.host.as_deref().unwrap_or_default(), &repository.name, &id, &attempt], ".log");
        let fetch = || cache.keep(&path, |file| repository.download(&format!("actions/jobs/{id}/logs"), file));
        match if path.exists() { Ok(()) } else { fetch() } {
            Ok(()) => Ok(Some(path)),
            Err(Refusal { status: Some(404 | 410), .. }) => Ok(None),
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
    let mut jobs = jobs_of(repository, runs)?;
    jobs.retain(|job| job["conclusion"] != "skipped" && wanted(text(&job["name"])));
    // A job whose log has expired gets one that says nothing, so that it is not taken to have passed.
    let expired = cache.path(&["expired"], ".log");
    cache.keep(&expired, |file| writeln!(file, "The log is no longer kept.").map_err(|error| error.to_string()))?;
    let logs = logs(repository, &jobs, cache)?;
    let missing = logs.iter().filter(|log| log.is_none()).count();
    (missing > 0).then(|| tell(&format!("of {} earlier logs, {missing} have expired", logs.len())));
    let found = |(job, log): (&Value, Option<PathBuf>)| {
        let name = text(&job["name"]);
        (
            name.into(),
            Found::named(format!("{}/{}.log", job["run_id"], name.replace('/', " ")), log.unwrap_or(expired.clone())),
        )
    };
    Ok(jobs.iter().zip(logs).map(found).collect())
}

fn a_few_at_a_time<T: Send>(
    items: &[Value],
    ask: impl Fn(&Value) -> Result<T, String> + Sync,
) -> Result<Vec<T>, String> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(REQUESTS_AT_ONCE).build().map_err(|error| error.to_string())?;
    let progress = Mutex::new((Progress::of_files(), 0));
    let ask_one = |item| {
        let answer = ask(item);
        if let Ok((bar, done)) = progress.lock().as_deref_mut() {
            *done += 1;
            bar.show((*done, items.len() as u64));
        }
        answer
    };
    pool.install(|| items.par_iter().with_max_len(1).map(ask_one).collect())
}
