//! The systems that run a job.

mod annotator;
mod azure;
mod buildkite;
mod circleci;
mod github;
mod github_errors;
mod gitlab;
mod jenkins;
mod jenkins_blame;
mod jenkins_pipeline;
mod runner_commands;
mod rustwide;
mod simple;
mod taskcluster;
mod teamcity;
mod test_report;
mod travis;

pub(super) use self::simple::SIMPLE_HOSTS;
use super::Host;

/// The hosts that have a reader of their own. If two match a log equally well, the earlier one is chosen.
pub(super) const HOSTS: &[&Host] = &[
    &jenkins::HOST,
    &github::HOST,
    &azure::HOST,
    &gitlab::HOST,
    &buildkite::HOST,
    &travis::HOST,
    &teamcity::HOST,
    &circleci::HOST,
    &taskcluster::HOST,
    &annotator::HOST,
    &rustwide::HOST,
    &test_report::HOST,
];
