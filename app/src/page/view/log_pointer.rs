//! Selecting rows of the log with a pointer.

use gloo_events::EventListener;
use gloo_timers::callback::Interval;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent};
use whyred_parser::Place;

use super::log::{LINE_HEIGHT, Log};

impl Log {
    /// Makes `rows` selectable. A press on a line number selects its row. A drag across rows selects them too, since
    /// the browser's own selection would lose the rows that scroll away. A drag within one row is left to the browser.
    pub fn selectable(self, rows: impl IntoView + 'static) -> impl IntoView {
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
                let starts_range = session.selected_places().is_none() && event.shift_key();
                if let Some(from) = last_press.get_value().filter(|_| starts_range) {
                    session.select(from, false);
                }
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
}
