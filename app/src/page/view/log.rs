//! The log: a virtual list of the rows that the worker serves, with the keys and the pointer that move in it.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Interval;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, PointerEvent};
use whyred_parser::Place;
use whyred_parser::internal::{UserRule, words};

use super::icon::{self, icon_button};
use super::scroller::Scroller;
use super::{input, log_row, strip};
use crate::page::logic::slots::{Slot, Slots};
use crate::page::state::{Align, Dialog, Pane, Session};

const LINE_HEIGHT: f64 = 20.0;
/// Of the monospaced font at its size in `style.css`.
const CHARACTER_WIDTH: f64 = 7.5;
/// Slots fetched beyond each edge of the screen.
const AHEAD: u64 = 80;

#[derive(Clone, Copy)]
pub struct Log {
    pub session: Session,
    pub slots: Memo<Slots>,
    pub scroller: Scroller,
}

pub fn log(session: Session) -> impl IntoView {
    let slots = Memo::new(move |_| session.slots());
    let log =
        Log { session, slots, scroller: Scroller::new(Signal::derive(move || slots.read().total()), LINE_HEIGHT) };
    let wraps = Memo::new(move |_| session.app.settings.read().wraps());
    let digits =
        Memo::new(move |_| session.build.with(|build| build.source.lines.max(build.source.rows).max(100).ilog10() + 1));
    let lines_of = Callback::new(move |slot| log.lines_of(slot, digits.get()));
    Effect::new(move || log.scroller.lines_of.set(wraps.get().then_some(lines_of)));
    log.follow_state();
    log.listen_to_keys();

    let visible = Memo::new(move |_| {
        let (slots, rows) = (slots.read(), session.log.rows.read());
        let edition = |slot: Slot| (rows.get(&slot.row()).map(|known| known.0), slot);
        log.scroller.visible().map(|slot| edition(slots.at(slot))).collect::<Vec<_>>()
    });
    let rows = view! { <For each=move || visible.get() key=Clone::clone children=move |(_, slot)| log_row::slot(session, slot) /> };
    view! {
        {log.sticky_header()}
        <div class="text" class:wrap=move || wraps.get() style=("--digits", move || digits.get().to_string())>
            {log.selectable(log.scroller.view(rows, Some("Log text")).attr("id", "log").attr("tabindex", "-1"))}
            {strip::strip(log)}
            {log.selection_bar()}
        </div>
    }
}

impl Log {
    /// Fetches what is on screen, goes where the session asks, and stays on its row when folds change.
    fn follow_state(self) {
        let (Self { session, slots, scroller }, state) = (self, self.session.log);
        let is_visible = Memo::new(move |_| scroller.page() > 0.0 && session.pane.get() == Pane::Log);
        // While the rows around a target arrive, their heights become known, and it has to be placed again.
        let pinned = StoredValue::new(None::<((u64, Align), f64)>);
        Effect::new(move || {
            slots.track();
            state.rows.track();
            let again = pinned
                .get_value()
                .filter(|pinned| pinned.1 == scroller.top.get_untracked() && scroller.lines_of.read().is_some());
            let target = state.target.get().filter(|_| is_visible.get());
            untrack(|| match target.or(again.map(|pinned| pinned.0)) {
                Some((row, align)) => {
                    self.go_to(row, align);
                    pinned.set_value(Some(((row, align), scroller.top.get())));
                    state.target.update_untracked(|asked| *asked = asked.filter(|_| target.is_none()));
                }
                None => {
                    let slot = slots.read().of(state.top_row.get_value());
                    if slot != scroller.top.get() as u64
                        && slots.read().at(scroller.top.get() as u64).row() != state.top_row.get_value()
                    {
                        scroller.scroll_to(slot as f64);
                    }
                }
            });
        });
        Effect::new(move || {
            let row = slots.read_untracked().at(scroller.top.get().round() as u64).row();
            state.top_row.set_value(slots.read_untracked().at(scroller.top.get() as u64).row());
            let step = session.build.read().step_at(row.into());
            state.top_step.maybe_update(|top| std::mem::replace(top, step) != step);
        });
        Effect::new(move || {
            let (visible, slots) = (scroller.visible(), slots.read());
            let rows = |range: std::ops::Range<u64>| {
                range.filter_map(|slot| if let Slot::Row(row) = slots.at(slot) { Some(row) } else { None })
            };
            let around = |ahead: u64| {
                rows(visible.start.saturating_sub(ahead)..slots.total().min(visible.end + ahead)).collect::<Vec<_>>()
            };
            let edition = state.edition.get();
            // Fetching a stretch at a time, and only when the edge comes near, keeps scrolling from asking at every row.
            let is_near = around(AHEAD / 3)
                .iter()
                .any(|row| state.rows.read_untracked().get(row).is_none_or(|known| known.0 != edition));
            state.is_fetching.track();
            if is_near {
                session.fetch_rows(&around(AHEAD));
            }
        });
    }

    fn go_to(self, row: u64, align: Align) {
        let slot = self.slots.read().of(row);
        match align {
            Align::Top => self.scroller.scroll_to(slot as f64),
            Align::Middle => self.scroller.scroll_to(self.scroller.top_for(slot, (self.scroller.page() / 3.0).floor())),
            Align::Nearest => self.scroller.show(slot),
        }
        self.session.log.top_row.set_value(self.slots.read().at(self.scroller.top.get() as u64).row());
    }

    /// How many lines a wrapped slot takes. The layout does not depend on this, only the pace of scrolling.
    fn lines_of(self, slot: u64, digits: u32) -> f64 {
        let Slot::Row(row) = self.slots.read().at(slot) else { return 1.0 };
        let gutter = f64::from(digits)
            + 6.0
            + if self.session.log.has_times.get() && self.scroller.size.get().0 > 700.0 { 11.0 } else { 0.0 };
        let columns = (self.scroller.size.get().0 / CHARACTER_WIDTH - gutter).floor().max(10.0);
        let characters = |row: &whyred_parser::internal::ShownRow| {
            row.spans.iter().map(|span| span.text.chars().count()).sum::<usize>()
        };
        self.session
            .log
            .rows
            .read()
            .get(&row)
            .map_or(1.0, |known| (characters(&known.1) as f64 / columns).ceil().max(1.0))
    }

    fn place_of(self, row: u64) -> Option<Place> {
        self.session.log.rows.read_untracked().get(&row).map(|known| known.1.place).filter(|place| place.line > 0)
    }

    /// The keys of `less` work wherever the focus is; the arrows when nothing else wants them.
    fn listen_to_keys(self) {
        let listener = EventListener::new_with_options(
            &window(),
            "keydown",
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                let event: &KeyboardEvent = event.unchecked_ref();
                let is_free = !event.default_prevented()
                    && !input::is_typing(event)
                    && self.session.app.dialog.read_untracked().is_none();
                if is_free
                    && !event.alt_key()
                    && self.session.pane.get_untracked() == Pane::Log
                    && untrack(|| self.key(event))
                {
                    event.prevent_default();
                }
            },
        );
        StoredValue::new_local(listener);
    }

    fn key(self, event: &KeyboardEvent) -> bool {
        let (session, scroller) = (self.session, self.scroller);
        let on_control = event
            .target()
            .and_then(|target| target.dyn_into::<Element>().ok())
            .is_some_and(|it| it.matches("button, a, summary").unwrap_or(false));
        let page = scroller.size.get().1 - 2.0 * LINE_HEIGHT;
        match (event.key().as_str(), event.ctrl_key() || event.meta_key()) {
            ("a", true) => session.go_to_lines((1, 0), (u64::MAX, 0), false),
            ("g" | "Home", false) | ("Home", true) => session.show_row(0, Align::Top),
            ("G" | "End", false) | ("End", true) => {
                session.log.target.set(Some((session.build.read().source.rows.saturating_sub(1), Align::Nearest)))
            }
            (_, true) => return false,
            ("j" | "J" | "ArrowDown", _) => self.move_cursor(true, event.shift_key()),
            ("k" | "K" | "ArrowUp", _) => self.move_cursor(false, event.shift_key()),
            ("PageDown" | "f", _) => scroller.scroll_by(page),
            ("PageUp" | "b", _) => scroller.scroll_by(-page),
            (" ", _) if !on_control => scroller.scroll_by(if event.shift_key() { -page } else { page }),
            ("]" | "[", _) => self.skip_step(event.key() == "["),
            ("Enter", _) if !on_control => self.unfold_below_cursor(),
            ("Escape", _) => {
                session.log.selection.set(None);
                session.publish_selection(false);
            }
            _ => return false,
        }
        true
    }

    fn move_cursor(self, down: bool, extends: bool) {
        let (slots, visible) = (self.slots.read(), self.scroller.visible());
        let cursor =
            self.session.log.selection.get().map(|(_, end)| slots.of(end.row)).filter(|slot| visible.contains(slot));
        let place = |slot: u64| if let Slot::Row(row) = slots.at(slot) { self.place_of(row) } else { None };
        let next = match cursor {
            None => visible.into_iter().find_map(place),
            Some(slot) if down => (slot + 1..slots.total()).take(50).find_map(place),
            Some(slot) => (0..slot).rev().take(50).find_map(place),
        };
        drop(slots);
        if let Some(place) = next {
            self.session.select(place, extends);
            self.session.publish_selection(false);
            self.go_to(place.row, Align::Nearest);
        }
    }

    fn unfold_below_cursor(self) {
        let below =
            self.session.log.selection.get().map(|(_, end)| self.slots.with(|slots| slots.at(slots.of(end.row) + 1)));
        if let Some(Slot::Hidden(rows, reason)) = below {
            log_row::unfold(self.session, rows, reason);
        }
    }

    /// Goes to the step that starts next after the top of the screen, or last before it.
    fn skip_step(self, backward: bool) {
        let build = self.session.build.read();
        let from = self.session.step.get().and_then(|step| build.steps.get(step)).map(|step| step.first.row);
        let from = from
            .filter(|&row| self.scroller.visible().contains(&self.slots.read().of(row)))
            .unwrap_or(self.session.log.top_row.get_value());
        let step = if backward {
            build.steps.iter().rposition(|step| step.first.row < from)
        } else {
            build.steps.iter().position(|step| step.first.row > from)
        };
        let row = step.map(|step| build.steps[step].first.row);
        drop(build);
        if let Some((step, row)) = step.zip(row) {
            self.session.reveal_step(step);
            self.session.show_row(row, Align::Top);
        }
    }

    /// A press on a line number selects its row. A drag across rows selects them too, where the browser's own
    /// selection would lose those that scroll away; within one row that is left alone.
    fn selectable(self, rows: impl IntoView + 'static) -> impl IntoView {
        let session = self.session;
        let pointer = StoredValue::new((0.0, 0.0));
        let last_press = StoredValue::new(None::<Place>);
        let drag = StoredValue::new_local(None::<(EventListener, EventListener, Interval)>);
        let place_at = move |(x, y): (f64, f64)| {
            let row = document().element_from_point(x as f32, y as f32)?.closest("[data-row]").ok()??;
            self.place_of(row.get_attribute("data-row")?.parse().ok()?)
        };
        let pressed = move |event: PointerEvent| {
            pointer.set_value((event.client_x().into(), event.client_y().into()));
            let target: Element = event_target(&event);
            let Some(start) = place_at(pointer.get_value())
                .filter(|_| event.button() == 0 && !matches!(target.closest("button, a"), Ok(Some(_))))
            else {
                return;
            };
            let is_selecting = StoredValue::new(event.shift_key() || matches!(target.closest(".gutter"), Ok(Some(_))));
            if is_selecting.get_value() {
                last_press
                    .get_value()
                    .filter(|_| session.selected_places().is_none() && event.shift_key())
                    .into_iter()
                    .for_each(|from| session.select(from, false));
                session.select(start, event.shift_key());
            }
            last_press.set_value(Some(start));
            let follow = move || {
                let Some(area) = self.scroller.node.get_untracked().map(|node| node.get_bounding_client_rect()) else {
                    return;
                };
                let (_, y) = pointer.get_value();
                let inside = y.clamp(area.top() + 2.0, area.bottom() - LINE_HEIGHT);
                self.scroller.scroll_by(if y > area.bottom() || y < area.top() { (y - inside) * 2.0 } else { 0.0 });
                if let Some(place) =
                    place_at((area.left() + 8.0, inside)).filter(|place| *place != start || is_selecting.get_value())
                {
                    if !is_selecting.try_update_value(|selecting| std::mem::replace(selecting, true)).unwrap_or(true) {
                        session.select(start, false);
                    }
                    session.select(place, true);
                    window().get_selection().ok().flatten().inspect(|selection| drop(selection.remove_all_ranges()));
                }
            };
            let released = move |_: &web_sys::Event| {
                drag.set_value(None);
                if is_selecting.get_value() {
                    window().get_selection().ok().flatten().inspect(|selection| drop(selection.remove_all_ranges()));
                    session.publish_selection(true);
                    let step = session.build.read_untracked().step_at(start.index());
                    step.into_iter().for_each(|step| session.reveal_step(step));
                }
            };
            if event.pointer_type() == "touch" {
                return released(&event);
            }
            let moved = EventListener::new(&window(), "pointermove", move |event| {
                let event: &PointerEvent = event.unchecked_ref();
                pointer.set_value((event.client_x().into(), event.client_y().into()));
                follow();
            });
            drag.set_value(Some((
                moved,
                EventListener::new(&window(), "pointerup", released),
                Interval::new(50, follow),
            )));
        };
        view! { <div class="list" on:pointerdown=pressed>{rows}</div> }
    }

    fn sticky_header(self) -> impl IntoView {
        let session = self.session;
        let crumbs = move || {
            let build = session.build.read();
            let path = session.log.top_step.get().map_or(Vec::new(), |step| build.path(step));
            let crumb = |step: usize| {
                let (title, row) = (build.steps[step].title().to_string(), build.steps[step].first.row);
                view! { <button class="crumb" on:click=move |_| session.show_row(row, Align::Top)>{title}</button> }
            };
            path[path.len().saturating_sub(6)..].iter().copied().map(crumb).collect_view()
        };
        let step = move || session.step.get().or(session.log.top_step.get()).filter(|_| !session.is_digest());
        let save = move || {
            step()
                .map(|step| icon_button(icon::SAVE, "Save the selected step's output", move || session.save_step(step)))
        };
        view! { <div class="sticky" hidden=move || session.build.read().steps.is_empty()><div class="crumbs">{crumbs}</div> {save}</div> }
    }

    fn selection_bar(self) -> impl IntoView {
        let session = self.session;
        let make_rule = move |_| {
            let row = session
                .selected_places()
                .and_then(|(first, _)| session.log.rows.read_untracked().get(&first.row).cloned());
            let text: String = row.iter().flat_map(|row| &row.1.spans).map(|span| span.text.as_str()).collect();
            // A runner's own mark is gone by the time that rules see the line.
            let text =
                text.strip_prefix("##[").and_then(|rest| rest.split_once(']')).map_or(text.as_str(), |(_, rest)| rest);
            session.app.dialog.set(Some(Dialog::Rules(UserRule::like(text).pattern)));
        };
        let clear = move || {
            session.log.selection.set(None);
            session.publish_selection(true);
        };
        let count = move || session.log.selection.get().map_or(0, |(start, end)| start.row.abs_diff(end.row) + 1);
        view! {
            <Show when=move || count() != 0>
                <div class="selection">
                    <span>{move || words::count(count(), "line")}</span>
                    <button class="quiet" on:click=move |_| session.copy_selection()>"Copy"</button>
                    <Show when=move || count() == 1 && !session.is_digest()><button class="quiet" on:click=make_rule>"Make a rule"</button></Show>
                    {icon_button(icon::CLOSE, "Clear the selection", clear)}
                </div>
            </Show>
        }
    }
}
