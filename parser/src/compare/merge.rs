//! Makes one tree of two: the later build's, with each removed step where it used to be.

use super::facts;
use super::matching::{Partners, Side};
use super::{AFTER, BEFORE};
use crate::align::common;
use crate::model::{Edit, Sign, Step, StepPair, unnumbered};

pub(super) fn tree(sides: &[Side; 2], partners: &Partners) -> Vec<StepPair> {
    let children = sides.each_ref().map(|side| {
        let mut children = vec![Vec::new(); side.keys.len() + 1];
        for (index, step) in side.build.steps.iter().enumerate() {
            children[step.parent.map_or(0, |parent| parent + 1)].push(index);
        }
        children
    });
    let merger = Merger { sides, partners, children };
    let (mut merged, mut waiting) = (Vec::new(), merger.below([Some(0), Some(0)], 0));
    while let Some(node) = waiting.pop() {
        merged.push(merger.pair(&node));
        waiting.extend(merger.below(node.steps.map(|step| step.map(|step| step + 1)), node.depth + 1));
    }
    merged
}

struct Merger<'a> {
    sides: &'a [Side<'a>; 2],
    partners: &'a Partners,
    /// On each side, the children of the root and then those of each step.
    children: [Vec<Vec<usize>>; 2],
}

struct Node {
    steps: [Option<usize>; 2],
    depth: u32,
    moved: bool,
}

impl<'a> Merger<'a> {
    /// Merges the children of the two `parents`, which are indexes into `children`. The result is in reverse order.
    fn below(&self, parents: [Option<usize>; 2], depth: u32) -> Vec<Node> {
        let [old, new] =
            [BEFORE, AFTER].map(|side| parents[side].map_or(&[][..], |parent| &self.children[side][parent]));
        if old.is_empty() && new.is_empty() {
            return Vec::new();
        }
        let old_ids: Vec<u64> = old.iter().map(|&step| step as u64).collect();
        let new_ids: Vec<u64> =
            new.iter().map(|&step| self.partners[AFTER][step].map_or(u64::MAX, |old| old as u64)).collect();
        let later = |step: usize, stayed: bool| {
            let earlier = self.partners[AFTER][step];
            Node { steps: [earlier, Some(step)], depth, moved: earlier.is_some() && !stayed }
        };
        let (mut nodes, mut next) = (Vec::new(), (0, 0));
        for (in_old, in_new) in common(&old_ids, &new_ids).into_iter().chain([(old.len(), new.len())]) {
            let removed = old[next.0..in_old].iter().filter(|&&step| self.partners[BEFORE][step].is_none());
            nodes.extend(removed.map(|&step| Node { steps: [Some(step), None], depth, moved: false }));
            nodes.extend(new[next.1..in_new].iter().map(|&step| later(step, false)));
            nodes.extend(new.get(in_new).map(|&step| later(step, true)));
            next = (in_old + 1, in_new + 1);
        }
        nodes.reverse();
        nodes
    }

    fn pair(&self, node: &Node) -> StepPair {
        let steps = [BEFORE, AFTER].map(|side| node.steps[side].map(|at| self.sides[side].step(at)));
        let facts = |side: usize| node.steps[side].map(|at| self.sides[side].facts(at)).unwrap_or_default();
        let title = steps.iter().rev().flatten().next().map_or("", |step| step.title());
        let shown = |step: &'a Step| if unnumbered(step.title()).is_empty() { &step.name } else { step.title() };
        // In a log, parallel steps come in any order and titles hold varying numbers, so only documents report moves
        // and renames.
        let is_document = self.sides[AFTER].build.is_document();
        let mut edits = facts::edits(&facts(BEFORE), &facts(AFTER));
        match steps {
            [Some(before), Some(after)] if self.sides[AFTER].build.is_recipe() => {
                if edits.is_empty() {
                    edits = facts::edits(&facts::order_of(before), &facts::order_of(after));
                }
                let imprint = |side: usize, step: &Step| self.sides[side].build.imprints.steps.get(&step.name).copied();
                if let Some((before, after)) = imprint(BEFORE, before).zip(imprint(AFTER, after)) {
                    facts::hold_against_json(&mut edits, before, after);
                }
                edits.extend(node.moved.then(|| self.places(node)));
            }
            [Some(_), Some(_)] => {}
            _ => edits.retain(|edit| edit.part != "status"),
        }
        StepPair {
            names: steps.map(|step| step.map(|step| step.name.clone())),
            title: title.into(),
            depth: node.depth,
            status: steps.map(|step| step.map(|step| step.status)),
            duration_ms: steps.map(|step| step?.duration_ms),
            index: node.steps[AFTER].map(|index| index as u32),
            old_title: steps[BEFORE].filter(|old| is_document && old.title() != title).map(|old| shown(old).into()),
            moved: node.moved && is_document,
            edits,
            left_out: 0,
        }
    }

    /// Describes a move: the step's parent and its previous sibling, on each side.
    fn places(&self, node: &Node) -> Edit {
        let place = |side: usize, sign: Sign| {
            let (steps, at) = (&self.sides[side].build.steps, node.steps[side]?);
            let siblings = &self.children[side][steps[at].parent.map_or(0, |parent| parent + 1)];
            let previous = siblings[..siblings.partition_point(|&sibling| sibling < at)].last();
            let among = previous.map_or("first".into(), |&sibling| format!("after {}", steps[sibling].title()));
            Some((sign, format!("{}, {among}", steps[at].parent.map_or("the top level", |parent| &steps[parent].name))))
        };
        let lines = place(BEFORE, Sign::Removed).into_iter().chain(place(AFTER, Sign::Added)).collect();
        Edit { part: Edit::PLACE.into(), present: [true; 2], lines, ..Edit::default() }
    }
}
