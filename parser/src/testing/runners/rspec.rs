//! RSpec, and Jasmine, which lists its failures alike. After the totals RSpec says how to select each failure, in their order.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun: |tests, seed| Command::new("bundle exec rspec").with("--seed", seed).naming(selectors(tests)),
    ..Runner::new::<RSpec>(
        "rspec",
        &["^Failures:", "^0 example", "^0 spec", "^An error occurred while loading "],
        |row| row == "Failures:" || row.starts_with('A') || TOTALS.is_match(row),
    )
};

static TOTALS: Pattern = Pattern::new(r"^\d+ (?:example|spec)s?, \d+ failures?(?:, \d+ pending)?");

#[derive(Default)]
struct RSpec {
    numbered: usize,
    selected: usize,
}

impl Reader for RSpec {
    fn row(&mut self, row: &str, run: &mut Run) {
        static SELECTION: Pattern = Pattern::new(r"^rspec '?(\S+?)'? # (.*)");
        let row = row.trim_start();
        if let Some(name) =
            starts_with_digit(row).then(|| row.strip_prefix(&format!("{}) ", self.numbered + 1))).flatten()
        {
            self.numbered += 1;
            run.fail("", name);
        } else if let Some(file) = row.strip_prefix("An error occurred while loading ") {
            let record = run.fail("", file.trim_end_matches('.'));
            (record.outcome, record.selector) = (Outcome::FailedOutside, record.id.name.clone());
        } else if row.starts_with("Finished in ") || row.starts_with("Top ") {
            run.stop_reading();
        } else if starts_with_digit(row) && TOTALS.is_match(row) {
            run.count(Counts::of(row.split(" error").next().unwrap_or(row)));
            run.is_over = run.counts().failed == 0;
        } else if let Some([selector, name]) = captures_if(row.starts_with("rspec "), &SELECTION, row) {
            let own =
                (0..run.records.len()).filter(|&at| run.records[at].outcome == Outcome::Failed).nth(self.selected);
            let record = if let Some(at) = own { run.mention(at) } else { run.fail("", name) };
            (record.id.scope, record.selector) =
                (selector.split([':', '[']).next().unwrap_or_default().into(), selector.into());
            self.selected += 1;
            run.stop_reading();
        } else if let Some(seed) = row.strip_prefix("Randomized with seed ").filter(|_| run.has_totals()) {
            (run.seed, run.is_over) = (Some(seed.into()), true);
        } else {
            run.is_over = run.has_totals() && !row.is_empty() && row != "Failed examples:";
        }
    }

    /// Other programs print a numbered list under that heading too.
    fn finish(&mut self, run: &mut Run) {
        if !run.has_totals() {
            run.records.clear();
        }
    }
}

/// The message follows the quoted source, which ends at a blank row if it has several.
fn reason(rows: &[&str]) -> Option<Reason> {
    let start = rows.iter().position(|row| {
        row.trim_start().trim_start_matches(|c: char| "0123456789.) ".contains(c)).starts_with("Failure/Error:")
    })?;
    let source = if rows[start].ends_with("Error:") {
        rows[start..].iter().position(|row| row.trim().is_empty()).unwrap_or(0)
    } else {
        0
    };
    let at = (start + source + 1..rows.len()).find(|&at| is_statement(rows[at]))?;
    Some(Reason::new(at, rows[at]).completed(rows))
}
