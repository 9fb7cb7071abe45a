//! How a host's job ended.

use crate::model::{Status, Verdict};

/// How far a job has come, which tells whether a row can be the start of another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Running,
    /// It runs its script, which may print the log of another job.
    InScript,
    /// It has failed, and may still be cleaning up.
    Failed,
    /// Its last line has been read.
    Ended,
}

/// What a host's reader says at the end of its log.
pub(super) struct Ending {
    pub verdict: Verdict,
    /// A success rests on the host's own word or on its proper end, and not merely on the lack of a failure mark.
    pub is_proven: bool,
}

/// The verdict that a host has printed so far. Nothing that follows a failure can make it a success.
#[derive(Default)]
pub(super) struct Conclusion {
    verdict: Option<Verdict>,
    has_ended: bool,
}

impl Ending {
    /// The host prints no verdict, and its log came to its proper end with this status.
    pub fn inferred(status: Status) -> Self {
        Self { verdict: Verdict { status, inferred: true, ..Verdict::default() }, is_proven: true }
    }

    /// The log has neither a verdict nor a sure end, and this is the status of what it holds.
    pub fn so_far(status: Status) -> Self {
        Self { is_proven: false, ..Self::inferred(status) }
    }

    /// Marks the log as only a part of its job, unless it `is_whole`. Such a log cannot pass.
    pub fn partial_unless(mut self, is_whole: bool) -> Self {
        self.verdict.partial |= !is_whole;
        self
    }
}

impl Conclusion {
    /// Takes the host's own word for the job's status. Gives the verdict, for details to be added.
    pub fn state(&mut self, status: Status) -> &mut Verdict {
        let status = self.status().map_or(status, |earlier| earlier.worst(status));
        let verdict = self.verdict.get_or_insert_default();
        verdict.status = status;
        verdict
    }

    /// Takes the status from the job's last line.
    pub fn state_at_end(&mut self, status: Status) -> &mut Verdict {
        self.has_ended = true;
        self.state(status)
    }

    pub fn status(&self) -> Option<Status> {
        self.verdict.as_ref().map(|verdict| verdict.status)
    }

    pub fn stage(&self) -> Stage {
        match self.status() {
            _ if self.has_ended => Stage::Ended,
            None | Some(Status::Success) => Stage::Running,
            Some(_) => Stage::Failed,
        }
    }

    /// The status is unknown if the host has printed none.
    pub fn ending(&mut self) -> Ending {
        Ending { verdict: self.verdict.take().unwrap_or_default(), is_proven: true }
    }
}
