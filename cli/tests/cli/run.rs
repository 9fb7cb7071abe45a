//! `whyred run`, the action that wraps it, and the commands that the manual shows.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Output;

use crate::support::{FAILS, Job, ROOT, text};

/// What we have added after the failing script's own line.
fn explanation(output: &Output) -> &str {
    text(&output.stderr).split_once('\n').unwrap().1
}

#[test]
fn on_success_it_passes_each_stream_on_and_adds_nothing() {
    let job = Job::new();
    let output = job.shell(
        r#"echo in | whyred run --log kept.log -- sh -c 'cat; printf "\377a\r"; echo "a.c:1:1: error: x" >&2'"#,
        &[],
    );
    assert_eq!(
        (output.status.code(), &output.stdout[..], text(&output.stderr)),
        (Some(0), &b"in\n\xffa\r"[..], "a.c:1:1: error: x\n")
    );
    let kept = String::from_utf8_lossy(&fs::read(job.0.path().join("kept.log")).unwrap()).into_owned();
    assert!(kept.lines().count() == 5 && kept.lines().all(|line| &line[23..25] == "Z "), "{kept}");
}

#[test]
fn the_exit_code_decides_the_verdict() {
    let job = Job::new();
    let quiet = job.shell("whyred run -- sh -c 'echo the moon is full; exit 3'", &[]);
    assert_eq!((quiet.status.code(), text(&quiet.stdout)), (Some(3), "the moon is full\n"));
    assert!(text(&quiet.stderr).contains("✗ Failed") && text(&quiet.stderr).contains("the moon is full"), "{quiet:?}");
    let passed = job.shell("echo 'a.c:1:1: error: x' | whyred - --exit-code 0 --exit-status", &[]);
    assert!(passed.status.success() && !text(&passed.stdout).contains("error"), "{passed:?}");
}

#[test]
fn a_fault_of_ours_changes_neither_the_output_nor_the_result() {
    let output = Job::new().shell("whyred run --log no/such/folder -- sh -c 'echo out; exit 4'", &[]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(4), "out\n"));
    assert!(text(&output.stderr).contains("the log could not be kept"));
    assert_eq!(Job::new().shell("whyred run -- no-such-program", &[]).status.code(), Some(127));
}

#[test]
fn signals_go_both_ways() {
    let job = Job::new();
    assert_eq!(job.shell("exec whyred run -- sh -c 'kill -TERM $$'", &[]).status.signal(), Some(15));
    let script = "trap 'echo cleaned; exit 9' INT; kill -INT $PPID; for _ in $(seq 600); do sleep 0.1; done";
    let output = job.shell(r#"exec whyred run -- sh -c "$SCRIPT""#, &[("SCRIPT", script)]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(9), "cleaned\n"));
}

#[test]
fn neither_a_reader_that_leaves_nor_a_daemon_holds_it_up() {
    let job = Job::new();
    assert_eq!(text(&job.shell("whyred run -- yes 2>/dev/null | head -1", &[]).stdout), "y\n");
    let output = job.shell("whyred run -- sh -c '(trap : PIPE; while sleep 0.1; do echo tick >&2; done) & echo $! >pid'; kill $(cat pid) && echo was alive", &[]);
    assert_eq!(text(&output.stdout), "was alive\n");
}

#[test]
fn the_action_writes_a_summary_and_annotations_without_secrets_or_commands() {
    let job = Job::new();
    let runner = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_SERVER_URL", "https://github.com"),
        ("GITHUB_REPOSITORY", "acme/shop"),
        ("GITHUB_SHA", "3f9a1c7e5b2d4a6c8e0f1a3b5c7d9e2f4a6b8c0d"),
        ("GITHUB_RUN_ID", "41"),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
        ("INPUT_RUN", FAILS),
        ("INPUT_BASE", "https://example.com/whyred/"),
    ];
    let output = job.shell(r#""$ROOT/script/action""#, &runner);
    let (said, summary) = (explanation(&output), job.file("summary.md"));
    assert_eq!(output.status.code(), Some(3));
    let (commands, others): (Vec<&str>, Vec<&str>) = said.lines().partition(|line| line.starts_with("::"));
    assert!(
        matches!(commands[..], [only] if only.starts_with("::error file=src/a.c,line=3,title=Compile error::")),
        "{said}"
    );
    assert!(
        !others.concat().contains("##[") && !said.contains("hunter22x") && !summary.contains("hunter22x"),
        "{said}"
    );
    for part in ["/blob/3f9a1c7e5b2d4a6c8e0f1a3b5c7d9e2f4a6b8c0d/src/a.c#L3", "https://example.com/whyred/#d=1b"] {
        assert!(summary.contains(part), "{summary}");
    }
}

#[test]
fn gitlab_gets_an_open_section_and_buildkite_an_annotation() {
    let (job, script) = (Job::new(), r#"whyred run -- sh -c "$FAILS""#);
    let output = job.shell(script, &[("GITLAB_CI", "true"), ("CI_JOB_URL", "https://example.com/a/-/jobs/7")]);
    for part in [":whyred\r\x1b[0KWhy it failed\n", "https://example.com/a/-/jobs/7", "[redacted]", "section_end:"] {
        assert!(explanation(&output).contains(part), "{output:?}");
    }
    let agent = job.0.path().join("buildkite-agent");
    fs::write(&agent, "#!/bin/sh\n{ echo \"$@\"; cat; } >annotation\n").unwrap();
    fs::set_permissions(&agent, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(job.shell(script, &[("BUILDKITE", "true")]).status.code(), Some(3));
    let annotation = job.file("annotation");
    assert!(
        annotation.starts_with("annotate --style error") && annotation.contains("**Compile error**"),
        "{annotation}"
    );
    assert!(!annotation.contains("127.0.0.1") && annotation.contains("WHYRED_BASE_URL"), "{annotation}");
}

#[test]
fn it_prints_completions_and_a_man_page() {
    let output = Job::new().shell("whyred completions bash | bash -n && whyred completions zsh && whyred man", &[]);
    assert!(
        output.status.success()
            && text(&output.stdout).contains("#compdef whyred")
            && text(&output.stdout).contains(".TH whyred")
    );
}

/// The browser's tests cover `--html` and `--open`, which need the built page.
#[test]
fn every_command_that_the_manual_shows_works() {
    let job = Job::new();
    let files = r#"cd "$ROOT"; to=$OLDPWD; mkdir "$to"/{old,new,logs,monday,tuesday}
        for name in build.log red.log logs/a.log monday/a.log tuesday/a.log; do cp public/examples/github-actions.log "$to/$name"; done
        for name in recipe.json before.json after.json old/a.json new/a.json; do cp public/examples/recipe.json "$to/$name"; done
        cp tests/fixtures/runs/green.log "$to"; cp public/examples/nightly.zip "$to/logs.zip"
        printf '#!/bin/sh\necho "BUILD SUCCESSFUL in 1s"\n' >"$to/make"; chmod +x "$to/make"
        cd "$to"; python3 -m zipfile -e "$ROOT/public/examples/runs.zip" .; whyred history runs --json >old.json
        commit() { git add recipes; git -c user.name=a -c user.email=a@example.com commit -qm "$1"; }
        git init -qb main; mkdir -p recipes/a.expected; cp recipe.json recipes/a.expected; commit one
        git checkout -qb change; sed -i s/fetch/pull/ recipes/a.expected/*; commit two"#;
    assert!(job.shell(files, &[]).status.success());
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let manual: String = pages.map(|path| fs::read_to_string(path).unwrap()).collect();
    let blocks = manual.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    // These need the built page or a mock of GitHub, and are tried where those are.
    let elsewhere = ["--html", "--open", "whyred pr", "--github"];
    let is_tried = |line: &&str| line.starts_with("whyred ") && !elsewhere.iter().any(|words| line.contains(words));
    let commands: Vec<&str> = blocks.flat_map(str::lines).filter(is_tried).collect();
    assert!(commands.len() > 20, "{commands:?}");
    for command in commands {
        let output = job.shell(command, &[]);
        assert!(output.status.success(), "{command}: {output:?}");
    }
}

#[test]
fn every_failure_gets_a_summary_and_no_secret_of_the_command_line() {
    let commands = [
        ("false", "false printed nothing"),
        ("no-such-program", "command not found"),
        ("sh -c 'head -c 3000 /bin/sh; echo; echo a.c:1:1: error: too late; exit 1'", "too late"),
        ("sh -c 'echo error: $1 was refused; exit 1' --password hunter22x", "[redacted] was refused"),
    ];
    for (command, said) in commands {
        let job = Job::new();
        job.shell(
            &format!("whyred run -- {command}"),
            &[("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", "summary.md")],
        );
        let summary = job.file("summary.md");
        assert!(
            summary.starts_with("**Failed**") && summary.contains(said) && !summary.contains("hunter22x"),
            "{summary}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_is_no_success() {
    let output = Job::new().shell("whyred run -- echo lost >/dev/full", &[]);
    assert!(output.status.code() == Some(1) && text(&output.stderr).contains("could not be written"), "{output:?}");
}

#[test]
fn a_kept_log_reopens_with_its_exit_code_and_its_commit() {
    let script = r#"git init -q && git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty && git rev-parse HEAD
        whyred run --log kept.log -- sh -c 'echo "BUILD SUCCESSFUL in 1s"; exit 3' >/dev/null 2>&1; whyred kept.log --json"#;
    let output = Job::new().shell(script, &[]);
    let (sha, report) = text(&output.stdout).split_once('\n').unwrap();
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    assert_eq!([&report["status"], &report["word"], &report["commit"]["sha"]], ["failure", "exit code 3", sha]);
}

#[test]
fn what_ended_the_command_is_named_and_no_fault_of_ours_is() {
    let error = "sh -c 'seq 3000000; echo a.c:1:1: error: too late; exit 1'";
    for (script, said, unsaid) in [
        ("whyred run -- sh -c 'echo working; kill -KILL $$'".into(), "SIGKILL", "Out of memory"),
        ("whyred run -- timeout 0.2 sh -c 'echo working; exec sleep 9'".into(), "of silence", "Out of memory"),
        (format!("TMPDIR=/no/such whyred run -- {error}"), "too late", "No such file"),
        (format!("ulimit -f 8; whyred run --log kept.log -- {error}"), "too late", "File size limit"),
        (format!("whyred run --log /dev/full -- {error}"), "too late", "Disk full"),
    ] {
        let output = Job::new().shell(&format!("({script}) | tail -1"), &[]);
        assert!(text(&output.stderr).contains(said) && !text(&output.stderr).contains(unsaid), "{script}: {output:?}");
    }
}

#[test]
fn an_annotation_names_its_file_from_the_root_of_the_checkout() {
    let script = r#"export GITHUB_WORKSPACE=$PWD; mkdir web; cd web
        whyred run -- sh -c 'echo src/a.c:3:5: error: one; echo ../lib/b.c:4:5: error: two; exit 1'"#;
    let output = Job::new().shell(script, &[("GITHUB_ACTIONS", "true")]);
    for place in ["::error file=web/src/a.c,line=3,", "::error file=lib/b.c,line=4,"] {
        assert!(text(&output.stderr).contains(place), "{output:?}");
    }
}

#[test]
fn the_actions_script_does_not_find_itself_among_the_processes() {
    let script = "if grep -qs 'no-such-serve[r]' /proc/[0-9]*/cmdline; then exit 1; fi # no-such-server";
    let output = Job::new().shell(r#""$ROOT/script/action""#, &[("INPUT_RUN", script), ("RUNNER_TEMP", ".")]);
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    for command in [
        "whyred --html *.log",
        "whyred a.log --html a.log",
        "ln a.log same.html; whyred a.log --html same.html",
        "ln -s a.log same.html; whyred - --html same.html <a.log",
        "whyred b.log --baseline a.log --html ./a.log",
        "ln rules.json same.html; whyred a.log --rules rules.json --html same.html",
        "whyred run --log build.sh ./build.sh",
        "whyred run --log build.sh sh build.sh",
        "whyred run --log build.sh build.sh",
        "whyred run --log a.log cat <a.log",
        "whyred run --log a.log -- grep --file=a.log b.log",
        "whyred run --log *.log",
        "whyred run --log build.sh true",
        "whyred run --log rules.json --rules rules.json true",
        "whyred run --log new.html --html ./new.html false",
    ] {
        let job = Job::new();
        let files = [
            ("a.log", "one\n"),
            ("b.log", "two\n"),
            ("build.sh", "echo ran\n"),
            ("rules.json", r#"{"whyred_rules": 1}"#),
        ];
        for (name, content) in files {
            fs::write(job.0.path().join(name), content).unwrap();
        }
        let output = job.shell(&format!("chmod +x build.sh; {command}"), &[]);
        assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{command}: {output:?}");
        assert!(files.iter().all(|(name, content)| job.file(name) == *content), "{command}");
    }
}

#[test]
fn no_form_of_plain_text_holds_a_command_for_a_ci() {
    let log = "a.c:1:1: error: ##[error]one ##vso[task.complete]\n  ::stop-commands::two\n";
    for form in ["a.log", "a.log --all", "a.log --finding 1", "a.log --brief", "a.log --markdown", "triage a.log"] {
        let output = Job::new().shell(&format!(r#"printf %s "$LOG" >a.log; whyred {form}"#), &[("LOG", log)]);
        let said = text(&output.stdout);
        assert!(said.contains("[error]one") && !said.contains("##[") && !said.contains("##vso["), "{said}");
        assert!(!said.lines().any(|line| line.trim_start().starts_with("::")), "{said}");
    }
}

#[test]
fn a_kept_log_is_replaced_and_ignored_signals_stay_ignored() {
    let script = "whyred run --log kept true; whyred run --log kept echo again; \
        (trap '' CHLD; whyred run true) && (trap '' HUP; whyred run sh -c 'kill -HUP $PPID; seq 3; sleep 0.2; exit 2')";
    let output = Job::new().shell(script, &[]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), "again\n1\n2\n3\n"));
    assert!(!text(&output.stderr).contains("SIGHUP") && !text(&output.stderr).contains("whyred-run"), "{output:?}");
}

#[test]
fn a_secret_is_known_from_earlier_logs_and_from_output_that_was_dropped() {
    let (names, prints) = ("echo DB_PASSWORD=tiger-$1-river", "echo a.c:1:1: error: login failed for tiger-$1-river");
    let job = Job::new();
    fs::write(job.0.path().join("build.sh"), format!("{names}; seq 600000; {prints}; exit 1")).unwrap();
    let triage = format!(
        "set lamp; mkdir old new; {names} >old/a.log; {prints} >old/b.log; echo b.c:1:1: error: bad >new/a.log; \
        whyred triage new --since old --json"
    );
    for script in [&triage, "TMPDIR=/missing GITHUB_ACTIONS=true whyred run sh build.sh lamp 2>&1 | grep ^::error"] {
        assert!(text(&job.shell(script, &[]).stdout).contains("login failed for [redacted]"), "{script}");
    }
}

#[test]
fn only_a_failure_that_the_history_knows_is_forgiven() {
    let script = "whyred history $ROOT/public/examples/runs.zip --json >old.json; python3 -m zipfile -e $ROOT/public/examples/runs.zip .; \
        sed s/25.4745/30.0/ runs/run19.log >other.log; \
        for log in runs/run19.log other.log; do whyred $log --baseline old.json --fail-on-new | sed -n 2p; echo ${PIPESTATUS[0]}; \
        for code in 1 3; do whyred run --baseline runs --fail-on-new -- sh -c \"grep -v whyred-run $log | cut -c26-; exit $code\" >/dev/null 2>&1; echo $?; done; done; \
        whyred open $(whyred link other.log --baseline old.json 2>/dev/null) | grep -c '1 new failure'";
    let expected = "  1 also fails on main; 1 is known to be flaky\n0\n0\n3\n  1 new failure; 1 is known to be flaky\n1\n1\n3\n1\n";
    assert_eq!(text(&Job::new().shell(script, &[]).stdout), expected);
}

#[test]
fn no_failure_is_forgiven_by_another_job_or_with_fewer_tests() {
    let script = r#"log() { echo "2026-01-01T00:00:00.0000000Z Complete job name: $1"; for line in '##[group]Run pytest' '##[endgroup]' \
            '=== test session starts ===' '=== short test summary info ===' 'FAILED a.py::test_a - KeyError: currency' \
            "=== 1 failed, $2 passed in 1.00s ===" '##[error]Process completed with exit code 1.' 'Cleaning up orphan processes'
            do echo "2026-01-01T00:00:01.0000000Z $line"; done; }
        log linux 99 >main.log
        for run in 'linux 99' 'windows 99' 'linux 95'; do log $run >pr.log; whyred pr.log --baseline main.log --fail-on-new >/dev/null; echo $?; done"#;
    assert_eq!(text(&Job::new().shell(script, &[]).stdout), "0\n1\n1\n");
}

#[test]
fn what_only_resembles_a_known_failure_is_not_forgiven() {
    let pytest = |lines: &str| {
        format!(
            "=== test session starts ===\n=== FAILURES ===\n___ test_a ___\n\n{lines}\n\na.py:3: AssertionError\n\
            === short test summary info ===\nFAILED a.py::test_a\n=== 1 failed, 9 passed in 1.00s ===\n"
        )
    };
    let bare = pytest(">   assert paid\nE   assert False");
    let differing =
        |items: &str| pytest(&format!("E   AssertionError: assert {{'a': 1, ...}} == {{'a': 1, ...}}\n{items}"));
    let chained = |root: &str| pytest(&format!("E   {root}\n\nE   RuntimeError: boot failed"));
    let go = |end: &str| format!("--- FAIL: TestTax (0.00s)\n    a_test.go:4: tax wrong\n{end}FAIL\ta\t0.006s\nFAIL\n");
    for (main, other) in [
        (bare.clone(), bare.clone() + "m.c:1:1: error: too few arguments\n"),
        (bare.clone(), bare.replace("paid", "sent")),
        (differing("E     {'d': 4} != {'d': 5}"), differing("E     {'d': 4} != {'d': 5}\nE     {'e': 0} != {'e': 5}")),
        (chained("ConnectionError: refused"), chained("NameError: name 'x' is not defined")),
        (go("FAIL\n"), go("")),
    ] {
        let script = r#"printf %s "$MAIN" >main.log; printf %s "$OTHER" >other.log
            for log in main.log other.log; do whyred $log --baseline main.log --fail-on-new >/dev/null; echo $?; done"#;
        assert_eq!(text(&Job::new().shell(script, &[("MAIN", &main), ("OTHER", &other)]).stdout), "0\n1\n", "{other}");
    }
}
