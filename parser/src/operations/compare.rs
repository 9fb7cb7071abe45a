//! Compares two logs, two recipe expectations or two folders of them.

use std::rc::Rc;

use super::explain::{Options, Progress, explain, explain_now, learn};
use super::history::read_history;
use crate::compare::FolderComparer;
use crate::error::Error;
use crate::history::History;
use crate::input::{Folder, Input, NamedFile, builds_in, gather};
use crate::log::Log;
use crate::model::{Build, Comparison};

/// One side of a comparison: a file, or the files of a folder.
#[derive(Default)]
pub struct Side {
    pub name: String,
    pub files: Vec<NamedFile>,
    pub is_folder: bool,
    /// Which of its builds is meant, if it has several.
    pub pick: Option<usize>,
    /// Whether a folder holds only the files that a change touched, and so may have no expectation.
    pub is_excerpt: bool,
}

pub enum Compared {
    Folders(Box<Comparison>),
    /// The later build, which has its contrast unless it was held against a folder of runs or a stored history.
    Builds(Box<Log>),
}

/// How far a comparison has come.
pub enum Work<'a> {
    /// So many files are compared, of so many.
    Files(u64, u64),
    Earlier(Progress<'a>),
    Later(Progress<'a>),
}

enum Given {
    Folder(Folder),
    One(Input),
}

/// Compares the earlier side with the later, which is read with `options`. An error is a whole phrase.
pub async fn compare(
    [before, after]: [Side; 2],
    options: Options,
    mut pause: impl AsyncFnMut(Work),
) -> Result<Compared, String> {
    let new = after.open()?;
    if let Given::One(input) = &new
        && before.holds_runs()
    {
        let show = async |done| pause(Work::Files(done, before.files.len() as u64)).await;
        let history = read_history(&before.files, options.rules.clone(), show).await;
        let history = Some(Rc::new(history.map_err(|why| format!("cannot compare with {}: {why}", before.name))?));
        let log = explain(input.clone(), Options { history, ..options }, async |it| pause(Work::Later(it)).await).await;
        return Ok(Compared::Builds(log.map_err(|error| error.about(&after.name))?.into()));
    }
    let old = before.open()?;
    let (old_name, new_name) = (before.name, after.name);
    match (old, new) {
        (Given::Folder(old), Given::Folder(new)) => {
            let comparer = FolderComparer::new([old_name, new_name], [old, new], read_expectation);
            let mut comparer = comparer.allowing_none(after.is_excerpt);
            let failed = |(name, error)| format!("cannot compare {name}: {error}");
            while comparer.step().map_err(failed)? {
                let (done, total) = comparer.progress();
                pause(Work::Files(done, total)).await;
            }
            Ok(Compared::Folders(comparer.finish().map_err(failed)?.into()))
        }
        (Given::One(old), Given::One(new)) => {
            let baseline = learn(old, async |progress| pause(Work::Earlier(progress)).await).await;
            let baseline = Some(Rc::new(baseline.map_err(|error| error.about(&old_name))?));
            let log =
                explain(new, Options { baseline, ..options }, async |progress| pause(Work::Later(progress)).await);
            let mut log = log.await.map_err(|error| error.about(&new_name))?;
            if let Some(contrast) = &mut log.contrast {
                contrast.comparison.names = [old_name, new_name];
            }
            Ok(Compared::Builds(log.into()))
        }
        (old, _) => {
            let [folder, file] =
                if matches!(old, Given::Folder(_)) { [old_name, new_name] } else { [new_name, old_name] };
            Err(format!("cannot compare the folder {folder} with the file {file}; give two of a sort"))
        }
    }
}

/// Reads the expectation in `input`. Gives `None` if the file is something else.
pub fn read_expectation(input: Input) -> Result<Option<Build>, Error> {
    let is_expected = input.name.contains(".expected/");
    match explain_now(input, Options::default()).map(|log| log.build) {
        Ok(build) if build.is_recipe() => Ok(Some(build)),
        Ok(_) if is_expected => Err(Error::Unlike("it is no recipe expectation; look for a merge conflict".into())),
        Err(error) if is_expected || matches!(error, Error::Io(_)) => Err(error),
        _ => Ok(None),
    }
}

impl Compared {
    pub fn comparison(&self) -> Option<&Comparison> {
        match self {
            Self::Folders(comparison) => Some(comparison),
            Self::Builds(log) => log.contrast.as_ref().map(|it| &it.comparison),
        }
    }
}

impl Side {
    /// Whether it is a stored history, or a folder or an archive of logs.
    pub fn holds_runs(&self) -> bool {
        let has_several = || self.is_folder || gather(self.files.clone()).is_ok_and(|inputs| inputs.len() > 1);
        let is_stored = self.files.iter().any(|(_, file)| History::is_stored_in(&**file));
        self.pick.is_none() && (is_stored || has_several() && matches!(Folder::recognise(&self.files), Ok(None)))
    }

    fn open(&self) -> Result<Given, String> {
        let failed = |error: Error| error.about(&self.name);
        let mut inputs = match (Folder::recognise(&self.files).map_err(failed)?, self.pick) {
            (Some(folder), None) => return Ok(Given::Folder(folder)),
            (None, None) if self.is_folder => {
                return Folder::new(&self.files).map(Given::Folder).map_err(failed);
            }
            (Some(folder), Some(_)) => folder.inputs,
            (None, Some(_)) if self.files.len() == 1 => builds_in(self.files[0].clone()),
            (None, _) => gather(self.files.clone()).map_err(failed)?,
        };
        let only = (inputs.len() == 1).then_some(0);
        let pick = self.pick.or(only).filter(|&pick| pick < inputs.len());
        let pick = pick.ok_or(format!("cannot compare {}: it holds several builds; choose two of them", self.name))?;
        Ok(Given::One(inputs.swap_remove(pick)))
    }
}
