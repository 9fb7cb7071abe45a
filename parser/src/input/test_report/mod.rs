//! Test reports in XML. A report becomes text with a line for each suite and each test, so that it can be shown, searched
//! and saved like a log. Nothing of a test's record is lost in that.

mod dialects;
mod element;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use self::dialects::{Case, Contents, Outcome};
use crate::model::{Notice, NoticeKind, words};
use crate::text::Pattern;

/// The tests of all the reports that were opened together.
#[derive(Default)]
pub(super) struct Reports {
    /// The names of the files.
    pub names: Vec<String>,
    pub notices: Vec<Notice>,
    /// The cases of each file, and how its run or a suite failed outside any test.
    files: Vec<(Vec<Case>, Vec<String>)>,
    unnamed_failures: usize,
    /// The reports' properties. They are put into the text so that the redactor learns any secret that one names.
    properties: BTreeSet<String>,
}

/// What a test printed may stand before the XML, if the report was written to standard output.
pub(super) fn is_report(head: &[u8]) -> bool {
    static START: Pattern = Pattern::new(
        r"^(?:[^<\n]*\n){0,5}\s*(?s:<[?!].*?>\s*(?:\]>\s*)?)*<(?:testsuites?|TestRun|test-run|assemblies)[\s>/]",
    );
    START.is_match(&encoding_rs::UTF_8.decode(head).0)
}

/// The name and the message of each test that failed in the report `bytes`.
pub(super) fn failures(bytes: &[u8]) -> Vec<(String, String)> {
    let failed =
        Contents::of(&element::parse(bytes).0).cases.into_iter().filter(|case| case.outcome == Outcome::Failed);
    failed.map(|case| (words::printable(&case.name), case.report.trim().into())).collect()
}

impl Reports {
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        let (root, damage) = element::parse(bytes);
        let Contents { cases, faults, properties, counted, unnamed_failures, has_unexplained_failure } =
            Contents::of(&root);
        self.unnamed_failures += unnamed_failures;
        let cases = with_attempts_joined(cases, counted);
        let is_explained = !faults.is_empty() || cases.iter().any(|case| case.outcome == Outcome::Failed);
        if has_unexplained_failure && !is_explained {
            let text = format!("{name} says that something failed, but names no test that did.");
            self.notices.push(Notice::new(NoticeKind::Doubt, text));
        }
        let damage = damage.map(|fault| format!("{name} {fault}. The tests before that are shown."));
        self.notices.extend(damage.map(|text| Notice::new(NoticeKind::Damaged, text)));
        self.files.push((by_suite(cases), faults));
        self.properties.extend(properties);
        self.names.push(name.into());
    }

    pub fn text(self) -> String {
        let mut text = String::from("Test report\n");
        let indented = |lead: &str, said: &str| -> String {
            said.lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| format!("{lead}{}\n", line.replace('\r', " ")))
                .collect()
        };
        for (name, (cases, faults)) in self.names.iter().zip(&self.files) {
            text.extend((self.names.len() > 1).then(|| format!("Report: {}\n", words::printable(name))));
            for suite in cases.chunk_by(|a, b| a.suite == b.suite) {
                let _ = writeln!(text, "Suite: {}", words::printable(&suite[0].suite));
                for case in suite {
                    let word = ["Passed", "Failed", "Skipped", "Flaky"][case.outcome as usize];
                    // A name that ends like a time must not be taken for one.
                    let ms = case.duration_ms.or(case.name.ends_with(" ms]").then_some(0));
                    let time = ms.map(|ms| format!(" [{ms} ms]")).unwrap_or_default();
                    let _ =
                        writeln!(text, "  {word} test: {}{time}", words::shorten(&words::printable(&case.name), 1000));
                    if case.outcome != Outcome::Passed {
                        text.extend([indented("      ", &case.report), indented("    | ", &case.output)]);
                    }
                }
            }
            text.extend(
                faults
                    .iter()
                    .map(|it| format!("Suite: outside any test\n  The run failed:\n{}", indented("      ", it))),
            );
        }
        let [passed, failed, skipped, flaky] = [Outcome::Passed, Outcome::Failed, Outcome::Skipped, Outcome::Flaky]
            .map(|outcome| self.files.iter().flat_map(|file| &file.0).filter(|case| case.outcome == outcome).count());
        let failed = failed.saturating_add(self.unnamed_failures);
        let _ = writeln!(text, "Tests reported: {passed} passed, {failed} failed, {skipped} skipped, {flaky} flaky");
        text.extend(self.properties.iter().map(|property| format!("Property: {}\n", words::printable(property))));
        text
    }
}

/// Cases of one name are attempts of one test only as far as the report has `counted` fewer tests than it lists.
fn with_attempts_joined(cases: Vec<Case>, counted: Option<usize>) -> Vec<Case> {
    let mut surplus = counted.map_or(0, |counted| cases.len().saturating_sub(counted));
    let (mut joined, mut latest) = (Vec::<Case>::new(), HashMap::new());
    for case in cases {
        let at = *latest.entry((case.suite.clone(), case.name.clone())).or_insert(joined.len());
        match joined.get_mut(at).filter(|_| surplus > 0) {
            Some(earlier) => {
                surplus -= 1;
                match (earlier.outcome, case.outcome) {
                    (Outcome::Failed, Outcome::Skipped) => {}
                    (Outcome::Failed, Outcome::Passed) => earlier.outcome = Outcome::Flaky,
                    // pytest lists a try that failed and was repeated as if it had passed.
                    (_, Outcome::Passed) if case.suite == "pytest" => earlier.outcome = Outcome::Flaky,
                    (Outcome::Failed, Outcome::Failed) => earlier.report += &format!("\n{}", case.report),
                    _ => *earlier = case,
                }
            }
            None => joined.push(case),
        }
    }
    joined
}

/// Brings the cases of each suite together, where its first one stands.
fn by_suite(mut cases: Vec<Case>) -> Vec<Case> {
    let mut order = HashMap::new();
    for (at, case) in cases.iter().enumerate() {
        order.entry(case.suite.clone()).or_insert(at);
    }
    cases.sort_by_key(|case| order[&case.suite]);
    cases
}
