//! Bazel, whose tests are targets. With `--test_output`, it prints what their own runners said.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    runs_others: true,
    advice: Some(
        "Bazel keeps the output in the test.log that it names. Give it --test_output=errors, or open bazel-testlogs too.",
    ),
    rerun: |tests, _| Command::new("bazel test --test_output=errors").naming(names(tests)),
    ..Runner::new::<Bazel>("bazel", &["^//", "^FAIL: //", "^====================", "^Executed 0 out of "], |row| {
        RESULT.is_match(row) || OUTPUT.is_match(row) || row.starts_with(['F', 'E'])
    })
};

static RESULT: Pattern =
    Pattern::new(r"^(//\S+) +(?:\(.*?cached\) )?(PASSED|FAILED|TIMEOUT|FLAKY|INCOMPLETE)\b(?:.* in ([\d.]+s)$)?");
static OUTPUT: Pattern = Pattern::new(r"^={20} Test output for (\S+?)(?: \(.*\))?:$");

#[derive(Default)]
pub(super) struct Bazel;

impl Reader for Bazel {
    fn row(&mut self, row: &str, run: &mut Run) {
        static TOTALS: Pattern = Pattern::new(r"^Executed \d+ out of \d+ tests?: (?:(\d+) tests? pass)?");
        let row = row.trim_start();
        if let Some([target]) = captures_if(row.starts_with('='), &OUTPUT, row) {
            // The output of a test that passed may be printed too, so only its result makes it a failure.
            let has_result = run.find("", target).is_some();
            let record = run.fail_again("", target);
            record.outcome = if has_result { record.outcome } else { Outcome::Superseded };
            run.encloses = true;
        } else if run.encloses {
            run.encloses = row.len() != 80 || row.contains(|c| c != '=');
            if !run.encloses {
                run.stop_reading();
            }
        } else if let Some([target, word, took]) =
            captures_if(row.starts_with("//") && !row.ends_with("BUILD"), &RESULT, row)
        {
            if matches!(word, "PASSED" | "FLAKY") {
                return run.pass("", target, time::duration(took), word == "FLAKY");
            }
            let record = run.fail_again("", target);
            (record.outcome, record.duration_ms) = (Outcome::Failed, time::duration(took));
            record.stated = if word == "FAILED" { String::new() } else { word.to_lowercase() };
            run.stop_reading();
        } else if let Some([passed]) = captures_if(row.starts_with("Executed "), &TOTALS, row) {
            run.count(Counts { passed: passed.parse().ok(), ..Counts::default() });
            run.is_over = true;
        }
    }
}
