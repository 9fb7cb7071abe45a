//! How the checks of a pull request, a run or a job stand.

use whyred_parser::internal::{Log, words};
use whyred_parser::{Novelty, Status};

#[derive(Default)]
pub struct Checks {
    /// The logs of the failed jobs, by their causes. Those with a new cause come first.
    pub causes: Vec<Vec<Log>>,
    /// The name of each job or workflow that has neither passed nor been explained.
    pub others: Vec<(State, String)>,
    /// The logs of failed jobs that show no failure. They may still name a secret.
    pub unexplained: Vec<Log>,
    pub passed: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Expired,
    NotGiven,
    Unexplained,
    Running,
    Stopped,
}

impl State {
    fn is_failure(self) -> bool {
        !matches!(self, Self::Running | Self::Stopped)
    }

    fn words(self) -> &'static str {
        match self {
            Self::Expired => "failed, and its log has expired",
            Self::NotGiven => "failed, and GitHub did not give its log; try again",
            Self::Unexplained => "failed, but no log says why",
            Self::Running => "still running",
            Self::Stopped => "canceled or not started",
        }
    }
}

impl Checks {
    /// Takes the log of a failed job. Jobs stand together if they have all the same causes, and those are equally new.
    pub fn add(&mut self, log: Log) {
        let causes = |log: &Log| {
            log.build.distinct_causes().iter().map(|it| (it.fingerprint.clone(), it.novelty)).collect::<Vec<_>>()
        };
        match self.causes.iter_mut().find(|known| causes(&known[0]) == causes(&log)) {
            _ if log.build.verdict.status == Status::Success => {
                self.others.push((State::Unexplained, log.build.source.name.clone()));
                self.unexplained.push(log);
            }
            Some(known) => known.push(log),
            None => self.causes.push(vec![log]),
        }
    }

    pub fn sort(&mut self) {
        self.causes.sort_by_key(|logs| novelty_of(&logs[0]).unwrap_or(Novelty::New));
        self.others.sort_by_key(|(state, _)| *state);
    }

    pub fn failed(&self) -> usize {
        self.causes.iter().flatten().count() + self.others.iter().filter(|(state, _)| state.is_failure()).count()
    }

    /// It has only numbers, and no text from outside.
    pub fn summary(&self) -> String {
        let in_state = |state: State| (self.others.iter().filter(|it| it.0 == state).count(), state.words());
        let new = self.causes.iter().flatten().filter(|log| novelty_of(log) == Some(Novelty::New)).count();
        let counts = [
            (new, "of them with a new failure"),
            in_state(State::Running),
            in_state(State::Stopped),
            (self.passed, "passed"),
        ];
        let rest: String =
            counts.iter().filter(|it| it.0 > 0).map(|(count, words)| format!(", {count} {words}")).collect();
        match self.failed() {
            0 if !self.others.is_empty() => format!("No job has failed so far{rest}"),
            0 if self.passed == 0 => "No job has run yet".into(),
            0 => format!("Every workflow has finished and passed, with {}", words::count(self.passed as u64, "job")),
            failed => format!("{} failed{rest}", words::count(failed as u64, "job")),
        }
    }

    /// A line for each of the others.
    pub fn other_jobs(&self) -> impl Iterator<Item = String> {
        self.others.iter().map(|(state, name)| format!("{name}: {}", state.words()))
    }
}

pub fn names_of(logs: &[Log]) -> String {
    logs.iter().map(|log| log.build.source.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn novelty_of(log: &Log) -> Option<Novelty> {
    log.build.findings.first()?.novelty
}
