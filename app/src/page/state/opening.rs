//! Opening things. What is open stays until its successor is wholly read, so bad input and Cancel lose nothing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;
use whyred_parser::internal::{Choices, Opened, ShareOptions, open_link, pasted_link};

use super::app::Fault;
use super::session::Content;
use super::{App, Dialog, Listing, Locator, Origin, Phase, Session};
use crate::page::browser;
use crate::page::logic::history::{DocumentId, Event, Reason, Shown};
use crate::page::logic::opening::{self, Action, Awaited, Before, Landing, News};
use crate::page::logic::{address, inline};
use crate::protocol::{Opening, Request, Response, Unit};

/// The most characters in the link that the tab keeps as a fallback for each document.
const TAB_DIGEST_LENGTH: usize = 8000;

impl App {
    pub fn open_files(self, files: Vec<File>) {
        if !files.is_empty() {
            self.load(Locator::of(Origin::of(files), None), Reason::Given);
        }
    }

    /// Opens a log that another page has handed over, perhaps with the address of its job.
    pub(super) fn open_handed(self, log: File, job_url: Option<String>) {
        let job_url = job_url.filter(|url| inline::is_web(url));
        self.load(Locator { job_url, ..Locator::of(Origin::of(vec![log]), None) }, Reason::Given);
    }

    pub fn open_example(self, path: String) {
        self.load(Locator { path: Some(path), ..Locator::default() }, Reason::Given);
    }

    pub fn open_pasted(self, text: &str) {
        match pasted_link(text) {
            Some(link) => self.open_link(link, Reason::Given),
            None => self.open_files(browser::text_file("pasted text", text).into_iter().collect()),
        }
    }

    pub(super) fn open_link(self, link: &str, reason: Reason) {
        self.load(Locator { link: Some(link.into()), ..Locator::default() }, reason);
    }

    pub(super) fn open_embedded(self, files: Vec<File>) {
        self.load(Locator { is_embedded: true, ..Locator::of(Origin::of(files), None) }, Reason::Addressed);
    }

    pub fn load(self, source: Locator, reason: Reason) {
        let last = self.sources.read_value().keys().map(|id| id.0).max().unwrap_or(0);
        // An id taken from the clock differs from the ids that were given out before a reload.
        let id = DocumentId((js_sys::Date::now() as u64).max(last + 1));
        self.sources.write_value().insert(id, source);
        self.fault.set(None);
        self.dialog.maybe_update(|dialog| dialog.take_if(|it| *it == Dialog::Share).is_some());
        self.apply(Event::Began(id, reason));
    }

    /// Reads what is loading, or else what is open, again, since the rules have changed.
    pub(super) fn reopen(self) {
        self.apply(Event::ListOutdated);
        match untrack(|| (self.loading(), self.open())) {
            (Some(loading), _) if loading.has_worker() => {
                loading.close();
                self.read(loading.id);
            }
            (None, Some(open)) if !open.is_linked() => self.load(open.locator.get_value(), Reason::Replacing),
            _ => {}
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

    /// The open digest, if the log that is being read may be the one that it was made from.
    pub(super) fn awaited(self) -> Option<Awaited> {
        let is_dropped = self.history.read().loading.is_some_and(|(_, reason)| reason == Reason::Given);
        let is_one_side = self.loading().is_some_and(|log| log.locator.read_value().before.is_none());
        let digest = self.open().filter(|open| is_dropped && is_one_side && open.is_digest())?;
        let hash = digest.build.read_untracked().source.blake3.clone()?;
        Some(Awaited { hash, is_link: digest.locator.read_value().is_only_link() })
    }

    /// Starts to read the document, from its link, its path or its files.
    pub(super) fn read(self, id: DocumentId) {
        let source = self.sources.read_value().get(&id).cloned().unwrap_or_default();
        let session = self.add_session(id, source.clone());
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
        session.change_locator(|source| source.origin = Origin::of(files));
        self.read_files(session);
    }

    fn read_files(self, session: Session) {
        let source = session.locator.get_value();
        let (files, sides) = source.sides();
        let request = Request::Open(Opening {
            rules: self.all_rules().to_json(),
            has_found_rules: self.found_rules.read_value().is_some(),
            job_url: source.job_url.clone(),
            cause: source.received.cause,
            sides,
        });
        session.start_worker();
        session.ask_with(request, &files, move |response, _| self.handle_response(session, response));
    }

    fn handle_response(self, session: Session, response: Response) {
        let mut text = String::new();
        let news = match response {
            Response::Progress { done, total, rows, name, growth, first_rows } => {
                session.keep_rows(first_rows, 0, &[]);
                return session.grow(done, total, rows, name, growth);
            }
            Response::Working(done, total, unit) => return session.advance(done, total, unit),
            Response::Early(early) => return session.early.set(early),
            Response::Steps(steps) => return session.final_steps.write_value().extend(steps),
            Response::Ready(mut build, received) => {
                build.steps = std::mem::take(&mut session.final_steps.write_value());
                session.build.set(*build);
                if received != Default::default() && session.locator.read_value().link.is_none() {
                    session.change_locator(|source| source.received = received);
                }
                News::Built
            }
            Response::Hash(hash) => {
                session.build.update_untracked(|build| build.source.blake3 = Some(hash.clone()));
                text = hash;
                News::Hashed(&text)
            }
            Response::Compared(comparison) => {
                session.content.set(Content::Comparison(comparison.into()));
                News::Compared { has_log: !session.only_compares() }
            }
            Response::Listed(listed) => {
                let listing = untrack(|| session.listing());
                listing
                    .unwrap_or_else(|| self.owner.get_value().with(|| Listing::new(session, listed.recipes)))
                    .grow(listed);
                News::Listed
            }
            Response::Failed(why) => {
                text = why;
                News::Failed
            }
            _ => return,
        };
        for action in opening::next(news, session.is_loading(), untrack(|| self.awaited()).as_ref()) {
            match action {
                Action::Show => self.show(session),
                Action::Check => session.phase.set(Phase::Checking),
                Action::Reconnect => self.reconnect(session),
                Action::AskAboutMismatch => session.phase.set(Phase::Mismatched),
                Action::KeepDigest => self.keep_digest(session),
                Action::GiveUp => self.give_up(session, text.clone(), false),
                Action::ReportUnreadable => session.report_unreadable(&text),
            }
        }
    }

    /// Shows `log` in place of the open digest, which was made from it.
    fn reconnect(self, log: Session) {
        let Some((digest, choices)) = untrack(|| self.open().map(|digest| (digest, digest.choices()))) else { return };
        let cause = choices.cause;
        log.change_locator(|source| {
            source.link = digest.locator.read_value().link.clone();
            source.received = Choices { redaction: Default::default(), ..choices };
        });
        let show = move || {
            self.show(log);
            self.say("This is the log that the link was made from.");
        };
        if cause.is_some() { log.lead_with(cause, show) } else { show() }
    }

    fn show_link(self, session: Session, link: &str, opened: Opened) {
        session.content.set(match opened {
            Opened::Build(digest) => {
                session.build.set(digest.build.clone());
                session.change_locator(|source| match source.is_only_link() {
                    true => source.received = digest.choices(),
                    false => source.received.note = digest.choices().note,
                });
                Content::Digest(link.into(), digest.into())
            }
            Opened::Comparison(comparison) => Content::LinkedComparison(link.into(), comparison.into()),
        });
        self.show(session);
    }

    /// Shows the document that has been read.
    pub fn show(self, session: Session) {
        let Some((id, reason)) = self.history.read_untracked().loading.filter(|it| it.0 == session.id) else { return };
        let (open, received) = (untrack(|| self.open()), session.locator.read_value().received.clone());
        let (work, list) = (open.map(Session::bookmark), untrack(|| open?.listing()));
        let is_same_log =
            open.is_some_and(|open| open.locator.read_value().origin == session.locator.read_value().origin);
        let before = if list.is_some() { Before::List } else { open.map_or(Before::Nothing, |_| Before::Document) };
        let landing =
            opening::landing(reason, before, address::parse(&browser::fragment()).lines(), received.selection);
        let shown = match *session.content.read_untracked() {
            Content::List(_) => Shown::List(id),
            Content::Digest(..) => Shown::Digest(id),
            _ if session.only_compares() => Shown::Comparison(id),
            _ => Shown::Log(id),
        };
        if shown != Shown::List(id) {
            // The landing sees to the selection, since it also goes there.
            session.adopt_all_but_selection(received);
            session.phase.set(Phase::Ready);
            session.arrive();
        }
        self.apply(Event::Ready(shown));
        match (landing, work, list) {
            (Landing::ListMatch, _, Some(list)) => list.show_match(session),
            (Landing::EarlierWork, Some(work), _) => session.resume_work(&work, is_same_log),
            (Landing::Lines([(line, _), _]), ..) if reason == Reason::Listed => session.show_failure_at(line),
            (Landing::Lines(lines), ..) if !session.is_digest() => session.go_to_lines(lines, false),
            _ => {}
        }
        browser::prepare_worker();
    }

    /// Ends the reading of `session`. A document that was open before comes back as its digest, if the tab has one.
    pub(super) fn give_up(self, session: Session, why: String, can_retry: bool) {
        let Some((id, reason)) = self.history.read_untracked().loading.filter(|it| it.0 == session.id) else { return };
        let source = session.locator.get_value();
        let link = source.link.clone().or(self.remembered.read_value().digests.get(&id).cloned());
        if let Some(link) = link.filter(|_| reason == Reason::Returning)
            && let Ok(opened) = open_link(&link)
        {
            session.close();
            return self.show_link(self.add_session(id, source), &link, opened);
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

    /// Keeps a link to `session` with its note, for when the browser cannot give the files back.
    pub fn keep_digest(self, session: Session) {
        let choices = Choices { note: session.note.get_untracked(), ..Choices::default() };
        let options =
            ShareOptions { base: String::new(), max_length: TAB_DIGEST_LENGTH, choices, ..ShareOptions::default() };
        session.share(options, session.only_compares(), move |response| {
            if let Response::Shared(shared) = response {
                self.remembered.write_value().digests.insert(session.id, shared.url);
                self.store_remembered();
            }
        });
    }
}
