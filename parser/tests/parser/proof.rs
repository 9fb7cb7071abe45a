//! Success needs proof: no failed log reads as a success, whatever was done to it on its way here.

use proptest::prelude::*;
use whyred_parser::internal::{UserRule, UserRules};
use whyred_parser::{Build, Status};

use crate::support::*;

const HOSTS: [&str; 9] =
    ["github", "azure", "gitlab", "jenkins", "buildkite", "travis", "teamcity", "circleci", "taskcluster"];

/// `text` numbered, indented and quoted.
fn copies(text: &[u8]) -> [Vec<u8>; 3] {
    let quoted = [&b"Any idea what this is?\n\n"[..], &behind(text, |_| "> ".into())].concat();
    [behind(text, |at| format!("{:>6}\t", at + 1)), behind(text, |_| "    ".into()), quoted]
}

/// `text` up to the point that lies `share` of the way from the end of its failure to its own end.
fn cut_after_failure(text: &[u8], build: &Build, share: f64) -> Vec<u8> {
    let last_line = build.findings.first().map_or(build.source.lines, |cause| cause.last.line);
    let start: usize = text.split_inclusive(|&byte| byte == b'\n').take(last_line as usize).map(<[u8]>::len).sum();
    text[..start + ((text.len() - start) as f64 * share) as usize].into()
}

fn is_green(text: Vec<u8>) -> bool {
    whyred_parser::parse("input", text).is_ok_and(|build| build.verdict.status == Status::Success)
}

fn fixtures_with(status: fn(Status) -> bool) -> Vec<String> {
    fixture_names().into_iter().filter(|name| status(parse(fixture(name)).verdict.status)).collect()
}

#[test]
fn a_copy_of_a_fixture_has_its_verdict() {
    for name in fixture_names() {
        let status = parse(fixture(&name)).verdict.status;
        for copy in copies(&fixture(&name)) {
            assert!(status == Status::Success || !is_green(copy), "{name}");
        }
    }
}

#[test]
fn no_failed_log_of_the_corpus_passes_when_copied_or_cut() {
    let mut green = Vec::new();
    for (at, (name, text)) in failed_corpus_logs().into_iter().enumerate() {
        let build = parse(text.clone());
        // Each log gets one sort of copy, and a cut just after its failure and further on.
        let cuts = [0.0, (at % 9 + 1) as f64 / 10.0].map(|share| cut_after_failure(&text, &build, share));
        let forms = cuts.into_iter().chain(copies(&text).into_iter().nth(at % 3));
        green.extend(
            forms
                .enumerate()
                .filter(|(_, form)| is_green(form.clone()))
                .map(|(form, _)| format!("{name}, form {form}")),
        );
    }
    assert!(green.is_empty(), "{}", green.join("\n"));
}

#[test]
fn a_red_job_stays_red_when_a_green_one_follows() {
    let green = text_of("tests/fixtures/runs/green.log").into_bytes();
    let mut passed: Vec<Vec<u8>> = fixtures_with(|it| it == Status::Success).iter().map(|name| fixture(name)).collect();
    passed.push(green);
    for red in fixtures_with(Status::is_failure)
        .iter()
        .filter(|name| HOSTS.iter().any(|host| name.starts_with(&format!("{host}/"))))
    {
        for green in &passed {
            assert!(
                !is_green([&fixture(red), &b"\n"[..], green].concat()),
                "{red} and {}",
                String::from_utf8_lossy(green)
            );
        }
    }
}

#[test]
fn a_red_job_of_the_corpus_stays_red_when_a_green_one_of_any_host_follows() {
    let Some(logs) = shared("corpus/logs") else { return };
    let labels = labels(logs.join("labels-hosts.jsonl"));
    let with = |status: &'static str| labels.iter().filter(move |label| label["status"] == status);
    let read = |label: &serde_json::Value| std::fs::read(logs.join(label["path"].as_str().unwrap())).unwrap();
    let mut green = Vec::new();
    for (at, red) in with("failure").enumerate() {
        let is_tried =
            |(other, label): &(usize, &serde_json::Value)| label["dialect"] == red["dialect"] || (other + at) % 7 == 0;
        for (_, passed) in with("success").enumerate().filter(is_tried) {
            green.extend(
                is_green([read(red), b"\n".into(), read(passed)].concat())
                    .then(|| format!("{} {}", red["path"], passed["path"])),
            );
        }
    }
    assert!(green.is_empty(), "{}", green.join("\n"));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_failed_fixture_passes_when_cut_after_its_failure(name in prop::sample::select(fixtures_with(Status::is_failure)), share in 0.0..1.0) {
        let text = fixture(&name);
        let cut = cut_after_failure(&text, &parse(text.clone()), share);
        prop_assert!(!is_green(cut.clone()), "{}", String::from_utf8_lossy(&cut));
    }
}

const PASSED_TESTS: &str =
    "=== test session starts ===\ncollected 1 item\n\nt.py . [100%]\n\n=== 1 passed in 0.1s ===\n";

#[test]
fn a_tool_that_passed_does_not_speak_for_a_script_that_goes_on() {
    let advice = "Either name it on the command line or configure it.\n\n".repeat(4);
    for (after, status) in [
        ("", Status::Success),
        ("Coverage XML written to file coverage.xml\n", Status::Success),
        ("+ test -f dist/app.whl\n", Status::Unknown),
        ("a b differ: byte 1, line 1\n", Status::Unknown),
        ("Terminated\n", Status::Failure),
        (&format!("fatal: No configured push destination.\n{advice}"), Status::Failure),
    ] {
        assert_eq!(parse(PASSED_TESTS.to_string() + after).verdict.status, status, "{after}");
    }
}

#[test]
fn a_hosts_success_does_not_cover_what_stands_above_its_log() {
    let green =
        "Current runner version: '2.320.0'\n##[group]Run make\nmake\n##[endgroup]\nCleaning up orphan processes\n";
    assert!(is_green(format!("fix the error in the parser\n{green}").into()));
    let failed = PASSED_TESTS.replace("=== 1 passed", "FAILED t.py::test_x - KeyError: 1\n=== 1 failed");
    assert!(!is_green(format!("{failed}{green}").into()));
    assert!(!is_green(format!("a.c:3:5: error: expected ';'\n{green}").into()));
}

#[test]
fn silencing_a_failure_does_not_make_the_build_pass() {
    let error = "a.c:3:5: error: expected ';'";
    let rules = UserRules::of(UserRule::like(error), true);
    let build = open(vec![("", format!("{PASSED_TESTS}{error}\n").into())], &rules).remove(0).unwrap().build;
    assert_eq!((build.verdict.status, build.findings.len()), (Status::Unknown, 0));
}

/// The oracle is the label of the whole log.
#[test]
fn no_part_of_a_hosts_failed_log_passes() {
    let (mut tried, mut green) = (0, Vec::new());
    for (at, (name, text)) in failed_corpus_logs().into_iter().enumerate() {
        if !parse(text.clone()).formats.iter().any(|format| HOSTS.iter().any(|host| format.starts_with(host))) {
            continue;
        }
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let lengths =
            [3 + at % 40, 40 + at % 200, lines.len() * (1 + at % 9) / 10].map(|it| it.min(lines.len() - 1).min(3000));
        for length in lengths {
            for (end, part) in [("first", &lines[..length]), ("last", &lines[lines.len() - length..])] {
                tried += 1;
                green.extend(is_green(part.concat()).then(|| format!("the {end} {length} lines of {name}")));
            }
        }
    }
    assert!(green.is_empty(), "{} of {tried}:\n{}", green.len(), green.join("\n"));
}

#[test]
fn no_tools_log_passes_that_stops_within_a_line_or_after_announcing_more_work() {
    for name in fixtures_with(|it| it == Status::Success) {
        let text = fixture(&name);
        let whole = parse(text.clone());
        if whole.is_document()
            || whole.formats.iter().any(|format| HOSTS.iter().any(|host| format.starts_with(host)))
            || whole.formats.contains(&"rustwide".into())
            || !whole.verdict.inferred
        {
            continue;
        }
        let text = [text.trim_ascii_end(), b"\n"].concat();
        for more in ["Uploading the resu", "=== test session starts ===\ncollected 3 items\n"] {
            let build = parse([&text, more.as_bytes()].concat());
            assert_ne!(build.verdict.status, Status::Success, "{name} and {more}");
        }
    }
}

#[test]
fn a_verdict_that_a_gitlab_script_prints_is_another_jobs() {
    let job = |command: &str, output: &str, verdict: &str| {
        let start = "Running with gitlab-runner 17.0.0\n  on a runner\nsection_start:1770000004:step_script\r\x1b[0K\n";
        let end = if verdict.is_empty() { "" } else { "section_end:1770000064:step_script\r\x1b[0K" };
        format!("{start}$ ./prepare\nready\n$ {command}\n{output}\n{end}{verdict}\n")
    };
    let (failed, passed) = ("ERROR: Job failed: exit code 1", "Job succeeded");
    for (other, own, status) in
        [(failed, passed, Status::Success), (passed, failed, Status::Failure), (passed, "", Status::Unknown)]
    {
        for output in [other.to_string(), job("make", "made", other)] {
            let log = job("./show-other-job", &output, own);
            assert_eq!(parse(log.clone()).verdict.status, status, "{log}");
        }
    }
    let stamped =
        |log: &str| log.lines().map(|line| format!("2026-07-22T15:36:52.275139Z 01O {line}\n")).collect::<String>();
    let relays_a_pass = stamped(&job("cat other.log", &stamped(&job("make", "made", passed)), ""));
    assert_eq!(parse(relays_a_pass).verdict.status, Status::Unknown);
    let joined = [job("make", "making", ""), job("make", "broke", failed), job("make", "made", passed)].concat();
    assert_eq!(parse(joined).verdict.status, Status::Failure);
    let banner = "Running with gitlab-runner 17.0.0";
    assert_eq!(parse(job("head -1 old.log", banner, passed)).verdict.status, Status::Success);
    let went_on = parse(job("head -1 old.log", &format!("{banner}\n$ make"), failed));
    assert_eq!(went_on.steps.iter().rfind(|step| step.status.is_failure()).unwrap().name, "make");
    // Here the last line could be the other job's, so it can prove a failure but no success.
    for (own, status) in [(failed, Status::Failure), (passed, Status::Unknown)] {
        let still_running = job("./show-other-job", &job("make", "making", ""), own);
        let without_end = job("make", own, "");
        for log in [still_running, without_end] {
            assert_eq!(parse(log.clone()).verdict.status, status, "{log}");
        }
    }
}
