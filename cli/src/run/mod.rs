//! `whyred run`: runs a command, and explains its failure. No fault of ours changes the command's output or its result.

mod child;
mod ci;
mod journal;
mod report;
mod signals;

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::exit;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::journal::{Journal, Kept};
use crate::arguments::Run;
use crate::console::tell;

/// A shell exits with these where it cannot start a command.
const NOT_FOUND: i32 = 127;
const NOT_RUNNABLE: i32 = 126;

pub fn run(asked: &Run) -> ! {
    let journal = Arc::new(Journal::new(asked.log.as_deref()));
    let started = Instant::now();
    let ended = child::run(&asked.command, &journal);
    let took = started.elapsed();
    if let Some(message) = ended.as_ref().ok().and_then(|status| signals::shell_message(*status)) {
        journal.add_own_line(message);
    }
    let kept = journal.finish();
    let failure = match &ended {
        Ok(status) if status.success() => None,
        Ok(status) => Some((kept.as_ref().map(Kept::path).map_err(String::clone), signals::exit_code(*status))),
        Err(error) => {
            let is_missing = error.kind() == ErrorKind::NotFound;
            let (why, code) =
                if is_missing { ("command not found".into(), NOT_FOUND) } else { (error.to_string(), NOT_RUNNABLE) };
            Some((Err(format!("{}: {why}", asked.command[0].display())), code))
        }
    };
    let code = failure.as_ref().map_or(0, |(_, code)| *code);
    match (failure, &kept) {
        (Some((log, code)), _) => explain(asked, log, code, took),
        (None, Err(why)) if asked.log.is_some() => tell(why),
        (None, _) => {}
    }
    // Exiting runs no destructor, and this one removes the temporary log.
    drop(kept);
    match ended {
        Ok(status) => signals::exit_as(status),
        Err(_) => exit(code),
    }
}

fn explain(asked: &Run, log: Result<&Path, String>, exit_code: i32, took: Duration) {
    // A panic has printed its own message.
    if let Ok(Err(why)) = catch_unwind(AssertUnwindSafe(|| report::explain(asked, log, exit_code, took))) {
        tell(&why);
    }
}
