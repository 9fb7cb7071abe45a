//! Carries out what [`History`] decides. Nothing else writes the browser's history.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::File;

use super::bookmark::Bookmark;
use super::{App, Dialog, Locator, Session};
use crate::page::browser::{self, Memory};
use crate::page::logic::address::{self, Fragment};
use crate::page::logic::history::{DocumentId, Effect, Entry, Event, History, Reason, Shown};

const TAB_KEY: &str = "whyred.history";
/// Browsers keep no more entries than this.
const MOST_ENTRIES: usize = 50;

/// An entry holds no more files than this for other documents, the latest first.
const MOST_OTHER_FILES: usize = 500;

/// What the tab remembers over a reload, besides what its entries hold.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Remembered {
    /// The reader's place in each entry, by its index.
    bookmarks: BTreeMap<u32, (DocumentId, Bookmark)>,
    /// A redacted link to each document, which is shown if the browser cannot give the document's files back.
    pub digests: BTreeMap<DocumentId, String>,
}

/// What an entry of the history holds, besides the files of its document.
#[derive(Serialize, Deserialize)]
struct Stored {
    entry: Entry,
    source: Option<Locator>,
    /// How many of the entry's files, counted from the first, belong to the earlier side of a comparison.
    earlier_files: usize,
    /// After a reload, Chromium gives back the files of the current entry alone. So that holds those of other documents
    /// too, after its own. Each has the number of its files, and of those that belong to an earlier side.
    #[serde(default)]
    others: Vec<(DocumentId, Locator, [usize; 2])>,
}

impl App {
    /// Opens what the page was loaded with.
    pub fn start(self) {
        let remembered = Memory::Tab.get(TAB_KEY).and_then(|json| serde_json::from_str(&json).ok());
        self.remembered.set_value(remembered.unwrap_or_default());
        match self.read_entry() {
            Some(entry) => self.apply(Event::Arrived(entry)),
            None => self.write_entry(Entry::default(), &browser::fragment(), false),
        }
        let entry = self.history.read_untracked().entry;
        let is_addressed = !matches!(address::parse(&browser::fragment()), Fragment::None | Fragment::Lines(..));
        match browser::embedded_log() {
            _ if entry.document.is_some() => {}
            Some(files) if entry.index == 0 && !is_addressed => self.open_embedded(files),
            _ => self.follow_address(),
        }
        leptos::task::spawn_local(self.find_rules());
        browser::prepare_worker();
        browser::accept_logs(move |log, job_url| self.open_handed(log, job_url));
    }

    /// The browser has gone to another entry, or has made one for an address that was typed.
    pub fn follow_history(self) {
        self.fault.set(None);
        let entry = self.read_entry();
        self.lend_files_to_list();
        self.apply(entry.map_or(Event::Typed, Event::Arrived));
        // Chromium drops the entry's files when it navigates here. A reload needs them, so they are written again.
        if let Some(entry) = entry.filter(|entry| entry.document.is_some()) {
            self.write_entry(entry, &browser::fragment(), false);
        }
        if entry.is_none_or(|entry| entry.document.is_none()) {
            self.follow_address();
        }
    }

    /// Stores the reader's place when the page is about to be unloaded, so that a reload can restore it.
    pub fn remember(self) {
        let History { entry, shown, .. } = self.history.get_untracked();
        self.leave(entry.index, shown);
        self.store_remembered();
    }

    /// Goes back to the list that the document was opened from.
    pub fn back_to_list(self) {
        let entry = self.history.read_untracked().entry;
        if let Some((_, index)) = entry.list {
            browser::go_back(entry.index - index);
        }
    }

    pub(super) fn apply(self, event: Event) {
        let shown_before = self.history.read_untracked().shown;
        let effects = self.history.try_update(|history| history.apply(event)).unwrap_or_default();
        let History { entry, shown, .. } = self.history.get_untracked();
        if shown != shown_before {
            // These dialogs belong to the document that is no longer shown.
            self.dialog.maybe_update(|open| open.take_if(|it| matches!(it, Dialog::Share | Dialog::GoTo)).is_some());
        }
        for effect in effects {
            match effect {
                Effect::Leave(index) => self.leave(index, shown_before),
                Effect::Push(entry) => self.write_entry(entry, &self.address(), true),
                Effect::Replace(entry) => self.write_entry(entry, &browser::fragment(), false),
                Effect::Read(id) => self.read(id),
                Effect::Resume => self.resume(entry),
                Effect::Close(id) => self.close_session(id),
                Effect::Forget(id) => {
                    self.sources.write_value().remove(&id);
                    self.remembered.write_value().digests.remove(&id);
                }
            }
        }
    }

    pub(super) fn store_remembered(self) {
        let mut remembered = self.remembered.write_value();
        while remembered.bookmarks.len() > MOST_ENTRIES {
            remembered.bookmarks.pop_first();
        }
        while remembered.digests.len() > MOST_ENTRIES {
            remembered.digests.pop_first();
        }
        Memory::Tab.set(TAB_KEY, &serde_json::to_string(&*remembered).unwrap_or_default());
    }

    /// Shows what the address names.
    fn follow_address(self) {
        let (fragment, open) = (browser::fragment(), untrack(|| self.open()));
        let source = open.map(|session| session.locator.get_value()).unwrap_or_default();
        let open = open.filter(|session| untrack(|| session.listing()).is_none());
        match (address::parse(&fragment), open) {
            (Fragment::Digest, _) => self.open_link(&fragment, Reason::Addressed),
            (Fragment::Source("", _), _) => self.fail("This address names no file after \"#src=\"."),
            (Fragment::Source(path, _), _) if source.addressed_path() != Some(path) => self.load(
                Locator { path: Some(path.into()), is_in_address: true, ..Locator::default() },
                Reason::Addressed,
            ),
            (Fragment::Lines((line, _), _), None) => self.fail(format!(
                "This address points at line {line} of a log, but holds no log. Open that file here to go there. \
                 To send someone a link that works without the file, use Share."
            )),
            (other, Some(session)) => match other.lines() {
                Some(lines) => session.go_to_lines(lines, false),
                None => session.log.selection.set(None),
            },
            (_, None) => {}
        }
    }

    /// After a reload, only the files of the entry that was reloaded are known. If that is a build from a list, and
    /// has all of the list's files, the list can be read again too.
    fn lend_files_to_list(self) {
        let Entry { document: Some(id), list: Some((list, _)), .. } = self.history.read_untracked().entry else {
            return;
        };
        let mut sources = self.sources.write_value();
        let Some(own) = sources.get(&id).map(|source| source.origin.clone()) else { return };
        let has_all =
            own.files.len() > 1 || own.files.iter().any(|file| file.unchecked_ref::<File>().name() == own.given);
        if let Some(list) = sources.get_mut(&list).filter(|list| has_all && list.origin.files.is_empty()) {
            list.origin.files = own.files;
        }
    }

    fn leave(self, index: u32, shown: Shown) {
        if let Some(session) = shown.document().and_then(|id| self.session(id)) {
            let (latest, bookmarks) = (session.bookmark(), &mut self.remembered.write_value().bookmarks);
            // The note and the cause belong to the document, so Back must not undo them.
            for (_, earlier) in bookmarks.values_mut().filter(|(id, _)| *id == session.id) {
                (earlier.choices.note, earlier.choices.cause) = (latest.choices.note.clone(), latest.choices.cause);
            }
            bookmarks.insert(index, (session.id, latest));
        }
    }

    /// Restores the reader's place in `entry`. If none is remembered, the selection is taken from the address.
    fn resume(self, entry: Entry) {
        let Some(session) = untrack(|| self.open()) else { return };
        let bookmark = self.remembered.read_value().bookmarks.get(&entry.index).cloned();
        let addressed = address::parse(&browser::fragment()).lines();
        let has_place = bookmark.filter(|(id, _)| *id == session.id).is_some_and(|(_, mut bookmark)| {
            // A new selection makes a new entry, so the entry that was left has it in its bookmark but not its address.
            if !session.locator.read_value().is_only_link() {
                bookmark.choices.selection = addressed;
                // Without the log, nothing knows the secrets in the note. The kept digest has it redacted.
                if session.is_digest() {
                    bookmark.choices.note = session.note.get_untracked();
                }
            }
            session.resume(bookmark)
        });
        match addressed {
            _ if has_place => {}
            Some(lines) => session.go_to_lines(lines, false),
            None if session.is_digest() => {}
            None => session.log.selection.set(None),
        }
    }

    /// The fragment for what is shown.
    fn address(self) -> String {
        let Some(session) = untrack(|| self.open()) else { return String::new() };
        let source = session.locator.read_value();
        match &source.link {
            Some(link) if source.is_only_link() => whyred_parser::internal::fragment_of(link).unwrap_or_default(),
            _ => address::of(source.addressed_path(), session.selected_places()),
        }
    }

    fn write_entry(self, entry: Entry, fragment: &str, is_new: bool) {
        let source = entry.document.and_then(|id| self.sources.read_value().get(&id).cloned());
        let (mut files, earlier_files) = source.as_ref().map(Locator::files_to_keep).unwrap_or_default();
        let (sources, mut others, room) = (self.sources.read_value(), Vec::new(), files.len() + MOST_OTHER_FILES);
        let mut ids: Vec<DocumentId> = sources.keys().copied().filter(|&id| Some(id) != entry.document).collect();
        ids.sort();
        for id in ids.into_iter().rev() {
            let (own, earlier) = sources[&id].files_to_keep();
            if !own.is_empty() && files.len() + own.len() <= room {
                others.push((id, sources[&id].clone(), [own.len(), earlier]));
                files.extend(own);
            }
        }
        let json = serde_json::to_string(&Stored { entry, source, earlier_files, others }).unwrap_or_default();
        browser::write_entry(&json, files, fragment, is_new);
    }

    /// Reads the current entry, if this page wrote it. Also records the source of its document, unless that is known.
    fn read_entry(self) -> Option<Entry> {
        let (json, mut files) = browser::read_entry()?;
        let Stored { entry, source, earlier_files, others } = serde_json::from_str(&json).ok()?;
        let mut sources = self.sources.write_value();
        for (id, other, [count, earlier]) in others.into_iter().rev() {
            let own = files.split_off(files.len().saturating_sub(count));
            sources.entry(id).or_insert(other.with_files(own, earlier));
        }
        if let Some((id, source)) = entry.document.zip(source) {
            sources.entry(id).or_insert(source.with_files(files, earlier_files));
        }
        Some(entry)
    }
}

impl Session {
    /// Puts the selection into the address. If `is_new` is set, this makes a new entry, so that Back undoes the move.
    pub fn publish_selection(self, is_new: bool) {
        let (app, entry) = (self.app, self.app.history.read_untracked().entry);
        if entry.document != Some(self.id) || self.locator.read_value().is_only_link() {
            return;
        }
        let fragment = app.address();
        if fragment != browser::fragment() {
            if is_new { app.apply(Event::Moved) } else { app.write_entry(entry, &fragment, false) }
        }
    }
}
