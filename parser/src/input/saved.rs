//! The log in a saved page: its text as gzip, and a manifest with what the text alone cannot tell.

use serde::{Deserialize, Serialize};

use super::member::Member;
use super::parts::{Input, Part, PartKind};
use crate::known::Known;
use crate::model::Notice;

/// Pages that people have saved hold this as JSON, so a field may be added but never changed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The version of this format, which is 1. It must stay the first key.
    pub whyred_saved: u32,
    /// The kind of each part, and its size in bytes. Each part is a gzip member of its own.
    pub parts: Vec<(PartKind, u64)>,
    /// What was done to the input when it was first read, and what it lacked.
    pub notices: Vec<Notice>,
    #[serde(default, rename = "covering")]
    pub enclosure: Enclosure,
}

/// A first and a last row, each as its line and its column.
pub type LineSpan = [(u64, u64); 2];

/// What the sender passes on with a saved log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Enclosure {
    pub note: String,
    /// The rows that the sender had selected.
    pub selection: Option<LineSpan>,
    /// The rows that the sender says are the cause.
    pub cause: Option<LineSpan>,
    /// The sender's rules, as the JSON of a rules file. With them, the log has the findings that the sender saw.
    pub rules: Option<String>,
    pub known: Known,
}

impl Enclosure {
    /// The enclosure in the JSON of a manifest.
    pub fn of_manifest(json: &str) -> Self {
        serde_json::from_str::<Manifest>(json).map(|manifest| manifest.enclosure).unwrap_or_default()
    }
}

/// Makes an input of `members` if they are a saved log and its manifest. Its text is not repaired again.
pub(super) fn recognise(members: &[Member]) -> Option<Input> {
    let [log, manifest] = members else { return None };
    if !manifest.head().starts_with(br#"{"whyred_saved":"#) {
        return None;
    }
    let Manifest { parts, notices, .. } = serde_json::from_slice(&manifest.whole("a manifest").ok()?).ok()?;
    let mut start = 0u64;
    let part = |(kind, length): (PartKind, u64)| {
        let window = log.window.slice(start, length);
        start = start.saturating_add(length);
        Part { kind, members: vec![Member { window, is_given: false, is_repaired: true, ..log.clone() }] }
    };
    Some(Input { name: log.name.clone(), parts: Ok(parts.into_iter().map(part).collect()), notices })
}
