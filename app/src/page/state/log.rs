//! The log on screen: its rows, and what is folded.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whyred_parser::Place;
use whyred_parser::internal::{DigestRow, Fold, FoldKind, ShownRow, View, words};

use super::{Pane, Session};
use crate::page::logic::slots::{self, Reason, Slots};
use crate::protocol::{Request, Response};

/// Rows that have scrolled away are dropped once there are this many.
const MOST_ROWS: usize = 3000;

#[derive(Clone, Copy, Default)]
pub struct LogState {
    /// The fetched rows by index, each with the value that `generation` had when it was fetched.
    pub rows: RwSignal<HashMap<u64, (u32, Arc<ShownRow>)>>,
    /// This is incremented whenever fetched rows go out of date, as after a new search or a switch to the raw text.
    pub generation: RwSignal<u32>,
    pub is_fetching: RwSignal<bool>,
    pub is_raw: RwSignal<bool>,
    /// Whether any fetched row has had a time stamp.
    pub has_times: RwSignal<bool>,
    pub folded: RwSignal<BTreeSet<usize>>,
    /// The reader has unfolded these rows, so they are shown whatever a filter or a fold says. They are sorted.
    pub revealed: RwSignal<Vec<Range<u64>>>,
    /// The log has gone to this row although a filter hides it. It shows until the log goes elsewhere, and is not copied.
    pub peeked: RwSignal<Option<u64>>,
    /// Where the selection began, and where it ends.
    pub selection: RwSignal<Option<(Place, Place)>>,
    /// A row to scroll to.
    pub target: RwSignal<Option<(u64, Align)>>,
    /// The last such row. It keeps its place on screen, however rows wrap, until the reader scrolls or unfolds.
    pub anchor: StoredValue<Option<(u64, Align)>>,
    /// The first row on screen, and the last.
    pub top_row: StoredValue<u64>,
    pub bottom_row: StoredValue<u64>,
    /// This is the selected step while any of it is on screen, and otherwise the step at the top of the screen.
    pub top_step: RwSignal<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Align {
    Top,
    Middle,
    /// Scroll no further than needed.
    Nearest,
}

impl LogState {
    /// Whether `row` is on screen, or is about to be.
    pub fn shows(self, row: u64) -> bool {
        let is_sought = self.target.get_untracked().or(self.anchor.get_value()).is_some_and(|it| it.0 == row);
        is_sought || (self.top_row.get_value()..=self.bottom_row.get_value()).contains(&row)
    }

    /// Whether `row` has yet to be fetched for this `generation`.
    pub fn lacks(self, row: u64, generation: u32) -> bool {
        self.rows.read_untracked().get(&row).is_none_or(|known| known.0 != generation)
    }

    pub fn view(self) -> View {
        if self.is_raw.get() { View::Raw } else { View::Drawn }
    }
}

impl Session {
    pub fn slots(self) -> Slots {
        let peeked = self.log.peeked.get().map(|row| row..row + 1);
        let mut stretches = Vec::new();
        for (rows, reason) in self.dropped_rows() {
            stretches.extend(slots::subtract(rows, peeked.iter()).into_iter().map(|rows| (rows, reason)));
        }
        // Nothing is folded while a filter picks rows, so that every picked row is shown.
        if !self.search.picks_rows() {
            stretches.extend(self.folded_rows());
        }
        Slots::new(self.build.read().source.rows, stretches)
    }

    /// Gives the rows that are neither shown nor copied, since a filter hides them or a terminal drew over them.
    pub(super) fn dropped_rows(self) -> Vec<(Range<u64>, Reason)> {
        let redrawn = self.folds_of(FoldKind::Redrawn).into_iter().map(|rows| (rows, Reason::Redrawn));
        let filtered = self.search.hidden.get().into_iter().map(|rows| (rows, Reason::Filtered));
        self.unless_revealed(redrawn.chain(filtered))
    }

    fn folded_rows(self) -> Vec<(Range<u64>, Reason)> {
        let frames = self.folds_of(FoldKind::Frames).into_iter().map(|rows| (rows, Reason::Frames));
        let commands = self.folds_of(FoldKind::Command).into_iter().map(|rows| (rows, Reason::Command));
        let (mut stretches, build) = (self.unless_revealed(frames.chain(commands)), self.build.read());
        for &step in self.log.folded.read().iter() {
            // A folded step's first row stays visible, so that the step can be unfolded from it.
            let first = build.steps.get(step).map_or(0, |step| step.first.row);
            let below = slots::rows_of(&build, step).into_iter().map(|rows| rows.start.max(first + 1)..rows.end);
            stretches.extend(below.map(|rows| (rows, Reason::Step(step))));
        }
        stretches
    }

    /// Gives the rows of each fold of this kind. The raw text has no folds.
    fn folds_of(self, kind: FoldKind) -> Vec<Range<u64>> {
        let is_raw = self.log.is_raw.get();
        self.build.read().folds.iter().filter(|fold| fold.kind == kind && !is_raw).map(rows_of_fold).collect()
    }

    fn unless_revealed(self, hidden: impl Iterator<Item = (Range<u64>, Reason)>) -> Vec<(Range<u64>, Reason)> {
        let revealed = self.log.revealed.read();
        let rest = |(rows, reason)| slots::subtract(rows, revealed.iter()).into_iter().map(move |rows| (rows, reason));
        hidden.flat_map(rest).collect()
    }

    /// Fetches the rows in `wanted` that are missing or out of date, unless an earlier fetch is still under way.
    pub fn fetch_rows(self, wanted: &[u64]) {
        let (log, generation) = (self.log, self.log.generation.get());
        let missing: Vec<u64> = wanted.iter().copied().filter(|&row| log.lacks(row, generation)).collect();
        if log.is_fetching.get() || missing.is_empty() {
            return;
        }
        if self.is_digest() {
            let rows = missing.iter().filter_map(|&row| self.digest_row(row)).collect();
            return self.keep_rows(rows, generation, wanted);
        }
        let ranges = missing.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u64).collect();
        let keep = wanted.to_vec();
        log.is_fetching.set(true);
        self.ask(Request::Rows { ranges, view: untrack(|| log.view()) }, move |response| match response {
            Response::Rows(rows) if !rows.is_empty() => {
                self.keep_rows(rows, generation, &keep);
                log.is_fetching.set(false);
            }
            Response::Failed(why) => self.report_unreadable(&why),
            _ => self.report_unreadable("the file has changed on disk"),
        });
    }

    /// Adds `rows` to the cache. If the cache is too full, it first drops every row that is not in `wanted`.
    pub(super) fn keep_rows(self, rows: Vec<ShownRow>, generation: u32, wanted: &[u64]) {
        if rows.is_empty() {
            return;
        }
        if !self.log.has_times.get_untracked() && rows.iter().any(|row| row.time.is_some()) {
            self.log.has_times.set(true);
        }
        self.log.rows.update(|known| {
            if known.len() > MOST_ROWS {
                known.retain(|row, _| wanted.binary_search(row).is_ok());
            }
            known.extend(rows.into_iter().map(|row| (row.place.row, (generation, Arc::new(row)))));
        });
    }

    /// Makes a row to show from a link's digest. A row that stands for a gap has the line number 0.
    fn digest_row(self, row: u64) -> Option<ShownRow> {
        let (place, text) = match self.digest().as_deref()?.rows.get(row as usize)? {
            DigestRow::Text(row) => (row.place, row.text.clone()),
            DigestRow::Gap(0) => (Place { row, ..Place::default() }, "Part of the line is not in this link".into()),
            DigestRow::Gap(lines) => {
                (Place { row, ..Place::default() }, format!("{} not in this link", words::count(*lines, "line")))
            }
        };
        let spans = self.search.mark_literally(&text);
        Some(ShownRow { place, spans, ..ShownRow::default() })
    }

    /// Unfolds whatever hides `row`, and scrolls to it.
    pub fn show_row(self, row: u64, align: Align) {
        let build = self.build.read_untracked();
        let path = build.step_at(row.into()).map(|step| build.path(step)).unwrap_or_default();
        let hides = |step: &usize| path.contains(step) && build.steps[*step].first.row != row;
        if self.log.folded.read_untracked().iter().any(hides) {
            self.log.folded.update(|folded| folded.retain(|step| !hides(step)));
        }
        let folds = build.folds.iter().filter(|fold| fold.kind != FoldKind::Line);
        let in_fold = folds.map(rows_of_fold).find(|rows| rows.contains(&row));
        let hidden = self.search.hidden.read_untracked();
        let is_filtered = hidden.iter().any(|rows| rows.contains(&row));
        let in_fold = in_fold.map(|rows| slots::subtract(rows, hidden.iter())).unwrap_or_default();
        drop((build, hidden));
        for rows in in_fold {
            self.reveal(rows);
        }
        let peeked = is_filtered.then_some(row);
        self.log.peeked.maybe_update(|known| std::mem::replace(known, peeked) != peeked);
        self.log.target.set(Some((row, align)));
    }

    /// Does what [`Self::show_row`] does, and also shows the log's pane and selects the row's step in the tree.
    pub fn go_to_row(self, row: u64) {
        self.focus.pane.set(Pane::Log);
        self.focus.shows_tree.set(false);
        self.show_row(row, Align::Middle);
        let step = self.build.read_untracked().step_at(row.into());
        step.into_iter().for_each(|step| self.reveal_step(step));
    }

    pub fn reveal(self, rows: Range<u64>) {
        self.log
            .revealed
            .update(|revealed| revealed.insert(revealed.partition_point(|known| known.start < rows.start), rows));
    }
}

fn rows_of_fold(fold: &Fold) -> Range<u64> {
    fold.rows.start.0..fold.rows.end.0
}
