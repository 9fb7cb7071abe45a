//! The errors and warnings that compilers and linters attach to a place in a file.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    collapsed: Collapsed {
        signs: &[r"\) at [\w.$]+\(\w+\.java:\d+\) at "],
        // These start the rows of gcc, of ld, and of Java's and Python's traces.
        row_starts: &[
            r"[\w./+-]+:\d+(:\d+)?: (fatal error|error|warning|note): ",
            r"(/usr/bin/ld|ld\.lld|collect2): ",
            r"at [\w.$/<>]+\([^()]*\)",
            r"(Caused by|Suppressed): ",
            r"\.\.\. \d+ more",
            r"Traceback \(most recent",
            r#"File "[^"]+", line \d"#,
            r"com(\.[a-z]\w*)+\.[A-Z]\w*(Exception|Error): ",
        ],
        row_ends: &[r"\.\.\. \d+ more", r"\(\w+\.java:\d+\)"],
    },
    only_annotates: true,
    ..Tool::new::<Compilers>(
        "compilers",
        &[
            ": error",
            ": Error",
            ": fatal error",
            ": warning",
            " - error TS",
            "^error",
            "^warning",
            "^--> ",
            ".java:[",
            ".kt:[",
            ".go:",
            "^e: ",
            "^w: ",
        ],
    )
};

/// A message and its place.
pub(crate) struct Diagnostic<'a> {
    severity: Severity,
    location: (&'a str, Option<u32>, Option<u32>),
    message: &'a str,
}

/// The reader remembers the last message, since rustc names the place on the row after it.
#[derive(Default)]
struct Compilers {
    message: String,
    said: Option<(Severity, Place)>,
}

impl Reader for Compilers {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim();
        if let Some(Diagnostic { severity, location, message }) = parse(text) {
            cx.tree.annotate(severity, location, message);
        } else if let Some(place) = text.strip_prefix("--> ") {
            let said = self.said.take().filter(|(_, at)| at.row + 1 == cx.place().row);
            if let Some(((severity, at), location)) = said.zip(location(place)) {
                let here = std::mem::replace(&mut cx.tree.place, at);
                cx.tree.annotate(severity, location, &self.message);
                cx.tree.place = here;
            }
        } else if let Some((severity, message)) = severity(text) {
            message.clone_into(&mut self.message);
            self.said = Some((severity, cx.place()));
        }
    }

    fn finish(&mut self, _: &mut Cx) {}
}

/// Parses a diagnostic that has its place and its message on one row.
pub(crate) fn parse(text: &str) -> Option<Diagnostic<'_>> {
    const LEVELS: [(&str, Severity); 4] = [
        ("[ERROR] ", Severity::Error),
        ("[WARNING] ", Severity::Warning),
        ("e: ", Severity::Error),
        ("w: ", Severity::Warning),
    ];
    let level = LEVELS.iter().find_map(|&(word, severity)| Some((severity, text.strip_prefix(word)?)));
    let text = level.map_or(text, |(_, rest)| rest);
    // The place ends at the first space after a digit or a bracket.
    let ends_place =
        |&at: &usize| text[..at].trim_end_matches(':').ends_with(|c: char| c.is_ascii_digit() || c == ')' || c == ']');
    let (location, rest) = memchr::memchr_iter(b' ', text.as_bytes())
        .take(8)
        .filter(ends_place)
        .find_map(|at| Some((location(text[..at].trim_end_matches(':'))?, &text[at + 1..])))?;
    let rest = rest.strip_prefix("- ").unwrap_or(rest);
    // Go's compiler does not say "error". Its messages have a column, which tells them from test logs.
    let unsaid =
        level.map(|level| level.0).or((location.0.ends_with(".go") && location.2.is_some()).then_some(Severity::Error));
    let (severity, message) = severity(rest).or(unsaid.map(|severity| (severity, rest)))?;
    Some(Diagnostic { severity, location, message })
}

/// Splits the severity off a message such as `error: text`, `warning C4100: text` or `error[E0308]: text`.
fn severity(text: &str) -> Option<(Severity, &str)> {
    const WORDS: [(&str, Severity); 4] = [
        ("error", Severity::Error),
        ("Error", Severity::Error),
        ("fatal error", Severity::Error),
        ("warning", Severity::Warning),
    ];
    let (severity, rest) = WORDS.iter().find_map(|&(word, severity)| Some((severity, text.strip_prefix(word)?)))?;
    rest.starts_with([':', ' ', '[']).then(|| (severity, rest.trim_start_matches([':', ' '])))
}

/// Parses a place such as `file:1:2`, `file:1`, `file(1,2)` or `file:[1,2]`.
fn location(text: &str) -> Option<(&str, Option<u32>, Option<u32>)> {
    let (file, line, column) =
        if let Some((file, numbers)) = text.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '['])) {
            let mut numbers = numbers.split(',');
            (file.trim_end_matches(':'), numbers.next()?, numbers.next())
        } else {
            let (head, last) = text.rsplit_once(':')?;
            match head.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()) {
                Some((file, line)) => (file, line, Some(last)),
                None => (head, last, None),
            }
        };
    // Jenkins' mails turn workspace paths into links.
    let linked = file.strip_prefix("<http").and_then(|url| url.split_once("/ws/").or(url.split_once("/artifact/")));
    let file = linked.map_or(file, |(_, path)| path.trim_end_matches('>'));
    let file = file.strip_prefix("file://").unwrap_or(file);
    let plausible = file.contains(['.', '/', '\\']) && file.contains(char::is_alphabetic) && !file.contains(": ");
    plausible.then_some((file, Some(line.parse().ok()?), column.and_then(|column| column.parse().ok())))
}
