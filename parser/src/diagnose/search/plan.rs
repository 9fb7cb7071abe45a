//! Which rows the second pass reads, and in which order.

use std::ops::Range;

use crate::diagnose::blocks::setting::Setting;
use crate::limits;
use crate::model::{Build, RowIndex};

/// A step says most about its failure in its last rows, so this many are read before the rest of a very long step.
const ENDING_ROWS: u64 = 20_000;
/// A tool that passed may fail the build all the same, as for low coverage. It says so within this many last rows.
const CLOSING_ROWS: u64 = 2000;

/// A host gives its verdict within this many last rows, whichever step is open there.
const VERDICT_ROWS: u64 = 8;

/// Rows to be read from first to last.
pub(crate) struct Sweep {
    pub rows: Vec<Range<RowIndex>>,
    pub need: Need,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Always,
    /// The sweep stops once a sure cause has been found and the budget of rows is spent.
    WithinBudget,
    /// The sweep is read only if no sure cause has been found.
    WithoutCause,
}

/// Plans the search for a cause. It reads the steps that failed, were forgiven or never ended, and the rows outside any
/// step. Then it reads the steps that passed before the failure.
pub(crate) fn for_cause(build: &Build) -> Vec<Sweep> {
    let is_near = |step: Option<usize>| Setting::of(build, step).is_near_failure(build);
    let (mut near, mut passed) = partition(build, is_near);
    let failed = || build.steps.iter().filter(|step| step.parent.is_none() && step.ended_badly());
    let mut endings = Vec::new();
    if count(&near) > limits::SEARCHED_ROWS {
        let first_end = failed().next().map_or(RowIndex::END, |step| step.last.index() + 1);
        endings = take_last(&mut near, first_end, ENDING_ROWS);
        endings.extend(take_last(&mut near, RowIndex::END, ENDING_ROWS));
        endings.sort_by_key(|rows| rows.start);
    }
    // What passed after the last failure cannot have caused it.
    let last_end = failed().map(|step| step.last.index() + 1).max().unwrap_or(RowIndex::END);
    let mut earlier = take_last(&mut passed, last_end, limits::SEARCHED_ROWS);
    earlier
        .extend(take_last(&mut passed, RowIndex::END, VERDICT_ROWS).into_iter().filter(|rows| rows.start >= last_end));
    vec![
        Sweep { rows: endings, need: Need::Always },
        Sweep { rows: near, need: Need::WithinBudget },
        Sweep { rows: earlier, need: Need::WithoutCause },
    ]
}

/// Plans the check of a build that seems to have passed. It reads the `unvouched` rows, but only the last of those that
/// tools' own steps printed.
pub(crate) fn for_proof(build: &Build, unvouched: &[Range<RowIndex>]) -> Vec<Sweep> {
    if unvouched.is_empty() {
        return Vec::new();
    }
    let is_tool = |at: usize| build.steps[at].kind.is_tools_own();
    let (mut in_tools, mut others) = partition(build, |step| build.lineage(step).any(is_tool));
    others.extend(take_last(&mut in_tools, RowIndex::END, CLOSING_ROWS));
    others.sort_by_key(|rows| rows.start);
    let mut rows = Vec::new();
    for open in unvouched {
        let overlapping = others[others.partition_point(|it| it.end <= open.start)..].iter();
        let overlapping = overlapping.take_while(|it| it.start < open.end);
        rows.extend(overlapping.map(|it| it.start.max(open.start)..it.end.min(open.end)));
    }
    vec![Sweep { rows, need: Need::WithinBudget }]
}

/// Splits the log's rows into those whose step `is_chosen`, and all the others.
fn partition(build: &Build, is_chosen: impl Fn(Option<usize>) -> bool) -> (Vec<Range<RowIndex>>, Vec<Range<RowIndex>>) {
    let (mut chosen, mut others) = (Vec::<Range<RowIndex>>::new(), Vec::new());
    let ends = build.runs.iter().skip(1).map(|run| run.row).chain([RowIndex(build.source.rows)]);
    for (run, end) in build.runs.iter().zip(ends) {
        let list = if is_chosen(run.step) { &mut chosen } else { &mut others };
        match list.last_mut() {
            Some(last) if last.end == run.row => last.end = end,
            _ => list.push(run.row..end),
        }
    }
    (chosen, others)
}

fn count(ranges: &[Range<RowIndex>]) -> u64 {
    ranges.iter().map(|rows| rows.end.since(rows.start)).sum()
}

/// Removes from `ranges` their last `wanted` rows before `end`, and returns those.
fn take_last(ranges: &mut Vec<Range<RowIndex>>, end: RowIndex, mut wanted: u64) -> Vec<Range<RowIndex>> {
    let (mut taken, mut kept) = (Vec::new(), Vec::new());
    for rows in ranges.drain(..).rev() {
        let to = rows.end.min(end).max(rows.start);
        let from = to.back(wanted).max(rows.start);
        wanted -= to.since(from);
        if from == to {
            kept.push(rows);
        } else {
            taken.push(from..to);
            kept.extend([to..rows.end, rows.start..from].into_iter().filter(|rest| !rest.is_empty()));
        }
    }
    ranges.extend(kept.into_iter().rev());
    taken.reverse();
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rows_before_an_end_are_taken_from_between_the_others() {
        let ranges = |pairs: &[(u64, u64)]| pairs.iter().map(|&(a, b)| RowIndex(a)..RowIndex(b)).collect::<Vec<_>>();
        let mut all = ranges(&[(0, 10), (20, 30), (40, 50)]);
        assert_eq!(take_last(&mut all, RowIndex(25), 8), ranges(&[(7, 10), (20, 25)]));
        assert_eq!(all, ranges(&[(0, 7), (25, 30), (40, 50)]));
    }
}
