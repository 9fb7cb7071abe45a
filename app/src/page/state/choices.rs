//! What the reader makes of a document. It leaves a session and enters one only as a whole.

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::internal::{Choices, LineSpan, ShareOptions};
use whyred_parser::{Build, Place};

use super::Session;
use crate::page::browser;
use crate::protocol::{Request, Response};

impl Session {
    pub fn choices(self) -> Choices {
        Choices {
            note: self.note.get(),
            selection: self.selected_span(),
            cause: self.cause.get(),
            redaction: self.app.redaction(),
        }
    }

    pub(super) fn adopt(self, choices: Choices) {
        match choices.selection {
            Some(lines) => self.select_lines(lines, move |_, _| self.publish_selection(false)),
            None => self.log.selection.set(None),
        }
        self.adopt_all_but_selection(choices);
    }

    /// What to redact is the same for all documents, so that stays as it is.
    pub(super) fn adopt_all_but_selection(self, Choices { note, cause, selection: _, redaction: _ }: Choices) {
        self.note.set(note);
        self.set_cause(cause);
    }

    /// A log that leads with its sender's cause goes on to lead with the reader's, as what is shared does.
    pub fn set_cause(self, cause: Option<LineSpan>) {
        self.cause.set(cause);
        let leading = self.locator.read_value().received.cause;
        if leading.is_some() && leading != cause && !self.is_digest() {
            self.change_locator(|source| source.received.cause = cause);
            self.lead_with(cause, move || self.focus.finding.set(0));
        }
    }

    /// Has the findings of a log lead with `cause`, and calls `then` once they do.
    pub(super) fn lead_with(self, cause: Option<LineSpan>, then: impl Fn() + 'static) {
        self.ask(Request::Lead(cause), move |response| {
            if let Response::Led(findings, tests) = response {
                self.build.update(|build| (build.findings, build.tests) = (findings, tests));
            }
            then();
        });
    }

    pub fn selected_span(self) -> Option<LineSpan> {
        self.log.selection.track();
        self.selected_places().map(|(first, last)| [first, last].map(Place::position))
    }

    /// Makes `choice` the cause in what is shared, or takes that back if it is so already.
    pub fn toggle_cause(self, choice: LineSpan) {
        let chosen = Some(choice).filter(|_| self.cause.get_untracked() != Some(choice));
        self.set_cause(chosen);
        self.app.say(if chosen.is_some() {
            "What you share now leads with this."
        } else {
            "What you share leads with the first finding again."
        });
    }

    /// Does that for the selected lines, unless they are blank.
    pub fn toggle_selection_as_cause(self) {
        let Some(((first, last), choice)) = self.selected_places().zip(untrack(|| self.selected_span())) else {
            return;
        };
        let rows = first.row..(last.row + 1).min(first.row + Build::MOST_CHOSEN_ROWS);
        self.with_text(vec![rows], move |blob| {
            spawn_local(async move {
                match browser::text_of(&blob).await {
                    Ok(text) if text.trim().is_empty() => self.app.say("A blank line cannot be the cause."),
                    _ => self.toggle_cause(choice),
                }
            });
        });
    }

    /// Has the worker make a link. A document that is itself from a link gets a worker only now.
    pub fn share(self, options: ShareOptions, of_comparison: bool, handler: impl Fn(Response) + 'static) {
        let request = match self.link() {
            Some(link) => Request::ShareLink(link, options),
            None if of_comparison => Request::ShareComparison(options),
            None => Request::Share(options),
        };
        if self.is_linked() && !self.has_worker() {
            self.start_worker();
        }
        self.ask(request, handler);
    }
}
