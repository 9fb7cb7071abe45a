//! The build under construction. Steps keep their ids until the end; their name, parent and status may change.

use foldhash::HashMap;

use crate::limits;
use crate::model::{Annotation, Build, NoticeKind, Place, Run, Severity, Status, Step, StepKind, words};

/// A step's index while the tree grows.
pub(crate) type Id = usize;

const LONGEST_NAME: usize = 300;

#[derive(Default)]
pub(crate) struct Tree {
    /// Its steps are in order of creation, and a parent may follow its children.
    pub build: Build,
    states: Vec<State>,
    /// The row being read.
    pub(super) place: Place,
    /// The latest time stamp, and the first.
    pub(super) now: Option<i64>,
    began: Option<i64>,
    /// How often a step has been closed.
    closed_count: u64,
    /// Rows before this one cannot be taken over again.
    taken_over: Place,
    /// The steps that would nest too deeply, each with the parent that it would have but for that limit.
    true_parents: HashMap<Id, Id>,
    runs_given: usize,
    annotation_index: HashMap<(Severity, String), usize>,
}

#[derive(Default)]
struct State {
    open: bool,
    /// It has changed since the page last heard of it.
    changed: bool,
    /// It has no outcome of its own, and takes the worst of its children's.
    inherits: bool,
}

impl Tree {
    pub fn steps(&self) -> &[Step] {
        &self.build.steps
    }

    pub fn step(&mut self, id: Id) -> &mut Step {
        self.states[id].changed = true;
        &mut self.build.steps[id]
    }

    pub fn is_open(&self, id: Id) -> bool {
        self.states[id].open
    }

    pub(super) fn closed_count(&self) -> u64 {
        self.closed_count
    }

    /// Says `text` once.
    pub fn notice(&mut self, kind: NoticeKind, text: impl Into<String>) {
        self.build.add_notice(kind, text);
    }

    pub fn saw_format(&mut self, name: &str) {
        if !self.build.formats.iter().any(|known| known == name) {
            self.build.formats.push(name.into());
        }
    }

    /// Lists the tool `name` before all other tools, since it has turned out to run them.
    pub(super) fn saw_outer_tool(&mut self, name: &str, is_tool: impl Fn(&str) -> bool) {
        let formats = &mut self.build.formats;
        formats.retain(|known| known != name);
        formats.insert(formats.iter().position(|known| is_tool(known)).unwrap_or(formats.len()), name.into());
    }

    /// Gives the start of the rows of `step` that no tool has taken over yet, and counts them as taken.
    pub(super) fn claim_rows_of(&mut self, step: Option<Id>) -> Place {
        let start = step.map_or(Place::START, |step| self.build.steps[step].first);
        std::mem::replace(&mut self.taken_over, self.place).max(start)
    }

    /// The first step from `id` upwards that is `limit`, or is no fold.
    pub(super) fn outside_folds(&self, id: Option<Id>, limit: Option<Id>) -> Option<Id> {
        self.lineage(id).find(|&step| Some(step) == limit || self.build.steps[step].kind != StepKind::Group)
    }

    /// Says in the title of `id` which of several interleaved programs it belongs to.
    pub(super) fn label(&mut self, id: Id, label: &str) {
        let step = self.step(id);
        step.title = Some(format!("{label}: {}", step.title()));
    }

    /// The steps that changed since the last call, by rising id.
    pub fn take_changes(&mut self, most_steps: usize) -> Vec<(Id, Step)> {
        let mut changes = Vec::new();
        for (id, state) in self.states.iter_mut().enumerate().take(most_steps) {
            if std::mem::take(&mut state.changed) {
                changes.push((id, Step { details: None, ..self.build.steps[id].clone() }));
            }
        }
        changes
    }

    /// The runs that have begun since the last call.
    pub fn take_new_runs(&mut self) -> Vec<Run> {
        let given = std::mem::replace(&mut self.runs_given, self.build.runs.len());
        self.build.runs.get(given..).unwrap_or_default().to_vec()
    }

    pub(super) fn set_time(&mut self, time: i64) {
        if self.now.is_none() {
            // Hosts leave their first lines unstamped.
            let unstamped = self.build.steps.iter_mut().zip(&self.states).rev().take(8).filter(|(_, state)| state.open);
            unstamped.for_each(|(step, _)| step.start_ms = step.start_ms.or(Some(time)));
        }
        self.began = self.began.or(Some(time));
        self.now = Some(time);
    }

    /// Gives the current row to `owner`.
    pub(super) fn assign(&mut self, owner: Option<Id>) {
        if self.build.runs.last().is_none_or(|run| run.step != owner) {
            self.build.runs.push(Run { row: self.place.index(), step: owner });
        }
        if let Some(owner) = owner {
            self.build.steps[owner].last = self.place;
        }
    }

    /// Opens a step at the current row. Past the limit, one last step stands for all further ones.
    pub fn add(&mut self, parent: Option<Id>, name: &str, kind: StepKind) -> Id {
        let id = self.states.len();
        if id == limits::STEPS {
            let text =
                format!("The log has over {} steps. The last one stands for all the rest.", words::number(id as u64));
            self.notice(NoticeKind::Limit, text);
            return id - 1;
        }
        let name = words::shorten(name.trim(), LONGEST_NAME);
        let (first, last, start_ms) = (self.place, self.place, self.now);
        self.build.steps.push(Step { name, kind, status: Status::Running, first, last, start_ms, ..Step::default() });
        self.states.push(State { open: true, ..State::default() });
        self.set_parent(id, parent);
        id
    }

    /// `parent` must not lie under `id`.
    pub fn set_parent(&mut self, id: Id, mut parent: Option<Id>) {
        if parent == Some(id) {
            return;
        }
        self.true_parents.remove(&id);
        if let Some(deep) = parent.filter(|&parent| self.build.steps[parent].depth + 1 >= limits::DEPTH) {
            self.true_parents.insert(id, deep);
            parent = self.build.steps[deep].parent;
            self.notice(
                NoticeKind::Limit,
                format!("Steps nest over {} deep. Deeper ones are shown flat.", limits::DEPTH),
            );
        }
        let depth = parent.map_or(0, |parent| self.build.steps[parent].depth + 1);
        let step = self.step(id);
        (step.parent, step.depth) = (parent, depth);
    }

    pub(super) fn opened_under(&self, id: Id) -> Option<Id> {
        self.true_parents.get(&id).copied().or(self.build.steps[id].parent)
    }

    /// `id` and the steps above it.
    pub fn lineage(&self, id: Option<Id>) -> impl Iterator<Item = Id> {
        std::iter::successors(id, |&at| self.build.steps[at].parent).take(2 * limits::DEPTH)
    }

    /// Closes a step. A status that it was given while open stands.
    pub fn close(&mut self, id: Id, status: Status) {
        let was_open = std::mem::take(&mut self.states[id].open);
        self.closed_count += 1;
        let now = self.now.filter(|_| was_open);
        let step = self.step(id);
        if step.status == Status::Running {
            step.status = status;
        }
        let measured = step.start_ms.zip(now).and_then(|(start, now)| u64::try_from(now - start).ok());
        step.duration_ms = step.duration_ms.or(measured);
    }

    pub(super) fn inherit(&mut self, id: Id) {
        self.states[id].inherits = true;
    }

    /// Opens a step that began at `since`: it takes over what `parent` has gathered from there on.
    pub(super) fn add_since(&mut self, parent: Option<Id>, since: Place, name: &str, kind: StepKind) -> Id {
        let count = self.states.len();
        let id = self.add(parent, name, kind);
        if id < count {
            return id;
        }
        let parent = self.build.steps[id].parent;
        let recent = self.build.steps[..id].iter().rev().take_while(|step| step.first >= since).count();
        for child in id - recent..id {
            if self.build.steps[child].parent == parent {
                self.step(child).parent = Some(id);
                self.build.steps[id].start_ms = self.build.steps[id].start_ms.min(self.build.steps[child].start_ms);
            }
        }
        self.build.steps[id].first = since;
        let runs = &mut self.build.runs;
        let at = runs.partition_point(|run| run.row < since.index());
        if since.row < self.place.row && runs.get(at).is_none_or(|run| run.row > since.index()) {
            runs.insert(at, Run { row: since.index(), step: Run::owner(runs, since.index()) });
        }
        runs[at..].iter_mut().filter(|run| run.step == parent).for_each(|run| run.step = Some(id));
        id
    }

    pub(super) fn annotate(&mut self, severity: Severity, location: (&str, Option<u32>, Option<u32>), message: &str) {
        let (file, line, column) = location;
        let message = words::shorten(message.trim(), 500);
        let key = (severity, format!("{file}:{}:{}:{message}", line.unwrap_or(0), column.unwrap_or(0)));
        let annotations = &mut self.build.annotations;
        // Warnings may not crowd out errors.
        let room = if severity == Severity::Error { limits::ANNOTATIONS } else { limits::ANNOTATIONS * 9 / 10 };
        if let Some(&known) = self.annotation_index.get(&key) {
            annotations[known].count += 1;
        } else if annotations.len() < room {
            self.annotation_index.insert(key, annotations.len());
            let file = (!file.is_empty()).then(|| words::shorten(file, LONGEST_NAME));
            annotations.push(Annotation { severity, file, line, column, message, place: self.place, count: 1 });
        } else {
            self.notice(NoticeKind::Limit, "The log has too many errors and warnings to list them all as annotations.");
        }
    }

    /// Settles the steps from `first` on, once their readers have finished.
    pub(super) fn settle(&mut self, first: Id) {
        let mut worst_child = HashMap::<Id, Status>::default();
        for id in (first..self.states.len()).rev() {
            let (step, state) = (&mut self.build.steps[id], &mut self.states[id]);
            if std::mem::take(&mut state.open) && step.status == Status::Running {
                step.status = Status::Unknown;
            }
            if let Some(children) = worst_child.remove(&id).filter(|_| state.inherits) {
                step.status = if step.status == Status::Unknown { children } else { step.status.worst(children) };
            }
            if let Some(parent) = step.parent.filter(|_| !step.tolerated) {
                let status = step.status;
                if self.states[parent].inherits {
                    worst_child.entry(parent).and_modify(|worst| *worst = worst.worst(status)).or_insert(status);
                }
            }
        }
    }

    /// The worst of the children of `parent` from id `first` on, as the status of a build.
    pub fn outcome(&self, parent: Option<Id>, first: Id) -> Status {
        let children = self.build.steps[first..].iter().filter(|step| step.parent == parent);
        let deciding = children.filter(|step| !step.tolerated && step.kind != StepKind::Group);
        deciding.map(|step| step.status).reduce(Status::worst).map_or(Status::Unknown, Status::of_build)
    }

    /// Opens the step of one job of a run, at `place`.
    pub fn open_job(&mut self, name: &str, place: Place) -> Id {
        (self.place, self.now) = (place, None);
        self.add(None, name, StepKind::Work)
    }

    /// Makes one step of the job that began at `first`, once another job has turned out to follow it.
    pub fn wrap_job(&mut self, name: &str, first: Place) -> Id {
        let job = self.add_since(None, first, name, StepKind::Work);
        self.step(job).start_ms = None;
        job
    }

    /// Gives the steps of a job their real names. `names` has the first line of each step, and its name.
    pub fn name_steps(&mut self, job: Id, names: &[(String, String)]) {
        let mut next = job;
        for (first_line, name) in names {
            let begins = |step: &Step| step.parent == Some(job) && first_line.contains(step.name.trim_end_matches('…'));
            if let Some(found) = self.build.steps[next..].iter().position(begins) {
                self.step(next + found).title = Some(name.clone());
                next += found + 1;
            }
        }
    }

    /// The finished build, with its steps in order of first appearance.
    pub fn finish(self) -> Build {
        let mut build = self.build;
        let stamped = self.began.zip(self.now).and_then(|(began, now)| u64::try_from(now - began).ok());
        super::tidy::tidy(&mut build, stamped);
        build
    }
}
