//! What to do at each turn of opening a document. `state/opening.rs` carries it out.

use whyred_parser::internal::LineSpan;

use super::history::Reason;

/// What the worker has told of the document.
#[derive(Clone, Copy)]
pub enum News<'a> {
    Built,
    Hashed(&'a str),
    /// If two logs were compared, the later one is told of next.
    Compared {
        has_log: bool,
    },
    Listed,
    Failed,
}

/// The digest that was open when a log was dropped, and that the log may be the source of.
pub struct Awaited {
    pub hash: String,
    /// The digest is a link's, and not one that stands in for a file that the browser has lost.
    pub is_link: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Show,
    /// Hold the log back until its hash is known.
    Check,
    /// Show the log in the digest's place, with what the reader has made of that.
    Reconnect,
    /// Say that this is another log than the link's, and let the user decide.
    AskAboutMismatch,
    /// Have the tab keep a digest, in case the browser loses the files.
    KeepDigest,
    GiveUp,
    ReportUnreadable,
}

/// Where the reader is put in a document that has just opened.
#[derive(Debug, PartialEq)]
pub enum Landing {
    /// The document opens on its cause, or on the place that the history remembers.
    Default,
    /// On what a search of the list has found in it.
    ListMatch,
    /// With the work that was done in the document that it replaces.
    EarlierWork,
    Lines(LineSpan),
}

/// `is_loading` says that the document has not been shown yet.
pub fn next(news: News, is_loading: bool, awaited: Option<&Awaited>) -> &'static [Action] {
    use Action::*;
    match (news, awaited.filter(|_| is_loading)) {
        (News::Built, Some(_)) => &[Check],
        (News::Built, None) => &[Show],
        (News::Hashed(hash), Some(awaited)) if awaited.hash == hash => &[Reconnect, KeepDigest],
        (News::Hashed(_), Some(Awaited { is_link: true, .. })) => &[AskAboutMismatch, KeepDigest],
        (News::Hashed(_), Some(_)) | (News::Compared { has_log: false }, _) => &[Show, KeepDigest],
        (News::Hashed(_), None) => &[KeepDigest],
        (News::Listed, _) if is_loading => &[Show],
        (News::Compared { has_log: true } | News::Listed, _) => &[],
        (News::Failed, _) if is_loading => &[GiveUp],
        (News::Failed, _) => &[ReportUnreadable],
    }
}

/// What was open before the document.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    Nothing,
    List,
    Document,
}

/// `addressed` are the lines in the address, and `received` those that the document's sender had selected.
pub fn landing(reason: Reason, before: Before, addressed: Option<LineSpan>, received: Option<LineSpan>) -> Landing {
    // Lines in the address belong to this log only if they were there before any other was open.
    let is_same_log = before == Before::Nothing || !matches!(reason, Reason::Given | Reason::Listed);
    match (reason, before) {
        (Reason::Returning, _) => Landing::Default,
        (Reason::Listed, Before::List) => received.map_or(Landing::ListMatch, Landing::Lines),
        (Reason::Replacing, Before::List | Before::Document) => Landing::EarlierWork,
        _ => addressed.filter(|_| is_same_log).or(received).map_or(Landing::Default, Landing::Lines),
    }
}

/// Whether a file or a folder is named as the earlier side of a comparison.
pub fn is_named_as_earlier(name: &str) -> bool {
    ["before", "old"].iter().any(|word| name.to_lowercase().starts_with(word))
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::*;

    /// The actions for a log with the hash "a", from its verdict to its hash.
    fn actions(awaited: Option<(&str, bool)>) -> Vec<Action> {
        let awaited = awaited.map(|(hash, is_link)| Awaited { hash: hash.into(), is_link });
        let first = next(News::Built, true, awaited.as_ref());
        [first, next(News::Hashed("a"), !first.contains(&Show), awaited.as_ref())].concat()
    }

    #[test]
    fn a_log_is_shown_at_once_unless_it_may_be_that_of_the_open_digest() {
        assert_eq!(actions(None), [Show, KeepDigest]);
        assert_eq!(actions(Some(("a", true))), [Check, Reconnect, KeepDigest]);
        assert_eq!(actions(Some(("a", false))), [Check, Reconnect, KeepDigest]);
        assert_eq!(actions(Some(("b", true))), [Check, AskAboutMismatch, KeepDigest]);
        assert_eq!(actions(Some(("b", false))), [Check, Show, KeepDigest]);
    }

    #[test]
    fn a_comparison_of_logs_waits_for_its_log_and_a_list_is_shown_once() {
        assert_eq!(next(News::Compared { has_log: true }, true, None), []);
        assert_eq!(next(News::Compared { has_log: false }, true, None), [Show, KeepDigest]);
        assert_eq!([next(News::Listed, true, None), next(News::Listed, false, None)], [&[Show][..], &[]]);
    }

    #[test]
    fn a_failure_closes_only_what_has_not_been_shown() {
        assert_eq!([next(News::Failed, true, None), next(News::Failed, false, None)], [[GiveUp], [ReportUnreadable]]);
    }

    #[test]
    fn the_lines_in_the_address_are_not_those_of_another_log() {
        let (addressed, received) = ([(3, 0); 2], [(9, 0); 2]);
        let lands = |reason, before| landing(reason, before, Some(addressed), Some(received));
        assert_eq!(lands(Reason::Given, Before::Nothing), Landing::Lines(addressed));
        assert_eq!(lands(Reason::Given, Before::Document), Landing::Lines(received));
        assert_eq!(lands(Reason::Addressed, Before::Document), Landing::Lines(addressed));
        assert_eq!(lands(Reason::Replacing, Before::Document), Landing::EarlierWork);
        assert_eq!(lands(Reason::Listed, Before::List), Landing::Lines(received));
        assert_eq!(landing(Reason::Listed, Before::List, Some(addressed), None), Landing::ListMatch);
        assert_eq!(lands(Reason::Returning, Before::Nothing), Landing::Default);
    }
}
