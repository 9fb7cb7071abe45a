//! Rust's own test harness. Each binary is a run, and cargo then says how to select it.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun,
    ..Runner::new::<Libtest>("libtest", &["^running 0 test", "^test result: ", "^---- "], |row| {
        START.is_match(row) || row.starts_with("test result: ") || row.ends_with(" stdout ----")
    })
};

static START: Pattern = Pattern::new(r"^running \d+ tests?$");

#[derive(Default)]
struct Libtest {
    /// Without capturing, a test's output stands between its name and its result.
    running: Option<(String, RowIndex)>,
    is_in_list: bool,
    is_in_successes: bool,
}

impl Reader for Libtest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static TARGET: Pattern = Pattern::new(r"to rerun pass [`'](.+)[`']");
        let text = row.trim_start();
        if run.has_totals() || text.starts_with("error: test failed") {
            let target = TARGET.captures(text).map_or("", |[target]| target);
            if let Some((name, since)) = self.running.take().filter(|_| !run.has_totals()) {
                run.fail_after("", &name, since);
            }
            run.records.iter_mut().for_each(|record| record.id.scope = target.into());
            run.is_over = !text.is_empty();
        } else if text.starts_with("test result: ") {
            run.count(Counts::of(text));
            (run.is_over, run.encloses) = (text.starts_with("test result: ok"), false);
        } else if matches!(text, "failures:" | "successes:") {
            (self.is_in_list, self.is_in_successes, run.encloses) = (true, text == "successes:", false);
            run.stop_reading();
        } else if let Some(name) = text.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            (self.is_in_list, run.encloses) = (false, true);
            if !self.is_in_successes {
                run.fail_again("", name);
            }
        } else if self.is_in_list && !self.is_in_successes && row.starts_with("    ") {
            run.fail_again("", text);
            run.stop_reading();
        } else if !run.encloses {
            self.progress(text, run);
        }
    }
}

impl Libtest {
    fn progress(&mut self, text: &str, run: &mut Run) {
        let named = text.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
        let (name, since, result) = match (named, self.running.take()) {
            (Some((name, result)), _) => {
                (name.trim_end_matches(" - should panic").into(), run.row(), result.trim_start())
            }
            (None, Some((name, since))) => (std::borrow::Cow::Owned(name), since, text),
            (None, None) => return,
        };
        match result {
            "ok" => run.pass("", &name, None, false),
            "FAILED" => _ = run.fail_after("", &name, since),
            _ if result.starts_with("ignored") => run.skip("", &name),
            _ => self.running = Some((name.into(), since)),
        }
    }
}

fn reason(rows: &[&str]) -> Option<Reason> {
    static OLD_PANIC: Pattern = Pattern::new(r"panicked at '(.+?)(?:', \S+:\d+|$)");
    static RETURNED: Pattern = Pattern::new(
        r"^\s*(?:test \S+ \.\.\. )?(Error: \S.*)|^\s*note: (test did not panic as expected|panic did not contain.*)",
    );
    if let Some(at) = rows.iter().position(|row| row.contains("thread '") && row.contains(" panicked at ")) {
        let next = (at + 1..rows.len()).find(|&at| !rows[at].trim().is_empty()).unwrap_or(at);
        let reason =
            OLD_PANIC.captures(rows[at]).map_or(Reason::new(next, rows[next]), |[message]| Reason::new(at, message));
        return Some(reason.completed(rows));
    }
    let is_rust = rows.iter().any(|row| row.contains("test ") || row.contains("Error: \""));
    rows.iter()
        .enumerate()
        .filter(|_| is_rust)
        .find_map(|(at, row)| Some(Reason::new(at, &RETURNED.captures::<2>(row)?.concat())))
}

/// No filter takes a doctest's name.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    static TARGET: Pattern = Pattern::new(r"^(?:-p ([\w-]+) )?--(lib|bin|test|example|bench)(?: ([\w-]+))?$");
    let targets: Option<Vec<[&str; 3]>> = scopes(tests).map(|scope| TARGET.captures(scope)).collect();
    let mut command = Command::new("cargo test --no-fail-fast");
    match targets.filter(|all| all.iter().all(|target| target[0] == all[0][0])) {
        None => command = command.then("--workspace"),
        Some(mut targets) => {
            targets.dedup();
            command = command.with("--package", Some(targets[0][0]).filter(|package| !package.is_empty()));
            for [_, kind, name] in targets {
                let flag = ["--bin", "--test", "--example", "--bench"].into_iter().find(|flag| flag[2..] == *kind);
                command = match flag {
                    Some(flag) => command.with(flag, Some(name)),
                    None => command.then("--lib"),
                };
            }
        }
    }
    command.then("-- --exact").naming(names(tests)).filter(|_| names(tests).all(|name| !name.contains(' ')))
}
