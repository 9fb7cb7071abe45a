//! Two bars of the log: one names the step in view, and the other offers actions on the selection.

use leptos::prelude::*;
use whyred_parser::internal::{UserRule, words};

use super::icon::{self, icon_button};
use super::log::Log;
use super::verdict;
use crate::page::state::{Align, Dialog};

impl Log {
    pub fn sticky_header(self) -> impl IntoView {
        let session = self.session;
        let crumbs = move || {
            let build = session.build.read();
            let path = session.log.top_step.get().map_or(Vec::new(), |step| build.path(step));
            let crumb = |step: usize| {
                let (title, row) = (build.steps[step].title().to_string(), build.steps[step].first.row);
                view! { <button class="crumb" on:click=move |_| session.show_row(row, Align::Top)>{title}</button> }
            };
            path[path.len().saturating_sub(6)..].iter().copied().map(crumb).collect_view()
        };
        let step = move || session.log.top_step.get().filter(|_| !session.is_digest());
        let save = move || {
            step().map(|step| icon_button(icon::SAVE, "Save this step's output", move || session.save_step(step)))
        };
        view! { <div class="sticky" hidden=move || session.build.read().steps.is_empty()><div class="crumbs">{crumbs}</div> {save}</div> }
    }

    pub fn selection_bar(self) -> impl IntoView {
        let session = self.session;
        let make_rule = move |_| {
            let row = session
                .selected_places()
                .and_then(|(first, _)| session.log.rows.read_untracked().get(&first.row).cloned());
            let text: String = row.iter().flat_map(|row| &row.1.spans).map(|span| span.text.as_str()).collect();
            // Rules see a line without the runner's `##[...]` mark, so the pattern must leave it out too.
            let text =
                text.strip_prefix("##[").and_then(|rest| rest.split_once(']')).map_or(text.as_str(), |(_, rest)| rest);
            session.app.dialog.set(Some(Dialog::Rules(UserRule::like(text).pattern)));
        };
        let count = Memo::new(move |_| session.selected_lines());
        view! {
            <Show when=move || count.get() != 0>
                <div class="selection">
                    <span>{move || words::count(count.get(), "line")}</span>
                    <button class="quiet" on:click=move |_| session.copy_selection()>"Copy"</button>
                    <Show when=move || count.get() == 1 && !session.is_digest()><button class="quiet" on:click=make_rule>"Make a rule"</button></Show>
                    {(!session.is_digest()).then(|| verdict::cause_button(session, move || session.selected_span(), move || session.toggle_selection_as_cause()))}
                    {icon_button(icon::CLOSE, "Clear the selection", move || session.clear_selection(true))}
                </div>
            </Show>
        }
    }
}
