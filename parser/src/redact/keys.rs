//! Finds private keys. Only a key's data is redacted, so a mere mention of its header loses nothing.

use std::ops::Range;

use super::syntax::lines_below;
use crate::text::Pattern;

/// PEM, OpenSSH and MIME cut base64 into lines of these lengths.
const LINE_LENGTHS: [usize; 3] = [64, 70, 76];
/// How many other lines may stand within a key, such as its own headers or another program's output.
const MOST_STRAY_LINES: usize = 4;

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static HEADER: Pattern = Pattern::new(r"-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----");
    // On one line, a key's line breaks have become spaces or escapes.
    static INLINE: Pattern = Pattern::new(
        r"^(?:\\+[nr]| |%0A)*((?:[\w-]+: [\w,-]+(?:\\+[nr]| )+)*[A-Za-z\d+/]{12}(?:[A-Za-z\d+/= ]|\\+[nr/]|%\w\w)*)",
    );
    for header in HEADER.regex().find_iter(text.as_bytes()) {
        match INLINE.regex().captures(&text.as_bytes()[header.end()..]).and_then(|groups| groups.get(1)) {
            Some(data) => found.push(header.end() + data.start()..header.end() + data.end()),
            None => find_below(text, header.end(), found),
        }
    }
    find_without_header(text, found);
}

/// Adds the lines of data below the header that ends at `at`.
fn find_below(text: &str, at: usize, found: &mut Vec<Range<usize>>) {
    let (mut strays, mut follows_data) = (0, false);
    let mut lines = lines_below(text, at).take_while(|(_, line)| !line.contains("-----BEGIN")).peekable();
    while let Some((start, line)) = lines.next().filter(|(_, line)| !line.contains("-----END")) {
        let word = last_word(start, line);
        let is_last = lines.peek().is_some_and(|(_, next)| next.contains("-----END"));
        let is_long = word.len() >= 16 && is_base64(&text[word.clone()]) && has_both_cases(&text[word.clone()]);
        if is_long || (is_last && follows_data || text[word.clone()].ends_with('=')) && is_base64(&text[word.clone()]) {
            found.push(word);
        } else {
            strays += 1;
        }
        follows_data |= is_long;
        if strays > MOST_STRAY_LINES {
            return;
        }
    }
}

/// Adds the lines of a key whose header is not in sight. They are told from checksums and paths by their many capitals
/// after `F`.
fn find_without_header(text: &str, found: &mut Vec<Range<usize>>) {
    let (mut start, mut is_public, mut follows_data) = (0, false, false);
    for line in text.split('\n') {
        let word = last_word(start, line);
        let shown = &text[word.clone()];
        let is_full = LINE_LENGTHS.contains(&word.len())
            && is_base64(shown)
            && shown.bytes().filter(|byte| (b'G'..=b'Z').contains(byte)).count() > 11;
        if shown.ends_with("-----") {
            is_public = line.contains("-----BEGIN") && !line.contains("PRIVATE");
        } else if !is_public && (is_full || follows_data && shown.ends_with('=') && is_base64(shown)) {
            found.push(word);
        }
        (start, follows_data) = (start + line.len() + 1, is_full);
    }
}

/// The last word of the line at `start`, without the quotes of a list that holds the line.
fn last_word(start: usize, line: &str) -> Range<usize> {
    let line = line.trim_end_matches([' ', '"', '\'', ',', '@', '\\']);
    let length = line.bytes().rev().take_while(|byte| !b" \t\"'@".contains(byte)).count();
    start + line.len() - length..start + line.len()
}

fn is_base64(word: &str) -> bool {
    !word.is_empty() && word.trim_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}

fn has_both_cases(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_lowercase())
        && word.bytes().filter(u8::is_ascii_uppercase).count() > word.len() / 6
}
