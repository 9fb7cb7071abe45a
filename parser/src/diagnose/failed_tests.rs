//! Which tests failed for good, and for which reasons.

use foldhash::HashMap;

use crate::diagnose::blocks::Block;
use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::setting::Setting;
use crate::diagnose::rules::Strength;
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::wording::fingerprint;
use crate::diagnose::wording::headline::Headline;
use crate::diagnose::wording::location::Location;
use crate::limits;
use crate::model::{Build, FailedTest, NoticeKind, Step, StepKind, TestGroup, Tests, words};
use crate::testing;
use crate::text::Pattern;

/// Gathers the failed tests as the blocks pass by.
#[derive(Default)]
pub(super) struct FailedTests {
    failures: Vec<Failure>,
    by_identity: HashMap<Identity, usize>,
    /// The names of the tests that, according to some block, passed their retry.
    flaky: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Step(usize),
    Name(String),
}

struct Failure {
    test: FailedTest,
    step: Option<usize>,
    /// Why the test failed. This is empty if the block does not say.
    reason: String,
    /// The text of the block's most informative row.
    text: String,
    location: Option<Location>,
    strength: Strength,
}

impl FailedTests {
    /// Records the failed tests that `block` reports. `whole` is the evidence that was made from the whole block.
    pub fn take(&mut self, block: &Block, whole: &Evidence, build: &Build) {
        self.flaky.extend(whole.flaky_tests().map(String::from));
        let is_in_test = whole.setting.step.is_some_and(|step| is_failed_test(&build.steps[step]));
        let tells_of_test = whole.rule.kind.class == Class::Test && whole.strength() >= Strength::Strong;
        if whole.strength() < Strength::Likely
            || !(is_in_test || tells_of_test)
            || whole.is_aside()
            || whole.setting.is_harmless()
        {
            return;
        }
        let items = numbered_items(block);
        if items.len() < 2 || is_in_test {
            return self.add(whole, build);
        }
        for item in items {
            self.add(&Evidence::of(&item, |row| Setting::of(build, build.step_at(row))), build);
        }
    }

    /// Gives `build` its tests. Returns for each group the text that its fingerprint is made from.
    pub fn finish(mut self, build: &mut Build, said: &testing::Watcher) -> Vec<String> {
        self.add_steps_without_a_report(build);
        let count_before = self.failures.len();
        self.failures
            .retain(|it| !self.flaky.iter().any(|name| it.test.name.contains(name) || name.contains(&it.test.name)));
        // A runner may name a test both by itself and within the step of its file or its parent.
        self.failures.retain(|it| it.step.is_none_or(|step| !build.steps[step].contains_failure));
        self.failures.sort_by_key(|it| it.test.output);
        if count_before >= limits::FAILED_TESTS {
            let text =
                format!("Only the first {} failed tests are listed.", words::number(limits::FAILED_TESTS as u64));
            build.add_notice(NoticeKind::Limit, text);
        }
        let (counts, named) = (said.counts(build), self.failures.len() as u64);
        let retried = build.steps.iter().filter(|step| step.kind == StepKind::Test && step.tolerated).count() as u64;
        if counts.is_none() && named + retried == 0 {
            return Vec::new();
        }
        let failed: Vec<_> = self.failures.iter().map(|it| (&it.test, it.step)).collect();
        let rerun = said.rerun(build, &failed);
        let (keys, groups) = group(self.failures, build).into_iter().unzip();
        build.tests = Some(Tests {
            passed: counts.and_then(|counts| counts.passed),
            failed: counts.map(|counts| counts.failed).filter(|&failed| failed > 0).unwrap_or(named),
            skipped: counts.map(|counts| counts.skipped),
            flaky: retried.max(counts.map_or(0, |counts| counts.flaky)),
            rerun,
            groups,
        });
        keys
    }

    fn add(&mut self, evidence: &Evidence, build: &Build) {
        if self.failures.len() >= limits::FAILED_TESTS {
            return;
        }
        let step = evidence.setting.step.filter(|&step| is_failed_test(&build.steps[step]));
        let Headline { message, test, place } = Headline::of(evidence, None);
        let Some(name) = step.map(|step| build.steps[step].name.clone()).or(test) else { return };
        let failure = Failure {
            test: FailedTest { name: name.clone(), output: evidence.anchor().place },
            step,
            reason: words::shorten(&message, 200),
            text: evidence.anchor().text.clone(),
            location: Location::of(evidence, place.as_deref()),
            strength: evidence.strength(),
        };
        let at =
            *self.by_identity.entry(step.map_or(Identity::Name(name), Identity::Step)).or_insert(self.failures.len());
        match self.failures.get_mut(at) {
            Some(known) if failure.says_more_than(known) => *known = failure,
            Some(_) => {}
            None => self.failures.push(failure),
        }
    }

    fn add_steps_without_a_report(&mut self, build: &Build) {
        for (at, step) in build.steps.iter().enumerate().filter(|(_, step)| is_failed_test(step)) {
            let counts = !Setting::of(build, Some(at)).is_harmless() && self.failures.len() < limits::FAILED_TESTS;
            if counts && !self.by_identity.contains_key(&Identity::Step(at)) {
                let test = FailedTest { name: step.name.clone(), output: step.first };
                self.failures.push(Failure {
                    test,
                    step: Some(at),
                    reason: String::new(),
                    text: String::new(),
                    location: None,
                    strength: Strength::Weak,
                });
            }
        }
    }
}

impl Failure {
    fn says_more_than(&self, other: &Self) -> bool {
        (!self.reason.is_empty(), self.strength) > (!other.reason.is_empty(), other.strength)
    }

    /// Gives a key that tests share if they failed for the same reason. If the reason is too generic to tell, they must
    /// also have failed at the same place, or be one test with different arguments.
    fn key(&self) -> String {
        let shape = fingerprint::shape(&self.reason);
        let family = self.test.name.split(['[', '(']).next().unwrap_or_default();
        match &self.location {
            _ if self.reason.is_empty() || !fingerprint::is_bare(&self.reason) => shape,
            Some(location) => format!("{shape}\n{location}"),
            None => format!("{shape}\n{family}"),
        }
    }
}

fn is_failed_test(step: &Step) -> bool {
    step.kind == StepKind::Test && step.is_fatal()
}

/// Splits a block into its numbered items. RSpec, Mocha and PHPUnit list all failures that way, under one heading.
fn numbered_items<'a>(block: &Block<'a>) -> Vec<Block<'a>> {
    static NUMBER: Pattern = Pattern::new(r"^ {0,2}\d+\) \S");
    let items =
        block.rows.chunk_by(|_, next| !NUMBER.is_match(&next.body)).filter(|rows| NUMBER.is_match(&rows[0].body));
    items.map(|rows| Block { rule: block.rule, rows: rows.to_vec(), head: 0, best: None }).collect()
}

/// Groups the failures by reason, the largest group first. Each comes with the text that its fingerprint is made from.
fn group(failures: Vec<Failure>, build: &Build) -> Vec<(String, TestGroup)> {
    let (mut groups, mut by_key) = (Vec::<(String, TestGroup)>::new(), HashMap::default());
    for failure in failures {
        let place = failure.location.as_ref().map(|location| location.within(build.checkout.as_deref()).to_string());
        let at = *by_key.entry(failure.key()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((
                String::new(),
                TestGroup {
                    summary: failure.reason.clone(),
                    text: failure.text.clone(),
                    place: place.clone(),
                    ..TestGroup::default()
                },
            ));
        }
        let (essence, group) = &mut groups[at];
        let own = fingerprint::essence(&failure.reason, &failure.test.name);
        if essence.is_empty() || own < *essence {
            *essence = own;
        }
        group.place = group.place.take().filter(|known| Some(known) == place.as_ref());
        let output = failure.test.output;
        let finding = build.findings.iter().position(|it| it.anchor == output);
        group.finding = group.finding.into_iter().chain(finding).min();
        group.count += 1;
        group.tests.push(failure.test);
    }
    groups.sort_by_key(|(_, group)| (group.summary.is_empty(), std::cmp::Reverse(group.count)));
    groups
}
