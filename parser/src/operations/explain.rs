//! Reads one input: options go in, and a [`Log`] comes out. The command, the page and [`crate::parse`] share this loop.

use std::ops::Range;
use std::rc::Rc;

use crate::baseline::{Baseline, Watcher};
use crate::diagnose::{self, Material, Study, UserRules};
use crate::first_pass::{FirstPass, Outline};
use crate::formats::{Notes, Role, Tree};
use crate::input::{Event, Input, PartKind, Reading, Replay, Store};
use crate::known::Known;
use crate::model::{Build, Notice, NoticeKind, RowIndex, Run, Status, Step};
use crate::text::{LogText, ShownRow};
use crate::{Error, limits, provenance};

/// How an input is to be read.
#[derive(Default)]
pub struct Options {
    pub rules: UserRules,
    /// Some of the rules are from a file of this name, which the user did not give.
    pub found_rules: Option<String>,
    pub known: Known,
    pub hashing: Hashing,
    pub purpose: Purpose,
    /// The page keeps text that it unpacks here, up to a limit. Without a store, such text is unpacked again.
    pub store: Option<Rc<dyn Store>>,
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

#[derive(Default)]
pub enum Purpose {
    /// Find out why the build failed.
    #[default]
    Explain,
    /// Do that, knowing the lines of a passing run.
    ExplainAgainst(Rc<Baseline>),
    /// Learn its steps and its lines, to be a baseline.
    Learn,
    /// Collect the blocks on which the model is fitted.
    Study(Rc<Study>),
}

/// An input that has been read.
pub struct Log {
    pub build: Build,
    pub text: Rc<LogText>,
    /// Each part of the input, with its first row.
    pub(crate) parts: Vec<(PartKind, RowIndex)>,
    /// The notices that tell of the input rather than of its text.
    pub(crate) input_notices: Vec<Notice>,
    pub(crate) watcher: Option<Watcher>,
    notes: Notes,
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

/// Reads `input` without a pause.
pub fn load_now(input: Input, options: Options) -> Result<Log, Error> {
    pollster::block_on(load(input, options, async |_| {}))
}

/// Reads `input`. After each chunk it awaits `pause`, in which a shell can show progress and answer requests.
pub async fn load(input: Input, options: Options, mut pause: impl AsyncFnMut(Progress)) -> Result<Log, Error> {
    let study = if let Purpose::Study(study) = &options.purpose { Some(&**study) } else { None };
    let mut book = options.rules.compile().map_err(Error::Rules)?;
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
    let mut pass = FirstPass::new(text.clone(), options.purpose.watcher());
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
        pause(Progress { done, total, text: &text, tree: Some(pass.tree()) }).await;
    }
    let Outline { mut build, notes, tests, unvouched, preambles, has_host, parts, watcher } = pass.finish()?;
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
    let has_exit_code = options.known.exit_code.is_some();
    options.known.apply_to(&mut build);
    // A baseline that failed is explained too, so that its cause can be held against the other's.
    if !matches!(options.purpose, Purpose::Learn) || build.verdict.status != Status::Success {
        let new_rows = watcher.as_ref().and_then(Watcher::new_rows);
        let material = Material {
            text: &text,
            notes: &notes,
            tests: &tests,
            book: &book,
            unvouched,
            preambles,
            has_host,
            has_exit_code,
            new_rows,
            study,
        };
        let (_, total) = reading.progress();
        diagnose::explain(&mut build, material, async || {
            pause(Progress { done: total, total, text: &text, tree: None }).await
        })
        .await?;
    }
    Ok(Log { build, text, parts, input_notices: reading.notices, watcher, notes })
}

impl Purpose {
    fn watcher(&self) -> Option<Watcher> {
        match self {
            Self::Explain | Self::Study(_) => None,
            Self::ExplainAgainst(baseline) => Some(Watcher::comparing(baseline.clone())),
            Self::Learn => Some(Watcher::learning()),
        }
    }
}

impl Log {
    /// Each part of the input, with its rows.
    pub(crate) fn rows_of_parts(&self) -> impl Iterator<Item = (&PartKind, Range<RowIndex>)> {
        let ends = self.parts.iter().skip(1).map(|(_, first)| *first).chain([RowIndex(self.text.rows())]);
        self.parts.iter().zip(ends).map(|((kind, first), end)| (kind, *first..end))
    }

    /// Sets apart in `row` what the readers found to be no program's own message.
    pub fn set_apart(&self, row: &mut ShownRow) {
        let Some(note) = self.notes.from(row.place.index()).next().filter(|_| !self.build.is_document()) else {
            return;
        };
        row.is_quiet |= matches!(note.role, Role::Mark | Role::Echo);
        row.set_prefix_apart(note.body_start());
    }

    /// What a log that was read with [`Purpose::Learn`] has taught.
    pub fn into_baseline(self) -> Baseline {
        Baseline::new(self.build, self.text, self.watcher)
    }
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
