//! Finds the rows that a viewer may leave out: those that were redrawn, the middle of long stack traces, and the rest of
//! long lines.

use crate::limits;
use crate::model::{Fold, FoldKind, RowIndex};

/// A trace keeps this many rows at each end, and folds only if that hides at least `LEAST_HIDDEN`.
const KEPT_ABOVE: u64 = 6;
const KEPT_BELOW: u64 = 2;
const LEAST_HIDDEN: u64 = 6;
/// A row redraws at most this many rows above it, since no terminal is taller.
const MOST_REDRAWN: u64 = 200;
/// A command line is very long if it has this many bytes and this many flags.
const LONG_COMMAND: usize = 500;
const MANY_FLAGS: usize = 10;

#[derive(Default)]
pub(crate) struct Folds {
    folds: Vec<Fold>,
    /// The rows of the trace under way.
    frames: std::ops::Range<RowIndex>,
    /// The last row named a Python file, whose source comes next.
    awaits_source: bool,
}

impl Folds {
    /// Takes the next row, which a terminal would draw over the `replaces` rows above it.
    pub fn row(&mut self, row: RowIndex, text: &str, replaces: usize) {
        let body = text.trim_ascii_start();
        let is_python = body.starts_with("File \"");
        let numbered = || {
            body.trim_start_matches('#').trim_start_matches(|c: char| c.is_ascii_digit()).len()
                < body.trim_start_matches('#').len()
        };
        let is_frame = body.starts_with("at ") && (body.len() < text.len() || body.ends_with(')'))
            || is_python
            || !self.frames.is_empty()
                && body.len() < text.len()
                && (self.awaits_source || body.starts_with('^') || numbered());
        self.awaits_source = is_python;
        if !is_frame {
            self.end_trace();
        } else if self.frames.is_empty() {
            self.frames = row..row + 1;
        } else {
            self.frames.end = row + 1;
        }
        if replaces > 0 {
            self.redraw(row, (replaces as u64).min(MOST_REDRAWN));
        }
    }

    /// Takes the next row, which goes on with a line that is too long for one.
    pub fn piece(&mut self, row: RowIndex, previous_row: &str) {
        self.end_trace();
        let has_room = self.folds.len() < limits::FOLDS;
        match self.folds.last_mut() {
            Some(last) if last.rows.end == row && last.kind != FoldKind::Redrawn => last.rows.end = row + 1,
            _ if has_room => {
                let kind = if is_long_command(previous_row) { FoldKind::Command } else { FoldKind::Line };
                self.folds.push(Fold { rows: row..row + 1, kind });
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Vec<Fold> {
        self.end_trace();
        self.folds
    }

    fn end_trace(&mut self) {
        let frames = std::mem::take(&mut self.frames);
        if frames.end.since(frames.start) >= KEPT_ABOVE + LEAST_HIDDEN + KEPT_BELOW && self.folds.len() < limits::FOLDS
        {
            self.folds
                .push(Fold { rows: frames.start + KEPT_ABOVE..frames.end.back(KEPT_BELOW), kind: FoldKind::Frames });
        }
    }

    /// Hides the `count` rows above `row` that are still on the screen.
    fn redraw(&mut self, row: RowIndex, mut count: u64) {
        self.frames = Default::default();
        let mut start = row;
        while let Some(last) = self.folds.pop_if(|last| last.rows.end + count >= start) {
            if last.kind == FoldKind::Redrawn {
                count -= start.since(last.rows.end);
                start = last.rows.start;
            }
        }
        if self.folds.len() < limits::FOLDS && row > RowIndex(0) {
            self.folds.push(Fold { rows: start.back(count)..row, kind: FoldKind::Redrawn });
        }
    }
}

pub(crate) fn is_long_command(text: &str) -> bool {
    let is_flag = |word: &&str| word.trim_start_matches(['\'', '"']).starts_with('-') && word.len() > 1;
    text.len() >= LONG_COMMAND && text.split(' ').filter(is_flag).nth(MANY_FLAGS - 1).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds(rows: &[(&str, usize)]) -> Vec<(u64, u64, bool)> {
        let mut folds = Folds::default();
        rows.iter().zip(0..).for_each(|(&(text, replaces), row)| folds.row(RowIndex(row), text, replaces));
        folds.finish().iter().map(|fold| (fold.rows.start.0, fold.rows.end.0, fold.kind == FoldKind::Redrawn)).collect()
    }

    #[test]
    fn redraws_leave_their_last_state() {
        assert_eq!(folds(&[("start", 0), ("1/3", 0), ("2/3", 1), ("  a", 0), ("3/3", 2), ("done", 0)]), [(1, 4, true)]);
    }

    #[test]
    fn a_long_trace_keeps_its_ends_and_each_cause() {
        let frames = [("\tat a.B.c(B.java:1)", 0); 20];
        let trace = [&[("Exception", 0)][..], &frames, &[("Caused by: x", 0)], &frames].concat();
        assert_eq!(folds(&trace), [(7, 19, false), (28, 40, false)]);
    }
}
