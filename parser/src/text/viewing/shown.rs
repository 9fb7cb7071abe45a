//! Rows as the page shows them. Only these pay for working out their colours.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::folds::is_long_command;
use super::search::{PlainText, Query};
use crate::model::{Place, RowIndex};
use crate::text::log_text::{BLOCKS_AT_ONCE, LogText};
use crate::text::rows::{Row, RowKind, Rows};
use crate::text::scanning::pattern::Pattern;
use crate::text::terminal::screen::{Screen, Span};

/// A line of more blocks than this, which have a megabyte each, is searched as several.
const MOST_BLOCKS_OF_LINE: usize = 128;

/// A row as the page shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShownRow {
    pub place: Place,
    /// These spans stand before the row's body: a label, a level, or a program's own time.
    pub prefix: Vec<Span>,
    pub spans: Vec<Span>,
    /// The row says little: it is a mark of the log's structure, an echoed script, or a library's frame.
    pub is_quiet: bool,
    /// The row is a very long command line.
    pub is_long_command: bool,
    /// The row is a line of output that was escaped into JSON.
    pub is_inner: bool,
    /// The row's own time stamp.
    pub time: Option<i64>,
    /// Milliseconds since the stamp before.
    pub gap: Option<i64>,
}

/// Whether rows are taken as a terminal would show them, or as they are in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Drawn,
    Raw,
}

impl ShownRow {
    pub fn text(&self) -> String {
        self.prefix.iter().chain(&self.spans).map(|span| span.text.as_str()).collect()
    }

    /// Moves the first `bytes` of its text into its prefix.
    pub(crate) fn set_prefix_apart(&mut self, mut bytes: usize) {
        while bytes > 0 && !self.spans.is_empty() {
            let mut span = self.spans.remove(0);
            if let Some(rest) = span.text.get(bytes..).filter(|rest| !rest.is_empty()) {
                self.spans.insert(0, Span { text: rest.into(), ..span.clone() });
                span.text.truncate(bytes);
            }
            bytes = bytes.saturating_sub(span.text.len());
            self.prefix.push(span);
        }
    }
}

impl LogText {
    /// Makes `plain` the text of about a megabyte of whole lines from `first_row` on.
    pub fn plain_text(&self, first_row: RowIndex, view: View, plain: &mut PlainText) -> io::Result<()> {
        let first = self.blocks_of(&(first_row..first_row + 1)).start;
        let mut end = self.block_count().min(first + BLOCKS_AT_ONCE);
        while end < self.block_count().min(first + MOST_BLOCKS_OF_LINE) && self.starts_within_line(end) {
            end += 1;
        }
        plain.rows = first_row..first_row;
        plain.text.clear();
        plain.pieces.clear();
        self.each_block(first..end, |rows| {
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.place.index() >= first_row) {
                if row.kind == RowKind::Piece && plain.text.pop().is_some() {
                    plain.pieces.push((row.place.index(), plain.text.len()));
                }
                plain.text.extend_from_slice(text_of(&row, rows, index, view).as_bytes());
                plain.text.push(b'\n');
                plain.rows.end = row.place.index() + 1;
            }
        })
    }

    /// The first row of the line that `row` is a part of.
    pub fn start_of_line(&self, row: RowIndex) -> io::Result<RowIndex> {
        let Some(own) = self.excerpt(row..row + 1)?.pop().filter(|it| it.place.column > 0) else { return Ok(row) };
        Ok(self.locate(own.place.line_number(), 0)?.map_or(row, Place::index))
    }

    /// The text of the sorted `ranges` in parts, between which a long job can pause. Each line ends with a line break.
    pub fn copy_in_parts(&self, ranges: Vec<Range<RowIndex>>, view: View) -> impl Iterator<Item = io::Result<String>> {
        // `open` is the row after the last one that was copied, as long as that one's line lacks its break.
        let (mut portions, mut open) = (self.portions_of(&ranges).into_iter(), None);
        std::iter::from_fn(move || {
            let Some(blocks) = portions.next() else { return open.take().map(|_| Ok("\n".into())) };
            let mut text = String::new();
            let copied = self.each_block(blocks, |rows| {
                for (index, row) in rows.iter().enumerate() {
                    let at = row.place.index();
                    if ranges.get(ranges.partition_point(|it| it.end <= at)).is_none_or(|it| at < it.start) {
                        continue;
                    }
                    let goes_on = view == View::Raw || row.kind == RowKind::Piece;
                    text.extend(open.filter(|&next| next != at || !goes_on).map(|_| '\n'));
                    let own = if view == View::Raw { rows.source_of(index) } else { row.text };
                    text += own;
                    open = (!own.ends_with('\n')).then_some(at + 1);
                }
            });
            Some(copied.map(|()| text))
        })
    }

    /// The rows in `ranges`, which are sorted, with the matches of `query` marked.
    pub fn show(&self, ranges: &[Range<RowIndex>], query: Option<&Query>, view: View) -> io::Result<Vec<ShownRow>> {
        let mut blocks: Vec<usize> = ranges.iter().flat_map(|rows| self.blocks_of(rows)).collect();
        blocks.dedup();
        let mut shown = Vec::new();
        for block in blocks {
            let mut previous_time = self.time_before(block);
            self.each_block(block..block + 1, |rows| {
                let mut screen = Screen::with_style(rows.first_style);
                for (index, row) in rows.iter().enumerate() {
                    let gap = row.time.zip(previous_time).map(|(time, previous)| time - previous);
                    previous_time = row.time.or(previous_time);
                    if !ranges.iter().any(|wanted| wanted.contains(&row.place.index())) {
                        // Its colours may carry on into the rows that are wanted.
                        screen.draw(row.raw);
                        continue;
                    }
                    let mut spans = screen.paint(row.raw);
                    if view == View::Raw {
                        spans = vec![Span { text: spelled_out(rows, index), ..Span::default() }];
                    }
                    if let Some(query) = query {
                        let goes_on = |at: &usize| *at < rows.len() && rows.get(*at).kind == RowKind::Piece;
                        let before = index.checked_sub(1).filter(|_| goes_on(&index));
                        let [before, after] = [before, Some(index + 1).filter(goes_on)]
                            .map(|at| at.map(|at| text_of(&rows.get(at), rows, at, view)).unwrap_or_default());
                        spans = query.mark(&before, spans, &after);
                    }
                    shown.push(ShownRow {
                        place: row.place,
                        prefix: Vec::new(),
                        spans,
                        is_quiet: row.kind == RowKind::Wrapper || is_library_frame(row.text),
                        is_long_command: is_long_command(row.text),
                        is_inner: row.kind == RowKind::Inner,
                        time: row.time,
                        gap,
                    });
                }
            })?;
        }
        Ok(shown)
    }
}

/// The text of `row`, which is at `index` of `rows`.
fn text_of<'a>(row: &Row<'a>, rows: &Rows, index: usize, view: View) -> Cow<'a, str> {
    match view {
        View::Drawn => row.text.into(),
        View::Raw => spelled_out(rows, index).into(),
    }
}

/// The source of the row at `index`, with a picture for each control character.
pub(crate) fn spelled_out(rows: &Rows, index: usize) -> String {
    let source = rows.source_of(index);
    let picture = |c: char| if c < ' ' && c != '\t' { char::from_u32(0x2400 + u32::from(c)).unwrap_or(c) } else { c };
    source.trim_end_matches(['\n', '\r']).chars().map(picture).collect()
}

/// Whether `text` is a frame of a stack trace that lies in a language's own library or in a dependency.
fn is_library_frame(text: &str) -> bool {
    static FRAME: Pattern = Pattern::new(concat!(
        r#"(?:^|\s)(?:at |from |File "|# ).*(?:node_modules|node:|site-packages|dist-packages|/lib/python\d|<frozen "#,
        r"|/gems/|/rustc/|\.cargo/registry|/vendor/)",
        r"|(?:^|\s)at (?:\S+/)?(?:java|javax|jdk|sun|kotlin|scala|org\.(?:junit|gradle|apache|springframework)|System|Microsoft)\.",
    ));
    FRAME.is_match(text)
}
