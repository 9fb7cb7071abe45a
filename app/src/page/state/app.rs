//! Opening things. What is open stays until its successor is wholly read, so bad input and Cancel lose nothing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{Blob, File};
use whyred_parser::internal::{LinkError, UserRules, open_link};

use super::settings::{self, Settings};
use super::{Listing, Origin, Phase, Session};
use crate::page::browser::{self, Memory};
use crate::protocol::{Listed, Opening, Request, Response, Unit};

/// The state of the whole page.
#[derive(Clone, Copy)]
pub struct App {
    /// Sessions outlive the views that start them.
    owner: StoredValue<Owner>,
    pub open: RwSignal<Option<Session>>,
    pub loading: RwSignal<Option<Session>>,
    /// A log that was dropped on a link, but is not the one that the link was made from.
    pub stranger: RwSignal<Option<Session>>,
    pub listing: RwSignal<Option<Listing>>,
    /// What has been chosen to be compared.
    pub sides: RwSignal<[Option<Origin>; 2], LocalStorage>,
    /// The path that the address named, and the file that came from there.
    pub(super) source: StoredValue<Option<(String, Blob)>, LocalStorage>,
    pub error: RwSignal<Option<String>>,
    pub toast: RwSignal<Option<String>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub settings: RwSignal<Settings>,
    pub rules: RwSignal<UserRules>,
    /// The browser has kept the last change, so what it holds is not older than what this tab does.
    pub(super) is_storage_in_step: StoredValue<bool>,
    /// What the sender has typed to be redacted.
    pub named_texts: RwSignal<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share,
    Keys,
    GoTo,
    Compare,
    /// With the pattern of a rule to add.
    Rules(String),
}

impl App {
    pub fn new() -> Self {
        Self {
            owner: StoredValue::new(Owner::current().unwrap_or_default()),
            open: RwSignal::default(),
            loading: RwSignal::default(),
            stranger: RwSignal::default(),
            listing: RwSignal::default(),
            sides: RwSignal::new_local([None, None]),
            source: StoredValue::new_local(None),
            error: RwSignal::default(),
            toast: RwSignal::default(),
            dialog: RwSignal::default(),
            settings: RwSignal::new(Settings::load().unwrap_or_default()),
            rules: RwSignal::new(settings::load_rules().unwrap_or_default()),
            is_storage_in_step: StoredValue::new(true),
            named_texts: RwSignal::new(Memory::Tab.get(settings::NAMED_TEXTS_KEY).unwrap_or_default()),
        }
    }

    /// A log can be read while it loads, unless it has yet to be checked against an open link.
    pub fn shown(self) -> Option<Session> {
        let open = self.open.get();
        let is_readable = |session: &Session| session.has_rows.get() && open.is_none_or(|open| !open.is_digest());
        self.loading.get().filter(is_readable).or(open)
    }

    /// The value of `data-state`.
    pub fn state(self) -> &'static str {
        match () {
            _ if self.loading.read().is_some() => "loading",
            _ if self.error.read().is_some() => "error",
            _ if self.open.read().is_some() || self.listing.read().is_some() => "ready",
            _ => "idle",
        }
    }

    pub fn open_files(self, files: Vec<File>) {
        if !files.is_empty() {
            self.load(Origin::of(files), None);
        }
    }

    /// Opens a file from the page's own origin. If the address names it, it stays there.
    pub fn open_path(self, path: String, is_in_address: bool) {
        self.cancel();
        self.error.set(None);
        let download = self.owner.get_value().with(|| Session::waiting(self, Unit::Downloaded));
        self.loading.set(Some(download));
        let is_wanted = move || self.loading.get_untracked() == Some(download);
        let on_progress = move |done: f64, total: f64| {
            download.advance(done as u64, total as u64, Unit::Downloaded);
            is_wanted()
        };
        spawn_local(async move {
            match browser::fetch(&path, on_progress).await {
                _ if !is_wanted() => {}
                Ok(file) => {
                    self.source.set_value(is_in_address.then(|| (path, file.clone().into())));
                    self.open_files(vec![file]);
                }
                Err(why) => {
                    self.cancel();
                    self.fail(format!("Cannot open {path}: {why}."));
                }
            }
        });
    }

    /// Pasted text is a permalink if it starts like one, and a log otherwise.
    pub fn open_pasted(self, text: &str) {
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        let is_link = ["#d=", "#d%3D", "%23d%3D", "%2523d"].iter().any(|mark| first_line.contains(mark));
        if is_link && text.len() < 100_000 {
            self.open_digest(text, false);
        } else {
            self.open_files(browser::text_file("pasted text", text).into_iter().collect());
        }
    }

    /// `is_own` marks the digest of the log that this tab had open before a reload.
    pub fn open_digest(self, link: &str, is_own: bool) {
        match self.session_of(link, is_own) {
            Ok(session) => {
                self.cancel();
                self.replace(Some(session));
            }
            Err(error) => self.fail(error.to_string()),
        }
    }

    pub fn session_of(self, link: &str, is_own: bool) -> Result<Session, LinkError> {
        let opened = open_link(link)?;
        let session = self.owner.get_value().with(|| Session::of_link(self, opened, link, is_own));
        session.arrive();
        Ok(session)
    }

    /// Reads the open files again: the rules have changed, or the files have.
    pub fn reopen(self) {
        if let Some(session) = self.open.get_untracked().filter(|session| !session.is_linked()) {
            self.load(session.origin.get_value(), session.before.get_value());
        }
    }

    pub fn cancel(self) {
        let given_up =
            [self.loading, self.stranger].into_iter().filter_map(|slot| slot.try_update(Option::take).flatten());
        // A list goes on filling while one of its builds is open.
        given_up
            .filter(|&session| self.listing.get_untracked().is_none_or(|listing| listing.reader != session))
            .for_each(Session::close);
    }

    /// Goes back to the list of builds, or to the empty page.
    pub fn close(self) {
        self.cancel();
        if self.open.get_untracked().is_none_or(|session| !session.is_listed()) {
            self.set_listing(None);
        }
        self.replace(None);
        self.forget();
        browser::set_below_list(false);
        browser::set_fragment(&self.address_of_list(), false);
    }

    pub fn accept_stranger(self) {
        if let Some(session) = self.stranger.try_update(Option::take).flatten() {
            self.show(session);
        }
    }

    pub fn fail(self, message: String) {
        self.error.set(Some(message));
    }

    pub fn say(self, message: impl Into<String>) {
        let message = Some(message.into());
        self.toast.set(message.clone());
        set_timeout(
            move || self.toast.update(|toast| drop(toast.take_if(|shown| Some(&*shown) == message.as_ref()))),
            std::time::Duration::from_secs(3),
        );
    }

    pub fn copy(self, text: String, said: String) {
        spawn_local(async move {
            self.say(browser::copy(&text).await.map_or_else(|why| format!("Cannot copy: {why}"), |()| said))
        });
    }

    /// Changes the settings as they are stored now, since another tab may have changed them.
    pub fn change_settings(self, change: impl FnOnce(&mut Settings)) {
        if self.is_storage_in_step.get_value() {
            self.follow_storage();
        }
        self.settings.update(change);
        self.is_storage_in_step.set_value(self.settings.read_untracked().store());
    }

    /// Takes up what another tab has stored.
    pub fn follow_storage(self) {
        if let Some(stored) = Settings::load().filter(|stored| *stored != *self.settings.read_untracked()) {
            self.settings.set(stored);
        }
        if let Some(stored) = settings::load_rules().filter(|stored| *stored != *self.rules.read_untracked()) {
            self.rules.set(stored);
        }
    }

    /// Opens `origin`, or compares it with `before`.
    pub fn load(self, origin: Origin, before: Option<Origin>) {
        self.cancel();
        self.error.set(None);
        let files: Vec<Blob> = before.iter().chain([&origin]).flat_map(|side| side.files.clone()).collect();
        let request = Request::Open(Opening {
            rules: self.rules.read_untracked().to_json(),
            pick: origin.pick,
            before: before.as_ref().map(|before| (before.files.len(), before.pick)),
        });
        let session = self.owner.get_value().with(|| Session::of_files(self, origin, before));
        self.dialog.maybe_update(|dialog| dialog.take_if(|it| *it == Dialog::Share).is_some());
        self.loading.set(Some(session));
        session.ask_with(request, &files, move |response, _| self.hear(session, response));
    }

    fn hear(self, session: Session, response: Response) {
        let is_loading = self.loading.get_untracked() == Some(session);
        let link = self
            .open
            .get_untracked()
            .filter(|open| open.is_digest() && open.build.read_untracked().source.blake3.is_some())
            .filter(|_| session.before.read_value().is_none());
        match response {
            Response::Progress { done, total, rows, name, growth, first_rows } => {
                session.keep_rows(first_rows, 0, &[]);
                session.grow(done, total, rows, name, growth);
            }
            Response::Ready(build) => {
                session.build.set(*build);
                session.phase.set(Phase::Ready);
                if link.is_none() {
                    self.show(session);
                }
            }
            Response::Hash(hash) => {
                session.build.update_untracked(|build| build.source.blake3 = Some(hash));
                match link.filter(|_| is_loading) {
                    Some(link) => self.reconnect(link, session),
                    None => session.remember(),
                }
            }
            Response::Working(done, total, unit) => session.advance(done, total, unit),
            Response::Compared(comparison) => {
                session.comparison.set(Some(comparison.into()));
                if session.only_compares() {
                    session.phase.set(Phase::Ready);
                    self.show(session);
                }
            }
            Response::Listed(listed) => self.list(session, listed),
            Response::Failed(why) if is_loading => {
                self.cancel();
                self.fail(why);
                browser::prepare_worker();
            }
            Response::Failed(why) => session.lose(&why),
            _ => {}
        }
    }

    fn list(self, reader: Session, listed: Listed) {
        let listing = self.listing.get_untracked().filter(|listing| listing.reader == reader).unwrap_or_else(|| {
            let listing = self.owner.get_value().with(|| Listing::new(reader, listed.recipes));
            self.replace(None);
            self.set_listing(Some(listing));
            self.forget();
            browser::set_below_list(false);
            browser::set_fragment(&self.address_of_list(), false);
            browser::prepare_worker();
            listing
        });
        reader.advance(listed.done, listed.total, Unit::Files);
        if listed.done == listed.total && self.loading.get_untracked() == Some(reader) {
            self.loading.set(None);
        }
        listing.grow(listed);
    }

    fn reconnect(self, link: Session, log: Session) {
        self.loading.set(None);
        if link.build.read_untracked().source.blake3 != log.build.read_untracked().source.blake3 {
            return self.stranger.set(Some(log));
        }
        let lines = link.selected_positions();
        self.show(log);
        lines.into_iter().for_each(|(first, last)| log.go_to_lines(first, last, true));
        self.say("This is the log that the link was made from.");
    }

    fn show(self, session: Session) {
        let is_same_file =
            self.open.get_untracked().is_none_or(|open| open.origin.get_value() == session.origin.get_value());
        self.loading.set(None);
        if !session.is_listed() {
            self.set_listing(None);
        }
        self.replace(Some(session));
        session.arrive();
        self.listing.get_untracked().into_iter().for_each(|listing| listing.show_match(session));
        self.land(session, is_same_file);
        session.remember();
        browser::prepare_worker();
    }

    fn replace(self, session: Option<Session>) {
        self.error.set(None);
        // These dialogs are about the document that goes.
        self.dialog.maybe_update(|dialog| dialog.take_if(|it| matches!(it, Dialog::Share | Dialog::GoTo)).is_some());
        self.open.try_update(|open| std::mem::replace(open, session)).flatten().inspect(|old| old.close());
    }

    fn set_listing(self, listing: Option<Listing>) {
        self.listing.try_update(|old| std::mem::replace(old, listing)).flatten().inspect(|old| old.reader.close());
    }
}
