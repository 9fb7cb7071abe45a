//! Plain data that every stage and both shells share. Nothing here reads a log.

mod build;
mod details;
mod finding;
mod headline;
mod step;
pub mod words;

pub use build::{Build, CrateFeatures, Fold, Job, Notice, NoticeKind, Place, Run, Source, Verdict};
pub use details::{Annotation, Details, Field, Link, NamedLog, Severity};
pub use finding::{Blame, ExcerptRow, Finding};
pub use headline::Headline;
pub use step::{Status, Step, StepKind};
