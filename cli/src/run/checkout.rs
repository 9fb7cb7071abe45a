//! What is being built, and where: from the CI's variables, and else from git.

use std::path::Path;

use whyred_parser::Commit;
use whyred_parser::internal::Known;

use super::ci::Ci;
use crate::revisions::git;

/// What is known before the command starts, which may itself move to another commit.
pub fn known() -> Known {
    let mut known = Ci::of_environment().map(Ci::known).unwrap_or_default();
    if (known.commit.is_none() || known.checkout.is_none())
        && let Some((root, commit)) = root_and_commit()
    {
        known.checkout.get_or_insert(root);
        known.commit.get_or_insert(commit);
    }
    known.directory = known.checkout.as_deref().and_then(|checkout| directory_within(Path::new(checkout)));
    known
}

/// The root of the work tree and its commit. That has no repository, since a link to it would be wrong if the commit is
/// not pushed, or the files have changed since.
fn root_and_commit() -> Option<(String, Commit)> {
    let answer = git(&["rev-parse", "--show-toplevel", "HEAD", "--abbrev-ref", "HEAD"], &[], None).ok()?;
    let [root, sha, branch] = str::from_utf8(&answer).ok()?.lines().collect::<Vec<_>>().try_into().ok()?;
    let mut commit = Commit::default();
    commit.sha = Some(sha.into());
    commit.branch = (branch != "HEAD").then(|| branch.into());
    Some((root.into(), commit))
}

/// The working directory as a path that starts with `checkout`, although a link may lead to either.
fn directory_within(checkout: &Path) -> Option<String> {
    let here = Path::new(".").canonicalize().ok()?;
    let inner = here.strip_prefix(checkout.canonicalize().ok()?).map(|inner| checkout.join(inner));
    Some(inner.unwrap_or(here).display().to_string())
}
