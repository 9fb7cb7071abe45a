//! Has the library read an input while a bar shows the progress. An error is a line that names the input.

use whyred_parser::internal::{Baseline, Input, Log, Options, explain, learn};

use crate::progress::Progress;

pub fn log(input: Input, options: Options) -> Result<Log, String> {
    let (name, bar) = (input.name.clone(), Progress::of_bytes());
    let read = explain(input, options, async |progress| bar.show(progress.done, progress.total));
    pollster::block_on(read).map_err(|error| error.about(&name))
}

pub fn baseline(input: Input) -> Result<Baseline, String> {
    let (name, bar) = (input.name.clone(), Progress::of_bytes());
    let read = learn(input, async |progress| bar.show(progress.done, progress.total));
    pollster::block_on(read).map_err(|error| error.about(&name))
}
