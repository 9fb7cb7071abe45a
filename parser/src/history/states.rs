//! What a series of marks says.

use serde::{Deserialize, Serialize};

use super::marks::UNKNOWN;
use super::{FAILED, PASSED, PASSED_RETRY};

/// A streak of failures is no chance if it is less likely than this at the earlier rate.
const CHANCE: f64 = 0.01;
/// A row is unseen once this many runs of its job have said nothing of it.
const SILENT_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SeriesState {
    Broken,
    New,
    Flaky,
    Unseen,
    Fixed,
}

impl SeriesState {
    pub fn word(self) -> &'static str {
        ["broken", "new", "flaky", "unseen", "fixed"][self as usize]
    }
}

/// The state of a row that has failed at least once, and the run since which it has held. `commits` has each run's, and
/// `silent_runs` is the number of its job's runs after the last mark that is known.
pub(super) fn state_of(marks: &[u8], commits: &[Option<&str>], silent_runs: usize) -> (SeriesState, Option<usize>) {
    let known: Vec<(usize, u8)> = marks.iter().copied().enumerate().filter(|it| it.1 != UNKNOWN).collect();
    let (earlier, streak) = known.split_at(known.iter().rposition(|it| it.1 != FAILED).map_or(0, |at| at + 1));
    let failures = earlier.iter().filter(|it| it.1 != PASSED).count();
    let rate = failures as f64 / earlier.len().max(1) as f64;
    let stretches = known.chunk_by(|a, b| a.1 == b.1).filter(|stretch| stretch[0].1 == FAILED).count();
    let commits_with = |mark: u8| known.iter().filter(move |it| it.1 == mark).filter_map(|it| commits[it.0]);
    let passed_at: foldhash::HashSet<&str> = commits_with(PASSED).collect();
    let differs_at_one_commit = commits_with(FAILED).any(|commit| passed_at.contains(commit));
    let since = streak.first().map(|it| it.0);
    if !streak.is_empty() && silent_runs >= SILENT_RUNS {
        (SeriesState::Unseen, since)
    } else if streak.len() > 1 && rate.powi(streak.len() as i32) < CHANCE {
        (SeriesState::Broken, since)
    } else if marks.contains(&PASSED_RETRY) || differs_at_one_commit || stretches > 1 {
        (SeriesState::Flaky, None)
    } else if streak.is_empty() {
        (SeriesState::Fixed, known.iter().rposition(|it| it.1 == FAILED).map(|at| known[at + 1].0))
    } else {
        (SeriesState::New, since)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_has_its_state() {
        for (marks, expected) in [
            ("..f.?.XXX", (SeriesState::Broken, Some(6))),
            ("XX?", (SeriesState::Broken, Some(0))),
            (".X.X.X.XX", (SeriesState::Flaky, None)),
            ("..f..", (SeriesState::Flaky, None)),
            (".XX?..", (SeriesState::Fixed, Some(4))),
            ("....X", (SeriesState::New, Some(4))),
            (".XX???", (SeriesState::Unseen, Some(1))),
        ] {
            let silent = marks.len() - marks.trim_end_matches('?').len();
            assert_eq!(state_of(marks.as_bytes(), &[None; 9], silent), expected, "{marks}");
        }
        assert_eq!(state_of(b".X.", &[None, Some("a"), Some("a")], 0).0, SeriesState::Flaky);
    }
}
