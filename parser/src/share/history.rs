//! A history as a table in Markdown.

use super::markdown::code;
use crate::history::Overview;
use crate::model::{Notice, words};

const MOST_ROWS: usize = 40;
/// Of a longer history, only this many of the last marks are shown.
const MOST_MARKS: usize = 50;

/// `overview` must have been redacted, and `notice` is the redactor's.
pub(crate) fn history_markdown(overview: &Overview, notice: Option<Notice>) -> String {
    // A bar would end its cell even within a code span.
    let cell =
        |text: &str| if text.is_empty() { String::new() } else { code(&words::shorten(text, 140)).replace('|', "\\|") };
    let mut lines: Vec<String> = Vec::new();
    for row in &overview.rows {
        let marks = &row.marks[row.marks.len().saturating_sub(MOST_MARKS)..];
        let cells = [row.state.word().into(), cell(&row.name()), cell(marks), overview.remark(row), cell(row.reason())];
        lines.push(format!("| {} |\n", cells.join(" | ")));
    }
    let left_out = lines.drain(MOST_ROWS.min(lines.len())..).count() + overview.slower.len().saturating_sub(MOST_ROWS);
    lines.extend(
        overview
            .slower
            .iter()
            .take(MOST_ROWS)
            .map(|it| format!("| slower | {} | | {} | |\n", cell(&it.name()), it.remark())),
    );
    let mut text = format!("**{}**\n\n", overview.summary());
    text.extend(notice.map(|notice| format!("_{}_\n\n", notice.text)));
    if !lines.is_empty() {
        text += "| State | What | Runs | When | Why |\n| --- | --- | --- | --- | --- |\n";
        text.extend(lines);
    }
    text.extend((left_out > 0).then(|| format!("\nAnd {}.\n", words::count(left_out as u64, "more row"))));
    words::defused(&text)
}
