//! What an assistant, a Bazel user and a reviewer of recipes ask.

use crate::support::{Job, text};

fn printed(script: &str) -> String {
    let output = Job::new().shell(&format!("export HOME=$PWD; {script}"), &[]);
    text(&output.stdout).to_string() + text(&output.stderr)
}

const BUILD: &str =
    "echo 'echo DB_PASSWORD=tiger-lamp-river; seq 3000; echo a.c:1:1: error: no tiger-lamp-river; exit $1' >build.sh";

#[test]
fn a_quiet_run_gives_one_line_or_the_brief_and_keeps_a_log_to_ask() {
    let passed = printed(&format!("{BUILD}; whyred run --quiet --brief sh build.sh 0; stat -c %a .cache/whyred/logs"));
    assert!(
        passed.starts_with("Passed in ") && passed.ends_with(".log.gz\n700\n") && passed.lines().count() == 2,
        "{passed}"
    );
    let script = "whyred run --quiet --brief sh build.sh 3 >brief; echo $?; cat brief; zcat .cache/whyred/logs/*; \
        eval \"$(sed -n 's/^See: //; s/, or .*//p' brief)\"";
    let failed = printed(&format!("{BUILD}; {script}"));
    assert!(failed.starts_with("3\nFailed") && failed.contains("Failed command: sh build.sh 3\n"), "{failed}");
    assert!(failed.contains("\n2999| 2998\n") && !failed.contains("tiger"), "{failed}");
}

#[test]
fn lines_and_matches_are_those_of_grep_within_the_budget() {
    let script = "seq 3000 >a.log; diff <(whyred a.log --grep '^2.5$' -C 2) <(grep -nE -C 2 --no-group-separator '^2.5$' a.log | sed 's/[:-]/| /'); \
        whyred a.log --lines 7-8; whyred a.log --lines 1-3000 --max-bytes 300 >cut; wc -c <cut; tail -1 cut; whyred a.log --lines 9-2";
    let said = printed(script);
    let lines: Vec<&str> = said.lines().collect();
    assert!(lines[..2] == ["7| 7", "8| 8"] && lines[2].trim().parse::<u32>().unwrap() <= 300, "{said}");
    assert!(
        lines[3].ends_with("-3000") && lines[3].contains("whyred a.log --lines") && said.contains("as in 120-180"),
        "{said}"
    );
    let step = printed("whyred $ROOT/public/examples/github-actions.log --step 'Run pytest' --brief --max-bytes 600");
    assert!(step.contains("exit code 1") && step.contains("Left out") && step.len() <= 600, "{step}");
}

#[test]
fn an_error_that_the_passing_run_has_too_is_no_new_failure() {
    let said = printed("cd $ROOT/tests/fixtures/runs; whyred red.log --baseline green.log");
    assert!(said.contains("\n  1 new failure\n") && said.contains("the optional plugin"), "{said}");
}

#[test]
fn bazels_test_logs_give_the_reasons() {
    let setting = "cp -R $ROOT/tests/fixtures/bazel/* .; mv bazel-testlogs testlogs; sed -i.old \"s|/home/ci/[^ ]*/testlogs|$PWD/testlogs|\" console.log";
    for ask in [
        "whyred console.log testlogs",
        "whyred events.json testlogs",
        "whyred run --quiet -- sh -c 'cat console.log; exit 3'",
    ] {
        let said = printed(&format!("{setting}; {ask}"));
        let has_reasons = said.contains("the area is 12, not 13") && said.contains("the mesh has a hole");
        assert!(
            has_reasons && said.contains("2 tests failed, 2 causes, 1 flaky") && !said.contains("is expected"),
            "{said}"
        );
    }
    let alone = printed(&format!("{setting}; whyred console.log"));
    assert!(alone.contains("try: Bazel keeps the output in the test.log") && !alone.contains("not 13"), "{alone}");
    let shared =
        printed(&format!("{setting}; whyred events.json testlogs --brief; whyred events.json testlogs --lines 1-99"));
    assert!(shared.contains("with [redacted]") && !shared.contains("tiger"), "{shared}");
    let linked = "echo error: private >own; ln -sf $PWD/own testlogs/geo/area_test/test.log; whyred run -- sh -c 'cat console.log; exit 3'";
    assert!(!printed(&format!("{setting}; {linked}")).contains("private"));
}

#[test]
fn a_bazel_tests_reason_is_found_in_a_long_log_or_its_report_and_can_be_asked_for() {
    let setting = "cp -R $ROOT/tests/fixtures/bazel/* .; mv bazel-testlogs testlogs; sed -i.old \"s|/home/ci/[^ ]*/testlogs|$PWD/testlogs|\" console.log; \
        (echo DB_PASSWORD=otter-vase-field; seq 400000; echo error: no login with otter-vase-field) >testlogs/geo/mesh_test/shard_2_of_2/test.log; \
        echo starting >testlogs/geo/area_test/test.log; \
        echo '<testsuite><testcase name=\"square\"><failure message=\"expected 13 but was 12\"/></testcase></testsuite>' >testlogs/geo/area_test/test.xml";
    let asking = "whyred run --quiet --brief --log own.log -- sh -c 'cat console.log; exit 3' >brief; cat brief; \
        kept=$(sed -n 's/^The log is kept in //p' brief); whyred $kept --grep 'no login'; whyred $kept --step area_test --brief";
    let said = printed(&format!("{setting}; {asking}"));
    assert!(said.contains("error: no login with [redacted] — //geo:mesh_test") && !said.contains("otter"), "{said}");
    assert!(said.contains("square failed: expected 13 but was 12 — //geo:area_test"), "{said}");
    assert!(said.ends_with("| square failed: expected 13 but was 12\n"), "{said}");
}

#[test]
fn two_revisions_differ_in_the_files_that_git_names() {
    let setting = r#"git init -qb main; git config user.name a; git config user.email a@example.com; mkdir a.expected b.expected
        case_of() { echo "[{\"name\": \"$2\", \"cmd\": [\"$2\", \"$3\"]}, {\"name\": \"\$result\"}]" >$1.json; }
        case_of a.expected/kept make 1; case_of a.expected/changed make 2; case_of b.expected/gone lint 3; git add .; git commit -qm one
        git checkout -qb change; case_of a.expected/changed make 4; case_of b.expected/added pack 5; rm b.expected/gone.json; git add .; git commit -qm two
        git checkout -q main; case_of a.expected/later make 6; git add .; git commit -qm three"#;
    for range in ["main..change", "main...change", "main..change b.expected"] {
        let names = r"grep -o '[ab].expected/[a-z]*.json' | sort -u";
        let script = format!(
            "{setting}\nwhyred diff {range} --json | {names} >ours; git diff --name-status {range} | {names} | diff - ours; wc -l <ours"
        );
        assert!(printed(&script).trim().parse::<u32>().is_ok_and(|count| count > 1), "{range}: {}", printed(&script));
    }
    assert!(printed(&format!("{setting}\nwhyred diff main..--output=x; ls")).ends_with("--output=x is no revision\n"));
    assert!(printed(&format!("{setting}\nwhyred diff main..change typo")).ends_with("typo is in neither revision\n"));
    assert!(printed(&format!("{setting}\ngit diff main change | whyred -")).contains("This is a patch"));
}
