//! The JSON of `whyred diff`, and what `--baseline` adds to a report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::writer::{self, Object};
use crate::model::{Case, Change, Comparison, Edit, LineNumber, Sign, StepPair, Subject, Word};
use crate::text::LineSet;

impl Comparison {
    /// Writes the comparison as the JSON that `docs/comparing.md` describes.
    pub fn to_json(&self) -> String {
        writer::text(|out| self.write_json(out))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut report, none) = (Object::new(out)?, Case::default());
        report.value("names", sides(&self.names))?;
        if self.subject == Subject::Folders {
            report.list("cases", self.cases.iter().map(case))?;
            report.value("unchanged", self.tally.unchanged)?;
            report.value("skipped", self.tally.skipped)?;
        } else {
            let only = self.cases.first().unwrap_or(&none);
            report.value("status", sides(&only.status))?;
            report.list("result", only.result.iter().map(edit))?;
            report.list("changes", only.steps.iter().filter_map(change))?;
        }
        let group = |group: &crate::model::Group| {
            let text = Word::joined(group.sentence(self.subject), |text| format!("`{text}`"));
            let cases: Vec<&str> = group.cases.iter().map(|&case| self.cases[case as usize].path()).collect();
            json!({"text": text, "steps": group.titles, "cases": cases})
        };
        report.list("groups", self.telling_groups().map(group))?;
        if self.subject == Subject::Logs {
            report.value("news", self.news_json())?;
        }
        report.value("omitted", self.tally.omitted)?;
        report.end()
    }

    /// Gives the report's `baseline` object. `lines` are the numbers of the new lines.
    pub(super) fn baseline_json(&self, lines: &LineSet) -> Value {
        let mut ranges: Vec<[u64; 2]> = Vec::new();
        while let Some(first) = lines.first(LineNumber(ranges.last().map_or(0, |last| last[1] + 1))..LineNumber::END) {
            let last = (first.0..).take_while(|&line| lines.contains(LineNumber(line))).last();
            ranges.push([first.0, last.unwrap_or(first.0)]);
        }
        let mut value = self.news_json();
        value["name"] = json!(self.names[0]);
        value["status"] = json!(self.cases.first().map(|case| case.status[0]));
        value["new_line_ranges"] = json!(ranges);
        value["changes"] = self.cases.iter().flat_map(|case| &case.steps).filter_map(change).collect();
        value
    }

    fn news_json(&self) -> Value {
        let news = &self.news;
        let versions =
            news.versions.iter().map(|(name, [before, after])| json!({"name": name, "before": before, "after": after}));
        let warnings = news.warnings.iter().map(|(line, text)| json!({"line": line, "text": text}));
        let slower = self.cases.iter().flat_map(|case| &case.steps).filter(|step| step.slowdown().is_some());
        let slower = slower.map(|step| json!({"step": step.names[1], "duration_ms": sides(&step.duration_ms)}));
        json!({
            "new_lines": news.new_lines, "versions": versions.collect::<Value>(),
            "new_warnings": warnings.collect::<Value>(), "slowdowns": slower.collect::<Value>(),
        })
    }
}

fn sides<T: serde::Serialize>([before, after]: &[T; 2]) -> Value {
    json!({"before": before, "after": after})
}

fn word(change: Change) -> &'static str {
    match change {
        Change::Renumbered => Change::Renamed,
        Change::WhiteSpace => Change::Changed,
        other => other,
    }
    .word()
}

fn case(case: &Case) -> Value {
    json!({
        "case": case.path(), "change": case.change().map(word), "paths": sides(&case.paths), "status": sides(&case.status),
        "result": case.result.iter().map(edit).collect::<Value>(),
        "changes": case.steps.iter().filter_map(change).collect::<Value>(),
    })
}

fn change(step: &StepPair) -> Option<Value> {
    let change = step.change()?;
    Some(json!({
        "step": step.names.iter().rev().flatten().next(), "change": word(change), "names": sides(&step.names),
        "status": sides(&step.status), "moved": step.moved, "renumbered": change == Change::Renumbered,
        "whitespace_only": change == Change::WhiteSpace, "edits": step.edits.iter().map(edit).collect::<Value>(),
    }))
}

fn edit(edit: &Edit) -> Value {
    let lines = |sign: Sign| edit.lines.iter().filter(|line| line.0 == sign).map(|line| &line.1).collect::<Vec<_>>();
    json!({
        "part": edit.part, "name": Some(&edit.name).filter(|name| !name.is_empty()),
        "removed": lines(Sign::Removed), "added": lines(Sign::Added), "whitespace_only": edit.is_white_space,
    })
}
