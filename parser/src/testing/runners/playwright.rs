//! Playwright. Flaky tests get a numbered report too, so the lists at the end decide.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<Playwright>("playwright", &["^0) ", "^0 failed", "^0 flaky", "^0 passed", "^0 skipped"], |row| {
        TEST.is_match(row) || TOTAL.is_match(row)
    })
};

static TEST: Pattern = Pattern::new(r"^(\d+\) )?(?:(\[.+?\]) \S+ )?(\S+?):(\d+):\d+ \S+ (.+?)(?: |─)*$");
static TOTAL: Pattern = Pattern::new(r"^\d+ (failed|flaky|skipped|interrupted|did not run|passed \([\d.]+ ?\w+\))$");

#[derive(Default)]
struct Playwright {
    /// What the tests in the list that is being read came to.
    listed_as: Option<Outcome>,
    has_list: bool,
}

impl Reader for Playwright {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        if let Some([word]) = captures_if(starts_with_digit(row), &TOTAL, row) {
            run.count(Counts::of(row));
            self.listed_as = [("failed", Outcome::Failed), ("flaky", Outcome::Flaky)]
                .into_iter()
                .find(|it| it.0 == word)
                .map(|it| it.1);
            run.is_over = word.starts_with("passed");
        } else if let Some([number, project, file, line, title]) =
            captures_if(row.contains(':') && (self.listed_as.is_some() || starts_with_digit(row)), &TEST, row)
        {
            let (scope, selector) =
                (format!("{project} {file}").trim().to_string(), format!("{}:{line}", literal(file)));
            if !number.is_empty() {
                run.fail(&scope, title).selector = selector;
            } else if let Some(outcome) = self.listed_as {
                if !std::mem::replace(&mut self.has_list, true) {
                    run.records.iter_mut().for_each(|record| record.outcome = Outcome::Superseded);
                }
                // A report's heading may go on with the step that failed.
                let is_it = |it: &Record| {
                    let is_named =
                        it.id.name.strip_prefix(title).is_some_and(|rest| rest.is_empty() || rest.starts_with(" › "));
                    it.outcome == Outcome::Superseded && it.id.scope == scope && it.selector == selector && is_named
                };
                let record = if let Some(at) = run.records.iter().position(is_it) {
                    run.mention(at)
                } else {
                    run.fail(&scope, title)
                };
                (record.outcome, record.id.name, record.selector) = (outcome, title.into(), selector);
                run.stop_reading();
            }
        } else {
            run.is_over = run.has_totals() && !row.is_empty();
        }
    }
}

fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let projects = distinct(scopes(tests).filter_map(|scope| Some(scope.strip_prefix('[')?.split_once("] ")?.0)));
    let command = Command::new("npx playwright test").naming(selectors(tests))?;
    Some(projects.into_iter().fold(command, |command, project| command.with("--project", Some(project))))
}
