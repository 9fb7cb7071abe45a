//! Rows as the page shows them. Only these pay for working out their colours.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::screen::{Screen, Span};
use super::{LogText, Query, RowKind, Rows};
use crate::model::{Place, RowIndex};

/// A row as the page shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShownRow {
    pub place: Place,
    pub spans: Vec<Span>,
    /// The row is JSON around escaped output.
    pub wrapper: bool,
    /// The row is a line of that output.
    pub inner: bool,
    /// The row's own time stamp.
    pub time: Option<i64>,
    /// Milliseconds since the stamp before.
    pub gap: Option<i64>,
}

impl LogText {
    /// The rows in `ranges`, which are sorted, with the matches of `query` marked. `raw` spells out the escapes.
    pub fn show(&self, ranges: &[Range<RowIndex>], query: Option<&Query>, raw: bool) -> io::Result<Vec<ShownRow>> {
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
                    if raw {
                        spans = vec![Span { text: spelled_out(rows, index), ..Span::default() }];
                    }
                    if let Some(query) = query {
                        spans = query.mark(spans);
                    }
                    let (wrapper, inner) = (row.kind == RowKind::Wrapper, row.kind == RowKind::Inner);
                    shown.push(ShownRow { place: row.place, spans, wrapper, inner, time: row.time, gap });
                }
            })?;
        }
        Ok(shown)
    }
}

/// The source of the row at `index`, with a picture for each control character.
pub(super) fn spelled_out(rows: &Rows, index: usize) -> String {
    let source = rows.source_of(index);
    let picture = |c: char| if c < ' ' && c != '\t' { char::from_u32(0x2400 + u32::from(c)).unwrap_or(c) } else { c };
    source.trim_end_matches(['\n', '\r']).chars().map(picture).collect()
}
