//! A history as text for a terminal.

use whyred_parser::internal::words::{self, printable};
use whyred_parser::internal::{Overview, Series};

use super::{BOLD, DIM};

const MOST_ROWS: usize = 60;
/// Of a longer history, only this many of the last marks are shown.
const MOST_MARKS: usize = 60;
const LONGEST_NAME: usize = 70;

pub fn render(overview: &Overview) -> String {
    let name = |name: String| printable(&words::shorten(&name, LONGEST_NAME));
    let (rows, slower) = (|| overview.rows.iter().take(MOST_ROWS), || overview.slower.iter().take(MOST_ROWS));
    let names = rows().map(|row| row.name()).chain(slower().map(|it| it.name()));
    let name_width = names.map(|it| name(it).chars().count()).max().unwrap_or(0);
    let remark_width = rows().map(|row| overview.remark(row).len()).max().unwrap_or(0);
    let line = |row: &Series| {
        let (state, marks) = (row.state.word(), &row.marks[row.marks.len().saturating_sub(MOST_MARKS)..]);
        let (remark, reason) = (printable(&overview.remark(row)), printable(&words::shorten(row.reason(), 100)));
        format!("{BOLD}{state:6}{BOLD:#}  {:name_width$}  {marks}  {remark:remark_width$}  {reason}", name(row.name()))
            .trim_end()
            .into()
    };
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", overview.summary())];
    lines.extend(rows().map(line));
    lines.extend(slower().map(|it| format!("{BOLD}slower{BOLD:#}  {:name_width$}  {}", name(it.name()), it.remark())));
    let more = overview.rows.len() + overview.slower.len() + 1 - lines.len();
    lines.extend((more > 0).then(|| format!("{DIM}and {more} more in --json{DIM:#}")));
    let is_cut = overview.runs.len() > MOST_MARKS && !overview.rows.is_empty();
    lines.extend(is_cut.then(|| format!("{DIM}The marks are those of the last {MOST_MARKS} runs.{DIM:#}")));
    lines.join("\n") + "\n"
}
