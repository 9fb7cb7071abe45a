//! Drives an input through the parser a chunk at a time, so that a shell can do other things in between.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::compare::{Baseline, Contrast, Lines, Novelty, Watcher, compare};
use crate::diagnose::UserRules;
use crate::input::{Input, Member, PartKind, Source, Text};
use crate::model::{Build, Comparison, Notice, NoticeKind, Run, Step};
use crate::parse::Parser;
use crate::text::Index;
use crate::{Error, limits};

/// Reads one [`Input`].
pub struct Loader {
    name: String,
    parser: Parser,
    /// The files still to read; the first of a part has its kind.
    queue: VecDeque<(Option<PartKind>, Member)>,
    is_single: bool,
    current: Option<(Text, Member)>,
    /// None once it is clear that the shell will hash the file itself.
    hasher: Option<blake3::Hasher>,
    defer_hash: bool,
    original: Option<Rc<dyn Source>>,
    bytes: u64,
    /// For text that is no given file byte for byte, and the refusal.
    unpacked_limit: (u64, Error),
    /// The current file is known to be no bomb.
    is_sized_up: bool,
    has_begun: bool,
    ends_line: bool,
    /// Stored bytes: of the files that are done, and of all.
    done: u64,
    total: u64,
    runs_sent: usize,
}

/// What the tree has gained since the last look.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Growth {
    /// New and changed steps, by rising index.
    pub steps: Vec<(usize, Step)>,
    /// To append.
    pub runs: Vec<Run>,
    pub formats: Vec<String>,
}

impl Loader {
    pub fn new(input: Input, rules: &UserRules) -> Result<Self, Error> {
        let mut parser = Parser::new(rules.compile().map_err(Error::Rules)?);
        parser.add_notices(input.notices);
        let mut queue = VecDeque::new();
        for part in input.parts? {
            let mut kind = Some(part.kind);
            queue.extend(part.members.into_iter().map(|member| (kind.take(), member)));
        }
        Ok(Self {
            name: input.name,
            parser,
            is_single: queue.len() == 1,
            total: queue.iter().map(|(_, member)| member.size()).sum(),
            queue,
            current: None,
            hasher: Some(blake3::Hasher::new()),
            defer_hash: false,
            original: None,
            bytes: 0,
            unpacked_limit: (limits::LOG_BYTES, Error::too_large("a log", limits::LOG_BYTES)),
            is_sized_up: false,
            has_begun: false,
            ends_line: true,
            done: 0,
            runs_sent: 0,
        })
    }

    /// Leaves the hash of a file that is read as it is to the caller, who can compute it after the verdict.
    pub fn defer_hash(self) -> Self {
        Self { defer_hash: true, ..self }
    }

    /// Takes a second core. The index is then empty until the end.
    pub fn on_two_threads(mut self) -> Self {
        self.parser.use_two_threads();
        self
    }

    /// For the page, which has to keep what it unpacks.
    pub fn in_page(self) -> Self {
        let limit = limits::DECODED_BYTES_IN_PAGE;
        Self {
            unpacked_limit: (limit, Error::too_large("a compressed log in the page; unpack it first", limit)),
            ..self
        }
    }

    /// Reads the input to be a baseline: end with [`Self::into_baseline`].
    pub fn learning(mut self) -> Self {
        *self.parser.watcher() = Some(Watcher::Learning(Lines::default()));
        Self { hasher: None, ..self }
    }

    #[inline(never)]
    pub fn into_baseline(mut self) -> Result<Baseline, Error> {
        let build = self.finish()?;
        let Some(Watcher::Learning(lines)) = self.parser.watcher().take() else {
            return Ok(Baseline { build, lines: Lines::default() });
        };
        Ok(Baseline { build, lines })
    }

    /// Holds the input against `baseline`: after [`Self::finish`], ask for the [`Self::contrast`].
    pub fn against(mut self, baseline: Baseline) -> Self {
        *self.parser.watcher() = Some(Watcher::comparing(baseline));
        self
    }

    /// None without a baseline. `build` is what [`Self::finish`] gave.
    pub fn contrast(&mut self, build: &mut Build) -> Result<Option<Contrast>, Error> {
        let Some(Watcher::Comparing(novelty)) = self.parser.watcher().take() else { return Ok(None) };
        let comparison = Comparison { news: novelty.news(build), ..compare(&novelty.baseline.build, build)? };
        if !novelty.excuses() && !build.is_document() && build.verdict.status.is_failure() {
            let text = format!("{} failed too, so what both have is not ranked lower.", comparison.names[0]);
            build.notices.push(Notice::new(NoticeKind::Baseline, text));
        }
        let Novelty { rows, lines, .. } = *novelty;
        Ok(Some(Contrast { comparison, new_rows: rows, new_lines: lines }))
    }

    /// Reads a chunk; false at the end. Unless the text is a given file byte for byte, `keep` gets it.
    pub fn step(&mut self, keep: &mut dyn FnMut(&[u8]) -> Result<(), Error>) -> Result<bool, Error> {
        let Some((text, member)) = &mut self.current else { return self.open_next(keep) };
        if !self.is_sized_up && text.is_suspicious() {
            self.is_sized_up = true;
            if Text::exceeds(member, self.unpacked_limit.0) {
                return Err(self.unpacked_limit.1.clone());
            }
        }
        match text.next() {
            Ok(Some(chunk)) => {
                self.bytes += chunk.raw.len() as u64;
                if self.bytes > limits::LOG_BYTES {
                    return Err(Error::too_large("a log", limits::LOG_BYTES));
                }
                if !chunk.verbatim || !self.is_single {
                    if self.bytes > self.unpacked_limit.0 {
                        return Err(self.unpacked_limit.1.clone());
                    }
                    keep(chunk.text)?;
                } else {
                    self.original = Some(member.source());
                    self.hasher.take_if(|_| self.defer_hash);
                }
                self.hasher.iter_mut().for_each(|hasher| _ = hasher.update(chunk.raw));
                self.ends_line = chunk.text.last().map_or(self.ends_line, |&byte| byte == b'\n');
                self.parser.push(chunk.text)?;
                return Ok(true);
            }
            Ok(None) => self.parser.add_notices(std::mem::take(&mut text.notices)),
            Err(error) if self.is_single => return Err(error),
            Err(error) => {
                self.parser.tree().notice(NoticeKind::Skipped, format!("{} was left out: {error}.", member.name))
            }
        }
        self.done += member.size();
        self.current = None;
        Ok(true)
    }

    /// Stored bytes read, and in all.
    pub fn progress(&self) -> (u64, u64) {
        (self.done + self.current.as_ref().map_or(0, |(text, _)| text.progress()), self.total)
    }

    /// The given file, if the text is that byte for byte.
    pub fn original(&self) -> Option<Rc<dyn Source>> {
        self.original.clone()
    }

    /// The rows so far.
    pub fn index(&self) -> Index<'_> {
        self.parser.cutter.index()
    }

    pub fn growth(&mut self) -> Growth {
        let tree = self.parser.tree();
        let runs = tree.build.runs.get(self.runs_sent..).unwrap_or_default().to_vec();
        self.runs_sent = tree.build.runs.len();
        Growth { steps: tree.take_changes(), runs, formats: tree.build.formats.clone() }
    }

    /// The build, once [`Self::step`] has returned false.
    pub fn finish(&mut self) -> Result<Build, Error> {
        self.parser.end_part()?;
        let mut build = self.parser.finish()?;
        (build.source.name, build.source.bytes) = (self.name.clone(), self.bytes);
        build.source.blake3 = self.hasher.as_ref().map(|hasher| hasher.finalize().to_hex().to_string());
        Ok(build)
    }

    /// Reads all of the input.
    pub fn run(&mut self) -> Result<Build, Error> {
        while self.step(&mut |_| Ok(()))? {}
        self.finish()
    }

    #[inline(never)]
    fn open_next(&mut self, keep: &mut dyn FnMut(&[u8]) -> Result<(), Error>) -> Result<bool, Error> {
        let Some((kind, member)) = self.queue.pop_front() else { return Ok(false) };
        if !std::mem::replace(&mut self.ends_line, true) {
            keep(b"\n")?;
            self.parser.push(b"\n")?;
        }
        if let Some(kind) = kind {
            if std::mem::replace(&mut self.has_begun, true) {
                self.parser.end_part()?;
            }
            self.parser.begin_part(kind);
        }
        match Text::open(&member) {
            Ok(text) => (self.current, self.is_sized_up) = (Some((text, member)), false),
            Err(error) if self.is_single => return Err(error),
            Err(error) => {
                self.parser.tree().notice(NoticeKind::Skipped, format!("{} was left out: {error}.", member.name))
            }
        }
        Ok(true)
    }
}
