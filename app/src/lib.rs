//! The page, and the worker that runs the parser. They are two binaries that share only `protocol`.

pub mod page;
mod protocol;
pub mod worker;
