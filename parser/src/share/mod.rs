//! What leaves the browser when a person chooses to share: redaction, the digest, its link, and Markdown.
//! `docs/link-format.md` specifies the link.

mod archive;
mod comparison;
mod digest;
mod frames;
mod link;
mod markdown;
mod redact;
mod select;
mod wire;

pub use archive::Archiver;
pub use comparison::{link_comparison, redact_comparison};
pub use digest::{Digest, DigestRow, Omitted};
pub use link::{Budget, LOCAL_BASE, LinkError, Opened, ShareOptions, Shared, make_link, open_link};
#[cfg(any(test, fuzzing))]
pub use link::{forge, unforged};
pub use markdown::{comparison_markdown, markdown};
pub use redact::{REDACTED, Redaction};
