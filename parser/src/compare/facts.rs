//! A step as named lists of lines, which is the form in which two are compared.

use std::collections::{BTreeMap, BTreeSet};

use super::{AFTER, BEFORE};
use crate::align::{common, key};
use crate::model::{Build, Details, Edit, Field, Imprint, Sign, Step};

/// The lines of each part, by part and name.
pub(super) type Facts = BTreeMap<(&'static str, String), Vec<String>>;

/// An edit keeps `CONTEXT` unchanged lines around each change, and at most `MOST_LINES` lines in all.
const CONTEXT: usize = 2;
const MOST_LINES: usize = 2000;
/// How many leading arguments name the program, as in `vpython3 -u build.py`. An edit always shows them.
const PROGRAM: usize = 3;

pub(super) fn of_step(build: &Build, step: &Step) -> Facts {
    let mut facts = Facts::new();
    let mut add = |part, name: &str, lines: Vec<String>| facts.entry((part, name.into())).or_default().extend(lines);
    add("status", "", vec![step.status.word().into()]);
    // In a log, a step's details differ from run to run, so only its status is compared.
    let Some(details) = step.details.as_deref().filter(|_| build.is_document()) else { return facts };
    let Details { command, directory, environment, timeout_ms, stdin, infra, summary, text, output, .. } = details;
    for (part, lines) in [("arguments", command), ("output", output)].into_iter().filter(|part| !part.1.is_empty()) {
        add(part, "", lines.clone());
    }
    for (part, text) in [("directory", directory), ("input", stdin), ("summary", summary), ("text", text)] {
        text.iter().for_each(|text| add(part, "", text.split('\n').map(String::from).collect()));
    }
    for (name, value) in environment {
        add("variable", name, vec![value.clone().unwrap_or("(unset)".into())]);
    }
    timeout_ms.iter().for_each(|ms| add("timeout", "", vec![format!("{} s", *ms as f64 / 1000.0)]));
    infra.then(|| add("key", "infra_step", vec!["true".into()]));
    details.links.iter().for_each(|link| add("link", &link.name, vec![link.url.clone()]));
    details.logs.iter().for_each(|log| add("log", &log.name, split(log.url.as_ref().unwrap_or(&log.text))));
    details.properties.iter().for_each(|field| add("property", &field.name, pretty(field)));
    let shared = build.fields.iter().filter(|field| details.shares_context && field.name == "luci_context");
    for field in details.other.iter().chain(shared) {
        let added_paths = field.name.strip_prefix("env_").filter(|end| matches!(*end, "prefixes" | "suffixes"));
        match added_paths.zip(serde_json::from_str::<BTreeMap<String, Vec<String>>>(&field.value).ok()) {
            Some((end, lists)) => {
                lists.into_iter().for_each(|(name, paths)| add("variable", &format!("{name} {end}"), paths))
            }
            None => add("key", &field.name, pretty(field)),
        }
    }
    facts
}

pub(super) fn of_result(build: &Build) -> Facts {
    let reason = build.verdict.reason.iter().map(|reason| (("reason", String::new()), split(reason)));
    let fields = build.fields.iter().filter(|field| field.name != "luci_context");
    let facts = reason.chain(fields.map(|field| (("key", field.name.clone()), pretty(field))));
    facts.filter(|_| build.is_document()).collect()
}

/// Hashes `facts`. Facts that differ only in the white space of their JSON get the same hash.
pub(super) fn content(facts: &Facts) -> u64 {
    facts.iter().fold(0, |sum, (label, lines)| match dense(label.0, lines) {
        Some(json) => key((sum, label, json)),
        None => key((sum, label, lines)),
    })
}

/// Gives the sorted hashes of the step's arguments, or of its other lines if it runs no command.
pub(super) fn traits(facts: &Facts) -> Vec<u64> {
    let runs = facts.contains_key(&("arguments", String::new()));
    let telling = facts.iter().filter(|((part, _), _)| if runs { *part == "arguments" } else { *part != "status" });
    let keys: BTreeSet<u64> =
        telling.flat_map(|(label, lines)| lines.iter().map(move |line| key((label, line)))).collect();
    keys.into_iter().collect()
}

pub(super) fn edits(before: &Facts, after: &Facts) -> Vec<Edit> {
    let labels: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let edit = |label: &(&str, String)| {
        let sides = [before.get(label), after.get(label)];
        let [old, new] = sides.map(|lines| lines.map_or(&[][..], Vec::as_slice));
        (sides[BEFORE] != sides[AFTER]).then(|| Edit {
            part: label.0.into(),
            name: label.1.clone(),
            present: sides.map(|lines| lines.is_some()),
            lines: differing_lines(old, new, if label.0 == "arguments" { PROGRAM } else { 0 }),
            is_white_space: dense(label.0, old).is_some_and(|old| Some(old) == dense(label.0, new)),
        })
    };
    labels.into_iter().filter_map(edit).collect()
}

/// Corrects `edits` by the imprints of the two sides' JSON. The JSON may differ in something that no fact records, or
/// may differ only in its form.
pub(super) fn hold_against_json(edits: &mut Vec<Edit>, before: Imprint, after: Imprint) {
    let is_form_alone = before.meaning == after.meaning;
    if is_form_alone {
        edits.iter_mut().for_each(|edit| edit.is_white_space = true);
    }
    if edits.is_empty() && before != after {
        let part = if is_form_alone { "form" } else { "annotations" };
        let lines = vec![(Sign::Same, "The JSON differs in the order or the spelling of what it holds.".into())];
        edits.push(Edit {
            part: part.into(),
            present: [true; 2],
            lines,
            is_white_space: is_form_alone,
            ..Edit::default()
        });
    }
}

/// Lists the names of a step's links and logs in their order, which its other facts do not record.
pub(super) fn order_of(step: &Step) -> Facts {
    let Some(details) = &step.details else { return Facts::new() };
    let links = details.links.iter().map(|link| link.name.clone()).collect();
    let logs = details.logs.iter().map(|log| log.name.clone()).collect();
    Facts::from([(("order", "links".into()), links), (("order", "logs".into()), logs)])
}

/// Gives the changed lines with some context. The first `leading` lines are kept, however far they are from a change.
fn differing_lines(old: &[String], new: &[String], leading: usize) -> Vec<(Sign, String)> {
    let keys = |lines: &[String]| lines.iter().map(key).collect::<Vec<_>>();
    let (mut all, mut next) = (Vec::new(), (0, 0));
    for (in_old, in_new) in common(&keys(old), &keys(new)).into_iter().chain([(old.len(), new.len())]) {
        all.extend(old[next.0..in_old].iter().map(|line| (Sign::Removed, line)));
        all.extend(new[next.1..in_new].iter().map(|line| (Sign::Added, line)));
        all.extend(new.get(in_new).map(|line| (Sign::Same, line)));
        next = (in_old + 1, in_new + 1);
    }
    let mut lines = Vec::new();
    for (at, &(sign, line)) in all.iter().enumerate() {
        let near = &all[at.saturating_sub(CONTEXT)..all.len().min(at + CONTEXT + 1)];
        if lines.len() < MOST_LINES && (at < leading || near.iter().any(|line| line.0 != Sign::Same)) {
            lines.push((sign, line.clone()));
        } else if lines.last().is_none_or(|last| last.0 != Sign::Gap) {
            lines.push((Sign::Gap, String::new()));
        }
    }
    lines
}

fn split(text: &str) -> Vec<String> {
    text.split_terminator('\n').map(String::from).collect()
}

/// Spreads a JSON value over lines. Trailing commas are dropped, so that a new item does not change its neighbour.
fn pretty(field: &Field) -> Vec<String> {
    let value = serde_json::from_str::<serde_json::Value>(&field.value).map(|value| format!("{value:#}"));
    value.as_ref().unwrap_or(&field.value).lines().map(|line| line.trim_end_matches(',').into()).collect()
}

/// Gives the text of a step's named log without the white space between its tokens, if that log is JSON.
fn dense(part: &str, lines: &[String]) -> Option<Vec<u8>> {
    lines.first().filter(|first| part == "log" && first.trim_start().starts_with(['{', '[']))?;
    let text = lines.join("\n");
    serde_json::from_str::<serde::de::IgnoredAny>(&text).ok()?;
    let (mut quoted, mut escaped) = (false, false);
    let counts = |byte: &u8| {
        quoted ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        quoted || !byte.is_ascii_whitespace()
    };
    Some(text.bytes().filter(counts).collect())
}
