//! Why did the build fail? Rules find evidence as the rows stream by; once every verdict is in, the evidence is
//! weighed by where it stands, and grouped into findings.

mod blocks;
mod collector;
mod cues;
mod documents;
mod evidence;
mod findings;
mod headline;
mod kinds;
mod recent;
mod rules;
mod user_rules;
mod weigh;

pub(crate) use collector::Collector;
pub(crate) use documents::explain_document;
pub(crate) use rules::RuleBook;
pub use user_rules::{UserRule, UserRules};
