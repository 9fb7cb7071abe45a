//! The rows of a list: logs under their causes, or cases under their recipes.

use serde::{Deserialize, Serialize};
use whyred_parser::Status;
use whyred_parser::internal::{Cause, Triage, words};

use super::sought::has_words;
use crate::protocol::Entry;

/// The word that is shown in place of a status for an entry that cannot be read.
const DAMAGED: &str = "damaged";

#[derive(Clone, Debug, PartialEq)]
pub enum ListItem {
    /// A recipe's name or a kind of log, and how many of its entries are shown.
    Heading(String, u64),
    Cause(Cause),
    /// An entry's index, and what a search found in it.
    Entry(usize, Option<String>),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Order {
    #[default]
    Largest,
    Cause,
    Blame,
    /// The logs are sorted by name, with no headings.
    Name,
}

/// Groups by cause those `entries` that are logs and could be read. The triage's log indexes count only those entries.
pub fn triage(entries: &[Entry], skipped: u64, earlier: Option<&Triage>) -> Triage {
    Triage::new(&entries.iter().filter_map(|entry| entry.sighting.clone()).collect::<Vec<_>>(), skipped, earlier)
}

/// Gives the rows of a list of logs. Only logs and causes that match every word of `filter` are shown.
pub fn of_logs(entries: &[Entry], triage: &Triage, filter: &str, order: Order) -> Vec<ListItem> {
    let row = |&at: &usize| ListItem::Entry(at, None);
    let mut shown: Vec<usize> = (0..entries.len()).collect();
    if order == Order::Name {
        shown.retain(|&at| passes(&entries[at], entries[at].cause(), filter));
        shown.sort_by_key(|&at| &entries[at].name);
        return shown.iter().map(|&at| ListItem::Entry(at, entries[at].cause().map(headline))).collect();
    }
    let readable: Vec<usize> =
        shown.iter().copied().filter(|&at| entries[at].is_log && entries[at].status.is_some()).collect();
    let mut causes: Vec<&Cause> = triage.causes.iter().collect();
    match order {
        Order::Cause => causes.sort_by_key(|cause| (&cause.title, &cause.summary)),
        Order::Blame => causes.sort_by_key(|cause| cause.blame.word().unwrap_or("~")),
        Order::Largest | Order::Name => {}
    }
    let mut rows = Vec::new();
    for cause in causes {
        let logs = cause.logs.iter().map(|&log| readable[log]);
        let logs: Vec<usize> = logs.filter(|&at| passes(&entries[at], Some(cause), filter)).collect();
        if !logs.is_empty() || has_words(&searched(cause), filter) {
            rows.push(ListItem::Cause(cause.clone()));
            rows.extend(logs.iter().map(row));
        }
    }
    shown.retain(|&at| entries[at].cause().is_none() && passes(&entries[at], None, filter));
    let kind = |at: usize| match entries[at].status {
        None => "Cannot be opened",
        Some(Status::Success) => "Passed",
        Some(_) => "No cause found",
    };
    shown.sort_by_key(|&at| kind(at));
    for logs in shown.chunk_by(|&a, &b| kind(a) == kind(b)) {
        rows.push(ListItem::Heading(kind(logs[0]).into(), logs.len() as u64));
        rows.extend(logs.iter().map(row));
    }
    rows
}

/// The cause under which the row at `index` stands.
pub fn cause_above(rows: &[ListItem], index: usize) -> Option<&Cause> {
    match rows.get(..index)?.iter().rfind(|row| !matches!(row, ListItem::Entry(..)))? {
        ListItem::Cause(cause) => Some(cause),
        _ => None,
    }
}

/// Gives the rows of a list of cases. `found` holds the index of each entry that the search matched, and what it found
/// there.
pub fn of_cases(entries: &[Entry], mut found: Vec<(usize, Option<String>)>, filter: &str) -> Vec<ListItem> {
    found.retain(|&(at, _)| entries.get(at).is_some_and(|entry| passes(entry, None, filter)));
    let recipe = |at: usize| split(&entries[at].name).0;
    let mut rows = Vec::new();
    for cases in found.chunk_by(|a, b| recipe(a.0) == recipe(b.0)) {
        let name = Some(recipe(cases[0].0)).filter(|name| !name.is_empty()).unwrap_or("Files");
        rows.push(ListItem::Heading(name.into(), cases.len() as u64));
        rows.extend(cases.iter().cloned().map(|(at, found)| ListItem::Entry(at, found)));
    }
    rows
}

/// The recipe and the case that a path names.
pub fn split(path: &str) -> (&str, &str) {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    (folder.trim_end_matches(".expected"), file.trim_end_matches(".json"))
}

fn headline(cause: &Cause) -> String {
    format!("{}: {}", cause.title, cause.summary)
}

fn searched(cause: &Cause) -> String {
    let state = cause.state.map_or("", |state| state.word());
    format!("{} {} {state}", headline(cause), cause.blame.word().unwrap_or_default())
}

fn passes(entry: &Entry, cause: Option<&Cause>, filter: &str) -> bool {
    let about_cause = cause.map(|cause| format!("{} {}", searched(cause), entry.said)).unwrap_or_default();
    let text = format!("{} {about_cause}", entry.name);
    // A word for a status means the status, even where a name holds that word too.
    let holds = |word: &str| match (word.to_lowercase().as_str(), word.strip_prefix("status:")) {
        (_, Some(name)) => entry.status.map_or(DAMAGED, Status::name) == name,
        ("fail" | "failed" | "failure", _) => entry.status.is_some_and(Status::is_failure),
        ("passed" | "success", _) => entry.status == Some(Status::Success),
        ("infra", _) if entry.status == Some(Status::InfraFailure) => true,
        (word, _) => entry.status.is_some_and(|status| status.word() == word) || has_words(&text, word),
    };
    filter.split_whitespace().all(holds)
}

/// Gives a label such as "12 passed" for each status that occurs, and the filter that shows only those entries.
pub fn counts(entries: &[Entry]) -> Vec<(String, String)> {
    let count = |status: Option<Status>| {
        let count = entries.iter().filter(|entry| entry.status == status).count() as u64;
        let (word, name) = status.map_or((DAMAGED, DAMAGED), |status| (status.word(), status.name()));
        (count > 0).then(|| (format!("{} {word}", words::number(count)), format!("status:{name}")))
    };
    let all = [Status::Success, Status::Failure, Status::InfraFailure, Status::Canceled, Status::Unknown];
    all.into_iter().map(Some).chain([None]).filter_map(count).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn log(name: &str, status: Option<Status>, summary: Option<&str>) -> Entry {
        let cause = |it| json!({"fingerprint": it, "title": "", "summary": it, "blame": "unknown", "logs": []});
        let causes = Vec::from_iter(summary.map(cause));
        let sighting = serde_json::from_value(
            json!({"name": name, "status": status, "causes": causes, "lines": [], "proofs": []}),
        )
        .ok();
        Entry { name: name.into(), index: 0, file: None, is_log: true, status, steps: 0, said: String::new(), sighting }
    }

    fn drawn(filter: &str, order: Order) -> Vec<String> {
        let red = Some(Status::Failure);
        let entries = [
            log("e", None, None),
            log("d", red, Some("disk")),
            log("c", Some(Status::Success), None),
            log("b", red, Some("timeout")),
            log("a", red, Some("timeout")),
        ];
        let text = |row| match row {
            ListItem::Heading(name, _) => name,
            ListItem::Cause(cause) => cause.summary,
            ListItem::Entry(at, _) => entries[at].name.clone(),
        };
        of_logs(&entries, &triage(&entries, 0, None), filter, order).into_iter().map(text).collect()
    }

    #[test]
    fn logs_stand_under_their_causes() {
        assert_eq!(
            drawn("", Order::Largest),
            ["timeout", "b", "a", "disk", "d", "Cannot be opened", "e", "Passed", "c"]
        );
        assert_eq!(drawn("", Order::Cause)[..2], ["disk", "d"]);
        assert_eq!(drawn("", Order::Name), ["a", "b", "c", "d", "e"]);
        assert_eq!(drawn("DISK", Order::Largest), ["disk", "d"]);
    }
}
