//! Some of a log's lines as redacted, numbered text of a given size, for an assistant that asks a second question.

use std::ops::Range;

use crate::error::Error;
use crate::log::Log;
use crate::model::{Redaction, RowIndex, words};
use crate::redact::{Redactor, Secrets};
use crate::text::{PlainText, Query, RowSet, View};

/// This much room is kept for saying what was left out.
const CLOSING_BYTES: usize = 130;
const ROWS_AT_ONCE: u64 = 200;

pub enum Wanted {
    /// The first line and the last.
    Lines(u64, u64),
    /// The lines that match, with so many around each.
    Matches(Box<Query>, u64),
    /// If these do not fit, their end is given, where a step says why it failed.
    End(Range<RowIndex>),
}

pub struct Quoting<'a> {
    pub secrets: &'a Secrets,
    pub redaction: &'a Redaction,
    pub max_bytes: usize,
    /// The command that reads this log, to which flags can be added.
    pub command: &'a str,
}

pub fn quote(log: &Log, wanted: &Wanted, how: &Quoting) -> Result<String, Error> {
    let redactor = Redactor::new(how.secrets, how.redaction)?;
    let (command, is_backward) = (redactor.text(how.command), matches!(wanted, Wanted::End(_)));
    let (mut room, mut lines) = (how.max_bytes.saturating_sub(CLOSING_BYTES + command.len()), Vec::new());
    let stretches = rows_of(log, wanted)?;
    let mut portions: Vec<Range<RowIndex>> = stretches
        .iter()
        .flat_map(|rows| {
            (rows.start.0..rows.end.0)
                .step_by(ROWS_AT_ONCE as usize)
                .map(|start| RowIndex(start)..rows.end.min(RowIndex(start + ROWS_AT_ONCE)))
        })
        .collect();
    let line_of = |row: RowIndex| Ok::<_, Error>(log.text.excerpt(row..row + 1)?.pop().map_or(0, |row| row.place.line));
    let mut closing = if portions.is_empty() { "There is no such line.\n".into() } else { String::new() };
    if is_backward {
        portions.reverse();
    }
    'portions: for portion in portions {
        let mut rows = redactor.rows(&log.text, portion)?;
        if is_backward {
            rows.reverse();
        }
        for row in rows {
            let text = words::defused(&format!("{}| {}\n", row.place.line, words::printable(&row.text)));
            if text.len() <= room {
                room -= text.len();
                lines.push(text);
                continue;
            }
            // One long line must not use up every answer.
            let is_cut = lines.is_empty();
            lines.extend(is_cut.then(|| words::shorten(text.trim_end(), room.saturating_sub(4)) + "\n"));
            let (first, last) = match is_backward {
                true => (line_of(stretches[0].start)?, row.place.line - u64::from(is_cut)),
                false => (row.place.line + u64::from(is_cut), line_of(stretches[stretches.len() - 1].end.back(1))?),
            };
            closing.extend(is_cut.then_some("That line is cut; raise --max-bytes.\n"));
            if first <= last {
                closing += &format!("Left out: more in lines {first}-{last}. See: {command} --lines {first}-{last}\n");
            }
            break 'portions;
        }
    }
    if is_backward {
        lines.reverse();
    }
    let mut text = lines.concat() + &closing;
    text.truncate(text.floor_char_boundary(how.max_bytes));
    Ok(text)
}

/// The wanted rows, sorted and apart.
fn rows_of(log: &Log, wanted: &Wanted) -> Result<Vec<Range<RowIndex>>, Error> {
    let text = &log.text;
    let of_lines = |first: u64, last: u64| text.rows_of([(first, 0), (last, u64::MAX)], u64::from(u32::MAX));
    Ok(match wanted {
        Wanted::End(rows) => vec![rows.clone()],
        Wanted::Lines(first, _) if *first > log.build.source.lines => Vec::new(),
        Wanted::Lines(first, last) => vec![of_lines(*first, *last)?],
        Wanted::Matches(query, context) => {
            let (mut matches, mut plain, mut stretches) =
                (RowSet::default(), PlainText::default(), Vec::<Range<RowIndex>>::new());
            while plain.rows.end.0 < text.rows() {
                text.plain_text(plain.rows.end, View::Drawn, &mut plain)?;
                query.find(&plain, &mut matches);
            }
            for row in std::iter::successors(matches.first(RowIndex::ALL), |&row| matches.first(row + 1..RowIndex::END))
            {
                let around =
                    row.back(*context)..RowIndex(text.rows().min(row.0.saturating_add(*context).saturating_add(1)));
                match stretches.last_mut().filter(|last| last.end >= around.start) {
                    Some(last) => last.end = around.end,
                    None => stretches.push(around),
                }
            }
            stretches
        }
    })
}
