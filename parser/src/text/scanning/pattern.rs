//! Regular expressions that are compiled when first needed.

use std::sync::{Mutex, OnceLock, PoisonError};

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;

const TESTED: &str = "the tests compile every built-in pattern";

/// A regular expression of ours. Its classes are ASCII, and `.` is any byte.
pub(crate) struct Pattern {
    source: &'static str,
    /// Most patterns are only ever asked whether they match, and of a row that is known to hold their literal. A bare
    /// automaton tells that sooner than a `Regex`, and compiles in a fraction of the time.
    automaton: OnceLock<Box<(DFA, Mutex<Cache>)>>,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, automaton: OnceLock::new(), compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        let (automaton, cache) = &**self.automaton.get_or_init(|| automaton(self.source));
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        // It fails only if it is told when to give up, or at a Unicode word boundary.
        matches!(automaton.try_search_fwd(&mut cache, &Input::new(text).earliest(true)), Ok(Some(_)))
    }

    /// Whether it matches `text` at its start, and would not if anything stood before.
    pub fn starts_row(&self, text: &str) -> bool {
        self.is_match(text) && !self.is_match(&format!("~ ~ {text}"))
    }

    /// The first `N` groups; one that took no part is empty.
    pub fn captures<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        if !self.is_match(text) {
            return None;
        }
        let captures = self.regex().captures(text.as_bytes())?;
        Some(std::array::from_fn(|n| captures.get(n + 1).and_then(|group| text.get(group.range())).unwrap_or("")))
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(self.source))
    }
}

/// The reason why a user's pattern was refused, without the picture of the pattern that stands above it.
pub(crate) fn what_is_wrong(error: regex::Error) -> String {
    error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_string()
}

pub(crate) fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect(TESTED)
}

#[cold]
fn automaton(source: &str) -> Box<(DFA, Mutex<Cache>)> {
    let automaton = DFA::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
        .build(source)
        .expect(TESTED);
    let cache = Mutex::new(automaton.create_cache());
    Box::new((automaton, cache))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn sources(folder: &Path) -> String {
        let read = |path: &Path| if path.is_dir() { sources(path) } else { std::fs::read_to_string(path).unwrap() };
        folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect()
    }

    /// A pattern is compiled when it is first needed, which for some is in no other test.
    #[test]
    fn every_pattern_in_the_source_compiles() {
        const RAW: &str = r##"r"([^"]*)"|r#"((?s:.*?))"#"##;
        let call = compile(&format!(r"Pattern::new\(\s*(?:concat!\()?((?:\s*(?:{RAW}),?)+)\s*\)"));
        let (sources, raw) = (sources(Path::new("src")), compile(RAW));
        let mut count = 0;
        for arguments in call.captures_iter(sources.as_bytes()) {
            let parts = raw.captures_iter(&arguments[1]).flat_map(|part| part.get(1).or(part.get(2)));
            compile(str::from_utf8(&parts.flat_map(|part| part.as_bytes().to_vec()).collect::<Vec<u8>>()).unwrap());
            count += 1;
        }
        assert!(count > 150, "{count}");
    }
}
