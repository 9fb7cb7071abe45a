//! A recipe as a script. The step that is chosen, here or in the tree, unfolds its details in place.

use leptos::html::Div;
use leptos::prelude::*;
use whyred_parser::Status;
use whyred_parser::internal::{ScriptLine, words};

use super::details;
use super::icon::status_icon;
use super::text::with_placeholders;
use crate::page::state::Session;

/// How many steps are drawn at a time.
const PAGE: usize = 500;
const INPUT_LINES: usize = 12;
const LONGEST_LINE: usize = 1000;

pub fn script(session: Session) -> impl IntoView {
    let lines = StoredValue::new(whyred_parser::internal::script(&session.build.read_untracked()));
    let (count, page) = (lines.read_value().len(), RwSignal::new(0));
    Effect::new(move || {
        let chosen = session.focus.step.get();
        if let Some(at) = lines.read_value().iter().position(|line| Some(line.step) == chosen) {
            page.maybe_update(|page| std::mem::replace(page, at / PAGE) != *page);
        }
    });
    let row = move |at: usize| line(session, lines.read_value()[at].clone());
    let turn = move |name: &'static str, to: Option<usize>| {
        to.filter(|to| to * PAGE < count)
            .map(|to| view! { <button class="more" on:click=move |_| page.set(to)>{name}</button> })
    };
    view! {
        <div class="script" tabindex="0" role="region" aria-label="Script">
            {(count == 0).then(|| view! { <p class="muted">"It has no steps."</p> })}
            {move || turn("Earlier steps", page.get().checked_sub(1))}
            <For each=move || page.get() * PAGE..count.min((page.get() + 1) * PAGE) key=|at| *at children=row />
            {move || turn("Later steps", Some(page.get() + 1))}
            <div class="details">{details::of_build(&session.build.read_untracked())}</div>
        </div>
    }
}

fn line(session: Session, line: ScriptLine) -> impl IntoView {
    let (build, index, node) = (session.build.read_untracked(), line.step, NodeRef::<Div>::new());
    let step = &build.steps[index];
    let is_chosen = Memo::new(move |_| session.focus.step.get() == Some(index));
    Effect::new(move || {
        if let Some(node) = node.get().filter(|_| is_chosen.get()) {
            request_animation_frame(move || show(&node));
        }
    });
    let toggle =
        move |_| if is_chosen.get_untracked() { session.focus.step.set(None) } else { session.reveal_step(index) };
    let unfolded = move || {
        let build = session.build.read_untracked();
        let result =
            build.findings.first().filter(|cause| cause.step == Some(index)).map(|_| details::traceback(&build));
        view! { <div class="details" role="region" aria-label="Details">{result} {details::of_step(session, &build.steps[index])}</div> }
    };
    let more = (line.input.len() > INPUT_LINES).then(|| "…".to_string());
    let input = line.input.into_iter().take(INPUT_LINES).chain(more);
    let is_infra = step.details.as_ref().is_some_and(|details| details.infra) && step.status == Status::Success;
    view! {
        <div class="stanza" class:chosen=is_chosen node_ref=node style:padding-left=format!("{}px", 14 * step.depth.min(12))>
            {line.changes.into_iter().map(|change| view! { <div class="change">{marked(session, change)}</div> }).collect_view()}
            <button class="statement" class:infra=is_infra class:parent=line.command.is_empty() aria-expanded=move || is_chosen.get().to_string() on:click=toggle>
                <span class="name">{(step.status != Status::Success).then(|| status_icon(step.status))} {marked(session, step.title().into())}</span>
                <code>{marked(session, line.command.clone())}</code>
            </button>
            {input.map(|input| view! { <div class="input">"< " {marked(session, input)}</div> }).collect_view()}
            <Show when=move || is_chosen.get()>{unfolded}</Show>
        </div>
    }
}

/// Scrolls to `stanza`, unless its start can be seen with some of its details.
fn show(stanza: &web_sys::HtmlDivElement) {
    let Some(pane) = stanza.parent_element() else { return };
    let (own, room) = (stanza.get_bounding_client_rect(), pane.get_bounding_client_rect());
    if own.top() < room.top() || own.top() + own.height().min(room.height() / 2.0) > room.bottom() {
        pane.scroll_by_with_x_and_y(0.0, own.top() - room.top() - room.height() / 8.0);
    }
}

/// `text` with its placeholders set apart, and the search's matches marked.
fn marked(session: Session, text: String) -> impl IntoView {
    let text = words::shorten(&text, LONGEST_LINE);
    move || {
        session.search.typed.track();
        let piece = |span: whyred_parser::internal::Span| match span.found {
            true => view! { <mark>{span.text}</mark> }.into_any(),
            false => with_placeholders(&span.text).into_any(),
        };
        session.search.mark_literally(&text).into_iter().map(piece).collect_view()
    }
}
