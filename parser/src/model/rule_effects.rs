//! What a user's rules did to one log. A saved page carries this in place of the rules, whose patterns may quote the
//! secrets of other logs. Saved pages hold it as JSON, so a field may be added but never changed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Blame, Position};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleEffects {
    /// What each rule that matched says, and the rows that it matched.
    pub marked: Vec<(KnownIssue, BTreeSet<Position>)>,
    pub silenced: BTreeSet<Position>,
}

/// What a user's rule says of the rows that it matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct KnownIssue {
    pub name: String,
    pub blame: Option<Blame>,
    pub advice: Option<String>,
    pub link: Option<String>,
}

impl RuleEffects {
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.marked.iter().flat_map(|(_, rows)| rows).chain(&self.silenced).copied()
    }
}
