//! Gives a build its tests, from the records of its runs: their groups, and one finding for each group.

use std::io;
use std::ops::Range;

use foldhash::HashMap;

use super::Material;
use super::findings::notice_unlisted;
use super::rules::kinds::{self, Class};
use super::test_failure::{Failure, failures};
use super::wording::fingerprint;
use crate::limits;
use crate::model::{Blame, Build, FailedTest, Finding, NoticeKind, RowIndex, TestGroup, Tests, words};
use crate::testing::{Outcome, Record, Run, rerun_line};

/// Gives `build` its tests. A finding that tells of a failed test comes to stand for that test's group, and
/// a group gets one unless the user has `silenced` a row of it.
pub(super) fn add_tests(build: &mut Build, material: &Material, silenced: &[RowIndex]) -> io::Result<()> {
    let runs = material.tests;
    let Some(counts) = runs.iter().map(Run::counts).reduce(|a, b| a.plus(b)) else { return Ok(()) };
    let mut failures = failures(material)?;
    if failures.len() >= limits::FAILED_TESTS {
        let text = format!("Only the first {} failed tests are listed.", words::number(limits::FAILED_TESTS as u64));
        build.add_notice(NoticeKind::Limit, text);
    }
    tell_apart(&mut failures);
    let groups = grouped(&failures);
    let is_silenced =
        |it: &&Failure| material.book.silenced.iter().any(|rule| rule.is_match(it.anchor.text.as_bytes()));
    let silenced =
        &[silenced, &failures.iter().filter(is_silenced).map(|it| it.anchor.place.index()).collect::<Vec<_>>()]
            .concat();
    let groups_of_findings =
        if build.verdict.status.is_failure() { add_findings(build, &groups, runs, silenced) } else { Vec::new() };
    let group = |(at, group): (usize, &Vec<&Failure>)| {
        let place = |it: &Failure| it.location.as_ref().map(|it| it.within(build.checkout.as_deref()).to_string());
        TestGroup {
            summary: group[0].reason.clone(),
            text: group[0].anchor.text.clone(),
            place: place(group[0]).filter(|_| group.iter().all(|it| place(it) == place(group[0]))),
            finding: groups_of_findings.iter().position(|&own| own == Some(at)),
            count: group.len() as u64,
            novelty: None,
            tests: group.iter().map(|it| it.as_test()).collect(),
            fingerprint: fingerprint::of_test(
                &group[0].reason,
                group.iter().map(|it| &it.record.id.name).min().map_or("", |it| it),
            ),
        }
    };
    let flaky =
        runs.iter().flat_map(|run| &run.records).filter(|it| it.outcome == Outcome::Flaky).take(limits::FAILED_TESTS);
    let flaky_test = |it: &Record| FailedTest {
        name: it.id.name.clone(),
        output: it.mentions[0],
        report: it.report.clone(),
        ..FailedTest::default()
    };
    build.tests = Some(Tests {
        passed: counts.passed,
        failed: counts.failed,
        skipped: runs.iter().any(Run::has_totals).then_some(counts.skipped),
        flaky: counts.flaky,
        flaky_tests: flaky.map(flaky_test).collect(),
        rerun: rerun_line(runs),
        groups: groups.iter().enumerate().filter(|(_, group)| group[0].is_counted).map(group).collect(),
    })
    .filter(|tests| tests.passed.unwrap_or(0) + tests.failed + tests.flaky + counts.skipped > 0);
    Ok(())
}

/// Puts its scope before a name that failed tests of different scopes share.
fn tell_apart(failures: &mut [Failure]) {
    let mut scopes = HashMap::<&str, (&str, bool)>::default();
    for id in failures.iter().map(|it| &it.record.id) {
        let (first, is_shared) = scopes.entry(&id.name).or_insert((&id.scope, false));
        *is_shared |= *first != id.scope;
    }
    for failure in failures.iter_mut().filter(|it| scopes[it.record.id.name.as_str()].1) {
        failure.name = failure.record.id.to_string();
    }
}

/// The failures by reason, the largest group first.
fn grouped<'a>(failures: &'a [Failure<'a>]) -> Vec<Vec<&'a Failure<'a>>> {
    let (mut groups, mut by_key) = (Vec::<Vec<&Failure>>::new(), HashMap::default());
    for failure in failures {
        let at = *by_key.entry((failure.is_counted, failure.key())).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(failure);
    }
    groups.sort_by_key(|group| (group[0].reason.is_empty(), std::cmp::Reverse(group.len())));
    groups
}

/// Leaves one finding for each group, at the rank of the best that told of it. It gives the group of each finding.
fn add_findings(
    build: &mut Build,
    groups: &[Vec<&Failure>],
    runs: &[Run],
    silenced: &[RowIndex],
) -> Vec<Option<usize>> {
    let has_reasons = groups.iter().any(|group| !group[0].reason.is_empty());
    let reported: Vec<Range<RowIndex>> = runs.iter().map(Run::rows_of_failures).collect();
    let is_telling = |it: &Failure| !it.reason.is_empty() && !silenced.iter().any(|&row| it.record.has_row(row));
    let mut kept = Vec::<(Finding, Option<usize>)>::new();
    for finding in std::mem::take(&mut build.findings) {
        let row = finding.anchor.index();
        let owner = groups
            .iter()
            .enumerate()
            .find_map(|(at, group)| Some((at, *group.iter().find(|it| it.record.has_row(row))?)));
        // What only sums the failures up, or names one of them once more, stands for the largest group.
        let only_sums_up = has_reasons && !says_more(&finding) && reported.iter().any(|rows| rows.contains(&row));
        let Some((at, failure)) = owner.or(only_sums_up.then(|| (0, groups[0][0]))) else {
            kept.push((finding, None));
            continue;
        };
        match kept.iter_mut().find(|(_, group)| *group == Some(at)) {
            // A compiler knows best why a package did not build.
            Some(better)
                if says_more(&finding) && !says_more(&better.0) && failure.record.outcome == Outcome::FailedOutside =>
            {
                better.0 = Finding { consequence_of: better.0.consequence_of, ..finding };
            }
            Some(_) if !says_more(&finding) || kinds::named(&finding.kind).blame == Blame::Code => {}
            _ if says_more(&finding) || !is_telling(failure) || failure.is_told_by(&finding) => {
                kept.push((finding, Some(at)))
            }
            _ => kept.push((failure.in_place_of(finding, build), Some(at))),
        }
    }
    let untold = (0..groups.len()).filter(|at| kept.iter().all(|(_, group)| *group != Some(*at)));
    let room = limits::FINDINGS.saturating_sub(kept.len());
    let mut untold = untold.filter(|&at| is_telling(groups[at][0]));
    let added: Vec<_> = untold.by_ref().take(room).map(|at| (groups[at][0].as_finding(build), Some(at))).collect();
    notice_unlisted(build, untold.next().is_some());
    // A runner's word goes before a guess.
    let before = kept.iter().position(|(it, group)| group.is_none() && (it.tentative || it.consequence_of.is_some()));
    let at = before.filter(|&at| at > 0).unwrap_or(kept.len());
    kept.splice(at..at, added);
    for (finding, group) in &mut kept {
        let Some(group) = group.map(|at| &groups[at]).filter(|_| !says_more(finding)) else { continue };
        let advice = group[0].run.advice().filter(|_| group[0].record.output.is_empty());
        finding.advice = finding.advice.take().or(advice.map(String::from));
        finding.count = group.len() as u64;
        finding.repeats = group
            .iter()
            .map(|it| it.anchor.place.index())
            .filter(|&row| row != finding.anchor.index())
            .take(100)
            .collect();
    }
    let groups_of_findings;
    (build.findings, groups_of_findings) = kept.into_iter().unzip();
    groups_of_findings
}

/// Whether a rule knows more of `finding` than that a test failed, as of a full disk or a compiler's error.
fn says_more(finding: &Finding) -> bool {
    !matches!(kinds::named(&finding.kind).class, Class::Test | Class::Thrown | Class::Command) && !finding.tentative
}
