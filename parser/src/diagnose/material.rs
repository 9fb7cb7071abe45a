//! What the first pass hands to the second.

use std::ops::Range;

use crate::diagnose::rules::book::RuleBook;
use crate::diagnose::scoring::study::Study;
use crate::formats::Notes;
use crate::model::RowIndex;
use crate::testing;
use crate::text::{LogText, RowSet};

pub(crate) struct Material<'a> {
    pub text: &'a LogText,
    pub notes: &'a Notes,
    pub tests: &'a [testing::Run],
    pub book: &'a RuleBook,
    /// The rows for which no producer has stated a result.
    pub unvouched: Vec<Range<RowIndex>>,
    /// The unvouched rows that stand above the first line of a host's log.
    pub preambles: Vec<Range<RowIndex>>,
    pub has_host: bool,
    /// Whether the verdict comes from the exit code of the log's command, and so needs no proof.
    pub has_exit_code: bool,
    /// The rows that the passing run lacks, if there is one to compare with.
    pub new_rows: Option<&'a RowSet>,
    pub study: Option<&'a Study>,
}
