//! Draws a list: builds that were opened together, grouped by cause, or the cases of a folder, grouped by recipe.

use leptos::prelude::*;
use web_sys::Event;
use whyred_parser::Status;
use whyred_parser::internal::{Cause, State, words};

use super::icon::{self, icon, icon_button, status_icon};
use super::input;
use super::runs;
use super::scroller::Scroller;
use super::virtual_list::virtual_list;
use crate::page::browser;
use crate::page::logic::list_rows::{ListItem, Order, cause_above, counts, split};
use crate::page::state::Listing;
use crate::protocol::Entry;

const ORDERS: [(Order, &str); 4] = [
    (Order::Largest, "Largest first"),
    (Order::Cause, "By cause"),
    (Order::Blame, "By blame"),
    (Order::Name, "By file name"),
];

pub fn listing(listing: Listing) -> impl IntoView {
    let shows_runs = Memo::new(move |_| listing.runs.is_shown.get());
    move || if shows_runs.get() { runs::runs(listing).into_any() } else { entries(listing).into_any() }
}

/// The switch between a list's triage and its history.
pub fn views(listing: Listing) -> impl IntoView {
    let view = move |name: &'static str, shows_runs: bool| {
        let is_shown = move || (listing.runs.is_shown.get() == shows_runs).to_string();
        view! { <button class="quiet" aria-pressed=is_shown on:click=move |_| listing.show_runs(shows_runs)>{name}</button> }
    };
    let has_logs = move || !listing.has_recipes && !listing.entries.read().is_empty();
    view! { <Show when=has_logs><div class="segments">{view("Causes", false)} {view("History", true)}</div></Show> }
}

fn entries(listing: Listing) -> impl IntoView {
    let rows = Memo::new(move |_| listing.rows());
    let heading = move || {
        if !listing.has_recipes {
            return listing.triage().summary();
        }
        let entries = listing.entries.read();
        let recipes = entries.chunk_by(|a, b| split(&a.name).0 == split(&b.name).0).count() as u64;
        format!("{} of {}", words::count(entries.len() as u64, "case"), words::count(recipes, "recipe"))
    };
    let count = move |(said, filter): (String, String)| {
        let filter = StoredValue::new(filter);
        let is_on = move || *listing.filter.read() == *filter.read_value();
        let flip = move |_| listing.filter.set(if untrack(is_on) { String::new() } else { filter.get_value() });
        view! { <button class="quiet" aria-pressed=move || is_on().to_string() on:click=flip>{said}</button> }
    };
    let hint = if listing.has_recipes { "Filter by name or status" } else { "Filter by cause, name or status" };
    let skipped = move || Some(listing.skipped.get()).filter(|&count| count > 0);
    let skipped = move || skipped().map(|count| format!("{} skipped", words::count(count, "other file")));
    let unread = move || Some(listing.unread.get()).filter(|&count| count > 0);
    let unread = move || unread().map(|count| format!(" Canceled with {} unread.", words::count(count, "file")));
    let shown = move || match listing.matches.get() {
        Some(Err(why)) => format!("Bad pattern: {why}"),
        None if listing.filter.read().is_empty() => String::new(),
        _ => format!(
            "{} shown",
            words::number(rows.read().iter().filter(|row| matches!(row, ListItem::Entry(..))).count() as u64)
        ),
    };
    let row = move |index: usize| {
        let row = Memo::new(move |_| rows.read().get(index).cloned());
        move || {
            match row.get()? {
            ListItem::Cause(it) => Some(cause(it).into_any()),
            ListItem::Heading(name, count) => Some(view! { <div class="file"><span><bdi>{name}</bdi></span> <span class="count">{words::number(count)}</span></div> }.into_any()),
            ListItem::Entry(at, found) => {
                let own = listing.entries.read_untracked().get(at)?.clone();
                let sighting = own.sighting.clone();
                let line = move || sighting.as_ref()?.line_of_later(&cause_above(&rows.read_untracked(), index)?.fingerprint);
                Some(entry(listing, at, own, found, line).into_any())
            }
        }
        }
    };
    let scroller = Scroller::new(Signal::derive(move || rows.read().len() as u64), 30.0);
    scroller.top.set(listing.top.get_value());
    Effect::new(move || listing.top.set_value(scroller.top.get()));
    // The log that was read last gets the focus back, as soon as the list has it.
    let last_row = Memo::new(move |_| {
        let last = listing.last_read.get()?;
        rows.read().iter().position(|row| matches!(row, ListItem::Entry(at, _) if *at == last))
    });
    Effect::new(move |is_done: Option<bool>| {
        let row = last_row.get().filter(|_| is_done != Some(true) && scroller.page() > 0.0);
        if let Some(row) = row {
            scroller.show(row as u64);
            request_animation_frame(|| browser::focus(".entry[aria-current]"));
        }
        row.is_some() || is_done == Some(true)
    });
    view! {
        <section class="listing" aria-label="Files">
            <div class="tools">
                {views(listing)}
                <h2>{heading}</h2>
                {move || listing.has_recipes.then(|| counts(&listing.entries.read()).into_iter().map(count).collect_view())}
                <span class="muted spacer">{skipped} {unread}</span>
                <button disabled=move || listing.pair().is_none() title="Tick two to compare them" on:click=move |_| listing.compare_pair()>"Compare two"</button>
            </div>
            <div class="tools">
                <input type="text" placeholder=hint aria-label=hint spellcheck="false" bind:value=listing.filter />
                {listing.has_recipes.then(|| view! {
                    <div class="search">
                        {icon(icon::SEARCH)}
                        <input type="text" placeholder="Search steps and commands" aria-label="Search steps and commands" spellcheck="false" prop:value=move || listing.query.get() on:input=move |event| listing.search(event_target_value(&event)) />
                    </div>
                })}
                <span class="muted spacer" role="status">{shown}</span>
                {(!listing.has_recipes).then(|| triage_tools(listing))}
            </div>
            {virtual_list(scroller, "Files", row)}
        </section>
    }
}

fn triage_tools(listing: Listing) -> impl IntoView {
    let option = move |(order, name): (Order, &'static str)| view! { <option prop:selected=move || listing.order.get() == order>{name}</option> };
    let sort = move |event: Event| {
        let chosen = ORDERS.iter().find(|(_, name)| *name == event_target_value(&event));
        listing.order.set(chosen.map(|(order, _)| *order).unwrap_or_default());
    };
    let since = move |event: Event| {
        let files = input::chosen(&event);
        if !files.is_empty() {
            listing.hold_against(files);
        }
    };
    let app = listing.reader.app;
    let save = move |_| listing.share(move |shared| app.save_redacted("whyred-triage.json", &shared.json));
    let copy = move |_| listing.share(move |shared| app.copy_redacted(shared.markdown));
    view! {
        <select aria-label="Order" on:change=sort>{ORDERS.map(option)}</select>
        <span class="since">
            <label class="button" title="Mark each cause new, still, fixed or unseen, against a saved report or earlier logs">"Since a report" <input type="file" class="unseen" multiple on:change=since /></label>
            <label class="button">"or a folder" {view! { <input type="file" class="unseen" on:change=since /> }.attr("webkitdirectory", "")}</label>
        </span>
        <Show when=move || listing.earlier.read().is_some()>
            <span class="filter earlier">"Since " {move || listing.earlier_name.get()} {icon_button(icon::CLOSE, "Stop comparing with it", move || listing.earlier.set(None))}</span>
        </Show>
        <button title="To hold a later day against" on:click=save>"Save report"</button>
        <button on:click=copy>"Copy as Markdown"</button>
    }
}

fn cause(cause: Cause) -> impl IntoView {
    let state =
        cause.state.map(|state| view! { <span class="chip" class:cause=state == State::New>{state.word()}</span> });
    let is_fixed = cause.state == Some(State::Fixed);
    view! {
        <div class="triaged" class:fixed=is_fixed title=cause.summary.clone()>
            <span class="times">{words::number(cause.logs.len() as u64)} "×"</span>
            <span class="said"><strong>{cause.title} ":"</strong> " " {cause.summary.clone()}</span>
            {state}
            {cause.blame.word().map(|blame| view! { <span class="chip wide-only">{blame}</span> })}
        </div>
    }
}

/// `line` gives the line at which to open it.
fn entry(
    listing: Listing,
    at: usize,
    entry: Entry,
    found: Option<String>,
    line: impl Fn() -> Option<u64> + 'static,
) -> impl IntoView {
    let name = if listing.has_recipes { split(&entry.name).1 } else { &entry.name }.to_string();
    let open = move |_| listing.open(at, line());
    let (is_broken, steps) = (entry.status.is_none(), listing.has_recipes.then(|| words::count(entry.steps, "step")));
    view! {
        <div class="listed">
            <input
                type="checkbox"
                aria-label=format!("Compare {name}")
                disabled=is_broken
                prop:checked=move || listing.chosen.read().contains(&at)
                on:change=move |event| listing.choose(at, event_target_checked(&event))
            />
            <button class="entry" disabled=is_broken aria-current=move || (listing.last_read.get() == Some(at)).then_some("true") on:click=open>
                {status_icon(entry.status.unwrap_or(Status::Skipped))} <strong>{name}</strong> <span>{found.unwrap_or(entry.said)}</span>
                {steps.filter(|_| !is_broken).map(|steps| view! { <span class="duration">{steps}</span> })}
            </button>
        </div>
    }
}
