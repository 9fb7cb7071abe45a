//! The rules in force for one log, and which of them a row matches. A rule is tried only on rows that hold one of its
//! literals, so the number of rules costs little.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::{FLAGGED, RED, RULES, Rule, Strength, USER, VERDICT};
use crate::formats::{Note, Role};
use crate::limits;
use crate::model::{KnownIssue, Position, RuleEffects};
use crate::text::{Row, Scanner, lead, plain};

/// The user's own rules. The built-in ones are always in force.
#[derive(Default)]
pub(crate) struct RuleBook {
    pub(crate) causes: Vec<UserCause>,
    pub(crate) silenced: Vec<Regex>,
    /// What the rules of a saved page's sender did to its log. They are numbered after the user's own.
    pub(crate) carried: RuleEffects,
    /// The rows that each of the user's rules has matched so far. Those that were silenced are under `None`.
    pub(crate) matched: RefCell<BTreeMap<Option<usize>, BTreeSet<Position>>>,
    /// Whether to ignore the rules for particular tools' reports. This is used only to fit the model.
    pub(crate) forgets_tools: bool,
}

pub(crate) struct UserCause {
    pub issue: KnownIssue,
    pub regex: Regex,
    pub cues: Vec<String>,
}

/// A rule that matches a row.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub rule: &'static Rule,
    /// The rule's index in the book, if it is one of the user's.
    pub user_cause: Option<usize>,
    /// The rule that applies instead if the row below does not confirm `rule`.
    pub otherwise: Option<&'static Rule>,
}

pub(crate) struct Matcher<'a> {
    book: &'a RuleBook,
    user_cues: Option<Scanner>,
    cued: Vec<u32>,
}

impl RuleBook {
    /// What the user's rules have done to the rows that were searched.
    pub(crate) fn effects(&self) -> RuleEffects {
        let mut matched = self.matched.take();
        let silenced = matched.remove(&None).unwrap_or_default();
        let marked = matched.into_iter().filter_map(|(rule, rows)| Some((self.issue(rule?).clone(), rows)));
        RuleEffects { marked: marked.collect(), silenced }
    }

    pub(crate) fn issue(&self, rule: usize) -> &KnownIssue {
        self.causes.get(rule).map_or_else(|| &self.carried.marked[rule - self.causes.len()].0, |cause| &cause.issue)
    }

    fn record(&self, rule: Option<usize>, row: &Row) {
        let mut matched = self.matched.borrow_mut();
        let rows = matched.entry(rule).or_default();
        if rows.len() < limits::ROWS_OF_RULE {
            rows.insert(row.place.position());
        }
    }
}

impl<'a> Matcher<'a> {
    pub fn new(book: &'a RuleBook) -> Self {
        let cues = book.causes.iter().zip(0..).flat_map(|(it, at)| it.cues.iter().map(move |cue| (cue.as_str(), at)));
        Self { book, user_cues: (!book.causes.is_empty()).then(|| Scanner::new(cues)), cued: Vec::new() }
    }

    /// Finds the rule for `row`, whose body is `body`. `note` is what the readers said of the row.
    pub fn hit(&mut self, body: &str, row: &Row, note: Note) -> Option<Hit> {
        if body.is_empty() {
            return None;
        }
        if let Some(index) = self.user_cause(body, row).or_else(|| self.carried_cause(row)) {
            self.book.record(Some(index), row);
            return Some(Hit { rule: &USER, user_cause: Some(index), otherwise: None });
        }
        let rule = match self.built_in(body) {
            Some(rule) if rule.strength > Strength::Weak || rule.strength == Strength::Summary => rule,
            _ if note.role == Role::Exit => &VERDICT,
            Some(rule) if rule.strength != Strength::Weak || !note.flagged => rule,
            _ if note.flagged => &FLAGGED,
            _ if row.is_red && body.contains(char::is_alphabetic) && !is_inert(body) => &RED,
            _ => return None,
        };
        let is_next_best = |other: &&Rule| other.below.is_none() && other.matches(body);
        let otherwise =
            rule.below.as_ref().and_then(|_| self.cued.iter().map(|&at| &RULES[at as usize]).find(is_next_best));
        Some(Hit { rule, user_cause: None, otherwise })
    }

    pub fn silences(&self, body: &str, row: &Row) -> bool {
        let silenced = &self.book.silenced;
        let is_silenced = self.book.carried.silenced.contains(&row.place.position())
            || !silenced.is_empty()
                && any_view(body, row, |text| silenced.iter().any(|it| it.is_match(text.as_bytes())));
        if is_silenced {
            self.book.record(None, row);
        }
        is_silenced
    }

    /// Finds the first built-in rule that matches `body`. A rule for harmless rows may overrule it.
    pub fn built_in(&mut self, body: &str) -> Option<&'static Rule> {
        let mut found = self.first_match(body);
        // A logger's `ERROR` may stand before a tool's own report, and a program that relays one may indent it.
        let relayed = || {
            lead::after_level(body).map(|(_, message)| message).or(body.starts_with("  ").then(|| body.trim_start()))
        };
        if found.is_some_and(|rule| rule.strength < Strength::Strong && !rule.knows_the_tool())
            && let Some(message) = relayed()
        {
            let says_more = |rule: &&Rule| rule.strength != Strength::Summary || !body.starts_with("  ");
            found = self.first_match(message).filter(|rule| rule.knows_the_tool()).filter(says_more).or(found);
        }
        let rule = found?;
        let may_be_noise = matches!(rule.strength, Strength::Weak | Strength::Likely);
        let overrules = |other: &&Rule| (may_be_noise || other.strength == Strength::Inert) && other.matches(body);
        Some(harmless_rules().find(overrules).unwrap_or(rule))
    }

    fn first_match(&mut self, text: &str) -> Option<&'static Rule> {
        static CUES: LazyLock<Scanner> = LazyLock::new(|| {
            Scanner::new(RULES.iter().zip(0..).flat_map(|(rule, at)| rule.cues.iter().map(move |&cue| (cue, at))))
        });
        CUES.scan(text, &mut self.cued);
        let is_known =
            |rule: &Rule| !self.book.forgets_tools || !rule.knows_the_tool() || rule.strength != Strength::Strong;
        self.cued.iter().map(|&at| &RULES[at as usize]).find(|rule| is_known(rule) && rule.matches(text))
    }

    fn carried_cause(&self, row: &Row) -> Option<usize> {
        let at = self.book.carried.marked.iter().position(|(_, rows)| rows.contains(&row.place.position()))?;
        Some(self.book.causes.len() + at)
    }

    fn user_cause(&mut self, body: &str, row: &Row) -> Option<usize> {
        let (scanner, mut found) = (self.user_cues.as_ref()?, None);
        any_view(body, row, |text| {
            scanner.scan(text, &mut self.cued);
            let mut cued = self.cued.iter().map(|&at| at as usize);
            found = cued.find(|&at| self.book.causes[at].regex.is_match(text.as_bytes()));
            found.is_some()
        });
        found
    }
}

/// Gives the rules for harmless rows. Such rows are common, so most of these rules have no cues, and are tried only on
/// a row that another rule has matched.
pub(crate) fn harmless_rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().take_while(|rule| rule.strength <= Strength::Noise)
}

/// Whether `body` is no program's own report, such as quoted source.
pub(crate) fn is_inert(body: &str) -> bool {
    harmless_rules().any(|rule| rule.strength == Strength::Inert && rule.matches(body))
}

/// Finds the literals of the rules for a resource that ran out, without regard to where a row starts.
pub(crate) fn exhaustion_cues() -> &'static AhoCorasick {
    static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let cues = RULES.iter().filter(|rule| rule.strength == Strength::Root).flat_map(|rule| rule.cues);
        AhoCorasick::new(cues.map(|cue| cue.trim_start_matches('^'))).expect("the list is short")
    });
    &CUES
}

/// Tries `test` on the body, on the row as shown, and on its whole line, since users write patterns for what they see.
fn any_view(body: &str, row: &Row, mut test: impl FnMut(&str) -> bool) -> bool {
    test(body) || body.len() < row.text.len() && test(row.text) || {
        !row.gutter.is_empty() && test(&(plain(row.gutter) + row.text))
    }
}
