//! What a program printed last may be all there is to show for its failure. Each of those rows is a candidate, although
//! no rule knows it.

use super::Block;
use super::matched_row::MatchedRow;
use crate::diagnose::rules::book::is_inert;
use crate::diagnose::rules::{ANNOUNCED, LAST_WORDS, Rule, Strength, TAIL};
use crate::formats::Role;
use crate::text::Pattern;

/// How many of the rows before a failure are candidates.
const RECENT_ROWS: usize = 14;
/// A candidate is shown with this many rows above and below it.
const ROWS_ABOVE: usize = 1;
const ROWS_BELOW: usize = 2;
/// How many rows are searched for the last output, or for the command of a program that printed nothing.
const SOUGHT_ROWS: usize = 200;

/// These words tell that something went wrong, although they are no error words.
pub(crate) static TELLING: Pattern = Pattern::new(concat!(
    r"(?i)\b(?:can ?not|can't|could ?n.t|unable|not|doesn't|didn't|isn't|no such|no \w+ (?:found|named|provided|available)",
    r"|invalid|missing|denied|undefined|unknown|unexpected|unsupported|unrecognized|unresolved|must|requires?|required",
    r"|refused|rejected|exceed\w*|too (?:many|large|long|old)|mismatch|conflict\w*|incompatible|unhealthy|expired|forbidden)\b"
));

/// Calls `each` with a block for each of the last rows of output in `rows`, looking back no further than the last exit
/// message. `ends_command` is true if their command printed nothing after them.
pub(crate) fn offer(rows: &[MatchedRow], ends_command: bool, each: &mut impl FnMut(Block)) {
    let since_failure =
        || rows.iter().enumerate().rev().take(SOUGHT_ROWS).take_while(|(_, row)| row.note.role != Role::Exit);
    let is_output = |row: &MatchedRow| row.is_output() && !row.is_blank() && row.strength() != Some(Strength::Summary);
    let mut recent = since_failure().filter(|(_, row)| is_output(row) && says_something(row)).take(RECENT_ROWS);
    if ends_command {
        match recent.next() {
            Some((at, _)) => each(block(&TAIL, rows, at)),
            None => {
                if let Some(row) = without_output(since_failure().map(|(_, row)| row)) {
                    each(Block { rule: &TAIL, rows: vec![row], head: 0, best: None, below: &[] });
                }
            }
        }
    }
    for (at, row) in recent {
        if !row.is_taken.replace(true) {
            each(block(&LAST_WORDS, rows, at));
        }
    }
}

/// Calls `each` with a block for the first row of output from `start` on, since the row above has announced a failure.
/// A row that a rule calls an error gets a block anyway.
pub(crate) fn offer_announced(rows: &[MatchedRow], start: usize, each: &mut impl FnMut(Block)) {
    let mut below = rows.iter().enumerate().skip(start).take(ROWS_BELOW + 1);
    if let Some((at, row)) = below.find(|(_, row)| says_something(row))
        && row.note.role == Role::Output
        && row.hit.is_none()
        && !row.is_taken.replace(true)
    {
        each(block(&ANNOUNCED, rows, at));
    }
}

/// The row at `at` with those around it that belong to its paragraph.
fn block<'a>(rule: &'static Rule, rows: &'a [MatchedRow], at: usize) -> Block<'a> {
    let belongs = |row: &&MatchedRow| {
        row.is_output() && !row.is_blank() && row.note.role != Role::Exit && row.strength() != Some(Strength::Summary)
    };
    let above = rows[..at].iter().rev().take(ROWS_ABOVE).take_while(belongs).count();
    let below = rows[at + 1..].iter().take(ROWS_BELOW).take_while(belongs).count();
    Block { rule, rows: rows[at - above..=at + below].iter().collect(), head: above, best: None, below: &[] }
}

fn says_something(row: &MatchedRow) -> bool {
    static CLOSING: Pattern = Pattern::new(concat!(
        r"^\$ |^To \S+$|:\d+:in [`']\S+'$|[dD]eprecat|^(\[\w+\])? *((Total |Elapsed )?[tT]ime\b|Randomized with seed",
        r"|\(Use `node --trace|Node\.js v\d|Running with gitlab-runner|(?i:done|finished|completed) (in|at)\b|\d+ actionable task|real\s|user\s|sys\s|$)",
    ));
    row.body.contains(char::is_alphabetic) && !CLOSING.is_match(&row.body) && !is_inert(&row.body)
}

/// Picks the row that stands for a command that printed nothing: its first summary that says more than an exit code, or
/// else the echoed command.
fn without_output<'a>(latest_first: impl Iterator<Item = &'a MatchedRow>) -> Option<&'a MatchedRow> {
    let (mut summary, mut command) = (None, None);
    for row in latest_first {
        if row.note.role == Role::Echo {
            // A script is echoed whole and named by its first row, while a shell marks each command that it runs.
            command = Some(row);
            if row.body.starts_with(['+', '$']) {
                break;
            }
        } else if command.is_some() {
            break;
        } else if row.rule().is_some_and(|rule| rule.strength == Strength::Summary && !rule.is_exit_code) {
            summary = Some(row);
        }
    }
    command.map(|command| summary.unwrap_or(command))
}
