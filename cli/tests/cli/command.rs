//! The command as a shell sees it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const LOG: &str = "../public/examples/github-actions.log";

fn whyred(arguments: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_whyred"));
    command
        .args(arguments)
        .env_remove("WHYRED_BASE_URL")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn report(arguments: &[&str]) -> Value {
    serde_json::from_slice(&whyred(arguments, b"").stdout).unwrap()
}

#[test]
fn it_prints_the_verdict_the_cause_and_the_tree() {
    let output = whyred(&[LOG], b"");
    for part in [
        "✗ Failed after",
        "Test failed: assert 25.4745 == 25.47 — test_discount_rounds_to_cents",
        "✓ 5 steps passed",
        "✗ Run pytest -v",
    ] {
        assert!(text(&output.stdout).contains(part), "{}", text(&output.stdout));
    }
    assert_eq!([output.status.code(), whyred(&[LOG, "--exit-status"], b"").status.code()], [Some(0), Some(1)]);
}

#[test]
fn the_report_has_its_promised_keys() {
    let (log, recipe) = (report(&[LOG, "--json"]), report(&["../public/examples/recipe.json", "--json"]));
    let has = |value: &Value, keys: &str| keys.split(' ').for_each(|key| assert!(value.get(key).is_some(), "{key}"));
    has(&log["source"], "name bytes lines blake3");
    has(&log["steps"][0], "name title parent depth status tolerated first_line last_line duration_ms logs links");
    has(&log["findings"][0], "kind blame text line column first_line last_line count step reasons");
    assert_eq!(
        [&log["schema"], &log["formats"], &log["status"], &log["notices"]],
        [&json!(1), &json!(["github", "pytest"]), &json!("failure"), &json!([])]
    );
    assert_eq!(recipe["steps"][8]["links"][1], json!({"name": "bucket", "url": "gs://example-atlas"}));
}

#[test]
fn standard_input_is_hashed_and_cannot_steer_the_terminal() {
    let hashed: Value = serde_json::from_slice(&whyred(&["-", "--json"], b"abc").stdout).unwrap();
    assert_eq!(hashed["source"]["blake3"], "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85");
    let output = whyred(&["-"], br#"[{"name": "a\u001b[2J\u009b\u0007b"}]"#);
    assert!(text(&output.stdout).contains("✓ a[2Jb"));
}

#[test]
fn what_cannot_be_read_exits_with_2_and_one_line() {
    for (arguments, message) in [
        (&["missing.log"][..], "whyred: missing.log: there is no such file\n"),
        (&["src"], "whyred: src: it is a folder; name the files in it, or use `whyred triage`\n"),
        (&["-"], "whyred: standard input: it is empty\n"),
        (&["open", "https://example.com/"], "whyred: This is no whyred link: it has no digest after \"#d=\".\n"),
        (&[LOG, "--rules", LOG], "whyred: ../public/examples/github-actions.log: it is no rules file"),
    ] {
        let output = whyred(arguments, b"");
        assert!(
            text(&output.stderr).starts_with(message) && text(&output.stderr).lines().count() == 1,
            "{}",
            text(&output.stderr)
        );
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
}

#[test]
fn a_link_opens_again_and_a_local_one_is_called_that() {
    let (local, public) = (
        whyred(&["link", LOG], b""),
        whyred(&["link", LOG, "--base", "https://example.com/w/", "--max-length", "900"], b""),
    );
    assert!(text(&local.stderr).contains("only on this machine") && public.stderr.is_empty());
    let link = text(&public.stdout).trim();
    assert!(link.starts_with("https://example.com/w/#d=1b") && link.len() <= 900);
    let (digest, full) = (report(&["open", link, "--json"]), report(&[LOG, "--json"]));
    assert_eq!([&digest["source"], &digest["findings"][0]["line"]], [&full["source"], &full["findings"][0]["line"]]);
    assert!(!printed(&[LOG, "--markdown"]).contains("127.0.0.1"));
    assert!(printed(&[LOG, "--markdown", "--base", "https://example.com/"]).contains("(<https://example.com/#d=1b"));
}

#[test]
fn own_rules_apply() {
    let report = report(&[
        "../tests/fixtures/formats/gitlab/script-fails.log",
        "--rules",
        "../tests/fixtures/stored/rules-1.json",
        "--json",
    ]);
    assert_eq!(report["findings"][0]["title"], "Schema mismatch");
}

#[test]
fn it_compares_two_runs() {
    let [green, red] = ["../tests/fixtures/runs/green.log", "../tests/fixtures/runs/red.log"];
    let shown = whyred(&[red, "--baseline", green], b"").stdout;
    assert!(text(&shown).contains("numpy 1.26.4 to 2.0.0") && text(&shown).contains("× slower"), "{}", text(&shown));
    assert_eq!(report(&[red, "--baseline", green, "--json"])["baseline"]["new_line_ranges"], json!([[24, 26]]));
    let diff = report(&["diff", green, red, "--json"]);
    assert_eq!(diff["status"], json!({"before": "success", "after": "failure"}));
    let link = whyred(&["diff", green, red, "--link"], b"").stdout;
    assert_eq!(report(&["open", text(&link), "--json"])["changes"], diff["changes"]);
    let refused = whyred(&["diff", green, "../public/examples/recipe.json"], b"");
    assert_eq!(
        text(&refused.stderr),
        "whyred: cannot compare: green.log is a log, and recipe.json is a recipe expectation\n"
    );
    assert_eq!(refused.status.code(), Some(2));
}

#[test]
fn it_is_a_difftool_for_git() {
    let checkout = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(checkout.path()).args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        String::from_utf8(git.args(arguments).output().unwrap().stdout).unwrap()
    };
    let recipe = std::fs::read_to_string("../public/examples/recipe.json").unwrap();
    let write = |text: &str| {
        ["a", "b"].map(|case| std::fs::write(checkout.path().join(format!("r.expected/{case}.json")), text).unwrap())
    };
    std::fs::create_dir(checkout.path().join("r.expected")).unwrap();
    write(&recipe);
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "First"]] {
        git(arguments);
    }
    write(&recipe.replace("--depth=1", "--depth=50"));
    let shown = git(&["difftool", "--dir-diff", "--extcmd", env!("CARGO_BIN_EXE_whyred")]);
    assert!(shown.contains("`--depth=1` became `--depth=50` in `fetch` in 2 cases"), "{shown}");
    std::fs::write(checkout.path().join("recipe.py"), "").unwrap();
    git(&["add", "recipe.py"]);
    let shown = git(&["difftool", "--cached", "--dir-diff", "--extcmd", env!("CARGO_BIN_EXE_whyred")]);
    assert!(shown.starts_with("No difference") && shown.contains("1 other file skipped"), "{shown}");
}

/// Runs `script` in a shell in which `whyred` is the command, and gives its exit status and its output.
fn shell(script: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.log"), "a.c:1:1: error: rejected zq8Kd02mVx for postgres\n").unwrap();
    let script = format!("whyred() {{ '{}' \"$@\"; }}; {script}", env!("CARGO_BIN_EXE_whyred"));
    let output =
        Command::new("bash").current_dir(folder.path()).args(["-o", "pipefail", "-c", &script]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_reader_that_has_left_is_no_fault() {
    assert_eq!(shell("{ sleep 0.2; whyred a.log --markdown; } 2>&1 | true").0, Some(0));
}

#[test]
fn there_may_be_more_files_than_can_be_open() {
    let (status, out) = shell("for n in $(seq 300); do cp a.log $n.txt; done; ulimit -n 64; whyred *.txt");
    assert_eq!((status, out.matches("Compile error").count() + out.matches("(compile error)").count()), (Some(0), 300));
}

#[test]
fn the_values_of_secret_variables_are_redacted() {
    let (_, out) = shell("DEPLOY_TOKEN=zq8Kd02mVx DB_PASSWORD=postgres whyred a.log --markdown");
    assert!(out.contains("rejected [redacted] for postgres") && !out.contains("zq8K"), "{out}");
}

const MANY_TESTS: &str = "../public/examples/many-tests.log";
const NIGHTLY: &str = "../public/examples/nightly.zip";

fn printed(arguments: &[&str]) -> String {
    text(&whyred(arguments, b"").stdout).into()
}

#[test]
fn it_groups_tests_and_goes_deeper_when_asked() {
    let folded = printed(&[MANY_TESTS]);
    assert!(
        folded.contains("30 tests failed, 4 causes\n  18 with KeyError: 'currency' at shop/cart.py:12\n"),
        "{folded}"
    );
    assert_eq!(folded.matches("also:").count(), 3, "{folded}");
    assert!(!printed(&[MANY_TESTS]).contains("Only the best"));
    assert!(printed(&[MANY_TESTS, "--all"]).contains("    tests/test_cart.py::test_total[17] (line 152)"));
    assert!(printed(&[MANY_TESTS, "--finding", "1"]).ends_with("16 │ E   KeyError: 'currency'\n"));
    assert!(printed(&[MANY_TESTS, "--step", "test_cents"]).contains("0.30000000000000004"));
    assert!(printed(&[MANY_TESTS, "--brief", "--max-bytes", "600"]).len() <= 600);
    for (flag, value, why) in
        [("--finding", "99", "there is no finding 99"), ("--step", "deploy", "no step has \"deploy\"")]
    {
        let output = whyred(&[MANY_TESTS, flag, value], b"");
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(why), "{output:?}");
    }
}

#[test]
fn triage_groups_an_archive_and_holds_it_against_an_earlier_day() {
    let triage = report(&["triage", NIGHTLY, "--json"]);
    assert_eq!((&triage["causes"][0]["logs"], &triage["causes"][0]["blame"]), (&json!([3, 4, 5]), &json!("infra")));
    assert_eq!((triage["logs"].as_array().unwrap().len(), &triage["skipped"]), (8, &json!(1)));
    let folder = tempfile::tempdir().unwrap();
    let earlier = folder.path().join("monday.json");
    std::fs::write(&earlier, printed(&["triage", MANY_TESTS, "../tests/fixtures/formats/make", "--json"])).unwrap();
    let markdown = printed(&["triage", NIGHTLY, "--since", earlier.to_str().unwrap(), "--markdown"]);
    assert!(markdown.starts_with("**8 logs: 7 failed, 4 causes, 3 new, 4 unseen, 1 passed**"), "{markdown}");
}

#[test]
fn triage_reads_a_packed_tar_and_its_markdown_has_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.log"), "API_TOKEN=hunter22x\na.c:1:1: error: hunter22x is not declared\n")
        .unwrap();
    assert!(Command::new("tar").args(["czf", "logs.tgz", "a.log"]).current_dir(&folder).status().unwrap().success());
    let markdown = printed(&["triage", folder.path().join("logs.tgz").to_str().unwrap(), "--markdown"]);
    assert!(markdown.contains("[redacted] is not declared") && markdown.contains("`a.log`"), "{markdown}");
}

#[test]
fn it_reads_the_rules_of_the_repository_and_says_so() {
    let root = tempfile::tempdir().unwrap();
    let inner = root.path().join("src");
    for folder in [&inner, &root.path().join(".git")] {
        std::fs::create_dir(folder).unwrap();
    }
    let rules =
        json!({"whyred_rules": 1, "rules": [{"name": "Werewolves", "pattern": "moon is full", "advice": "Wait."}]});
    std::fs::write(root.path().join("whyred.rules.json"), rules.to_string()).unwrap();
    std::fs::write(inner.join("a.log"), "the moon is full\nmake: *** [all] Error 1\n").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_whyred")).arg("a.log").current_dir(inner).output().unwrap();
    for part in ["Werewolves: the moon is full", "try: Wait.", "The rules in whyred.rules.json were used."] {
        assert!(text(&output.stdout).contains(part), "{output:?}");
    }
}

#[test]
fn it_reads_bzip2() {
    let mut packed = Vec::new();
    let log = std::fs::read(LOG).unwrap();
    std::io::copy(&mut bzip2::read::BzEncoder::new(&log[..], bzip2::Compression::fast()), &mut packed).unwrap();
    assert!(text(&whyred(&["-"], &packed).stdout).contains("Test failed: assert 25.4745 == 25.47"));
}

#[test]
fn a_recipe_has_a_script_and_a_log_has_none() {
    assert!(printed(&["../public/examples/recipe.json", "--script"]).contains("--depth=1"));
    assert!(text(&whyred(&[LOG, "--script"], b"").stderr).contains("only a recipe's expectation has a script"));
}

#[test]
fn a_secret_that_one_log_names_is_redacted_in_the_others() {
    let green = "printf 'Started by timer\\nAPI_TOKEN=zq8Kd02mVx\\nFinished: SUCCESS\\n' >b.log";
    let no_log = "echo API_TOKEN=zq8Kd02mVx >env.txt";
    for (prepare, arguments) in [
        (green, "triage . --markdown"),
        (no_log, "triage . --markdown"),
        (green, "a.log b.log --markdown"),
        (green, "a.log b.log --brief"),
        (green, "a.log --baseline b.log --brief"),
    ] {
        let (status, output) = shell(&format!("{prepare}; whyred {arguments}"));
        assert!(status == Some(0) && output.contains("rejected [redacted]") && !output.contains("zq8K"), "{output}");
    }
}

#[test]
fn a_bad_address_of_the_page_never_keeps_a_command_from_running() {
    for base in ["", "example.com/whyred"] {
        assert_eq!(shell(&format!("WHYRED_BASE_URL={base} whyred run -- echo hi 2>&1")), (Some(0), "hi\n".into()));
    }
    let (status, output) = shell("WHYRED_BASE_URL=example.com whyred a.log --markdown 2>&1");
    assert!(status == Some(2) && output.contains("WHYRED_BASE_URL"), "{output}");
}

#[test]
fn the_page_is_never_written_over_its_log() {
    let (_, output) = shell("whyred a.log --html ./a.log 2>&1; cat a.log");
    assert!(output.contains("would overwrite a.log") && output.ends_with("for postgres\n"), "{output}");
}

#[test]
fn a_run_tells_of_the_signal_that_ended_it_and_of_its_silent_time() {
    let (_, output) = shell("whyred run -- sh -c 'printf testing; sleep 1; kill -SEGV $$' 2>&1");
    let verdict = output.lines().find(|line| line.contains("exit code 139")).unwrap_or_default();
    assert!(verdict.contains(" after ") && !verdict.contains(" ms"), "{output}");
    assert!(output.contains("> 2 │ Segmentation fault"), "{output}");
}
