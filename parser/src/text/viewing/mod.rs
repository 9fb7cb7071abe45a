//! What a reader asks of the rows: how they are `shown`, a `search` and its `position_set`, what `folds` away, the
//! `silences`, and the `fingerprint` by which a row is the same as one of another run.

pub(crate) mod fingerprint;
pub(crate) mod folds;
pub(crate) mod position_set;
pub(crate) mod search;
pub(crate) mod shown;
pub(crate) mod silences;
