//! What stands before a row's message. A host's `stamp` and a learned `gutter` leave the text, while a `lead` stays in
//! it. Any of them may hold a `time`.

pub(crate) mod gutter;
pub(crate) mod lead;
pub(crate) mod stamp;
pub(crate) mod time;
