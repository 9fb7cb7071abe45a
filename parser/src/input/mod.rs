//! From the files that people bring to plain UTF-8 text: containers, encodings and repairs, all recognised by content.
//! Repairs keep every line where it was, so line numbers stay the source's.

mod archive;
mod bundle;
mod compression;
mod encoding;
mod envelope;
mod folder;
mod repair;
mod source;
mod stream;

pub(crate) use bundle::PartKind;
pub use bundle::{Input, gather};
pub use folder::Folder;
pub(crate) use source::Member;
pub use source::Source;
pub(crate) use stream::Text;

/// How much of a text decides its encoding, repairs and format.
pub(crate) const HEAD: usize = 256 << 10;
