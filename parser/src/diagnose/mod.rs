//! The second pass: why did the build fail? Every verdict is in by now, so only the rows that matter are read again.
//!
//! The `search` reads them, tries the `rules` on each, and cuts them into `blocks`. `scoring` weighs those, and
//! `verdict` holds the build's status against them. The best become `findings`, in the words of `wording`.

mod blocks;
mod findings;
mod material;
mod rules;
mod scoring;
mod search;
mod test_failure;
mod test_findings;
mod verdict;
mod wording;

pub(crate) use material::Material;
pub(crate) use rules::book::is_inert;
pub use rules::user_rule::UserRule;
pub use rules::user_rules::UserRules;
pub use scoring::line_model;
pub use scoring::study::{Candidate, Study};
pub(crate) use verdict::proof::{withhold_if_incomplete, withhold_if_partial};

use self::findings::{documents, fallback, stall};
use self::search::plan;
use self::test_findings::add_tests;
use self::verdict::{proof, prose};
use self::wording::fingerprint::add_fingerprints;
pub(crate) use self::wording::fingerprint::{Gist, exact_shape, is_bare_ending, overlap, shape};
use crate::error::Error;
use crate::model::{Build, NoticeKind, RowIndex, Status};

/// Gives `build` its findings, and withholds a success that lacks proof. It awaits `pause` between chunks of rows.
pub(crate) async fn explain(
    build: &mut Build,
    material: Material<'_>,
    mut pause: impl AsyncFnMut(),
) -> Result<(), Error> {
    if material.has_exit_code && build.verdict.status == Status::Success {
        return Ok(add_tests(build, &material, &[])?);
    }
    withhold_if_incomplete(build);
    if build.is_document() {
        documents::explain(build);
        add_fingerprints(build);
        return Ok(());
    }
    let has_verdict = material.has_exit_code || material.has_host && build.verdict.status != Status::Unknown;
    if !has_verdict && prose::is_patch(material.text)? {
        *build = Build { source: std::mem::take(&mut build.source), ..Build::default() };
        let text =
            "This is a patch, not a log. For what it does to recipe expectations, run `whyred diff main..change`.";
        build.add_notice(NoticeKind::Doubt, text);
        return Ok(());
    }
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
            return Ok(add_tests(build, &material, &[])?);
        }
    }
    let found = search::search(build, plan::for_cause(build), &material, &mut pause).await?;
    let silenced: Vec<RowIndex> = found.silenced.iter().map(|it| it.row()).collect();
    findings::judge_and_add(build, found, &material);
    add_tests(build, &material, &silenced)?;
    if build.verdict.status.is_failure() && build.findings.is_empty() && silenced.is_empty() {
        fallback::name_failed_step(build, material.text)?;
    }
    add_fingerprints(build);
    stall::name_what_ran(build);
    proof::tidy_doubts(build, contradiction);
    Ok(())
}
