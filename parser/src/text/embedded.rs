//! Output that a tool escaped into a JSON string, such as Ansible's `"stdout": "...\n..."`.

use std::ops::Range;

use memchr::memchr2;

/// Which lines carry escaped output, and under which keys.
pub(crate) struct Embedding {
    /// How such a line starts, after its indentation and colour.
    pub starts: &'static [&'static str],
    pub keys: &'static [&'static str],
}

impl Embedding {
    pub(super) fn fits(&self, line: &[u8]) -> bool {
        self.starts.iter().any(|start| line.starts_with(start.as_bytes()))
    }

    /// Where the next non-empty string under one of the keys begins.
    pub(super) fn next_string(&self, json: &[u8]) -> Option<usize> {
        memchr::memmem::find_iter(json, b"\":").find_map(|colon| {
            let value = colon + 2 + usize::from(json.get(colon + 2) == Some(&b' '));
            let named = |key: &&str| {
                let before = json[..colon].strip_suffix(key.as_bytes()).and_then(|head| head.strip_suffix(b"\""));
                before.is_some_and(|head| !head.ends_with(b"\\"))
            };
            let filled = matches!(json[value..], [b'"', first, ..] if first != b'"');
            (filled && self.keys.iter().any(named)).then_some(value + 1)
        })
    }
}

/// The row that `string` starts with, where the next one starts, and whether the string ends there.
/// A row is cut after about `longest` bytes.
pub(super) fn next_row(string: &[u8], longest: usize) -> (Range<usize>, usize, bool) {
    let limit = super::char_boundary(string, longest.min(string.len())).max(1).min(string.len());
    let mut at = 0;
    while let Some(found) = string.get(at..limit).and_then(|rest| memchr2(b'\\', b'"', rest)) {
        at += found;
        match string[at..] {
            [b'"', ..] => return (0..at, at, true),
            [b'\\', b'n', ..] => return (0..at, at + 2, string.get(at + 2) == Some(&b'"')),
            [b'\\', b'u', ..] => at += 6,
            _ => at += 2,
        }
    }
    let end = at.max(limit).min(string.len());
    (0..end, end, false)
}

/// Undoes JSON's escapes. What is no valid escape stays as it is.
pub(super) fn unescape(mut escaped: &[u8], out: &mut Vec<u8>) {
    let unit = |bytes: &[u8]| u16::from_str_radix(str::from_utf8(bytes.strip_prefix(b"\\u")?.get(..4)?).ok()?, 16).ok();
    out.clear();
    while let Some(at) = memchr::memchr(b'\\', escaped) {
        out.extend_from_slice(&escaped[..at]);
        escaped = &escaped[at..];
        let (c, length) = match (escaped.get(1), unit(escaped)) {
            (_, Some(first)) => {
                let units = [first].into_iter().chain(unit(&escaped[6..]));
                let c = char::decode_utf16(units).next().and_then(Result::ok).unwrap_or('\u{fffd}');
                (c, 6 * c.len_utf16())
            }
            (Some(b't'), _) => ('\t', 2),
            (Some(b'r'), _) => ('\r', 2),
            (Some(b'b'), _) => ('\x08', 2),
            (Some(b'f'), _) => ('\x0c', 2),
            (Some(&byte @ (b'"' | b'\\' | b'/')), _) => (char::from(byte), 2),
            _ => ('\\', 1),
        };
        out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        escaped = &escaped[length..];
    }
    out.extend_from_slice(escaped);
}
