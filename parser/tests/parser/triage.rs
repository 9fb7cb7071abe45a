//! Fingerprints, and many logs grouped by them.

use std::collections::{BTreeMap, BTreeSet};

use whyred_parser::internal::{Redaction, RowIndex, Secrets, Sightings, State, Triage, UserRules, builds_in};

use crate::support::*;

fn fingerprint(log: &str) -> String {
    parse(log).findings.remove(0).fingerprint
}

fn minitest(names: &[&str]) -> String {
    let failure =
        |name: &&str| format!("Failure:\nCartTest#{name} [test/cart_test.rb:4]:\nExpected false to be truthy.\n\n");
    format!(
        "{}9 runs, 9 assertions, {} failures, 0 errors, 0 skips\n",
        names.iter().map(failure).collect::<String>(),
        names.len()
    )
}

#[test]
fn a_fingerprint_ignores_what_changes_from_run_to_run() {
    let log = |folder: &str, line: u32, id: &str| {
        format!("/tmp/{folder}/src/a.c:{line}:5: error: no member in {id} after {line} ms\n")
    };
    assert_eq!(fingerprint(&log("tmp8x3kq1", 3, "9f3c2a71d0")), fingerprint(&log("tmpa0zz47", 41, "0b77e1c94a")));
    assert_eq!(
        fingerprint(&minitest(&["test_adds", "test_pays"])),
        fingerprint(&minitest(&["test_pays", "test_adds"]))
    );
}

#[test]
fn bare_words_do_not_join_two_tests() {
    assert_ne!(fingerprint(&minitest(&["test_adds"])), fingerprint(&minitest(&["test_pays"])));
}

#[test]
fn two_red_runs_say_which_tests_are_the_same() {
    let lead = |before: &[&str], after: &[&str]| {
        against(minitest(before).into(), minitest(after).into()).1.comparison.news.cause.unwrap()
    };
    assert!(lead(&["test_a", "test_b"], &["test_b", "test_a"]).starts_with("In both, the same 2 tests failed"));
    assert!(lead(&["test_a", "test_b"], &["test_b", "test_c"]).contains("1 new, 1 still failing, 1 no longer named"));
}

fn sightings(logs: impl IntoIterator<Item = (String, String)>) -> Sightings {
    let mut all = Sightings::to_share(UserRules::default(), Redaction::default(), Secrets::default());
    for input in logs.into_iter().flat_map(|(name, text)| builds_in(file(&name, text))) {
        pollster::block_on(all.add(input, async || {})).build.unwrap();
    }
    all
}

fn failing_with(errors: &[&str]) -> Sightings {
    sightings(errors.iter().map(|error| ("a.log".into(), format!("a.c:1:1: error: {error}\n"))))
}

#[test]
fn the_json_lacks_a_secret_that_only_another_log_names() {
    let shared = failing_with(&["cannot use sunshine", "DB_PASSWORD=sunshine"]).share(None).unwrap().unwrap();
    assert!(shared.json.contains("cannot use [redacted]") && !(shared.json + &shared.markdown).contains("sunshine"));
}

/// This triage was made by the second release, and is never made again.
#[test]
fn the_causes_of_a_stored_triage_are_still_there_in_the_same_logs() {
    let stored = Triage::saved_in(&text_of("tests/fixtures/stored/triage-1.json").into_bytes()).unwrap();
    let logs =
        stored.logs.iter().map(|log| (log.name.clone(), text_of(&format!("tests/fixtures/stored/{}", log.name))));
    let now = sightings(logs).triage(Some(&stored));
    assert!(stored.causes.len() > 10);
    assert!(now.causes.iter().all(|cause| cause.state == Some(State::Still)), "{:#?}", now.causes);
}

#[test]
fn causes_are_new_still_or_unseen() {
    let monday = failing_with(&["unknown type cart", "too few arguments"]).share(None).unwrap().unwrap().json;
    let monday = Triage::saved_in(&monday.into_bytes()).unwrap();
    let tuesday = failing_with(&["unknown type cart", "label is missing", "label is missing"]).triage(Some(&monday));
    let causes: Vec<_> = tuesday.causes.iter().map(|cause| (cause.logs.clone(), cause.state.unwrap())).collect();
    assert_eq!(causes, [(vec![1, 2], State::New), (vec![0], State::Still), (vec![], State::Unseen)]);
    assert_eq!(tuesday.logs.iter().map(|log| log.cause.unwrap()).collect::<Vec<_>>(), [1, 0, 0]);
}

/// It counts the pairs of one project's logs whose first findings are both right.
#[test]
fn logs_with_the_same_labelled_words_share_a_fingerprint_and_unlike_ones_do_not() {
    let Some(path) = shared("corpus/failures/labels.jsonl") else { return };
    let mut projects: BTreeMap<String, Vec<(BTreeSet<String>, String)>> = BTreeMap::new();
    for label in labels(path.clone()).iter().filter(|label| label["dataset"] == "logchunks") {
        let log = open_one("log", std::fs::read(path.with_file_name(label["path"].as_str().unwrap())).unwrap());
        let spans: Vec<(u64, u64)> = serde_json::from_value(label["spans"].clone()).unwrap();
        let is_labelled = |line: u64| spans.iter().any(|&(first, last)| (first..=last).contains(&line));
        let Some(cause) = log.build.findings.first().filter(|cause| is_labelled(cause.anchor.line)) else { continue };
        let rows = log.text.excerpt(RowIndex(0)..RowIndex(log.text.rows())).unwrap();
        let words = rows
            .iter()
            .filter(|row| is_labelled(row.place.line))
            .flat_map(|row| row.text.split(|it: char| !it.is_alphabetic()));
        let words = words.filter(|word| !word.is_empty()).map(String::from).collect();
        projects.entry(label["project"].to_string()).or_default().push((words, cause.fingerprint.clone()));
    }
    let (mut alike, mut unlike) = (Vec::new(), Vec::new());
    for logs in projects.values() {
        for (a, b) in logs.iter().enumerate().flat_map(|(at, a)| logs[..at].iter().map(move |b| (a, b))) {
            if a.0 == b.0 {
                alike.push(a.1 == b.1);
            } else if a.0.intersection(&b.0).count() * 10 < a.0.union(&b.0).count() * 3 {
                unlike.push(a.1 != b.1);
            }
        }
    }
    let share = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count() as f64 / marks.len() as f64;
    eprintln!(
        "Fingerprints: {:.3} of {} alike, {:.3} of {} unlike",
        share(&alike),
        alike.len(),
        share(&unlike),
        unlike.len()
    );
    assert!(share(&alike) >= 0.9 && share(&unlike) >= 0.95);
}

#[test]
fn a_cause_is_fixed_only_if_what_failed_has_passed() {
    let before = sightings([("a.log".into(), minitest(&["test_adds"])), ("b.log".into(), minitest(&[]))]).triage(None);
    for (name, text, state) in [
        ("a.log", minitest(&[]), State::Fixed),
        ("b.log", minitest(&[]), State::Unseen),
        ("a.log", minitest(&[]).replace("9 runs", "8 runs"), State::Unseen),
        ("a.log", minitest(&[]).replace("9 runs", "10 runs").replace("0 skips", "1 skips"), State::Unseen),
        ("a.log", "a.c:1:1: error: too few arguments\n".into(), State::Unseen),
    ] {
        assert_eq!(sightings([(name.into(), text)]).triage(Some(&before)).causes.last().unwrap().state, Some(state));
    }
}

#[test]
fn another_job_of_a_matrix_proves_nothing() {
    let jobs = [("py3.9.log".into(), minitest(&["test_adds"])), ("py3.12.log".into(), minitest(&[]))];
    let later = sightings([jobs[1].clone()]).triage(Some(&sightings(jobs).triage(None)));
    assert_eq!(later.causes[0].state, Some(State::Unseen));
}
