//! Finds a lasting rise in the time that a step or a test takes.

use serde::{Deserialize, Serialize};

use super::{History, JobRecord, Kind};

/// A change needs this many runs on either side of it.
const LEAST_RUNS: usize = 3;
/// The median must rise by this much, by this factor, and by this many times the deviation of either side.
const LEAST_RISE_MS: u64 = 500;
const LEAST_FACTOR: f64 = 1.25;
const LEAST_DEVIATIONS: u64 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slower {
    pub kind: Kind,
    pub id: String,
    /// This is empty unless the history has several jobs.
    pub job: String,
    pub since: usize,
    pub before_ms: u64,
    pub after_ms: u64,
}

impl History {
    /// `jobs` are one job's in every run, and `label` is how that job is shown.
    pub(super) fn slower(&self, jobs: &[Option<&JobRecord>], label: &str) -> Vec<Slower> {
        let mut series = vec![Vec::new(); self.subjects.len()];
        let is_long = self.subjects_that_took(LEAST_RISE_MS);
        for (run, job) in jobs.iter().enumerate().filter_map(|(run, job)| Some((run, (*job)?))) {
            for &(subject, ms) in job.times.iter().filter(|it| is_long[it.0 as usize]) {
                series[subject as usize].push((run, u64::from(ms)));
            }
        }
        let slower = |(subject, times): (&super::Subject, Vec<(usize, u64)>)| {
            let (at, before_ms, after_ms) = rise(&times.iter().map(|it| it.1).collect::<Vec<_>>())?;
            Some(Slower {
                kind: subject.kind,
                id: subject.id.clone(),
                job: label.into(),
                since: times[at].0,
                before_ms,
                after_ms,
            })
        };
        self.subjects.iter().zip(series).filter_map(slower).collect()
    }

    /// For each subject, whether it has ever taken `least_ms`.
    pub(super) fn subjects_that_took(&self, least_ms: u64) -> Vec<bool> {
        let mut has_taken = vec![false; self.subjects.len()];
        for &(subject, ms) in self.runs.iter().flat_map(|run| &run.jobs).flat_map(|job| &job.times) {
            has_taken[subject as usize] |= u64::from(ms) >= least_ms;
        }
        has_taken
    }
}

/// The index at which `times` rose for good, and their medians before and after it.
fn rise(times: &[u64]) -> Option<(usize, u64, u64)> {
    let splits = LEAST_RUNS..=times.len().checked_sub(LEAST_RUNS)?;
    // A first guess parts the logarithms best. Their medians then place the change, whatever the outliers.
    let sums = running_sums(times.iter().map(|&ms| (ms as f64 + 1.0).ln()));
    let contrast = |at: usize| {
        let (before, after) = (at as f64, (times.len() - at) as f64);
        ((sums[times.len()] - sums[at]) / after - sums[at] / before) * (before * after).sqrt()
    };
    let guess = splits.clone().max_by(|&a, &b| contrast(a).total_cmp(&contrast(b)))?;
    let middle = median(&times[..guess]).midpoint(median(&times[guess..]));
    let highs = running_sums(times.iter().map(|&ms| f64::from(ms > middle)));
    let misplaced = |at: usize| (2.0 * highs[at] + (times.len() - at) as f64 - highs[times.len()]) as usize;
    let at = splits.min_by_key(|&at| misplaced(at))?;
    let (before, after) = (median(&times[..at]), median(&times[at..]));
    let deviation = |part: &[u64], centre: u64| median(&part.iter().map(|ms| ms.abs_diff(centre)).collect::<Vec<_>>());
    let noise = deviation(&times[..at], before).max(deviation(&times[at..], after));
    let stands_out =
        after >= before + LEAST_RISE_MS.max(LEAST_DEVIATIONS * noise) && after as f64 >= before as f64 * LEAST_FACTOR;
    let is_clear =
        |part: &[u64], is_high: bool| part.iter().filter(|&&ms| (ms > middle) == is_high).count() * 5 >= part.len() * 4;
    let lasts = is_clear(&times[..at], false)
        && is_clear(&times[at..], true)
        && median(&times[times.len() - LEAST_RUNS..]) > middle;
    (stands_out && lasts).then_some((at, before, after))
}

/// The sum of the first none, the first one, and so on.
fn running_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    values.for_each(|value| sums.push(sums[sums.len() - 1] + value));
    sums
}

fn median(values: &[u64]) -> u64 {
    *values.to_vec().select_nth_unstable(values.len() / 2).1
}
