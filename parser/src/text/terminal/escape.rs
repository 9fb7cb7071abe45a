//! Recognises terminal escapes within one row; `screen` acts on them.
//!
//! `vte` cannot do this job: Buildkite ends its APC stamps with BEL, Jenkins hides notes in concealed text, and an
//! unfinished escape must end with its row.

use memchr::memmem;

const ESC: u8 = 0x1b;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Text(&'a [u8]),
    /// The parameters of an SGR escape.
    Style(&'a [u8]),
    /// The target of a hyperlink; empty at its end.
    Link(&'a [u8]),
    /// Moves the cursor to this column, counted from 0. A carriage return is column 0.
    Column(usize),
    Forward(usize),
    Back(usize),
    Up(usize),
    Down(usize),
    EraseToEnd,
    EraseToStart,
    EraseLine,
    /// Something that changes nothing in a log.
    Ignored,
}

/// The tokens of a row.
pub(crate) struct Tokens<'a> {
    pub rest: &'a [u8],
}

pub(crate) fn is_control(byte: u8) -> bool {
    (byte < 0x20) & (byte != b'\t') | (byte == 0x7f)
}

/// Where the first control byte is. It tests eight bytes at a time.
fn find_control(bytes: &[u8]) -> Option<usize> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let in_word = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        // Sums of seven bits carry into each byte's own top bit, and no further.
        let low = word & (EACH * 0x7f);
        let (printable, no_tab, delete) = (low + EACH * 0x60, (low ^ (EACH * 9)) + EACH * 0x7f, low + EACH);
        let found = (!printable & no_tab | delete) & !word & (EACH * 0x80);
        (found != 0).then(|| found.trailing_zeros() as usize / 8)
    };
    let Some(last) = bytes.last_chunk() else { return bytes.iter().position(|&byte| is_control(byte)) };
    let mut at = 0;
    for word in bytes.as_chunks().0 {
        if let Some(offset) = in_word(word) {
            return Some(at + offset);
        }
        at += 8;
    }
    in_word(last).map(|offset| bytes.len() - 8 + offset)
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let rest = self.rest;
        let (token, length) = match *rest.first()? {
            ESC => escape(rest),
            b'\r' => (Token::Column(0), 1),
            0x08 => (Token::Back(1), 1),
            byte if is_control(byte) => (Token::Ignored, 1),
            _ => {
                let length = find_control(rest).unwrap_or(rest.len());
                (Token::Text(&rest[..length]), length)
            }
        };
        self.rest = &rest[length..];
        Some(token)
    }
}

/// Splits `text` at its first escape, if that is its first control character and only sets the style. Gives the text
/// before it, its parameters and the text after it. Text without a control character is all "before".
pub(crate) fn split_at_style(text: &str) -> Option<(&str, Option<&[u8]>, &str)> {
    let Some(start) = find_control(text.as_bytes()) else { return Some((text, None, "")) };
    let rest = text.as_bytes()[start..].strip_prefix(b"\x1b[")?;
    let length = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
    // Code 8 conceals, and may start a note of Jenkins.
    let parameters = Some(&rest[..length]).filter(|&parameters| rest[length] == b'm' && parameters != b"8")?;
    Some((&text[..start], Some(parameters), &text[start + 2 + length + 1..]))
}

fn escape(bytes: &[u8]) -> (Token<'_>, usize) {
    match bytes.get(1) {
        Some(b'[') => control_sequence(bytes),
        Some(&kind @ (b']' | b'_' | b'P' | b'^' | b'X')) => {
            let end = memchr::memchr2(0x07, ESC, &bytes[2..]).map_or(bytes.len(), |n| n + 2);
            let terminator = match bytes[end..] {
                [0x07, ..] => 1,
                [ESC, b'\\', ..] => 2,
                _ => 0,
            };
            let target = bytes[2..end].strip_prefix(b"8;").and_then(|link| link.splitn(2, |&b| b == b';').nth(1));
            (target.filter(|_| kind == b']').map_or(Token::Ignored, Token::Link), end + terminator)
        }
        _ => {
            let end = 1 + bytes[1..].iter().take_while(|byte| (0x20..0x30).contains(*byte)).count();
            (Token::Ignored, end + usize::from(matches!(bytes.get(end), Some(0x30..0x7f))))
        }
    }
}

fn control_sequence(bytes: &[u8]) -> (Token<'_>, usize) {
    let end = 2 + bytes[2..].iter().take_while(|byte| (0x20..0x40).contains(*byte)).count();
    let parameters = &bytes[2..end];
    let Some(&action @ 0x40..0x7f) = bytes.get(end) else { return (Token::Ignored, end) };
    let amount = || {
        let digits = parameters.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold(0usize, |sum, digit| sum.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
    };
    let token = match action {
        _ if matches!(parameters.first(), Some(b'<'..=b'?')) => Token::Ignored,
        b'm' if parameters == b"8" && bytes[end..].starts_with(b"mha:") => {
            // A Jenkins console note: serialised Java, concealed up to the next reset.
            return (Token::Ignored, memmem::find(bytes, b"\x1b[0m").map_or(bytes.len(), |n| n + 4));
        }
        b'm' => Token::Style(parameters),
        b'K' => match amount() {
            0 => Token::EraseToEnd,
            1 => Token::EraseToStart,
            _ => Token::EraseLine,
        },
        b'J' if amount() == 0 => Token::EraseToEnd,
        b'G' => Token::Column(amount().saturating_sub(1)),
        b'C' => Token::Forward(amount().max(1)),
        b'D' => Token::Back(amount().max(1)),
        b'A' | b'F' => Token::Up(amount().max(1)),
        b'B' | b'E' => Token::Down(amount().max(1)),
        _ => Token::Ignored,
    };
    (token, end + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[derive(Default)]
    struct Printed(String);

    impl vte::Perform for Printed {
        fn print(&mut self, c: char) {
            self.0.push(c);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn the_text_is_what_vte_prints(
            row in r"([ -~é→]{1,20}|\x1b\[[0-9;?]{0,6}[A-Zm]|\x1b\][0-9];[a-z;]{0,5}(\x07|\x1b\\)|\x1b\(B|\x1b[=>78]|\r|\x08)*"
        ) {
            let mut printed = Printed::default();
            vte::Parser::new().advance(&mut printed, row.as_bytes());
            let texts = Tokens { rest: row.as_bytes() }.filter_map(|token| match token {
                Token::Text(text) => Some(text),
                _ => None,
            });
            prop_assume!(!row.contains("\x1b[8mha:"));
            prop_assert_eq!(texts.collect::<Vec<_>>().concat(), printed.0.into_bytes());
        }
    }

    #[test]
    fn a_control_byte_is_found_at_every_place() {
        for (byte, filler) in (0..=255).flat_map(|byte| [b'a', b'\t', 0xff].map(|filler| (byte, filler))) {
            for (length, at) in (1..20).flat_map(|length| (0..length).map(move |at| (length, at))) {
                let mut bytes = vec![filler; length];
                bytes[at] = byte;
                assert_eq!(find_control(&bytes), is_control(byte).then_some(at), "{bytes:?}");
            }
        }
    }
}
