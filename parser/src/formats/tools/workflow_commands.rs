//! Commands for GitHub's and Azure's runners as a program prints them. The runners consume these, so they stand only
//! in output that was captured elsewhere.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Commands>(
    "workflow-commands",
    &["^::error", "^::warning", "^::notice", "^::group::", "^##vso[task.logissue"],
);

#[derive(Default)]
struct Commands;

impl Reader for Commands {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim_start();
        let github = text.strip_prefix("::").and_then(|rest| rest.split_once("::"));
        let Some((head, message)) = github.or_else(|| text.strip_prefix("##vso[task.")?.split_once(']')) else {
            return;
        };
        let (word, properties) = head.split_once(' ').unwrap_or((head, ""));
        let get = |keys: &[&str]| {
            let mut pairs = properties.split([',', ';']).filter_map(|pair| pair.trim().split_once('='));
            pairs.find(|(key, _)| keys.contains(key)).map_or(String::new(), |(_, value)| unescape(value))
        };
        let severity = match (word, get(&["type"]).as_str()) {
            ("error", _) | ("logissue", "error") => Severity::Error,
            ("warning" | "logissue", _) => Severity::Warning,
            ("notice", _) => Severity::Notice,
            ("group" | "endgroup", _) => {
                cx.cursor.into_iter().for_each(|fold| cx.close(fold, Status::Success));
                if word == "group" {
                    cx.open(message, StepKind::Group);
                }
                return row.role = Role::Mark;
            }
            _ => return,
        };
        let (line, column) = (get(&["line", "linenumber"]).parse().ok(), get(&["col", "columnnumber"]).parse().ok());
        cx.tree.annotate(severity, (&get(&["file", "sourcepath"]), line, column), &unescape(message));
        (row.text, row.role, row.flagged) = (message, Role::Report, severity == Severity::Error);
    }
}

fn unescape(text: &str) -> String {
    [("%0A", " "), ("%0D", ""), ("%3A", ":"), ("%2C", ","), ("%25", "%")]
        .iter()
        .fold(text.into(), |text, (code, plain)| text.replace(code, plain))
}
