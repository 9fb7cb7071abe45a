//! A recipe as a script, in the words of `--script`. The step that is chosen, here or in the tree, unfolds its details
//! in place. The lines are plain text and no buttons, so that they can be selected and copied.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{HtmlDivElement, KeyboardEvent};
use whyred_parser::internal::{ScriptLine, Span};
use whyred_parser::{Build, Status};

use super::details;
use super::text::with_placeholders;
use crate::page::browser;
use crate::page::state::Session;

/// How many steps are drawn at a time.
const PAGE: usize = 500;
/// Of a step's input, this many lines are drawn until the reader asks for all.
const INPUT_LINES: usize = 12;
/// A match in a step's details is quoted with this many bytes on either side.
const AROUND_MATCH: usize = 60;
const SCROLL: &str = "script";

pub fn script(session: Session) -> impl IntoView {
    let lines = StoredValue::new(whyred_parser::internal::script(&session.build.read_untracked()));
    let (count, kept_page) = (lines.read_value().len(), session.kept("script page".into(), 0.0));
    let page = Memo::new(move |_| kept_page.get() as usize);
    // The step that was chosen when the reader left has had its turn. They may have scrolled away from it since.
    let settled = StoredValue::new(session.places.get(SCROLL).and(session.focus.step.get_untracked()));
    Effect::new(move || {
        let chosen = session.focus.step.get();
        settled.update_value(|settled| *settled = settled.filter(|&step| Some(step) == chosen));
        let at = lines.read_value().iter().position(|line| Some(line.step) == chosen);
        at.filter(|_| settled.get_value().is_none()).inspect(|at| kept_page.set((at / PAGE) as f64));
    });
    let row = move |at: usize| line(session, lines.read_value()[at].clone(), settled);
    let turn = move |name: &'static str, to: Option<usize>| {
        to.filter(|to| to * PAGE < count)
            .map(|to| view! { <button class="more" on:click=move |_| kept_page.set(to as f64)>{name}</button> })
    };
    view! {
        <div class="script" tabindex="0" role="region" aria-label="Script" node_ref=session.scrolled(SCROLL)>
            {(count == 0).then(|| view! { <p class="muted">"It has no steps."</p> })}
            {move || turn("Earlier steps", page.get().checked_sub(1))}
            <For each=move || page.get() * PAGE..count.min((page.get() + 1) * PAGE) key=|at| *at children=row />
            {move || turn("Later steps", Some(page.get() + 1))}
            <div class="details">{details::of_build(&session.build.read_untracked())}</div>
        </div>
    }
}

fn line(session: Session, line: ScriptLine, settled: StoredValue<Option<usize>>) -> impl IntoView {
    let (build, index, node) = (session.build.read_untracked(), line.step, NodeRef::<Div>::new());
    let (step, line) = (&build.steps[index], StoredValue::new(line));
    let is_chosen = Memo::new(move |_| session.focus.step.get() == Some(index));
    Effect::new(move |has_run: Option<()>| {
        let Some(node) = node.get().filter(|_| is_chosen.get()) else { return };
        session.search.typed.track();
        if has_run.is_some() && session.search.typed.with_untracked(|it| !it.is_empty())
            || settled.get_value() != Some(index)
        {
            request_animation_frame(move || show(&node));
        }
    });
    let unfolded = move || {
        let build = session.build.read_untracked();
        let result =
            build.findings.first().filter(|cause| cause.step == Some(index)).map(|_| details::traceback(&build));
        let found = move || match_in_details(session, &line.read_value(), &session.build.read_untracked());
        view! { <div class="details" role="region" aria-label="Details">{found} {result} {details::of_step(session, &build.steps[index])}</div> }
    };
    let indent = "  ".repeat(step.depth);
    let change = |text: &String| view! { <div class="change">{indent.clone()} {marked(session, text.clone())}</div> };
    view! {
        <div class="stanza" class:chosen=is_chosen node_ref=node style=("--indent", format!("{}ch", indent.len().min(24) + 4))>
            {line.read_value().changes.iter().map(change).collect_view()}
            {statement(session, &line.read_value(), &build, is_chosen)}
            {input(session, line, format!("{indent}  < "), is_chosen)}
            <Show when=move || is_chosen.get()>{unfolded}</Show>
        </div>
    }
}

fn statement(session: Session, line: &ScriptLine, build: &Build, is_chosen: Memo<bool>) -> impl IntoView + use<> {
    let (index, step) = (line.step, &build.steps[line.step]);
    let toggle =
        move || if is_chosen.get_untracked() { session.focus.step.set(None) } else { session.reveal_step(index) };
    let clicked = move |_| {
        if !browser::has_selection() {
            toggle();
        }
    };
    let key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            toggle();
        }
    };
    let has_children = build.steps.get(index + 1).is_some_and(|next| next.parent == Some(index));
    let is_left_out =
        session.digest().is_some_and(|it| it.omitted.details > 0) && step.details.is_none() && !has_children;
    let command = match line.command.is_empty() {
        true => is_left_out.then(|| view! { <em>"(not in this link)  "</em> }.into_any()),
        false => Some(view! { <code>{marked(session, line.command.clone())}</code> "  " }.into_any()),
    };
    let outcome = (!line.outcome.is_empty())
        .then(|| view! { "  " <span class=format!("ended {}", step.status.name())>{line.outcome.clone()}</span> });
    let is_heading = command.is_none();
    let is_infra = step.details.as_ref().is_some_and(|details| details.infra) && step.status == Status::Success;
    view! {
        <div class="statement" class:infra=is_infra class:parent=is_heading on:click=clicked>
            {"  ".repeat(step.depth)}
            {command}
            <span class="name" role="button" tabindex="0" aria-expanded=move || is_chosen.get().to_string() on:keydown=key>"# " {marked(session, step.title().into())}</span>
            {outcome}
        </div>
    }
}

/// The step's standard input, each line after `lead`.
fn input(session: Session, line: StoredValue<ScriptLine>, lead: String, is_chosen: Memo<bool>) -> impl IntoView {
    let (count, wants_all) = (line.read_value().input.len(), RwSignal::new(false));
    let shown = Memo::new(move |_| if wants_all.get() || is_chosen.get() { count } else { count.min(INPUT_LINES) });
    let row = move |at: usize| view! { <div class="input">{lead.clone()} {marked(session, line.read_value().input[at].clone())}</div> };
    let more = move || {
        (shown.get() < count).then(|| view! { <button class="place" on:click=move |_| wants_all.set(true)>"Show all " {count} " lines"</button> })
    };
    (count > 0).then(|| view! { <For each=move || 0..shown.get() key=|at| *at children=row /> {more} })
}

/// Quotes the search's match, if only the step's details have one. It may lie within a fold there.
fn match_in_details(session: Session, line: &ScriptLine, build: &Build) -> Option<impl IntoView + use<>> {
    session.search.typed.track();
    let first_in = |text: &str| session.search.literal_matches(text).into_iter().next();
    let mut in_script = line
        .changes
        .iter()
        .chain(&line.input)
        .chain([&line.command])
        .map(String::as_str)
        .chain([build.steps[line.step].title()]);
    let texts = if in_script.any(|text| first_in(text).is_some()) { Vec::new() } else { line.texts(build) };
    let (text, found) = texts.iter().find_map(|text| Some((text, first_in(text)?)))?;
    let around = text.floor_char_boundary(found.start.saturating_sub(AROUND_MATCH))
        ..text.floor_char_boundary(found.end + AROUND_MATCH);
    Some(view! { <p class="found">"Found here: " <code>{marked(session, text[around].into())}</code></p> })
}

/// Scrolls to `stanza`, unless its start can be seen with some of its details. A match in it goes first.
fn show(stanza: &HtmlDivElement) {
    let Some(pane) = stanza.parent_element() else { return };
    let sought = stanza.query_selector("mark").ok().flatten().unwrap_or(stanza.clone().into());
    let (own, room) = (sought.get_bounding_client_rect(), pane.get_bounding_client_rect());
    if own.top() < room.top() || own.top() + own.height().min(room.height() / 2.0) > room.bottom() {
        pane.scroll_by_with_x_and_y(0.0, own.top() - room.top() - room.height() / 8.0);
    }
}

/// `text` with its placeholders set apart, and the search's matches marked.
fn marked(session: Session, text: String) -> impl IntoView {
    move || {
        session.search.typed.track();
        let piece = |span: Span| match span.found {
            true => view! { <mark>{span.text}</mark> }.into_any(),
            false => with_placeholders(&span.text).into_any(),
        };
        session.search.mark_literally(&text).into_iter().map(piece).collect_view()
    }
}
