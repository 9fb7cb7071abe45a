//! Reads a build log or a LUCI recipe expectation, and says why the build failed.
//!
//! [`parse`] takes a file's bytes and gives a [`Build`]: its [`Verdict`], a tree of [`Step`]s, and [`Finding`]s, best
//! first. Containers, encodings and formats are recognised by content. Nothing here touches the file system, the
//! network or a clock.
//!
//! The types implement serde's traits so that the page can pass them between threads. That form may change in any
//! release; the one to store or to read from other programs is [`Build::to_json`].
//!
//! ```
//! let log = "main.c:3:5: error: expected ';' before 'return'\nmake: *** [Makefile:2: main.o] Error 1\n";
//! let build = whyred_parser::parse("build.log", log.into())?;
//! assert_eq!(build.verdict.status, whyred_parser::Status::Failure);
//! assert_eq!((build.findings[0].kind.as_str(), build.findings[0].anchor.line), ("compile-error", 1));
//! # Ok::<(), whyred_parser::Error>(())
//! ```

mod align;
mod baseline;
mod compare;
mod diagnose;
mod error;
mod first_pass;
mod formats;
mod history;
mod input;
mod known;
mod limits;
mod log;
mod model;
mod operations;
mod provenance;
mod redact;
mod report;
mod run_marks;
mod script;
mod share;
mod testing;
mod text;
mod triage;

use std::rc::Rc;

pub use error::Error;
pub use model::{
    Annotation, Blame, Build, Commit, CrateFeatures, Details, ExcerptRow, FailedTest, Field, Finding, Job, Link,
    NamedLog, Notice, NoticeKind, Novelty, Place, Severity, Silence, Source, Standing, Status, Step, StepKind,
    TestGroup, Tests, Verdict,
};

/// The operations that the page and the command call, each with the types that it takes and gives. All of it may change
/// in any release.
#[doc(hidden)]
pub mod internal {
    // Finding the builds among some files.
    pub use crate::input::{Folder, Input, NamedFile, Store, builds_in, gather, named_test_logs};
    pub use crate::text::Bytes;

    // Explaining one build.
    pub use crate::diagnose::{UserRule, UserRules};
    pub use crate::known::Known;
    pub use crate::log::Log;
    pub use crate::model::{Fold, FoldKind, RowIndex, Run, Word};
    pub use crate::operations::early::{EarlyVerdict, explain_early};
    pub use crate::operations::explain::{Baseline, Growth, Hashing, Options, Progress, explain, explain_now, learn};
    pub use crate::script::{ScriptLine, script};

    // Showing, searching and quoting its text.
    pub use crate::operations::quote::{Quoting, Wanted, quote};
    pub use crate::text::{Color, LogText, PackedText, PlainText, Query, RowSet, ShownRow, Span, Style, View};

    // Comparing two builds or two folders.
    pub use crate::compare::Contrast;
    pub use crate::model::{Case, Change, Comparison, Edit, Group, Sign, StepPair, Subject, marking};
    pub use crate::operations::compare::{Compared, Side, Work, compare, read_expectation};

    // Grouping many builds by cause.
    pub use crate::operations::triage::{SharedTriage, Sighted, Sightings};
    pub use crate::triage::{Cause, Sighting, State, Triage};

    // Following one job over many runs.
    pub use crate::history::{History, Overview, RunSummary, Series, SeriesState};
    pub use crate::operations::history::{RunReader, Runs, SharedHistory};

    // Sharing, and opening what was shared.
    pub use crate::model::{Choices, LineSpan, Position, Redaction};
    pub use crate::operations::share::{
        SavedPreview, Shareable, preview_saved, redacted, save, share, survey, survey_all,
    };
    pub use crate::redact::{REDACTED, Secrets};
    pub use crate::share::{Archive, Budget, Digest, DigestRow, LinkError, Opened, ShareOptions, Shared};
    #[cfg(fuzzing)]
    pub use crate::share::{forge, frames_of};
    pub use crate::share::{fragment_of, open_link, pasted_link};

    // Both shells word numbers and state limits as the library does.
    pub use crate::model::words;
    pub mod limits {
        pub use crate::limits::*;
    }

    /// What `whyred run` needs to keep a command's log.
    pub mod journal {
        pub use crate::input::is_binary_byte;
        pub use crate::provenance::web_address;
        pub use crate::run_marks::{START, end, gap};
    }

    /// What the programs that fit the models need.
    pub mod fitting {
        pub use crate::diagnose::{Candidate, Study, line_model};
        pub use crate::redact::letter_pairs;
    }
}

/// Reads the file `name`, whose content is `bytes`. Of a zip or a mail with several logs, it gives the first that did
/// not pass, or else the first.
pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Build, Error> {
    let mut passed = None;
    for input in input::gather(vec![(name.into(), Rc::new(bytes))])? {
        let input_name = input.name.clone();
        let read = internal::explain_now(input, internal::Options::default());
        match (read.and_then(|log| Ok(log.shown()?.into_owned())), &mut passed) {
            (Ok(build), None) if build.verdict.status == Status::Success => passed = Some(build),
            (Ok(build), _) if build.verdict.status != Status::Success => return Ok(build),
            (Ok(_), _) => {}
            (Err(error), None) => return Err(error),
            (Err(error), Some(build)) => {
                build.add_notice(NoticeKind::Skipped, format!("{input_name} was left out: {error}."));
                diagnose::withhold_if_incomplete(build);
            }
        }
    }
    passed.ok_or(Error::Empty)
}

/// Property tests take the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
