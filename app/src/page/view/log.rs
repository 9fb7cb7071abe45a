//! The state of the log's pane: where it is scrolled to, which rows it needs, and how tall they are.

use std::collections::HashMap;
use std::ops::Range;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use whyred_parser::internal::ShownRow;
use whyred_parser::{Place, Silence};

use super::scroller::Scroller;
use crate::page::logic::slots::{Slot, Slots};
use crate::page::state::{Align, Pane, Session};

pub const LINE_HEIGHT: f64 = 20.0;
/// This is the width of the monospaced font at its size in `log.css`.
const CHARACTER_WIDTH: f64 = 7.5;
/// How many slots are fetched beyond each edge of the screen.
const AHEAD: u64 = 80;

#[derive(Clone, Copy)]
pub struct Log {
    pub session: Session,
    pub slots: Memo<Slots>,
    pub scroller: Scroller,
    pub wraps: Memo<bool>,
    /// These rows wrap whatever the setting, so that they can be read without scrolling sideways.
    whole_rows: Memo<Vec<u64>>,
    /// The lines that each wrapped row took when it was drawn.
    measured: RwSignal<HashMap<u64, f64>>,
    /// Whether the current match's mark has yet to be scrolled into view. It may lie deep within a tall row.
    seeks_mark: StoredValue<bool>,
}

/// The row of the current finding and that of the current match.
fn whole_rows(session: Session) -> Vec<u64> {
    let build = session.build.read();
    let anchor = build.findings.get(session.focus.finding.get()).filter(|_| !build.is_document());
    anchor.map(|it| it.anchor.row).into_iter().chain(session.search.current.get().map(|(row, _)| row)).collect()
}

/// How long nothing was printed before `row`, if that is worth a line of its own.
pub fn silence_before(row: &ShownRow) -> Option<u64> {
    row.gap.filter(|&gap| gap >= Silence::SHORTEST_MS).map(|gap| gap as u64)
}

impl Log {
    pub fn new(session: Session) -> Self {
        let slots = Memo::new(move |_| session.slots());
        let log = Self {
            session,
            slots,
            scroller: Scroller::new(Signal::derive(move || slots.read().total()), LINE_HEIGHT),
            wraps: Memo::new(move |_| session.app.settings.read().wraps()),
            whole_rows: Memo::new(move |_| whole_rows(session)),
            measured: RwSignal::default(),
            seeks_mark: StoredValue::new(false),
        };
        log.scroller.lines_of.set(Some(Callback::new(move |slot| log.lines_of(slot))));
        log.follow_target();
        log.report_place();
        log.fetch_ahead();
        log
    }

    /// Whether `row` wraps. A very long command line keeps to one line until it is selected.
    pub fn is_wrapped(self, row: &ShownRow) -> bool {
        let is_selected = || self.session.log.selection.get() == Some((row.place, row.place));
        self.whole_rows.read().contains(&row.place.row)
            || if row.is_long_command { is_selected() } else { self.wraps.get() }
    }

    pub fn go_to(self, row: u64, align: Align) {
        let slot = self.slots.read().of(row);
        match align {
            Align::Top => self.scroller.scroll_to(slot as f64),
            Align::Middle => self.scroller.scroll_to(self.scroller.top_for(slot, (self.scroller.page() / 3.0).floor())),
            Align::Nearest => self.scroller.show(slot),
        }
        self.session.log.top_row.set_value(self.slots.read().at(self.scroller.top.get() as u64).row());
    }

    pub fn place_of(self, row: u64) -> Option<Place> {
        self.session.log.rows.read_untracked().get(&row).map(|known| known.1.place).filter(|place| place.line > 0)
    }

    /// Scrolls to the row that the session asks for, and holds it there. Once the reader has scrolled, it keeps the same
    /// row at the top instead.
    fn follow_target(self) {
        let (Self { session, slots, scroller, .. }, state) = (self, self.session.log);
        let is_visible = Memo::new(move |_| scroller.page() > 0.0 && session.focus.pane.get() == Pane::Log);
        scroller.on_move.set_value(Some(Callback::new(move |()| state.anchor.set_value(None))));
        // The heights of rows become known as they arrive, and change with the pane, so the anchor is placed again.
        Effect::new(move || {
            state.rows.track();
            slots.track();
            self.measured.track();
            self.wraps.track();
            scroller.size.track();
            let target = state.target.get().filter(|_| is_visible.get());
            untrack(|| match target.or(state.anchor.get_value()) {
                Some((row, align)) => {
                    self.go_to(row, align);
                    state.anchor.set_value(Some((row, align)));
                    if target.is_some() {
                        state.target.update_untracked(|asked| *asked = None);
                        self.seeks_mark.set_value(session.search.current.get().is_some_and(|current| current.0 == row));
                        self.scroll_to_left_edge();
                        request_animation_frame(move || self.measure());
                    }
                }
                None if scroller.is_held_at_end() => {}
                None => {
                    let (top, top_row) = (scroller.top.get() as u64, state.top_row.get_value());
                    let slot = slots.read().of(top_row);
                    if slot != top && slots.read().at(top).row() != top_row {
                        scroller.scroll_to(slot as f64);
                    }
                }
            });
        });
    }

    fn scroll_to_left_edge(self) {
        let viewport = self.scroller.node.get().and_then(|node| node.first_element_child());
        viewport.inspect(|viewport| viewport.set_scroll_left(0));
    }

    /// Tells the session which row is at the top, and which step is in view.
    fn report_place(self) {
        let (Self { session, slots, scroller, .. }, state) = (self, self.session.log);
        Effect::new(move || {
            let (top, slots) = (scroller.top.get(), slots.read_untracked());
            let row_at = |slot: f64| slots.at(slot as u64).row();
            state.top_row.set_value(row_at(top));
            let (first, last, build) = (row_at(top.round()), row_at(top + scroller.page()), session.build.read());
            state.bottom_row.set_value(last);
            let is_in_view =
                |&step: &usize| build.steps.get(step).is_some_and(|it| it.first.row < last && first <= it.last.row);
            let step = session.focus.step.get().filter(is_in_view).or(build.step_at(first.into()));
            state.top_step.maybe_update(|known| std::mem::replace(known, step) != step);
        });
    }

    /// Fetches the rows around the screen. It takes a stretch at a time, and only when missing rows come near, so that
    /// scrolling does not send a request for every row.
    fn fetch_ahead(self) {
        let state = self.session.log;
        Effect::new(move || {
            let (visible, slots, generation) = (self.scroller.visible(), self.slots.read(), state.generation.get());
            let around = |ahead: u64| {
                let range: Range<u64> = visible.start.saturating_sub(ahead)..slots.total().min(visible.end + ahead);
                range.filter_map(|slot| if let Slot::Row(row) = slots.at(slot) { Some(row) } else { None })
            };
            state.is_fetching.track();
            if around(AHEAD / 3).any(|row| state.lacks(row, generation)) {
                self.session.fetch_rows(&around(AHEAD).collect::<Vec<_>>());
            }
        });
    }

    /// How many lines a slot takes. For a wrapped row that has not been drawn yet, this is a guess.
    fn lines_of(self, slot: u64) -> f64 {
        let Slot::Row(row) = self.slots.read().at(slot) else { return 1.0 };
        let rows = self.session.log.rows.read();
        let Some((_, shown)) = rows.get(&row) else { return 1.0 };
        let above = if silence_before(shown).is_some() { 1.0 } else { 0.0 };
        if !self.is_wrapped(shown) {
            return above + 1.0;
        }
        let columns = (self.scroller.size.get().0 / CHARACTER_WIDTH - 10.0).max(10.0);
        let guess = || (shown.text().chars().count() as f64 / columns).ceil().max(1.0);
        above + self.measured.read().get(&row).copied().unwrap_or_else(guess)
    }

    /// Measures the rows again when a signal that `track_rows` reads has changed, or when their wrapping may have.
    pub fn measure_when(self, track_rows: impl Fn() + 'static) {
        Effect::new(move || {
            track_rows();
            self.wraps.track();
            self.whole_rows.track();
            self.scroller.size.track();
            self.session.log.selection.track();
            request_animation_frame(move || self.measure());
        });
    }

    fn measure(self) {
        let Some(node) = self.scroller.node.try_get_untracked().flatten() else { return };
        let Ok(wrapped) = node.query_selector_all(".row.wrapped") else { return };
        let lines_of = |at: u32| {
            let row: HtmlElement = wrapped.get(at)?.unchecked_into();
            let lines = Some(f64::from(row.offset_height()) / LINE_HEIGHT).filter(|&lines| lines >= 1.0)?;
            Some((row.get_attribute("data-row")?.parse::<u64>().ok()?, lines))
        };
        let drawn: Vec<(u64, f64)> = (0..wrapped.length()).filter_map(lines_of).collect();
        if drawn.iter().any(|(row, lines)| self.measured.read_untracked().get(row) != Some(lines)) {
            self.measured.update(|measured| measured.extend(drawn));
            // The new heights move the target, so the mark is sought a frame later, after the target is placed again.
            request_animation_frame(move || self.measure());
        } else if self.seeks_mark.get_value() {
            self.show_mark(&node);
        }
    }

    fn show_mark(self, log: &Element) {
        let Ok(Some(mark)) = log.query_selector(".row.match mark") else { return };
        self.seeks_mark.set_value(false);
        let (mark, area) = (mark.get_bounding_client_rect(), log.get_bounding_client_rect());
        if mark.top() + 2.0 * LINE_HEIGHT > area.bottom() {
            self.scroller.scroll_by(mark.top() - area.top() - area.height() / 3.0);
        }
    }
}
