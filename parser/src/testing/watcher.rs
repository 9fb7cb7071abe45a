//! Gives each row to the runs that it may belong to.

use std::sync::LazyLock;

use super::record::{Outcome, Record};
use super::run::Run;
use super::runners::{ALL, OF_STEPS, Reader};
use crate::limits;
use crate::model::{Build, Place, RowIndex, Step, StepKind};
use crate::text::Scanner;

#[derive(Default)]
pub(crate) struct Watcher {
    lists_all: bool,
    open: Vec<(Run, Box<dyn Reader>)>,
    ended: Vec<Run>,
    cued: Vec<u32>,
}

impl Watcher {
    /// With `lists_all`, tests that simply passed get records too.
    pub fn new(lists_all: bool) -> Self {
        Self { lists_all, ..Self::default() }
    }

    /// Takes the body of the row at `place`, which the program `source` printed.
    pub fn row(&mut self, place: Place, source: u8, body: &str) {
        static CUES: LazyLock<Scanner> = LazyLock::new(|| {
            Scanner::new(ALL.iter().zip(0..).flat_map(|(it, at)| it.cues.iter().map(move |&cue| (cue, at))))
        });
        let body = body.trim_ascii_end();
        let enclosing = self.open.iter().position(|(run, _)| run.encloses && run.source == source);
        if enclosing.is_none() {
            CUES.scan_start(body, &mut self.cued);
            if body.ends_with(['D', '!', '.', '*']) {
                let has_ending = |at: &u32| ALL[*at as usize].endings.iter().any(|ending| body.ends_with(ending));
                self.cued.extend((0..ALL.len() as u32).filter(has_ending));
            }
            for runner in self.cued.iter().map(|&at| ALL[at as usize]) {
                if !self.open.iter().any(|(run, _)| run.runner.name == runner.name && run.source == source)
                    && (runner.starts)(body.trim_ascii_start())
                {
                    self.open.push((Run::new(runner, source, place.index(), self.lists_all), (runner.reader)()));
                }
            }
        }
        let mut has_ended = false;
        for (at, (run, reader)) in self.open.iter_mut().enumerate() {
            if run.source == source && enclosing.is_none_or(|only| only == at) {
                run.place = place;
                reader.row(body, run);
                run.take_row();
                has_ended |= run.is_over;
            }
        }
        if has_ended {
            self.end(|run| run.is_over);
        }
    }

    /// The command that was printing has ended, and so have its runs.
    pub fn end_command(&mut self) {
        self.end(|_| true);
    }

    /// The runs that count for `build`, in order.
    pub fn finish(mut self, build: &Build) -> Vec<Run> {
        self.end_command();
        self.ended.sort_by_key(|run| run.place);
        let mut runs = Vec::<Run>::new();
        let job_of =
            |run: &Run| build.lineage(build.step_at(run.last_place().index())).last().filter(|_| build.has_jobs);
        for mut run in self.ended {
            let forgiven =
                |place: Place| build.lineage(build.step_at(place.index())).find(|&at| build.steps[at].tolerated);
            // A command that was given another try, or was allowed to fail, has no say.
            let last = run.last_place();
            let first = run.records.iter().find(|it| it.has_failed()).and_then(|it| it.mentions.first());
            let telling = if run.has_totals() { last } else { first.copied().unwrap_or(last) };
            if forgiven(telling).is_some_and(|at| build.steps[at].kind != StepKind::Test) {
                continue;
            }
            run.fit_to_totals();
            give_late_output(&mut run, &mut runs);
            // A failed run that is printed twice, or is repeated with the same result, counts once.
            if !runs
                .iter()
                .rfind(|earlier| earlier.runner.name == run.runner.name)
                .is_some_and(|earlier| job_of(earlier) == job_of(&run) && repeats(&run, earlier))
            {
                runs.push(run);
            }
        }
        if runs.iter().all(|run| run.counts().failed + run.counts().flaky == 0) {
            runs.extend(of_steps(build));
        }
        runs
    }

    fn end(&mut self, is_over: fn(&Run) -> bool) {
        for (mut run, mut reader) in self.open.extract_if(.., |(run, _)| is_over(run)) {
            reader.finish(&mut run);
            if (run.has_totals() || !run.records.is_empty()) && self.ended.len() < limits::STEPS {
                run.shrink();
                self.ended.push(run);
            }
        }
    }
}

/// Output may stand after the run whose tests printed it has ended, without a result of its own.
fn give_late_output(late: &mut Run, earlier: &mut [Run]) {
    let Some(run) = earlier.iter_mut().rfind(|it| it.runner.name == late.runner.name).filter(|_| !late.has_totals())
    else {
        return;
    };
    for output in
        late.records.extract_if(.., |it| it.outcome == Outcome::Superseded && run.runs_programs()).collect::<Vec<_>>()
    {
        if let Some(record) = run.records.iter_mut().find(|it| it.id == output.id) {
            record.absorb(output);
        }
    }
}

fn repeats(run: &Run, earlier: &Run) -> bool {
    let names = |run: &Run| run.failed().map(|(it, _)| it.id.clone()).collect::<std::collections::BTreeSet<_>>();
    let is_alike = run.totals == earlier.totals && run.counts().failed > 0;
    is_alike && (names(run) == names(earlier) || names(run).is_empty())
}

/// Some hosts tell of tests themselves, whatever their runner is, and their readers have made those steps.
fn of_steps(build: &Build) -> Option<Run> {
    let mut run = Run::new(&OF_STEPS, 0, RowIndex(0), false);
    let is_forgiven = |step: &Step| build.lineage(step.parent).any(|at| build.steps[at].tolerated);
    let is_failed_test =
        |step: &&Step| step.kind == StepKind::Test && step.status.is_failure() && !step.contains_failure;
    for step in build.steps.iter().filter(is_failed_test).filter(|step| !is_forgiven(step)) {
        run.place = step.first;
        let record: &mut Record = run.fail("", &step.name);
        record.output.push(step.first.index()..step.last.index() + 1);
        (record.outcome, record.duration_ms) =
            (if step.tolerated { Outcome::Flaky } else { Outcome::Failed }, step.duration_ms);
    }
    (!run.records.is_empty()).then_some(run)
}
