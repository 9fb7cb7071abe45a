//! Finds in a failed test's output the error itself.

use super::run::Run;
use super::runners::ALL;
use crate::text::Pattern;

/// This joins a bare assertion and what its test logged.
pub(crate) const AFTER_LOGGING: &str = ", after logging: ";

pub(crate) struct Reason {
    /// The index of the row that says it.
    pub at: usize,
    pub text: String,
}

impl Reason {
    pub(super) fn new(at: usize, text: &str) -> Self {
        Self { at, text: text.trim().into() }
    }

    /// Goes on with the next of `rows` as long as it only announces them, or they say what was expected and what came.
    pub(super) fn completed(mut self, rows: &[&str]) -> Self {
        static COMPARES: Pattern =
            Pattern::new(r"^(?i:expected|received|actual|but was|got|left|right|locator)(?: [a-z]+){0,4} *: +\S");
        static ANNOUNCES: Pattern = Pattern::new(r":$|^(?:Failed|[\w.]*(?:Error|Exception))$");
        for row in rows[self.at + 1..].iter().map(|row| row.trim()).filter(|row| !row.is_empty()).take(3) {
            if ANNOUNCES.is_match(&self.text) && is_statement(row) {
                self.text = format!("{}: {row}", self.text.trim_end_matches(':'));
            } else if COMPARES.is_match(row) {
                self.text = format!("{}; {row}", self.text.trim_end_matches('.'));
            } else {
                break;
            }
        }
        // unittest prints a test's own message after the difference.
        let own = rows[self.at + 1..].iter().take(30).find_map(|row| row.strip_prefix(" : "));
        self.text.extend(own.map(|message| format!(": {message}")));
        self
    }
}

/// `rows` are the output of one test of `run`.
pub(crate) fn reason_in(rows: &[&str], run: &Run) -> Option<Reason> {
    let first = || rows.iter().position(|row| is_statement(row)).map(|at| Reason::new(at, rows[at]).completed(rows));
    let inner = || ALL.iter().filter(|runner| !runner.runs_others).find_map(|runner| (runner.reason)(rows));
    (run.runner.reason)(rows)
        .or_else(|| if run.runner.runs_others { inner().or_else(|| of_any_program(rows)) } else { first() })
}

/// The first of `rows` that speaks of an error, or else the last that says anything.
pub(super) fn of_any_program(rows: &[&str]) -> Option<Reason> {
    static ERROR: Pattern =
        Pattern::new(r"(?i)error\b|exception\b|assert|panic|fatal|\bfail|unable to|cannot|not found|timed? ?out");
    let statements = || rows.iter().enumerate().filter(|(_, row)| is_statement(row));
    let (at, row) = statements().find(|(_, row)| ERROR.is_match(row)).or(statements().next_back())?;
    Some(Reason::new(at, row).completed(rows))
}

/// Whether `text` may be a message of its own. A frame, quoted source, a heading or a worker's banner is not.
pub(super) fn is_statement(text: &str) -> bool {
    static NO_STATEMENT: Pattern = Pattern::new(concat!(
        r#"^\s*(?:at |❯ |# \S+:\d|File "|#\d+ |(?:> *)?\d+ ?(?:\||│|▕)|\S+\.\w+:\d+(?::\d+)?:?$|\[gw\d+\] |=== |--- |[-_=]{3}|───|⎯⎯⎯|\[[ =A-Z-]{10}\] "#,
        r"|(?:(?:Error )?Message|Stack Trace|Traceback.*|stdout|stderr)(?::| (?:─)+)$|note: run with|\{\x22Time\x22:|# \((?:in test file|from function) |\(pass\) |Test [Ss]uite '|(?:Failed|collection failure|FAIL|PASS|Testing started)$)"
    ));
    text.contains(char::is_alphanumeric) && !NO_STATEMENT.is_match(text)
}
