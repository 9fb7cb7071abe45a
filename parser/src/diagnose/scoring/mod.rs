//! Scores evidence. `weigh` gives it `features`, each with a weight and words for "Why?". Where no rule is sure, `guess`
//! adds more, one of which is what the `line_model` makes of its words. A `study` collects them for fitting.

pub(crate) mod features;
pub(crate) mod guess;
pub mod line_model;
pub(crate) mod study;
pub(crate) mod weigh;
