//! What differs between two builds, or two folders of expectations.
//!
//! A link holds these types as `postcard` writes them, so they are frozen: a change needs a new version of the link.

use serde::{Deserialize, Serialize};

use super::Status;

/// The differences between two sides. In each array of two, the first item is from before and the second from after.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub subject: Subject,
    pub names: [String; 2],
    /// The counts, which include whatever a link had to leave out.
    pub tally: Tally,
    /// There is one case unless folders are compared. Then the cases that were added, removed or renamed, or have
    /// another result, come first.
    pub cases: Vec<Case>,
    /// The changes, each gathered from wherever it was made. The rarest come first.
    pub groups: Vec<Group>,
    pub news: News,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    #[default]
    Recipes,
    Logs,
    Folders,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// How many steps have each [`Change`]. For folders, it counts cases.
    pub changes: [u64; 7],
    pub unchanged: u64,
    /// How many cases have another result.
    pub results: u64,
    /// How many files were not expectations.
    pub skipped: u64,
    /// How many entries a link had no room for.
    pub omitted: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Change {
    Added,
    Removed,
    Renamed,
    Moved,
    Changed,
    /// Only the ` (2)` that tells steps of one name apart differs.
    Renumbered,
    /// Only the form of JSON differs: its white space, `1` for `1.0`, or a `null` that came or went.
    WhiteSpace,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// The case's path within each of the folders.
    pub paths: [Option<String>; 2],
    pub status: [Option<Status>; 2],
    /// The edits to the result's reason, and to whatever else belongs to the whole build.
    pub result: Vec<Edit>,
    /// The steps of both sides, merged into one tree. A parent comes before its children.
    pub steps: Vec<StepPair>,
}

/// A step, on one side or on both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepPair {
    pub names: [Option<String>; 2],
    pub title: String,
    pub depth: u32,
    pub status: [Option<Status>; 2],
    pub duration_ms: [Option<u64>; 2],
    /// The step's index in the later build.
    pub index: Option<u32>,
    /// The step's earlier title, if that was different.
    pub old_title: Option<String>,
    /// Whether the step has another parent, or another place among its siblings.
    pub moved: bool,
    pub edits: Vec<Edit>,
    /// If this is not 0, the entry is only a placeholder for that many unchanged steps.
    pub left_out: u32,
}

/// A difference in one part of a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// Which part differs, such as `arguments`, `variable` or `log`.
    pub part: String,
    /// The name of the variable or the log. It is empty for a part that a step has only one of.
    pub name: String,
    pub present: [bool; 2],
    pub lines: Vec<(Sign, String)>,
    pub is_white_space: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sign {
    Same,
    Removed,
    Added,
    /// Lines are left out here.
    Gap,
}

/// One change, wherever it was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub change: Change,
    pub edit: Option<Edit>,
    /// The title before, for a step that was renamed.
    pub old_title: Option<String>,
    /// The titles of the first steps with this change. `title_count` counts them all.
    pub titles: Vec<String>,
    pub title_count: u64,
    /// The indexes of the cases with this change, as far as the comparison holds them. `case_count` counts them all.
    pub cases: Vec<u32>,
    pub case_count: u64,
}

/// What a log has that the passing run has not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    /// The first finding's headline.
    pub cause: Option<String>,
    pub new_lines: u64,
    pub lines: u64,
    /// A name, and its versions in each run.
    pub versions: Vec<(String, [String; 2])>,
    /// The text around each version, from which the redactor tells whether it may be shared. No link holds it.
    #[serde(skip)]
    pub version_sources: Vec<String>,
    /// The line number and the text of each new warning.
    pub warnings: Vec<(u64, String)>,
}

/// A step is much slower if it takes twice as long, and this many milliseconds more.
const SLOWDOWN_MS: u64 = 10_000;

impl StepPair {
    /// Whether only the later side has this step, and it failed there.
    pub fn is_new_and_failed(&self) -> bool {
        matches!(self.status, [None, Some(status)] if status.is_failure())
    }

    /// Gives the most serious change to the step.
    pub fn change(&self) -> Option<Change> {
        let is_renumbered = |old: &String| unnumbered(old) == unnumbered(&self.title);
        match &self.names {
            _ if self.left_out > 0 => None,
            [None, _] => Some(Change::Added),
            [_, None] => Some(Change::Removed),
            _ if self.old_title.as_ref().is_some_and(|old| !is_renumbered(old)) => Some(Change::Renamed),
            _ if self.moved => Some(Change::Moved),
            _ if self.edits.iter().any(|edit| !edit.is_white_space) => Some(Change::Changed),
            _ if self.old_title.is_some() => Some(Change::Renumbered),
            _ => (!self.edits.is_empty()).then_some(Change::WhiteSpace),
        }
    }

    /// Gives the edits that are listed under the step. Changes of its status and its place are shown beside its name.
    pub fn listed_edits(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| edit.part != "status" && edit.part != Edit::PLACE)
    }

    pub fn is_on_one_side(&self) -> bool {
        self.names.contains(&None)
    }

    /// Gives how many times as long the step took, if it is much slower.
    pub fn slowdown(&self) -> Option<u64> {
        let [Some(before), Some(after)] = self.duration_ms else { return None };
        (after / 2 >= before && after - before >= SLOWDOWN_MS).then(|| after / before.max(1000))
    }

    pub fn is_notable(&self) -> bool {
        self.change().is_some() || self.slowdown().is_some()
    }
}

impl Edit {
    /// An edit of this part says where a step stood before it was moved, and where it stands now.
    pub const PLACE: &str = "place";

    /// The lines in runs: changed lines that follow each other are one run, and any other line is a run of its own.
    pub(super) fn runs(&self) -> impl Iterator<Item = &[(Sign, String)]> {
        self.lines.chunk_by(|a, b| a.0.is_change() && b.0.is_change())
    }

    /// Gives the removed and the added lines. An argument that was replaced is shown with the flag before it.
    pub fn changed_lines(&self) -> Vec<(Sign, String)> {
        let (mut changed, mut flag) = (Vec::new(), None);
        for run in self.runs() {
            match (flag.take(), run) {
                (Some(flag), [(Sign::Removed, old), (Sign::Added, new)]) if !old.starts_with('-') => {
                    changed.extend([(Sign::Removed, format!("{flag} {old}")), (Sign::Added, format!("{flag} {new}"))])
                }
                (_, [(Sign::Same, word)]) => {
                    flag =
                        Some(word).filter(|_| self.part == "arguments" && word.starts_with('-') && !word.contains('='))
                }
                _ => changed.extend(run.iter().filter(|line| line.0.is_change()).cloned()),
            }
        }
        changed
    }
}

impl Case {
    pub fn path(&self) -> &str {
        self.paths.iter().rev().flatten().next().map_or("", String::as_str)
    }

    pub fn has_new_result(&self) -> bool {
        matches!(self.status, [Some(before), Some(after)] if before != after || self.result.iter().any(|it| !it.is_white_space))
    }

    /// Gives the most serious change to the case.
    pub fn change(&self) -> Option<Change> {
        let changes = || self.steps.iter().filter_map(StepPair::change);
        match &self.paths {
            [None, Some(_)] => Some(Change::Added),
            [Some(_), None] => Some(Change::Removed),
            [before, after] if before != after => Some(Change::Renamed),
            _ if self.has_new_result() || changes().any(|change| change != Change::WhiteSpace) => Some(Change::Changed),
            _ => changes().next().or((!self.result.is_empty()).then_some(Change::WhiteSpace)),
        }
    }

    /// Says of each step whether it or a step under it is notable.
    pub fn notable_paths(&self) -> Vec<bool> {
        let mut wanted_depth = 0;
        let mut leads = |step: &StepPair| {
            let is_wanted = step.is_notable() || step.depth < wanted_depth;
            wanted_depth = if is_wanted { step.depth } else { wanted_depth };
            is_wanted
        };
        let mut notable: Vec<bool> = self.steps.iter().rev().map(&mut leads).collect();
        notable.reverse();
        notable
    }

    /// Gives the case's steps, with one entry for each run of unchanged ones.
    pub fn condensed(&self) -> Vec<StepPair> {
        let mut steps: Vec<StepPair> = Vec::new();
        for (step, is_notable) in self.steps.iter().zip(self.notable_paths()) {
            let count = step.left_out.max(1);
            match steps.last_mut() {
                _ if is_notable => steps.push(step.clone()),
                Some(run) if run.left_out > 0 && run.depth <= step.depth => {
                    run.left_out = run.left_out.saturating_add(count)
                }
                _ => steps.push(StepPair { depth: step.depth, left_out: count, ..StepPair::default() }),
            }
        }
        steps
    }
}

/// `title` without the number that a recipe's engine gives to the second step of a name.
pub(crate) fn unnumbered(title: &str) -> &str {
    let numbered = title.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let numbered =
        numbered.filter(|(_, number)| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()));
    numbered.and_then(|(name, _)| name.strip_suffix(' ')).unwrap_or(title)
}
