//! What is shown of a log's verdict while it is still being read.

use leptos::prelude::*;
use whyred_parser::internal::words;
use whyred_parser::{ExcerptRow, Status};

use super::icon::status_icon;
use super::verdict::cause;
use crate::page::state::{Phase, Session};

/// The excerpt has this many rows, of which `ROWS_ABOVE` stand above the cause's own.
const ROWS: usize = 8;
const ROWS_ABOVE: usize = 2;

pub fn headline(session: Session) -> AnyView {
    let Some(early) = &*session.early.read() else {
        return view! { <section class="verdict"><div class="headline">{status_icon(Status::Running)} <strong>"Reading…"</strong></div></section> }.into_any();
    };
    let step = early.step.as_ref().map(|step| format!("in {} · ", words::shorten(step, 60)));
    view! {
        <section class=format!("verdict {}", early.status.name()) aria-label="Early verdict">
            <div class="headline" data-early-verdict=early.status.name()>
                <span class="outcome">{status_icon(early.status)} <strong>{early.outcome.clone()}</strong></span>
                {cause(&early.cause)}
            </div>
            <div class="context"><span class="place" role="status">{step} "An early answer. Reading goes on…"</span></div>
        </section>
    }
    .into_any()
}

/// The cause's lines stand below the log, so that its rows stay where they are when these go.
pub fn lines(session: Session) -> impl IntoView {
    let is_ready = Memo::new(move |_| session.phase.get() == Phase::Ready);
    move || {
        let early = session.early.get().filter(|_| !is_ready.get())?;
        let (rows, anchor) = (&early.cause.excerpt, early.cause.anchor);
        let first = rows.iter().position(|row| row.place == anchor).unwrap_or(0).saturating_sub(ROWS_ABOVE);
        let line = |row: &ExcerptRow| {
            let number = if early.is_numbered { row.place.line.to_string() } else { "…".into() };
            view! { <div class:anchor=row.place == anchor><span>{number}</span> <code>{row.text.clone()}</code></div> }
        };
        let lines = rows.iter().skip(first).take(ROWS).map(line).collect_view();
        Some(view! { <div class="early" role="group" aria-label="The cause's lines" tabindex="0">{lines}</div> })
    }
}
