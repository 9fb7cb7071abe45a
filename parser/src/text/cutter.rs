//! Cuts a stream of bytes into rows. The parser and the viewer both use it, so they cannot disagree on a row.
//!
//! The rows depend only on the bytes, never on how they were chunked. The parser is spared most of a very long run of
//! empty lines: it gets the start, the last line, and some between.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::embedded::{self, Embedding};
use super::escape::{Token, Tokens};
use super::scan::Hit;
use super::screen::{Drawn, Screen, Span};
use super::stamp::{self, Stamper};
use super::{Fingerprint, Recovery, Style, char_boundary, decode};
use crate::model::Place;

/// A longer line is handled in segments of this size, which bounds memory.
const LONGEST_SEGMENT: usize = 1 << 20;
/// A row shows about this many bytes at most; the rest of its line follows in pieces.
const LONGEST_ROW: usize = 4096;
/// Bytes from one checkpoint to the next.
const CHECKPOINT_SPACING: u64 = 1 << 16;
const CHECKED_AT_ONCE: usize = 4096;
/// Readers count rows, but none this far: after so many empty lines, one more tells them nothing.
const TELLING_GAP: usize = 1000;

/// How the lines of a log are built.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub stamper: Option<Stamper>,
    pub recovery: Option<Arc<Recovery>>,
    pub embeddings: &'static [&'static Embedding],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    /// A line, or what was one before its line break was lost.
    Line,
    /// The continuation of a row that is too long.
    Piece,
    /// A line of output that was escaped into a JSON string.
    Inner,
    /// The JSON after such a string.
    Wrapper,
}

/// A row on its way through.
pub(crate) struct Row<'a> {
    pub place: Place,
    /// Of the row's first byte in the whole text.
    pub offset: u64,
    pub kind: RowKind,
    /// What the layout's stamper took off the line.
    pub prefix: &'a [u8],
    /// The rest, with its escapes.
    pub raw: &'a [u8],
    /// What a terminal would show of `raw`.
    pub text: &'a str,
    /// The row's own time stamp.
    pub time: Option<i64>,
    /// Empty unless the cutter is painting.
    pub spans: Vec<Span>,
    /// How many of the rows above a terminal would draw this one over.
    pub replaces: usize,
    /// It sets the text's colour to red.
    pub is_red: bool,
    /// The cues in its text and its fingerprint, if another thread has worked them out.
    pub hits: Option<&'a [Hit]>,
    pub print: Option<Fingerprint>,
}

/// All that is needed to cut from the middle of a log.
#[derive(Clone, Default)]
pub(super) struct Checkpoint {
    pub offset: u64,
    /// Of the next row; `column` is where the next segment starts in its line.
    pub place: Place,
    /// The latest time stamp.
    pub time: Option<i64>,
    style: Style,
    /// Set while a line that carries escaped output goes on; true inside a string.
    embedding: Option<(&'static Embedding, bool)>,
    layout: Layout,
}

/// Takes rows. It returns a stamper to have that read the lines from here on.
pub(crate) trait Sink: FnMut(Row) -> Option<Stamper> {}
impl<F: FnMut(Row) -> Option<Stamper>> Sink for F {}

pub(crate) struct Cutter {
    state: Checkpoint,
    pub(super) checkpoints: Vec<Checkpoint>,
    next_checkpoint: u64,
    /// The start of a line whose end has not come yet.
    carry: Vec<u8>,
    screen: Screen,
    unescaped: Vec<u8>,
    /// How many empty lines came last. None if the sink wants them all, as a viewer does.
    gap: Option<usize>,
}

/// The segment being cut.
struct Segment<'a> {
    /// Without the line's ending.
    bytes: &'a [u8],
    valid: &'a str,
    /// The length of the prefix, and its time: both belong to the first row.
    stamp: Option<(usize, Option<i64>)>,
}

impl Default for Cutter {
    fn default() -> Self {
        let start = Checkpoint { place: Place { row: 0, line: 1, column: 0 }, ..Checkpoint::default() };
        Self { gap: Some(0), ..Self::resume(start, Screen::default()) }
    }
}

impl Cutter {
    pub(super) fn resume(state: Checkpoint, mut screen: Screen) -> Self {
        screen.style = state.style;
        let (checkpoints, carry, unescaped) = Default::default();
        Self { state, checkpoints, next_checkpoint: 0, carry, screen, unescaped, gap: None }
    }

    /// Takes effect at the next line.
    pub fn set_layout(&mut self, layout: Layout) {
        self.state.layout = layout;
        self.next_checkpoint = 0;
    }

    /// Where the next row will stand.
    pub fn place(&self) -> Place {
        self.state.place
    }

    /// The bytes that have become rows.
    pub fn offset(&self) -> u64 {
        self.state.offset
    }

    pub fn push(&mut self, mut chunk: &[u8], sink: &mut impl Sink) {
        while !self.carry.is_empty() && !chunk.is_empty() {
            let wanted = &chunk[..chunk.len().min(LONGEST_SEGMENT + 1 - self.carry.len())];
            let taken = memchr::memchr(b'\n', wanted).map_or(wanted.len(), |at| at + 1);
            let mut carry = std::mem::take(&mut self.carry);
            carry.extend_from_slice(&chunk[..taken]);
            chunk = &chunk[taken..];
            carry.drain(..self.whole_segments(&carry, sink));
            self.carry = carry;
        }
        let used = self.whole_segments(chunk, sink);
        self.carry.extend_from_slice(&chunk[used..]);
    }

    /// Emits a last line that has no line break.
    pub fn finish(&mut self, sink: &mut impl Sink) {
        let carry = std::mem::take(&mut self.carry);
        if !carry.is_empty() {
            self.segment(&carry, "", true, sink);
        }
    }

    /// Cuts all of `bytes` that is known to be whole, and says how much that was.
    fn whole_segments(&mut self, bytes: &[u8], sink: &mut impl Sink) -> usize {
        // One check that many rows are UTF-8 takes a fraction of the time that one of each row does.
        let (mut rest, mut valid) = (bytes, "");
        loop {
            if self.gap >= Some(TELLING_GAP) {
                (rest, valid) = (&rest[self.pass_over_gap(rest)..], "");
            }
            let (length, ends_line) = match memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST_SEGMENT + 1)]) {
                Some(at) => (at + 1, true),
                None if rest.len() > LONGEST_SEGMENT => (segment_length(rest), false),
                None => return bytes.len() - rest.len(),
            };
            if valid.len() < length {
                let ahead = &rest[..rest.len().min(length + CHECKED_AT_ONCE)];
                valid =
                    str::from_utf8(ahead).or_else(|fault| str::from_utf8(&ahead[..fault.valid_up_to()])).unwrap_or("");
            }
            self.segment(&rest[..length], valid, ends_line, sink);
            self.gap = self.gap.map(|gap| if length == 1 { gap.saturating_add(1) } else { 0 });
            (rest, valid) = (&rest[length..], valid.get(length..).unwrap_or(""));
        }
    }

    /// Counts the empty lines that `bytes` starts with, and says how many. It leaves the last, so that a step still ends
    /// there, and any at which a checkpoint is due.
    #[cold]
    fn pass_over_gap(&mut self, bytes: &[u8]) -> usize {
        let room = self.next_checkpoint.saturating_sub(self.state.offset) as usize;
        let count = bytes.iter().take(room + 1).take_while(|&&byte| byte == b'\n').count().saturating_sub(1);
        self.state.offset += count as u64;
        self.state.place.line += count as u64;
        self.state.place.row += count as u64;
        count
    }

    /// `valid` starts like `whole`, as far as that is known to be UTF-8.
    fn segment(&mut self, whole: &[u8], valid: &str, ends_line: bool, sink: &mut impl Sink) {
        if self.state.offset >= self.next_checkpoint {
            self.checkpoints.push(Checkpoint { style: self.screen.style, ..self.state.clone() });
            self.next_checkpoint = self.state.offset + CHECKPOINT_SPACING;
        }
        let mut bytes = whole;
        while let (true, [head @ .., b'\n' | b'\r']) = (ends_line, bytes) {
            bytes = head;
        }
        let starts_line = self.state.place.column == 0;
        let stamp = starts_line.then(|| self.read_prefix(bytes));
        let start = stamp.map_or(0, |(length, _)| length);
        let mut segment = Segment { bytes, valid, stamp };
        if self.state.embedding.is_some() {
            self.embedded(&mut segment, start, sink);
        } else if let Some(recovery) = &self.state.layout.recovery {
            for row in recovery.rows(&bytes[start..]) {
                self.pieces(&mut segment, start + row.start..start + row.end, RowKind::Line, sink);
            }
        } else if starts_line && bytes.len() <= LONGEST_ROW {
            self.emit_inline(&mut segment, start..bytes.len(), RowKind::Line, sink);
        } else {
            let kind = if starts_line { RowKind::Line } else { RowKind::Piece };
            self.pieces(&mut segment, start..bytes.len(), kind, sink);
        }
        self.state.offset += whole.len() as u64;
        if ends_line {
            self.state.place.line += 1;
            self.state.place.column = 0;
            self.state.embedding = None;
        } else {
            self.state.place.column += whole.len() as u64;
        }
    }

    /// Reads the start of a line: gives the prefix's length and time, and notes whether output is escaped in it.
    #[inline(always)]
    fn read_prefix(&mut self, line: &[u8]) -> (usize, Option<i64>) {
        let state = &mut self.state;
        let mut length = if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let mut time = None;
        if let Some(stamp) = state.layout.stamper.and_then(|stamper| stamper(&line[length..])) {
            length += stamp.length;
            time = stamp.time.map(|time| stamp::on_calendar(time, state.time));
            state.time = time.or(state.time);
        }
        let mut body = line[length..].trim_ascii_start();
        if body.first() == Some(&0x1b) {
            let mut tokens = Tokens { rest: body };
            tokens.next();
            body = tokens.rest.trim_ascii_start();
        }
        // Each such line has a quote, or a colon and a bracket, near its start.
        if body.len() > 12
            && (matches!(body[0], b'"' | b'{') || body[0].is_ascii_lowercase() && body[..10].contains(&b'['))
        {
            state.embedding =
                state.layout.embeddings.iter().find(|e| e.fits(body)).map(|&embedding| (embedding, false));
        }
        (length, time)
    }

    #[inline(never)]
    fn embedded(&mut self, segment: &mut Segment, mut at: usize, sink: &mut impl Sink) {
        let bytes = segment.bytes;
        while let Some((embedding, inside)) = self.state.embedding.filter(|_| at < bytes.len()) {
            if inside {
                let (row, next, ends) = embedded::next_row(&bytes[at..], LONGEST_ROW);
                self.emit(segment, at..at + row.end, RowKind::Inner, sink);
                self.state.embedding = Some((embedding, !ends));
                at += next;
            } else {
                let string = embedding.next_string(&bytes[at..]);
                let end = string.map_or(bytes.len(), |start| at + start);
                let kind = if segment.stamp.is_some() { RowKind::Line } else { RowKind::Wrapper };
                // Closing punctuation alone is not worth a row.
                if kind == RowKind::Line || !bytes[at..end].iter().all(|byte| b"\"},".contains(byte)) {
                    self.pieces(segment, at..end, kind, sink);
                }
                self.state.embedding = Some((embedding, string.is_some()));
                at = end;
            }
        }
    }

    #[inline(never)]
    fn pieces(&mut self, segment: &mut Segment, mut range: Range<usize>, mut kind: RowKind, sink: &mut impl Sink) {
        while range.len() > LONGEST_ROW {
            let end = range.start + piece_length(&segment.bytes[range.clone()]);
            if end == range.end {
                break;
            }
            self.emit(segment, range.start..end, kind, sink);
            range.start = end;
            kind = if self.state.embedding.is_some() { RowKind::Wrapper } else { RowKind::Piece };
        }
        self.emit(segment, range, kind, sink);
    }

    #[inline(never)]
    fn emit(&mut self, segment: &mut Segment, range: Range<usize>, kind: RowKind, sink: &mut impl Sink) {
        self.emit_inline(segment, range, kind, sink);
    }

    /// For the line that is one row, as nearly all are.
    #[inline(always)]
    fn emit_inline(&mut self, segment: &mut Segment, range: Range<usize>, kind: RowKind, sink: &mut impl Sink) {
        let (prefix, time, start) = match segment.stamp.take() {
            Some((length, time)) => (&segment.bytes[..length], time, 0),
            None => (&[][..], None, range.start as u64),
        };
        let (valid, mut raw) = (segment.valid.get(range.clone()), &segment.bytes[range]);
        if kind == RowKind::Inner {
            embedded::unescape(raw, &mut self.unescaped);
            raw = self.unescaped.strip_suffix(b"\r").unwrap_or(&self.unescaped);
        }
        let place = Place { column: self.state.place.column + start, ..self.state.place };
        let offset = self.state.offset + start;
        let Drawn { text, spans, replaces, is_red } = self.screen.show(raw);
        let text = valid.filter(|valid| std::ptr::eq(valid.as_bytes(), text)).map_or_else(|| decode(text), Cow::from);
        if let Some(stamper) = sink(Row {
            place,
            offset,
            kind,
            prefix,
            raw,
            text: &text,
            time,
            spans,
            replaces,
            is_red,
            hits: None,
            print: None,
        }) {
            self.state.layout.stamper = Some(stamper);
            self.next_checkpoint = 0;
        }
        self.state.place.row += 1;
    }
}

/// Where to cut a line that is longer than a segment: after a space if one is near, so that no escape is parted.
fn segment_length(line: &[u8]) -> usize {
    let near = LONGEST_SEGMENT - 256;
    let space = memchr::memrchr(b' ', &line[near..LONGEST_SEGMENT]);
    let cut = space.map_or_else(|| char_boundary(line, LONGEST_SEGMENT), |at| near + at + 1);
    cut - line[near..cut].iter().rev().take_while(|&&byte| byte == b'\\').count()
}

/// How much of `raw` makes one row. Text that a carriage return overwrites takes no room, so a progress bar stays
/// one row however often it was redrawn; colour changes do, because each costs the page an element.
fn piece_length(raw: &[u8]) -> usize {
    let mut width = 0;
    let mut at = 0;
    while at < raw.len() {
        // Looking no further than needed keeps the cutting of a long line linear.
        let window = if raw[at] == 0x1b { &raw[at..] } else { &raw[at..raw.len().min(at + LONGEST_ROW + 4)] };
        let mut tokens = Tokens { rest: window };
        match tokens.next() {
            Some(Token::Text(text)) if width + text.len() > LONGEST_ROW => {
                return (at + char_boundary(text, LONGEST_ROW.saturating_sub(width))).max(1);
            }
            Some(Token::Text(text)) => width += text.len(),
            Some(Token::Column(0)) => width = 0,
            Some(Token::Back(1)) => width = width.saturating_sub(1),
            Some(Token::Style(_) | Token::Forward(_) | Token::Column(_)) => width += 8,
            _ => {}
        }
        at += window.len() - tokens.rest.len();
    }
    raw.len()
}
