//! Counts and groups of tests, from logs and from test reports.

use whyred_parser::internal::UserRules;
use whyred_parser::{Status, Tests};

use crate::support::{Sharing, behind, failed_corpus_logs, fixture, labels, open, open_one, parse, shared, text_of};

fn tests_of(bytes: impl Into<Vec<u8>>) -> Tests {
    parse(bytes).tests.unwrap()
}

#[test]
fn failed_tests_are_grouped_by_reason_behind_any_prefix() {
    let log = text_of("public/examples/many-tests.log");
    for prefix in ["", "api-1  | ", "2026-01-01T10:00:00.0000000Z "] {
        let tests = tests_of(behind(log.as_bytes(), |_| prefix.into()));
        assert_eq!((tests.summary().as_str(), tests.passed), ("30 tests failed, 4 causes", Some(42)));
        assert_eq!(tests.groups.iter().map(|group| group.count).collect::<Vec<_>>(), [18, 7, 4, 1]);
        assert_eq!(tests.groups[0].reason(), "KeyError: 'currency' at shop/cart.py:12");
        assert!(log.lines().nth(tests.groups[0].tests[0].output.line as usize - 1).unwrap().contains("KeyError"));
    }
}

#[test]
fn the_excerpt_of_a_failed_test_leaves_out_the_next_that_failed_alike() {
    let cause = parse(text_of("public/examples/many-tests.log")).findings.remove(0);
    assert!(cause.excerpt.iter().all(|row| !row.text.contains("test_total[1]")), "{:?}", cause.excerpt);
}

#[test]
fn a_rerun_line_gives_a_shell_each_name_as_it_is() {
    let tests = tests_of(text_of("public/examples/many-tests.log"));
    let words = shlex::split(&tests.rerun.unwrap()).unwrap();
    assert_eq!((words[0].as_str(), words.len()), ("pytest", 31));
    assert!(words.contains(&r"tests/test_cart.py::test_tax[c\xf4te d'ivoire]".into()), "{words:?}");
    for (name, start) in [
        ("go/subtest-fails.log", "go test "),
        ("libtest/test-fails.log", "cargo test "),
        ("jest/test-fails.log", "npx jest "),
    ] {
        let rerun = tests_of(fixture(name)).rerun.unwrap();
        assert!(rerun.starts_with(start), "{rerun}");
    }
}

#[test]
fn a_rerun_line_has_the_runs_seed() {
    let log = "Failures:\n\n  1) Cart adds\n     Failure/Error: expect(1).to eq(2)\n       expected: 2\n            got: 1\n\n\
        Finished in 0.1 seconds\n3 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/cart_spec.rb:4 # Cart adds\n\n\
        Randomized with seed 4711\n";
    let rerun = tests_of(log).rerun.unwrap();
    assert!(
        shlex::split(&rerun).unwrap().ends_with(&["--seed=4711".into(), "./spec/cart_spec.rb:4".into()]),
        "{rerun}"
    );
}

fn report(cases: &str) -> Vec<u8> {
    format!("<?xml version=\"1.0\"?><testsuites><testsuite name=\"cart\">{cases}</testsuite></testsuites>").into()
}

#[test]
fn several_reports_are_one_build_and_a_passed_retry_is_flaky() {
    let first =
        report(r#"<testcase name="adds"><failure message="expected 2 &lt; 1"/></testcase><testcase name="lists"/>"#);
    let second = report(
        r#"<testcase name="pays"><flakyFailure message="timed out"/></testcase><testcase name="ships"><skipped/></testcase>"#,
    );
    let mut logs = open(vec![("a.xml", first), ("b.xml", second)], &UserRules::default());
    let build = logs.remove(0).unwrap().build;
    let tests = build.tests.unwrap();
    assert!(logs.is_empty());
    assert_eq!((build.verdict.status, tests.failed, tests.flaky, tests.skipped), (Status::Failure, 1, 1, Some(1)));
    assert!(build.findings[0].summary.contains("expected 2 < 1"), "{}", build.findings[0].summary);
}

#[test]
fn a_cut_report_has_not_passed() {
    let whole = report(r#"<testcase name="adds"/><testcase name="lists"/>"#);
    assert_eq!(parse(whole.clone()).verdict.status, Status::Success);
    assert_eq!(parse(&whole[..whole.len() - 40]).verdict.status, Status::Unknown);
}

#[test]
fn no_entity_is_expanded() {
    let xml = r#"<!DOCTYPE t [<!ENTITY inner "expanded">]><testsuite name="s"><testcase name="t"><failure>got &inner;</failure></testcase></testsuite>"#;
    let json = parse(xml).to_json();
    assert!(json.contains("got &inner;") && !json.contains("expanded"), "{json}");
}

#[test]
fn every_report_of_the_corpus_gives_its_counts() {
    let Some(path) = shared("corpus/test-reports/expected.jsonl") else { return };
    for label in labels(path.clone()) {
        let tests = parse(std::fs::read(path.with_file_name(label["path"].as_str().unwrap())).unwrap())
            .tests
            .unwrap_or_default();
        let all = tests.passed.unwrap_or(0) + tests.skipped.unwrap_or(0) + tests.failed + tests.flaky;
        assert_eq!((Some(all), Some(tests.failed)), (label["tests"].as_u64(), label["failed"].as_u64()), "{label}");
    }
}

#[test]
fn a_report_that_tells_of_any_failure_has_not_passed() {
    let (failed, passed) = (r#"<testcase name="a"><failure message="boom"/></testcase>"#, r#"<testcase name="a"/>"#);
    let crashed = r#"<TestRun><Results><UnitTestResult testName="a" outcome="Passed"/></Results><ResultSummary outcome="Failed">
        <RunInfos><RunInfo outcome="Error"><Text>Test host process crashed</Text></RunInfo></RunInfos></ResultSummary></TestRun>"#;
    let reports = [
        (vec![report(failed), report(passed)], Status::Failure, "boom"),
        (vec![report(&format!("{failed}{passed}"))], Status::Failure, "boom"),
        (vec![report(&format!(r#"{passed}<error message="setup died"/>"#))], Status::Failure, "setup died"),
        (vec![format!(r#"<testsuite errors="1">{passed}</testsuite>"#).into()], Status::Unknown, "names no test"),
        (vec![crashed.into()], Status::Failure, "process crashed"),
    ];
    for (files, status, said) in reports {
        let build = open(files.into_iter().map(|bytes| ("a.xml", bytes)).collect(), &UserRules::default())
            .remove(0)
            .unwrap()
            .build;
        let told = build.findings.iter().map(|it| &it.summary).chain(build.notices.iter().map(|it| &it.text));
        assert!(build.verdict.status == status && told.clone().any(|text| text.contains(said)), "{said}: {build:?}");
    }
}

#[test]
fn a_secret_among_a_reports_properties_is_redacted() {
    let cases = r#"<properties><property name="db.password" value="hunter22x"/></properties>
        <testcase name="a"><failure message="hunter22x was refused"/></testcase>"#;
    let json = open_one("a.xml", report(cases)).share(&Default::default()).whole.to_json();
    assert!(json.contains("[redacted] was refused") && !json.contains("hunter22x"), "{json}");
}

#[test]
fn a_tests_name_may_hold_the_dash_before_its_reason() {
    let tests = tests_of(
        "=== test session starts ===\n=== short test summary info ===\nFAILED t.py::test_a[a - b] - KeyError: 'x'\nFAILED t.py::test_b - KeyError: 'x'\n=== 2 failed in 0.1s ===\n",
    );
    assert_eq!((tests.groups.len(), tests.rerun.as_deref()), (1, Some("pytest 't.py::test_a[a - b]' t.py::test_b")));
}

#[test]
fn the_corpus_lists_the_tests_that_it_counts() {
    let (mut with_tests, mut whole) = (0, 0);
    for (name, text) in failed_corpus_logs() {
        let Some(tests) = parse(text).tests.filter(|tests| tests.failed > 0) else { continue };
        let listed: u64 = tests.groups.iter().map(|group| group.count).sum();
        assert!(listed <= tests.failed, "{name}");
        (with_tests, whole) = (with_tests + 1, whole + u32::from(listed == tests.failed));
    }
    assert!(whole * 10 >= with_tests * 9, "{whole} of {with_tests}");
}

#[test]
fn awkward_output_keeps_each_test_with_its_own_reason() {
    let session = |rest: &str| format!("=== test session starts ===\n=== FAILURES ===\n{rest}");
    for (log, expected) in [
        ("FAIL ./a.test.js\n  ● parses a\nb\n\n    too long\n\nTests:       1 failed, 1 total\n".into(), "parses a\nb: too long"),
        ("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/s (0.00s)\n        a_test.go:5: child\n    a_test.go:6: parent\nFAIL\n".into(), "TestA/s: child"),
        (session("___ test_a ___\nE   KeyError: 1\n--- Captured stdout call ---\n=== 3 failed in 0.1s ===\n=== 1 failed in 0.1s ===\n"), "test_a: KeyError: 1"),
        (session("___ [doctest] a.b ___\n030 \nExpected:\n    3\nGot:\n    2\n=== 1 failed in 0.1s ===\n"), "[doctest] a.b: Expected: 3; Got: 2"),
        (r#"<testsuite tests="1"><testcase name="a"><error type="KeyError"/></testcase><testcase name="a"><skipped/></testcase></testsuite>"#.into(), "a: KeyError"),
    ] {
        let tests = tests_of(log);
        let said: Vec<String> = tests.groups.iter().map(|it| format!("{}: {}", it.tests[0].name, it.summary)).collect();
        assert_eq!((tests.failed, said), (1, vec![expected.to_string()]));
    }
}

#[test]
fn tests_past_the_limit_are_counted() {
    let log: String = (0..12_000).map(|at| format!("--- FAIL: Test{at} (0.00s)\n")).collect();
    assert_eq!(tests_of(log).shortfall().unwrap(), "10,000 of 12,000 are named in the log");
}
