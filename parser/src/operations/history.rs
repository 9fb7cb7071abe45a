//! Reads many runs of a job into a history. Each file stands alone, so that a shell may read them on several threads.

use serde::{Deserialize, Serialize};

use super::explain::{Options, explain};
use super::share::survey;
use crate::diagnose::UserRules;
use crate::error::Error;
use crate::history::{Collection, History, Observation};
use crate::input::{NamedFile, builds_in};
use crate::log::Log;
use crate::model::{Redaction, Status};
use crate::redact::{Redactor, Secrets};
use crate::share::history_markdown;
use crate::triage::is_log;

/// How the files of a history are read.
#[derive(Clone, Default)]
pub struct RunReader {
    pub rules: UserRules,
    /// This is set if the history is to leave the machine.
    pub redaction: Option<Redaction>,
}

/// What one file holds. It can be given to another thread.
#[derive(Default)]
pub struct ReadRuns {
    /// Each has its path, from which its run is told.
    observations: Vec<(String, Observation)>,
    stored: Option<(String, Vec<u8>)>,
    secrets: Secrets,
    unread: Vec<String>,
}

/// The files that have been read so far.
#[derive(Default)]
pub struct Runs {
    collection: Collection,
    secrets: Secrets,
    /// Why each file that may be a run was not read.
    pub unread: Vec<String>,
}

/// A history that has been redacted.
#[derive(Serialize, Deserialize)]
pub struct SharedHistory {
    pub json: String,
    pub markdown: String,
}

impl RunReader {
    /// Reads the logs and the reports in `file`, or the stored history that it is.
    pub async fn read(&self, (name, file): NamedFile, mut pause: impl AsyncFnMut()) -> ReadRuns {
        let mut read = ReadRuns::default();
        if History::is_stored_in(&*file) {
            match file.read_range(0..file.size().min(crate::limits::HISTORY_BYTES + 1)) {
                Ok(json) => read.stored = Some((name, json)),
                Err(error) => read.unread.push(format!("{name}: {error}")),
            }
            return read;
        }
        let inputs = builds_in((name.clone(), file));
        let is_archive = inputs.len() > 1;
        for input in inputs {
            let inner = input.name.strip_prefix(&name).unwrap_or(&input.name).trim_start_matches('/');
            let path = if is_archive { format!("{name}/{inner}") } else { name.clone() };
            let options = Options { lists_all_tests: true, ..Options::unhashed(&self.rules) };
            let name = input.name.clone();
            let mut log = explain(input, options, async |_| pause().await).await;
            if let (Ok(own), Some(redaction)) = (&mut log, &self.redaction)
                && let Err(error) = hide_secrets(own, redaction, &mut read.secrets, &mut pause).await
            {
                log = Err(error);
            }
            match (is_log(&name, log.as_ref().map(|log| &log.build)), log) {
                (false, _) => {}
                (true, Ok(log)) => read.observations.push((path, Observation::of(&log))),
                (true, Err(error)) => read.unread.push(format!("{name}: {error}")),
            }
        }
        read
    }
}

impl ReadRuns {
    /// The host has told how the job ended, which overrules its log, and perhaps what it is called.
    pub fn conclude(&mut self, status: Status, name: Option<&str>) {
        for job in self.observations.iter_mut().flat_map(|(_, observation)| &mut observation.jobs) {
            job.conclude(status);
            job.name = name.map(String::from).or(job.name.take());
        }
    }
}

/// Adds the secrets of `log` to the `known` ones. Those in its reasons go now, since only their own rows tell of some.
pub(super) async fn hide_secrets(
    log: &mut Log,
    redaction: &Redaction,
    known: &mut Secrets,
    pause: impl AsyncFnMut(),
) -> Result<(), Error> {
    let own = survey(log, &Secrets::default(), pause).await?;
    known.learn_values_of(&own)?;
    let redactor = Redactor::new(&own, redaction)?;
    for finding in &mut log.build.findings {
        finding.summary = redactor.summary(finding);
    }
    for group in log.build.tests.iter_mut().flat_map(|tests| &mut tests.groups) {
        group.summary = redactor.quotation(&group.summary, &group.text);
    }
    Ok(())
}

impl Runs {
    /// `outside` are secrets that are known from elsewhere.
    pub fn new(outside: Secrets) -> Self {
        Self { secrets: outside, ..Self::default() }
    }

    /// A stored history that cannot be read is an error, since going on without it would lose its runs.
    pub fn add(&mut self, read: ReadRuns) -> Result<(), String> {
        self.secrets.learn_values_of(&read.secrets).map_err(|error| error.to_string())?;
        self.unread.extend(read.unread);
        read.observations.into_iter().for_each(|(path, observation)| self.collection.add(path, observation));
        let Some((name, json)) = read.stored else { return Ok(()) };
        self.collection.history.add_stored(&json).map_err(|why| format!("{name}: {why}"))
    }

    pub fn history(&self) -> History {
        self.collection.history()
    }

    /// The files must have been read with this `redaction`.
    pub fn share(&self, redaction: &Redaction) -> Result<SharedHistory, Error> {
        let (mut history, redactor) = (self.history(), Redactor::new(&self.secrets, redaction)?);
        history.redact(&redactor);
        let overview = history.overview();
        Ok(SharedHistory {
            markdown: history_markdown(&overview, redactor.notice()),
            json: history.into_json(&overview),
        })
    }
}

/// Reads all of `files` as a baseline.
pub(super) async fn read_history(
    files: &[NamedFile],
    rules: UserRules,
    mut pause: impl AsyncFnMut(u64),
) -> Result<History, String> {
    let (reader, mut runs) = (RunReader { rules, redaction: None }, Runs::default());
    for (file, done) in files.iter().zip(0..) {
        runs.add(reader.read(file.clone(), async || pause(done).await).await)?;
    }
    Some(runs.history()).filter(|history| !history.is_empty()).ok_or("it holds no run".into())
}
