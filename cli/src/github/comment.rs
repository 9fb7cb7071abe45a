//! Keeps our one comment on a pull request up to date. Logs and the names of jobs may be a stranger's, so all their
//! text stands in code fences, where it can mention nobody.

use serde_json::{Value, json};
use whyred_parser::internal::{redacted, words};

use super::api::{Repository, text};
use super::checks::{Checks, names_of};
use crate::sharing::{Outgoing, Sharing, secrets_at_hand, secrets_of};

const MARKER: &str = "<!-- whyred -->";
/// GitHub takes 65,536 characters. This leaves room for the last line.
const LONGEST: usize = 65_000;
const MOST_OTHER_JOBS: usize = 50;

/// A pull request that has never been red gets no comment.
pub fn keep_up_to_date(repository: &Repository, pull: u64, checks: &Checks, sharing: &Sharing) -> Result<(), String> {
    let (body, login, comments) = (body(checks, sharing)?, repository.own_login()?, format!("issues/{pull}/comments"));
    let is_ours = |comment: &Value| text(&comment["body"]).starts_with(MARKER) && comment["user"]["login"] == *login;
    match repository.list(&comments, "")?.into_iter().find(is_ours) {
        Some(own) if own["body"] == *body => {}
        Some(own) => repository.send("PATCH", &format!("issues/comments/{}", own["id"]), &json!({"body": body}))?,
        None if checks.failed() > 0 => repository.send("POST", &comments, &json!({"body": body}))?,
        None => {}
    }
    Ok(())
}

fn body(checks: &Checks, sharing: &Sharing) -> Result<String, String> {
    // One job may print bare what only another names.
    let mut logs = checks.causes.iter().flatten().chain(&checks.unexplained);
    let secrets = logs.try_fold(secrets_at_hand(), |known, log| secrets_of(log, &known))?;
    let mut body = format!("{MARKER}\n**{}**\n", checks.summary());
    let redaction = sharing.options().choices.redaction;
    let safe = |names: &str, longest| {
        let names = redacted(names, &secrets, &redaction).map_err(|error| error.to_string())?;
        Ok::<_, String>(words::printable(&words::shorten(&names, longest)))
    };
    let others =
        checks.other_jobs().take(MOST_OTHER_JOBS).map(|line| safe(&line, 200)).collect::<Result<Vec<_>, _>>()?;
    body.extend((!others.is_empty()).then(|| format!("\n{}\n", words::fenced("text", &others.join("\n")))));
    for (logs, told) in checks.causes.iter().zip(0..) {
        let shared = Outgoing::new(&logs[0], sharing, &secrets)?.share()?;
        let jobs = safe(&names_of(logs), 600)?;
        let link =
            if sharing.has_public_base() { format!("[Open in whyred](<{}>)\n", shared.url) } else { String::new() };
        let brief = format!("In {jobs}\n\n{}", shared.brief.unwrap_or_default().trim_end());
        let part = format!("\n{}\n{link}", words::fenced("text", &brief));
        if body.len() + part.len() > LONGEST {
            let untold = words::count((checks.causes.len() - told) as u64, "more cause");
            return Ok(format!("{body}\nAnd {untold}; `whyred pr` shows all.\n"));
        }
        body += &part;
    }
    Ok(body)
}
