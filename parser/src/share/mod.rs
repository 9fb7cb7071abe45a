//! What leaves the browser when a person chooses to share: the digest, its link, Markdown and the saved log.
//! All their text passes a [`crate::redact::Redactor`]. `docs/link-format.md` specifies the link.

mod archive;
mod brief;
mod comparison;
mod digest;
mod envelope;
mod error;
mod extras;
mod frames;
mod history;
mod link;
mod markdown;
mod open;
mod options;
mod pasted;
mod preview;
mod redacted_rows;
mod select;
mod triage;
mod wire;

pub use archive::Archive;
pub(crate) use archive::archive;
pub(crate) use comparison::of_comparison;
pub use digest::{Digest, DigestRow, Omitted};
pub use error::LinkError;
pub(crate) use history::history_markdown;
pub use link::Shared;
pub(crate) use link::of_build;
pub use open::{Opened, fragment_of, open_link};
#[cfg(fuzzing)]
pub use open::{forge, frames_of};
pub use options::{Budget, ShareOptions};
pub use pasted::pasted_link;
pub(crate) use preview::strings_in;
pub(crate) use redacted_rows::RowSource;
pub(crate) use triage::triage_markdown;
