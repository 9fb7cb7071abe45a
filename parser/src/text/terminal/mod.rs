//! What a terminal would show of a row. The `screen` acts on each `escape`, and keeps the `style`.

pub(crate) mod escape;
pub(crate) mod screen;
pub(crate) mod style;
