//! Rust's own test harness: one step a binary, with its failed tests below.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool =
    Tool::new::<Libtest>("libtest", &["^Running ", "^Doc-tests ", "^running 0 test", "^test result: "]);

#[derive(Default)]
struct Libtest {
    root: Option<Id>,
    failed: HashMap<String, Id>,
    /// Whether the reader is in the output of passing tests, which `--show-output` lists.
    in_successes: bool,
}

impl Reader for Libtest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static BINARY: Pattern =
            Pattern::new(r"^ *(?:Running ((?:unittests )?\S+\.rs) \(|Running (\S*target\S+deps\S+)$|(Doc-tests \S+)$)");
        static COUNT: Pattern = Pattern::new(r"^running \d+ tests?$");
        static RESULT: Pattern =
            Pattern::new(r"^test result: (ok|FAILED)\. (\d+ passed); (\d+ failed)(?:.*finished in (\S+))?");
        let text = row.text.trim_end();
        self.in_successes &= text != "failures:" && !text.starts_with("test result: ");
        self.in_successes |= text == "successes:";
        if self.in_successes {
            row.role = Role::Mark;
        } else if let Some(rest) =
            text.strip_prefix("test ").filter(|_| self.root.is_some() && !text.starts_with("test result: "))
        {
            if let Some(name) = rest.strip_suffix(" ... FAILED") {
                self.failed_test(name.trim_end_matches(" - should panic"), cx);
            } else if rest.ends_with(" ... ok") || rest.contains(" ... ignored") {
                row.role = Role::Mark;
            }
        } else if let Some(name) = text.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            let test = self.failed_test(name, cx);
            cx.enter(test);
        } else if text == "failures:" {
            cx.cursor = self.root;
        } else if let Some([word, passed, failed, time]) =
            text.starts_with("test result: ").then(|| RESULT.captures(text)).flatten()
        {
            let root = self.root("tests", cx);
            cx.note(root, &if failed == "0 failed" { passed.into() } else { format!("{failed}, {passed}") });
            cx.took(root, time::duration(time));
            cx.close(root, Status::passed_if(word == "ok"));
            row.role = if word == "ok" { Role::Mark } else { Role::Report };
        } else if let Some(names) = text.starts_with([' ', 'R', 'D']).then(|| BINARY.captures::<3>(text)).flatten() {
            self.finish(cx);
            self.root(&names.concat(), cx);
            row.role = Role::Mark;
        } else if text.starts_with("running ") && COUNT.is_match(text) {
            self.root("tests", cx);
            row.role = Role::Mark;
        } else if text.starts_with("error: test failed") {
            // A binary that crashed prints no result.
            cx.blame(self.root, Status::Failure);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_below(None, Status::Unknown);
        *self = Self::default();
    }
}

impl Libtest {
    fn root(&mut self, name: &str, cx: &mut Cx) -> Id {
        *self.root.get_or_insert_with(|| cx.open(name, StepKind::Tool))
    }

    fn failed_test(&mut self, name: &str, cx: &mut Cx) -> Id {
        cx.blame(self.root, Status::Failure);
        *self.failed.entry(name.into()).or_insert_with(|| cx.leaf(self.root, name, StepKind::Test, Status::Failure))
    }
}
