//! The strip beside the log, which maps findings and matches over all of it.

use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

use super::log::Log;
use crate::protocol::STRIP_PARTS;

pub fn strip(Log { session, slots, scroller, .. }: Log) -> impl IntoView {
    let percent = move |slot: f64| format!("{:.2}%", 100.0 * slot / (slots.read().total() as f64).max(scroller.page()));
    let mark = move |class: &'static str, row: u64| view! { <span class=class style:top=percent(slots.read().of(row) as f64) /> };
    let findings = move || {
        let (build, current) = (session.build.read(), session.focus.finding.get());
        let repeats =
            build.findings.iter().take(3).flat_map(|finding| &finding.repeats).map(|&row| mark("mark repeat", row.0));
        let anchors = build
            .findings
            .iter()
            .enumerate()
            .map(|(at, it)| mark(if at == current { "mark anchor" } else { "mark" }, it.anchor.row));
        let silences = build.silences.iter().map(|silence| mark("mark pause", silence.after.row));
        silences.chain(repeats).chain(anchors).collect_view()
    };
    let matches = move || {
        let (found, rows) = (session.search.found.read(), session.build.read().source.rows);
        let parts = found.iter().flatten().flat_map(|found| found.strip.iter().zip(0..));
        parts.filter(|part| *part.0).map(|(_, part)| mark("mark found", part * rows / STRIP_PARTS)).collect_view()
    };
    let jump = move |event: PointerEvent| {
        let strip: Element = event_target(&event);
        if event.buttons() == 1 && strip.set_pointer_capture(event.pointer_id()).is_ok() {
            let area = strip.get_bounding_client_rect();
            let part = (f64::from(event.client_y()) - area.top()) / area.height();
            untrack(|| scroller.scroll_to(part * slots.read().total() as f64 - scroller.page() / 2.0));
        }
    };
    view! {
        <div class="strip" aria-hidden="true" on:pointerdown=jump on:pointermove=jump>
            <span class="window" style:top=move || percent(scroller.top.get()) style:height=move || percent(scroller.page()) />
            {matches}
            {findings}
        </div>
    }
}
