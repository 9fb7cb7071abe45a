//! The limits that users are told of, in `docs/formats.md`: past one, an input is refused or shown with less detail and a
//! notice. A size that only one module needs stands in that module.

/// A log, decompressed.
pub const LOG_BYTES: u64 = 8 << 30;
/// A compressed or re-encoded input in the page, which has to keep the result.
pub const DECODED_BYTES_IN_PAGE: u64 = 2 << 30;
/// A JSON or HTML document or a mail, which are held whole.
pub const DOCUMENT_BYTES: u64 = 256 << 20;
/// Steps in a build.
pub const STEPS: usize = 1_000_000;
/// Levels of steps.
pub const DEPTH: usize = 200;
/// Files in a zip or opened at once, and jobs in one log.
pub const FILES: usize = 20_000;
/// Distinct annotations that are kept.
pub const ANNOTATIONS: usize = 10_000;
/// Findings that are listed, apart from consequences.
pub const FINDINGS: usize = 30;
/// Rows that are searched for further findings once a sure cause has been found.
pub const SEARCHED_ROWS: u64 = 200_000;
/// Failed tests that are listed by name.
pub const FAILED_TESTS: usize = 10_000;
/// Notices on one build.
pub const NOTICES: usize = 100;
/// Stack traces, long lines and redrawn progress displays that can be folded.
pub const FOLDS: usize = 200_000;
/// Silences that are listed.
pub const SILENCES: usize = 1000;
/// Distinct lines of a passing run that are remembered.
pub const BASELINE_LINES: usize = 14_000_000;
/// New warnings that a comparison of two logs lists.
pub const NEW_WARNINGS: usize = 200;
/// A link's payload, inflated.
pub const LINK_BYTES: usize = 1 << 20;
/// Secrets in a log that is shared.
pub const SECRETS: usize = 4_000_000;
/// Distinct secrets that are removed wherever they stand. Others go where they are recognised. A secret of over
/// `SECRET_BYTES` counts as several.
pub const SECRET_VALUES: usize = 20_000;
pub const SECRET_BYTES: usize = 512;
/// Distinct secrets in all the logs that are shared together.
pub const SECRET_VALUES_TOGETHER: usize = 200_000;
/// A user's own rules.
pub const RULES: usize = 1000;
/// Rows that a saved page remembers one of those rules to have matched.
pub const ROWS_OF_RULE: usize = 200_000;
/// The size of a history's JSON.
pub const HISTORY_BYTES: u64 = 256 << 20;
/// The logs of so many of Bazel's tests are joined with its console, with so many bytes in all. One that does not fit is
/// left out whole, since its start may name a secret that its end prints.
pub const TEST_LOGS: usize = 1000;
pub const TEST_LOG_BYTES: u64 = 64 << 20;
