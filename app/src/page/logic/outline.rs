//! The rows of the step tree.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use whyred_parser::{Status, Step};

/// Fewer passed steps in a row than this are not worth folding.
const SHORTEST_RUN: usize = 3;

/// Which steps of the tree the user has opened.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Openness {
    /// If this is true, every step is open except those in `toggled`. If it is false, only those in `toggled` are open.
    pub all: bool,
    pub toggled: HashSet<usize>,
    /// These steps get rows of their own even where they would be folded into a run of passed steps.
    pub unfolded: HashSet<usize>,
}

impl Openness {
    pub fn is_open(&self, step: usize) -> bool {
        self.all != self.toggled.contains(&step)
    }

    pub fn set(&mut self, step: usize, open: bool) {
        _ = if open == self.all { self.toggled.remove(&step) } else { self.toggled.insert(step) };
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub step: usize,
    pub depth: usize,
    /// Whether the row is expanded. This is `None` for a step without children.
    pub open: Option<bool>,
    /// The siblings that this row stands for, if it is a run of passed or skipped ones.
    pub run: Vec<usize>,
    /// The row's position among its siblings, counted from 1, and the number of those siblings.
    pub position: (usize, usize),
}

/// Lists the children of each step. Index 0 holds the top-level steps, and index `n + 1` the children of step `n`.
pub fn children(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); steps.len() + 1];
    for (index, step) in steps.iter().enumerate() {
        children[step.parent.filter(|&parent| parent < steps.len()).map_or(0, |parent| parent + 1)].push(index);
    }
    children
}

/// Gives the visible rows of the tree. A `filter` keeps the steps whose names contain it, and their ancestors.
/// `fold_runs`, which is set for failed builds, folds each run of passed or skipped steps into one row.
pub fn items(steps: &[Step], children: &[Vec<usize>], openness: &Openness, filter: &str, fold_runs: bool) -> Vec<Item> {
    let wanted = (!filter.is_empty()).then(|| matching(steps, &filter.to_lowercase()));
    let is_wanted = |step: &usize| wanted.as_ref().is_none_or(|wanted| wanted[*step]);
    let foldable = |index: usize| {
        let step = &steps[index];
        let is_plain = matches!(step.status, Status::Success | Status::Skipped) && !step.contains_failure;
        fold_runs
            && wanted.is_none()
            && is_plain
            && !openness.is_open(index)
            && !openness.all
            && !openness.unfolded.contains(&index)
    };
    let rows_under = |node: usize, depth: usize| {
        let siblings: Vec<usize> = children[node].iter().copied().filter(is_wanted).collect();
        let item = |step: usize| {
            let below = &children[step + 1];
            let open = if wanted.is_some() { below.iter().any(is_wanted) } else { openness.is_open(step) };
            Item { step, depth, open: (!below.is_empty()).then_some(open), run: Vec::new(), position: (0, 0) }
        };
        let mut rows = Vec::new();
        for run in siblings.chunk_by(|&a, &b| foldable(a) && foldable(b) && steps[a].status == steps[b].status) {
            match run.len() {
                SHORTEST_RUN.. => rows.push(Item { open: Some(false), run: run.to_vec(), ..item(run[0]) }),
                _ => rows.extend(run.iter().copied().map(item)),
            }
        }
        let count = rows.len();
        rows.into_iter().enumerate().rev().map(move |(at, item)| Item { position: (at + 1, count), ..item })
    };
    let (mut items, mut waiting) = (Vec::new(), rows_under(0, 0).collect::<Vec<_>>());
    while let Some(item) = waiting.pop() {
        if item.open == Some(true) {
            waiting.extend(rows_under(item.step + 1, item.depth + 1));
        }
        items.push(item);
    }
    items
}

/// Finds the row that shows `step`, or else the row of its nearest visible ancestor.
pub fn position(items: &[Item], steps: &[Step], step: usize) -> Option<usize> {
    let mut lineage = std::iter::successors(Some(step), |&at| steps.get(at)?.parent).take(300);
    lineage.find_map(|step| items.iter().position(|item| item.step == step || item.run.binary_search(&step).is_ok()))
}

fn matching(steps: &[Step], filter: &str) -> Vec<bool> {
    let mut wanted = vec![false; steps.len()];
    for (index, step) in steps.iter().enumerate() {
        let holds = [step.name.as_str(), step.title()].iter().any(|name| name.to_lowercase().contains(filter));
        let mut next = holds.then_some(index);
        while let Some(at) = next.filter(|&at| wanted.get(at) == Some(&false)) {
            wanted[at] = true;
            next = steps[at].parent;
        }
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(openness: &Openness, filter: &str) -> Vec<(usize, usize)> {
        let json = r#"[{"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "d", "cmd": []},
            {"name": "d.test", "~followup_annotations": ["@@@STEP_NEST_LEVEL@1@@@", "@@@STEP_FAILURE@@@"]}]"#;
        let steps = whyred_parser::parse("", json.into()).unwrap().steps;
        items(&steps, &children(&steps), openness, filter, true)
            .iter()
            .map(|item| (item.step, item.run.len()))
            .collect()
    }

    #[test]
    fn passed_steps_fold_into_one_row_but_a_parent_of_a_failure_never_does() {
        assert_eq!(shown(&Openness::default(), ""), [(0, 3), (3, 0)]);
        assert_eq!(shown(&Openness { all: true, ..Openness::default() }, "").len(), 5);
    }

    #[test]
    fn a_filter_opens_the_path_to_each_match() {
        assert_eq!(shown(&Openness::default(), "TEST"), [(3, 0), (4, 0)]);
    }
}
