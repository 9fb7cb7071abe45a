//! Opening things. What is open stays until its successor is wholly read, so bad input and Cancel lose nothing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;
use whyred_parser::internal::{Enclosure, Opened, ShareOptions, open_link, pasted_link};

use super::app::Fault;
use super::{App, Dialog, Listing, Origin, Phase, Session, Source};
use crate::page::browser;
use crate::page::logic::history::{DocumentId, Event, Reason, Shown};
use crate::page::logic::{address, inline};
use crate::protocol::{Listed, Opening, Request, Response, Unit};

/// The most characters in the link that the tab keeps as a fallback for each document.
const TAB_DIGEST_LENGTH: usize = 8000;

impl App {
    pub fn open_files(self, files: Vec<File>) {
        if !files.is_empty() {
            self.load(Source::of(Origin::of(files), None), Reason::Given);
        }
    }

    /// Opens a log that another page has handed over, perhaps with the address of its job.
    pub(super) fn open_handed(self, log: File, job_url: Option<String>) {
        let mut source = Source::of(Origin::of(vec![log]), None);
        source.enclosure.known.job_url = job_url.filter(|url| inline::is_web(url));
        self.load(source, Reason::Given);
    }

    pub fn open_example(self, path: String) {
        self.load(Source { path: Some(path), ..Source::default() }, Reason::Given);
    }

    pub fn open_pasted(self, text: &str) {
        match pasted_link(text) {
            Some(link) => self.open_link(link, Reason::Given),
            None => self.open_files(browser::text_file("pasted text", text).into_iter().collect()),
        }
    }

    pub(super) fn open_link(self, link: &str, reason: Reason) {
        self.load(Source { link: Some(link.into()), ..Source::default() }, reason);
    }

    pub(super) fn open_embedded(self, files: Vec<File>) {
        let enclosure = Enclosure::of_manifest(&browser::embedded_manifest());
        self.load(Source { is_embedded: true, enclosure, ..Source::of(Origin::of(files), None) }, Reason::Addressed);
    }

    pub fn load(self, source: Source, reason: Reason) {
        let last = self.sources.read_value().keys().map(|id| id.0).max().unwrap_or(0);
        // An id taken from the clock differs from the ids that were given out before a reload.
        let id = DocumentId((js_sys::Date::now() as u64).max(last + 1));
        self.sources.write_value().insert(id, source);
        self.fault.set(None);
        self.dialog.maybe_update(|dialog| dialog.take_if(|it| *it == Dialog::Share).is_some());
        self.apply(Event::Began(id, reason));
    }

    /// Reads what is open again, since the rules have changed.
    pub(super) fn reopen(self) {
        self.apply(Event::ListOutdated);
        if let Some(session) = untrack(|| self.open()).filter(|session| !session.is_linked()) {
            let mut source = session.source.get_value();
            // A sender's choice of cause would overrule the new rules.
            source.enclosure.cause = None;
            self.load(source, Reason::Replacing);
        }
    }

    pub fn cancel(self) {
        match untrack(|| (self.loading(), self.open())) {
            (None, Some(list)) => list.stop_listing(),
            _ => self.apply(Event::GaveUp),
        }
    }

    pub fn close(self) {
        self.fault.set(None);
        self.apply(Event::Closed);
    }

    /// The open link, if the log that is being read has to be the one that the link was made from.
    pub(super) fn link_to_check(self) -> Option<Session> {
        let is_dropped = self.history.read().loading.is_some_and(|(_, reason)| reason == Reason::Given);
        let is_one_side = self.loading().is_some_and(|log| log.source.read_value().before.is_none());
        let has_hash = |link: &Session| link.build.read_untracked().source.blake3.is_some();
        self.open().filter(|link| is_dropped && is_one_side && link.source.read_value().is_only_link()).filter(has_hash)
    }

    /// Starts to read the document, from its link, its path or its files.
    pub(super) fn read(self, id: DocumentId) {
        let source = self.sources.read_value().get(&id).cloned().unwrap_or_default();
        let session = self.owner.get_value().with(|| Session::new(self, id, source.clone()));
        self.sessions.update(|sessions| _ = sessions.insert(id, session));
        match (source.link.as_deref().filter(|_| source.is_only_link()), source.path) {
            (Some(link), _) => match open_link(link) {
                Ok(opened) => self.show_link(session, link, opened),
                Err(error) => self.give_up(session, error.to_string(), false),
            },
            _ if !source.origin.files.is_empty() => self.read_files(session),
            (_, Some(path)) => spawn_local(self.download(session, path)),
            _ => match browser::embedded_log().filter(|_| source.is_embedded) {
                Some(files) => self.read_found(session, files),
                None => self.give_up(session, "The browser has not kept the files.".into(), false),
            },
        }
    }

    async fn download(self, session: Session, path: String) {
        session.advance(0, 0, Unit::Downloaded);
        let on_progress = move |done: f64, total: f64| {
            session.advance(done as u64, total as u64, Unit::Downloaded);
            session.is_loading()
        };
        match browser::fetch(&path, on_progress).await {
            _ if !session.is_loading() => {}
            Ok(file) => self.read_found(session, vec![file]),
            Err(why) => self.give_up(session, format!("Cannot open {path}: {why}."), true),
        }
    }

    fn read_found(self, session: Session, files: Vec<File>) {
        session.change_source(|source| source.origin = Origin::of(files));
        self.read_files(session);
    }

    fn read_files(self, session: Session) {
        let source = session.source.get_value();
        let before = source.before.as_ref().map(|before| (before.files.len(), before.pick));
        let (rules, has_found_rules) = (session.rules().to_json(), self.found_rules.read_value().is_some());
        let request = Request::Open(Opening {
            rules,
            has_found_rules,
            known: source.enclosure.known.clone(),
            cause: source.enclosure.cause,
            pick: source.origin.pick,
            before,
        });
        session.start_worker();
        session.ask_with(request, &source.files(), move |response, _| self.handle_response(session, response));
    }

    fn handle_response(self, session: Session, response: Response) {
        let link = untrack(|| self.link_to_check()).filter(|_| session.is_loading());
        match response {
            Response::Progress { done, total, rows, name, growth, first_rows } => {
                session.keep_rows(first_rows, 0, &[]);
                session.grow(done, total, rows, name, growth);
            }
            Response::Working(done, total, unit) => session.advance(done, total, unit),
            Response::Ready(build) => {
                session.build.set(*build);
                session.phase.set(Phase::Checking);
                if link.is_none() {
                    self.show(session);
                }
            }
            Response::Hash(hash) => {
                session.build.update_untracked(|build| build.source.blake3 = Some(hash));
                match link {
                    Some(link) => self.reconnect(link, session),
                    None => self.keep_digest(session),
                }
            }
            Response::Compared(comparison) => {
                session.comparison.set(Some(comparison.into()));
                if session.only_compares() {
                    self.show(session);
                    self.keep_digest(session);
                }
            }
            Response::Listed(listed) => self.list(session, listed),
            Response::Failed(why) if session.is_loading() => self.give_up(session, why, false),
            Response::Failed(why) => session.report_unreadable(&why),
            _ => {}
        }
    }

    fn list(self, reader: Session, listed: Listed) {
        if reader.listing.read_untracked().is_none() {
            reader.listing.set(Some(self.owner.get_value().with(|| Listing::new(reader, listed.recipes))));
            self.show(reader);
        }
        if let Some(listing) = reader.listing.get_untracked() {
            listing.grow(listed);
        }
    }

    /// Shows a log that was dropped on a link, with the link's note and selection, if its hash matches the link's.
    fn reconnect(self, link: Session, log: Session) {
        if link.build.read_untracked().source.blake3 != log.build.read_untracked().source.blake3 {
            return log.phase.set(Phase::Mismatched);
        }
        let digest = link.digest.get_value().unwrap_or_default();
        let selection = link.selected_places().or(digest.selection);
        log.change_source(|source| {
            source.link = link.source.read_value().link.clone();
            source.enclosure.note = digest.note.unwrap_or_default();
            source.enclosure.selection = selection.map(|(first, last)| [first, last].map(|it| (it.line, it.column)));
        });
        self.show(log);
        self.say("This is the log that the link was made from.");
    }

    fn show_link(self, session: Session, link: &str, opened: Opened) {
        session.link.set_value(Some(link.into()));
        match opened {
            Opened::Build(digest) => {
                session.build.set(digest.build.clone());
                session.digest.set_value(Some(*digest));
            }
            Opened::Comparison(comparison) => session.comparison.set(Some(comparison.into())),
        }
        self.show(session);
    }

    /// Shows the document that has been read.
    pub fn show(self, session: Session) {
        let Some((id, reason)) = self.history.read_untracked().loading.filter(|(id, _)| *id == session.id) else {
            return;
        };
        let before = untrack(|| self.open());
        let (work, listing) = (before.map(Session::bookmark), before.and_then(|it| it.listing.get_untracked()));
        // Lines in the address belong to this log only if they were there before any other was open.
        let is_same_log = before.is_none() || !matches!(reason, Reason::Given | Reason::Listed);
        let addressed = address::parse(&browser::fragment()).lines().filter(|_| is_same_log);
        let lines = addressed.or(session.source.read_value().enclosure.selection.map(|[first, last]| (first, last)));
        let shown = match () {
            _ if session.listing.read_untracked().is_some() => Shown::List(id),
            _ if session.only_compares() => Shown::Comparison(id),
            _ if session.is_digest() => Shown::Digest(id),
            _ => Shown::Log(id),
        };
        if shown != Shown::List(id) {
            session.phase.set(Phase::Ready);
            session.arrive();
        }
        self.apply(Event::Ready(shown));
        match (reason, lines, work, listing) {
            (Reason::Returning, ..) => {}
            (Reason::Listed, _, _, Some(listing)) => listing.show_match(session),
            (Reason::Replacing, _, Some(work), _) => {
                session.resume_work(&work);
                session.log.selection.set(work.selection.filter(|_| session.comparison.read_untracked().is_none()));
                session.publish_selection(false);
            }
            (_, Some((first, last)), ..) => session.go_to_lines(first, last, false),
            _ => {}
        }
        browser::prepare_worker();
    }

    /// Ends the reading of `session`. A document that was open before comes back as its digest, if the tab has one.
    pub(super) fn give_up(self, session: Session, why: String, can_retry: bool) {
        let Some((id, reason)) = self.history.read_untracked().loading.filter(|(id, _)| *id == session.id) else {
            return;
        };
        let source = session.source.get_value();
        let link = source.link.clone().or(self.remembered.read_value().digests.get(&id).cloned());
        if let Some(link) = link.filter(|_| reason == Reason::Returning)
            && let Ok(opened) = open_link(&link)
        {
            session.close();
            let fallback = self.owner.get_value().with(|| Session::new(self, id, source));
            self.sessions.update(|sessions| _ = sessions.insert(id, fallback));
            return self.show_link(fallback, &link, opened);
        }
        self.apply(Event::GaveUp);
        if source.before.is_some() && reason == Reason::Given {
            self.dialog.set(Some(Dialog::Compare));
        }
        let message = match reason {
            Reason::Returning if !source.origin.name.is_empty() => format!("{why} Drop {} here again.", source.names()),
            _ => why,
        };
        let reason = if reason == Reason::Returning { Reason::Replacing } else { reason };
        self.fault.set(Some(Fault { message, retry: can_retry.then_some((source, reason)) }));
        browser::prepare_worker();
    }

    fn keep_digest(self, session: Session) {
        let options = ShareOptions { base: String::new(), max_length: TAB_DIGEST_LENGTH, ..ShareOptions::default() };
        let request = if session.only_compares() { Request::ShareComparison } else { Request::Share };
        session.ask(request(options), move |response| {
            if let Response::Shared(shared) = response {
                self.remembered.write_value().digests.insert(session.id, shared.url);
                self.store_remembered();
            }
        });
    }
}
