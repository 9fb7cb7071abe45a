//! The times in the gutter of the log.

use serde::{Deserialize, Serialize};
use whyred_parser::internal::words;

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
    fn the_gutter() {
        let texts = [TimeMode::Clock, TimeMode::SinceStep, TimeMode::Gap]
            .map(|mode| mode.text(90_061_000, Some(1500), Some(90_000_000)));
        assert_eq!(texts, ["01:01:01", "00:01:01", "+1.5 s"]);
    }
}
