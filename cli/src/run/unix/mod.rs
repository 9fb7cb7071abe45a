//! Runs the command so that it cannot tell us from a shell. It stays in our process group and keeps our standard input,
//! our controlling terminal and the signals that we were told to ignore. Only its two output streams lead to us.

mod helpers;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, exit};
use std::time::Duration;

use nix::sys::signal::Signal;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Resource, Rlimit, setrlimit};

pub use self::helpers::{act_as_helper, keep_passing_on};
use self::signals::Signals;
use self::terminal::Terminal;
use super::copier::{Stream, Target};
use super::ending::Ending;

/// Whether [`wait_for_bytes`] can tell, so that a read never blocks.
pub const CAN_POLL: bool = true;

/// From its making on, signals wait for the command, and a limit on the size of files is an error rather than our end.
pub struct Launcher(Signals);

pub struct Running {
    child: Child,
    signals: Signals,
    terminals: Vec<Terminal>,
    memory_kills_before: Option<u64>,
}

impl Launcher {
    pub fn new() -> Self {
        Self(Signals::hold())
    }

    pub fn start(self, command: &[OsString]) -> io::Result<(Running, Vec<Stream>)> {
        let (mut streams, mut terminals) = (Vec::new(), Vec::new());
        let mut stand_in_for = |own: BorrowedFd, to: Target| {
            let (ours, theirs): (OwnedFd, OwnedFd) = match own.is_terminal().then(|| Terminal::like(own)) {
                Some(Ok((terminal, ours, theirs))) => {
                    terminals.push(terminal);
                    (ours, theirs)
                }
                _ => io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?,
            };
            streams.push(Stream { from: ours.into(), to });
            io::Result::Ok(theirs)
        };
        let output = stand_in_for(io::stdout().as_fd(), Target::Output)?;
        // Only one stream keeps the order of lines that end up in one place.
        let errors =
            if have_one_target() { output.try_clone()? } else { stand_in_for(io::stderr().as_fd(), Target::Errors)? };
        let (witness, memory_kills_before) = (helpers::witness().ok(), memory_kills());
        let child = helpers::start(command, output, errors, self.0.inherited())?;
        self.0.forward_to(&child, witness);
        terminals.iter().for_each(|terminal| terminal.follow(&child));
        Ok((Running { child, signals: self.0, terminals, memory_kills_before }, streams))
    }
}

impl Running {
    pub fn wait(&mut self) -> io::Result<Ending> {
        let status = self.child.wait()?;
        let received = self.signals.stop_forwarding();
        self.terminals.iter().for_each(Terminal::restore);
        let exit_code = status.code().unwrap_or(128 + status.signal().unwrap_or(0));
        // A shell that runs a script passes the signal that killed its command on as an exit code.
        let killed = (exit_code == 128 + Signal::SIGKILL as i32).then_some(Signal::SIGKILL);
        let signal = status.signal().and_then(|number| Signal::try_from(number).ok()).or(killed).or(received);
        let signal_lines = signal.map(|signal| self.lines_about(signal)).unwrap_or_default();
        Ok(Ending { exit_code, signal: status.signal(), signal_lines, ..Ending::default() })
    }

    /// Lets signals act on us again.
    pub fn finish(self) {
        self.signals.release();
    }

    /// A crash is told in a shell's words.
    fn lines_about(&self, signal: Signal) -> Vec<String> {
        let stopped = format!("The command was stopped by {signal} from outside");
        let lines: &[&str] = match signal {
            Signal::SIGABRT => &["Aborted"],
            Signal::SIGBUS => &["Bus error"],
            Signal::SIGFPE => &["Floating point exception"],
            Signal::SIGILL => &["Illegal instruction"],
            Signal::SIGSEGV => &["Segmentation fault"],
            Signal::SIGTRAP => &["Trace/breakpoint trap"],
            Signal::SIGSYS => &["Bad system call"],
            Signal::SIGPIPE => &["Broken pipe"],
            Signal::SIGXCPU => &["CPU time limit exceeded"],
            Signal::SIGXFSZ => &["File size limit exceeded"],
            Signal::SIGKILL => match self.memory_kills_before.zip(memory_kills()) {
                Some((before, after)) if after > before => &["Out of memory: the kernel has killed a process"],
                Some(_) => &["The kernel has killed nothing for lack of memory", &stopped],
                None => &["Killed"],
            },
            _ => &[&stopped],
        };
        lines.iter().map(|line| line.to_string()).collect()
    }
}

/// Whether a read of `file` would return at once, now or within `patience`.
pub fn wait_for_bytes(file: &File, patience: Duration) -> bool {
    poll(&mut [PollFd::new(file, PollFlags::IN)], patience.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0)
}

/// The room that is left on the disk of `file`.
pub fn free_bytes(file: &File) -> u64 {
    rustix::fs::fstatvfs(file).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub fn exit_as(ending: &Ending) -> ! {
    if let Some(signal) = ending.signal {
        // Our own core would replace the command's.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    exit(ending.exit_code)
}

fn have_one_target() -> bool {
    let identity = |stream: BorrowedFd| rustix::fs::fstat(stream).map(|file| (file.st_dev, file.st_ino)).ok();
    identity(io::stdout().as_fd()) == identity(io::stderr().as_fd())
}

/// How many processes Linux has killed for lack of memory since it started.
fn memory_kills() -> Option<u64> {
    fs::read_to_string("/proc/vmstat").ok()?.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}
