//! The unit in which the second pass judges a log.
//!
//! The `cutter` takes each `matched_row` of one program, and ends a block at its `extent`. What is kept of a block is
//! its `evidence`, with its `setting` in the tree. `chain` leads from its message to the innermost reason.

pub(crate) mod chain;
pub(crate) mod cutter;
pub(crate) mod evidence;
pub(crate) mod extent;
pub(crate) mod last_output;
pub(crate) mod matched_row;
pub(crate) mod setting;

use self::matched_row::MatchedRow;
use crate::diagnose::rules::Rule;

/// Rows that belong together. A block is complete when it is made, and is never changed.
pub(crate) struct Block<'a> {
    pub rule: &'static Rule,
    pub rows: Vec<&'a MatchedRow>,
    /// The index in `rows` of the row that started the block.
    pub head: usize,
    /// The index in `rows` of the row that the block's shape singles out, such as a traceback's exception.
    pub best: Option<usize>,
    /// The next few rows of its program.
    pub below: &'a [MatchedRow],
}
