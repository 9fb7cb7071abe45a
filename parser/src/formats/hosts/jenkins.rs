//! Jenkins: freestyle jobs, the failure mail, and the verdict that Pipeline shares with them.

use super::jenkins_pipeline::Pipeline;
use crate::formats::prelude::*;
use crate::text::prefixes::stamp;

pub(super) const HOST: Host = Host {
    signs: &[
        ("\n[Pipeline] ", 10),
        ("\x1b[8mha:", 10),
        ("' marked build as ", 10),
        ("' changed build result to ", 10),
        ("\nFinished: SUCCESS", 10),
        ("\nFinished: FAILURE", 10),
        ("\nFinished: UNSTABLE", 10),
        ("\nFinished: ABORTED", 10),
        ("\nFinished: NOT_BUILT", 10),
        ("\nX-Jenkins-Job:", 60),
        (" in Jenkins: ", 5),
        ("\nSubject: Jenkins build ", 10),
        ("/display/redirect", 5),
        ("[...truncated ", 5),
        (" # timeout=10", 4),
        ("] $ /bin/", 4),
        (" in workspace ", 4),
    ],
    first_lines: &[
        "Started by user",
        "Started by timer",
        "Started by an SCM",
        "Started by upstream",
        "Started by GitHub",
    ],
    stampers: &[stamp::bracketed, stamp::wide_clock, stamp::clock, stamp::dated],
    collapsed: Collapsed {
        signs: &[
            r"-{42} (\[\.\.\.truncated |Started by )",
            r"\S \[Pipeline\] \S.* \[Pipeline\] \S",
            r"\w Build step '[^']+' marked build as failure",
        ],
        row_starts: &[
            r"-{42} ",
            r"Changes:",
            r"\[\.\.\.truncated ",
            r"Build step '",
            r"\[Pipeline\] ",
            r"\[[\w.@-]+\] \$ ",
            r"\+ [a-z./]",
            r"> git ",
            r"Finished: [A-Z_]{7}",
            r"Started by ",
            r"Building (remotely )?on ",
            r"Archiving artifacts|Recording test results|Sending e-mails to",
        ],
        row_ends: &[
            r"truncated [\d.]+ \w+\.\.\.\]",
            r"marked build as failure",
            r"# timeout=\d+",
            r"/tmp/(jenkins|hudson)\d+\.sh",
        ],
    },
    ..Host::new::<Jenkins>("jenkins", &["[Pipeline] ", "Build step '"])
};

/// In a failure mail, the log starts after this line of hyphens.
const MAIL_RULE: &str = "------------------------------------------";

#[derive(Default)]
struct Jenkins {
    started: bool,
    /// Whether the reader is in a mail's headers and list of changes.
    in_preface: bool,
    /// The result to use if there is no `Finished:` line. It comes from a mail, which is sent before that line is
    /// logged, or from a freestyle step's ending.
    stated_result: Option<(Status, Option<String>)>,
    /// The current freestyle step, which the next `Build step '...'` line would name.
    step: Option<Id>,
    pipeline: Option<Pipeline>,
    conclusion: Conclusion,
}

impl HostReader for Jenkins {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static MAIL_START: Pattern = Pattern::new(r"^(See <?https?://|From |[A-Z][\w-]+: )");
        let text = row.text;
        if !self.started && !text.trim().is_empty() {
            self.started = true;
            self.in_preface = MAIL_START.is_match(text) && !text.starts_with("ERROR") && !text.starts_with("Finished");
        }
        if self.in_preface && self.preface(row, cx) {
            return;
        }
        if let Some(amount) = text.strip_prefix("[...truncated ").and_then(|rest| rest.strip_suffix("...]")) {
            cx.tree.notice(NoticeKind::Truncated, format!("Jenkins cut {amount} from the start of the log."));
            self.step = Some(cx.open_next(None, "(start cut off)", StepKind::Work));
            row.role = Role::Mark;
        } else if let Some(result) = text.strip_prefix("Finished: ").and_then(|word| result(word.trim_end())) {
            self.end(result, cx);
            row.role = Role::Mark;
        } else if let Some(pipeline) = &mut self.pipeline {
            pipeline.read(row, cx);
        } else if text.starts_with("[Pipeline] ") {
            cx.end_below(None, Status::Success);
            self.pipeline.insert(Pipeline::default()).read(row, cx);
        } else {
            self.freestyle(row, cx);
        }
    }

    fn stage(&self) -> Stage {
        match (self.conclusion.stage(), &self.stated_result) {
            (Stage::Running, Some((status, _))) if *status != Status::Success => Stage::Failed,
            (stage, _) => stage,
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        if let Some(result) = self.stated_result.take().filter(|_| self.conclusion.status().is_none()) {
            self.end(result, cx);
        }
        self.conclusion.ending()
    }
}

impl Jenkins {
    /// Reads a row that comes before a mail's log. Returns false if the row is already part of the log.
    fn preface(&mut self, row: &mut RowBody, cx: &mut Cx) -> bool {
        static SEE: Pattern = Pattern::new(r"^See <?(https?://[^\s>]*/job/([^/\s>]+)/(?:[^\s>]*?/)?(\d+)/)");
        static HEADER: Pattern = Pattern::new(r"^([\w-]+:|[ \t]|From |See |\[|$)");
        let text = row.text;
        if let Some([url, name, number]) = SEE.captures(text) {
            *cx.job() =
                Job { name: Some(name.into()), number: Some(number.into()), url: Some(url.into()), ..Job::default() };
        } else if let Some(word) = text.strip_prefix("X-Jenkins-Result: ") {
            self.stated_result = result(word.trim());
        } else if let Some(subject) = text.strip_prefix("Subject: ") {
            let said = [("unstable", "UNSTABLE"), ("back to", "SUCCESS"), ("Build failed", "FAILURE")];
            let said = said.into_iter().find(|(words, _)| subject.contains(words)).and_then(|(_, word)| result(word));
            self.stated_result = self.stated_result.take().or(said);
        } else if text.trim() == MAIL_RULE {
            self.in_preface = false;
            // Only the mail about a failure carries the log.
            self.stated_result = self.stated_result.take().or(result("FAILURE"));
        } else if text.starts_with("[Pipeline]") || cx.job().url.is_none() && !HEADER.is_match(text) {
            self.in_preface = false;
            return false;
        }
        row.role = Role::Mark;
        true
    }

    fn freestyle(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static COMMAND: Pattern = Pattern::new(r"^\[[^\]]+\] \$ (.+)");
        static ENDING: Pattern = Pattern::new(r"^Build step '(.+)' (?:marked build as|changed build result to) (\w+)");
        static PUBLISHER: Pattern = Pattern::new(
            r"^(Recording test results|Archiving artifacts|Sending e-mails|Notifying upstream|Performing Post build)",
        );
        let text = row.text;
        if text.starts_with('[')
            && let Some([command]) = COMMAND.captures(text)
        {
            let name = match command {
                _ if command.contains("/jenkins") || command.contains("/hudson") => "Execute shell",
                _ if command.starts_with("cmd /c call") => "Execute Windows batch command",
                _ => command,
            };
            self.step = Some(cx.open_next(None, name, StepKind::Work));
            row.role = Role::Echo;
        } else if text.starts_with("Build step '")
            && let Some([name, word]) = ENDING.captures(text)
        {
            let step = match self.step.take() {
                Some(step) if cx.step(step).kind != StepKind::Setup => step,
                _ => cx.open_next(None, name, StepKind::Work),
            };
            cx.step(step).name = name.into();
            cx.close(step, result(&word.to_uppercase()).map_or(Status::Failure, |(status, _)| status));
            // Logs are often pasted up to here, and nothing after it can make the build pass.
            self.stated_result = self.stated_result.take().or(result(&word.to_uppercase()));
            row.role = Role::Exit;
        } else if text.starts_with("Build was aborted") || text.starts_with("Build timed out") {
            cx.blame(self.step, Status::Canceled);
        } else if text.starts_with(['R', 'A', 'S', 'N', 'P']) && PUBLISHER.is_match(text) {
            if self.step.is_none_or(|step| cx.step(step).kind != StepKind::Cleanup) {
                self.step = Some(cx.open_next(None, "Post-build actions", StepKind::Cleanup));
            }
        } else if text.starts_with("Started by ") && self.step.is_none() {
            self.step = Some(cx.open_next(None, "Set up and check out", StepKind::Setup));
        } else if self.step.is_none() {
            if self.conclusion.status().is_none() && !text.trim().is_empty() {
                let failed = self.stated_result.is_some() && cx.tree.steps().iter().rev().take(50).any(Step::is_fatal);
                let (name, kind) =
                    if failed { ("Post-build actions", StepKind::Cleanup) } else { ("Build", StepKind::Work) };
                self.step = Some(cx.open_next(None, name, kind));
            }
        } else if text.starts_with("+ ") {
            row.role = Role::Echo;
        }
    }

    fn end(&mut self, (status, word): (Status, Option<String>), cx: &mut Cx) {
        if let Some(mut pipeline) = self.pipeline.take() {
            pipeline.end(status, word.as_deref() == Some("UNSTABLE"), cx);
        } else if status != Status::Success {
            // A failed checkout, or a Maven job, has no line that names the step.
            let own = |(_, step): &(Id, &Step)| step.parent == cx.base;
            let steps = || cx.tree.steps().iter().enumerate().rev().filter(own);
            let last = steps().find(|(_, step)| step.kind != StepKind::Cleanup).map(|(id, _)| id);
            if steps().all(|(_, step)| !step.status.is_failure() && step.status != Status::Canceled) {
                cx.blame(last, status);
            }
        }
        cx.end_below(None, Status::Success);
        self.step = None;
        let verdict = self.conclusion.state_at_end(status);
        verdict.word = verdict.word.take().or(word);
    }
}

/// Gives the status for a Jenkins result, and the result's own word if that says more than the status.
fn result(word: &str) -> Option<(Status, Option<String>)> {
    match word {
        "SUCCESS" => Some((Status::Success, None)),
        "FAILURE" => Some((Status::Failure, None)),
        "UNSTABLE" => Some((Status::Failure, Some(word.into()))),
        "ABORTED" | "NOT_BUILT" => Some((Status::Canceled, Some(word.into()))),
        _ => None,
    }
}
