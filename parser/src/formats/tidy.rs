//! Last touches on the tree, once every verdict is in.

use foldhash::HashMap;

use crate::limits;
use crate::model::{Build, Status, Step, StepKind};

/// Orders the steps, and derives what follows from their children. `stamped` is the span of the log's time stamps.
pub(super) fn tidy(build: &mut Build, stamped: Option<u64>) {
    renumber(build);
    let steps = &mut build.steps;
    for id in 0..steps.len() {
        let mut parent = steps[id].parent;
        if let Some(deep) = parent.filter(|&parent| steps[parent].depth + 1 >= limits::DEPTH) {
            parent = steps[deep].parent;
        }
        (steps[id].parent, steps[id].depth) = (parent, parent.map_or(0, |parent| steps[parent].depth + 1));
        // A tool without a closing line passed if the command that ran it did.
        if steps[id].status == Status::Unknown && parent.is_some_and(|parent| steps[parent].status == Status::Success) {
            steps[id].status = Status::Success;
        }
    }
    // When the children of a step began and ended. Those of the top level are under `None`.
    let mut spans = HashMap::<Option<usize>, (i64, i64)>::default();
    for id in (0..steps.len()).rev() {
        let step = &mut steps[id];
        if let (None, Some((start, end))) = (step.duration_ms, spans.remove(&Some(id))) {
            (step.start_ms, step.duration_ms) = (Some(start), u64::try_from(end - start).ok());
        }
        let (parent, last, failed) = (step.parent, step.last, step.status.is_failure() || step.contains_failure);
        if let Some((start, end)) = span(step) {
            let (from, to) = spans.entry(parent).or_insert((start, end));
            (*from, *to) = (start.min(*from), end.max(*to));
        }
        if let Some(parent) = parent.map(|parent| &mut steps[parent]) {
            parent.last = parent.last.max(last);
            parent.contains_failure |= failed;
        }
    }
    let top = || steps.iter().filter(|step| step.parent.is_none() && step.kind != StepKind::Group);
    let summed = top().map(|step| step.duration_ms).sum::<Option<u64>>().filter(|_| top().count() > 0);
    let spanned = spans.remove(&None).and_then(|(start, end)| u64::try_from(end - start).ok());
    build.verdict.duration_ms = build.verdict.duration_ms.or(stamped.max(spanned)).or(summed).filter(|&ms| ms > 0);
}

fn span(step: &Step) -> Option<(i64, i64)> {
    Some((step.start_ms?, step.start_ms?.checked_add_unsigned(step.duration_ms?)?))
}

/// A step that was recognised late stands after its children; this moves it before them.
fn renumber(build: &mut Build) {
    let steps = &mut build.steps;
    if steps.iter().enumerate().all(|(id, step)| step.parent < Some(id)) && steps.is_sorted_by_key(|step| step.first) {
        return;
    }
    let mut by_row: Vec<usize> = (0..steps.len()).collect();
    by_row.sort_by_key(|&id| steps[id].first);
    let mut new_ids = vec![None; steps.len()];
    let mut placed = 0;
    for id in by_row {
        let lineage = std::iter::successors(Some(id), |&at| steps[at].parent).take(steps.len());
        let unplaced: Vec<usize> = lineage.take_while(|&at| new_ids[at].is_none()).collect();
        for at in unplaced.into_iter().rev() {
            if new_ids[at].is_none() {
                steps[at].first = steps[at].first.min(steps[id].first);
                new_ids[at] = Some(placed);
                placed += 1;
            }
        }
    }
    for (step, &new_id) in steps.iter_mut().zip(&new_ids) {
        step.parent = step.parent.and_then(|parent| new_ids[parent]).filter(|&parent| Some(parent) < new_id);
    }
    for run in &mut build.runs {
        run.step = run.step.and_then(|step| new_ids[step]);
    }
    // The steps are swapped into their places, since a second list of them would double the memory of a long log.
    for at in 0..steps.len() {
        while let Some(target) = new_ids[at].filter(|&target| target != at) {
            steps.swap(at, target);
            new_ids.swap(at, target);
        }
    }
}
