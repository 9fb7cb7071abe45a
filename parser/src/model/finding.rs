//! Our judgement of why a build failed.

use serde::{Deserialize, Serialize};

use super::{Novelty, Place, RowIndex};

/// One cause of a failure, or a consequence of one. Repeats are one finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind's name for programs, such as `disk-full`, `compile-error` or `test-failure`.
    pub kind: String,
    /// The kind for people: "Disk full".
    pub title: String,
    /// What failed and where, in one line.
    pub summary: String,
    /// The summary before its chain of errors was followed, which is how triages of the first version have it.
    #[serde(skip)]
    pub(crate) outer_summary: Option<String>,
    /// Whom to blame.
    pub blame: Blame,
    /// The id of the rule that found it.
    pub rule: String,
    /// The anchor row's text.
    pub text: String,
    /// The row that best says what went wrong.
    pub anchor: Place,
    /// The excerpt's first row.
    pub first: Place,
    /// The excerpt's last row.
    pub last: Place,
    /// The excerpt's text. A long one lacks rows, which shows as a gap in their numbers.
    pub excerpt: Vec<ExcerptRow>,
    /// How often it stands in the log.
    pub count: u64,
    /// The rows of its first repeats, after the anchor.
    #[doc(hidden)]
    pub repeats: Vec<RowIndex>,
    /// The step that printed it.
    pub step: Option<usize>,
    /// Why it has this rank, in plain words.
    pub reasons: Vec<String>,
    /// What to try, for common faults of the infrastructure.
    pub advice: Option<String>,
    /// The page of a known issue, from the user's rule.
    pub link: Option<String>,
    /// A hash that is the same for the same cause in another build.
    pub fingerprint: String,
    /// What the baseline says of it, if there is one.
    pub novelty: Option<Novelty>,
    /// The project's source file in which the failure lies, relative to the checkout if that is known.
    pub file: Option<String>,
    /// The line in that file.
    pub file_line: Option<u32>,
    /// The address of that line at the commit that was built.
    pub source_url: Option<String>,
    /// The index of the finding that explains this one.
    pub consequence_of: Option<usize>,
    /// The evidence is weak, or the log does not say that the build failed.
    pub tentative: bool,
}

impl Finding {
    /// What a finding has of its rows. `excerpt` holds `anchor`.
    pub(crate) fn quoting(anchor: &ExcerptRow, excerpt: Vec<ExcerptRow>) -> Self {
        let [first, last] = [excerpt.first(), excerpt.last()].map(|row| row.unwrap_or(anchor).place);
        Self { text: anchor.text.clone(), anchor: anchor.place, first, last, excerpt, count: 1, ..Self::default() }
    }
}

/// A row of a finding's excerpt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExcerptRow {
    /// Where it stands.
    pub place: Place,
    /// Its text, without colours and the host's prefix; shortened if very long.
    pub text: String,
}

/// Who can mend a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Blame {
    /// The code or the infrastructure could be at fault.
    #[default]
    Unknown,
    /// The change under test, or the project's configuration.
    Code,
    /// The machine, the network or a service.
    Infra,
}

impl Blame {
    /// The word for people, if there is something to say.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Unknown => None,
            Self::Code => Some("code"),
            Self::Infra => Some("infrastructure"),
        }
    }
}
