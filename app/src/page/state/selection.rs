//! The selected lines, and the text that is copied or saved from the log.

use std::ops::Range;

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::Place;
use whyred_parser::internal::{LineSpan, Position, words};

use super::{Align, Session};
use crate::page::browser;
use crate::page::logic::slots;
use crate::protocol::{Request, Response};

/// The most bytes that are copied. The clipboard takes a string, whose length is limited, so more is saved as a file.
const LONGEST_COPY: f64 = 400e6;

impl Session {
    /// Selects `lines`, and goes there. If `is_step` is set, Back returns to the place before.
    pub fn go_to_lines(self, lines: LineSpan, is_step: bool) {
        self.select_lines(lines, move |from, to| {
            self.publish_selection(is_step);
            self.show_row(to.row, Align::Middle);
            self.go_to_row(from.row);
        });
    }

    /// Selects from `first` to `last`, and tells `then` their rows. A position without a column means its whole line.
    pub fn select_lines(self, [first, last]: LineSpan, then: impl Fn(Place, Place) + Copy + 'static) {
        let last = if last.1 == 0 { (last.0, u64::MAX) } else { last };
        let select = move |from: Place, to: Place| {
            self.log.selection.set(Some((from, to)));
            then(from, to);
        };
        let line = words::number(first.0);
        let in_digest =
            self.digest().map(|digest| digest.texts_in([first, last]).map(|row| row.place).collect::<Vec<_>>());
        match in_digest.as_deref() {
            Some([]) => self.app.say(format!("Line {line} is not in this link.")),
            Some(places) => select(places[0], places[places.len() - 1]),
            None => self.locate(first, move |from| {
                if from.line != first.0 {
                    self.app.say(format!("There is no line {line}; the log ends here."));
                }
                self.locate(last, move |to| select(from, to));
            }),
        }
    }

    /// Selects the row at `place`. If `extends` is set, it selects all rows from the selection's start to that row.
    pub fn select(self, place: Place, extends: bool) {
        let start = self.log.selection.get_untracked().filter(|_| extends).map_or(place, |(start, _)| start);
        self.log.selection.set(Some((start, place)));
    }

    /// If `is_step` is set, Back returns to the selection.
    pub fn clear_selection(self, is_step: bool) {
        self.log.selection.set(None);
        self.publish_selection(is_step);
    }

    /// The first and last row of the selection.
    pub fn selected_places(self) -> Option<(Place, Place)> {
        self.log.selection.get_untracked().map(|(a, b)| (a.min(b), a.max(b)))
    }

    /// How many lines copying the selection gives.
    pub fn selected_lines(self) -> u64 {
        self.log.selection.track();
        let (Some((first, last)), rows) = (self.selected_places(), self.selected_rows()) else { return 0 };
        match self.digest().as_deref() {
            Some(digest) => digest.texts().filter(|row| (first..=last).contains(&row.place)).count() as u64,
            None if self.log.is_raw.get() && rows == [Range { start: first.row, end: last.row + 1 }] => {
                last.line - first.line + 1
            }
            None => slots::count_lines(&rows, &self.build.read().folds),
        }
    }

    /// Copies the selected rows, on screen or not.
    pub fn copy_selection(self) {
        let Some((first, last)) = self.selected_places() else { return };
        let said = format!("Copied {}.", words::count(untrack(|| self.selected_lines()), "line"));
        if let Some(digest) = self.digest().as_deref() {
            let rows = digest.texts().filter(|row| (first..=last).contains(&row.place));
            return self.app.copy(rows.map(|row| format!("{}\n", row.text)).collect(), said);
        }
        self.with_text(untrack(|| self.selected_rows()), move |blob| {
            let said = said.clone();
            if blob.size() > LONGEST_COPY {
                return browser::save("selection.log", &blob);
            }
            spawn_local(async move {
                match browser::text_of(&blob).await {
                    Ok(text) => self.app.copy(text, said),
                    Err(why) => self.app.say(format!("Cannot copy: {why}")),
                }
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

    /// Those rows of the selection, if a filter hides others.
    pub fn filtered_selection(self) -> Option<Vec<Range<u64>>> {
        Some(self.selected_rows()).filter(|rows| !rows.is_empty() && !self.search.hidden.read().is_empty())
    }

    /// The rows of the selection that no filter or redraw hides. Those in a fold count, since they are only tucked away.
    fn selected_rows(self) -> Vec<Range<u64>> {
        let Some((first, last)) = self.selected_places() else { return Vec::new() };
        let mut dropped: Vec<Range<u64>> = self.dropped_rows().into_iter().map(|(rows, _)| rows).collect();
        dropped.sort_by_key(|rows| rows.start);
        slots::subtract(first.row..last.row + 1, dropped.iter())
    }

    fn locate(self, (line, column): Position, then: impl Fn(Place) + 'static) {
        self.ask(Request::Locate { line, column }, move |response| match response {
            Response::Place(Some(place)) => then(place),
            Response::Failed(why) => self.report_unreadable(&why),
            _ => {}
        });
    }

    pub(super) fn with_text(self, ranges: Vec<Range<u64>>, then: impl Fn(web_sys::Blob) + 'static) {
        let request = Request::Text { ranges, view: untrack(|| self.log.view()) };
        self.ask_with(request, &[], move |response, blob| match (response, blob) {
            (Response::Failed(why), _) => self.report_unreadable(&why),
            (_, Some(blob)) => then(blob),
            _ => {}
        });
    }
}
