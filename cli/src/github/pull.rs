//! `whyred pr`: the red jobs of a pull request, a run or a job, by their causes and against their base branch.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;
use whyred_parser::internal::{Hashing, Known, Log, Options, words};

use super::api::{Repository, encoded, text};
use super::checks::{Checks, State, names_of};
use super::comment;
use super::jobs::{self, has_failed};
use crate::arguments::Pr;
use crate::cache::Cache;
use crate::console::tell;
use crate::files::{self, Found};
use crate::revisions::ask_git;
use crate::rules::Rules;
use crate::terminal::{self, Extent};
use crate::{history, reading};

/// How many earlier runs of each workflow are the baseline.
const BASELINE_RUNS: usize = 10;

/// What was asked for.
struct Target {
    repository: Repository,
    pull: Option<u64>,
    runs: Vec<Value>,
    only_job: Option<u64>,
    /// The branch whose runs are the baseline.
    base: String,
}

pub fn report(asked: &Pr) -> Result<String, String> {
    asked.sharing.check_base()?;
    let Some(target) = Target::of(asked)? else {
        return Ok("No open pull request has that commit as its head, so there is nothing to do.\n".into());
    };
    if asked.comment && target.pull.is_none() {
        return Err("--comment needs a pull request, and this is a run or a job".into());
    }
    // The logs are read from the cache for as long as they are used.
    let cache = Cache::open(!asked.no_cache)?;
    let checks = target.checks(&Rules::read(asked.rules.as_deref())?, &cache)?;
    if let Some(number) = target.pull.filter(|_| asked.comment) {
        comment::keep_up_to_date(&target.repository, number, &checks, &asked.sharing)?;
    }
    let mut text = format!("{}\n", checks.summary());
    text.extend(checks.other_jobs().map(|line| format!("  {}\n", words::printable(&line))));
    for logs in &checks.causes {
        text += &format!("\nIn {}:\n", words::printable(&names_of(logs)));
        text += &terminal::render(&logs[0].build, Extent::Folded);
    }
    Ok(text)
}

impl Target {
    fn of(asked: &Pr) -> Result<Option<Self>, String> {
        let wrong =
            |given: &str| format!("{given} is neither a number nor the address of a pull request, a run or a job");
        let (repository, pull) = match asked.target.as_deref() {
            Some(address) if address.contains("://") => {
                let (repository, rest) = Repository::at(address).ok_or(wrong(address))?;
                let number = |text: &str| text.parse::<u64>().map_err(|_| wrong(address));
                let pull = match rest[..] {
                    ["pull", pull, ..] => repository.get(&format!("pulls/{}", number(pull)?))?,
                    ["actions", "runs", run, "job", job, ..] => {
                        return Self::of_run(repository, number(run)?, Some(number(job)?)).map(Some);
                    }
                    ["actions", "runs", run, ..] => return Self::of_run(repository, number(run)?, None).map(Some),
                    _ => return Err(wrong(address)),
                };
                (repository, pull)
            }
            Some(number) => {
                let number: u64 = number.trim_start_matches('#').parse().map_err(|_| wrong(number))?;
                let repository = Repository::of_checkout()?.0;
                let pull = repository.get(&format!("pulls/{number}"))?;
                (repository, pull)
            }
            None => {
                let repository = Repository::of_checkout()?.0;
                let Some(pull) = open_pull(&repository, asked.commit.as_deref())? else { return Ok(None) };
                (repository, pull)
            }
        };
        let mut runs = repository
            .list(&format!("actions/runs?head_sha={}", encoded(text(&pull["head"]["sha"]))), "workflow_runs")?;
        // A workflow that was started again has several runs, of which the latest counts that was not skipped.
        runs.sort_by_key(|run| (run["conclusion"] == "skipped", std::cmp::Reverse(run["id"].as_u64())));
        let mut seen = HashSet::new();
        runs.retain(|run| seen.insert((run["workflow_id"].as_u64(), run["event"].to_string())));
        let base = text(&pull["base"]["ref"]).into();
        Ok(Some(Self { repository, pull: pull["number"].as_u64(), runs, only_job: None, base }))
    }

    fn of_run(repository: Repository, id: u64, only_job: Option<u64>) -> Result<Self, String> {
        let run = repository.get(&format!("actions/runs/{id}"))?;
        let base = match run["pull_requests"][0]["base"]["ref"].as_str() {
            Some(base) => base.into(),
            None => text(&repository.get("")?["default_branch"]).into(),
        };
        Ok(Self { repository, pull: None, runs: vec![run], only_job, base })
    }

    fn checks(&self, rules: &Rules, cache: &Cache) -> Result<Checks, String> {
        let all = match self.only_job {
            Some(id) => vec![self.repository.get(&format!("actions/jobs/{id}"))?],
            None => jobs::jobs_of(&self.repository, &self.runs)?,
        };
        let has_passed = |it: &Value| matches!(text(&it["conclusion"]), "success" | "skipped" | "neutral");
        // A run stands for itself where none of its jobs tells why it has not passed.
        let is_untold = |run: &&Value| {
            self.only_job.is_none() && all.iter().filter(|job| job["run_id"] == run["id"]).all(has_passed)
        };
        let others = all
            .iter()
            .filter(|job| !has_failed(job))
            .chain(self.runs.iter().filter(is_untold))
            .filter(|it| !has_passed(it));
        let state = |it: &Value| match it["status"] == "completed" {
            true if has_failed(it) => State::Unexplained,
            true => State::Stopped,
            false => State::Running,
        };
        let mut checks = Checks {
            others: others.map(|it| (state(it), text(&it["name"]).into())).collect(),
            passed: all.iter().filter(|job| job["conclusion"] == "success").count(),
            ..Checks::default()
        };
        for run in &self.runs {
            let red: Vec<Value> =
                all.iter().filter(|job| job["run_id"] == run["id"] && has_failed(job)).cloned().collect();
            let (logs, baseline) = (jobs::logs(&self.repository, &red, cache)?, self.baseline(run, &red, cache)?);
            for (job, log) in red.iter().zip(logs) {
                let read = |path: PathBuf| read(job, &path, &baseline, rules).inspect_err(|why| tell(why));
                match log.and_then(|path| read(path).map_err(|_| State::Unexplained)) {
                    Ok(log) => checks.add(log),
                    Err(state) => checks.others.push((state, text(&job["name"]).into())),
                }
            }
        }
        checks.sort();
        Ok(checks)
    }

    /// The logs of the jobs that are named like the `red` ones of `run`, in the runs of the base branch before it.
    fn baseline(&self, run: &Value, red: &[Value], cache: &Cache) -> Result<Vec<(String, Found)>, String> {
        if red.is_empty() {
            return Ok(Vec::new());
        }
        let mut earlier = jobs::own_runs(&self.repository, &run["workflow_id"], &self.base, BASELINE_RUNS)?;
        earlier.retain(|it| self.pull.is_some() || it["id"].as_u64() < run["id"].as_u64());
        earlier.is_empty().then(|| {
            tell(&format!("{} has no run on {}, so nothing tells what is new", text(&run["name"]), self.base))
        });
        jobs::logs_of_runs(&self.repository, &earlier, |name| red.iter().any(|job| job["name"] == name), cache)
    }
}

/// The open pull request whose head is `commit`, or else that of the current branch.
fn open_pull(repository: &Repository, commit: Option<&str>) -> Result<Option<Value>, String> {
    let pulls = repository.list("pulls?state=open", "")?;
    let with_head =
        |sha: &str| pulls.iter().find(|pull| !sha.is_empty() && text(&pull["head"]["sha"]).starts_with(sha));
    if let Some(sha) = commit {
        return Ok(with_head(sha).cloned());
    }
    let (sha, branch) = (ask_git(&["rev-parse", "HEAD"])?, ask_git(&["rev-parse", "--abbrev-ref", "HEAD"])?);
    let is_ours = |pull: &&Value| {
        pull["head"]["repo"]["full_name"] == *repository.name
            || repository.own_login().is_ok_and(|login| pull["user"]["login"] == *login)
    };
    let of_branch = pulls.iter().filter(|pull| pull["head"]["ref"] == *branch).find(is_ours);
    let pull = of_branch.or(with_head(&sha)).cloned();
    pull.map(Some).ok_or(format!("{branch} has no open pull request; give a number or an address"))
}

fn read(job: &Value, path: &Path, baseline: &[(String, Found)], rules: &Rules) -> Result<Log, String> {
    let name = text(&job["name"]);
    let earlier: Vec<&Found> = baseline.iter().filter(|(own, _)| own == name).map(|(_, file)| file).collect();
    let history = Some(history::of_files(&earlier, rules)?).filter(|history| !history.is_empty()).map(Rc::new);
    let known = Known { job_url: job["html_url"].as_str().map(String::from), ..Known::default() };
    let input = files::only_input(Found::named(name.replace('/', " "), path.into()).opened(), Vec::new())?;
    reading::log(input, Options { history, known, hashing: Hashing::Always, ..rules.options() })
}
