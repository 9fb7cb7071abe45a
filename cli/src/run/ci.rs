//! The CI that we run in, and what its variables say of the job.

use whyred_parser::Commit;
use whyred_parser::internal::{Known, journal};

#[derive(Clone, Copy, PartialEq)]
pub enum Ci {
    GitHub,
    GitLab,
    Buildkite,
    Jenkins,
    Other,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Ci {
    pub fn of_environment() -> Option<Self> {
        let signs = [
            ("GITHUB_ACTIONS", Self::GitHub),
            ("GITLAB_CI", Self::GitLab),
            ("BUILDKITE", Self::Buildkite),
            ("JENKINS_URL", Self::Jenkins),
            ("CI", Self::Other),
            ("TF_BUILD", Self::Other),
            ("TEAMCITY_VERSION", Self::Other),
        ];
        signs.into_iter().find(|(name, _)| variable(name).is_some()).map(|(_, ci)| ci)
    }

    pub fn known(self) -> Known {
        let [remote, sha, branch, pull_request, checkout, job_url] = match self {
            Self::GitHub => github(),
            Self::GitLab => [
                "CI_PROJECT_URL",
                "CI_COMMIT_SHA",
                "CI_COMMIT_REF_NAME",
                "CI_MERGE_REQUEST_IID",
                "CI_PROJECT_DIR",
                "CI_JOB_URL",
            ]
            .map(variable),
            Self::Buildkite => ["REPO", "COMMIT", "BRANCH", "PULL_REQUEST", "BUILD_CHECKOUT_PATH", "BUILD_URL"]
                .map(|name| variable(&format!("BUILDKITE_{name}"))),
            Self::Jenkins => {
                ["GIT_URL", "GIT_COMMIT", "GIT_BRANCH", "CHANGE_ID", "WORKSPACE", "BUILD_URL"].map(variable)
            }
            Self::Other => return Known::default(),
        };
        let mut commit = Commit::default();
        commit.repository = remote.and_then(|remote| journal::web_address(&remote));
        commit.sha = sha.filter(|sha| sha.bytes().all(|byte| byte.is_ascii_hexdigit()));
        commit.branch = branch;
        commit.pull_request = pull_request.and_then(|number| number.parse().ok());
        Known {
            commit: Some(commit).filter(|commit| *commit != Commit::default()),
            checkout,
            job_url,
            ..Known::default()
        }
    }
}

/// GitHub has no one variable for the repository, the pull request or the job's address.
fn github() -> [Option<String>; 6] {
    let repository = variable("GITHUB_SERVER_URL")
        .zip(variable("GITHUB_REPOSITORY"))
        .map(|(server, name)| format!("{server}/{name}"));
    let job_url = repository
        .as_ref()
        .zip(variable("GITHUB_RUN_ID"))
        .map(|(repository, run)| format!("{repository}/actions/runs/{run}"));
    let pull_request =
        variable("GITHUB_REF").and_then(|name| Some(name.strip_prefix("refs/pull/")?.split('/').next()?.to_string()));
    let branch = variable("GITHUB_HEAD_REF").or(variable("GITHUB_REF_NAME"));
    [repository, variable("GITHUB_SHA"), branch, pull_request, variable("GITHUB_WORKSPACE"), job_url]
}
