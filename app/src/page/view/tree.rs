//! The step tree.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};
use whyred_parser::internal::words;
use whyred_parser::{Build, Status};

use super::icon::{self, icon, icon_button, status_icon};
use super::scroller::Scroller;
use crate::page::logic::outline::{self, Item};
use crate::page::state::{Pane, Session};

const ROW_HEIGHT: f64 = 26.0;

#[derive(Clone, Copy)]
struct Tree {
    session: Session,
    items: Memo<Vec<Item>>,
    scroller: Scroller,
    /// `selected` is the row of the selected step, and `here` that of the step in view in the log.
    selected: Memo<Option<usize>>,
    here: Memo<Option<usize>>,
}

pub fn tree(session: Session) -> impl IntoView {
    let filter = session.places.step_filter;
    let children = Memo::new(move |_| outline::children(&session.build.read().steps));
    let items = Memo::new(move |_| {
        let build = session.build.read();
        let fold_runs = !matches!(build.verdict.status, Status::Success | Status::Unknown);
        outline::items(&build.steps, &children.read(), &session.focus.openness.read(), filter.read().trim(), fold_runs)
    });
    let row_of = move |step: Option<usize>| outline::position(&items.read(), &session.build.read().steps, step?);
    let tree = Tree {
        session,
        items,
        scroller: Scroller::new(Signal::derive(move || items.read().len() as u64), ROW_HEIGHT),
        selected: Memo::new(move |_| row_of(session.focus.step.get())),
        here: Memo::new(move |_| row_of(session.log.top_step.get())),
    };
    tree.scroller.keep_place(session, "steps");
    let is_measured = Memo::new(move |_| tree.scroller.page() > 0.0);
    let follow = move |step: RwSignal<Option<usize>>, row: Memo<Option<usize>>| {
        Effect::new(move || {
            if let (Some(_), true, Some(row)) = (step.get(), is_measured.get(), row.get_untracked()) {
                tree.scroller.show(row as u64);
            }
        });
    };
    follow(session.log.top_step, tree.here);
    follow(session.focus.step, tree.selected);

    let visible = move || {
        tree.scroller
            .visible()
            .filter_map(|slot| Some((slot as usize, items.read().get(slot as usize)?.clone())))
            .collect::<Vec<_>>()
    };
    let rows = view! { <For each=visible key=|row| row.clone() children=move |(slot, item)| tree.row(slot, item) /> };
    let active = move || {
        tree.selected
            .get()
            .filter(|&row| tree.scroller.visible().contains(&(row as u64)))
            .map(|row| format!("step-{row}"))
    };
    view! {
        <div class="tools">
            <input type="text" placeholder="Filter steps" aria-label="Filter steps" spellcheck="false" bind:value=filter />
            {icon_button(icon::EXPAND, "Expand all", move || session.set_all_open(true))}
            {icon_button(icon::COLLAPSE, "Collapse all", move || session.set_all_open(false))}
        </div>
        <Show when=move || items.read().is_empty() && !filter.read().is_empty()><p class="empty">"No step has that in its name."</p></Show>
        <div class="list" on:keydown=move |event| tree.key(&event)>
            {tree.scroller.view(rows, None).attr("role", "tree").attr("aria-label", "Steps").attr("tabindex", "0").attr("aria-activedescendant", active)}
        </div>
    }
}

impl Tree {
    fn row(self, slot: usize, item: Item) -> impl IntoView {
        let (open, depth, position) = (item.open, item.depth, item.position);
        let item = StoredValue::new(item);
        let toggle = move |event: MouseEvent| {
            event.stop_propagation();
            self.set_open(&item.get_value(), open != Some(true));
        };
        let choose = move |_| {
            let item = item.get_value();
            if item.run.is_empty() {
                self.choose(item.step);
                self.session.focus.shows_tree.set(open == Some(false) && self.session.focus.shows_tree.get_untracked());
            }
            if open == Some(false) {
                self.set_open(&item, true);
            }
        };
        view! {
            <div
                id=format!("step-{slot}")
                class="step"
                class:here=move || self.here.get() == Some(slot)
                role="treeitem"
                aria-expanded=open.map(|open| open.to_string())
                aria-selected=move || (self.selected.get() == Some(slot)).to_string()
                aria-posinset=position.0
                aria-setsize=position.1
                on:click=choose
            >
                <span class="label" style:padding-left=format!("{}px", 4 + 14 * depth.min(14))>
                    <span class="twisty" on:click=toggle>{open.map(|_| icon(icon::CHEVRON))}</span>
                    {move || item.with_value(|item| self.label(&self.session.build.read(), item))}
                </span>
            </div>
        }
        .attr("aria-level", depth + 1)
    }

    fn label(self, build: &Build, item: &Item) -> Option<impl IntoView + use<>> {
        let step = build.steps.get(item.step)?;
        let is_single = item.run.is_empty();
        let steps = if is_single { std::slice::from_ref(&item.step) } else { &item.run };
        let title = match steps.len() {
            1 => step.title().into(),
            count => format!("{} {} steps", words::number(count as u64), step.status.word()),
        };
        let duration = steps.iter().filter_map(|&step| build.steps.get(step)?.duration_ms).reduce(|sum, ms| sum + ms);
        let found = self.session.search.found.read();
        let by_step = found.iter().flatten().next().map_or(&[][..], |found| &found.by_step);
        let matches: u64 = steps
            .iter()
            .filter_map(|step| Some(by_step[by_step.binary_search_by_key(step, |found| found.0).ok()?].1))
            .sum();
        let finding = build
            .findings
            .iter()
            .position(|finding| {
                finding.step == Some(item.step) && (finding.consequence_of.is_none() || !finding.only_names_command())
            })
            .filter(|_| is_single && !build.is_document());
        let hides_failure = step.contains_failure && !step.status.is_failure();
        Some(view! {
            {status_icon(step.status)}
            <span class="title" class:muted=!is_single || step.tolerated title=is_single.then(|| step.name.clone())>{title}</span>
            {finding.map(|index| view! { <span class="chip cause" class:minor={index > 0}>{if index == 0 { "cause" } else { "finding" }}</span> })}
            {hides_failure.then(|| view! { <span class="dot" role="img" aria-label="contains a failure" title="Contains a failure" /> })}
            <span class="note" class:kept=step.tolerated title=step.note.clone()>{step.note.clone().filter(|_| is_single)}</span>
            {(matches > 0).then(|| view! { <span class="chip matches" title="Matches">{words::number(matches)}</span> })}
            <span class="duration">{duration.map(words::duration)}</span>
        })
    }

    fn choose(self, step: usize) {
        let session = self.session;
        session.choose_step(step);
        if session.build.read_untracked().is_document() && session.search.typed.read_untracked().is_empty() {
            session.focus.pane.set(Pane::Details);
        }
    }

    fn set_open(self, item: &Item, open: bool) {
        match item.run[..] {
            [] if item.open.is_some() => self.session.set_open(item.step, open),
            _ => self.session.focus.openness.update(|openness| openness.unfolded.extend(&item.run)),
        }
    }

    /// Handles the keys of ARIA's tree pattern.
    fn key(self, event: &KeyboardEvent) {
        let (items, page) = (self.items.read_untracked(), untrack(|| self.scroller.page()) as usize);
        let at = self.selected.get_untracked();
        let Some(item) =
            items.get(at.unwrap_or(0)).cloned().filter(|_| !event.ctrl_key() && !event.meta_key() && !event.alt_key())
        else {
            return;
        };
        let (next, here) = (at.map_or(0, |at| at + 1), at.unwrap_or(0));
        let (target, open) = match (event.key().as_str(), item.open) {
            ("ArrowDown" | "j", _) | ("ArrowRight", Some(true)) => (next, None),
            ("ArrowUp" | "k", _) => (here.saturating_sub(1), None),
            ("PageDown", _) => (here + page, None),
            ("PageUp", _) => (here.saturating_sub(page), None),
            ("Home" | "g", _) => (0, None),
            ("End" | "G", _) => (items.len(), None),
            ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) | ("Enter" | " ", Some(_)) => {
                (here, item.open.map(|open| !open))
            }
            ("ArrowLeft", _) => {
                (items[..here].iter().rposition(|above| above.depth < item.depth).unwrap_or(here), None)
            }
            ("ArrowRight" | "Enter" | " ", None) => (here, None),
            _ => return,
        };
        let step = items[target.min(items.len() - 1)].step;
        drop(items);
        event.prevent_default();
        self.choose(step);
        open.into_iter().for_each(|open| self.set_open(&item, open));
    }
}
