//! Tells a pasted link from a pasted log.

use super::open::{is_headless, open_link};

/// A message around a link has no more words than this. Our own Markdown, with its excerpt, has far fewer.
const MOST_WORDS: usize = 1000;
/// A longer word is a link, or a line of one that was wrapped.
const LONGEST_WORD: usize = 50;
const LONGEST_TEXT: usize = 100_000;
/// Chat tools and mail filters may have percent-encoded the mark, even twice.
const MARKS: [&str; 4] = ["#d=", "#d%3D", "%23d%3D", "%2523d"];

/// The link in `text`, from its mark on, if `text` is a link or a short message with one.
pub fn pasted_link(text: &str) -> Option<&str> {
    let words = || text.split_whitespace();
    if text.len() > LONGEST_TEXT || words().filter(|word| word.len() <= LONGEST_WORD).count() > MOST_WORDS {
        return None;
    }
    if is_headless(text.trim().as_bytes()) {
        return Some(text.trim());
    }
    let starts = MARKS.iter().flat_map(|mark| text.match_indices(mark)).take(20);
    let mut links = starts.map(|(at, _)| text[at..].split([')', ']', '"', '<']).next().unwrap_or_default());
    // An address by itself is meant as a link, so it gets a message if it does not open.
    links.find(|link| words().count() == 1 || open_link(link).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINK: &str = include_str!("../../../tests/fixtures/links/version-1-log.txt");

    #[test]
    fn a_link_is_found_anywhere_in_a_message() {
        for message in
            [format!("Look:\n\nat #d=this {LINK} please"), format!("**Failed**\n[Open](<{}>)\n", LINK.trim())]
        {
            assert_eq!(open_link(pasted_link(&message).unwrap()), open_link(LINK));
        }
        assert_eq!(pasted_link("https://example.com/#d=1bcut"), Some("#d=1bcut"));
    }

    #[test]
    fn a_mangled_link_opens_or_explains_itself() {
        let (fragment, digits) = (super::super::fragment_of(LINK).unwrap(), LINK.trim().split_once("#d=").unwrap().1);
        let quoted = format!("https://example.com/#d=3D{}=\n{}", &digits[..50], &digits[50..]);
        for mangled in [quoted, format!("https://example.com/%23d%3D{digits}"), format!("d={digits}"), digits.into()] {
            let link = pasted_link(&mangled).unwrap();
            assert_eq!((open_link(link), super::super::fragment_of(link)), (open_link(LINK), Some(fragment.clone())));
        }
        assert!(open_link(pasted_link(&digits[9..]).unwrap()).unwrap_err().to_string().contains("its start"));
    }

    #[test]
    fn a_log_that_holds_the_mark_is_a_log() {
        assert_eq!(pasted_link("GET /page#d=1bad 404\nerror: the page is missing\n"), None);
        assert_eq!(pasted_link(&format!("{LINK}\n{}", "compiling a file\n".repeat(400))), None);
    }
}
