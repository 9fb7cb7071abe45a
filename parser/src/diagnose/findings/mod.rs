//! Turns weighed evidence into findings: repeats become one, and consequences go under their cause.
//!
//! `documents` have no rows to weigh, and the `fallback` and `stall` speak where no row does.

pub(crate) mod documents;
pub(crate) mod fallback;
pub(crate) mod stall;

use foldhash::{HashMap, HashSet};

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::material::Material;
use crate::diagnose::rules::book::RuleBook;
use crate::diagnose::rules::kinds::{self, Class};
use crate::diagnose::rules::{Origin, Strength};
use crate::diagnose::scoring::features::Feature;
use crate::diagnose::scoring::study::Candidate;
use crate::diagnose::scoring::weigh::{Weighed, weigh};
use crate::diagnose::search::Found;
use crate::diagnose::verdict::inference::{self, LastWords};
use crate::diagnose::wording::blame;
use crate::diagnose::wording::headline::Headline;
use crate::diagnose::wording::location::{Location, restore_folders, source_url};
use crate::limits;
use crate::model::{Blame, Build, ExcerptRow, Finding, NoticeKind, Status, Step, StepKind, words};
use crate::testing::Run;

/// Blocks of one rule that are no more than this many rows apart are one report.
const REPORT_GAP: u64 = 6;
/// A block within this many rows of a tool's report most likely tells of the same failure.
const NEARBY_ROWS: u64 = 30;
const MOST_CONSEQUENCES: usize = 2;
/// Evidence that scores this much below the best is not worth a reader's time.
const MARGIN: f32 = 12.0;
/// A finding that scores less is only a possible cause.
const SURE: f32 = 3.0;
/// The first finding is sure if it has this share of the odds: `CLEAR_REPORT` for a tool's report, and `CLEAR_ERROR`
/// for an error that builds can survive.
const CLEAR_REPORT: f32 = 0.5;
const CLEAR_ERROR: f32 = 0.7;

/// The evidence that becomes findings.
struct Chosen {
    cause: Weighed,
    others: Vec<Weighed>,
    consequences: Vec<Weighed>,
    /// Whether the limit kept further findings off the list.
    has_more: bool,
}

/// Weighs what was found, infers a failure where the log has no verdict, and gives `build` its findings.
pub(crate) fn judge_and_add(build: &mut Build, found: Found, material: &Material) {
    let Found { evidence, is_thinned, is_cut_short, .. } = found;
    let last_words = LastWords::of(build, &evidence, material);
    let mut all = weigh(build, evidence);
    if build.verdict.status == Status::Unknown {
        inference::infer_failure(build, &all, &last_words);
    }
    if !build.verdict.status.is_failure() {
        all.retain(|it| inference::is_worth_telling(build, it, &last_words));
    }
    if let Some(study) = material.study {
        study.candidates.replace(all.iter().map(Candidate::of).collect());
    }
    let reports = reports(&all);
    let mut ranked = merge_repeats(all);
    let is_sure = build.verdict.status.is_failure() && is_clear(&ranked);
    demote_similar(&mut ranked);
    let Some(Chosen { cause, others, consequences, has_more }) = choose(build, ranked, material) else { return };
    // The blocks that continue the cause's report stay findings of their own, but its excerpt shows them too.
    let rest = reports.iter().find(|report| report.iter().any(|row| row.place == cause.evidence.matched.place));
    let mut findings = vec![finding(cause, rest.map_or(&[], Vec::as_slice), None, build, material.book)];
    findings[0].tentative = !is_sure;
    findings.extend(others.into_iter().map(|it| finding(it, &[], None, build, material.book)));
    findings.extend(consequences.into_iter().map(|it| finding(it, &[], Some(0), build, material.book)));
    notice_unlisted(build, has_more || is_thinned && findings.len() >= limits::FINDINGS);
    if is_cut_short {
        let rows = words::number(limits::SEARCHED_ROWS);
        build.add_notice(NoticeKind::Limit, format!("The search for further findings ended after {rows} rows."));
    }
    build.findings = findings;
}

/// Says that there are more findings than are listed, if there are.
pub(crate) fn notice_unlisted(build: &mut Build, has_more: bool) {
    if has_more {
        build.add_notice(NoticeKind::Limit, format!("Only the best {} findings are listed.", limits::FINDINGS));
    }
}

/// Whether the best of `ranked` is beyond doubt. Scores are logarithms of odds, and blocks that say the same count together.
fn is_clear(ranked: &[Weighed]) -> bool {
    let Some(best) = ranked.first() else { return false };
    let odds = |it: &Weighed| (it.score.total - best.score.total).exp();
    let agrees = |it: &&Weighed| {
        let is_same_report =
            it.evidence.rule.kind == best.evidence.rule.kind && it.evidence.strength() >= Strength::Strong;
        best.evidence.covers(it.evidence.row()) || is_same_report && it.setting.command == best.setting.command
    };
    let share = ranked.iter().filter(agrees).map(odds).sum::<f32>() / ranked.iter().map(odds).sum::<f32>();
    match best.evidence.strength() {
        Strength::Strong | Strength::Root | Strength::User => share >= CLEAR_REPORT && best.score.total >= SURE,
        Strength::Likely => share >= CLEAR_ERROR,
        _ => false,
    }
}

/// The rows of each run of blocks that one tool printed one after the other, such as a linter's list.
fn reports(all: &[Weighed]) -> Vec<Vec<ExcerptRow>> {
    let blocks: Vec<&Evidence> =
        all.iter().map(|it| &it.evidence).filter(|it| it.strength() >= Strength::Likely).collect();
    let goes_on = |a: &&Evidence, b: &&Evidence| a.rule == b.rule && b.span().0.row <= a.span().1.row + REPORT_GAP;
    let rows = |run: &[&Evidence]| run.iter().flat_map(|evidence| &evidence.excerpt).cloned().collect();
    blocks.chunk_by(goes_on).filter(|run| run.len() > 1).map(rows).collect()
}

/// Sorts the best first, and counts each repeat towards its best occurrence.
fn merge_repeats(mut all: Vec<Weighed>) -> Vec<Weighed> {
    sort_best_first(&mut all);
    let (mut merged, mut by_key) = (Vec::<Weighed>::new(), HashMap::default());
    for it in all {
        let at = *by_key.entry(it.evidence.key).or_insert(merged.len());
        match merged.get_mut(at) {
            // One row can be offered both as a program's last words and as its step's last output. That is no repeat.
            Some(best) if best.evidence.row() == it.evidence.row() => {}
            Some(best) => best.evidence.absorb(&it.evidence),
            None => merged.push(it),
        }
    }
    merged
}

/// Lowers the score of evidence that resembles better evidence. A reader who doubts the first finding wants another
/// explanation next, rather than more of the same.
fn demote_similar(ranked: &mut [Weighed]) {
    let (mut rules, mut commands) = (HashSet::default(), HashSet::default());
    let report =
        ranked.first().filter(|best| best.evidence.strength() >= Strength::Strong).map(|best| best.evidence.row());
    for it in ranked.iter_mut() {
        let command = it.setting.command.or(it.setting.top);
        if !rules.insert((it.evidence.rule.id, command)) {
            it.score.add(Feature::MoreOfTheSame);
        }
        // A fault of the infrastructure is another explanation even within the same step.
        if it.evidence.rule.kind.blame == Blame::Infra {
            commands.insert(command);
            continue;
        }
        if !commands.insert(command) {
            it.score.add(Feature::InSameStep);
        }
        if report.is_some_and(|row| row.0.abs_diff(it.evidence.row().0) < NEARBY_ROWS)
            && it.evidence.strength() < Strength::Strong
        {
            it.score.add(Feature::BesideReport);
        }
    }
    sort_best_first(ranked);
}

fn sort_best_first(all: &mut [Weighed]) {
    all.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
}

fn choose(build: &Build, ranked: Vec<Weighed>, material: &Material) -> Option<Chosen> {
    // Each group of failed tests gets a finding later, whichever of its own are left out here.
    let of_tests: Vec<_> = material.tests.iter().map(Run::rows_of_failures).collect();
    let mut ranked = ranked.into_iter();
    let mut chosen = Chosen { cause: ranked.next()?, others: Vec::new(), consequences: Vec::new(), has_more: false };
    for it in ranked {
        if chosen.repeats_a_better_one(build, &it) {
            continue;
        }
        if follows_from(&it, &chosen.cause) {
            let is_new = chosen.consequences.iter().all(|known| known.setting.top != it.setting.top);
            if is_new && chosen.consequences.len() < MOST_CONSEQUENCES && it.evidence.strength() != Strength::Tail {
                chosen.consequences.push(it);
            }
        } else if is_worth_listing(build, &it, &chosen.cause, chosen.others.len()) {
            if chosen.others.len() + 1 < limits::FINDINGS {
                chosen.others.push(it);
            } else {
                chosen.has_more |= !of_tests.iter().any(|rows| rows.contains(&it.evidence.row()));
            }
        }
    }
    Some(chosen)
}

impl Chosen {
    /// Whether `it` lies within a chosen finding, adds nothing to a test that has one, or comes from a test that
    /// passed.
    fn repeats_a_better_one(&self, build: &Build, it: &Weighed) -> bool {
        let causes = || [&self.cause].into_iter().chain(&self.others);
        let is_same_step = |better: &Weighed| better.setting.step == it.setting.step;
        let is_in_subtest =
            |better: &Weighed| build.lineage(better.setting.step).skip(1).any(|at| Some(at) == it.setting.step);
        causes().chain(&self.consequences).any(|better| better.evidence.covers(it.evidence.row()))
            || test_of(build, it).is_some_and(|test| match test.status {
                Status::Success => true,
                status if !status.is_failure() => false,
                _ => {
                    causes().any(is_in_subtest)
                        || it.evidence.strength() < Strength::Strong && causes().any(is_same_step)
                }
            })
    }
}

/// The test that printed `it`.
fn test_of<'a>(build: &'a Build, it: &Weighed) -> Option<&'a Step> {
    Some(&build.steps[it.setting.step?]).filter(|step| step.kind == StepKind::Test)
}

/// What a tool reports in a step that failed is always listed. Guesses are listed only as the first runners-up.
fn is_worth_listing(build: &Build, it: &Weighed, cause: &Weighed, listed: usize) -> bool {
    let (strength, has_report) = (it.evidence.strength(), cause.evidence.strength() >= Strength::Strong);
    if it.evidence.is_aside() || it.score.has(Feature::Survived) {
        return false;
    }
    let is_failed_test = test_of(build, it).is_some_and(Step::is_fatal) && strength >= Strength::Likely;
    if strength >= Strength::Strong || is_failed_test {
        // A failure that the job handles is by design, but one that needed a retry is worth knowing of.
        let is_handled = it.setting.tolerated.is_some_and(|step| build.steps[step].kind == StepKind::Work);
        let is_by_design = is_handled && it.score.has(Feature::Forgiven) && has_report && cause.setting.counts();
        return it.setting.counts() || it.score.before_variety() > cause.score.total - MARGIN && !is_by_design;
    }
    let distance = it.evidence.row().0.abs_diff(cause.evidence.row().0);
    let is_beside_cause = it.evidence.rule.origin == Origin::Position && distance < NEARBY_ROWS;
    let is_bystander = cause.setting.counts() && !it.setting.counts();
    let adds_nothing = has_report && (is_beside_cause || is_bystander || strength == Strength::Summary);
    let is_guess = matches!(strength, Strength::Tail | Strength::Weak);
    let is_remark = it.score.has(Feature::TellsActivity) || it.evidence.anchor().text.split_whitespace().count() < 3;
    let is_failure = !is_guess || !is_remark && it.score.has(Feature::ReadsAsFailure);
    it.score.total > cause.score.total - MARGIN
        && listed < 2
        && is_failure
        && !adds_nothing
        && !it.setting.is_harmless()
}

fn follows_from(it: &Weighed, cause: &Weighed) -> bool {
    let (rule, cause_strength) = (it.evidence.rule, cause.evidence.strength());
    let fails_later =
        it.evidence.row() > cause.evidence.row() && it.setting.fatal.is_some() && it.setting.tolerated.is_none();
    let explains_all = cause_strength == Strength::Root || cause.setting.tolerated.is_some();
    let says_no_more =
        rule.strength == Strength::Summary || rule.kind.class == Class::Command && rule.strength < Strength::Strong;
    let is_explained = cause_strength >= Strength::Likely || rule.is_exit_code && cause_strength > Strength::Summary;
    fails_later && (explains_all || says_no_more && is_explained && it.setting.top == cause.setting.top)
}

/// Makes a finding of `it`. The excerpt runs on through `report`, but the headline comes from the block alone.
fn finding(
    it: Weighed,
    report: &[ExcerptRow],
    consequence_of: Option<usize>,
    build: &Build,
    book: &RuleBook,
) -> Finding {
    let failed_test = test_of(build, &it).filter(|test| test.status.is_failure());
    let Weighed { mut evidence, setting, score, .. } = it;
    let mut reasons = score.reasons();
    let resources = [("disk-full", "disk space"), ("out-of-memory", "memory")];
    if let Some((_, resource)) = resources.into_iter().find(|it| it.0 == evidence.rule.kind.name) {
        for reason in &mut reasons {
            *reason = reason.replace("what ran out", resource).replace("what the build needs", resource);
        }
    }
    if consequence_of.is_some() {
        reasons.insert(0, "It follows from the first finding.".into());
    }
    let kind = match evidence.rule.kind.class {
        _ if consequence_of.is_some() && evidence.strength() == Strength::Summary => kinds::COMMAND_FAILED,
        Class::Thrown if failed_test.is_some() => kinds::TEST_FAILURE,
        _ => evidence.rule.kind,
    };
    let mut headline = Headline::of(&evidence, failed_test.filter(|_| kind.class == Class::Test));
    let found = Location::of(&evidence, headline.place.as_deref());
    let found = found.map(|found| found.resolved(evidence.row(), build));
    let location = found.as_ref().map(|it| it.within(build.checkout.as_deref()));
    let source_url = found.and_then(|found| source_url(&found, setting.step, build));
    if let Some((place, location)) = headline.place.as_mut().zip(location.as_ref()) {
        restore_folders(place, location);
    }
    let outer_summary = evidence.inner.is_some().then(|| headline.line());
    evidence.inner.iter().for_each(|inner| headline.lead_to(&inner.text));
    let summary = headline.line();
    let end = evidence.span().1;
    // Further tests that failed in the very same way would add nothing to the excerpt.
    let rest = report.iter().filter(|row| row.place > end);
    if failed_test.is_none() || rest.clone().all(|row| row.text != evidence.anchor().text) {
        evidence.extend(rest.cloned());
    }
    let (first, last) = evidence.span();
    let is_infra_step = setting.fatal.is_some_and(|step| build.steps[step].status == Status::InfraFailure);
    let is_sure =
        build.verdict.status.is_failure() && evidence.strength() >= Strength::Strong && score.before_variety() >= SURE;
    let known = evidence.user_cause.map(|at| book.issue(at));
    let own_name = known.map(|rule| rule.name.as_str()).filter(|name| !name.is_empty());
    evidence.repeats.sort();
    Finding {
        kind: kind.name.into(),
        title: own_name.unwrap_or(kind.title).into(),
        summary,
        outer_summary,
        blame: known.and_then(|rule| rule.blame).unwrap_or_else(|| blame::of(&evidence, kind, is_infra_step)),
        rule: evidence.rule.id.into(),
        text: evidence.anchor().text.clone(),
        anchor: evidence.anchor().place,
        first,
        last,
        count: evidence.count,
        step: setting.step,
        reasons,
        novelty: None,
        advice: known.and_then(|rule| rule.advice.clone()).or(kind.advice.map(String::from)),
        link: known.and_then(|rule| rule.link.clone()),
        fingerprint: String::new(),
        file_line: location.as_ref().map(|it| it.line),
        file: location.map(|it| it.file),
        source_url,
        consequence_of,
        tentative: score.has(Feature::AlsoInPassingRun) || consequence_of.is_none() && !is_sure,
        repeats: evidence.repeats,
        excerpt: evidence.excerpt,
    }
}
