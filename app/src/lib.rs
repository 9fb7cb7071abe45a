//! The page, and the worker that runs the parser. They are two binaries that share only `protocol`.

#[cfg(feature = "page")]
pub mod page;
mod protocol;
pub mod worker;
