//! New, broken, flaky or fixed. The oracle is the truth that a seeded simulation has planted.

use std::fmt::Write;
use std::rc::Rc;

use whyred_parser::internal::{History, Options, Overview, RunReader, Runs, SeriesState, explain_now};
use whyred_parser::{Build, Novelty};

use crate::support::*;

const RUNS: usize = 50;
const FORMS: [&str; 5] = ["pytest -v", "pytest", "libtest", "go", "junit"];

/// A test's name, its error if it failed, and its milliseconds.
type Result = (String, Option<String>, u64);

/// A number from 0 to 1 that depends on `seed` alone.
fn chance(seed: impl std::fmt::Debug) -> f64 {
    let hash = blake3::hash(format!("{seed:?}").as_bytes());
    f64::from(u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]])) / 65536.0
}

fn printed(form: &str, results: &[Result]) -> String {
    let failed = || results.iter().filter_map(|(name, error, _)| Some((name, error.as_ref()?)));
    let (failures, passes) = (failed().count(), results.len() - failed().count());
    let (mut text, word) =
        (String::new(), |error: &Option<String>, words: [&'static str; 2]| words[usize::from(error.is_some())]);
    let mut say = |line: String| writeln!(text, "{line}").unwrap();
    match form {
        "libtest" => {
            say(format!("running {} tests", results.len()));
            results
                .iter()
                .for_each(|(name, error, _)| say(format!("test {name} ... {}", word(error, ["ok", "FAILED"]))));
            say(if failures > 0 { "\nfailures:\n" } else { "" }.into());
            failed().for_each(|(name, error)| {
                say(format!("---- {name} stdout ----\nthread '{name}' panicked at src/lib.rs:9:5:\n{error}\n"))
            });
            let word = if failures > 0 { "FAILED" } else { "ok" };
            say(format!(
                "test result: {word}. {passes} passed; {failures} failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.10s"
            ));
        }
        "go" => {
            for (name, error, ms) in results {
                say(format!(
                    "=== RUN   Test_{name}{}",
                    error.iter().map(|it| format!("\n    a_test.go:9: {it}")).collect::<String>()
                ));
                say(format!("--- {}: Test_{name} ({:.2}s)", word(error, ["PASS", "FAIL"]), *ms as f64 / 1000.0));
            }
            say(if failures > 0 { "FAIL\nFAIL\texample.com/shop\t1.0s" } else { "PASS\nok  \texample.com/shop\t1.0s" }
                .into());
        }
        "junit" => {
            say("<testsuite name=\"shop\">".into());
            for (name, error, ms) in results {
                let failure: String = error.iter().map(|it| format!("<failure message=\"{it}\"/>")).collect();
                say(format!(
                    "<testcase classname=\"tests.test_shop\" name=\"{name}\" time=\"{}\">{failure}</testcase>",
                    *ms as f64 / 1000.0
                ));
            }
            say("</testsuite>".into());
        }
        _ => {
            say("=== test session starts ===".into());
            let named = results.iter().filter(|_| form == "pytest -v");
            named.for_each(|(name, error, _)| {
                say(format!("tests/test_shop.py::{name} {}", word(error, ["PASSED", "FAILED"])))
            });
            say(if failures > 0 { "=== FAILURES ===" } else { "" }.into());
            failed().for_each(|(name, error)| say(format!("___ {name} ___\nE   ValueError: {error}")));
            say(if failures > 0 { "=== short test summary info ===" } else { "" }.into());
            failed().for_each(|(name, error)| say(format!("FAILED tests/test_shop.py::{name} - ValueError: {error}")));
            say(format!(
                "=== {}{passes} passed in 1.00s ===",
                if failures > 0 { format!("{failures} failed, ") } else { String::new() }
            ));
        }
    }
    text
}

/// The results of one run, unless it dies before its tests.
fn simulated(seed: usize, run: usize) -> Option<Vec<Result>> {
    let at = |name: &str| 10 + (chance((seed, name)) * 30.0) as usize;
    let noisy = |name: &str, ms: f64| (ms * (0.9 + 0.2 * chance((seed, run, name, "time")))) as u64;
    let test = |name: &str, fails: bool| {
        (name.to_string(), fails.then(|| format!("the {name} went wrong")), noisy(name, 1000.0))
    };
    let mut results = vec![
        test("regressed", run >= at("regressed")),
        test("mended", (5..at("mended")).contains(&run)),
        test(if run < at("renamed") { "old_name" } else { "new_name" }, (3..at("renamed")).contains(&run)),
        ("slowed".into(), None, noisy("slowed", if run < at("slowed") { 1000.0 } else { 3000.0 })),
    ];
    results.extend(
        [2, 5, 10, 20, 40].map(|percent| {
            test(&format!("flaky_{percent}"), chance((seed, run, percent)) * 100.0 < f64::from(percent))
        }),
    );
    results.extend((0..10).map(|number| test(&format!("steady_{number}"), false)));
    (chance((seed, run, "dies")) > 0.08 || run + 3 >= RUNS).then_some(results)
}

fn read(files: impl IntoIterator<Item = (String, String)>) -> Runs {
    let (mut runs, reader) =
        (Runs::default(), RunReader { redaction: Some(Default::default()), ..RunReader::default() });
    for (name, text) in files {
        runs.add(pollster::block_on(reader.read(file(&name, text), async || {}))).unwrap();
    }
    runs
}

fn files(seed: usize, form: &str, runs: std::ops::Range<usize>) -> Vec<(String, String)> {
    let died = || "curl: (6) Could not resolve host: packages.example.com\n".into();
    runs.map(|run| (format!("runs/run{run}.log"), simulated(seed, run).map_or_else(died, |it| printed(form, &it))))
        .collect()
}

fn judged(history: History, text: &str) -> Build {
    let options = Options { history: Some(Rc::new(history)), ..Options::default() };
    explain_now(inputs(vec![("pull.log", text.into())]).remove(0), options).unwrap().build
}

#[test]
fn the_states_are_those_that_were_planted() {
    let (mut settled, mut right) = (0, 0);
    for (seed, form) in (0..20).zip(FORMS.into_iter().cycle()) {
        let Overview { rows, slower, runs } = read(files(seed, form, 0..RUNS)).history().overview();
        let row = |name: &str| rows.iter().find(|row| row.id.ends_with(name));
        let result = |run, name: &str| simulated(seed, run)?.into_iter().find(|it| it.0 == name);
        let first =
            |name, test: fn(&Result) -> bool| (6..RUNS).find(|&run| result(run, name).is_some_and(|it| test(&it)));
        let state = |name| row(name).map(|row| (row.state, row.since));
        assert_eq!((runs.len(), rows[0].state), (RUNS, SeriesState::Broken), "{form}");
        assert_eq!(state("regressed"), Some((SeriesState::Broken, first("regressed", |it| it.1.is_some()))), "{form}");
        assert_eq!(state("mended"), Some((SeriesState::Fixed, first("mended", |it| it.1.is_none()))), "{form}");
        // Only names tell a renamed test from one that was mended.
        assert!(matches!(form, "pytest" | "go") || state("old_name").unwrap().0 == SeriesState::Unseen, "{form}");
        let expected = matches!(form, "go" | "junit").then(|| first("slowed", |it| it.2 > 2000).unwrap());
        assert_eq!(
            slower.iter().filter(|it| !it.id.ends_with("shop")).map(|it| it.since).collect::<Vec<_>>(),
            Vec::from_iter(expected),
            "{form}"
        );
        for name in [2, 5, 10, 20, 40].map(|percent| format!("flaky_{percent}")) {
            let mark = |run| result(run, &name).map_or('?', |it| if it.1.is_some() { 'X' } else { '.' });
            let marks: String = (0..RUNS).map(mark).collect();
            assert_eq!(row(&name).map(|row| &row.marks), Some(&marks).filter(|it| it.contains('X')), "{form}");
            if marks.replace('?', "").split('.').filter(|stretch| !stretch.is_empty()).count() > 1 {
                (settled, right) = (settled + 1, right + u32::from(row(&name).unwrap().state == SeriesState::Flaky));
            }
        }
    }
    assert!(right * 100 >= settled * 95, "{right} of {settled}");
}

#[test]
fn a_new_failure_is_never_called_known() {
    for (seed, form) in (0..10).zip(FORMS.into_iter().cycle()) {
        let history = read(files(seed, form, 0..RUNS)).history();
        let usual = simulated(seed, RUNS - 1).unwrap();
        let build = judged(history.clone(), &printed(form, &usual));
        assert!(build.standing.as_ref().unwrap().is_excused, "{form}: {:?}", build.standing);
        for at in 0..usual.len() {
            // A test fails for a reason that it has never had, which may be that of another test.
            let mut results = usual.clone();
            results[at].1 = Some(if at == 0 { "the till is jammed" } else { "the regressed went wrong" }.into());
            let build = judged(history.clone(), &printed(form, &results));
            assert!(
                build.news().unwrap().starts_with("1 new failure") && !build.standing.unwrap().is_excused,
                "{form} {at}"
            );
            assert_eq!(build.findings[0].novelty, Some(Novelty::New), "{form} {at}");
            assert!(build.findings[0].summary.contains(&results[at].0), "{form}: {}", build.findings[0].summary);
        }
    }
}

#[test]
fn a_known_failure_is_no_excuse_if_it_may_hide_another() {
    let failing = |error: &str| printed("pytest", &[("a".into(), Some(error.into()), 0), ("b".into(), None, 0)]);
    let is_excused = |main: &str, own: &str| {
        judged(read([("main.log".into(), main.into())]).history(), own).standing.unwrap().is_excused
    };
    let known = failing("the till is jammed");
    assert!(is_excused(&known, &known));
    assert!(!is_excused(&failing("assert 1 == 2"), &failing("assert 1 == 3")));
    assert!(!is_excused(&known, &known.replace("1 failed,", "2 failed,")));
    assert!(!is_excused(&known, &known.replace("=== 1 failed", "!!! stopping after 1 failures !!!\n=== 1 failed")));
    assert!(!is_excused(&known, known.rsplit_once("=== 1 failed").unwrap().0));
    for same in [failing("timed out"), failing("exit code 3"), "a.c:1:1: error: too few arguments\n".into()] {
        assert!(!is_excused(&same, &same), "{same}");
    }
}

#[test]
fn a_known_failure_is_no_excuse_for_the_rest_of_its_step() {
    let tests = printed("pytest", &[("a".into(), Some("the till is jammed".into()), 0), ("b".into(), None, 0)]);
    let job = |script: &str, after: &str| {
        let title = script.lines().next().unwrap();
        format!(
            "Complete job name: test\n##[group]Run {title}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{tests}{after}\
             ##[error]Process completed with exit code 1.\nCleaning up orphan processes\n"
        )
    };
    let is_excused = |main: &str, own: &str| {
        judged(read([("main.log".into(), main.into())]).history(), own).standing.unwrap().is_excused
    };
    let scripts = [
        ("pytest", true),
        ("pip install pytest\nmkdir test-results && pytest \\\n  -q\necho done", true),
        ("lint && pytest", true),
        ("pytest && lint", false),
        ("pytest\nmypy .", false),
        ("pytest unit && pytest slow", false),
        ("cmp a b || rc=1\npytest || rc=1\nexit $rc", false),
        ("set +e; sort -c a; first=$?; pytest; exit $((first + $?))", false),
        ("rc=0\npytest || rc=$?\nexit $rc", true),
    ];
    for (script, expected) in scripts {
        assert_eq!(is_excused(&job(script, ""), &job(script, "")), expected, "{script}");
    }
    let wrote = |seconds| job("./check.sh", &format!("Wrote the report in {seconds} s\n"));
    assert!(is_excused(&wrote(3), &wrote(12)));
    assert!(!is_excused(&wrote(3), &job("./check.sh", "Coverage fell below its floor\n")));
    for counted in ["Found # errors in 9 files\n", "# vulnerabilities (all high)\n", "Checked 9 files. Issues: #\n"] {
        let found = |count| job("./check.sh", &counted.replace('#', count));
        assert!(is_excused(&found("0"), &found("0").replace("9 files", "10 files")), "{counted}");
        assert!(!is_excused(&found("0"), &found("2")), "{counted}");
    }
    // A script may keep a command's exit code for its end.
    let after = |earlier: &str| job("./check.sh", "").replace("##[endgroup]\n", &format!("##[endgroup]\n{earlier}\n"));
    let usual = after("Checked the licences");
    for earlier in ["The licence of left-pad is not allowed", "cart.py must be sorted", "schema.json is out of date"] {
        assert!(!is_excused(&usual, &after(earlier)) && is_excused(&after(earlier), &after(earlier)), "{earlier}");
    }
    let passing = printed("pytest", &[("c".into(), None, 0)]);
    for (above, below) in [(passing, String::new()), (String::new(), "Compiled a file\n".repeat(6000))] {
        let with = |line: &str| after(&format!("{above}{line}\n{below}"));
        assert!(is_excused(&with(""), &with("")) && !is_excused(&with(""), &with("schema.json is out of date")));
    }
    assert!(!is_excused(&after("errors=0"), &after("errors=3")));
    for earlier in
        ["Collecting error-stack-parser", "  ✓ fails without a cart", "▶ error handling", "Compiled src/error.rs"]
    {
        assert!(is_excused(&usual, &after(earlier)), "{earlier}");
    }
}

#[test]
fn what_keeps_the_tests_from_starting_is_new_if_the_baseline_ran_them() {
    let main = printed("pytest", &[("a".into(), Some("the till is jammed".into()), 0)]);
    let build = judged(read([("main.log".into(), main)]).history(), "a.c:1:1: error: too few arguments\n");
    assert_eq!(build.findings[0].novelty, Some(Novelty::New));
}

#[test]
fn a_stored_history_goes_on_as_its_logs_would() {
    let json = |files: Vec<_>| read(files).share(&Default::default()).unwrap().json;
    for form in FORMS {
        let stored = ("history.json".to_string(), json(files(1, form, 0..30)));
        let (rolled, whole) = (read([vec![stored], files(1, form, 25..RUNS)].concat()), read(files(1, form, 0..RUNS)));
        assert_eq!(rolled.history().overview(), whole.history().overview(), "{form}");
    }
}

/// This history was made by the third release, and is never made again.
#[test]
fn the_history_of_a_release_opens() {
    let overview =
        read([("history-1.json".into(), text_of("tests/fixtures/stored/history-1.json"))]).history().overview();
    let stored: serde_json::Value = serde_json::from_str(&text_of("tests/fixtures/stored/history-1.json")).unwrap();
    let marks: Vec<&str> =
        stored["rows"].as_array().unwrap().iter().map(|row| row["marks"].as_str().unwrap()).collect();
    assert_eq!((overview.runs.len(), overview.slower.len()), (20, 1));
    assert_eq!(overview.rows.iter().map(|row| row.marks.as_str()).collect::<Vec<_>>(), marks);
}

#[test]
fn jobs_of_a_matrix_are_kept_apart_and_a_report_counts_with_its_log() {
    let results = |fails: bool| [("test_adds".to_string(), fails.then(|| "no such drive".into()), 0)];
    let run = |run| {
        [("linux.log", "pytest", false), ("windows.log", "pytest", true), ("windows.xml", "junit", true)]
            .map(|(name, form, fails)| (format!("runs/{run}/{name}"), printed(form, &results(fails))))
    };
    let overview = read((1..=4).flat_map(run)).history().overview();
    let rows: Vec<_> = overview.rows.iter().map(|row| (row.name(), row.marks.as_str(), row.sole_cause_of)).collect();
    assert_eq!(rows, [("tests/test_shop.py::test_adds in windows".to_string(), "XXXX", 4)]);
}
