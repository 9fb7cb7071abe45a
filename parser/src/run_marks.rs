//! The lines that `whyred run` adds to a command's log, so that a kept log says how its command ended. People keep such
//! logs, so these forms must be read by every later release.

use crate::known::Known;
use crate::model::{Build, NoticeKind, Status, words};

pub(crate) const PREFIX: &str = "whyred-run-";
/// A kept log starts with this line, so one that lacks its end is known to be cut off.
pub const START: &str = "whyred-run-start";
const GAP: &str = "whyred-run-gap ";
const END: &str = "whyred-run-end ";

/// The line that stands where `bytes` of the output were dropped.
pub fn gap(bytes: u64) -> String {
    format!("{GAP}{bytes}")
}

/// The last line.
pub fn end(known: &Known) -> String {
    let mut json = serde_json::to_value(known).unwrap_or_default();
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    format!("{END}{json}")
}

/// What the marks of a log have said so far. They count only at its first and last row, or between two such logs that
/// were joined, since a job may also print a kept log.
#[derive(Default)]
pub(crate) struct Marks {
    has_rows: bool,
    starts_log: bool,
    ends_log: bool,
    /// A command has started, and its end has not been seen.
    is_running: bool,
    /// Something stands between the end of one command and the start of the next, or an end is missing.
    has_unknown_part: bool,
    /// The end of the first command that failed, or else of the last.
    end: Option<Known>,
    dropped_bytes: u64,
}

impl Marks {
    /// Takes the body of the next row, and says whether that is a mark.
    pub fn row(&mut self, body: &str) -> bool {
        if body.is_empty() {
            return false;
        }
        let (is_first, follows_end) = (!self.has_rows, self.ends_log);
        (self.has_rows, self.ends_log) = (true, false);
        self.has_unknown_part |= follows_end && body != START;
        if !body.starts_with(PREFIX) {
            return false;
        } else if body == START {
            self.starts_log |= is_first;
            self.has_unknown_part |= !is_first && !follows_end;
            self.is_running = true;
        } else if let Some(bytes) = body.strip_prefix(GAP).and_then(|bytes| bytes.parse().ok()) {
            self.dropped_bytes = bytes;
        } else if let Some(end) = body.strip_prefix(END).and_then(|json| serde_json::from_str(json).ok()) {
            (self.ends_log, self.is_running) = (true, false);
            self.end = self.end.take().filter(|earlier| earlier.exit_code != Some(0)).or(Some(end));
        } else {
            return false;
        }
        true
    }

    /// Tells `build` what its log lacks, and gives what the marks know of it.
    pub fn finish(self, build: &mut Build) -> Known {
        if self.dropped_bytes > 0 {
            let size = words::size(self.dropped_bytes);
            build.add_notice(NoticeKind::Truncated, format!("There was no room to keep {size} of the output."));
        }
        let is_whole = self.ends_log && !self.has_unknown_part;
        match self.end {
            Some(end) if is_whole || self.starts_log && end.exit_code != Some(0) => end,
            _ => {
                if self.starts_log && self.is_running {
                    let text = "The log has no exit code: it was cut off, or its command was still running.";
                    build.add_notice(NoticeKind::Truncated, text);
                    build.verdict.partial |= matches!(build.verdict.status, Status::Success | Status::Unknown);
                }
                Known::default()
            }
        }
    }
}
