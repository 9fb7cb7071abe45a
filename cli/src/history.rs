//! `whyred history`, and what `--baseline` names: has the library read many runs on every core.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;

use rayon::prelude::*;
use whyred_parser::internal::{Baseline, History, Options, RunReader, Runs, Side};

use crate::cache::Cache;
use crate::console::{Console, tell};
use crate::files::{self, Found};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::{arguments, github, reading, sharing, terminal};

/// What a log is held against. One earlier log also tells which lines are new.
#[derive(Default)]
pub struct Earlier {
    baseline: Option<Rc<Baseline>>,
    history: Option<Rc<History>>,
}

/// The history in the form that was asked for.
pub fn report(asked: &arguments::History, console: &mut Console) -> Result<String, String> {
    let rules = Rules::read_and_tell(asked.rules.as_deref())?;
    let reader =
        RunReader { rules: rules.all, redaction: (asked.json || asked.markdown).then(|| asked.redacting.choices()) };
    let cache = asked.github.as_ref().map(|_| Cache::open(!asked.no_cache)).transpose()?;
    let mut found = files::at_all(&asked.paths)?;
    if let Some((workflow, cache)) = asked.github.as_ref().zip(cache.as_ref()) {
        found.extend(github::last_runs(workflow, asked.runs, cache)?);
    }
    let runs = read(&Vec::from_iter(&found), &reader)?;
    runs.unread.iter().for_each(|why| console.complain(why));
    let history = some_runs(&runs, &asked.paths)?;
    let Some(redaction) = &reader.redaction else { return Ok(terminal::history::render(&history.overview())) };
    drop(history);
    let shared = runs.share(redaction).map_err(|error| error.to_string())?;
    Ok(if asked.json { shared.json } else { shared.markdown })
}

impl Earlier {
    /// Reads the log, the folder of runs or the history at `path`.
    pub fn at(path: Option<&Path>, rules: &Rules) -> Result<Self, String> {
        let Some(path) = path else { return Ok(Self::default()) };
        if !path.is_dir() {
            let file = files::open(path)?;
            if !(Side { files: vec![file.clone()], ..Side::default() }).holds_runs() {
                let baseline = reading::baseline(files::only_input(file, Vec::new())?)?;
                return Ok(Self { baseline: Some(baseline.into()), history: None });
            }
        }
        let runs = read(&Vec::from_iter(&files::at(path)?), &RunReader { rules: rules.all.clone(), redaction: None })?;
        runs.unread.iter().for_each(|why| tell(why));
        Ok(Self { baseline: None, history: Some(some_runs(&runs, &[path.into()])?.into()) })
    }

    pub fn options(&self, rules: &Rules) -> Options {
        Options { baseline: self.baseline.clone(), history: self.history.clone(), ..rules.options() }
    }
}

pub fn of_files(found: &[&Found], rules: &Rules) -> Result<History, String> {
    Ok(read(found, &RunReader { rules: rules.all.clone(), redaction: None })?.history())
}

fn read(found: &[&Found], reader: &RunReader) -> Result<Runs, String> {
    let (runs, progress) = (Mutex::new(Runs::new(sharing::secrets_at_hand())), Progress::of_files());
    let read_one = |file: &Found| {
        let mut read = pollster::block_on(reader.read(file.opened(), async || {}));
        file.concluded.iter().for_each(|(status, job)| read.conclude(*status, job.as_deref()));
        progress.count_one_of(found.len());
        runs.lock().map_err(|error| error.to_string())?.add(read)
    };
    // Stored histories go first and in their order, which is all that orders runs without times.
    let (stored, others): (Vec<&Found>, Vec<&Found>) =
        found.iter().copied().partition(|it| it.path.extension().is_some_and(|it| it == "json"));
    stored.into_iter().try_for_each(read_one)?;
    others.into_par_iter().with_max_len(1).try_for_each(read_one)?;
    runs.into_inner().map_err(|error| error.to_string())
}

fn some_runs(runs: &Runs, paths: &[PathBuf]) -> Result<History, String> {
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    Some(runs.history()).filter(|history| !history.is_empty()).ok_or(format!("there is no run in {}", names.join(", ")))
}
