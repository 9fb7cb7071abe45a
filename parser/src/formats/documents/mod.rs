//! Formats that are one JSON document, held whole.

mod buildbucket;
mod json;
mod metrics;
mod recipe;
mod recipe_result;

use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) use self::json::Document;
use super::Tree;
use crate::error::Error;
use crate::model::Verdict;
use crate::text::Pattern;

/// Whether a text that starts with `head` is a JSON document, rather than a log whose first line looks like one.
pub(crate) fn is_json(head: &[u8]) -> bool {
    static RECIPE: Pattern =
        Pattern::new(r#"^\[\s*\{\s*"(cmd|name|allow_subannotations|abort_on_failure|always_run|cost)""#);
    static OPENS: Pattern = Pattern::new(r#"^(\{\s*["}]|\[\s*[\["{\]]|\[[\d\s,.]*\]\s*$)"#);
    let head = &head[json::start(head)..];
    if !OPENS.regex().is_match(head) {
        return false;
    }
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let (first, rest) = head.split_at(values.byte_offset());
            let is_build = || serde_json::from_slice(first).is_ok_and(|value| buildbucket::is_build(&value));
            rest.trim_ascii().is_empty() || RECIPE.regex().is_match(head) || is_build()
        }
        Some(Err(error)) => error.is_eof() || error.line() > 1 || RECIPE.regex().is_match(head),
        None => false,
    }
}

/// Reads a document into `tree`. `name` is the name of its file.
pub(crate) fn read(document: &Document, name: &str, tree: &mut Tree) -> Result<Verdict, Error> {
    if document.is_array() {
        return recipe::read(document, tree);
    }
    let (values, damage) = document.values();
    let builds: Vec<_> = values.iter().flat_map(buildbucket::builds_in).collect();
    match values.first() {
        None => Err(damage.unwrap_or(Error::Empty)),
        Some(_) if !builds.is_empty() => Ok(buildbucket::read(document, &builds, damage, tree)),
        Some(first) if metrics::read(&first.value, name, tree) => Ok(Verdict::default()),
        Some(first) => Err(Error::OtherJson(describe(&first.value))),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Object(map) if map.is_empty() => "an empty object".into(),
        Value::Object(map) => {
            let keys: Vec<String> =
                map.keys().take(4).map(|key| format!("{:?}", crate::model::words::shorten(key, 30))).collect();
            format!("an object with {}{}", keys.join(", "), if map.len() > 4 { " and more" } else { "" })
        }
        Value::Array(_) => "a list".into(),
        Value::String(_) => "a string".into(),
        _ => "a plain value".into(),
    }
}
