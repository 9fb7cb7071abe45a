//! One rule of the user's.

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::model::{Blame, KnownIssue};

/// A regular expression, and what to call it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserRule {
    #[serde(default)]
    pub name: String,
    pub pattern: String,
    /// These describe a known issue, and are shown with each finding of the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl UserRule {
    /// Makes a rule that matches rows like `text`, whatever their numbers and hashes.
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
        Self { pattern, ..Self::default() }
    }

    pub(crate) fn issue(&self) -> KnownIssue {
        let Self { name, blame, advice, link, .. } = self.clone();
        KnownIssue { name, blame, advice, link }
    }

    pub(crate) fn regex(&self) -> Result<Regex, String> {
        let regex = RegexBuilder::new(&self.pattern).unicode(false).size_limit(1 << 20).build();
        let regex = regex.map_err(crate::text::what_is_wrong)?;
        if regex.is_match(b"") { Err("it matches every line".into()) } else { Ok(regex) }
    }
}
