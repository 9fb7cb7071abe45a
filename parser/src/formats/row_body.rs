//! A row as readers hand it on, from the host inwards.

use crate::text::prefixes::lead::{self, Level};
use crate::text::{Row, RowKind};

pub(crate) struct RowBody<'a> {
    /// What the layout took off the line's start.
    pub(super) prefix: &'a [u8],
    /// The row with its escapes and its overwritten text, in which some hosts hide their markers.
    pub(super) raw: &'a [u8],
    /// The row as it is shown, less the prefixes of the readers so far. What is left at the end is its body.
    pub text: &'a str,
    pub kind: RowKind,
    pub role: Role,
    /// The producer itself calls this row an error.
    pub flagged: bool,
    /// The level that was taken off its start.
    pub level: Option<Level>,
    /// The program put a time of its own before it, as loggers do.
    pub is_logged: bool,
}

/// What a row is to the build. Any role but `Output` hides it from the readers further in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Some program printed it.
    #[default]
    Output,
    /// It is the reader's own, and may say what went wrong.
    Report,
    /// It says that what came before failed.
    Exit,
    /// The producer sets it apart from its failures, as a test's logging or a repeat.
    Aside,
    /// It is a command or script, shown before it runs.
    Echo,
    /// It shows structure or progress.
    Mark,
}

impl<'a> RowBody<'a> {
    pub(super) fn of(row: &Row<'a>) -> Self {
        Self {
            prefix: row.gutter.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row.gutter),
            raw: row.raw,
            text: without_padding(row.text),
            kind: row.kind,
            role: if row.kind == RowKind::Wrapper { Role::Mark } else { Role::Output },
            flagged: false,
            level: None,
            is_logged: false,
        }
    }

    /// Whether readers further in get to see it.
    pub(super) fn is_unclaimed(&self) -> bool {
        self.role == Role::Output || self.kind == RowKind::Wrapper
    }

    /// Takes a program's own time stamp off the text.
    pub(super) fn drop_stamp(&mut self) {
        if let Some(rest) = lead::after_stamp(self.text) {
            (self.text, self.is_logged) = (rest, true);
        }
    }
}

/// Terminals pad the lines that are copied from them. One space stays where it may end the prefix of an empty line.
fn without_padding(text: &str) -> &str {
    if matches!(text.as_bytes(), [.., b'0'..=b':' | b']', b' ']) { text } else { text.trim_ascii_end() }
}
