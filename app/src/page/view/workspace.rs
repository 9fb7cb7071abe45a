//! Draws an open build: the verdict above, the tree and the other tabs to the left, and the log or a step's details to
//! the right.

use leptos::prelude::*;
use web_sys::{Element, PointerEvent};
use whyred_parser::internal::words;

use super::{comparison, details, early, failed_tests, lists, log_pane, script, timeline, toolbar, tree, verdict};
use crate::page::state::{Pane, Phase, Session, Tab};

pub fn workspace(session: Session) -> impl IntoView {
    let tabs = Memo::new(move |_| {
        let build = session.build.read();
        let has_times = build.steps.iter().any(|step| step.duration_ms.is_some()) || !build.silences.is_empty();
        let failed =
            build.tests.as_ref().filter(|tests| !tests.groups.is_empty()).map_or(0, |tests| tests.failed as usize);
        let all = [
            (Tab::Steps, "Steps", build.steps.len(), !build.steps.is_empty() || session.phase.get() != Phase::Ready),
            (Tab::Findings, "Findings", build.findings.len(), !build.findings.is_empty() && !build.is_document()),
            (Tab::Tests, "Tests", failed, failed > 0),
            (Tab::Annotations, "Annotations", build.annotations.len(), !build.annotations.is_empty()),
            (Tab::Timeline, "Timeline", 0, has_times),
            (Tab::Features, "Features", build.features.len(), !build.features.is_empty()),
        ];
        all.into_iter().filter(|tab| tab.3).map(|(tab, name, count, _)| (tab, name, count)).collect::<Vec<_>>()
    });
    let current = Memo::new(move |_| {
        tabs.with(|tabs| tabs.iter().find(|tab| tab.0 == session.focus.tab.get()).or(tabs.first()).map(|tab| tab.0))
    });
    let tab_button = move |(tab, name, count): (Tab, &'static str, usize)| {
        view! {
            <button role="tab" aria-selected=move || (current.get() == Some(tab)).to_string() on:click=move |_| session.focus.tab.set(tab)>
                {name} {(count > 0).then(|| view! { <span class="count">{words::number(count as u64)}</span> })}
            </button>
        }
    };
    let panel = move || match current.get() {
        Some(Tab::Steps) => tree::tree(session).into_any(),
        Some(Tab::Timeline) => timeline::timeline(session).into_any(),
        Some(Tab::Findings) => lists::findings(session).into_any(),
        Some(Tab::Tests) => failed_tests::failed_tests(session).into_any(),
        Some(Tab::Annotations) => lists::annotations(session).into_any(),
        Some(Tab::Features) => lists::features(session).into_any(),
        None => ().into_any(),
    };
    let is_recipe = Memo::new(move |_| session.build.read().is_recipe());
    let width = RwSignal::new(None::<i32>);
    let grab = move |event: PointerEvent| _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    let drag = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
            width.set(Some(event.client_x()));
        }
    };
    let side = move |name: &'static str, shows_tree: bool| {
        let is_front = move || (session.focus.shows_tree.get() == shows_tree).to_string();
        view! { <button aria-pressed=is_front on:click=move |_| session.focus.shows_tree.set(shows_tree)>{name}</button> }
    };
    view! {
        {verdict::verdict(session)}
        <div
            class="panes"
            class:shows-tree=move || session.focus.shows_tree.get()
            class:timeline=move || current.get() == Some(Tab::Timeline)
            class:bare=move || current.get().is_none()
        >
            <nav aria-label="Steps and findings" style:width=move || width.get().map_or(String::new(), |width| format!("{width}px"))>
                <div class="tabs" role="tablist"><For each=move || tabs.get() key=|tab| *tab children=tab_button /></div>
                {panel}
            </nav>
            <div class="divider" on:pointerdown=grab on:pointermove=drag on:dblclick=move |_| width.set(None) />
            <section class="reader" aria-label="Log">
                {toolbar::toolbar(session)}
                <div class="pane" hidden=move || session.focus.pane.get() != Pane::Log>{log_pane::log_pane(session)}</div>
                <Show when=move || session.focus.pane.get() == Pane::Details>
                    {move || if is_recipe.get() { script::script(session).into_any() } else { details::details(session).into_any() }}
                </Show>
                <div class="pane" hidden=move || session.focus.pane.get() != Pane::Comparison>
                    <Show when=move || session.comparison().is_some()>{comparison::comparison(session)}</Show>
                </div>
                {early::lines(session)}
            </section>
            <div class="sides">{side("Steps", true)} {side(if session.build.read_untracked().is_document() { "Details" } else { "Log" }, false)}</div>
        </div>
    }
}
