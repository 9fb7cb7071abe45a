//! One line that says why something failed, and then what: `expected ';' before 'return' — main.c:3:5`.

use super::message::{is_place, split_place, tidy};
use crate::diagnose::blocks::chain::{self, only_wraps};
use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::last_output::TELLING;
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Origin, Strength};
use crate::diagnose::scoring::line_model::reads_as_failure;
use crate::model::{ExcerptRow, Finding, Place, Step, words};
use crate::text::Pattern;

const LONGEST: usize = 200;
/// A message shorter than this may be only the title of what follows.
const SHORT: usize = 70;
/// A message leaves this much room for its subject, if it has one.
const ROOM_FOR_SUBJECT: usize = 60;
/// A row that reads as a failure to this degree is worth adding to a message that gives no reason.
const SURELY_FAILURE: f32 = 3.0;
/// How many rows below a message are searched for its place. Quoted source and a caret may stand between them.
const POINTER_ROWS: usize = 3;

static REASON: Pattern = Pattern::new(
    r"[a-z](?:Error|Exception|Failure)\b.{3}|^\W*(?i:error|fatal|reason|message)\b.{6}|(?i:assert|expect|mismatch|timed? ?out)",
);

/// What a block says.
#[derive(Default)]
pub(crate) struct Headline {
    /// Why it failed. This is empty if the block names only a test.
    pub message: String,
    pub test: Option<String>,
    /// The source file, perhaps with a line.
    pub place: Option<String>,
}

impl Headline {
    /// `test` is the step of the test that the evidence tells of, whose name may stand far from it.
    pub fn of(evidence: &Evidence, test: Option<&Step>) -> Self {
        let (parts, names_subject) = match from_excerpt(evidence) {
            Some(parts) => (parts, true),
            None => from_anchor(evidence),
        };
        let is_test = evidence.rule.kind.class == Class::Test && evidence.rule.origin == Origin::Message;
        let mut headline = Self::default();
        let parts: Vec<String> = parts.iter().map(|part| tidy(part)).filter(|part| !part.is_empty()).collect();
        for (at, part) in parts.iter().enumerate() {
            let part = part.trim_end_matches(':');
            if is_place(part) {
                headline.place.get_or_insert(part.into());
            } else if at == 0 && is_test && names_subject && evidence.rule.names_test {
                headline.test = Some(part.into());
            } else {
                headline.add_to_message(part);
            }
        }
        // Find the row in which the last part ends. The headline covers everything up to there.
        let last_words = parts.last().and_then(|last| last.rsplit(' ').next()).unwrap_or_default();
        let from_match = evidence.excerpt.iter().filter(|row| row.place >= evidence.outer().place);
        let said_until =
            from_match.clone().find(|row| row.text.trim_end().ends_with(last_words)).unwrap_or(evidence.outer()).place;
        let is_unfinished =
            parts.last().is_some_and(|last| last.ends_with(':') && !is_place(last.trim_end_matches(':')));
        if evidence.inner.is_some() && !headline.message.is_empty() {
            // Its chain gives the reason.
        } else if is_unfinished || headline.message.is_empty() || is_only_a_code(&headline.message) {
            headline.add_reason(evidence, said_until, is_unfinished && !headline.message.is_empty());
        } else if evidence.rule.origin != Origin::Position
            && (headline.message.len() < SHORT && !says_why(&headline.message) || only_wraps(&headline.message))
        {
            let next = from_match.filter(|row| row.place > said_until && is_statement(&row.text)).take(4);
            let is_sentence = |row: &&ExcerptRow| row.text.split_whitespace().count() > 3;
            let any = next.clone().find(is_sentence).filter(|_| only_wraps(&headline.message));
            if let Some(row) = next.clone().find(|row| adds_reason(&row.text)).or(any) {
                headline.add_to_message(&tidy(&row.text));
            }
        }
        headline.place = match (headline.place, place_nearby(evidence)) {
            // Linters name the file once, above its positions.
            (Some(position), Some(file)) if !position.contains('.') => Some(format!("{file}:{position}")),
            (own, nearby) => own.or(nearby),
        };
        let lacks_name = |test: &&Step| headline.test.is_none() && !headline.message.contains(test.title());
        if let Some(test) = test.filter(lacks_name) {
            headline.test = Some(test.name.clone());
        }
        headline
    }

    /// Makes the message end with the reason in the row `inner`. What wraps that gives way, unless there is room for it.
    pub fn lead_to(&mut self, inner: &str) {
        let inner = tidy(chain::message(inner));
        let (place, reason) = split_place(inner.trim_end_matches(':'));
        if reason.is_empty() {
            return;
        }
        self.place = place.map(String::from).or(self.place.take());
        let outer = self.message.split(reason).next().unwrap_or_default().trim_end_matches(['.', ':', ' ', '>']);
        let room = (LONGEST - ROOM_FOR_SUBJECT).saturating_sub(reason.len());
        let is_kept = !outer.is_empty() && !only_wraps(outer) && (outer.len() <= room || room >= SHORT);
        self.message = if is_kept { format!("{}: {reason}", words::shorten(outer, room)) } else { reason.into() };
    }

    pub fn line(&self) -> String {
        let place =
            self.place.iter().filter(|place| !self.test.iter().chain([&self.message]).any(|it| it.contains(*place)));
        let subject = self.test.iter().chain(place).map(String::as_str).collect::<Vec<_>>().join(", ");
        if self.message.is_empty() || subject.is_empty() {
            return shortened(&(self.message.clone() + &subject), LONGEST);
        }
        let message = shortened(&self.message, LONGEST - subject.len().min(ROOM_FOR_SUBJECT));
        let subject = words::shorten(&subject, LONGEST.saturating_sub(message.len()).max(2 * ROOM_FOR_SUBJECT));
        format!("{message}{}{subject}", Finding::SUBJECT_SEPARATOR)
    }

    fn add_to_message(&mut self, part: &str) {
        let (place, text) = split_place(part);
        self.place = self.place.take().or(place.map(String::from));
        if !self.message.is_empty() && !self.message.contains(text) {
            self.message = format!("{}: {text}", self.message.trim_end_matches(['.', ':']));
        } else if self.message.is_empty() {
            self.message = text.into();
        }
    }

    /// Adds a reason from elsewhere in the block, since the rows up to `said_until` only name or announce the failure.
    fn add_reason(&mut self, evidence: &Evidence, said_until: Place, takes_next_row: bool) {
        let rows = evidence.excerpt.iter().filter(|row| is_statement(&row.text));
        let below: Vec<&ExcerptRow> = rows.clone().filter(|row| row.place > said_until).take(30).collect();
        let above = rows.filter(|row| row.place < evidence.matched.place).rev();
        let find =
            |pattern: &Pattern| below.iter().copied().chain(above.clone()).find(|row| pattern.is_match(&row.text));
        let next = below.iter().copied().find(|row| !only_wraps(&row.text)).or(below.first().copied());
        match next.filter(|_| takes_next_row).or_else(|| find(&REASON)).or_else(|| find(&TELLING)).or(next) {
            Some(row) => {
                self.add_to_message(tidy(&row.text).trim_end_matches(':'));
                // A heading may stand over another.
                let item = below.iter().find(|item| item.place > row.place && row.text.trim_end().ends_with(':'));
                item.inspect(|item| self.add_to_message(tidy(&item.text).trim_start_matches("- ")));
            }
            None if self.test.is_none() && self.message.is_empty() => self.message = tidy(&evidence.outer().text),
            None => {}
        }
    }
}

/// Whether `text` may be a message of its own. A stack frame, a caret or a file position is not.
fn is_statement(text: &str) -> bool {
    static NO_STATEMENT: Pattern = Pattern::new(concat!(
        r#"^\s*(?:(?:# +)?at |# \S+:\d|from |File "|#\d+ |\d+ *(?:\||│)|(?:\||│)? *[~^]+ *$|> *\d+ |thread '.*panicked at \S+$"#,
        r"|note: run with|Traceback|stack ?trace|Error Context: |(?i:help|hint|tip): |>>> )"
    ));
    text.contains(|c: char| c.is_alphabetic() || c == '=') && !NO_STATEMENT.is_match(text) && !is_place(&tidy(text))
}

fn says_why(message: &str) -> bool {
    TELLING.is_match(message) || REASON.is_match(message) && !message.starts_with(['e', 'E'])
}

/// Whether `row` is a sentence that may give the reason for a message above it. Quoted source is none.
fn adds_reason(row: &str) -> bool {
    let is_failure = || row.split_whitespace().count() > 2 && (says_why(row) || reads_as_failure(row) > SURELY_FAILURE);
    !row.trim_end().ends_with([';', '{']) && (TELLING.is_match(row) || is_failure())
}

/// Shortens `message` to `limit` bytes. If errors wrap each other, as in `a: b: c`, it keeps the innermost, which is
/// last.
fn shortened(message: &str, limit: usize) -> String {
    let mut message = message;
    while let Some((_, rest)) = message.split_once(": ").filter(|(outer, _)| message.len() > limit && only_wraps(outer))
    {
        message = rest;
    }
    let joints: Vec<usize> = message.match_indices(": ").map(|(at, _)| at).collect();
    let head = joints.iter().take_while(|&&at| at <= limit / 4).last();
    // A colon between brackets is no joint.
    let is_outside = |at: &&usize| !message[**at..].contains(['}', '>', ']']);
    let tail =
        head.and_then(|head| joints.iter().filter(is_outside).find(|&&at| head + 4 + message.len() - at <= limit));
    match head.zip(tail).filter(|_| message.len() > limit && joints.len() >= 3) {
        Some((&head, &tail)) if message.len() - tail > 15 => format!("{}: …{}", &message[..head], &message[tail..]),
        _ => words::shorten(message, limit),
    }
}

/// Whether `message` is no more than a code or a word.
fn is_only_a_code(message: &str) -> bool {
    static BARE: Pattern = Pattern::new(
        r"^(?:code \S+|(?:Error: )?(?:ERR_\w+|\S+\.\w+:\d+\S*)|(?i:error|errors|failure|failures|failed|fatal)|[\w.]+(?:Error|Exception))$",
    );
    BARE.is_match(message)
}

/// Gives the groups of the rule's `headline` patterns, for tools that spread the name and the reason over several rows.
fn from_excerpt(evidence: &Evidence) -> Option<Vec<String>> {
    let rows: Vec<&str> = evidence.excerpt.iter().map(|row| row.text.trim_end()).collect();
    let block = rows.join("\n");
    let groups = evidence.rule.headlines.iter().find_map(|pattern| pattern.captures::<4>(&block))?;
    groups.iter().any(|group| !group.trim().is_empty()).then(|| groups.map(String::from).into())
}

/// Gives the parts of a headline from the rule's groups and the most informative row, and whether the first part came
/// from a group.
fn from_anchor(evidence: &Evidence) -> (Vec<String>, bool) {
    let Evidence { rule, matched, detail, .. } = evidence;
    let what =
        rule.pattern.captures::<4>(&matched.text).map(|groups| groups.join(" ")).filter(|what| !what.trim().is_empty());
    let detail = detail.as_ref().map(|row| row.text.clone());
    if let Some(what) = what {
        return ([what].into_iter().chain(detail).collect(), true);
    }
    // For an exhausted resource the matched phrase is enough, since it matters little what happened to fail.
    let is_phrase_enough = rule.strength == Strength::Root && (evidence.count > 1 || matched.text.len() > 100);
    let phrase = rule.pattern.regex().find(matched.text.as_bytes()).and_then(|found| matched.text.get(found.range()));
    let parts = match (phrase.filter(|_| is_phrase_enough), detail) {
        (Some(phrase), _) => vec![phrase.trim_end_matches([':', ',', ' ']).into()],
        (None, Some(detail)) if is_place(&tidy(&detail)) => vec![matched.text.clone(), detail],
        (None, Some(detail)) => vec![
            Some(matched.text.clone()).filter(|it| is_place(tidy(it).trim_end_matches(':'))).unwrap_or_default(),
            detail,
        ],
        (None, None) => vec![matched.text.clone()],
    };
    (parts, false)
}

/// Finds a source position that stands in a row of its own, above the message or just below it.
fn place_nearby(evidence: &Evidence) -> Option<String> {
    let at = evidence.outer().place;
    let below = evidence
        .excerpt
        .iter()
        .filter(|row| row.place > at)
        .take(POINTER_ROWS)
        .filter(|row| row.text.contains(':') && !row.text.contains("node_modules"));
    let above = evidence.excerpt.iter().rfind(|row| row.place < at && is_place(tidy(&row.text).trim_end_matches(':')));
    let mut rows = above.into_iter().chain(below).map(|row| tidy(&row.text).trim_end_matches(':').to_string());
    rows.find(|text| is_place(text)).filter(|_| evidence.rule.origin != Origin::Position)
}
