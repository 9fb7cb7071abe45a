//! GitHub, through the user's own `gh`. whyred has no network code and holds no token.
//!
//! `api` asks it, `jobs` finds runs and fetches their logs, `pull` explains the red ones as `checks`, and `comment`
//! posts that.

mod api;
mod checks;
mod comment;
mod jobs;
pub mod pull;

use self::api::Repository;
use crate::cache::Cache;
use crate::files::Found;

/// The logs of the last `count` runs of `workflow` on the default branch, each named `RUN/JOB.log`.
pub fn last_runs(workflow: &str, count: usize, cache: &Cache) -> Result<Vec<Found>, String> {
    let (repository, about) = Repository::of_checkout()?;
    let workflows = repository.list("actions/workflows", "workflows")?;
    let is_it = |it: &&serde_json::Value| {
        let file = api::text(&it["path"]).rsplit('/').next();
        it["name"] == workflow
            || it["path"] == workflow
            || file == Some(workflow)
            || it["id"].as_u64() == workflow.parse().ok()
    };
    let id =
        &workflows.iter().find(is_it).ok_or(format!("{} has no workflow called {workflow}", repository.name))?["id"];
    let runs = jobs::own_runs(&repository, id, api::text(&about["default_branch"]), count)?;
    if runs.is_empty() {
        return Err(format!("{workflow} has no finished run on the default branch"));
    }
    jobs::logs_of_runs(&repository, &runs, |_| true, cache).map(|logs| logs.into_iter().map(|(_, file)| file).collect())
}
