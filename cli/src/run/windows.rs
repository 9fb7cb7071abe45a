//! Runs the command where there are no Unix signals. The console sends Ctrl+C to the command itself, so we only have to
//! outlive it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::windows::io::OwnedHandle;
use std::process::{Child, Command, exit};
use std::time::Duration;

use same_file::Handle;

use super::copier::{Stream, Target};
use super::ending::Ending;

pub const CAN_POLL: bool = false;

pub struct Launcher;
pub struct Running(Child);

impl Launcher {
    pub fn new() -> Self {
        Self
    }

    pub fn start(self, command: &[OsString]) -> io::Result<(Running, Vec<Stream>)> {
        let mut streams = Vec::new();
        let mut pipe = |to: Target| {
            let (reader, writer) = io::pipe()?;
            streams.push(Stream { from: OwnedHandle::from(reader).into(), to });
            io::Result::Ok(writer)
        };
        let is_shared = Handle::stdout().is_ok_and(|output| Handle::stderr().is_ok_and(|errors| errors == output));
        let output = pipe(Target::Output)?;
        let errors = if is_shared { output.try_clone()? } else { pipe(Target::Errors)? };
        let child = Command::new(&command[0]).args(&command[1..]).stdout(output).stderr(errors).spawn()?;
        let _ = ctrlc::set_handler(|| {});
        Ok((Running(child), streams))
    }
}

impl Running {
    pub fn wait(&mut self) -> io::Result<Ending> {
        Ok(Ending { exit_code: self.0.wait()?.code().unwrap_or(1), ..Ending::default() })
    }

    pub fn finish(self) {}
}

pub fn act_as_helper() {}

pub fn wait_for_bytes(_: &File, _: Duration) -> bool {
    true
}

pub fn keep_passing_on(_: Stream) {}

pub fn free_bytes(_: &File) -> u64 {
    u64::MAX
}

pub fn exit_as(ending: &Ending) -> ! {
    exit(ending.exit_code)
}
