//! What a finding says of its evidence: the `headline` with its `message`, the `location` in the source, whom to
//! `blame`, and the `fingerprint` that names the same cause in another build.

pub(crate) mod blame;
pub(crate) mod fingerprint;
pub(crate) mod headline;
pub(crate) mod location;
pub(crate) mod message;
