//! Search over the text as it is shown.

use std::ops::Range;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::HirKind;
use wide::u8x16;

use super::position_set::RowSet;
use crate::model::RowIndex;
use crate::text::scanning::pattern::what_is_wrong;
use crate::text::terminal::screen::Span;

/// Whole lines as they are shown, each ended by LF. This is what a search runs over.
#[derive(Default)]
pub struct PlainText {
    pub rows: Range<RowIndex>,
    pub text: Vec<u8>,
    /// Each row that goes on with a long line, and where it starts in the text.
    pub pieces: Vec<(RowIndex, usize)>,
}

/// A [`PlainText`] in about an eighth of the room.
pub struct PackedText {
    pub rows: Range<RowIndex>,
    length: usize,
    pieces: Vec<(RowIndex, usize)>,
    pub bytes: Box<[u8]>,
}

impl PlainText {
    pub fn pack(&self) -> PackedText {
        let mut room = vec![0; lz4_flex::block::get_maximum_output_size(self.text.len())];
        let size = lz4_flex::block::compress_into(&self.text, &mut room).expect("there is room for the worst case");
        PackedText {
            rows: self.rows.clone(),
            length: self.text.len(),
            pieces: self.pieces.clone(),
            bytes: room[..size].into(),
        }
    }
}

impl PackedText {
    /// Reuses the memory of `plain`.
    pub fn unpack(&self, plain: &mut PlainText) {
        plain.rows = self.rows.clone();
        plain.pieces.clone_from(&self.pieces);
        plain.text.resize(self.length, 0);
        lz4_flex::block::decompress_into(&self.bytes, &mut plain.text).expect("it was packed here");
    }
}

/// Literal text or a regular expression. Case matters if it has a capital.
#[derive(Clone)]
pub struct Query {
    regex: Regex,
    /// Text that every match holds, [`caseless`]. The regular expression's own scan for it has no SIMD in wasm.
    needle: Option<Finder<'static>>,
}

impl Query {
    /// Takes what a person typed, which is a regular expression if it stands between slashes.
    pub fn new(typed: &str) -> Result<Self, String> {
        Self::between_slashes(typed).map_or_else(|| Self::literal(typed), Self::regex)
    }

    pub fn between_slashes(typed: &str) -> Option<&str> {
        typed.strip_prefix('/')?.strip_suffix('/').filter(|pattern| !pattern.is_empty())
    }

    pub fn literal(text: &str) -> Result<Self, String> {
        Self::regex(&regex::escape(text))
    }

    /// An error says what is wrong with the pattern.
    pub fn regex(pattern: &str) -> Result<Self, String> {
        // `\S` and `\W` are no capitals.
        let mut escaped = false;
        let has_capital = pattern.chars().any(|c| {
            let is_escape = escaped;
            escaped = c == '\\' && !escaped;
            !is_escape && c.is_uppercase()
        });
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(!has_capital).multi_line(true).unicode(!pattern.is_ascii()).size_limit(4 << 20);
        let regex = builder.build().map_err(what_is_wrong)?;
        Ok(Self { regex, needle: needle(pattern).map(|needle| Finder::new(&needle).into_owned()) })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text.as_bytes())
    }

    /// Adds one row for each line of `plain` that matches: the one in which its first match starts.
    pub fn find(&self, plain: &PlainText, matches: &mut RowSet) {
        let (text, mut at, mut lines) = (&plain.text[..], 0, 0);
        let haystack = self.needle.as_ref().map(|_| caseless(text)).unwrap_or_default();
        let next = |at: usize| match &self.needle {
            Some(needle) => needle.find(&haystack[at..]).map(|found| at + found),
            // Where the earliest match ends tells its row, without the cost of finding where it starts.
            None => self.regex.shortest_match_at(text, at).filter(|_| at < text.len()),
        };
        while let Some(end) = next(at) {
            let start = memchr::memrchr(b'\n', &text[at..end]).map_or(at, |before| at + before + 1);
            let Some(length) = memchr::memchr(b'\n', &text[start..]) else { return };
            lines += memchr::memchr_iter(b'\n', &text[at..start]).count();
            // A pattern such as `a\sb` can match across a line break.
            if let Some(found) = self.regex.find(&text[start..start + length]) {
                let pieces = plain.pieces.partition_point(|&(_, offset)| offset <= start + found.start());
                matches.insert(plain.rows.start + (lines + pieces) as u64);
            }
            (at, lines) = (start + length + 1, lines + 1);
        }
    }

    /// `spans` with the matches as spans of their own. `before` and `after` are what their line has around them.
    pub fn mark(&self, before: &str, spans: Vec<Span>, after: &str) -> Vec<Span> {
        let text: String = [before].into_iter().chain(spans.iter().map(|it| it.text.as_str())).chain([after]).collect();
        let whole =
            |found: regex::bytes::Match| text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
        let mut matches = self
            .regex
            .find_iter(text.as_bytes())
            .filter(|it| !it.is_empty() && it.end() > before.len())
            .take(200)
            .map(whole)
            .peekable();
        let (mut marked, mut at) = (Vec::new(), before.len());
        for span in spans {
            let span_end = at + span.text.len();
            while at < span_end {
                while matches.next_if(|found| found.end <= at).is_some() {}
                let (found, end) = matches.peek().map_or((false, span_end), |next| {
                    if next.start <= at { (true, next.end) } else { (false, next.start) }
                });
                let end = end.min(span_end);
                marked.push(Span { text: text[at..end].into(), style: span.style, link: span.link.clone(), found });
                at = end;
            }
        }
        marked
    }
}

/// The longest run of plain characters in `pattern`, if it is worth looking for first.
fn needle(pattern: &str) -> Option<Vec<u8>> {
    // Beyond ASCII, `k` and `s` have further forms in other cases.
    let hir =
        ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).ok().filter(|_| pattern.is_ascii())?;
    let parts = if let HirKind::Concat(parts) = hir.kind() { &parts[..] } else { std::slice::from_ref(&hir) };
    let literals =
        parts.iter().filter_map(|part| if let HirKind::Literal(it) = part.kind() { Some(&it.0) } else { None });
    let longest = literals.max_by_key(|literal| literal.len())?;
    (longest.len() >= 2 && !pattern.contains("(?")).then(|| caseless(longest))
}

/// `text` with the bit set that tells a small letter from its capital. That also makes some signs alike, which costs only
/// a needless look at a line. `to_ascii_lowercase` takes a byte at a time in code that is built for size.
fn caseless(text: &[u8]) -> Vec<u8> {
    const CASE_BIT: u8 = 0x20;
    let mut caseless = text.to_vec();
    let (groups, rest) = caseless.as_chunks_mut();
    for group in groups {
        *group = (u8x16::from_array(*group) | u8x16::splat(CASE_BIT)).to_array();
    }
    rest.iter_mut().for_each(|byte| *byte |= CASE_BIT);
    caseless
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(typed: &str, text: &str) -> Vec<u64> {
        let mut matches = RowSet::default();
        Query::new(typed).unwrap().find(&PlainText { text: text.into(), ..Default::default() }, &mut matches);
        (0..100).filter(|&row| matches.contains(RowIndex(row))).collect()
    }

    #[test]
    fn literal_regex_and_smart_case() {
        let text = "Error a.b\nerror axb\nÉchec\n/usr/\n";
        assert_eq!([rows("error", text), rows("Error", text), rows("a.b", text)], [vec![0, 1], vec![0], vec![0]]);
        assert_eq!(
            [rows(r"/^error\s\S+$/", text), rows("échec", text), rows("/usr", text)],
            [vec![0, 1], vec![2], vec![3]]
        );
        assert_eq!(Query::new("/(a/").err().as_deref(), Some("unclosed group"));
    }

    #[test]
    fn a_match_is_marked_across_colours() {
        let marked = Query::new("rror").unwrap().mark("", Span::lines_of("er\x1b[31mrors").remove(0), "");
        let parts: Vec<_> = marked.iter().map(|span| (span.text.as_str(), span.found)).collect();
        assert_eq!(parts, [("e", false), ("r", true), ("ror", true), ("s", false)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn the_whole_text_gives_what_each_row_does(
            pattern in r"\^?([abB.|]|ab|\\s|\[\^a\]|b\*){1,4}\$?",
            lines in prop::collection::vec("[abAB @\\[]{0,6}", 1..8),
        ) {
            let query = Query::new(&format!("/{pattern}/")).unwrap();
            let one_by_one: Vec<u64> = (0..).zip(&lines).filter(|(_, line)| query.regex.is_match(line.as_bytes())).map(|(row, _)| row).collect();
            prop_assert_eq!(rows(&format!("/{pattern}/"), &(lines.join("\n") + "\n")), one_by_one);
        }
    }
}
