//! Tells a text that people wrote from one that programs printed. A README or a source file may speak of errors, and
//! even quote some, but no build has failed in it.

use std::io;

use crate::diagnose::rules::Strength;
use crate::diagnose::rules::book::{Matcher, RuleBook};
use crate::model::RowIndex;
use crate::text::{LogText, Pattern};

const LEAST_LINES: usize = 3;
/// People cut a log off at its error, so a text with program output in this many last lines is taken for a log.
const LAST_LINES: usize = 4;

/// A longer text is taken for a log.
pub(crate) const LONGEST: u64 = 256 << 10;

/// Whether the whole of `text` is prose or source code.
pub(crate) fn is_written(text: &str, book: &RuleBook) -> bool {
    static PRINTED: Pattern = Pattern::new(concat!(
        r"^(?: {0,4}(?:[Ee]rror|ERROR|[Ff]atal|FATAL|FAIL(?:ED|URE)?|[Ww]arning|WARN(?:ING)?|INFO|npm \w+|make\S*)(?:[:!\[]| [^a-z])",
        r"|\W{0,2}\d+[:/-]\d\d[:/-]\d\d|\[[A-Z]{4,}\]|\S+\.\w+[:(]\d+|\s+at \S+.*\d\)?$|\w*(?:Error|Exception): |.*\x1b\[)"
    ));
    static HEADING: Pattern = Pattern::new(r"^#{1,3} [A-Z\d\[][^:\n]*\r?\n\r?\n");
    let (mut own, mut quoted, mut is_fenced) = (Vec::new(), 0, false);
    let has_heading = HEADING.is_match(text);
    for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        if line.trim_start().starts_with("```") || line.starts_with("~~~") {
            is_fenced = !is_fenced;
        } else if is_fenced || has_heading && line.starts_with("    ") {
            quoted += 1;
        } else {
            own.push(line);
        }
    }
    let printed = |lines: &[&str]| lines.iter().filter(|line| PRINTED.is_match(line)).count();
    let mut matcher = Matcher::new(book);
    // Some tools write in sentences. A text that only speaks of a report does not start a line with it.
    let is_report = |line: &&str| {
        let rule = matcher.built_in(line).filter(|rule| rule.knows_the_tool() && rule.strength >= Strength::Summary);
        !line.starts_with(' ') && rule.is_some_and(|rule| rule.pattern.starts_row(line))
    };
    if own.iter().any(is_report)
        || printed(&own) * 12 > own.len()
        || printed(&own[own.len().saturating_sub(LAST_LINES)..]) > 0
    {
        return false;
    }
    let count = |test: fn(&str) -> bool| own.iter().filter(|line| test(line)).count();
    let (sentences, markup, code) = (count(is_sentence), count(is_markup), count(is_code));
    // A few sentences around a long quotation are a question about a log.
    let is_prose =
        sentences >= LEAST_LINES && (sentences + markup) * 2 > own.len() && quoted <= (sentences + markup) * 3;
    let is_document =
        has_heading && own.len() >= LEAST_LINES && own[1..].iter().all(|line| is_sentence(line) || is_markup(line));
    is_prose || is_document || code >= LEAST_LINES && code * 4 > own.len() && (code + sentences) * 2 > own.len()
}

fn is_sentence(line: &str) -> bool {
    const SMALL_WORDS: &str =
        "the a an is are was be to of and or you we i it that this if when with can will has have our my";
    let words: Vec<&str> =
        line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let small =
        words.iter().filter(|word| SMALL_WORDS.split(' ').any(|small| small.eq_ignore_ascii_case(word))).count();
    let plain = words.iter().filter(|word| word.chars().all(char::is_alphabetic)).count();
    words.len() >= 5 && small * 7 >= words.len() && plain * 10 >= words.len() * 7
}

fn is_markup(line: &str) -> bool {
    static MARKUP: Pattern =
        Pattern::new(r"^(?:#{1,4} [A-Z`]| *(?:[-*]|\d\.) [A-Z`*\[]|\|.*\|$|\*\*\w|!?\[.*\]\(|<\w+[ >])");
    MARKUP.is_match(line)
}

fn is_code(line: &str) -> bool {
    static CODE: Pattern = Pattern::new(concat!(
        r"^\s*(?:(?:import|from|use|pub|fn|def|class|func|package|return|const|let|var|if|for|else|elif|try|except|raise|fi|end)\b",
        r#"|#include|#!/|// |/\*|\* |"""|[\w.]+ [:+]?= \S|[\w.]+!?\(.*[),(]$|[A-Za-z_.)\]}"'].*[;{]$|[})\]]+[,;]?$)"#
    ));
    CODE.is_match(line)
}

/// Whether `text` is a patch from its start to its end. A log may start with one, and go on.
pub(crate) fn is_patch(text: &LogText) -> io::Result<bool> {
    static START: Pattern = Pattern::new(r"^diff --git |^(?:From|commit) [\da-f]{40}\b");
    static END: Pattern =
        Pattern::new(r"^[ +\\-]|^(?:@@|diff --git|index|rename|Binary files|\w+ (?:file )?mode) |^\d+\.\d+\.\d+\S*$");
    let (start, end) = (RowIndex(0), RowIndex(text.rows()));
    let head = text.excerpt(start..start + 1)?;
    if !head.first().is_some_and(|row| START.is_match(&row.text)) {
        return Ok(false);
    }
    let has_diff = text.excerpt(start..start + 200)?.iter().any(|row| row.text.starts_with("diff --git "));
    Ok(has_diff && text.excerpt(end.back(3)..end)?.iter().all(|row| row.text.is_empty() || END.is_match(&row.text)))
}
