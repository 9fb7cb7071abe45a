//! The rules, which `build.rs` compiles from `rules/*.toml`, and the user's own.

use regex::bytes::Regex;

use super::blocks::Shape;
use super::kinds::{self, Kind};
use super::user_rules::Compiled;
use crate::text::Pattern;

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub(super) struct Rule {
    /// Starts with the tool that prints the line, or with `any`.
    pub id: &'static str,
    pub kind: &'static Kind,
    pub strength: Strength,
    /// Its first group, if it has one, is what failed.
    pub pattern: Pattern,
    unless: Option<Pattern>,
    pub shape: Shape,
    /// The first row that is no longer part of the block.
    pub end: Option<Pattern>,
    /// Rows just above that belong to the block.
    pub before: Option<Pattern>,
    /// The row of the block that says most, which becomes the anchor.
    pub detail: Option<Pattern>,
    /// Patterns over the whole block. The groups of the first that matches say what failed, and why.
    pub headlines: &'static [&'static str],
    /// Rules whose earlier blocks the command has survived, if it gets this far.
    pub clears: &'static [&'static str],
    cues: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Only looks like an error.
    Noise,
    /// Says that something failed, and leaves it to earlier rows to say what.
    Summary,
    /// No rule matched: the last output of a command.
    Tail,
    /// Has an error word.
    Weak,
    /// An error, though builds often survive it.
    Likely,
    /// A tool's own report of a failure.
    Strong,
    /// An exhausted resource, which explains whatever fails after it.
    Root,
    /// The user said so.
    User,
}

const fn unmatched(id: &'static str, kind: &'static str, strength: Strength, shape: Shape) -> Rule {
    let kind = kinds::named(kind);
    Rule {
        id,
        kind,
        strength,
        pattern: Pattern::new("^$"),
        unless: None,
        shape,
        end: None,
        before: None,
        detail: None,
        headlines: &[],
        clears: &[],
        cues: &[],
    }
}

pub(super) static TAIL: Rule = unmatched("last-output", "last-output", Strength::Tail, Shape::Line);
pub(super) static LAST_WORDS: Rule = unmatched("last-words", "last-output", Strength::Weak, Shape::Line);
pub(super) static FLAGGED: Rule = unmatched("flagged", "error", Strength::Likely, Shape::List);
pub(super) static RED: Rule = unmatched("red", "error", Strength::Weak, Shape::Indent);
static USER: Rule = unmatched("user", "custom", Strength::User, Shape::Indent);

/// The rules in force for one log.
#[derive(Clone, Default)]
pub(crate) struct RuleBook {
    pub(super) user: Vec<Compiled>,
    pub(super) silenced: Vec<Regex>,
}

/// A rule that matched, with its name if it is the user's.
pub(super) struct Match<'a> {
    pub rule: &'static Rule,
    pub name: Option<&'a str>,
}

impl RuleBook {
    pub fn has_own_rules(&self) -> bool {
        !self.user.is_empty()
    }

    /// Each cue with the number of its rule. Lower numbers take precedence.
    pub fn cues(&self) -> impl Iterator<Item = (&str, usize)> {
        let user =
            self.user.iter().enumerate().flat_map(|(at, rule)| rule.cues.iter().map(move |cue| (cue.as_str(), at)));
        user.chain(
            RULES.iter().zip(self.user.len()..).flat_map(|(rule, at)| rule.cues.iter().map(move |&cue| (cue, at))),
        )
    }

    /// The first of the `cued` rules that matches `text` and is at least as strong as `least`.
    pub(super) fn first_match(
        &self,
        cued: impl Iterator<Item = usize>,
        text: &str,
        least: Strength,
    ) -> Option<Match<'_>> {
        for number in cued {
            if let Some(user) = self.user.get(number) {
                if user.regex.is_match(text.as_bytes()) {
                    return Some(Match { rule: &USER, name: Some(&user.name) });
                }
                continue;
            }
            let rule = &RULES[number - self.user.len()];
            let wanted =
                if rule.strength == Strength::Summary { least <= Strength::Strong } else { rule.strength >= least };
            if wanted && rule.matches(text) {
                let may_be_noise = matches!(rule.strength, Strength::Weak | Strength::Likely);
                return Some(Match { rule: may_be_noise.then(|| noise(text)).flatten().unwrap_or(rule), name: None });
            }
        }
        None
    }

    pub(super) fn silences(&self, text: &str) -> bool {
        self.silenced.iter().any(|pattern| pattern.is_match(text.as_bytes()))
    }
}

/// Noise is common, so it has no cues: it is looked for only in a row that would otherwise count.
fn noise(text: &str) -> Option<&'static Rule> {
    RULES.iter().take_while(|rule| rule.strength == Strength::Noise).find(|rule| rule.matches(text))
}

impl Rule {
    /// Whether it was written for this very message, rather than for what errors tend to look like.
    pub fn knows_the_tool(&self) -> bool {
        !self.id.starts_with("any-") && (!self.cues.is_empty() || self.strength == Strength::User)
    }

    /// Whether it is a summary that says more than an exit code.
    pub fn sums_up_in_words(&self) -> bool {
        self.strength == Strength::Summary && !self.is_exit_code()
    }

    pub fn is_exit_code(&self) -> bool {
        self.id == "sh-exit-code"
    }

    pub fn matches(&self, text: &str) -> bool {
        self.pattern.is_match(text) && !self.unless.as_ref().is_some_and(|unless| unless.is_match(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Scanner;

    /// Through the scan, so that a rule whose cues miss its own lines fails too.
    #[test]
    fn each_rule_wins_its_own_lines_and_leaves_the_others() {
        let book = RuleBook::default();
        let scanner = Scanner::new(book.cues().map(|(cue, number)| (cue, number as u32)));
        let (mut cued, mut faults) = (Vec::new(), Vec::new());
        for (rule, (yes, no)) in RULES.iter().zip(SAMPLES) {
            assert!(!yes.is_empty() && !no.is_empty(), "{} needs lines of both sorts", rule.id);
            for line in yes {
                scanner.scan(line, None, &mut cued);
                let winner = book
                    .first_match(cued.iter().map(|&number| number as usize), line, Strength::Noise)
                    .map(|found| found.rule.id);
                let winner = winner.or_else(|| noise(line).map(|noise| noise.id));
                if winner != Some(rule.id) {
                    faults.push(format!("{} loses {line:?} to {winner:?}", rule.id));
                }
            }
            faults.extend(
                no.iter().filter(|line| rule.matches(line)).map(|line| format!("{} matches {line:?}", rule.id)),
            );
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn ids_are_unique() {
        assert_eq!(RULES.iter().map(|rule| rule.id).collect::<std::collections::HashSet<_>>().len(), RULES.len());
    }
}
