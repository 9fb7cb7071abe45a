//! cargo-nextest. Each try prints a whole libtest run of its own, which counts for nothing.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    runs_others: true,
    rerun,
    ..Runner::new::<Nextest>(
        "nextest",
        &["^PASS [", "^FAIL [", "^TRY 0 ", "^SIG", "^TIMEOUT [", "^START [", "^Summary ["],
        |row| STATUS.is_match(row),
    )
};

static STATUS: Pattern =
    Pattern::new(r"^(TRY \d+ )?([A-Z][A-Za-z+-]+)(?: \d+/\d+)? \[[ >]*([\d.]+s)?\] (?:\([^)]*\) )?(\S+) +(.*)");

#[derive(Default)]
struct Nextest;

impl Reader for Nextest {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        if row.starts_with("PASS [") && !run.lists_all() && !run.has_totals() {
            return run.stop_reading();
        }
        let Some([retry, word, took, binary, name]) = captures_if(row.contains("] "), &STATUS, row) else {
            run.is_over = run.has_totals() && (!run.is_reading() || row.starts_with("error: test run failed"));
            return;
        };
        run.encloses = !run.has_totals();
        match word {
            "Summary" => {
                let text = row.replace("timed out", "failed").replace("exec failed", "failed");
                let counts = Counts::of(&text[text.find("run: ").unwrap_or(0)..]);
                run.count(Counts { passed: counts.passed.map(|passed| passed.saturating_sub(counts.flaky)), ..counts });
            }
            "PASS" | "LEAK" | "FLAKY" => {
                run.pass(binary, name, time::duration(took), !retry.is_empty() || word == "FLAKY")
            }
            "SKIP" => run.skip(binary, name),
            "SLOW" | "START" | "RETRY" | "DELAY" | "TERMINATING" | "SETUP" => run.stop_reading(),
            _ => {
                let record = run.fail_again(binary, name);
                (record.outcome, record.stated, record.duration_ms) =
                    (Outcome::Failed, word.into(), time::duration(took));
            }
        }
    }
}

fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let is_plain = |text: &str| !text.contains([')', ',', '\\', ' ']);
    let filters = tests.iter().map(|it| format!("(binary_id(={}) & test(={}))", it.id.scope, it.id.name));
    let command = Command::new("cargo nextest run --workspace --no-fail-fast")
        .with("--filterset", Some(distinct(filters).join(" | ")));
    names(tests).chain(scopes(tests)).all(is_plain).then_some(command)
}
