//! How far the block that a rule's row starts goes on: a stack trace, a diagnostic with its notes, a failed test.

use super::rules::Rule;
use crate::text::Pattern;

/// A block ends after this many rows, whatever its shape.
const LONGEST: u32 = 3000;
const LONGEST_SECTION: u32 = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    /// The row alone.
    Line,
    /// Rows that match the same rule, and rows indented under them.
    List,
    /// Rows indented further than the first, with blank ones between.
    Indent,
    /// Up to a blank row.
    Paragraph,
    /// Stack frames, and each "Caused by".
    Trace,
    /// Python's: indented rows, the exception after them, and chained tracebacks.
    Traceback,
    /// Quoted source, carets and notes.
    Compiler,
    /// Up to the rule's `end`.
    Section,
}

/// What a row is to the open block.
#[derive(PartialEq)]
pub(super) enum Fit {
    Inside,
    /// Inside, and says more than any row before.
    Best,
    /// Inside only if a later row is.
    Maybe,
    Outside,
}

pub(super) struct Block {
    pub rule: &'static Rule,
    /// Of the first row.
    indent: usize,
    /// The level that the first row starts with, such as sbt's `[info]`, if the others repeat it.
    tag: String,
    rows: u32,
    /// Rows since the last that was surely inside, and how many of them were blank.
    doubtful: u32,
    blanks: u32,
    /// A trace has had a frame; a traceback its exception.
    turned: bool,
}

impl Block {
    pub fn new(rule: &'static Rule, first: &str) -> Self {
        let tag =
            first.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(word, _)| &first[..word.len() + 2]);
        let tag = tag.filter(|tag| ["[info]", "[error]", "[ERROR]"].contains(tag)).unwrap_or("");
        Self {
            rule,
            indent: indent(&first[tag.len()..]),
            tag: tag.into(),
            rows: 0,
            doubtful: 0,
            blanks: 0,
            turned: false,
        }
    }

    pub fn fit(&mut self, row: &str) -> Fit {
        let text = if self.tag.is_empty() { row } else { row.strip_prefix(&self.tag).unwrap_or(row) };
        self.rows += 1;
        let fit = if self.rows > LONGEST || self.rule.end.as_ref().is_some_and(|end| end.is_match(row)) {
            Fit::Outside
        } else if text.trim().is_empty() {
            self.blanks += 1;
            if self.blanks <= self.blanks_allowed() { Fit::Maybe } else { Fit::Outside }
        } else {
            self.fit_text(row, text)
        };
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
            r"^\s*(at \S|from \S+:\d|Caused by|Suppressed: |\.\.\. \d+ |#\d+ |\d+: |stack (back)?trace|Stack trace|Require stack|- /)",
        );
        static CHAINED: Pattern = Pattern::new(r"^\s*(Traceback \(most|During handling of|The above exception was)");
        static EXCEPTION: Pattern = Pattern::new(r"^\s*[A-Za-z_][\w.<>]*(:|\s*$)");
        static NOTE: Pattern = Pattern::new(
            r"^\s*(\d* *(\||│)|[~^]+[ ~^]*$|= |-->|\.\.\.$)|(^|: )(note|help): |^\d+ errors? generated|^compilation terminated",
        );
        let inside_if = |inside| if inside { Fit::Inside } else { Fit::Outside };
        let deeper = indent(text) > self.indent;
        match self.rule.shape {
            Shape::Line => Fit::Outside,
            Shape::List => inside_if(deeper || self.rule.matches(row)),
            Shape::Indent => inside_if(deeper),
            Shape::Paragraph => inside_if(self.rows < 60),
            Shape::Section => inside_if(self.rows < LONGEST_SECTION),
            Shape::Trace if FRAME.is_match(text) => {
                self.turned = true;
                Fit::Inside
            }
            Shape::Trace if deeper && self.doubtful == 0 => Fit::Inside,
            // A message may run over a few rows before its first frame.
            Shape::Trace if !self.turned && self.doubtful < 8 => Fit::Maybe,
            Shape::Trace => Fit::Outside,
            Shape::Traceback if CHAINED.is_match(text) => {
                self.turned = false;
                Fit::Inside
            }
            Shape::Traceback if self.turned => Fit::Outside,
            Shape::Traceback if deeper || text.trim_start().starts_with("File \"") => Fit::Inside,
            Shape::Traceback if EXCEPTION.is_match(text) => {
                self.turned = true;
                Fit::Best
            }
            // Some tools wrap a traceback's rows to their own width.
            Shape::Traceback if self.doubtful < 4 => Fit::Maybe,
            Shape::Traceback => Fit::Outside,
            Shape::Compiler if NOTE.is_match(text) || deeper && self.blanks == 0 => Fit::Inside,
            // Quoted source need not be indented, but a caret follows it.
            Shape::Compiler if self.doubtful == self.blanks => Fit::Maybe,
            Shape::Compiler => Fit::Outside,
        }
    }
}

fn indent(text: &str) -> usize {
    text.bytes()
        .map_while(|byte| [(b' ', 1), (b'\t', 4)].into_iter().find(|blank| blank.0 == byte))
        .map(|blank| blank.1)
        .sum()
}
