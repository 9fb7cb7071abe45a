//! No file that we write may be one that we read, or another that we write. Files are compared by identity, so a link
//! or another spelling of the path changes nothing.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::arguments::Run;
use crate::rules;

/// Every page that whyred has written has this near its start.
const PAGE_TITLE: &str = "<title>whyred";
const PAGE_HEAD_BYTES: u64 = 8192;

/// Complains if `--html` or `--log` would destroy something that the command may need.
pub fn check_for_run(asked: &Run) -> Result<(), String> {
    let inputs = inputs_of_run(asked);
    if let Some(log) = &asked.log {
        check("--log", log, &inputs)?;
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
    program.into_iter().chain(arguments).chain(asked.rules.clone()).collect()
}

/// Complains unless a page may be written to `page`.
pub fn check_page(page: &Path, inputs: &[PathBuf]) -> Result<(), String> {
    check("--html", page, inputs)?;
    let is_named_page = destination(page).extension().is_some_and(|it| it.eq_ignore_ascii_case("html"));
    let has_content = fs::metadata(page).is_ok_and(|file| file.is_file() && file.len() > 0);
    if has_content && !is_named_page && !is_our_page(page).unwrap_or(false) {
        return Err(format!(
            "--html would replace {}, which is no page; give the name to write, ending in .html",
            page.display()
        ));
    }
    Ok(())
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

fn is_our_page(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(PAGE_HEAD_BYTES).read_to_end(&mut head)?;
    let head = String::from_utf8_lossy(&head);
    Ok(head.starts_with("<!doctype html>") && head.contains(PAGE_TITLE))
}
