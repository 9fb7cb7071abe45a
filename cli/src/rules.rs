//! The user's rules: those that were given, and those that the repository keeps.

use std::fs;
use std::path::{Path, PathBuf};

use whyred_parser::internal::{Options, UserRules};

use crate::console::tell;
use crate::files::complaint;

#[derive(Default)]
pub struct Rules {
    pub all: UserRules,
    /// The name of the repository's file, if it has one.
    found: Option<String>,
}

impl Rules {
    pub fn read(given: Option<&Path>) -> Result<Self, String> {
        let mut all = given.map(read_file).transpose()?.unwrap_or_default();
        let found = of_repository();
        if let Some(path) = &found {
            all.merge(read_file(path)?).map_err(|why| format!("{}: {why}", path.display()))?;
        }
        Ok(Self { all, found: found.map(|_| UserRules::SHARED_FILE.into()) })
    }

    /// For a report that has no notice in which to name the repository's file.
    pub fn read_and_tell(given: Option<&Path>) -> Result<Self, String> {
        let rules = Self::read(given)?;
        rules.found.iter().for_each(|name| tell(&format!("the rules in {name} are used")));
        Ok(rules)
    }

    /// The options for reading a log under these rules.
    pub fn options(&self) -> Options {
        Options { found_rules: self.found.clone(), ..Options::unhashed(&self.all) }
    }
}

fn read_file(path: &Path) -> Result<UserRules, String> {
    let json = fs::read_to_string(path).map_err(|error| complaint(path, &error))?;
    UserRules::from_json(&json).map_err(|why| format!("{}: {why}", path.display()))
}

/// The file at the root of the repository that the command runs in.
pub fn of_repository() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let root = here.ancestors().find(|folder| [".git", ".hg", ".jj"].iter().any(|mark| folder.join(mark).exists()))?;
    Some(root.join(UserRules::SHARED_FILE)).filter(|path| path.is_file())
}
