//! Draws a history: a chart of the runs' durations, and below it a row of marks for all that has failed.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};
use whyred_parser::internal::{Overview, RunSummary, Series, words};

use super::listing::views;
use super::paged::paged_by;
use crate::page::browser;
use crate::page::state::Listing;

/// Of a longer history, this many of the last runs are drawn.
const MOST_RUNS: usize = 100;

pub fn runs(listing: Listing) -> impl IntoView {
    let (runs, app) = (listing.runs, listing.reader.app);
    let is_reading = move || runs.progress.with(|(done, total)| done < total) && !runs.is_stopped.get();
    let progress = move || match runs.progress.get() {
        (done, total) if done < total => format!("Read {} of {}", words::number(done), words::count(total, "file")),
        _ => String::new(),
    };
    let save = move |_| listing.share_runs(move |shared| app.save_redacted("whyred-history.json", &shared.json));
    let copy = move |_| listing.share_runs(move |shared| app.copy_redacted(shared.markdown));
    request_animation_frame(|| browser::focus(".marks [aria-current]"));
    view! {
        <section class="listing" aria-label="History">
            <div class="tools">
                {views(listing)}
                <h2>{move || runs.overview.read().as_ref().map(Overview::summary)}</h2>
                <span class="muted spacer" role="status">{progress}</span>
                <Show when=is_reading><button on:click=move |_| listing.stop_runs()>"Stop"</button></Show>
                <button title="To go on with more runs, or to use as a baseline" on:click=save>"Save history"</button>
                <button on:click=copy>"Copy as Markdown"</button>
            </div>
            <div class="runs" tabindex="0" role="region" aria-label="Rows" node_ref=listing.reader.scrolled("runs") on:keydown=|event| move_focus(&event)>
                {move || runs.overview.get().map(|overview| grid(listing, overview))}
            </div>
        </section>
    }
}

fn grid(listing: Listing, overview: Overview) -> impl IntoView {
    let first = overview.runs.len().saturating_sub(MOST_RUNS);
    let longest = overview.runs.iter().filter_map(|run| run.duration_ms).max().unwrap_or(0).max(1);
    let bar = |(at, run): (usize, &RunSummary)| {
        let RunSummary { name, status, duration_ms, .. } = run;
        let took = duration_ms.map(|ms| format!(", {}", words::duration(ms))).unwrap_or_default();
        let (said, height) =
            (format!("Run {}, {name}: {}{took}", at + 1, status.word()), duration_ms.unwrap_or(0) * 100 / longest);
        view! { <span class=status.name() role="img" aria-label=said.clone() title=said.clone()><i style:height=format!("{height}%") /> {status.sign().to_string()}</span> }
    };
    let slower = overview.slower.iter().take(200).map(|it| {
        view! { <div class="run-row"><p><span class="chip">"slower"</span> " " <strong>{it.name()}</strong> " " <span class="muted">{it.remark()}</span></p></div> }
    });
    let shown = overview.runs.len() - first;
    let chart = view! {
        <div class="run-row">
            <p class="muted">
                {if first > 0 { format!("The last {MOST_RUNS} runs") } else { "Each run".into() }} ", and how long it took. X failed, f passed a retry, · did not fail, ? not known."
            </p>
            <div class="marks durations">{overview.runs.iter().enumerate().skip(first).map(bar).collect_view()}</div>
        </div>
    };
    let (slower, count) = (slower.collect_view(), overview.rows.len());
    let nothing = (count == 0 && shown > 0)
        .then(|| view! { <p class="empty">"No test and no cause has failed in these runs."</p> });
    let pages = listing.reader.kept("pages of runs".into(), 1.0);
    let rows = paged_by(pages, count, move |at| row(listing, &overview, at, first).into_any());
    view! { <div style=("--runs", shown.max(1).to_string())>{chart} {rows} {slower} {nothing}</div> }
}

/// Only the last cell of a row is in the order of Tab. The arrows reach the others.
fn row(listing: Listing, overview: &Overview, index: usize, first: usize) -> impl IntoView + use<> {
    let own: &Series = &overview.rows[index];
    let stored = StoredValue::new(own.clone());
    let cell = |(run, mark): (usize, char)| {
        let (class, said) = match mark {
            'X' => ("failure", "failed"),
            'f' => ("warning", "passed a retry"),
            '.' => ("passed", "did not fail"),
            _ => ("passed", "not known"),
        };
        let label = format!("Run {}, {}: {said}", run + 1, overview.runs[run].name);
        let order = if run + 1 == own.marks.len() { "0" } else { "-1" };
        let open = move |_| {
            listing.runs.last_read.set(Some((index, run)));
            listing.open_cell(&stored.read_value(), run);
        };
        let current = move || (listing.runs.last_read.get() == Some((index, run))).then_some("true");
        view! { <button class=class tabindex=order aria-current=current aria-label=label.clone() title=label.clone() on:click=open>{if mark == '.' { '·' } else { mark }.to_string()}</button> }
    };
    view! {
        <div class="run-row" data-row-state=own.state.word()>
            <p>
                <span class="chip">{own.state.word()}</span> " " <strong>{own.name()}</strong> " "
                <span class="muted">{overview.remark(own)}</span> <code>{own.reason().to_string()}</code>
            </p>
            <div class="marks" role="group" aria-label=own.name()>{own.marks.chars().enumerate().skip(first).map(cell).collect_view()}</div>
        </div>
    }
}

fn move_focus(event: &KeyboardEvent) {
    let cell: Element = event_target(event);
    let column = std::iter::successors(Some(cell.clone()), Element::previous_element_sibling).count();
    let in_row = |row: Option<Element>| row?.query_selector(&format!("button:nth-child({column})")).ok()?;
    let Some(row) = cell.closest(".run-row").ok().flatten() else { return };
    let next = match event.key().as_str() {
        "ArrowLeft" => cell.previous_element_sibling(),
        "ArrowRight" => cell.next_element_sibling(),
        "Home" => cell.parent_element().and_then(|marks| marks.first_element_child()),
        "End" => cell.parent_element().and_then(|marks| marks.last_element_child()),
        "ArrowUp" => in_row(row.previous_element_sibling()),
        "ArrowDown" => in_row(row.next_element_sibling()),
        _ => return,
    };
    event.prevent_default();
    next.inspect(|next| _ = next.unchecked_ref::<HtmlElement>().focus());
}
