//! The tools that are awake for one source of rows, outermost first.

use std::collections::BTreeMap;

use super::context::{Cx, Outcome, Seat};
use super::tools::TOOLS;
use super::tree::{Id, Tree};
use super::{Reader, RowBody};

/// If more steps than this print in turns, the tools in the oldest are given up.
const MOST_PARKED: usize = 64;

#[derive(Default)]
pub(super) struct Stack {
    awake: Vec<Awake>,
    /// The tools of steps that are open while another step prints.
    parked: BTreeMap<Id, Vec<Awake>>,
}

struct Awake {
    /// An index into [`TOOLS`].
    tool: usize,
    reader: Box<dyn Reader>,
    seat: Seat,
}

/// What the tools of a stack made of a row.
#[derive(Default)]
pub(super) struct Offered {
    /// The step that a reader gave the row to, whatever the cursors say.
    pub owner: Option<Id>,
    /// The tool whose last row this was. The row must not wake it again.
    pub ended_tool: Option<usize>,
}

/// The steps around a tool that wakes.
#[derive(Clone, Copy)]
pub(super) struct OuterSteps {
    pub current: Option<Id>,
    pub host_step: Option<Id>,
}

impl Stack {
    /// The newest step under any cursor, since a host may open a fold inside a tool.
    pub fn current(&self) -> Option<Id> {
        self.awake.iter().map(|awake| awake.seat.cursor).max().flatten()
    }

    /// Gives `line` to each tool that is awake, until one claims it.
    pub fn offer(&mut self, line: &mut RowBody, host_step: Option<Id>, tree: &mut Tree, offered: &mut Offered) {
        let mut level = 0;
        while level < self.awake.len() && line.is_unclaimed() {
            let awake = &mut self.awake[level];
            let mut cx = Cx::new(tree, awake.seat, host_step);
            awake.reader.read(line, &mut cx);
            let outcome = cx.outcome();
            awake.seat = outcome.seat;
            offered.owner = outcome.owner.or(offered.owner);
            if awake.seat.cursor.is_none() && !awake.reader.lingers() {
                offered.ended_tool = Some(awake.tool).filter(|_| offered.owner.is_some());
                finish_all(self.awake.split_off(level + 1), tree);
                self.awake.pop();
            } else {
                self.follow_from(level + 1, &outcome, tree);
            }
            line.drop_stamp();
            level += 1;
        }
    }

    /// The host has moved or closed a step.
    pub fn follow(&mut self, outcome: &Outcome, tree: &mut Tree) {
        self.follow_from(0, outcome, tree);
    }

    pub fn is_empty(&self) -> bool {
        self.awake.is_empty() && self.parked.is_empty()
    }

    pub fn is_awake(&self, tool: usize) -> bool {
        self.awake.iter().any(|awake| awake.tool == tool)
    }

    /// Shows `line` to the sleeping `reader` of `tool`, and takes the reader if it wakes. Gives the row's owner.
    pub fn wake(
        &mut self,
        (tool, reader): (usize, &mut Option<Box<dyn Reader>>),
        line: &mut RowBody,
        around: OuterSteps,
        tree: &mut Tree,
    ) -> Option<Id> {
        let steps_before = tree.steps().len();
        let sleeper = reader.get_or_insert_with(TOOLS[tool].reader);
        let mut cx = Cx::new(tree, Seat { base: around.current, cursor: None }, around.host_step);
        sleeper.read(line, &mut cx);
        let Outcome { seat, owner, .. } = cx.outcome();
        let stays_awake = seat.cursor.is_some() || sleeper.lingers();
        if tree.steps().len() == steps_before && !stays_awake {
            return owner;
        }
        if seat.base == around.current {
            tree.saw_format(TOOLS[tool].name);
        } else {
            // It has turned out to enclose the tools that woke before it.
            finish_all(std::mem::take(&mut self.awake), tree);
            tree.saw_outer_tool(TOOLS[tool].name, |name| TOOLS.iter().any(|tool| tool.name == name));
        }
        if let Some(reader) = reader.take().filter(|_| stays_awake) {
            self.awake.push(Awake { tool, reader, seat });
        }
        owner
    }

    pub fn finish(&mut self, tree: &mut Tree) {
        finish_all(std::mem::take(&mut self.awake), tree);
        while let Some((_, parked)) = self.parked.pop_first() {
            finish_late(parked, tree);
        }
    }

    /// A reader outside the tools from level `inner` on has had `outcome`. If it left a step, the tools that ran there
    /// end with it, or wait for it to print again.
    fn follow_from(&mut self, inner: usize, outcome: &Outcome, tree: &mut Tree) {
        let Outcome { seat, cursor_before, has_closed, .. } = *outcome;
        if has_closed {
            let is_orphaned = |awake: &Awake| awake.seat.base.is_some_and(|base| !tree.is_open(base));
            if let Some(first) = self.awake[inner..].iter().position(is_orphaned) {
                finish_all(self.awake.split_off(inner + first), tree);
            }
        }
        if seat.cursor == cursor_before {
            return;
        }
        if let Some(base) = self.awake.get(inner).map(|awake| awake.seat.base) {
            if tree.outside_folds(seat.cursor, base).or(seat.base) == base {
                return;
            }
            let left = self.awake.split_off(inner);
            match base.filter(|_| cursor_before.is_some()) {
                Some(base) => finish_late(self.parked.insert(base, left).unwrap_or_default(), tree),
                None => finish_all(left, tree),
            }
            if self.parked.len() > MOST_PARKED {
                finish_late(self.parked.pop_first().unwrap_or_default().1, tree);
            }
        }
        if let Some(waiting) = seat.cursor.and_then(|cursor| self.parked.remove(&cursor)) {
            self.awake.extend(waiting);
        }
    }
}

fn finish_all(readers: Vec<Awake>, tree: &mut Tree) {
    for Awake { mut reader, seat, .. } in readers.into_iter().rev() {
        reader.finish(&mut Cx::new(tree, seat, None));
    }
}

/// Finishes tools that last printed some time ago, so that the clock says nothing about them.
fn finish_late(readers: Vec<Awake>, tree: &mut Tree) {
    let now = tree.now.take();
    finish_all(readers, tree);
    tree.now = now;
}
