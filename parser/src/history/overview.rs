//! A history as people read it: a row for all that has ever failed, and what has become slower.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::marks::UNKNOWN;
use super::states::state_of;
use super::{FAILED, Failure, History, JobRecord, Kind, PASSED, PASSED_RETRY, SeriesState, Slower};
use crate::model::{Status, words};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub runs: Vec<RunSummary>,
    pub rows: Vec<Series>,
    pub slower: Vec<Slower>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub name: String,
    pub status: Status,
    pub duration_ms: Option<u64>,
    pub sha: Option<String>,
    /// The name of each of its jobs, with that of the job's log.
    pub files: Vec<(String, String)>,
}

/// How one subject fared in each run of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub kind: Kind,
    pub id: String,
    /// This is empty unless the history has several jobs.
    pub job: String,
    /// The reason of its latest failure.
    pub summary: String,
    pub marks: String,
    pub state: SeriesState,
    pub since: Option<usize>,
    /// How many runs were red for this alone.
    pub sole_cause_of: u64,
    /// The run, the file and the line of each failure.
    pub places: Vec<(usize, String, u64)>,
}

impl History {
    pub fn overview(&self) -> Overview {
        let (mut overview, names) = (Overview::default(), self.job_names());
        for &name in &names {
            let (jobs, label) = (self.jobs_named(name), if names.len() > 1 { name } else { "" });
            overview.rows.extend(self.rows(&jobs, label));
            overview.slower.extend(self.slower(&jobs, label));
        }
        for (at, run) in self.runs.iter().enumerate() {
            let mut failed = overview.rows.iter_mut().filter(|row| row.marks.as_bytes()[at] == FAILED);
            let is_explained = run.status != Status::Success && run.jobs.iter().all(|job| !job.has_unknown_failure);
            if let (Some(only), None, true) = (failed.next(), failed.next(), is_explained) {
                only.sole_cause_of += 1;
            }
            let files = run.jobs.iter().map(|job| (job.name.clone(), job.file.clone())).collect();
            overview.runs.push(RunSummary {
                name: run.name.clone(),
                status: run.status,
                duration_ms: run.duration_ms,
                sha: run.sha.clone(),
                files,
            });
        }
        overview.rows.sort_by_cached_key(|row| {
            (
                row.state != SeriesState::Broken,
                Reverse(row.sole_cause_of),
                row.state,
                Reverse(row.failures()),
                row.id.clone(),
            )
        });
        overview.slower.sort_by_cached_key(|it| (Reverse(it.after_ms - it.before_ms), it.id.clone()));
        overview
    }

    /// The marks of `subject` in `jobs`, with its state and the run since which that has held.
    pub(super) fn judged(&self, subject: usize, jobs: &[Option<&JobRecord>]) -> (Vec<u8>, SeriesState, Option<usize>) {
        let marks = self.marks(subject, jobs);
        let commits: Vec<Option<&str>> = self.runs.iter().map(|run| run.sha.as_deref()).collect();
        let silent = &jobs[marks.iter().rposition(|&mark| mark != UNKNOWN).map_or(0, |at| at + 1)..];
        // Runs without the job may be those of other jobs, so they count only once each of those has had its turn.
        let runs_of_job = jobs.iter().flatten().count().max(1);
        let silent_runs = silent.iter().flatten().count().max(silent.len() * runs_of_job / jobs.len().max(1));
        let is_only_job = self.runs.iter().all(|run| run.jobs.len() > 1) || runs_of_job == jobs.len();
        let (state, since) = state_of(&marks, &commits, if is_only_job { silent.len() } else { silent_runs });
        (marks, state, since)
    }

    fn rows(&self, jobs: &[Option<&JobRecord>], label: &str) -> Vec<Series> {
        let mut failures = HashMap::<usize, Vec<(usize, &Failure)>>::default();
        for (run, job) in jobs.iter().enumerate().filter_map(|(run, job)| Some((run, (*job)?))) {
            for subject in job.said.bytes().enumerate().filter(|it| matches!(it.1, FAILED | PASSED_RETRY)) {
                failures.entry(subject.0).or_default();
            }
            for failure in &job.failures {
                if let Some(own) = self.by_key.get(&failure.subject).and_then(|at| failures.get_mut(at)) {
                    own.push((run, failure));
                }
            }
        }
        let row = |(subject, own): (usize, Vec<(usize, &Failure)>)| {
            let (marks, state, since) = self.judged(subject, jobs);
            Series {
                kind: self.subjects[subject].kind,
                id: self.subjects[subject].id.clone(),
                job: label.into(),
                summary: own.last().map(|it| it.1.summary.clone()).unwrap_or_default(),
                marks: String::from_utf8(marks).unwrap_or_default(),
                state,
                since,
                sole_cause_of: 0,
                places: own.iter().map(|(run, failure)| (*run, failure.file.clone(), failure.line)).collect(),
            }
        };
        failures.into_iter().filter(|it| self.subjects[it.0].kind != Kind::Step).map(row).collect()
    }
}

impl Overview {
    /// Sums it up, as in "20 runs, 11 red".
    pub fn summary(&self) -> String {
        let count = |test: fn(Status) -> bool| self.runs.iter().filter(|run| test(run.status)).count() as u64;
        let (red, unknown) = (count(|it| it.is_failure() || it == Status::Canceled), count(|it| it == Status::Unknown));
        let unknown = (unknown > 0).then(|| format!(", {} without a verdict", words::number(unknown)));
        let runs = words::count(self.runs.len() as u64, "run");
        format!("{runs}, {} red{}", words::number(red), unknown.unwrap_or_default())
    }

    /// What there is to say of `row` beyond its state, as in "since run 14 (3f2a9c4..8d94b06)".
    pub fn remark(&self, row: &Series) -> String {
        let marks = row.marks.as_bytes();
        match (row.state, row.since) {
            (SeriesState::Unseen, _) => format!("last failed in run {}", row.marks.rfind('X').unwrap_or(0) + 1),
            (state, Some(since)) => {
                let before = marks[..since].iter().rposition(|&mark| mark != UNKNOWN);
                let short = |run: usize| self.runs[run].sha.as_ref().map(|sha| sha.chars().take(7).collect::<String>());
                let commits = before.and_then(short).zip(short(since)).map(|(from, to)| format!(" ({from}..{to})"));
                let word = if state == SeriesState::New { "in" } else { "since" };
                format!("{word} run {}{}", since + 1, commits.unwrap_or_default())
            }
            (_, None) => {
                let known = marks.iter().filter(|&&mark| mark != UNKNOWN).count();
                let alone = (row.sole_cause_of > 0)
                    .then(|| format!("; alone made {} red", words::count(row.sole_cause_of, "run")));
                format!("{} of {known}{}", row.failures(), alone.unwrap_or_default())
            }
        }
    }
}

impl Series {
    /// Its id, with its job if there are several.
    pub fn name(&self) -> String {
        with_job(&self.id, &self.job)
    }

    /// Its summary, unless that is its id too.
    pub fn reason(&self) -> &str {
        if self.kind == Kind::Cause { "" } else { &self.summary }
    }

    fn failures(&self) -> usize {
        self.marks.bytes().filter(|&mark| mark != PASSED && mark != UNKNOWN).count()
    }
}

impl Slower {
    pub fn name(&self) -> String {
        with_job(&self.id, &self.job)
    }

    pub fn remark(&self) -> String {
        let (before, after) = (words::duration(self.before_ms), words::duration(self.after_ms));
        format!("{before} to {after}, since run {}", self.since + 1)
    }
}

fn with_job(id: &str, job: &str) -> String {
    if job.is_empty() { id.into() } else { format!("{id} in {job}") }
}
