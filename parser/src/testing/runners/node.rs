//! The spec reporter of `node --test`. After the totals it lists each failed test with its place.

use std::collections::VecDeque;

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason: tap::reason,
    rerun,
    ..Runner::new::<Node>("node", &["^✖ ", "^ℹ tests ", "^ℹ pass ", "^ℹ fail "], |row| {
        row.starts_with('ℹ') || RESULT.is_match(row)
    })
};

static RESULT: Pattern = Pattern::new(r"^(✖|✔) (.+) \(([\d.]+ms)\)( # .*)?$");
/// A file that does not load prints its error at most this many rows above its result.
pub(super) const LOAD_ROWS: u64 = 25;

#[derive(Default)]
struct Node {
    /// The failed results of the progress, by their names.
    progress: HashMap<String, VecDeque<Failed>>,
    nesting: Nesting,
    /// The failed result whose error is being printed.
    printing: Option<String>,
    since: RowIndex,
    is_listing: bool,
    file: String,
}

struct Failed {
    /// Its index in the `Nesting`.
    at: usize,
    /// The rows above it, and those of its error.
    above: Range<RowIndex>,
    own: Range<RowIndex>,
}

/// The suites of each failed result. Node gives a suite's result below those of its tests, and less indented.
#[derive(Default)]
pub(super) struct Nesting {
    pub suites: Vec<u64>,
    /// The indent of each result whose suite has not come yet, and the index of the first result within it.
    open: Vec<(usize, usize)>,
}

impl Nesting {
    /// Takes the failed result `name` in `row`, and gives its index.
    pub fn add(&mut self, row: &str, name: &str) -> usize {
        let (indent, own) = (row.len() - row.trim_start().len(), self.suites.len());
        let within = std::iter::from_fn(|| self.open.pop_if(|open| open.0 > indent)).last().map_or(own, |open| open.1);
        let name =
            blake3::hash(name.as_bytes()).as_bytes()[..8].iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
        self.suites[within..].iter_mut().for_each(|suites| *suites = suites.rotate_left(7) ^ name);
        self.suites.push(0);
        self.open.push((indent, within));
        own
    }
}

impl Reader for Node {
    fn row(&mut self, row: &str, run: &mut Run) {
        let text = row.trim_start();
        let is_runners = text.starts_with(['✖', '✔', '▶', 'ℹ', '﹣']);
        // Before the listing, only the output of a test that is still to do is read. All of that is indented.
        if !self.is_listing && (is_runners || row == text && !text.is_empty()) {
            run.stop_reading();
        }
        if is_runners
            && let Some(Failed { own, .. }) =
                self.printing.take().and_then(|name| self.progress.get_mut(&name)?.back_mut())
        {
            own.end = run.row();
        }
        if let Some([mark, name, took, directive]) = captures_if(text.starts_with(['✖', '✔']), &RESULT, text) {
            let above = self.since.max(run.row().back(LOAD_ROWS))..run.row();
            self.since = run.row() + 1;
            if mark == "✔" {
                run.pass("", name, time::duration(took), false);
            } else if !directive.is_empty() {
                run.totals_rows.extend(self.is_listing.then_some(run.row()));
                run.fail_as_expected(&self.file, name);
            } else if !self.is_listing {
                let at = self.nesting.add(row, name);
                self.progress.entry(name.into()).or_default().push_back(Failed {
                    at,
                    above,
                    own: run.row() + 1..run.row() + 1,
                });
                self.printing = Some(name.into());
            } else {
                let record = run.fail(&self.file, name);
                if let Some(Failed { at, above, own }) = self.progress.get_mut(name).and_then(VecDeque::pop_front) {
                    record.suites = self.nesting.suites[at];
                    let is_file = name.ends_with(&self.file) && !self.file.is_empty();
                    record.output.extend(Some(if is_file { above } else { own }).filter(|rows| !rows.is_empty()));
                }
                record.duration_ms = time::duration(took);
            }
        } else if let Some(total) = text.strip_prefix("ℹ ") {
            count(total, run);
        } else if let Some(place) = text.strip_prefix("test at ") {
            self.file = place.rsplitn(3, ':').last().unwrap_or_default().into();
            run.stop_reading();
        } else if text == "✖ failing tests:" {
            self.is_listing = true;
        } else if run.has_totals() && !text.is_empty() && (!self.is_listing || row == text && run.names_all()) {
            run.stop_reading();
            run.is_over = true;
        }
    }
}

/// Takes one of the totals, such as `fail 3`.
pub(super) fn count(total: &str, run: &mut Run) {
    if let Some((word @ ("pass" | "fail" | "cancelled" | "skipped" | "skip" | "todo"), number)) = total.split_once(' ')
    {
        run.count(Counts::of(&format!("{} {word}", number.trim())));
    }
}

/// Node takes its files as globs since version 21, and as paths before, so only plain ones are given.
pub(super) fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let titles = tests.iter().filter(|it| !it.id.name.ends_with(&it.id.scope)).map(|it| literal(&it.id.name));
    let command = Command::new("node --test").with("--test-name-pattern", any_of(titles));
    let is_plain = |file: &str| !file.starts_with('/') && !file.contains(['[', '(', '{', '*', ':']);
    match scopes(tests).all(|file| file.ends_with("js")) {
        true if scopes(tests).all(is_plain) => command.naming(scopes(tests)),
        is_javascript => is_javascript.then_some(command),
    }
}
