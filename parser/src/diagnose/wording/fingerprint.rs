//! What stays the same of a cause from one build to the next. People store fingerprints, so a change here makes every
//! known cause look new.

use std::collections::{BTreeSet, HashSet};

use regex::bytes::Captures;
use serde::{Deserialize, Serialize};

use crate::model::{Blame, Build, Finding};
use crate::text::Pattern;

/// Any test can fail with these words.
const PLAIN_WORDS: &str = "a an the to be is was not of in at but got and or for with it this that test tests error errors \
    failed failure fail exception assert assertion assertionerror assertionfailederror expect expected received actual \
    true false truthy falsy falsey nil null none undefined equal equals equality eq should value values left right want \
    asserting strictly deeply org opentest4j junit java lang e exit exited code status command process returned non zero \
    completed script make";

/// Gives each finding its fingerprint. One that stands for a group of failed tests has that group's.
pub(crate) fn add_fingerprints(build: &mut Build) {
    for finding in &mut build.findings {
        let (message, subject) = finding.summary_parts();
        let step = finding.step.map(|step| build.steps[step].title());
        let mut own = essence(message, subject.or(step).unwrap_or_default());
        // The same compiler message in another file is a different fault.
        own.extend(
            finding.file.iter().filter(|_| finding.blame == Blame::Code).map(|file| format!("\n{}", shape(file))),
        );
        finding.fingerprint = of(&own);
    }
    for group in build.tests.iter().flat_map(|tests| &tests.groups) {
        if let Some(finding) = group.finding.map(|at| &mut build.findings[at]).filter(|it| it.blame != Blame::Infra) {
            finding.fingerprint.clone_from(&group.fingerprint);
        }
    }
}

/// The fingerprint of tests that failed for `reason`, of which `name` is the first by the alphabet.
pub(crate) fn of_test(reason: &str, name: &str) -> String {
    of(&essence(reason, name))
}

/// A summary without what varies from run to run. Two are compared without a regular expression, which the page lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gist {
    whole: String,
    message: String,
    first_subject: String,
    is_bare: bool,
}

impl Gist {
    pub fn of(summary: &str) -> Self {
        let (message, subjects) = summary.rsplit_once(Finding::SUBJECT_SEPARATOR).unwrap_or((summary, ""));
        let (message, first_subject) = (shape(message), subjects.split(", ").next().unwrap_or_default().into());
        Self { whole: shape(summary), is_bare: is_bare(&message), message, first_subject }
    }

    /// Whether both tell of the same failed test, although they may quote different parts of its message.
    pub fn is_same_failure(&self, other: &Self) -> bool {
        let is_same_test =
            self.first_subject == other.first_subject || overlap(&self.first_subject, &other.first_subject) == 1.0;
        let shared = overlap(&self.message, &other.message);
        if is_same_test { shared >= 0.7 } else { shared == 1.0 && !self.is_bare && !other.is_bare }
    }

    /// Whether both tell of the same cause outside tests.
    pub fn is_same_cause(&self, other: &Self, blame: Blame) -> bool {
        self.whole == other.whole || blame != Blame::Code && self.message == other.message && !self.is_bare
    }
}

/// The share of the words of the text that has fewer that the other has too.
pub(crate) fn overlap(a: &str, b: &str) -> f32 {
    let [a, b] = [a, b]
        .map(|text| text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect::<HashSet<_>>());
    a.intersection(&b).count() as f32 / a.len().min(b.len()).max(1) as f32
}

/// Like [`shape`], but it keeps the numbers that a check for equality compares. Other numbers make it another failure.
pub(crate) fn exact_shape(text: &str) -> String {
    static EQUALITY: Pattern = Pattern::new(r"(?i)==|!=|\b(?:expected|received|actual|want|got|left|equal|to be)\b");
    static VARIES: Pattern = Pattern::new(r"(?i) [<>]=? |\b(?:less|greater|within|time\w*)\b|\d ?(?:ms|s|seconds)\b");
    static NUMBER: Pattern = Pattern::new(r"(?:^|[ (\[<'\x22=])-?\d{1,7}(?:\.\d+)?\b");
    if !EQUALITY.is_match(text) || VARIES.is_match(text) {
        return shape(text);
    }
    shape(&String::from_utf8_lossy(&NUMBER.regex().replace_all(text.as_bytes(), spelled)))
}

/// The shapes of those `rows` of a failed test that say how it failed: the statement that its runner marks with `>`,
/// the differences that an assertion lists, and each error of a chain.
pub(crate) fn particulars(rows: &[&str]) -> String {
    const MOST_ROWS: usize = 20;
    static ERROR: Pattern = Pattern::new(r"^(?:Caused by\b|\[cause\]: |(?:\| )?[\w.$]+(?:Error|Exception): )");
    let shape_of = |row: &&str| {
        let (row, is_pytests) = row.strip_prefix("E  ").map_or((row.trim(), false), |rest| (rest.trim(), true));
        let is_difference = ["+ ", "- "].iter().any(|sign| row.starts_with(sign)) && !row.contains(" = ");
        match row {
            _ if is_difference || is_pytests && row.contains(" != ") => Some(exact_shape(&format!("== {row}"))),
            _ if row.starts_with("> ") || ERROR.is_match(row) => Some(shape(row)),
            _ => None,
        }
    };
    // A runner may print a failure twice, or once for each try.
    rows.iter().filter_map(shape_of).take(MOST_ROWS).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether `summary` says nothing, or only that something ran out of time or ended with an exit code.
pub(crate) fn is_bare_ending(summary: &str) -> bool {
    static ENDING: Pattern = Pattern::new(
        r"(?i)^$|timed? ?out|deadline exceeded|\bexit(?:ed)?(?: with)?(?: exit)? (?:code|status)|non-zero exit",
    );
    ENDING.is_match(summary)
}

/// These numbers tell causes apart: an HTTP status, an exit code, a well-known port, and those within a quoted name.
static TELLING_NUMBER: Pattern = Pattern::new(concat!(
    r"(?i:\b(?:http(?:/[\d.]+)?|status|code|error|returned|responded with|exited with)[: =]+\d{1,3}(?:$|[^\w.:]|[.:](?:$| )))|\b[45]\d\d [A-Z][a-z]",
    r"|(?:localhost:|\d\.\d+:|\]:|port )(?:22|80|443|1433|3306|5432|5672|6379|8080|9092|9200|11211|27017)\b|['`\x22][A-Za-z_-]{3,}\d{1,2}[A-Za-z_-]*['`\x22]",
));

/// Writes the digits of the last number in `found` as letters, so that they stay.
fn spelled(found: &Captures) -> Vec<u8> {
    let start = found[0]
        .iter()
        .rposition(|byte| b": =".contains(byte))
        .filter(|&at| found[0].get(at + 1).is_some_and(u8::is_ascii_digit));
    let letter =
        |(at, &byte): (usize, &u8)| if byte.is_ascii_digit() && Some(at) > start { byte - b'0' + b'g' } else { byte };
    found[0].iter().enumerate().map(letter).collect()
}

/// Gives `text` without its times, ids, numbers and folders.
pub(crate) fn shape(text: &str) -> String {
    static FOLDERS: Pattern = Pattern::new(r#"(?:…|[A-Za-z]:)?[/\\]?(?:[^\s/\\'"`(:]+[/\\])+"#);
    static TEMPORARY: Pattern = Pattern::new(r"(?i)(?:\b(?:te?mp|var[/\\]folders)[/\\]|\btmp[\w.-])[^\s'\x22:,)]*");
    static VARYING: Pattern = Pattern::new(
        r"\b[A-Z]{1,6}\d{3,5}\b|(\b(?:0x)?[\da-fA-F]*\d[\da-fA-F]*\b|\w*\d\w*\d\w*[a-zA-Z]\w*|\d+)(?:[.:,-]\w*\d\w*)*",
    );
    // These are UUIDs, the suffixes of Kubernetes' pods, and the hashes in bundles' names.
    static GENERATED: Pattern = Pattern::new(concat!(
        r"\b[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}\b|(?:-[b-df-hj-np-tv-z\d]{8,10})?-[b-df-hj-np-tv-xz24-9]{5}\b",
        r"|[.-](?:[\w-]{8}|[\da-f]{8,20})\.(?:chunk\.)?(?:m?js|css)\b",
    ));
    let is_word = |name: &[u8]| {
        name[1..].iter().all(|byte| byte.is_ascii_lowercase() || b".-".contains(byte)) && name.contains(&b'.')
    };
    let text = GENERATED
        .regex()
        .replace_all(text.as_bytes(), |it: &Captures| if is_word(&it[0]) { it[0].to_vec() } else { b"#".into() });
    let text = TELLING_NUMBER.regex().replace_all(&text, spelled);
    let text = TEMPORARY.regex().replace_all(&text, b"#");
    let text = FOLDERS.regex().replace_all(&text, b"");
    // An error's code, such as `E0308`, is no varying number.
    let keep_codes = |found: &Captures| if found.get(1).is_some() { b"#".to_vec() } else { found[0].to_vec() };
    String::from_utf8_lossy(&VARYING.regex().replace_all(&text, keep_codes))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether `message` is too plain to tell one cause from another, as "Expected false to be truthy" is.
pub(crate) fn is_bare(message: &str) -> bool {
    let shape = shape(&message.replace(|c: char| c.is_ascii_digit(), "")).to_lowercase();
    let words = shape.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.filter(|word| !PLAIN_WORDS.split(' ').any(|plain| plain == *word)).count() < 2
}

/// Gives the text that identifies a cause with this `message`. If the message is too plain for that, `subject` is
/// added, which is the test, the file or the step.
pub(crate) fn essence(message: &str, subject: &str) -> String {
    if is_bare(message) { format!("{}\n{}", shape(message), shape(subject)) } else { shape(message) }
}

/// The first 16 hexadecimal digits of the BLAKE3 hash of `essence` and a NUL.
fn of(essence: &str) -> String {
    blake3::Hasher::new().update(essence.as_bytes()).update(b"\0").finalize().to_hex()[..16].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_from_run_to_run_is_left_out() {
        let shapes = [
            "12:00:01 cannot open /tmp/pytest-41/x9k2/a.db in src/db.py:17 (id 3f9a1c7, 0.5 s) E0308",
            "09:13:59 cannot open /tmp/pytest-7/qq/b.db in lib/db.py:230 (id 77ab01e, 12.25 s) E0308",
        ];
        assert_eq!(shapes.map(shape), ["# cannot open /# in db.py:# (id #, # s) E0308"; 2]);
    }

    #[test]
    fn bare_words_need_their_subject() {
        assert_ne!(
            essence("Expected false to be truthy.", "CartTest"),
            essence("Expected false to be truthy.", "UserTest")
        );
        assert_eq!(essence("KeyError: 'currency'", "test_cart"), essence("KeyError: 'currency'", "test_price"));
    }
}
