//! Draws the log: a virtual list of the rows that the worker serves, and the bars around it.

use leptos::prelude::*;

use super::log::Log;
use super::{log_row, strip};
use crate::page::logic::slots::Slot;
use crate::page::state::Session;

pub fn log_pane(session: Session) -> impl IntoView {
    let log = Log::new(session);
    let slots = log.slots;
    let digits =
        Memo::new(move |_| session.build.with(|build| build.source.lines.max(build.source.rows).max(100).ilog10() + 1));
    let visible = Memo::new(move |_| {
        let (slots, rows) = (slots.read(), session.log.rows.read());
        let generation = |slot: Slot| (rows.get(&slot.row()).map(|known| known.0), slot);
        log.scroller.visible().map(|slot| generation(slots.at(slot))).collect::<Vec<_>>()
    });
    log.measure_when(move || visible.track());
    log.listen_to_keys();

    let rows = view! { <For each=move || visible.get() key=Clone::clone children=move |(_, slot)| log_row::slot(log, slot) /> };
    view! {
        {log.sticky_header()}
        <div class="text" class:wrap=move || log.wraps.get() style=("--digits", move || digits.get().to_string())>
            {log.selectable(log.scroller.view(rows, Some("Log text")).attr("id", "log").attr("tabindex", "-1"))}
            {strip::strip(log)}
            {log.selection_bar()}
        </div>
    }
}
