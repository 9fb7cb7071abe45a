//! The `##[word]text` lines that GitHub's and Azure's runners share.

use crate::formats::prelude::*;
use crate::formats::tools::compilers;

/// Splits a line such as `##[word]text` into its word and its text.
pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    match text.strip_prefix("##[") {
        Some(rest) if rest.starts_with("start-action ") => Some((rest.strip_suffix(']')?, "")),
        Some(rest) => rest.split_once(']'),
        None => text.strip_prefix("[command]").map(|command| ("command", command)),
    }
}

/// The value of `key` among a command's `key=value;key=value`.
pub(super) fn property<'a>(properties: &'a str, key: &str) -> &'a str {
    properties.split(';').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')).unwrap_or("")
}

/// Handles the commands that mean the same to both runners. Folds hang under `step`.
pub(super) fn read<'a>(word: &str, text: &'a str, step: Option<Id>, row: &mut RowBody<'a>, cx: &mut Cx) {
    let severity = match word {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        "notice" => Severity::Notice,
        _ => {
            row.role = if word == "command" { Role::Echo } else { Role::Mark };
            let fold = cx.cursor.filter(|&fold| cx.tree.steps()[fold].kind == StepKind::Group);
            match (word, fold) {
                ("group", _) => _ = cx.open_next(step, text, StepKind::Group),
                ("endgroup", Some(fold)) => cx.close(fold, Status::Success),
                _ => {}
            }
            return;
        }
    };
    row.text = text;
    row.flagged = severity == Severity::Error;
    // A message that names a file is annotated by the compilers' reader instead.
    if compilers::parse(text).is_none() {
        cx.annotate(severity, text);
    }
}
