//! The reader's place in a document, which each entry of the history remembers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whyred_parser::internal::{Choices, Triage};

use super::{Align, Pane, Session, Tab};
use crate::page::logic::list_rows::Order;
use crate::page::logic::outline::Openness;
use crate::page::logic::timeline::Window;
use crate::protocol::Filter;

#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    search: SearchMark,
    list: Option<ListMark>,
    pub choices: Choices,
    /// The document's numbers of rows and steps. The fields below index rows and steps, so they are valid only in a
    /// document of this size.
    size: (u64, usize),
    top_row: u64,
    #[serde(default)]
    anchor: Option<(u64, Align)>,
    #[serde(default)]
    places: PlacesMark,
    current_match: Option<(u64, u64)>,
    folded: BTreeSet<usize>,
    revealed: Vec<Range<u64>>,
    finding: usize,
    step: Option<usize>,
    openness: Openness,
    tab: Tab,
    pane: Pane,
    shows_tree: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct SearchMark {
    typed: String,
    is_regex: Option<bool>,
    filters: Vec<Filter>,
    context: u64,
    only_new: bool,
    is_raw: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct PlacesMark {
    numbers: BTreeMap<String, f64>,
    step_filter: String,
    change_filter: String,
    zoom: Option<Window>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ListMark {
    filter: String,
    query: String,
    chosen: Vec<usize>,
    order: Order,
    earlier: Option<Triage>,
    top: f64,
    #[serde(default)]
    last_read: Option<usize>,
    #[serde(default)]
    earlier_name: String,
    #[serde(default)]
    shows_runs: bool,
}

impl Session {
    pub(super) fn bookmark(self) -> Bookmark {
        let Self { search, log, focus, places, .. } = self;
        untrack(|| Bookmark {
            search: SearchMark {
                typed: search.typed.get(),
                is_regex: search.is_regex.get(),
                filters: search.filters.get(),
                context: search.context.get(),
                only_new: search.only_new.get(),
                is_raw: log.is_raw.get(),
            },
            list: self.listing().map(|list| ListMark {
                filter: list.filter.get(),
                query: list.query.get(),
                chosen: list.chosen.get(),
                order: list.order.get(),
                earlier: list.earlier.get(),
                top: list.top.get_value(),
                last_read: list.last_read.get(),
                earlier_name: list.earlier_name.get(),
                shows_runs: list.runs.is_shown.get(),
            }),
            choices: self.choices(),
            size: self.size(),
            top_row: log.top_row.get_value(),
            anchor: log.anchor.get_value(),
            places: PlacesMark {
                numbers: places.numbers.get_value(),
                step_filter: places.step_filter.get(),
                change_filter: places.change_filter.get(),
                zoom: places.zoom.get(),
            },
            current_match: search.current.get(),
            folded: log.folded.get(),
            revealed: log.revealed.get(),
            finding: focus.finding.get(),
            step: focus.step.get(),
            openness: focus.openness.get(),
            tab: focus.tab.get(),
            pane: focus.pane.get(),
            shows_tree: focus.shows_tree.get(),
        })
    }

    /// Restores what the reader typed and chose, which stays valid however the document is read again. Chosen lines
    /// mean nothing in another log.
    pub(super) fn resume_work(self, mark: &Bookmark, is_same_log: bool) {
        let choices = mark.choices.clone();
        self.adopt(if is_same_log { choices } else { Choices { note: choices.note, ..Choices::default() } });
        if let Some((list, mark)) = untrack(|| self.listing()).zip(mark.list.clone()) {
            list.filter.set(mark.filter);
            list.chosen.set(mark.chosen);
            list.order.set(mark.order);
            list.earlier.set(mark.earlier);
            list.top.set_value(mark.top);
            list.last_read.update(|last| *last = last.or(mark.last_read));
            list.earlier_name.set(mark.earlier_name);
            list.show_runs(mark.shows_runs);
            list.search(mark.query);
            return;
        }
        let (search, mark) = (self.search, mark.search.clone());
        search.typed.set(mark.typed);
        search.is_regex.set(mark.is_regex);
        if !self.is_digest() {
            search.filters.set(mark.filters);
            search.context.set(mark.context);
            search.only_new.set(mark.only_new);
            self.log.is_raw.set(mark.is_raw);
        }
        self.apply_filters();
    }

    /// Restores what the reader typed, and then their place. Returns false if the place does not fit this document.
    pub(super) fn resume(self, mark: Bookmark) -> bool {
        self.resume_work(&mark, true);
        if mark.size != self.size() {
            return false;
        }
        let Self { search, log, focus, places, .. } = self;
        log.folded.set(mark.folded);
        log.revealed.set(mark.revealed);
        log.top_row.set_value(mark.top_row);
        log.target.set(mark.anchor.or(Some((mark.top_row, Align::Top))));
        places.numbers.set_value(mark.places.numbers);
        places.step_filter.set(mark.places.step_filter);
        places.change_filter.set(mark.places.change_filter);
        places.zoom.set(mark.places.zoom);
        places.restored.notify();
        search.current.set(mark.current_match);
        focus.finding.set(mark.finding.min(self.build.read_untracked().findings.len().saturating_sub(1)));
        focus.step.set(mark.step);
        focus.openness.set(mark.openness);
        focus.tab.set(mark.tab);
        focus.pane.set(mark.pane);
        focus.shows_tree.set(mark.shows_tree);
        true
    }

    fn size(self) -> (u64, usize) {
        self.build.with_untracked(|build| (build.source.rows, build.steps.len()))
    }
}
