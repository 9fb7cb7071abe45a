//! `whyred diff`: two files or two folders.

use std::path::Path;
use std::rc::Rc;

use whyred_parser::internal::{
    Comparison, Folder, FolderComparer, Hashing, LogText, Options, Purpose, link_comparison,
};

use crate::arguments::Diff;
use crate::files::{self, Files};
use crate::progress::Progress;
use crate::{reading, sharing, terminal};

/// The comparison in the form that was asked for.
pub fn report(diff: &Diff) -> Result<String, String> {
    if !diff.sharing.note.is_empty() {
        return Err("a comparison's link holds no note; leave out --note".into());
    } else if diff.sharing.cause.is_some() {
        return Err("a comparison's link holds no chosen cause; leave out --cause".into());
    }
    diff.sharing.check_base()?;
    let is_from_git = std::env::var_os("GIT_DIFFTOOL_EXTCMD").is_some();
    let (comparison, texts) = compare([&diff.before, &diff.after], is_from_git)?;
    if !diff.link && !diff.markdown {
        return Ok(if diff.json { comparison.to_json() } else { terminal::comparison::render(&comparison) });
    }
    let secrets = sharing::secrets(&texts.iter().map(Rc::as_ref).collect::<Vec<_>>());
    let shared = secrets.and_then(|secrets| link_comparison(&comparison, &secrets, &diff.sharing.options()));
    let shared = shared.map_err(|error| format!("no link: {error}"))?;
    if diff.link {
        diff.sharing.warn_if_local();
    }
    Ok(if diff.link { shared.url + "\n" } else { shared.markdown })
}

/// What differs, and the texts of the two if they are files. Folders from Git may hold no expectation.
fn compare(paths: [&Path; 2], is_from_git: bool) -> Result<(Comparison, Vec<Rc<LogText>>), String> {
    let names = paths.map(|path| path.display().to_string());
    match [side(paths[0])?, side(paths[1])?] {
        [Side::Folder(before), Side::Folder(after)] => {
            let mut comparer = FolderComparer::new(names, [before, after]).allowing_none(is_from_git);
            let mut progress = Progress::of_files();
            let named = |(name, error)| format!("cannot compare {name}: {error}");
            while comparer.step().map_err(named)? {
                progress.show(comparer.progress());
            }
            Ok((comparer.finish().map_err(named)?, Vec::new()))
        }
        [Side::File(before), Side::File(after)] => {
            let purpose = Purpose::ExplainAgainst(Rc::new(reading::baseline(before)?));
            let options = Options { purpose, hashing: Hashing::Never, ..Options::default() };
            let (log, contrast) = reading::log(files::only_input(after)?, options)?;
            let contrast = contrast.unwrap_or_default();
            Ok((Comparison { names, ..contrast.comparison }, vec![contrast.baseline_text, log.text]))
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
        let files: Files = files::in_folder(path)?.iter().map(files::Found::opened).collect();
        return Folder::new(&files).map(Side::Folder).map_err(named);
    }
    let files = vec![files::open(path)?];
    Ok(Folder::recognise(&files).map_err(named)?.map_or(Side::File(files), Side::Folder))
}
