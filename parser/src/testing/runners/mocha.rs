//! Mocha, and so Cypress. The totals come first, and then each failure under its number and its titles.

use super::*;

pub(super) static RUNNER: Runner =
    Runner::new::<Mocha>("mocha", &["^0 passing", "^0 failing"], |row| TOTAL.is_match(row));

static TOTAL: Pattern = Pattern::new(r"^\d+ (?:passing \([\d.]+ ?\w+\)|failing|pending)$");
/// No test stands under more suites than this.
const MOST_TITLES: usize = 12;

#[derive(Default)]
struct Mocha {
    /// The titles so far of the failure whose heading is being read.
    titles: Vec<String>,
    follows_frame: bool,
}

impl Reader for Mocha {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        let number = starts_with_digit(row).then(|| row.strip_prefix(&format!("{})", run.records.len() + 1))).flatten();
        let has_all = run.records.len() as u64 >= run.totals.map_or(0, |totals| totals.failed);
        if run.records.is_empty() && starts_with_digit(row) && TOTAL.is_match(row) {
            run.count(Counts::of(row));
        } else if let Some(title) = number.or((!self.titles.is_empty()).then_some(row)) {
            self.titles.push(title.trim_start().into());
            run.stop_reading();
            if title.ends_with(':') || self.titles.len() > MOST_TITLES {
                run.fail("", std::mem::take(&mut self.titles).join(" ").trim_end_matches(':'));
            }
        } else if has_all && (!run.is_reading() || self.follows_frame && !row.starts_with("at ")) {
            run.stop_reading();
            run.is_over = true;
        }
        self.follows_frame = row.starts_with("at ");
    }
}
