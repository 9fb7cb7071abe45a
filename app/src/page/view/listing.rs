//! Several builds that were opened together, each with its verdict; or the cases of a folder, by recipe.

use leptos::prelude::*;
use whyred_parser::Status;
use whyred_parser::internal::words;

use super::icon::{self, icon, status_icon};
use super::scroller::Scroller;
use super::virtual_list::virtual_list;
use crate::page::state::Listing;
use crate::protocol::Entry;

#[derive(Clone, PartialEq)]
enum Row {
    /// A recipe's name, and how many of its cases are shown.
    Recipe(String, u64),
    /// An entry's index, and what the search found in it.
    Entry(usize, Option<String>),
}

pub fn listing(listing: Listing) -> impl IntoView {
    let rows = Memo::new(move |_| rows(listing));
    let heading = move || {
        let entries = listing.entries.read();
        let all = words::count(entries.len() as u64, if listing.has_recipes { "case" } else { "file" });
        let recipes = entries.chunk_by(|a, b| split(&a.name).0 == split(&b.name).0).count() as u64;
        if listing.has_recipes { format!("{all} of {}", words::count(recipes, "recipe")) } else { all }
    };
    let skipped = move || Some(listing.skipped.get()).filter(|&count| count > 0);
    let skipped = move || skipped().map(|count| format!("{} skipped", words::count(count, "other file")));
    let unread = move || Some(listing.unread.get()).filter(|&count| count > 0);
    let unread = move || unread().map(|count| format!(" Canceled with {} unread.", words::count(count, "file")));
    let shown = move || match listing.matches.get() {
        Some(Err(why)) => format!("Bad pattern: {why}"),
        None if listing.filter.read().is_empty() => String::new(),
        _ => format!(
            "{} shown",
            words::number(rows.read().iter().filter(|row| matches!(row, Row::Entry(..))).count() as u64)
        ),
    };
    let row = move |index: usize| {
        let row = Memo::new(move |_| rows.read().get(index).cloned());
        move || {
            match row.get()? {
            Row::Recipe(name, count) => Some(view! { <div class="file"><span><bdi>{name}</bdi></span> <span class="count">{words::number(count)}</span></div> }.into_any()),
            Row::Entry(at, found) => Some(entry(listing, at, listing.entries.read_untracked().get(at)?.clone(), found).into_any()),
        }
        }
    };
    let scroller =
        Scroller::new(Signal::derive(move || rows.read().len() as u64), if listing.has_recipes { 30.0 } else { 56.0 });
    scroller.top.set(listing.top.get_value());
    Effect::new(move || listing.top.set_value(scroller.top.get()));
    view! {
        <section class="listing" class:recipes=listing.has_recipes aria-label="Files">
            <div class="tools">
                <h2>{heading}</h2>
                <span class="muted spacer">{skipped} {unread}</span>
                <button disabled=move || listing.pair().is_none() title="Tick two to compare them" on:click=move |_| listing.compare_pair()>"Compare two"</button>
            </div>
            <div class="tools">
                <input type="text" placeholder="Filter by name or status" aria-label="Filter by name or status" spellcheck="false" bind:value=listing.filter />
                {listing.has_recipes.then(|| view! {
                    <div class="search">
                        {icon(icon::SEARCH)}
                        <input type="text" placeholder="Search steps and commands" aria-label="Search steps and commands" spellcheck="false" prop:value=move || listing.query.get() on:input=move |event| listing.search(event_target_value(&event)) />
                    </div>
                })}
                <span class="muted" role="status">{shown}</span>
            </div>
            {virtual_list(scroller, "Files", row)}
        </section>
    }
}

fn rows(listing: Listing) -> Vec<Row> {
    let (entries, filter, matches) =
        (listing.entries.read(), listing.filter.read().to_lowercase(), listing.matches.read());
    let said = |(entry, step, more): &(usize, String, u64)| {
        (*entry, Some(if *more == 0 { step.clone() } else { format!("{step}, and {} more", words::number(*more)) }))
    };
    let mut shown: Vec<(usize, Option<String>)> = match &*matches {
        Some(Ok(found)) => found.iter().filter(|found| found.0 < entries.len()).map(said).collect(),
        _ => (0..entries.len()).map(|entry| (entry, None)).collect(),
    };
    shown.retain(|&(entry, _)| {
        let Entry { name, status, .. } = &entries[entry];
        let holds = |word| {
            name.to_lowercase().contains(word)
                || status.is_some_and(|it| it.word().contains(word) || it.name().contains(word))
        };
        filter.split_whitespace().all(holds)
    });
    let recipe = |entry: usize| split(&entries[entry].name).0;
    let mut rows = Vec::new();
    for cases in shown.chunk_by(|a, b| recipe(a.0) == recipe(b.0)) {
        rows.extend(listing.has_recipes.then(|| Row::Recipe(recipe(cases[0].0).into(), cases.len() as u64)));
        rows.extend(cases.iter().cloned().map(|(entry, found)| Row::Entry(entry, found)));
    }
    rows
}

/// The recipe and the case that a path names.
fn split(path: &str) -> (&str, &str) {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    (folder.trim_end_matches(".expected"), file.trim_end_matches(".json"))
}

fn entry(listing: Listing, at: usize, entry: Entry, found: Option<String>) -> impl IntoView {
    let name = if listing.has_recipes { split(&entry.name).1 } else { &entry.name }.to_string();
    let open = move |_| listing.open(at);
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
            <button class="entry" disabled=is_broken on:click=open>
                {status_icon(entry.status.unwrap_or(Status::Skipped))} <strong>{name}</strong> <span>{found.unwrap_or(entry.said)}</span>
                {steps.filter(|_| !is_broken).map(|steps| view! { <span class="duration">{steps}</span> })}
            </button>
        </div>
    }
}
