//! Takes secrets out of everything that leaves: the link, Markdown, the brief and the saved page.
//!
//! `find` tells where the secrets in a text are, from its structure alone. [`Secrets`] is what that finds in a whole
//! log. A [`Redactor`] joins those with the sender's own choices, and is the only way by which text gets out.

mod commands;
mod find;
mod judge;
mod keys;
mod names;
mod nested;
mod pairs;
mod personal;
mod redactor;
mod shapes;
mod survey;
mod syntax;
mod wrapped;

pub use personal::Redaction;
pub use redactor::{REDACTED, Redactor};
pub(crate) use redactor::{merged, replace};
pub use survey::Secrets;
