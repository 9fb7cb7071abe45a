//! `whyred diff`: two files or two folders.

use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use whyred_parser::internal::{Comparison, Folder, FolderComparer, Source, UserRules, limits};

use crate::files::{self, Files, Wanted, complaint};
use crate::progress::Progress;

/// What differs, or a line that says why the two cannot be compared. Folders from Git may hold no expectation.
pub fn compare(paths: [&Path; 2], is_from_git: bool) -> Result<Comparison, String> {
    let rules = &UserRules::default();
    let names = paths.map(|path| path.display().to_string());
    match [side(paths[0])?, side(paths[1])?] {
        [Side::Folder(before), Side::Folder(after)] => {
            let mut comparer = FolderComparer::new(names, [before, after]).allowing_none(is_from_git);
            let mut progress = Progress::of_files();
            let named = |(name, error)| format!("cannot compare {name}: {error}");
            while comparer.step().map_err(named)? {
                progress.show(comparer.progress());
            }
            comparer.finish().map_err(named)
        }
        [Side::File(before), Side::File(after)] => {
            let baseline = files::baseline(before, rules)?;
            let read = files::load(files::only_input(after)?, rules, Some(baseline), Wanted::Text)?;
            read.contrast.map(|contrast| Comparison { names, ..contrast.comparison }).ok_or_else(String::new)
        }
        [before, _] => {
            let [folder, file] = if matches!(before, Side::Folder(_)) { [0, 1] } else { [1, 0] }.map(|at| &names[at]);
            Err(format!("cannot compare the folder {folder} with the file {file}; give two of a sort"))
        }
    }
}

enum Side {
    Folder(Folder),
    File(Files),
}

fn side(path: &Path) -> Result<Side, String> {
    let named = |error| format!("{}: {error}", path.display());
    if path.is_dir() {
        let mut files = Vec::new();
        let own_name = std::path::absolute(path).ok().and_then(|path| Some(path.file_name()?.to_owned()));
        walk(path, &format!("{}/", own_name.unwrap_or_default().to_string_lossy()), &mut files)?;
        return Folder::new(&files).map(Side::Folder).map_err(named);
    }
    let files = vec![files::open(path)?];
    Ok(Folder::recognise(&files).map_err(named)?.map_or(Side::File(files), Side::Folder))
}

/// Follows links to files, as `git difftool --dir-diff` makes them, but none to folders, which may loop.
fn walk(folder: &Path, prefix: &str, files: &mut Files) -> Result<(), String> {
    for entry in fs::read_dir(folder).map_err(|error| complaint(folder, &error))? {
        let entry = entry.map_err(|error| complaint(folder, &error))?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        if files.len() > limits::FILES {
            break;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != ".git" {
            walk(&path, &format!("{name}/"), files)?;
        } else if let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
            files.push((name, Rc::new(Closed(path.into(), metadata.len()))));
        }
    }
    Ok(())
}

/// A file that is open only while it is read, since a folder may hold more than a process can have open.
struct Closed(Box<Path>, u64);

impl Source for Closed {
    fn size(&self) -> u64 {
        self.1
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        files::read_at(&mut fs::File::open(&self.0)?, offset, buffer)
    }
}
