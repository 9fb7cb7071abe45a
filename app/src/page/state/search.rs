//! The search and the filters. A search finds only the lines that the filters leave.

use std::ops::Range;

use leptos::prelude::*;
use whyred_parser::internal::{ScriptLine, Span, script};

use super::{Pane, Session};
use crate::page::logic::sought::sought;
use crate::protocol::{Filter, Found, Request, Response, Sought};

#[derive(Clone, Copy, Default)]
pub struct SearchState {
    pub typed: RwSignal<String>,
    /// This is the reader's switch for regular expressions, once they have touched it.
    pub is_regex: RwSignal<Option<bool>>,
    /// The result of the current search, or `None` until its first response arrives.
    pub found: RwSignal<Option<Result<Found, String>>>,
    /// The row of the current match, and its number among the matches, counted from 1.
    pub current: RwSignal<Option<(u64, u64)>>,
    pub filters: RwSignal<Vec<Filter>>,
    pub context: RwSignal<u64>,
    /// Whether to hide the rows that the baseline has too.
    pub only_new: RwSignal<bool>,
    /// What the filters hide, sorted.
    pub hidden: RwSignal<Vec<Range<u64>>>,
    pub filter_fault: RwSignal<Option<String>>,
    /// The steps of a script that match the search, in the script's order.
    steps: StoredValue<Vec<usize>>,
    /// The source is shown only because the script had no match, so the next search starts in the script again.
    has_left_script: StoredValue<bool>,
    /// These count the searches and the changes of the filters, so that a late answer to an earlier one can be dropped.
    searches: StoredValue<u32>,
    filterings: StoredValue<u32>,
}

impl SearchState {
    pub fn sought(self) -> Sought {
        sought(&self.typed.read(), self.is_regex.get())
    }

    /// Whether the filters choose rows to show, as opposed to only hiding some.
    pub fn picks_rows(self) -> bool {
        self.only_new.get() || self.filters.read().iter().any(|filter| !filter.exclude)
    }

    /// Splits `text` into spans, and marks those that match the typed text. The page searches digests and scripts this
    /// way, as plain text, since only a worker has regular expressions.
    pub fn mark_literally(self, text: &str) -> Vec<Span> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for found in self.literal_matches(text) {
            pieces.extend([(at..found.start, false), (found.clone(), true)]);
            at = found.end;
        }
        pieces.push((at..text.len(), false));
        pieces.into_iter().map(|(range, found)| Span { text: text[range].into(), found, ..Span::default() }).collect()
    }

    pub fn literal_matches(self, text: &str) -> Vec<Range<usize>> {
        let typed = self.typed.read_untracked();
        let text = if typed.contains(char::is_uppercase) { text.into() } else { text.to_ascii_lowercase() };
        text.match_indices(typed.as_str()).filter(|_| !typed.is_empty()).map(|(at, _)| at..at + typed.len()).collect()
    }
}

/// What the log does once a search has its first match.
#[derive(Clone, Copy, PartialEq)]
enum Then {
    GoThere,
    Stay,
}

impl Session {
    pub fn search_for(self, typed: String) {
        if typed.is_empty() {
            self.search.is_regex.set(None);
        }
        if self.search.has_left_script.get_value() {
            self.focus.pane.set(Pane::Details);
        }
        self.search.typed.set(typed);
        self.run_search(Then::GoThere);
    }

    pub fn toggle_regex(self) {
        self.search.is_regex.set(Some(!untrack(|| self.search.sought()).is_regex));
        self.run_search(Then::GoThere);
    }

    /// Shows another pane. For a recipe the search runs again, since its script and its source have different matches.
    pub fn switch_pane(self, pane: Pane) {
        self.focus.pane.set(pane);
        self.search.has_left_script.set_value(false);
        if self.build.read_untracked().is_recipe() {
            self.search.current.set(None);
            self.run_search(Then::Stay);
        }
    }

    pub fn step_match(self, backward: bool) {
        let count = self.search.steps.read_value().len();
        if count > 0 {
            let current = self.search.current.get_untracked();
            let next = current.map_or(0, |(_, ordinal)| ordinal as usize + if backward { 2 * count - 2 } else { 0 });
            return self.go_to_found_step(next % count);
        }
        // As in less, the search goes on from the view if the reader has left the current match.
        let current = self.search.current.get_untracked().map(|(row, _)| row).filter(|&row| self.log.shows(row));
        let from = current.unwrap_or(self.log.top_row.get_value());
        let go = move |row, ordinal| {
            self.search.current.set(Some((row, ordinal)));
            self.go_to_row(row);
        };
        let rows = self.digest_matches();
        if !rows.is_empty() {
            let next = if backward {
                rows.partition_point(|&row| row < from) + rows.len() - 1
            } else {
                rows.partition_point(|&row| row <= from)
            };
            go(rows[next % rows.len()], (next % rows.len()) as u64 + 1);
        }
        self.ask(Request::Seek { from, backward }, move |response| {
            if let Response::Match(row, ordinal) = response {
                go(row, ordinal);
            }
        });
    }

    pub fn change_filters(self, change: impl FnOnce(&mut Vec<Filter>)) {
        self.search.filters.update(change);
        self.search.current.set(None);
        self.log.revealed.set(Vec::new());
        self.apply_filters();
    }

    pub fn toggle_only_new(self) {
        self.search.only_new.update(|only| *only = !*only);
        self.focus.pane.set(Pane::Log);
        self.change_filters(|_| {});
    }

    pub fn toggle_raw(self) {
        self.log.is_raw.update(|is_raw| *is_raw = !*is_raw);
        self.log.generation.update(|generation| *generation += 1);
        self.search.current.set(None);
        self.apply_filters();
    }

    /// Filters the log as the state says, and then searches what is left.
    pub(super) fn apply_filters(self) {
        let search = self.search;
        search.filter_fault.set(None);
        self.log.peeked.set(None);
        if self.is_digest() {
            return self.run_search(Then::Stay);
        }
        // The search under way counts rows that the new filters may hide, so its answers are dropped.
        count_up(search.searches);
        search.found.set(None);
        let number = count_up(search.filterings);
        let request = untrack(|| Request::Filter {
            filters: search.filters.get(),
            context: search.context.get(),
            only_new: search.only_new.get(),
            view: self.log.view(),
        });
        self.ask(request, move |response| {
            match response {
                _ if search.filterings.get_value() != number => return,
                Response::Hidden(hidden) => search.hidden.set(hidden),
                Response::Failed(why) => search.filter_fault.set(Some(why)),
                _ => return,
            }
            self.run_search(Then::Stay);
        });
    }

    fn run_search(self, then: Then) {
        let (search, number) = (self.search, count_up(self.search.searches));
        let from = search.current.get_untracked().map_or(self.log.top_row.get_value(), |(row, _)| row);
        search.found.set(None);
        if then == Then::GoThere {
            search.current.set(None);
        }
        if self.search_script(then) {
            return;
        }
        if self.is_digest() {
            self.search_digest(then);
        }
        let request = untrack(|| Request::Search { sought: search.sought(), from, view: self.log.view() });
        self.ask(request, move |response| match response {
            _ if search.searches.get_value() != number => {}
            Response::Found(found) => self.take_matches(found, then),
            Response::Failed(why) => search.found.set(Some(Err(why))),
            _ => {}
        });
        // This comes after the request, so that the rows come back marked for this search.
        self.log.generation.update(|generation| *generation += 1);
    }

    fn take_matches(self, found: Found, then: Then) {
        let current = self.search.current.get_untracked();
        // The row of the first match is known early, but its number only when the search ends.
        if let Some((row, ordinal)) = found.first.filter(|first| current.is_none_or(|current| current.0 == first.0)) {
            self.search.current.set(Some((row, ordinal)));
            if current.is_none() && then == Then::GoThere {
                let is_in_script =
                    self.build.read_untracked().is_recipe() && self.focus.pane.get_untracked() == Pane::Details;
                *self.search.has_left_script.write_value() |= is_in_script;
                self.go_to_row(row);
            }
        }
        self.search.found.set(Some(Ok(found)));
    }

    /// Searches the script, if that is on screen. Returns false if nothing matches, so that the source is searched
    /// instead.
    fn search_script(self, then: Then) -> bool {
        let (build, sought) = (self.build.read_untracked(), untrack(|| self.search.sought()));
        let applies = build.is_recipe()
            && self.focus.pane.get_untracked() == Pane::Details
            && !sought.is_regex
            && !sought.text.is_empty();
        let has_match =
            |line: &ScriptLine| line.texts(&build).iter().any(|text| !self.search.literal_matches(text).is_empty());
        let steps: Vec<usize> =
            applies.then(|| script(&build)).into_iter().flatten().filter(has_match).map(|line| line.step).collect();
        let count = steps.len() as u64;
        drop(build);
        self.search.steps.set_value(steps);
        if count > 0 {
            self.search.found.set(Some(Ok(Found { count, is_complete: true, ..Found::default() })));
            match then {
                Then::GoThere => self.go_to_found_step(0),
                Then::Stay => self.search.current.update(|current| _ = current.get_or_insert((0, 1))),
            }
        }
        count > 0
    }

    fn go_to_found_step(self, at: usize) {
        let step = self.search.steps.read_value()[at];
        self.search.current.set(Some((self.build.read_untracked().steps[step].first.row, at as u64 + 1)));
        self.focus.shows_tree.set(false);
        self.go_to_step(step);
    }

    fn search_digest(self, then: Then) {
        let (sought, rows) = (untrack(|| self.search.sought()), self.digest_matches());
        if sought.text.is_empty() {
            return;
        }
        if sought.is_regex {
            return self.search.found.set(Some(Err("regular expressions need the full log".into())));
        }
        let first = rows.first().map(|&row| (row, 1));
        self.take_matches(Found { count: rows.len() as u64, is_complete: true, first, ..Found::default() }, then);
    }

    fn digest_matches(self) -> Vec<u64> {
        let linked = self.digest();
        let rows = linked.iter().flat_map(|digest| digest.texts());
        rows.filter(|row| !self.search.literal_matches(&row.text).is_empty()).map(|row| row.place.row).collect()
    }
}

fn count_up(counter: StoredValue<u32>) -> u32 {
    counter.update_value(|number| *number += 1);
    counter.get_value()
}
