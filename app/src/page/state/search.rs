//! The search and the filters.

use std::ops::Range;

use leptos::prelude::*;
use whyred_parser::internal::Span;

use super::Session;
use crate::protocol::{Filter, Found, Request, Response};

#[derive(Clone, Copy, Default)]
pub struct SearchState {
    pub query: RwSignal<String>,
    /// None while nothing is known of the current query.
    pub found: RwSignal<Option<Result<Found, String>>>,
    /// The match that the reader is on, and which it is, from 1.
    pub current: RwSignal<Option<(u64, u64)>>,
    pub filters: RwSignal<Vec<Filter>>,
    pub context: RwSignal<u64>,
    /// Rows that the baseline has too are hidden.
    pub only_new: RwSignal<bool>,
    /// What the filters hide, sorted.
    pub hidden: RwSignal<Vec<Range<u64>>>,
    pub filter_fault: RwSignal<Option<String>>,
}

impl SearchState {
    /// A digest has no worker, and so is searched for plain text only.
    pub(super) fn mark_literally(self, spans: Vec<Span>) -> Vec<Span> {
        let split = |span: Span| {
            let (mut pieces, mut at) = (Vec::new(), 0);
            for found in self.literal_matches(&span.text) {
                pieces.extend([(at..found.start, false), (found.clone(), true)]);
                at = found.end;
            }
            pieces.push((at..span.text.len(), false));
            pieces.into_iter().map(move |(range, found)| Span {
                text: span.text[range].into(),
                found,
                ..Span::default()
            })
        };
        spans.into_iter().flat_map(split).collect()
    }

    fn literal_matches(self, text: &str) -> Vec<Range<usize>> {
        let query = self.query.read_untracked();
        let text = if query.contains(char::is_uppercase) { text.into() } else { text.to_ascii_lowercase() };
        text.match_indices(query.as_str()).filter(|_| !query.is_empty()).map(|(at, _)| at..at + query.len()).collect()
    }
}

impl Session {
    pub fn search_for(self, query: String) {
        let search = self.search;
        let from = search.current.get_untracked().map_or(self.log.top_row.get_value(), |(row, _)| row);
        search.query.set(query.clone());
        search.found.set(None);
        search.current.set(None);
        if self.is_digest() {
            self.search_digest();
        }
        self.ask(Request::Search { query: query.clone(), from }, move |response| match response {
            _ if *search.query.read_untracked() != query => {}
            Response::Found(found) => self.hear_of(found),
            Response::Failed(why) => search.found.set(Some(Err(why))),
            _ => {}
        });
        // After the request, so that the rows come back marked for this query.
        self.log.edition.update(|edition| *edition += 1);
    }

    pub fn step_match(self, backward: bool) {
        let from = self.search.current.get_untracked().map_or(self.log.top_row.get_value(), |(row, _)| row);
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
        let search = self.search;
        search.filters.update(change);
        search.filter_fault.set(None);
        let (filters, context) = (search.filters.get_untracked(), search.context.get_untracked());
        let show = move |hidden| {
            search.hidden.set(hidden);
            self.conceal_again();
        };
        let only_new = search.only_new.get_untracked();
        if filters.is_empty() && !only_new {
            return show(Vec::new());
        }
        self.ask(Request::Filter { filters: filters.clone(), context, only_new }, move |response| match response {
            _ if *search.filters.read_untracked() != filters || search.only_new.get_untracked() != only_new => {}
            Response::Hidden(hidden) => show(hidden),
            Response::Failed(why) => search.filter_fault.set(Some(why)),
            _ => {}
        });
    }

    pub fn toggle_only_new(self) {
        self.search.only_new.update(|only| *only = !*only);
        self.pane.set(super::Pane::Log);
        self.change_filters(|_| {});
    }

    fn hear_of(self, found: Found) {
        let current = self.search.current.get_untracked();
        // The first match is known early, and which of them it is only at the end.
        if let Some((row, ordinal)) = found.first.filter(|first| current.is_none_or(|current| current.0 == first.0)) {
            self.search.current.set(Some((row, ordinal)));
            if current.is_none() {
                self.go_to_row(row);
            }
        }
        self.search.found.set(Some(Ok(found)));
    }

    fn search_digest(self) {
        let (query, rows) = (self.search.query.get_untracked(), self.digest_matches());
        if query.len() > 2 && query.starts_with('/') && query.ends_with('/') {
            self.search.found.set(Some(Err("regular expressions need the full log".into())));
        } else if !query.is_empty() {
            self.hear_of(Found {
                count: rows.len() as u64,
                is_complete: true,
                first: rows.first().map(|&row| (row, 1)),
                ..Found::default()
            });
        }
    }

    fn digest_matches(self) -> Vec<u64> {
        let linked = self.digest.read_value();
        let rows = linked.iter().flat_map(|digest| digest.texts());
        rows.filter(|row| !self.search.literal_matches(&row.text).is_empty()).map(|row| row.place.row).collect()
    }
}
