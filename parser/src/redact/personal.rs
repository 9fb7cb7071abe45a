//! What is no secret, but may be private: the sender chooses whether it goes.

use std::ops::Range;

use super::shapes::secrets_of;
use crate::model::Redaction;
use crate::text::Pattern;

static EMAIL: Pattern = Pattern::new(r"\b[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b");
static IPV4: Pattern = Pattern::new(r"\b(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)\b");
static IPV6: Pattern = Pattern::new(concat!(
    r"(?i)\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b",
    r"|\b(?:\d[\da-f]{3}|f[cde][\da-f]{2})(?::[\da-f]{1,4})*::(?:[\da-f]{1,4}:)*[\da-f]{1,4}\b"
));
/// On Windows a user's name may have spaces, so there it runs to the next separator.
static HOME: Pattern = Pattern::new(concat!(
    r#"(?i:\b[a-z]:[\\/]+|/(?:mnt/|cygdrive/)?[a-z]/|\\)(?i:users|documents and settings)[\\/]+"#,
    r#"(?:([^\\/\n:*?"<>|]{1,64})[\\/]|([^\\/\s:*?"'<>|]+))|(?:/home/|/Users/)([\w.@\x80-\xff-]+)"#
));

impl Redaction {
    /// Adds the ranges of the e-mail addresses, IP addresses and home folders that the sender has chosen to redact.
    pub(super) fn find(&self, text: &str, found: &mut Vec<Range<usize>>) {
        let switches = [(self.emails, &EMAIL), (self.addresses, &IPV4), (self.addresses, &IPV6), (self.homes, &HOME)];
        for (_, pattern) in switches.into_iter().filter(|(is_on, _)| *is_on) {
            found.extend(secrets_of(pattern, text));
        }
    }
}
