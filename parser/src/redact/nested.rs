//! Secrets that stand below their name: in a list, an object, or an indented block of YAML.

use std::ops::Range;

use super::judge;
use super::names::{self, Secrecy};
use super::syntax::{self, line_after, line_before, lines_below};
use crate::text::Pattern;

/// A list or an object is read this far.
const LONGEST_COLLECTION: usize = 4096;

/// Adds the secret strings of the list or object at `start`, and says whether one starts there.
pub(super) fn collection(text: &str, start: usize, secrecy: Secrecy, found: &mut Vec<Range<usize>>) -> bool {
    static OPENING: Pattern = Pattern::new(r#"^[\[{](?:\s*$|\s*[bu]?\\*["'\]}\[{]| )"#);
    if !OPENING.is_match(line_after(text, start)) {
        return false;
    }
    // An object under a secret's name also holds its user and its address.
    let secrecy = if text[start..].starts_with('{') { secrecy.min(Secrecy::Maybe) } else { secrecy };
    let (mut at, limit) = (start + 1, text.floor_char_boundary(start + LONGEST_COLLECTION));
    while let Some(next) = text.get(at..limit).and_then(|rest| rest.find(['"', '\'', '\\', '[', ']', '{', '}'])) {
        let Some(string) = syntax::quoted_at(text, at + next) else { break };
        at = string.end + syntax::quote_length(&text[string.end..]).unwrap_or(0);
        if !text[at..].starts_with(':') && names::is_secret_value(secrecy, &text[string.clone()]) {
            found.push(string);
        }
    }
    true
}

/// Adds the value that YAML has below the key `name`. Returns false if the value is on the key's own line instead,
/// which is so if anything but `|` or `>` stands at `start`.
pub(super) fn block(
    text: &str,
    name: &Range<usize>,
    start: usize,
    secrecy: Secrecy,
    found: &mut Vec<Range<usize>>,
) -> bool {
    static BLOCK_SIGN: Pattern = Pattern::new(r"^(?:!!?\w+ )?[|>][-+\d]{0,2}\s*$");
    let rest = line_after(text, start);
    let is_scalar = BLOCK_SIGN.is_match(rest);
    if !is_scalar && !rest.trim().is_empty() {
        return false;
    }
    for line in indented_below(text, name) {
        let shown = &text[line.clone()];
        let item = shown.strip_prefix("- ").unwrap_or(shown);
        if is_scalar && secrecy > Secrecy::Maybe {
            found.push(line);
        } else if item.contains([' ', ':']) {
            // This is a mapping, whose values are judged by their own keys.
            break;
        } else if names::is_secret_value(if item == shown { secrecy } else { Secrecy::Maybe }, item) {
            found.push(line.end - item.len()..line.end);
        }
    }
    true
}

/// Adds all the values of a Kubernetes secret, whose keys may have any name. It acts only if `word` is the `Secret` of
/// `kind: Secret`, or the key `stringData`.
pub(super) fn kubernetes_secret(text: &str, word: &Range<usize>, found: &mut Vec<Range<usize>>) {
    static DATA_KEY: Pattern = Pattern::new(r"(?m)(?:^| )(data):$");
    let key = match &text[word.clone()] {
        "stringData" if line_after(text, word.end).trim_end() == ":" => Some(word.clone()),
        "Secret" if line_before(text, word.start).ends_with("kind: ") && line_after(text, word.end).is_empty() => {
            // Keys are printed sorted or as they were written, so the data may stand above the kind or below it.
            let is_border = |line: &&str| line.ends_with("---") || line.contains("apiVersion:");
            let length = |line: &str| line.len() + 1;
            let above = &text[text.ceil_char_boundary(word.start.saturating_sub(LONGEST_COLLECTION))..word.start];
            let below = &text[word.end..text.floor_char_boundary(word.end + LONGEST_COLLECTION)];
            let start =
                word.start.saturating_sub(above.rsplit('\n').take_while(|line| !is_border(line)).map(length).sum());
            let is_end = |line: &&str| line.ends_with("---") || line.contains("kind:");
            let end = text
                .len()
                .min(word.end + below.split('\n').take_while(|line| !is_end(line)).map(length).sum::<usize>());
            let key = DATA_KEY.regex().captures(&text.as_bytes()[start..end]).and_then(|groups| groups.get(1));
            key.map(|key| start + key.start()..start + key.end())
        }
        _ => None,
    };
    for line in key.iter().flat_map(|key| indented_below(text, key)) {
        let shown = &text[line.clone()];
        let value = shown.split_once(": ").map_or(shown, |(_, value)| value).trim_matches(['"', '\'']);
        if !value.starts_with(['|', '>']) && !value.ends_with(':') && !judge::is_setting(value) {
            let start = line.start + shown.rfind(value).unwrap_or(0);
            found.push(start..start + value.len());
        }
    }
}

/// Gives the text of each line below `key` that is indented further than it. Any prefix is taken to have the same width
/// on all those lines.
fn indented_below(text: &str, key: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let column = line_before(text, key.start).len();
    let indentation = column - line_before(text, key.start).trim_end_matches([' ', '-']).len();
    let inner = move |(start, line): (usize, &str)| {
        let Some(rest) = line.get(column - indentation..).filter(|rest| !rest.trim().is_empty()) else {
            return Some(None);
        };
        let depth = rest.len() - rest.trim_start().len();
        (depth > indentation).then(|| Some(start + line.len() - rest.trim_start().len()..start + line.trim_end().len()))
    };
    lines_below(text, key.end).map_while(inner).flatten()
}
