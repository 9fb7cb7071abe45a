//! Reads one input and says why its build failed. This is the one loop that drives both passes.

use std::pin::Pin;
use std::rc::Rc;

use crate::baseline::{EarlierRun, Watcher};
use crate::compare::Contrast;
use crate::diagnose::{self, Material, Study, UserRules};
use crate::error::Error;
use crate::first_pass::{FirstPass, Outline};
use crate::formats::Tree;
use crate::history::{self, Collection, History, Observation};
use crate::input::{Event, Input, Reading, Replay, Store};
use crate::known::Known;
use crate::log::Log;
use crate::model::{NoticeKind, Run, Step};
use crate::text::LogText;
use crate::{limits, provenance};

/// How an input is to be read.
#[derive(Default)]
pub struct Options {
    pub rules: UserRules,
    /// Some of the rules are from a file of this name, which the user did not give.
    pub found_rules: Option<String>,
    pub known: Known,
    /// The command line that printed the log.
    pub command: Option<String>,
    pub hashing: Hashing,
    /// Whether tests that simply passed get records too.
    pub lists_all_tests: bool,
    /// An earlier run, whose lines count for less.
    pub baseline: Option<Rc<Baseline>>,
    /// Earlier runs, against which each failure is new or known. Without this, the baseline is the only one.
    pub history: Option<Rc<History>>,
    /// Collects the blocks on which the model is fitted.
    pub study: Option<Rc<Study>>,
    /// The page keeps text that it unpacks here, up to a limit. Without a store, such text is unpacked again.
    pub store: Option<Rc<dyn Store>>,
}

impl Options {
    /// For a log whose hash nobody will ask for.
    pub fn unhashed(rules: &UserRules) -> Self {
        Self { rules: rules.clone(), hashing: Hashing::Never, ..Self::default() }
    }
}

/// What [`learn`] makes of a run: its steps and lines, and a history that has only this run.
pub struct Baseline {
    run: Rc<EarlierRun>,
    history: Rc<History>,
}

/// When the hash of the input is computed while it is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Hashing {
    #[default]
    Always,
    /// The page hashes a plain file itself, after it has shown the verdict.
    UnlessVerbatim,
    Never,
}

/// How far the reading has come.
pub struct Progress<'a> {
    /// How many stored bytes have been read, and how many there are.
    pub done: u64,
    pub total: u64,
    /// The rows so far.
    pub text: &'a Rc<LogText>,
    /// The tree is there only while it still grows.
    tree: Option<&'a mut Tree>,
}

/// What the tree has gained since the last look.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Growth {
    /// The new and changed steps, by rising index.
    pub steps: Vec<(usize, Step)>,
    /// These runs follow the ones that were given before.
    pub runs: Vec<Run>,
    pub formats: Vec<String>,
}

/// [`explain`] without a pause.
pub fn explain_now(input: Input, options: Options) -> Result<Log, Error> {
    pollster::block_on(explain(input, options, async |_| {}))
}

/// Reads `input`. After each chunk it awaits `pause`, in which a shell can show progress and answer requests.
pub async fn explain(input: Input, options: Options, mut pause: impl AsyncFnMut(Progress)) -> Result<Log, Error> {
    let watcher = options.baseline.as_ref().map(|it| Watcher::comparing(it.run.clone()));
    let history = options.history.clone().or(options.baseline.as_ref().map(|it| it.history.clone()));
    let (mut log, watcher) = read(input, options, watcher, &mut pause).await?;
    if let Some(history) = history.filter(|_| !log.build.is_document()) {
        history::judge(&mut log, &history);
    }
    if let Some(Watcher::Comparing(novelty)) = watcher {
        log.contrast = Some(Contrast::of(*novelty, &mut log.build)?);
    }
    Ok(log)
}

/// Learns the steps and the lines of `input`, so that other runs can be held against it.
pub async fn learn(input: Input, mut pause: impl AsyncFnMut(Progress)) -> Result<Baseline, Error> {
    let options = Options::unhashed(&UserRules::default());
    let (log, watcher) = read(input, options, Some(Watcher::learning()), &mut pause).await?;
    let mut only_run = Collection::default();
    only_run.add(log.build.source.name.clone(), Observation::of(&log));
    Ok(Baseline { run: EarlierRun::new(log.build, log.text, watcher).into(), history: only_run.history().into() })
}

/// A `pause` of any type. With a generic one, the page would hold a copy of both passes' loops for each caller.
trait Pause {
    fn pause<'a>(&'a mut self, progress: Progress<'a>) -> Pin<Box<dyn Future<Output = ()> + 'a>>;
}

impl<F: AsyncFnMut(Progress)> Pause for F {
    fn pause<'a>(&'a mut self, progress: Progress<'a>) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(self(progress))
    }
}

async fn read(
    input: Input,
    options: Options,
    watcher: Option<Watcher>,
    caller: &mut dyn Pause,
) -> Result<(Log, Option<Watcher>), Error> {
    let (study, enclosure) = (options.study.as_deref(), input.enclosure.as_deref().cloned().unwrap_or_default());
    let senders_rules = enclosure.rules.and_then(|json| UserRules::from_json(&json).ok());
    let mut book = options.rules.after(senders_rules).compile().map_err(Error::Rules)?;
    book.carried = enclosure.effects;
    book.forgets_tools = study.is_some_and(|study| study.forgets_tools);
    let limit = limits::DECODED_BYTES_IN_PAGE;
    let limit = options
        .store
        .is_some()
        .then(|| (limit, Error::too_large("a compressed log in the page; unpack it first", limit)));
    let store = options.store.unwrap_or_else(|| Rc::new(Replay::new(input.clone())));
    let (name, mut reading) = (input.name.clone(), Reading::new(input, limit)?);
    let text = Rc::new(LogText::default());
    text.set_source(store.clone());
    let mut hasher = (options.hashing != Hashing::Never).then(blake3::Hasher::new);
    let mut pass = FirstPass::new(text.clone(), watcher, options.lists_all_tests);
    while let Some(event) = reading.next()? {
        match event {
            Event::PartBegins(kind) => pass.begin_part(kind)?,
            Event::Text { raw, text: chunk, verbatim } => {
                match verbatim {
                    Some(file) => {
                        text.set_source(file);
                        hasher = hasher.filter(|_| options.hashing == Hashing::Always);
                    }
                    None => store.append(chunk)?,
                }
                if let Some(hasher) = &mut hasher {
                    hasher.update(raw);
                }
                pass.push(chunk)?;
            }
        }
        let (done, total) = reading.progress();
        caller.pause(Progress { done, total, text: &text, tree: Some(pass.tree()) }).await;
    }
    let Outline { mut build, notes, tests, unvouched, preambles, has_host, known, parts, watcher } = pass.finish()?;
    (build.source.name, build.source.bytes) = (name, reading.bytes);
    build.source.blake3 = hasher.map(|hasher| hasher.finalize().to_hex().to_string());
    let of_text = std::mem::take(&mut build.notices);
    for notice in reading.notices.iter().cloned().chain(of_text) {
        build.add_notice(notice.kind, notice.text);
    }
    if let Some(name) = options.found_rules {
        build.add_notice(NoticeKind::Rules, format!("The rules in {name} were used."));
    }
    provenance::read(&mut build, &text)?;
    let known = options.known.or(enclosure.known).or(known);
    let has_exit_code = known.exit_code.is_some();
    known.clone().apply_to(&mut build);
    let material = Material {
        text: &text,
        notes: &notes,
        tests: &tests,
        book: &book,
        unvouched,
        preambles,
        has_host,
        has_exit_code,
        new_rows: watcher.as_ref().and_then(Watcher::new_rows),
        study,
    };
    let (_, total) = reading.progress();
    let still_reading = async || caller.pause(Progress { done: total, total, text: &text, tree: None }).await;
    diagnose::explain(&mut build, material, still_reading).await?;
    diagnose::withhold_if_partial(&mut build);
    let (received, rule_effects, input_notices) = (enclosure.choices, book.effects(), reading.notices);
    let log = Log {
        build,
        text,
        contrast: None,
        received,
        known,
        command: options.command,
        rule_effects,
        parts,
        input_notices,
        notes,
        tests,
    };
    Ok((log, watcher))
}

impl Progress<'_> {
    /// Whether the first pass is still under way.
    pub fn is_growing(&self) -> bool {
        self.tree.is_some()
    }

    /// Only the first `most_steps` steps are followed.
    pub fn growth(&mut self, most_steps: usize) -> Growth {
        let Some(tree) = &mut self.tree else { return Growth::default() };
        let mut runs = tree.take_new_runs();
        runs.retain(|run| run.step < Some(most_steps));
        Growth { steps: tree.take_changes(most_steps), runs, formats: tree.build.formats.clone() }
    }
}
