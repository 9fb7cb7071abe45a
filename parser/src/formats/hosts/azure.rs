//! Azure Pipelines. No verdict is printed: an error fails its step and the job, unless the step is then retried.

use super::runner_commands;
use crate::formats::prelude::*;
use crate::text::prefixes::stamp;

pub(super) const HOST: Host = Host {
    signs: &[
        ("\n##[section]", 10),
        ("\n##[section]Starting: ", 10),
        ("\n##[section]Finishing: ", 10),
        ("\nTask         : ", 10),
        (" exited with code '", 10),
    ],
    openings: &["##[section]Starting: "],
    stampers: &[stamp::dated],
    step_literals: &["##["],
    reads_inner_rows: true,
    ..Host::new::<Azure>("azure", &["##[section]Starting: ", "##[section]Finishing: "])
};

#[derive(Default)]
struct Azure {
    /// The open sections, outermost first.
    sections: Vec<Section>,
    /// The word that starts a section. The agent prints it in its machine's language.
    starting_word: Option<String>,
    /// Whether the job's first step was seen, and its last. Some logs have no section around all the steps.
    has_start: bool,
    has_cleanup: bool,
    /// Whether an outermost section that held steps has ended.
    has_ended: bool,
    any_finished: bool,
    /// The next row is a script of one line, which the agent echoes.
    awaits_script: bool,
    /// The worst status of the sections that have ended, and of errors outside any.
    worst: Option<Status>,
}

struct Section {
    step: Id,
    has_steps: bool,
    /// The status that the section's errors so far give it.
    status: Option<Status>,
    attempts: Attempts,
}

impl HostReader for Azure {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static BANNER: Pattern = Pattern::new(r"^(Task|Description|Version|Author|Help) +: ");
        let follows_heading_of_script = std::mem::take(&mut self.awaits_script);
        let Some((word, text)) = runner_commands::split(row.text).filter(|_| row.kind == RowKind::Line) else {
            if row.text.starts_with("Skipping step due to condition evaluation") {
                if let Some(section) = self.sections.last() {
                    cx.step(section.step).status = Status::Skipped;
                }
                row.role = Role::Mark;
            } else if row.text.get(13..15) == Some(": ") && BANNER.is_match(row.text) || row.text == "Script contents:"
            {
                row.role = Role::Mark;
            } else if follows_heading_of_script {
                row.role = Role::Echo;
            }
            self.awaits_script = row.text == "Script contents:";
            return;
        };
        let within = self.sections.last().map(|section| section.attempts.current.unwrap_or(section.step));
        runner_commands::read(word, text, within, row, cx);
        match word {
            "section" => self.section(text, cx),
            "error" => self.error(text, row),
            "warning" if text.starts_with("RetryHelper encountered task failure, will retry") => {
                self.retry(cx);
                row.role = Role::Mark;
            }
            _ => {}
        }
    }

    fn stage(&self) -> Stage {
        match self.worst {
            _ if self.has_ended => Stage::Ended,
            Some(_) => Stage::Failed,
            None => Stage::Running,
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        let is_complete = self.sections.is_empty() && self.any_finished;
        while let Some(mut section) = self.sections.pop() {
            self.settle(&mut section, Status::Unknown, cx);
        }
        match self.worst {
            Some(status) => Ending::inferred(status),
            None if !is_complete => Ending::so_far(Status::Unknown),
            None => {
                Ending::inferred(Status::Success).partial_unless(self.has_ended || self.has_start && self.has_cleanup)
            }
        }
    }
}

impl Azure {
    fn section(&mut self, text: &str, cx: &mut Cx) {
        let Some((word, name)) = text.split_once([':', '：']).map(|(word, name)| (word.trim(), name.trim())) else {
            return;
        };
        if word.starts_with("Async Command") {
            return;
        }
        if word != "Finishing" && self.starting_word.is_none() || word == "Starting" {
            self.starting_word = Some(word.into());
        }
        let ends_open_one = self.sections.last().is_some_and(|section| cx.step(section.step).name == name);
        if self.starting_word.as_deref() == Some(word) {
            self.open(name, cx);
        } else if word == "Finishing" || ends_open_one {
            self.any_finished = true;
            if let Some(mut section) = self.sections.pop() {
                self.settle(&mut section, Status::Success, cx);
                cx.close(section.step, Status::Success);
                self.has_ended = section.has_steps && self.sections.is_empty();
            }
        }
    }

    fn open(&mut self, name: &str, cx: &mut Cx) {
        let kind = match name {
            "Initialize job" | "Initialize Job" | "Initialize containers" => StepKind::Setup,
            "Finalize Job" | "Post Job Cleanup" | "Stop Containers" => StepKind::Cleanup,
            _ => StepKind::Work,
        };
        let parent = self.sections.last_mut().map(|parent| {
            parent.has_steps = true;
            parent.step
        });
        self.has_start |= name.eq_ignore_ascii_case("Initialize job");
        self.has_cleanup |= name == "Finalize Job";
        let step = cx.open_next(parent, name, kind);
        self.sections.push(Section { step, has_steps: false, status: None, attempts: Attempts::default() });
    }

    fn error(&mut self, text: &str, row: &mut RowBody) {
        static EXIT: Pattern = Pattern::new(
            r"(exited with code|failed with (exit|return) code|returned exit code)[ :']+-?\d+'?\.?$|^(Bash|PowerShell|Cmd\.exe) .{0,40}\d'\.?$",
        );
        if EXIT.is_match(text) {
            (row.role, row.flagged) = (Role::Exit, false);
        }
        let is_canceled = text.contains("peration will be canceled") || text.contains("peration was canceled");
        let status = if is_canceled { Status::Canceled } else { Status::Failure };
        let so_far = self.sections.last_mut().map_or(&mut self.worst, |section| &mut section.status);
        *so_far = Some(so_far.map_or(status, |worst| worst.worst(status)));
    }

    /// Turns the open section's output so far into a failed attempt, and begins the next one.
    fn retry(&mut self, cx: &mut Cx) {
        let Some(section) = self.sections.last_mut() else { return };
        let first = cx.step(section.step).first;
        cx.end_below(Some(section.attempts.current.unwrap_or(section.step)), Status::Failure);
        section.attempts.failed(Place { row: first.row + 1, line: first.line + 1, column: 0 }, cx);
        section.attempts.begin(cx);
        section.status = None;
    }

    /// Records the outcome of a section that ends, on its own step and on the steps around it.
    fn settle(&mut self, section: &mut Section, without_errors: Status, cx: &mut Cx) {
        section.attempts.end(section.status.unwrap_or(without_errors), cx);
        if let Some(status) = section.status {
            cx.blame(Some(section.step), status);
            self.worst = Some(self.worst.map_or(status, |worst| worst.worst(status)));
        }
    }
}
