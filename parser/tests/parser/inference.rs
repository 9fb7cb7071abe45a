//! Without a host's verdict, a tool's own report is one. Text that only speaks of errors is not.

use std::path::Path;

use whyred_parser::{Blame, Status};

use crate::support::*;

fn assert_is_no_build(name: &str, text: impl Into<Vec<u8>>) {
    let build = parse(text);
    assert_eq!((build.verdict.status, build.findings.first()), (Status::Unknown, None), "{name}");
}

#[test]
fn a_tools_report_is_an_inferred_failure() {
    for report in [
        "cc -c a.c\na.c:3:5: error: 'total' undeclared\n",
        "src/ledger.xyz:12:3: error: no member named 'sum'\n",
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'port'\n",
        "running the suite\n\nFinished in 0.2 seconds\n12 examples, 2 failures\n",
        "linking shop\nthe signing key has expired\n** BUILD FAILED **\n",
    ] {
        let build = parse(report);
        assert_eq!((build.verdict.status, build.verdict.inferred), (Status::Failure, true), "{report}");
        assert!(!build.findings.is_empty(), "{report}");
    }
}

#[test]
fn a_report_that_the_build_got_over_is_no_verdict() {
    let caught = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'port'\n";
    assert_is_no_build("a later success", format!("{caught}falling back to 8080\n** BUILD SUCCEEDED **\n"));
}

#[test]
fn what_only_sums_up_is_not_the_cause() {
    for (log, reason) in [
        ("Failed to compile.\n\n./app/page.tsx:4:7\nType error: Type 'string' is not a number.\n", "is not a number"),
        ("./gen.sh\ngen.sh: the schema has no table 'users'\nmake: *** [Makefile:4: gen] Error 1\n", "no table"),
        (
            "+ ./configure\nconfigure: error: zlib not found\n\nRPM build errors:\n    Bad exit status from /tmp/a (%build)\n",
            "zlib",
        ),
    ] {
        let summary = parse(log).findings[0].summary.clone();
        assert!(summary.contains(reason), "{summary}");
    }
}

#[test]
fn a_test_that_cannot_reach_a_service_does_not_blame_the_code() {
    let blame = |why: &str| {
        parse(format!("=== RUN   TestOrders\n    db_test.go:12: {why}\n--- FAIL: TestOrders (0.00s)\nFAIL\n")).findings
            [0]
        .blame
    };
    assert_eq!(blame("got 1, want 2"), Blame::Code);
    assert_ne!(blame("dial tcp 127.0.0.1:5432: connect: connection refused"), Blame::Code);
}

#[test]
fn an_issue_that_speaks_of_errors_is_no_build() {
    assert_is_no_build(
        "an issue",
        "## The nightly build failed again\n\n\
         When I run the tests on my laptop, two of them fail with a fatal error about the cache.\n\
         I think that the error is caused by the new timeout, but I have no traceback for it.\n\
         If the build failed for you too, can you say which version of the compiler you have?\n",
    );
}

/// Our own docs and source quote many errors.
#[test]
fn no_document_or_source_file_of_this_project_is_a_build() {
    fn check(path: &Path) {
        if path.is_dir() && !path.ends_with("test-results") {
            path.read_dir().unwrap().for_each(|entry| check(&entry.unwrap().path()));
        } else if path.extension().is_some_and(|end| ["md", "rs", "js", "mjs"].iter().any(|known| end == *known)) {
            assert_is_no_build(&path.display().to_string(), std::fs::read(path).unwrap());
        }
    }
    for path in ["README.md", "ARCHITECTURE.md", "docs", "parser/src", "cli/src", "app/src", "tests/browser"] {
        check(&repository().join(path));
    }
}

#[test]
fn a_short_document_that_quotes_errors_is_no_build() {
    assert_is_no_build(
        "a changelog",
        "## 1.2.0\n\n- Fix Segmentation fault on start\n- Handle \"No space left on device\"\n",
    );
}

#[test]
fn an_error_that_was_ignored_or_retried_is_no_verdict() {
    assert_is_no_build(
        "make",
        "rm: cannot remove 'a': No such file or directory\nmake: [Makefile:3: all] Error 1 (ignored)\n",
    );
    assert_is_no_build(
        "curl",
        "curl: (7) Failed to connect to h port 443: Connection refused\nRetrying in 2s\nDownloaded\n",
    );
}

#[test]
fn a_failure_without_a_reason_names_its_step() {
    let build = parse("PLAY [all] ***\n\nPLAY RECAP ***\nweb : ok=0 changed=0 unreachable=1 failed=0\n");
    assert!(build.findings[0].summary.contains("web : ok=0"), "{:?}", build.findings);
}

#[test]
fn a_job_that_timed_out_names_what_ran_and_how_long_it_was_silent() {
    let build = parse(
        "2026-01-01T10:00:00.0Z ##[group]Run ./e2e.sh\n2026-01-01T10:00:00.0Z ./e2e.sh\n2026-01-01T10:00:00.0Z ##[endgroup]\n\
         2026-01-01T10:01:00.0Z waiting for the database\n2026-01-01T10:20:00.0Z ##[error]The operation was canceled.\n",
    );
    let silences: Vec<_> = build.silences.iter().map(|it| (it.after.line, it.duration_ms, it.step)).collect();
    assert_eq!(silences, [(3, 60_000, Some(0)), (4, 1_140_000, Some(0))]);
    assert!(build.findings[0].summary.ends_with("\"Run ./e2e.sh\" printed nothing for 19 min"), "{:?}", build.findings);
}
