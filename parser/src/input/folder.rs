//! A folder of recipe expectations, or a zip of one.

use super::member::{Member, Window};
use super::parts::Input;
use super::{NamedFile, archive};
use crate::error::Error;
use crate::text::Pattern;

/// Outside `*.expected` folders, this many JSON files are looked into for an expectation.
const MOST_PROBES: usize = 100;

/// The files of a folder that may be expectations, by path.
#[derive(Default)]
pub struct Folder {
    pub inputs: Vec<Input>,
    /// How many files were left out because they are not JSON.
    pub skipped: u64,
    /// Whether the files come from a zip. A zip's paths may or may not start with the folder's name; other paths always
    /// do.
    pub is_zip: bool,
}

impl Folder {
    /// `files` has the path and the content of each file in the folder. The paths start with the folder's own name.
    pub fn new(files: &[NamedFile]) -> Result<Self, Error> {
        archive::check_count(files.len())?;
        Ok(Self::of_members(files.iter().map(|(name, source)| Member::given(name.clone(), source.clone())).collect()))
    }

    /// Gives a folder if `files` hold expectations. They may be a folder's files, loose JSON files, or one zip.
    pub fn recognise(files: &[NamedFile]) -> Result<Option<Self>, Error> {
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
