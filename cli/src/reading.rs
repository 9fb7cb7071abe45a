//! Has the parser read an input while a bar shows the progress. An error is a line that names the input.

use whyred_parser::Error;
use whyred_parser::internal::{Baseline, Contrast, Hashing, Input, Log, Options, Purpose, load};

use crate::files::{self, Files};
use crate::progress::Progress;

/// The log, and how it differs from its baseline if `options` name one.
pub fn log(input: Input, options: Options) -> Result<(Log, Option<Contrast>), String> {
    let (name, mut bar) = (input.name.clone(), Progress::of_bytes());
    let loaded = pollster::block_on(load(input, options, async |progress| bar.show((progress.done, progress.total))));
    let contrasted = loaded.and_then(|mut log| Contrast::take_from(&mut log).map(|contrast| (log, contrast)));
    contrasted.map_err(|error| match error {
        Error::Unlike(why) => format!("cannot compare: {why}"),
        error => format!("{name}: {error}"),
    })
}

/// The one build in `files`, to hold another against.
pub fn baseline(files: Files) -> Result<Baseline, String> {
    let options = Options { purpose: Purpose::Learn, hashing: Hashing::Never, ..Options::default() };
    Ok(log(files::only_input(files)?, options)?.0.into_baseline())
}
