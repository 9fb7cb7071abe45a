//! `whyred triage`: has the library read many logs on every core.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use whyred_parser::internal::{Sightings, Triage, builds_in};

use crate::console::Console;
use crate::progress::Progress;
use crate::rules::Rules;
use crate::{arguments, files, sharing, terminal};

/// The triage in the form that was asked for.
pub fn report(asked: &arguments::Triage, console: &mut Console) -> Result<String, String> {
    let rules = Rules::read_and_tell(asked.rules.as_deref())?;
    let mut blank = match asked.json || asked.markdown {
        true => Sightings::to_share(rules.all, asked.redacting.choices(), sharing::secrets_at_hand()),
        false => Sightings::new(rules.all),
    };
    let earlier = asked.since.as_deref().map(|path| earlier(path, &mut blank, console)).transpose()?;
    let sightings = read(&asked.paths, &blank, console)?;
    Ok(match sightings.share(earlier.as_ref()).map_err(|error| error.to_string())? {
        Some(shared) if asked.json => shared.json,
        Some(shared) => shared.markdown,
        None => terminal::triage::render(&sightings.triage(earlier.as_ref())),
    })
}

/// `blank` learns the secrets of the earlier logs.
fn earlier(path: &Path, blank: &mut Sightings, console: &mut Console) -> Result<Triage, String> {
    match files::open(path).ok().and_then(|(_, file)| Triage::saved_in(&*file)) {
        Some(saved) => Ok(saved),
        None => {
            *blank = read(&[path.into()], blank, console)
                .map_err(|why| format!("--since takes a triage's JSON or logs, but {why}"))?;
            blank.take_earlier().map_err(|error| error.to_string())
        }
    }
}

/// Reads the files at `paths` into copies of `blank`.
fn read(paths: &[PathBuf], blank: &Sightings, console: &mut Console) -> Result<Sightings, String> {
    let found = files::at_all(paths)?;
    let progress = Progress::of_files();
    let read_one = |file: &files::Found| {
        let mut sightings = blank.clone();
        for input in builds_in(file.opened()) {
            pollster::block_on(sightings.add(input, async || {}));
        }
        progress.count_one_of(found.len());
        Ok(sightings)
    };
    let all = found.par_iter().with_max_len(1).map(read_one).try_reduce(|| blank.clone(), Sightings::join);
    drop(progress);
    let all = all.map_err(|error| error.to_string())?;
    for why in &all.unread {
        console.complain(why);
    }
    if all.logs.is_empty() {
        let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(format!("there is no log in {}", names.join(", ")));
    }
    Ok(all)
}
