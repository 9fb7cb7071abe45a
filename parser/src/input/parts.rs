//! The files of one build, in the order in which they are read.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::member::Member;
use super::saved::Enclosure;
use crate::error::Error;
use crate::model::Notice;

/// The files of one build.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// An error says why the input has no parts.
    pub(super) parts: Result<Vec<Part>, Error>,
    pub(super) notices: Vec<Notice>,
    /// What came with the log, if it is that of a saved page.
    pub(crate) enclosure: Option<Rc<Enclosure>>,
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
    pub(super) fn new(name: String, parts: Result<Vec<Part>, Error>, notices: Vec<Notice>) -> Self {
        Self { name, parts, notices, enclosure: None }
    }

    pub(super) fn of(member: Member, notices: Vec<Notice>) -> Self {
        Self::new(member.name.clone(), Ok(vec![Part { kind: PartKind::Main, members: vec![member] }]), notices)
    }
}
