//! Passes one stream of the command on, while the journal keeps a copy.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::journal::Journal;
use super::system;

/// A process that the command has left behind, such as `tee`, has this long to add to the log.
const GRACE: Duration = Duration::from_millis(200);
/// No pipe holds more than this, so whatever comes after so many bytes was not written before the command's end.
const LARGEST_PIPE: usize = 1 << 20;
/// Where a read cannot be interrupted, we stop waiting for it after this long.
const PATIENCE: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(2);

/// Our end of a pipe or a terminal that the command writes to, and where that goes.
pub struct Stream {
    pub from: File,
    pub to: Target,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Output,
    Errors,
}

pub enum Outcome {
    Ended,
    /// The command has left a process behind that can still write to the stream.
    StillOpen(Stream),
    /// Nobody reads our own stream any more, as after `| head`.
    ReaderLeft,
    Lost(io::Error),
}

/// A thread that copies one stream.
pub struct Copier {
    thread: JoinHandle<Outcome>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// The output is only kept.
    is_quiet: bool,
    command_ended: OnceLock<Instant>,
    /// The thread is passing bytes on, which takes as long as our own reader does.
    is_writing: AtomicBool,
}

impl Copier {
    pub fn start(stream: Stream, journal: Arc<Journal>, is_quiet: bool) -> Self {
        let state = Arc::new(State { is_quiet, ..State::default() });
        let shared = state.clone();
        Self { thread: thread::spawn(move || copy(stream, &journal, &shared)), state }
    }

    /// Tells the thread that the command has ended.
    pub fn wind_down(&self) {
        self.state.command_ended.get_or_init(Instant::now);
    }

    /// Waits until all that the command wrote has been passed on.
    pub fn finish(self) -> Outcome {
        let mut waited = Duration::ZERO;
        while !system::CAN_POLL && !self.thread.is_finished() {
            if waited > PATIENCE {
                return Outcome::Ended;
            } else if !self.state.is_writing.load(Ordering::Relaxed) {
                waited += GLANCE;
            }
            thread::sleep(GLANCE);
        }
        self.thread.join().unwrap_or(Outcome::Ended)
    }
}

/// Returning closes the stream, which tells the command that nobody takes its output any more.
fn copy(mut stream: Stream, journal: &Journal, state: &State) -> Outcome {
    let (mut buffer, mut bytes_after_grace) = (vec![0; 1 << 16], 0);
    loop {
        let is_late = state.command_ended.get().is_some_and(|ended| ended.elapsed() > GRACE);
        let has_bytes = system::wait_for_bytes(&stream.from, if is_late { Duration::ZERO } else { GRACE / 4 });
        if is_late && (!has_bytes || bytes_after_grace > LARGEST_PIPE) {
            return Outcome::StillOpen(stream);
        } else if !has_bytes {
            continue;
        }
        let Some(bytes) = read(&mut stream.from, &mut buffer) else { return Outcome::Ended };
        bytes_after_grace += if is_late { bytes.len() } else { 0 };
        state.is_writing.store(true, Ordering::Relaxed);
        let passed = if state.is_quiet { Ok(()) } else { stream.to.pass_on(bytes) };
        journal.add(stream.to, bytes);
        state.is_writing.store(false, Ordering::Relaxed);
        match passed {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Outcome::ReaderLeft,
            Err(error) => return Outcome::Lost(error),
        }
    }
}

/// The next bytes of `from`, or `None` at its end. A terminal tells of its end with an error.
pub fn read<'a>(from: &mut impl Read, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    loop {
        match from.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return None,
            Ok(count) => return Some(&buffer[..count]),
        }
    }
}

impl Target {
    pub fn pass_on(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Output => write_patiently(bytes, &mut io::stdout()),
            Self::Errors => write_patiently(bytes, &mut io::stderr()),
        }
    }
}

/// Some runners hand over streams that do not block, so a full one is tried again.
fn write_patiently(mut bytes: &[u8], to: &mut impl Write) -> io::Result<()> {
    loop {
        let step = if bytes.is_empty() { to.flush().map(|()| None) } else { to.write(bytes).map(Some) };
        match step {
            Ok(None | Some(0)) => return Ok(()),
            Ok(Some(count)) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                thread::sleep(GLANCE)
            }
            Err(error) => return Err(error),
        }
    }
}
