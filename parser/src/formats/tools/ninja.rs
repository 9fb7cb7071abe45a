//! ninja. It prints a command when that ends, and nothing on success; only failed commands are steps.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool { passes_silently: true, ..Tool::new::<Ninja>("ninja", &["^[0/0] ", "^ninja: "]) };

#[derive(Default)]
struct Ninja {
    root: Option<Id>,
    /// The last `[n/m]` row, which a `FAILED:` refers to.
    description: String,
    described_at: Place,
    /// Whether that row was for the last command, with `n` equal to `m`.
    complete: bool,
    /// Whether the next row is the failed command.
    awaits_command: bool,
}

impl Reader for Ninja {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // yarn and Docker count their steps the same way.
        static START: Pattern = Pattern::new(
            r"^(ninja: (Entering|no work|build stopped|error)|\[\d+/\d+\] (Building \w+ object|Linking (C|CXX|target|static) |Generating |Compiling \S+ object|Re-checking|(CXX|CC|LINK|ACTION|AR|STAMP) ))",
        );
        let text = row.text;
        let Some(root) = cx.run_if(&mut self.root, "ninja", || START.is_match(text)) else { return };
        let progress = text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let counted = progress.and_then(|(counts, description)| Some((counts.split_once('/')?, description)));
        if let Some(((done, total), description)) = counted.filter(|((done, _), _)| done.parse::<u32>().is_ok()) {
            cx.end_below(Some(root), Status::Failure);
            description.clone_into(&mut self.description);
            (self.described_at, self.complete) = (cx.place(), done == total);
            row.role = Role::Mark;
        } else if let Some(output) = text.strip_prefix("FAILED: ") {
            cx.end_below(Some(root), Status::Failure);
            let step = match std::mem::take(&mut self.description) {
                name if name.is_empty() => cx.open(output, StepKind::Work),
                name => cx.open_since(self.described_at, &name, StepKind::Work),
            };
            cx.blame(Some(step), Status::Failure);
            (self.awaits_command, self.complete, row.role) = (true, false, Role::Report);
        } else if std::mem::take(&mut self.awaits_command) {
            row.role = Role::Echo;
        } else if text.starts_with("ninja: no work to do") {
            cx.close(root, Status::Success);
        } else if text.starts_with("ninja: build stopped") || text.starts_with("ninja: error") {
            cx.close(root, if text.contains("interrupted") { Status::Canceled } else { Status::Failure });
        } else if self.complete {
            self.finish(cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_below(None, if self.complete { Status::Success } else { Status::Unknown });
    }
}
