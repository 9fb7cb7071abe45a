//! Findings for a recipe or a Buildbucket build. They hold no output, so a finding is a step that the producer marked.

use super::notice_unlisted;
use crate::limits;
use crate::model::{Blame, Build, Finding, Status, Step, words};

pub(crate) fn explain(build: &mut Build) {
    if matches!(build.verdict.status, Status::Success | Status::Unknown) {
        return;
    }
    let reason = build.verdict.reason.as_deref().unwrap_or("");
    let is_named = |step: &Step| reason.contains(&format!("'{}'", step.name));
    let mut failed: Vec<(usize, &Step)> = build.steps.iter().enumerate().rev().collect();
    failed.retain(|(_, step)| step.ended_badly() && (!step.contains_failure || is_named(step)));
    failed.sort_by_key(|(_, step)| !is_named(step));
    let finding = |(index, step): (usize, &Step)| {
        let (expected, infra) = (build.verdict.expected, step.status == Status::InfraFailure);
        let why = if is_named(step) {
            "The build's result names this step."
        } else {
            "The step is marked as failed; later ones rank higher."
        };
        Finding {
            kind: if expected { "expected-failure" } else { "step-failure" }.into(),
            title: if expected { "Failing step" } else { "Step failed" }.into(),
            summary: words::shorten(&step.name, 240),
            blame: if infra && !expected { Blame::Infra } else { Blame::Unknown },
            rule: "luci-status".into(),
            text: step.name.clone(),
            anchor: step.first,
            first: step.first,
            last: step.last,
            count: 1,
            step: Some(index),
            reasons: vec![why.into()],
            ..Finding::default()
        }
    };
    let unlisted = failed.len().saturating_sub(limits::FINDINGS);
    build.findings = failed.into_iter().take(limits::FINDINGS).map(finding).collect();
    notice_unlisted(build, unlisted > 0);
}
