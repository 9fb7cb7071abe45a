//! The lead of a row: what stands before its message on some rows of a log, and stays in the text that is shown. It is
//! a program's own time stamp, a level, or a label that says which of several programs printed the row.

use super::time;

/// A label has no more bytes than this.
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// The name of a row's source, with the signs and the space that end it.
pub(crate) struct Label<'a> {
    pub whole: &'a str,
    /// Nothing but a label has this shape. Any other counts only if rows nearby have it too.
    pub is_certain: bool,
}

impl Level {
    pub fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"DEBUG" | b"debug" | b"Debug" | b"TRACE" | b"trace" | b"DBG" | b"VERBOSE" => Self::Debug,
            b"INFO" | b"info" | b"Info" | b"INF" | b"NOTICE" | b"LOG" | b"stdout" | b"stderr" | b"OUT" => Self::Info,
            b"STDOUT" | b"STDERR" => Self::Info,
            b"WARN" | b"WARNING" | b"warn" | b"Warn" | b"WRN" => Self::Warning,
            b"ERROR" | b"FATAL" | b"CRITICAL" | b"SEVERE" => Self::Error,
            _ => return None,
        })
    }
}

impl<'a> Label<'a> {
    /// The name alone, such as `web-1`.
    pub fn name(&self) -> &'a str {
        self.whole.split("<std").next().unwrap_or_default().trim_matches([' ', '\t', '[', ']', '|', '>', ':'])
    }
}

/// `text` without the time that it starts with: `[10:00:00] `, `2026-01-01 10:00:00,123 `, `[  12.5s] `.
pub(crate) fn after_stamp(text: &str) -> Option<&str> {
    let (inner, closing) = match text.as_bytes() {
        [b'[', b'0'..=b'9' | b' ', ..] => (text[1..].trim_start_matches(' '), Some(']')),
        [b'(', b'0'..=b'9', ..] => (&text[1..], Some(')')),
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b':', ..] => (text, None),
        _ => return None,
    };
    let bytes = inner.as_bytes();
    let length = time::date_time(bytes).or_else(|| time::clock(bytes));
    let (_, length) = length.or_else(|| time::elapsed(bytes).filter(|_| closing == Some(']')))?;
    let rest = match bytes[length..] {
        [b' ', b'U', b'T', b'C', ..] => &inner[length + 4..],
        [b' ', b'A' | b'P', b'M', ..] => &inner[length + 3..],
        _ => &inner[length..],
    };
    after_separator(closing.map_or(Some(rest), |closing| rest.strip_prefix(closing))?)
}

/// The level that `text` starts with, and the text without it and without the logger's own place in its source.
pub(crate) fn after_level(text: &str) -> Option<(Level, &str)> {
    let (inner, closing) = text.strip_prefix('[').map_or((text, ""), |inner| (inner.trim_start_matches(' '), "]"));
    let word = inner.bytes().take_while(u8::is_ascii_alphabetic).count();
    let level = Level::named(&inner.as_bytes()[..word])?;
    let rest = &inner[word..];
    let rest = if closing.is_empty() { rest } else { rest.trim_start_matches(' ').strip_prefix(closing)? };
    let rest = after_separator(rest)?;
    Some((level, after_logger_place(rest).filter(|_| level != Level::Error).unwrap_or(rest)))
}

/// The label that `text` may start with.
pub(crate) fn label(text: &str) -> Option<Label<'_>> {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_LABEL)];
    let indent = bytes.iter().take_while(|&&byte| byte == b' ').count();
    let name_end = indent + name_length(&bytes[indent..]);
    let name = &text[indent..name_end];
    let (end, is_certain) = match &bytes[name_end..] {
        // MPI's `[0]<stdout>:`, which no space follows.
        [b'[', b'0'..=b'9', ..] if name.is_empty() && rank_length(bytes).is_some() => {
            return Some(Label { whole: &text[..rank_length(bytes)?], is_certain: true });
        }
        // Ant's `[javac]`, and `[0]` or `[web]:` from tools that run commands side by side.
        [b'[', inner @ ..] if name.is_empty() => (name_end + 1 + bracketed_name(inner)?, false),
        _ if name.is_empty() => return None,
        // MSBuild's `3>`, and Nix's `hello> `.
        [b'>', ..] if is_number(name) => return Some(Label { whole: &text[..=name_end], is_certain: name.len() < 4 }),
        _ if indent > 0 || is_number(name) => return None,
        [b'>', ..] => (name_end + 1, false),
        // A path and a tab, from `parallel --tag`.
        [b'\t', ..] if name.contains('/') => return Some(Label { whole: &text[..=name_end], is_certain: false }),
        // Git relays a server's hooks behind this.
        [b':'] | [b':', b' ', ..] if name == "remote" => (name_end + 1, true),
        // Lerna's `@scope/name:`.
        [b':'] | [b':', b' ', ..] if name.starts_with('@') => (name_end + 1, false),
        // Turborepo's `web:build:`.
        [b':', task @ ..] => (name_end + 1 + task_name(task)?, false),
        // The `web[41]:` of syslog and of Heroku.
        [b'[', rest @ ..] => {
            let inner = name_length(rest);
            let is_process = rest[..inner].last()?.is_ascii_digit() && rest[inner..].starts_with(b"]:");
            (is_process.then_some(name_end + inner + 3)?, false)
        }
        [b' ' | b'|', ..] => after_spaced_name(name, &bytes[name_end..]).map(|(end, sure)| (name_end + end, sure))?,
        _ => return None,
    };
    let whole = match text.as_bytes().get(end) {
        Some(b' ') => &text[..=end],
        None => text,
        Some(_) => return None,
    };
    // In Playwright's `[project] › file › title`, the project is a part of the test's name.
    if text[whole.len()..].starts_with("› ") {
        return None;
    }
    let first_word = whole.trim_start_matches([' ', '[']).split(|c: char| !c.is_ascii_alphabetic()).next()?;
    (!is_outcome_word(first_word) && Level::named(first_word.as_bytes()).is_none())
        .then_some(Label { whole, is_certain })
}

/// Whether `word` says how something went, so that it is part of the message wherever it stands.
pub(crate) fn is_outcome_word(word: &str) -> bool {
    const WORDS: [&str; 23] = [
        "cause",
        "error",
        "errors",
        "err",
        "fatal",
        "fail",
        "failed",
        "failure",
        "panic",
        "exception",
        "warning",
        "note",
        "hint",
        "help",
        "ok",
        "pass",
        "passed",
        "skip",
        "skipped",
        "success",
        "e",
        "w",
        "x",
    ];
    WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// `rest` without the sign and the one space that end a stamp or a level.
fn after_separator(rest: &str) -> Option<&str> {
    let spaced = rest.trim_start_matches(' ');
    let after_sign =
        spaced.strip_prefix(['-', '|']).filter(|after| after.starts_with(' ') && spaced.len() < rest.len());
    let rest = after_sign.or(rest.strip_prefix(':')).unwrap_or(rest);
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix([' ', '\t']) }
}

/// mock writes `DEBUG util.py:459:` and two spaces before each line of a program.
fn after_logger_place(text: &str) -> Option<&str> {
    let (number, rest) = text[name_length(text.as_bytes())..].strip_prefix(':')?.split_once(':')?;
    rest.strip_prefix("  ").or(rest.trim().is_empty().then_some("")).filter(|_| is_number(number))
}

/// Where a label ends that has a space after its first name, and whether it is certain.
fn after_spaced_name(name: &str, rest: &[u8]) -> Option<(usize, bool)> {
    let padding = rest.iter().take_while(|&&byte| byte == b' ').count();
    match &rest[padding..] {
        // Compose's `web-1  |`. Test runners put a bar after a result in capitals.
        [b'|', ..] if name.bytes().any(|byte| byte.is_ascii_lowercase()) => {
            let is_replica = name.rsplit_once(['-', '_']).is_some_and(|(_, number)| is_number(number));
            Some((padding + 1, is_replica))
        }
        // Cloud Build's `Step #1 - "test":`.
        [b'#', b'0'..=b'9', ..] if name == "Step" => Some((memchr::memchr(b':', rest)? + 1, true)),
        // pnpm's `packages/web test:`, and Bun's `web test:`.
        script if padding == 1 && (name == "." || name.contains('/') || is_usual_script(script)) => {
            Some((1 + task_name(script)?, false))
        }
        _ => None,
    }
}

fn is_usual_script(bytes: &[u8]) -> bool {
    ["test:", "build:", "lint:", "typecheck:"].iter().any(|script| bytes.starts_with(script.as_bytes()))
}

/// The length of `[0]<stdout>:` or `[1,0]<stderr>:`.
fn rank_length(bytes: &[u8]) -> Option<usize> {
    let end = 1 + bytes.get(1..)?.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b',').count();
    matches!(bytes.get(end..end + 10)?, b"]<stdout>:" | b"]<stderr>:").then_some(end + 10)
}

/// The length of `build:` or `test:unit:`.
fn task_name(bytes: &[u8]) -> Option<usize> {
    let length = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(byte)).count();
    (bytes.first()?.is_ascii_lowercase() && bytes[length - 1] == b':').then_some(length)
}

/// The length of `web]` or `web]:`. Tools put their own marks in capitals, such as `[FAIL]` and `[Pipeline]`.
fn bracketed_name(bytes: &[u8]) -> Option<usize> {
    let length = name_length(bytes);
    let is_count = bytes[..length].contains(&b'/') && bytes[0].is_ascii_digit();
    let is_name = matches!(bytes.first()?, b'a'..=b'z' | b'0'..=b'9' | b'@') && !is_count;
    // Terragrunt names the program that it runs, too.
    let endings: [&[u8]; 4] = [b"] terraform:", b"] tofu:", b"]:", b"]"];
    endings.iter().find(|ending| is_name && bytes[length..].starts_with(ending)).map(|ending| length + ending.len())
}

fn name_length(bytes: &[u8]) -> usize {
    let is_in_name = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'@'..=b'Z' | b'-'..=b'9' | b'_');
    bytes.iter().take_while(is_in_name).count()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_known_by_their_shape() {
        for whole in [
            "web-1  | ",
            "db | ",
            "@shop/web:test:unit: ",
            "packages/ui test: ",
            "[0] ",
            "[1,0]<stderr>:",
            "@shop/web: ",
            "web test: ",
            "tests/web\t",
            "[stacks/web] terraform: ",
            "[web]: ",
            "    [javac] ",
            "  3>",
            "hello-2.1> ",
            "app[web.1]: ",
            "Step #1 - \"test\": ",
        ] {
            assert_eq!(label(&format!("{whole}  text")).map(|label| label.whole.to_string()).as_deref(), Some(whole));
        }
        for text in [
            "a.c:3: oops",
            "12 | let x",
            "error[E0308]: no",
            "[FAIL] adds",
            "[warn] a.js",
            "[1/5] Building",
            "cp: cannot stat",
            "fatal error: x",
            "tests/a.py::test_x: no",
            "TEST-UNEXPECTED-FAIL | a",
        ] {
            assert!(label(text).is_none(), "{text}");
        }
    }

    #[test]
    fn stamps_and_levels_leave_the_indentation() {
        for stamp in ["[10:00:00] ", "2026-01-01 10:00:00,123 - ", "[  12.5s] ", "(10:00:00) ", "10:00:00 PM: "] {
            assert_eq!(after_stamp(&format!("{stamp}  text")), Some("  text"), "{stamp}");
        }
        assert_eq!([after_stamp("[12] text"), after_stamp("100 tests")], [None, None]);
        assert_eq!(after_level("[WARNING]:   text"), Some((Level::Warning, "  text")));
        assert_eq!(after_level("DEBUG util.py:459:    text"), Some((Level::Debug, "  text")));
    }
}
