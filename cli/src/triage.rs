//! `whyred triage`: reads many logs on every core, and groups them by cause.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use whyred_parser::Error;
use whyred_parser::internal::{
    Input, Log, Redaction, Secrets, Sighting, Triage, limits, load_now, triage_markdown, words,
};

use crate::console::{Console, tell};
use crate::files::{self, Files};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::{arguments, sharing, terminal};

/// What one build came to: a sighting, a complaint, or nothing if it is no log.
type Outcome = Option<Result<Sighting, String>>;

struct Reader {
    rules: Rules,
    /// What to redact besides secrets. It is `None` if the triage stays on this machine, and is not redacted.
    redaction: Option<Redaction>,
    /// The secrets of all the logs so far, if there is a redaction.
    secrets: Mutex<Secrets>,
}

/// The triage in the form that was asked for.
pub fn report(asked: &arguments::Triage, console: &mut Console) -> Result<String, String> {
    let redaction = asked.markdown.then(|| asked.redacting.choices());
    let reader = Reader { rules: Rules::read(asked.rules.as_deref())?, redaction, secrets: Mutex::default() };
    if let Some(name) = &reader.rules.found {
        tell(&format!("the rules in {name} are used"));
    }
    let earlier = asked.since.as_deref().map(|path| reader.earlier(path, console)).transpose()?;
    let triage = reader.triage(&asked.paths, earlier.as_ref(), console)?;
    match &reader.redaction {
        Some(choices) => triage_markdown(&triage, &reader.secrets(), choices).map_err(|error| error.to_string()),
        None if asked.json => Ok(triage.to_json()),
        None => Ok(terminal::triage::render(&triage)),
    }
}

impl Reader {
    fn earlier(&self, path: &Path, console: &mut Console) -> Result<Triage, String> {
        let may_be_report = fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= limits::DOCUMENT_BYTES);
        let report = may_be_report.then(|| Triage::from_json(&fs::read(path).ok()?)).flatten();
        report.map_or_else(|| self.triage(&[path.into()], None, console), Ok)
    }

    fn triage(&self, paths: &[PathBuf], earlier: Option<&Triage>, console: &mut Console) -> Result<Triage, String> {
        let mut found = Vec::new();
        for path in paths {
            found.extend(files::at(path)?);
        }
        let mut seen = HashSet::new();
        found.retain(|file| seen.insert(fs::canonicalize(&file.path).unwrap_or(file.path.clone())));
        if found.len() > limits::FILES {
            return Err(format!("there are more than {}", words::count(limits::FILES as u64, "file")));
        }
        let progress = Mutex::new((Progress::of_files(), 0));
        let read = |file: &files::Found| {
            let outcomes = self.read_all(vec![file.opened()]);
            if let Ok((bar, done)) = progress.lock().as_deref_mut() {
                *done += 1;
                bar.show((*done, found.len() as u64));
            }
            outcomes
        };
        let outcomes: Vec<Outcome> = found.par_iter().with_max_len(1).flat_map_iter(read).collect();
        drop(progress);
        let skipped = outcomes.iter().filter(|outcome| outcome.is_none()).count() as u64;
        let unread = outcomes.iter().flatten().filter(|outcome| outcome.is_err()).count() as u64;
        let sightings: Vec<Sighting> =
            outcomes.into_iter().flatten().filter_map(|it| it.map_err(|why| console.complain(&why)).ok()).collect();
        if sightings.is_empty() {
            let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
            return Err(format!("there is no log in {}", names.join(", ")));
        }
        Ok(Triage { unread, ..Triage::new(&sightings, skipped, earlier) })
    }

    fn read_all(&self, files: Files) -> Vec<Outcome> {
        match files::inputs(files) {
            Ok(inputs) => inputs.into_iter().map(|input| self.read(input)).collect(),
            Err(complaint) => vec![Some(Err(complaint))],
        }
    }

    fn read(&self, input: Input) -> Outcome {
        let name = input.name.clone();
        let log = load_now(input, self.rules.options());
        let sighting = Sighting::of(&name, log.as_ref().map(|log| &log.build));
        let with_name = |why: String| format!("{name}: {why}");
        let (Ok(log), Some(choices)) = (&log, &self.redaction) else { return Some(sighting?.map_err(with_name)) };
        // A file that is no log is passed over, but only after this, since it may name a secret all the same.
        let own_secrets = match self.learn_secrets(log) {
            Ok(secrets) => secrets,
            Err(error) => return Some(Err(with_name(error.to_string()))),
        };
        let redact = |it: Sighting| it.redacted(log, &own_secrets, choices).map_err(|error| error.to_string());
        Some(sighting?.and_then(redact).map_err(with_name))
    }

    /// Gives the secrets of `log`, and adds them to those of all the logs.
    fn learn_secrets(&self, log: &Log) -> Result<Secrets, Error> {
        let own = sharing::secrets(&[&log.text])?;
        self.secrets().learn_values_of(&own)?;
        Ok(own)
    }

    fn secrets(&self) -> MutexGuard<'_, Secrets> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
