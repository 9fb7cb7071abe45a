//! What a link holds beyond the frozen body. It follows that body as JSON, which earlier releases do not look at, so a
//! field may be added here without a new version.

use serde::{Deserialize, Serialize};

use super::Digest;
use crate::model::{Build, Commit, FailedTest, Novelty, Standing, TestGroup, Tests, words};
use crate::redact::Redactor;

/// A link has at most `GROUPS` groups of tests, and `NAMES` names in each.
const GROUPS: usize = 12;
const NAMES: usize = 3;
/// A longer line to run the tests again is left out.
const LONGEST_RERUN: usize = 2000;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Extras {
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<Commit>,
    /// Who started the job, and its machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<[Option<String>; 2]>,
    /// The first finding's source file, its line there, and the URL of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<(String, u32, Option<String>)>,
    /// The link of a known issue, by the index of its finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    issues: Vec<(usize, String)>,
    /// How many passed, failed, were skipped and were flaky.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<(Option<u64>, u64, Option<u64>, u64)>,
    /// Each group's size, reason and place, and its first tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<(u64, String, Option<String>, Vec<String>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<String>,
    /// What is new against the baseline, and the novelty of each finding and of each group.
    #[serde(skip_serializing_if = "Option::is_none")]
    news: Option<(Standing, [Vec<Option<Novelty>>; 2])>,
}

/// The parts of the extras, each of which goes into a link if there is room.
#[derive(Clone, Copy)]
pub(super) enum Extra {
    News,
    KnownIssues,
    Provenance,
    Tests,
    Rerun,
}

impl Extras {
    pub fn add(&mut self, extra: Extra, build: &Build, redactor: &Redactor) {
        let clean = |text: &Option<String>| text.as_ref().map(|text| redactor.text(text));
        // An address or a command that is partly redacted is of no use, so it is left out.
        let intact = |text: &Option<String>| text.clone().filter(|text| redactor.text(text) == *text);
        match (extra, &build.tests) {
            (Extra::News, tests) => {
                let of_findings = build.findings.iter().map(|finding| finding.novelty).collect();
                let of_groups =
                    tests.iter().flat_map(|tests| &tests.groups).take(GROUPS).map(|it| it.novelty).collect();
                let standing = build.standing.as_ref().map(|it| Standing { said: redactor.text(&it.said), ..*it });
                self.news = standing.map(|standing| (standing, [of_findings, of_groups]));
            }
            (Extra::KnownIssues, _) => {
                self.issues =
                    build.findings.iter().enumerate().filter_map(|(at, it)| Some((at, intact(&it.link)?))).collect();
            }
            (Extra::Provenance, _) => {
                self.commit = build.commit.as_ref().map(|it| Commit {
                    repository: intact(&it.repository),
                    sha: intact(&it.sha),
                    branch: clean(&it.branch),
                    pull_request: it.pull_request,
                });
                self.job =
                    Some([&build.job.started_by, &build.job.machine].map(clean)).filter(|job| *job != [None, None]);
                let cause = build.findings.first();
                self.source = cause.and_then(|it| Some((clean(&it.file)?, it.file_line?, intact(&it.source_url))));
            }
            (Extra::Tests, Some(tests)) => {
                let group = |group: &TestGroup| {
                    let names =
                        group.tests.iter().take(NAMES).map(|test| words::shorten(&redactor.text(&test.name), 200));
                    (group.count, redactor.quotation(&group.summary, &group.text), clean(&group.place), names.collect())
                };
                self.tests = Some((tests.passed, tests.failed, tests.skipped, tests.flaky));
                self.groups = tests.groups.iter().take(GROUPS).filter(|_| tests.failed > 1).map(group).collect();
            }
            (Extra::Rerun, Some(tests)) => self.rerun = intact(&tests.rerun).filter(|line| line.len() <= LONGEST_RERUN),
            (_, None) => {}
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        if *self == Self::default() { Vec::new() } else { serde_json::to_vec(self).unwrap_or_default() }
    }
}

impl Digest {
    /// Takes up the extras in `json`, which may be empty or forged.
    pub(super) fn add_extras(&mut self, json: &[u8]) {
        let Extras { commit, job, source, issues, tests, groups, rerun, news } =
            serde_json::from_slice(json).unwrap_or_default();
        let build = &mut self.build;
        build.commit = commit;
        [build.job.started_by, build.job.machine] = job.unwrap_or_default();
        if let Some((cause, (file, line, url))) = build.findings.first_mut().zip(source) {
            (cause.file, cause.file_line, cause.source_url) = (Some(file), Some(line), url);
        }
        for (at, link) in issues {
            if let Some(finding) = build.findings.get_mut(at) {
                finding.link = Some(link);
            }
        }
        let group = |(count, summary, place, names): (u64, String, Option<String>, Vec<String>)| {
            let tests = names.into_iter().map(|name| FailedTest { name, ..FailedTest::default() }).collect();
            TestGroup { summary, place, count, tests, ..TestGroup::default() }
        };
        let groups = groups.into_iter().take(GROUPS).map(group).collect();
        build.tests = tests.map(|(passed, failed, skipped, flaky)| Tests {
            passed,
            failed,
            skipped,
            flaky,
            rerun,
            groups,
            ..Tests::default()
        });
        let Some((standing, [of_findings, of_groups])) = news else { return };
        build.standing = Some(standing);
        build.findings.iter_mut().zip(of_findings).for_each(|(finding, novelty)| finding.novelty = novelty);
        build.tests.iter_mut().flat_map(|it| &mut it.groups).zip(of_groups).for_each(|(group, it)| group.novelty = it);
    }
}
