//! The JSON of `whyred diff`, and what `--baseline` adds to a report.

use serde_json::{Value, json};

use super::{document, list};
use crate::model::{Case, Change, Comparison, Edit, Sign, StepPair, Subject, Word};
use crate::text::RowSet;

impl Comparison {
    /// As `docs/comparing.md` describes it.
    pub fn to_json(&self) -> String {
        let mut members = vec![("schema", "1".into()), ("names", sides(&self.names).to_string())];
        match (self.subject, self.cases.first()) {
            (Subject::Folders, _) => {
                members.push(("cases", list(self.cases.iter().map(case))));
                members.push(("unchanged", self.tally.unchanged.to_string()));
                members.push(("skipped", self.tally.skipped.to_string()));
            }
            (_, only) => {
                let none = Case::default();
                let only = only.unwrap_or(&none);
                members.push(("status", sides(&only.status).to_string()));
                members.push(("result", list(only.result.iter().map(edit))));
                members.push(("changes", list(only.steps.iter().filter_map(change))));
            }
        }
        let group = |group: &crate::model::Group| {
            let text = group.sentence(self.subject).into_iter().map(|word| match word {
                Word::Plain(text) => text,
                Word::Quoted(text) => format!("`{text}`"),
            });
            let cases: Vec<&str> = group.cases.iter().map(|&case| self.cases[case as usize].path()).collect();
            json!({"text": text.collect::<String>(), "steps": group.titles, "cases": cases})
        };
        members.push(("groups", list(self.telling_groups().map(group))));
        members.extend((self.subject == Subject::Logs).then(|| ("news", self.news_json().to_string())));
        members.push(("omitted", self.tally.omitted.to_string()));
        document(&members)
    }

    /// `lines` are the numbers of the new lines.
    pub(super) fn baseline_json(&self, lines: &RowSet) -> Value {
        let mut ranges: Vec<[u64; 2]> = Vec::new();
        while let Some(first) = lines.first(ranges.last().map_or(0, |last| last[1] + 1)..u64::MAX) {
            ranges.push([first, (first..).take_while(|&line| lines.contains(line)).last().unwrap_or(first)]);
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
