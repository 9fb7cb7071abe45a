//! How a log differs from the passing run that it was read against, in its steps and in its lines.

use std::rc::Rc;

use super::compare;
use crate::Error;
use crate::baseline::Watcher;
use crate::load::Log;
use crate::model::Comparison;
use crate::text::{LineSet, LogText, RowSet};

#[derive(Default)]
pub struct Contrast {
    pub comparison: Comparison,
    /// The rows that the baseline does not have.
    pub new_rows: RowSet,
    pub new_lines: LineSet,
    /// The baseline's text, which is scanned for secrets when the comparison is shared.
    pub baseline_text: Rc<LogText>,
}

impl Contrast {
    /// Takes what `log` has learned of its baseline, if it was read against one.
    pub fn take_from(log: &mut Log) -> Result<Option<Self>, Error> {
        let Some(Watcher::Comparing(novelty)) = log.watcher.take_if(|it| matches!(it, Watcher::Comparing(_))) else {
            return Ok(None);
        };
        let comparison = Comparison { news: novelty.news(&log.build), ..compare(&novelty.baseline.build, &log.build)? };
        let baseline_text = novelty.baseline.text.clone();
        novelty.add_notices(&mut log.build);
        Ok(Some(Self { comparison, new_rows: novelty.rows, new_lines: novelty.lines, baseline_text }))
    }
}
