//! A recipe as a script: each step's command on one line, after what changes around it.

mod helpers;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::{Build, Details, Status};

/// A step without a directory of its own runs here.
const START: &str = "[START_DIR]";

/// What the script says of one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptLine {
    pub step: usize,
    /// These lines of `cd`, `export`, `unset` and `inherit` say what differs from the command before.
    pub changes: Vec<String>,
    /// The step's command, with a common helper rewritten as what it does. It is empty if the step runs nothing.
    pub command: String,
    /// How the step ended, as in `✗ failed`. It is empty if it passed.
    pub outcome: String,
    /// The lines of its standard input. JSON has a line for each value.
    pub input: Vec<String>,
}

/// A line for each step, with each parent's children right after it.
pub fn script(build: &Build) -> Vec<ScriptLine> {
    let (mut directory, mut variables) = (START, BTreeMap::new());
    let mut lines = Vec::new();
    for step in in_tree_order(build) {
        let status = Some(build.steps[step].status).filter(|&status| status != Status::Success);
        let outcome = status.map(|status| format!("{} {}", status.sign(), status.word())).unwrap_or_default();
        let mut line = ScriptLine { step, outcome, ..ScriptLine::default() };
        if let Some(details) = build.steps[step].details.as_deref().filter(|details| !details.command.is_empty()) {
            let here = details.directory.as_deref().unwrap_or(START);
            if std::mem::replace(&mut directory, here) != here {
                line.changes.push(format!("cd {}", quoted(here)));
            }
            let earlier = std::mem::replace(&mut variables, variables_of(details));
            line.changes.extend(changed_variables(&earlier, &variables));
            line.command = helpers::readable(&details.command).unwrap_or_else(|| joined(&details.command));
            line.input = details.stdin.as_deref().map(input_lines).unwrap_or_default();
        }
        lines.push(line);
    }
    lines
}

impl ScriptLine {
    /// All that a page can show of the step, which is what a search looks through.
    pub fn texts(&self, build: &Build) -> Vec<String> {
        let step = &build.steps[self.step];
        let details =
            step.details.iter().flat_map(|details| details.texts().into_iter().chain([details.command.join(" ")]));
        [&step.name, &self.command]
            .into_iter()
            .chain(&self.changes)
            .chain(&self.input)
            .cloned()
            .chain(details)
            .collect()
    }
}

/// Orders the steps depth first, since steps that ran concurrently are interleaved in the file.
fn in_tree_order(build: &Build) -> Vec<usize> {
    let mut order: Vec<usize> = (0..build.steps.len()).collect();
    order.sort_by_cached_key(|&step| build.path(step));
    order
}

/// Gives the step's variables, with `None` for one that is unset. Added paths go before or after the variable's value,
/// or its `$NAME` if the step sets none.
fn variables_of(details: &Details) -> BTreeMap<String, Option<String>> {
    let mut variables: BTreeMap<_, _> = details.environment.iter().cloned().collect();
    for field in details.other.iter().filter(|field| matches!(field.name.as_str(), "env_prefixes" | "env_suffixes")) {
        for (name, paths) in serde_json::from_str::<BTreeMap<String, Vec<String>>>(&field.value).unwrap_or_default() {
            let own = Vec::from_iter(variables.remove(&name).unwrap_or(Some(format!("${name}"))));
            let parts = if field.name == "env_prefixes" { [paths, own] } else { [own, paths] };
            variables.insert(name, Some(parts.concat().join(":")));
        }
    }
    variables
}

fn changed_variables(
    earlier: &BTreeMap<String, Option<String>>,
    now: &BTreeMap<String, Option<String>>,
) -> Vec<String> {
    let changed = || now.iter().filter(|&(name, value)| earlier.get(name) != Some(value));
    let naming = |word: &str, names: Vec<&str>| (!names.is_empty()).then(|| format!("{word} {}", names.join(" ")));
    // A step that says nothing of a variable gets the machine's own value.
    let inherited = naming("inherit", earlier.keys().filter(|it| !now.contains_key(*it)).map(String::as_str).collect());
    let unset = naming("unset", changed().filter(|it| it.1.is_none()).map(|it| it.0.as_str()).collect());
    let set = changed().filter_map(|(name, value)| Some(format!("export {name}={}", quoted(value.as_ref()?))));
    inherited.into_iter().chain(unset).chain(set).collect()
}

/// `text` with its line breaks, tabs and other control characters spelled out, as in `\n`.
fn escaped(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().collect() } else { String::from(c) }).collect()
}

fn input_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    match serde_json::from_str::<Value>(text) {
        Ok(value) if value.is_object() || value.is_array() => flatten(&value, "", &mut lines),
        _ => lines.extend(text.lines().map(escaped)),
    }
    lines
}

/// Adds a line such as `jobs.0.project: fuchsia` for each value in the JSON. The only item of a list needs no number.
fn flatten(value: &Value, path: &str, lines: &mut Vec<String>) {
    let below = |key: &dyn ToString| [path, if path.is_empty() { "" } else { "." }, &key.to_string()].concat();
    match value {
        Value::Object(object) if !object.is_empty() => {
            object.iter().for_each(|(key, it)| flatten(it, &below(key), lines))
        }
        Value::Array(items) if items.len() == 1 => flatten(&items[0], path, lines),
        Value::Array(items) if !items.is_empty() => {
            (0..).zip(items).for_each(|(at, it)| flatten(it, &below(&at), lines))
        }
        Value::String(text) => lines.push(format!("{path}: {}", escaped(text))),
        other => lines.push(format!("{path}: {other}")),
    }
}

fn joined(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Quotes a word that has spaces, to show where it begins and ends. The result is for reading, and is not safe for a
/// shell.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && !word.contains(char::is_whitespace);
    if is_plain { word.into() } else { format!("'{}'", escaped(word)) }
}
