//! Holds a log against earlier runs: which of its failures are new, and whether it has no other.

use super::assembly::stem;
use super::{
    FAILED, Failure, History, JobRecord, Kind, Observation, ObservedJob, PASSED, SKIPPED, SeriesState, Subject, key_of,
};
use crate::diagnose::is_bare_ending;
use crate::log::Log;
use crate::model::{Build, Finding, Independent, Novelty, Standing, Status, words};

/// Gives each finding and each group of `log` its novelty, and makes the build lead with what is new.
pub(crate) fn judge(log: &mut Log, history: &History) {
    let observed = Observation::of(log);
    let build = &mut log.build;
    let (mut judged, mut doubt) = (Vec::new(), None);
    for job in &observed.jobs {
        let earlier = history.counterparts(job, &observed.name);
        for (failure, cause, index) in &job.failures {
            let subject = job.facts.iter().map(|fact| &fact.0).rfind(|it| it.key == failure.subject);
            let novelty = subject.map_or(Novelty::Unknown, |it| history.novelty(failure, it, job, &earlier));
            judged.push((*cause, *index, novelty));
        }
        doubt = doubt.or_else(|| history.doubt(job, &earlier, build).filter(|_| job.status != Status::Success));
    }
    let branch = history.runs.last().and_then(|run| run.branch.as_ref());
    let place = branch.map_or("in the baseline".into(), |branch| format!("on {branch}"));
    let are_all_known = judged.iter().all(|it| it.2.is_known());
    let is_excused = build.verdict.status == Status::Success
        || build.verdict.status.is_failure() && are_all_known && doubt.is_none();
    let doubt = doubt.filter(|_| are_all_known && !judged.is_empty()).map(|doubt| format!(". But {doubt}"));
    build.standing =
        Some(Standing { said: tally(judged.iter().map(|it| it.2), &place) + &doubt.unwrap_or_default(), is_excused });
    let was_green = history.runs.last().is_some_and(|run| run.status == Status::Success);
    mark(build, &judged, if was_green { Novelty::New } else { Novelty::Unknown });
}

impl History {
    /// For each run, the job that is like `job`, whose log is called `file`.
    fn counterparts(&self, job: &ObservedJob, file: &str) -> Vec<Option<&JobRecord>> {
        let (names, by_file) = (self.job_names(), stem(file.rsplit('/').next().unwrap_or(file)));
        let is_named = |name: &&&str| Some(**name) == job.name.as_deref() || **name == by_file;
        // The only job will do, unless the host calls it another. Jenkins ends a job's name with its branch.
        let may_be_it = |name: &&&str| {
            let folder = |name: &str| name.rsplit_once('/').map(|it| it.0.to_string());
            let is_branch = |own: &String| folder(own).is_some() && folder(own) == folder(name);
            names.len() == 1 && (name.is_empty() || job.name.as_ref().is_none_or(is_branch))
        };
        let name = names.iter().find(is_named).or(names.iter().find(may_be_it));
        name.map(|name| self.jobs_named(name)).unwrap_or_default()
    }

    /// A failure is known only if the same subject has failed for the same reason.
    fn novelty(
        &self,
        failure: &Failure,
        subject: &Subject,
        own: &ObservedJob,
        earlier: &[Option<&JobRecord>],
    ) -> Novelty {
        let Some(last) = earlier.iter().flatten().next_back() else { return Novelty::Unknown };
        let has_it = |job: &JobRecord| {
            job.failures.iter().any(|it| (it.subject, it.reason) == (failure.subject, failure.reason))
        };
        let index = self.by_key.get(&subject.key).copied();
        let is_flaky = || index.is_some_and(|at| self.judged(at, earlier).1 == SeriesState::Flaky);
        let baseline_got_further =
            last.suites.iter().any(|usual| own.suites.iter().all(|suite| suite.key != usual.key));
        let got_there = match subject.kind {
            Kind::Test => last.suite(subject.within).is_some(),
            _ if baseline_got_further => true,
            _ => self.by_key.get(&subject.within).is_some_and(|&step| last.said_of(step) == PASSED),
        };
        let was_judged = index.is_some_and(|at| matches!(last.said_of(at), FAILED | PASSED));
        if has_it(last) {
            Novelty::Broken
        } else if earlier.iter().flatten().any(|job| has_it(job)) && is_flaky() {
            Novelty::Flaky
        } else if last.status == Status::Success || got_there || was_judged {
            Novelty::New
        } else {
            Novelty::Unknown
        }
    }

    /// Why `job` may have a new failure even if all that it shows are known.
    fn doubt(&self, job: &ObservedJob, earlier: &[Option<&JobRecord>], build: &Build) -> Option<&'static str> {
        let is_vague = |(failure, cause, _): &(Failure, Independent, usize)| match *cause {
            Independent::Finding(at) if build.findings[at].tentative || build.findings[at].only_names_command() => true,
            // pytest cuts a reason to the terminal's width.
            _ => is_bare_ending(&failure.summary) || failure.summary.ends_with("..."),
        };
        let said_of = |key| job.facts.iter().find(|fact| fact.0.key == key).map(|fact| fact.1);
        let green = earlier.iter().flatten().rfind(|job| job.status == Status::Success);
        let steps_of = |job: &'_ JobRecord| {
            let passed =
                self.subjects.iter().enumerate().filter(|(at, it)| it.kind == Kind::Step && job.said_of(*at) == PASSED);
            passed.map(|(_, step)| step.key).collect::<Vec<_>>()
        };
        let usual = || green.into_iter().chain(earlier.iter().flatten().next_back());
        let lacks_step =
            usual().flat_map(|job| steps_of(job)).any(|step| said_of(step).is_none_or(|said| said == SKIPPED));
        let has_as_many =
            |usual: &super::Suite| job.suites.iter().any(|own| own.key == usual.key && own.ran >= usual.ran);
        // A report tells of the same tests as the log beside it, so a log needs no report of its own.
        let (of_report, ran) = (key_of("suite", "report"), job.suites.iter().map(|own| own.ran).sum::<u64>());
        let is_in_log = |usual: &super::Suite| usual.key == of_report && ran >= usual.ran;
        let lacks_tests = usual().flat_map(|job| &job.suites).any(|suite| !has_as_many(suite) && !is_in_log(suite));
        let failed = || job.facts.iter().filter(|fact| fact.1 == FAILED).map(|fact| &fact.0);
        let has_stopped = failed().any(|it| match it.kind {
            Kind::Test => job.suites.iter().all(|suite| suite.key != it.within),
            // Only a run that passed shows what would have come after it.
            Kind::Cause => green.is_none(),
            Kind::Step => false,
        });
        let has_skipped = green.is_none()
            && job.facts.iter().skip_while(|it| it.1 != FAILED).any(|it| it.0.kind == Kind::Step && it.1 == SKIPPED);
        let is_usual = |remark| earlier.iter().flatten().any(|job| job.remarks.contains(remark));
        let codes: Vec<i32> = earlier.iter().flatten().filter_map(|job| job.exit_code).collect();
        let has_other_code = !codes.is_empty() && job.exit_code.is_some_and(|code| !codes.contains(&code));
        if job.has_unknown_failure || !job.status.is_failure() {
            Some("the log does not account for every failure")
        } else if !job.remarks.iter().all(is_usual) {
            Some("the failed step also printed something that the baseline lacks, which may be a new failure")
        } else if has_other_code {
            Some("the command ended with another exit code than in the baseline")
        } else if job.failures.iter().any(is_vague) {
            Some("the log does not say why, so the reason may be new")
        } else {
            (lacks_step || lacks_tests || has_stopped || has_skipped || job.has_unrun_command)
                .then_some("steps or tests may not have run, and could hide a new failure")
        }
    }
}

/// As in "1 new failure; 1 also fails on main; 1 is known to be flaky". `place` says where the baseline ran.
fn tally(novelties: impl Iterator<Item = Novelty> + Clone, place: &str) -> String {
    let count = |novelty| novelties.clone().filter(|&it| it == novelty).count() as u64;
    let part = |novelty, [one, many]: [&str; 2]| match count(novelty) {
        0 => None,
        1 => Some(format!("1 {one}")),
        count => Some(format!("{} {many}", words::number(count))),
    };
    let may_be_new = ["may be new, since the baseline did not get that far"; 2];
    let parts = [
        part(Novelty::New, ["new failure", "new failures"]),
        part(Novelty::Unknown, may_be_new),
        part(Novelty::Broken, [&format!("also fails {place}"), &format!("also fail {place}")]),
        part(Novelty::Flaky, ["is known to be flaky", "are known to be flaky"]),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// `judged` has each failure's cause, its place in that, and its novelty. Findings that are no causes get `others`.
fn mark(build: &mut Build, judged: &[(Independent, usize, Novelty)], others: Novelty) {
    let novelty_of = |cause| judged.iter().filter(|it| it.0 == cause).map(|it| it.2).min();
    let mut own: Vec<Option<Novelty>> =
        (0..build.findings.len()).map(|at| novelty_of(Independent::Finding(at))).collect();
    for (at, group) in build.tests.iter_mut().flat_map(|tests| &mut tests.groups).enumerate() {
        group.novelty = novelty_of(Independent::Tests(at)).or(Some(others));
        let newest = judged.iter().filter(|it| it.0 == Independent::Tests(at)).min_by_key(|it| it.2);
        let is_mixed = judged.iter().any(|it| it.0 == Independent::Tests(at) && Some(it.2) != group.novelty);
        group.tests[..=newest.map_or(0, |it| it.1)].rotate_right(1);
        if let Some(finding) = group.finding {
            own[finding] = group.novelty;
            if is_mixed {
                let finding = &mut build.findings[finding];
                finding.summary =
                    [finding.summary_parts().0, Finding::SUBJECT_SEPARATOR, &group.tests[0].name].concat();
            }
        }
    }
    for (at, finding) in build.findings.iter_mut().enumerate() {
        finding.novelty = own[at].or(finding.consequence_of.and_then(|cause| own[cause])).or(Some(others));
    }
    // The causes take each other's places, the newest first.
    let places: Vec<usize> = (0..own.len()).filter(|&at| own[at].is_some()).collect();
    let (mut sorted, mut order): (_, Vec<usize>) = (places.clone(), (0..own.len()).collect());
    sorted.sort_by_key(|&at| own[at]);
    places.iter().zip(sorted).for_each(|(&place, finding)| order[place] = finding);
    let moved = |old: usize| order.iter().position(|&it| it == old);
    let finding = |&old: &usize| Finding {
        consequence_of: build.findings[old].consequence_of.and_then(moved),
        ..build.findings[old].clone()
    };
    build.findings = order.iter().map(finding).collect();
    if let Some(tests) = &mut build.tests {
        tests.groups.iter_mut().for_each(|group| group.finding = group.finding.and_then(moved));
        tests.groups.sort_by_key(|group| group.novelty);
    }
}
