//! Where the time went: the bars of the timeline, the part of it that is in view, and the biggest costs.

use serde::{Deserialize, Serialize};
use whyred_parser::internal::words;
use whyred_parser::{Build, Step};

/// A window is never narrower than this many milliseconds.
const NARROWEST: f64 = 10.0;

/// A step on the timeline. Times are milliseconds from the build's start.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub step: usize,
    pub start: f64,
    pub end: f64,
    /// The lane that the bar is drawn in. A step lies below its parent, and steps that overlap lie in different lanes.
    pub lane: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub bars: Vec<Bar>,
    /// The start and the end of each of the build's silences.
    pub silences: Vec<(f64, f64)>,
    pub length: f64,
    pub lanes: usize,
}

/// The part of a timeline that is in view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub start: f64,
    pub width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// The step's own time, less that of the steps within it.
    Step(usize),
    Silence(usize),
}

impl Timeline {
    pub fn of(build: &Build) -> Self {
        let starts = build.steps.iter().filter_map(|step| step.start_ms);
        let origin = starts.chain(build.silences.iter().map(|silence| silence.start_ms)).min().unwrap_or(0);
        let mut bars = bars(&build.steps, origin);
        let lanes = assign_lanes(&mut bars, &build.steps);
        let span = |start: i64, ms: u64| ((start - origin) as f64, (start - origin) as f64 + ms as f64);
        let silences: Vec<(f64, f64)> = build.silences.iter().map(|it| span(it.start_ms, it.duration_ms)).collect();
        let length = bars.iter().map(|bar| bar.end).chain(silences.iter().map(|it| it.1)).fold(NARROWEST, f64::max);
        Self { bars, silences, length, lanes }
    }

    pub fn whole(&self) -> Window {
        Window { start: 0.0, width: self.length }
    }
}

impl Window {
    /// Makes the window `factor` times as wide. The time at `pivot`, which runs from 0 at the left edge to 1 at the
    /// right, stays in place.
    pub fn zoomed(self, factor: f64, pivot: f64, length: f64) -> Self {
        let width = (self.width * factor).clamp(NARROWEST, length);
        Self { start: self.start + (self.width - width) * pivot, width }.panned(0.0, length)
    }

    /// The labels of the axis, from the left edge to the right. They are as exact as it takes to tell them apart.
    pub fn labels(self) -> [String; 5] {
        let times = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (self.start + share * self.width) as u64);
        let labels = times.map(words::duration);
        let exact = |ms: u64| format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000);
        if labels.windows(2).any(|pair| pair[0] == pair[1]) { times.map(exact) } else { labels }
    }

    /// Moves the window by `share` of its width.
    pub fn panned(self, share: f64, length: f64) -> Self {
        Self { start: (self.start + share * self.width).min(length - self.width).max(0.0), ..self }
    }

    /// Gives the left edge and the width of the visible part of a span, as fractions of the window's width.
    pub fn place(self, start: f64, end: f64) -> Option<(f64, f64)> {
        let [left, right] = [start, end].map(|time| (time - self.start) / self.width);
        (right >= 0.0 && left <= 1.0).then(|| (left.max(0.0), right.min(1.0) - left.max(0.0)))
    }
}

/// Gives the `count` biggest costs and their milliseconds, the biggest first.
pub fn costs(build: &Build, count: usize) -> Vec<(Cost, u64)> {
    let mut own: Vec<u64> = build.steps.iter().map(|step| step.duration_ms.unwrap_or(0)).collect();
    for step in &build.steps {
        if let Some(parent) = step.parent.and_then(|parent| own.get_mut(parent)) {
            *parent = parent.saturating_sub(step.duration_ms.unwrap_or(0));
        }
    }
    let steps = own.into_iter().enumerate().map(|(step, ms)| (Cost::Step(step), ms));
    let silences = build.silences.iter().enumerate().map(|(at, silence)| (Cost::Silence(at), silence.duration_ms));
    let mut costs: Vec<(Cost, u64)> = steps.chain(silences).filter(|&(_, ms)| ms > 0).collect();
    costs.sort_by_key(|&(_, ms)| std::cmp::Reverse(ms));
    costs.truncate(count);
    costs
}

/// A name for the step at `index` that no other of `costs` has.
pub fn name_among(costs: &[(Cost, u64)], index: usize, build: &Build) -> String {
    let names = |step: &Step| {
        let parent = step.parent.map(|parent| format!(" in {}", build.steps[parent].title())).unwrap_or_default();
        let at_line = format!("{}, from line {}", step.title(), words::number(step.first.line));
        [step.title().to_string(), format!("{}{parent}", step.title()), at_line]
    };
    let other = |(cost, _): &(Cost, u64)| match *cost {
        Cost::Step(step) if step != index => Some(names(&build.steps[step])),
        _ => None,
    };
    let (own, others): (_, Vec<_>) = (names(&build.steps[index]), costs.iter().filter_map(other).collect());
    own[(0..2).find(|&form| others.iter().all(|other| other[form] != own[form])).unwrap_or(2)].clone()
}

/// Makes a bar for each step that took time. A step with a duration but no start follows its previous sibling.
fn bars(steps: &[Step], origin: i64) -> Vec<Bar> {
    // This holds where the next child of the root, and of each step, would start.
    let mut next = vec![0.0f64; steps.len() + 1];
    let mut bars = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let parent = step.parent.filter(|&parent| parent < index).map_or(0, |parent| parent + 1);
        let start = step.start_ms.map_or(next[parent], |start| (start - origin) as f64);
        let end = start + step.duration_ms.unwrap_or(0) as f64;
        (next[index + 1], next[parent]) = (start, next[parent].max(end));
        if end > start {
            bars.push(Bar { step: index, start, end, lane: 0 });
        }
    }
    bars
}

/// Gives each bar the first lane of its depth that is free when it starts. Gives the number of lanes.
fn assign_lanes(bars: &mut [Bar], steps: &[Step]) -> usize {
    /// If more bars than this overlap at one depth, the rest share the last lane.
    const MOST_LANES: usize = 32;
    const ROUNDING_MS: f64 = 1000.0;
    bars.sort_by(|a, b| steps[a.step].depth.cmp(&steps[b.step].depth).then(a.start.total_cmp(&b.start)));
    let mut lanes = 0;
    for level in bars.chunk_by_mut(|a, b| steps[a.step].depth == steps[b.step].depth) {
        let mut ends = Vec::<f64>::new();
        for bar in level {
            // Tools round their times, so a step may seem to start just before the last has ended.
            let start = bar.start + ((bar.end - bar.start) / 4.0).min(ROUNDING_MS);
            let lane = ends.iter().position(|&end| end <= start).unwrap_or(ends.len().min(MOST_LANES - 1));
            ends.resize(ends.len().max(lane + 1), 0.0);
            (ends[lane], bar.lane) = (bar.end, lanes + lane);
        }
        lanes += ends.len();
    }
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(log: &str) -> Build {
        whyred_parser::parse("", log.into()).unwrap()
    }

    fn spans(build: &Build) -> Vec<(f64, f64, usize)> {
        Timeline::of(build).bars.iter().map(|bar| (bar.start, bar.end, bar.lane)).collect()
    }

    #[test]
    fn steps_without_a_start_follow_each_other_and_the_biggest_cost_is_first() {
        let build = build("ok  \ta\t1.000s\nok  \tb\t3.000s\n");
        assert_eq!(spans(&build), [(0.0, 1000.0, 0), (1000.0, 4000.0, 0)]);
        assert_eq!(costs(&build, 5), [(Cost::Step(1), 3000), (Cost::Step(0), 1000)]);
    }

    #[test]
    fn steps_that_overlap_get_lanes_of_their_own() {
        let mut build = build("ok  \ta\t2.000s\nok  \tb\t2.000s\nok  \tc\t1.000s\n");
        for (step, start) in build.steps.iter_mut().zip([0, 1000, 2000]) {
            step.start_ms = Some(start);
        }
        assert_eq!(spans(&build), [(0.0, 2000.0, 0), (1000.0, 3000.0, 1), (2000.0, 3000.0, 0)]);
    }

    #[test]
    fn a_window_zooms_about_its_pivot_and_stays_within_the_whole() {
        let half = Window { start: 0.0, width: 1000.0 }.zoomed(0.5, 0.8, 1000.0);
        assert_eq!(half, Window { start: 400.0, width: 500.0 });
        assert_eq!([half.panned(9.0, 1000.0).start, half.zoomed(9.0, 0.5, 1000.0).start], [500.0, 0.0]);
        assert_eq!([half.place(0.0, 650.0), half.place(0.0, 300.0)], [Some((0.0, 0.5)), None]);
    }
}
