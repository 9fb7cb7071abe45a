//! CTest. A failed test's output follows its result, if it was asked for.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<CTest>("ctest", &["^Test project ", "^0/0 Test ", "^0% tests passed"]);

#[derive(Default)]
struct CTest {
    root: Option<Id>,
    outcome: Option<Status>,
}

impl Reader for CTest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static RESULT: Pattern =
            Pattern::new(r"^ *\d+/\d+ Test +#\d+: (.+?) \.*(?:\*\*\*| +)(\w[\w :]*?)(?: .*?)? +([\d.]+ sec)$");
        static START: Pattern = Pattern::new(r"^ +Start +\d+: ");
        static TRAILER: Pattern =
            Pattern::new(r"^(\s|$|Total Test time|The following tests|Label Time|Errors while running|\S+ += )");
        let text = row.text.trim_end();
        if self.outcome.is_some() && !TRAILER.is_match(text) {
            return self.finish(cx);
        }
        let root = *self.root.get_or_insert_with(|| cx.open("ctest", StepKind::Tool));
        if let Some([name, word, time]) = text.ends_with(" sec").then(|| RESULT.captures(text)).flatten() {
            let status = if word == "Skipped" || text.contains("(Disabled)") {
                Status::Skipped
            } else {
                Status::passed_if(word == "Passed")
            };
            let test = cx.leaf(Some(root), name, StepKind::Test, status);
            cx.took(test, time::duration(time));
            cx.cursor = Some(if status.is_failure() { test } else { root });
            row.role = if status.is_failure() { Role::Report } else { Role::Mark };
        } else if let Some((share, counts)) = text.split_once("% tests passed").filter(|(share, _)| share.len() < 4) {
            cx.enter(root);
            self.outcome =
                Some(Status::passed_if(share == "100" && (!counts.contains("failed") || counts.starts_with(", 0 "))));
        } else if let Some(time) = text.strip_prefix("Total Test time (real) =") {
            cx.took(root, time::duration(time));
        } else if START.is_match(text) {
            cx.enter(root);
            row.role = Role::Mark;
        } else if let Some((_, output)) = text.split_once(": ").filter(|(number, _)| number.parse::<u16>().is_ok()) {
            row.text = output;
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_run(self.root, self.outcome);
    }
}
