//! The user's own rules, and the file that holds them. Version 1 of that file must open in every later release.

use serde::{Deserialize, Serialize};

use super::book::{RuleBook, UserCause};
use super::cues;
use super::user_rule::UserRule;
use crate::limits;

const VERSION: u32 = 1;

/// Patterns that mark a cause, and patterns that never do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserRules {
    #[serde(rename = "whyred_rules")]
    version: u32,
    /// A row that matches one of these outranks what the built-in rules find in the same step.
    #[serde(default)]
    pub rules: Vec<UserRule>,
    /// A row that matches one of these is never a finding.
    #[serde(default)]
    pub silence: Vec<UserRule>,
}

impl Default for UserRules {
    fn default() -> Self {
        Self { version: VERSION, rules: Vec::new(), silence: Vec::new() }
    }
}

impl UserRules {
    /// The page reads a file of this name from beside itself, and the command from the root of its repository.
    pub const SHARED_FILE: &str = "whyred.rules.json";

    /// Reads a rules file and checks every pattern. An error points at the line or the rule.
    pub fn from_json(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            whyred_rules: Option<u32>,
        }
        let json = json.trim_start_matches('\u{feff}');
        let file: Versioned = serde_json::from_str(json).map_err(|error| format!("it is no rules file: {error}"))?;
        let version = file.whyred_rules.ok_or("it is no rules file: the key \"whyred_rules\" is missing")?;
        if version != VERSION {
            return Err(format!("it is version {version} of the rules file, and this whyred reads version {VERSION}"));
        }
        let rules: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        rules.compile().map(|_| rules)
    }

    /// Makes a set that holds only `rule`, as a cause or as a silence.
    pub fn of(rule: UserRule, silences: bool) -> Self {
        let mut rules = Self::default();
        rules.list(silences).push(rule);
        rules
    }

    /// Adds the rules of `more` that are not here yet, and returns how many those were.
    pub fn merge(&mut self, more: Self) -> Result<usize, String> {
        let count_before = self.len();
        for (silences, rules) in [(false, more.rules), (true, more.silence)] {
            for rule in rules {
                if !self.list(silences).contains(&rule) {
                    self.list(silences).push(rule);
                }
            }
        }
        if self.len() > limits::RULES {
            return Err(format!("together with yours, there would be over {} rules", limits::RULES));
        }
        Ok(self.len() - count_before)
    }

    /// These rules, after `others`. If together they are too many, only these are used.
    pub fn after(self, others: Option<Self>) -> Self {
        let Some(mut both) = others else { return self };
        if both.merge(self.clone()).is_ok() { both } else { self }
    }

    pub fn remove(&mut self, rule: &UserRule, silences: bool) {
        self.list(silences).retain(|other| other != rule);
    }

    fn list(&mut self, silences: bool) -> &mut Vec<UserRule> {
        if silences { &mut self.silence } else { &mut self.rules }
    }

    fn len(&self) -> usize {
        self.rules.len() + self.silence.len()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub(crate) fn compile(&self) -> Result<RuleBook, String> {
        if self.len() > limits::RULES {
            return Err(format!("it has over {} rules", limits::RULES));
        }
        let pointed = |list: &str, at: usize, rule: &UserRule, why: String| {
            format!("{list} {} (`{}`): {why}", at + 1, rule.pattern)
        };
        let cause = |(at, rule): (usize, &UserRule)| {
            let compiled = cues::of(&rule.pattern)
                .and_then(|cues| Ok(UserCause { issue: rule.issue(), regex: rule.regex()?, cues }));
            compiled.map_err(|why| pointed("rule", at, rule, why))
        };
        let silence = |(at, rule): (usize, &UserRule)| rule.regex().map_err(|why| pointed("silence", at, rule, why));
        Ok(RuleBook {
            causes: self.rules.iter().enumerate().map(cause).collect::<Result<_, _>>()?,
            silenced: self.silence.iter().enumerate().map(silence).collect::<Result<_, _>>()?,
            ..RuleBook::default()
        })
    }
}
