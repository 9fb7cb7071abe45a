//! Python's unittest, and so Django's and nose's runners too.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun,
    ..Runner::new::<Unittest>("unittest", &["^FAIL: ", "^ERROR: ", "^UNEXPECTED SUCCESS: ", "^Ran 0 test"], |row| {
        HEADING.is_match(row) || RAN.is_match(row)
    })
};

static HEADING: Pattern = Pattern::new(
    r"^(FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \((?:\w+\.)+\w+\)(?: [(\[].*)?|(?:setUp|tearDown)Module \(\w+\)|(?:\w+\.)+test\w+(?:\(.*\))?)$",
);
static RAN: Pattern = Pattern::new(r"^Ran (\d+) tests? in [\d.]+s$");

#[derive(Default)]
struct Unittest {
    ran: Option<u64>,
    /// A heading ends with a rule, and may have the test's first sentence before that.
    is_in_heading: bool,
}

impl Reader for Unittest {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        if let Some([word, name]) = captures_if(row.starts_with(['F', 'E', 'U']), &HEADING, row) {
            run.fail("", name).stated = if word.starts_with('U') { "unexpected success".into() } else { String::new() };
            run.stop_reading();
            self.is_in_heading = word != "UNEXPECTED SUCCESS";
        } else if row.starts_with("-----") && std::mem::take(&mut self.is_in_heading) {
            run.read(run.records.len() - 1).mentions.pop();
        } else if let Some([count]) = captures_if(row.starts_with("Ran "), &RAN, row) {
            self.ran = count.parse().ok();
            run.stop_reading();
        } else if let Some(ran) = self.ran.filter(|_| !row.is_empty()) {
            run.is_over = true;
            if row == "OK" || row.starts_with("OK (") || row.starts_with("FAILED (") {
                let counts = Counts::of(row);
                // Each failed subtest and fixture is counted as a failure, but not as a test that ran.
                let tests = run.records.iter().map(|it| it.id.name.split(')').next().unwrap_or_default());
                let failed = distinct(tests.filter(|name| !is_fixture(name))).len() as u64;
                let failed = if run.records.len() as u64 == counts.failed { failed } else { counts.failed };
                run.count(Counts { passed: Some(ran.saturating_sub(failed + counts.skipped)), ..counts });
            }
        }
    }
}

fn is_fixture(name: &str) -> bool {
    name.starts_with("setUp") || name.starts_with("tearDown")
}

/// The exception of the last traceback.
pub(super) fn reason(rows: &[&str]) -> Option<Reason> {
    let start = rows.iter().rposition(|row| row.trim_start().starts_with("Traceback (most recent call last)"))?;
    let indent = |row: &str| row.len() - row.trim_start().len();
    let at =
        (start + 1..rows.len()).find(|&at| !rows[at].trim().is_empty() && indent(rows[at]) <= indent(rows[start]))?;
    Some(Reason::new(at, rows[at]).completed(rows))
}

/// Since Python 3.11, the brackets of `test_sum (shop.CartTest)` hold the method too.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    static NAME: Pattern = Pattern::new(r"^([\w.]+) \(([\w.]+)\)");
    let dotted = |name| match NAME.captures(name)? {
        // A script that ran its own tests is called `__main__`, by which name nothing can load them.
        [_, class] if class.starts_with("__main__") => None,
        [module, class] if class.starts_with("unittest.loader.") => Some(module.into()),
        [method, class] if is_fixture(method) || class.ends_with(&format!(".{method}")) => Some(class.into()),
        [method, class] => Some(format!("{class}.{method}")),
    };
    Command::new("python -m unittest").naming(names(tests).map(dotted).collect::<Option<Vec<String>>>()?)
}
