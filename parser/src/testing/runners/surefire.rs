//! Maven's Surefire and Failsafe. Each module is a run, which reports a failure once with its trace, and once in short.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    endings: &["<<< FAILURE!", "<<< ERROR!"],
    rerun,
    ..Runner::new::<Surefire>(
        "surefire",
        &[
            "^Tests run: ",
            "^[ERROR] Tests run",
            "^[INFO] Tests run",
            "^[WARNING] Tests run",
            "^[INFO] Results",
            "^Results :",
        ],
        |_| true,
    )
};

#[derive(Default)]
struct Surefire {
    class: String,
    /// What the tests in the list of results came to.
    listed_as: Option<Outcome>,
    /// The records that a result has named.
    named: HashSet<usize>,
    /// The records of each method, whatever their class, and how many records have been sorted into that.
    by_method: HashMap<String, Vec<usize>>,
    sorted: usize,
}

impl Reader for Surefire {
    fn row(&mut self, row: &str, run: &mut Run) {
        static LEVEL: Pattern = Pattern::new(r"^\s*\[(?:ERROR|INFO|WARNING|WARN)\] ?(.*)");
        static TOTALS: Pattern = Pattern::new(
            r"^Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?(, Time elapsed.*?(?: in (\S+))?)?$",
        );
        static HEADING: Pattern =
            Pattern::new(r"^(.+?) +(?:-- )?Time elapsed: ([\d.,]+) s\w* +<<< (?:FAILURE|ERROR)!$");
        static OLD_NAME: Pattern = Pattern::new(r"^(.+)\(((?:\w+\.)+[A-Z][\w$]*)\)$");
        let logged = captures_if(row.trim_start().starts_with('['), &LEVEL, row);
        let row = logged.map_or(row, |[rest]| rest);
        let text = row.trim_start();
        if let Some([of_class, class]) = captures_if(text.starts_with("Tests run: "), &TOTALS, text) {
            self.class = class.into();
            run.stop_reading();
            if of_class.is_empty() {
                run.end_with(text);
            }
        } else if let Some([name, took]) = captures_if(text.ends_with('!'), &HEADING, text) {
            let name = match OLD_NAME.captures(name) {
                Some([method, class]) if !method.contains('.') => format!("{class}.{method}"),
                _ if self.class.is_empty()
                    || name.starts_with(&self.class)
                    || name.split('(').next().is_some_and(|it| it.contains('.')) =>
                {
                    name.into()
                }
                _ => format!("{}.{name}", self.class),
            };
            run.fail("", &name).duration_ms = time::duration(took);
        } else if let Some((heading, first)) = text.split_once(':').filter(|(it, _)| {
            matches!(*it, "Failures" | "Errors" | "Failed tests" | "Tests in error" | "Flakes" | "Flaked tests")
        }) {
            self.listed_as = Some(if heading.starts_with("Flake") { Outcome::Flaky } else { Outcome::Failed });
            self.result(first.trim(), run);
        } else if self.listed_as.is_some() {
            self.result(text, run);
        } else if logged.is_some() && (text.starts_with("Running ") || text.starts_with("Results"))
            || text.starts_with("Results :")
        {
            run.stop_reading();
        }
    }
}

impl Surefire {
    /// A result names the test without its package, then its helpers and lines, and then the message.
    fn result(&mut self, text: &str, run: &mut Run) {
        static RESULT: Pattern = Pattern::new(
            r"^((?:[a-z]\w*\.)*[A-Z][\w$]*)(?:>[\w$]+)?(?:\.([\w$]+))?(?:[(\[][^ ]*|:\d\S*|->\S*)?(?: +(?:» )?(.*))?$|^(\w+)\S*\(([\w.$]+)\)(?:: (.*))?",
        );
        let (Some(outcome), Some([class, method, message, old_method, old_class, old_message])) =
            (self.listed_as, RESULT.captures(text))
        else {
            return;
        };
        let (class, method) = if class.is_empty() { (old_class, old_method) } else { (class, method) };
        for (at, record) in run.records.iter().enumerate().skip(self.sorted) {
            let name = without_parameters(&record.id.name);
            self.by_method.entry(name.rsplit_once('.').map_or("", |it| it.1).into()).or_default().push(at);
        }
        self.sorted = run.records.len();
        // A class that failed as a whole looks like a method of its package.
        let key = if method.is_empty() { class.rsplit('.').next().unwrap_or(class) } else { method };
        let is_it = |&at: &usize| {
            let name = without_parameters(&run.records[at].id.name);
            let own_class = if method.is_empty() { name } else { name.rsplit_once('.').map_or(name, |it| it.0) };
            own_class == class || own_class.strip_suffix(class).is_some_and(|rest| rest.ends_with(['.', '$']))
        };
        let keys = [key].into_iter().chain(method.is_empty().then_some(""));
        let candidates = keys.filter_map(|key| self.by_method.get(key)).flatten().copied();
        let has_reports =
            run.records.len() > self.named.len() || run.records.first().is_some_and(|it| !it.output.is_empty());
        let unnamed = candidates.clone().filter(|at| !self.named.contains(at)).find(is_it);
        match unnamed.or_else(|| candidates.clone().rfind(is_it)) {
            Some(_) if outcome == Outcome::Flaky => {
                let own: Vec<usize> = candidates.filter(is_it).collect();
                own.iter().for_each(|&at| run.records[at].outcome = Outcome::Superseded);
                run.mention(own[0]).outcome = outcome;
            }
            Some(at) if has_reports => {
                run.mention(at).stated = [message, old_message].concat();
                self.named.insert(at);
            }
            _ if has_reports || method.is_empty() && !text.contains('»') => {}
            _ => {
                self.named.insert(run.records.len());
                let record = run.fail("", format!("{class}.{method}").trim_end_matches('.'));
                (record.outcome, record.stated) = (outcome, [message, old_message].concat());
            }
        }
        run.stop_reading();
    }
}

/// Most modules have none of the tests, which must not stop the build.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let selector = |name: &str| {
        let name = without_parameters(name);
        match name.rsplit_once('.') {
            Some((class, method)) if method.starts_with(char::is_lowercase) => format!("{class}#{method}"),
            _ => name.into(),
        }
    };
    let command = Command::new("mvn test -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false");
    Some(command.with("-Dtest", Some(distinct(names(tests).map(selector)).join(","))))
}

fn without_parameters(name: &str) -> &str {
    name.split(['(', '[', ' ', '{']).next().unwrap_or_default()
}
