//! Learns what nearly every line of a log starts with, from the lines themselves: a time in any style, a line number,
//! quoting, indentation, a constant label, or several of these. That start then leaves the text for the gutter.
//!
//! The lines are read a token at a time for as long as they agree. Wherever the agreed part ends in a way that a
//! prefix can end, it is one candidate.

use super::lead::{self, Level};
use super::stamp::Stamp;
use super::time;

const SAMPLED_LINES: usize = 600;
const MOST_PARTS: usize = 60;
/// Fewer lines than this can agree by chance, so only a time is believed of them.
const LEAST_LINES: usize = 3;

/// The shape of what stands before each line.
#[derive(Clone, Debug)]
pub(crate) struct Gutter {
    parts: Vec<Part>,
    /// The number of spaces that end the gutter. Any further ones are the line's own indentation.
    closing_spaces: usize,
    /// The gutter as it stands on the first line.
    pub example: String,
    pub has_time: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    /// Digits, which may be padded with spaces.
    Number,
    Spaces,
    /// A month, a weekday, or AM or PM.
    Calendar,
    Level,
    /// `INFO` on every sampled line tells nothing. Where a later line has another level, the gutter ends before it.
    Info,
    Word(String),
    Sign(char),
}

/// A sampled line that has agreed so far.
struct Agreeing<'a> {
    number: usize,
    line: &'a str,
    rest: &'a str,
    /// What has been passed over starts with some format's own mark.
    is_marked: bool,
}

impl Gutter {
    /// The gutters that `text` may have, from the shortest to the longest. None covers text for which `is_mark` holds.
    pub fn candidates(text: &str, is_mark: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}')).filter(|line| !line.trim().is_empty());
        let agreeing = |(number, line)| Agreeing { number, line, rest: line, is_marked: is_mark(line) };
        let mut lines: Vec<Agreeing> = lines.take(SAMPLED_LINES).enumerate().map(agreeing).collect();
        let total = lines.len();
        let (mut parts, mut candidates) = (Vec::new(), Vec::<Self>::new());
        while let Some(part) = agreed_part(&lines, &parts).filter(|part| !is_content(part, &parts)) {
            let is_timed = candidates.iter().any(|gutter| gutter.has_time);
            let part = if part == Part::Level && is_timed && are_all_info(&lines) { Part::Info } else { part };
            let closing_spaces = advance(&mut lines, &part, &parts);
            parts.push(part);
            if lines.iter().any(|line| line.is_marked) {
                break;
            }
            let candidate = Self::of(&parts, closing_spaces, &lines[0]);
            if candidate.can_end(&parts, &lines) && candidate.is_common(&lines, total) {
                if have_several_labels(&lines, candidates.last()) {
                    break;
                }
                candidates.push(candidate);
                lines.iter_mut().for_each(|line| line.is_marked = is_mark(line.rest));
            }
        }
        // Lines that agree to their ends are repeats of one message.
        if total < LEAST_LINES || lines.iter().all(|line| line.rest.trim().is_empty()) {
            return candidates.into_iter().find(|gutter| gutter.has_time).into_iter().collect();
        }
        candidates
    }

    /// Reads the gutter of `line`, if it has one.
    pub fn read(&self, line: &[u8]) -> Option<Stamp> {
        let (mut rest, mut before_level) = (line, line);
        for part in &self.parts {
            match part.strip(without_colours(rest)) {
                Some(after) => rest = after,
                None if *part == Part::Info => return Some(self.stamp(line, before_level)),
                None => return None,
            }
            if *part == Part::Spaces {
                before_level = rest;
            }
        }
        if self.closing_spaces > 0 {
            // A colour may end with the prefix, or begin with the text.
            rest = Some(without_colours(rest)).filter(|plain| plain.starts_with(b" ")).unwrap_or(rest);
            let spaces = count_while(rest, |byte| byte == b' ').min(self.closing_spaces);
            if spaces == 0 && !without_colours(rest).trim_ascii().is_empty() {
                return None;
            }
            rest = &rest[spaces..];
        }
        Some(self.stamp(line, rest))
    }

    /// A level tells the reader something, so such a gutter is taken only where it hides a host's marks.
    pub fn has_level(&self) -> bool {
        self.parts.contains(&Part::Level)
    }

    /// Whether nothing is lost by showing a time in its place.
    pub fn is_only_time(&self) -> bool {
        let is_label = |part: &Part| match part {
            Part::Word(word) => word.len() > 1 && word != "UTC",
            other => *other == Part::Info,
        };
        self.has_time && !self.parts.iter().any(is_label)
    }

    /// The stamp of `line`, whose text is `rest`.
    fn stamp(&self, line: &[u8], rest: &[u8]) -> Stamp {
        let gutter = &line[..line.len() - rest.len()];
        Stamp::new(gutter.len(), self.has_time.then(|| time::find(gutter)).flatten())
    }

    fn of(parts: &[Part], closing_spaces: usize, first: &Agreeing) -> Self {
        let example =
            crate::text::terminal::screen::plain(&first.line.as_bytes()[..first.line.len() - first.rest.len()]);
        let parts = parts.strip_suffix(&[Part::Spaces]).unwrap_or(parts).to_vec();
        Self { parts, closing_spaces, has_time: time::find(example.as_bytes()).is_some(), example }
    }

    /// Whether a prefix can end with `parts`, as opposed to a phrase that many lines start with.
    fn can_end(&self, parts: &[Part], lines: &[Agreeing]) -> bool {
        let is_spaced = lines.iter().all(|line| matches!(without_colours(line.rest.as_bytes()), [] | [b' ', ..]));
        let has_name = parts.iter().any(|part| matches!(part, Part::Word(_) | Part::Number));
        match parts {
            [Part::Spaces] => true,
            // Tools draw this bar beside their own reports.
            [Part::Sign('│'), Part::Spaces] => false,
            // Rust numbers the causes of an error and the frames of a trace from 0.
            [Part::Number, Part::Sign(':'), ..]
                if lines[0].line.contains(" 0: ") && lines[0].number > 0 && is_counting(lines) =>
            {
                false
            }
            [Part::Number, Part::Sign(':')] => is_counting(lines),
            [.., Part::Sign('>' | '|' | ']')] => !is_spaced,
            [before @ .., last, Part::Spaces | Part::Sign('\t')] => match last {
                Part::Sign('|' | '>' | ']' | '│' | '┃' | '»' | '›' | '\t') | Part::Level | Part::Info => true,
                Part::Sign(':' | '-' | '#' | '~') => has_name || before.contains(&Part::Level),
                Part::Sign(')') => before.contains(&Part::Sign('(')),
                Part::Number | Part::Sign('.') => self.has_time && *last == Part::Number || is_counting(lines),
                Part::Calendar => self.has_time,
                Part::Word(zone) => self.has_time && matches!(zone.as_str(), "Z" | "UTC" | "GMT" | "s" | "ms"),
                _ => false,
            },
            _ => false,
        }
    }

    /// Hosts leave many lines unstamped. Any other prefix must be on nearly all lines, but for a few words around.
    fn is_common(&self, lines: &[Agreeing], total: usize) -> bool {
        let span = lines[lines.len() - 1].number - lines[0].number + 1;
        match self.parts[..] {
            _ if self.has_time => lines.len() * 5 >= total * 2,
            [] => lines.len() == total,
            _ => lines.len() >= LEAST_LINES && lines.len() * 20 >= span * 19 && lines.len() * 5 >= total * 3,
        }
    }
}

impl Part {
    /// The token that `text` starts with. A number can be padded only at a line's start or after a bracket.
    fn first_in(text: &str, before: &[Part]) -> Option<Self> {
        let text = &text[text.len() - without_colours(text.as_bytes()).len()..];
        let may_be_padded = matches!(before, [] | [.., Part::Sign('[' | '(' | '<')]);
        let unpadded = if may_be_padded { text.trim_start_matches(' ') } else { text };
        let word = &text[..count_while(text.as_bytes(), |byte| byte.is_ascii_alphabetic())];
        Some(match text.trim_end_matches('\r').chars().next()? {
            _ if unpadded.starts_with(|c: char| c.is_ascii_digit()) => Self::Number,
            ' ' => Self::Spaces,
            sign if word.is_empty() => Self::Sign(sign),
            _ if time::is_calendar_word(word.as_bytes()) => Self::Calendar,
            _ if Level::named(word.as_bytes()).is_some() => Self::Level,
            _ => Self::Word(word.into()),
        })
    }

    /// `bytes` without this part at their start.
    fn strip<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let word = || &bytes[..count_while(bytes, |byte| byte.is_ascii_alphabetic())];
        let length = match self {
            Self::Number => {
                let padding = count_while(bytes, |byte| byte == b' ');
                let digits = count_while(&bytes[padding..], |byte| byte.is_ascii_digit());
                if digits == 0 { 0 } else { padding + digits }
            }
            Self::Spaces => count_while(bytes, |byte| byte == b' '),
            Self::Calendar => Some(word()).filter(|word| time::is_calendar_word(word))?.len(),
            Self::Level => Level::named(word()).map(|_| word().len())?,
            Self::Info => Level::named(word()).filter(|&level| level == Level::Info).map(|_| word().len())?,
            Self::Word(known) => Some(word()).filter(|word| *word == known.as_bytes())?.len(),
            Self::Sign(sign) => return bytes.strip_prefix(sign.encode_utf8(&mut [0; 4]).as_bytes()),
        };
        (length > 0).then(|| &bytes[length..])
    }
}

/// The part that nearly all of the lines go on with.
fn agreed_part(lines: &[Agreeing], before: &[Part]) -> Option<Part> {
    let next: Vec<Part> = lines.iter().filter_map(|line| Part::first_in(line.rest, before)).collect();
    let share =
        |part: &Part| lines.iter().filter(|line| part.strip(without_colours(line.rest.as_bytes())).is_some()).count();
    // A part that most lines have is also among a few that are taken at even distances.
    let probes = next.iter().step_by(next.len().div_ceil(9).max(1));
    let (count, part) = probes.map(|part| (share(part), part)).max_by_key(|&(count, part)| {
        // Padding also reads as spaces, but the number is what the lines share.
        (count, *part == Part::Number)
    })?;
    let is_agreed = if before.is_empty() { count * 5 >= next.len() * 2 } else { count * 10 >= next.len() * 9 };
    (is_agreed && before.len() < MOST_PARTS).then(|| part.clone())
}

/// Whether a few programs print in turns behind `gutter`, as `web-1 |` and `web-2 |` do. Their labels have to stay in
/// the text, so that they are read apart.
fn have_several_labels(lines: &[Agreeing], gutter: Option<&Gutter>) -> bool {
    let label = |line: &Agreeing| {
        let start = gutter.and_then(|gutter| gutter.read(line.line.as_bytes())).map_or(0, |stamp| stamp.length);
        let text = crate::text::terminal::screen::plain(&line.line.as_bytes()[start..line.line.len().min(start + 120)]);
        lead::label(&text).map(|label| label.name().to_string())
    };
    let Some(mut labels) = lines.iter().map(label).collect::<Option<Vec<String>>>() else { return false };
    labels.sort();
    labels.dedup();
    labels.len() > 1 && labels.len() * 3 <= lines.len()
}

fn are_all_info(lines: &[Agreeing]) -> bool {
    lines.iter().all(|line| Part::Info.strip(without_colours(line.rest.as_bytes())).is_some())
}

/// Keeps the lines that go on with `part`, and moves past it. Gives the fewest spaces that any text stands behind.
fn advance(lines: &mut Vec<Agreeing>, part: &Part, before: &[Part]) -> usize {
    let mut fewest_spaces = usize::MAX;
    lines.retain_mut(|line| {
        let plain = without_colours(line.rest.as_bytes());
        let Some(rest) = part.strip(plain) else {
            // A line with nothing behind its prefix often lacks the last space.
            return *part == Part::Spaces && !before.is_empty() && plain.trim_ascii().is_empty();
        };
        if !rest.trim_ascii().is_empty() {
            fewest_spaces = fewest_spaces.min(plain.len() - rest.len());
        }
        line.rest = &line.rest[line.rest.len() - rest.len()..];
        true
    });
    if *part == Part::Spaces { fewest_spaces } else { 0 }
}

/// Whether `part` shows that the lines agree in their message: it tells of an outcome, of a file, or starts JSON.
fn is_content(part: &Part, before: &[Part]) -> bool {
    match (part, before) {
        (Part::Word(word), _) => lead::is_outcome_word(word),
        (Part::Sign('{' | '"'), _) => true,
        (Part::Sign(':' | '('), [.., Part::Sign('.'), Part::Word(_)]) => !before.contains(&Part::Level),
        _ => false,
    }
}

/// Whether the last number that was passed over rises from line to line.
fn is_counting(lines: &[Agreeing]) -> bool {
    let last_number = |line: &Agreeing| {
        let passed = line.line[..line.line.len() - line.rest.len()].trim_end_matches(|c: char| !c.is_ascii_digit());
        passed.rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?.parse::<f64>().ok()
    };
    let numbers: Vec<Option<f64>> = lines.iter().map(last_number).collect();
    numbers.is_sorted() && numbers.first() < numbers.last()
}

fn without_colours(mut bytes: &[u8]) -> &[u8] {
    while let Some(code) = bytes.strip_prefix(b"\x1b[") {
        let Some(rest) = code[count_while(code, |byte| byte.is_ascii_digit() || byte == b';')..].strip_prefix(b"m")
        else {
            break;
        };
        bytes = rest;
    }
    bytes
}

fn count_while(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| test(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left of `lines` behind their longest gutter.
    fn bodies(lines: &[String]) -> Vec<&str> {
        let gutter = Gutter::candidates(&lines.join("\n"), &|text| text.starts_with("> Task")).pop();
        let length = |line: &String| gutter.as_ref().and_then(|it| it.read(line.as_bytes())).map_or(0, |it| it.length);
        lines.iter().map(|line| &line[length(line)..]).collect()
    }

    #[test]
    fn a_prefix_of_any_shape_is_learned_and_indentation_is_kept() {
        let texts = ["make all", "  cc -c a.c", "", "a.c:1: oops", "done"];
        let prefixes: [fn(usize) -> String; 12] = [
            |at| format!("{:>6}\t", at + 8),
            |at| format!("{}:", at + 8),
            |at| format!("{}:59:0{at} PM: ", at / 3 + 9),
            |at| format!("[{:>5}s] ", at * 40),
            |at| format!("Jan {:>2} 10:00:0{at} box runner[41]: ", at + 8),
            |at| format!("2026-01-01T10:00:0{at}.5Z\t"),
            |at| format!("> > {at} | "),
            |_| "    ".into(),
            |_| "3>".into(),
            |_| "@shop/web:test: ".into(),
            |_| "\x1b[36mweb-1  |\x1b[0m ".into(),
            |_| "(worker 2) ".into(),
        ];
        for prefix in prefixes {
            let lines: Vec<String> = texts.iter().enumerate().map(|(at, text)| prefix(at) + text).collect();
            assert_eq!(bodies(&lines), texts, "{:?}", prefix(0));
        }
    }

    #[test]
    fn what_lines_say_is_no_prefix() {
        for start in ["a.c:{}:1: ", "warning: ", "FAILED: ", "> Task :", "Downloading ", "{\"id\": {}, ", "- "] {
            let lines: Vec<String> = ["one", "two", "three", "four"].map(|word| start.replace("{}", "4") + word).into();
            assert_eq!(bodies(&lines), lines, "{start}");
        }
    }
}
