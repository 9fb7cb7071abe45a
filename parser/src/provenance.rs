//! Whose build is it? Hosts and `git` print the repository, the commit and the machine as a job starts.

use std::collections::BTreeSet;
use std::io;

use crate::model::{Build, Commit, RowIndex};
use crate::text::{LogText, Pattern};

/// A job has checked out its code within so many rows.
const FIRST_ROWS: u64 = 1500;

static REPOSITORY: Pattern = Pattern::new(concat!(
    r#"(?m)git(?:\.exe"?)? remote add origin (\S+)|^(?:Cloning repository|Fetching upstream changes from) (\S+)"#,
    r"|^\$ git clone (?:--depth=\d+ (?:--branch=\S+ )?|-v -- )(\S+)",
));
/// GitLab prints no address. Only its own runners tell that a project is on gitlab.com.
static GITLAB_PROJECT: Pattern =
    Pattern::new(r"(?s) on \S+\.gitlab\.com\b.*?Git repository in /builds/([\w./-]+?)/\.git/");
static SHA: Pattern = Pattern::new(concat!(
    r#"(?m)git(?:\.exe"?)? log -1 --format='?%H'?\n'?([\da-f]{40})|^Checking out (?:Revision )?([\da-f]{8,40}) (?:as |\()"#,
    r"|^\$ git checkout -q?f ([\da-f]{40})|git checkout --progress --force ([\da-f]{40})",
));
static BRANCH: Pattern = Pattern::new(concat!(
    r"(?m) checkout --progress --force -B (\S+)|^Checking out Revision \w+ \((?:refs/remotes/)?(?:origin/)?([^)\s,]+)\)",
    r"|^Checking out \w+ as (?:detached HEAD \(ref is )?([\w./-]+?)\)?\.\.\.|^\$ git clone --depth=\d+ --branch=(\S+)",
));
static PULL_REQUEST: Pattern = Pattern::new(concat!(
    r"(?m)(?:checkout --progress --force |ref is |^\$ git fetch .*origin \+?)refs/(?:remotes/)?(?:pull|merge-requests)/(\d{1,9})/",
    r"|^Checking out Revision \w+ \((?:origin/)?PR-(\d{1,9})\)",
));
static STARTED_BY: Pattern = Pattern::new(r"(?m)^Started by (?:user )?(.{1,100}?)\s*$");
static MACHINE: Pattern = Pattern::new(concat!(
    r"(?m)^(?:Runner|Agent|Agent machine|Machine) name: '([^']+)'|^Building remotely on (\S+)",
    r"|^Running on (\S+) (?:in [/A-Z]|via )|^hostname: (\S+)",
));
static CHECKOUT: Pattern = Pattern::new(concat!(
    r"(?m)^Working directory is '([^']+)'|Git repository in (/builds/\S+)/\.git/",
    r"|^(?:Building .*in workspace|Running on \S+ in) (\S+)$",
));

/// Gives `build` what its first rows tell.
pub(crate) fn read(build: &mut Build, text: &LogText) -> io::Result<()> {
    if build.is_document() {
        return Ok(());
    }
    let head = text.copy(RowIndex(0)..RowIndex(FIRST_ROWS))?;
    let first = |pattern: &'static Pattern| pattern.captures::<4>(&head).map(|groups| groups.concat());
    let on_gitlab = first(&GITLAB_PROJECT).map(|path| format!("https://gitlab.com/{path}"));
    let repositories: BTreeSet<_> =
        all(&REPOSITORY, &head).filter_map(|url| web_address(&url)).chain(on_gitlab).collect();
    let shas: BTreeSet<_> = all(&SHA, &head).collect();
    // If there are several checkouts, the log does not say which is the project's own.
    if repositories.len() <= 1 && shas.len() <= 1 {
        let commit = Commit {
            repository: repositories.into_iter().next(),
            sha: shas.into_iter().next(),
            branch: first(&BRANCH).filter(|branch| !branch.starts_with("refs/") && branch != "detached"),
            pull_request: first(&PULL_REQUEST).and_then(|number| number.parse().ok()),
        };
        build.commit = Some(commit).filter(|commit| *commit != Commit::default());
    }
    (build.job.started_by, build.job.machine) = (first(&STARTED_BY), first(&MACHINE));
    // Travis clones into a folder that is named after the repository.
    let repository =
        build.commit.as_ref().and_then(|commit| commit.repository.as_ref()?.strip_prefix("https://github.com/"));
    let on_travis =
        repository.filter(|_| head.contains("$ git clone --depth")).map(|name| format!("/home/travis/build/{name}"));
    build.checkout = first(&CHECKOUT).or(on_travis);
    Ok(())
}

fn all<'a>(pattern: &'static Pattern, text: &'a str) -> impl Iterator<Item = String> + 'a {
    let matches = pattern.is_match(text).then(|| pattern.regex().captures_iter(text.as_bytes())).into_iter().flatten();
    matches.filter_map(|groups| text.get(groups.iter().skip(1).flatten().next()?.range()).map(String::from))
}

/// The page of the repository that `git` reaches at `remote`, without any user or password.
pub fn web_address(remote: &str) -> Option<String> {
    static REMOTE: Pattern = Pattern::new(
        r"^(?:(?:https?|ssh|git)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])([\w.~%/-]+?)(?:\.git)?/?$",
    );
    REMOTE.captures(remote).map(|[host, path]| format!("https://{host}/{path}"))
}
