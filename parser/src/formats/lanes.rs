//! Reads the output of interleaved programs apart. Each label, such as `web-1 |`, has a lane with tools of its own, so
//! pytest behind Compose reads like pytest.

use std::sync::LazyLock;

use super::context::Outcome;
use super::stack::{Offered, OuterSteps, Stack};
use super::tools::TOOLS;
use super::tree::{Id, Tree};
use super::{Reader, Role, RowBody};
use crate::text::prefixes::lead::{self, Level};
use crate::text::{RowKind, Rows, Scanner};

/// Past this many lanes, the one that printed least recently is given up.
const MOST_LANES: usize = 64;
/// A row has no more leads than this, one behind the other.
const MOST_LEADS: usize = 4;
/// A label that is not certain counts if so many rows within `REACH` have it too.
const LEAST_NEIGHBOURS: usize = 2;
const REACH: usize = 12;
const MAIN: usize = 0;

static CUES: LazyLock<Scanner> = LazyLock::new(|| {
    Scanner::new(TOOLS.iter().zip(0..).flat_map(|(tool, number)| tool.cues.iter().map(move |&cue| (cue, number))))
});

/// The tools of one job.
pub(super) struct Lanes {
    /// The first lane is for rows without a label.
    lanes: Vec<Lane>,
    /// Each of [`TOOLS`] may have a reader here that has been shown rows without waking.
    asleep: Vec<Option<Box<dyn Reader>>>,
    cued: Vec<u32>,
    levels: Levels,
}

/// Which levels at the start of a row are a logger's, and no part of the message.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Levels {
    /// Only a level behind a program's own time stamp is a logger's.
    #[default]
    AfterStamp,
    /// Nearly every line has one, but `ERROR` may still be a tool's own first word.
    OnEveryLine,
    /// Nearly every line has a stamp and a level, so `ERROR` is the logger's too.
    OnEveryStampedLine,
}

#[derive(Default)]
struct Lane {
    /// A lane for the rows that have a level has no name.
    name: String,
    /// The lane whose rows have this label.
    parent: usize,
    /// The step that was current when it first printed.
    base: Option<Id>,
    /// The named lane that its rows count as being from.
    source: u8,
    last_row: u64,
    tools: Stack,
}

impl Lane {
    /// Comparing two empty strings takes a slow path in the C library, and every row with a level would take it.
    fn is_named(&self, name: &str) -> bool {
        if name.is_empty() { self.name.is_empty() } else { self.name == name }
    }
}

/// The row being read, among the others of its block.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a> {
    pub rows: &'a Rows,
    pub index: usize,
}

/// Where a row belongs.
pub(super) struct Routed {
    /// The step that a tool gave it to.
    pub claimant: Option<Id>,
    /// The innermost step that is open for its source.
    pub current: Option<Id>,
    pub source: u8,
}

impl Lanes {
    pub fn new(levels: Levels) -> Self {
        Self { lanes: vec![Lane::default()], asleep: TOOLS.iter().map(|_| None).collect(), cued: Vec::new(), levels }
    }

    /// The host has moved or closed a step.
    pub fn follow(&mut self, outcome: &Outcome, tree: &mut Tree) {
        self.lanes[MAIN].tools.follow(outcome, tree);
        if outcome.has_closed {
            self.finish_orphans(tree);
        }
    }

    /// Hands what the host left of a row to the tools.
    pub fn read(&mut self, line: &mut RowBody, near: Neighbourhood, host_step: Option<Id>, tree: &mut Tree) -> Routed {
        let (mut lane, mut current, mut offered) = (MAIN, host_step, Offered::default());
        let is_piece = line.kind == RowKind::Piece;
        let closed_before = tree.closed_count();
        for _ in 0..MOST_LEADS {
            if !is_piece && line.is_unclaimed() {
                line.drop_stamp();
                self.lanes[lane].tools.offer(line, host_step, tree, &mut offered);
            }
            current = current.max(self.lanes[lane].tools.current());
            if matches!(line.role, Role::Mark | Role::Echo) {
                break;
            }
            CUES.scan_start(line.text, &mut self.cued);
            let may_have_lead = !is_piece && line.role == Role::Output && self.cued.is_empty();
            match may_have_lead.then(|| self.take_lead(line, near, lane, current, tree)).flatten() {
                Some(inner) => lane = inner,
                None => {
                    self.wake_cued(line, lane, OuterSteps { current, host_step }, tree, &mut offered);
                    current = current.max(self.lanes[lane].tools.current());
                    break;
                }
            }
        }
        if self.lanes.len() > 1 && tree.closed_count() != closed_before {
            self.finish_orphans(tree);
        }
        Routed { claimant: offered.owner, current, source: self.lanes[lane].source }
    }

    pub fn finish(&mut self, tree: &mut Tree) {
        for lane in self.lanes.iter_mut().rev() {
            lane.tools.finish(tree);
        }
    }

    fn wake_cued(
        &mut self,
        line: &mut RowBody,
        lane: usize,
        mut around: OuterSteps,
        tree: &mut Tree,
        row: &mut Offered,
    ) {
        CUES.add_from_anywhere(line.text, &mut self.cued);
        let Lane { tools, name, .. } = &mut self.lanes[lane];
        for tool in self.cued.iter().map(|&tool| tool as usize) {
            let may_open = line.role == Role::Output && line.kind != RowKind::Piece && row.ended_tool != Some(tool);
            if (may_open || TOOLS[tool].only_annotates) && !tools.is_awake(tool) {
                let first_new = tree.steps().len();
                row.owner = tools.wake((tool, &mut self.asleep[tool]), line, around, tree).or(row.owner);
                around.current = around.current.max(tools.current());
                if !name.is_empty() && first_new < tree.steps().len() {
                    tree.label(first_new, name);
                }
            }
        }
    }

    /// Takes a level or a label off `line`, and gives the lane of the rows that have it.
    fn take_lead(
        &mut self,
        line: &mut RowBody,
        near: Neighbourhood,
        parent: usize,
        current: Option<Id>,
        tree: &mut Tree,
    ) -> Option<usize> {
        let name = if self.take_level(line) {
            ""
        } else if take_program_name(line, near) {
            return Some(parent);
        } else {
            let label = lead::label(line.text)?;
            let is_known = self.lanes.iter().any(|lane| lane.parent == parent && lane.is_named(label.name()));
            let company = || near.rows.neighbours(near.index, REACH).filter(|row| row.contains(label.whole.trim()));
            if !label.is_certain && !is_known && company().nth(LEAST_NEIGHBOURS - 1).is_none() {
                return None;
            }
            line.text = &line.text[label.whole.len()..];
            label.name()
        };
        let lane = self.lane(name, parent, tree.outside_folds(current, None), tree);
        self.lanes[lane].last_row = tree.place.row;
        Some(lane)
    }

    fn take_level(&self, line: &mut RowBody) -> bool {
        if line.level.is_some() || self.levels == Levels::AfterStamp && !line.is_logged {
            return false;
        }
        let is_loggers = |&(level, _): &(Level, _)| level != Level::Error || self.levels == Levels::OnEveryStampedLine;
        let Some((level, rest)) = lead::after_level(line.text).filter(is_loggers) else { return false };
        line.text = rest;
        line.flagged |= level == Level::Error;
        // Where every line has a level, most are `INFO` whatever they say, and `WARNING` is often standard error.
        line.level = Some(level).filter(|_| self.levels == Levels::AfterStamp);
        true
    }

    /// The index of the lane with this name within `parent` and the step `base`, which is made if it is new.
    fn lane(&mut self, name: &str, parent: usize, base: Option<Id>, tree: &mut Tree) -> usize {
        let is_it = |lane: &Lane| lane.parent == parent && lane.base == base && lane.is_named(name);
        if let Some(known) = self.lanes[1..].iter().position(is_it) {
            return known + 1;
        }
        let index = if self.lanes.len() < MOST_LANES {
            self.lanes.push(Lane::default());
            self.lanes.len() - 1
        } else {
            (1..MOST_LANES)
                .filter(|&index| index != parent)
                .min_by_key(|&index| self.lanes[index].last_row)
                .unwrap_or(1)
        };
        self.lanes[index].tools.finish(tree);
        let source = if name.is_empty() { self.lanes[parent].source } else { index as u8 };
        self.lanes[index] = Lane { name: name.into(), parent, base, source, ..Lane::default() };
        index
    }

    /// Ends the tools of the lanes whose step has been closed.
    fn finish_orphans(&mut self, tree: &mut Tree) {
        for lane in &mut self.lanes[1..] {
            if !lane.tools.is_empty() && lane.base.is_some_and(|base| !tree.is_open(base)) {
                lane.tools.finish(tree);
            }
        }
    }
}

/// PowerShell puts a program's name before the first line of its standard error, and a record of its own after it.
fn take_program_name(line: &mut RowBody, near: Neighbourhood) -> bool {
    let name = line.text.bytes().take(40).position(|byte| byte == b' ').filter(|&length| length > 0);
    let Some(message) = name.and_then(|length| line.text[length..].strip_prefix(" : ")) else { return false };
    let is_recorded = near.rows.neighbours(near.index, REACH).any(|row| row.contains("NativeCommandError"));
    if is_recorded {
        line.text = message;
    }
    is_recorded
}
