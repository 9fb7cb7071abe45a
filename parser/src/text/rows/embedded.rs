//! Output that a tool escaped into a JSON string, such as Ansible's `"stdout": "...\n..."`.

use memchr::memchr2;

/// Which lines carry escaped output, and under which keys.
pub(crate) struct Embedding {
    /// How such a line starts, after its indentation and colour.
    pub starts: &'static [&'static str],
    pub keys: &'static [&'static str],
}

impl Embedding {
    pub fn fits(&self, line: &[u8]) -> bool {
        self.starts.iter().any(|start| line.starts_with(start.as_bytes()))
    }

    /// Where the next non-empty string under one of the keys begins.
    pub(crate) fn next_string(&self, json: &[u8]) -> Option<usize> {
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

/// Where the string under `key` begins in a line of JSON, after its quote.
pub(crate) fn string_under(key: &str, json: &[u8]) -> Option<usize> {
    memchr::memmem::find_iter(json.starts_with(b"{").then_some(json)?, key).find_map(|at| {
        let is_key = json[..at].ends_with(b"\"") && !json[..at].ends_with(b"\\\"");
        let value = json[at + key.len()..].strip_prefix(b"\":").filter(|_| is_key)?.trim_ascii_start();
        value.starts_with(b"\"").then(|| json.len() - value.len() + 1)
    })
}

/// The time at which a line of JSON was logged.
pub(crate) fn time_in(json: &[u8]) -> Option<i64> {
    let time_under = |key: &&str| Some(crate::text::prefixes::time::date_time(&json[string_under(key, json)?..])?.0);
    ["time", "timestamp", "@timestamp", "ts"].iter().find_map(time_under)
}

/// The first row of a JSON string.
pub(crate) struct EscapedRow {
    pub length: usize,
    /// Where the next row starts, or else the closing quote.
    pub next: usize,
    pub ends_string: bool,
    /// The row ends because it is too long, and not at a line break.
    pub is_cut_short: bool,
}

/// The row that `string` starts with. It is cut after about `longest` bytes.
pub(crate) fn next_row(string: &[u8], longest: usize) -> EscapedRow {
    let limit = longest.min(string.len());
    let mut at = 0;
    while let Some(found) = string.get(at..limit).and_then(|rest| memchr2(b'\\', b'"', rest)) {
        at += found;
        match string[at..] {
            [b'"', ..] => return EscapedRow { length: at, next: at, ends_string: true, is_cut_short: false },
            [b'\\', b'n', ..] => {
                let ends_string = string.get(at + 2) == Some(&b'"');
                return EscapedRow { length: at, next: at + 2, ends_string, is_cut_short: false };
            }
            [b'\\', b'u', ..] => at += 6,
            _ => at += 2,
        }
    }
    let length = crate::text::decoding::char_boundary(string, at.max(limit).min(string.len()));
    EscapedRow { length, next: length, ends_string: false, is_cut_short: true }
}

/// Undoes JSON's escapes. What is no valid escape stays as it is.
pub(crate) fn unescape(mut escaped: &[u8], out: &mut Vec<u8>) {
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
