//! What the sender of a link chooses.

use serde::{Deserialize, Serialize};

use super::Choice;
use crate::model::Place;
use crate::redact::Redaction;

/// Where `script/serve` serves the page.
pub const LOCAL_BASE: &str = "http://127.0.0.1:8080/";

/// The lengths that a link can be given, named for where they fit.
pub struct Budget;

impl Budget {
    pub const DEFAULT: usize = 2000;
    pub const ALL: [(usize, &str); 3] = [(Self::DEFAULT, "Any chat"), (4000, "Slack"), (30_000, "GitHub or Jira")];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShareOptions {
    /// The page's address.
    pub base: String,
    /// This limits the whole URL, in characters.
    pub max_length: usize,
    pub note: String,
    /// The first and last row that the sender selected.
    pub selection: Option<(Place, Place)>,
    /// The sender says that this is the cause.
    pub cause: Option<Choice>,
    pub redaction: Redaction,
}

impl Default for ShareOptions {
    fn default() -> Self {
        Self {
            base: LOCAL_BASE.into(),
            max_length: Budget::DEFAULT,
            note: String::new(),
            selection: None,
            cause: None,
            redaction: Redaction::default(),
        }
    }
}
