//! Docker's legacy builder, and Podman's: each step runs to the next.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Legacy>("docker", &["^Step 0/0 : ", "^Step 0 : ", "^STEP 0", "^[0/0] STEP "]);

#[derive(Default)]
struct Legacy {
    root: Option<Id>,
    /// Podman has committed the image; its id follows.
    committed: bool,
}

impl Reader for Legacy {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static STEP: Pattern =
            Pattern::new(r"^(?:Step \d+(?:/\d+)? :|(?:\[\d+/\d+\] )?STEP \d+(?:/\d+)?:) ([A-Za-z]{3,} .*)");
        static FAILED: Pattern = Pattern::new(
            r"^(The command .* returned a non-zero code|Error: (error )?building at STEP|(COPY|ADD) failed: )",
        );
        static COMMIT: Pattern = Pattern::new(r"^(\[\d+/\d+\] )?COMMIT( |$)");
        let text = row.text.trim_end();
        if text.starts_with(['S', '['])
            && let Some([name]) = STEP.captures(text)
        {
            let root = *self.root.get_or_insert_with(|| cx.open("docker build", StepKind::Tool));
            cx.open_next(Some(root), name, StepKind::Work);
            row.role = Role::Echo;
        }
        let Some(root) = self.root else { return };
        if text.starts_with(" ---> ") || text.starts_with("--> ") || text.starts_with("Removing intermediate container")
        {
            row.role = Role::Mark;
            if self.committed {
                cx.close(root, Status::Success);
            }
        } else if text.starts_with("Successfully built ") {
            cx.close(root, Status::Success);
        } else if text.starts_with(['T', 'E', 'C', 'A']) && FAILED.is_match(text) {
            let step = cx.cursor.unwrap_or(root);
            cx.blame(Some(step), Status::Failure);
            cx.end(root, Status::Failure);
            cx.own(step);
            row.role = Role::Exit;
        } else if text.starts_with(['C', '[']) && COMMIT.is_match(text) {
            self.committed = true;
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_below(None, if self.committed { Status::Success } else { Status::Unknown });
    }
}
