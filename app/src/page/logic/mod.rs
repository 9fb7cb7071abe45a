//! Plain functions from state to what is shown. They touch no browser, and are tested natively.

pub mod address;
pub mod gutter;
pub mod history;
pub mod inline;
pub mod json;
pub mod list_rows;
pub mod opening;
pub mod outline;
pub mod palette;
pub mod slots;
pub mod sought;
pub mod timeline;
