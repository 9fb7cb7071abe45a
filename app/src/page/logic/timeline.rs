//! When things happened: the bars of the timeline, and the times in the gutter.

use serde::{Deserialize, Serialize};
use whyred_parser::Step;
use whyred_parser::internal::words;

/// Each step's bar, as its start and width in parts of the whole; and the whole in milliseconds.
/// A step with a duration but no start follows its last sibling.
pub fn bars(steps: &[Step]) -> (Vec<Option<(f64, f64)>>, u64) {
    let origin = steps.iter().filter_map(|step| step.start_ms).min().unwrap_or(0) as f64;
    // Where the next child of the root, and of each step, would start.
    let mut next = vec![0.0f64; steps.len() + 1];
    let mut spans = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let parent = step.parent.filter(|&parent| parent < index).map_or(0, |parent| parent + 1);
        let start = step.start_ms.map_or(next[parent], |start| start as f64 - origin);
        let span = step.duration_ms.map(|ms| (start, ms as f64));
        next[index + 1] = start;
        next[parent] = next[parent].max(start + span.map_or(0.0, |span| span.1));
        spans.push(span);
    }
    let whole = spans.iter().flatten().map(|(start, width)| start + width).fold(1.0, f64::max);
    (spans.into_iter().map(|span| span.map(|(start, width)| (start / whole, width / whole))).collect(), whole as u64)
}

/// What the gutter shows of a row's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeMode {
    Off,
    #[default]
    Clock,
    SinceStep,
    Gap,
}

/// A silence of this many milliseconds is marked.
pub const LONG_GAP: i64 = 30_000;

impl TimeMode {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Clock, "Clock time"),
        (Self::SinceStep, "Time in step"),
        (Self::Gap, "Gap to last line"),
        (Self::Off, "No times"),
    ];

    pub fn text(self, time: i64, gap: Option<i64>, step_start: Option<i64>) -> String {
        let clock = |ms: i64| format!("{:02}:{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
        match self {
            Self::Off => String::new(),
            Self::Clock => clock(time.rem_euclid(86_400_000)),
            Self::SinceStep => step_start.map_or(String::new(), |start| clock((time - start).max(0))),
            Self::Gap => {
                gap.filter(|&gap| gap > 0).map_or(String::new(), |gap| format!("+{}", words::duration(gap as u64)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_without_a_start_follow_each_other() {
        let steps = whyred_parser::parse("", "ok  \ta\t1.000s\nok  \tb\t3.000s\n".into()).unwrap().steps;
        assert_eq!(bars(&steps), (vec![Some((0.0, 0.25)), Some((0.25, 0.75))], 4000));
    }

    #[test]
    fn the_gutter() {
        let texts = [TimeMode::Clock, TimeMode::SinceStep, TimeMode::Gap]
            .map(|mode| mode.text(90_061_000, Some(1500), Some(90_000_000)));
        assert_eq!(texts, ["01:01:01", "00:01:01", "+1.5 s"]);
    }
}
