//! One line that says what failed, where and why.

use super::evidence::Evidence;
use super::kinds::Class;
use super::rules::Strength;
use crate::model::{Step, words};
use crate::text::Pattern;

const LONGEST: usize = 240;
const LONGEST_NAME: usize = 100;
/// Quoted source and a caret may stand between a message and its place.
const POINTER_ROWS: usize = 3;

/// `test` is the test that the evidence tells of, whose name may stand far from it.
pub(super) fn headline(evidence: &Evidence, test: Option<&Step>) -> String {
    static PLACE_FIRST: Pattern = Pattern::new(r"^\S+:\d+[: ]");
    let text = from_excerpt(evidence).unwrap_or_else(|| from_anchor(evidence));
    let lacks_name = |test: &&Step| PLACE_FIRST.is_match(&text) && !text.contains(test.title());
    let name = test.filter(lacks_name).map(|test| words::shorten(&test.name, LONGEST_NAME) + ": ");
    words::shorten(&(name.unwrap_or_default() + &text), LONGEST)
}

/// For tools that spread the name and the reason over several rows.
fn from_excerpt(evidence: &Evidence) -> Option<String> {
    let rows: Vec<&str> = evidence.excerpt.iter().map(|row| row.text.trim_end()).collect();
    let block = rows.join("\n");
    let groups = evidence.rule.headlines.iter().find_map(|pattern| pattern.captures::<4>(&block))?;
    let parts: Vec<String> =
        groups.iter().map(|group| tidy(group.trim_end_matches(':'))).filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| parts.join(": "))
}

/// The rule's groups, then the row that says most.
fn from_anchor(evidence: &Evidence) -> String {
    let groups = evidence.rule.pattern.captures::<4>(&evidence.matched.text);
    let what = groups.map(|groups| groups.join(" ")).filter(|what| !what.trim().is_empty());
    if let Some(place) = pointed_place(evidence) {
        return format!("{}: {}", tidy(place), tidy(what.as_deref().unwrap_or(&evidence.matched.text)));
    }
    match (what.as_deref(), &evidence.detail) {
        (Some(what), Some(detail)) => format!("{}: {}", tidy(what).trim_end_matches(':'), tidy(&detail.text)),
        (Some(what), None) => tidy(what),
        // A message on an exhausted resource says the same whatever it was that failed.
        (None, _)
            if evidence.rule.strength == Strength::Root
                && (evidence.count > 1 || evidence.matched.text.len() > 100) =>
        {
            let phrase = evidence
                .rule
                .pattern
                .regex()
                .find(evidence.matched.text.as_bytes())
                .and_then(|found| evidence.matched.text.get(found.range()));
            tidy(phrase.unwrap_or(&evidence.matched.text).trim_end_matches([':', ',', ' ']))
        }
        // Linters name the file once, above its positions.
        (None, _)
            if evidence.span().0 != evidence.matched.place
                && evidence.rule.kind.class == Class::Check
                && evidence.matched.text.starts_with(' ') =>
        {
            format!("{}:{}", tidy(&evidence.excerpt[0].text), tidy(&evidence.matched.text))
        }
        (None, _) => tidy(&evidence.anchor().text),
    }
}

/// The place in a source file, where it stands under the message: after an arrow, or at the corner of a drawn frame.
fn pointed_place(evidence: &Evidence) -> Option<&str> {
    static POINTER: Pattern = Pattern::new(
        r"^ *(?:(?:-->|——▶|┌─) (.+)|(?:╭─|,-)\[ ?(.+?) ?\]|(?:at file://)?(\S+\.[A-Za-z]\w*:\d+:\d+):?) *$",
    );
    static PLACE: Pattern = Pattern::new(r"\.\w+:\d+:\d+");
    let Evidence { matched, detail, excerpt, .. } = evidence;
    let below = excerpt.iter().filter(|row| detail.is_none() && row.place > matched.place).take(POINTER_ROWS);
    let groups = detail.iter().chain(below).find_map(|row| POINTER.captures::<3>(&row.text))?;
    groups.into_iter().find(|place| !place.is_empty()).filter(|_| !PLACE.is_match(&matched.text))
}

/// Without a log level, runs of blanks or the middle of long paths.
fn tidy(text: &str) -> String {
    static LEAD: Pattern =
        Pattern::new(r"^\s*(?:\[(?:ERROR|error|INFO|info)\]:?|E   |npm (?:ERR!|error)|-->|ERROR:)\s*(.+)");
    static LONG_PATH: Pattern =
        Pattern::new(r#"(^|[\s'"(])(?:[A-Z]:)?(?:[/\\][\w.@+~-]+){3,}?((?:[/\\][\w.@+~-]+){2})(?:$|([\s:'"(),]))"#);
    let text = LEAD.captures(text).map_or(text, |[rest]| rest).split_whitespace().collect::<Vec<_>>().join(" ");
    String::from_utf8_lossy(&LONG_PATH.regex().replace_all(text.as_bytes(), "$1…$2$3".as_bytes())).into_owned()
}
