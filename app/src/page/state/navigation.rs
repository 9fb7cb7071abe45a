//! The address bar: links in, selections out, and what a reload brings back.

use leptos::prelude::*;
use whyred_parser::internal::ShareOptions;

use super::{App, Session};
use crate::page::browser::{self, Memory};
use crate::page::logic::address::{self, Fragment};
use crate::protocol::{Request, Response};

const TAB_KEY: &str = "whyred.digest";
const TAB_DIGEST_LENGTH: usize = 8000;

impl App {
    /// Opens what the page was loaded with.
    pub fn start(self) {
        let fragment = browser::fragment();
        let remembered = Memory::Tab.get(TAB_KEY).filter(|link| !link.is_empty() && browser::was_reloaded());
        match (address::parse(&fragment), browser::embedded_log(), remembered) {
            (Fragment::None | Fragment::Lines(..), Some(files), _) => self.open_files(files),
            (Fragment::None | Fragment::Lines(..), None, Some(link)) => {
                self.open_digest(&link, true);
                self.follow_address();
            }
            _ => self.follow_address(),
        }
        browser::prepare_worker();
        browser::accept_logs(move |log| self.open_files(vec![log]));
    }

    /// Shows what the fragment names.
    pub fn follow_address(self) {
        let fragment = browser::fragment();
        let session = self.open.get_untracked();
        match (address::parse(&fragment), session) {
            (Fragment::Digest, Some(session)) if session.link.read_value().as_ref() == Some(&fragment) => {}
            (Fragment::Digest, _) => self.open_digest(&fragment, false),
            (Fragment::Source("", _), _) => self.fail("This address names no file after \"#src=\".".into()),
            (Fragment::Source(path, lines), Some(session)) if session.source().as_deref() == Some(path) => {
                match lines {
                    Some((first, last)) => session.go_to_lines(first, last, false),
                    None => session.log.selection.set(None),
                }
            }
            (Fragment::Source(path, _), None) if self.listed_source().as_deref() == Some(path) => {}
            (Fragment::Source(path, _), _) => self.open_path(path.into(), true),
            (Fragment::Lines(first, last), Some(session)) => session.go_to_lines(first, last, false),
            (Fragment::Lines((line, _), _), None) => self.fail(format!(
                "This address points at line {line} of a log, but holds no log. Open that file here to go there. \
                 To send someone a link that works without the file, use Share."
            )),
            (Fragment::None, Some(session)) => session.log.selection.set(None),
            (Fragment::None, None) => {}
        }
    }

    /// Back leads from a build to the list that it was opened from.
    pub fn follow_history(self) {
        let is_listed = self.open.get_untracked().is_some_and(Session::is_listed);
        if is_listed && !browser::is_below_list() && browser::fragment() == self.address_of_list() {
            self.close();
        }
    }

    pub(super) fn address_of_list(self) -> String {
        address::of(self.listed_source().as_deref(), None)
    }

    fn listed_source(self) -> Option<String> {
        self.listing.get_untracked()?.reader.source()
    }

    /// A log has opened: lines in the address are its own only if no other log was open.
    pub(super) fn land(self, session: Session, keeps_lines: bool) {
        if session.is_listed() {
            browser::set_below_list(true);
        }
        match address::parse(&browser::fragment()) {
            Fragment::Lines(first, last) if keeps_lines => session.go_to_lines(first, last, false),
            Fragment::Source(path, lines) if session.source().as_deref() == Some(path) => {
                lines.into_iter().for_each(|(first, last)| session.go_to_lines(first, last, false))
            }
            _ => browser::set_fragment("", false),
        }
    }

    /// A reload is to bring nothing back.
    pub(super) fn forget(self) {
        Memory::Tab.set(TAB_KEY, "");
    }
}

impl Session {
    /// Puts the selection into the address.
    pub fn publish_selection(self, is_new: bool) {
        if !self.is_digest() {
            browser::set_fragment(&address::of(self.source().as_deref(), self.selected_places()), is_new);
        }
    }

    /// The path in the address, if this is all of the file that came from there.
    fn source(self) -> Option<String> {
        let (path, file) = self.app.source.get_value()?;
        let is_alone = !self.is_listed() && self.before.read_value().is_none();
        (is_alone && self.origin.read_value().files == [file]).then_some(path)
    }

    /// Keeps a digest for this tab, redacted like any other, since a reload loses the file.
    pub(super) fn remember(self) {
        self.app.forget();
        if self.build.read_untracked().source.blake3.is_some() || self.only_compares() {
            let options =
                ShareOptions { base: String::new(), max_length: TAB_DIGEST_LENGTH, ..ShareOptions::default() };
            let request = if self.only_compares() { Request::ShareComparison } else { Request::Share };
            self.ask(request(options), |response| {
                if let Response::Shared(shared) = response {
                    Memory::Tab.set(TAB_KEY, &shared.url);
                }
            });
        }
    }
}
