//! A triage as Markdown that fits a chat message.

use super::markdown::{code, escaped};
use crate::model::{Notice, words};
use crate::triage::{Cause, Triage};

/// Chats take 2,000 characters, and this leaves room for the last line.
const LONGEST: usize = 1900;
const NAMED_LOGS: usize = 3;

/// `triage` must have been redacted, and `notice` is the redactor's. The causes that are gone are only counted.
pub(crate) fn triage_markdown(triage: &Triage, notice: Option<Notice>) -> String {
    let line = |cause: &Cause| {
        let names = cause.logs.iter().take(NAMED_LOGS).map(|&log| code(&words::shorten(&triage.logs[log].name, 60)));
        let more = (cause.logs.len() > NAMED_LOGS).then(|| "…".to_string());
        let notes = cause.notes().map(|notes| format!(" ({notes})")).unwrap_or_default();
        let (title, summary) = (escaped(&cause.title), code(&words::shorten(&cause.summary, 140)));
        format!(
            "- **{}× {title}**{notes}: {summary} in {}\n",
            cause.logs.len(),
            names.chain(more).collect::<Vec<_>>().join(", ")
        )
    };
    let (mut text, mut left_out) = (format!("**{}**\n\n", triage.summary()), 0);
    text.extend(notice.map(|notice| format!("_{}_\n\n", notice.text)));
    for line in triage.causes.iter().filter(|cause| !cause.logs.is_empty()).map(line) {
        if left_out == 0 && text.len() + line.len() <= LONGEST {
            text += &line;
        } else {
            left_out += 1;
        }
    }
    text.extend((left_out > 0).then(|| format!("- and {}\n", words::count(left_out, "more cause"))));
    words::defused(&text)
}
