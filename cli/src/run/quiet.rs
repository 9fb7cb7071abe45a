//! `run --quiet` and `run --brief`: a short answer, and a log that further questions can be asked of.

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use whyred_parser::Status;

use crate::arguments::Run;
use crate::cache::Cache;
use crate::console::{Console, tell};
use crate::explain::command_for;
use crate::sharing::Outgoing;
use crate::terminal::{self, Extent};

/// With `--quiet` it prints on standard output, which the command has left empty. Unless the log is `kept` already, it
/// goes to the cache.
pub fn report(asked: &Run, mut outgoing: Outgoing, kept: Option<PathBuf>) -> Result<(), String> {
    let kept = kept.or_else(|| keep(&outgoing).inspect_err(|why| tell(&format!("the log is not kept: {why}"))).ok());
    let words: Vec<String> = asked.command.iter().map(|word| word.to_string_lossy().into()).collect();
    outgoing.options.failed_command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    outgoing.options.reading_command = kept.clone().map(|path| command_for(&[path])).unwrap_or_default();
    let place = kept.map(|path| format!("The log is kept in {}", path.display())).unwrap_or_default();
    outgoing.options.brief_bytes = asked.max_bytes.saturating_sub(place.len() + 1);
    let build = &outgoing.log.build;
    let text = match build.verdict.status {
        _ if asked.json => {
            tell(&place);
            build.to_json()
        }
        Status::Success => format!("Passed {}. {place}\n", build.headline().qualifiers.join(", ")),
        _ if asked.brief => format!("{}{place}\n", outgoing.share()?.brief.unwrap_or_default()),
        _ => terminal::defused(&format!("{}{place}\n", terminal::render(build, Extent::Folded))),
    };
    if asked.quiet {
        Console::new(!asked.json).print_text(&text);
        return Ok(());
    }
    write!(std::io::stderr(), "\n{text}").map_err(|error| error.to_string())
}

/// Puts a redacted copy of the log into the cache.
fn keep(outgoing: &Outgoing) -> Result<PathBuf, String> {
    let (cache, now) = (Cache::open(true)?, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    let path = cache.path(&["run", &now.to_string(), &std::process::id().to_string()], ".log.gz");
    cache.keep(&path, |file| outgoing.save(file).map(drop))?;
    Ok(path)
}
