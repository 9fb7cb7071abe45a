//! What the text of an `##[error]` means. GitHub's runner prints its own errors just as it prints a program's.

use crate::formats::prelude::*;

pub(super) enum Meaning {
    /// The script ended with an exit code.
    ExitCode,
    /// The runner ended the step, with this status.
    Stops(Status),
    /// The runner could not prepare a step.
    CannotStart,
    /// The text is an action's error or a program's annotation, which by itself fails nothing.
    Other,
}

impl Meaning {
    pub fn of(text: &str) -> Self {
        static LOST: Pattern = Pattern::new(r"received a shutdown signal|lost communication with the server");
        static STOPPED: Pattern = Pattern::new(concat!(
            r"has timed out after|maximum execution time|^An error occurred trying to start process",
            r"|^Unable to process (file )?command |^Docker \w+ failed with exit code|^Failed to run: ",
            r"|^Executing the custom container implementation failed|^No space left on device",
        ));
        static UNPREPARED: Pattern = Pattern::new(concat!(
            r"^Can't find 'action\.yml'|^The template is not valid|^Unable to resolve action|^Missing download info",
            r"|^Error when evaluating '|^An error occurred while evaluating|^Failed to load \S+action\.ya?ml",
            r"|^File not found: '.*/_actions/|^GitHub\.DistributedTask\.",
        ));
        if text.starts_with("Process completed with exit code") {
            Self::ExitCode
        } else if text.starts_with("The operation was canceled") {
            Self::Stops(Status::Canceled)
        } else if LOST.is_match(text) {
            Self::Stops(Status::InfraFailure)
        } else if STOPPED.is_match(text) {
            Self::Stops(Status::Failure)
        } else if UNPREPARED.is_match(text) {
            Self::CannotStart
        } else {
            Self::Other
        }
    }
}
