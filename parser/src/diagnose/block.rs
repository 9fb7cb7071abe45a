//! The unit in which the second pass judges a log.

use super::rows::Row;
use super::rules::Rule;

/// Rows that belong together. A block is complete when it is made, and is never changed.
pub(super) struct Block<'a> {
    pub rule: &'static Rule,
    pub rows: Vec<&'a Row>,
    /// The index in `rows` of the row that started the block.
    pub head: usize,
    /// The index in `rows` of the row that the block's shape singles out, such as a traceback's exception.
    pub best: Option<usize>,
}
