//! Finds things in a row cheaply: one `scan` for all `literals`, and each `pattern` only where those wake it.

pub(crate) mod literals;
pub(crate) mod pattern;
pub(crate) mod scan;
pub(crate) mod skim;
