//! The log on screen: its rows, what is folded, and the selection.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::Place;
use whyred_parser::internal::{DigestRow, Fold, ShownRow, Span, words};

use super::{Pane, Session};
use crate::page::browser;
use crate::page::logic::address::Position;
use crate::page::logic::slots::{self, Reason, Slots};
use crate::protocol::{Request, Response};

/// Rows that have scrolled away are dropped once there are this many.
const MOST_ROWS: usize = 3000;
/// The clipboard takes a string, and that has a limit.
const LONGEST_COPY: f64 = 400e6;

#[derive(Clone, Copy, Default)]
pub struct LogState {
    /// Each with the edition that it was fetched in.
    pub rows: RwSignal<HashMap<u64, (u32, Arc<ShownRow>)>>,
    /// Counts up when rows would look different: a new search, or the raw text.
    pub edition: RwSignal<u32>,
    pub is_fetching: RwSignal<bool>,
    pub raw: RwSignal<bool>,
    /// Some row has had a time stamp.
    pub has_times: RwSignal<bool>,
    pub folded: RwSignal<BTreeSet<usize>>,
    /// Rows that are shown whatever a filter or a stack trace's fold says, sorted.
    revealed: RwSignal<Vec<Range<u64>>>,
    /// Where the selection began, and where it ends.
    pub selection: RwSignal<Option<(Place, Place)>>,
    /// A row to scroll to.
    pub target: RwSignal<Option<(u64, Align)>>,
    pub top_row: StoredValue<u64>,
    /// The step at the top of the screen.
    pub top_step: RwSignal<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Top,
    Middle,
    /// Scroll no further than needed.
    Nearest,
}

impl Session {
    pub fn slots(self) -> Slots {
        let (build, revealed) = (self.build.read(), self.log.revealed.read());
        let folds = build.folds.iter().filter(|_| !self.log.raw.get());
        let folds = folds.map(|fold| (rows_of_fold(fold), if fold.redrawn { Reason::Redrawn } else { Reason::Frames }));
        let filtered = self.search.hidden.read();
        let mut stretches = Vec::new();
        for (rows, reason) in folds.chain(filtered.iter().map(|rows| (rows.clone(), Reason::Filtered))) {
            stretches.extend(slots::subtract(rows, revealed.iter()).into_iter().map(|rows| (rows, reason)));
        }
        for &step in self.log.folded.read().iter() {
            // A step's first row stays, as its handle.
            let first = build.steps.get(step).map_or(0, |step| step.first.row);
            stretches.extend(
                slots::rows_of(&build, step)
                    .into_iter()
                    .map(|rows| (rows.start.max(first + 1)..rows.end, Reason::Step(step))),
            );
        }
        Slots::new(build.source.rows, stretches)
    }

    /// Asks for those of `wanted` that are missing or out of date, unless an answer is still awaited.
    pub fn fetch_rows(self, wanted: &[u64]) {
        let (log, edition) = (self.log, self.log.edition.get());
        let missing: Vec<u64> = wanted
            .iter()
            .copied()
            .filter(|row| log.rows.read_untracked().get(row).is_none_or(|known| known.0 != edition))
            .collect();
        if log.is_fetching.get() || missing.is_empty() {
            return;
        }
        if self.is_digest() {
            return self.keep_rows(missing.iter().filter_map(|&row| self.digest_row(row)).collect(), edition, wanted);
        }
        let ranges = missing.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u64).collect();
        let keep = wanted.to_vec();
        log.is_fetching.set(true);
        self.ask(Request::Rows { ranges, raw: log.raw.get_untracked() }, move |response| match response {
            Response::Rows(rows) if !rows.is_empty() => {
                self.keep_rows(rows, edition, &keep);
                log.is_fetching.set(false);
            }
            Response::Failed(why) => self.lose(&why),
            _ => self.lose("the file has changed on disk"),
        });
    }

    /// Where there are too many, only these and those in `wanted` stay.
    pub(super) fn keep_rows(self, rows: Vec<ShownRow>, edition: u32, wanted: &[u64]) {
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
            known.extend(rows.into_iter().map(|row| (row.place.row, (edition, Arc::new(row)))));
        });
    }

    /// A gap has line 0.
    fn digest_row(self, row: u64) -> Option<ShownRow> {
        let (place, text) = match self.digest.read_value().as_ref()?.rows.get(row as usize)? {
            DigestRow::Text(row) => (row.place, row.text.clone()),
            DigestRow::Gap(0) => (Place { row, ..Place::default() }, "Part of the line is not in this link".into()),
            DigestRow::Gap(lines) => {
                (Place { row, ..Place::default() }, format!("{} not in this link", words::count(*lines, "line")))
            }
        };
        let spans = self.search.mark_literally(vec![Span { text, ..Span::default() }]);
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
        let in_fold = build.folds.iter().map(rows_of_fold).find(|rows| rows.contains(&row));
        let filtered = self.search.hidden.read_untracked().iter().any(|rows| rows.contains(&row));
        drop(build);
        in_fold.or(filtered.then_some(row..row + 1)).into_iter().for_each(|rows| self.reveal(rows));
        self.log.target.set(Some((row, align)));
    }

    /// Like [`Self::show_row`], and the tree and the panes follow.
    pub fn go_to_row(self, row: u64) {
        self.pane.set(Pane::Log);
        self.shows_tree.set(false);
        self.show_row(row, Align::Middle);
        let step = self.build.read_untracked().step_at(row.into());
        step.into_iter().for_each(|step| self.reveal_step(step));
    }

    pub fn reveal(self, rows: Range<u64>) {
        self.log
            .revealed
            .update(|revealed| revealed.insert(revealed.partition_point(|known| known.start < rows.start), rows));
    }

    pub(super) fn conceal_again(self) {
        self.log.revealed.set(Vec::new());
    }

    pub fn toggle_raw(self) {
        self.log.raw.update(|raw| *raw = !*raw);
        self.log.edition.update(|edition| *edition += 1);
    }

    /// Selects from `first` to `last`, and goes there. A position without a column means its whole line.
    pub fn go_to_lines(self, first: Position, last: Position, publishes: bool) {
        self.locate(first, move |from| {
            self.locate(if last.1 == 0 { (last.0, u64::MAX) } else { last }, move |to| {
                if from.line != first.0 {
                    self.app.say(format!("There is no line {} here; this is the nearest.", words::number(first.0)));
                }
                self.log.selection.set(Some((from, to)));
                self.show_row(to.row, Align::Middle);
                self.go_to_row(from.row);
                if publishes {
                    self.publish_selection(true);
                }
            });
        });
    }

    fn locate(self, (line, column): Position, then: impl Fn(Place) + 'static) {
        let in_digest = self.digest.read_value().as_ref().map(|digest| {
            let places = || digest.texts().map(|row| row.place);
            places()
                .take_while(|place| (place.line, place.column) <= (line, column))
                .last()
                .filter(|place| place.line == line)
                .or(places().find(|place| place.line >= line))
        });
        match in_digest {
            Some(place) => place.into_iter().for_each(then),
            None => self.ask(Request::Locate { line, column }, move |response| match response {
                Response::Place(Some(place)) => then(place),
                Response::Failed(why) => self.lose(&why),
                _ => {}
            }),
        }
    }

    /// Selects the row at `place`, or with `extends` all from the selection's start to it.
    pub fn select(self, place: Place, extends: bool) {
        let start = self.log.selection.get_untracked().filter(|_| extends).map_or(place, |(start, _)| start);
        self.log.selection.set(Some((start, place)));
    }

    /// The first and last row of the selection.
    pub fn selected_places(self) -> Option<(Place, Place)> {
        self.log.selection.get_untracked().map(|(a, b)| (a.min(b), a.max(b)))
    }

    pub(super) fn selected_positions(self) -> Option<(Position, Position)> {
        self.selected_places().map(|(first, last)| ((first.line, first.column), (last.line, last.column)))
    }

    /// Copies the selected rows, on screen or not.
    pub fn copy_selection(self) {
        let Some((first, last)) = self.selected_places() else { return };
        let ranges = untrack(|| self.slots()).kept(first.row..last.row + 1);
        let said = format!("Copied {}.", words::count(ranges.iter().map(|rows| rows.end - rows.start).sum(), "line"));
        if let Some(digest) = self.digest.read_value().as_ref() {
            let rows = digest.texts().filter(|row| (first.row..=last.row).contains(&row.place.row));
            return self.app.copy(rows.map(|row| format!("{}\n", row.text)).collect(), said);
        }
        self.with_text(ranges, move |blob| {
            let said = said.clone();
            if blob.size() > LONGEST_COPY {
                return browser::save("selection.log", &blob);
            }
            spawn_local(async move {
                browser::text_of(&blob).await.into_iter().zip([said]).for_each(|(text, said)| self.app.copy(text, said))
            });
        });
    }

    pub fn save_step(self, step: usize) {
        let build = self.build.read_untracked();
        let title = build.steps.get(step).map_or("step", |step| step.title());
        let name: String = title.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        self.with_text(slots::rows_of(&build, step), move |blob| {
            browser::save(&format!("{}.log", name.trim_matches('-')), &blob)
        });
    }

    fn with_text(self, ranges: Vec<Range<u64>>, then: impl Fn(web_sys::Blob) + 'static) {
        self.ask_with(Request::Text { ranges }, &[], move |response, blob| match (response, blob) {
            (Response::Failed(why), _) => self.lose(&why),
            (_, blob) => blob.into_iter().for_each(&then),
        });
    }
}

fn rows_of_fold(fold: &Fold) -> Range<u64> {
    fold.rows.start.0..fold.rows.end.0
}
