//! The sizes past which an input is refused, or shown with less detail.

/// A log, decompressed.
pub const LOG_BYTES: u64 = 8 << 30;
/// A compressed or re-encoded input in the page, which has to keep the result.
pub const DECODED_BYTES_IN_PAGE: u64 = 2 << 30;
/// A JSON document or a mail, which are held whole.
pub const DOCUMENT_BYTES: u64 = 256 << 20;
/// Steps in a build.
pub const STEPS: usize = 1_000_000;
/// Levels of steps.
pub const DEPTH: usize = 200;
/// Files in a zip, or opened at once.
pub const FILES: usize = 20_000;
/// Distinct annotations that are kept.
pub const ANNOTATIONS: usize = 10_000;
/// A link's payload, inflated.
pub const LINK_BYTES: usize = 1 << 20;
