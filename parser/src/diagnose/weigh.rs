//! The weight of each piece of evidence: a sum of reasons, each of which can be said in plain words.

use foldhash::{HashMap, HashSet};

use super::evidence::Evidence;
use super::rules::Strength;
use crate::model::{Build, Status, Step, StepKind, words};
use crate::order::Order;
use crate::text::Pattern;

/// Evidence with its reasons.
pub(super) struct Weighed {
    pub evidence: Evidence,
    pub setting: Setting,
    pub score: f32,
    pub reasons: Vec<(f32, String)>,
}

/// Where in the tree a row stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub step: Option<usize>,
    /// The innermost command, task or stage around it: the unit within which first and last mean something.
    pub command: Option<usize>,
    /// The innermost step around it that failed for good.
    pub fatal: Option<usize>,
    /// The innermost step around it whose failure was forgiven.
    pub tolerated: Option<usize>,
    /// The innermost step around it that passed, if that is further in than any that failed.
    passed: Option<usize>,
    /// The outermost step around it.
    pub top: Option<usize>,
    cleanup: bool,
}

/// What is known of all the evidence together.
struct Survey {
    any_fatal: bool,
    /// The first top-level step that failed for good.
    first_fatal: Option<usize>,
    /// For each command, the row of its last output.
    ends: HashMap<Option<usize>, u64>,
    /// For each command and kind, the row of the last summary.
    summaries: HashMap<(Option<usize>, &'static str), u64>,
    /// A step that failed for good lacks a file.
    lacks_file: Option<u64>,
}

pub(super) fn weigh(build: &Build, mut evidence: Vec<Evidence>) -> Vec<Weighed> {
    evidence.order_by_key(Evidence::row);
    let placed = |evidence: Evidence| Weighed {
        setting: Setting::of(build, evidence.row()),
        evidence,
        score: 0.0,
        reasons: Vec::new(),
    };
    let mut all: Vec<Weighed> = evidence.into_iter().map(placed).collect();
    let survey = Survey::of(build, &all);
    // Only the last output of a command is its last output.
    let last_output = survey.ends.values().max();
    all.retain(|Weighed { evidence, setting, .. }| {
        let is_last = if survey.any_fatal { setting.fatal.and(survey.ends.get(&setting.command)) } else { last_output };
        evidence.rule.strength != Strength::Tail || is_last == Some(&evidence.latest)
    });
    forgive_nothing_that_recurs(build, &mut all);
    let mut seen = HashSet::default();
    for it in &mut all {
        let is_cleared = it.evidence.is_new == Some(false);
        let counts = !it.evidence.aside && !is_cleared && it.setting.passed.is_none() && it.setting.tolerated.is_none();
        let is_first = counts && seen.insert((it.setting.command, it.evidence.rule.strength as u8));
        it.weigh_message();
        it.weigh_block();
        it.weigh_setting(build, &survey);
        it.weigh_position(build, &survey, is_first);
    }
    all
}

/// Where the last attempt failed too, nothing was retried with success. An attempt that failed as the last one did
/// holds the first report of the failure.
fn forgive_nothing_that_recurs(build: &Build, all: &mut [Weighed]) {
    let is_final = |it: &&mut Weighed| it.setting.counts() && it.evidence.rule.strength >= Strength::Likely;
    let finals: Vec<(u64, Setting)> = all.iter_mut().filter(is_final).map(|it| (it.evidence.key, it.setting)).collect();
    let by_key: HashMap<u64, Setting> = finals.iter().copied().collect();
    let by_top: HashMap<Option<usize>, Setting> = finals.iter().map(|(_, last)| (last.top, *last)).collect();
    let retried = |last: &Setting, attempt: usize| {
        let mut around = std::iter::successors(last.step, |&step| build.steps[step].parent).map(|at| &build.steps[at]);
        around.any(|step| step.kind == StepKind::Attempt && step.parent == build.steps[attempt].parent)
    };
    for it in all {
        let Some(attempt) = it.setting.tolerated.filter(|&step| build.steps[step].kind == StepKind::Attempt) else {
            continue;
        };
        let Setting { step, top, .. } = it.setting;
        if let Some(last) = by_key.get(&it.evidence.key).filter(|last| last.top == top && top != Some(attempt)) {
            it.setting = Setting { step, ..*last };
            it.add(0.6, "The last attempt failed in the same way.");
        } else if let Some(last) = by_top.get(&top).filter(|last| it.setting.passed.is_none() && retried(last, attempt))
        {
            it.setting = Setting { step, command: Some(attempt), ..*last };
            it.add(-2.0, "Every attempt failed, but the last one in another way.");
        }
    }
}

impl Setting {
    /// Whether the row is in a step that failed for good, and in nothing that passed or was forgiven.
    pub fn counts(&self) -> bool {
        self.fatal.is_some() && self.passed.is_none() && self.tolerated.is_none()
    }

    /// Whether the row is in something that passed, was forgiven, or only cleans up.
    pub fn is_harmless(&self) -> bool {
        self.passed.is_some() || self.tolerated.is_some() || self.cleanup
    }

    fn of(build: &Build, row: u64) -> Self {
        let step = build.step_at(row);
        let mut setting = Self { step, ..Self::default() };
        let mut decided = false;
        for at in std::iter::successors(step, |&at| build.steps[at].parent) {
            let step = &build.steps[at];
            setting.top = Some(at);
            setting.cleanup |= step.kind == StepKind::Cleanup && !step.is_fatal();
            match step.kind {
                StepKind::Group => continue,
                StepKind::Work | StepKind::Setup | StepKind::Cleanup => setting.command = setting.command.or(Some(at)),
                // What a tool does within one run is part of the command that ran it.
                _ => setting.command = None,
            }
            if step.tolerated {
                setting.tolerated = setting.tolerated.or(Some(at));
            } else if ended_badly(step) {
                setting.fatal = setting.fatal.or(Some(at));
            } else if matches!(step.status, Status::Success | Status::Skipped) && !decided {
                setting.passed = Some(at);
            }
            decided |= step.status != Status::Unknown;
        }
        setting
    }
}

fn ended_badly(step: &Step) -> bool {
    step.is_fatal() || step.status == Status::Canceled
}

impl Survey {
    fn of(build: &Build, all: &[Weighed]) -> Self {
        let first_fatal = build.steps.iter().position(|step| step.parent.is_none() && ended_badly(step));
        let mut survey = Self {
            any_fatal: first_fatal.is_some(),
            first_fatal,
            ends: HashMap::default(),
            summaries: HashMap::default(),
            lacks_file: None,
        };
        for Weighed { evidence, setting, .. } in all {
            match evidence.rule.strength {
                Strength::Tail => _ = survey.ends.insert(setting.command, evidence.latest),
                Strength::Summary => {
                    _ = survey.summaries.insert((setting.command, evidence.rule.kind.name), evidence.latest)
                }
                _ => {}
            }
            if setting.fatal.is_some() && setting.tolerated.is_none() && evidence.rule.kind.name == "missing-file" {
                survey.lacks_file = Some(evidence.row());
            }
        }
        survey
    }
}

impl Weighed {
    fn add(&mut self, weight: f32, reason: impl Into<String>) {
        self.score += weight;
        self.reasons.push((weight, reason.into()));
    }

    fn weigh_message(&mut self) {
        let rule = self.evidence.rule;
        match rule.strength {
            Strength::User => self.add(12.0, "It matches one of your own rules."),
            Strength::Root => self.add(8.0, "Running out of this makes whatever comes next fail."),
            Strength::Strong => self.add(6.0, format!("This is how a tool reports a failure (rule {}).", rule.id)),
            Strength::Likely if rule.id == "flagged" => self.add(3.0, "No rule knows this message."),
            Strength::Likely if !rule.knows_the_tool() => {
                self.add(2.6, "It reads like an error, but no rule knows the tool.")
            }
            Strength::Likely => {
                self.add(3.4, format!("It is an error, though builds can survive such (rule {}).", rule.id))
            }
            Strength::Weak if rule.id == "last-words" => self.add(1.5, "A program printed it last, and then failed."),
            Strength::Weak if rule.id == "red" => self.add(0.0, "No rule knows this message."),
            Strength::Weak => self.add(0.7, "It has an error word, but no rule knows the message."),
            Strength::Tail => self.add(1.5, "It is the last output before the end; no rule knows it."),
            Strength::Summary | Strength::Noise => self.add(0.0, "It says that something failed, but not why."),
        }
        if self.evidence.flagged {
            self.add(1.0, "The producer marked it as an error.");
        }
        if self.evidence.is_red && rule.strength != Strength::Summary {
            self.add(if rule.knows_the_tool() { 0.4 } else { 1.5 }, "It was printed in red.");
        }
        match self.evidence.is_new {
            Some(true) => self.add(0.5, "The passing run does not have this line."),
            Some(false) => self.add(-6.0, "The passing run has this line too."),
            None => {}
        }
        if self.evidence.aside {
            self.add(-4.0, "It stands in a test's own logging, or in a repeat of earlier output.");
        }
    }

    /// Where no rule is sure, a report of a failure is told from a passing remark by what it holds.
    fn weigh_block(&mut self) {
        static SOURCE_PLACE: Pattern = Pattern::new(r"\w\.[a-zA-Z]\w*[:(] ?\d+|line \d+");
        static ASSERTION: Pattern = Pattern::new(r"(?i)expect|assert|actual");
        let Evidence { rule, excerpt, .. } = &self.evidence;
        if !matches!(rule.strength, Strength::Weak | Strength::Likely) || rule.id == "last-words" {
            return;
        }
        let holds = |pattern: &Pattern| excerpt.iter().any(|row| pattern.is_match(&row.text));
        let signs = [
            (excerpt.len() >= 3, 1.0, "Details follow it."),
            (holds(&SOURCE_PLACE), 0.9, "It names a place in a source file."),
            (holds(&ASSERTION), 0.6, "It says what was expected."),
        ];
        signs.into_iter().filter(|sign| sign.0).for_each(|(_, weight, reason)| self.add(weight, reason));
    }

    fn weigh_setting(&mut self, build: &Build, survey: &Survey) {
        let Setting { fatal, tolerated, passed, top, cleanup, .. } = self.setting;
        let name = |step: usize| words::shorten(build.steps[step].title(), 60);
        let word = |step: usize| if build.steps[step].status == Status::Skipped { "was skipped" } else { "passed" };
        let (strength, kind) = (self.evidence.rule.strength, self.evidence.rule.kind.name);
        if let Some(step) = tolerated {
            let ignored = build.steps[step].kind == StepKind::Work;
            let made_nothing = strength == Strength::Strong
                && !kind.starts_with("missing-")
                && survey.lacks_file > Some(self.evidence.row());
            if ignored && strength >= Strength::Root {
                self.add(
                    6.0,
                    format!(
                        "The failure of \"{}\" was ignored, but what ran out was still short afterwards.",
                        name(step)
                    ),
                );
            } else if ignored && made_nothing {
                self.add(5.0, format!("The failure of \"{}\" was ignored, and a later step lacks a file.", name(step)));
            } else {
                self.add(-5.0, format!("The failure of \"{}\" was forgiven.", name(step)));
            }
            return;
        }
        let top_failed = top.is_some_and(|top| ended_badly(&build.steps[top]));
        match (fatal, passed) {
            (Some(step), None) if top_failed || !survey.any_fatal => {
                self.add(3.0, format!("It is in \"{}\", which failed.", name(step)));
                if matches!(build.steps[step].kind, StepKind::Tool | StepKind::Test)
                    || build.steps[step].depth > 0 && self.setting.command != Some(step)
                {
                    self.add(1.2, "The tool that printed it says so too.");
                }
            }
            (Some(step), None) => {
                self.add(-2.0, format!("\"{}\" failed, but the step that ran it passed.", name(step)))
            }
            (Some(_), Some(step)) if top_failed && self.setting.command != Some(step) => {
                self.add(0.0, format!("It is in \"{}\", which {} within a step that failed.", name(step), word(step)))
            }
            (_, Some(step)) if survey.any_fatal => {
                self.add(-3.5, format!("It is in \"{}\", which {}.", name(step), word(step)))
            }
            (_, Some(step)) => self.add(-2.0, format!("It is in \"{}\", which {}.", name(step), word(step))),
            (None, None) if survey.any_fatal => self.add(0.0, "It is outside the steps that failed."),
            (None, None) => {}
        }
        if top_failed && top != survey.first_fatal {
            self.add(-2.0, "An earlier step had already failed.");
        }
        if cleanup {
            self.add(-3.0, "It was printed during clean-up.");
        }
    }

    fn weigh_position(&mut self, build: &Build, survey: &Survey, is_first: bool) {
        let (rule, command) = (self.evidence.rule, self.setting.command);
        if is_first && rule.strength >= Strength::Likely {
            self.add(
                if rule.strength == Strength::Likely { 0.6 } else { 1.6 },
                "It is the first of its sort in its step.",
            );
        }
        if rule.strength > Strength::Tail
            && survey.summaries.get(&(command, rule.kind.name)) > Some(&self.evidence.row())
        {
            self.add(1.0, "A later summary reports a failure of this kind.");
        }
        // Output that goes on and on shows that the command survived; a failed test does not end the run, though.
        let end = survey
            .ends
            .get(&command)
            .copied()
            .unwrap_or(command.map_or(build.source.rows, |step| build.steps[step].last.row));
        let distance = end.saturating_sub(self.evidence.latest);
        let per_decade = match rule.strength {
            Strength::Strong | Strength::Root | Strength::User => 0.25,
            Strength::Likely => 0.9,
            _ => 0.6,
        };
        let weight = per_decade * (1.5 - (distance as f32 + 3.0).log10());
        match distance {
            _ if rule.strength == Strength::Tail => self.score += weight,
            0..=28 => self.add(weight, "Its step ends soon after it."),
            _ => self.add(weight, format!("Its step goes on for {} after it.", words::count(distance, "more row"))),
        }
    }
}
