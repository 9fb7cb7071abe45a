//! JUnit XML and TRX. A report becomes text with a line for each suite and each test, which `formats` reads like a log.
//!
//! No entity is expanded or fetched: only XML's own five and numbered characters are decoded.

use std::collections::{BTreeSet, HashMap};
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
    /// Each of these says how a run or a suite failed outside any test.
    faults: Vec<String>,
    /// The reports' properties. They are put into the text so that the redactor learns any secret that one names.
    properties: BTreeSet<String>,
}

#[derive(Default)]
struct Case {
    suite: String,
    name: String,
    outcome: Outcome,
    duration_ms: Option<u64>,
    /// The message and the trace of the test's failure.
    report: String,
    /// What the test printed.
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

/// The state of reading one file. `suites` names the open suites, and `elements` the open elements within a case.
#[derive(Default)]
struct Walk {
    suites: Vec<String>,
    case: Option<Case>,
    elements: Vec<String>,
    depth: usize,
    /// This is what the file says of failures outside any test.
    fault: String,
    /// The depth of the open element that holds such a failure.
    fault_depth: Option<usize>,
    /// The file's totals or its summary say that something failed.
    states_failure: bool,
    properties: Vec<String>,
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
        let mut cases = Vec::new();
        let fault = loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => walk.open(&element),
                Ok(Event::End(element)) => cases.extend(walk.close(element.local_name().as_ref())),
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
        cases.extend(walk.case.filter(|case| case.outcome == Outcome::Failed));
        let (listed, has_failure) =
            (cases.len(), cases.iter().any(|case| matches!(case.outcome, Outcome::Failed | Outcome::Flaky)));
        let cases = with_retries_joined(cases);
        let has_passed = cases.iter().all(|case| case.outcome != Outcome::Failed);
        let doubt = match () {
            _ if !has_passed => None,
            _ if !walk.fault.trim().is_empty() => {
                self.faults.push(walk.fault);
                None
            }
            _ if cases.len() < listed => {
                Some("lists a test as failed and as passed, and does not say that it was a retry")
            }
            _ => (walk.states_failure && !has_failure)
                .then_some("says that something failed, but names no test that did"),
        };
        self.notices.extend(doubt.map(|doubt| Notice::new(NoticeKind::Doubt, format!("{name} {doubt}."))));
        self.cases.extend(cases);
        self.properties.extend(walk.properties);
        let damage = fault.map(|fault| format!("{name} {fault}. The tests before that are shown."));
        self.notices.extend(damage.map(|text| Notice::new(NoticeKind::Damaged, text)));
        self.names.push(name.into());
    }

    pub fn text(self) -> String {
        let (mut text, cases) = (String::from("Test report\n"), by_suite(self.cases));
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
        for fault in &self.faults {
            text += "Suite: outside any test\n  The run failed:\n";
            text.extend(
                fault
                    .lines()
                    .filter(|line| !line.trim().is_empty())
                    .map(|line| format!("      {}\n", line.replace('\r', " "))),
            );
        }
        let [passed, failed, skipped, flaky] = [Outcome::Passed, Outcome::Failed, Outcome::Skipped, Outcome::Flaky]
            .map(|outcome| cases.iter().filter(|case| case.outcome == outcome).count());
        let _ = writeln!(text, "Tests reported: {passed} passed, {failed} failed, {skipped} skipped, {flaky} flaky");
        text.extend(self.properties.iter().map(|property| format!("Property: {}\n", words::printable(property))));
        text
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
        match name.as_str() {
            "property" => self.properties.push(format!("{}={}", get("name"), get("value"))),
            "testsuite" | "testsuites" => {
                self.states_failure |=
                    ["failures", "errors"].iter().any(|key| get(key).parse::<u64>().is_ok_and(|count| count > 0));
            }
            "ResultSummary" => {
                self.states_failure |= matches!(get("outcome").as_str(), "Failed" | "Error" | "Aborted" | "Timeout")
            }
            _ => {}
        }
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
            ("error" | "failure" | "RunInfo", None)
                if name != "RunInfo" || self.states_failure && get("outcome") == "Error" =>
            {
                self.fault +=
                    &format!("\n{}\n", Some(get("message")).filter(|it| !it.is_empty()).unwrap_or("Error".into()));
                self.fault_depth = Some(self.depth);
            }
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
        self.fault_depth.take_if(|depth| *depth == self.depth);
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
            (_, None) if self.fault_depth.is_some() => self.fault += text,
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

/// Decodes XML's entities. One that XML does not define stays as it is written.
fn unescaped(text: &str) -> String {
    let one = |piece: &str| match piece.split_once(';').map(|(entity, rest)| (format!("&{entity};"), rest)) {
        Some((entity, rest)) => quick_xml::escape::unescape(&entity).map_or(entity.clone(), String::from) + rest,
        None => format!("&{piece}"),
    };
    let mut pieces = text.split('&');
    pieces.next().into_iter().map(String::from).chain(pieces.map(one)).collect()
}

/// Joins the cases of a test that stands twice in one file. It may have been tried again, and is flaky if it then
/// passed. The same test in another file is a separate run, such as on another platform.
fn with_retries_joined(cases: Vec<Case>) -> Vec<Case> {
    let (mut joined, mut failed) = (Vec::<Case>::new(), HashMap::new());
    for case in cases {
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
