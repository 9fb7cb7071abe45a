//! Source code labels messages for free: what it raises or logs as an error states a failure, and what it prints does not.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use regex::bytes::Regex;

use crate::lines::Example;

const FAILING_CALL: &str = concat!(
    r"raise [\w.]+|new [\w.]*(?:Error|Exception)|bail!|anyhow!|panic!|error!|format_err!|\bdie|\bsys\.exit",
    r"|\.(?:error|fatal|critical|exception|fail|panic|Abort|context)",
);
const OTHER_CALL: &str =
    r"\bprint|println!|info!|debug!|\.(?:info|log|debug|echo|status|verbose|success|succeed|note|notice|write_line)";
const STRING: &str = r#"[frb]?("(?:[^"\\\n]|\\.)+"|'(?:[^'\\\n]|\\.)+'|`(?:[^`\\\n]|\\.)+`)"#;
const PLACEHOLDER: &str = r"\$?\{[^}]*\}|%\(?\w*\)?[sdrf]|\\[nt]";
const LANGUAGES: [&str; 5] = ["py", "js", "mjs", "cjs", "rs"];
/// Sources have about half as many remarks as failures, so each remark counts twice.
const REMARK_SHARE: f32 = 2.0;

/// The distinct messages of the packages, each of which is a folder in `packages`.
pub fn gather(packages: &Path) -> io::Result<Vec<Example>> {
    let compiled = |pattern: &str| Regex::new(&format!("(?-u){pattern}")).expect("it is a constant");
    let call = compiled(&format!(r"(?:({FAILING_CALL})|{OTHER_CALL})\(\s*(?:_\(\s*)?{STRING}"));
    let (placeholder, mut found) = (compiled(PLACEHOLDER), BTreeMap::new());
    let mut waiting = vec![packages.to_path_buf()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            let mut entries = fs::read_dir(&path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
            entries.sort();
            waiting.extend(entries);
        } else if LANGUAGES.iter().any(|language| path.extension().is_some_and(|own| own == *language)) {
            let package = path.iter().nth(packages.iter().count()).unwrap_or_default().display().to_string();
            for message in call.captures_iter(&fs::read(&path)?) {
                let text = String::from_utf8_lossy(&placeholder.replace_all(&message[2], b" _ ")).into_owned();
                found.entry((text, message.get(1).is_some())).or_insert_with(|| package.clone());
            }
        }
    }
    let example = |((text, is_failure), package): ((String, bool), String)| {
        Example::new(
            text.trim_matches(['"', '\'', '`']),
            is_failure,
            package,
            if is_failure { 1.0 } else { REMARK_SHARE },
        )
    };
    Ok(found.into_iter().map(example).filter(|it| it.terms.len() >= 3).collect())
}
