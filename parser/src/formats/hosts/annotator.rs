//! LUCI and Buildbot annotator logs: `@@@` lines steer a cursor among steps that may interleave.

use crate::formats::luci;
use crate::formats::prelude::*;

pub(super) const HOST: Host = Host {
    signs: &[("\n@@@SEED_STEP", 10), ("\n@@@STEP_", 10), ("\n@@@BUILD_STEP", 10), ("\n@@@CURRENT_TIMESTAMP@", 10)],
    openings: &["@@@SEED_STEP", "@@@BUILD_STEP", "@@@CURRENT_TIMESTAMP@", "@@@HONOR_ZERO"],
    step_literals: &["@@@"],
    reads_inner_rows: true,
    ..Host::new::<Annotator>("annotator", &["@@@BUILD_STEP", "@@@SEED_STEP"])
};

/// Past this many bytes, what annotations attach to steps is left to the log itself.
const MOST_ATTACHED: usize = 32 << 20;

#[derive(Default)]
struct Annotator {
    by_name: HashMap<String, Id>,
    /// Every step in order of declaration, with its nesting level.
    steps: Vec<(Id, u32)>,
    /// The steps that have started and not yet closed.
    running: Vec<Id>,
    /// The step that the next `BUILD_STEP` closes.
    build_step: Option<Id>,
    attached: usize,
    /// This stand-in step collects the annotations that stood outside any step.
    preamble: Step,
}

impl HostReader for Annotator {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let Some((word, rest)) = luci::split(row.text.trim_end()).filter(|_| row.kind == RowKind::Line) else { return };
        row.role = Role::Mark;
        match (word, cx.cursor) {
            ("CURRENT_TIMESTAMP", _) => time::duration(rest).into_iter().for_each(|ms| cx.tree.set_time(ms as i64)),
            ("SEED_STEP", _) => _ = self.declare(rest, cx),
            ("STEP_CURSOR", _) => {
                let step = self.by_name.get(rest).copied().unwrap_or_else(|| self.declare(rest, cx));
                cx.enter(step);
            }
            ("BUILD_STEP", current) if current.is_none_or(|step| cx.step(step).name != rest.trim()) => {
                if let Some(step) = self.build_step.filter(|&step| Some(step) == current) {
                    self.close(step, cx);
                }
                let step = self.declare(rest, cx);
                self.start(step, cx);
                self.build_step = Some(cx.enter(step));
            }
            ("STEP_STARTED", Some(step)) => self.start(step, cx),
            ("STEP_CLOSED", Some(step)) => {
                self.close(step, cx);
                cx.own(step);
            }
            ("STEP_NEST_LEVEL", Some(step)) => self.nest(step, rest.parse().unwrap_or(0), cx),
            ("SEED_STEP_TEXT", _) => {
                if let Some((&step, text)) =
                    rest.split_once('@').and_then(|(name, text)| Some((self.by_name.get(name)?, text)))
                {
                    luci::apply("STEP_TEXT", text, cx.step(step));
                }
            }
            (_, step) => self.describe(word, rest, step, row, cx),
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        // The last `BUILD_STEP` is never closed in the log.
        let unclosed = self.build_step.filter(|step| self.running.contains(step));
        if let Some(step) = unclosed {
            self.close(step, cx);
        }
        let mut worst = if self.preamble.status.is_failure() { self.preamble.status } else { Status::Success };
        for &(step, _) in self.steps.iter().rev() {
            let unstarted = cx.step(step).start_ms.is_none() && cx.tree.is_open(step) && !self.running.contains(&step);
            cx.tree.now = None;
            cx.tree.close(step, if unstarted { Status::Skipped } else { Status::Running });
            let (status, parent) = (cx.status(step), cx.step(step).parent);
            match parent.filter(|&parent| Some(parent) != cx.base) {
                Some(parent) if status.is_failure() && !cx.status(parent).is_failure() => {
                    cx.step(parent).status = status
                }
                Some(_) => {}
                None => worst = worst.worst(status),
            }
        }
        cx.cursor = None;
        let status = if self.steps.is_empty() { Status::Unknown } else { worst.of_build() };
        if unclosed.is_some() { Ending::so_far(status) } else { Ending::inferred(status) }
    }
}

impl Annotator {
    fn declare(&mut self, name: &str, cx: &mut Cx) -> Id {
        let step = cx.tree.add(cx.base, name, StepKind::Work);
        cx.step(step).start_ms = None;
        cx.own(step);
        if self.steps.last().is_none_or(|last| last.0 != step) {
            self.by_name.insert(name.into(), step);
            self.steps.push((step, 0));
        }
        step
    }

    fn start(&mut self, step: Id, cx: &mut Cx) {
        cx.step(step).start_ms = cx.tree.now;
        if self.running.len() < 1000 && !self.running.contains(&step) {
            self.running.push(step);
        }
    }

    fn close(&mut self, step: Id, cx: &mut Cx) {
        cx.tree.close(step, Status::Success);
        self.running.retain(|&running| running != step);
        cx.cursor = self.running.last().copied();
    }

    /// The parent is the nearest earlier step of a lower level.
    fn nest(&mut self, step: Id, level: u32, cx: &mut Cx) {
        let at = self.steps.partition_point(|declared| declared.0 < step);
        self.steps[at].1 = level;
        if let Some(&(parent, _)) = self.steps[..at].iter().rev().take(10_000).find(|earlier| earlier.1 < level) {
            cx.tree.set_parent(step, Some(parent));
            cx.step(step).title = luci::title(&cx.tree.steps()[step].name, &cx.tree.steps()[parent].name);
        }
    }

    fn describe<'a>(&mut self, word: &str, rest: &'a str, step: Option<Id>, row: &mut RowBody<'a>, cx: &mut Cx) {
        let (label, value) = rest.split_once('@').unwrap_or_default();
        self.attached += rest.len() * 2;
        if self.attached > MOST_ATTACHED && !rest.is_empty() {
            cx.tree.notice(NoticeKind::Limit, "The steps' named logs are too large to show apart; see the log itself.");
            return;
        }
        luci::apply(word, rest, step.map_or(&mut self.preamble, |step| cx.step(step)));
        match word {
            "SET_BUILD_PROPERTY" => luci::set(&mut cx.tree.build.fields, label, value),
            "STEP_LOG_LINE" => (row.text, row.role) = (value, Role::Report),
            "STEP_FAILURE" | "STEP_EXCEPTION" => row.role = Role::Exit,
            _ => {}
        }
    }
}
