//! Rewrites the calls of common recipe helpers as commands that say what they do.

use super::{joined, quoted};

/// The simulation puts files here that stand for a step's input or output.
const PLACEHOLDER: &str = "/path/to/tmp/";

/// What `command` does, if it is a helper that we know.
pub(super) fn readable(command: &[String]) -> Option<String> {
    let program = |word: &String| {
        word.rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .trim_end_matches(".bat")
            .trim_end_matches(".exe")
            .to_string()
    };
    let file_helper = command.iter().take(4).position(|word| program(word) == "fileutil.py");
    let after = |at: usize, flags: &[&str]| without(flags, &command[at + 1..]);
    match (file_helper, program(&command[0]).as_str()) {
        (Some(at), _) => file_operation(&after(at, &["--json-output"])),
        (_, "cipd") => Some(cipd(&after(0, &["-json-output", "-max-threads"]))),
        (_, "cas") => Some(format!("cas {}", joined(&after(0, &["-dump-digest", "-log-level"])))),
        _ => None,
    }
}

/// `words` without each of `flags` and its value.
fn without<'a>(flags: &[&str], words: &'a [String]) -> Vec<&'a str> {
    let (mut kept, mut words) = (Vec::new(), words.iter().map(String::as_str));
    while let Some(word) = words.next() {
        if flags.contains(&word) {
            words.next();
        } else {
            kept.push(word);
        }
    }
    kept
}

fn file_operation(words: &[&str]) -> Option<String> {
    let (operation, rest) = words.split_first()?;
    // In a simulation, a step that writes a file shows as a `copy`, with the text in place of the source path.
    let is_absolute =
        |word: &str| word.starts_with(['[', '/']) || word.starts_with("RECIPE") || word.get(1..3) == Some(":\\");
    let is_path = |word: &str| is_absolute(word) && word.contains(['/', '\\']) && !word.contains(['\n', '"']);
    let name = match (*operation, rest) {
        ("copy", [file, target]) if target.starts_with(PLACEHOLDER) => return Some(format!("cat {}", quoted(file))),
        ("copy", [text, file]) if !is_path(text) => return Some(format!("printf {} > {}", quoted(text), quoted(file))),
        ("rmcontents", [folder]) => return Some(format!("rm -rf {}/*", quoted(folder))),
        ("copy", _) => "cp",
        ("copytree", _) => "cp -r",
        ("ensure-directory", ["--mode", "0o777" | "0777", folder]) => {
            return Some(format!("mkdir -p {}", quoted(folder)));
        }
        ("ensure-directory", _) => "mkdir -p",
        ("remove", _) => "rm -f",
        ("rmtree", _) => "rm -rf",
        ("move", _) => "mv",
        ("listdir", _) => "ls",
        ("symlink", _) => "ln -s",
        (other, _) => other,
    };
    Some(format!("{name} {}", joined(rest)))
}

fn cipd(words: &[&str]) -> String {
    let ["ensure", "-root", root, "-ensure-file", file, flags @ ..] = words else {
        return format!("cipd {}", joined(words));
    };
    // The file lists packages with their versions. `@Subdir` gives the folder of those below it, and `$` a setting.
    let (mut folder, mut installs, mut settings) = (root.to_string(), Vec::new(), flags.to_vec());
    for line in file.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match line.strip_prefix("@Subdir") {
            Some(below) => folder = format!("{root}/{}", below.trim()).trim_end_matches('/').into(),
            None if line.starts_with(['$', '@']) => settings.push(line),
            None => installs.push((folder.clone(), line.replacen(' ', "@", 1))),
        }
    }
    let of_folder = |same: &[(String, String)]| {
        format!("{} → {}", same.iter().map(|it| it.1.as_str()).collect::<Vec<_>>().join(" "), quoted(&same[0].0))
    };
    let installs: Vec<String> = installs.chunk_by(|a, b| a.0 == b.0).map(of_folder).collect();
    match installs.is_empty() {
        true => format!("cipd {}", joined(words)),
        false => format!("cipd install {} {}", installs.join(", "), joined(&settings)).trim_end().into(),
    }
}
