//! One open build: a log in a worker, or the digest of a link.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use web_sys::{Blob, File};
use whyred_parser::internal::{Comparison, Digest, Growth, Opened, Subject, words};
use whyred_parser::{Build, Status, Step};

use super::search::SearchState;
use super::{Align, App, LogState};
use crate::page::client::Client;
use crate::page::logic::outline::Openness;
use crate::protocol::{Request, Response, Unit};

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    client: StoredValue<Option<Rc<Client>>, LocalStorage>,
    pub origin: StoredValue<Origin, LocalStorage>,
    /// What it is compared with, and how the two differ.
    pub before: StoredValue<Option<Origin>, LocalStorage>,
    pub comparison: RwSignal<Option<Arc<Comparison>>>,
    /// The link that it came in.
    pub link: StoredValue<Option<String>>,
    /// That link is this tab's own, from before a reload.
    pub is_own: bool,
    /// Without its build, which is in `build`.
    pub digest: StoredValue<Option<Digest>>,
    pub build: RwSignal<Build>,
    pub phase: RwSignal<Phase>,
    pub has_rows: RwSignal<bool>,
    pub finding: RwSignal<usize>,
    pub step: RwSignal<Option<usize>>,
    pub openness: RwSignal<Openness>,
    pub tab: RwSignal<Tab>,
    pub pane: RwSignal<Pane>,
    /// On a narrow screen, the tree is in front.
    pub shows_tree: RwSignal<bool>,
    /// What the sender has written to go with a link.
    pub note: RwSignal<String>,
    pub log: LogState,
    pub search: SearchState,
}

/// Files that were given together, or one of the builds in them.
#[derive(Clone, Default, PartialEq)]
pub struct Origin {
    pub name: String,
    pub files: Vec<Blob>,
    pub pick: Option<usize>,
}

impl Origin {
    pub fn of(files: Vec<File>) -> Self {
        let first = files.first().map(File::name).unwrap_or_default();
        let is_saved = files.get(1).is_some_and(|file| file.name() == "whyred-manifest.json");
        let name = match first.split_once('/') {
            Some((folder, _)) => format!("{folder}/"),
            None if files.len() > 1 && !is_saved => words::count(files.len() as u64, "file"),
            None => first,
        };
        Self { name, files: files.into_iter().map(Blob::from).collect(), pick: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// With the time at which reading began.
    Loading {
        done: u64,
        total: u64,
        unit: Unit,
        since: f64,
    },
    Ready,
}

/// What the left side shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tab {
    Steps,
    Findings,
    Annotations,
    Timeline,
    Features,
}

/// What the right side shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Log,
    Details,
    Comparison,
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.build == other.build
    }
}

impl Session {
    pub(super) fn waiting(app: App, unit: Unit) -> Self {
        Self::new(app, Phase::Loading { done: 0, total: 0, unit, since: js_sys::Date::now() })
    }

    pub(super) fn of_files(app: App, origin: Origin, before: Option<Origin>) -> Self {
        let session = Self::waiting(app, Unit::Bytes);
        let on_death = move |why: String| {
            if app.loading.get_untracked() == Some(session) {
                app.cancel();
            }
            session.client.set_value(None);
            app.fail(format!("The log reader stopped ({why}). It may have run out of memory: close other tabs and open the file again."));
        };
        session.client.set_value(Some(Rc::new(Client::new(on_death))));
        session.origin.set_value(origin);
        session.before.set_value(before);
        session
    }

    pub(super) fn of_link(app: App, opened: Opened, link: &str, is_own: bool) -> Self {
        let session = Self { is_own, ..Self::new(app, Phase::Ready) };
        session.link.set_value(Some(link.into()));
        match opened {
            Opened::Build(digest) => {
                session.build.set(digest.build.clone());
                session.digest.set_value(Some(*digest));
            }
            Opened::Comparison(comparison) => session.comparison.set(Some(comparison.into())),
        }
        session
    }

    fn new(app: App, phase: Phase) -> Self {
        Self {
            app,
            client: StoredValue::new_local(None),
            origin: StoredValue::new_local(Origin::default()),
            before: StoredValue::new_local(None),
            comparison: RwSignal::default(),
            link: StoredValue::default(),
            is_own: false,
            digest: StoredValue::new(None),
            build: RwSignal::default(),
            phase: RwSignal::new(phase),
            has_rows: RwSignal::default(),
            finding: RwSignal::default(),
            step: RwSignal::default(),
            openness: RwSignal::default(),
            tab: RwSignal::new(Tab::Steps),
            pane: RwSignal::new(Pane::Log),
            shows_tree: RwSignal::default(),
            note: RwSignal::default(),
            log: LogState::default(),
            search: SearchState::default(),
        }
    }

    /// Ends the worker and drops what is large. The signals stay, for replies and views that are on their way out.
    pub(super) fn close(self) {
        self.client.set_value(None);
        self.digest.set_value(None);
        self.comparison.update_untracked(|comparison| *comparison = None);
        self.build.update_untracked(|build| *build = Build::default());
        self.log.rows.update_untracked(|rows| *rows = Default::default());
        self.search.hidden.update_untracked(|hidden| *hidden = Vec::new());
    }

    pub fn is_digest(self) -> bool {
        self.digest.read_value().is_some()
    }

    pub fn is_linked(self) -> bool {
        self.link.read_value().is_some()
    }

    /// Whether it was opened from a list, which stays.
    pub fn is_listed(self) -> bool {
        self.origin.read_value().pick.is_some()
    }

    /// Whether there is a comparison, and no log beside it.
    pub fn only_compares(self) -> bool {
        self.comparison.read_untracked().as_ref().is_some_and(|it| it.subject != Subject::Logs || self.is_linked())
    }

    pub fn ask(self, request: Request, handler: impl Fn(Response) + 'static) {
        self.ask_with(request, &[], move |response, _| handler(response));
    }

    pub fn ask_with(self, request: Request, blobs: &[Blob], handler: impl Fn(Response, Option<Blob>) + 'static) {
        if let Some(client) = self.client.get_value() {
            client.ask(request, blobs, Rc::new(handler));
        }
    }

    /// The text can no longer be read.
    pub fn lose(self, why: &str) {
        self.app
            .fail(format!("Cannot read {} any more: {why}. Open it again.", self.build.read_untracked().source.name));
    }

    pub(super) fn grow(self, done: u64, total: u64, rows: u64, name: String, growth: Growth) {
        self.build.update(|build| {
            (build.source.name, build.source.bytes, build.source.rows, build.formats) =
                (name, total, rows, growth.formats);
            for (index, step) in growth.steps {
                build.steps.resize_with(build.steps.len().max(index + 1), Step::default);
                build.steps[index] = step;
            }
            build.runs.extend(growth.runs);
        });
        self.advance(done, total, Unit::Bytes);
        if !self.has_rows.get_untracked() {
            self.has_rows.set(true);
        }
    }

    pub(super) fn advance(self, done: u64, total: u64, unit: Unit) {
        self.phase.update(|phase| {
            if let Phase::Loading { since, done: earlier, .. } = *phase {
                // The second log of a comparison starts afresh.
                *phase = Phase::Loading {
                    done,
                    total,
                    unit,
                    since: if done < earlier { js_sys::Date::now() } else { since },
                };
            }
        });
    }

    /// The verdict is in: opens on the cause, unless the reader has already gone somewhere.
    pub(super) fn arrive(self) {
        let build = self.build.read_untracked();
        let mut openness = Openness {
            all: build.is_document() && build.verdict.status == Status::Success && build.steps.len() <= 60,
            ..Openness::default()
        };
        let mut top = build.steps.iter().enumerate().filter(|(_, step)| step.parent.is_none());
        if let (Some((only, _)), None) = (top.next(), top.next()) {
            openness.set(only, true);
        }
        for (index, step) in build
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.contains_failure && step.is_fatal() && step.depth < 2)
        {
            openness.set(index, step.parent.is_none_or(|parent| openness.is_open(parent)));
        }
        let (is_document, has_findings, has_features) =
            (build.is_document(), !build.findings.is_empty(), !build.features.is_empty());
        let (has_steps, has_text) = (!build.steps.is_empty(), build.source.rows > 0);
        drop(build);
        self.openness.set(openness);
        self.step.set(None);
        self.log.folded.set(Default::default());
        self.pane.set(if is_document || !has_text { Pane::Details } else { Pane::Log });
        self.shows_tree.set(has_steps && !has_findings || has_features && !has_steps);
        match (has_steps, has_findings, has_features) {
            (false, true, _) => self.tab.set(Tab::Findings),
            (false, false, true) => self.tab.set(Tab::Features),
            _ => {}
        }
        if self.log.top_row.get_value() == 0 && self.log.selection.get_untracked().is_none() {
            self.show_finding(0);
        }
        if self.comparison.read_untracked().is_some() {
            self.pane.set(Pane::Comparison);
            self.shows_tree.set(false);
        }
        if let Some((first, last)) = self.digest.read_value().as_ref().and_then(|digest| digest.selection) {
            self.log.selection.set(Some((first, last)));
            self.go_to_row(first.row);
        }
    }

    pub fn show_finding(self, index: usize) {
        let Some((step, anchor)) =
            self.build.read_untracked().findings.get(index).map(|finding| (finding.step, finding.anchor))
        else {
            return;
        };
        self.finding.set(index);
        self.leave_comparison();
        self.shows_tree.set(false);
        self.show_row(anchor.row, Align::Middle);
        step.into_iter().for_each(|step| self.reveal_step(step));
    }

    pub fn step_finding(self, backward: bool) {
        let count = self.build.read_untracked().findings.len();
        if count > 0 {
            self.show_finding((self.finding.get_untracked() + if backward { count - 1 } else { 1 }) % count);
        }
    }

    /// Selects a step in the tree, and opens the path to it.
    pub fn reveal_step(self, step: usize) {
        let path = self.build.read_untracked().path(step);
        self.openness.update(|openness| {
            path.iter().filter(|&&above| above != step).for_each(|&above| openness.set(above, true));
            openness.unfolded.insert(step);
        });
        self.step.set(Some(step));
    }

    /// The user chose a step: the log goes to it, or to the finding within it.
    pub fn choose_step(self, step: usize) {
        let build = self.build.read_untracked();
        let Some(first) = build.steps.get(step).map(|step| step.first.row) else { return };
        let finding = build.findings.iter().position(|finding| finding.step == Some(step));
        let anchor = finding.filter(|_| !build.is_document()).map(|index| build.findings[index].anchor.row);
        drop(build);
        finding.into_iter().for_each(|index| self.finding.set(index));
        self.step.set(Some(step));
        self.leave_comparison();
        self.show_row(anchor.unwrap_or(first), if anchor.is_some() { Align::Middle } else { Align::Top });
    }

    fn leave_comparison(self) {
        if self.pane.get_untracked() == Pane::Comparison {
            self.pane.set(Pane::Log);
        }
    }

    pub fn go_to_step(self, step: usize) {
        self.reveal_step(step);
        self.choose_step(step);
    }

    /// Opens or closes a step, in the tree and in the log alike.
    pub fn set_open(self, step: usize, open: bool) {
        self.openness.update(|openness| openness.set(step, open));
        self.log.folded.update(|folded| _ = if open { folded.remove(&step) } else { folded.insert(step) });
    }

    pub fn set_all_open(self, open: bool) {
        self.openness.set(Openness { all: open, ..Openness::default() });
        let build = self.build.read_untracked();
        self.log
            .folded
            .set((0..build.steps.len()).filter(|&step| !open && build.steps[step].parent.is_none()).collect());
    }
}
