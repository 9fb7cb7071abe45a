//! The log of a command that is running: both of its streams, with a time before each line.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use whyred_parser::internal::{Known, journal as marks};

use super::copier::Target;
use super::spool::Spool;
use crate::console::tell;
use crate::files::complaint;

/// A line that has not ended by this length is written as it is, so that memory stays flat.
pub const LONGEST_LINE: usize = 1 << 20;

pub struct Journal(Mutex<Pages>);

struct Pages {
    /// A failure is explained from this copy, since the command may remove the kept one, or fill its disk.
    spool: Spool,
    /// The file of `--log`, or why it cannot be written.
    kept: Option<Result<(PathBuf, File), String>>,
    /// Each stream's last line waits here until it ends, so that the other stream cannot split it.
    unfinished: [Vec<u8>; 2],
    started: Instant,
    last_output: Option<Instant>,
}

impl Journal {
    /// With a `path`, the log is kept there too.
    pub fn new(path: Option<&Path>) -> Self {
        let create = |path: &Path| Ok((path.into(), File::create(path).map_err(|error| complaint(path, &error))?));
        let journal = Self(Mutex::new(Pages {
            spool: Spool::default(),
            kept: path.map(create),
            unfinished: Default::default(),
            started: Instant::now(),
            last_output: None,
        }));
        if path.is_some() {
            journal.add_own_line(marks::START);
        }
        journal
    }

    pub fn add(&self, stream: Target, bytes: &[u8]) {
        let mut pages = self.pages();
        pages.last_output = Some(Instant::now());
        pages.add(stream, bytes);
    }

    /// Adds a line that the command did not print, after all that it did.
    pub fn add_own_line(&self, text: &str) {
        let mut pages = self.pages();
        for stream in [Target::Output, Target::Errors] {
            if !pages.unfinished[stream as usize].is_empty() {
                pages.add(stream, b"\n");
            }
        }
        pages.add(Target::Errors, format!("{text}\n").as_bytes());
    }

    /// Whether the command has printed nothing.
    pub fn is_empty(&self) -> bool {
        self.pages().last_output.is_none()
    }

    /// How long the command has printed nothing.
    pub fn silence(&self) -> Duration {
        let pages = self.pages();
        pages.last_output.unwrap_or(pages.started).elapsed()
    }

    /// Ends the log with what is `known` of the command, and gives it.
    pub fn finish(&self, known: &Known) -> Spool {
        self.add_own_line(&marks::end(known));
        let mut pages = self.pages();
        if let Some(Err(why)) = pages.kept.take() {
            tell(&format!("the log could not be kept: {why}"));
        }
        std::mem::take(&mut pages.spool).finish(&stamp())
    }

    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pages {
    fn add(&mut self, stream: Target, bytes: &[u8]) {
        let (stamp, line, mut lines) = (stamp(), &mut self.unfinished[stream as usize], Vec::new());
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            // With binary output left in, the whole log would be refused as no text.
            line.extend(piece.iter().map(|&byte| if marks::is_binary_byte(byte) { b'?' } else { byte }));
            if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
                line.push(b'\n');
            }
            if line.ends_with(b"\n") {
                lines.extend_from_slice(stamp.as_bytes());
                lines.append(line);
            }
        }
        self.spool.add(&lines);
        if let Some(Ok((path, file))) = &mut self.kept
            && let Err(error) = file.write_all(&lines)
        {
            self.kept = Some(Err(complaint(path, &error)));
        }
    }
}

fn stamp() -> String {
    format!("{} ", humantime::format_rfc3339_millis(SystemTime::now()))
}
