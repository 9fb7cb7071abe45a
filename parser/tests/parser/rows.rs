//! Rows as the page gets them.

use whyred_parser::internal::{Log, RowIndex, ShownRow};

use crate::support::*;

fn shown(log: &Log, rows: std::ops::Range<u64>) -> Vec<ShownRow> {
    log.text.show(&[RowIndex(rows.start)..RowIndex(rows.end)], None, Default::default()).unwrap()
}

fn texts(rows: &[ShownRow]) -> Vec<String> {
    rows.iter().map(|row| row.spans.iter().map(|span| span.text.as_str()).collect()).collect()
}

#[test]
fn lines_are_split_on_lf_alone() {
    let log = open_one("", "one\r\n10%\r100%\r\r\n\x0cthree\u{2028}four\n\nlast");
    assert_eq!(texts(&shown(&log, 0..9)), ["one", "100%", "three\u{2028}four", "", "last"]);
    assert_eq!(log.build.source.lines, 5);
}

#[test]
fn a_long_run_of_empty_lines_keeps_every_row_and_number() {
    let gap = "\n".repeat(3_000_000);
    let log = open_one(
        "",
        format!("@@@BUILD_STEP@a@@@{gap}@@@BUILD_STEP@b@@@\na.c:1:1: error: bad\n@@@STEP_FAILURE@@@{gap}"),
    );
    let ends: Vec<_> = log.build.steps.iter().map(|step| (step.first.line, step.last.line)).collect();
    assert_eq!(ends, [(1, 3_000_000), (3_000_001, 6_000_002)]);
    assert_eq!((log.build.findings[0].anchor.line, log.build.source.rows), (3_000_002, 6_000_002));
    let rows = shown(&log, 2_999_998..3_000_001);
    assert_eq!(
        (texts(&rows), rows[0].place.line),
        (vec!["".into(), "".into(), "@@@BUILD_STEP@b@@@".into()], 2_999_999)
    );
}

#[test]
fn escaped_output_becomes_rows_of_its_line() {
    let line = r#"fatal: [h]: FAILED! => {"rc": 1, "stderr": "a \"b\"\n\u00e9\\n", "stdout": ""}"#;
    let rows = shown(&open_one("", line), 0..9);
    assert_eq!(
        texts(&rows),
        [r#"fatal: [h]: FAILED! => {"rc": 1, "stderr": ""#, "a \"b\"", "é\\n", r#"", "stdout": ""}"#]
    );
    assert_eq!((rows[2].place.line, rows[2].place.column as usize), (1, line.find("\\u00e9").unwrap()));
}

#[test]
fn lost_line_breaks_are_recovered_with_a_notice() {
    let log = open_one("", text_of("public/examples/jenkins-mail.txt"));
    let rows = texts(&shown(&log, 0..200));
    for row in [
        "/usr/bin/ld: final link failed: No space left on device",
        "at org.example.cache.Upload.step3(Upload.java:61)",
        "...ignoring",
    ] {
        assert!(rows.iter().any(|known| known == row), "{row}");
    }
    assert_eq!(
        log.build.notices.iter().map(|notice| serde_json::json!(notice.kind)).collect::<Vec<_>>(),
        ["repaired", "truncated"]
    );
}

#[test]
fn colour_and_the_clock_carry_across_checkpoints() {
    let log = open_one("", format!("23:59:58 \x1b[31m{}00:00:03 late\n", "red\n23:59:59 ".repeat(30_000) + "\n"));
    let last = shown(&log, log.build.source.rows - 1..log.build.source.rows).remove(0);
    assert_eq!((last.spans[0].text.as_str(), last.gap), ("late", Some(4000)));
    assert_eq!(last.spans[0].style.foreground, whyred_parser::internal::Color::Indexed(1));
}

#[test]
fn a_huge_line_is_shown_in_pieces_and_copied_whole() {
    let line = "é0123456789".repeat(300_000) + "END";
    let log = open_one("", format!("first\n{line}\nlast\n"));
    let rows = log.build.source.rows;
    assert!(texts(&shown(&log, 0..rows)).iter().all(|row| row.len() <= 4100));
    assert!(log.text.copy(RowIndex(1)..RowIndex(rows - 1)).unwrap() == format!("\n{line}"));
    let found = log.text.locate(2u64.into(), 2_000_000).unwrap().unwrap();
    assert!(found.line == 2 && (1_995_000..=2_000_000).contains(&found.column), "{found:?}");
}

#[test]
fn a_progress_bar_of_any_length_is_one_row() {
    let bar: String = (0..20_000).map(|n| format!("\r{n:>6} KB")).collect();
    assert_eq!(texts(&shown(&open_one("", format!("start\n{bar}\n")), 1..9)), [" 19999 KB"]);
}

#[test]
fn empty_lines_that_are_passed_over_still_end_what_a_reader_counts() {
    let gap = "\n".repeat(5000);
    let head = "travis_fold:start:worker_info\rWorker information\ntravis_fold:end:worker_info\r\n$ make\n";
    let build = parse(format!("{head}The command \"make{gap}a.c:1:1: error: bad\nDone. Your build exited with 1.\n"));
    assert_eq!((build.formats[0].as_str(), build.findings[0].text.as_str()), ("travis", "a.c:1:1: error: bad"));
}
