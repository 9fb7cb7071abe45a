//! Secrets that a console has wrapped over two lines or more. Nothing marks such a break, so it is told by its column.

use std::ops::Range;

use super::judge;
use crate::text::Pattern;

/// Consoles have these widths unless they are told otherwise. PowerShell leaves the last column empty.
const USUAL_WIDTHS: [usize; 8] = [79, 80, 99, 100, 119, 120, 131, 132];
const WIDTHS: Range<usize> = 40..400;

/// Adds the secrets that run over the end of a line of `text`. `found` already has those that stand within one line.
pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut secret_ends: Vec<usize> = found.iter().map(|range| range.end).collect();
    secret_ends.sort_unstable();
    let mut run = Vec::<Range<usize>>::new();
    let mut start = 0;
    for line in text.split('\n') {
        let range = start..start + line.len();
        start = range.end + 1;
        let width = if WIDTHS.contains(&line.len()) { line.chars().count() } else { 0 };
        let fills_line = USUAL_WIDTHS.contains(&width)
            || width > 0
                && (secret_ends.binary_search(&range.end).is_ok()
                    || run.last().is_some_and(|it| it.len() == line.len()));
        if fills_line || !run.is_empty() {
            run.push(range);
        }
        if !fills_line && !run.is_empty() {
            find_in_run(text, &std::mem::take(&mut run), found);
        }
    }
    find_in_run(text, &run, found);
}

/// Joins the `lines` of `text`, and adds the secrets that show only once they are joined.
fn find_in_run(text: &str, lines: &[Range<usize>], found: &mut Vec<Range<usize>>) {
    if lines.len() < 2 {
        return;
    }
    let joined: String = lines.iter().map(|line| &text[line.clone()]).collect();
    // These are the lines' offsets in `joined`, which lacks one line break for each earlier line.
    let starts: Vec<usize> = lines.iter().enumerate().map(|(at, line)| line.start - lines[0].start - at).collect();
    for secret in super::find::find(&joined) {
        let first = starts.partition_point(|&start| start <= secret.start) - 1;
        let last = starts.partition_point(|&start| start < secret.end).saturating_sub(1);
        let mut pieces = Vec::new();
        for at in first..=last {
            let (line, offset) = (&lines[at], starts[at]);
            let piece =
                line.start + secret.start.saturating_sub(offset)..line.end.min(line.start + secret.end - offset);
            let is_sure = at > 0 && USUAL_WIDTHS.contains(&text[lines[at - 1].clone()].chars().count());
            if piece.start == line.start && at > 0 && !goes_on(&text[piece.clone()], &text[line.clone()], is_sure) {
                break;
            }
            pieces.push(piece);
        }
        // Within one line, a secret is new only if its name was cut.
        if pieces.len() > 1 || first == last && secret.start - starts[first] < 40 {
            found.append(&mut pieces);
        }
    }
}

/// Whether `piece`, with which `line` starts, is the rest of a secret rather than the start of something else.
fn goes_on(piece: &str, line: &str, is_sure_of_wrap: bool) -> bool {
    static OWN_START: Pattern = Pattern::new(r"^(?:[\w.-]+(?:=[^=\s]|:\s|:\d|:$)|[\[#+$>]|\d{4}-\d\d-)");
    if OWN_START.is_match(line) || line.starts_with(' ') {
        return false;
    }
    let is_word =
        piece.len() > 2 && piece.trim_end_matches([':', ',', '.']).split(['-', '_', '/', '.']).all(judge::is_ordinary);
    if is_sure_of_wrap { !is_word } else { judge::looks_generated(piece) }
}
