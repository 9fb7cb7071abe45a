//! Corrects the verdict of the first pass. `inference` tells a failure that no producer has stated, `proof` decides
//! whether a success stands, and `prose` has no verdict at all.

pub(crate) mod inference;
pub(crate) mod proof;
pub(crate) mod prose;
