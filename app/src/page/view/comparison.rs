//! Draws a comparison: its summary, its changes with the rarest first, and the steps of both sides as one tree.

use std::fmt::Display;
use std::sync::Arc;

use leptos::prelude::*;
use whyred_parser::internal::{Case, Change, Comparison, Edit, Group, StepPair, Subject, Word, words};

use super::edit::edit;
use super::icon::status_icon;
use super::paged::{lazy_fold, paged, paged_by};
use super::text::with_placeholders;
use crate::page::logic::sought::has_words;
use crate::page::state::Session;

/// If no more than this many steps have changed, their edits start open.
const FEW: usize = 8;
/// Two logs list their unchanged top-level steps too, unless there are more than this and they would bury the changes.
const LONGEST_OUTLINE: usize = 50;

/// The state that all parts of a comparison's view share.
#[derive(Clone)]
struct Scene {
    session: Session,
    comparison: Arc<Comparison>,
    /// This names the part that is being drawn, so that what is unfolded in it can be kept.
    path: String,
}

pub fn comparison(session: Session) -> Option<impl IntoView> {
    let scene = Scene { session, comparison: untrack(|| session.comparison())?, path: "comparison".into() };
    let comparison = &*scene.comparison;
    let [before, after] = match comparison.names.clone() {
        [before, after] if before == after => [format!("{before} (before)"), format!("{after} (after)")],
        names => names,
    };
    let is_linked = session.is_linked();
    let provenance = match session.has_lost_its_files() {
        true => {
            format!("This is what the tab kept. Compare {} again to see all.", session.locator.read_value().names())
        }
        false => "This is the sender's excerpt, not proof.".into(),
    };
    let (news, filter, is_folders) =
        (&comparison.news, session.places.change_filter, comparison.subject == Subject::Folders);
    let filtered = scene.clone();
    let body = move || if is_folders { filtered.of_folders(&filter.read()) } else { filtered.of_files() };
    Some(view! {
        <div class="comparison" tabindex="0" role="region" aria-label="Comparison" node_ref=session.scrolled("comparison")>
            <div class="overview">
                <h2 data-comparison>{comparison.summary()}</h2>
                <p>
                    <code>{before}</code> " → " <code>{after}</code> " "
                    {(!is_linked).then(|| view! { <button on:click=move |_| session.swap_sides()>"Swap"</button> })}
                </p>
                {news.cause.clone().filter(|_| is_linked || comparison.are_both_red()).map(|cause| view! { <p><strong>{cause}</strong></p> })}
                <p class="muted">{comparison.remarks().join(" · ")}</p>
                {is_linked.then(|| view! { <p class="muted">{provenance}</p> })}
                {is_folders.then(|| view! { <input type="text" aria-label="Filter by case, step or change" placeholder="Filter by case, step or change" spellcheck="false" bind:value=filter /> })}
            </div>
            {body}
        </div>
    })
}

fn section(title: &'static str, count: usize, content: AnyView) -> Option<AnyView> {
    (count > 0).then(|| view! { <section><h3>{title}</h3> <div class="sheet">{content}</div></section> }.into_any())
}

/// Whether each word of `filter` is in one of `texts`.
fn passes<'a>(filter: &str, texts: impl Iterator<Item = &'a str>) -> bool {
    has_words(&texts.collect::<Vec<_>>().join("\n"), filter)
}

fn texts_of(edit: &Edit) -> impl Iterator<Item = &str> {
    [edit.name.as_str()].into_iter().chain(edit.lines.iter().map(|line| line.1.as_str()))
}

impl Scene {
    fn of_folders(&self, filter: &str) -> Vec<Option<AnyView>> {
        let comparison = &*self.comparison;
        let has_case = |&at: &usize| {
            let case = &comparison.cases[at];
            let steps = || case.steps.iter().filter(|step| step.is_notable());
            let edits = steps().flat_map(|step| &step.edits).chain(&case.result).flat_map(texts_of);
            let names =
                steps().map(|step| step.title.as_str()).chain([case.path()]).chain(case.change().map(Change::word));
            filter.is_empty() || passes(filter, names.chain(edits))
        };
        let has_group = |group: &&Group| {
            let paths = group.cases.iter().map(|&case| comparison.cases[case as usize].path());
            let names = group.titles.iter().map(String::as_str).chain(paths).chain([group.change.word()]);
            filter.is_empty() || passes(filter, names.chain(group.edit.iter().flat_map(texts_of)))
        };
        let leading_count = comparison.leading_cases().count();
        let (leading, others): (Vec<usize>, Vec<usize>) =
            (0..comparison.cases.len()).filter(has_case).partition(|&at| at < leading_count);
        let groups: Vec<Group> = comparison.telling_groups().filter(has_group).cloned().collect();
        if leading.len() + others.len() + groups.len() == 0 && !filter.is_empty() {
            return vec![Some(view! { <h3>"No change has those words."</h3> }.into_any())];
        }
        let cases = |name, shown: Vec<usize>| self.list(name, shown.len(), move |scene, at| scene.case(shown[at]));
        vec![
            section("Added, removed, renamed, or with another result", leading.len(), cases("leading", leading)),
            section("Changes to steps, the rarest first", groups.len(), self.groups(groups)),
            section("Other cases that changed", others.len(), cases("others", others)),
        ]
    }

    fn of_files(&self) -> Vec<Option<AnyView>> {
        let comparison = &*self.comparison;
        let (versions, warnings) = (comparison.news.versions.len(), comparison.news.warnings.len());
        let groups: Vec<Group> = comparison.telling_groups().cloned().collect();
        vec![
            section("The same change in several steps", groups.len(), self.groups(groups)),
            section("Changed versions", versions, self.list("versions", versions, Scene::version)),
            section("New warnings", warnings, self.list("warnings", warnings, Scene::warning)),
            comparison
                .cases
                .first()
                .and_then(|case| section("Steps", case.steps.len().max(case.result.len()), self.tree(0))),
        ]
    }

    fn within(&self, part: impl Display) -> Self {
        Self { path: format!("{}/{part}", self.path), ..self.clone() }
    }

    fn list(
        &self,
        name: &str,
        count: usize,
        item: impl Fn(&Self, usize) -> AnyView + Send + Sync + 'static,
    ) -> AnyView {
        let scene = self.within(name);
        paged_by(self.session.kept(scene.path.clone(), 1.0), count, move |at| item(&scene, at))
    }

    /// A fold for the part that this scene names.
    fn fold(&self, head: AnyView, is_open: bool, content: impl Fn(&Self) -> AnyView + Send + 'static) -> AnyView {
        let scene = self.clone();
        lazy_fold(head, self.session.kept(self.path.clone(), is_open.into()), move || content(&scene))
    }

    fn with_edits(&self, head: AnyView, edits: Vec<Edit>, is_open: bool) -> AnyView {
        if edits.is_empty() {
            return leaf(head);
        }
        self.fold(head, is_open, move |_| {
            let edits = edits.clone();
            view! { <div class="within">{paged(edits.len(), move |at| edit(&edits[at]))}</div> }.into_any()
        })
    }

    fn groups(&self, groups: Vec<Group>) -> AnyView {
        self.list("groups", groups.len(), move |scene, at| {
            let group = groups[at].clone();
            let scene = scene.within(scene.comparison.groups.iter().position(|it| *it == group).unwrap_or(at));
            let is_rare = scene.comparison.subject == Subject::Folders && group.case_count == 1;
            let only =
                group.cases.first().filter(|_| is_rare).map(|&case| scene.comparison.cases[case as usize].path());
            let only = only.map(|path| view! { <span class="muted">{path.to_string()}</span> });
            let said = view! { {sentence(group.sentence(scene.comparison.subject))} " " {only} };
            let head = row(Some(group.change), 0, said.into_any(), ().into_any());
            scene.fold(head, false, move |scene| {
                let titles = (group.title_count > 2).then(|| format!("In {}", group.titles.join(", ")));
                let more = (group.title_count as usize > group.titles.len().max(2)).then_some(" and more");
                let cases = if scene.comparison.subject == Subject::Folders { group.cases.clone() } else { Vec::new() };
                view! {
                    <div class="within">
                        {group.edit.as_ref().map(edit)}
                        {titles.map(|titles| view! { <p class="muted">{titles} {more}</p> })}
                        {scene.list("cases", cases.len(), move |scene, at| scene.case(cases[at] as usize))}
                    </div>
                }
                .into_any()
            })
        })
    }

    fn case(&self, index: usize) -> AnyView {
        let (scene, case) = (self.within(index), &self.comparison.cases[index]);
        let head = case_row(case, case.change(), case.path());
        match case.steps.is_empty() && case.result.is_empty() {
            true => leaf(head),
            false => scene.fold(head, false, move |scene| {
                view! { <div class="within sheet">{scene.tree(index)}</div> }.into_any()
            }),
        }
    }

    /// Draws the steps of one case. A run of unchanged steps is one row until the reader opens it.
    fn tree(&self, index: usize) -> AnyView {
        let case: &Case = &self.comparison.cases[index];
        let (notable, top_level) = (case.notable_paths(), case.steps.iter().filter(|step| step.depth == 0).count());
        let has_outline = self.comparison.subject == Subject::Logs && top_level <= LONGEST_OUTLINE;
        let mut runs: Vec<(std::ops::Range<usize>, bool)> = Vec::new();
        for (at, step) in case.steps.iter().enumerate() {
            let is_shown = notable[at] || has_outline && step.depth == 0 && step.left_out == 0;
            match runs.last_mut() {
                Some((run, false)) if !is_shown && case.steps[run.start].depth <= step.depth => run.end += 1,
                // If a step is shown only for its status and time, its children are left out. The log's own tree has
                // them.
                Some((run, true)) if !is_shown && !notable[run.start] && step.depth > 0 => {}
                _ => runs.push((at..at + 1, is_shown)),
            }
        }
        let is_open = case.steps.iter().filter(|step| has_telling_edits(step)).count() <= FEW;
        let result = case.has_new_result().then(|| {
            let head = case_row(case, Some(Change::Changed), "The build's result");
            self.within("result").with_edits(head, case.result.clone(), true)
        });
        let steps = self.list("steps", runs.len(), move |scene, at| {
            let (run, is_shown) = runs[at].clone();
            let steps = &scene.comparison.cases[index].steps[run.clone()];
            let count = steps.iter().map(|step| u64::from(step.left_out.max(1))).sum();
            let said = view! { <span class="muted">{words::count(count, "unchanged step")}</span> }.into_any();
            let (head, scene) = (row(None, steps[0].depth, said, ().into_any()), scene.within(at));
            match (is_shown, steps[0].left_out) {
                (true, _) => scene.step(&steps[0], is_open),
                (false, 1..) => leaf(head),
                (false, 0) => scene.fold(head, false, move |scene| {
                    scene.list("run", run.len(), move |scene, at| {
                        scene.within(at).step(&scene.comparison.cases[index].steps[run.start + at], false)
                    })
                }),
            }
        });
        let sides = view! { <span class="side-by-side">"Before"</span> <span class="side-by-side">"After"</span> };
        view! { <div class="leaf heading">{row(None, 0, ().into_any(), sides.into_any())}</div> {result} {steps} }
            .into_any()
    }

    fn step(&self, step: &StepPair, is_open: bool) -> AnyView {
        let (session, subject) = (self.session, self.comparison.subject);
        let title = match step.index.filter(|_| subject == Subject::Logs) {
            Some(index) => {
                let go = move |_| session.go_to_step(index as usize);
                view! { <button class="place title" on:click=go>{step.title.clone()}</button> }.into_any()
            }
            None => view! { <span class="title" title=step.names.iter().rev().flatten().next().cloned()>{step.title.clone()}</span> }.into_any(),
        };
        let title = view! { {title} " " <span class="said" class:slower=step.slowdown().is_some()>{sentence(step.sentence(subject))}</span> };
        let command = step.edits.iter().find(|edit| edit.part == "arguments" && step.is_on_one_side());
        let command = command.map(|edit| view! { <span class="command">{with_placeholders(&words::shorten(&edit.in_one_line(), 300))}</span> });
        let head =
            row(step.change(), step.depth, view! { {title} {command} }.into_any(), both(step.status, step.duration_ms));
        let head =
            if step.is_new_and_failed() { view! { <span class="failed-anew">{head}</span> }.into_any() } else { head };
        self.with_edits(head, step.listed_edits().cloned().collect(), is_open && has_telling_edits(step))
    }

    fn version(&self, at: usize) -> AnyView {
        let (name, [before, after]) = self.comparison.news.versions[at].clone();
        view! { <div class="item"><strong>{name}</strong> " " <code>{before}</code> " to " <code>{after}</code></div> }
            .into_any()
    }

    fn warning(&self, at: usize) -> AnyView {
        let (session, (line, text)) = (self.session, self.comparison.news.warnings[at].clone());
        let go = move |_| session.go_to_lines([(line, 0); 2], true);
        view! { <div class="item"><button class="place" disabled=session.is_linked() on:click=go>"line " {words::number(line)}</button> " " <code>{text}</code></div> }.into_any()
    }
}

/// Whether both sides have `step`, and more than its form or its place was changed.
fn has_telling_edits(step: &StepPair) -> bool {
    !step.is_on_one_side() && step.listed_edits().any(|edit| !edit.is_white_space)
}

/// A row that does not unfold.
fn leaf(head: AnyView) -> AnyView {
    view! { <div class="leaf">{head}</div> }.into_any()
}

fn case_row(case: &Case, change: Option<Change>, title: &str) -> AnyView {
    let title = view! { <span class="title">{title.to_string()}</span> " " <span class="said">{sentence(case.sentence())}</span> };
    row(change, 0, title.into_any(), both(case.status, [None; 2]))
}

fn row(change: Option<Change>, depth: u32, title: AnyView, sides: AnyView) -> AnyView {
    let class = match change {
        Some(Change::Added) => "added",
        Some(Change::Removed) => "removed",
        Some(Change::Renamed | Change::Moved) => "moved",
        Some(Change::Changed) => "changed",
        Some(Change::Renumbered | Change::WhiteSpace) => "trivial",
        None => "",
    };
    view! {
        <span class=format!("pair {class}") data-change=change.map(Change::word)>
            <span class="mark" aria-hidden="true">{change.map(|change| change.mark().to_string())}</span>
            <span class="what" style:padding-left=format!("{}px", 14 * depth.min(14))>{title}</span>
            {sides}
        </span>
    }
    .into_any()
}

fn both(status: [Option<whyred_parser::Status>; 2], duration_ms: [Option<u64>; 2]) -> AnyView {
    let side = |side: usize| view! { <span class="side-by-side">{status[side].map(status_icon)} {duration_ms[side].map(words::duration)}</span> };
    [0, 1].map(side).into_any()
}

pub(super) fn sentence(words: Vec<Word>) -> AnyView {
    let word = |word| match word {
        Word::Plain(text) => text.into_any(),
        Word::Quoted(text) => view! { <code>{text}</code> }.into_any(),
    };
    view! { <span>{words.into_iter().map(word).collect_view()}</span> }.into_any()
}
