//! Which step of a Jenkins Pipeline failed. Jenkins marks none: it prints the error only after the pipeline's end, so
//! this is worked out from that error, from the stages that were skipped, and from what the tools said.

use crate::formats::prelude::*;

#[derive(Default)]
pub(super) struct Suspects {
    /// The commands and branches that ran, in order, except those in post actions.
    commands: Vec<Id>,
    /// The last step or stage that started, outside the post actions.
    last_step: Option<Id>,
    /// A stage was skipped for an earlier failure, so nothing that runs later is to blame.
    is_settled: bool,
    /// Steps whose errors were caught.
    caught: Vec<Id>,
    /// The first post action that threw an error, and that error's message once it has been read.
    failed_post_action: Option<(Id, Option<String>)>,
    /// Whether a post action failed under a condition, such as `failure`, that shows that the build had already failed.
    failed_before_post: bool,
    /// The first line of the error that ended the pipeline.
    uncaught: Option<String>,
}

impl Suspects {
    /// Records that `step` has started. `is_command` tells a command, such as `sh`, from other steps and from stages.
    pub fn ran(&mut self, step: Id, is_command: bool, cx: &Cx) {
        let is_post_action = cx.tree.lineage(Some(step)).any(|step| cx.tree.steps()[step].kind == StepKind::Cleanup);
        if !self.is_settled && !is_post_action {
            self.last_step = Some(step);
            self.commands.extend(is_command.then_some(step));
        }
    }

    /// Records that `stage` was skipped. `is_for_failure` says that an earlier failure was the reason.
    pub fn skipped(&mut self, stage: Id, is_for_failure: bool) {
        if self.last_step == Some(stage) {
            self.last_step = self.commands.last().copied();
        }
        self.is_settled |= is_for_failure;
    }

    /// Forgives the last step, since `catchError` or `retry` has caught and printed its error.
    pub fn catch(&mut self, cx: &mut Cx) {
        if let Some(step) = self.last_step.filter(|_| !self.is_settled) {
            cx.tolerate(step, "caught");
            self.caught.push(step);
        }
    }

    /// Forgets the error that was caught last, since its step is being tried again.
    pub fn retry(&mut self) {
        self.caught.pop();
    }

    pub fn post_action_failed(&mut self, step: Id, condition: &str) {
        self.failed_post_action.get_or_insert((step, None));
        self.failed_before_post |= matches!(condition, "failure" | "unsuccessful" | "regression");
    }

    /// Looks in a row of output for the message of a post action's error, or of the error that ended the pipeline.
    pub fn read(&mut self, text: &str, has_ended: bool) {
        static ERROR: Pattern = Pattern::new(
            r"^(ERROR: |Timeout has been exceeded|(Also: +)?([a-z]\w*\.)+[A-Z][\w$]*(Exception|Error|Failure)\b)",
        );
        if !has_ended {
            if let Some((_, message @ None)) = &mut self.failed_post_action {
                *message = ERROR.is_match(text).then(|| message_of(text).into());
            }
        } else if self.uncaught.is_none() && ERROR.is_match(text) {
            self.uncaught = Some(message_of(text).into());
        }
    }

    /// Puts the result of a build that did not pass on its steps. `is_whole` says that the pipeline's end was read.
    pub fn blame(&mut self, status: Status, is_unstable: bool, is_whole: bool, cx: &mut Cx) {
        if let Some((step, message)) = &self.failed_post_action {
            cx.blame(Some(*step), Status::Failure);
            // The pipeline ends with the first error that was thrown.
            if *message == self.uncaught && !self.is_settled && !self.failed_before_post {
                return;
            }
        }
        match self.uncaught.as_deref() {
            None if !self.caught.is_empty() => {
                for &step in &self.caught {
                    cx.step(step).tolerated = false;
                    cx.blame(Some(step), Status::Failure);
                }
            }
            _ if status == Status::Canceled => cx.blame(self.commands.last().copied().or(self.last_step), status),
            _ if is_unstable => {}
            Some(error) if !error.starts_with("script returned exit code") && !error.starts_with("Timeout") => {
                self.blame_other_than_a_command(status, cx)
            }
            None if is_whole && !self.is_settled && self.command_with_failed_tool(cx).is_none() => {
                cx.doubt("The pipeline set its result without an error, so the log does not tell which step failed.")
            }
            _ => self.blame_a_command(status, cx),
        }
    }

    /// Places the blame for an error that is no command's exit code. It came from a later step, or from the pipeline's
    /// own code.
    fn blame_other_than_a_command(&self, status: Status, cx: &mut Cx) {
        let Some(last) = self.last_step else { return };
        let is_passed_command = self.commands.last() == Some(&last) && cx.status(last) == Status::Success;
        let step = if is_passed_command { cx.step(last).parent } else { Some(last) };
        cx.blame(step, status);
    }

    /// Blames the command that most likely failed. That need not be the last: a `finally` block runs its commands after
    /// the one that failed, and nothing marks them as such.
    fn blame_a_command(&self, status: Status, cx: &mut Cx) {
        static CLEAN_UP: Pattern = Pattern::new(
            r"(?i)^(post( ?-?(build|actions?))?|clean( ?-?up)?( workspace)?|tear ?-?down|notify|notifications?|finally|finali[sz]e)$",
        );
        let Some(&last) = self.commands.last() else { return cx.blame(self.last_step, status) };
        let may_clean_up =
            |&step: &Id| cx.tree.lineage(Some(step)).any(|it| CLEAN_UP.is_match(&cx.tree.steps()[it].name));
        let last_at_work = self.commands.iter().copied().rfind(|step| !may_clean_up(step)).unwrap_or(last);
        let with_failed_tool = self.command_with_failed_tool(cx);
        if last_at_work == last || with_failed_tool.is_some_and(|step| step >= last_at_work) {
            return cx.blame(Some(with_failed_tool.filter(|&step| step >= last_at_work).unwrap_or(last)), status);
        }
        for step in [last_at_work, last] {
            for step in cx.tree.lineage(Some(step)).take_while(|&step| Some(step) != cx.base).collect::<Vec<_>>() {
                cx.step(step).status = Status::Unknown;
            }
        }
        let [first, second] = [last_at_work, last].map(|step| words::shorten(cx.step(step).title(), 60));
        cx.doubt(format!("The log does not tell whether \"{first}\" or \"{second}\" failed."));
    }

    /// The last command in which a tool reported a failure, and whose error was not caught.
    fn command_with_failed_tool(&self, cx: &Cx) -> Option<Id> {
        let is_uncaught = |step: &Id| !cx.tree.steps()[*step].tolerated;
        self.commands.iter().rev().take(20).copied().filter(is_uncaught).find(|&step| cx.holds_failure(Some(step)))
    }
}

/// Gives an error's bare message. The same error reads `ERROR: text` in one place, and `hudson.AbortException: text` in
/// another.
fn message_of(error: &str) -> &str {
    error.trim_start_matches("Also:").trim_start().split_once(": ").map_or(error, |(_, message)| message).trim()
}
