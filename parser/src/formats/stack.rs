//! Hands each row to the host's reader and to the tools that are awake, outermost first.

use std::collections::BTreeMap;

use super::context::Cx;
use super::tree::{Id, Tree};
use super::{FORMATS, Layer, Line, Reader, Role, detect};
use crate::model::{NoticeKind, Status, StepKind, Verdict, words};
use crate::order::Order;
use crate::text::stamp::Stamper;
use crate::text::{Row, RowKind, Scanner, decode};

/// More interleaved steps than this lose track of the tools in the oldest.
const MOST_PARKED: usize = 64;

/// The readers of one part of a log.
pub(crate) struct Readers {
    /// The step that the part hangs under.
    root: Option<Id>,
    first_step: Id,
    /// The host, if there is one, then the tools.
    awake: Vec<Awake>,
    /// By index in [`FORMATS`]; made when first cued.
    asleep: Vec<Option<Box<dyn Reader>>>,
    /// The tools of steps that are open, while another step prints.
    parked: BTreeMap<Id, Vec<Awake>>,
    has_host: bool,
    /// Another host has been seen after this one's verdict.
    is_joined: bool,
}

struct Awake {
    format: usize,
    reader: Box<dyn Reader>,
    base: Option<Id>,
    cursor: Option<Id>,
}

/// What the readers made of a row.
pub(crate) struct Seen<'a> {
    pub line: Line<'a>,
    /// The host left a step before or with this row.
    pub boundary: bool,
    /// A host began here, and its lines have this prefix.
    pub stamper: Option<Stamper>,
}

impl Readers {
    pub fn new(host: Option<usize>, root: Option<Id>, tree: &mut Tree) -> Self {
        let asleep = FORMATS.iter().map(|_| None).collect();
        let first_step = tree.steps().len();
        let mut readers = Self {
            root,
            first_step,
            awake: Vec::new(),
            asleep,
            parked: BTreeMap::new(),
            has_host: false,
            is_joined: false,
        };
        tree.now = None;
        if let Some(host) = host {
            readers.start_host(host, tree);
        }
        readers
    }

    /// Reads a row. `cued` is left with what `scanner` found in the text that the readers left.
    pub fn read<'a>(&mut self, row: &Row<'a>, tree: &mut Tree, scanner: &Scanner, cued: &mut Vec<u32>) -> Seen<'a> {
        (tree.place, tree.row_owner) = (row.place, None);
        if let Some(time) = row.time {
            tree.set_time(time);
        }
        let role = if row.kind == RowKind::Wrapper { Role::Mark } else { Role::Output };
        let text = without_padding(row.text);
        let prefix = row.prefix.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row.prefix);
        let mut line = Line { prefix, raw: row.raw, text, kind: row.kind, role, flagged: false, is_red: row.is_red };
        let host_step = self.host_step();
        let mut stamper = None;
        let closed = if row.kind == RowKind::Piece { None } else { self.offer(&mut line, tree) };
        cued.clear();
        if !matches!(line.role, Role::Mark | Role::Echo) {
            line.text = without_lead(line.text);
            scanner.scan(line.text, row.hits.map(|hits| (row.text, hits)), cued);
        }
        for format in cued.iter().map(|&owner| owner as usize).take_while(|&owner| owner < FORMATS.len()) {
            match FORMATS[format].layer {
                Layer::Host if !self.has_host => stamper = self.start_late_host(format, &mut line, tree),
                Layer::Host if tree.verdict.is_some() && self.awake[0].format != format && !self.is_joined => {
                    self.is_joined = true;
                    let text = format!(
                        "The log of another CI seems to be joined to this one, at about line {}. Open each job's log on its own for its verdict.",
                        words::number(row.place.line)
                    );
                    tree.notice(NoticeKind::Skipped, text);
                }
                Layer::Tool if line.role == Role::Output && row.kind != RowKind::Piece && closed != Some(format) => {
                    self.wake(format, &mut line, tree)
                }
                Layer::Notes => self.wake(format, &mut line, tree),
                _ => {}
            }
        }
        tree.assign(tree.row_owner.or_else(|| self.current()));
        Seen { line, boundary: self.host_step() != host_step, stamper }
    }

    /// Finishes every reader, and gives the part's verdict.
    pub fn finish(mut self, tree: &mut Tree) -> Verdict {
        let tools = self.awake.split_off(usize::from(self.has_host));
        finish_all(tools, tree);
        while let Some((_, parked)) = self.parked.pop_first() {
            finish_late(parked, tree);
        }
        finish_all(std::mem::take(&mut self.awake), tree);
        tree.settle(self.first_step);
        let by_tools = || if self.has_host { Status::Unknown } else { tree.outcome(self.root, self.first_step) };
        let status = by_tools();
        // Tools print no verdict for the script that runs them.
        let lone = tree.steps()[self.first_step..].iter().filter(|step| step.parent == self.root).count() == 1;
        let stated = lone && !tree.build.formats.iter().any(|name| matches!(name.as_str(), "make" | "ninja" | "npm"));
        tree.verdict.take().unwrap_or(Verdict { status, inferred: !stated, ..Verdict::default() })
    }

    pub fn has_host(&self) -> bool {
        self.has_host
    }

    fn host_step(&self) -> Option<Id> {
        self.awake.first().filter(|_| self.has_host).and_then(|host| host.cursor).or(self.root)
    }

    /// The step that output belongs to: the newest under any cursor, since a host may open a fold inside a tool.
    fn current(&self) -> Option<Id> {
        self.awake.iter().map(|awake| awake.cursor).max().flatten().or(self.root)
    }

    fn start_host(&mut self, format: usize, tree: &mut Tree) {
        finish_all(std::mem::take(&mut self.awake), tree);
        tree.saw_format(FORMATS[format].name);
        self.awake.push(Awake { format, reader: (FORMATS[format].reader)(), base: self.root, cursor: None });
        self.has_host = true;
    }

    fn start_late_host(&mut self, format: usize, line: &mut Line, tree: &mut Tree) -> Option<Stamper> {
        self.start_host(format, tree);
        let stamper = detect::stamper_of(FORMATS[format], &decode(line.raw)).filter(|_| line.prefix.is_empty());
        if let Some(stamp) = stamper.and_then(|stamper| stamper(line.text.as_bytes())) {
            line.text = line.text.get(stamp.length..).unwrap_or(line.text);
        }
        line.role = Role::Output;
        self.offer(line, tree);
        stamper
    }

    /// Gives the format whose last row this was, if any: the row must not wake it again.
    fn offer(&mut self, line: &mut Line, tree: &mut Tree) -> Option<usize> {
        let (host_step, mut level, mut closed) = (self.host_step(), 0, None);
        while level < self.awake.len() && (line.role == Role::Output || line.kind == RowKind::Wrapper) {
            let awake = &mut self.awake[level];
            let before = awake.cursor;
            tree.closed_any = false;
            let mut cx = Cx { tree, base: awake.base, cursor: before, host_step };
            awake.reader.read(line, &mut cx);
            awake.cursor = cx.cursor;
            let done = awake.cursor.is_none() && !awake.reader.lingers() && FORMATS[awake.format].layer != Layer::Host;
            if done {
                finish_all(self.awake.split_off(level + 1), tree);
                closed = self.awake.pop().map(|awake| awake.format).filter(|_| tree.row_owner.is_some());
            } else if awake.cursor != before || tree.closed_any {
                self.follow(level, before, tree);
            }
            level += 1;
        }
        closed
    }

    /// The reader at `level` has left `before`: the tools that ran there end, or wait for that step to print again.
    fn follow(&mut self, level: usize, before: Option<Id>, tree: &mut Tree) {
        let cursor = self.awake[level].cursor;
        let orphaned = |awake: &Awake| awake.base.is_some_and(|base| !tree.is_open(base));
        if let Some(first) = self.awake[level + 1..].iter().position(orphaned) {
            finish_all(self.awake.split_off(level + 1 + first), tree);
        }
        if cursor == before {
            return;
        }
        if let Some(base) = self.awake.get(level + 1).map(|inner| inner.base) {
            let in_fold = |&step: &Id| Some(step) != base && tree.steps()[step].kind == StepKind::Group;
            let around_folds = tree.lineage(cursor).find(|step| !in_fold(step));
            if around_folds.or(self.awake[level].base) == base {
                return;
            }
            let inner = self.awake.split_off(level + 1);
            match base.filter(|_| before.is_some()) {
                Some(base) => finish_late(self.parked.insert(base, inner).unwrap_or_default(), tree),
                None => finish_all(inner, tree),
            }
            if self.parked.len() > MOST_PARKED {
                finish_late(self.parked.pop_first().unwrap_or_default().1, tree);
            }
        }
        self.awake.extend(cursor.and_then(|cursor| self.parked.remove(&cursor)).unwrap_or_default());
    }

    fn wake(&mut self, format: usize, line: &mut Line, tree: &mut Tree) {
        if self.awake.iter().any(|awake| awake.format == format) {
            return;
        }
        let (base, host_step, steps_before) = (self.current(), self.host_step(), tree.steps().len());
        let reader = self.asleep[format].get_or_insert_with(FORMATS[format].reader);
        let mut cx = Cx { tree, base, cursor: None, host_step };
        reader.read(line, &mut cx);
        let (new_base, cursor, lingers) = (cx.base, cx.cursor, reader.lingers());
        if tree.steps().len() == steps_before && cursor.is_none() && !lingers {
            return;
        }
        tree.saw_format(FORMATS[format].name);
        if new_base != base {
            // It has turned out to enclose the tools that woke before it.
            finish_all(self.awake.split_off(usize::from(self.has_host)), tree);
            tree.build
                .formats
                .get_mut(usize::from(self.has_host)..)
                .into_iter()
                .for_each(|tools| tools.order_by_key(|name| name != FORMATS[format].name));
        }
        if let Some(reader) = self.asleep[format].take().filter(|_| cursor.is_some() || lingers) {
            self.awake.push(Awake { format, reader, base: new_base, cursor });
        }
    }
}

fn finish_all(readers: Vec<Awake>, tree: &mut Tree) {
    let owner = tree.row_owner;
    for Awake { mut reader, base, cursor, .. } in readers.into_iter().rev() {
        reader.finish(&mut Cx { tree, base, cursor, host_step: None });
    }
    tree.row_owner = owner;
}

/// Finishes tools that last printed some time ago, so the clock says nothing about them.
fn finish_late(readers: Vec<Awake>, tree: &mut Tree) {
    let now = tree.now.take();
    finish_all(readers, tree);
    tree.now = now;
}

/// Terminals pad the lines that are copied from them. One space stays where it may end the prefix of an empty line.
fn without_padding(text: &str) -> &str {
    if matches!(text.as_bytes(), [.., b'0'..=b':' | b']', b' ']) { text } else { text.trim_ascii_end() }
}

/// `text` without what a task runner puts before each line of a program: a time, or the name of an Ant task.
fn without_lead(text: &str) -> &str {
    let lead = text
        .trim_ascii_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_at_checked(rest.bytes().take(24).position(|byte| byte == b']')?));
    let Some((lead, rest)) = lead else { return text };
    let is_time = lead.contains(['.', ':'])
        && lead.trim_start().trim_end_matches('s').bytes().all(|byte| matches!(byte, b'0'..=b':' | b'.'));
    if is_time || matches!(lead, "exec" | "java" | "javac" | "junit") {
        rest.strip_prefix("] ").unwrap_or(text)
    } else {
        text
    }
}
