//! Turns the files that people bring into plain text. Containers, compression and damage are all recognised by content.
//! Repairs keep every line where it was, so line numbers stay the source's.

mod api_reply;
mod archive;
mod bazel_events;
mod bazel_logs;
mod binary;
mod bundle;
mod compression;
mod folder;
mod html;
mod mail;
mod member;
mod misread;
mod parts;
mod reading;
mod repair;
mod replay;
mod run_zip;
pub(crate) mod saved;
mod stream;
mod tar;
mod test_report;

pub use bazel_logs::named_test_logs;
pub use binary::is_binary_byte;
pub use bundle::{NamedFile, builds_in, gather};
pub use folder::Folder;
pub use parts::Input;
pub(crate) use parts::PartKind;
pub(crate) use reading::{Event, Reading};
pub(crate) use replay::Replay;
pub use replay::Store;

/// This many bytes from the start of a text decide its repairs and its format.
pub(crate) const HEAD: usize = 256 << 10;
