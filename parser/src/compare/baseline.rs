//! Remembers the lines of a passing run, and tells which lines of another run are new.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use super::versions::Versions;
use crate::model::{Build, Comparison, News, Place, words};
use crate::text::{Pattern, Row, RowSet, fingerprint};

/// Distinct lines that are remembered. Any further ones count as new.
const MOST_LINES: usize = 14_000_000;
const MOST_WARNINGS: usize = 200;

/// A run that has been read, to hold another against.
pub struct Baseline {
    pub build: Build,
    pub(crate) lines: Lines,
}

/// How a build differs from its baseline.
#[derive(Default)]
pub struct Contrast {
    pub comparison: Comparison,
    /// The rows that the baseline does not have, and the numbers of their lines.
    pub new_rows: RowSet,
    pub new_lines: RowSet,
}

#[derive(Default)]
pub(crate) struct Lines {
    keys: HashSet<u64, BuildHasherDefault<AsItIs>>,
    versions: Versions,
}

/// What sees each row of a log that takes part in a comparison.
pub(crate) enum Watcher {
    Learning(Lines),
    Comparing(Box<Novelty>),
}

/// What a log has that its baseline has not.
pub(crate) struct Novelty {
    pub baseline: Baseline,
    pub rows: RowSet,
    pub lines: RowSet,
    versions: Versions,
    /// With their fingerprints.
    warnings: Vec<(u64, u64, String)>,
}

impl Watcher {
    pub fn comparing(baseline: Baseline) -> Self {
        let (rows, lines, versions, warnings) = Default::default();
        Self::Comparing(Box::new(Novelty { baseline, rows, lines, versions, warnings }))
    }

    /// The rows so far that a passing run does not have, if there is one.
    pub fn new_rows(&self) -> Option<&RowSet> {
        match self {
            Self::Comparing(novelty) if novelty.excuses() => Some(&novelty.rows),
            _ => None,
        }
    }

    pub fn row(&mut self, &Row { place, text, print, .. }: &Row) {
        let print = print.unwrap_or_else(|| fingerprint(text));
        let versions = match self {
            Self::Learning(lines) => {
                if lines.keys.len() < MOST_LINES {
                    lines.keys.insert(print.key);
                }
                &mut lines.versions
            }
            Self::Comparing(novelty) => {
                // A line without words has the key 0.
                if print.key != 0 && !novelty.baseline.lines.keys.contains(&print.key) {
                    novelty.add(place, text, print.key);
                }
                &mut novelty.versions
            }
        };
        if print.may_have_version {
            versions.read(text);
        }
    }
}

impl Novelty {
    /// Whether the baseline's lines say anything about what is harmless.
    pub fn excuses(&self) -> bool {
        !self.baseline.build.verdict.status.is_failure()
    }

    pub fn news(&self, build: &Build) -> News {
        let (versions, version_sources) = self.versions.changed_since(&self.baseline.lines.versions);
        News {
            cause: build
                .findings
                .first()
                .filter(|_| !build.is_document())
                .map(|cause| format!("{}: {}", cause.label(), cause.summary)),
            new_lines: self.lines.count(0..u64::MAX),
            lines: build.source.lines,
            versions,
            version_sources,
            warnings: self.warnings.iter().map(|(_, line, text)| (*line, text.clone())).collect(),
        }
    }

    fn add(&mut self, place: Place, text: &str, key: u64) {
        static WARNING: Pattern =
            Pattern::new(r"(?:^|[\s\[:])(?:[wW]arning|WARNING|WARN|warn)[\]:\[ ].*\w\w|[a-z]Warning: ");
        self.rows.insert(place.row);
        self.lines.insert(place.line);
        if self.warnings.len() < MOST_WARNINGS
            && WARNING.is_match(text)
            && self.warnings.iter().all(|known| known.0 != key)
        {
            self.warnings.push((key, place.line, words::shorten(text.trim(), 300)));
        }
    }
}

/// For keys that are hashes already.
#[derive(Default)]
struct AsItIs(u64);

impl Hasher for AsItIs {
    fn finish(&self) -> u64 {
        // The well-mixed bits are the high ones, and the table takes the low ones.
        self.0 ^ self.0 >> 32
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().rev().fold(self.0, |key, &byte| key << 8 | u64::from(byte));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}
