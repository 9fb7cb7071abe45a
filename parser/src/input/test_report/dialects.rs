//! The tests in JUnit XML with its many dialects, and in the reports of VSTest (TRX), NUnit 3 and xUnit.net.

use std::collections::{HashMap, HashSet};

use super::element::Element;
use crate::text::time;

const FAILURES: &[&str] = &["failure", "error"];
const PRINTED: &[&str] = &["system-out", "system-err", "output"];

/// What one report holds.
#[derive(Default)]
pub(super) struct Contents {
    pub cases: Vec<Case>,
    /// Each says how a run or a suite failed outside any test.
    pub faults: Vec<String>,
    pub properties: Vec<String>,
    /// How many tests its suites say that they have.
    pub counted: Option<usize>,
    /// How many failures its suites count among tests that they do not list.
    pub unnamed_failures: usize,
    /// The totals of the run or of a suite say that something failed, and no test of it did.
    pub has_unexplained_failure: bool,
}

#[derive(Default)]
pub(super) struct Case {
    pub suite: String,
    pub name: String,
    pub outcome: Outcome,
    pub duration_ms: Option<u64>,
    /// The message and the trace of the test's failure.
    pub report: String,
    /// What the test printed.
    pub output: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Outcome {
    #[default]
    Passed,
    Failed,
    Skipped,
    Flaky,
}

impl Contents {
    pub fn of(root: &Element) -> Self {
        let mut contents = Self::default();
        for report in &root.children {
            if report.name == "TestRun" { contents.read_trx(report) } else { contents.read_suite(report, "") }
        }
        contents.drop_parents_of_failures();
        contents
    }

    /// `outer` is the name of the suites around `suite`.
    fn read_suite(&mut self, suite: &Element, outer: &str) {
        let name = match (suite.name.as_str(), suite.get("name")) {
            ("test-suite", _) => suite.get("fullname").into(),
            ("testsuite", own) if !outer.is_empty() && !own.is_empty() && !own.starts_with(outer) => {
                format!("{outer} › {own}")
            }
            ("testsuite" | "assembly", own) if !own.is_empty() => own.into(),
            _ => outer.to_string(),
        };
        let (first_case, first_fault) = (self.cases.len(), self.faults.len());
        for child in &suite.children {
            match child.name.as_str() {
                "testcase" | "test-case" | "test" => self.read_case(child, &name),
                "property" => self.properties.push(format!("{}={}", child.get("name"), child.get("value"))),
                "failure" | "error" | "system-out" | "system-err" | "output" => {}
                _ => self.read_suite(child, &name),
            }
        }
        let own = &mut self.cases[first_case..];
        // Bazel has one test for each suite, and gives the output to the suite.
        if let [only] = own {
            only.output += &suite.said_in(PRINTED);
        }
        let has_failed_test = own.iter().any(|case| matches!(case.outcome, Outcome::Failed | Outcome::Flaky));
        // NUnit gives every suite around a failed test a failure of its own.
        if suite.name != "test-suite" || !has_failed_test && self.faults.len() == first_fault {
            self.faults.extend(
                suite
                    .named(FAILURES)
                    .map(|it| Some(it.said()).filter(|it| !it.trim().is_empty()).unwrap_or("Error".into())),
            );
        }
        let is_counted = |key| suite.get(key).parse::<u64>().is_ok_and(|count| count > 0);
        let says_failure =
            ["failures", "errors", "failed"].into_iter().any(is_counted) || suite.get("result") == "Failed";
        self.has_unexplained_failure |= says_failure && !has_failed_test;
        if suite.has(&["testcase"]) && !suite.has(&["testsuite"]) {
            // Mocha lists failed hooks besides the tests that it counts.
            let (own, is_mocha) = (self.cases.len() - first_case, suite.get("name") == "Mocha Tests");
            let counted = suite.get("tests").parse().ok().filter(|&count| count > 0 && !is_mocha).unwrap_or(own);
            let number = |key| suite.get(key).parse::<u32>().unwrap_or(0) as usize;
            let failed = self.cases[first_case..].iter().filter(|case| case.outcome == Outcome::Failed).count();
            let unlisted = if suite.get("name") == "pytest" || failed == 0 { 0 } else { counted.saturating_sub(own) };
            self.unnamed_failures +=
                number("failures").saturating_add(number("errors")).saturating_sub(failed).min(unlisted);
            // pytest counts each subtest, and lists a retry without its failure.
            let subtests: usize =
                suite.named(&["testcase"]).map(|case| case.named(&["failure"]).count().saturating_sub(1)).sum();
            let counted = counted.saturating_sub(if suite.get("name") == "pytest" { subtests } else { 0 });
            self.counted = Some(self.counted.unwrap_or(0).saturating_add(counted));
        } else if suite.has(&["testcase"]) {
            self.counted = Some(self.counted.unwrap_or(0).saturating_add(suite.named(&["testcase"]).count()));
        }
    }

    fn read_case(&mut self, case: &Element, suite: &str) {
        let skip = case.named(&["skipped"]).next();
        let (class, own) =
            (case.get("classname"), Some(case.get("fullname")).filter(|it| !it.is_empty()).unwrap_or(case.get("name")));
        // CTest writes a test whose program is missing as skipped, although it counts it as failed.
        let is_missing = skip.is_some_and(|skip| skip.get("message").starts_with("Unable to find executable"));
        let outcome = match (case.get("result"), case.get("status")) {
            _ if is_missing || skip.is_none() && case.has(FAILURES) => Outcome::Failed,
            ("Skipped" | "Skip" | "skipped" | "Inconclusive" | "NotRun" | "suppressed", _)
            | (_, "disabled" | "notrun" | "skipped") => Outcome::Skipped,
            _ if skip.is_some() => Outcome::Skipped,
            ("Failed" | "Fail", _) | (_, "fail" | "failed") => Outcome::Failed,
            _ if case.has(&["flakyFailure", "flakyError"]) => Outcome::Flaky,
            _ => Outcome::Passed,
        };
        for property in case.named(&["properties"]).flat_map(|all| &all.children) {
            self.properties.push(format!("{}={}", property.get("name"), property.get("value")));
        }
        if case.is_whole || outcome == Outcome::Failed {
            self.cases.push(Case {
                suite: if suite.is_empty() { "tests".into() } else { suite.into() },
                name: if class.is_empty() || own.starts_with(class) { own.into() } else { format!("{class}.{own}") },
                outcome,
                duration_ms: seconds(case.get("time")).or(seconds(case.get("duration"))),
                report: case.said_in(FAILURES) + &case.said_in(&["flakyFailure", "flakyError", "skipped", "reason"]),
                output: case.said_in(PRINTED),
            });
        }
    }

    fn read_trx(&mut self, run: &Element) {
        let definitions = run.named(&["TestDefinitions"]).flat_map(|all| &all.children);
        let classes: HashMap<&str, &str> = definitions
            .filter_map(|it| {
                Some((it.get("id"), it.named(&["TestMethod"]).next()?.get("className").split(',').next()?))
            })
            .collect();
        for result in run.named(&["Results"]).flat_map(|all| &all.children) {
            self.read_trx_result(result, classes.get(result.get("testId")).unwrap_or(&""));
        }
        for summary in run
            .named(&["ResultSummary"])
            .filter(|it| matches!(it.get("outcome"), "Failed" | "Error" | "Aborted" | "Timeout"))
        {
            self.has_unexplained_failure = true;
            // xUnit.net repeats each failed test among these.
            let errors =
                summary.named(&["RunInfos"]).flat_map(|all| &all.children).filter(|it| it.get("outcome") == "Error");
            self.faults.extend(errors.map(Element::said).filter(|said| !said.contains("[FAIL]")));
        }
    }

    /// A test with rows of data has a result for each, and those are the tests.
    fn read_trx_result(&mut self, result: &Element, class: &str) {
        let (rows, name) = (result.named(&["InnerResults"]).flat_map(|all| &all.children), result.get("testName"));
        if rows.inspect(|row| self.read_trx_result(row, class)).count() > 0 {
            return;
        }
        let outcome = match result.get("outcome") {
            "Passed" | "PassedButRunAborted" | "Completed" | "Warning" if result.is_whole => Outcome::Passed,
            "Failed" | "Error" | "Timeout" | "Aborted" | "NotRunnable" | "Disconnected" => Outcome::Failed,
            _ => Outcome::Skipped,
        };
        let said_in = |names| result.named(&["Output"]).map(|output| output.said_in(names)).collect();
        let named_class =
            name.split('(').next().and_then(|name| name.rsplit_once('.')).map_or("tests", |(class, _)| class);
        self.cases.push(Case {
            suite: if class.is_empty() { named_class } else { class }.into(),
            name: name.into(),
            outcome,
            duration_ms: time::duration(result.get("duration")),
            report: said_in(&["ErrorInfo"]),
            output: said_in(&["StdOut", "StdErr"]),
        });
    }

    /// Go's reports list a test as failed if one of its subtests did.
    fn drop_parents_of_failures(&mut self) {
        let failed =
            self.cases.iter().filter(|case| case.outcome == Outcome::Failed && case.report.contains("--- FAIL: "));
        let parents: HashSet<String> =
            failed.flat_map(|case| case.name.match_indices('/').map(|(at, _)| case.name[..at].into())).collect();
        self.cases.retain(|case| case.outcome != Outcome::Failed || !parents.contains(&case.name));
    }
}

/// Surefire has written commas between thousands, and some locales one before the fraction.
fn seconds(text: &str) -> Option<u64> {
    time::duration(&text.replace(',', if text.contains('.') { "" } else { "." }))
}
