//! Reduces a line to what stays the same from run to run: its words, less times, sizes, counters, hashes and the
//! names of temporary files.

#[derive(Clone, Copy)]
pub(crate) struct Fingerprint {
    pub key: u64,
    /// It has two dots that each follow a digit, as a version does.
    pub may_have_version: bool,
}

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// A byte with this and `LETTER` is a letter other than a to f.
const NOT_HEX: u8 = 4;
/// A later byte of a character: part of a word only within one.
const CONTINUES: u8 = 8;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => LETTER,
            0x80..=0xbf => CONTINUES,
            b'g'..=b'z' | b'G'..=b'Z' | 0xc3..=0xe1 | 0xe3..=0xef => LETTER | NOT_HEX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub(crate) fn fingerprint(text: &str) -> Fingerprint {
    let bytes = text.as_bytes();
    let class = |byte: u8| CLASSES[usize::from(byte)];
    let (mut key, mut at, mut dots) = (0u64, 0, 0);
    let mut after_number = false;
    while let Some(gap) = bytes[at..].iter().position(|&byte| class(byte) & (LETTER | DIGIT) != 0) {
        let (start, mut seen, mut letters) = (at + gap, 0, 0u64);
        at = start;
        while let Some(&byte) = bytes.get(at).filter(|&&byte| class(byte) != 0) {
            seen |= class(byte);
            letters = letters.rotate_left(7) ^ u64::from(byte);
            at += 1;
        }
        let (word, is_number) = (&bytes[start..at], seen & DIGIT != 0);
        let counts = if is_number {
            dots += usize::from(bytes.get(at) == Some(&b'.'));
            if word[0].is_ascii_digit() {
                is_lone_zero(bytes, start, at) || is_outcome(bytes, start, at)
            } else {
                is_name(word, seen)
            }
        } else {
            // The cheap halves go first: this runs for every word of a log.
            let is_date = (word.len() == 3) & (word[0] < b'a') && crate::text::prefixes::time::is_calendar_word(word);
            let is_hash = (word.len() >= 7) & (seen & NOT_HEX == 0);
            !(is_date || is_hash || after_number && is_unit(word))
        };
        if counts {
            key = (key.rotate_left(23) ^ letters).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        if (word[0] | 0x20 == b't') & (word.len().wrapping_sub(3) < 2) && is_temporary(word, &bytes[at..]) {
            let name = bytes[at + 1..].iter().take_while(|byte| !matches!(byte, b'/' | b'\\' | b' ' | b'\t'));
            at += 1 + name.count();
        }
        after_number = is_number;
    }
    Fingerprint { key, may_have_version: dots >= 2 }
}

/// Whether the name of a temporary file or folder follows `word`.
fn is_temporary(word: &[u8], rest: &[u8]) -> bool {
    matches!(word, b"tmp" | b"temp" | b"Temp" | b"TEMP") && matches!(rest, [b'/' | b'\\' | b'.' | b'-' | b'_', ..])
}

/// `amd64`, `E0308` and `test12` are names. `12ms`, `3f9a1c7`, `v1` and `tmpx8k2j9` are not.
fn is_name(word: &[u8], seen: u8) -> bool {
    let letters = word.iter().take_while(|byte| !byte.is_ascii_digit()).count();
    let digits = &word[letters..];
    let is_hash = seen & NOT_HEX == 0 && word.len() >= 6;
    let is_code = letters > 0 && word[0].is_ascii_uppercase() && digits.len() >= 3;
    (letters > 1 || is_code) && digits.len() <= 4 && digits.iter().all(u8::is_ascii_digit) && !is_hash
}

/// "0 failed" is not "3 failed", and "exit code 0" not "exit code 1".
fn is_lone_zero(bytes: &[u8], start: usize, end: usize) -> bool {
    let follows = matches!(bytes[..start], [.., b'a'..=b'z', b'='] | [.., b'a'..=b'z' | b':' | b',', b' ']);
    let says = |word: &[u8]| bytes[end..].starts_with(word);
    bytes[start..end] == *b"0"
        && (follows && matches!(bytes[end..], [] | [b'.'] | [b',', ..]) || says(b" fail") || says(b" error"))
}

/// "status 503" is not "status 200".
fn is_outcome(bytes: &[u8], start: usize, end: usize) -> bool {
    let ([lead @ .., b':', b' '] | [lead @ .., b' ' | b'=']) = &bytes[..start] else { return false };
    let names = ["code", "tatus", "signal", "returned", "errno", "HTTP", "HTTP/1.1", "HTTP/2", "exited with"];
    end - start <= 3 && names.iter().any(|name| lead.ends_with(name.as_bytes()))
}

fn is_unit(word: &[u8]) -> bool {
    matches!(
        word,
        b"s" | b"m"
            | b"h"
            | b"ms"
            | b"us"
            | b"ns"
            | b"sec"
            | b"secs"
            | b"second"
            | b"seconds"
            | b"min"
            | b"mins"
            | b"minute"
            | b"minutes"
            | b"B"
            | b"kB"
            | b"KB"
            | b"MB"
            | b"GB"
            | b"KiB"
            | b"MiB"
            | b"GiB"
            | b"bytes"
            | b"AM"
            | b"PM"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_from_run_to_run_is_disregarded_and_nothing_else() {
        for (a, b, same) in [
            ("2026-01-02T03:04:05Z built in 1m 3s", "2026-11-12T13:14:15Z built in 950 ms", true),
            ("Date: Mon Jan  5 09:00:00 UTC", "Date: Fri Dec 25 17:30:00 UTC", true),
            ("HEAD is now at 3f9a1c7", "HEAD is now at ab12345", true),
            ("wrote /tmp/pip-build-xkqjw/a.o", "wrote /tmp/pip-build-zzr_a/a.o", true),
            ("in /tmp/tmp.Qx_k/a", "in /tmp/tmp.zzB/a", true),
            ("[12/340] 1.2 MB ....", "[13/341] 900 kB .", true),
            ("wrote /tmp/x/a.o", "wrote /tmp/x/b.o", false),
            ("exit code 0", "exit code 1", false),
            ("GET /health returned 200", "GET /health returned 503", false),
            ("Status: 200", "Status: 404", false),
            ("5 passed, 0 failed", "4 passed, 1 failed", false),
            ("error[E0308]", "error[E0425]", false),
            ("ошибка", "успех", false),
            ("a before b", "b before a", false),
        ] {
            assert_eq!(fingerprint(a).key == fingerprint(b).key, same, "{a} and {b}");
        }
    }
}
