//! The two sides of `whyred diff A..B`, read from git without a checkout.

use std::io::{BufRead, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;

use whyred_parser::internal::{Bytes, NamedFile, Side};

/// The JSON files among `paths` that differ in `range`, which is `A..B` or `A...B`.
pub fn sides(range: &str, paths: &[PathBuf]) -> Result<[Side; 2], String> {
    let (from_base, ends) = (range.contains("..."), range.split_once("...").or(range.split_once("..")));
    let names = <[&str; 2]>::from(ends.unwrap_or_default()).map(|name| if name.is_empty() { "HEAD" } else { name });
    let (mut before, after) = (commit(names[0])?, commit(names[1])?);
    if from_base {
        before =
            ask_git(&["merge-base", &before, &after]).map_err(|_| format!("{range}: they have no common ancestor"))?;
    }
    for path in paths.chunks(1) {
        let is_in =
            |commit| git(&["diff", "--name-only", &empty_tree()?, commit, "--"], path, None).map(|it| !it.is_empty());
        if !is_in(&before)? && !is_in(&after)? {
            return Err(format!("{} is in neither revision", path[0].display()));
        }
    }
    let changes = git(
        &["diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", &before, &after, "--"],
        paths,
        None,
    )?;
    // Each change is ":MODE MODE BLOB BLOB STATUS" and then its path. A missing side has the mode 000000.
    let changes = String::from_utf8_lossy(&changes);
    let fields: Vec<&str> = changes.split('\0').collect();
    let side = |side: usize| {
        let blob = |change: &[&str]| {
            let words: Vec<&str> = change[0].trim_start_matches(':').split(' ').collect();
            let is_file = words.get(side)?.starts_with("100") && change[1].ends_with(".json");
            is_file.then(|| Some((format!("revision/{}", change[1]), words.get(side + 2)?.to_string())))?
        };
        let files = blobs(fields.chunks_exact(2).filter_map(blob).collect())?;
        Ok::<_, String>(Side { name: names[side].into(), files, is_folder: true, pick: None, is_excerpt: true })
    };
    Ok([side(0)?, side(1)?])
}

/// The hash of the commit that `name` stands for. From here on, git sees only hashes.
fn commit(name: &str) -> Result<String, String> {
    if name.starts_with('-') {
        return Err(format!("{name} is no revision"));
    }
    let hash = ask_git(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
    hash.map_err(|why| format!("{name} is neither a file nor a revision: {why}"))
}

fn empty_tree() -> Result<String, String> {
    ask_git(&["hash-object", "-t", "tree", "--stdin"])
}

/// Reads the blob that each name has.
fn blobs(wanted: Vec<(String, String)>) -> Result<Vec<NamedFile>, String> {
    let hashes: String = wanted.iter().map(|(_, hash)| format!("{hash}\n")).collect();
    let batch = git(&["cat-file", "--batch"], &[], Some(&hashes))?;
    let mut rest = &batch[..];
    let mut next = || {
        let mut header = String::new();
        rest.read_line(&mut header).ok()?;
        let mut bytes = vec![0; header.trim_end().rsplit(' ').next()?.parse::<usize>().ok()? + 1];
        rest.read_exact(&mut bytes).ok()?;
        bytes.pop();
        Some(Rc::new(bytes) as Rc<dyn Bytes>)
    };
    wanted
        .into_iter()
        .map(|(name, _)| next().ok_or(format!("git does not have {name}")).map(|bytes| (name, bytes)))
        .collect()
}

/// The first line of git's answer.
pub fn ask_git(words: &[&str]) -> Result<String, String> {
    git(words, &[], None).map(text)
}

pub fn git(words: &[&str], paths: &[PathBuf], input: Option<&str>) -> Result<Vec<u8>, String> {
    // From a file, git can read on while we wait for all its output.
    let stdin = |text: &str| {
        let mut file = tempfile::tempfile()?;
        file.write_all(text.as_bytes()).and_then(|()| file.rewind()).map(|()| Stdio::from(file))
    };
    let run = || Command::new("git").args(words).args(paths).stdin(input.map_or(Ok(Stdio::null()), stdin)?).output();
    let output = run().map_err(|error| format!("git cannot be run: {error}"))?;
    if output.status.success() { Ok(output.stdout) } else { Err(text(output.stderr).replace("fatal: ", "")) }
}

fn text(output: Vec<u8>) -> String {
    String::from_utf8_lossy(&output).lines().next().unwrap_or_default().into()
}
