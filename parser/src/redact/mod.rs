//! Takes secrets out of everything that leaves: the link, Markdown, the brief and the saved page.
//!
//! `find` tells where the secrets in a text are, from its structure alone. [`Secrets`] is what that finds in a whole
//! log. A [`Redactor`] joins those with the tokens that look `random` and with the sender's own choices, and is the only way by which text gets out.

mod commands;
mod find;
mod in_rows;
mod judge;
mod keys;
pub mod letter_pairs;
mod names;
mod nested;
mod pairs;
mod personal;
mod piped;
mod random;
mod redactor;
mod shapes;
mod survey;
mod syntax;
mod wrapped;

pub(crate) use in_rows::RowRedactor;
pub(crate) use redactor::replace;
pub use redactor::{REDACTED, Redactor};
pub use survey::Secrets;
