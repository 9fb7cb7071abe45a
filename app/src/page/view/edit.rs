//! Draws what changed in one part of a step, with the differences within its lines marked.

use leptos::prelude::*;
use whyred_parser::internal::marking::{self, Marked};
use whyred_parser::internal::{Edit, Sign};

use super::comparison::sentence;
use super::paged::paged;
use super::text::with_placeholders;

/// A longer line is folded around its differences.
const LONGEST_LINE: usize = 600;

pub fn edit(edit: &Edit) -> AnyView {
    let lines: Vec<(Sign, Marked)> = edit.lines.iter().map(|line| line.0).zip(edit.marked()).collect();
    let line = move |at: usize| match lines[at].clone() {
        (Sign::Added, line) => view! { <ins>{foldable(line)}</ins> }.into_any(),
        (Sign::Removed, line) => view! { <del>{foldable(line)}</del> }.into_any(),
        (Sign::Same, line) => view! { <div>{foldable(line)}</div> }.into_any(),
        (Sign::Gap, _) => view! { <div>"…"</div> }.into_any(),
    };
    let remark = match edit.present {
        [false, _] => " (new)",
        [_, false] => " (gone)",
        _ if edit.is_white_space => " (form only)",
        _ => "",
    };
    view! { <div class="edit"><p>{sentence(edit.subject())} {remark}</p> <div class="code">{paged(edit.lines.len(), line)}</div></div> }.into_any()
}

fn foldable(whole: Marked) -> impl IntoView {
    let folded = marking::folded(&whole, LONGEST_LINE);
    let is_whole = RwSignal::new(folded == whole);
    let stretch = |(text, differs): &(String, bool)| match differs {
        true => view! { <b>{text.clone()}</b> }.into_any(),
        false => with_placeholders(text).into_any(),
    };
    move || {
        match is_whole.get() {
        true => whole.iter().map(stretch).collect_view().into_any(),
        false => view! { {folded.iter().map(stretch).collect_view()} " " <button class="place" on:click=move |_| is_whole.set(true)>"Show the whole line"</button> }.into_any(),
    }
    }
}
