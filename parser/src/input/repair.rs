//! Undoes what happens to a log on its way through web pages, mail and chat.

use crate::text::{Pattern, decode};

/// A longer line is passed on as it is.
const LONGEST_LINE: usize = 16 << 20;

/// A colour or erase code whose ESC is gone, or is spelled out by whatever showed it.
static BARE_ESCAPE: Pattern = Pattern::new(
    r"(?:\x1b|\^\[|\xe2\x90\x9b|\xef\xbf\xbd|\xe2\x86\x90|\bESC|#033)?(\[(?:\d{1,3}(?:;\d{0,3})*m|[012]K|\d{1,2}A|[mK](?:$|\s)))",
);

/// The repairs that a text needs.
#[derive(Default)]
pub(super) struct Repairs {
    lone_returns: bool,
    quote_depth: usize,
    fence: bool,
    borders: bool,
    bare_escapes: bool,
    carry: Vec<u8>,
}

impl Repairs {
    pub fn detect(head: &[u8]) -> Self {
        let head = decode(head);
        let head = head.trim_start_matches('\u{feff}');
        let lone_returns = !head.trim_end().contains('\n') && head.trim_end().contains('\r');
        let lines = head.split(if lone_returns { '\r' } else { '\n' }).map(str::trim_end);
        let mut lines: Vec<&str> = lines.filter(|line| !line.is_empty()).take(400).collect();
        let attribution = usize::from(lines.first().is_some_and(|line| line.ends_with("wrote:")));
        let depths = lines.iter().skip(attribution).map(|line| unquote(line.as_bytes(), usize::MAX).1);
        // Two such lines are npm announcing a script.
        let quote_depth = depths.min().filter(|_| lines.len() != 2).unwrap_or(0);
        lines.iter_mut().for_each(|line| *line = &line[line.len() - unquote(line.as_bytes(), quote_depth).0.len()..]);
        let fence = lines.iter().take(3).any(|line| is_fence(line.as_bytes()));
        lines.retain(|line| !line.is_empty() && !is_fence(line.as_bytes()));
        let closed = lines.iter().filter(|line| line.ends_with('|')).count();
        let one_column = lines.first().is_some_and(|line| line.matches('|').count() == 2);
        let borders = one_column && closed + 1 >= lines.len() && lines.iter().all(|line| line.starts_with('|'));
        let bare_escapes = !head.contains("\x1b[") && has_bare_resets(head);
        Self { lone_returns, quote_depth, fence, borders, bare_escapes, carry: Vec::new() }
    }

    /// What will be done, in words. Empty if nothing will.
    pub fn describe(&self) -> Vec<&'static str> {
        let all = [
            (self.lone_returns, "Lines ended in a carriage return alone, which was read as a line break."),
            (self.quote_depth > 0, "The quoting (\"> \") before each line was removed."),
            (self.fence, "The Markdown code fence around the text was removed."),
            (self.borders, "The table borders (\"| ... |\") around each line were removed."),
            (self.bare_escapes, "Colour codes had lost their escape byte, which was put back."),
        ];
        all.into_iter().filter_map(|(needed, text)| needed.then_some(text)).collect()
    }

    /// `chunk` repaired, up to its last line break unless it is the `last`.
    #[inline(never)]
    pub fn apply(&mut self, chunk: &[u8], last: bool) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.carry);
        text.extend(chunk.iter().map(|&byte| if byte == b'\r' && self.lone_returns { b'\n' } else { byte }));
        let whole = if last { text.len() } else { memchr::memrchr(b'\n', &text).map_or(0, |at| at + 1) };
        if whole == 0 && text.len() > LONGEST_LINE {
            return text;
        }
        self.carry = text.split_off(whole);
        let mut out = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            self.line(line.strip_suffix(b"\n").unwrap_or(line), &mut out);
            out.extend(line.last().filter(|&&byte| byte == b'\n'));
        }
        out
    }

    fn line(&self, line: &[u8], out: &mut Vec<u8>) {
        let mut line = unquote(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line), self.quote_depth).0;
        if self.fence && is_fence(line) {
            return;
        }
        if let Some(cell) = line.trim_ascii_end().strip_prefix(b"|").filter(|_| self.borders) {
            let cell = cell.strip_suffix(b"|").unwrap_or(cell);
            if cell.iter().all(|byte| b" -:".contains(byte)) {
                return;
            }
            line = cell.strip_prefix(b" ").unwrap_or(cell).trim_ascii_end();
        }
        if self.bare_escapes {
            out.extend_from_slice(&BARE_ESCAPE.regex().replace_all(line, b"\x1b$1"));
        } else {
            out.extend_from_slice(line);
        }
    }
}

/// `line` without up to `most` levels of quoting, and how many it had.
fn unquote(mut line: &[u8], most: usize) -> (&[u8], usize) {
    let mut depth = 0;
    while let Some(rest) = line.strip_prefix(b">").filter(|_| depth < most) {
        line = rest.strip_prefix(b" ").unwrap_or(rest);
        depth += 1;
    }
    (line, depth)
}

fn is_fence(line: &[u8]) -> bool {
    static FENCE: Pattern = Pattern::new(r"^ {0,3}(`{3,}|~{3,4})[\w-]*\s*$");
    matches!(line.trim_ascii_start(), [b'`' | b'~', ..]) && FENCE.regex().is_match(line)
}

/// Whether colours are reset without an ESC. A script that is echoed spells its escapes out, and has lost nothing.
fn has_bare_resets(head: &str) -> bool {
    let is_spelled = |before: &str| {
        ["\\033", "\\e", "\\E", "\\x1b", "\\x1B", "\\u001b", "\\u001B", "`e"]
            .iter()
            .any(|spelling| before.ends_with(spelling))
    };
    let resets = ["[0m", "[0K", "[0;m", "[39m", "[1A"].into_iter().flat_map(|reset| head.match_indices(reset));
    resets.into_iter().any(|(at, _)| !is_spelled(&head[..at]))
}
