//! The versions that a log names: `numpy-1.26.4`, `left-pad@1.3.0`, `serde v1.0.200`, `git version 2.47.3`.

use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMES: usize = 20_000;
const MOST_OF_A_NAME: usize = 8;
const MOST_CHANGES: usize = 500;
/// Words that stand before a version, and are not what it is the version of.
const NO_NAMES: [&str; 16] = [
    "to", "from", "of", "is", "at", "in", "on", "for", "and", "with", "over", "using", "found", "got", "latest", "tag",
];

#[derive(Default)]
pub(super) struct Versions(BTreeMap<String, BTreeSet<String>>);

impl Versions {
    pub fn read(&mut self, text: &str) {
        let (bytes, mut from) = (text.as_bytes(), 0);
        while let Some(dot) = memchr::memchr(b'.', &bytes[from..]).map(|at| from + at) {
            let start = dot - bytes[from..dot].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            from = dot + 1;
            if start == dot {
                continue;
            }
            let length = bytes[start..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
            from = start + length;
            let number = text[start..from].trim_end_matches('.');
            // Two parts may be a duration, and four an address.
            if let Some(name) = name_before(&text[..start]).filter(|_| number.split('.').count() == 3) {
                self.add(name, number);
            }
        }
    }

    fn add(&mut self, name: &str, number: &str) {
        if !self.0.contains_key(name) && self.0.len() < MOST_NAMES {
            self.0.insert(name.into(), BTreeSet::new());
        }
        if let Some(known) =
            self.0.get_mut(name).filter(|known| known.len() < MOST_OF_A_NAME && !known.contains(number))
        {
            known.insert(number.into());
        }
    }

    /// The names that have lost a version and gained another since `before`.
    pub fn changed_since(&self, before: &Self) -> Vec<(String, [String; 2])> {
        let change = |(name, new): (&String, &BTreeSet<String>)| {
            let old = before.0.get(name).filter(|old| old.len().max(new.len()) < MOST_OF_A_NAME)?;
            let only = |a: &BTreeSet<String>, b| a.difference(b).cloned().collect::<Vec<_>>().join(", ");
            Some((name.clone(), [only(old, new), only(new, old)])).filter(|(_, sides)| !sides.contains(&String::new()))
        };
        self.0.iter().filter_map(change).take(MOST_CHANGES).collect()
    }
}

/// The name that `text` ends in, before what joins it to a version.
fn name_before(text: &str) -> Option<&str> {
    let joint = |c: char| matches!(c, ' ' | '-' | '_' | '@' | '=' | ':' | '(' | '"' | '\'');
    let unprefixed = text.strip_suffix('v').filter(|rest| rest.ends_with(joint)).unwrap_or(text);
    let mut rest = unprefixed.trim_end_matches(joint);
    for word in [" version", " Version", ":jar"] {
        rest = rest.strip_suffix(word).unwrap_or(rest);
    }
    let length = rest.bytes().rev().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.+".contains(byte)).count();
    let name = &rest[rest.len() - length..];
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic()) && (2..80).contains(&name.len());
    let is_word = || NO_NAMES.iter().chain(&["version"]).any(|word| word.eq_ignore_ascii_case(name));
    (is_name && !is_word()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_in_each_tools_spelling() {
        let read = |text: &str| {
            let mut versions = Versions::default();
            versions.read(&format!("installed numpy-{text} left-pad@{text} serde v{text}, git version {text}."));
            versions.read(&format!("six=={text} same-1.0.0 up to {text} at 10.{text} in {text}s"));
            versions
        };
        let changes = read("2.0.0").changed_since(&read("1.26.4"));
        assert!(changes.iter().map(|change| &change.0).eq(["git", "left-pad", "numpy", "serde", "six"]), "{changes:?}");
        assert_eq!(changes[2].1, ["1.26.4", "2.0.0"]);
    }
}
