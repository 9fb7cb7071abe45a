//! Where in the tree a row stands.

use crate::model::{Build, Status, StepKind};

/// The steps around a row, as indexes into the build's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    pub step: Option<usize>,
    /// The innermost command, task or stage. A block counts as first or last within this step.
    pub command: Option<usize>,
    /// The innermost step that failed for good.
    pub fatal: Option<usize>,
    /// The innermost step whose failure was forgiven.
    pub tolerated: Option<usize>,
    /// The innermost step that passed, if that is further in than any that failed.
    pub passed: Option<usize>,
    /// The outermost step.
    pub top: Option<usize>,
    pub is_cleanup: bool,
}

impl Setting {
    /// The setting of the rows that `step` printed.
    pub fn of(build: &Build, step: Option<usize>) -> Self {
        let mut setting = Self { step, ..Self::default() };
        let mut is_decided = false;
        for at in build.lineage(step) {
            let step = &build.steps[at];
            setting.top = Some(at);
            setting.is_cleanup |= step.kind == StepKind::Cleanup && !step.is_fatal();
            match step.kind {
                StepKind::Group => continue,
                StepKind::Work | StepKind::Setup | StepKind::Cleanup => setting.command = setting.command.or(Some(at)),
                // What a tool does within one run is part of the command that ran it.
                _ => setting.command = None,
            }
            if step.tolerated {
                setting.tolerated = setting.tolerated.or(Some(at));
            } else if step.ended_badly() {
                setting.fatal = setting.fatal.or(Some(at));
            } else if matches!(step.status, Status::Success | Status::Skipped) && !is_decided {
                setting.passed = Some(at);
            }
            is_decided |= step.status != Status::Unknown;
        }
        setting
    }

    /// Whether the row is in a step that failed for good, and in nothing that passed or was forgiven.
    pub fn counts(&self) -> bool {
        self.fatal.is_some() && self.passed.is_none() && self.tolerated.is_none()
    }

    /// Whether the row is in a step that passed, was forgiven, or only cleans up.
    pub fn is_harmless(&self) -> bool {
        self.passed.is_some() || self.tolerated.is_some() || self.is_cleanup
    }

    /// Whether the outermost step failed for good.
    pub fn top_failed(&self, build: &Build) -> bool {
        self.top.is_some_and(|top| build.steps[top].ended_badly())
    }

    /// Whether the row is in a part of a tool's run that passed, within a command that did not. Tools that work on
    /// several things at once can print an error under the wrong one.
    pub fn is_in_passed_part(&self, build: &Build) -> bool {
        let has_passed = |command: usize| build.steps[command].status == Status::Success;
        self.passed.is_some() && self.command != self.passed && !self.command.is_some_and(has_passed)
    }

    /// Whether the row is among the first to be searched for a cause.
    pub fn is_near_failure(&self, build: &Build) -> bool {
        let in_passed_test = self.passed.is_some_and(|step| build.steps[step].kind == StepKind::Test);
        self.passed.is_none() || self.tolerated.is_some() || self.is_in_passed_part(build) && !in_passed_test
    }
}
