//! Reads many logs, and groups them by cause. Each file stands alone, so that a shell may read them on several threads.

use serde::{Deserialize, Serialize};

use super::explain::{Options, explain};
use super::history::hide_secrets;
use crate::diagnose::UserRules;
use crate::error::Error;
use crate::input::Input;
use crate::log::Log;
use crate::model::{Build, Redaction};
use crate::redact::{Redactor, Secrets};
use crate::share::triage_markdown;
use crate::triage::{Sighting, Triage, is_log};

/// What has been read for a triage so far.
#[derive(Clone, Default)]
pub struct Sightings {
    rules: UserRules,
    /// This is set if the triage is to leave the machine.
    redaction: Option<Redaction>,
    /// The secrets of all the files, if there is a redaction.
    secrets: Secrets,
    pub logs: Vec<Sighting>,
    /// The number of files that were no logs.
    pub skipped: u64,
    /// Why each file that may be a log was not read.
    pub unread: Vec<String>,
}

/// What one input came to.
pub struct Sighted {
    pub build: Result<Build, Error>,
    pub is_log: bool,
    pub sighting: Option<Sighting>,
}

/// A triage that has been redacted.
#[derive(Serialize, Deserialize)]
pub struct SharedTriage {
    pub json: String,
    pub markdown: String,
}

impl Sightings {
    /// For a triage that stays on this machine.
    pub fn new(rules: UserRules) -> Self {
        Self { rules, ..Self::default() }
    }

    /// For a triage that is shared. `outside` are secrets that are known from elsewhere.
    pub fn to_share(rules: UserRules, redaction: Redaction, outside: Secrets) -> Self {
        Self { rules, redaction: Some(redaction), secrets: outside, ..Self::default() }
    }

    /// Reads `input`. What cannot be read is noted among the sightings.
    pub async fn add(&mut self, input: Input, pause: impl AsyncFnMut()) -> Sighted {
        let name = input.name.clone();
        let log = self.read(input, pause).await;
        let is_log = is_log(&name, log.as_ref().map(|log| &log.build));
        let sighting = log.as_ref().ok().filter(|_| is_log).map(Sighting::of);
        match &log {
            _ if !is_log => self.skipped += 1,
            Ok(_) => self.logs.extend(sighting.clone()),
            Err(why) => self.unread.push(format!("{name}: {why}")),
        }
        Sighted { build: log.map(|log| log.build), is_log, sighting }
    }

    /// Gives the triage so far, to hold a later one against, and starts anew. The secrets stay known.
    pub fn take_earlier(&mut self) -> Result<Triage, Error> {
        let triage = self.redacted(None)?.map_or_else(|| self.triage(None), |(triage, _)| triage);
        (self.logs, self.skipped, self.unread) = Default::default();
        Ok(triage)
    }

    /// Adds what another thread has read.
    pub fn join(mut self, later: Self) -> Result<Self, Error> {
        self.secrets.learn_values_of(&later.secrets)?;
        self.logs.extend(later.logs);
        self.skipped += later.skipped;
        self.unread.extend(later.unread);
        Ok(self)
    }

    /// With an `earlier` triage, each cause has its state.
    pub fn triage(&self, earlier: Option<&Triage>) -> Triage {
        Triage { unread: self.unread.len() as u64, ..Triage::new(&self.logs, self.skipped, earlier) }
    }

    /// The triage, redacted. It is `None` unless these sightings were made [to share](Self::to_share).
    pub fn share(&self, earlier: Option<&Triage>) -> Result<Option<SharedTriage>, Error> {
        let shared = |(triage, redactor): (Triage, Redactor)| SharedTriage {
            json: triage.to_json(),
            markdown: triage_markdown(&triage, redactor.notice()),
        };
        Ok(self.redacted(earlier)?.map(shared))
    }

    fn redacted(&self, earlier: Option<&Triage>) -> Result<Option<(Triage, Redactor<'_>)>, Error> {
        let Some(redaction) = &self.redaction else { return Ok(None) };
        let (redactor, mut triage) = (Redactor::new(&self.secrets, redaction)?, self.triage(earlier));
        let of_causes = triage.causes.iter_mut().flat_map(|cause| [&mut cause.title, &mut cause.summary]);
        for text in of_causes.chain(triage.logs.iter_mut().map(|log| &mut log.name)) {
            *text = redactor.text(text);
        }
        Ok(Some((triage, redactor)))
    }

    /// A file that is no log is surveyed too, since it may name a secret all the same.
    async fn read(&mut self, input: Input, mut pause: impl AsyncFnMut()) -> Result<Log, Error> {
        let mut log = explain(input, Options::unhashed(&self.rules), async |_| pause().await).await?;
        if log.received.cause.is_some() {
            log.build = log.shown()?.into_owned();
        }
        if let Some(redaction) = &self.redaction {
            hide_secrets(&mut log, redaction, &mut self.secrets, pause).await?;
        }
        Ok(log)
    }
}
