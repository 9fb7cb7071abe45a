//! The causes of a build that stand on their own, and how they compare with a baseline.

use serde::{Deserialize, Serialize};

use super::{Build, Finding};

/// A group of failed tests, or a finding outside any test, by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Independent {
    Tests(usize),
    Finding(usize),
}

/// What a baseline says of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Novelty {
    /// The baseline got this far without it.
    New,
    /// The baseline stopped before it.
    Unknown,
    /// The baseline's last run has it too.
    Broken,
    /// It comes and goes in the baseline.
    Flaky,
}

/// How a build's failures stand against a baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// A sentence such as "1 new failure; 1 also fails on main". It is empty if nothing failed.
    pub said: String,
    /// Whether the build passed, or every failure in it is accounted for and known.
    pub is_excused: bool,
}

impl Novelty {
    pub(crate) fn is_known(self) -> bool {
        matches!(self, Self::Broken | Self::Flaky)
    }

    #[doc(hidden)]
    pub fn words(self) -> &'static str {
        ["new", "perhaps new", "not new", "known to be flaky"][self as usize]
    }
}

impl Build {
    /// Its groups of failed tests and its other causes, in the order of their findings.
    pub(crate) fn independent_causes(&self) -> Vec<Independent> {
        let groups = self.tests.as_ref().map_or(&[][..], |tests| &tests.groups);
        // A tool's failed step says nothing of what the script ran before it or after it.
        let has_failed_step = self.steps.iter().any(|step| step.is_fatal() && !step.kind.is_tools_own());
        let is_fatal = |it: &Finding| !has_failed_step || self.lineage(it.step).any(|at| self.steps[at].is_fatal());
        let mut causes = Vec::new();
        for (at, finding) in self.findings.iter().enumerate() {
            let is_sure = !finding.tentative && finding.consequence_of.is_none() && !finding.only_names_command();
            let is_repeat = || self.findings[..at].iter().any(|it| it.fingerprint == finding.fingerprint);
            match groups.iter().position(|group| group.finding == Some(at)) {
                Some(group) => causes.push(Independent::Tests(group)),
                None if at == 0 && (is_sure || groups.is_empty()) => causes.push(Independent::Finding(at)),
                None if is_sure && is_fatal(finding) && !is_repeat() => causes.push(Independent::Finding(at)),
                None => {}
            }
        }
        causes.extend((0..groups.len()).filter(|&at| groups[at].finding.is_none()).map(Independent::Tests));
        causes
    }

    /// What is new in it, if it was held against a baseline and something failed.
    #[doc(hidden)]
    pub fn news(&self) -> Option<&str> {
        self.standing.as_ref().map(|it| it.said.as_str()).filter(|said| !said.is_empty())
    }
}
