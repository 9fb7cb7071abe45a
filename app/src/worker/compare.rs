//! Reads the two sides of a comparison.

use js_sys::Date;
use whyred_parser::internal::{Baseline, Comparison, Folder, FolderComparer, Input, Loader, UserRules, gather};

use super::open::{Files, complaint, original, sources};
use super::pace::Pace;
use super::{REPORT_EVERY, Reply};
use crate::protocol::{Response, Unit};

pub enum Side {
    Folder(String, Folder),
    One(Input),
}

pub fn side(files: &Files, pick: Option<usize>) -> Result<Side, String> {
    let (sources, name) = (sources(files), files.first().map_or("", |file| &file.0));
    let (name, is_folder) = name.split_once('/').map_or((name, false), |(root, _)| (root, true));
    let failed = |error| complaint(name, &error);
    let mut inputs = match Folder::recognise(&sources).map_err(failed)? {
        Some(folder) if pick.is_none() => return Ok(Side::Folder(name.into(), folder)),
        None if pick.is_none() && is_folder => {
            return Ok(Side::Folder(name.into(), Folder::new(&sources).map_err(failed)?));
        }
        Some(folder) => folder.inputs,
        None => gather(sources).map_err(failed)?,
    };
    match pick.or((inputs.len() == 1).then_some(0)).filter(|&pick| pick < inputs.len()) {
        Some(pick) => Ok(Side::One(inputs.swap_remove(pick))),
        None => Err(format!("Cannot compare {name}: it is several builds. Open it, and choose two of them.")),
    }
}

pub async fn folders(
    names: [String; 2],
    folders: [Folder; 2],
    files: [&Files; 2],
    reply: Reply,
) -> Result<Comparison, String> {
    let (mut comparer, mut pace, mut reported) = (FolderComparer::new(names, folders), Pace::new(), Date::now());
    let failed = |(name, error)| format!("Cannot compare {name}: {error}.");
    while comparer.step().map_err(failed)? {
        if Date::now() - reported > REPORT_EVERY {
            let (done, total) = comparer.progress();
            reply.tell(Response::Working(done, total, Unit::Files));
            files.into_iter().flatten().for_each(|file| file.1.rest());
            reported = Date::now();
        }
        pace.breathe().await;
    }
    comparer.finish().map_err(failed)
}

pub async fn baseline(input: Input, files: Files, rules: UserRules, reply: Reply) -> Result<Baseline, String> {
    let name = input.name.clone();
    let failed = |error| complaint(&name, &error);
    let (mut loader, mut pace, mut reported) =
        (Loader::new(input, &rules).map_err(failed)?.learning(), Pace::new(), Date::now());
    while loader.step(&mut |_| Ok(())).map_err(failed)? {
        let (done, total) = loader.progress();
        if Date::now() - reported > REPORT_EVERY {
            reply.tell(Response::Working(done, total, Unit::Bytes));
            reported = Date::now();
        }
        if let Some(file) = original(&loader, &files) {
            file.read_ahead(done).await;
        }
        pace.breathe().await;
    }
    files.iter().for_each(|file| file.1.rest());
    loader.into_baseline().map_err(failed)
}
