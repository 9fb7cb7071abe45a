//! Tests as records. Counts, groups, rerun lines, test findings and histories all derive from them.
//!
//! The first pass shows each row's body to a [`Watcher`], whatever host or prefix it stood behind. A row that one of the
//! `runners` knows starts a [`Run`], whose reader makes a [`Record`] of each test that did not simply pass. A record has
//! the rows of its output, in which the second pass looks for its `reason`.

mod counts;
mod reason;
mod record;
mod rerun;
mod run;
mod runners;
mod watcher;

pub(crate) use self::reason::{AFTER_LOGGING, Reason, reason_in};
pub(crate) use self::record::{Outcome, Record};
pub(crate) use self::rerun::rerun_line;
pub(crate) use self::run::Run;
pub(crate) use self::watcher::Watcher;
