//! The user's own rules, and the file that holds them. Version 1 of that file must open in every later release.

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::book::{RuleBook, UserCause};
use super::cues;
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

/// A regular expression, and what to call it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserRule {
    #[serde(default)]
    pub name: String,
    pub pattern: String,
}

impl Default for UserRules {
    fn default() -> Self {
        Self { version: VERSION, rules: Vec::new(), silence: Vec::new() }
    }
}

impl UserRules {
    /// Reads a rules file and checks every pattern. An error points at the line or the rule.
    pub fn from_json(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            whyred_rules: Option<u32>,
        }
        let json = json.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Versioned>(json)
            .map_err(|error| format!("it is no rules file: {error}"))?
            .whyred_rules
        {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!(
                    "it is version {other} of the rules file, and this whyred reads version {VERSION}"
                ));
            }
            None => return Err("it is no rules file: the key \"whyred_rules\" is missing".into()),
        }
        let rules: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        rules.compile().map(|_| rules)
    }

    /// The rules that consist of `rule` alone, as a cause or as a silence.
    pub fn of(rule: UserRule, silences: bool) -> Self {
        let mut rules = Self::default();
        rules.list(silences).push(rule);
        rules
    }

    /// Adds those of `more` that are not among these, and gives their number.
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
                .and_then(|cues| Ok(UserCause { name: rule.name.clone(), regex: rule.regex()?, cues }));
            compiled.map_err(|why| pointed("rule", at, rule, why))
        };
        let silence = |(at, rule): (usize, &UserRule)| rule.regex().map_err(|why| pointed("silence", at, rule, why));
        Ok(RuleBook {
            forgets_tools: false,
            causes: self.rules.iter().enumerate().map(cause).collect::<Result<_, _>>()?,
            silenced: self.silence.iter().enumerate().map(silence).collect::<Result<_, _>>()?,
        })
    }
}

impl UserRule {
    /// A rule for rows like `text`: numbers and hashes may differ.
    pub fn like(text: &str) -> Self {
        let text = text.trim().trim_end_matches('…');
        let mut rest = &text[..text.floor_char_boundary(160)];
        let mut pattern = String::new();
        while let Some(first) = rest.chars().next() {
            let word = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
            let is_hash = word >= 7 && rest[..word].bytes().all(|byte| byte.is_ascii_hexdigit());
            let (length, part) = match first {
                _ if is_hash => (word, "[0-9a-fA-F]+".into()),
                '0'..='9' => (rest.bytes().take_while(u8::is_ascii_digit).count(), r"\d+".into()),
                _ => (first.len_utf8(), regex::escape(&first.to_string())),
            };
            pattern += &part;
            rest = &rest[length..];
        }
        Self { name: String::new(), pattern }
    }

    fn regex(&self) -> Result<Regex, String> {
        let regex = RegexBuilder::new(&self.pattern).unicode(false).size_limit(1 << 20).build();
        let regex = regex.map_err(|error| {
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_string()
        })?;
        if regex.is_match(b"") { Err("it matches every line".into()) } else { Ok(regex) }
    }
}
