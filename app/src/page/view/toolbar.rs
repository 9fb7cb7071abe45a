//! Above the log: the search, the filters, and how the log is shown.

use leptos::prelude::*;
use web_sys::KeyboardEvent;
use whyred_parser::internal::words;

use super::icon::{self, icon, icon_button};
use crate::page::browser;
use crate::page::logic::gutter::TimeMode;
use crate::page::logic::sought::sought;
use crate::page::state::{Pane, Session};
use crate::protocol::{Filter, Sought};

pub fn toolbar(session: Session) -> impl IntoView {
    let (app, search) = (session.app, session.search);
    let shows_filters = RwSignal::new(!search.filters.read_untracked().is_empty());
    let has_details = Memo::new(move |_| {
        let build = session.build.read();
        build.is_document() || build.steps.iter().take(100).any(|step| step.details.is_some())
    });
    let key = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" => session.step_match(event.shift_key()),
        "Escape" => browser::focus("#log .viewport"),
        _ => {}
    };
    let switch = move |name: &'static str, title: &'static str, is_on: Signal<bool>, flip: Callback<()>| {
        view! { <button class="quiet" title=title aria-pressed=move || is_on.get().to_string() on:click=move |_| flip.run(())>{name}</button> }
    };
    let pane = move |name, pane| {
        let is_shown = Signal::derive(move || session.focus.pane.get() == pane);
        switch(name, "", is_shown, Callback::new(move |()| session.switch_pane(pane)))
    };
    let flip_filters = move |()| {
        shows_filters.update(|shows| *shows = !*shows);
        request_animation_frame(|| browser::focus(".filters input"));
    };
    let has_filters = move || shows_filters.get() || !search.filters.read().is_empty();
    let is_log = move || session.focus.pane.get() == Pane::Log;
    view! {
        <div class="tools">
            <Show when=move || has_details.get() && session.comparison().is_none() && session.build.read().source.rows != 0>
                <div class="segments">{pane(if session.build.read_untracked().is_recipe() { "Script" } else { "Step" }, Pane::Details)} {pane(if session.build.read_untracked().is_document() { "Source" } else { "Log" }, Pane::Log)}</div>
            </Show>
            <Show when=move || session.comparison().is_some()>
                <div class="segments">{pane("Comparison", Pane::Comparison)} {pane("Log", Pane::Log)}</div>
                {switch("New lines only", "Hide the lines that the passing run has too", search.only_new.into(), Callback::new(move |()| session.toggle_only_new()))}
            </Show>
            <div class="search">
                {icon(icon::SEARCH)}
                <input
                    type="text"
                    role="searchbox"
                    aria-label="Search the log"
                    placeholder="Search, or /regex/"
                    spellcheck="false"
                    autocapitalize="off"
                    prop:value=move || search.typed.get()
                    on:input=move |event| session.search_for(event_target_value(&event))
                    on:keydown=key
                />
                {regex_switch(Signal::derive(move || search.sought().is_regex), move || session.toggle_regex())}
                <span class="result" role="status">{move || result(session)}</span>
                <Show when=move || search.current.read().is_some()>
                    {icon_button(icon::UP, "Previous match", move || session.step_match(true))}
                    {icon_button(icon::DOWN, "Next match", move || session.step_match(false))}
                </Show>
            </div>
            <Show when=is_log>
                {switch("Wrap", "Wrap long lines (w)", Signal::derive(move || app.settings.read().wraps()), Callback::new(move |()| app.toggle_wrap()))}
                {(!session.is_digest()).then(|| view! {
                    {switch("Filter", "Show only some lines", Signal::derive(has_filters), Callback::new(flip_filters))}
                    {switch("Raw", "Show the text as it is in the file (r)", session.log.is_raw.into(), Callback::new(move |()| session.toggle_raw()))}
                    {time_menu(session)}
                })}
            </Show>
        </div>
        <Show when=move || is_log() && has_filters()>{filters(session)}</Show>
    }
}

/// Draws the switch for regular expressions. It also shows as pressed when the text stands between slashes.
fn regex_switch(is_on: Signal<bool>, flip: impl Fn() + 'static) -> impl IntoView {
    let label = "Regular expression";
    view! { <button class="quiet square mono" aria-label=label title=label aria-pressed=move || is_on.get().to_string() on:click=move |_| flip()>".*"</button> }
}

fn result(session: Session) -> Option<impl IntoView> {
    let (text, matches, is_fault) = match session.search.found.get() {
        None if session.search.typed.read().is_empty() => return None,
        None => ("…".into(), None, false),
        Some(Err(why)) => (format!("Bad pattern: {why}"), None, true),
        Some(Ok(found)) if !found.is_complete => (format!("{}…", words::number(found.count)), None, false),
        Some(Ok(found)) => {
            let current = session.search.current.get().filter(|_| found.count > 0);
            let said = |(_, ordinal)| format!("{} of {}", words::number(ordinal), words::number(found.count));
            (current.map_or("No matches".into(), said), Some(found.count), false)
        }
    };
    Some(view! { <span data-matches=matches class:fault=is_fault>{text}</span> })
}

fn time_menu(session: Session) -> impl IntoView {
    let app = session.app;
    let choose = move |event| {
        let chosen = TimeMode::ALL.into_iter().find(|mode| mode.1 == event_target_value(&event));
        app.change_settings(|settings| settings.time = chosen.map_or(settings.time, |mode| mode.0));
    };
    let option = move |(mode, name): (TimeMode, &'static str)| view! { <option selected=move || app.settings.read().time == mode>{name}</option> };
    view! {
        <Show when=move || session.log.has_times.get()>
            <select class="wide-only" aria-label="Times" on:change=choose>{TimeMode::ALL.map(option)}</select>
        </Show>
    }
}

fn filters(session: Session) -> impl IntoView {
    let (search, typed) = (session.search, RwSignal::new(String::new()));
    let is_regex = RwSignal::new(None);
    let draft = Memo::new(move |_| sought(&typed.read(), is_regex.get()));
    let add = move |exclude: bool| {
        if let Some(sought) = Some(draft.get_untracked()).filter(|sought| !sought.text.is_empty()) {
            session.change_filters(|filters| filters.push(Filter { sought, exclude }));
            typed.set(String::new());
            is_regex.set(None);
        }
    };
    let chip = move |(index, filter): (usize, Filter)| {
        let flip = move |_| session.change_filters(|filters| filters[index].exclude ^= true);
        let Sought { text, is_regex } = filter.sought;
        let text = if is_regex { format!("/{text}/") } else { text };
        view! {
            <span class="filter" class:exclude=filter.exclude>
                <button class="quiet" title="Switch between showing and hiding" on:click=flip>{if filter.exclude { "hide" } else { "show" }} <code>{text}</code></button>
                {icon_button(icon::CLOSE, "Remove this filter", move || session.change_filters(|filters| drop(filters.remove(index))))}
            </span>
        }
    };
    let set_context = move |event| {
        search.context.set(event_target_value(&event).parse().unwrap_or(0).min(999));
        session.change_filters(|_| {});
    };
    view! {
        <div class="tools filters">
            <input type="text" aria-label="Filter lines" placeholder="Text, or /regex/" spellcheck="false" bind:value=typed on:keydown=move |event| if event.key() == "Enter" { add(event.shift_key()) } />
            {regex_switch(Signal::derive(move || draft.read().is_regex), move || is_regex.set(Some(!draft.read_untracked().is_regex)))}
            <button on:click=move |_| add(false)>"Show only"</button>
            <button on:click=move |_| add(true)>"Hide"</button>
            <label title="Lines around those that \"Show only\" picks">"Context " <input type="number" min="0" max="999" disabled=move || !search.picks_rows() prop:value=move || search.context.get().to_string() on:input=set_context /></label>
            {move || search.filters.get().into_iter().enumerate().map(chip).collect_view()}
            {move || search.filter_fault.get().map(|why| view! { <span class="fault" role="status">"Bad filter: " {why}</span> })}
        </div>
    }
}
