//! A folder of recipe expectations, or a zip of one.

use std::rc::Rc;

use super::archive;
use super::member::{Member, Window};
use super::parts::Input;
use crate::text::{Pattern, Source};
use crate::{Error, limits};

/// Outside `*.expected` folders, this many JSON files are looked into for an expectation.
const MOST_PROBES: usize = 100;

/// The files of a folder that may be expectations, by path.
#[derive(Default)]
pub struct Folder {
    pub inputs: Vec<Input>,
    /// The files that are no JSON.
    pub skipped: u64,
    /// A zip may or may not hold the folder itself; other paths start with its name.
    pub is_zip: bool,
}

impl Folder {
    /// `files` are the paths, from the folder's own name on, and the contents of all in the folder.
    pub fn new(files: &[(String, Rc<dyn Source>)]) -> Result<Self, Error> {
        if files.len() > limits::FILES {
            return Err(archive::too_many());
        }
        Ok(Self::of_members(files.iter().map(|(name, source)| Member::given(name.clone(), source.clone())).collect()))
    }

    /// The folder that `files` are in, that loose JSON files make, or that the one file is a zip of, if it holds expectations.
    pub fn recognise(files: &[(String, Rc<dyn Source>)]) -> Result<Option<Self>, Error> {
        let folder = match files {
            _ if files.iter().any(|(name, _)| name.contains('/')) => Self::new(files)?,
            [_, _, ..] if files.iter().all(|(name, _)| name.ends_with(".json")) => Self::new(files)?,
            [(name, zip)] if archive::is_zip(&Member::given(name.clone(), zip.clone()).head()) => {
                let mut damage = Vec::new();
                let members = archive::members(&Window::new(zip.clone()), &mut damage).ok();
                Self { is_zip: true, ..Self::of_members(members.filter(|_| damage.is_empty()).unwrap_or_default()) }
            }
            _ => return Ok(None),
        };
        Ok(Some(folder).filter(Self::has_expectations))
    }

    fn of_members(members: Vec<Member>) -> Self {
        let count = members.len();
        let input = |member: Member| Input::of(member, Vec::new());
        let mut inputs: Vec<Input> = members.into_iter().filter(|it| it.name.ends_with(".json")).map(input).collect();
        inputs.sort_by(|a, b| a.name.cmp(&b.name));
        Self { skipped: (count - inputs.len()) as u64, inputs, is_zip: false }
    }

    fn has_expectations(&self) -> bool {
        static START: Pattern =
            Pattern::new(r#"^\s*\[\s*\{\s*"(cmd"|allow_subannotations"|name": "\$result"|failure")"#);
        let members = self.inputs.iter().flat_map(|input| input.parts.iter().flatten()).flat_map(|part| &part.members);
        self.inputs.iter().any(|input| input.name.contains(".expected/"))
            || members.take(MOST_PROBES).any(|member| START.regex().is_match(&member.head()))
    }
}
