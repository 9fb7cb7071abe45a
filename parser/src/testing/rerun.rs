//! Writes the shell line that runs just the failed tests. It is right or absent: only a known runner's own program is
//! named, every word is quoted, and no name can become a flag.

use super::record::Record;
use super::run::Run;

/// A longer command is of no use to anyone, and some shells refuse it.
const LONGEST: usize = 30_000;

/// The words of one command.
pub(super) struct Command(Vec<String>);

/// One command for each runner of `runs` that has failed tests, unless one of them cannot be written.
pub(crate) fn rerun_line(runs: &[Run]) -> Option<String> {
    let mut commands = Vec::new();
    for name in distinct(runs.iter().filter(|run| run.counts().failed > 0).map(|run| run.runner.name)) {
        let own: Vec<&Run> = runs.iter().filter(|run| run.runner.name == name).collect();
        let failed: Vec<&Record> = own.iter().flat_map(|run| &run.records).filter(|it| it.has_failed()).collect();
        let seed = own.iter().rev().find_map(|run| run.seed.as_deref());
        let Command(words) = own.iter().all(|run| run.names_all()).then(|| (own[0].runner.rerun)(&failed, seed))??;
        commands.push(shlex::try_join(words.iter().map(String::as_str)).ok()?);
    }
    Some(commands.join("; ")).filter(|line| (1..=LONGEST).contains(&line.len()) && !line.contains('…'))
}

impl Command {
    /// `start` is our own text, and is split at its spaces.
    pub fn new(start: &'static str) -> Self {
        Self(start.split(' ').map(String::from).collect())
    }

    pub fn then(mut self, words: &'static str) -> Self {
        self.0.extend(Self::new(words).0);
        self
    }

    /// Adds names from the log, unless a program could take one for a flag or for a file of flags.
    pub fn naming(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        let names = distinct(names);
        let are_safe = names.iter().all(|name| !name.is_empty() && !name.starts_with(['-', '@', '+']));
        self.0.extend(names);
        are_safe.then_some(self)
    }

    /// Adds `flag=value`, if there is a value.
    pub fn with(mut self, flag: &'static str, value: Option<impl AsRef<str>>) -> Self {
        self.0.extend(value.map(|value| format!("{flag}={}", value.as_ref())));
        self
    }
}

pub(super) fn distinct(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    items.into_iter().map(Into::into).filter(|item: &String| seen.insert(item.clone())).collect()
}

/// A regular expression that matches all of one of `patterns`, if there are any.
pub(super) fn any_of(patterns: impl IntoIterator<Item = String>) -> Option<String> {
    Some(distinct(patterns)).filter(|all| !all.is_empty()).map(|all| format!("^({})$", all.join("|")))
}

/// `text` as a regular expression that JavaScript, Go and PHP read alike.
pub(super) fn literal(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| [r"\^$.|?*+()[]{}".contains(c).then_some('\\'), Some(c)]);
    escaped.flatten().collect::<String>().replace('\n', r"\n")
}
