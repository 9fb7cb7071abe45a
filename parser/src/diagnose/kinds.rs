//! The kinds of finding: what each is called, whom it blames, and what to try.

use crate::model::Blame::{self, Code, Infra, Unknown};

pub(super) struct Kind {
    pub name: &'static str,
    pub title: &'static str,
    pub blame: Blame,
    pub advice: Option<&'static str>,
}

const fn kind(name: &'static str, title: &'static str, blame: Blame) -> Kind {
    Kind { name, title, blame, advice: None }
}

const fn advised(name: &'static str, title: &'static str, blame: Blame, advice: &'static str) -> Kind {
    Kind { name, title, blame, advice: Some(advice) }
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
    advised("timeout", "Timed out", Unknown, "See what ran last: it hung, or the time limit is too short."),
    advised(
        "killed",
        "Process killed",
        Infra,
        "A kill without a message is most often for memory: run fewer jobs at once.",
    ),
    kind("canceled", "Canceled", Unknown),
    kind("compile-error", "Compile error", Code),
    kind("link-error", "Link error", Code),
    kind("compiler-crash", "Internal compiler error", Unknown),
    kind("test-failure", "Test failed", Code),
    kind("lint", "Check failed", Code),
    kind("formatting", "Not formatted", Code),
    kind("files-differ", "Files differ from the commit", Code),
    kind("coverage", "Coverage too low", Code),
    kind("documentation", "Documentation error", Code),
    kind("broken-link", "Broken link", Unknown),
    kind("vulnerability", "Vulnerability found", Code),
    kind("dependency", "Dependency problem", Unknown),
    kind("configuration", "Configuration error", Code),
    kind("exception", "Exception", Code),
    kind("crash", "Crash", Code),
    kind("sanitizer", "Sanitizer report", Code),
    kind("missing-command", "Command not found", Unknown),
    kind("missing-file", "File not found", Unknown),
    kind("permission", "Permission denied", Unknown),
    kind("version-control", "Version control error", Unknown),
    kind("script-error", "Script error", Code),
    kind("command-failed", "Command failed", Unknown),
    kind("error", "Error", Unknown),
    kind("last-output", "Last output", Unknown),
    kind("custom", "Your rule", Unknown),
];

/// The kind of this name. Rules call it while compiling, so a wrong name does not build.
pub(super) const fn named(name: &str) -> &'static Kind {
    let mut at = 0;
    while !KINDS[at].name.eq_ignore_ascii_case(name) {
        at += 1;
    }
    &KINDS[at]
}
