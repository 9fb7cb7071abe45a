//! What is known of a build from outside its log, as when the command has run it.

use serde::{Deserialize, Serialize};

use crate::model::{Build, Commit, NoticeKind, Status};

/// A shell gives this exit code to a command that Ctrl+C has ended.
const INTERRUPTED: i32 = 130;

/// Saved pages hold this as JSON, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    /// The exit code of the log's command, which decides the verdict.
    pub exit_code: Option<i32>,
    /// How long that command ran. The log tells only of the time between its first line and its last.
    pub duration_ms: Option<u64>,
    pub commit: Option<Commit>,
    /// The folder that the commit was checked out in.
    pub checkout: Option<String>,
    /// The folder that the command ran in.
    pub directory: Option<String>,
    pub job_url: Option<String>,
}

impl Known {
    /// Fills what is missing here from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            exit_code: self.exit_code.or(other.exit_code),
            duration_ms: self.duration_ms.or(other.duration_ms),
            commit: self.commit.or(other.commit),
            checkout: self.checkout.or(other.checkout),
            directory: self.directory.or(other.directory),
            job_url: self.job_url.or(other.job_url),
        }
    }

    pub(crate) fn apply_to(self, build: &mut Build) {
        build.commit = self.commit.or(build.commit.take());
        build.checkout = self.checkout.or(build.checkout.take());
        build.directories.of_command = self.directory;
        build.job.url = self.job_url.or(build.job.url.take());
        build.verdict.duration_ms = self.duration_ms.or(build.verdict.duration_ms);
        let Some(code) = self.exit_code else { return };
        let verdict = &mut build.verdict;
        verdict.status = match code {
            0 => Status::Success,
            INTERRUPTED => Status::Canceled,
            _ if verdict.status.is_failure() => verdict.status,
            _ => Status::Failure,
        };
        (verdict.inferred, verdict.partial, verdict.expected) = (false, false, false);
        verdict.word = (code != 0).then(|| format!("exit code {code}"));
        build.notices.retain(|notice| notice.kind != NoticeKind::Doubt);
    }
}
