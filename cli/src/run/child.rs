//! Starts the command, and passes each of its streams on while the journal keeps a copy.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::journal::Journal;
use super::signals::{self, Forwarder};
use crate::console::tell;

/// A daemon that the command has left behind may hold its streams open. We wait for more for this long in all.
const PATIENCE: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(2);

/// A thread that copies one stream.
struct Copier {
    /// It ends with an error if output was lost.
    thread: JoinHandle<io::Result<()>>,
    /// It is passing bytes on, which takes as long as our own reader does.
    is_writing: Arc<AtomicBool>,
}

pub fn run(command: &[OsString], journal: &Arc<Journal>) -> io::Result<ExitStatus> {
    let mut forwarder = Forwarder::new();
    let mut child =
        Command::new(&command[0]).args(&command[1..]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    forwarder.send_to(&child);
    let output = child.stdout.take().map(|from| Copier::start(from, io::stdout(), journal.clone(), 0));
    let errors = child.stderr.take().map(|from| Copier::start(from, io::stderr(), journal.clone(), 1));
    let status = child.wait();
    drop(forwarder);
    let losses: Vec<io::Error> = output.into_iter().chain(errors).filter_map(|copier| copier.drain().err()).collect();
    if let Some(loss) = losses.first() {
        tell(&format!("some of the command's output could not be written: {loss}"));
    }
    // Without us in between, the command would have failed at that write itself.
    status.map(|status| if status.success() && !losses.is_empty() { signals::failure() } else { status })
}

impl Copier {
    fn start(
        mut from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        journal: Arc<Journal>,
        stream: usize,
    ) -> Self {
        let is_writing = Arc::new(AtomicBool::new(false));
        let flag = is_writing.clone();
        let copy = move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let bytes = match from.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return Ok(()),
                    Ok(count) => &buffer[..count],
                };
                flag.store(true, Ordering::Relaxed);
                let passed = pass_on(bytes, &mut to);
                journal.add(stream, bytes);
                flag.store(false, Ordering::Relaxed);
                // Returning closes the pipe, which tells the command that nobody takes its output any more.
                match passed {
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
                    other => other?,
                }
            }
        };
        Self { thread: thread::spawn(copy), is_writing }
    }

    /// Waits for the stream's end, or until waiting for the other side has used up our patience.
    fn drain(self) -> io::Result<()> {
        let mut patience = PATIENCE;
        while !self.thread.is_finished() {
            if !self.is_writing.load(Ordering::Relaxed) {
                let Some(rest) = patience.checked_sub(GLANCE) else { return Ok(()) };
                patience = rest;
            }
            thread::sleep(GLANCE);
        }
        self.thread.join().unwrap_or(Ok(()))
    }
}

/// Some runners hand over streams that do not block, so a full one is tried again.
fn pass_on(mut bytes: &[u8], to: &mut impl Write) -> io::Result<()> {
    loop {
        let step = if bytes.is_empty() { to.flush().map(|()| None) } else { to.write(bytes).map(Some) };
        match step {
            Ok(None | Some(0)) => return Ok(()),
            Ok(Some(count)) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
                thread::sleep(GLANCE)
            }
            Err(error) => return Err(error),
        }
    }
}
