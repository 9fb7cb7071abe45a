//! The tabs beside the tree: findings, annotations, and unstable features.

use leptos::prelude::*;
use whyred_parser::internal::words;
use whyred_parser::{Annotation, CrateFeatures, Finding, Severity, Status};

use super::icon::status_icon;
use super::scroller::Scroller;
use super::virtual_list::virtual_list;
use crate::page::state::Session;

pub fn findings(session: Session) -> impl IntoView {
    let card = move |(index, finding): (usize, &Finding)| {
        let mut facts = vec![format!("line {}", words::number(finding.anchor.line))];
        facts.extend(finding.qualifiers());
        facts.extend(finding.consequence_of.map(|_| "consequence".to_string()));
        view! {
            <button class="finding" aria-current=move || (session.focus.finding.get() == index).to_string() on:click=move |_| session.show_finding(index)>
                <strong>{finding.label()}</strong> <span class="muted">{facts.join(" · ")}</span> <code>{finding.summary.clone()}</code>
            </button>
        }
    };
    view! { <div class="cards" node_ref=session.scrolled("findings")>{move || session.build.read().findings.iter().enumerate().map(card).collect_view()}</div> }
}

#[derive(Clone, PartialEq)]
enum AnnotationItem {
    File(String, usize),
    Annotation(Annotation),
}

/// Lists the annotations by file. The files with errors come first.
pub fn annotations(session: Session) -> impl IntoView {
    let lines = Memo::new(move |_| {
        let build = session.build.read();
        let mut all: Vec<&Annotation> = build.annotations.iter().collect();
        all.sort_by_key(|annotation| (&annotation.file, annotation.severity, annotation.line));
        let mut files: Vec<&[&Annotation]> = all.chunk_by(|a, b| a.file == b.file).collect();
        files.sort_by_key(|file| (file[0].severity, file[0].file.is_none(), file[0].place));
        let mut lines = Vec::new();
        for file in files {
            lines.push(AnnotationItem::File(file[0].file.clone().unwrap_or("The build".into()), file.len()));
            lines.extend(file.iter().map(|&annotation| AnnotationItem::Annotation(annotation.clone())));
        }
        lines
    });
    let row = move |index: usize| {
        move || {
            match lines.read().get(index).cloned() {
            Some(AnnotationItem::File(name, count)) => view! { <div class="file" title=name.clone()><span><bdi>{name.clone()}</bdi></span> <span class="count">{count}</span></div> }.into_any(),
            Some(AnnotationItem::Annotation(it)) => annotation(session, it).into_any(),
            None => ().into_any(),
        }
        }
    };
    let scroller = Scroller::new(Signal::derive(move || lines.read().len() as u64), 26.0);
    scroller.keep_place(session, "annotations");
    virtual_list(scroller, "Annotations", row)
}

fn annotation(session: Session, it: Annotation) -> impl IntoView {
    let status = match it.severity {
        Severity::Error => Status::Failure,
        Severity::Warning => Status::Warning,
        Severity::Notice => Status::Unknown,
    };
    let go = move |_| {
        session.log.selection.set(Some((it.place, it.place)));
        session.publish_selection(false);
        session.go_to_row(it.place.row);
    };
    view! {
        <button class="annotation" title=it.message.clone() on:click=go>
            {status_icon(status)}
            <span class="muted">{[it.line, it.column].iter().flatten().map(u32::to_string).collect::<Vec<_>>().join(":")}</span>
            <span class="title">{it.message.clone()}</span>
            {(it.count > 1).then(|| view! { <span class="chip">"×" {words::number(it.count)}</span> })}
        </button>
    }
}

pub fn features(session: Session) -> impl IntoView {
    let rows = |of: &CrateFeatures| {
        let stable = |since: &Option<String>| {
            since.as_ref().map_or("language".into(), |since| format!("language, stable since {since}"))
        };
        let language = of.language.iter().map(|(name, since)| (name.clone(), stable(since)));
        let mut features: Vec<(String, String)> =
            language.chain(of.library.iter().map(|name| (name.clone(), "library".into()))).collect();
        if features.is_empty() {
            features.push((String::new(), "none".into()));
        }
        let row = |(at, (name, kind)): (usize, (String, String))| {
            view! { <tr><th scope="row">{(at == 0).then(|| of.name.clone())}</th> <td><code>{name}</code></td> <td class="muted">{kind}</td></tr> }
        };
        features.into_iter().enumerate().map(row).collect_view()
    };
    view! {
        <div class="cards" tabindex="0">
            <table>
                <thead><tr><th>"Crate"</th> <th>"Unstable feature"</th> <th>"Kind"</th></tr></thead>
                <tbody>{move || session.build.read().features.iter().map(rows).collect_view()}</tbody>
            </table>
        </div>
    }
}
