//! Choosing the two sides of a comparison.

use leptos::prelude::*;
use web_sys::File;

use super::{App, Dialog, Locator, Origin, Session};
use crate::page::logic::history::Reason;

impl App {
    /// Opens the dialog for a comparison, with the open document as one of the sides.
    pub fn start_comparing(self) {
        let is_comparable =
            |it: &Session| !it.is_linked() && untrack(|| it.listing()).is_none_or(|list| list.has_recipes);
        let session = untrack(|| self.open()).filter(is_comparable);
        let open = session.map(|session| session.locator.read_value().origin.clone());
        let has_passed = |session: Session| {
            let build = session.build.read_untracked();
            !build.is_document() && build.verdict.status == whyred_parser::Status::Success
        };
        self.sides.set(if session.is_some_and(has_passed) { [open, None] } else { [None, open] });
        self.fault.set(None);
        self.dialog.set(Some(Dialog::Compare));
    }

    /// Makes `files` the given side, or the first empty one. The comparison starts as soon as both sides are set.
    pub fn set_side(self, side: Option<usize>, files: Vec<File>) {
        if files.is_empty() {
            return;
        }
        self.sides.update(|sides| {
            let side = side.unwrap_or(usize::from(sides[0].is_some()));
            sides[side] = Some(Origin::of(files));
        });
        self.compare_sides();
    }

    pub fn compare_sides(self) {
        if let [Some(before), Some(after)] = self.sides.get_untracked() {
            self.dialog.set(None);
            self.load(Locator::of(after, Some(before)), Reason::Given);
        }
    }
}

impl Session {
    pub fn swap_sides(self) {
        if let Locator { origin, before: Some(before), .. } = self.locator.get_value() {
            self.app.load(Locator::of(before, Some(origin)), Reason::Replacing);
        }
    }
}
