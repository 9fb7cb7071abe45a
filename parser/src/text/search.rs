//! Search over the text as it is shown.

use regex::bytes::{Regex, RegexBuilder};

use super::{PlainText, RowSet, Span};

/// What a person typed: literal text, or a regular expression between slashes. Case matters if it has a capital.
#[derive(Clone)]
pub struct Query {
    regex: Regex,
}

impl Query {
    /// An error says what is wrong with the pattern.
    pub fn new(typed: &str) -> Result<Self, String> {
        let slashed =
            typed.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).filter(|pattern| !pattern.is_empty());
        let pattern = slashed.map_or_else(|| regex::escape(typed), String::from);
        // `\S` and `\W` are no capitals.
        let mut escaped = false;
        let has_capital = pattern.chars().any(|c| {
            let is_escape = escaped;
            escaped = c == '\\' && !escaped;
            !is_escape && c.is_uppercase()
        });
        let mut builder = RegexBuilder::new(&pattern);
        builder.case_insensitive(!has_capital).multi_line(true).unicode(!pattern.is_ascii()).size_limit(4 << 20);
        let last_line = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_string()
        };
        Ok(Self { regex: builder.build().map_err(last_line)? })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text.as_bytes())
    }

    /// Adds the rows of `plain` that match.
    pub fn find(&self, plain: &PlainText, matches: &mut RowSet) {
        let (text, mut at, mut row) = (&plain.text[..], 0, plain.rows.start);
        // Where the earliest match ends tells its row, without the cost of finding where it starts.
        while let Some(end) = self.regex.shortest_match_at(text, at).filter(|_| at < text.len()) {
            let start = memchr::memrchr(b'\n', &text[at..end]).map_or(at, |before| at + before + 1);
            let Some(length) = memchr::memchr(b'\n', &text[start..]) else { return };
            row += memchr::memchr_iter(b'\n', &text[at..start]).count() as u64;
            // A pattern such as `a\sb` can match across a line break.
            if self.regex.is_match(&text[start..start + length]) {
                matches.insert(row);
            }
            (at, row) = (start + length + 1, row + 1);
        }
    }

    /// `spans` with the matches as spans of their own.
    pub fn mark(&self, spans: Vec<Span>) -> Vec<Span> {
        let text: String = spans.iter().map(|span| span.text.as_str()).collect();
        let whole =
            |found: regex::bytes::Match| text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
        let mut matches =
            self.regex.find_iter(text.as_bytes()).filter(|found| !found.is_empty()).take(200).map(whole).peekable();
        let (mut marked, mut at) = (Vec::new(), 0);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(typed: &str, text: &str) -> Vec<u64> {
        let mut matches = RowSet::default();
        Query::new(typed).unwrap().find(&PlainText { rows: 0..0, text: text.into() }, &mut matches);
        (0..100).filter(|&row| matches.contains(row)).collect()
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
        let marked = Query::new("rror").unwrap().mark(crate::text::styled("er\x1b[31mrors").remove(0));
        let parts: Vec<_> = marked.iter().map(|span| (span.text.as_str(), span.found)).collect();
        assert_eq!(parts, [("e", false), ("r", true), ("ror", true), ("s", false)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn the_whole_text_gives_what_each_row_does(
            pattern in r"\^?([ab.]|\\s|\[\^a\]|b\*){1,3}\$?",
            lines in prop::collection::vec("[ab ]{0,4}", 1..8),
        ) {
            let query = Query::new(&format!("/{pattern}/")).unwrap();
            let one_by_one: Vec<u64> = (0..).zip(&lines).filter(|(_, line)| query.regex.is_match(line.as_bytes())).map(|(row, _)| row).collect();
            prop_assert_eq!(rows(&format!("/{pattern}/"), &(lines.join("\n") + "\n")), one_by_one);
        }
    }
}
