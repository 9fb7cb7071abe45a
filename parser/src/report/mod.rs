//! The JSON report. Other programs rely on it: keys may be added, never changed or removed.

mod comparison;
mod step;
mod writer;

use std::io::{self, Write};

use serde_json::{Value, json};

use self::step::StepJson;
use self::writer::Object;
use crate::compare::Contrast;
use crate::model::{Annotation, Build, ExcerptRow, Field, Finding, Silence, TestGroup, Tests};
use crate::share::Digest;

impl Build {
    /// The report that `whyred --json` prints, as `docs/report.md` describes it.
    pub fn to_json(&self) -> String {
        writer::text(|out| self.write_json(None, out))
    }

    /// Writes the same report to `out`, with the differences from a passing run if there is a `contrast`.
    #[doc(hidden)]
    pub fn write_json(&self, contrast: Option<&Contrast>, out: &mut dyn Write) -> io::Result<()> {
        self.report(None, contrast.map(|it| it.comparison.baseline_json(&it.new_lines)), out)
    }

    fn report(&self, digest: Option<Value>, baseline: Option<Value>, out: &mut dyn Write) -> io::Result<()> {
        let (source, verdict) = (&self.source, &self.verdict);
        let features = self.features.iter().map(|of| {
            let language: Vec<Value> =
                of.language.iter().map(|(name, since)| json!({"name": name, "stable_since": since})).collect();
            json!({"crate": of.name, "language": language, "library": of.library})
        });
        let mut report = Object::new(out)?;
        report.value(
            "source",
            json!({"name": source.name, "bytes": source.bytes, "lines": source.lines, "blake3": source.blake3}),
        )?;
        report.value("formats", &self.formats)?;
        report.value("status", verdict.status)?;
        report.value("inferred", verdict.inferred)?;
        report.value("partial", verdict.partial)?;
        report.value("expected", verdict.expected)?;
        report.value("word", &verdict.word)?;
        report.value("reason", &verdict.reason)?;
        report.value("duration_ms", verdict.duration_ms)?;
        report.value("job", &self.job)?;
        report.value("commit", &self.commit)?;
        report.value("tests", self.tests.as_ref().map(tests))?;
        report.list("findings", self.findings.iter().map(finding))?;
        report.list("notices", self.notices.iter().map(|notice| json!(notice)))?;
        report.list("steps", self.steps.iter().map(StepJson::of))?;
        report.list("annotations", self.annotations.iter().map(annotation))?;
        report.value("fields", fields(&self.fields))?;
        report.list("features", features)?;
        report.list("silences", self.silences.iter().map(silence))?;
        report.value("digest", digest)?;
        report.value("baseline", baseline)?;
        report.value("news", self.news())?;
        report.end()
    }
}

impl Digest {
    /// The report of the build as far as the link holds it, with what only a link has under `digest`.
    pub fn to_json(&self) -> String {
        let rows: Vec<Value> = self.texts().map(row).collect();
        let selection = self.selection.map(|(first, last)| json!({"first_line": first.line, "last_line": last.line}));
        let digest = json!({"note": self.note, "selection": selection, "omitted": self.omitted, "cut_short": self.cut_short, "rows": rows});
        writer::text(|out| self.build.report(Some(digest), None, out))
    }
}

fn row(row: &ExcerptRow) -> Value {
    json!({"line": row.place.line, "column": row.place.column, "text": row.text})
}

fn finding(finding: &Finding) -> Value {
    let excerpt: Vec<Value> = finding.excerpt.iter().map(row).collect();
    json!({
        "kind": finding.kind, "title": finding.title, "summary": finding.summary, "blame": finding.blame, "rule": finding.rule,
        "text": finding.text, "line": finding.anchor.line, "column": finding.anchor.column,
        "first_line": finding.first.line, "last_line": finding.last.line, "excerpt": excerpt,
        "count": finding.count, "step": finding.step, "reasons": finding.reasons, "advice": finding.advice,
        "fingerprint": Some(&finding.fingerprint).filter(|it| !it.is_empty()), "link": finding.link,
        "file": finding.file, "file_line": finding.file_line, "source_url": finding.source_url,
        "consequence_of": finding.consequence_of, "tentative": finding.tentative, "novelty": finding.novelty,
    })
}

fn annotation(annotation: &Annotation) -> Value {
    json!({
        "severity": annotation.severity, "file": annotation.file, "file_line": annotation.line, "file_column": annotation.column,
        "message": annotation.message, "line": annotation.place.line, "count": annotation.count,
    })
}

fn tests(tests: &Tests) -> Value {
    let group = |group: &TestGroup| {
        let names: Vec<&String> = group.tests.iter().map(|test| &test.name).collect();
        json!({"summary": group.summary, "place": group.place, "finding": group.finding, "count": group.count, "fingerprint": group.fingerprint, "novelty": group.novelty, "tests": names})
    };
    json!({
        "passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped, "flaky": tests.flaky,
        "flaky_tests": tests.flaky_tests.iter().map(|test| &test.name).collect::<Vec<_>>(),
        "rerun": tests.rerun, "groups": tests.groups.iter().map(group).collect::<Vec<_>>(),
    })
}

fn silence(silence: &Silence) -> Value {
    json!({"line": silence.after.line, "duration_ms": silence.duration_ms, "step": silence.step})
}

fn fields(fields: &[Field]) -> Value {
    fields
        .iter()
        .map(|field| (field.name.clone(), serde_json::from_str(&field.value).unwrap_or_else(|_| json!(field.value))))
        .collect()
}
