//! The versions that a log names: `numpy-1.26.4`, `left-pad@1.3.0`, `serde v1.0.200`, `git version 2.47.3`.

use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMES: usize = 20_000;
const MOST_OF_A_NAME: usize = 8;
const MOST_CHANGES: usize = 500;
/// How many bytes of context are kept on either side of a version.
const AROUND: usize = 120;
/// These words often stand before a version, but do not name a package or a tool.
const NO_NAMES: [&str; 16] = [
    "to", "from", "of", "is", "at", "in", "on", "for", "and", "with", "over", "using", "found", "got", "latest", "tag",
];

#[derive(Default)]
pub(super) struct Versions(BTreeMap<String, Known>);

struct Known {
    numbers: BTreeSet<String>,
    /// The text around the version that was added last.
    source: String,
}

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
            // Only a number with three parts is a version: two parts may be a duration, and four an IP address.
            if let Some(name) = name_before(&text[..start]).filter(|_| number.split('.').count() == 3) {
                let around =
                    text.floor_char_boundary(start.saturating_sub(AROUND))..text.ceil_char_boundary(from + AROUND);
                self.add(name, number, &text[around]);
            }
        }
    }

    fn add(&mut self, name: &str, number: &str, source: &str) {
        let has_room = self.0.len() < MOST_NAMES;
        match self.0.get_mut(name) {
            Some(known) if known.numbers.len() < MOST_OF_A_NAME && !known.numbers.contains(number) => {
                known.numbers.insert(number.into());
                known.source = source.into();
            }
            None if has_room => {
                self.0.insert(name.into(), Known { numbers: BTreeSet::from([number.into()]), source: source.into() });
            }
            _ => {}
        }
    }

    /// Gives the names that have lost a version and gained another since `before`, and the text around each.
    pub fn changed_since(&self, before: &Self) -> (Vec<(String, [String; 2])>, Vec<String>) {
        let change = |(name, new): (&String, &Known)| {
            let old = before.0.get(name).filter(|old| old.numbers.len().max(new.numbers.len()) < MOST_OF_A_NAME)?;
            let only = |a: &Known, b: &Known| a.numbers.difference(&b.numbers).cloned().collect::<Vec<_>>().join(", ");
            let sides = Some([only(old, new), only(new, old)]).filter(|sides| !sides.contains(&String::new()))?;
            Some(((name.clone(), sides), format!("{}\n{}", old.source, new.source)))
        };
        self.0.iter().filter_map(change).take(MOST_CHANGES).unzip()
    }
}

/// Finds the name of a package or tool at the end of `text`, skipping separators such as `@`, `==` or ` v`.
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
        let (changes, _) = read("2.0.0").changed_since(&read("1.26.4"));
        assert!(changes.iter().map(|change| &change.0).eq(["git", "left-pad", "numpy", "serde", "six"]), "{changes:?}");
        assert_eq!(changes[2].1, ["1.26.4", "2.0.0"]);
    }
}
