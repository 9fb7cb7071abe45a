//! A triage as Markdown that fits a chat message.

use super::markdown::{code, escaped};
use crate::Error;
use crate::load::Log;
use crate::model::words;
use crate::redact::{Redaction, Redactor, Secrets};
use crate::triage::{Cause, Sighting, Triage};

/// Chats take 2,000 characters, and this leaves room for the last line.
const LONGEST: usize = 1900;
const NAMED_LOGS: usize = 3;

impl Sighting {
    /// Redacts this sighting of `log`, so that it may leave the machine. `secrets` are those of the log, and any others
    /// that are known.
    pub fn redacted(mut self, log: &Log, secrets: &Secrets, choices: &Redaction) -> Result<Self, Error> {
        let redactor = Redactor::new(secrets, choices)?;
        if let Some((cause, finding)) = self.cause.as_mut().zip(log.build.findings.first()) {
            cause.summary = redactor.summary(finding);
        }
        Ok(self)
    }
}

/// The sightings of `triage` must have been [redacted](Sighting::redacted). `secrets` are those of all its logs, since
/// one log may print bare what only another names. An earlier triage may not have been redacted, so the causes that were
/// fixed are only counted.
pub fn triage_markdown(triage: &Triage, secrets: &Secrets, choices: &Redaction) -> Result<String, Error> {
    let redactor = Redactor::new(secrets, choices)?;
    let line = |cause: &Cause| {
        let names = cause
            .logs
            .iter()
            .take(NAMED_LOGS)
            .map(|&log| code(&words::shorten(&redactor.text(&triage.logs[log].name), 60)));
        let more = (cause.logs.len() > NAMED_LOGS).then(|| "…".to_string());
        let notes = cause.notes().map(|notes| format!(" ({notes})")).unwrap_or_default();
        let (title, summary) =
            (escaped(&redactor.text(&cause.title)), code(&words::shorten(&redactor.text(&cause.summary), 140)));
        format!(
            "- **{}× {title}**{notes}: {summary} in {}\n",
            cause.logs.len(),
            names.chain(more).collect::<Vec<_>>().join(", ")
        )
    };
    let (mut text, mut left_out) = (format!("**{}**\n\n", triage.summary()), 0);
    text.extend(redactor.notice().map(|notice| format!("_{}_\n\n", notice.text)));
    for line in triage.causes.iter().filter(|cause| !cause.logs.is_empty()).map(line) {
        if left_out == 0 && text.len() + line.len() <= LONGEST {
            text += &line;
        } else {
            left_out += 1;
        }
    }
    text.extend((left_out > 0).then(|| format!("- and {}\n", words::count(left_out, "more cause"))));
    Ok(text)
}
