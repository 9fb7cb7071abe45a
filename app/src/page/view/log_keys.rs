//! The keys that move in the log.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::log::{LINE_HEIGHT, Log};
use super::{input, log_row};
use crate::page::logic::slots::Slot;
use crate::page::state::{Align, Pane};

impl Log {
    /// Listens for the keys of `less`, wherever the focus is, and for the arrow keys when nothing else has handled
    /// them.
    pub fn listen_to_keys(self) {
        let listener = input::listener("keydown", move |event: &KeyboardEvent| {
            let is_free = !event.default_prevented()
                && !input::is_typing(event)
                && self.session.app.dialog.read_untracked().is_none();
            let is_shown = self.session.focus.pane.get_untracked() == Pane::Log;
            if is_free && is_shown && !event.alt_key() && untrack(|| self.key(event)) {
                event.prevent_default();
            }
        });
        StoredValue::new_local(listener);
    }

    fn key(self, event: &KeyboardEvent) -> bool {
        let (session, scroller) = (self.session, self.scroller);
        let on_control = input::target_matches(event, "button, a, summary");
        let page = scroller.size.get().1 - 2.0 * LINE_HEIGHT;
        match (event.key().as_str(), event.ctrl_key() || event.meta_key()) {
            ("a", true) => session.go_to_lines([(1, 0), (u64::MAX, 0)], false),
            ("g" | "Home", false) | ("Home", true) => session.log.target.set(Some((0, Align::Top))),
            ("G" | "End", false) | ("End", true) => scroller.scroll_to(f64::MAX),
            (_, true) => return false,
            ("j" | "J" | "ArrowDown", _) => self.move_cursor(true, event.shift_key()),
            ("k" | "K" | "ArrowUp", _) => self.move_cursor(false, event.shift_key()),
            ("PageDown" | "f", _) => scroller.scroll_by(page),
            ("PageUp" | "b", _) => scroller.scroll_by(-page),
            (" ", _) if !on_control => scroller.scroll_by(if event.shift_key() { -page } else { page }),
            ("]" | "[", _) => self.skip_step(event.key() == "["),
            ("Enter", _) if !on_control => self.unfold_below_cursor(),
            ("Escape", _) => session.clear_selection(false),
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
        let from = self.session.focus.step.get().and_then(|step| build.steps.get(step)).map(|step| step.first.row);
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
}
