//! Says why a large log's build failed before the log has been read.
//!
//! The lines with the host's own marks are skimmed from it, and the usual readers tell from those which steps failed.
//! With the output of just these steps put back, the text is explained as any log is.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::explain::{Options, explain};
use crate::diagnose::UserRules;
use crate::error::Error;
use crate::first_pass::FirstPass;
use crate::formats;
use crate::input::{PartKind, gather};
use crate::model::{Build, Finding, Status, Step, StepKind};
use crate::text::{Bytes, Skim};

/// If the marks or the failed steps take more than this, reading them twice would not pay.
const MOST_BYTES: u64 = 8 << 20;
/// The host is told from this many bytes.
const HEAD_BYTES: u64 = 16 << 10;
const BYTES_AT_ONCE: usize = 1 << 20;

/// The likely cause of a log that is still being read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlyVerdict {
    pub status: Status,
    pub outcome: String,
    /// Of its places, only the lines mean anything, and those only if `is_numbered`.
    pub cause: Finding,
    pub step: Option<String>,
    pub is_numbered: bool,
}

/// Gives `tell` a verdict if `file` shows a failed step. Most failures stand near the end, so it first tries the last
/// `tail_bytes` alone, and then a longer tail. The whole file then confirms that verdict with its lines' numbers, or
/// withdraws it with `None`. It awaits `pause` now and then, with the offset that it will read next if it is skimming.
pub async fn explain_early(
    file: &dyn Bytes,
    tail_bytes: u64,
    rules: &UserRules,
    mut pause: impl AsyncFnMut(Option<u64>),
    mut tell: impl FnMut(Option<EarlyVerdict>),
) -> Result<(), Error> {
    let head = file.read_range(0..file.size().min(HEAD_BYTES))?;
    let literals = formats::detect(&String::from_utf8_lossy(&head)).step_literals();
    if literals.is_empty() {
        return Ok(());
    }
    let mut starts = [tail_bytes, MOST_BYTES, u64::MAX].map(|bytes| file.size().saturating_sub(bytes)).to_vec();
    starts.dedup();
    let mut has_told = false;
    for start in starts {
        if has_told && start > 0 {
            continue;
        }
        let skim = Skim::of(file, start, literals, MOST_BYTES, &mut async |offset| pause(Some(offset)).await).await?;
        let Some(skim) = skim else {
            tell(None);
            break;
        };
        let failed = failed_lines(&outline(&skim.text, &mut pause).await?);
        let fills_tail = |lines: &RangeInclusive<u64>| {
            let last = skim.lines.get((*lines.end() as usize).saturating_sub(1));
            start > 0 && last.is_some_and(|line| line.bytes.start > start + MOST_BYTES / 2)
        };
        let verdict = match Abridged::of(file, &skim, &failed)? {
            // The failed step is so long that skimming the rest would only delay the full reading.
            None if failed.iter().any(fills_tail) => break,
            Some(abridged) if !failed.is_empty() => abridged.explain(rules, start == 0, &mut pause).await?,
            _ => None,
        };
        has_told = verdict.is_some();
        tell(verdict);
    }
    Ok(())
}

async fn outline(text: &[u8], pause: &mut impl AsyncFnMut(Option<u64>)) -> Result<Build, Error> {
    let mut pass = FirstPass::default();
    pass.begin_part(PartKind::Main)?;
    for chunk in text.chunks(BYTES_AT_ONCE) {
        pass.push(chunk)?;
        pause(None).await;
    }
    Ok(pass.finish()?.build)
}

/// The lines of the innermost of the host's steps that failed or never ended.
fn failed_lines(build: &Build) -> Vec<RangeInclusive<u64>> {
    let is_suspect = |step: &&Step| {
        let has_passed = matches!(step.status, Status::Success | Status::Warning | Status::Skipped);
        !has_passed && step.kind != StepKind::Group && !step.kind.is_tools_own()
    };
    let outer: HashSet<usize> = build.steps.iter().filter(is_suspect).filter_map(|step| step.parent).collect();
    let innermost = build.steps.iter().enumerate().filter(|(at, step)| is_suspect(step) && !outer.contains(at));
    innermost.map(|(_, step)| step.first.line..=step.last.line).collect()
}

/// A log without the output of its passed steps.
#[derive(Default)]
struct Abridged {
    text: Vec<u8>,
    /// For each line that was skimmed, its number here and its number in the log.
    numbers: Vec<(u64, u64)>,
}

impl Abridged {
    /// Puts back what stands below each of the `failed` lines of `skim`, unless that is too much.
    fn of(file: &dyn Bytes, skim: &Skim, failed: &[RangeInclusive<u64>]) -> Result<Option<Self>, Error> {
        let mut has_failed = vec![false; skim.lines.len() + 1];
        for lines in failed {
            has_failed
                .iter_mut()
                .take(*lines.end() as usize + 1)
                .skip(*lines.start() as usize)
                .for_each(|it| *it = true);
        }
        let (mut abridged, mut number) = (Self::default(), 1);
        for (at, (kept, own)) in skim.lines.iter().zip(skim.text.split_inclusive(|&byte| byte == b'\n')).enumerate() {
            abridged.numbers.push((number, kept.number));
            let start = abridged.text.len();
            match skim.lines.get(at + 1).filter(|next| has_failed[at + 1] && next.bytes.start > kept.bytes.end) {
                Some(next) if start as u64 + next.bytes.start - kept.bytes.start > MOST_BYTES => return Ok(None),
                Some(next) => abridged.text.extend(file.read_range(kept.bytes.start..next.bytes.start)?),
                None => abridged.text.extend_from_slice(own),
            }
            number += memchr::memchr_iter(b'\n', &abridged.text[start..]).count() as u64;
        }
        Ok(Some(abridged))
    }

    async fn explain(
        self,
        rules: &UserRules,
        is_numbered: bool,
        pause: &mut impl AsyncFnMut(Option<u64>),
    ) -> Result<Option<EarlyVerdict>, Error> {
        let input = gather(vec![(String::new(), Rc::new(self.text))])?.pop().ok_or(Error::Empty)?;
        let build = explain(input, Options::unhashed(rules), async |_| pause(None).await).await?.build;
        let status = build.verdict.status;
        let Some(mut cause) =
            build.findings.first().cloned().filter(|_| status.is_failure() || status == Status::Canceled)
        else {
            return Ok(None);
        };
        for place in cause.excerpt.iter_mut().map(|row| &mut row.place).chain([&mut cause.anchor]) {
            let above = self.numbers.partition_point(|numbers| numbers.0 <= place.line);
            let (own, in_log) = self.numbers[above.saturating_sub(1)];
            place.line = in_log + (place.line - own);
        }
        let step = cause.step.map(|step| build.steps[step].title().into());
        Ok(Some(EarlyVerdict { status, outcome: build.headline().outcome, cause, step, is_numbered }))
    }
}
