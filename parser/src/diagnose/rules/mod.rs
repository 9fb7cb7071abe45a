//! The built-in rules, which `build.rs` compiles from `rules/*.toml`. `CONTRIBUTING.md` describes their keys.
//!
//! A rule has one of the `kinds`. The `book` joins these rules with the `user_rules`, and finds the one for a row.

pub(crate) mod book;
pub(crate) mod cues;
pub(crate) mod kinds;
pub(crate) mod user_rule;
pub(crate) mod user_rules;

use self::kinds::Kind;
use crate::text::Pattern;

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub(crate) struct Rule {
    /// The id is only ever shown. What a rule does follows from its other properties.
    pub id: &'static str,
    pub kind: &'static Kind,
    pub strength: Strength,
    pub origin: Origin,
    /// The pattern for the row that starts a block. Its groups, if it has any, say what failed.
    pub pattern: Pattern,
    unless: Option<Pattern>,
    pub shape: Shape,
    /// This matches the first row that is no longer part of the block.
    pub end: Option<Pattern>,
    /// This matches rows just above that belong to the block.
    pub before: Option<Pattern>,
    /// If this is set, the rule holds only when the next row with text matches it, since the first row is too plain
    /// alone.
    pub below: Option<Pattern>,
    /// This matches the block's most informative row, which becomes the anchor.
    pub detail: Option<Pattern>,
    /// These patterns run over the whole block. The groups of the first that matches say what failed, and why.
    pub headlines: &'static [Pattern],
    /// These are indexes of other rules. A command that gets as far as this rule's row has survived their earlier
    /// blocks.
    clears: &'static [usize],
    /// The group of this pattern names a test that passed its retry, in each row of the block that it matches.
    pub flaky: Option<Pattern>,
    /// The row says no more than an exit code does.
    pub is_exit_code: bool,
    /// In a rule for tests, this says whether the first group is the test's name rather than a message.
    pub names_test: bool,
    /// The row says that a whole build or run has succeeded.
    pub recovers: bool,
    pub cues: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Strength {
    /// The row is no program's own report, such as the name of a test that passed. It overrules every other rule.
    Inert,
    /// The row only looks like an error. It overrules rules that are weak or likely.
    Noise,
    /// The row says that something failed, and leaves it to earlier rows to say what.
    Summary,
    /// No rule matched, but the row is among the last output of a command.
    Tail,
    /// The row has an error word.
    Weak,
    /// The row is an error, though builds often survive such.
    Likely,
    /// The row is a tool's own report of a failure.
    Strong,
    /// A resource has run out, which explains whatever fails afterwards.
    Root,
    /// The user said that such a row is a cause.
    User,
}

/// How a rule knows its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The rule was written for one tool's message.
    Message,
    /// The rule was written for what errors tend to look like.
    Generic,
    /// The host or the tool marked the row as an error.
    Flag,
    /// The row was printed in red.
    Colour,
    /// The row came last before a failure, or first after one was announced.
    Position,
}

/// How far a block goes on below its first row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    /// The row stands alone.
    Line,
    /// The block takes in the rows that match the same rule, and the rows indented under them.
    List,
    /// The block takes in the rows that are indented further than the first, and blank rows between them.
    Indent,
    /// The block ends at a blank row.
    Paragraph,
    /// The block takes in stack frames, and each "Caused by".
    Trace,
    /// The block is a Python traceback: indented rows, the exception after them, and chained tracebacks.
    Traceback,
    /// The block takes in quoted source, carets and notes.
    Compiler,
    /// The block ends at the row that matches the rule's `end`.
    Section,
}

pub(crate) static TAIL: Rule =
    Rule::unwritten("last-output", "last-output", Strength::Tail, Origin::Position, Shape::Line);
pub(crate) static LAST_WORDS: Rule =
    Rule::unwritten("last-words", "last-output", Strength::Weak, Origin::Position, Shape::Line);
pub(crate) static ANNOUNCED: Rule =
    Rule::unwritten("announced", "error", Strength::Weak, Origin::Position, Shape::Line);
pub(crate) static FLAGGED: Rule = Rule::unwritten("flagged", "error", Strength::Likely, Origin::Flag, Shape::List);
pub(crate) static VERDICT: Rule =
    Rule::unwritten("verdict", "command-failed", Strength::Summary, Origin::Flag, Shape::Line);
pub(crate) static RED: Rule = Rule::unwritten("red", "error", Strength::Weak, Origin::Colour, Shape::Indent);
pub(crate) static USER: Rule = Rule::unwritten("user", "custom", Strength::User, Origin::Message, Shape::Indent);

impl Rule {
    /// Whether the rule was written for one tool's message, rather than for what errors tend to look like.
    pub fn knows_the_tool(&self) -> bool {
        self.origin == Origin::Message
    }

    pub fn matches(&self, text: &str) -> bool {
        self.pattern.is_match(text) && !self.unless.as_ref().is_some_and(|unless| unless.is_match(text))
    }

    /// Whether the rule's blocks excuse other blocks, rather than report a failure themselves.
    pub fn acquits(&self) -> bool {
        !self.clears.is_empty() || self.flaky.is_some() || self.recovers
    }

    pub fn clears(&self, other: &Self) -> bool {
        self.clears.iter().any(|&at| RULES[at] == *other)
    }

    /// A rule that has no pattern, for rows that are chosen in another way.
    const fn unwritten(id: &'static str, kind: &str, strength: Strength, origin: Origin, shape: Shape) -> Self {
        Self {
            id,
            kind: kinds::named(kind),
            strength,
            origin,
            pattern: Pattern::new("^$"),
            unless: None,
            shape,
            end: None,
            before: None,
            below: None,
            detail: None,
            headlines: &[],
            clears: &[],
            flaky: None,
            is_exit_code: false,
            names_test: false,
            recovers: false,
            cues: &[],
        }
    }
}

/// Rules are statics, so each is equal only to itself.
impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose::rules::book::{Matcher, RuleBook, harmless_rules};

    /// The lines go through the scan for cues, so a rule whose cues miss its own lines fails too.
    #[test]
    fn each_rule_wins_its_own_lines_and_leaves_the_others() {
        let book = RuleBook::default();
        let (mut matcher, mut faults) = (Matcher::new(&book), Vec::new());
        for (rule, (yes, no)) in RULES.iter().zip(SAMPLES) {
            assert!(!yes.is_empty() && !no.is_empty(), "{} needs lines of both sorts", rule.id);
            for line in yes {
                let winner = matcher.built_in(line).or_else(|| harmless_rules().find(|rule| rule.matches(line)));
                // A sample has no row below it, so another rule that needs one gives way to the next best.
                let can_win = |other: &&Rule| other.below.is_none() || other.id == rule.id;
                let next_best = || RULES.iter().filter(can_win).find(|other| other.matches(line));
                let winner =
                    winner.and_then(|first| Some(first).filter(can_win).or_else(next_best)).map(|rule| rule.id);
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
}
