//! JUnit XML and TRX. A report becomes text with a line for each suite and each test, which `formats` reads like a log.
//!
//! No entity is expanded or fetched: only XML's own five and numbered characters are decoded.

use std::collections::HashMap;
use std::fmt::Write;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::model::{Notice, NoticeKind, words};
use crate::text::{Pattern, time};

/// The tests of all the reports that were opened together.
#[derive(Default)]
pub(super) struct Reports {
    /// The names of the files.
    pub names: Vec<String>,
    pub notices: Vec<Notice>,
    cases: Vec<Case>,
}

#[derive(Default)]
struct Case {
    suite: String,
    name: String,
    outcome: Outcome,
    duration_ms: Option<u64>,
    /// The message and the trace of its failure.
    report: String,
    /// What it printed.
    output: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Outcome {
    #[default]
    Passed,
    Failed,
    Skipped,
    Flaky,
}

/// Reads one file. `suites` are the names of the open suites, and `elements` those of the elements within a case.
#[derive(Default)]
struct Walk {
    suites: Vec<String>,
    case: Option<Case>,
    elements: Vec<String>,
    depth: usize,
}

pub(super) fn is_report(head: &[u8]) -> bool {
    static START: Pattern = Pattern::new(r"(?s)^\s*(?:<[?!].*?>\s*(?:\]>\s*)?)*<(?:testsuites?|TestRun)[\s>/]");
    START.is_match(&encoding_rs::UTF_8.decode(head).0)
}

impl Reports {
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let (mut reader, mut walk) = (Reader::from_str(&text), Walk::default());
        reader.config_mut().expand_empty_elements = true;
        let fault = loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => walk.open(&element),
                Ok(Event::End(element)) => self.cases.extend(walk.close(element.local_name().as_ref())),
                Ok(Event::Text(text)) => walk.text(&String::from_utf8_lossy(&text)),
                Ok(Event::CData(text)) => walk.text(&String::from_utf8_lossy(&text)),
                Ok(Event::GeneralRef(entity)) => {
                    walk.text(&unescaped(&format!("&{};", String::from_utf8_lossy(&entity))))
                }
                Ok(Event::Eof) => break (walk.depth > 0).then(|| "is cut off".to_string()),
                Ok(_) => {}
                Err(error) => break Some(format!("is malformed ({error})")),
            }
        };
        self.cases.extend(walk.case.filter(|case| case.outcome == Outcome::Failed));
        let damage = fault.map(|fault| format!("{name} {fault}. The tests before that are shown."));
        self.notices.extend(damage.map(|text| Notice::new(NoticeKind::Damaged, text)));
        self.names.push(name.into());
    }

    pub fn text(self) -> String {
        let (mut text, cases) = (String::from("Test report\n"), with_retries_joined(self.cases));
        for suite in cases.chunk_by(|a, b| a.suite == b.suite) {
            let _ = writeln!(text, "Suite: {}", words::printable(&suite[0].suite));
            for case in suite {
                let word = ["Passed", "Failed", "Skipped", "Flaky"][case.outcome as usize];
                let time = case.duration_ms.map(|ms| format!(" [{ms} ms]")).unwrap_or_default();
                let _ = writeln!(text, "  {word} test: {}{time}", words::shorten(&words::printable(&case.name), 1000));
                let said = case.report.lines().filter(|line| !line.trim().is_empty()).map(|line| ("      ", line));
                let printed = case.output.trim().lines().map(|line| ("    | ", line));
                for (lead, line) in said.chain(printed).filter(|_| case.outcome != Outcome::Passed) {
                    let _ = writeln!(text, "{lead}{}", line.replace('\r', " "));
                }
            }
        }
        let [passed, failed, skipped, flaky] = [Outcome::Passed, Outcome::Failed, Outcome::Skipped, Outcome::Flaky]
            .map(|outcome| cases.iter().filter(|case| case.outcome == outcome).count());
        text + &format!("Tests reported: {passed} passed, {failed} failed, {skipped} skipped, {flaky} flaky\n")
    }
}

impl Walk {
    fn open(&mut self, element: &BytesStart) {
        let name = String::from_utf8_lossy(element.local_name().as_ref()).into_owned();
        let get = |key: &str| {
            let found = element.try_get_attribute(key).ok().flatten();
            found.map(|it| unescaped(&String::from_utf8_lossy(&it.value))).unwrap_or_default()
        };
        self.depth += 1;
        match (name.as_str(), &mut self.case) {
            ("testsuite", None) => self.suites.push(get("name")),
            ("testcase", None) => {
                let (class, own) = (get("classname"), get("name"));
                let name = if class.is_empty() || own.starts_with(&class) { own } else { format!("{class}.{own}") };
                let suite = self.suites.iter().rfind(|name| !name.is_empty()).cloned().unwrap_or("tests".into());
                let outcome = if matches!(get("status").as_str(), "disabled" | "notrun") {
                    Outcome::Skipped
                } else {
                    Outcome::Passed
                };
                self.case =
                    Some(Case { suite, name, outcome, duration_ms: time::duration(&get("time")), ..Case::default() });
            }
            ("UnitTestResult", None) => self.case = Some(trx_case(get("testName"), &get("outcome"), &get("duration"))),
            (_, None) => {}
            (_, Some(case)) => {
                case.outcome = match name.as_str() {
                    _ if case.outcome == Outcome::Failed => Outcome::Failed,
                    "failure" | "error" => Outcome::Failed,
                    "flakyFailure" | "flakyError" => Outcome::Flaky,
                    "skipped" => Outcome::Skipped,
                    _ => case.outcome,
                };
                case.report += &format!("\n{}\n", get("message"));
                self.elements.push(name);
            }
        }
    }

    /// Gives the case that ends here, if one does.
    fn close(&mut self, name: &[u8]) -> Option<Case> {
        self.depth = self.depth.saturating_sub(1);
        if self.elements.pop().is_some() {
            return None;
        }
        self.suites.pop_if(|_| name == b"testsuite");
        self.case.take()
    }

    fn text(&mut self, text: &str) {
        match (self.elements.last().map(String::as_str), &mut self.case) {
            (Some("system-out" | "system-err" | "StdOut" | "StdErr"), Some(case)) => case.output += text,
            (Some("property" | "properties") | None, _) | (_, None) => {}
            (_, Some(case)) => case.report += text,
        }
    }
}

fn trx_case(name: String, outcome: &str, duration: &str) -> Case {
    let outcome = match outcome {
        "Passed" | "PassedButRunAborted" | "Completed" | "Warning" => Outcome::Passed,
        "Failed" | "Error" | "Timeout" => Outcome::Failed,
        _ => Outcome::Skipped,
    };
    let class = name.split('(').next().and_then(|name| name.rsplit_once('.')).map(|(class, _)| class);
    Case {
        suite: class.unwrap_or("tests").into(),
        outcome,
        duration_ms: time::duration(duration),
        name,
        ..Case::default()
    }
}

/// An entity that XML does not define stays as it is written.
fn unescaped(text: &str) -> String {
    let one = |piece: &str| match piece.split_once(';').map(|(entity, rest)| (format!("&{entity};"), rest)) {
        Some((entity, rest)) => quick_xml::escape::unescape(&entity).map_or(entity.clone(), String::from) + rest,
        None => format!("&{piece}"),
    };
    let mut pieces = text.split('&');
    pieces.next().into_iter().map(String::from).chain(pieces.map(one)).collect()
}

/// A test that stands twice in its suite was tried again, and is flaky if it then passed. Suites come out together.
fn with_retries_joined(cases: Vec<Case>) -> Vec<Case> {
    let (mut joined, mut failed, mut suites) = (Vec::<Case>::new(), HashMap::new(), HashMap::new());
    for case in cases {
        let next_suite = suites.len();
        suites.entry(case.suite.clone()).or_insert(next_suite);
        let key = (case.suite.clone(), case.name.clone());
        match failed.get(&key).map(|&at: &usize| &mut joined[at]) {
            Some(earlier) if case.outcome == Outcome::Passed => earlier.outcome = Outcome::Flaky,
            Some(earlier) if case.outcome == Outcome::Failed => *earlier = case,
            _ => {
                failed.extend((case.outcome == Outcome::Failed).then_some((key, joined.len())));
                joined.push(case);
            }
        }
    }
    joined.sort_by_key(|case| suites[&case.suite]);
    joined
}
