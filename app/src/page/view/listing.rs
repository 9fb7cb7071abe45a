//! Several builds that were opened together, each with its verdict.

use leptos::prelude::*;
use whyred_parser::Status;
use whyred_parser::internal::words;

use super::icon::status_icon;
use super::scroller::{Scroller, virtual_list};
use crate::page::state::{App, Entry, Listing};

pub fn listing(app: App, listing: Listing) -> impl IntoView {
    let count = Memo::new(move |_| listing.entries.read().len() as u64);
    let row = move |index: usize| {
        let entry = Memo::new(move |_| listing.entries.read().get(index).cloned());
        move || entry.get().map(|entry| row(app, index, entry))
    };
    view! {
        <section class="listing">
            <h2>{move || words::count(count.get(), "file")}</h2>
            {virtual_list(Scroller::new(count.into(), 56.0), "Files", row)}
        </section>
    }
}

fn row(app: App, index: usize, Entry { name, outcome }: Entry) -> impl IntoView {
    let (status, said) = match &outcome {
        None => (Status::Running, "Reading…".into()),
        Some(Err(why)) => (Status::Skipped, format!("Cannot be opened: {why}.")),
        Some(Ok(build)) => {
            let cause = build.findings.first().map(|cause| format!(" · {}: {}", cause.label(), cause.summary));
            (build.verdict.status, build.headline().outcome + &cause.unwrap_or_default())
        }
    };
    view! {
        <button class="entry" disabled=matches!(outcome, Some(Err(_))) on:click=move |_| app.open_entry(index)>
            {status_icon(status)} <strong>{name}</strong> <span>{said}</span>
        </button>
    }
}
