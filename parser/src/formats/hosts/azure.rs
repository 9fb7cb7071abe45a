//! Azure Pipelines. No verdict is printed: an error fails its step and the job.

use super::runner_commands;
use crate::formats::prelude::*;
use crate::text::stamp;

pub(crate) const FORMAT: Format = Format {
    signs: &[
        ("\n##[section]Starting: ", 20),
        ("\n##[section]Finishing: ", 20),
        ("\nTask         : ", 10),
        (" exited with code '", 10),
    ],
    openings: &["##[section]Starting: "],
    stampers: &[stamp::dated],
    ..Format::new::<Azure>("azure", Layer::Host, &["##[section]Starting: ", "##[section]Finishing: "])
};

#[derive(Default)]
struct Azure {
    sections: Vec<Id>,
    /// The outermost section was a job: it held steps, or the job's last step was seen.
    whole_job: bool,
    any_finished: bool,
    worst: Option<Status>,
}

impl Reader for Azure {
    fn read(&mut self, row: &mut Line, cx: &mut Cx) {
        static BANNER: Pattern = Pattern::new(r"^(Task|Description|Version|Author|Help) +: ");
        static EXIT: Pattern =
            Pattern::new(r"(exited with code|failed with (exit|return) code|returned exit code)[ :']+-?\d+'?\.?$");
        let section = self.sections.last().copied();
        let Some((word, text)) = runner_commands::split(row.text).filter(|_| row.kind == RowKind::Line) else {
            if row.text.starts_with("Skipping step due to condition evaluation") {
                section.into_iter().for_each(|step| cx.step(step).status = Status::Skipped);
                row.role = Role::Mark;
            } else if row.text.get(13..15) == Some(": ") && BANNER.is_match(row.text) {
                row.role = Role::Mark;
            }
            return;
        };
        runner_commands::read(word, text, section, row, cx);
        match (word, text.split_once(": ")) {
            ("section", Some(("Starting", name))) => {
                let kind = match name.trim() {
                    "Initialize job" | "Initialize Job" | "Initialize containers" => StepKind::Setup,
                    "Finalize Job" | "Post Job Cleanup" | "Stop Containers" => StepKind::Cleanup,
                    _ => StepKind::Work,
                };
                self.whole_job |= section.is_some() || kind == StepKind::Cleanup;
                self.sections.push(cx.open_next(section, name, kind));
            }
            ("section", Some(("Finishing", _))) => {
                self.any_finished = true;
                self.sections.pop().into_iter().for_each(|step| cx.close(step, Status::Success));
            }
            ("error", _) => {
                if EXIT.is_match(text) {
                    (row.role, row.flagged) = (Role::Exit, false);
                }
                let canceled = text.contains("peration will be canceled") || text.contains("peration was canceled");
                let status = if canceled { Status::Canceled } else { Status::Failure };
                cx.blame(section, status);
                self.worst = Some(self.worst.map_or(status, |worst| worst.worst(status)));
            }
            _ => {}
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let complete = self.sections.is_empty() && self.any_finished;
        let status = self.worst.unwrap_or(if complete { Status::Success } else { Status::Unknown });
        cx.infer(status).partial = status == Status::Success && !self.whole_job;
        cx.end_job();
    }
}
