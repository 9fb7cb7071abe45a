//! One slot of the log: a row, or what stands for hidden ones.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use whyred_parser::internal::{ShownRow, words};

use super::icon::{self, icon};
use super::log::{Log, silence_before};
use super::text;
use crate::page::logic::gutter::TimeMode;
use crate::page::logic::slots::{self, Reason, Slot};
use crate::page::state::Session;

pub fn slot(log: Log, slot: Slot) -> AnyView {
    let session = log.session;
    let known = session.log.rows.read_untracked().get(&slot.row()).cloned();
    match (slot, known) {
        (Slot::Hidden(rows, reason), _) => hidden(session, rows, reason).into_any(),
        (_, Some((_, row))) if row.place.line == 0 => {
            view! { <div class="row"><span class="gap">{text::spans(&row.spans)}</span></div> }.into_any()
        }
        (_, Some((_, shown))) => row(log, shown).into_any(),
        (_, None) => view! { <div class="row" /> }.into_any(),
    }
}

pub fn unfold(session: Session, rows: Range<u64>, reason: Reason) {
    session.log.anchor.set_value(None);
    match reason {
        Reason::Step(step) => session.set_open(step, true),
        _ => session.reveal(rows),
    }
}

fn hidden(session: Session, rows: Range<u64>, reason: Reason) -> impl IntoView {
    let count = slots::count_lines(std::slice::from_ref(&rows), &session.build.read_untracked().folds);
    let label = match reason {
        Reason::Frames => format!("{} of stack trace", words::count(count, "more line")),
        Reason::Command => "The rest of this command".into(),
        _ => format!("{} hidden", words::count(count, "line")),
    };
    view! { <div class="row"><button class="gap" tabindex="-1" on:click=move |_| unfold(session, rows.clone(), reason)>{icon(icon::EXPAND)} {label}</button></div> }
}

fn row(log: Log, shown: Arc<ShownRow>) -> impl IntoView {
    let (session, ShownRow { place, time, gap, .. }) = (log.session, &*shown);
    let (place, time, gap) = (*place, *time, *gap);
    let silence = silence_before(&shown).map(words::duration);
    let (prefix, spans, follows_silence) = (text::spans(&shown.prefix), text::spans(&shown.spans), silence.is_some());
    let step = Memo::new(move |_| session.build.read().step_at(place.index()));
    let class = move || {
        let (build, current) = (session.build.read(), session.focus.finding.get());
        session.log.selection.track();
        let is_selected = session.selected_places().is_some_and(|(a, b)| (a.row..=b.row).contains(&place.row));
        let mut findings = build.findings.iter().enumerate().filter(|_| !build.is_document());
        let finding = findings.clone().find(|(_, it)| {
            (it.first.row..=it.last.row).contains(&place.row) || it.repeats.binary_search(&place.index()).is_ok()
        });
        let is_anchor = findings.any(|(at, it)| at == current && it.anchor == place);
        let is_header = step
            .get()
            .and_then(|step| build.steps.get(step))
            .is_some_and(|step| step.first == place && step.last > place);
        let classes = [
            ("row", true),
            ("selected", is_selected),
            ("excerpt", finding.is_some()),
            ("current", finding.is_some_and(|(at, _)| at == current)),
            ("anchor", is_anchor),
            ("match", session.search.current.get().is_some_and(|(row, _)| row == place.row)),
            ("header", is_header && !build.is_document() && finding.is_none()),
            ("quiet", shown.is_quiet),
            ("inner", shown.is_inner),
            ("command", shown.is_long_command),
            ("wrapped", log.is_wrapped(&shown)),
            ("long-gap", follows_silence),
        ];
        classes.iter().filter(|class| class.1).map(|class| class.0).collect::<Vec<_>>().join(" ")
    };
    let time = move || {
        let mode = Some(session.app.settings.read().time)
            .filter(|&mode| mode != TimeMode::Off && session.log.has_times.get() && !session.log.is_raw.get())?;
        let start = step.get().and_then(|step| session.build.read().steps.get(step)?.start_ms);
        Some(view! { <span class="time">{time.map(|time| mode.text(time, gap, start))}</span> })
    };
    let handle = move || {
        let step = step.get().filter(|_| !session.is_digest())?;
        session.build.read().steps.get(step).filter(|it| it.first.row == place.row && it.last.row > place.row)?;
        let is_open = !session.log.folded.read().contains(&step);
        let flip = move |_| session.set_open(step, !is_open);
        Some(
            view! { <button class="twisty" tabindex="-1" aria-label="Fold this step" aria-expanded=is_open.to_string() on:click=flip>{icon(icon::CHEVRON)}</button> },
        )
    };
    let number = if place.column == 0 { place.line.to_string() } else { "·".into() };
    view! {
        {silence.map(|time| view! { <div class="row silent"><span class="gap">"after " {time} " of silence"</span></div> })}
        <div class=class data-line=place.line data-row=place.row>
            <span class="gutter"><span class="number" title=(place.column > 0).then(|| format!("Line {}, column {}", place.line, place.column))>{number}</span> {time} <span class="handle">{handle}</span></span>
            <span class="content">{(!prefix.is_empty()).then(|| view! { <span class="prefix">{prefix}</span> })}{spans}</span>
        </div>
    }
}
