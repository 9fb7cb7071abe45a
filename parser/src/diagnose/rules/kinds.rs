//! The kinds of finding: what each is called, whom it blames, and what to try.

use crate::model::Blame::{self, Code, Infra, Unknown};
use crate::model::Finding;

#[derive(PartialEq)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub title: &'static str,
    pub blame: Blame,
    pub advice: Option<&'static str>,
    pub class: Class,
}

/// What the ranking needs to know of a kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// A test failed. Tests are often told apart by a number alone.
    Test,
    /// Something was thrown or reported, which within a failed test is that test's failure.
    Thrown,
    /// A command failed, which does not say why.
    Command,
    /// A linter found something, and may name the file once above its positions.
    Check,
    /// A figure missed its threshold, which fails a run whose tests all passed.
    Threshold,
    /// A file is missing, perhaps because an earlier step did not make it.
    MissingFile,
    MissingCommand,
    /// Something was stopped from outside, for taking too long or by request.
    Stopped,
    Other,
}

pub(crate) static TEST_FAILURE: &Kind = named("test-failure");
pub(crate) static COMMAND_FAILED: &Kind = named(Finding::COMMAND_FAILED);

const fn kind(name: &'static str, title: &'static str, blame: Blame) -> Kind {
    Kind { name, title, blame, advice: None, class: Class::Other }
}

const fn advised(name: &'static str, title: &'static str, blame: Blame, advice: &'static str) -> Kind {
    Kind { advice: Some(advice), ..kind(name, title, blame) }
}

const fn classed(name: &'static str, title: &'static str, blame: Blame, class: Class) -> Kind {
    Kind { class, ..kind(name, title, blame) }
}

const KINDS: &[Kind] = &[
    advised(
        "disk-full",
        "Disk full",
        Infra,
        "Free space on the machine (caches, old workspaces, Docker images) or give it a larger disk.",
    ),
    advised(
        "out-of-memory",
        "Out of memory",
        Infra,
        "Run fewer jobs at once, or raise the memory limit of the machine, container or heap.",
    ),
    advised(
        "resource-limit",
        "System limit reached",
        Infra,
        "Raise the limit (ulimit, sysctl), or look for what leaks files or processes.",
    ),
    advised(
        "agent-lost",
        "Agent lost",
        Infra,
        "Run the job again. If it recurs, see whether the machine runs out of memory or is preempted.",
    ),
    advised(
        "network",
        "Network error",
        Infra,
        "Run the job again. If it recurs, check the host's status, DNS, and the proxy.",
    ),
    advised(
        "rate-limit",
        "Rate limit",
        Infra,
        "Wait and run the job again; sign in to the service, or use a mirror or cache.",
    ),
    advised(
        "certificate",
        "TLS error",
        Infra,
        "Check the server's certificate, the machine's CA bundle and its clock.",
    ),
    advised(
        "credentials",
        "Not authorised",
        Infra,
        "Check that the token or key is there and has not expired. Jobs from forks get no secrets.",
    ),
    advised("container", "Container error", Infra, "Check that the Docker daemon runs, and why the container stopped."),
    Kind {
        class: Class::Stopped,
        ..advised("timeout", "Timed out", Unknown, "See what ran last: it hung, or the time limit is too short.")
    },
    advised(
        "killed",
        "Process killed",
        Infra,
        "A kill without a message is most often for memory: run fewer jobs at once.",
    ),
    classed("canceled", "Canceled", Unknown, Class::Stopped),
    kind("compile-error", "Compile error", Code),
    kind("link-error", "Link error", Code),
    kind("compiler-crash", "Internal compiler error", Unknown),
    classed("test-failure", "Test failed", Code, Class::Test),
    classed("lint", "Check failed", Code, Class::Check),
    kind("formatting", "Not formatted", Code),
    kind("files-differ", "Files differ from the commit", Code),
    classed("coverage", "Coverage too low", Code, Class::Threshold),
    kind("documentation", "Documentation error", Code),
    kind("broken-link", "Broken link", Unknown),
    kind("vulnerability", "Vulnerability found", Code),
    kind("dependency", "Dependency problem", Unknown),
    kind("configuration", "Configuration error", Code),
    classed("exception", "Exception", Code, Class::Thrown),
    kind("crash", "Crash", Code),
    kind("sanitizer", "Sanitizer report", Code),
    classed("missing-command", "Command not found", Unknown, Class::MissingCommand),
    classed("missing-file", "File not found", Unknown, Class::MissingFile),
    kind("permission", "Permission denied", Unknown),
    kind("version-control", "Version control error", Unknown),
    kind("script-error", "Script error", Code),
    classed(Finding::COMMAND_FAILED, "Command failed", Unknown, Class::Command),
    classed("error", "Error", Unknown, Class::Thrown),
    kind("last-output", "Last output", Unknown),
    kind("custom", "Your rule", Unknown),
];

/// Finds the kind with this name. The rules call this at compile time, so a wrong name fails the build.
pub(crate) const fn named(name: &str) -> &'static Kind {
    let mut at = 0;
    while !KINDS[at].name.eq_ignore_ascii_case(name) {
        at += 1;
    }
    &KINDS[at]
}
