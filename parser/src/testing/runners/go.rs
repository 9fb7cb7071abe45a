//! `go test` and gotestsum. A test that failed only because its subtests did is no failure of its own.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun,
    ..Runner::new::<Go>(
        "go",
        &[
            "^=== RUN ",
            "^--- FAIL: ",
            "^=== FAIL: ",
            "^FAIL\t",
            "^FAIL ",
            "^ok ",
            "^panic: test timed out",
            "^-test.shuffle ",
        ],
        |row| !row.starts_with(['F', 'o']) || PACKAGE.is_match(row),
    )
};

static PACKAGE: Pattern = Pattern::new(r"^(ok|FAIL)\s+([\w.]\S*)\s+(?:[\d.]+s|\(cached\)|\[(build|setup) failed\])");
/// The compiler's errors for a package are sought this many rows above its result.
const BUILD_ROWS: u64 = 20;

#[derive(Default)]
struct Go {
    /// What each test without a result has printed, and the one that is printing.
    running: HashMap<String, Vec<Range<RowIndex>>>,
    printing: Option<(String, RowIndex)>,
    /// The first record of the package that is running, and the row after the last package.
    first_record: usize,
    since: RowIndex,
    /// The row of a panic that no test has been blamed for yet.
    panic: Option<RowIndex>,
    is_listing_hung: bool,
    /// A test binary prints a bare `FAIL` when it has run all its tests, and none if a test made it exit.
    has_finished: bool,
    result_indent: usize,
}

impl Reader for Go {
    fn row(&mut self, row: &str, run: &mut Run) {
        // What a test prints without a line break stands before the next result, on the same line.
        static RESULT: Pattern = Pattern::new(r"--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)(?:s| seconds)\)$");
        static REPEAT: Pattern =
            Pattern::new(r"^(=== FAIL:|FAIL|PASS) (\S+?)[ .]((?:Test|Example|Fuzz)\S*)( \(re-run \d+\))? \(");
        static HUNG: Pattern = Pattern::new(r"^((?:Test|Example|Fuzz)\S*) \(\w+\)$");
        let (indent, row) = (row.len() - row.trim_start().len(), row.trim_start());
        self.has_finished = row == "FAIL" || self.has_finished && !row.starts_with("--- FAIL");
        if (1..=self.result_indent).contains(&indent) {
            // The subtest's output has ended, and this is its parent's.
            run.stop_reading();
        }
        if let Some(name) =
            ["=== RUN ", "=== CONT ", "=== NAME ", "=== PAUSE "].iter().find_map(|mark| row.strip_prefix(mark))
        {
            self.pause(run);
            self.printing = Some((name.trim_start().into(), run.row() + 1));
        } else if let Some([word, name, seconds]) = captures_if(row.ends_with("s)"), &RESULT, row) {
            self.pause(run);
            self.result_indent = indent;
            let output = self.running.remove(name).unwrap_or_default();
            match word {
                "PASS" => run.pass("", name, time::duration(seconds), false),
                "SKIP" => run.skip("", name),
                _ => {
                    // With `-count`, a test runs several times.
                    let earlier = run.find("", name).filter(|&at| at >= self.first_record);
                    let record = if let Some(at) = earlier { run.read(at) } else { run.fail("", name) };
                    record.output.extend(output);
                    record.duration_ms = time::duration(seconds);
                }
            }
        } else if let Some([word, package, stage]) = captures_if(row.starts_with(['o', 'F']), &PACKAGE, row) {
            run.totals_rows.push(run.row());
            self.end_package(word == "FAIL", package, !stage.is_empty(), run);
        } else if let Some([word, package, name, rerun]) = captures_if(row.starts_with(['=', 'P', 'F']), &REPEAT, row) {
            self.pause(run);
            repeat(word == "PASS", package, name, !rerun.is_empty(), run);
            self.first_record = run.records.len();
            if word == "FAIL" {
                run.stop_reading();
            }
        } else if row.starts_with("panic: ") || row.starts_with("fatal error: ") {
            self.panic = self.panic.or(Some(run.row()));
            self.is_listing_hung = row.starts_with("panic: test timed out");
        } else if let Some([name]) = captures_if(self.is_listing_hung, &HUNG, row) {
            run.fail_after("", name, self.panic.unwrap_or_default());
        } else if let Some(seed) = row.strip_prefix("-test.shuffle ") {
            run.seed = Some(seed.into());
        } else if row == "FAIL" || row == "PASS" || row.starts_with("FAIL ") || row.starts_with("=== ") {
            if row.starts_with('=') {
                // gotestsum's summary has begun, or goes on to another test.
                (self.since, self.panic) = (run.row() + 1, None);
                run.totals_rows.push(run.row());
            }
            self.pause(run);
        } else if row.starts_with("DONE ") && row.contains(" tests") {
            run.stop_reading();
            run.is_over = true;
        }
    }

    fn finish(&mut self, run: &mut Run) {
        let ancestors = |it: &Record| {
            let parents =
                it.id.name.match_indices('/').map(|(at, _)| (it.id.scope.clone(), it.id.name[..at].to_string()));
            parents.collect::<Vec<_>>()
        };
        let has_failed_once = |it: &&Record| it.has_failed() || it.outcome == Outcome::Flaky;
        let parents: HashSet<_> = run.records.iter().filter(has_failed_once).flat_map(ancestors).collect();
        for record in run.records.iter_mut().filter(|it| parents.contains(&(it.id.scope.clone(), it.id.name.clone()))) {
            record.outcome = Outcome::Superseded;
        }
    }
}

impl Go {
    /// The test that was printing has stopped.
    fn pause(&mut self, run: &mut Run) {
        self.result_indent = 0;
        run.stop_reading();
        if let Some((name, since)) = self.printing.take().filter(|(_, since)| *since < run.row()) {
            self.running.entry(name).or_default().push(since..run.row());
        }
    }

    fn end_package(&mut self, has_failed: bool, package: &str, is_unbuilt: bool, run: &mut Run) {
        let last_running = self.printing.as_ref().map(|(name, _)| name.clone());
        self.pause(run);
        let is_known = run.records.iter().any(|it| it.id.scope == package && it.outcome == Outcome::FailedOutside);
        if has_failed && !is_known && !run.records[self.first_record..].iter().any(Record::has_failed) {
            let since = self.panic.unwrap_or(run.row().back(BUILD_ROWS).max(self.since));
            match last_running.filter(|_| !is_unbuilt) {
                Some(name) => _ = run.fail_after("", &name, since),
                None => run.fail_after("", package, since).outcome = Outcome::FailedOutside,
            }
        }
        for record in run.records[self.first_record..].iter_mut().filter(|it| it.id.scope.is_empty()) {
            record.id.scope = package.into();
        }
        let has_stopped = !self.has_finished
            || self.panic.is_some()
            || run.records[self.first_record..].iter().any(|it| it.outcome == Outcome::FailedOutside);
        run.ended_scopes.push((package.into(), !has_failed || !has_stopped && !is_known));
        if !has_failed {
            run.pass(package, package, None, false);
        }
        *self = Self { first_record: run.records.len(), since: run.row() + 1, ..Self::default() };
    }
}

/// gotestsum names a test again with its package, of which it may leave out the start.
fn repeat(has_passed: bool, package: &str, name: &str, is_rerun: bool, run: &mut Run) {
    let is_it = |it: &Record| {
        it.id.name == name && (it.id.scope.is_empty() || it.id.scope.ends_with(package) || package == ".")
    };
    let is_failed = |it: &Record| is_it(it) && !matches!(it.outcome, Outcome::Passed | Outcome::Skipped);
    let known = if has_passed && !is_rerun { None } else { run.records.iter().rposition(is_failed) };
    let is_whole = package.split('/').next().is_some_and(|host| host.trim_matches('.').contains('.'));
    let folder = if is_whole { String::new() } else { format!("./{package}") };
    match (known, has_passed) {
        (Some(at), true) => run.records[at].outcome = Outcome::Flaky,
        (None, true) => run.pass(package, name, None, false),
        (Some(at), false) => {
            let record = run.read(at);
            if record.id.scope.is_empty() {
                (record.id.scope, record.selector) = (package.into(), folder);
            }
        }
        (None, false) => run.fail(package, name).selector = folder,
    }
}

/// Go prints what a test logs and why it fails alike, and mostly the latter comes last.
fn reason(rows: &[&str]) -> Option<Reason> {
    static MESSAGE: Pattern = Pattern::new(r"^\s*\S+\.go:\d+(:\d+)?:(?: (.*))?$");
    static COMPLAINS: Pattern =
        Pattern::new(r"(?i)\b(?:want|expected|got|unexpected|error|fail\w*|mismatch|should|must|not)\b");
    static TESTIFY: Pattern = Pattern::new(r"^\s*Error: {2,}\s*(\S.*)|^\s*Error:\s*\t(\S.*)");
    let is_panic = |row: &&str| {
        row.starts_with("panic: ") || row.starts_with("fatal error: ") || row.starts_with("WARNING: DATA RACE")
    };
    let messages = || rows.iter().enumerate().filter_map(|(at, row)| Some((at, MESSAGE.captures::<2>(row)?)));
    if let Some((at, said)) = rows.iter().enumerate().find_map(|(at, row)| Some((at, TESTIFY.captures::<2>(row)?))) {
        return Some(Reason::new(at, &said.concat()).completed(rows));
    } else if let Some(at) = rows.iter().position(is_panic) {
        return Some(Reason::new(at, rows[at].split(" [recovered").next()?));
    }
    let of_compiler = messages().find(|(_, [column, _])| !column.is_empty());
    let (at, [_, message]) =
        of_compiler.or(messages().rfind(|(_, [_, text])| COMPLAINS.is_match(text))).or(messages().next_back())?;
    let next = rows.get(at + 1).filter(|row| message.is_empty() && is_statement(row));
    Some(next.map_or(Reason::new(at, message), |row| Reason::new(at + 1, row)).completed(rows))
}

/// Go's filter takes one level at a time, so a subtest runs with its siblings.
fn rerun(tests: &[&Record], seed: Option<&str>) -> Option<Command> {
    let package = |test: &&Record| match test.id.scope.as_str() {
        "" => "./...".to_string(),
        scope if test.selector.is_empty() => scope.into(),
        _ => test.selector.clone(),
    };
    let tops = tests.iter().filter(|it| it.outcome == Outcome::Failed).filter_map(|it| it.id.name.split('/').next());
    Command::new("go test")
        .with("-run", any_of(tops.map(literal)))
        .with("-shuffle", seed)
        .naming(tests.iter().map(package))
}
