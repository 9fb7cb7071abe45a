//! Reads the two sides of a comparison.

use whyred_parser::internal::{
    Baseline, Comparison, Folder, FolderComparer, Hashing, Input, Options, Progress, Purpose, gather, load,
};

use super::files::{Files, complaint};
use super::pace::{Pace, Reports};
use super::reply::Reply;
use crate::protocol::{Response, Unit};

pub enum Side {
    Folder(String, Folder),
    One(Input),
}

pub fn side(files: &Files, pick: Option<usize>) -> Result<Side, String> {
    let (sources, name) = (files.sources(), files.0.first().map_or("", |file| &file.0));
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
    let (mut comparer, mut pace, mut reports) =
        (FolderComparer::new(names, folders), Pace::new(), Reports::starting_now());
    let failed = |(name, error)| format!("Cannot compare {name}: {error}.");
    while comparer.step().map_err(failed)? {
        if reports.is_due() {
            let (done, total) = comparer.progress();
            reply.tell(Response::Working(done, total, Unit::Files));
            files.into_iter().for_each(Files::rest);
        }
        pace.yield_if_due().await;
    }
    comparer.finish().map_err(failed)
}

pub async fn baseline(input: Input, files: &Files, reply: Reply) -> Result<Baseline, String> {
    let (name, mut pace, mut reports) = (input.name.clone(), Pace::new(), Reports::starting_now());
    let pause = async |progress: Progress<'_>| {
        if reports.is_due() {
            reply.tell(Response::Working(progress.done, progress.total, Unit::Bytes));
        }
        if let Some(file) = files.behind(progress.text) {
            file.read_ahead(progress.done).await;
        }
        pace.yield_if_due().await;
    };
    let log =
        load(input, Options { purpose: Purpose::Learn, hashing: Hashing::Never, ..Options::default() }, pause).await;
    files.rest();
    Ok(log.map_err(|error| complaint(&name, &error))?.into_baseline())
}
