//! Three small jobs that need a process of their own. Each is this same program, started with [`FLAG`].
//!
//! - `start` prepares its process, and then becomes the command.
//! - `witness` notes the signals that are sent to our whole process group.
//! - `relay` outlives us, to pass on what a daemon that the command left behind still writes.

use std::env;
use std::ffi::{CString, OsString};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::PathBuf;
use std::process::{self, Child, ChildStdout, Command, Stdio, exit};
use std::thread;

use nix::errno::Errno;
use nix::sys::signal::{SigSet, Signal, kill};
use nix::unistd::Pid;

use super::signals::{Inherited, NO_MORE, watched};
use crate::run::copier::{self, Stream, Target};
use crate::run::ending::Ending;

const FLAG: &str = "--helper-of-run";

/// If this process was started as a helper, does that job and exits.
pub fn act_as_helper() {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    match &arguments[..] {
        [flag, job, settings, command @ ..] if flag == FLAG && job == "start" && !command.is_empty() => {
            become_command(&settings.to_string_lossy(), command)
        }
        [flag, job] if flag == FLAG && job == "witness" => report_signals(),
        [flag, job] if flag == FLAG && job == "relay" => relay(),
        _ => {}
    }
}

fn helper(job: &str) -> io::Result<Command> {
    // On Linux this path holds even if the command has replaced our file.
    let own = PathBuf::from("/proc/self/exe");
    let mut helper = Command::new(if own.exists() { own } else { env::current_exe()? });
    // Under another name, `pkill whyred` reaches us alone, and so counts as a signal to forward.
    helper.arg0("helper").args([FLAG, job]);
    Ok(helper)
}

/// Starts `command`, writing to `output` and `errors`. If it cannot be run, its process says so and fails.
pub fn start(command: &[OsString], output: OwnedFd, errors: OwnedFd, inherited: Inherited) -> io::Result<Child> {
    let blocked: String = inherited.blocked.iter().map(|signal| format!(" {signal}")).collect();
    let settings = format!("{} {}{blocked}", process::id(), inherited.ignores_pipe);
    helper("start")?.arg(settings).args(command).stdout(output).stderr(errors).spawn()
}

/// `settings` has the id of our parent, whether `SIGPIPE` is to be ignored, and the signals that are to be blocked.
fn become_command(settings: &str, command: &[OsString]) -> ! {
    let mut settings = settings.split(' ');
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGKILL);
    if settings.next() != Some(&parent_id().to_string()) {
        exit(1);
    }
    let ignores_pipe = settings.next() == Some("true");
    let _ = settings.filter_map(|name| name.parse::<Signal>().ok()).collect::<SigSet>().thread_set_mask();
    let mut error = execute(command, ignores_pipe);
    // A script without `#!` is for the shell. Not every C library sees to that.
    if error.raw_os_error() == Some(Errno::ENOEXEC as i32) {
        let shell = ["/bin/sh", "-c", r#"exec "$0" "$@""#].map(OsString::from);
        error = execute(&[&shell, command].concat(), ignores_pipe);
    }
    let (message, ending) = Ending::unstarted(&command[0], &error);
    eprintln!("{message}");
    exit(ending.exit_code)
}

/// Replaces this process with `command`. Rust has it ignore `SIGPIPE`, which only Rust's own `exec` takes back.
fn execute(command: &[OsString], ignores_pipe: bool) -> io::Error {
    if !ignores_pipe {
        return Command::new(&command[0]).args(&command[1..]).exec();
    }
    let words: Vec<CString> = command.iter().filter_map(|word| CString::new(word.as_bytes()).ok()).collect();
    let Err(error) = nix::unistd::execvp(&words[0], &words);
    error.into()
}

/// The process ends when its standard input does, which is when we do.
pub struct Witness {
    process: Child,
    answers: ChildStdout,
}

/// Starts the witness. It inherits our blocked signals, so it misses none while it starts.
pub fn witness() -> io::Result<Witness> {
    let mut process = helper("witness")?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let answers = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    Ok(Witness { process, answers })
}

impl Witness {
    pub fn signals_since_last_asked(&mut self) -> SigSet {
        let _ = kill(Pid::from_raw(self.process.id().cast_signed()), NO_MORE);
        let next = || {
            let mut number = [0];
            self.answers.read_exact(&mut number).ok()?;
            Signal::try_from(i32::from(number[0])).ok().filter(|&signal| signal != NO_MORE)
        };
        std::iter::from_fn(next).collect()
    }
}

/// Writes the number of each signal as one byte.
fn report_signals() -> ! {
    thread::spawn(|| {
        while let Ok(signal) = watched().wait() {
            let _ = io::stdout().write_all(&[signal as u8]).and_then(|()| io::stdout().flush());
        }
    });
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    exit(0)
}

/// Leaves a process behind that passes `stream` on until its last writer has closed it.
pub fn keep_passing_on(stream: Stream) {
    let Ok(mut relay) = helper("relay") else { return };
    let to: Stdio = if stream.to == Target::Output { io::stdout().into() } else { io::stderr().into() };
    // The daemon may have left our group and our folder, so the relay must not depend on either.
    let _ = relay.stdin(stream.from).stdout(to).stderr(Stdio::null()).process_group(0).current_dir("/").spawn();
}

/// It inherits our blocked signals, so only the end of a stream ends it.
fn relay() -> ! {
    let mut buffer = vec![0; 1 << 16];
    while let Some(bytes) = copier::read(&mut io::stdin(), &mut buffer) {
        // A daemon survives the closing of its terminal, but not that of a pipe.
        if Target::Output.pass_on(bytes).is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            break;
        }
    }
    exit(0)
}
