//! Docker's BuildKit with plain progress. Steps interleave, and each line names its step by number.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<BuildKit>("docker", &["^#0 "]);

#[derive(Default)]
struct BuildKit {
    root: Option<Id>,
    steps: HashMap<u32, Id>,
    exported: bool,
    /// Whether the reader is in the closing report, which repeats the failed step's last lines.
    in_report: bool,
}

impl Reader for BuildKit {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static START: Pattern = Pattern::new(
            r"^(building with |\[(internal|auth|([\w./-]+ )* ?\d+/\d+)\] |\d+\.\d+ |DONE \d+\.\ds$|CACHED$|exporting to )",
        );
        let numbered = row.text.strip_prefix('#').and_then(|rest| rest.split_once(' '));
        let Some((number, rest)) = numbered.and_then(|(number, rest)| Some((number.parse::<u32>().ok()?, rest))) else {
            return self.unnumbered(row, cx);
        };
        if rest.starts_with("building with ") || self.exported && number == 1 {
            self.finish(cx);
        }
        let Some(root) = cx.run_if(&mut self.root, "docker build", || START.is_match(rest)) else { return };
        row.role = Role::Mark;
        if number == 0 {
            return;
        }
        let split = rest.split_once(' ').unwrap_or((rest, ""));
        let output = Some(split)
            .filter(|(time, _)| time.contains('.') && time.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.')));
        let name = if output.is_some() || rest.starts_with("DONE ") { "(name cut off)" } else { rest };
        let step = *self.steps.entry(number).or_insert_with(|| cx.open_under(Some(root), name, StepKind::Work));
        cx.enter(step);
        match (output, split) {
            (Some((_, text)), _) => (row.text, row.role) = (text, Role::Output),
            (_, ("DONE", time)) => {
                cx.close(step, Status::Success);
                cx.took(step, time::duration(time));
                self.exported |= cx.step(step).name.starts_with("exporting ");
            }
            (_, ("CACHED", "")) => {
                cx.close(step, Status::Success);
                cx.note(step, "cached");
            }
            (_, ("CANCELED", "")) => cx.close(step, Status::Canceled),
            (_, ("ERROR:" | "ERROR", message)) => {
                cx.blame(Some(step), Status::Failure);
                cx.close(step, Status::Failure);
                row.text = rest;
                row.flagged =
                    !message.contains("did not complete successfully") && !message.starts_with("executor failed");
                row.role = if row.flagged { Role::Report } else { Role::Exit };
            }
            (_, ("WARN:", message)) => cx.annotate(Severity::Warning, message),
            _ => {}
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let Self { root: Some(root), steps, exported, .. } = std::mem::take(self) else { return };
        let canceled = steps.values().any(|&step| cx.status(step) == Status::Canceled);
        steps.values().for_each(|&step| cx.tree.close(step, Status::Unknown));
        cx.end(
            root,
            if canceled {
                Status::Canceled
            } else if exported {
                Status::Success
            } else {
                Status::Unknown
            },
        );
    }
}

impl BuildKit {
    fn unnumbered(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let (Some(root), text) = (self.root, row.text.trim_end()) else { return };
        if text.is_empty() {
            row.role = Role::Mark;
        } else if text.contains("failed to solve") {
            let canceled = text.contains("context canceled");
            cx.step(root).status = cx.status(root).worst(if canceled { Status::Canceled } else { Status::Failure });
            self.finish(cx);
            cx.own(root);
            row.role = Role::Report;
        } else if self.exported {
            self.finish(cx);
        } else if self.in_report || text == "------" {
            self.in_report = true;
            cx.enter(root);
            row.role = Role::Aside;
        } else if text.contains("[output clipped, log limit") {
            cx.tree.notice(NoticeKind::Truncated, "Docker clipped the output of a step.");
        }
    }
}
