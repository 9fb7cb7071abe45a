//! One open document: a log, a list or a comparison in a worker, or what a link holds.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use web_sys::Blob;
use whyred_parser::internal::{Comparison, Digest, EarlyVerdict, Growth, LineSpan, Subject};
use whyred_parser::{Build, Step};

use super::app::Fault;
use super::focus::Focus;
use super::places::Places;
use super::search::SearchState;
use super::{App, Listing, Locator, LogState};
use crate::page::client::Client;
use crate::page::logic::history::{DocumentId, Reason};
use crate::protocol::{Request, Response, Unit};

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    pub id: DocumentId,
    pub locator: StoredValue<Locator, LocalStorage>,
    client: StoredValue<Option<Rc<Client>>, LocalStorage>,
    pub phase: RwSignal<Phase>,
    /// How many requests that keep the user waiting have no answer yet.
    pub awaited_answers: RwSignal<u32>,

    /// The build of a log, as far as it has been read, or of a digest. Anything else has an empty one.
    pub build: RwSignal<Build>,
    /// The steps of the finished build, until the rest of it has come.
    pub(super) final_steps: StoredValue<Vec<Step>>,
    /// This stands in for the build's verdict while a large log is read.
    pub early: RwSignal<Option<Box<EarlyVerdict>>>,
    pub(super) content: RwSignal<Content>,

    // This field and those below hold what the reader has done.
    pub focus: Focus,
    pub log: LogState,
    pub search: SearchState,
    pub places: Places,
    /// These are the parts of [`Self::choices`] that have no other home.
    pub note: RwSignal<String>,
    pub cause: RwSignal<Option<LineSpan>>,
}

/// What a session shows.
#[derive(Clone, Default)]
pub enum Content {
    #[default]
    Log,
    /// Two logs, of which the later is shown too, or two recipes or folders.
    Comparison(Arc<Comparison>),
    List(Box<Listing>),
    /// These two are read from the link that they name, with no files behind it.
    Digest(String, Arc<Digest>),
    LinkedComparison(String, Arc<Comparison>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// `since` is the time at which the reading began.
    Loading {
        done: u64,
        total: u64,
        unit: Unit,
        since: f64,
    },
    /// The log has been read, and the worker is still computing its hash.
    Checking,
    /// The log's hash differs from the one in the link that it was dropped on.
    Mismatched,
    Ready,
}

impl Phase {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Loading { .. } | Self::Checking)
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.build == other.build
    }
}

impl Session {
    pub(super) fn new(app: App, id: DocumentId, source: Locator) -> Self {
        Self {
            app,
            id,
            locator: StoredValue::new_local(source),
            client: StoredValue::new_local(None),
            phase: RwSignal::new(Phase::Loading { done: 0, total: 0, unit: Unit::Bytes, since: js_sys::Date::now() }),
            awaited_answers: RwSignal::default(),
            build: RwSignal::default(),
            final_steps: StoredValue::default(),
            early: RwSignal::default(),
            content: RwSignal::default(),
            focus: Focus::default(),
            log: LogState::default(),
            search: SearchState::default(),
            places: Places::default(),
            note: RwSignal::default(),
            cause: RwSignal::default(),
        }
    }

    pub(super) fn start_worker(self) {
        let on_death = move |message: String| {
            self.client.set_value(None);
            self.awaited_answers.set(0);
            if self.is_loading() { self.app.give_up(self, message, true) } else { self.show_fault(message) }
        };
        self.advance(0, 0, Unit::Bytes);
        self.client.set_value(Some(Rc::new(Client::new(on_death))));
    }

    /// Ends the worker and drops what is large. The signals stay, for replies and views that are on their way out.
    pub(super) fn close(self) {
        self.client.set_value(None);
        self.locator.set_value(Locator::default());
        self.final_steps.set_value(Vec::new());
        self.content.update_untracked(|content| {
            if !matches!(content, Content::List(_)) {
                *content = Content::Log;
            }
        });
        self.build.update_untracked(|build| *build = Build::default());
        self.log.rows.update_untracked(|rows| *rows = Default::default());
        self.search.hidden.update_untracked(|hidden| *hidden = Vec::new());
    }

    pub(super) fn change_locator(self, change: impl FnOnce(&mut Locator)) {
        self.locator.update_value(change);
        self.app.sources.write_value().insert(self.id, self.locator.get_value());
    }

    pub(super) fn has_worker(self) -> bool {
        self.client.read_value().is_some()
    }

    pub(super) fn is_loading(self) -> bool {
        untrack(|| self.app.loading()) == Some(self)
    }

    pub fn digest(self) -> Option<Arc<Digest>> {
        if let Content::Digest(_, digest) = &*self.content.read_untracked() { Some(digest.clone()) } else { None }
    }

    pub fn comparison(self) -> Option<Arc<Comparison>> {
        match &*self.content.read() {
            Content::Comparison(comparison) | Content::LinkedComparison(_, comparison) => Some(comparison.clone()),
            _ => None,
        }
    }

    pub fn listing(self) -> Option<Listing> {
        if let Content::List(listing) = &*self.content.read() { Some(**listing) } else { None }
    }

    /// The link, if the session shows only what that holds.
    pub fn link(self) -> Option<String> {
        match &*self.content.read_untracked() {
            Content::Digest(link, _) | Content::LinkedComparison(link, _) => Some(link.clone()),
            _ => None,
        }
    }

    pub fn is_digest(self) -> bool {
        self.digest().is_some()
    }

    pub fn is_linked(self) -> bool {
        matches!(*self.content.read_untracked(), Content::Digest(..) | Content::LinkedComparison(..))
    }

    /// Whether the session shows a digest in place of files that the browser has not given back.
    pub fn has_lost_its_files(self) -> bool {
        self.is_linked() && !self.locator.read_value().is_only_link()
    }

    /// Whether there is a comparison, and no log beside it.
    pub fn only_compares(self) -> bool {
        untrack(|| self.comparison()).is_some_and(|it| it.subject != Subject::Logs || self.is_linked())
    }

    pub fn ask(self, request: Request, handler: impl Fn(Response) + 'static) {
        self.ask_with(request, &[], move |response, _| handler(response));
    }

    pub fn ask_with(self, request: Request, blobs: &[Blob], handler: impl Fn(Response, Option<Blob>) + 'static) {
        let Some(client) = self.client.get_value() else { return };
        let waits = u32::from(request.keeps_user_waiting());
        self.awaited_answers.maybe_update(|count| std::mem::replace(count, *count + waits) != *count);
        let handler = move |response, blob| {
            self.awaited_answers.maybe_update(|count| std::mem::replace(count, *count - waits) != *count);
            handler(response, blob);
        };
        client.ask(request, blobs, Rc::new(handler));
    }

    /// Reports that the log's text can no longer be read.
    pub fn report_unreadable(self, why: &str) {
        let name = self.build.read_untracked().source.name.clone();
        self.show_fault(format!("Cannot read {name} any more: {why}. Open it again."));
    }

    fn show_fault(self, message: String) {
        let retry = (untrack(|| self.app.open()) == Some(self)).then(|| (self.locator.get_value(), Reason::Replacing));
        self.app.fault.set(Some(Fault { message, retry }));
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
    }

    pub(super) fn advance(self, done: u64, total: u64, unit: Unit) {
        if let Phase::Loading { since, done: earlier, .. } = self.phase.get_untracked() {
            // When the progress starts over, as for the second log of a comparison, so does the timer.
            let since = if done < earlier { js_sys::Date::now() } else { since };
            self.phase.set(Phase::Loading { done, total, unit, since });
        }
    }
}
