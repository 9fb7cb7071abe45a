//! The JSON report. Other programs rely on it: keys may be added, never changed or removed.

mod comparison;

use serde_json::{Value, json};

use crate::model::{Annotation, Build, Comparison, Details, ExcerptRow, Field, Finding, Step};
use crate::share::Digest;
use crate::text::RowSet;

impl Build {
    /// The report that `whyred --json` prints, as `docs/report.md` describes it.
    pub fn to_json(&self) -> String {
        self.report(None, None)
    }

    /// The report of a build that was held against a passing run. `new_lines` has their numbers.
    #[doc(hidden)]
    pub fn to_json_against(&self, comparison: &Comparison, new_lines: &RowSet) -> String {
        self.report(None, Some(comparison.baseline_json(new_lines)))
    }

    fn report(&self, digest: Option<Value>, baseline: Option<Value>) -> String {
        let (source, verdict) = (&self.source, &self.verdict);
        let features = self.features.iter().map(|of| {
            let language: Vec<Value> =
                of.language.iter().map(|(name, since)| json!({"name": name, "stable_since": since})).collect();
            json!({"crate": of.name, "language": language, "library": of.library})
        });
        let one = |value: Value| value.to_string();
        let members = [
            ("schema", "1".into()),
            (
                "source",
                one(
                    json!({"name": source.name, "bytes": source.bytes, "lines": source.lines, "blake3": source.blake3}),
                ),
            ),
            ("formats", one(json!(self.formats))),
            ("status", one(json!(verdict.status))),
            ("inferred", verdict.inferred.to_string()),
            ("partial", verdict.partial.to_string()),
            ("expected", verdict.expected.to_string()),
            ("word", one(json!(verdict.word))),
            ("reason", one(json!(verdict.reason))),
            ("duration_ms", one(json!(verdict.duration_ms))),
            ("job", one(json!(self.job))),
            ("findings", list(self.findings.iter().map(finding))),
            ("notices", list(self.notices.iter().map(|notice| json!(notice)))),
            ("steps", list(self.steps.iter().map(step))),
            ("annotations", list(self.annotations.iter().map(annotation))),
            ("fields", one(fields(&self.fields))),
            ("features", list(features)),
            ("digest", one(json!(digest))),
            ("baseline", one(json!(baseline))),
        ];
        document(&members)
    }
}

/// An object with these keys and JSON values, one a line.
fn document(members: &[(&str, String)]) -> String {
    let lines: Vec<String> = members.iter().map(|(key, value)| format!("  \"{key}\": {value}")).collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

impl Digest {
    /// The report of the build as far as the link holds it, with what only a link has under `digest`.
    pub fn to_json(&self) -> String {
        let rows: Vec<Value> = self.texts().map(row).collect();
        let selection = self.selection.map(|(first, last)| json!({"first_line": first.line, "last_line": last.line}));
        self.build.report(Some(json!({"note": self.note, "selection": selection, "omitted": self.omitted, "cut_short": self.cut_short, "rows": rows})), None)
    }
}

fn row(row: &ExcerptRow) -> Value {
    json!({"line": row.place.line, "column": row.place.column, "text": row.text})
}

/// One item a line: a million steps never stand in memory as JSON values together.
fn list(items: impl Iterator<Item = Value>) -> String {
    let mut text = String::from("[");
    for item in items {
        text.extend([if text.len() == 1 { "\n    " } else { ",\n    " }, &item.to_string()]);
    }
    text.push_str(if text.len() == 1 { "]" } else { "\n  ]" });
    text
}

fn step(step: &Step) -> Value {
    let none = Details::default();
    let details = step.details.as_deref().unwrap_or(&none);
    let logs: Vec<Value> = details.logs.iter().map(|log| json!({"name": log.name, "url": log.url})).collect();
    let mut value = json!({
        "name": step.name, "title": step.title(), "parent": step.parent, "depth": step.depth, "kind": step.kind,
        "status": step.status, "tolerated": step.tolerated, "contains_failure": step.contains_failure, "note": step.note,
        "first_line": step.first.line, "last_line": step.last.line, "start_ms": step.start_ms, "duration_ms": step.duration_ms,
        "logs": logs, "links": details.links,
    });
    if step.details.is_some() {
        let environment: serde_json::Map<_, _> =
            details.environment.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        value["details"] = json!({
            "command": details.command, "directory": details.directory, "environment": environment,
            "timeout_ms": details.timeout_ms, "stdin": details.stdin, "infra": details.infra, "summary": details.summary,
            "text": details.text, "properties": fields(&details.properties), "output": details.output, "other": fields(&details.other),
        });
    }
    value
}

fn finding(finding: &Finding) -> Value {
    let excerpt: Vec<Value> = finding.excerpt.iter().map(row).collect();
    json!({
        "kind": finding.kind, "title": finding.title, "summary": finding.summary, "blame": finding.blame, "rule": finding.rule,
        "text": finding.text, "line": finding.anchor.line, "column": finding.anchor.column,
        "first_line": finding.first.line, "last_line": finding.last.line, "excerpt": excerpt,
        "count": finding.count, "step": finding.step, "reasons": finding.reasons, "advice": finding.advice,
        "consequence_of": finding.consequence_of, "tentative": finding.tentative,
    })
}

fn annotation(annotation: &Annotation) -> Value {
    json!({
        "severity": annotation.severity, "file": annotation.file, "file_line": annotation.line, "file_column": annotation.column,
        "message": annotation.message, "line": annotation.place.line, "count": annotation.count,
    })
}

fn fields(fields: &[Field]) -> Value {
    fields
        .iter()
        .map(|field| (field.name.clone(), serde_json::from_str(&field.value).unwrap_or_else(|_| json!(field.value))))
        .collect()
}
