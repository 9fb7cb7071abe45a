//! What leaves the browser when a person chooses to share: the digest, its link, Markdown and the saved log.
//! All their text passes a [`crate::redact::Redactor`]. `docs/link-format.md` specifies the link.

mod archive;
mod brief;
mod choice;
mod comparison;
mod digest;
mod envelope;
mod error;
mod extras;
mod frames;
mod link;
mod markdown;
mod open;
mod options;
mod pasted;
mod redacted_rows;
mod select;
mod triage;
mod wire;

pub use archive::{Archive, Redacted, archive, preview_archive};
pub use brief::{BRIEF_BYTES, brief};
pub use choice::Choice;
pub use comparison::{SharedComparison, link_comparison};
pub use digest::{Digest, DigestRow, Omitted};
pub use error::LinkError;
pub use link::{Shared, make_link};
pub use markdown::{comparison_markdown, markdown};
pub use open::{Opened, open_link};
#[cfg(any(test, fuzzing))]
pub use open::{forge, frames_of};
pub use options::{Budget, LOCAL_BASE, ShareOptions};
pub use pasted::pasted_link;
pub use triage::triage_markdown;
