//! Many builds, grouped by the fingerprints of their causes.

mod proof;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use self::proof::{EarlierJobs, Proof, Trace};
use crate::diagnose::Gist;
use crate::error::Error;
use crate::history::Observation;
use crate::limits;
use crate::log::Log;
use crate::model::{Blame, Build, Finding, Independent, Status, words};
use crate::text::{Bytes, decode};

const FINGERPRINTS: u32 = 2;
const TEST_TITLE: &str = "Test failed";

/// What is kept of one build. It is small, so that memory stays flat however many there are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub name: String,
    pub status: Status,
    /// The first is the one that ranks highest.
    pub causes: Vec<Cause>,
    /// The line at which each of the causes stands.
    lines: Vec<u64>,
    proofs: Vec<Proof>,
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
    #[serde(default)]
    traces: Vec<Trace>,
    /// Every cause has this, except in the stored JSON: it is not redacted, and follows from the summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gist: Option<Gist>,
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
    /// It is not there now, but nothing shows that it is gone.
    Unseen,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriagedLog {
    pub name: String,
    pub status: Status,
    /// These are indexes of the triage's causes. The first of `causes` is `cause`.
    pub cause: Option<usize>,
    #[serde(default)]
    pub causes: Vec<usize>,
}

/// This is also the JSON that people store, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Triage {
    pub schema: u32,
    pub logs: Vec<TriagedLog>,
    /// The largest comes first, and those that are gone last.
    pub causes: Vec<Cause>,
    /// The number of files that were no logs.
    #[serde(default)]
    pub skipped: u64,
    /// The number of files that may be logs, but could not be read or were not reached.
    #[serde(default)]
    pub unread: u64,
    /// The version of its fingerprints. It is 0 where one stands for all the failed tests of a log.
    #[serde(default)]
    pub fingerprints: u32,
}

/// Whether the file `name`, for which `read` came, is a log or may be one.
pub(crate) fn is_log(name: &str, read: Result<&Build, &Error>) -> bool {
    let is_named_log = name.rsplit('/').next().is_some_and(|file| file.contains(".log"));
    match read {
        Ok(build) => is_named_log || !build.formats.is_empty() || !build.findings.is_empty(),
        Err(Error::Empty) => false,
        Err(Error::Binary(_) | Error::OtherJson(_) | Error::Json { .. }) => is_named_log,
        Err(_) => true,
    }
}

impl Sighting {
    pub(crate) fn of(log: &Log) -> Self {
        let (build, Observation { name, jobs, .. }) = (&log.build, Observation::of(log));
        let of_finding = |it: &Finding| Cause {
            fingerprint: it.fingerprint.clone(),
            title: it.label(),
            summary: it.summary.clone(),
            blame: it.blame,
            gist: it.outer_summary.as_deref().map(Gist::of),
            ..Cause::default()
        };
        let (mut causes, mut lines) = (Vec::<Cause>::new(), Vec::new());
        for independent in build.independent_causes() {
            let (cause, place) = match (independent, &build.tests) {
                (Independent::Finding(at), _) => (of_finding(&build.findings[at]), build.findings[at].anchor),
                (Independent::Tests(at), tests) => {
                    let group = &tests.as_ref().expect("it has this group").groups[at];
                    let summary = [group.reason(), group.tests[0].name.clone()].join(Finding::SUBJECT_SEPARATOR);
                    let own = Cause {
                        fingerprint: group.fingerprint.clone(),
                        title: TEST_TITLE.into(),
                        summary,
                        ..Cause::default()
                    };
                    (group.finding.map_or(own, |at| of_finding(&build.findings[at])), group.tests[0].output)
                }
            };
            let traces = jobs.iter().flat_map(|job| Trace::all_of(independent, job, &name));
            match causes.iter_mut().find(|known| known.fingerprint == cause.fingerprint) {
                Some(known) => known.traces.extend(traces),
                None => {
                    let gist = cause.gist.clone().or_else(|| Some(Gist::of(&cause.summary)));
                    causes.push(Cause { traces: traces.collect(), gist, ..cause });
                    lines.push(place.line);
                }
            }
        }
        Self {
            proofs: jobs.iter().map(|job| Proof::of(job, &name)).collect(),
            name,
            status: build.verdict.status,
            causes,
            lines,
        }
    }

    /// The line of the cause with this `fingerprint`, unless that is the first, on which a log opens anyway.
    pub fn line_of_later(&self, fingerprint: &str) -> Option<u64> {
        self.causes.iter().zip(&self.lines).skip(1).find(|it| it.0.fingerprint == fingerprint).map(|it| *it.1)
    }
}

impl State {
    pub fn word(self) -> &'static str {
        ["new", "still", "fixed", "unseen"][self as usize]
    }
}

impl Triage {
    /// Groups `sightings`. With an `earlier` triage, each cause has its state, and those that are gone are listed too.
    pub fn new(sightings: &[Sighting], skipped: u64, earlier: Option<&Self>) -> Self {
        let (mut causes, mut by_fingerprint) = (Vec::<Cause>::new(), HashMap::new());
        for (log, cause) in sightings.iter().enumerate().flat_map(|(log, it)| it.causes.iter().map(move |it| (log, it)))
        {
            let at = *by_fingerprint.entry(&cause.fingerprint).or_insert(causes.len());
            causes.extend((at == causes.len()).then(|| Cause { traces: Vec::new(), ..cause.clone() }));
            causes[at].logs.push(log);
            causes[at].traces.extend(cause.traces.iter().cloned());
        }
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.logs.len()));
        let indexes: HashMap<String, usize> = causes.iter().map(|cause| cause.fingerprint.clone()).zip(0..).collect();
        let log = |it: &Sighting| {
            let causes: Vec<usize> = it.causes.iter().map(|cause| indexes[&cause.fingerprint]).collect();
            TriagedLog { name: it.name.clone(), status: it.status, cause: causes.first().copied(), causes }
        };
        let logs = sightings.iter().map(log).collect();
        let mut triage = Self { schema: 1, logs, causes, skipped, unread: 0, fingerprints: FINGERPRINTS };
        earlier.inspect(|earlier| triage.hold_against(earlier, sightings));
        triage
    }

    /// Gives each cause its state, and adds those of `earlier` that are gone. `sightings` are those of this triage.
    fn hold_against(&mut self, earlier: &Self, sightings: &[Sighting]) {
        let open = || earlier.causes.iter().filter(|cause| cause.state != Some(State::Fixed));
        // A triage with the first fingerprints has only the first cause of each log, and so says nothing of the others.
        let shares_log = |cause: &Cause, before: &Cause| {
            let names = || before.logs.iter().filter_map(|&log| Some(&earlier.logs.get(log)?.name));
            let is_tests = |cause: &Cause| cause.title == TEST_TITLE;
            earlier.fingerprints == 0
                && is_tests(cause)
                && is_tests(before)
                && cause.logs.iter().map(|&log| &sightings[log]).any(|log| {
                    names().any(|name| *name == log.name)
                        && log.causes[0].fingerprint != cause.fingerprint
                        && earlier.is_same_cause(before, &log.causes[0])
                })
        };
        for cause in &mut self.causes {
            let is_known = open().any(|before| earlier.is_same_cause(before, cause) || shares_log(cause, before));
            cause.state = Some(if is_known { State::Still } else { State::New });
        }
        let proofs: Vec<&Proof> = sightings.iter().flat_map(|it| &it.proofs).collect();
        let jobs = EarlierJobs::of(earlier.logs.iter().map(|log| log.name.as_str()));
        let now = || sightings.iter().flat_map(|it| &it.causes);
        for gone in open().filter(|before| !now().any(|cause| earlier.is_same_cause(before, cause))) {
            let by_names =
                || gone.logs.iter().filter_map(|&log| Some(Trace::in_file(&earlier.logs.get(log)?.name))).collect();
            let traces: Vec<Trace> = if gone.traces.is_empty() { by_names() } else { gone.traces.clone() };
            let is_fixed = !traces.is_empty() && traces.iter().all(|trace| trace.is_fixed(&proofs, &jobs));
            let state = Some(if is_fixed { State::Fixed } else { State::Unseen });
            self.causes.push(Cause { logs: Vec::new(), state, traces, ..gone.clone() });
        }
    }

    /// The triage that `file` holds, if it is the JSON of one.
    pub fn saved_in(file: &dyn Bytes) -> Option<Self> {
        let json = (file.size() <= limits::DOCUMENT_BYTES).then(|| file.read_range(0..file.size()))?.ok()?;
        let mut triage: Self = serde_json::from_str(&decode(&json)).ok()?;
        triage.causes.iter_mut().for_each(|cause| cause.gist = Some(Gist::of(&cause.summary)));
        Some(triage)
    }

    pub(crate) fn to_json(&self) -> String {
        let causes = self.causes.iter().map(|cause| Cause { gist: None, ..cause.clone() }).collect();
        serde_json::to_string_pretty(&Self { causes, logs: self.logs.clone(), ..*self }).unwrap_or_default() + "\n"
    }

    /// "20 logs: 17 failed, 3 causes".
    pub fn summary(&self) -> String {
        let count = |test: fn(Status) -> bool| self.logs.iter().filter(|log| test(log.status)).count() as u64;
        let in_state = |state: State| self.causes.iter().filter(|cause| cause.state == Some(state)).count() as u64;
        let failed = count(|it| it.is_failure() || it == Status::Canceled);
        let causes = self.causes.len() as u64 - in_state(State::Fixed) - in_state(State::Unseen);
        let mut parts = vec![format!("{} failed", words::number(failed))];
        parts.extend((causes > 0).then(|| words::count(causes, "cause")));
        let others = [
            (in_state(State::New), "new"),
            (in_state(State::Fixed), "fixed"),
            (in_state(State::Unseen), "unseen"),
            (count(|it| it == Status::Unknown), "without a verdict"),
            (count(|it| it == Status::Success), "passed"),
            (self.unread, "more not read"),
        ];
        parts.extend(
            others.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{} {word}", words::number(*count))),
        );
        format!("{}: {}", words::count(self.logs.len() as u64, "log"), parts.join(", "))
    }

    /// Whether our cause `own` is the `later` one. Where our fingerprints are of the first version, the words decide.
    fn is_same_cause(&self, own: &Cause, later: &Cause) -> bool {
        let has_same_words = || match own.gist.as_ref().zip(later.gist.as_ref()) {
            Some((a, b)) if own.title == TEST_TITLE => a.is_same_failure(b),
            Some((a, b)) => a.is_same_cause(b, own.blame),
            None => false,
        };
        own.fingerprint == later.fingerprint || self.fingerprints == 0 && own.title == later.title && has_same_words()
    }
}
