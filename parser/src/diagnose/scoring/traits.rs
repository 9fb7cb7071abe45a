//! What can be said of a block that no rule is sure of: its sort, its shape, its place and its words. The weight of each
//! is fitted, and stands in `weights.tsv`.

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::last_output::{TELLING, TELLING_WORDS};
use crate::diagnose::rules::book::harmless_rules;
use crate::diagnose::rules::{Origin, Strength};
use crate::model::RowIndex;
use crate::text::Pattern;

/// Only this many words of a row are weighed.
const MOST_WORDS: usize = 30;
/// These words stand in any sentence.
const SMALL_WORDS: [&str; 24] = [
    "the", "an", "and", "or", "of", "to", "in", "on", "at", "by", "for", "from", "with", "as", "is", "are", "was",
    "be", "it", "this", "that", "has", "have", "may",
];
/// Blocks that are no further apart than this many rows are one burst of errors.
const BURST_GAP: u64 = 8;

/// Something that holds of a block to some degree.
pub(crate) struct Trait {
    /// The trait's name in the table of weights.
    pub name: &'static str,
    /// The sentence that "Why?" shows for the trait.
    pub words: &'static str,
    pub degree: f32,
}

/// Where a block stands among the others of its command.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    /// How many rows the block's command printed after the block.
    pub rows_after: u64,
    /// The distances in rows to the nearest summary above and below. A summary only says that something failed.
    pub since_summary: Option<u64>,
    pub until_summary: Option<u64>,
    /// The distances in rows to the nearest blocks above and below that a rule or a mark calls an error.
    pub since_error: Option<u64>,
    pub until_error: Option<u64>,
}

/// The traits that depend on a row's text alone, each with its name, its sentence for "Why?" and its pattern.
static SHAPES: [(&str, &str, Pattern); 15] = [
    (
        "labelled",
        "It is labelled as an error.",
        Pattern::new(
            r"^.{0,40}?(?i:\b(?:error|fatal|fail(?:ed|ure)?|panic|err)\b\W{0,2}[:!\]])|^\W{0,4}(?:ERROR|FAIL|FATAL|E\b)|^\s*(?:✖|✗|✘|×|⨯|❌)",
        ),
    ),
    ("telling", "It says what is wrong.", Pattern::new(TELLING_WORDS)),
    ("exception", "It names an exception.", Pattern::new(r"[a-z](?:Error|Exception)\b")),
    (
        "error-code",
        "It has an error code.",
        Pattern::new(
            r"\b(?:[A-Z]{1,6}-?\d{3,5}|ERR_[A-Z_]+|E(?:NO|CONN|ACC|PERM)[A-Z]*)\b|(?i:status|code|http)\W{1,3}[45]\d\d\b",
        ),
    ),
    ("source-place", "It names a place in a source file.", Pattern::new(r"\w\.[a-zA-Z]\w*[:(] ?\d+|line \d+")),
    ("assertion", "It says what was expected.", Pattern::new(r"(?i)expect|assert|actual")),
    ("quotes-name", "It quotes a name.", Pattern::new(r#"[ (](?:'[^']+'|"[^"]+"|`[^`]+`)"#)),
    ("explains", "It gives a reason after a colon.", Pattern::new(r"[a-z')]: \S+ \S+ \S")),
    (
        "advice",
        "It gives advice.",
        Pattern::new(
            r"(?i)^\W*(?:hint|note|help|tip|see|try|for more|learn more|read more|please|run|re-?run|use|check|to \w+|if|you can|docs?)\b",
        ),
    ),
    (
        "success",
        "It tells of a success.",
        Pattern::new(r"(?i)\b(?:success\w*|succeeded|passed|done|complete[d]?|finished|ok|up.to.date)\b|✓|✔|✅"),
    ),
    ("activity", "It tells what is being done.", Pattern::new(r"^\W*[A-Z][a-z]+ing\b|\.\.\.$|\d%")),
    (
        "gives-up",
        "It only says that something failed.",
        Pattern::new(
            r"(?i)^\W*(?:\S+ ){0,5}(?:failed|failure|aborted|aborting|exiting|stopped)\W*$|exit (?:code|status)|(?:see|check) (?:the )?(?:logs?|above|output)",
        ),
    ),
    ("frame", "It is a frame of a stack trace.", Pattern::new(r#"^\s*(?:at |from |File "|#\d+ |\d+: )"#)),
    ("indented", "It is indented.", Pattern::new(r"^(?:\t| {3})")),
    ("few-words", "It has hardly any words.", Pattern::new(r"^\W*(?:\S+\s*){0,2}$")),
];

pub(crate) fn traits(evidence: &Evidence, around: Surroundings) -> Vec<Trait> {
    let text = &evidence.anchor().text;
    let is_near = |rows: Option<u64>, reach: u64| rows.is_some_and(|rows| rows <= reach);

    let facts = [
        (
            "harmless",
            "It looks like a warning or like progress.",
            harmless_rules().any(|rule| !rule.acquits() && rule.matches(text)),
        ),
        ("has-details", "Details follow it.", evidence.excerpt.len() >= 3 && evidence.rule.origin != Origin::Position),
        ("very-long", "It is very long.", text.len() > 300),
        ("frequent", "It stands in the log many times.", evidence.count > 5),
        ("red", "It was printed in red.", evidence.is_red),
        ("announced", "The row above it announces a failure.", is_near(around.since_summary, 2)),
        ("after-summary", "The failure had been summed up before it.", around.since_summary.is_some()),
        ("before-summary", "The failure is summed up right after it.", is_near(around.until_summary, 2)),
        (
            "starts-burst",
            "It is the first of several errors.",
            !is_near(around.since_error, BURST_GAP) && is_near(around.until_error, BURST_GAP),
        ),
        ("follows-error", "Another error stands just above it.", is_near(around.since_error, BURST_GAP)),
        ("last-error", "No error follows it.", around.until_error.is_none()),
        ("last-row", "It is the very last output.", around.rows_after == 0),
        ("far", "Over a hundred rows follow it.", around.rows_after > 100),
        (
            "lone-word",
            "Much output follows it, and nothing but a word speaks for it.",
            evidence.strength() == Strength::Weak && evidence.excerpt.len() < 3 && around.rows_after > 3 * BURST_GAP,
        ),
        ("last-rows", "It is among the last three rows of output.", around.rows_after < 3),
        (
            "last-rows-telling",
            "It is among the last three rows, and says what is wrong.",
            around.rows_after < 3 && TELLING.is_match(text),
        ),
    ];
    let shapes = SHAPES.iter().map(|(name, words, pattern)| (*name, *words, pattern.is_match(text)));
    let held = [class_of_message(evidence)]
        .into_iter()
        .chain(shapes.chain(facts).filter(|it| it.2).map(|(name, words, _)| (name, words)));
    let mut traits: Vec<Trait> = held.map(|(name, words)| Trait { name, words, degree: 1.0 }).collect();
    let degree = (around.rows_after as f32 + 1.0).log10();
    traits.extend((degree > 0.0).then_some(Trait { name: "rows-after", words: "More output follows it.", degree }));
    traits
}

/// Gives the distinct words of the block's anchor row, in lower case. Paths and names with digits are left out.
pub(crate) fn words(evidence: &Evidence) -> Vec<String> {
    let mut words = Vec::new();
    for word in evidence.anchor().text.split_whitespace().take(MOST_WORDS) {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation()).to_ascii_lowercase();
        if word.len() > 1
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\'')
            && !words.contains(&word)
            && !SMALL_WORDS.contains(&word.as_str())
        {
            words.push(word);
        }
    }
    words
}

/// Gives the surroundings of each of one command's `blocks`, which are in the order of the log. The command's output
/// ends at `end`.
pub(crate) fn surroundings(blocks: &[&Evidence], end: RowIndex) -> Vec<Surroundings> {
    let spans = |is_wanted: fn(&Evidence) -> bool| -> Vec<(RowIndex, RowIndex)> {
        blocks.iter().filter(|it| is_wanted(it)).map(|it| (it.row(), it.span().1.index())).collect()
    };
    let summaries = spans(|it| it.strength() == Strength::Summary);
    let errors = spans(|it| it.strength() >= Strength::Weak && it.rule.origin != Origin::Position);
    let since = |spans: &[(RowIndex, RowIndex)], row: RowIndex| {
        spans[..spans.partition_point(|span| span.0 < row)].last().map(|span| row.since(span.1))
    };
    let until = |spans: &[(RowIndex, RowIndex)], row: RowIndex, last: RowIndex| {
        spans.get(spans.partition_point(|span| span.0 <= row)).map(|span| span.0.since(last))
    };
    let around = |it: &&Evidence| {
        let last = if it.rule.origin == Origin::Position { it.row() } else { it.span().1.index() };
        Surroundings {
            rows_after: end.since(if it.count > 1 { it.latest } else { last }),
            since_summary: since(&summaries, it.row()),
            until_summary: until(&summaries, it.row(), last),
            since_error: since(&errors, it.row()),
            until_error: until(&errors, it.row(), last),
        }
    };
    blocks.iter().map(around).collect()
}

fn class_of_message(evidence: &Evidence) -> (&'static str, &'static str) {
    match (evidence.strength(), evidence.rule.origin) {
        (Strength::Likely, Origin::Message) => ("known-error", "It is a known error, though builds can survive such."),
        (Strength::Likely, Origin::Flag) => ("marked-error", "It is an error that no rule knows."),
        (Strength::Likely, _) => ("generic-error", "It reads like an error, but no rule knows the tool."),
        (Strength::Weak, Origin::Colour) => ("red-row", "No rule knows this message."),
        (Strength::Weak, Origin::Message) => ("known-remark", "It is a known remark, which can fail a strict build."),
        (Strength::Weak | Strength::Tail, Origin::Position) => {
            ("last-output", "It is among the last output, and no rule knows it.")
        }
        _ => ("error-word", "It has an error word, but no rule knows the message."),
    }
}
