//! The log in a saved page: its text as gzip, and a manifest with what the text alone cannot tell.

use serde::{Deserialize, Serialize};

use super::member::Member;
use super::parts::{Input, Part, PartKind};
use crate::known::Known;
use crate::model::{Choices, Notice, RuleEffects};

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

/// What the sender passes on with a saved log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Enclosure {
    #[serde(flatten)]
    pub choices: Choices,
    /// With these, the log has the findings that the sender saw.
    pub effects: RuleEffects,
    /// Earlier releases saved the JSON of the sender's rules file instead.
    #[serde(skip_serializing)]
    pub rules: Option<String>,
    pub known: Known,
}

/// Makes an input of `members` if they are a saved log and its manifest. Its text is not repaired again.
pub(super) fn recognise(members: &[Member]) -> Option<Input> {
    let [log, manifest] = members else { return None };
    if !manifest.head().starts_with(br#"{"whyred_saved":"#) {
        return None;
    }
    let Manifest { parts, notices, enclosure, .. } =
        serde_json::from_slice(&manifest.whole("a manifest").ok()?).ok()?;
    let mut start = 0u64;
    let part = |(kind, length): (PartKind, u64)| {
        let window = log.window.slice(start, length);
        start = start.saturating_add(length);
        Part { kind, members: vec![Member { window, is_given: false, is_repaired: true, ..log.clone() }] }
    };
    let input = Input::new(log.name.clone(), Ok(parts.into_iter().map(part).collect()), notices);
    Some(Input { enclosure: Some(enclosure.into()), ..input })
}
