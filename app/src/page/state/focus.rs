//! What the reader is looking at: the finding, the step, the tab and the pane.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whyred_parser::Status;
use whyred_parser::internal::Digest;

use super::{Align, Session};
use crate::page::logic::history::Event;
use crate::page::logic::outline::Openness;

#[derive(Clone, Copy, Default)]
pub struct Focus {
    pub finding: RwSignal<usize>,
    pub step: RwSignal<Option<usize>>,
    pub openness: RwSignal<Openness>,
    pub tab: RwSignal<Tab>,
    pub pane: RwSignal<Pane>,
    /// Whether a narrow screen, which has room for only one side, shows the tree.
    pub shows_tree: RwSignal<bool>,
}

/// What the left side shows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Steps,
    Findings,
    Tests,
    Annotations,
    Timeline,
    Features,
}

/// What the right side shows.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Pane {
    #[default]
    Log,
    Details,
    Comparison,
}

impl Session {
    /// Sets up the view once the verdict is known. It opens on the cause, unless the reader has already gone somewhere.
    pub(super) fn arrive(self) {
        let build = self.build.read_untracked();
        let mut openness = Openness {
            all: build.is_document() && build.verdict.status == Status::Success && build.steps.len() <= 60,
            ..Openness::default()
        };
        let mut top = build.steps.iter().enumerate().filter(|(_, step)| step.parent.is_none());
        if let (Some((only, _)), None) = (top.next(), top.next()) {
            openness.set(only, true);
        }
        for (index, step) in build.steps.iter().enumerate() {
            if step.contains_failure && step.is_fatal() && step.depth < 2 {
                openness.set(index, step.parent.is_none_or(|parent| openness.is_open(parent)));
            }
        }
        let (is_document, has_findings, has_features) =
            (build.is_document(), !build.findings.is_empty(), !build.features.is_empty());
        let (has_steps, has_text) = (!build.steps.is_empty(), build.source.rows > 0);
        let has_failed_tests = build.tests.as_ref().is_some_and(|tests| tests.failed > 1 && !tests.groups.is_empty());
        let is_recipe = build.is_recipe();
        drop(build);
        self.focus.openness.set(openness);
        self.focus.step.set(None);
        self.log.folded.set(Default::default());
        self.focus.pane.set(if is_document || !has_text { Pane::Details } else { Pane::Log });
        self.focus.shows_tree.set(has_steps && !has_findings && !is_recipe || has_features && !has_steps);
        match (has_steps, has_findings, has_features) {
            (false, true, _) if has_failed_tests => self.focus.tab.set(Tab::Tests),
            (false, true, _) => self.focus.tab.set(Tab::Findings),
            (false, false, true) => self.focus.tab.set(Tab::Features),
            _ => {}
        }
        // Rows that were fetched during the reading do not have their prefixes set apart, so they are fetched again.
        self.log.generation.update(|generation| *generation += 1);
        if self.log.top_row.get_value() == 0 && self.log.selection.get_untracked().is_none() {
            self.show_finding(0);
        }
        if untrack(|| self.comparison()).is_some() {
            self.focus.pane.set(Pane::Comparison);
            self.focus.shows_tree.set(false);
        }
        let selected = |digest: &Digest| Some((digest.selected().next()?.place, digest.selected().last()?.place));
        if let Some((first, last)) = self.digest().as_deref().and_then(selected) {
            self.log.selection.set(Some((first, last)));
            self.go_to_row(first.row);
        }
    }

    /// Selects `line`, and shows the finding that is anchored there, if one is.
    pub(super) fn show_failure_at(self, line: u64) {
        let finding = self.build.read_untracked().findings.iter().position(|finding| finding.anchor.line == line);
        finding.inspect(|&finding| self.show_finding(finding));
        self.go_to_lines([(line, 0); 2], false);
    }

    pub fn show_finding(self, index: usize) {
        let finding = self.build.read_untracked().findings.get(index).map(|finding| (finding.step, finding.anchor));
        let Some((step, anchor)) = finding else { return };
        self.leave_comparison();
        self.focus.finding.set(index);
        self.focus.shows_tree.set(false);
        self.show_row(anchor.row, Align::Middle);
        if let Some(step) = step {
            self.reveal_step(step);
        }
    }

    pub fn step_finding(self, backward: bool) {
        let count = self.build.read_untracked().findings.len();
        if count > 0 {
            self.show_finding((self.focus.finding.get_untracked() + if backward { count - 1 } else { 1 }) % count);
        }
    }

    /// Selects a step in the tree, and opens the path to it.
    pub fn reveal_step(self, step: usize) {
        let path = self.build.read_untracked().path(step);
        self.focus.openness.update(|openness| {
            path.iter().filter(|&&above| above != step).for_each(|&above| openness.set(above, true));
            openness.unfolded.insert(step);
        });
        self.focus.step.set(Some(step));
    }

    /// The user chose a step: the log goes to it, or to the finding within it.
    pub fn choose_step(self, step: usize) {
        let build = self.build.read_untracked();
        let Some(first) = build.steps.get(step).map(|step| step.first.row) else { return };
        let finding = build.findings.iter().position(|finding| finding.step == Some(step));
        let anchor = finding.filter(|_| !build.is_document()).map(|index| build.findings[index].anchor.row);
        drop(build);
        self.leave_comparison();
        if let Some(index) = finding {
            self.focus.finding.set(index);
        }
        self.focus.step.set(Some(step));
        self.log.folded.maybe_update(|folded| folded.remove(&step));
        self.show_row(anchor.unwrap_or(first), if anchor.is_some() { Align::Middle } else { Align::Top });
    }

    /// Switches from the comparison to the log in a new history entry, so that Back returns to the comparison.
    fn leave_comparison(self) {
        if self.focus.pane.get_untracked() == Pane::Comparison {
            self.app.apply(Event::Moved);
            self.focus.pane.set(Pane::Log);
        }
    }

    pub fn go_to_step(self, step: usize) {
        self.choose_step(step);
        self.reveal_step(step);
    }

    /// Opens or closes a step, in the tree and in the log alike.
    pub fn set_open(self, step: usize, open: bool) {
        self.log.anchor.set_value(None);
        self.focus.openness.update(|openness| openness.set(step, open));
        self.log.folded.update(|folded| _ = if open { folded.remove(&step) } else { folded.insert(step) });
    }

    pub fn set_all_open(self, open: bool) {
        self.focus.openness.set(Openness { all: open, ..Openness::default() });
        let build = self.build.read_untracked();
        self.log
            .folded
            .set((0..build.steps.len()).filter(|&step| !open && build.steps[step].parent.is_none()).collect());
    }
}
