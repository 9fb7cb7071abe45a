//! From weighed evidence to findings: repeats become one, and consequences go under their cause.

use foldhash::{HashMap, HashSet};

use super::evidence::Evidence;
use super::headline::headline;
use super::kinds;
use super::rules::Strength;
use super::weigh::{Weighed, weigh};
use crate::model::{Blame, Build, ExcerptRow, Finding, Status, StepKind};
use crate::order::Order;

const MOST_FINDINGS: usize = 30;
/// Blocks of one rule that are no more than this many rows apart are one report.
const REPORT_GAP: u64 = 6;
/// In text with no verdict, an error that builds can survive counts only this near to the end.
const LAST_ROWS: u64 = 6;
const MOST_CONSEQUENCES: usize = 2;
/// Evidence that scores this much below the best is not worth a reader's time.
const MARGIN: f32 = 12.0;
/// A finding that scores less is only a possible cause.
const SURE: f32 = 3.0;
/// What a finding loses when a better one in its step has the same rule.
const MORE_OF_THE_SAME: f32 = 2.5;
/// And when any better one is in its step.
const IN_THE_SAME_STEP: f32 = 4.0;

pub(super) fn explain(build: &mut Build, mut evidence: Vec<Evidence>, has_host: bool) {
    let is_strong = |evidence: &Evidence| evidence.rule.strength >= Strength::Strong && !evidence.aside;
    let tools_end = build.steps.iter().map(|step| step.last.row).max();
    if build.verdict.status == Status::Success {
        if has_host || !evidence.iter().any(|evidence| is_strong(evidence) && build.step_at(evidence.row()).is_none()) {
            return;
        }
        // The tools that passed say nothing of what ran beside them.
        build.verdict.status = Status::Unknown;
    }
    if !has_host && build.verdict.status == Status::Unknown && tools_end.is_none_or(|end| end + 1 < build.source.rows) {
        // Any text may speak of errors, but people cut a paste off where theirs is.
        let tail = evidence.iter().rfind(|it| it.rule.strength == Strength::Tail);
        let end = tail.map_or(build.source.rows, |tail| tail.latest);
        let ends_text = |it: &Evidence| it.rule.strength == Strength::Likely && it.latest + LAST_ROWS > end;
        evidence.retain(|evidence| is_strong(evidence) || ends_text(evidence));
    } else if !has_host && build.verdict.status == Status::Unknown {
        evidence.retain(|evidence| evidence.rule.strength >= Strength::Likely);
    }
    let all = weigh(build, evidence);
    let reports = reports(&all);
    let mut ranked = merge_repeats(all);
    if !build.verdict.status.is_failure() {
        ranked.retain(|it| it.setting.tolerated.is_none() && it.score > 0.0);
    }
    vary(&mut ranked);
    let mut ranked = ranked.into_iter();
    let Some(cause) = ranked.next() else { return };
    let (mut others, mut consequences): (Vec<Weighed>, Vec<Weighed>) = (Vec::new(), Vec::new());
    for it in ranked {
        if [&cause]
            .into_iter()
            .chain(&others)
            .chain(&consequences)
            .any(|better| overlaps(&better.evidence, &it.evidence))
        {
            continue;
        }
        let test = test_status(build, it.setting.step);
        let same_test =
            |better: &Weighed| better.setting.step == it.setting.step && test.is_some_and(Status::is_failure);
        if it.evidence.rule.strength < Strength::Strong && [&cause].into_iter().chain(&others).any(same_test) {
            continue;
        }
        if test == Some(Status::Success) {
            continue;
        }
        if follows_from(&it, &cause) {
            let is_new = consequences.iter().all(|known| known.setting.top != it.setting.top);
            if is_new && consequences.len() < MOST_CONSEQUENCES && it.evidence.rule.strength != Strength::Tail {
                consequences.push(it);
            }
        } else if others.len() < MOST_FINDINGS && is_worth_listing(&it, &cause, &others) {
            others.push(it);
        }
    }
    // The blocks that go on from the cause stay findings of their own, but its excerpt shows the whole report.
    let rest = reports.iter().find(|report| report.iter().any(|row| row.place == cause.evidence.matched.place));
    let cause = finding(cause, rest.map_or(&[], Vec::as_slice), build, None);
    let others = others.into_iter().map(|it| finding(it, &[], build, None));
    let consequences = consequences.into_iter().map(|it| finding(it, &[], build, Some(0)));
    build.findings = [cause].into_iter().chain(others).chain(consequences).collect();
}

/// The rows of each run of blocks that one tool printed one after the other, such as a linter's list.
fn reports(all: &[Weighed]) -> Vec<Vec<ExcerptRow>> {
    let blocks: Vec<&Evidence> =
        all.iter().map(|it| &it.evidence).filter(|evidence| evidence.rule.strength >= Strength::Likely).collect();
    let goes_on =
        |a: &&Evidence, b: &&Evidence| a.rule.id == b.rule.id && b.span().0.row <= a.span().1.row + REPORT_GAP;
    let rows = |run: &[&Evidence]| run.iter().flat_map(|evidence| &evidence.excerpt).cloned().collect();
    blocks.chunk_by(goes_on).filter(|run| run.len() > 1).map(rows).collect()
}

/// Best first, with each repeat counted towards its best occurrence.
fn merge_repeats(mut all: Vec<Weighed>) -> Vec<Weighed> {
    all.order_by(|a, b| b.score.total_cmp(&a.score));
    let (mut merged, mut by_key) = (Vec::<Weighed>::new(), HashMap::default());
    for it in all {
        let at = *by_key.entry(it.evidence.key).or_insert(merged.len());
        match merged.get_mut(at).map(|best| &mut best.evidence) {
            Some(best) => {
                best.count += it.evidence.count;
                best.repeats.extend(
                    [it.evidence.row()]
                        .into_iter()
                        .chain(it.evidence.repeats)
                        .take(200usize.saturating_sub(best.repeats.len())),
                );
            }
            None => merged.push(it),
        }
    }
    merged
}

/// A reader who doubts the first finding wants another explanation next, rather than more of the same.
fn vary(ranked: &mut [Weighed]) {
    let (mut rules, mut commands) = (HashSet::default(), HashSet::default());
    for it in ranked.iter_mut() {
        let command = it.setting.command.or(it.setting.top);
        if !rules.insert((it.evidence.rule.id, command)) {
            it.score -= MORE_OF_THE_SAME;
        }
        if !commands.insert(command) {
            it.score -= IN_THE_SAME_STEP;
        }
    }
    ranked.order_by(|a, b| b.score.total_cmp(&a.score));
}

fn overlaps(a: &Evidence, b: &Evidence) -> bool {
    (a.span().0.row..=a.span().1.row).contains(&b.row())
}

/// The status of `step`, if it is a test.
fn test_status(build: &Build, step: Option<usize>) -> Option<Status> {
    let step = &build.steps[step?];
    (step.kind == StepKind::Test).then_some(step.status)
}

/// Guesses are listed only as the runners-up. What a tool reports in a step that failed is always listed.
fn is_worth_listing(it: &Weighed, cause: &Weighed, better: &[Weighed]) -> bool {
    let is_strong = it.evidence.rule.strength >= Strength::Strong;
    let is_close = it.score > cause.score - MARGIN;
    let is_explained = it.evidence.rule.kind.name == "last-output"
        && cause.evidence.rule.strength >= Strength::Strong
        && it.evidence.row().abs_diff(cause.evidence.row()) < 100;
    let adds_nothing =
        it.evidence.rule.strength == Strength::Summary && cause.evidence.rule.strength >= Strength::Strong;
    let is_bystander =
        cause.evidence.rule.strength >= Strength::Strong && cause.setting.counts() && !it.setting.counts();
    let is_credible = is_strong || !it.setting.is_harmless() && !adds_nothing && !is_bystander;
    !it.evidence.aside
        && is_credible
        && !is_explained
        && (is_close && better.len() < 2 || is_strong && (is_close || it.setting.counts()))
}

fn follows_from(it: &Weighed, cause: &Weighed) -> bool {
    let fails_later =
        it.evidence.row() > cause.evidence.row() && it.setting.fatal.is_some() && it.setting.tolerated.is_none();
    let says_no_more = it.evidence.rule.strength == Strength::Summary
        || it.evidence.rule.kind.name == "command-failed" && it.evidence.rule.strength < Strength::Strong;
    let sums_up = says_no_more && it.setting.top == cause.setting.top;
    let is_exit_code = it.evidence.rule.is_exit_code() && cause.evidence.rule.strength > Strength::Summary;
    let explains_all = cause.evidence.rule.strength == Strength::Root || cause.setting.tolerated.is_some();
    fails_later && (explains_all || sums_up && (cause.evidence.rule.strength >= Strength::Likely || is_exit_code))
}

/// The excerpt runs on through `report`, but the headline tells of the evidence's own block alone.
fn finding(
    Weighed { mut evidence, setting, mut reasons, score }: Weighed,
    report: &[ExcerptRow],
    build: &Build,
    consequence_of: Option<usize>,
) -> Finding {
    reasons.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut reasons: Vec<String> = reasons.into_iter().map(|(_, reason)| reason).collect();
    if consequence_of.is_some() {
        reasons.insert(0, "It follows from the first finding.".into());
    }
    let failed_test = setting
        .step
        .map(|step| &build.steps[step])
        .filter(|step| step.kind == StepKind::Test && step.status.is_failure());
    let kind = match evidence.rule.kind.name {
        _ if consequence_of.is_some() && evidence.rule.strength == Strength::Summary => kinds::named("command-failed"),
        "exception" | "error" if failed_test.is_some() => kinds::named("test-failure"),
        _ => evidence.rule.kind,
    };
    let summary = headline(&evidence, failed_test.filter(|_| kind.name == "test-failure"));
    let end = evidence.span().1;
    report.iter().filter(|row| row.place > end).for_each(|row| evidence.extend(row.clone()));
    let (first, last) = evidence.span();
    let infra_step = setting.fatal.is_some_and(|step| build.steps[step].status == Status::InfraFailure);
    let mut repeats = evidence.repeats.clone();
    repeats.order();
    Finding {
        kind: kind.name.into(),
        title: evidence.name.clone().filter(|name| !name.is_empty()).unwrap_or(kind.title.into()),
        summary,
        blame: if infra_step && kind.blame == Blame::Unknown { Blame::Infra } else { kind.blame },
        rule: evidence.rule.id.into(),
        text: evidence.anchor().text.clone(),
        anchor: evidence.anchor().place,
        first,
        last,
        count: evidence.count,
        repeats,
        step: setting.step,
        reasons,
        advice: kind.advice.map(String::from),
        consequence_of,
        tentative: consequence_of.is_none()
            && (!build.verdict.status.is_failure() || evidence.rule.strength < Strength::Likely || score < SURE),
        excerpt: evidence.excerpt,
    }
}
