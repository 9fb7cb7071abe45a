//! Sees to it that each signal reaches the command exactly once.
//!
//! One that is sent to our process group reaches the command by itself, and one that is sent to us alone has to be
//! forwarded. A signal does not say which it is, so a witness, a third process of the group, is asked whether it got it
//! too. We only block signals and never handle them, so the command inherits what was ignored.

use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill, killpg, raise};
use nix::unistd::{Pid, getpgid, getpgrp};

use super::helpers::Witness;

/// These ask a program to stop.
const STOPPING: [Signal; 4] = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
const OTHERS: [Signal; 3] = [Signal::SIGUSR1, Signal::SIGUSR2, Signal::SIGALRM];
/// This has a higher number than those, so `sigwait` gives it only after all of them that are pending.
pub const NO_MORE: Signal = Signal::SIGPROF;
/// Some senders, such as `timeout`, signal a process and then its group. We wait this long for the second half.
const SETTLING: Duration = Duration::from_millis(40);

/// The signals that we were told to ignore, a bit for each. Rust ignores `SIGPIPE` before `main` starts, so they have to
/// be noted before that.
static IGNORED: OnceLock<u64> = OnceLock::new();

#[cfg(target_os = "linux")]
#[ctor::ctor(unsafe)]
fn note_ignored() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    IGNORED.get_or_init(|| ignored.unwrap_or(0));
}

fn is_ignored(signal: Signal) -> bool {
    IGNORED.get().is_some_and(|mask| mask >> (signal as u32 - 1) & 1 == 1)
}

pub struct Signals {
    blocked_before: SigSet,
    state: Arc<Mutex<State>>,
}

/// What the command would have inherited without us.
pub struct Inherited {
    pub blocked: SigSet,
    pub ignores_pipe: bool,
}

#[derive(Default)]
struct State {
    has_ended: bool,
    /// The first signal that asked us to stop.
    received: Option<Signal>,
}

/// The signals that we and the witness wait for.
pub fn watched() -> SigSet {
    STOPPING.into_iter().chain(OTHERS).chain([NO_MORE]).collect()
}

impl Signals {
    /// Blocks the signals. This must happen before any thread starts, so that all of them inherit it.
    pub fn hold() -> Self {
        if is_ignored(Signal::SIGCHLD) {
            // Otherwise the kernel would throw the command's exit code away.
            let _ = signal_hook::flag::register(Signal::SIGCHLD as i32, Arc::default());
        }
        let blocked_before = (watched() | Signal::SIGXFSZ).thread_swap_mask(SigmaskHow::SIG_BLOCK);
        Self { blocked_before: blocked_before.unwrap_or(SigSet::empty()), state: Arc::default() }
    }

    pub fn inherited(&self) -> Inherited {
        Inherited { blocked: self.blocked_before, ignores_pipe: is_ignored(Signal::SIGPIPE) }
    }

    pub fn forward_to(&self, child: &Child, mut witness: Option<Witness>) {
        let (command, state) = (Pid::from_raw(child.id().cast_signed()), self.state.clone());
        thread::spawn(move || {
            while let Ok(first) = watched().wait() {
                if lock(&state).has_ended {
                    return act_on_us(first);
                } else if STOPPING.contains(&first) && !is_ignored(first) {
                    lock(&state).received.get_or_insert(first);
                }
                thread::sleep(SETTLING);
                let received = pending() | first;
                let sent_to_group = witness.as_mut().map_or(SigSet::empty(), Witness::signals_since_last_asked);
                let state = lock(&state);
                for signal in received.iter().filter(|_| !state.has_ended) {
                    forward(signal, command, sent_to_group.contains(signal));
                }
            }
        });
    }

    /// Gives the signal that asked us to stop while the command ran, if one did.
    pub fn stop_forwarding(&self) -> Option<Signal> {
        let mut state = lock(&self.state);
        state.has_ended = true;
        state.received
    }

    pub fn release(self) {
        let _ = (self.blocked_before | Signal::SIGXFSZ).thread_set_mask();
    }
}

/// Takes the watched signals that are waiting for us.
fn pending() -> SigSet {
    let _ = kill(Pid::this(), NO_MORE);
    std::iter::from_fn(|| watched().wait().ok().filter(|&signal| signal != NO_MORE)).collect()
}

fn forward(signal: Signal, command: Pid, is_for_group: bool) {
    // A command may start a group of its own. Without us before it, that would often have been this very group.
    let own_group = getpgid(Some(command)).ok().filter(|&group| group != getpgrp());
    let _ = match (is_for_group, own_group) {
        (false, _) => kill(command, signal),
        (true, Some(group)) => killpg(group, signal),
        (true, None) => Ok(()),
    };
}

fn act_on_us(signal: Signal) {
    let _ = watched().thread_unblock().and_then(|()| raise(signal));
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
