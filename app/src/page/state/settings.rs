//! What the browser remembers between visits. Both stored forms must open in every later release.

use serde::{Deserialize, Serialize};
use whyred_parser::internal::{Budget, UserRules};

use crate::page::browser::{self, Memory};
use crate::page::logic::gutter::TimeMode;

const SETTINGS_KEY: &str = "whyred.settings";
const RULES_KEY: &str = "whyred.rules";
/// The texts to redact are private, so only the tab remembers them.
pub const NAMED_TEXTS_KEY: &str = "whyred.texts";

/// A key that is missing takes its default, and one that is unknown is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: Theme,
    /// Until the user chooses, lines wrap on narrow screens only.
    pub wrap: Option<bool>,
    pub time: TimeMode,
    /// The address of a public copy of the page. Links point there when this copy runs on the user's own machine.
    pub public_address: String,
    pub link_length: usize,
    pub redact_emails: bool,
    pub redact_addresses: bool,
    pub redact_homes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: 1,
            theme: Theme::System,
            wrap: None,
            time: TimeMode::default(),
            public_address: String::new(),
            link_length: Budget::DEFAULT,
            redact_emails: false,
            redact_addresses: false,
            redact_homes: false,
        }
    }
}

impl Settings {
    pub fn load() -> Option<Self> {
        Memory::Browser.get(SETTINGS_KEY).and_then(|json| serde_json::from_str(&json).ok())
    }

    /// Stores the settings. Returns false if the browser would not keep them.
    pub fn store(&self) -> bool {
        Memory::Browser.set(SETTINGS_KEY, &serde_json::to_string(self).unwrap_or_default())
    }

    pub fn wraps(&self) -> bool {
        self.wrap.unwrap_or_else(browser::is_narrow)
    }
}

pub fn load_rules() -> Option<UserRules> {
    Memory::Browser.get(RULES_KEY).and_then(|json| serde_json::from_str(&json).ok())
}

/// Stores the rules. Returns false if the browser would not keep them.
pub fn store_rules(rules: &UserRules) -> bool {
    Memory::Browser.set(RULES_KEY, &rules.to_json())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_of_version_1_open_whole() {
        let stored = include_str!("../../../../tests/fixtures/stored/settings-1.json");
        let settings: Settings = serde_json::from_str(stored).unwrap();
        let (stored, read) =
            (serde_json::from_str::<serde_json::Value>(stored).unwrap(), serde_json::to_value(&settings).unwrap());
        assert!(stored.as_object().unwrap().iter().all(|(key, value)| read[key] == *value));
        assert_eq!((settings.theme, settings.time), (Theme::Dark, TimeMode::SinceStep));
    }
}
