//! Plain data that every stage and both shells share. Nothing here reads a log.

mod build;
mod causes;
mod choices;
mod comparison;
mod details;
mod finding;
mod headline;
mod imprint;
mod key;
pub mod marking;
mod phrases;
mod place;
mod rule_effects;
mod step;
mod test_run;
pub mod words;

pub use build::{Build, Commit, CrateFeatures, Job, Notice, NoticeKind, Source, Verdict};
pub(crate) use causes::Independent;
pub use causes::{Novelty, Standing};
pub use choices::{Choices, LineSpan, Position, Redaction};
pub(crate) use comparison::unnumbered;
pub use comparison::{Case, Change, Comparison, Edit, Group, News, Sign, StepPair, Subject, Tally};
pub use details::{Annotation, Details, Field, Link, NamedLog, Severity};
pub use finding::{Blame, ExcerptRow, Finding};
pub(crate) use imprint::{Imprint, Imprints};
pub(crate) use key::{Key, key_of};
pub use phrases::Word;
pub(crate) use place::merged;
pub use place::{Fold, FoldKind, LineNumber, Offset, Place, RowIndex, Run, Silence};
pub(crate) use rule_effects::{KnownIssue, RuleEffects};
pub use step::{Status, Step, StepKind};
pub use test_run::{FailedTest, TestGroup, Tests};
