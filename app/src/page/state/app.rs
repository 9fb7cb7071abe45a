//! The state of the whole page.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Blob;
use whyred_parser::internal::{Redaction, UserRules};

use super::navigation::Remembered;
use super::settings::{self, Settings};
use super::{Locator, Origin, Phase, Session};
use crate::page::browser::{self, Memory};
use crate::page::client::Client;
use crate::page::logic::history::{DocumentId, History, Reason};
use crate::protocol::{Request, Response};

#[derive(Clone, Copy)]
pub struct App {
    /// Sessions are created under this owner, so that they outlive the views that start them.
    pub(super) owner: StoredValue<Owner>,
    /// What is shown and what is being read. Only [`App::apply`] changes this.
    pub history: RwSignal<History>,
    pub(super) sessions: RwSignal<HashMap<DocumentId, Session>>,
    pub(super) sources: StoredValue<HashMap<DocumentId, Locator>, LocalStorage>,
    pub(super) remembered: StoredValue<Remembered>,
    /// The two sides that have been chosen for a comparison: before and after.
    pub sides: RwSignal<[Option<Origin>; 2], LocalStorage>,
    pub fault: RwSignal<Option<Fault>, LocalStorage>,
    pub toast: RwSignal<Option<String>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub settings: RwSignal<Settings>,
    pub rules: RwSignal<UserRules>,
    /// The rules from the file that is served beside the page, if there is one.
    pub(super) found_rules: StoredValue<Option<UserRules>>,
    /// Whether the browser stored the last change. If it did not, the stored settings and rules are older than this
    /// tab's.
    pub(super) is_storage_in_step: StoredValue<bool>,
    /// The texts that the sender wants redacted, separated by commas.
    pub named_texts: RwSignal<String>,
    /// The next list opens on its history.
    pub wants_history: StoredValue<bool>,
}

/// What went wrong, and what "Try again" would read.
#[derive(Clone)]
pub struct Fault {
    pub message: String,
    pub retry: Option<(Locator, Reason)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share,
    Keys,
    GoTo,
    Compare,
    /// The dialog for the user's rules, with the pattern that its form starts with.
    Rules(String),
}

impl App {
    pub fn new() -> Self {
        Self {
            owner: StoredValue::new(Owner::current().unwrap_or_default()),
            history: RwSignal::default(),
            sessions: RwSignal::default(),
            sources: StoredValue::new_local(HashMap::new()),
            remembered: StoredValue::default(),
            sides: RwSignal::new_local([None, None]),
            fault: RwSignal::new_local(None),
            toast: RwSignal::default(),
            dialog: RwSignal::default(),
            settings: RwSignal::new(Settings::load().unwrap_or_default()),
            rules: RwSignal::new(settings::load_rules().unwrap_or_default()),
            found_rules: StoredValue::default(),
            wants_history: StoredValue::new(false),
            is_storage_in_step: StoredValue::new(true),
            named_texts: RwSignal::new(Memory::Tab.get(settings::NAMED_TEXTS_KEY).unwrap_or_default()),
        }
    }

    /// The document of the current entry of the history.
    pub fn open(self) -> Option<Session> {
        self.sessions.read().get(&self.history.read().shown.document()?).copied()
    }

    /// The document that is being read, or waits for the user to accept it.
    pub fn loading(self) -> Option<Session> {
        self.sessions.read().get(&self.history.read().loading?.0).copied()
    }

    /// The document whose progress is shown. A list is open while it still fills.
    pub fn busy(self) -> Option<Session> {
        self.loading().or(self.open()).filter(|session| session.phase.read().is_busy())
    }

    /// The document on screen. A log can be read while it loads, unless it has yet to be checked against an open link.
    pub fn on_screen(self) -> Option<Session> {
        // On an empty page, a large file's frame is drawn while its worker starts, so that its rows come sooner.
        let is_expected = |session: &Session| self.open().is_none() && session.locator.read_value().is_one_large_file();
        let is_readable = |session: &Session| {
            is_expected(session) || session.build.read().source.rows > 0 && self.awaited().is_none()
        };
        self.loading().filter(is_readable).or(self.open())
    }

    /// Gives the value of the page's `data-state` attribute.
    pub fn state(self) -> &'static str {
        if self.busy().is_some() {
            "loading"
        } else if self.fault.read().is_some() {
            "error"
        } else if self.open().is_some() {
            "ready"
        } else {
            "idle"
        }
    }

    /// A log that was dropped on a link, but is not the one that the link was made from.
    pub fn mismatched(self) -> Option<Session> {
        self.loading().filter(|session| session.phase.get() == Phase::Mismatched)
    }

    pub fn fail(self, message: impl Into<String>) {
        self.fault.set(Some(Fault { message: message.into(), retry: None }));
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

    pub fn copy_redacted(self, text: String) {
        self.copy(text, "Copied, with the secrets that were found redacted.".into());
    }

    pub fn save_redacted(self, name: &str, text: &str) {
        browser::save_text(name, text);
        self.say("Saved, with the secrets that were found redacted.");
    }

    /// Changes the settings as they are stored now, since another tab may have changed them.
    pub fn change_settings(self, change: impl FnOnce(&mut Settings)) {
        if self.is_storage_in_step.get_value() {
            self.follow_storage();
        }
        self.settings.update(change);
        self.is_storage_in_step.set_value(self.settings.read_untracked().store());
    }

    pub fn toggle_wrap(self) {
        self.change_settings(|settings| settings.wrap = Some(!settings.wraps()));
    }

    /// What the user wants redacted besides secrets.
    pub fn redaction(self) -> Redaction {
        let settings = self.settings.read();
        Redaction {
            emails: settings.redact_emails,
            addresses: settings.redact_addresses,
            homes: settings.redact_homes,
            texts: self.named_texts.read().split(',').map(|text| text.trim().to_string()).collect(),
        }
    }

    /// Takes up what another tab has stored.
    pub fn follow_storage(self) {
        if let Some(stored) = Settings::load().filter(|stored| *stored != *self.settings.read_untracked()) {
            self.settings.set(stored);
        }
        if let Some(stored) = settings::load_rules().filter(|stored| *stored != *self.rules.read_untracked()) {
            self.rules.set(stored);
            self.reopen();
        }
    }

    /// Starts a worker for a request that has one response, and ends the worker when the response arrives.
    pub(super) fn ask_once(self, request: Request, blobs: &[Blob], done: impl Fn(Response) + 'static) {
        let client = Rc::new(Client::new(move |why| self.fail(why)));
        let held = RefCell::new(Some(client.clone()));
        let handler = move |response, _| {
            held.take();
            done(response);
        };
        client.ask(request, blobs, Rc::new(handler));
    }

    pub(super) fn session(self, id: DocumentId) -> Option<Session> {
        self.sessions.read_untracked().get(&id).copied()
    }

    pub(super) fn add_session(self, id: DocumentId, source: Locator) -> Session {
        let session = self.owner.get_value().with(|| Session::new(self, id, source));
        self.sessions.write().insert(id, session);
        session
    }

    pub(super) fn close_session(self, id: DocumentId) {
        if let Some(session) = self.sessions.try_update(|sessions| sessions.remove(&id)).flatten() {
            session.close();
        }
    }
}
