//! A list whose rows all have one height. Only the rows on screen exist, so the keys move the list along with the focus.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

use super::scroller::Scroller;

/// How many rows are kept on screen on either side of the focus, so that Tab finds a row even past a heading.
const MARGIN: u64 = 2;

pub fn virtual_list<V: IntoView + 'static>(
    scroller: Scroller,
    label: &'static str,
    row: impl Fn(usize) -> V + Clone + Send + 'static,
) -> impl IntoView {
    let slot = move |slot: u64| view! { <div data-slot=slot>{row(slot as usize)}</div> };
    let rows = view! { <For each=move || scroller.visible() key=|slot| *slot children=slot /> };
    let focused = move |event: web_sys::FocusEvent| {
        let target: Element = event_target(&event);
        if let Some(slot) = slot_of(&event).filter(|_| target.matches(":focus-visible").unwrap_or(true)) {
            show_around(scroller, slot);
        }
        // The browser scrolls the viewport to show a clipped row. The scroller has shown it already, so that is undone.
        if let Ok(Some(viewport)) = target.closest(".viewport") {
            viewport.set_scroll_top(0);
        }
    };
    view! {
        <div class="list" role="group" aria-label=label on:focusin=focused on:keydown=move |event| key(scroller, &event)>
            {scroller.view(rows, None)}
        </div>
    }
}

fn slot_of(event: &Event) -> Option<u64> {
    event_target::<Element>(event).closest("[data-slot]").ok()??.get_attribute("data-slot")?.parse().ok()
}

fn show_around(scroller: Scroller, slot: u64) {
    for slot in [slot + MARGIN, slot.saturating_sub(MARGIN), slot] {
        scroller.show(slot);
    }
}

fn key(scroller: Scroller, event: &KeyboardEvent) {
    let (page, last) = untrack(|| (scroller.page() as u64, scroller.total.get().saturating_sub(1)));
    let Some(here) = slot_of(event) else { return };
    let (target, goes_on_down) = match event.key().as_str() {
        "ArrowDown" | "j" => (here + 1, true),
        "ArrowUp" | "k" => (here.saturating_sub(1), false),
        "PageDown" => (here + page, true),
        "PageUp" => (here.saturating_sub(page), true),
        "Home" => (0, true),
        "End" => (last, false),
        _ => return,
    };
    event.prevent_default();
    let target = target.min(last);
    show_around(scroller, target);
    request_animation_frame(move || {
        let Some(list) = scroller.node.try_get_untracked().flatten() else { return };
        let button = |slot: u64| list.query_selector(&format!("[data-slot='{slot}'] button:enabled")).ok().flatten();
        // A heading takes no focus, so the row past it does.
        let past = if goes_on_down { target + 1 } else { target.saturating_sub(1) };
        if let Some(button) = button(target).or(button(past)).or(button(target + 1)) {
            let _ = button.unchecked_ref::<HtmlElement>().focus();
        }
    });
}
