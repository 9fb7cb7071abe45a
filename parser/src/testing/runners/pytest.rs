//! pytest, with xdist, reruns and subtests. A failure's heading lacks its file, so the full name comes from the short
//! summary, or else from the progress. Both list equal names in the order of their headings.

use std::collections::VecDeque;

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    rerun,
    ..Runner::new::<Pytest>("pytest", &["^=", "^0 failed", "^0 passed", "^0 error", "^0 skipped"], |row| {
        section(row).is_some_and(|it| it != Section::Other) || TOTALS.is_match(row)
    })
};

static TOTALS: Pattern = Pattern::new(
    r"^(?:=+ )?\d+ (?:failed|passed|errors?|skipped|xfailed|deselected)\b.* in [\d.]+(?:s| seconds)|^=* ?no tests ran in",
);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Section {
    #[default]
    Progress,
    Errors,
    Failures,
    Summary,
    Other,
}

#[derive(Default)]
struct Pytest {
    section: Section,
    /// How many sessions that a test has started are still open.
    inner_sessions: u32,
    /// The records that have no full name yet, by their section and their heading.
    unnamed: HashMap<(Section, String), VecDeque<usize>>,
    /// The tests that failed according to the progress, which are needed only without a summary.
    progressed: Vec<(Section, String, Place)>,
    has_reruns: bool,
    /// The progress marks of the last rows end in those of a rerun. `flaky` counts such marks that ended in a pass.
    is_rerunning: bool,
    flaky: u64,
}

fn section(row: &str) -> Option<Section> {
    Some(match row.strip_prefix("==")?.strip_suffix("==")?.trim_matches(['=', ' ']) {
        "test session starts" => Section::Progress,
        "ERRORS" => Section::Errors,
        "FAILURES" => Section::Failures,
        "short test summary info" => Section::Summary,
        "" => return None,
        _ => Section::Other,
    })
}

impl Reader for Pytest {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        let is_last = (row.starts_with('=') || starts_with_digit(row)) && TOTALS.is_match(row);
        run.was_cut_short |= row.starts_with("!!!") && !run.encloses;
        match section(row) {
            Some(Section::Progress) if run.encloses => self.inner_sessions += 1,
            _ if self.inner_sessions > 0 => self.inner_sessions -= u32::from(is_last),
            // A test has printed this, since it does not count the failures so far.
            _ if is_last && run.encloses && !self.has_reruns && Counts::of(row).failed != run.records.len() as u64 => {}
            _ if is_last => {
                let mut counts = Counts::of(row.split(" in ").next().unwrap_or(row));
                (counts.flaky, counts.passed) =
                    (self.flaky, Some(counts.passed.unwrap_or(0).saturating_sub(self.flaky)));
                run.count(counts);
                run.is_over = true;
            }
            // A session without totals is followed by the next.
            Some(Section::Progress) if self.section != Section::Progress => run.is_over = true,
            Some(Section::Other) if run.encloses && !row.contains(char::is_lowercase) && !row.contains("PASSES") => {}
            Some(section) => {
                (self.section, run.encloses) = (section, false);
                run.stop_reading();
            }
            None if self.section == Section::Progress => self.progress(row, run),
            None if self.section == Section::Summary => self.summary(row, run),
            None => self.report(row, run),
        }
    }

    fn finish(&mut self, run: &mut Run) {
        let has_summary = run.records.iter().any(|record| !record.selector.is_empty());
        for (section, id, place) in std::mem::take(&mut self.progressed).into_iter().filter(|_| !has_summary) {
            run.place = place;
            self.name(section, "", &id, run);
        }
    }
}

impl Pytest {
    fn progress(&mut self, row: &str, run: &mut Run) {
        static VERBOSE: Pattern = Pattern::new(
            r"^(\S+\.py::.+?)(?: <- \S+)? (PASSED|FAILED|ERROR|RERUN|SKIPPED)\b|^\[gw\d+\](?: \[.{3,12}?\])? ([A-Z]+) (\S+\.py::.+)",
        );
        static MARKS: Pattern = Pattern::new(r"^(?:\S+\.py )?([.FEsxXR]+) *(?:\[.{3,12}\])?$");
        if let Some(seed) = row.strip_prefix("Using --randomly-seed=") {
            run.seed = Some(seed.into());
        } else if row.contains('R') && !row.contains("::") || self.is_rerunning {
            for mark in MARKS.captures(row).iter().flat_map(|[marks]| marks.chars()) {
                self.flaky += u64::from(self.is_rerunning && mark == '.');
                self.is_rerunning = mark == 'R';
            }
        }
        if run.lists_all()
            && !self.has_reruns
            && let Some((id, _)) = row.split_once(" PASSED").filter(|it| !it.0.contains(' ') && it.0.contains(".py::"))
        {
            return run.pass("", id, None, false);
        }
        let is_plain = !run.lists_all() && !self.has_reruns && row.contains("PASSED");
        let Some([id, word, worker_word, worker_id]) = captures_if(!is_plain && row.contains("::"), &VERBOSE, row)
        else {
            return;
        };
        let (id, word) = if id.is_empty() { (worker_id, worker_word) } else { (id, word) };
        match word {
            "FAILED" => self.progressed.push((Section::Failures, id.into(), run.place)),
            "ERROR" => self.progressed.push((Section::Errors, id.into(), run.place)),
            // A try that is repeated counts for nothing, unless the test then passes.
            "RERUN" => {
                run.fail_again("", id).outcome = Outcome::Superseded;
                run.stop_reading();
                self.has_reruns = true;
            }
            "PASSED" => run.pass("", id, None, run.find("", id).is_some()),
            _ => run.skip("", id),
        }
    }

    fn report(&mut self, row: &str, run: &mut Run) {
        static HEADING: Pattern = Pattern::new(r"^_+ (?:ERROR (collecting|at \w+ of) )?([^_ ].*?|_\w.*?) _+$");
        static ONE_LINE: Pattern = Pattern::new(r"^\S.*\.py:\d+: \S");
        let is_failure = matches!(self.section, Section::Errors | Section::Failures);
        if let Some([phase, title]) = captures_if(row.starts_with('_'), &HEADING, row) {
            run.encloses = false;
            if is_failure {
                run.fail("", title).stated = phase.into();
                self.unnamed.entry((self.section, title.into())).or_default().push_back(run.records.len() - 1);
            }
        } else if row.starts_with("--") && row.contains(" Captured ") {
            run.encloses = true;
        } else if row.starts_with("--") && (row.contains(" generated ") || row.contains(" coverage: ")) {
            run.encloses = false;
            run.stop_reading();
        } else if self.section == Section::Failures
            && self.unnamed.keys().all(|key| key.0 != Section::Failures || key.1.is_empty())
        {
            // With `--tb=line` a failure has no heading, and ends with its place.
            // An unexpected success has no place, and is printed twice.
            let is_success = row.starts_with("[XPASS(strict)]");
            let is_repeat = is_success && run.is_reading();
            if !run.is_reading() {
                run.fail("", "");
                self.unnamed.entry((self.section, String::new())).or_default().push_back(run.records.len() - 1);
            }
            let (at, index) = (run.records.len() - 1, run.row());
            run.records[at].add_output(index);
            if ONE_LINE.is_match(row) || is_repeat {
                run.encloses = false;
                run.stop_reading();
            }
        }
    }

    fn summary(&mut self, row: &str, run: &mut Run) {
        static LINE: Pattern =
            Pattern::new(r"^(FAILED|ERROR|PASSED|SUBFAIL(?:ED)?)(?: ?([(\[].*?[)\]]))? ([^\s:]+\.\w+(?:::.*| - .*|$))");
        match LINE.captures(row) {
            Some(["PASSED", _, id]) => run.pass("", id, None, false),
            Some([word, subtest, rest]) => {
                let (id, message) = split_message(rest);
                let section = if word == "ERROR" { Section::Errors } else { Section::Failures };
                self.name(section, subtest, id, run).stated = message.into();
            }
            None => {}
        }
    }

    /// Gives the test `id` the record that has its heading, or else a new one.
    fn name<'a>(&mut self, section: Section, subtest: &str, id: &str, run: &'a mut Run) -> &'a mut Record {
        let (file, inner) = id.split_once("::").unwrap_or((id, id));
        let (path, parameters) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
        let title = format!("{}{parameters} {subtest}", path.replace("::", "."));
        // A crashed worker's test is headed by its file, and a doctest by a mark.
        let titles = [title.trim_end().into(), format!("[doctest] {inner}"), file.into(), String::new()];
        let known = titles.into_iter().find_map(|title| self.unnamed.get_mut(&(section, title))?.pop_front());
        let at = known.unwrap_or_else(|| {
            run.fail("", id).mentions.clear();
            run.records.len() - 1
        });
        let record = run.mention(at);
        let phase = if std::mem::take(&mut record.stated) == "at teardown of" { "(teardown)" } else { subtest };
        (record.id.name, record.selector) = (format!("{id} {phase}").trim_end().into(), id.into());
        record
    }
}

/// Splits `id - message`, where the id's parameters may hold ` - ` and brackets too.
fn split_message(text: &str) -> (&str, &str) {
    static ERROR: Pattern = Pattern::new(r"^(?:[\w.]*(?:Error|Exception): |assert |Failed: )");
    let mut splits = text.match_indices(" - ").map(|(at, _)| (&text[..at], &text[at + 3..]));
    let closes_more = |message: &str| {
        message.split(" - ").next().is_some_and(|it| it.ends_with(']') && !it.contains('[') && !ERROR.is_match(it))
    };
    let has_parameters = |id: &str| id.split_once("::").is_some_and(|(_, name)| name.contains('['));
    splits.find(|(id, message)| !has_parameters(id) || id.ends_with(']') && !closes_more(message)).unwrap_or((text, ""))
}

/// The last exception that was raised. Where that is a bare assertion, what the test logged says more.
fn reason(rows: &[&str]) -> Option<Reason> {
    static BARE: Pattern = Pattern::new(r"^(?:AssertionError(?:: |$))?(?:assert (?:False|None|0))?$");
    static LOGGED: Pattern = Pattern::new(r"^(?:ERROR|CRITICAL) +\S+:\S+:\d+ (.+)");
    let own =
        &rows[..rows.iter().position(|row| row.starts_with("--") && row.contains(" Captured ")).unwrap_or(rows.len())];
    let is_error = |row: &&str| row.starts_with("E  ") || *row == "E";
    let Some(last) = own.iter().rposition(is_error) else { return reason_without_marks(own) };
    let first = own[..last].iter().rposition(|row| !is_error(row)).map_or(0, |before| before + 1);
    // A syntax error quotes its source first.
    let at = if own[first].contains("File \"") { last } else { first };
    let mut reason = Reason::new(at, &own[at][1..]);
    if reason.text.ends_with(':')
        && let Some(next) = own[at + 1..=last].iter().map(|row| row[1..].trim()).find(|row| !row.is_empty())
    {
        reason.text = format!("{} {next}", reason.text);
    }
    if let Some([logged]) =
        rows.iter().rev().find_map(|row| LOGGED.captures(row)).filter(|_| BARE.is_match(&reason.text))
    {
        reason.text = [&reason.text, AFTER_LOGGING, logged].concat();
    }
    Some(reason)
}

/// A doctest, a group of exceptions and Python's own traceback have no `E` before their error.
fn reason_without_marks(rows: &[&str]) -> Option<Reason> {
    static GROUP: Pattern = Pattern::new(r"^\s*\| (\w*ExceptionGroup: .*)");
    let after =
        |heading: &str| rows.iter().position(|row| *row == heading).and_then(|at| Some((at, rows.get(at + 1)?.trim())));
    if let Some(((at, expected), (_, got))) = after("Expected:").zip(after("Got:")) {
        return Some(Reason::new(at, &format!("Expected: {expected}; Got: {got}")));
    }
    let group = rows.iter().enumerate().find_map(|(at, row)| Some(Reason::new(at, GROUP.captures::<1>(row)?[0])));
    group.or_else(|| unittest::reason(rows))
}

/// pytest refuses a path with a bracket.
fn rerun(tests: &[&Record], seed: Option<&str>) -> Option<Command> {
    let command = Command::new("pytest").with("--randomly-seed", seed);
    let has_bracket = |id: &str| id.split("::").next().is_some_and(|file| file.contains('['));
    let loads_all = selectors(tests).all(|id| id.contains("::"));
    let command = if loads_all || tests.len() == 1 { command } else { command.then("--continue-on-collection-errors") };
    if selectors(tests).any(has_bracket) { None } else { command.naming(selectors(tests)) }
}
