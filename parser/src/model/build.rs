//! A build as a whole.

use serde::{Deserialize, Serialize};

use super::{Annotation, Field, Finding, Fold, Imprints, RowIndex, Run, Silence, Standing, Status, Step, Tests};
use crate::limits;

/// Everything that was learned from one input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// What was read.
    pub source: Source,
    /// The formats that were recognised, in order of first appearance.
    pub formats: Vec<String>,
    /// How the build ended.
    pub verdict: Verdict,
    /// Which build this is, as far as the log says.
    pub job: Job,
    /// What was built, as far as the log says.
    pub commit: Option<Commit>,
    /// The folder that the code was checked out in.
    #[doc(hidden)]
    pub checkout: Option<String>,
    #[serde(skip)]
    pub(crate) directories: Directories,
    /// What its test runners reported, if any ran.
    pub tests: Option<Tests>,
    /// How its failures stand against the baseline, if it was read with one.
    pub standing: Option<Standing>,
    /// Whether each top-level step is a job.
    #[serde(skip)]
    pub(crate) has_jobs: bool,
    /// The steps, in order of first appearance. A parent comes before its children.
    pub steps: Vec<Step>,
    /// The findings, the best first. A successful build has none.
    pub findings: Vec<Finding>,
    /// Errors and warnings that the producers attached to files, in order of first appearance.
    pub annotations: Vec<Annotation>,
    /// What was done to the input, or what it lacks.
    pub notices: Vec<Notice>,
    /// Facts about the whole build: its properties, and boilerplate that its steps share.
    pub fields: Vec<Field>,
    /// Unstable Rust features by crate, from rustc's metrics files.
    pub features: Vec<CrateFeatures>,
    /// The long pauses between rows, in the order of the log.
    pub silences: Vec<Silence>,
    /// Which step owns which rows, sorted by row.
    #[doc(hidden)]
    pub runs: Vec<Run>,
    /// Rows that a viewer may leave out, sorted by row.
    #[doc(hidden)]
    pub folds: Vec<Fold>,
    /// Hashes of a recipe's JSON, with which a comparison notices changes that no other field records.
    #[serde(skip)]
    pub(crate) imprints: Imprints,
}

impl Build {
    /// Whether it is a recipe's expectation.
    #[doc(hidden)]
    pub fn is_recipe(&self) -> bool {
        self.formats.iter().any(|name| name == "recipe")
    }

    /// Adds a notice, unless it is there already.
    pub(crate) fn add_notice(&mut self, kind: NoticeKind, text: impl Into<String>) {
        let notice = Notice::new(kind, text);
        if self.notices.len() < limits::NOTICES {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        } else if self.notices.iter().all(|known| known.kind != kind) {
            self.notices.push(notice);
        } else if self.notices.len() == limits::NOTICES {
            let text = format!("There are over {} notices, and the rest are left out.", limits::NOTICES);
            self.notices.push(Notice::new(NoticeKind::Limit, text));
        }
    }

    /// The indexes of `step` and its ancestors, outermost first.
    pub fn path(&self, step: usize) -> Vec<usize> {
        let mut path: Vec<usize> = std::iter::successors(Some(step), |&at| self.steps.get(at)?.parent).collect();
        path.retain(|&at| at < self.steps.len());
        path.reverse();
        path
    }

    /// `step` and its ancestors, innermost first.
    pub(crate) fn lineage(&self, step: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(step, |&at| self.steps[at].parent)
    }

    /// Whether the source is a record of steps, rather than their output.
    #[doc(hidden)]
    pub fn is_document(&self) -> bool {
        self.formats.iter().any(|format| format == "recipe" || format == "buildbucket")
    }

    /// The innermost step that printed `row`.
    #[doc(hidden)]
    pub fn step_at(&self, row: RowIndex) -> Option<usize> {
        Run::owner(&self.runs, row)
    }
}

/// The working directories that a log's relative paths start from, as far as they are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Directories {
    pub of_command: Option<String>,
    /// From each of these rows on, a tool works in this folder, or is back in that of the command.
    pub entered: Vec<(RowIndex, Option<String>)>,
}

impl Directories {
    pub fn at(&self, row: RowIndex) -> Option<&str> {
        let earlier = &self.entered[..self.entered.partition_point(|(since, _)| *since <= row)];
        earlier.last().and_then(|(_, path)| path.as_deref()).or(self.of_command.as_deref())
    }
}

/// The input of a [`Build`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The file's name.
    pub name: String,
    /// Its size once decompressed.
    pub bytes: u64,
    /// Its lines, split on LF only.
    pub lines: u64,
    /// Its rows: a line is several where line breaks were recovered or escaped, or where it is very long.
    pub rows: u64,
    /// The BLAKE3 hash of the decompressed bytes, in hex.
    pub blake3: Option<String>,
}

/// How a build ended, and how sure that is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The status, which comes from the producer's own marks and never from error words.
    pub status: Status,
    /// The producer printed no verdict, so the status follows from its steps.
    pub inferred: bool,
    /// The input is only a part of its job and shows no failure, so the status is unknown.
    pub partial: bool,
    /// The input is a recipe's test case: the status is what it expects, not what happened.
    pub expected: bool,
    /// The producer's own word where it says more than the status, such as `UNSTABLE`.
    pub word: Option<String>,
    /// The producer's explanation, in Markdown.
    pub reason: Option<String>,
    /// How long the build took.
    pub duration_ms: Option<u64>,
}

/// The name and address of a build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// The job's name.
    pub name: Option<String>,
    /// The build's number within the job.
    pub number: Option<String>,
    /// The build's page.
    pub url: Option<String>,
    /// The person or the event that started the build.
    pub started_by: Option<String>,
    /// The machine or the agent that the build ran on.
    pub machine: Option<String>,
}

/// The code that a build checked out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Commit {
    /// The repository's page.
    pub repository: Option<String>,
    /// The commit's hash, which some hosts shorten.
    pub sha: Option<String>,
    /// The branch that was built.
    pub branch: Option<String>,
    /// The number of the pull or merge request that was built.
    pub pull_request: Option<u64>,
}

impl Commit {
    /// Lists what is known, such as "github.com/acme/shop", "main", "pull request 41" and "3f9a1c7". The hash is cut to
    /// `digits` digits.
    #[doc(hidden)]
    pub fn facts(&self, digits: usize) -> Vec<String> {
        let repository = self.repository.as_ref().map(|url| url.trim_start_matches("https://").to_string());
        let pull_request = self.pull_request.map(|number| format!("pull request {number}"));
        let sha = self.sha.as_ref().map(|sha| sha.chars().take(digits).collect());
        [repository, self.branch.clone(), pull_request, sha].into_iter().flatten().collect()
    }
}

/// What was done to the input, or what it lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notice {
    /// Programs can tell notices apart by this.
    pub kind: NoticeKind,
    /// This is written for people.
    pub text: String,
}

impl Notice {
    pub(crate) fn new(kind: NoticeKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }
}

/// The kinds of [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// A part of the log is missing.
    Truncated,
    /// The text was mangled on its way here, and was put right.
    Repaired,
    /// The text was taken out of a container or another encoding.
    Decoded,
    /// The input is broken; what could be read is shown.
    Damaged,
    /// The input is past one of the limits, so less is shown.
    Limit,
    /// Some files were left out.
    Skipped,
    /// The run that this one was compared with did not pass.
    Baseline,
    /// The log lacks the proof that the build passed, or does not tell which step failed.
    Doubt,
    /// Rules that the user did not give were used too.
    Rules,
}

/// The unstable features that one crate enables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrateFeatures {
    /// The crate, as its metrics file names it.
    pub name: String,
    /// Language features, each with the version that made it stable, if one has.
    pub language: Vec<(String, Option<String>)>,
    /// Library features.
    pub library: Vec<String>,
}
