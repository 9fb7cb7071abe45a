//! What the sender of a link chooses.

use std::net::IpAddr;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Choices;

/// The lengths that a link can be given, named for where they fit.
pub struct Budget;

impl Budget {
    pub const DEFAULT: usize = 2000;
    pub const ALL: [(usize, &str); 3] = [(Self::DEFAULT, "Any chat"), (4000, "Slack"), (30_000, "GitHub or Jira")];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShareOptions {
    /// The page's address.
    pub base: String,
    /// This limits the whole URL, in characters.
    pub max_length: usize,
    /// This limits the brief.
    pub brief_bytes: usize,
    /// For the brief: the command that failed, and the one that reads its log again. Either may be empty.
    pub failed_command: String,
    pub reading_command: String,
    pub choices: Choices,
    /// The rows of the selection that filters leave, sorted, if any are hidden.
    pub shown_rows: Option<Vec<Range<u64>>>,
}

impl Default for ShareOptions {
    fn default() -> Self {
        Self {
            base: Self::LOCAL_BASE.into(),
            max_length: Budget::DEFAULT,
            brief_bytes: Self::BRIEF_BYTES,
            failed_command: String::new(),
            reading_command: String::new(),
            choices: Choices::default(),
            shown_rows: None,
        }
    }
}

impl ShareOptions {
    pub const BRIEF_BYTES: usize = 4000;
    /// Where `script/serve` serves the page.
    pub const LOCAL_BASE: &str = "http://127.0.0.1:8080/";

    /// Whether `address` is on this machine, so that nobody else can open a link to it.
    pub fn is_private(address: &str) -> bool {
        let address = address.to_ascii_lowercase();
        let Some(rest) = address.strip_prefix("http://").or(address.strip_prefix("https://")) else { return true };
        let authority = rest.split(['/', '?', '#']).next().and_then(|it| it.rsplit('@').next()).unwrap_or_default();
        let host = match authority.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => authority.split(':').next(),
        };
        let host = host.unwrap_or_default().trim_end_matches('.');
        let is_own_number =
            host.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback() || ip.is_unspecified());
        host.is_empty() || host == "localhost" || host.ends_with(".localhost") || is_own_number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_served_address_is_public() {
        for address in
            ["file:///a.html", "http://127.0.0.2:81/", "HTTP://Localhost#d", "http://[::1]:9/", "example.com"]
        {
            assert!(ShareOptions::is_private(address), "{address}");
        }
        assert!(
            !ShareOptions::is_private("https://example.com/whyred/")
                && !ShareOptions::is_private("https://127.example.com/")
        );
    }
}
