//! No file that we write may be one that we read, or another that we write. Files are compared by identity, so a link
//! or another spelling of the path changes nothing.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::arguments::Run;
use crate::rules;

/// Every page that whyred has written has this near its start.
const PAGE_TITLE: &str = "<title>whyred";
const HEAD_BYTES: u64 = 8192;
/// Every log that whyred has written starts with a time of this length.
const STAMP_LENGTH: usize = "2000-01-01T00:00:00.000Z".len();

/// Complains if `--html` or `--log` would destroy something that the command may need.
pub fn check_for_run(asked: &Run) -> Result<(), String> {
    let inputs = inputs_of_run(asked);
    if let Some(log) = &asked.log {
        check("--log", log, &inputs)?;
        check_log(log, &asked.command)?;
    }
    match (&asked.viewing.html, &asked.log) {
        (Some(page), Some(log)) if is_same_destination(page, log) => {
            Err(format!("--html and --log both name {}; give each its own file", page.display()))
        }
        (Some(page), _) => check_page(page, &inputs),
        (None, _) => Ok(()),
    }
}

/// The command's program, whatever its arguments may name, and the rules.
pub fn inputs_of_run(asked: &Run) -> Vec<PathBuf> {
    let program = which::which(&asked.command[0]).ok();
    let arguments = asked.command.iter().map(OsString::clone).map(PathBuf::from);
    program.into_iter().chain(arguments).chain(asked.rules.clone()).chain(asked.baseline.clone()).collect()
}

/// Complains unless a page may be written to `page`.
pub fn check_page(page: &Path, inputs: &[PathBuf]) -> Result<(), String> {
    check("--html", page, inputs)?;
    let is_named_page = destination(page).extension().is_some_and(|it| it.eq_ignore_ascii_case("html"));
    let is_ours = |head: String| head.starts_with("<!doctype html>") && head.contains(PAGE_TITLE);
    if !is_named_page && !head_of(page).is_none_or(is_ours) {
        return Err(format!(
            "--html would replace {}, which is no page; give the name to write, ending in .html",
            page.display()
        ));
    }
    Ok(())
}

/// A command may read a file that no argument names. So a file that we did not write is replaced only if it is named as
/// a log, and `command` is one that can run and does not mention it.
fn check_log(log: &Path, command: &[OsString]) -> Result<(), String> {
    let is_stamp = |word: &str| word.len() == STAMP_LENGTH && humantime::parse_rfc3339(word).is_ok();
    let is_ours = head_of(log).is_none_or(|head| head.split(' ').next().is_some_and(is_stamp));
    let name = destination(log).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_mentioned = command.iter().any(|word| word.to_string_lossy().contains(&name));
    if is_ours || name.ends_with(".log") && !is_mentioned && which::which(&command[0]).is_ok() {
        return Ok(());
    }
    Err(format!("--log would replace {}, which the command may need; give a new name, or remove it", log.display()))
}

/// The repository's rules and our three standard streams count without being given.
fn check(flag: &str, output: &Path, inputs: &[PathBuf]) -> Result<(), String> {
    let Some(written) = identity(output) else { return Ok(()) };
    let streams = [
        ("standard input", Handle::stdin()),
        ("standard output", Handle::stdout()),
        ("standard error", Handle::stderr()),
    ];
    let stream = streams.into_iter().find(|(_, stream)| stream.as_ref().is_ok_and(|stream| *stream == written));
    let is_written = |input: &PathBuf| identity(input).is_some_and(|input| input == written);
    let role = match (inputs.iter().cloned().chain(rules::of_repository()).find(is_written), stream) {
        (Some(input), _) => format!("{}, which is an input", input.display()),
        (None, Some((name, _))) => format!("{}, which is {name}", output.display()),
        (None, None) => return Ok(()),
    };
    Err(format!("{flag} would overwrite {role}; give another name"))
}

/// Only a regular file can be overwritten, and opening a pipe would wait for its other side.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn is_same_destination(a: &Path, b: &Path) -> bool {
    match identity(a) {
        Some(a) => identity(b).is_some_and(|b| a == b),
        None => !a.exists() && destination(a) == destination(b),
    }
}

/// The file that writing to `path` would write, which need not exist yet.
fn destination(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let resolved = || {
        let path = fs::read_link(&path).map_or(path.clone(), |target| path.with_file_name("").join(target));
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(resolved).unwrap_or(path)
}

/// The start of the file at `path`, if it is a regular file with anything in it to lose.
fn head_of(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() > 0)?;
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    Some(String::from_utf8_lossy(&head).into_owned())
}
