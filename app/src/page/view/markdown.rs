//! Draws a producer's Markdown from the parser's events. HTML is shown as text, except for line breaks and plain links.
//! Images are not loaded.

use leptos::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use whyred_parser::internal::{Span, words};

use super::text;
use crate::page::logic::inline::is_web;

const DEEPEST: usize = 20;
const LONGEST: usize = 50_000;

pub fn markdown(source: &str) -> impl IntoView + use<> {
    let mut source = words::shorten(source, LONGEST);
    for line_break in ["<br/>", "<br>", "<br />", "</br>"] {
        source = source.replace(line_break, "\n");
    }
    view! { <div class="markdown">{content(&mut faithful(&source).into_iter(), 0)}</div> }
}

/// Parses `source`, and undoes markup that was not meant. Producers do not escape paths and names, so `out\_gen\*.pdb`
/// and `__init__.py` must stay as they are.
fn faithful(source: &str) -> Vec<Event<'_>> {
    let (mut events, mut text_end) = (Vec::new(), 0);
    for (event, range) in
        Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        let (before, own) = (&source[..range.start], &source[range.clone()]);
        let is_meant =
            own.starts_with('*') && !before.ends_with(|it: char| it.is_alphanumeric() || "/\\.".contains(it));
        match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if !is_meant => {
                events.push(Event::Text(own[..1].into()))
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if !is_meant => {
                events.push(Event::Text(own[..2].into()))
            }
            Event::Text(_) => {
                events.extend((before.ends_with('\\') && text_end < range.start).then(|| Event::Text("\\".into())));
                text_end = range.end;
                events.push(event);
            }
            Event::HardBreak if own.starts_with('\\') => events.extend([Event::Text("\\".into()), event]),
            _ => events.push(event),
        }
    }
    events
}

/// Turns events into views, up to the end of the element that is open.
fn content(events: &mut std::vec::IntoIter<Event>, depth: usize) -> Vec<AnyView> {
    let (mut views, mut flattened) = (Vec::new(), 0);
    // The target of the open `<a href>`, and the index in `views` at which its label starts.
    let mut anchor: Option<(String, usize)> = None;
    while let Some(event) = events.next() {
        match event {
            Event::Start(_) if depth == DEEPEST => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::End(_) => break,
            Event::Start(tag) => views.push(element(tag, content(events, depth + 1))),
            Event::InlineHtml(html) if href(&html).is_some() => {
                anchor = href(&html).map(|url| (url.into(), views.len()))
            }
            Event::InlineHtml(html) if &*html == "</a>" && anchor.is_some() => {
                let (url, start) = anchor.take().unwrap_or_default();
                let label = views.split_off(start);
                views.push(text::anchor(label, url).into_any());
            }
            Event::Text(text) => views.extend(text::spans(&Span::lines_of(&text).join(&line_break()))),
            Event::Html(text) | Event::InlineHtml(text) => views.push(text.to_string().into_any()),
            Event::Code(code) => views.push(view! { <code>{code.to_string()}</code> }.into_any()),
            Event::SoftBreak | Event::HardBreak | Event::Rule => views.push(view! { <br /> }.into_any()),
            _ => {}
        }
    }
    views
}

fn line_break() -> Span {
    Span { text: "\n".into(), ..Default::default() }
}

fn href(html: &str) -> Option<&str> {
    html.strip_prefix("<a href=")?.split(['"', '\'']).nth(1).filter(|url| is_web(url))
}

fn element(tag: Tag, inner: Vec<AnyView>) -> AnyView {
    match tag {
        Tag::Paragraph | Tag::HtmlBlock => view! { <p>{inner}</p> }.into_any(),
        Tag::Heading { .. } => view! { <p><strong>{inner}</strong></p> }.into_any(),
        Tag::BlockQuote(_) => view! { <blockquote>{inner}</blockquote> }.into_any(),
        Tag::CodeBlock(_) => view! { <pre>{inner}</pre> }.into_any(),
        Tag::List(Some(start)) => view! { <ol start=start>{inner}</ol> }.into_any(),
        Tag::List(None) => view! { <ul>{inner}</ul> }.into_any(),
        Tag::Item => view! { <li>{inner}</li> }.into_any(),
        Tag::Table(_) => view! { <table>{inner}</table> }.into_any(),
        Tag::TableHead | Tag::TableRow => view! { <tr>{inner}</tr> }.into_any(),
        Tag::TableCell => view! { <td>{inner}</td> }.into_any(),
        Tag::Emphasis => view! { <em>{inner}</em> }.into_any(),
        Tag::Strong => view! { <strong>{inner}</strong> }.into_any(),
        Tag::Strikethrough => view! { <s>{inner}</s> }.into_any(),
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if is_web(&dest_url) => {
            text::anchor(inner, dest_url.to_string()).into_any()
        }
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            view! { {inner} " " <code>{dest_url.to_string()}</code> }.into_any()
        }
        _ => inner.into_any(),
    }
}
