//! What stays the same of a cause from one build to the next. People store fingerprints, so a change here makes every
//! known cause look new.

use std::collections::HashSet;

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

/// Whether two summaries tell of the same failed test, although they may quote different parts of its message.
pub(crate) fn is_same_failure(a: &str, b: &str) -> bool {
    let parts = |summary: &str| {
        let (message, subject) = summary.rsplit_once(Finding::SUBJECT_SEPARATOR).unwrap_or((summary, ""));
        (shape(message), subject.split(", ").next().unwrap_or_default().to_string())
    };
    let ((a, of_a), (b, of_b)) = (parts(a), parts(b));
    let is_same_test = of_a.ends_with(&of_b) || of_b.ends_with(&of_a);
    if is_same_test { overlap(&a, &b) >= 0.7 } else { overlap(&a, &b) == 1.0 && !is_bare(&a) && !is_bare(&b) }
}

/// The share of the words of the text that has fewer that the other has too.
pub(crate) fn overlap(a: &str, b: &str) -> f32 {
    let [a, b] = [a, b]
        .map(|text| text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect::<HashSet<_>>());
    a.intersection(&b).count() as f32 / a.len().min(b.len()).max(1) as f32
}

/// Gives `text` without its times, ids, numbers and folders.
pub(crate) fn shape(text: &str) -> String {
    static FOLDERS: Pattern = Pattern::new(r#"(?:…|[A-Za-z]:)?[/\\]?(?:[^\s/\\'"`(:]+[/\\])+"#);
    static TEMPORARY: Pattern = Pattern::new(r"(?i)(?:\b(?:te?mp|var[/\\]folders)[/\\]|\btmp[\w.-])[^\s'\x22:,)]*");
    static VARYING: Pattern = Pattern::new(
        r"\b[A-Z]{1,6}\d{3,5}\b|(\b(?:0x)?[\da-fA-F]*\d[\da-fA-F]*\b|\w*\d\w*\d\w*[a-zA-Z]\w*|\d+)(?:[.:,-]\w*\d\w*)*",
    );
    let text = TEMPORARY.regex().replace_all(text.as_bytes(), b"#");
    let text = FOLDERS.regex().replace_all(&text, b"");
    // An error's code, such as `E0308`, is no varying number.
    let keep_codes =
        |found: &regex::bytes::Captures| if found.get(1).is_some() { b"#".to_vec() } else { found[0].to_vec() };
    String::from_utf8_lossy(&VARYING.regex().replace_all(&text, keep_codes))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether `message` is too plain to tell one cause from another, as "Expected false to be truthy" is.
pub(crate) fn is_bare(message: &str) -> bool {
    let shape = shape(message).to_lowercase();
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
