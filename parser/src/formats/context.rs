//! What a reader may do to the tree.

use super::tree::{Id, Tree};
use crate::model::{Job, NoticeKind, Place, Severity, Status, Step, StepKind, words};

/// A reader's hold on the tree for one row. Rows belong to the step under its cursor, and tools open their steps there.
pub(super) struct Cx<'a> {
    pub tree: &'a mut Tree,
    /// The step that this reader's steps hang under.
    pub base: Option<Id>,
    pub cursor: Option<Id>,
    /// The step that the host is in.
    host_step: Option<Id>,
    owner: Option<Id>,
    cursor_before: Option<Id>,
    closed_before: u64,
}

/// Where in the tree a reader stands between two rows.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub base: Option<Id>,
    pub cursor: Option<Id>,
}

/// What a reader did with a row.
pub(super) struct Outcome {
    pub seat: Seat,
    pub cursor_before: Option<Id>,
    /// The step that it gave the row to, whatever the cursors say.
    pub owner: Option<Id>,
    pub has_closed: bool,
}

impl<'a> Cx<'a> {
    pub fn new(tree: &'a mut Tree, Seat { base, cursor }: Seat, host_step: Option<Id>) -> Self {
        Self { base, cursor, host_step, owner: None, cursor_before: cursor, closed_before: tree.closed_count(), tree }
    }

    pub fn outcome(self) -> Outcome {
        Outcome {
            seat: Seat { base: self.base, cursor: self.cursor },
            cursor_before: self.cursor_before,
            owner: self.owner,
            has_closed: self.tree.closed_count() != self.closed_before,
        }
    }

    pub fn step(&mut self, id: Id) -> &mut Step {
        self.tree.step(id)
    }

    pub fn status(&self, id: Id) -> Status {
        self.tree.steps()[id].status
    }

    pub fn job(&mut self) -> &mut Job {
        &mut self.tree.build.job
    }

    /// The row being read.
    pub fn place(&self) -> Place {
        self.tree.place
    }

    /// Whether the log's lines have time stamps.
    pub fn is_stamped(&self) -> bool {
        self.tree.now.is_some()
    }

    /// Opens a step under the cursor, and moves there.
    pub fn open(&mut self, name: &str, kind: StepKind) -> Id {
        self.open_under(self.cursor, name, kind)
    }

    /// Opens a step under `parent`, or at this reader's top level, and moves there.
    pub fn open_under(&mut self, parent: Option<Id>, name: &str, kind: StepKind) -> Id {
        let id = self.tree.add(parent.or(self.base), name, kind);
        self.enter(id)
    }

    /// Like [`Self::open`], for a step that turns out to have begun at `since`.
    pub fn open_since(&mut self, since: Place, name: &str, kind: StepKind) -> Id {
        let id = self.tree.add_since(self.cursor.or(self.base), since, name, kind);
        self.enter(id)
    }

    /// The step of a tool's run. If `root` has none yet, one is opened if this row `starts` a run.
    pub fn run_if(&mut self, root: &mut Option<Id>, name: &str, starts: impl FnOnce() -> bool) -> Option<Id> {
        if root.is_none() && starts() {
            *root = Some(self.open(name, StepKind::Tool));
        }
        *root
    }

    /// Ends a tool's run with the `outcome` that it printed. Without one, a failed step within it fails it.
    pub fn end_run(&mut self, root: Option<Id>, outcome: Option<Status>) {
        let Some(root) = root else { return };
        let unfinished = if self.holds_failure(Some(root)) { Status::Failure } else { Status::Unknown };
        self.end(root, outcome.unwrap_or(unfinished));
    }

    /// This reader turns out to enclose all that the host's step has printed so far. Gives where that began.
    pub fn take_over(&mut self) -> Place {
        self.base = self.host_step;
        self.tree.claim_rows_of(self.host_step)
    }

    /// Ends the children of `parent` that are open as passed, and opens the next one.
    pub fn open_next(&mut self, parent: Option<Id>, name: &str, kind: StepKind) -> Id {
        self.end_below(parent, Status::Success);
        self.open_under(parent, name, kind)
    }

    /// Adds a step that is this row alone under `parent`. The cursor stays.
    pub fn leaf(&mut self, parent: Option<Id>, name: &str, kind: StepKind, status: Status) -> Id {
        let id = self.tree.add(parent.or(self.base), name, kind);
        self.step(id).start_ms = None;
        self.tree.close(id, status);
        self.own(id);
        id
    }

    /// Moves the cursor to `id`.
    pub fn enter(&mut self, id: Id) -> Id {
        self.cursor = Some(id);
        self.own(id);
        id
    }

    /// Gives this row to `id`.
    pub fn own(&mut self, id: Id) {
        self.owner = Some(id);
    }

    /// Ends a step with this row. A status that it was given while open stands.
    pub fn close(&mut self, id: Id, status: Status) {
        self.end(id, status);
        self.own(id);
    }

    /// Ends a step before this row. If the cursor is within, it leaves, and the steps on its way end too.
    pub fn end(&mut self, id: Id, status: Status) {
        if self.tree.lineage(self.cursor).any(|step| step == id) {
            self.end_below(Some(id), if status.is_failure() { Status::Unknown } else { status });
            self.cursor = self.tree.opened_under(id).filter(|&parent| Some(parent) != self.base && parent != id);
        }
        self.tree.close(id, status);
    }

    /// Ends the steps from the cursor up to, but not including, `outer`; all of them if that is None.
    pub fn end_below(&mut self, outer: Option<Id>, status: Status) {
        while let Some(step) = self.cursor.filter(|&step| Some(step) != outer) {
            let is_group = self.tree.steps()[step].kind == StepKind::Group;
            self.tree.close(step, if is_group && status.is_failure() { Status::Unknown } else { status });
            self.cursor = self.tree.opened_under(step).filter(|&parent| Some(parent) != self.base && parent != step);
        }
    }

    /// Gives `status` to `id` and to this reader's steps above it, but for folds and where they have a worse one.
    pub fn blame(&mut self, id: Option<Id>, status: Status) {
        let path: Vec<Id> = self.tree.lineage(id).take_while(|&step| Some(step) != self.base).collect();
        for id in path {
            let step = self.step(id);
            if step.kind != StepKind::Group {
                step.status = if step.status == Status::Unknown { status } else { step.status.worst(status) };
            }
        }
    }

    /// Marks a failed step as forgiven, and says how.
    pub fn tolerate(&mut self, id: Id, how: &str) {
        let step = self.step(id);
        (step.status, step.tolerated, step.note) = (step.status.worst(Status::Failure), true, Some(how.into()));
    }

    /// Whether a step under `id` has failed.
    pub fn holds_failure(&self, id: Option<Id>) -> bool {
        let Some(id) = id else { return false };
        let within = |step: &Step| self.tree.lineage(step.parent).any(|above| above == id);
        self.tree.steps()[id..].iter().any(|step| step.is_fatal() && within(step))
    }

    /// The producer says that the step, which ends about now, took `ms`.
    pub fn took(&mut self, id: Id, ms: Option<u64>) {
        let (Some(ms), now) = (ms, self.tree.now) else { return };
        let step = self.step(id);
        step.duration_ms = Some(ms);
        // Some tools name a step only with its result, so it began before its first row.
        let latest_start = now.and_then(|now| now.checked_sub_unsigned(ms));
        step.start_ms = step.start_ms.into_iter().chain(latest_start).min();
    }

    pub fn retitle(&mut self, id: Id, title: &str) {
        self.step(id).title = Some(words::shorten(title.trim(), 300)).filter(|title| !title.is_empty());
    }

    pub fn note(&mut self, id: Id, note: &str) {
        self.step(id).note = Some(words::shorten(note.trim(), 200)).filter(|note| !note.is_empty());
    }

    /// Attaches a message to the build as a whole.
    pub fn annotate(&mut self, severity: Severity, message: &str) {
        self.tree.annotate(severity, ("", None, None), message);
    }

    /// Says that the log leaves something open. If the build seems to have passed, that is then withheld.
    pub fn doubt(&mut self, text: impl Into<String>) {
        self.tree.notice(NoticeKind::Doubt, text);
    }
}
