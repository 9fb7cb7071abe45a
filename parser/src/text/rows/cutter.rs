//! Cuts a block of text into rows. Both passes, the viewer and the redactor use it, so they cannot disagree on a row.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::embedded::{self, Embedding};
use super::lines::{Line, each_line};
use super::recovery::Recovery;
use super::wrap::{self, Wrap};
use super::{Entry, RowKind, Rows};
use crate::model::{Offset, Place};
use crate::text::decoding::{char_boundary, decode};
use crate::text::prefixes::gutter::Gutter;
use crate::text::prefixes::stamp::{self, Stamp, Stamper};
use crate::text::terminal::escape::{Token, Tokens};
use crate::text::terminal::screen::Screen;
use crate::text::terminal::style::Style;

/// A row shows about this many bytes at most. The rest of its line follows in pieces.
const LONGEST_ROW: usize = 4096;
const TYPICAL_ROW: usize = 64;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How the lines of a log are built.
#[derive(Default)]
pub(crate) struct Layout {
    /// What something other than the host put before each line.
    pub gutter: Option<Gutter>,
    /// Reads the host's own stamp, which follows that.
    pub stamper: Option<Stamper>,
    pub recovery: Option<Recovery>,
    pub embeddings: &'static [&'static Embedding],
    /// Each line is a JSON object, and this key holds the text that was logged.
    pub message_key: Option<&'static str>,
    /// A console has wrapped some lines.
    pub wrap: Option<Wrap>,
}

/// All that is needed to cut from the middle of a log.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub offset: Offset,
    /// Where the next row will stand. Its column is past 0 if the last block ended within a line.
    pub place: Place,
    /// The latest time stamp.
    pub time: Option<i64>,
    pub layout: Arc<Layout>,
    /// The encoding of the lines that are not UTF-8.
    pub legacy: Option<&'static Encoding>,
    style: Style,
    open_json: Option<OpenJson>,
}

/// A line that carries escaped output, and has not ended yet.
#[derive(Clone, Copy)]
struct OpenJson {
    embedding: &'static Embedding,
    is_in_string: bool,
}

impl Checkpoint {
    /// The start of a log, or of a line at which another job begins.
    pub fn fresh(offset: Offset, place: Place, layout: Arc<Layout>) -> Self {
        Self { offset, place, time: None, layout, legacy: None, style: Style::default(), open_json: None }
    }
}

/// Fills `rows` with the rows of `block`. Gives the checkpoint at its end, whose offset is left to the caller.
pub(crate) fn cut(block: &str, start: &Checkpoint, rows: &mut Rows) -> Checkpoint {
    rows.text.clear();
    // The rows that are drawn take at most about as much room again. A round size spares the next block a new buffer.
    rows.text.reserve((2 * block.len()).next_power_of_two());
    rows.text.push_str(block);
    rows.entries.clear();
    rows.entries.reserve(block.len() / TYPICAL_ROW);
    (rows.source_length, rows.first_row, rows.first_style) = (block.len(), start.place.row, start.style);
    let mut cutter = Cutter {
        block,
        layout: &start.layout,
        state: start.clone(),
        rows,
        screen: Screen::with_style(start.style),
        unescaped: Vec::new(),
        line_start: 0,
        stamp: None,
        needs_drawing: false,
        previous: "",
    };
    each_line(block.as_bytes(), |line| cutter.line(line));
    let place = Place { row: start.place.row + cutter.rows.len() as u64, ..cutter.state.place };
    Checkpoint { place, style: cutter.screen.style, ..cutter.state }
}

struct Cutter<'a> {
    block: &'a str,
    layout: &'a Layout,
    state: Checkpoint,
    rows: &'a mut Rows,
    screen: Screen,
    unescaped: Vec<u8>,
    /// Where the current line starts in the block.
    line_start: usize,
    /// The current line's gutter, until its first row has taken it.
    stamp: Option<Stamp>,
    needs_drawing: bool,
    /// The line before the current one.
    previous: &'a str,
}

impl Cutter<'_> {
    fn line(&mut self, line: Line) {
        let Range { mut start, end } = line.bytes;
        (self.line_start, self.needs_drawing) = (start, line.needs_drawing);
        let starts_line = self.state.place.column == 0;
        let is_joined = self.layout.wrap.is_some_and(|wrap| self.joins(start..end, wrap));
        if starts_line && !is_joined {
            let stamp = self.read_gutter(&self.block.as_bytes()[start..end]);
            start = self.block.floor_char_boundary(start + stamp.length);
            self.stamp = Some(stamp);
            let embedding = embedding_of(&self.block.as_bytes()[start..end], self.layout.embeddings);
            self.state.open_json = embedding.map(|embedding| OpenJson { embedding, is_in_string: false });
        }
        if is_joined {
            // The last row has it.
        } else if self.state.open_json.is_some() {
            self.cut_embedded(start..end);
        } else if let Some(message) = self.message_in(start..end).filter(|_| starts_line) {
            self.cut_message(message);
        } else if let Some(recovery) = &self.layout.recovery {
            for row in recovery.rows(&self.block.as_bytes()[start..end]) {
                self.cut_pieces(start + row.start..start + row.end, RowKind::Line);
            }
        } else {
            self.cut_pieces(start..end, if starts_line { RowKind::Line } else { RowKind::Piece });
        }
        if line.has_break {
            self.state.place.line += 1;
            self.state.place.column = 0;
        } else {
            self.state.place.column += (self.block.len() - self.line_start) as u64;
        }
    }

    /// Adds `line` to the last row if a console wrapped it there, and says whether it did.
    fn joins(&mut self, line: Range<usize>, wrap: Wrap) -> bool {
        let text = self.block[line.clone()].trim_end_matches('\r');
        let Layout { stamper, gutter, .. } = self.layout;
        let has_stamp = stamper.is_some_and(|stamper| stamper(text.as_bytes()).is_some())
            || gutter.as_ref().is_some_and(|gutter| gutter.has_time && gutter.read(text.as_bytes()).is_some());
        let continues = wrap::continues(std::mem::replace(&mut self.previous, text), text, wrap) && !has_stamp;
        let can_grow = |last: &mut Entry| {
            continues && last.kind == RowKind::Line && !last.is_escaped && last.raw.len() < LONGEST_ROW
        };
        let Some(last) = self.rows.entries.pop_if(can_grow) else { return false };
        let start = self.rows.text.len();
        self.rows.text.extend_from_within(last.raw.start as usize..last.raw.end as usize);
        self.rows.text += text;
        let raw = start as u32..self.rows.text.len() as u32;
        let mut entry = Entry { source: last.source.start..line.end as u32, shown: raw.clone(), raw, ..last };
        self.draw(&mut entry);
        self.rows.entries.push(entry);
        true
    }

    /// Reads all that stands before the text of `line`, as one stamp.
    fn read_gutter(&mut self, line: &[u8]) -> Stamp {
        let mut whole = Stamp::default();
        if line.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            whole.length = BYTE_ORDER_MARK.len();
        }
        if let Some(stamp) = self.layout.gutter.as_ref().and_then(|gutter| gutter.read(&line[whole.length..])) {
            whole = whole.followed_by(stamp);
        }
        if let Some(stamp) = self.layout.stamper.and_then(|stamper| stamper(&line[whole.length..])) {
            whole = whole.followed_by(stamp);
        }
        if let Some(time) = &mut whole.time {
            *time = stamp::on_calendar(*time, self.state.time);
            self.state.time = Some(*time);
        }
        whole
    }

    /// Where the message starts, up to the line's end, if the log is one of JSON lines and this line has a message.
    fn message_in(&self, line: Range<usize>) -> Option<Range<usize>> {
        let start = embedded::string_under(self.layout.message_key?, &self.block.as_bytes()[line.clone()])?;
        Some(line.start + start..line.end)
    }

    /// Only the message of a JSON line is shown, with a row for each of its own lines.
    fn cut_message(&mut self, Range { mut start, end }: Range<usize>) {
        if let Some(stamp) = &mut self.stamp {
            stamp.time = stamp.time.or_else(|| embedded::time_in(&self.block.as_bytes()[self.line_start..end]));
        }
        let mut kind = RowKind::Line;
        loop {
            let row = embedded::next_row(&self.block.as_bytes()[start..end], LONGEST_ROW);
            self.add_escaped(start..start + row.length, kind);
            kind = if row.is_cut_short { RowKind::Piece } else { RowKind::Line };
            start += row.next;
            if row.ends_string || start >= end {
                return;
            }
        }
    }

    /// The JSON around a tool's escaped output is shown too, in rows of its own.
    fn cut_embedded(&mut self, Range { mut start, end }: Range<usize>) {
        while let Some(open) = self.state.open_json.filter(|_| start < end) {
            let rest = &self.block.as_bytes()[start..end];
            if open.is_in_string {
                let row = embedded::next_row(rest, LONGEST_ROW);
                self.add_escaped(start..start + row.length, RowKind::Inner);
                self.state.open_json = Some(OpenJson { is_in_string: !row.ends_string, ..open });
                start += row.next;
            } else {
                let string_start = open.embedding.next_string(rest);
                let length = string_start.unwrap_or(rest.len());
                let kind = if self.stamp.is_some() { RowKind::Line } else { RowKind::Wrapper };
                // Closing punctuation alone is not worth a row.
                if kind == RowKind::Line || !rest[..length].iter().all(|byte| b"\"},".contains(byte)) {
                    self.cut_pieces(start..start + length, kind);
                }
                self.state.open_json = Some(OpenJson { is_in_string: string_start.is_some(), ..open });
                start += length;
            }
        }
    }

    fn cut_pieces(&mut self, mut source: Range<usize>, mut kind: RowKind) {
        while source.len() > LONGEST_ROW {
            let end = source.start + piece_length(&self.block.as_bytes()[source.clone()]);
            let end = self.block.ceil_char_boundary(end);
            if end == source.end {
                break;
            }
            self.add(source.start..end, source.start..end, kind, self.needs_drawing);
            source.start = end;
            kind = if self.state.open_json.is_some() { RowKind::Wrapper } else { RowKind::Piece };
        }
        self.add(source.clone(), source, kind, self.needs_drawing);
    }

    fn add_escaped(&mut self, source: Range<usize>, kind: RowKind) {
        embedded::unescape(&self.block.as_bytes()[source.clone()], &mut self.unescaped);
        let start = self.rows.text.len();
        self.rows.text += &decode(self.unescaped.strip_suffix(b"\r").unwrap_or(&self.unescaped));
        self.add(source, start..self.rows.text.len(), kind, true);
    }

    /// Adds a row. `source` and `raw` are ranges of the rows' text, and differ only for a row in a JSON string.
    fn add(&mut self, source: Range<usize>, raw: Range<usize>, kind: RowKind, needs_drawing: bool) {
        let narrowed = |range: &Range<usize>| range.start as u32..range.end as u32;
        let stamp = self.stamp.take();
        let start = if stamp.is_some() { self.line_start } else { source.start };
        let mut entry = Entry {
            line: self.state.place.line,
            column: self.state.place.column + (start - self.line_start) as u64,
            time: stamp.and_then(|stamp| stamp.time),
            gutter_start: start as u32,
            source: narrowed(&source),
            raw: narrowed(&raw),
            shown: narrowed(&raw),
            kind,
            replaces: 0,
            is_red: false,
            is_escaped: raw.start != source.start,
            continues: kind == RowKind::Piece || stamp.is_some_and(|stamp| stamp.continues),
        };
        if needs_drawing {
            self.draw(&mut entry);
        }
        self.rows.entries.push(entry);
    }

    /// Works out what a terminal would show of the row.
    fn draw(&mut self, entry: &mut Entry) {
        let (raw, start) = (entry.raw.start as usize..entry.raw.end as usize, self.rows.text.len() as u32);
        // A row that was joined or unescaped stands past the block's end.
        let source = self.block.get(raw.clone());
        if let Some(is_red) = source.and_then(|source| self.screen.draw_coloured(source, &mut self.rows.text)) {
            (entry.replaces, entry.is_red) = (0, is_red);
        } else {
            let drawn = self.screen.draw(&self.rows.text.as_bytes()[raw]);
            self.rows.text += &decode(drawn.text);
            (entry.replaces, entry.is_red) = (drawn.replaces.try_into().unwrap_or(u8::MAX), drawn.is_red);
        }
        entry.shown = start..self.rows.text.len() as u32;
    }
}

/// The way in which `line` carries escaped output, if it does.
fn embedding_of(line: &[u8], embeddings: &[&'static Embedding]) -> Option<&'static Embedding> {
    let mut line = line.trim_ascii_start();
    if line.first() == Some(&0x1b) {
        let mut tokens = Tokens { rest: line };
        tokens.next();
        line = tokens.rest.trim_ascii_start();
    }
    // Each such line starts with a quote or a brace, or has a bracket after its first word.
    let start = line.first_chunk::<10>()?;
    let has_bracket = start[0].is_ascii_lowercase() && start.contains(&b'[');
    if !matches!(start[0], b'"' | b'{') && !has_bracket {
        return None;
    }
    embeddings.iter().copied().find(|embedding| embedding.fits(line))
}

/// How much of `raw` makes one row. Text that a carriage return overwrites takes no room, so a progress bar stays
/// one row however often it was redrawn. Changes of colour do take room, because each costs the page an element.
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
