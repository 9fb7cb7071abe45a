//! What a program printed last may be all there is to show for its failure.

use super::blocks::Block;
use super::rows::Row;
use super::rules::{Rule, Strength};
use crate::formats::Role;
use crate::text::Pattern;

/// The last output is sought among so many rows, and has at most `KEPT_ROWS` of them.
const RECENT_ROWS: usize = 16;
const KEPT_ROWS: usize = 3;
/// The command of a program that printed nothing is sought among so many rows.
const SCRIPT_ROWS: usize = 200;

/// These words tell that something went wrong, although they are no error words.
pub(super) static TELLING: Pattern =
    Pattern::new(r"(?i)cannot|can't|could ?n.t|unable|not |no such|invalid|missing|denied|undefined");

/// The last output among `rows`, since the last row that says that something failed, as a block of `rule`.
pub(super) fn before<'a>(rows: &'a [Row], rule: &'static Rule) -> Option<Block<'a>> {
    let since_failure = || rows.iter().rev().take(SCRIPT_ROWS).take_while(|row| row.note.role != Role::Exit);
    let is_output = |row: &&Row| row.is_output() && !row.is_blank() && row.strength() != Some(Strength::Summary);
    let mut recent: Vec<&Row> =
        since_failure().filter(is_output).take(RECENT_ROWS).filter(|it| says_something(it)).collect();
    if recent.iter().any(|row| row.is_new != Some(false)) {
        recent.retain(|row| row.is_new != Some(false));
    }
    // Silencing a row takes out the rows that are shown with it, and those before them stand in.
    let groups = recent
        .chunk_by(|later, earlier| later.place.row <= earlier.place.row + 2)
        .flat_map(|run| run.chunks(KEPT_ROWS));
    let mut rows =
        groups.into_iter().find(|group| !group.iter().any(|row| row.is_silenced)).unwrap_or_default().to_vec();
    if rows.is_empty() && rule.strength == Strength::Tail {
        rows.extend(without_output(since_failure()).filter(|row| !row.is_silenced));
    }
    // The very last row of several tends to say only that the program gives up.
    let from_end = rows.iter().position(|row| TELLING.is_match(&row.body)).unwrap_or(rows.len() / 2);
    let head = rows.len().checked_sub(from_end + 1)?;
    rows.reverse();
    Some(Block { rule, rows, head, best: None })
}

fn says_something(row: &Row) -> bool {
    static CLOSING: Pattern = Pattern::new(concat!(
        r"^\$ |[dD]eprecat|^(\[\w+\])? *((Total |Elapsed )?[tT]ime\b|Randomized with seed",
        r"|(Done|Finished|Completed) (in|at)\b|\d+ actionable task|real\s|user\s|sys\s|$)",
    ));
    let is_inert = row.strength() == Some(Strength::Inert);
    row.body.contains(char::is_alphanumeric) && !CLOSING.is_match(&row.body) && !is_inert
}

/// For a command that printed nothing, this is its first summary that says more than an exit code, or else itself.
fn without_output<'a>(latest_first: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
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
