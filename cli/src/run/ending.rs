//! How the command ended, and the lines that tell the log of it where the command itself could not.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::time::Duration;

use whyred_parser::internal::words;

/// A shell exits with these where it cannot start a command.
const NOT_FOUND: i32 = 127;
const NOT_RUNNABLE: i32 = 126;
/// `timeout` exits with this once it has stopped its command.
const TIMED_OUT: i32 = 124;
/// A shell gives this code to a command that wrote to a pipe without a reader.
const BROKEN_PIPE: i32 = 141;

#[derive(Default)]
pub struct Ending {
    /// The code as a shell would give it.
    pub exit_code: i32,
    /// The number of the signal that ended the command, if one did.
    pub signal: Option<i32>,
    /// What a signal did to the command, in words that the rules know.
    pub signal_lines: Vec<String>,
    pub has_lost_reader: bool,
}

impl Ending {
    /// What a shell would say and do if it could not start `program`.
    pub fn unstarted(program: &OsStr, error: &io::Error) -> (String, Self) {
        let (why, exit_code) = match error.kind() {
            ErrorKind::NotFound => ("command not found".into(), NOT_FOUND),
            _ => (error.to_string(), NOT_RUNNABLE),
        };
        (format!("whyred: {}: {why}", program.display()), Self { exit_code, ..Self::default() })
    }

    /// A command whose reader has left, as `head` does, has not failed in any way that needs explaining.
    pub fn is_worth_explaining(&self) -> bool {
        self.exit_code != 0 && !(self.has_lost_reader && self.exit_code == BROKEN_PIPE)
    }

    /// The lines to add to the log. `silence` is the time since the command's last output.
    pub fn lines(&self, program: &str, silence: Duration, has_printed_nothing: bool) -> Vec<String> {
        match self.exit_code {
            0 => Vec::new(),
            TIMED_OUT => {
                let silence = words::duration(silence.as_millis().try_into().unwrap_or(u64::MAX));
                vec![format!("The command timed out with exit code 124, after {silence} of silence")]
            }
            _ if has_printed_nothing && self.signal_lines.is_empty() => vec![format!("{program} printed nothing")],
            _ => self.signal_lines.clone(),
        }
    }
}
