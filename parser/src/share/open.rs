//! Opens a link of either kind.

use serde::{Deserialize, Serialize};

use super::envelope::{KIND_BUILD, KIND_COMPARISON, MARK, VERSION};
use super::frames::Frames;
use super::{Digest, LinkError, comparison, link};
use crate::limits;
use crate::model::Comparison;

/// What a link holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    Build(Box<Digest>),
    Comparison(Box<Comparison>),
}

/// Opens the link in `text`. It may be only the fragment, be percent-encoded or quoted-printable, be wrapped over lines,
/// or have text after it.
pub fn open_link(text: &str) -> Result<Opened, LinkError> {
    let digits = digits_of(text).ok_or(LinkError::NoDigest)?;
    match &digits[..] {
        [] | [VERSION] => Err(LinkError::CutShort),
        [VERSION, KIND_BUILD, rest @ ..] => Ok(Opened::Build(Box::new(link::open(Frames::new(rest))?))),
        [VERSION, KIND_COMPARISON, rest @ ..] => Ok(Opened::Comparison(Box::new(comparison::open(Frames::new(rest))?))),
        _ if is_headless(text.trim().as_bytes()) => Err(LinkError::NoStart),
        [VERSION, b'a'..=b'z', ..] | [b'2'..=b'9', ..] => Err(LinkError::Newer),
        _ => Err(LinkError::Damaged),
    }
}

/// The fragment of the link in `text`, as it was before any of that happened to it.
pub fn fragment_of(text: &str) -> Option<String> {
    Some(format!("{MARK}{}", String::from_utf8_lossy(&digits_of(text)?)))
}

fn digits_of(text: &str) -> Option<Vec<u8>> {
    let mut text = text.as_bytes()[..text.len().min(2 * limits::LINK_BYTES)].to_vec();
    for _ in 0..3 {
        text = percent_encoding::percent_decode(&text).collect();
    }
    text.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'>');
    let rest = match memchr::memmem::find(&text, MARK.as_bytes()) {
        Some(at) => &text[at + MARK.len()..],
        None if is_headless(&text) => text.strip_prefix(b"d=").unwrap_or(&text),
        None => return None,
    };
    // Quoted-printable writes the mark's `=` as `=3D`.
    Some(rest.strip_prefix(b"3D").unwrap_or(rest).iter().copied().filter(u8::is_ascii_alphanumeric).collect())
}

/// Whether `text` looks like a link that has lost its start. No log is one long word.
pub(super) fn is_headless(text: &[u8]) -> bool {
    let word = text.strip_prefix(b"d=").unwrap_or(text);
    let has = |test: fn(&u8) -> bool| word.iter().any(test);
    word.len() > 100
        && word.iter().all(u8::is_ascii_alphanumeric)
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_uppercase)
}

/// Takes an undamaged link apart into its kind and its frames, as [`forge`] takes them.
#[cfg(any(test, fuzzing))]
pub fn frames_of(link: &str) -> Option<(char, [Vec<u8>; 2])> {
    let (kind, digits) = link.trim().split_once("#d=1")?.1.split_at_checked(1)?;
    let mut frames = Frames::new(digits.as_bytes());
    Some((kind.chars().next()?, [frames.next().ok()?, frames.next().ok()?]))
}

/// A link with any content and the right checksums.
#[cfg(any(test, fuzzing))]
pub fn forge(kind: char, contents: &[Vec<u8>]) -> String {
    format!("{MARK}1{kind}{}", super::frames::pack(contents))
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
            let (kind, mut contents) = frames_of(link).unwrap();
            for (at, byte) in edits {
                *at.get_mut(&mut contents[usize::from(!in_head)]) = byte;
            }
            if let Ok(Opened::Build(digest)) = open_link(&forge(kind, &contents)) {
                let build = &digest.build;
                let _ = (build.to_json(), digest.coverage(), super::super::markdown::markdown(&digest, ""));
                prop_assert!(build.steps.iter().enumerate().all(|(at, step)| step.parent < Some(at)));
                prop_assert!(build.runs.iter().map(|run| run.step).chain(build.findings.iter().map(|f| f.step)).all(|step| step < Some(build.steps.len())));
            }
        }

        #[test]
        fn no_forged_comparison_panics(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
            let link = include_str!("../../../tests/fixtures/links/version-1-comparison.txt");
            let (kind, mut contents) = frames_of(link).unwrap();
            for (at, byte) in edits {
                *at.get_mut(&mut contents[1]) = byte;
            }
            if let Ok(Opened::Comparison(opened)) = open_link(&forge(kind, &contents)) {
                let _ = (opened.to_json(), super::super::markdown::comparison_markdown(&opened, ""));
                prop_assert!(opened.cases.iter().all(|case| case.condensed().len() <= case.steps.len()));
            }
        }
    }
}
