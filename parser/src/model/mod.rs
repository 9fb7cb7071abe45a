//! Plain data that every stage and both shells share. Nothing here reads a log.

mod build;
mod comparison;
mod details;
mod finding;
mod headline;
mod phrases;
mod step;
pub mod words;

pub use build::{Build, CrateFeatures, Fold, Job, Notice, NoticeKind, Place, Run, Source, Verdict};
pub(crate) use comparison::unnumbered;
pub use comparison::{Case, Change, Comparison, Edit, Group, News, Sign, StepPair, Subject, Tally};
pub use details::{Annotation, Details, Field, Link, NamedLog, Severity};
pub use finding::{Blame, ExcerptRow, Finding};
pub use headline::Headline;
pub use phrases::Word;
pub use step::{Status, Step, StepKind};
