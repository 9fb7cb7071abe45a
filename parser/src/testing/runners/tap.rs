//! The Test Anything Protocol, as Node, Mocha, Bats and Perl write it.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun: node::rerun,
    ..Runner::new::<Tap>("tap", &["^not ok 0", "^TAP version ", "^# pass ", "^# fail "], |_| true)
};

#[derive(Default)]
struct Tap {
    since: RowIndex,
    /// The comments above the last failed result.
    above: Range<RowIndex>,
    nesting: node::Nesting,
    /// The record of each of those results.
    failed: Vec<usize>,
}

impl Reader for Tap {
    fn row(&mut self, row: &str, run: &mut Run) {
        static RESULT: Pattern =
            Pattern::new(r"^(not )?ok \d+(?: -)? ?(.*?)(?: # ((?i)todo|skip).*| # time=.*| in \d+m?s(?:ec)?)?$");
        let text = row.trim_start();
        if let Some([not, name, directive]) =
            captures_if(text.starts_with("ok ") || text.starts_with("not ok "), &RESULT, text)
        {
            let name = name.replace("\\#", "#").replace("\\\\", "\\");
            self.above = self.since.max(run.row().back(node::LOAD_ROWS))..run.row();
            self.since = run.row() + 1;
            match (not, directive) {
                ("", "") => run.pass("", &name, None, false),
                (_, "") => {
                    self.nesting.add(row, &name);
                    run.fail("", &name);
                    self.failed.push(run.records.len() - 1);
                }
                ("", _) => run.skip("", &name),
                _ => run.fail_as_expected("", &name),
            }
        } else if text.starts_with("# ")
            && text.ends_with(|c: char| c.is_ascii_digit())
            && text.split_whitespace().count() == 3
        {
            node::count(&text[2..], run);
        } else if run.has_totals() {
            run.is_over = true;
        } else if text == "..." || text.starts_with("# Subtest: ") {
            self.since = if text == "..." { run.row() + 1 } else { self.since };
            run.stop_reading();
        } else if self.since == run.row() && text.len() == row.len() && !text.starts_with('#') && text != "---" {
            // Only comments or an indented block right below a result can tell more of it.
            run.stop_reading();
        } else if run.records.last().is_some_and(|it| it.outcome == Outcome::Skipped) {
            // What follows an expected failure is another's, unless it is a comment or indented.
            if text.len() == row.len() && !text.starts_with('#') {
                run.stop_reading();
            }
        } else if run.is_reading() {
            self.detail(text, run);
        }
    }

    fn finish(&mut self, run: &mut Run) {
        for (&at, suites) in self.failed.iter().zip(std::mem::take(&mut self.nesting.suites)) {
            run.records[at].suites = suites;
        }
    }
}

impl Tap {
    /// Reads a row of the YAML that Node adds to a failed result.
    fn detail(&self, text: &str, run: &mut Run) {
        let last = run.records.len() - 1;
        if text == "type: 'suite'" {
            run.records[last].outcome = Outcome::Superseded;
        } else if text == "failureType: 'hookFailed'" && run.records[last].outcome == Outcome::Superseded {
            run.records[last].outcome = Outcome::FailedOutside;
        } else if let Some(place) = text.strip_prefix("location: '") {
            run.records[last].id.scope = place.rsplitn(3, ':').last().unwrap_or_default().into();
        } else if text.starts_with("exitCode: ") {
            run.records[last].output = vec![self.above.clone()];
            run.stop_reading();
        }
    }
}

pub(super) fn reason(rows: &[&str]) -> Option<Reason> {
    static FIELD: Pattern =
        Pattern::new(r#"^\s*(?:error|message): ['"]?(.*?)['"]?$|^(?:# |\s*cause: )?([\w.]*Error(?: \[\w+\])?: .*)"#);
    let is_node = |row: &&str| row.contains("failureType: ") || row.contains("Node.js v") || row.trim() == "---";
    let (at, [field, thrown]) = rows
        .iter()
        .enumerate()
        .find_map(|(at, row)| Some((at, FIELD.captures(row)?)))
        .filter(|_| rows.iter().any(is_node))?;
    Some(match rows.get(at + 1) {
        Some(next) if field.starts_with(['|', '>']) => Reason::new(at + 1, next).completed(rows),
        _ => Reason::new(at, &[field, thrown].concat()),
    })
}
