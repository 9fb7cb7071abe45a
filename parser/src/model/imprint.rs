//! Hashes of an expectation's JSON. They are never stored, so the hash function may change.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Imprints {
    /// The imprint of each step, by its name. It leaves out the name and the level, which change when the parent does.
    pub steps: HashMap<String, Imprint>,
    pub result: Imprint,
    /// This is the hash of the whole file.
    pub all: Imprint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Imprint {
    /// This hash ignores form: it is the same for `1` and `1.0`, and with or without a key whose value is `null`.
    pub meaning: u64,
    pub form: u64,
}

impl Imprints {
    pub fn add(&mut self, name: &str, object: &Map<String, Value>, is_result: bool) {
        let mut own = object.clone();
        own.remove("name");
        if let Some(Value::Array(annotations)) = own.get_mut("~followup_annotations") {
            annotations.retain(|item| !item.as_str().is_some_and(|text| text.starts_with("@@@STEP_NEST_LEVEL@")));
        }
        own.retain(|key, value| {
            key != "~followup_annotations" || value.as_array().is_none_or(|items| !items.is_empty())
        });
        self.all.add(object);
        if is_result { self.result.add(&own) } else { self.steps.entry(name.into()).or_default().add(&own) }
    }
}

impl Imprint {
    fn add(&mut self, object: &Map<String, Value>) {
        for (sum, is_exact) in [(&mut self.meaning, false), (&mut self.form, true)] {
            let mut hasher = DefaultHasher::new();
            sum.hash(&mut hasher);
            hash_object(object, is_exact, &mut hasher);
            *sum = hasher.finish();
        }
    }
}

fn hash_object(object: &Map<String, Value>, is_exact: bool, hasher: &mut DefaultHasher) {
    let mut entries: Vec<_> = object.iter().filter(|(_, value)| is_exact || !value.is_null()).collect();
    entries.sort_by_key(|(key, _)| *key);
    ('{', entries.len()).hash(hasher);
    for (key, value) in entries {
        key.hash(hasher);
        // A variable whose value is `null` is unset, which is not the same as leaving it alone.
        hash_value(value, is_exact || key == "env", hasher);
    }
}

fn hash_value(value: &Value, is_exact: bool, hasher: &mut DefaultHasher) {
    match value {
        Value::Object(object) => hash_object(object, is_exact, hasher),
        Value::Array(items) => {
            ('[', items.len()).hash(hasher);
            items.iter().for_each(|item| hash_value(item, is_exact, hasher));
        }
        Value::Number(number) if !is_exact => number.to_string().trim_end_matches(".0").hash(hasher),
        Value::String(text) => ('"', text).hash(hasher),
        other => other.to_string().hash(hasher),
    }
}
