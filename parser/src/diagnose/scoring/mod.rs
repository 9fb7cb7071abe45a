//! Scores evidence. `weigh` gives it `features`, each with a weight and words for "Why?". Where no rule is sure, its
//! `traits` are scored by the `fitted` model.

pub(crate) mod features;
pub(crate) mod fitted;
pub(crate) mod traits;
pub(crate) mod weigh;
