//! Reads the files that were opened.

use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::JsCast;
use web_sys::{Blob, File};
use whyred_parser::internal::{Input, Loader, Source, UserRules, gather, limits};
use whyred_parser::{Build, Error};

use super::pace::{self, Pace};
use super::store::FileSource;
use super::{BYTES_AT_ONCE, Log, Reply, search};
use crate::protocol::Response;

/// Milliseconds between two reports of progress.
const REPORT_EVERY: f64 = 250.0;
/// The growing tree is shown up to this many steps; the rest comes with the verdict.
const MOST_LIVE_STEPS: usize = 50_000;

/// Has the browser compile the parser's code, and the parser its commonest patterns, before a file waits for them.
pub fn warm_up() {
    let _ = whyred_parser::parse("", include_bytes!("../../../public/examples/jenkins-pipeline.log").into());
}

pub async fn open(
    log: &Log,
    blobs: Vec<Blob>,
    rules: &str,
    pick: Option<usize>,
    reply: Reply,
) -> Result<Response, String> {
    let rules = UserRules::from_json(rules).map_err(|why| format!("Your rules cannot be used: {why}."))?;
    let named =
        |blob: Blob| (blob.dyn_ref::<File>().map(File::name).unwrap_or_default(), Rc::new(FileSource::new(blob)));
    let files: Vec<(String, Rc<FileSource>)> = blobs.into_iter().map(named).collect();
    let sources = files.iter().map(|(name, file)| (name.clone(), file.clone() as Rc<dyn Source>));
    let mut inputs = gather(sources.collect()).map_err(|error| complaint("these files", &error))?;
    let pick = match pick.or((inputs.len() == 1).then_some(0)).filter(|&pick| pick < inputs.len()) {
        Some(pick) => pick,
        None => return list(inputs, &rules, reply).await,
    };
    let input = inputs.swap_remove(pick);
    let name = input.name.clone();
    let file = || {
        let original = log.loader.borrow().as_ref()?.original()?;
        files.iter().map(|file| file.1.clone()).find(|file| std::ptr::addr_eq(Rc::as_ptr(file), Rc::as_ptr(&original)))
    };
    let build = read(log, input, &rules, &file, reply).await.map_err(|error| complaint(&name, &error))?;
    let has_hash = build.source.blake3.clone();
    log.build.replace(Some(build.clone()));
    reply.tell(Response::Ready(Box::new(build)));

    pace::sleep().await;
    search::prepare(log, file().as_deref()).await;
    let hash = match (has_hash, file()) {
        (None, Some(file)) => hash(&file).await,
        (known, _) => known.ok_or(String::new()),
    };
    log.build.borrow_mut().iter_mut().for_each(|build| build.source.blake3 = hash.clone().ok());
    log.is_hashed.set(true);
    hash.map(Response::Hash)
}

fn complaint(name: &str, error: &Error) -> String {
    format!("Cannot open {name}: {error}.")
}

async fn read(
    log: &Log,
    input: Input,
    rules: &UserRules,
    file: &dyn Fn() -> Option<Rc<FileSource>>,
    reply: Reply,
) -> Result<Build, Error> {
    let name = input.name.clone();
    log.loader.replace(Some(Loader::new(input, rules)?.defer_hash()));
    let mut keep = |text: &[u8]| match log.kept.size() + text.len() as u64 {
        ..=limits::DECODED_BYTES_IN_PAGE => log.kept.push(text).map_err(Error::Io),
        _ => Err(Error::TooLarge("2 GiB for a compressed log in the page; unpack it first".into())),
    };
    let (mut pace, mut reported) = (Pace::new(), f64::MIN);
    loop {
        let (done, is_first) = {
            let mut loader = log.loader.borrow_mut();
            let Some(loader) = loader.as_mut() else { return Err(Error::Empty) };
            if !loader.step(&mut keep)? {
                return loader.finish();
            }
            let ((done, total), rows, is_first) = (loader.progress(), loader.index().rows(), reported == f64::MIN);
            let is_due = rows > 0 && done < total && Date::now() - reported > REPORT_EVERY;
            if is_due {
                let mut growth = loader.growth();
                growth.steps.retain(|(id, _)| *id < MOST_LIVE_STEPS);
                growth.runs.retain(|run| run.step < Some(MOST_LIVE_STEPS));
                reply.tell(Response::Progress { done, total, rows, name: name.clone(), growth });
                reported = Date::now();
            }
            (done, is_due && is_first)
        };
        if is_first {
            // The page asks for its first rows now.
            pace::next_task().await;
        }
        if let Some(file) = file() {
            file.read_ahead(done).await;
        }
        pace.breathe().await;
    }
}

async fn hash(file: &FileSource) -> Result<String, String> {
    let (mut hasher, mut pace) = (blake3::Hasher::new(), Pace::new());
    file.rest();
    for start in (0..file.size()).step_by(BYTES_AT_ONCE as usize) {
        file.read_ahead(start).await;
        hasher.update(
            &file.read_range(start..file.size().min(start + BYTES_AT_ONCE)).map_err(|error| error.to_string())?,
        );
        pace.breathe().await;
    }
    file.rest();
    Ok(hasher.finalize().to_hex().to_string())
}

async fn list(inputs: Vec<Input>, rules: &UserRules, reply: Reply) -> Result<Response, String> {
    reply.tell(Response::Listing(inputs.iter().map(|input| input.name.clone()).collect()));
    for (index, input) in inputs.into_iter().enumerate() {
        let entry = Loader::new(input, rules).and_then(|loader| loader.defer_hash().run()).map(|mut build| {
            (build.steps, build.runs, build.folds, build.annotations) = Default::default();
            build.findings.truncate(1);
            Box::new(build)
        });
        reply.tell(Response::Entry(index, entry.map_err(|error| error.to_string())));
    }
    Ok(Response::Done)
}
