//! Signals reach the command while it runs, and one that ended it ends us too.

pub use platform::{Forwarder, exit_as, exit_code, failure, shell_message};

#[cfg(unix)]
mod platform {
    use std::io::{self, IsTerminal};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus, exit};
    use std::sync::{Arc, OnceLock};
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGKILL, SIGQUIT, SIGSEGV, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    /// The signal that has ended the command may reach us this much later.
    const ECHO: Duration = Duration::from_millis(100);

    /// Once it is dropped, signals act on us again.
    pub struct Forwarder {
        signals: Option<Signals>,
        ended: Arc<OnceLock<Instant>>,
    }

    impl Forwarder {
        /// A hang-up is left alone: it reaches the command by itself, and `nohup` has to hold for both.
        pub fn new() -> Self {
            Self { signals: Signals::new([SIGINT, SIGQUIT, SIGTERM]).ok(), ended: Arc::default() }
        }

        pub fn send_to(&mut self, child: &Child) {
            let (Some(mut signals), pid, ended) = (self.signals.take(), Pid::from_child(child), self.ended.clone())
            else {
                return;
            };
            // A terminal sends what its keys mean to the command itself, which must not get it twice.
            let has_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
            std::thread::spawn(move || {
                for number in signals.forever() {
                    if let Some(ended) = ended.get() {
                        if ended.elapsed() > ECHO {
                            let _ = emulate_default_handler(number);
                        }
                    } else if let Some(signal) =
                        Signal::from_named_raw(number).filter(|_| !has_terminal || ![SIGINT, SIGQUIT].contains(&number))
                    {
                        let _ = kill_process(pid, signal);
                    }
                }
            });
        }
    }

    impl Drop for Forwarder {
        fn drop(&mut self) {
            self.ended.get_or_init(Instant::now);
        }
    }

    pub fn failure() -> ExitStatus {
        ExitStatus::from_raw(1 << 8)
    }

    /// What a shell prints when a signal has ended its command. Nothing else in the log would tell of it.
    pub fn shell_message(status: ExitStatus) -> Option<&'static str> {
        Some(match status.signal()? {
            SIGABRT => "Aborted",
            SIGBUS => "Bus error",
            SIGFPE => "Floating point exception",
            SIGILL => "Illegal instruction",
            SIGKILL => "Killed",
            SIGSEGV => "Segmentation fault",
            SIGTERM => "Terminated",
            _ => return None,
        })
    }

    /// The code as a shell would give it.
    pub fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(128 + status.signal().unwrap_or(0))
    }

    pub fn exit_as(status: ExitStatus) -> ! {
        if let Some(signal) = status.signal() {
            let _ = emulate_default_handler(signal);
        }
        exit(exit_code(status))
    }
}

#[cfg(not(unix))]
mod platform {
    use std::process::{Child, ExitStatus, exit};

    /// The console sends Ctrl+C to the command itself, so we only have to outlive it.
    pub struct Forwarder(Option<ctrlc::Error>);

    impl Forwarder {
        pub fn new() -> Self {
            Self(None)
        }

        pub fn send_to(&mut self, _: &Child) {
            self.0 = ctrlc::set_handler(|| {}).err();
        }
    }

    pub fn failure() -> ExitStatus {
        std::os::windows::process::ExitStatusExt::from_raw(1)
    }

    pub fn shell_message(_: ExitStatus) -> Option<&'static str> {
        None
    }

    pub fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(1)
    }

    pub fn exit_as(status: ExitStatus) -> ! {
        exit(exit_code(status))
    }
}
