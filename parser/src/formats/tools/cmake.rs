//! CMake configuring a project.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<CMake>(
    "cmake",
    &[
        "^-- The C compiler identification",
        "^-- The CXX compiler identification",
        "^-- Configuring done",
        "^-- Configuring incomplete",
        "^CMake Error",
    ],
);

#[derive(Default)]
struct CMake {
    root: Option<Id>,
}

impl Reader for CMake {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static MESSAGE: Pattern = Pattern::new(r"^CMake (Error|[\w ]*Warning)(?: \(dev\))? at (.+):(\d+) \((\w+)\)");
        let root = *self.root.get_or_insert_with(|| cx.open("cmake", StepKind::Tool));
        let text = row.text;
        if text.starts_with("-- Build files have been written") {
            cx.close(root, Status::Success);
        } else if text.starts_with("-- Configuring incomplete") {
            cx.close(root, Status::Failure);
        } else if let Some(time) = text.strip_prefix("-- Configuring done (") {
            cx.took(root, time::duration(time.trim_end().trim_end_matches(')')));
        } else if text.starts_with("CMake ") {
            if text.starts_with("CMake Error") {
                cx.step(root).status = Status::Failure;
            }
            if let Some([word, file, line, command]) = MESSAGE.captures(text) {
                let severity = if word == "Error" { Severity::Error } else { Severity::Warning };
                cx.tree.annotate(severity, (file, line.parse().ok(), None), &format!("CMake {word} in {command}()"));
            }
        }
        // Status lines are marks, since CMake's probes fail all the time without harm.
        if text.starts_with("-- ") {
            row.role = Role::Mark;
        }
    }
}
