//! Maps the rows of a log to the slots of the list, given the stretches that are hidden.

use std::ops::Range;

use whyred_parser::Build;
use whyred_parser::internal::{Fold, FoldKind, Run};

/// Why rows are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// A later row drew over these rows, so they take no slot at all.
    Redrawn,
    Frames,
    /// They are the rest of a very long command line.
    Command,
    Filtered,
    Step(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Row(u64),
    Hidden(Range<u64>, Reason),
}

#[derive(Default, PartialEq)]
pub struct Slots {
    /// The hidden stretches, sorted and disjoint. Each has the slot of its placeholder, or the next slot if it has
    /// none.
    hidden: Vec<(Range<u64>, Reason, u64)>,
    total: u64,
}

impl Slots {
    pub fn new(rows: u64, mut stretches: Vec<(Range<u64>, Reason)>) -> Self {
        stretches.sort_by_key(|(range, _)| (range.start, u64::MAX - range.end));
        let mut hidden: Vec<(Range<u64>, Reason, u64)> = Vec::with_capacity(stretches.len());
        for (range, reason) in stretches {
            let (end, slot) = hidden.last().map_or((0, 0), |(last, reason, slot)| (last.end, slot + width(*reason)));
            let range = range.start.max(end)..range.end.min(rows);
            if !range.is_empty() {
                hidden.push((range.clone(), reason, slot + range.start - end));
            }
        }
        let total = hidden.last().map_or(rows, |(last, reason, slot)| slot + width(*reason) + rows - last.end);
        Self { hidden, total }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn at(&self, slot: u64) -> Slot {
        match self.hidden[..self.hidden.partition_point(|hidden| hidden.2 <= slot)].last() {
            Some((range, reason, at)) if slot < at + width(*reason) => Slot::Hidden(range.clone(), *reason),
            Some((range, reason, at)) => Slot::Row(range.end + slot - at - width(*reason)),
            None => Slot::Row(slot),
        }
    }

    /// Gives the slot of `row`, or of the placeholder that hides it.
    pub fn of(&self, row: u64) -> u64 {
        match self.hidden[..self.hidden.partition_point(|hidden| hidden.0.start <= row)].last() {
            Some((range, _, at)) if row < range.end => *at,
            Some((range, reason, at)) => at + width(*reason) + row - range.end,
            None => row,
        }
    }
}

impl Slot {
    pub fn row(&self) -> u64 {
        match self {
            Self::Row(row) => *row,
            Self::Hidden(rows, _) => rows.start,
        }
    }
}

fn width(reason: Reason) -> u64 {
    u64::from(reason != Reason::Redrawn)
}

/// Gives the parts of `rows` that lie outside `holes`. The holes must be sorted by their start.
pub fn subtract<'a>(rows: Range<u64>, holes: impl Iterator<Item = &'a Range<u64>>) -> Vec<Range<u64>> {
    let (mut parts, mut at) = (Vec::new(), rows.start);
    for hole in holes.take_while(|hole| hole.start < rows.end) {
        parts.extend(Some(at..hole.start).filter(|part| !part.is_empty()));
        at = at.max(hole.end);
    }
    parts.extend(Some(at..rows.end).filter(|part| !part.is_empty()));
    parts
}

/// Counts the lines that copying the sorted `rows` gives. The rows of one long line, which `folds` marks, count as one.
pub fn count_lines(rows: &[Range<u64>], folds: &[Fold]) -> u64 {
    let lines_in = |rows: &Range<u64>| {
        let near = folds[folds.partition_point(|fold| fold.rows.end.0 <= rows.start)..].iter();
        let pieces = near
            .take_while(|fold| fold.rows.start.0 < rows.end)
            .filter(|fold| matches!(fold.kind, FoldKind::Line | FoldKind::Command))
            .map(|fold| fold.rows.end.0.min(rows.end).saturating_sub(fold.rows.start.0.max(rows.start + 1)));
        rows.end - rows.start - pieces.sum::<u64>()
    };
    rows.iter().map(lines_in).sum()
}

/// Gives the rows of `step` and its descendants. There are several ranges where the output of parallel steps is
/// interleaved.
pub fn rows_of(build: &Build, step: usize) -> Vec<Range<u64>> {
    let Some(of) = build.steps.get(step) else { return Vec::new() };
    let first = build.runs.partition_point(|run| run.row <= of.first.index()).saturating_sub(1);
    let ends = build.runs.iter().skip(first + 1).map(|run| run.row.0).chain([build.source.rows]);
    let is_within =
        |run: &Run| std::iter::successors(run.step, |&at| build.steps.get(at)?.parent).take(300).any(|at| at == step);
    let mut ranges: Vec<Range<u64>> = Vec::new();
    let runs = build.runs[first..].iter().zip(ends).take_while(|(run, _)| run.row <= of.last.index());
    for (run, end) in runs.filter(|(run, _)| is_within(run)) {
        match ranges.last_mut() {
            Some(last) if last.end == run.row.0 => last.end = end,
            _ => ranges.push(run.row.0..end),
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_rows_take_one_slot_and_redrawn_ones_none() {
        let slots = Slots::new(12, vec![(6..9, Reason::Redrawn), (2..4, Reason::Frames), (1..5, Reason::Filtered)]);
        let all: Vec<Slot> = (0..slots.total()).map(|slot| slots.at(slot)).collect();
        assert_eq!(
            all,
            [
                Slot::Row(0),
                Slot::Hidden(1..5, Reason::Filtered),
                Slot::Row(5),
                Slot::Row(9),
                Slot::Row(10),
                Slot::Row(11)
            ]
        );
        assert_eq!([0, 3, 5, 7, 11].map(|row| slots.of(row)), [0, 1, 2, 3, 5]);
    }

    #[test]
    fn the_pieces_of_a_long_line_count_as_one() {
        let build = whyred_parser::parse("", format!("a\n{}\nb\n", "x".repeat(10_000)).into()).unwrap();
        assert_eq!((build.source.rows, count_lines(&[0..2, 2..5], &build.folds)), (5, 4));
    }
}
