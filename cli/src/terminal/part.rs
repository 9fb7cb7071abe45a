//! One finding or one step, whole.

use std::io::{self, Write};
use std::ops::Range;

use whyred_parser::internal::words::{self, printable};
use whyred_parser::internal::{Log, RowIndex};
use whyred_parser::{Build, Finding};

use super::{BOLD, DIM, defused};

/// The number of rows that are held in memory at a time.
const ROWS_AT_ONCE: u64 = 10_000;

/// A heading, and the rows of the log that belong under it.
pub struct Part {
    heading: Vec<String>,
    rows: Range<u64>,
}

/// The finding with this `number`, counted from 1.
pub fn numbered(build: &Build, number: usize) -> Result<&Finding, String> {
    let count = words::count(build.findings.len() as u64, "finding");
    build.findings.get(number - 1).ok_or(format!("there is no finding {number}; it has {count}"))
}

impl Part {
    pub fn of_finding(build: &Build, number: usize) -> Result<Self, String> {
        let finding = numbered(build, number)?;
        let mut heading =
            vec![format!("{BOLD}{}:{BOLD:#} {}", printable(&finding.label()), printable(&finding.summary))];
        heading.extend(finding.reasons.iter().map(|reason| format!("  {DIM}{}{DIM:#}", printable(reason))));
        Ok(Self { heading, rows: finding.first.row..finding.last.row + 1 })
    }

    /// A step with this very `name` goes before one that only has it in its name, and one that failed before others.
    pub fn of_step(log: &Log, name: &str) -> Result<Self, String> {
        let holds = |title: &str| title.to_lowercase().contains(&name.to_lowercase());
        let steps = log.build.steps.iter().filter(|step| holds(&step.name) || holds(step.title()));
        let step = steps.min_by_key(|step| (step.name != name && step.title() != name, !step.status.is_failure()));
        let step = step.ok_or(format!("no step has \"{name}\" in its name; --all lists them"))?;
        let heading = format!("{BOLD}{}{BOLD:#} {DIM}{}{DIM:#}", printable(step.title()), step.status.word());
        let apart = log.output_of_test(&step.name).filter(|rows| rows.start.0 > step.last.row);
        let rows = apart.map_or(step.first.row..step.last.row + 1, |rows| rows.start.0..rows.end.0);
        Ok(Self { heading: vec![heading], rows })
    }

    pub fn rows(&self) -> Range<RowIndex> {
        RowIndex(self.rows.start)..RowIndex(self.rows.end)
    }

    pub fn write(&self, log: &Log, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", defused(&self.heading.join("\n")))?;
        for start in self.rows.clone().step_by(ROWS_AT_ONCE as usize) {
            for row in log.text.excerpt(RowIndex(start)..RowIndex(self.rows.end.min(start + ROWS_AT_ONCE)))? {
                writeln!(out, "  {DIM}{} │{DIM:#} {}", row.place.line, words::defused(&printable(&row.text)))?;
            }
        }
        Ok(())
    }
}
