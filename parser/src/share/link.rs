//! The permalink: as much of a build as fits a length, in the fragment of a URL.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::frames::{self, Frames};
use super::select::Selection;
use super::{Digest, Redaction, comparison};
use crate::model::{Build, Comparison, Place};
use crate::text::{Index, ReadText};
use crate::{Error, limits};

/// Where `script/serve` serves the page.
pub const LOCAL_BASE: &str = "http://127.0.0.1:8080/";
const MARK: &str = "#d=";
const VERSION: u8 = b'1';
const KIND_BUILD: u8 = b'b';
pub(super) const KIND_COMPARISON: u8 = b'c';
/// Rows read back on either side of the cause, and of the sender's selection at most.
const CONTEXT_ROWS: u64 = 400;
const SELECTED_ROWS: u64 = 2000;

/// The lengths that a link can be given, named for where they fit.
pub struct Budget;

impl Budget {
    pub const DEFAULT: usize = 2000;
    pub const ALL: [(usize, &str); 3] = [(Self::DEFAULT, "Any chat"), (4000, "Slack"), (30_000, "GitHub or Jira")];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShareOptions {
    /// The page's address.
    pub base: String,
    /// Of the whole URL.
    pub max_length: usize,
    pub note: String,
    /// The first and last row that the sender selected.
    pub selection: Option<(Place, Place)>,
    pub redaction: Redaction,
}

impl Default for ShareOptions {
    fn default() -> Self {
        Self {
            base: LOCAL_BASE.into(),
            max_length: Budget::DEFAULT,
            note: String::new(),
            selection: None,
            redaction: Redaction::default(),
        }
    }
}

/// A link, and what opening it gives.
#[derive(Clone, Debug)]
pub struct Shared {
    pub url: String,
    pub digest: Digest,
}

/// What a link holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    Build(Box<Digest>),
    Comparison(Box<Comparison>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    NoDigest,
    Newer,
    CutShort,
    Damaged,
    TooLarge,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoDigest => "This is no whyred link: it has no digest after \"#d=\".",
            Self::Newer => "This link was made by a newer version of whyred. Update this copy to open it.",
            Self::CutShort => "This link was cut short, so it cannot be read. Ask for it again, or for a shorter one.",
            Self::Damaged => "This link is damaged: some of its characters were changed on the way.",
            Self::TooLarge => "This link is over the limit of 1 MiB for a digest.",
        })
    }
}

/// The longest link that `options` allow. `index` and `read` give the rows around the cause.
pub fn make_link(build: &Build, options: &ShareOptions, index: Index, read: ReadText) -> Result<Shared, Error> {
    let selected =
        options.selection.map_or(0..0, |(first, last)| first.row..(last.row + 1).min(first.row + SELECTED_ROWS));
    let centre = options.selection.map(|(first, _)| first.row).or(build.findings.first().map(|cause| cause.anchor.row));
    let centre = centre.unwrap_or(index.rows());
    let around = if build.is_document() { 0..0 } else { centre.saturating_sub(CONTEXT_ROWS)..centre + CONTEXT_ROWS };
    let (selected, context) = (index.excerpt(selected, read)?, index.excerpt(around, read)?);
    let selection = Selection::new(build, options, &selected, &context);

    let attempt = |count: usize, longest: usize| {
        let (head, body) = (selection.head(longest), selection.body(count, longest));
        url(KIND_BUILD, [postcard::to_allocvec(&head).ok()?, postcard::to_allocvec(&body).ok()?], options)
    };
    let shortest = [240, 100, 30].into_iter().find_map(|longest| Some((longest, attempt(0, longest)?)));
    let (longest_text, shortest) = shortest.ok_or_else(|| too_short(options))?;
    let url = longest(shortest, selection.len(), |count| attempt(count, longest_text));
    match open_link(&url) {
        Ok(Opened::Build(digest)) => Ok(Shared { url, digest: *digest }),
        _ => Err(Error::Damaged("the link does not open".into())),
    }
}

/// The link with these frames, unless it is too long.
pub(super) fn url(kind: u8, contents: [Vec<u8>; 2], options: &ShareOptions) -> Option<String> {
    let base = options.base.split('#').next().unwrap_or_default();
    let is_small = contents[0].len() + contents[1].len() <= limits::LINK_BYTES;
    let url =
        is_small.then(|| format!("{base}{MARK}{}{}{}", char::from(VERSION), char::from(kind), frames::pack(&contents)));
    url.filter(|url| url.len() <= options.max_length)
}

/// The link with as many of `items` as fit. `url` has none; `attempt` gives the link with so many.
pub(super) fn longest(mut url: String, items: usize, attempt: impl Fn(usize) -> Option<String>) -> String {
    // Doubling first keeps the work in step with the link's length, not the build's size.
    let (mut fits, mut too_many) = (0, items + 1);
    while too_many - fits > 1 {
        let count = (fits * 2 + 32).min(fits.midpoint(too_many));
        match attempt(count) {
            Some(longer) => (fits, url) = (count, longer),
            None => too_many = count,
        }
    }
    url
}

pub(super) fn too_short(options: &ShareOptions) -> Error {
    Error::TooLarge(format!("{} characters for a link: not even the verdict fits", options.max_length))
}

/// What is in `text`: a link or its fragment, perhaps percent-encoded, wrapped over lines, or with text after it.
pub fn open_link(text: &str) -> Result<Opened, LinkError> {
    let mut text = text.as_bytes()[..text.len().min(2 * limits::LINK_BYTES)].to_vec();
    for _ in 0..3 {
        text = percent_decoded(&text);
    }
    text.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'>');
    let start = memchr::memmem::find(&text, MARK.as_bytes()).ok_or(LinkError::NoDigest)? + MARK.len();
    let digits: Vec<u8> = text[start..].iter().copied().filter(u8::is_ascii_alphanumeric).collect();
    let mut frames = match digits[..] {
        [] | [VERSION] => return Err(LinkError::CutShort),
        [VERSION, KIND_BUILD, ref rest @ ..] => Frames::new(rest),
        [VERSION, KIND_COMPARISON, ref rest @ ..] => {
            return comparison::open(Frames::new(rest)).map(|opened| Opened::Comparison(Box::new(opened)));
        }
        [VERSION, b'a'..=b'z', ..] | [b'2'..=b'9', ..] => return Err(LinkError::Newer),
        _ => return Err(LinkError::Damaged),
    };
    let mut digest = Digest::from_head(postcard::from_bytes(&frames.next()?).map_err(|_| LinkError::Damaged)?);
    match frames.next() {
        Ok(body) => digest.add_body(postcard::from_bytes(&body).map_err(|_| LinkError::Damaged)?),
        // Words after a link that was cut look like a damaged end.
        Err(LinkError::CutShort | LinkError::Damaged) => digest.cut_short = true,
        Err(error) => return Err(error),
    }
    Ok(Opened::Build(Box::new(digest)))
}

/// The kind of a link that is whole, and its frames.
#[cfg(any(test, fuzzing))]
pub fn unforged(link: &str) -> Option<(char, [Vec<u8>; 2])> {
    let (kind, digits) = link.trim().split_once("#d=1")?.1.split_at_checked(1)?;
    let mut frames = Frames::new(digits.as_bytes());
    Some((kind.chars().next()?, [frames.next().ok()?, frames.next().ok()?]))
}

/// A link with any content and the right checksums.
#[cfg(any(test, fuzzing))]
pub fn forge(kind: char, contents: &[Vec<u8>]) -> String {
    format!("{MARK}1{kind}{}", frames::pack(contents))
}

fn percent_decoded(mut text: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let escaped = rest
            .get(..2)
            .filter(|_| *first == b'%')
            .and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        decoded.push(escaped.unwrap_or(*first));
        text = &rest[if escaped.is_some() { 2 } else { 0 }..];
    }
    decoded
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_forged_group_cannot_multiply_a_path() {
        let link = include_str!("../../../tests/fixtures/links/version-1-comparison.txt");
        let Ok(Opened::Comparison(mut forged)) = open_link(link) else { panic!() };
        forged.cases[0].paths[1] = Some("p".repeat(200_000));
        (forged.groups[0].cases, forged.groups[0].case_count) = (vec![0; 200_000], 1);
        let frame = postcard::to_allocvec(&forged).unwrap();
        let Ok(Opened::Comparison(opened)) = open_link(&forge('c', &[frame.clone(), frame])) else { panic!() };
        assert!(opened.to_json().len() < 50_000);
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        /// A forger can compute checksums, so the content itself is changed here.
        #[test]
        fn no_forged_content_panics(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6), in_head: bool) {
            let link = include_str!("../../../tests/fixtures/links/version-1-log.txt");
            let (kind, mut contents) = unforged(link).unwrap();
            for (at, byte) in edits {
                *at.get_mut(&mut contents[usize::from(!in_head)]) = byte;
            }
            if let Ok(Opened::Build(digest)) = open_link(&forge(kind, &contents)) {
                let build = &digest.build;
                let _ = (build.to_json(), digest.coverage(), crate::share::markdown(&digest, ""));
                prop_assert!(build.steps.iter().enumerate().all(|(at, step)| step.parent < Some(at)));
                prop_assert!(build.runs.iter().map(|run| run.step).chain(build.findings.iter().map(|f| f.step)).all(|step| step < Some(build.steps.len())));
            }
        }

        #[test]
        fn no_forged_comparison_panics(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
            let link = include_str!("../../../tests/fixtures/links/version-1-comparison.txt");
            let (kind, mut contents) = unforged(link).unwrap();
            for (at, byte) in edits {
                *at.get_mut(&mut contents[1]) = byte;
            }
            if let Ok(Opened::Comparison(opened)) = open_link(&forge(kind, &contents)) {
                let _ = (opened.to_json(), crate::share::comparison_markdown(&opened, ""));
                prop_assert!(opened.cases.iter().all(|case| case.condensed().len() <= case.steps.len()));
            }
        }
    }
}
