//! Where a value ends, in the syntaxes that logs mix: shell, JSON, JSON within JSON, YAML, queries and source code.

use std::ops::Range;

/// No search along a line goes further than this many bytes, so that the work stays linear on a very long line.
pub(super) const REACH: usize = 200;

/// A value, without its quotes. They stay in the text, so that JSON stays JSON.
pub(super) struct Value {
    pub range: Range<usize>,
    pub is_quoted: bool,
}

/// The quoted string or the bare word that starts at `start`.
pub(super) fn value_at(text: &str, start: usize) -> Value {
    match quoted_at(text, start) {
        Some(range) => Value { range, is_quoted: true },
        None => Value { range: start..word_end(text, start), is_quoted: false },
    }
}

/// What stands between the quotes of the string that starts at `start`. One that is not closed ends with its line.
pub(super) fn quoted_at(text: &str, start: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    // Python marks bytes and Unicode with a letter before the quote.
    let start = start + usize::from(matches!(bytes[start..], [b'b' | b'u', b'\'' | b'"', ..]));
    let length = quote_length(&text[start..])?;
    let (quote, first) = (&bytes[start..start + length], start + length);
    let mut at = first;
    while at < bytes.len() && bytes[at] != b'\n' {
        if let Some(length) =
            [r"'\''", r#"'"'"'"#].iter().find(|it| bytes[at..].starts_with(it.as_bytes())).map(|it| it.len())
        {
            // A shell writes a single quote by closing and reopening the string, so this does not end it.
            at += length;
        } else if bytes[at..].starts_with(quote) {
            break;
        } else {
            at += if bytes[at] == b'\\' && bytes.get(at + 1).is_some_and(|&next| next != b'\n') { 2 } else { 1 };
        }
    }
    Some(first..text.ceil_char_boundary(at))
}

/// The length of the quote that `text` starts with, with the backslashes that escape it.
pub(super) fn quote_length(text: &str) -> Option<usize> {
    let backslashes = text.bytes().take(8).take_while(|&byte| byte == b'\\').count();
    matches!(text.as_bytes().get(backslashes)?, b'"' | b'\'' | b'`').then_some(backslashes + 1)
}

/// Finds the end of the bare word at `start`. A password may hold any punctuation, so punctuation ends the word only
/// where it looks like syntax.
pub(super) fn word_end(text: &str, start: usize) -> usize {
    let is_in_string = line_before(text, start).contains(['"', '\'']);
    let mut end = text.len();
    for (offset, c) in text[start..].char_indices() {
        let rest = &text[start + offset..];
        let ends = match c {
            '&' | ';' | ',' => starts_with_key(&rest[1..]) || quote_length(&rest[1..]).is_some(),
            '\\' if is_in_string && (rest.starts_with("\\n") || rest.starts_with("\\r\\n")) => true,
            '\\' | '"' | '\'' | '`' => {
                is_in_string && quote_length(rest).is_some_and(|length| is_at_break(&rest[length..]))
            }
            '<' => rest.starts_with("</"),
            _ => c.is_whitespace(),
        };
        if ends {
            end = start + offset;
            break;
        }
    }
    start + text[start..end].trim_end_matches([',', ';', ')', ']', '}', '\\']).len()
}

/// The part of the line before `at`, as far as it is within reach.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    near.rsplit_once('\n').map_or(near, |(_, line)| line)
}

/// The part of the line from `at` on, as far as it is within reach.
pub(super) fn line_after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + REACH)];
    near.split_once('\n').map_or(near, |(line, _)| line)
}

/// Where the line ends that holds `at`, however far that is.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// Whether `word` is one of the words of `list`.
pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The lines after the one that holds `at`, each with its offset. There are none if that line's end is out of reach.
pub(super) fn lines_below(text: &str, at: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut start = at + line_after(text, at).len();
    let below = text[start..].strip_prefix('\n');
    below.into_iter().flat_map(|below| below.split('\n')).map(move |line| {
        let offset = start + 1;
        start = offset + line.len();
        (offset, line)
    })
}

/// The first offset from `at` on that holds neither a space nor a tab.
pub(super) fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t']).len()
}

/// Where the argument starts that follows the one which ends at `at`: after spaces, over a continued line, or as the
/// next element of a list.
pub(super) fn next_argument(text: &str, at: usize) -> Option<usize> {
    if let Some(length) = quote_length(&text[at..]).filter(|length| text[at + length..].starts_with([',', '\n'])) {
        // In a list with a line for each element, a prefix may stand before the next quote.
        let next = skip_spaces(text, at + length + usize::from(text[at + length..].starts_with(',')));
        let Some((start, line)) = lines_below(text, next).next().filter(|_| text[next..].starts_with('\n')) else {
            return quoted_at(text, next).map(|_| next);
        };
        let is_element = |quote: &usize| line.trim_end_matches([',', ' ']).ends_with(&line[*quote..=*quote]);
        return line.find(['"', '\'']).filter(is_element).map(|quote| start + quote);
    }
    let next = skip_spaces(text, at + quote_length(&text[at..]).unwrap_or(0));
    if !is_continued(line_after(text, next)) || line_after(text, next).trim_end().len() > 1 {
        return text[at..next].ends_with([' ', '\t']).then_some(next);
    }
    // The line below has the same prefix as this one, and then its indentation.
    let (start, line) = lines_below(text, next).next()?;
    let indented = line.rfind("  ").filter(|_| !line.starts_with(' ')).map_or(start, |gap| start + gap);
    Some(skip_spaces(text, indented))
}

/// Whether a shell would read on after `line`.
pub(super) fn is_continued(line: &str) -> bool {
    let line = line.trim_end();
    line.ends_with('\\') || line == "`" || line.ends_with(" `") || line.ends_with(" ^")
}

/// Whether `text` starts with the name of the next pair in a query or a connection string.
fn starts_with_key(text: &str) -> bool {
    let name = text.bytes().take(30).take_while(|&byte| byte.is_ascii_alphabetic() || b"_ ;".contains(&byte)).count();
    name > 0 && text[name..].starts_with('=')
}

fn is_at_break(text: &str) -> bool {
    text.chars().next().is_none_or(|c| c.is_whitespace() || ",;:)]}>\"'".contains(c))
}
