//! Several builds that were opened together, or the cases of a folder of expectations.

use leptos::prelude::*;

use web_sys::File;
use whyred_parser::internal::{Choices, SharedTriage, Triage, words};

use super::runs::Runs;
use super::session::Content;
use super::{App, Locator, Origin, Phase, Session};
use crate::page::logic::history::Reason;
use crate::page::logic::list_rows::{self, ListItem, Order};
use crate::page::logic::opening::is_named_as_earlier;
use crate::protocol::{Entry, EntryMatch, Listed, Request, Response, Unit};

#[derive(Clone, Copy, PartialEq)]
pub struct Listing {
    pub entries: RwSignal<Vec<Entry>>,
    pub skipped: RwSignal<u64>,
    pub has_recipes: bool,
    /// `filter` is typed to narrow the list by name, and `query` to search the steps.
    pub filter: RwSignal<String>,
    pub query: RwSignal<String>,
    pub matches: RwSignal<Option<Result<Vec<EntryMatch>, String>>>,
    pub order: RwSignal<Order>,
    /// An earlier triage, against which each cause is marked as new, still there or fixed.
    pub earlier: RwSignal<Option<Triage>>,
    /// The entries that are ticked to be compared: two at most.
    pub chosen: RwSignal<Vec<usize>>,
    /// How many files were left unread when the reading was canceled.
    pub unread: RwSignal<u64>,
    /// The row at the top of the screen.
    pub top: StoredValue<f64>,
    /// The entry that was opened last.
    pub last_read: RwSignal<Option<usize>>,
    /// The name of what `earlier` was read from.
    pub earlier_name: RwSignal<String>,
    pub runs: Runs,
    /// The session that reads all the entries, and holds their files.
    pub reader: Session,
}

impl Listing {
    /// Makes `reader` show a list, which is empty so far.
    pub(super) fn new(reader: Session, has_recipes: bool) -> Self {
        let listing = Self {
            entries: RwSignal::default(),
            skipped: RwSignal::default(),
            has_recipes,
            filter: RwSignal::default(),
            query: RwSignal::default(),
            matches: RwSignal::default(),
            order: RwSignal::default(),
            earlier: RwSignal::default(),
            chosen: RwSignal::default(),
            unread: RwSignal::default(),
            top: StoredValue::default(),
            last_read: RwSignal::default(),
            earlier_name: RwSignal::default(),
            runs: Runs::default(),
            reader,
        };
        reader.content.set(Content::List(listing.into()));
        listing
    }

    pub(super) fn grow(self, listed: Listed) {
        if self.unread.get_untracked() > 0 {
            return;
        }
        self.reader.advance(listed.done, listed.total, Unit::Files);
        if listed.done == listed.total {
            self.reader.phase.set(Phase::Ready);
            if listed.has_history || self.reader.app.wants_history.try_update_value(std::mem::take) == Some(true) {
                self.show_runs(true);
            }
        }
        self.entries.update(|entries| entries.extend(listed.entries));
        self.skipped.set(listed.skipped);
        self.search(self.query.get_untracked());
    }

    pub fn search(self, query: String) {
        self.query.set(query.clone());
        if query.trim().is_empty() {
            return self.matches.set(None);
        }
        self.reader.ask(Request::SearchEntries(query.clone()), move |response| match response {
            _ if *self.query.read_untracked() != query => {}
            Response::Entries(found) => self.matches.set(Some(Ok(found))),
            Response::Failed(why) => self.matches.set(Some(Err(why))),
            _ => {}
        });
    }

    pub fn triage(self) -> Triage {
        let entries = self.entries.read();
        let unread =
            self.unread.get() + entries.iter().filter(|entry| entry.is_log && entry.status.is_none()).count() as u64;
        Triage { unread, ..list_rows::triage(&entries, self.skipped.get(), self.earlier.read().as_ref()) }
    }

    pub fn rows(self) -> Vec<ListItem> {
        let (entries, filter) = (self.entries.read(), self.filter.read());
        if !self.has_recipes {
            return list_rows::of_logs(&entries, &self.triage(), &filter, self.order.get());
        }
        let said = |EntryMatch { entry, name, more, .. }: &EntryMatch| {
            (*entry, Some(if *more == 0 { name.clone() } else { format!("{name}, and {} more", words::number(*more)) }))
        };
        let found = match &*self.matches.read() {
            Some(Ok(found)) => found.iter().map(said).collect(),
            _ => (0..entries.len()).map(|entry| (entry, None)).collect(),
        };
        list_rows::of_cases(&entries, found, &filter)
    }

    /// Marks each cause against `files`, which are a saved triage or earlier logs.
    pub fn hold_against(self, files: Vec<File>) {
        let (app, earlier) = (self.reader.app, Origin::of(files));
        app.say(format!("Reading {}…", earlier.name));
        let name = earlier.name.clone();
        app.ask_once(Request::Triage(app.all_rules().to_json()), &earlier.files, move |response| match response {
            Response::Triage(triage) => {
                self.earlier.set(Some(triage));
                self.earlier_name.set(name.clone());
            }
            Response::Failed(why) => app.fail(why),
            _ => {}
        });
    }

    /// Has the worker read the logs again, and gives `then` their triage without its secrets.
    pub fn share(self, then: impl Fn(SharedTriage) + 'static) {
        let app = self.reader.app;
        app.say("Looking for secrets…");
        let request = untrack(|| Request::ShareTriage(app.redaction(), self.earlier.get()));
        self.reader.ask(request, move |response| match response {
            Response::SharedTriage(shared) => then(shared),
            Response::Failed(why) => app.fail(format!("Cannot write the summary: {why}.")),
            _ => {}
        });
    }

    /// Selects the step that the search found in a case which has just opened.
    pub(super) fn show_match(self, case: Session) {
        let (entries, matches) = (self.entries.read_untracked(), self.matches.read_untracked());
        let is_opened =
            |entry: usize| entries.get(entry).is_some_and(|it| it.name == case.locator.read_value().origin.name);
        if let Some(found) = matches.iter().flatten().flatten().find(|found| is_opened(found.entry)) {
            case.go_to_step(found.step);
        }
    }

    pub fn choose(self, entry: usize, is_chosen: bool) {
        self.chosen.update(|chosen| {
            chosen.retain(|&other| other != entry);
            chosen.extend(is_chosen.then_some(entry));
            chosen.drain(..chosen.len().saturating_sub(2));
        });
    }

    /// Gives the two entries to compare: those that are ticked, or the only two. The one that seems earlier comes
    /// first.
    pub fn pair(self) -> Option<[usize; 2]> {
        let entries = self.entries.read();
        let pair = if entries.len() == 2 { vec![0, 1] } else { self.chosen.get() };
        let mut pair: [usize; 2] = pair.try_into().ok()?;
        let is_later = |&entry: &usize| {
            let is_red = !self.has_recipes && entries[entry].status.is_some_and(|status| status.is_failure());
            (!is_named_as_earlier(&entries[entry].name), is_red)
        };
        pair.sort_by_key(is_later);
        Some(pair)
    }

    /// Opens `entry` at its cause, or else at the `line` that is given.
    pub fn open(self, entry: usize, line: Option<u64>) {
        if let Some(origin) = self.origin(entry) {
            self.last_read.set(Some(entry));
            let received = Choices { selection: line.map(|line| [(line, 0); 2]), ..Choices::default() };
            self.reader.app.load(Locator { received, ..Locator::of(origin, None) }, Reason::Listed);
        }
    }

    pub fn compare_pair(self) {
        if let Some([Some(before), Some(after)]) = untrack(|| self.pair()).map(|pair| pair.map(|at| self.origin(at))) {
            self.reader.app.load(Locator::of(after, Some(before)), Reason::Listed);
        }
    }

    fn origin(self, entry: usize) -> Option<Origin> {
        let (entry, all) = (self.entries.read_untracked().get(entry)?.clone(), self.reader.locator.get_value().origin);
        // A folder of expectations has too many files to keep with each entry of the history.
        let (files, file) = match entry.file {
            Some(file) if self.has_recipes => (vec![all.files.get(file)?.clone()], None),
            file => (all.files, file),
        };
        Some(Origin { name: entry.name, given: all.given, files, file, pick: Some(entry.index) })
    }
}

impl Session {
    /// Stops reading the list's files. The entries that were already read stay.
    pub(super) fn stop_listing(self) {
        if let (Some(listing), Phase::Loading { done, total, .. }) = untrack(|| (self.listing(), self.phase.get())) {
            listing.unread.set(total - done);
            self.phase.set(Phase::Ready);
            self.ask(Request::StopListing, |_| {});
        }
    }
}

impl App {
    /// Opens the next or the previous build of the list that the open build came from.
    pub fn open_neighbour(self, backward: bool) {
        let Some((list, _)) = self.history.read_untracked().entry.list else { return };
        let Some((listing, open)) = untrack(|| self.session(list).and_then(|it| it.listing()).zip(self.open())) else {
            return self.say("Go back to the list once, so that it is read again.");
        };
        let (entries, origin) = (listing.entries.get_untracked(), open.locator.get_value().origin);
        let entry = |row| if let ListItem::Entry(at, _) = row { Some(at) } else { None };
        let mut shown: Vec<usize> = untrack(|| listing.rows()).into_iter().filter_map(entry).collect();
        if backward {
            shown.reverse();
        }
        let is_open =
            |at: &usize| listing.origin(*at).is_some_and(|it| (it.name, it.pick) == (origin.name.clone(), origin.pick));
        match shown.into_iter().skip_while(|at| !is_open(at)).skip(1).find(|&at| entries[at].status.is_some()) {
            Some(at) => listing.open(at, None),
            None => self.say(if backward { "This is the first of the list." } else { "This is the last of the list." }),
        }
    }
}
