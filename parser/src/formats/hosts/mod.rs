//! The systems that run a job.

pub(super) mod annotator;
pub(super) mod azure;
pub(super) mod buildkite;
pub(super) mod circleci;
pub(super) mod github;
pub(super) mod gitlab;
pub(super) mod jenkins;
mod jenkins_pipeline;
mod runner_commands;
pub(super) mod rustwide;
pub(super) mod taskcluster;
pub(super) mod teamcity;
pub(super) mod travis;
