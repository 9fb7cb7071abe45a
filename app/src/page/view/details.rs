//! What the producer attached to the selected step, and to the build.

use leptos::prelude::*;
use whyred_parser::internal::{Span, words};
use whyred_parser::{Build, Details, Field, NamedLog, Step};

use super::icon::{self, icon, status_icon};
use super::markdown::markdown;
use super::paged::{lazy_fold, paged};
use super::text::{self, with_placeholders};
use crate::page::logic::json::{self, Node};
use crate::page::state::Session;

/// A named log starts open if it has no more lines than this.
const SHORT_LOG: usize = 30;

pub fn details(session: Session) -> impl IntoView {
    let content = move || {
        let build = session.build.read();
        let step = session.focus.step.get().and_then(|step| build.steps.get(step));
        view! {
            {step.map_or_else(|| overview(&build).into_any(), |step| of_step(session, step).into_any())}
            {section("The whole build", fields(&build.fields, step.is_none()))}
        }
    };
    view! { <div class="details" tabindex="0" role="region" aria-label="Details">{content}</div> }
}

fn overview(build: &Build) -> impl IntoView + use<> {
    let count = |test: fn(&Details) -> bool| {
        build.steps.iter().filter(|step| step.details.as_deref().is_some_and(test)).count() as u64
    };
    let said = match (build.steps.len(), count(|details| !details.command.is_empty())) {
        (0, _) => "It has no steps.".into(),
        (_, 0) => "Select a step to see what is attached to it.".into(),
        (_, commands) => format!(
            "It runs {}. Select a step to see its command, environment, logs and links.",
            words::count(commands, "command")
        ),
    };
    view! { <h2>{build.job.name.clone().unwrap_or(build.source.name.clone())}</h2> <p class="muted">{said}</p> }
}

/// Draws the details of a recipe's whole run, which go at the end of its script.
pub fn of_build(build: &Build) -> impl IntoView + use<> {
    let has_no_failed_step = build.findings.first().is_none_or(|cause| cause.step.is_none());
    view! { {has_no_failed_step.then(|| traceback(build))} {section("The whole build", fields(&build.fields, false))} }
}

/// The traceback in a recipe's result, if it has one.
pub fn traceback(build: &Build) -> impl IntoView + use<> {
    let of_field = |field: &Field| {
        let value: serde_json::Value =
            serde_json::from_str(&field.value).ok().filter(|_| field.name.starts_with("$result."))?;
        let traceback = if field.name.ends_with(".traceback") { &value } else { value.get("traceback")? };
        let rows: Vec<&str> = traceback.as_array()?.iter().filter_map(|row| row.as_str()).collect();
        Some(lines(&rows.join("\n")))
    };
    section("The result's traceback", build.fields.iter().filter_map(of_field).collect())
}

pub fn of_step(session: Session, step: &Step) -> impl IntoView + use<> {
    let none = Details::default();
    let details = step.details.as_deref().unwrap_or(&none);
    let facts = [
        Some(step.status.word().to_string()),
        step.duration_ms.map(words::duration),
        details.timeout_ms.map(|ms| format!("timeout {}", words::duration(ms))),
        details.infra.then(|| "infra step".into()),
    ];
    let variable = |(name, value): &(String, Option<String>)| {
        let value = value.as_deref().map_or_else(
            || view! { <em class="muted">"unset"</em> }.into_any(),
            |value| with_placeholders(value).into_any(),
        );
        view! { <dt>{name.clone()}</dt> <dd>{value}</dd> }.into_any()
    };
    let link =
        |link: &whyred_parser::Link| view! { <li>{text::link(link.name.clone(), link.url.clone())}</li> }.into_any();
    let listed = |items: Vec<AnyView>, wrap: fn(Vec<AnyView>) -> AnyView| {
        if items.is_empty() { items } else { vec![wrap(items)] }
    };
    let is_bare = *details == none;
    view! {
        <h2>{status_icon(step.status)} {step.name.clone()}</h2>
        <p class="facts">{facts.into_iter().flatten().map(|fact| view! { <span class="chip">{fact}</span> }).collect_view()}</p>
        {is_bare.then(|| view! { <p class="muted">{if session.is_digest() { "This link holds nothing more of this step." } else { "This step runs no command of its own." }}</p> })}
        {[&details.summary, &details.text].into_iter().flatten().map(|text| markdown(text)).collect_view()}
        {(!details.command.is_empty()).then(|| command(session, details))}
        {section("Directory", details.directory.iter().map(|path| view! { <code>{with_placeholders(path)}</code> }.into_any()).collect())}
        {section("Environment", listed(details.environment.iter().map(variable).collect(), |items| view! { <dl>{items}</dl> }.into_any()))}
        {section("Standard input", details.stdin.iter().map(|text| content(text)).collect())}
        {section("Output", (!details.output.is_empty()).then(|| lines(&details.output.join("\n"))).into_iter().collect())}
        {section("Links", listed(details.links.iter().map(link).collect(), |items| view! { <ul>{items}</ul> }.into_any()))}
        {section("Logs", details.logs.iter().map(named_log).collect())}
        {section("Properties", fields(&details.properties, true))}
        {section("Other keys", fields(&details.other, false))}
    }
}

fn section(title: &'static str, items: Vec<AnyView>) -> Option<impl IntoView> {
    (!items.is_empty()).then(|| view! { <section><h3>{title}</h3> {items}</section> })
}

fn command(session: Session, details: &Details) -> impl IntoView + use<> {
    let line = details.shell_line();
    let argument = |word: &String| view! { <li class:blank=word.is_empty()>{with_placeholders(word)}</li> };
    let shown = with_placeholders(&words::shorten(&line, 600));
    view! {
        <section>
            <h3>"Command"</h3>
            <div class="shell">
                <code>{shown}</code>
                <button on:click=move |_| session.app.copy(line.clone(), "Copied the command.".into())>{icon(icon::COPY)} "Copy"</button>
            </div>
            <ol class="arguments" start="0" aria-label="Arguments">{details.command.iter().map(argument).collect_view()}</ol>
        </section>
    }
}

fn named_log(log: &NamedLog) -> AnyView {
    if let Some(url) = &log.url {
        return view! { <p>{text::link(log.name.clone(), url.clone())}</p> }.into_any();
    }
    let count = log.text.lines().count();
    let about = if count == 0 { "empty".into() } else { words::count(count as u64, "line") };
    fold(log.name.clone(), about, log.text.clone(), (1..=SHORT_LOG).contains(&count))
}

fn fields(fields: &[Field], open: bool) -> Vec<AnyView> {
    let field = |field: &Field| match field.value.len() {
        ..=80 => view! { <dl><dt>{field.name.clone()}</dt> <dd>{with_placeholders(&field.value)}</dd></dl> }.into_any(),
        length => fold(field.name.clone(), String::new(), field.value.clone(), open && length < 600),
    };
    fields.iter().map(field).collect()
}

fn fold(name: String, about: String, text: String, open: bool) -> AnyView {
    let head = view! { {name} " " <span class="muted">{about}</span> };
    lazy_fold(head.into_any(), RwSignal::new(open.into()), move || content(&text))
}

fn content(text: &str) -> AnyView {
    let Some(node) = json::outline(text) else { return lines(text) };
    view! { <div class="code">{json_node(node, 0)}</div> }.into_any()
}

fn lines(text: &str) -> AnyView {
    let lines = Span::lines_of(text);
    let count = lines.len();
    let line = move |at: usize| match &lines[at][..] {
        [plain] if plain.style == Default::default() && !plain.text.contains("://") => {
            view! { <div>{with_placeholders(&plain.text)}</div> }.into_any()
        }
        spans => view! { <div>{text::spans(spans)}</div> }.into_any(),
    };
    view! { <div class="code">{paged(count, line)}</div> }.into_any()
}

fn json_node(Node { text, children, closing }: Node, depth: usize) -> AnyView {
    if children.is_empty() {
        return view! { <div>{with_placeholders(&text)} {closing}</div> }.into_any();
    }
    let (count, children) = (children.len(), std::sync::Arc::new(children));
    let is_open = RwSignal::new(depth == 0 || depth < 4 && count <= 20);
    let toggled =
        move |event: web_sys::Event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    let inner = move || {
        let children = children.clone();
        is_open.get().then(|| paged(count, move |at| json_node(children[at].clone(), depth + 1)))
    };
    view! {
        <details class="json" open=is_open.get_untracked() on:toggle=toggled>
            <summary>{text} <span class="folded">" … " {count} " " {closing.clone()}</span></summary>
            <div class="nested">{inner}</div>
            <div>{closing}</div>
        </details>
    }
    .into_any()
}
