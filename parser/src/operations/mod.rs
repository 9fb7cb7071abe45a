//! One function for each thing that a user can ask. Each takes files and options and gives a value, and awaits a
//! `pause` now and then. A shell only finds the files, shows the progress and draws the value.

mod compare;
mod early;
mod explain;
mod history;
mod quote;
mod share;
mod triage;

pub use compare::{Compared, Side, Work, compare, read_expectation};
pub use early::{EarlyVerdict, explain_early};
pub use explain::{Baseline, Growth, Hashing, Options, Progress, explain, explain_now, learn};
pub use history::{RunReader, Runs, SharedHistory};
pub use quote::{Quoting, Wanted, quote};
pub use share::{SavedPreview, Shareable, preview_saved, redacted, save, share, survey, survey_all};
pub use triage::{SharedTriage, Sighted, Sightings};
