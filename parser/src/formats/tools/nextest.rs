//! cargo-nextest. A failed try prints a whole libtest run of its own, which decides nothing.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool =
    Tool::new::<Nextest>("nextest", &["^Nextest run ID", "^Starting 0 test", "^PASS [", "^FAIL [", "^Summary ["]);

#[derive(Default)]
struct Nextest {
    root: Option<Id>,
    failed: HashMap<String, Id>,
    summary: Option<Status>,
}

impl Reader for Nextest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static START: Pattern =
            Pattern::new(r"^ *(Nextest run ID |Starting \d+ tests? across |(PASS|FAIL|Summary) \[ *[\d.]+s\] )");
        static STATUS: Pattern =
            Pattern::new(r"^ *(?:TRY \d+ )?([A-Z][A-Za-z+-]+)(?: \d+/\d+)? \[[ >]*([\d.]+s)\] (?:\([^)]*\) )?(.*)");
        let Some(root) = cx.run_if(&mut self.root, "nextest", || START.is_match(row.text)) else { return };
        // This is a fast path, since nearly every row reports a test that passed its first try.
        if self.failed.is_empty() && row.text.trim_start().starts_with("PASS [") {
            row.role = Role::Mark;
            return;
        }
        let Some([word, time, name]) = STATUS.captures(row.text) else {
            return if self.summary.is_some() { self.finish(cx) } else { row.role = Role::Report };
        };
        cx.enter(root);
        row.role = Role::Mark;
        match (word, self.failed.get(name)) {
            ("Summary", _) => {
                cx.took(root, time::duration(time));
                cx.note(root, name.split_once(": ").map_or(name, |(_, counts)| counts));
                let has_failed =
                    name.contains(" failed") || name.contains(" timed out") || cx.holds_failure(Some(root));
                self.summary = Some(Status::passed_if(!has_failed));
            }
            // The configuration can make a test fail for having needed a second try.
            ("FLKY-FL", Some(&test)) => {
                cx.step(test).tolerated = false;
                cx.note(test, "flaky, which fails this run");
            }
            _ if self.summary.is_some() => {}
            ("PASS" | "LEAK", Some(&test)) => cx.tolerate(test, "flaky"),
            ("PASS" | "LEAK" | "SLOW" | "SKIP" | "START" | "RETRY" | "DELAY" | "TERMINATING", _) => {}
            _ => {
                let test = *self
                    .failed
                    .entry(name.into())
                    .or_insert_with(|| cx.leaf(Some(root), name, StepKind::Test, Status::Failure));
                cx.took(test, time::duration(time));
                cx.enter(test);
                row.role = Role::Report;
            }
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_run(self.root, self.summary);
    }
}
