//! Positions in a log. Rows, lines and bytes are all counted in numbers that look alike, so each has a type.

use std::ops::{Add, Range};

use serde::{Deserialize, Serialize};

macro_rules! position {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u64);

        impl $name {
            /// A position past the end of every log.
            pub const END: Self = Self(u64::MAX);

            /// How far this position lies after `earlier`, or 0 if it lies before.
            pub fn since(self, earlier: Self) -> u64 {
                self.0.saturating_sub(earlier.0)
            }

            /// The position `count` before this one, or else the very first.
            pub fn back(self, count: u64) -> Self {
                Self(self.0.saturating_sub(count))
            }
        }

        impl Add<u64> for $name {
            type Output = Self;

            fn add(self, count: u64) -> Self {
                Self(self.0.saturating_add(count))
            }
        }

        impl From<u64> for $name {
            fn from(number: u64) -> Self {
                Self(number)
            }
        }

        impl From<$name> for u64 {
            fn from(position: $name) -> Self {
                position.0
            }
        }
    };
}

position! {
    /// The index of a row among all rows of a log, counted from 0.
    RowIndex
}

position! {
    /// The number of a line in the source, counted from 1.
    LineNumber
}

position! {
    /// A count of bytes from the start of a log's text.
    Offset
}

impl RowIndex {
    /// Every row of any log.
    pub const ALL: Range<Self> = Self(0)..Self::END;
}

/// Where a row starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The index among all rows, from 0.
    pub row: u64,
    /// The source's line, from 1.
    pub line: u64,
    /// The byte offset in that line; 0 for the line's first row.
    pub column: u64,
}

impl Place {
    pub(crate) const START: Self = Self { row: 0, line: 1, column: 0 };

    /// The public fields are plain numbers, as programs know them. This gives the row in its own type.
    #[doc(hidden)]
    pub fn index(self) -> RowIndex {
        RowIndex(self.row)
    }

    /// The line in its own type.
    #[doc(hidden)]
    pub fn line_number(self) -> LineNumber {
        LineNumber(self.line)
    }
}

/// The rows from `row` up to the next run belong to `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The run's first row.
    pub row: RowIndex,
    /// The step's index, or `None` for rows outside every step.
    pub step: Option<usize>,
}

impl Run {
    /// The step that owns `row`.
    pub fn owner(runs: &[Run], row: RowIndex) -> Option<usize> {
        runs[..runs.partition_point(|run| run.row <= row)].last()?.step
    }
}

/// Rows that a viewer may leave out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    pub rows: Range<RowIndex>,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FoldKind {
    /// A terminal would have drawn over the rows.
    Redrawn,
    /// They are the middle of a stack trace.
    Frames,
    /// They are the rest of a very long command line.
    Command,
    /// They are the rest of any other long line.
    Line,
}

/// A long time in which a log with time stamps printed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Silence {
    /// The last row with a stamp before it.
    pub after: Place,
    /// That row's time, on the same clock as a step's `start_ms`.
    pub start_ms: i64,
    /// How long it lasted.
    pub duration_ms: u64,
    /// The step that printed that row.
    pub step: Option<usize>,
}

impl Silence {
    /// A shorter pause is no silence.
    pub const SHORTEST_MS: i64 = 30_000;
}

/// Sorts `ranges`, drops the empty ones, and joins those that touch or overlap.
pub(crate) fn merged<T: Copy + Ord>(mut ranges: Vec<Range<T>>) -> Vec<Range<T>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}
