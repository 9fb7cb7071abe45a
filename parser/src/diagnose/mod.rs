//! The second pass: why did the build fail? Every verdict is in by now, so only the rows that matter are read again.
//!
//! `plan` chooses them, `rows` reads them and tries the rules, `blocks` cuts them into blocks, and `evidence` says what
//! each block is. `weigh` gives the blocks their features, whose weights are in `features` or, where no rule is sure,
//! in `fitted`. `inference` tells a failure that no producer has stated. `findings` groups the best,
//! and `headline` words them. `proof` decides whether a success stands.

mod blame;
mod block;
mod blocks;
mod book;
mod cues;
mod documents;
mod evidence;
mod extent;
mod failed_tests;
mod fallback;
mod features;
mod findings;
mod fingerprint;
mod fitted;
mod headline;
mod inference;
mod kinds;
mod last_output;
mod location;
mod plan;
mod proof;
mod prose;
mod rows;
mod rules;
mod search;
mod setting;
mod shortlist;
mod stall;
mod traits;
mod user_rule;
mod user_rules;
mod weigh;
mod wording;

use std::ops::Range;

pub use fitted::{Candidate, Study};
pub(crate) use proof::{withhold_if_incomplete, withhold_if_partial};
pub use user_rule::UserRule;
pub use user_rules::UserRules;

use self::book::RuleBook;
use self::failed_tests::FailedTests;
use self::fingerprint::add_fingerprints;
use crate::formats::Notes;
use crate::model::{Build, RowIndex, Status};
use crate::text::{LogText, RowSet};
use crate::{Error, testing};

/// What the second pass works from, besides the tree.
pub(crate) struct Material<'a> {
    pub text: &'a LogText,
    pub notes: &'a Notes,
    pub tests: &'a testing::Watcher,
    pub book: &'a RuleBook,
    /// The rows for which no producer has stated a result.
    pub unvouched: Vec<Range<RowIndex>>,
    /// The unvouched rows that stand above the first line of a host's log.
    pub preambles: Vec<Range<RowIndex>>,
    pub has_host: bool,
    /// Whether the verdict comes from the exit code of the log's command, and so needs no proof.
    pub has_exit_code: bool,
    /// The rows that the passing run lacks, if there is one to compare with.
    pub new_rows: Option<&'a RowSet>,
    pub study: Option<&'a Study>,
}

/// Gives `build` its findings, and withholds a success that lacks proof. It awaits `pause` between chunks of rows.
pub(crate) async fn explain(
    build: &mut Build,
    material: Material<'_>,
    mut pause: impl AsyncFnMut(),
) -> Result<(), Error> {
    if material.has_exit_code && build.verdict.status == Status::Success {
        FailedTests::default().finish(build, material.tests);
        return Ok(());
    }
    withhold_if_incomplete(build);
    if build.is_document() {
        documents::explain(build);
        add_fingerprints(build, Vec::new());
        return Ok(());
    }
    let has_verdict = material.has_exit_code || material.has_host && build.verdict.status != Status::Unknown;
    let may_be_written = !has_verdict && material.text.size() < prose::LONGEST;
    if may_be_written && prose::is_written(&material.text.copy(RowIndex::ALL)?, material.book) {
        // What the readers took for a tool's output was only quoted.
        let (source, notices) = (std::mem::take(&mut build.source), std::mem::take(&mut build.notices));
        *build = Build { source, notices, ..Build::default() };
        return Ok(());
    }
    let mut contradiction = None;
    if build.verdict.status == Status::Success {
        let plan = plan::for_proof(build, &material.unvouched);
        let found = search::search(build, plan, &material, &mut pause).await?;
        contradiction = proof::withhold_if_contradicted(build, &found, &material);
        if contradiction.is_none() {
            proof::mark_if_cut_off(build, &material)?;
            proof::withhold_if_log_goes_on(build, &found, &material);
            FailedTests::default().finish(build, material.tests);
            return Ok(());
        }
    }
    let mut found = search::search(build, plan::for_cause(build), &material, &mut pause).await?;
    let (is_any_silenced, failed_tests) = (!found.silenced.is_empty(), std::mem::take(&mut found.failed_tests));
    findings::judge_and_add(build, found, &material);
    if build.verdict.status.is_failure() && build.findings.is_empty() && !is_any_silenced {
        fallback::name_failed_step(build, material.text)?;
    }
    let essences_of_tests = failed_tests.finish(build, material.tests);
    add_fingerprints(build, essences_of_tests);
    stall::name_what_ran(build);
    proof::tidy_doubts(build, contradiction);
    Ok(())
}
