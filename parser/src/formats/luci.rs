//! LUCI's `@@@WORD@argument@@@` annotations, which recipe expectations and annotator logs share.

use crate::model::{Details, Field, Link, NamedLog, Status, Step};

/// An annotation's word, and all that follows it.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    let inner = line.strip_prefix("@@@")?.strip_suffix("@@@").filter(|inner| !inner.is_empty())?;
    Some(inner.split_once(['@', ' ']).unwrap_or((inner, "")))
}

/// Applies an annotation that describes a step. False if `word` is none of those.
pub(super) fn apply(word: &str, rest: &str, step: &mut Step) -> bool {
    // There is no escape for `@`: the last argument keeps its own.
    let (label, value) = rest.split_once('@').unwrap_or((rest, ""));
    match word {
        "STEP_FAILURE" | "BUILD_FAILED" => step.status = step.status.worst(Status::Failure),
        "STEP_EXCEPTION" | "BUILD_EXCEPTION" => step.status = step.status.worst(Status::InfraFailure),
        "STEP_WARNINGS" | "BUILD_WARNINGS" if step.status.is_failure() => {}
        "STEP_WARNINGS" | "BUILD_WARNINGS" => step.status = Status::Warning,
        "STEP_TEXT" => append(&mut step.details_mut().text, rest),
        "STEP_SUMMARY_TEXT" => append(&mut step.details_mut().summary, rest),
        "STEP_CLEAR" => step.details_mut().text = None,
        "STEP_SUMMARY_CLEAR" => step.details_mut().summary = None,
        "STEP_LINK" | "link" => step.details_mut().links.push(Link { name: label.into(), url: value.into() }),
        "SOURCE_MANIFEST" => {
            let url = value.split_once('@').map_or(value, |(_hash, url)| url);
            step.details_mut().links.push(Link { name: label.into(), url: url.into() });
        }
        "SET_BUILD_PROPERTY" => set(&mut step.details_mut().properties, label, value),
        "STEP_TRIGGER" => step.details_mut().other.push(Field { name: "trigger".into(), value: rest.into() }),
        "STEP_LOG_LINE" => log(step.details_mut(), label).text.extend([value, "\n"]),
        "STEP_LOG_END" => end_log(step.details_mut(), rest),
        "STEP_LOG_END_PERF" => end_log(step.details_mut(), label),
        _ => return false,
    }
    true
}

/// Sets a property: a later value replaces an earlier one.
pub(super) fn set(fields: &mut Vec<Field>, name: &str, value: &str) {
    match fields.iter_mut().rev().take(1000).find(|field| field.name == name) {
        Some(field) => field.value = value.into(),
        None => fields.push(Field { name: name.into(), value: value.into() }),
    }
}

/// The part of a nested step's name that its parent's does not say.
pub(super) fn title(name: &str, parent: &str) -> Option<String> {
    // Old engines numbered the full name: `go.install (2)` is a child of `go (2)`.
    let unnumbered = parent.rsplit_once(" (").map_or(parent, |(name, _)| name);
    let rest = [parent, unnumbered].into_iter().find_map(|parent| name.strip_prefix(parent)?.strip_prefix('.'))?;
    (!rest.is_empty()).then(|| rest.into())
}

fn append(text: &mut Option<String>, more: &str) {
    match text {
        Some(text) => text.extend(["\n", more]),
        None => *text = Some(more.into()),
    }
}

fn log<'a>(details: &'a mut Details, label: &str) -> &'a mut NamedLog {
    let name = label.replace("&#x2f;", "/");
    let known = details.logs.iter().rev().take(100).position(|log| log.name == name);
    if known.is_none() {
        details.logs.push(NamedLog { name, ..NamedLog::default() });
    }
    let index = details.logs.len() - 1 - known.unwrap_or(0);
    &mut details.logs[index]
}

/// The lines of a log whose label holds `@` were filed under the label's first part; its end has the whole label.
fn end_log(details: &mut Details, label: &str) {
    if let (Some((head, tail)), Some(last)) = (label.split_once('@'), details.logs.last_mut())
        && last.name == head
    {
        let line =
            |line: &str| line.strip_prefix(tail).and_then(|line| line.strip_prefix('@')).unwrap_or(line).to_string();
        last.text = last.text.split_inclusive('\n').map(line).collect();
        last.name = label.replace("&#x2f;", "/");
    }
    log(details, label);
}
