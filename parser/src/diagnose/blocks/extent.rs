//! Finds where a block ends, such as a stack trace, a diagnostic with its notes, or a failed test's report.

use super::chain;
use crate::diagnose::rules::{Rule, Shape, Strength};
use crate::text::Pattern;

/// A block ends after this many rows, whatever its shape.
pub(crate) const LONGEST_BLOCK: usize = 3000;
const LONGEST_SECTION: usize = 400;
const LONGEST_PARAGRAPH: usize = 60;
const MOST_STRAY_ROWS: u32 = 100;

/// Whether a row belongs to the block above it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Inside,
    /// The row belongs to the block, and is its most informative row so far.
    Best,
    /// The row belongs to the block only if a later row does.
    Maybe,
    Outside,
}

/// Follows a block down, a row at a time.
pub(crate) struct Extent<'a> {
    rule: &'static Rule,
    /// The indentation of the first row.
    indent: usize,
    /// The level that the first row starts with, such as sbt's `[info]`, which the others repeat.
    tag: &'a str,
    rows: usize,
    /// How many rows have come since the last that was surely inside, and how many of those were blank.
    doubtful: u32,
    blanks: u32,
    /// Whether a trace has reached its first frame, or a traceback its exception.
    has_turned: bool,
    /// Whether all rows so far end with a colon.
    follows_heading: bool,
}

impl<'a> Extent<'a> {
    pub fn new(rule: &'static Rule, first: &'a str) -> Self {
        let tag = ["[info]", "[error]", "[ERROR]"].into_iter().find(|tag| first.starts_with(tag)).unwrap_or("");
        let indent = indent(&first[tag.len()..]);
        let follows_heading =
            rule.strength >= Strength::Likely && rule.shape != Shape::Traceback && first.trim_end().ends_with(':');
        Self { rule, indent, tag, rows: 0, doubtful: 0, blanks: 0, has_turned: false, follows_heading }
    }

    pub fn fit(&mut self, row: &str) -> Fit {
        let text = row.strip_prefix(self.tag).unwrap_or(row);
        self.rows += 1;
        let fit = if self.rows > LONGEST_BLOCK || self.rule.end.as_ref().is_some_and(|end| end.is_match(row)) {
            Fit::Outside
        } else if text.trim().is_empty() {
            self.blanks += 1;
            if self.blanks <= self.blanks_allowed() { Fit::Maybe } else { Fit::Outside }
        } else {
            self.fit_text(row, text)
        };
        self.follows_heading &= text.trim_end().ends_with(':');
        match fit {
            Fit::Maybe => self.doubtful += 1,
            _ => (self.doubtful, self.blanks) = (0, 0),
        }
        fit
    }

    fn blanks_allowed(&self) -> u32 {
        match self.rule.shape {
            Shape::Line | Shape::List | Shape::Paragraph => 0,
            Shape::Trace | Shape::Compiler => 1,
            Shape::Traceback => 2,
            Shape::Indent | Shape::Section => 5,
        }
    }

    fn fit_text(&mut self, row: &str, text: &str) -> Fit {
        static FRAME: Pattern = Pattern::new(
            r"^\s*(at \S|from \S+:\d|Suppressed: |\.\.\. \d+ |#\d+ |\d+: |stack (back)?trace|Stack trace|Require stack|- /)",
        );
        static CHAINED: Pattern = Pattern::new(r"^\s*(Traceback \(most|During handling of|The above exception was)");
        static EXCEPTION: Pattern = Pattern::new(r"^\s*[A-Za-z_][\w.<>]*(:|\s*$)");
        static NAMED_EXCEPTION: Pattern =
            Pattern::new(r"^\s*[\w.<>]*(?:Error|Exception|Exit|Interrupt|\.[A-Z]\w+)(:|\s*$)");
        static NOTE: Pattern = Pattern::new(
            r"^\s*(\d* *(\||│)|[~^]+[ ~^]*$|= |-->|\.\.\.$)|(^|: )(note|help): |^\d+ errors? generated|^compilation terminated",
        );
        let inside_if = |inside| if inside { Fit::Inside } else { Fit::Outside };
        let deeper = indent(text) > self.indent;
        // After stray output, only a name that looks like an exception's ends a traceback.
        let exception = if self.doubtful == 0 { &EXCEPTION } else { &NAMED_EXCEPTION };
        match self.rule.shape {
            // A heading's list stands right below it, however that is indented.
            _ if self.follows_heading && !FRAME.is_match(text) => Fit::Inside,
            Shape::Line => Fit::Outside,
            _ if chain::is_link(text) => {
                self.has_turned = false;
                Fit::Inside
            }
            Shape::List => inside_if(deeper || self.rule.matches(row)),
            Shape::Indent => inside_if(deeper),
            Shape::Paragraph => inside_if(self.rows < LONGEST_PARAGRAPH),
            Shape::Section => inside_if(self.rows < LONGEST_SECTION),
            Shape::Trace if FRAME.is_match(text) => {
                self.has_turned = true;
                Fit::Inside
            }
            Shape::Trace if deeper && self.doubtful == 0 => Fit::Inside,
            // A message may run over a few rows before its first frame.
            Shape::Trace if !self.has_turned && self.doubtful < 8 => Fit::Maybe,
            Shape::Trace => Fit::Outside,
            Shape::Traceback if CHAINED.is_match(text) => {
                self.has_turned = false;
                Fit::Inside
            }
            Shape::Traceback if self.has_turned => Fit::Outside,
            Shape::Traceback if deeper || text.trim_start().starts_with("File \"") => Fit::Inside,
            Shape::Traceback if exception.is_match(text) => {
                self.has_turned = true;
                Fit::Best
            }
            // Some tools wrap a traceback's rows to their own width, and buffered output can land between them.
            Shape::Traceback if self.doubtful < MOST_STRAY_ROWS => Fit::Maybe,
            Shape::Traceback => Fit::Outside,
            Shape::Compiler if NOTE.is_match(text) || deeper && self.blanks == 0 => Fit::Inside,
            // Quoted source need not be indented, but a caret follows it.
            Shape::Compiler if self.doubtful == self.blanks => Fit::Maybe,
            Shape::Compiler => Fit::Outside,
        }
    }
}

pub(crate) fn indent(text: &str) -> usize {
    text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).map(|blank| if blank == b' ' { 1 } else { 4 }).sum()
}
