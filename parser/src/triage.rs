//! Many builds, grouped by the fingerprints of their causes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::diagnose::is_same_failure;
use crate::error::Error;
use crate::limits;
use crate::model::{Blame, Build, Status, words};
use crate::text::{Bytes, decode};

const TEST_TITLE: &str = "Test failed";

/// What is kept of one build. It is small, so that memory stays flat however many there are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub name: String,
    pub status: Status,
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub fingerprint: String,
    pub title: String,
    pub summary: String,
    pub blame: Blame,
    /// These are indexes of the triage's logs.
    pub logs: Vec<usize>,
    pub state: Option<State>,
}

impl Cause {
    /// Its state and who is to blame, in words, if either is known.
    pub fn notes(&self) -> Option<String> {
        let notes: Vec<&str> = self.state.map(|state| state.word()).into_iter().chain(self.blame.word()).collect();
        (!notes.is_empty()).then(|| notes.join(", "))
    }
}

/// How a cause stands against an earlier triage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    New,
    Still,
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriagedLog {
    pub name: String,
    pub status: Status,
    /// This is an index of the triage's causes.
    pub cause: Option<usize>,
}

/// This is also the JSON that people store, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Triage {
    pub schema: u32,
    pub logs: Vec<TriagedLog>,
    /// The largest comes first, and those that were fixed last.
    pub causes: Vec<Cause>,
    /// The number of files that were no logs.
    #[serde(default)]
    pub skipped: u64,
    /// The number of files that may be logs, but could not be read or were not reached.
    #[serde(default)]
    pub unread: u64,
    /// Whether each group of failed tests has its own fingerprint. Without this, one stands for all of a log's.
    #[serde(default)]
    pub has_fingerprints_of_groups: bool,
}

impl Sighting {
    /// What `read` gave for the file `name`. It is None for a file that is no log, and an error for one that may be.
    pub(crate) fn of(name: &str, read: Result<&Build, &Error>) -> Option<Result<Self, String>> {
        let is_named_log = name.rsplit('/').next().is_some_and(|file| file.contains(".log"));
        let build = match read {
            Ok(build) => build,
            Err(Error::Empty) => return None,
            Err(Error::Binary(_) | Error::OtherJson(_) | Error::Json { .. }) if !is_named_log => {
                return None;
            }
            Err(error) => return Some(Err(error.to_string())),
        };
        let is_log = is_named_log || !build.formats.is_empty() || !build.findings.is_empty();
        let cause = build.findings.first().map(|finding| Cause {
            fingerprint: finding.fingerprint.clone(),
            title: finding.label(),
            summary: finding.summary.clone(),
            blame: finding.blame,
            ..Cause::default()
        });
        is_log.then(|| Ok(Self { name: name.into(), status: build.verdict.status, cause }))
    }
}

impl State {
    pub fn word(self) -> &'static str {
        ["new", "still", "fixed"][self as usize]
    }
}

impl Triage {
    /// Groups `sightings`. With an `earlier` triage, each cause has its state, and those that are gone are listed too.
    pub fn new(sightings: &[Sighting], skipped: u64, earlier: Option<&Self>) -> Self {
        let (mut causes, mut by_fingerprint) = (Vec::<Cause>::new(), HashMap::new());
        for (log, cause) in sightings.iter().enumerate().filter_map(|(log, it)| Some((log, it.cause.as_ref()?))) {
            let at = *by_fingerprint.entry(&cause.fingerprint).or_insert(causes.len());
            causes.extend((at == causes.len()).then(|| cause.clone()));
            causes[at].logs.push(log);
        }
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.logs.len()));
        if let Some(earlier) = earlier {
            let mut gone: HashMap<&String, &Cause> = earlier.current_causes().map(|it| (&it.fingerprint, it)).collect();
            for cause in &mut causes {
                let before = earlier.current_causes().filter(|before| earlier.is_same_cause(before, cause));
                let is_known = before.inspect(|before| _ = gone.remove(&before.fingerprint)).count() > 0;
                cause.state = Some(if is_known { State::Still } else { State::New });
            }
            let fixed = earlier.current_causes().filter(|cause| gone.contains_key(&cause.fingerprint));
            causes.extend(fixed.map(|cause| Cause { logs: Vec::new(), state: Some(State::Fixed), ..cause.clone() }));
        }
        let log = |it: &Sighting| TriagedLog { name: it.name.clone(), status: it.status, cause: None };
        let mut logs: Vec<TriagedLog> = sightings.iter().map(log).collect();
        for (at, cause) in causes.iter().enumerate() {
            for &log in &cause.logs {
                logs[log].cause = Some(at);
            }
        }
        Self { schema: 1, logs, causes, skipped, unread: 0, has_fingerprints_of_groups: true }
    }

    /// The triage that `file` holds, if it is the JSON of one.
    pub fn saved_in(file: &dyn Bytes) -> Option<Self> {
        let json = (file.size() <= limits::DOCUMENT_BYTES).then(|| file.read_range(0..file.size()))?.ok()?;
        serde_json::from_str(&decode(&json)).ok()
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// "20 logs: 17 failed, 3 causes".
    pub fn summary(&self) -> String {
        let count = |test: fn(Status) -> bool| self.logs.iter().filter(|log| test(log.status)).count() as u64;
        let in_state = |state: State| self.causes.iter().filter(|cause| cause.state == Some(state)).count() as u64;
        let (failed, causes) =
            (count(|it| it.is_failure() || it == Status::Canceled), self.current_causes().count() as u64);
        let mut parts = vec![format!("{} failed", words::number(failed))];
        parts.extend((causes > 0).then(|| words::count(causes, "cause")));
        let others = [
            (in_state(State::New), "new"),
            (in_state(State::Fixed), "fixed"),
            (count(|it| it == Status::Unknown), "without a verdict"),
            (count(|it| it == Status::Success), "passed"),
            (self.unread, "more not read"),
        ];
        parts.extend(
            others.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{} {word}", words::number(*count))),
        );
        format!("{}: {}", words::count(self.logs.len() as u64, "log"), parts.join(", "))
    }

    /// Whether our cause `own` is the `later` one. Where our fingerprints are of all a log's tests, the words decide.
    fn is_same_cause(&self, own: &Cause, later: &Cause) -> bool {
        let is_of_tests = |cause: &Cause| cause.title.starts_with(TEST_TITLE);
        let may_differ = !self.has_fingerprints_of_groups && is_of_tests(own) && is_of_tests(later);
        own.fingerprint == later.fingerprint || may_differ && is_same_failure(&own.summary, &later.summary)
    }

    fn current_causes(&self) -> impl Iterator<Item = &Cause> {
        self.causes.iter().filter(|cause| cause.state != Some(State::Fixed))
    }
}
