//! Remembers the lines of a passing run, and tells which lines of another run are new.

mod versions;

use std::rc::Rc;

use foldhash::HashSet;

use self::versions::Versions;
use crate::limits;
use crate::model::{Build, LineNumber, News, NoticeKind, Place, words};
use crate::text::{LineSet, LogText, Pattern, RowSet, fingerprint};

/// An earlier run that has been read, and that another run is compared with.
pub(crate) struct EarlierRun {
    pub build: Build,
    pub text: Rc<LogText>,
    lines: Lines,
}

#[derive(Default)]
pub(crate) struct Lines {
    keys: HashSet<u64>,
    versions: Versions,
}

/// Sees each row of a log in a comparison. It learns the baseline's lines, or checks the other log's against them.
pub(crate) enum Watcher {
    Learning(Lines),
    Comparing(Box<Novelty>),
}

/// The lines, versions and warnings of a log that its baseline lacks.
pub(crate) struct Novelty {
    pub baseline: Rc<EarlierRun>,
    pub rows: RowSet,
    pub lines: LineSet,
    versions: Versions,
    /// The fingerprint, the line and the text of each new warning.
    warnings: Vec<(u64, u64, String)>,
}

impl EarlierRun {
    pub fn new(build: Build, text: Rc<LogText>, watcher: Option<Watcher>) -> Self {
        let lines = if let Some(Watcher::Learning(lines)) = watcher { lines } else { Lines::default() };
        Self { build, text, lines }
    }
}

impl Watcher {
    pub fn learning() -> Self {
        Self::Learning(Lines::default())
    }

    pub fn comparing(baseline: Rc<EarlierRun>) -> Self {
        let (rows, lines, versions, warnings) = Default::default();
        Self::Comparing(Box::new(Novelty { baseline, rows, lines, versions, warnings }))
    }

    /// Gives the rows so far that the baseline lacks, if the log is compared with a run that did not fail.
    pub fn new_rows(&self) -> Option<&RowSet> {
        match self {
            Self::Comparing(novelty) if novelty.excuses() => Some(&novelty.rows),
            _ => None,
        }
    }

    /// Takes the body of the row at `place`.
    pub fn row(&mut self, place: Place, text: &str) {
        let print = fingerprint(text);
        let versions = match self {
            Self::Learning(lines) => {
                if lines.keys.len() < limits::BASELINE_LINES {
                    lines.keys.insert(print.key);
                }
                &mut lines.versions
            }
            Self::Comparing(novelty) => {
                // A line without words has the key 0, and is never new.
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
    /// Whether a line that the baseline has too may be taken as harmless. That holds unless the baseline failed.
    pub fn excuses(&self) -> bool {
        !self.baseline.build.verdict.status.is_failure()
    }

    /// Adds a notice to `build` for each thing that makes the comparison less reliable.
    pub fn add_notices(&self, build: &mut Build) {
        let name = &self.baseline.build.source.name;
        if !self.excuses() && !build.is_document() && build.verdict.status.is_failure() {
            build
                .add_notice(NoticeKind::Baseline, format!("{name} failed too, so what both have is not ranked lower."));
        }
        if self.baseline.lines.keys.len() == limits::BASELINE_LINES {
            let most = words::number(limits::BASELINE_LINES as u64);
            build.add_notice(NoticeKind::Limit, format!("Past {most} distinct lines of {name}, all count as new."));
        }
        if self.warnings.len() == limits::NEW_WARNINGS {
            build.add_notice(
                NoticeKind::Limit,
                format!("Only the first {} new warnings are listed.", limits::NEW_WARNINGS),
            );
        }
    }

    pub fn news(&self, build: &Build) -> News {
        let (versions, version_sources) = self.versions.changed_since(&self.baseline.lines.versions);
        News {
            cause: build.findings.first().filter(|_| !build.is_document()).map(|cause| {
                let headline = format!("{}: {}", cause.label(), cause.summary);
                match how_causes_relate(&self.baseline.build, build) {
                    Some(how_causes_relate) => format!("{how_causes_relate}. {headline}"),
                    None => headline,
                }
            }),
            new_lines: self.lines.count(LineNumber(0)..LineNumber::END),
            lines: build.source.lines,
            versions,
            version_sources,
            warnings: self.warnings.iter().map(|(_, line, text)| (*line, text.clone())).collect(),
        }
    }

    fn add(&mut self, place: Place, text: &str, key: u64) {
        static WARNING: Pattern =
            Pattern::new(r"(?:^|[\s\[:])(?:[wW]arning|WARNING|WARN|warn)[\]:\[ ].*\w\w|[a-z]Warning: ");
        self.rows.insert(place.index());
        self.lines.insert(place.line_number());
        if self.warnings.len() < limits::NEW_WARNINGS
            && WARNING.is_match(text)
            && self.warnings.iter().all(|known| known.0 != key)
        {
            self.warnings.push((key, place.line, words::shorten(text.trim(), 300)));
        }
    }
}

/// Says whether two builds that both have a cause have the same one.
fn how_causes_relate(earlier: &Build, later: &Build) -> Option<String> {
    fn failed_tests(build: &Build) -> HashSet<&str> {
        let groups = build.tests.iter().flat_map(|tests| &tests.groups);
        groups.flat_map(|group| &group.tests).map(|test| test.name.as_str()).collect()
    }
    let is_same = earlier.findings.first()?.fingerprint == later.findings.first()?.fingerprint;
    let (before, after) = (failed_tests(earlier), failed_tests(later));
    let (still, new) = (after.intersection(&before).count() as u64, after.difference(&before).count() as u64);
    Some(match before.len() as u64 - still {
        _ if still == 0 && is_same => "In both, the cause is the same".into(),
        _ if still == 0 => "The cause is new".into(),
        0 if new == 0 && still == 1 => "In both, the same test failed".into(),
        0 if new == 0 => format!("In both, the same {} failed", words::count(still, "test")),
        fixed => format!("Of the failed tests, {new} new, {still} still failing, {fixed} no longer named"),
    })
}
