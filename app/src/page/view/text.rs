//! Untrusted text as text nodes, with its colours, links and placeholders.

use leptos::prelude::*;
use whyred_parser::internal::{Span, Style};

use crate::page::logic::{inline, palette};

/// A link if `url` is a web address; otherwise its name and its target as text.
pub fn link(name: String, url: String) -> AnyView {
    match inline::is_web(&url) {
        true => anchor(name, url).into_any(),
        false => view! { <span>{name} " " <code>{url}</code></span> }.into_any(),
    }
}

pub fn anchor(content: impl IntoView, url: String) -> impl IntoView {
    view! { <a href=url.clone() title=url target="_blank" rel="noopener noreferrer">{content}</a> }
}

pub fn spans(spans: &[Span]) -> Vec<AnyView> {
    spans.iter().map(span).collect()
}

pub fn with_placeholders(text: &str) -> Vec<AnyView> {
    let piece = |(piece, is_marked): (&str, bool)| {
        match is_marked {
        true => view! { <span class="placeholder" class:redacted=piece == whyred_parser::internal::REDACTED>{piece.to_string()}</span> }.into_any(),
        false => piece.to_string().into_any(),
    }
    };
    inline::with_placeholders(text).into_iter().map(piece).collect()
}

fn span(span: &Span) -> AnyView {
    let piece = |(piece, is_url): (&str, bool)| {
        if is_url { anchor(piece.to_string(), piece.into()).into_any() } else { piece.to_string().into_any() }
    };
    let content = match &span.link {
        Some(url) if inline::is_web(url) => anchor(span.text.clone(), url.clone()).into_any(),
        _ if span.text.contains("://") => {
            inline::with_urls(&span.text).into_iter().map(piece).collect_view().into_any()
        }
        _ => span.text.clone().into_any(),
    };
    if span.found {
        view! { <mark>{content}</mark> }.into_any()
    } else if span.style == Style::default() {
        content
    } else {
        let (classes, color, fill) = palette::css(span.style);
        view! { <span class=classes style:color=color style:background=fill>{content}</span> }.into_any()
    }
}
