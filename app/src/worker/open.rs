//! Reads the files that were opened.

use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::JsCast;
use web_sys::{Blob, File};
use whyred_parser::Error;
use whyred_parser::internal::{Baseline, Contrast, Folder, Input, Loader, Source, UserRules, gather};

use super::compare::{self, Side};
use super::pace::{self, Pace};
use super::store::FileSource;
use super::{BYTES_AT_ONCE, Log, REPORT_EVERY, Reply, list, search};
use crate::protocol::Response;

/// Names, which in a folder are paths, and contents.
pub type Files = Vec<(String, Rc<FileSource>)>;

/// So many rows come unasked with the first report.
const FIRST_ROWS: u64 = 120;
/// The growing tree is shown up to this many steps; the rest comes with the verdict.
const MOST_LIVE_STEPS: usize = 50_000;
/// More than the head, which the parser holds back until it knows the format.
const WARM_UP_BYTES: usize = 300 << 10;

/// Has the browser optimise the parser's code, and the parser compile its commonest patterns, before a file waits.
pub async fn warm_up(log: &Log) {
    let examples = [
        &include_bytes!("../../../public/examples/jenkins-pipeline.log")[..],
        include_bytes!("../../../public/examples/github-actions.log"),
    ];
    for (round, text) in examples.iter().cycle().take(6).enumerate() {
        pace::sleep().await;
        if log.is_asked.get() {
            return;
        }
        // Ranking runs once for a log: it needs its patterns, but is not worth optimising.
        let _ = if round < 4 {
            read_rows(text.repeat(WARM_UP_BYTES / text.len()))
        } else {
            whyred_parser::parse("", text.to_vec()).map(drop)
        };
    }
}

fn read_rows(text: Vec<u8>) -> Result<(), Error> {
    for input in gather(vec![(String::new(), Rc::new(text))])? {
        let mut loader = Loader::new(input, &UserRules::default())?.defer_hash();
        while loader.step(&mut |_| Ok(()))? {}
    }
    Ok(())
}

pub async fn open(
    log: &'static Log,
    blobs: Vec<Blob>,
    rules: &str,
    pick: Option<usize>,
    before: Option<(usize, Option<usize>)>,
    reply: Reply,
) -> Result<Response, String> {
    let rules = UserRules::from_json(rules).map_err(|why| format!("Your rules cannot be used: {why}."))?;
    let named =
        |blob: Blob| (blob.dyn_ref::<File>().map(File::name).unwrap_or_default(), Rc::new(FileSource::new(blob)));
    let mut earlier: Files = blobs.into_iter().map(named).collect();
    let files = earlier.split_off(before.map_or(0, |before| before.0).min(earlier.len()));
    let Some((_, earlier_pick)) = before else {
        let failed = |error| complaint("these files", &error);
        let folder = Folder::recognise(&sources(&files)).map_err(failed)?;
        let recipes = folder.is_some();
        let mut folder = folder
            .map_or_else(|| gather(sources(&files)).map(|inputs| Folder { inputs, ..Folder::default() }), Ok)
            .map_err(failed)?;
        let is_alone = folder.inputs.len() == 1 && folder.skipped == 0;
        return match pick.or(is_alone.then_some(0)).filter(|&pick| pick < folder.inputs.len()) {
            Some(pick) => open_one(log, folder.inputs.swap_remove(pick), None, &files, &rules, reply).await,
            None => Ok(list::list(log, folder, recipes, &files, &rules, reply).await),
        };
    };
    match [compare::side(&earlier, earlier_pick)?, compare::side(&files, pick)?] {
        [Side::One(before), Side::One(after)] => {
            let baseline = pace::apart(compare::baseline(before, earlier, rules.clone(), reply)).await?;
            open_one(log, after, Some(baseline), &files, &rules, reply).await
        }
        [Side::Folder(old, before), Side::Folder(new, after)] => {
            let comparison = compare::folders([old, new], [before, after], [&earlier, &files], reply).await?;
            reply.tell(Response::Compared(Box::new(comparison.clone())));
            log.contrast.replace(Some(Contrast { comparison, ..Contrast::default() }));
            Ok(Response::Done)
        }
        [Side::Folder(folder, _), Side::One(file)] | [Side::One(file), Side::Folder(folder, _)] => {
            Err(format!("Cannot compare the folder {folder} with the file {}. Give two of a sort.", file.name))
        }
    }
}

async fn open_one(
    log: &'static Log,
    input: Input,
    baseline: Option<Baseline>,
    files: &Files,
    rules: &UserRules,
    reply: Reply,
) -> Result<Response, String> {
    let name = input.name.clone();
    let failed = |error| complaint(&name, &error);
    let loader = Loader::new(input, rules).map_err(failed)?.defer_hash().in_page();
    log.loader.replace(Some(baseline.into_iter().fold(loader, Loader::against)));
    pace::apart(read(log, name.clone(), files.clone(), reply)).await.map_err(failed)?;
    let mut build = log.loader.borrow_mut().as_mut().map_or(Err(Error::Empty), Loader::finish).map_err(failed)?;
    let contrast = log.loader.borrow_mut().as_mut().map_or(Ok(None), |loader| loader.contrast(&mut build));
    if let Some(contrast) = contrast.map_err(|why| format!("Cannot compare these two: {why}."))? {
        reply.tell(Response::Compared(Box::new(contrast.comparison.clone())));
        log.contrast.replace(Some(contrast));
        if build.is_document() {
            return Ok(Response::Done);
        }
    }
    let known_hash = build.source.blake3.clone();
    log.build.replace(Some(build.clone()));
    reply.tell(Response::Ready(Box::new(build)));
    pace::apart(follow_up(log, file_of(log, files), known_hash)).await
}

/// What can wait until the verdict is shown.
async fn follow_up(log: &Log, file: Option<Rc<FileSource>>, known_hash: Option<String>) -> Result<Response, String> {
    pace::sleep().await;
    search::prepare(log, file.as_deref()).await;
    let hash = match (known_hash, file) {
        (None, Some(file)) => hash(log, &file).await,
        (known, _) => known.ok_or(String::new()),
    };
    log.build.borrow_mut().iter_mut().for_each(|build| build.source.blake3 = hash.clone().ok());
    log.is_hashed.set(true);
    hash.map(Response::Hash)
}

pub fn complaint(name: &str, error: &Error) -> String {
    format!("Cannot open {name}: {error}.")
}

pub fn sources(files: &Files) -> Vec<(String, Rc<dyn Source>)> {
    files.iter().map(|(name, file)| (name.clone(), file.clone() as Rc<dyn Source>)).collect()
}

/// The one of `files` that `loader` reads as it is.
pub fn original(loader: &Loader, files: &Files) -> Option<Rc<FileSource>> {
    let original = loader.original()?;
    files.iter().map(|file| file.1.clone()).find(|file| std::ptr::addr_eq(Rc::as_ptr(file), Rc::as_ptr(&original)))
}

fn file_of(log: &Log, files: &Files) -> Option<Rc<FileSource>> {
    original(log.loader.borrow().as_ref()?, files)
}

async fn read(log: &Log, name: String, files: Files, reply: Reply) -> Result<(), Error> {
    let mut keep = |text: &[u8]| log.kept.push(text).map_err(Error::Io);
    let (mut pace, mut reported) = (Pace::new(), f64::MIN);
    loop {
        let (done, is_first) = {
            let mut loader = log.loader.borrow_mut();
            let Some(loader) = loader.as_mut() else { return Err(Error::Empty) };
            if !loader.step(&mut keep)? {
                return Ok(());
            }
            let ((done, total), rows, is_first) = (loader.progress(), loader.index().rows(), reported == f64::MIN);
            let is_due = rows > 0 && done < total && Date::now() - reported > REPORT_EVERY;
            if is_due {
                let mut growth = loader.growth();
                growth.steps.retain(|(id, _)| *id < MOST_LIVE_STEPS);
                growth.runs.retain(|run| run.step < Some(MOST_LIVE_STEPS));
                let text: Rc<dyn Source> = loader.original().unwrap_or_else(|| log.kept.clone());
                let first_rows = 0..if is_first { rows.min(FIRST_ROWS) } else { 0 };
                let first_rows = loader.index().show(&[first_rows], None, false, &|range| text.read_range(range))?;
                reply.tell(Response::Progress { done, total, rows, name: name.clone(), growth, first_rows });
                reported = Date::now();
            }
            (done, is_due && is_first)
        };
        if is_first {
            // The page has the machine to itself while it draws its first rows.
            pace::sleep().await;
        }
        if let Some(file) = file_of(log, &files) {
            file.read_ahead(done).await;
        }
        pace.breathe().await;
    }
}

async fn hash(log: &Log, file: &FileSource) -> Result<String, String> {
    let (mut hasher, mut pace) = (blake3::Hasher::new(), Pace::new());
    file.rest();
    for start in (0..file.size()).step_by(BYTES_AT_ONCE as usize) {
        while log.search.is_busy() {
            pace::sleep().await;
        }
        file.read_ahead(start).await;
        hasher.update(
            &file.read_range(start..file.size().min(start + BYTES_AT_ONCE)).map_err(|error| error.to_string())?,
        );
        pace.breathe().await;
    }
    file.rest();
    Ok(hasher.finalize().to_hex().to_string())
}
