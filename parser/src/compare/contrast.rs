//! How a log differs from the passing run that it was read against, in its steps and in its lines.

use std::rc::Rc;

use super::compare;
use crate::baseline::Novelty;
use crate::error::Error;
use crate::model::{Build, Comparison};
use crate::text::{LineSet, LogText, RowSet};

pub struct Contrast {
    pub comparison: Comparison,
    /// The rows that the baseline does not have.
    pub new_rows: RowSet,
    pub new_lines: LineSet,
    /// The baseline's text, which is scanned for secrets when the comparison is shared.
    pub baseline_text: Rc<LogText>,
}

impl Contrast {
    /// Takes what was learned while `build` was read against its baseline, and gives `build` its notices about that.
    pub(crate) fn of(novelty: Novelty, build: &mut Build) -> Result<Self, Error> {
        let comparison = Comparison { news: novelty.news(build), ..compare(&novelty.baseline.build, build)? };
        let baseline_text = novelty.baseline.text.clone();
        novelty.add_notices(build);
        Ok(Self { comparison, new_rows: novelty.rows, new_lines: novelty.lines, baseline_text })
    }
}
