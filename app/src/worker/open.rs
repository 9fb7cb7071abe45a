//! Decides what the opened files are: one log, a list of builds, or the two sides of a comparison.

use std::rc::Rc;

use web_sys::Blob;
use whyred_parser::internal::{Contrast, Folder, LineSpan, Options, Purpose, UserRules, gather};

use super::Worker;
use super::compare::{self, Side};
use super::files::{Files, complaint};
use super::read::{Job, read};
use super::reply::Reply;
use crate::protocol::{Opening, Response};

pub async fn open(worker: &Worker, opening: Opening, blobs: &[Blob], reply: Reply) -> Result<Response, String> {
    let rules = UserRules::from_json(&opening.rules).map_err(|why| format!("Your rules cannot be used: {why}."))?;
    let found_rules = opening.has_found_rules.then(|| UserRules::SHARED_FILE.into());
    let options = Options { rules, found_rules, known: opening.known, ..Options::default() };
    let Some((count, earlier_pick)) = opening.before else {
        return open_files(worker, &Files::new(blobs), opening.pick, opening.cause, options, reply).await;
    };
    let (earlier, later) = blobs.split_at(count.min(blobs.len()));
    let (earlier, files) = (Files::new(earlier), Files::new(later));
    match [compare::side(&earlier, earlier_pick)?, compare::side(&files, opening.pick)?] {
        [Side::One(before), Side::One(input)] => {
            let purpose = Purpose::ExplainAgainst(Rc::new(compare::baseline(before, &earlier, reply).await?));
            read(
                Job { input, files: &files, options: Options { purpose, ..options }, cause: None, reply },
                &worker.document,
                &worker.search,
            )
            .await
        }
        [Side::Folder(old, before), Side::Folder(new, after)] => {
            let comparison = compare::folders([old, new], [before, after], [&earlier, &files], reply).await?;
            reply.tell(Response::Compared(Box::new(comparison.clone())));
            worker.document.contrast.replace(Some(Rc::new(Contrast { comparison, ..Contrast::default() })));
            Ok(Response::Done)
        }
        [Side::Folder(folder, _), Side::One(file)] | [Side::One(file), Side::Folder(folder, _)] => {
            Err(format!("Cannot compare the folder {folder} with the file {}. Give two of a sort.", file.name))
        }
    }
}

/// If `files` hold several builds, it reads the one at `pick`, or else lists them all.
async fn open_files(
    worker: &Worker,
    files: &Files,
    pick: Option<usize>,
    cause: Option<LineSpan>,
    options: Options,
    reply: Reply,
) -> Result<Response, String> {
    let failed = |error| complaint("these files", &error);
    let expectations = Folder::recognise(&files.sources()).map_err(failed)?;
    let are_recipes = expectations.is_some();
    let mut folder = match expectations {
        Some(folder) => folder,
        None => Folder { inputs: gather(files.sources()).map_err(failed)?, ..Folder::default() },
    };
    let is_alone = folder.inputs.len() == 1 && folder.skipped == 0;
    match pick.or(is_alone.then_some(0)).filter(|&pick| pick < folder.inputs.len()) {
        Some(pick) => {
            let job = Job { input: folder.inputs.swap_remove(pick), files, options, cause, reply };
            read(job, &worker.document, &worker.search).await
        }
        None => Ok(Response::Listed(
            worker
                .list
                .read(folder, are_recipes, files, options.rules, |batch| reply.tell(Response::Listed(batch)))
                .await,
        )),
    }
}
