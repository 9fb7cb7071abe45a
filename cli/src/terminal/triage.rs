//! A triage as text for a terminal.

use whyred_parser::Status;
use whyred_parser::internal::words::{self, printable};
use whyred_parser::internal::{Cause, Triage};

use super::{BOLD, DIM};

/// No more than this many logs are named under one heading.
const NAMED_LOGS: usize = 5;

pub fn render(triage: &Triage) -> String {
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", triage.summary())];
    let skipped = words::count(triage.skipped, "other file");
    lines.extend((triage.skipped > 0).then(|| format!("  {DIM}{skipped} passed over{DIM:#}")));
    for cause in &triage.causes {
        lines.extend([String::new(), heading(cause)]);
        lines.extend(names(cause.logs.iter().map(|&log| triage.logs[log].name.as_str()).collect()));
    }
    let unexplained = triage.logs.iter().filter(|log| log.cause.is_none() && log.status != Status::Success);
    let unexplained = names(unexplained.map(|log| log.name.as_str()).collect());
    if !unexplained.is_empty() {
        lines.push(format!("\n{BOLD}No cause was found in{BOLD:#}"));
        lines.extend(unexplained);
    }
    lines.join("\n") + "\n"
}

fn heading(cause: &Cause) -> String {
    let notes = cause.notes().map(|notes| format!(" {DIM}({notes}){DIM:#}")).unwrap_or_default();
    let (title, summary) = (printable(&cause.title), printable(&words::shorten(&cause.summary, 160)));
    format!("{BOLD}{:>4}× {title}:{BOLD:#} {summary}{notes}", cause.logs.len())
}

fn names(names: Vec<&str>) -> Vec<String> {
    let more = (names.len() > NAMED_LOGS).then(|| format!("and {} more in --json", names.len() - NAMED_LOGS));
    names
        .into_iter()
        .take(NAMED_LOGS)
        .map(printable)
        .chain(more)
        .map(|name| format!("      {DIM}{name}{DIM:#}"))
        .collect()
}
