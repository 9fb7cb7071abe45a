//! What test runners say of a whole run: how many tests passed and failed, and how to run the failed ones again.
//!
//! The first pass shows each row's body to a [`Watcher`], whatever host or prefix it stood behind. Which tests failed,
//! and why, is left to the second pass.

mod counts;
mod rerun;
mod runners;

use std::sync::LazyLock;

pub(crate) use self::counts::Counts;
use self::runners::{RUNNERS, Runner};
use crate::limits;
use crate::model::{Build, FailedTest, RowIndex};
use crate::text::{Pattern, Scanner};

/// The cues of the lines that tell how to run a test again, and of those that give a seed.
const HINT_CUES: [&str; 12] = [
    "^rspec ./",
    "^bin/rails test ",
    "^rails test ",
    "^REPRODUCE WITH: ",
    "^error: test failed, to rerun",
    "^Randomized with seed ",
    "^Run options: ",
    "^Using --randomly-seed",
    "^Seed: ",
    "^-test.shuffle ",
    "^Random Seed: ",
    "^Running tests with seed",
];

#[derive(Default)]
pub(crate) struct Watcher {
    /// Each line of counts, with its row.
    runs: Vec<(RowIndex, &'static Runner, Counts)>,
    /// The total from a line that gives nothing else. unittest prints one two rows above its result.
    total: Option<u64>,
    /// The commands that a runner printed for its failed tests, each as its words.
    printed: Vec<Vec<String>>,
    seed: Option<String>,
    cued: Vec<u32>,
}

impl Watcher {
    pub fn row(&mut self, row: RowIndex, body: &str) {
        static CUES: LazyLock<Scanner> = LazyLock::new(|| {
            let of_runners = RUNNERS.iter().zip(0..).flat_map(|(it, at)| it.cues.iter().map(move |&cue| (cue, at)));
            Scanner::new(of_runners.chain(HINT_CUES.map(|cue| (cue, u32::MAX))))
        });
        CUES.scan_start(body, &mut self.cued);
        if self.cued.is_empty() || self.runs.len() + self.printed.len() >= limits::STEPS {
            return;
        }
        let body = body.trim();
        let mut cued = self.cued.iter().filter_map(|&at| RUNNERS.get(at as usize));
        match cued.find(|runner| runner.line.is_match(body)) {
            Some(runner) => self.add_run(row, runner, Counts::of(body)),
            None if self.cued.contains(&u32::MAX) => self.add_hint(body),
            None => {}
        }
    }

    /// The counts of all runs, less those of attempts that were given another try.
    pub fn counts(&self, build: &Build) -> Option<Counts> {
        let mut counted: Vec<(&str, Counts)> = Vec::new();
        for &(row, runner, counts) in &self.runs {
            let is_retried = build.lineage(build.step_at(row)).any(|step| build.steps[step].tolerated);
            // A failed run that is reported twice, or is repeated with the same result, counts once.
            let is_repeat = runner.repeats && counts.failed > 0 && counted.last() == Some(&(runner.name, counts));
            if !is_retried && !is_repeat {
                counted.push((runner.name, counts));
            }
        }
        counted.into_iter().map(|(_, counts)| counts).reduce(Counts::plus).filter(|all| *all != Counts::default())
    }

    /// A shell command that runs just the `failed` tests, each of which comes with its step.
    pub fn rerun(&self, build: &Build, failed: &[(&FailedTest, Option<usize>)]) -> Option<String> {
        let first = failed.first()?.0.output.index();
        let is_own = |run: &&(RowIndex, &Runner, Counts)| run.0 >= first && run.1.rerun.is_some();
        let own = self.runs.iter().filter(is_own).find(|run| run.2.failed > 0).or(self.runs.iter().find(is_own));
        rerun::line(own.and_then(|run| run.1.rerun), self, build, failed)
    }

    fn add_run(&mut self, row: RowIndex, runner: &'static Runner, mut counts: Counts) {
        if runner.only_totals {
            self.total = counts.total;
            return;
        }
        counts.total = counts.total.or(self.total.take());
        self.runs.push((row, runner, counts.completed()));
    }

    fn add_hint(&mut self, body: &str) {
        static SEED: Pattern = Pattern::new(r#"(?i)(?:seed[ :="]+|shuffle )(-?\d+)"#);
        static COMMAND: Pattern =
            Pattern::new(r"^(rspec \./\S+)|^((?:bin/)?rails test \S+:\d+)$|^REPRODUCE WITH: (.+)|to rerun pass `(.+)`");
        if let Some(groups) = COMMAND.captures::<4>(body) {
            self.printed.extend(shlex::split(&groups.concat()));
        } else if let Some([seed]) = SEED.captures(body) {
            self.seed = Some(seed.into());
        }
    }
}
