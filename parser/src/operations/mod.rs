//! One function for each thing that a user can ask. Each takes files and options and gives a value, and awaits a
//! `pause` now and then. A shell only finds the files, shows the progress and draws the value.

pub(crate) mod compare;
pub(crate) mod early;
pub(crate) mod explain;
pub(crate) mod history;
pub(crate) mod quote;
pub(crate) mod share;
pub(crate) mod triage;
