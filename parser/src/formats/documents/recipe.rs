//! LUCI recipe expectations: the steps of one simulated run, and usually its result.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::json::{self, Document, Located, text_of};
use super::{describe, recipe_result};
use crate::error::Error;
use crate::formats::prelude::*;
use crate::formats::{Tree, luci};
use crate::model::{Field, Verdict};

/// What nesting needs to know of a step.
struct Entry {
    id: Id,
    /// The step's `STEP_NEST_LEVEL`, or 0 if it has none.
    level: usize,
    has_annotations: bool,
    has_command: bool,
}

pub(super) fn read(document: &Document, tree: &mut Tree) -> Result<Verdict, Error> {
    let (mut entries, mut result) = (Vec::new(), None);
    let damage = document.elements(|Located { value, bytes }| {
        let Some(name) = value["name"].as_str().map(String::from).filter(|_| !entries.is_empty() || is_step(&value))
        else {
            return Err(Error::OtherJson(format!("a list with {}", describe(&value))));
        };
        let Value::Object(object) = value else { return Ok(()) };
        tree.place = document.place(bytes.start);
        let is_result = name == "$result" || name == "$final_result";
        tree.build.imprints.add(&name, &object, is_result);
        if is_result {
            tree.assign(None);
            result = Some(object);
        } else {
            let id = tree.add(None, "", StepKind::Work);
            tree.assign(Some(id));
            let step = tree.step(id);
            (step.name, step.status, step.last) = (name, Status::Success, document.place(bytes.end - 1));
            entries.push(read_step(id, object, step));
        }
        Ok(())
    });
    match &damage {
        Err(error) if entries.is_empty() && result.is_none() => return Err(error.clone()),
        Err(Error::OtherJson(_)) => {
            tree.notice(NoticeKind::Damaged, "An entry has no name. What stands before it is shown.")
        }
        Err(error) => json::notice_damage(error, tree),
        Ok(()) => {}
    }
    tree.saw_format("recipe");
    nest(&mut entries, result.as_ref().is_some_and(recipe_result::is_old), tree);
    share_boilerplate(&entries, tree);
    let verdict = match result {
        Some(result) => recipe_result::read(result, &mut tree.build.fields),
        None if damage.is_err() => Verdict::default(),
        None if entries.is_empty() => Verdict { status: Status::Success, inferred: true, ..Verdict::default() },
        None => Verdict { status: tree.outcome(None, entries[0].id), inferred: true, ..Verdict::default() },
    };
    Ok(Verdict { expected: verdict.status != Status::Unknown, ..verdict })
}

/// Whether `value` looks like a recipe's step. A test may filter out every key but `name`. Other lists of named objects
/// have further keys, but none of a step's.
fn is_step(value: &Value) -> bool {
    const KEYS: [&str; 9] =
        ["cmd", "~followup_annotations", "env", "cwd", "infra_step", "luci_context", "timeout", "stdin", "cost"];
    let alone = value.as_object().is_some_and(|object| object.len() == 1);
    alone
        || KEYS.iter().any(|key| value.get(key).is_some())
        || value["name"].as_str().is_some_and(|name| name.starts_with('$'))
}

fn read_step(id: Id, object: Map<String, Value>, step: &mut Step) -> Entry {
    let mut entry = Entry { id, level: 0, has_annotations: false, has_command: true };
    for (key, value) in object {
        let details = step.details_mut();
        match (key.as_str(), value) {
            ("name", _) => {}
            ("cmd", Value::Array(words)) => {
                entry.has_command = !words.is_empty();
                details.command = words.into_iter().map(text_of).collect();
            }
            ("cwd", Value::String(path)) => details.directory = Some(path),
            ("stdin", Value::String(text)) => details.stdin = Some(text),
            ("infra_step", Value::Bool(infra)) => details.infra = infra,
            ("timeout", Value::Number(seconds)) => {
                details.timeout_ms = seconds.as_f64().map(|seconds| (seconds * 1000.0) as u64)
            }
            ("env", Value::Object(variables)) => {
                let variable = |(name, value): (String, Value)| (name, (!value.is_null()).then(|| text_of(value)));
                details.environment = variables.into_iter().map(variable).collect();
            }
            ("~followup_annotations", Value::Array(items)) => {
                entry.has_annotations = true;
                entry.level = annotate(items.into_iter().map(text_of).collect(), step);
            }
            (_, value) => details.other.push(Field { name: key, value: value.to_string() }),
        }
    }
    entry
}

/// Applies a step's annotations, and gives its nesting level.
fn annotate(items: Vec<String>, step: &mut Step) -> usize {
    let mut level = 0;
    let mut items = items.into_iter();
    while let Some(mut item) = items.next() {
        // Old engines spread text with line breaks over several items.
        while item.starts_with("@@@STEP_") && !item.ends_with("@@@") {
            let Some(more) = items.next() else { break };
            item.extend(["\n", &more]);
        }
        match luci::split(&item) {
            Some(("STEP_NEST_LEVEL", number)) => level = number.parse().unwrap_or(0),
            Some((word, rest)) if luci::apply(word, rest, step) => {}
            _ => step.details_mut().output.push(item),
        }
    }
    level
}

/// Gives each step its parent. Neither the dots in a name nor the level alone tells it; `docs/recipes.md` has the rule.
fn nest(entries: &mut [Entry], is_old: bool, tree: &mut Tree) {
    let mut by_name = HashMap::<String, usize>::default();
    // This is a stack of earlier steps by rising level. Each is the latest of its level, with no shallower step after
    // it.
    let mut nearest = Vec::<usize>::new();
    for at in 0..entries.len() {
        let name = tree.steps()[entries[at].id].name.clone();
        let named: Vec<usize> =
            name.match_indices('.').take(500).filter_map(|(dot, _)| by_name.get(&name[..dot]).copied()).collect();
        if !is_old && !entries[at].has_annotations {
            let parents = named.iter().map(|&earlier| &entries[earlier]).filter(|earlier| !earlier.has_command);
            entries[at].level = parents.map(|parent| parent.level.saturating_add(1)).max().unwrap_or(0);
        }
        let level = entries[at].level;
        while nearest.pop_if(|earlier| entries[*earlier].level >= level).is_some() {}
        let parent = if is_old || !name.contains('.') {
            nearest.last().copied()
        } else {
            named
                .into_iter()
                .filter(|&earlier| entries[earlier].level < level)
                .max_by_key(|&earlier| entries[earlier].level)
        };
        if let Some(parent) = parent.map(|parent| entries[parent].id) {
            tree.set_parent(entries[at].id, Some(parent));
            tree.step(entries[at].id).title = luci::title(&name, &tree.steps()[parent].name);
        }
        nearest.push(at);
        by_name.insert(name, at);
    }
}

/// Moves the commonest `luci_context` from the steps to the build, if most commands have it.
fn share_boilerplate(entries: &[Entry], tree: &mut Tree) {
    let is_context = |field: &Field| field.name == "luci_context";
    let contexts = entries
        .iter()
        .filter_map(|entry| tree.steps()[entry.id].details.as_ref()?.other.iter().find(|field| is_context(field)));
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    contexts.for_each(|field| *counts.entry(&field.value).or_default() += 1);
    let commands = entries.iter().filter(|entry| entry.has_command).count();
    let commonest =
        counts.into_iter().max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 1 && count * 2 > commands);
    let Some(value) = commonest.map(|(value, _)| value.to_string()) else { return };
    for entry in entries {
        let details = tree.step(entry.id).details_mut();
        let shared = details.other.extract_if(.., |field| is_context(field) && field.value == value);
        details.shares_context = shared.count() > 0;
    }
    tree.build.fields.insert(0, Field { name: "luci_context".into(), value });
}
