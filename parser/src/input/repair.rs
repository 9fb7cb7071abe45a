//! Undoes what happens to a log on its way through web pages and chat. A repair is made only if the text's head shows
//! that the whole text needs it.

use std::borrow::Cow;

use regex::bytes::Captures;

use super::misread::CodePage;
use crate::text::{Pattern, decode};

/// A longer line is passed on as it is.
const LONGEST_LINE: usize = 16 << 20;

/// A colour or erase code behind some stand-in for its ESC.
static SPELLED_ESCAPE: Pattern =
    Pattern::new(r"(?:\^\[|\xe2\x90\x9b|\xef\xbf\xbd|\xe2\x86\x90|\bESC|#033)(\[[\d;?]{0,40}[A-Za-z]|_bk;)");
/// A colour or erase code with nothing in place of its ESC. The first group matches text that only looks like one, such
/// as `[15ms]`.
static BARE_ESCAPE: Pattern = Pattern::new(concat!(
    r"(\[\d+m(?:s|in| ?[\d.]+s)?\]|\[\d+K[Bb]|\\(?:033|[eE]|x1[bB]|u001[bB])\[|`e\[)",
    r"|\x1b?(\[(?:\d{1,3}(?:;\d{0,3})*m|[012]K|\d{1,2}A|[mK](?:$|\s)))",
));

/// The repairs that a text needs.
#[derive(Default)]
pub(super) struct Repairs {
    lone_returns: bool,
    fence: Fence,
    borders: bool,
    escapes: Escapes,
    misread_as: Option<CodePage>,
    /// The start of a line whose end has not come yet.
    carry: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Fence {
    #[default]
    Absent,
    Ahead,
    Open,
}

/// What has become of the ESC before each colour code.
#[derive(Clone, Copy, Default, PartialEq)]
enum Escapes {
    #[default]
    Whole,
    Spelled,
    Lost,
}

impl Repairs {
    pub fn detect(head: &[u8]) -> Self {
        let head = decode(head);
        let head = head.trim_start_matches('\u{feff}');
        let lone_returns = !head.trim_end().contains('\n') && head.trim_end().contains('\r');
        let lines = head.split(if lone_returns { '\r' } else { '\n' }).map(str::trim_end);
        let mut lines: Vec<&str> = lines.filter(|line| !line.is_empty()).take(400).collect();
        let has_fence = lines.iter().take(3).any(|line| is_fence(line.as_bytes()));
        lines.retain(|line| !is_fence(line.as_bytes()));
        let closed = lines.iter().filter(|line| line.ends_with('|')).count();
        let is_one_column = lines.first().is_some_and(|line| line.matches('|').count() == 2);
        let borders = is_one_column && closed + 1 >= lines.len() && lines.iter().all(|line| line.starts_with('|'));
        let fence = if has_fence { Fence::Ahead } else { Fence::Absent };
        Self {
            lone_returns,
            fence,
            borders,
            escapes: escapes_in(head),
            misread_as: CodePage::detect(head),
            carry: Vec::new(),
        }
    }

    /// Describes each repair that will be made.
    pub fn describe(&self) -> Vec<&'static str> {
        let all = [
            (self.lone_returns, "Lines ended in a carriage return alone, which was read as a line break."),
            (self.fence != Fence::Absent, "The Markdown code fence around the text was removed."),
            (self.borders, "The table borders (\"| ... |\") around each line were removed."),
            (self.escapes != Escapes::Whole, "Colour codes had lost their escape byte, which was put back."),
            (
                self.misread_as.is_some(),
                "A console had garbled signs such as ✖ with its code page. They were put back.",
            ),
        ];
        all.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text)).collect()
    }

    /// Repairs `chunk`. Unless it `is_last`, what follows its last line break is held back for the next call.
    pub fn apply(&mut self, chunk: &[u8], is_last: bool) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.carry);
        text.extend(chunk.iter().map(|&byte| if byte == b'\r' && self.lone_returns { b'\n' } else { byte }));
        let whole = if is_last { text.len() } else { memchr::memrchr(b'\n', &text).map_or(0, |at| at + 1) };
        if whole == 0 && text.len() > LONGEST_LINE {
            return text;
        }
        self.carry = text.split_off(whole);
        let lines = || text.split_inclusive(|&byte| byte == b'\n').enumerate();
        // Only the first fence and the last are around the text. Any between are the log's own.
        let last_fence = lines().filter(|(_, line)| is_last && is_fence(line)).last().map(|(number, _)| number);
        let mut repaired = Vec::with_capacity(text.len());
        for (number, line) in lines() {
            if self.fence == Fence::Ahead && is_fence(line) {
                self.fence = Fence::Open;
            } else if self.fence != Fence::Open || last_fence != Some(number) {
                let mended = self.repair_line(line.strip_suffix(b"\n").unwrap_or(line));
                repaired
                    .extend_from_slice(&self.misread_as.map_or(Cow::Borrowed(&*mended), |page| page.restore(&mended)));
            }
            repaired.extend(line.last().filter(|&&byte| byte == b'\n'));
        }
        repaired
    }

    fn repair_line<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let mut line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if let Some(cell) = line.trim_ascii_end().strip_prefix(b"|").filter(|_| self.borders) {
            let cell = cell.strip_suffix(b"|").unwrap_or(cell);
            let is_rule = cell.iter().all(|byte| b" -:".contains(byte));
            line = if is_rule { b"" } else { cell.strip_prefix(b" ").unwrap_or(cell).trim_ascii_end() };
        }
        match self.escapes {
            Escapes::Whole => line.into(),
            Escapes::Spelled => {
                static PICTURES: Pattern = Pattern::new(r"\xe2\x90([\x87\x8d])");
                let line = SPELLED_ESCAPE.regex().replace_all(line, b"\x1b$1");
                PICTURES.regex().replace_all(&line, |picture: &Captures| [picture[1][0] - 0x80]).into_owned().into()
            }
            Escapes::Lost => BARE_ESCAPE.regex().replace_all(line, |found: &Captures| match found.get(2) {
                Some(code) => [b"\x1b", code.as_bytes()].concat(),
                // A reset can stand before a closing bracket.
                None if &found[0] == b"[0m]" => b"\x1b[0m]".into(),
                None => found[0].into(),
            }),
        }
    }
}

fn is_fence(line: &[u8]) -> bool {
    static FENCE: Pattern = Pattern::new(r"^[> ]{0,6}(`{3,}|~{3,4})[\w-]*\s*$");
    line.len() < 40 && memchr::memchr2(b'`', b'~', line).is_some() && FENCE.is_match(&decode(line))
}

/// A text has lost its escapes if it has none, and has codes that set a colour and reset it, or that erase a line.
fn escapes_in(head: &str) -> Escapes {
    static RESET: Pattern = Pattern::new(r"\[(0;?|00|39|22)?m|\[[02]K|\[1A|_bk;t=");
    if head.contains('\x1b') || !RESET.is_match(head) {
        return Escapes::Whole;
    }
    let has_reset = |codes: &[&[u8]]| codes.iter().any(|code| *code == b"_bk;" || RESET.is_match(&decode(code)));
    let codes = |pattern: &'static Pattern, group: usize| -> Vec<&[u8]> {
        let found = pattern.regex().captures_iter(head.as_bytes()).filter_map(|found| found.get(group));
        found.map(|code| code.as_bytes()).take(200).collect()
    };
    let (spelled, bare) = (codes(&SPELLED_ESCAPE, 1), codes(&BARE_ESCAPE, 2));
    if has_reset(&spelled) {
        Escapes::Spelled
    } else if has_reset(&bare) && bare.len() > 1 {
        Escapes::Lost
    } else {
        Escapes::Whole
    }
}
