//! Decides which step of one build corresponds to which step of the other. The surest evidence is used first.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::facts::{self, Facts};
use super::{AFTER, BEFORE};
use crate::align::{common, key, likeness};
use crate::model::{Build, Step, unnumbered};
use crate::text::fingerprint;

/// Two steps may be paired if their commands have this fraction of their arguments in common.
const ALIKE: f32 = 0.6;
/// A step is compared with at most this many others.
const MOST_CANDIDATES: usize = 64;

pub(super) struct Side<'a> {
    pub build: &'a Build,
    pub keys: Vec<Keys>,
}

#[derive(Clone, Copy)]
pub(super) struct Keys {
    /// The hash of the step's title, without what differs from run to run.
    pub title: u64,
    /// The hash of the titles of the step and of its ancestors.
    path: u64,
    content: u64,
    /// The hash of the content of the step and of all its descendants.
    whole: u64,
    /// Whether the step has nothing but a status, so that its content cannot identify it.
    is_bare: bool,
    has_children: bool,
}

/// For each step of either side, the index of its partner on the other side.
pub(super) type Partners = [Vec<Option<usize>>; 2];

impl<'a> Side<'a> {
    pub fn of(build: &'a Build) -> Self {
        let mut keys: Vec<Keys> = Vec::with_capacity(build.steps.len());
        for step in &build.steps {
            let facts = facts::of_step(build, step);
            let (title, content) = match build.is_document() {
                true => (key(unnumbered(step.title())), facts::content(&facts)),
                false => (fingerprint(step.title()).key, key(step.title())),
            };
            let path = key((step.parent.map(|parent| keys[parent].path), title));
            step.parent.into_iter().for_each(|parent| keys[parent].has_children = true);
            keys.push(Keys { title, path, content, whole: content, is_bare: facts.len() == 1, has_children: false });
        }
        for (at, step) in build.steps.iter().enumerate().rev() {
            let Some(parent) = step.parent else { continue };
            keys[parent].whole = key((keys[parent].whole, keys[at].title, keys[at].whole));
        }
        Self { build, keys }
    }

    pub fn step(&self, index: usize) -> &'a Step {
        &self.build.steps[index]
    }

    pub fn facts(&self, index: usize) -> Facts {
        facts::of_step(self.build, self.step(index))
    }
}

pub(super) fn partners(sides: &[Side; 2]) -> Partners {
    let mut matcher = Matcher { sides, partners: sides.each_ref().map(|side| vec![None; side.keys.len()]) };
    matcher.pair_unchanged();
    if sides[AFTER].build.is_document() {
        matcher.pair_moved();
        matcher.pair_edited();
        matcher.pair_renamed();
        matcher.pair_leftovers();
    } else {
        matcher.pair_by(|keys| Some(keys.path));
        matcher.pair_under_other_wrappers();
    }
    matcher.partners
}

struct Matcher<'a> {
    sides: &'a [Side<'a>; 2],
    partners: Partners,
}

/// The passes, from the surest sign to the weakest.
impl Matcher<'_> {
    /// Pairs steps with the same path and content: first those whose descendants match too, and then the rest.
    fn pair_unchanged(&mut self) {
        self.pair_by(|keys| Some(key((keys.path, keys.whole))));
        self.pair_by(|keys| Some(key((keys.path, keys.content))));
    }

    /// Pairs steps that have the same title and content, but another parent.
    fn pair_moved(&mut self) {
        self.pair_by(|keys| (!keys.is_bare).then(|| key((keys.title, keys.content))));
    }

    /// Pairs steps that have the same path, but other content.
    fn pair_edited(&mut self) {
        self.pair_alike(|a, b| a.path == b.path);
        self.pair_by(|keys| Some(keys.path));
    }

    /// Pairs steps whose own title, or an ancestor's, has changed.
    fn pair_renamed(&mut self) {
        self.pair_in_order(|keys| Some(key((keys.title, keys.content))));
        self.pair_by(|keys| (!keys.is_bare).then_some(keys.content));
        self.pair_in_order(|keys| Some(keys.title));
        self.pair_parents();
    }

    /// Pairs the steps that have no content to go by. Last, two steps match if they stand between the same neighbours
    /// and run nearly the same command.
    fn pair_leftovers(&mut self) {
        self.pair_by(|keys| keys.is_bare.then(|| key((keys.title, keys.content))));
        self.pair_in_order(|keys| (!keys.has_children).then_some(keys.content));
        self.pair_alike(|_, _| true);
    }

    /// Pairs a log's steps by title alone, since the command that wraps them may have another title.
    fn pair_under_other_wrappers(&mut self) {
        self.pair_in_order(|keys| Some(keys.title));
        self.pair_parents();
    }
}

impl Matcher<'_> {
    fn pair(&mut self, before: usize, after: usize) {
        if self.partners[BEFORE][before].is_none() && self.partners[AFTER][after].is_none() {
            (self.partners[BEFORE][before], self.partners[AFTER][after]) = (Some(after), Some(before));
        }
    }

    fn single(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.partners[side].len()).filter(move |&at| self.partners[side][at].is_none())
    }

    /// Pairs the steps with equal keys: those in their old place first, and then the others.
    fn pair_by(&mut self, key_of: fn(&Keys) -> Option<u64>) {
        self.pair_in_order(key_of);
        let mut waiting = HashMap::<Option<u64>, VecDeque<usize>>::default();
        self.single(BEFORE)
            .for_each(|at| waiting.entry(key_of(&self.sides[BEFORE].keys[at])).or_default().push_back(at));
        waiting.remove(&None);
        for after in self.single(AFTER).collect::<Vec<_>>() {
            if let Some(before) = waiting.get_mut(&key_of(&self.sides[AFTER].keys[after])).and_then(VecDeque::pop_front)
            {
                self.pair(before, after);
            }
        }
    }

    /// Pairs the steps with equal keys that stand between the same paired neighbours.
    fn pair_in_order(&mut self, key_of: fn(&Keys) -> Option<u64>) {
        for gap in self.gaps() {
            let keys = |side: usize| -> Vec<u64> {
                gap[side].iter().map(|&at| key_of(&self.sides[side].keys[at]).unwrap_or(key((side, at)))).collect()
            };
            common(&keys(BEFORE), &keys(AFTER)).into_iter().for_each(|(a, b)| self.pair(gap[BEFORE][a], gap[AFTER][b]));
        }
    }

    /// Within each gap, pairs the steps that `may_be_one` allows and that run nearly the same command. The most alike
    /// are paired first.
    fn pair_alike(&mut self, may_be_one: fn(&Keys, &Keys) -> bool) {
        for gap in self.gaps() {
            let [old, new] = [BEFORE, AFTER].map(|side| {
                let traits = |&at: &usize| (at, facts::traits(&self.sides[side].facts(at)));
                gap[side].iter().take(MOST_CANDIDATES).map(traits).collect::<Vec<_>>()
            });
            let mut candidates = Vec::new();
            for (before, a) in &old {
                let allowed = new
                    .iter()
                    .filter(|new| may_be_one(&self.sides[BEFORE].keys[*before], &self.sides[AFTER].keys[new.0]));
                candidates.extend(allowed.map(|(after, b)| (likeness(a, b), *before, *after)));
            }
            candidates.retain(|candidate| candidate.0 >= ALIKE);
            candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
            candidates.into_iter().for_each(|(_, before, after)| self.pair(before, after));
        }
    }

    /// Pairs the parents of paired steps, which identifies a parent that has been renamed.
    fn pair_parents(&mut self) {
        for before in (0..self.partners[BEFORE].len()).rev() {
            let Some(after) = self.partners[BEFORE][before] else { continue };
            if let (Some(old), Some(new)) =
                (self.sides[BEFORE].step(before).parent, self.sides[AFTER].step(after).parent)
            {
                self.pair(old, new);
            }
        }
    }

    /// Gives the gaps: the unpaired steps of each side between two pairs that kept their order. A gap is left out
    /// unless both sides have steps in it.
    fn gaps(&self) -> Vec<[Vec<usize>; 2]> {
        let ids = |side: usize| -> Vec<u64> {
            let id = |(at, partner): (usize, &Option<usize>)| match partner {
                Some(before) => (if side == BEFORE { at } else { *before }) as u64,
                None => key((side, at)),
            };
            self.partners[side].iter().enumerate().map(id).collect()
        };
        let ends = (self.partners[BEFORE].len(), self.partners[AFTER].len());
        let mut next = [0, 0];
        let gap = |(before, after): (usize, usize)| {
            let (starts, ends) = (std::mem::replace(&mut next, [before + 1, after + 1]), [before, after]);
            [BEFORE, AFTER].map(|side| {
                (starts[side]..ends[side]).filter(|&at| self.partners[side][at].is_none()).collect::<Vec<_>>()
            })
        };
        let gaps = common(&ids(BEFORE), &ids(AFTER)).into_iter().chain([ends]).map(gap);
        gaps.filter(|gap| !gap[BEFORE].is_empty() && !gap[AFTER].is_empty()).collect()
    }
}
