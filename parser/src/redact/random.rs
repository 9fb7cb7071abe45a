//! Tokens that look random go wherever they stand, unless they are known to be harmless. This catches the secrets
//! whose form nobody has thought of.

use std::ops::Range;

use super::letter_pairs::randomness;
use super::syntax::{line_after, line_before};
use crate::text::Pattern;

/// A shorter token cannot be told from a name.
const SHORTEST: usize = 10;
/// Base64 that its punctuation parts into shorter tokens counts as one from this length on.
const SHORTEST_JOINED: usize = 14;
/// A token is random from this [`randomness`] on, and each joint between tokens asks for `PER_JOINT` more.
const RANDOM: f32 = 3.0;
const PER_JOINT: f32 = 2.5;
/// A row of test marks, such as `EEESSEEEEE`, has fewer distinct characters than this.
const LEAST_DISTINCT: u32 = 5;
/// Commits are shortened to at most this many digits, as are the ids of containers.
const SHORT_HASH: usize = 12;
const COMMIT: usize = 40;
/// Build tools add a hash of at most this length to a name, as in `shop-1a2b3c4d5e6f7a8b`.
const HASH_IN_NAME: usize = 16;

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for run in stretches(text, 0..text.len(), |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)) {
        // Jenkins hides notes in its lines, from which a saved log's steps are read again.
        let is_note = text[..run.start].ends_with("ha:") && text[run.clone()].starts_with("////");
        if run.len() < SHORTEST || is_note {
            continue;
        }
        let tokens: Vec<Range<usize>> =
            stretches(text, run, |byte| byte.is_ascii_alphanumeric()).map(|it| without_escape(text, it)).collect();
        let is_noise = |token: &Range<usize>| !is_hexadecimal(&text[token.clone()]) && !is_word(&text[token.clone()]);
        for group in tokens.chunk_by(|a, b| is_noise(a) && is_noise(b)) {
            let whole = group[0].start..group[group.len() - 1].end;
            if group.len() > 1 && is_base64(text, group) {
                found.extend((!is_harmless(text, &whole)).then_some(whole));
            } else {
                found
                    .extend(group.iter().filter(|&it| is_random(&text[it.clone()]) && !is_harmless(text, it)).cloned());
            }
        }
    }
}

/// The longest stretches within `range` of `text` whose bytes all `belong`.
fn stretches(text: &str, range: Range<usize>, belong: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (&text.as_bytes()[..range.end], range.start);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|&byte| belong(byte))?;
        at = start + bytes[start..].iter().take_while(|&&byte| belong(byte)).count();
        Some(start..at)
    })
}

/// The rest of an escape, such as the `2F` of `%2F` or the `33m` of a colour, is no part of the token after it.
fn without_escape(text: &str, token: Range<usize>) -> Range<usize> {
    let length = match (text[..token.start].bytes().next_back(), text[token.clone()].as_bytes()) {
        (Some(b'%'), [b'0'..=b'9', b'0'..=b'9' | b'A'..=b'F', _, ..]) => 2,
        (Some(b'[' | b';'), [b'0'..=b'9', b'm', _, ..]) => 2,
        (Some(b'[' | b';'), [b'0'..=b'9', b'0'..=b'9', b'm', _, ..]) => 3,
        _ => 0,
    };
    token.start + length..token.end
}

fn is_random(token: &str) -> bool {
    if token.len() < SHORTEST || token.bytes().fold(0u128, |seen, byte| seen | 1 << byte).count_ones() < LEAST_DISTINCT
    {
        return false;
    }
    let letters = token.bytes().filter(u8::is_ascii_alphabetic).count();
    if is_hexadecimal(token) { letters > 0 } else { letters > 2 && randomness(token) > RANDOM }
}

/// Whether `tokens`, with the punctuation between them, are one random value.
fn is_base64(text: &str, tokens: &[Range<usize>]) -> bool {
    let whole = &text[tokens[0].start..tokens[tokens.len() - 1].end];
    let changes = whole.as_bytes().windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let total = || tokens.iter().map(|token| randomness(&text[token.clone()]) - PER_JOINT).sum::<f32>() + PER_JOINT;
    whole.len() >= SHORTEST_JOINED && changes.count() > 0 && total() > RANDOM
}

/// Whether `token` is so plainly a word or a name that it cannot be a part of a random value.
fn is_word(token: &str) -> bool {
    let is_plain = token.len() > 2 && token.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let names_hash = token.strip_prefix("sha").is_some_and(|bits| bits.parse::<u16>().is_ok());
    names_hash || is_plain && token.len() < SHORTEST || token.len() > 3 && randomness(token) < -2.0
}

fn is_hexadecimal(token: &str) -> bool {
    let has_one_case = !token.contains(char::is_lowercase) || !token.contains(char::is_uppercase);
    token.len() > 3 && has_one_case && token.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_harmless(text: &str, token: &Range<usize>) -> bool {
    let (before, after) = (line_before(text, token.start), line_after(text, token.end));
    let shown = &text[token.clone()];
    if is_hexadecimal(shown) {
        is_harmless_hash(shown, before, after) || is_in_built_file(before, after)
    } else {
        is_number_or_commit(shown)
            || is_mangled(shown, before)
            || is_labelled_checksum(before)
            || shown.len() < 2 * HASH_IN_NAME && is_in_built_file(before, after)
            || is_in_known_folder(before)
    }
}

/// A commit, the last part of a UUID, a labelled checksum, or a hash that names a file or a folder on a disk.
fn is_harmless_hash(hash: &str, before: &str, after: &str) -> bool {
    static LABEL: Pattern = Pattern::new(concat!(
        r"(?i)(?:sha-?(?:\d|sum|\b)|md5|blake\d|(?:checksum|digest|hash|etag|fingerprint|commit|revision|build.?id|objectid)",
        r"(?:e?[sd])?(?:\b|_|id)).{0,100}$|container(?:.?id)?\W{1,4}$|\b(?:ami|i|sg|subnet|vpc|vol|snap|eni)-$",
    ));
    static REQUEST: Pattern =
        Pattern::new(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) +\S*|/(?:api|(?:web)?hooks?)/\S*)$");
    let word_before = before.rsplit([' ', '\t', '"', '\'', '=']).next().unwrap_or_default();
    let is_in_path =
        word_before.matches(['/', '\\']).count() > 1 && !word_before.contains("://") && !REQUEST.is_match(before);
    let is_in_name = hash.len() <= HASH_IN_NAME && before.ends_with(['-', '_', '.']);
    // This is how `sha256sum` and its like list a file.
    let is_listed = word_before.is_empty() && after.strip_prefix("  ").is_some_and(|name| name.contains(['.', '/']));
    hash.len() <= SHORT_HASH || hash.len() == COMMIT || is_in_name || is_in_path || is_listed || LABEL.is_match(before)
}

/// An address in memory, a time, a commit as a version names it, or a name with a width in bits, such as `avx512vbmi2`.
fn is_number_or_commit(token: &str) -> bool {
    static SHAPE: Pattern = Pattern::new(concat!(
        r"^(?:0[xX][\da-fA-F]{1,16}|\d{8}T\d+Z?|\d*(?:g|git)[\da-f]{7,12}|\d+[a-z]{2,8}\d+",
        r"|[a-z]{2,8}(?:(?:128|256|512)[a-z]{1,10}\d{0,2}|(?:16|32|64)x\d\d?))$",
    ));
    SHAPE.is_match(token)
}

/// A symbol of C++, Rust, Swift or Microsoft's compiler.
fn is_mangled(token: &str, before: &str) -> bool {
    static STARTS_SYMBOL: Pattern =
        Pattern::new(r"(?:^|[^\w])(?:_{1,3}(?:Z[A-Z\dn]|R[NICMXY])[\w$.]*|_?\$[sS]\w*|\?\??\w+@[\w@$?]*)$");
    static RUST_HASH: Pattern = Pattern::new(r"^h[\da-f]{16}$");
    let start = &token[..token.len().min(3)];
    STARTS_SYMBOL.is_match(&[before, start].concat()) || before.ends_with("::") && RUST_HASH.is_match(token)
}

/// In base64, a checksum's label stands right before it.
fn is_labelled_checksum(before: &str) -> bool {
    static LABEL: Pattern =
        Pattern::new(r#"(?i)\b(?:sha-?\d{1,3}|md5|h1|checksum|digest)["']?(?:-|[:=] ?["']?)[\w+/-]*$"#);
    LABEL.is_match(before)
}

/// Bundlers and compilers put a hash into the name of what they write, as in `index-BkXqzTfa.js`.
fn is_in_built_file(before: &str, after: &str) -> bool {
    static ENDING: Pattern = Pattern::new(concat!(
        r"^[\w.-]*\.(?:[cm]?js|css|map|wasm|woff2?|ttf|svg|png|jpe?g|webp|o|obj|a|so|dylib|dll|exe|d|rlib|rmeta|pcm|jar|class",
        r"|whl|rpm|deb|drv)\b"
    ));
    !before.ends_with([' ', '=', '"', '\'']) && !before.is_empty() && ENDING.is_match(after)
}

/// A path in Nix's store or in macOS's temporary folder.
fn is_in_known_folder(before: &str) -> bool {
    static FOLDER: Pattern = Pattern::new(r"(?:/nix/store/|/var/folders/\w+/\w*)$");
    FOLDER.is_match(before)
}
