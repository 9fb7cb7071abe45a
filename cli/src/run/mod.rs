//! `whyred run`: runs a command, and explains its failure. No fault of ours changes the command's output or its result.
//!
//! `system` starts the command and stands in for it towards signals and the terminal. A `copier` passes each stream on,
//! the `journal` keeps the log, `ending` says how the command ended, and `report` explains.

mod bazel;
mod checkout;
mod ci;
mod copier;
mod ending;
mod journal;
mod quiet;
mod report;
mod spool;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use whyred_parser::internal::Known;

use self::copier::{Copier, Outcome};
use self::ending::Ending;
use self::journal::Journal;
use self::system::Launcher;
pub use self::system::act_as_helper;
use crate::arguments::Run;
use crate::console::tell;
use crate::outputs;

/// Ends the process as the command ended. It returns only to refuse, before the command has started.
pub fn run(asked: &Run) -> Result<(), String> {
    outputs::check_for_run(asked)?;
    let (known, launcher) = (checkout::known(), Launcher::new());
    let (journal, started) = (Arc::new(Journal::new(asked.log.as_deref())), Instant::now());
    let ending = watch(launcher, asked, &journal).unwrap_or_else(|error| {
        let (message, ending) = Ending::unstarted(&asked.command[0], &error);
        eprintln!("{message}");
        journal.add_own_line(&message);
        ending
    });
    let duration_ms = started.elapsed().as_millis().try_into().ok();
    let known = Known { exit_code: Some(ending.exit_code), duration_ms, ..known };
    for line in ending.lines(&asked.program(), journal.silence(), journal.is_empty()) {
        journal.add_own_line(&line);
    }
    let log = journal.finish(&known);
    let mut is_excused = false;
    if ending.is_worth_explaining() || asked.quiet {
        // A panic has printed its own message.
        if let Ok(Err(why)) = catch_unwind(AssertUnwindSafe(|| report::explain(asked, log, known, &mut is_excused))) {
            tell(&why);
        }
    }
    let is_forgiven = asked.fail_on_new && is_excused && ending.signal.is_none();
    system::exit_as(&if is_forgiven { Ending::default() } else { ending })
}

/// Runs the command until it has ended and its output has been passed on.
fn watch(launcher: Launcher, asked: &Run, journal: &Arc<Journal>) -> io::Result<Ending> {
    let (mut running, streams) = launcher.start(&asked.command)?;
    let copiers: Vec<Copier> =
        streams.into_iter().map(|stream| Copier::start(stream, journal.clone(), asked.quiet)).collect();
    let mut ending = running.wait()?;
    copiers.iter().for_each(Copier::wind_down);
    for copier in copiers {
        match copier.finish() {
            Outcome::Ended => {}
            Outcome::StillOpen(stream) => system::keep_passing_on(stream),
            Outcome::ReaderLeft => ending.has_lost_reader = true,
            Outcome::Lost(error) => {
                tell(&format!("some of the command's output could not be written: {error}"));
                // Without us in between, the command would have failed at that write itself.
                if ending.exit_code == 0 {
                    ending.exit_code = 1;
                }
            }
        }
    }
    running.finish();
    Ok(ending)
}
