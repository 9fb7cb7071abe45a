//! Decides what the opened files are: one log, a list of builds, or the two sides of a comparison.

use std::rc::Rc;

use web_sys::Blob;
use whyred_parser::internal::{
    Compared, Folder, Hashing, History, Known, Options, Progress, Side, UserRules, Work, builds_in, compare, explain,
    gather,
};

use super::Worker;
use super::files::{Files, complaint};
use super::kept::Kept;
use super::read::Reader;
use super::reply::Reply;
use crate::protocol::{Given, Opening, Response};

pub async fn open(worker: &Worker, opening: Opening, blobs: &[Blob], reply: Reply) -> Result<Response, String> {
    let options = Options {
        rules: UserRules::from_json(&opening.rules).map_err(|why| format!("Your rules cannot be used: {why}."))?,
        found_rules: opening.has_found_rules.then(|| UserRules::SHARED_FILE.into()),
        known: Known { job_url: opening.job_url, ..Known::default() },
        hashing: Hashing::UnlessVerbatim,
        store: Some(Rc::new(Kept::default())),
        ..Options::default()
    };
    let files = Files::new(blobs);
    let mut reader = Reader::new(worker, &files, opening.cause, reply);
    match &opening.sides[..] {
        [before, after] => compare_sides([before, after], options, reader).await,
        sides => {
            let failed = |error: whyred_parser::Error| complaint(error.about("these files"));
            let expectations = Folder::recognise(&files.sources()).map_err(failed)?;
            let inputs = match &expectations {
                Some(folder) => folder.inputs.clone(),
                // A list has picked the build, from among those of one file.
                None if files.0.len() == 1 && sides[0].pick.is_some() => builds_in(files.sources().remove(0)),
                None => gather(files.sources()).map_err(failed)?,
            };
            let has_history = files.0.iter().any(|(_, file)| History::is_stored_in(&**file));
            let is_alone =
                inputs.len() == 1 && !has_history && expectations.as_ref().is_none_or(|folder| folder.skipped == 0);
            let pick = sides.first().and_then(|side| side.pick).or(is_alone.then_some(0));
            let Some(input) = pick.and_then(|pick| inputs.into_iter().nth(pick)) else {
                return Ok(worker.list.read(expectations, &files, options.rules, reply).await);
            };
            let name = input.name.clone();
            let mut early_rules = Some(options.rules.clone());
            let show = async |progress: Progress<'_>| {
                let text = progress.text.clone();
                reader.show_rows(progress, &name).await;
                if let Some(rules) = early_rules.take_if(|_| text.rows() > 0) {
                    reader.show_early_verdict(&text, &rules).await;
                }
            };
            let log = explain(input, options, show).await;
            reader.finish(log.map_err(|error| complaint(error.about(&name)))?).await
        }
    }
}

async fn compare_sides(
    [before, after]: [&Given; 2],
    options: Options,
    mut reader: Reader<'_>,
) -> Result<Response, String> {
    let mut earlier = reader.files.sources();
    let later = earlier.split_off(before.file_count.min(earlier.len()));
    let side = |given: &Given, files| {
        let (name, is_folder) = (given.name.trim_end_matches('/').into(), given.name.ends_with('/'));
        Side { name, files, is_folder, pick: given.pick, is_excerpt: false }
    };
    let show = async |work: Work<'_>| match work {
        Work::Files(done, total) => reader.show_files(done, total).await,
        Work::Earlier(progress) => reader.show_bytes(progress).await,
        Work::Later(progress) => reader.show_rows(progress, &after.name).await,
    };
    let compared = compare([side(before, earlier), side(after, later)], options, show).await.map_err(complaint)?;
    compared.comparison().inspect(|comparison| reader.tell_comparison(comparison));
    match compared {
        Compared::Builds(log) => reader.finish(*log).await,
        Compared::Folders(_) => Ok(Response::Done),
    }
}
