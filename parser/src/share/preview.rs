//! Lists all that an opened link holds, so that its sender can check it. What has no line of its own here is listed at
//! the end, so a field that is added to a link cannot be left out of its preview.

use serde::Serialize;
use serde_json::Value;

use super::{Digest, DigestRow};
use crate::model::{Comparison, words};

pub(super) fn of_digest(digest: &Digest) -> String {
    let (build, headline) = (&digest.build, digest.build.headline());
    let mut lines = vec![
        format!("{} {}", headline.outcome, headline.qualifiers.join(", ")),
        format!("{}, {}", build.source.name, words::size(build.source.bytes)),
    ];
    lines.extend(build.news().map(String::from));
    lines.extend(build.provenance());
    lines.extend(digest.note.clone());
    lines.extend(build.notices.iter().map(|notice| notice.text.clone()));
    for finding in &build.findings {
        lines.push(format!("{}: {}", finding.label(), finding.summary));
        lines.extend(finding.advice.iter().chain(&finding.link).map(|advice| format!("  {advice}")));
    }
    lines.push(String::new());
    lines.extend(digest.rows.iter().map(|row| {
        if let DigestRow::Text(row) = row { format!("{:>5}  {}", row.place.line, row.text) } else { "    …".into() }
    }));
    for step in &build.steps {
        let indent = "  ".repeat(step.depth);
        lines.push(format!("{indent}{}: {} {}", step.title(), step.status.word(), step.note.as_deref().unwrap_or("")));
        let details = step.details.iter().flat_map(|details| details.texts());
        lines.extend(details.map(|text| format!("{indent}    {}", text.trim_end())));
    }
    lines.extend(build.fields.iter().map(|field| format!("{}: {}", field.name, field.value)));
    with_the_rest(lines.join("\n"), digest)
}

pub(super) fn of_comparison(comparison: &Comparison) -> String {
    with_the_rest(comparison.texts().join("\n"), comparison)
}

/// Every distinct string in `json`, apart from its keys.
pub(crate) fn strings_in(json: &Value) -> Vec<String> {
    let (mut strings, mut seen, mut waiting) = (Vec::new(), foldhash::HashSet::default(), vec![json]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) if !text.is_empty() && seen.insert(text) => strings.push(text.clone()),
            Value::Array(items) => waiting.extend(items.iter().rev()),
            Value::Object(fields) => waiting.extend(fields.values().rev()),
            _ => {}
        }
    }
    strings
}

fn with_the_rest(mut text: String, content: &impl Serialize) -> String {
    // JSON has the names of an enum's variants for strings too, where the form that links use has only numbers.
    let packed = postcard::to_allocvec(content).unwrap_or_default();
    for string in strings_in(&serde_json::to_value(content).unwrap_or_default()) {
        if !text.contains(string.trim()) && memchr::memmem::find(&packed, string.as_bytes()).is_some() {
            text.extend(["\n", string.trim_end()]);
        }
    }
    text
}
