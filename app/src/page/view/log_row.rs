//! One slot of the log: a row, or what stands for hidden ones.

use std::ops::Range;

use leptos::prelude::*;
use whyred_parser::internal::{ShownRow, words};

use super::icon::{self, icon};
use super::text;
use crate::page::logic::slots::{Reason, Slot};
use crate::page::logic::timeline::{LONG_GAP, TimeMode};
use crate::page::state::Session;

pub fn slot(session: Session, slot: Slot) -> AnyView {
    let known = session.log.rows.read_untracked().get(&slot.row()).cloned();
    match (slot, known) {
        (Slot::Hidden(rows, reason), _) => hidden(session, rows, reason).into_any(),
        (_, Some((_, row))) if row.place.line == 0 => {
            view! { <div class="row"><span class="gap">{text::spans(&row.spans)}</span></div> }.into_any()
        }
        (_, Some((_, shown))) => row(session, &shown).into_any(),
        (_, None) => view! { <div class="row" /> }.into_any(),
    }
}

pub fn unfold(session: Session, rows: Range<u64>, reason: Reason) {
    match reason {
        Reason::Step(step) => session.set_open(step, true),
        _ => session.reveal(rows),
    }
}

fn hidden(session: Session, rows: Range<u64>, reason: Reason) -> impl IntoView {
    let count = rows.end - rows.start;
    let label = if reason == Reason::Frames {
        format!("{} of stack trace", words::count(count, "more line"))
    } else {
        format!("{} hidden", words::count(count, "line"))
    };
    view! { <div class="row"><button class="gap" tabindex="-1" on:click=move |_| unfold(session, rows.clone(), reason)>{icon(icon::EXPAND)} {label}</button></div> }
}

fn row(session: Session, shown: &ShownRow) -> impl IntoView + use<> {
    let (place, wrapper, inner, time, gap) = (shown.place, shown.wrapper, shown.inner, shown.time, shown.gap);
    let step = Memo::new(move |_| session.build.read().step_at(place.index()));
    let class = move || {
        let (build, current) = (session.build.read(), session.finding.get());
        let is_selected = session
            .log
            .selection
            .get()
            .is_some_and(|(a, b)| (a.row.min(b.row)..=a.row.max(b.row)).contains(&place.row));
        let mut findings = build.findings.iter().enumerate().filter(|_| !build.is_document());
        let finding = findings.clone().find(|(_, it)| {
            (it.first.row..=it.last.row).contains(&place.row) || it.repeats.binary_search(&place.index()).is_ok()
        });
        let is_anchor = findings.any(|(at, it)| at == current && it.anchor.row == place.row);
        let classes = [
            ("row", true),
            ("selected", is_selected),
            ("excerpt", finding.is_some()),
            ("current", finding.is_some_and(|(at, _)| at == current)),
            ("anchor", is_anchor),
            ("match", session.search.current.get().is_some_and(|(row, _)| row == place.row)),
            ("wrapper", wrapper),
            ("inner", inner),
            ("long-gap", gap >= Some(LONG_GAP)),
        ];
        classes.iter().filter(|class| class.1).map(|class| class.0).collect::<Vec<_>>().join(" ")
    };
    let time = move || {
        let mode = Some(session.app.settings.read().time)
            .filter(|&mode| mode != TimeMode::Off && session.log.has_times.get() && !session.log.raw.get())?;
        let start = step.get().and_then(|step| session.build.read().steps.get(step)?.start_ms);
        let long_gap = gap
            .filter(|&gap| gap >= LONG_GAP)
            .map(|gap| format!("{} since the line before", words::duration(gap as u64)));
        Some(view! { <span class="time" title=long_gap>{time.map(|time| mode.text(time, gap, start))}</span> })
    };
    let handle = move || {
        let starts = |step: &usize| {
            session
                .build
                .read()
                .steps
                .get(*step)
                .is_some_and(|step| step.first.row == place.row && step.last.row > place.row)
        };
        let step = step.get().filter(starts).filter(|_| !session.is_digest())?;
        let is_open = !session.log.folded.read().contains(&step);
        let flip = move |_| session.set_open(step, !is_open);
        Some(
            view! { <button class="twisty" tabindex="-1" aria-label="Fold this step" aria-expanded=is_open.to_string() on:click=flip>{icon(icon::CHEVRON)}</button> },
        )
    };
    let number = if place.column == 0 { place.line.to_string() } else { "·".into() };
    view! {
        <div class=class data-line=place.line data-row=place.row>
            <span class="gutter"><span class="number" title=(place.column > 0).then(|| format!("Line {}, column {}", place.line, place.column))>{number}</span> {time} <span class="handle">{handle}</span></span>
            <span class="content">{text::spans(&shown.spans)}</span>
        </div>
    }
}
