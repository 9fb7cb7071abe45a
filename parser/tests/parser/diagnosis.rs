//! Ranking by evidence: each log here has a decoy that a keyword would choose.

use whyred_parser::internal::{UserRule, UserRules};
use whyred_parser::{Blame, Build, Status};

use crate::support::*;

/// A GitHub job with these steps; those marked true fail.
fn job(steps: &[(&str, bool)]) -> Build {
    let step = |(output, fails): &(&str, bool)| {
        format!(
            "##[group]Run step\nstep\n##[endgroup]\n{output}\n{}",
            if *fails { "##[error]Process completed with exit code 1.\n" } else { "" }
        )
    };
    parse(format!(
        "Current runner version: '2.320.0'\n{}Cleaning up orphan processes\n",
        steps.iter().map(step).collect::<String>()
    ))
}

#[test]
fn the_failed_step_outweighs_a_louder_one_that_passed() {
    let build = job(&[("a.c:1:1: error: probed for", false), ("the licence file differs", true)]);
    assert_eq!((build.findings[0].text.as_str(), build.findings[0].tentative), ("the licence file differs", true));
}

#[test]
fn a_command_is_the_cause_only_if_it_printed_nothing_but_an_exit_code() {
    for (output, cause) in [
        ("", "step"),
        ("exit status 1", "step"),
        ("FAILED: No 'script_location' key found.", "FAILED: No 'script_location' key found."),
        ("make: *** [Makefile:2: all] Error 1", "step"),
    ] {
        assert_eq!(job(&[(output, true)]).findings[0].text, cause);
    }
}

#[test]
fn what_a_tool_prints_as_it_passes_hides_no_later_error() {
    let error = "cp: cannot stat 'app': No such file or directory";
    for passed in [
        "  ✔ adds\n  ─\n\n  1 test passed",
        "  ! eslint(no-debugger): not allowed\n   ,-[a.js:1:1]\n 1 | debugger;\n   `----",
        "== [a.sql] FAIL\nL:   1 | P:   9 | LT01 | Expected one space.\n== [a.sql] FIXED",
        "  + Exception Group Traceback (most recent call last):\n    | KeyError: 1\n.\nRan 1 test in 0.1s\n\nOK",
    ] {
        assert_eq!(job(&[(&format!("{passed}\n{error}"), true)]).findings[0].text, error, "{passed}");
    }
}

#[test]
fn a_report_ends_before_the_next_tools_error() {
    let error = "a.c:1:1: error: unknown type";
    for report in [
        "SystemCheckError: System check identified some issues:\n\nERRORS:\nm.A.a: (fields.E130) No places.",
        "Error compiling Cython file:\n---\na.pyx:1:13: undeclared name",
        "from /w/a.ts:\n1 | -const  x=1",
    ] {
        let build = job(&[(&format!("{report}\n{error}"), true)]);
        assert!(build.findings.iter().any(|finding| finding.text == error), "{report}");
    }
}

#[test]
fn the_first_error_outranks_later_ones_and_summaries() {
    let build = job(&[("a.c:1:1: error: first\nb.c:1:1: error: second\nmake: *** [all] Error 1", true)]);
    assert_eq!(
        build.findings.iter().map(|it| (it.anchor.line, it.consequence_of)).collect::<Vec<_>>(),
        [(5, None), (6, None), (7, Some(0))]
    );
}

#[test]
fn an_exhausted_resource_is_one_finding_and_explains_what_follows() {
    let build = parse(text_of("public/examples/jenkins-mail.txt"));
    let (cause, then) = (&build.findings[0], &build.findings[1]);
    assert_eq!(
        (cause.kind.as_str(), cause.count, cause.blame, cause.advice.is_some()),
        ("disk-full", 4, Blame::Infra, true)
    );
    assert_eq!((then.text.as_str(), then.consequence_of), ("Container 41d2 is not running", Some(0)));
    assert!(
        build.steps.iter().any(|step| step.name == "nightly : run all tests"
            && step.tolerated
            && step.duration_ms == Some(5_104_310))
    );
}

#[test]
fn a_traceback_that_a_test_run_survived_is_no_cause() {
    let logged = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'logged'\n";
    let [bar, line] = ["=", "-"].map(|sign| sign.repeat(70));
    let end = format!("{line}\nRan 2 tests in 0.001s\n\n");
    assert_eq!(parse(format!("{logged}..\n{end}OK\n")).findings, []);
    let failed =
        format!("{bar}\nFAIL: test_b (t.T)\n{line}\n{}", logged.replace("KeyError: 'logged'", "AssertionError"));
    assert_eq!(parse(format!("{logged}.F\n{failed}\n{end}FAILED (failures=1)\n")).findings[0].text, "AssertionError");
}

#[test]
fn against_a_passing_run_the_last_output_is_the_last_that_is_new() {
    let run = |said: &str, end: &str| {
        format!(
            "##[group]Run a\n##[endgroup]\n{said}\nstopping one\nstopping two\nstopping three\n{end}Cleaning up orphan processes\n"
        )
    };
    let red = run("health: 503 from backend", "##[error]Process completed with exit code 1.\n");
    assert_eq!(against(run("health: fine", "").into(), red.into()).0.findings[0].text, "health: 503 from backend");
}

#[test]
fn a_green_build_has_no_findings() {
    let build = job(&[(
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nOSError: No space left on device",
        false,
    )]);
    assert_eq!((build.verdict.status, build.findings.len()), (Status::Success, 0));
}

#[test]
fn a_tool_that_passed_does_not_vouch_for_what_ran_after_it() {
    let build = parse("    Finished `dev` profile target(s) in 1s\nSegmentation fault (core dumped)\n");
    assert_eq!((build.verdict.status, build.findings[0].kind.as_str()), (Status::Failure, "crash"));
}

#[test]
fn an_excerpt_is_the_whole_block_and_a_long_trace_keeps_each_cause() {
    let frames = "\tat a.B.c(B.java:1)\n".repeat(100);
    let build = job(&[(
        &format!("Exception in thread \"main\" a.Outer\n{frames}Caused by: a.Inner\n{frames}\t... 3 more\nbye"),
        true,
    )]);
    let cause = &build.findings[0];
    assert_eq!((cause.first.line, cause.last.line), (5, 207));
    assert!(cause.excerpt.len() < 60 && cause.excerpt.iter().any(|row| row.text == "Caused by: a.Inner"));
}

#[test]
fn a_cut_log_with_weak_evidence_points_to_the_missing_part() {
    let build = parse(format!(
        "See <https://ci.example.com/job/a/1/>\n{}\n[...truncated 2 MB...]\nbye\nBuild step 'Execute shell' marked build as failure\n",
        "-".repeat(42)
    ));
    assert_eq!(
        (build.headline().caveat.is_some(), build.job.url.as_deref()),
        (true, Some("https://ci.example.com/job/a/1/"))
    );
}

#[test]
fn the_cause_survives_a_flood_of_other_evidence() {
    let word = |n: u32| n.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let flood: String = (0..20_000).map(|n| format!("x.c:1:1: error: {}\n", word(n))).collect();
    let build = job(&[(&flood, false), (&format!("a.c:1:1: error: the first\n{flood}"), true), (&flood, false)]);
    assert_eq!(build.findings[0].text, "a.c:1:1: error: the first");
}

#[test]
fn rules_of_version_1_name_a_cause_and_silence_another() {
    let rules = UserRules::from_json(&text_of("tests/fixtures/stored/rules-1.json")).unwrap();
    let build = open(vec![("", fixture("gitlab/script-fails.log"))], &rules).remove(0).unwrap().build;
    assert_eq!(
        build.findings.iter().map(|it| (it.title.as_str(), it.tentative)).collect::<Vec<_>>(),
        [("Schema mismatch", false)]
    );
}

#[test]
fn a_rule_made_from_a_line_matches_its_like() {
    let mut rules = UserRules::default();
    rules.silence.push(UserRule::like("a.c:1:1: error: [x] at 0badc0ffee"));
    let log = "a.c:22:7: error: [x] at 1234abcd\nb.c:1:1: error: real\n";
    assert_eq!(open(vec![("", log.into())], &rules).remove(0).unwrap().build.findings[0].anchor.line, 2);
}

#[test]
fn a_bad_rule_is_pointed_at() {
    for (json, message) in [
        (
            r#"{"whyred_rules": 1, "rules": [{"pattern": "fine here"}, {"pattern": "oops("}]}"#,
            "rule 2 (`oops(`): unclosed group at character 5",
        ),
        (r#"{"whyred_rules": 1, "rules": [{"pattern": "a.b"}]}"#, "rule 1 (`a.b`): it must hold 4 plain characters"),
        (r#"{"whyred_rules": 1, "silence": [{"pattern": "x*"}]}"#, "silence 1 (`x*`): it matches every line"),
        ("{\"whyred_rules\": 1,\n \"rules\": [{\"patern\": \"\"}]}", "at line 2"),
        (r#"{"whyred_rules": 2}"#, "version 2"),
        ("{}", "no rules file"),
    ] {
        assert!(UserRules::from_json(json).unwrap_err().contains(message), "{:?}", UserRules::from_json(json));
    }
}

#[test]
fn a_headline_joins_the_name_of_a_failure_and_its_reason() {
    let fixture = text_of("tests/fixtures/headlines.txt");
    let (expected, found): (Vec<&str>, Vec<String>) = (fixture.split("\n>>> ").skip(1))
        .filter_map(|case| case.split_once('\n'))
        .map(|(headline, block)| (headline, job(&[(block, true)]).findings[0].summary.clone()))
        .filter(|(headline, found)| headline != found)
        .unzip();
    assert_eq!(found, expected);
}

#[test]
fn an_old_travis_log_with_folds_but_no_timers_blames_the_command() {
    let fold = |name, text| format!("travis_fold:start:{name}\r\x1b[0K{text}\ntravis_fold:end:{name}\r\x1b[0K\n");
    let build = parse(
        fold("worker_info", "Worker information")
            + "$ rake spec\nno such task\nThe command \"rake spec\" exited with 1.\n"
            + &fold("after_script", "$ true")
            + "Done. Your build exited with 1.\n",
    );
    let steps: Vec<_> = build.steps.iter().map(|step| (step.name.as_str(), step.depth, step.status)).collect();
    let (passed, failed) = (Status::Success, Status::Failure);
    assert_eq!(steps, [("worker_info", 0, passed), ("rake spec", 0, failed), ("after_script", 0, passed)]);
    assert_eq!(build.findings[0].text, "no such task");
}

#[test]
fn an_error_at_the_end_of_plain_text_is_its_cause() {
    let paste = "Uploading bundle\nError: bucket \"assets\" does not exist\n";
    let build = parse(paste.to_string() + &"\n".repeat(30));
    let cause = &build.findings[0];
    assert_eq!((build.verdict.status, cause.anchor.line, cause.tentative), (Status::Failure, 2, false));
    assert_eq!(parse(paste.to_string() + &"Uploaded a file\n".repeat(20)).findings, []);
}

#[test]
fn a_headline_names_the_test_whose_output_it_quotes() {
    let build = parse(
        "=== RUN   TestSum\n=== RUN   TestSum/negative\n    sum_test.go:12: got 1, want 2\n--- FAIL: TestSum (0.00s)\n    \
         --- FAIL: TestSum/negative (0.00s)\nFAIL\nFAIL\texample.com/sum\t0.002s\n",
    );
    assert_eq!(build.findings[0].summary, "got 1, want 2 — TestSum/negative, sum_test.go:12");
}

#[test]
fn groups_before_any_github_step_are_part_of_the_step_that_was_cut() {
    let build = parse(
        "##[group]Fetch\nok\n##[endgroup]\n##[group]Build\na.c:1:1: error: bad\n##[endgroup]\n\
         ##[error]Process completed with exit code 2.\n",
    );
    let steps: Vec<_> = build.steps.iter().map(|step| (step.name.as_str(), step.parent)).collect();
    assert_eq!(steps, [("(start cut off)", None), ("Fetch", Some(0)), ("Build", Some(0))]);
    assert_eq!((build.steps[0].status, build.findings[0].anchor.line), (Status::Failure, 5));
}

#[test]
fn a_host_that_shows_only_at_the_exit_code_blames_the_output_before_it() {
    let end = "no such bucket\n##[error]Process completed with exit code 2.\n";
    assert_eq!(parse("building the thing now\n".repeat(20_000) + end).findings[0].text, "no such bucket");
}
