//! A pseudo-terminal that stands in for one of our output streams, so that the command still writes to a terminal.
//!
//! Keys reach the command through its standard input and `/dev/tty`, which are the real terminal. But full-screen
//! programs set their modes on their output, and pagers read their keys there too. So while the stand-in is out of
//! line mode, the real terminal takes the same modes, and the stand-in gets the keys that nobody else reads.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::process::Child;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rustix::termios::{
    LocalModes, OptionalActions, OutputModes, Termios, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize,
};

use super::wait_for_bytes;

/// The two terminals are compared this often.
const TICK: Duration = Duration::from_millis(20);

/// It holds nothing once the command has ended.
pub struct Terminal(Arc<Mutex<Option<Pair>>>);

struct Pair {
    real: File,
    stand_in: File,
    /// The real terminal's own modes, while it has those of the stand-in.
    own_modes: Option<Termios>,
    /// Keys were already waiting in the real terminal one tick ago.
    has_waiting_keys: bool,
}

impl Terminal {
    /// Opens a terminal with the size and the modes of `real`, and also gives our end of it and the command's.
    pub fn like(real: BorrowedFd) -> io::Result<(Self, OwnedFd, OwnedFd)> {
        let mut modes = tcgetattr(real)?;
        // The real terminal turns line feeds into new lines, and must get them as the command wrote them.
        modes.output_modes.remove(OutputModes::OPOST);
        modes.local_modes.insert(LocalModes::ICANON);
        let ends = rustix_openpty::openpty(Some(&modes), tcgetwinsize(real).ok().as_ref())?;
        let (real, stand_in) = (real.try_clone_to_owned()?.into(), ends.controller.try_clone()?.into());
        let pair = Pair { real, stand_in, own_modes: None, has_waiting_keys: false };
        Ok((Self(Arc::new(Mutex::new(Some(pair)))), ends.controller, ends.user))
    }

    /// Keeps the two terminals alike while `child` runs.
    pub fn follow(&self, child: &Child) {
        let (pair, command) = (self.0.clone(), Pid::from_raw(child.id().cast_signed()));
        thread::spawn(move || {
            loop {
                thread::sleep(TICK);
                let mut pair = pair.lock().unwrap_or_else(PoisonError::into_inner);
                let Some(pair) = pair.as_mut() else { return };
                let _ = (pair.copy_size(command), pair.copy_modes_and_keys());
            }
        });
    }

    /// Stops following, and gives the real terminal its own modes back.
    pub fn restore(&self) {
        if let Some(mut pair) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = pair.restore_modes();
        }
    }
}

impl Pair {
    fn copy_size(&self, command: Pid) -> io::Result<()> {
        let size = tcgetwinsize(&self.real)?;
        if size != tcgetwinsize(&self.stand_in)? {
            tcsetwinsize(&self.stand_in, size)?;
            // The real terminal's own signal came before the stand-in had the new size.
            kill(command, Signal::SIGWINCH)?;
        }
        Ok(())
    }

    fn copy_modes_and_keys(&mut self) -> io::Result<()> {
        let wanted = tcgetattr(&self.stand_in)?;
        if wanted.local_modes.contains(LocalModes::ICANON) {
            return self.restore_modes();
        }
        let mut modes = tcgetattr(&self.real)?;
        if modes.local_modes != wanted.local_modes {
            self.own_modes.get_or_insert(modes.clone());
            (modes.local_modes, modes.input_modes, modes.special_codes) =
                (wanted.local_modes, wanted.input_modes, wanted.special_codes);
            tcsetattr(&self.real, OptionalActions::Now, &modes)?;
        }
        let has_keys = wait_for_bytes(&self.real, Duration::ZERO);
        if std::mem::replace(&mut self.has_waiting_keys, has_keys) && has_keys {
            let mut keys = [0; 256];
            let count = self.real.read(&mut keys)?;
            self.stand_in.write_all(&keys[..count])?;
            self.has_waiting_keys = false;
        }
        Ok(())
    }

    fn restore_modes(&mut self) -> io::Result<()> {
        let Some(modes) = self.own_modes.take() else { return Ok(()) };
        Ok(tcsetattr(&self.real, OptionalActions::Now, &modes)?)
    }
}
