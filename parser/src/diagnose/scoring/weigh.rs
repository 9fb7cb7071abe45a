//! Gives each piece of evidence its features: of its message, of its step, and of its place among the others.

use foldhash::{HashMap, HashSet};

use super::features::{Feature, Score};
use super::guess::{self, Surroundings};
use crate::diagnose::blocks::chain;
use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::setting::Setting;
use crate::diagnose::rules::kinds::{self, Class, Kind};
use crate::diagnose::rules::{Origin, Strength};
use crate::model::{Blame, Build, RowIndex, Status, Step, StepKind, words};
use crate::text::Pattern;
use crate::text::prefixes::lead::Level;

pub(crate) struct Weighed {
    pub evidence: Evidence,
    /// The setting that the evidence is scored in. An earlier attempt takes that of the last one, if that failed too.
    pub setting: Setting,
    pub score: Score,
}

/// What is known of the whole build, and of all the evidence together.
#[derive(Default)]
struct Survey {
    /// The first top-level step that failed for good.
    first_fatal: Option<usize>,
    /// The row of each command's last output.
    ends: HashMap<Option<usize>, RowIndex>,
    last_end: Option<RowIndex>,
    /// The row of the last summary, for each command and kind of finding.
    summaries: HashMap<(Option<usize>, &'static str), RowIndex>,
    /// The last row at which a step that failed for good lacks a file.
    lacks_file: Option<RowIndex>,
    /// The settings of the evidence in steps that failed for good, by the evidence's key and by its top-level step.
    finals_by_key: HashMap<u64, Setting>,
    finals_by_top: HashMap<Option<usize>, Setting>,
}

/// Weighs `evidence`, which is in the order of the log.
pub(crate) fn weigh(build: &Build, evidence: Vec<Evidence>) -> Vec<Weighed> {
    let (acquittals, mut evidence): (Vec<_>, Vec<_>) = evidence.into_iter().partition(|it| it.rule.acquits());
    let survey = Survey::of(build, &evidence);
    evidence.retain(|it| it.rule.origin != Origin::Position || survey.is_last_output(build, it));
    let surroundings = survey.surroundings(build, &evidence);
    let (mut weighed, mut seen) = (Vec::new(), HashSet::default());
    for (evidence, around) in evidence.into_iter().zip(surroundings) {
        let mut score = Score::default();
        let setting = setting_among_attempts(build, &evidence, &survey, &mut score);
        add_message(&evidence, &mut score);
        add_acquittal(&evidence, &acquittals, &mut score);
        add_setting(build, &evidence, setting, &survey, &mut score);
        let is_excused =
            [Feature::Aside, Feature::Survived, Feature::PassedRetry, Feature::AlsoInPassingRun, Feature::Debugging];
        let counts = !is_excused.iter().any(|&it| score.has(it)) && setting.passed.or(setting.tolerated).is_none();
        let is_first = counts && seen.insert((setting.command, evidence.strength()));
        if evidence.strength() >= Strength::Strong {
            add_position(build, &evidence, setting, &survey, is_first, &mut score);
        } else if evidence.strength() != Strength::Summary {
            guess::add(&evidence, around, &mut score);
        }
        weighed.push(Weighed { evidence, setting, score });
    }
    weighed
}

/// The score that each piece of `evidence` has by itself, before the rest of the log is known.
pub(crate) fn alone(build: &Build, evidence: &[Evidence]) -> Vec<f32> {
    let survey = Survey::of(build, &[]);
    let score = |evidence: &Evidence| {
        let mut score = Score::default();
        add_message(evidence, &mut score);
        add_setting(build, evidence, evidence.setting, &survey, &mut score);
        if evidence.strength() < Strength::Strong && evidence.strength() != Strength::Summary {
            guess::add(evidence, Surroundings::default(), &mut score);
        }
        score.total
    };
    evidence.iter().map(score).collect()
}

impl Survey {
    fn of(build: &Build, evidence: &[Evidence]) -> Self {
        let first =
            |has_failed: fn(&Step) -> bool| build.steps.iter().position(|it| it.parent.is_none() && has_failed(it));
        // When one job fails, its host may cancel the others.
        let first_fatal = first(Step::is_fatal).filter(|_| build.has_jobs).or(first(Step::ended_badly));
        let mut survey = Self { first_fatal, ..Self::default() };
        for it in evidence {
            let (setting, kind) = (it.setting, it.rule.kind);
            if it.strength() == Strength::Tail {
                survey.ends.insert(setting.command, it.row());
                survey.last_end = Some(it.row());
            } else if it.strength() == Strength::Summary {
                survey.summaries.insert((setting.command, kind.name), it.latest);
            } else if setting.counts() && it.strength() >= Strength::Likely {
                survey.finals_by_key.insert(it.key, setting);
                survey.finals_by_top.insert(setting.top, setting);
            }
            if setting.fatal.is_some() && setting.tolerated.is_none() && kind.class == Class::MissingFile {
                survey.lacks_file = Some(it.row());
            }
        }
        survey
    }

    /// Whether `tail` stays a candidate. A command's last output does only if that command failed. If no step failed,
    /// the output must be outside the steps that passed, or be the last of all.
    fn is_last_output(&self, build: &Build, tail: &Evidence) -> bool {
        match self.first_fatal.map(|step| &build.steps[step]) {
            Some(step) if step.first == step.last && tail.setting.step.is_none() => {
                self.is_before_giving_up(build, tail)
            }
            Some(_) => tail.setting.fatal.is_some(),
            None => {
                tail.setting.passed.is_none() || tail.strength() == Strength::Tail && self.last_end == Some(tail.row())
            }
        }
    }

    /// A tool such as make shows itself only as it gives up, so what it ran stands before its step of one row.
    fn is_before_giving_up(&self, build: &Build, evidence: &Evidence) -> bool {
        let failed = self.first_fatal.map(|step| &build.steps[step]);
        failed.is_some_and(|step| step.first == step.last && evidence.row() < step.first.index())
    }

    fn end_of(&self, build: &Build, command: Option<usize>) -> RowIndex {
        let last_row = command.map_or(RowIndex(build.source.rows), |step| build.steps[step].last.index());
        self.ends.get(&command).copied().unwrap_or(last_row)
    }

    /// Where each piece of `evidence` stands among the others of its command.
    fn surroundings(&self, build: &Build, evidence: &[Evidence]) -> Vec<Surroundings> {
        let mut order: Vec<usize> = (0..evidence.len()).collect();
        order.sort_by_key(|&at| evidence[at].setting.command);
        let mut all = vec![Surroundings::default(); evidence.len()];
        for of_command in order.chunk_by(|&a, &b| evidence[a].setting.command == evidence[b].setting.command) {
            let blocks: Vec<&Evidence> = of_command.iter().map(|&at| &evidence[at]).collect();
            for (&at, around) in
                of_command.iter().zip(guess::surroundings(&blocks, self.end_of(build, blocks[0].setting.command)))
            {
                all[at] = around;
            }
        }
        all
    }
}

/// Gives the setting in which to score `evidence`. If the last attempt of a retried step failed too, the earlier ones
/// were not forgiven after all, and one that failed in the same way holds the first report of the failure.
fn setting_among_attempts(build: &Build, evidence: &Evidence, survey: &Survey, score: &mut Score) -> Setting {
    let own = evidence.setting;
    let Some(attempt) = own.tolerated.filter(|&step| build.steps[step].kind == StepKind::Attempt) else { return own };
    let is_later_attempt = |last: &&Setting| {
        let is_sibling = |at: usize| {
            build.steps[at].kind == StepKind::Attempt && build.steps[at].parent == build.steps[attempt].parent
        };
        own.passed.is_none() && build.lineage(last.step).any(is_sibling)
    };
    let is_in_same_step = |last: &&Setting| last.top == own.top && own.top != Some(attempt);
    if let Some(last) = survey.finals_by_key.get(&evidence.key).filter(is_in_same_step) {
        score.add(Feature::LastAttemptAlike);
        Setting { step: own.step, ..*last }
    } else if let Some(last) = survey.finals_by_top.get(&own.top).filter(is_later_attempt) {
        score.add(Feature::LastAttemptUnlike);
        Setting { step: own.step, command: Some(attempt), ..*last }
    } else {
        own
    }
}

fn add_message(evidence: &Evidence, score: &mut Score) {
    static DEBUG_TAG: Pattern =
        Pattern::new(r"^.{0,60}?(\[ ?(debug|DEBUG|TRACE) ?\]|level=(debug|trace)\b)|^(DEBUG|TRACE)\b");
    static TRACE: Pattern = Pattern::new(r"^\+{1,3} [a-z./]");
    let rule = evidence.rule;
    let is_sure = rule.strength >= Strength::Strong;
    let is_debugging = evidence.note.level == Some(Level::Debug) || DEBUG_TAG.is_match(&evidence.matched.text);
    // A compiler's message can be very short, so it must name the work that failed.
    let may_relay = || match rule.kind.class {
        Class::Thrown | Class::Command => true,
        Class::Test => false,
        _ => chain::names_work(&evidence.anchor().text),
    };
    let features = [
        (Feature::UsersRule, rule.strength == Strength::User),
        (Feature::Exhaustion, rule.strength == Strength::Root),
        (Feature::ToolReport, rule.strength == Strength::Strong),
        (Feature::OnlySumsUp, rule.strength == Strength::Summary),
        (Feature::OnlyExitCode, rule.strength == Strength::Summary && rule.kind.class == Class::Command),
        (Feature::OnlyRelays, is_sure && evidence.only_wraps && may_relay()),
        (
            Feature::SumRelays,
            rule.strength == Strength::Summary && evidence.only_wraps && rule.kind.class != Class::Command,
        ),
        (Feature::Marked, evidence.note.flagged),
        (Feature::Red, is_sure && evidence.is_red),
        (Feature::New, evidence.is_new == Some(true)),
        (Feature::AlsoInPassingRun, evidence.is_new == Some(false)),
        (Feature::Aside, evidence.is_aside()),
        (Feature::Traced, rule.origin == Origin::Position && TRACE.is_match(&evidence.matched.text)),
        (Feature::ScriptWentOn, !is_sure && evidence.is_left_behind),
        (Feature::GotOver, !is_sure && evidence.is_got_over),
        (
            Feature::ReportGotOver,
            rule.strength == Strength::Strong && evidence.is_got_over && rule.kind.blame != Blame::Code,
        ),
        (Feature::Debugging, is_debugging && rule.strength < Strength::User),
        (Feature::Informing, !is_sure && matches!(evidence.note.level, Some(Level::Info | Level::Warning))),
    ];
    for (feature, _) in features.into_iter().filter(|&(_, holds)| holds) {
        score.add(feature);
    }
}

/// Lowers the score if a later block of the same command shows that the command survived this one.
fn add_acquittal(evidence: &Evidence, acquittals: &[Evidence], score: &mut Score) {
    let later =
        || acquittals.iter().filter(|it| it.setting.command == evidence.setting.command && it.latest > evidence.row());
    let names_it = |acquittal: &Evidence| acquittal.flaky_tests().any(|name| evidence.matched.text.contains(name));
    if later().any(names_it) {
        score.add(Feature::PassedRetry);
    } else if later().any(|it| it.rule.clears(evidence.rule)) {
        score.add(Feature::Survived);
    }
}

fn add_setting(build: &Build, evidence: &Evidence, setting: Setting, survey: &Survey, score: &mut Score) {
    let name = |step: usize| words::shorten(build.steps[step].title(), 60);
    if let Some(step) = setting.tolerated {
        return score.add_about(fate_of_forgiven(build, evidence, step, survey), &name(step));
    }
    let (top_failed, any_fatal) = (setting.top_failed(build), survey.first_fatal.is_some());
    match (setting.fatal, setting.passed) {
        (Some(step), None) if top_failed || !any_fatal => {
            score.add_about(Feature::InFailedStep, &name(step));
            let is_tools_own =
                build.steps[step].kind.is_tools_own() || build.steps[step].depth > 0 && setting.command != Some(step);
            if is_tools_own {
                score.add(Feature::ToolAgrees);
            }
        }
        (Some(step), None) => score.add_about(Feature::CallerPassed, &name(step)),
        (Some(_), Some(step)) if top_failed && setting.is_in_passed_part(build) => {
            score.add_about(Feature::InPassedPart, &name(step))
        }
        (_, Some(step)) if any_fatal => score.add_about(Feature::InPassedStepBesideFailed, &name(step)),
        (_, Some(step)) => score.add_about(Feature::InPassedStep, &name(step)),
        (None, None) => match survey.first_fatal {
            Some(step) if survey.is_before_giving_up(build, evidence) => {
                score.add_about(Feature::InFailedStep, &name(step))
            }
            Some(_) => score.add(Feature::OutsideFailedSteps),
            None => {}
        },
    }
    if score.has(Feature::InPassedStepBesideFailed) && evidence.strength() < Strength::Strong {
        score.add(Feature::GuessInPassedStep);
    }
    if top_failed && setting.top != survey.first_fatal {
        let is_canceled = build.has_jobs && setting.top.is_some_and(|job| build.steps[job].status == Status::Canceled);
        score.add(if is_canceled { Feature::InCanceledJob } else { Feature::AfterEarlierFailure });
    }
    if setting.is_cleanup {
        score.add(Feature::InCleanup);
    }
}

/// Picks the feature for evidence in a forgiven step. A failure that was ignored can still make a later step fail.
fn fate_of_forgiven(build: &Build, evidence: &Evidence, step: usize, survey: &Survey) -> Feature {
    let lacks_something = matches!(evidence.rule.kind.class, Class::MissingFile | Class::MissingCommand);
    match evidence.strength() {
        _ if build.steps[step].kind != StepKind::Work => Feature::Forgiven,
        Strength::Root | Strength::User => Feature::StillShort,
        Strength::Strong if !lacks_something && survey.lacks_file > Some(evidence.row()) => Feature::LeftFileUnmade,
        _ => Feature::Forgiven,
    }
}

fn add_position(
    build: &Build,
    evidence: &Evidence,
    setting: Setting,
    survey: &Survey,
    is_first: bool,
    score: &mut Score,
) {
    if is_first {
        score.add(Feature::FirstReport);
    }
    let is_summed_up_as = |kind: &Kind| survey.summaries.get(&(setting.command, kind.name)) > Some(&evidence.row());
    let is_in_test = setting.step.is_some_and(|step| build.steps[step].kind == StepKind::Test);
    if is_summed_up_as(evidence.rule.kind) {
        score.add(Feature::SummaryAgrees);
    } else if matches!(evidence.rule.kind.class, Class::Thrown | Class::Threshold)
        && is_summed_up_as(kinds::TEST_FAILURE)
        && !is_in_test
    {
        score.add(Feature::TestsWentOn);
    }
    // Output that goes on and on shows that the command survived. A failed test does not end the run, though.
    let distance = survey.end_of(build, setting.command).since(evidence.latest);
    let degree = 0.25 * (1.5 - (distance as f32 + 3.0).log10());
    let feature = if degree > 0.0 { Feature::EndsSoon } else { Feature::GoesOn };
    score.add_scaled(feature, degree, &words::count(distance, "more row"));
}
