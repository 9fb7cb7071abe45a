//! cargo and rustc building, with plain or JSON messages. Crates have no end mark, so only failed ones are steps.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    embedding: Some(&Embedding {
        starts: &[r#"{"reason":"compiler-message""#, r#"{"$message_type":"diagnostic""#],
        keys: &["rendered"],
    }),
    ..Tool::new::<Cargo>(
        "cargo",
        &[
            "^Compiling ",
            "^Checking ",
            "^Documenting ",
            "^Finished ",
            "^error[E0]",
            "^error: could not ",
            "^error: failed to ",
            "^error: internal compiler",
            "^thread 'rust",
            "^{\"reason\":\"",
        ],
    )
};

#[derive(Default)]
struct Cargo {
    root: Option<Id>,
    crates: u64,
    /// cargo has given up; what it still prints belongs to this run.
    gave_up: bool,
}

impl Reader for Cargo {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static CRATE: Pattern = Pattern::new(r"^(Compiling|Checking|Documenting) [\w-]+ v\d");
        static FINISHED: Pattern = Pattern::new(r"^Finished .*target\(s\) in (.+)");
        static GAVE_UP: Pattern = Pattern::new(
            r"(?i)^error: (?:could not (?:compile|document)|failed to run custom build command for) `([\w-]+)|^error: failed to (?:select a version|parse manifest|get `|load source|download `|load manifest)",
        );
        static CRASH: Pattern = Pattern::new(
            r"^(error: internal compiler error|thread 'rust(c|doc)'( \(\d+\))? (panicked|has overflowed))",
        );
        let text = row.text.trim_start();
        if text.starts_with("{\"reason\":\"") {
            let root = self.root(cx);
            row.role = Role::Mark;
            if text.starts_with("{\"reason\":\"build-finished\"") {
                cx.close(root, Status::passed_if(text.contains("true")));
            }
        } else if text.starts_with(['C', 'D']) && CRATE.is_match(text) {
            self.root(cx);
            self.crates += 1;
            row.role = Role::Mark;
        } else if let Some([time]) = text.starts_with('F').then(|| FINISHED.captures(text)).flatten() {
            let root = self.root(cx);
            if self.crates > 0 {
                cx.note(root, &words::count(self.crates, "crate"));
            }
            cx.took(root, time::duration(time));
            cx.close(root, Status::Success);
            row.role = Role::Mark;
        } else if let Some([name]) = text.starts_with('e').then(|| GAVE_UP.captures(text)).flatten() {
            let root = self.fail(cx);
            if !name.is_empty() && !self.gave_up {
                cx.note(root, &format!("{name} failed"));
            }
            self.gave_up = true;
        } else if row.text.starts_with("error[E") || text.starts_with(['e', 't']) && CRASH.is_match(row.text) {
            self.fail(cx);
        } else if text.starts_with("For more information about") || text.starts_with("Some errors have detailed") {
            row.role = Role::Mark;
        } else if self.gave_up && !is_cargos(row.text) {
            self.finish(cx);
        }
    }
}

impl Cargo {
    fn root(&mut self, cx: &mut Cx) -> Id {
        *self.root.get_or_insert_with(|| cx.open("cargo build", StepKind::Tool))
    }

    fn fail(&mut self, cx: &mut Cx) -> Id {
        let root = self.root(cx);
        cx.step(root).status = Status::Failure;
        root
    }
}

/// Whether cargo or rustc may have printed `text`.
fn is_cargos(text: &str) -> bool {
    let words = ["error", "warning", "Caused by", "note", "help", "For more", "Some errors", "To learn more", "..."];
    text.is_empty()
        || text.starts_with(|c: char| c == ' ' || c.is_ascii_digit())
        || words.iter().any(|word| text.starts_with(word))
}
