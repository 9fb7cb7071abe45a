//! The files of one build, in the order in which they are read.

use serde::{Deserialize, Serialize};

use super::member::Member;
use crate::Error;
use crate::model::Notice;

/// The files of one build.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// An error says why the input has no parts.
    pub(super) parts: Result<Vec<Part>, Error>,
    pub(super) notices: Vec<Notice>,
}

/// Text that one host printed from start to end.
#[derive(Clone)]
pub(super) struct Part {
    pub kind: PartKind,
    /// These files are read one after the other.
    pub members: Vec<Member>,
}

/// What a part of an input is. Saved pages hold this as JSON, so a variant or a field may be added but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PartKind {
    Main,
    /// One job of a run. For each step that has a file, `steps` has the file's first line and the step's real name.
    Job {
        name: String,
        steps: Vec<(String, String)>,
    },
    /// A file of this name from rustc's metrics folder.
    Companion(String),
}

impl Input {
    pub(super) fn of(member: Member, notices: Vec<Notice>) -> Self {
        let name = member.name.clone();
        Self { name, parts: Ok(vec![Part { kind: PartKind::Main, members: vec![member] }]), notices }
    }
}
