//! Cuts the rows of one program into blocks. A block starts at a row that matches a rule, and goes as far as that
//! rule's shape says. Every other match within it belongs to it.

use std::ops::Range;

use super::Block;
use super::extent::{Extent, Fit, LONGEST_BLOCK};
use super::matched_row::MatchedRow;
use super::{chain, last_output};
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Rule, Strength};
use crate::formats::Role;

/// Rows are cut once this many have gathered.
const BUFFERED_ROWS: usize = 3 * LONGEST_BLOCK;
/// How many rows are kept above the next block, since a block may take in rows above its head.
const LOOK_BACK: usize = 200;
const MOST_ROWS_BEFORE: usize = 16;
const ROWS_BELOW: usize = 4;
/// No block goes on past more blank rows than this.
const MOST_BLANKS: usize = 6;

/// Gathers the rows of one program, and cuts them a chunk at a time.
#[derive(Default)]
pub(crate) struct Cutter {
    rows: Vec<MatchedRow>,
    /// The rows before this index have been cut.
    next: usize,
}

/// A block whose rows are still given as indexes into the cutter's buffer.
struct Span {
    rule: &'static Rule,
    rows: Range<usize>,
    head: usize,
    best: Option<usize>,
}

impl Cutter {
    pub fn push(&mut self, row: MatchedRow, each: &mut impl FnMut(Block)) {
        // One mark, or a few blank rows, are enough to end a block, so further ones are not stored.
        let is_like = |other: &&MatchedRow| other.is_blank() && other.note.role == row.note.role;
        let enough = if row.note.role == Role::Mark { 1 } else { MOST_BLANKS };
        if row.is_blank() && self.rows.iter().rev().take(enough).take_while(is_like).count() == enough {
            return;
        }
        self.rows.push(row);
        if self.rows.len() >= BUFFERED_ROWS {
            self.cut_until(self.rows.len() - LONGEST_BLOCK - 1, each);
            let done = self.next.saturating_sub(LOOK_BACK);
            self.rows.drain(..done);
            self.next -= done;
        }
    }

    /// Cuts the remaining rows, once the program's output has ended.
    pub fn finish(mut self, each: &mut impl FnMut(Block)) {
        self.cut_until(self.rows.len(), each);
        last_output::offer(&self.rows, true, each);
    }

    /// Gives `each` the blocks that start before the row at `end`.
    fn cut_until(&mut self, end: usize, each: &mut impl FnMut(Block)) {
        let mut spans = Vec::<Span>::new();
        while self.next < end {
            let (above, row) = (&self.rows[..self.next], &self.rows[self.next]);
            if row.note.role == Role::Exit || row.strength() == Some(Strength::Summary) {
                last_output::offer(above, row.note.role == Role::Exit, each);
            }
            let Some(rule) = confirmed_rule(&self.rows[self.next..])
                .filter(|rule| rule.strength > Strength::Noise || rule.acquits())
            else {
                self.next += 1;
                continue;
            };
            let span = Span::starting_at(self.next, rule, &self.rows);
            // If this block reaches back over the previous one, that was only its introduction and is dropped.
            spans.pop_if(|earlier| earlier.rows.start >= span.rows.start);
            let taken = if rule.strength >= Strength::Likely { span.rows.clone() } else { span.head..span.head + 1 };
            for row in &self.rows[taken] {
                row.is_taken.set(true);
            }
            self.next = span.rows.end;
            if span.rows.end == span.head + 1 && announces(&self.rows[span.head]) {
                last_output::offer_announced(&self.rows, span.rows.end, each);
            }
            spans.push(span);
        }
        for Span { rule, rows, head, best } in spans {
            let (head, best) = (head - rows.start, best.map(|best| best - rows.start));
            let below = &self.rows[rows.end..self.rows.len().min(rows.end + ROWS_BELOW)];
            each(Block { rule, rows: self.rows[rows].iter().collect(), head, best, below });
        }
    }
}

impl Span {
    fn starting_at(head: usize, rule: &'static Rule, rows: &[MatchedRow]) -> Self {
        let belongs = |row: &&MatchedRow| {
            row.is_output() && rule.before.as_ref().is_some_and(|before| before.is_match(&row.body))
        };
        let start = head - rows[..head].iter().rev().take(MOST_ROWS_BEFORE).take_while(belongs).count();
        let start = start + rows[start..head].iter().take_while(|row| row.is_blank()).count();
        let mut span = Self { rule, rows: start..head + 1, head, best: None };
        let mut extent = Extent::new(rule, &rows[head].body);
        for (at, row) in rows.iter().enumerate().skip(head + 1) {
            let fit = if row.is_output() && row.note.role != Role::Exit { extent.fit(&row.body) } else { Fit::Outside };
            if fit == Fit::Outside
                || ends_guess(row, rule)
                || row.strength().is_some_and(|other| starts_anew(other, fit, rule.strength))
            {
                break;
            }
            if fit != Fit::Maybe {
                span.rows.end = at + 1;
            }
            if fit == Fit::Best {
                span.best = Some(at);
            }
        }
        span
    }
}

/// Gives the rule for the first of `rows`. A rule with a `below` pattern holds only if the next row with text matches
/// it.
fn confirmed_rule(rows: &[MatchedRow]) -> Option<&'static Rule> {
    let hit = rows[0].hit?;
    let Some(below) = &hit.rule.below else { return Some(hit.rule) };
    let next = rows[1..].iter().take(MOST_BLANKS).find(|row| !row.is_blank());
    if next.is_some_and(|row| below.is_match(&row.body)) { Some(hit.rule) } else { hit.otherwise }
}

fn announces(row: &MatchedRow) -> bool {
    row.note.role != Role::Exit && (row.body.trim_end().ends_with(':') || chain::only_wraps(&row.body))
}

/// Whether `row` is an exception that starts its own chain below a row that has only an error word.
fn ends_guess(row: &MatchedRow, open: &Rule) -> bool {
    let is_thrown = |rule: &Rule| rule.knows_the_tool() && rule.kind.class == Class::Thrown;
    open.strength == Strength::Weak && row.rule().is_some_and(is_thrown) && !chain::is_link(&row.body)
}

/// Whether a row of strength `other` starts a new block, given its `fit` to the open block, whose strength is `open`.
fn starts_anew(other: Strength, fit: Fit, open: Strength) -> bool {
    if fit == Fit::Maybe {
        other == Strength::Summary || other >= open.clamp(Strength::Likely, Strength::Strong)
    } else {
        // A tool's report ends a weaker block. A row about an exhausted resource does not: it explains the block it is
        // in.
        other == Strength::Strong && open < Strength::Strong
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the rule and the lines of each block in `text`. Blocks of last output are ignored.
    fn check(text: &str, expected: &[(&str, Range<u64>)]) {
        let (mut cutter, mut found) = (Cutter::default(), Vec::new());
        let mut each = |block: Block| {
            found.push((block.rule.id, block.rows[0].place.line..block.rows[block.rows.len() - 1].place.line + 1));
        };
        crate::diagnose::blocks::matched_row::of_text(text).into_iter().for_each(|row| cutter.push(row, &mut each));
        cutter.finish(&mut each);
        found.retain(|(id, _)| !id.starts_with("last-"));
        assert_eq!(found, expected);
    }

    #[test]
    fn a_block_takes_in_its_context_its_quoted_source_and_its_notes() {
        check(
            "cc -c a.c\na.c: In function 'f':\na.c:3:5: error: bad\n  3 | x\n    | ^\na.c:1:1: note: here\ncc -c b.c\nok",
            &[("gcc-error", 2..7)],
        );
    }

    #[test]
    fn a_stronger_report_ends_a_weaker_block_but_a_weaker_row_stays_in_a_stronger_one() {
        check("error: outer\n  a.c:3:5: error: inner\n    error: more", &[("any-error", 1..2), ("gcc-error", 2..4)]);
    }

    #[test]
    fn a_block_is_whole_wherever_a_chunk_ends() {
        for filler in [BUFFERED_ROWS - LONGEST_BLOCK - 3, BUFFERED_ROWS - 2] {
            let text = "step\n".repeat(filler) + "Traceback (most recent call last):\n  a\n  b\nKeyError: 1\n";
            let first = filler as u64 + 1;
            check(&(text + &"step\n".repeat(5000)), &[("python-traceback", first..first + 4)]);
        }
    }
}
