//! Changes to the user's rules. Each is made to the rules as they are stored now, since another tab may have changed them.

use leptos::prelude::*;
use whyred_parser::internal::UserRules;

use super::{App, settings};
use crate::page::browser;
use crate::protocol::{Request, Response};

impl App {
    /// Adds the rules of the file `json` to the user's own. `done` hears how many were new, or what is wrong with them.
    pub fn add_rules(self, json: String, done: impl Fn(Result<usize, String>) + 'static) {
        self.check_rules(json, move |checked| {
            let mut rules = self.stored_rules();
            let added = checked.and_then(|more| rules.merge(more));
            if added.is_ok() {
                self.adopt_rules(rules);
            }
            done(added);
        });
    }

    pub fn change_rules(self, change: impl FnOnce(&mut UserRules)) {
        let mut rules = self.stored_rules();
        change(&mut rules);
        self.adopt_rules(rules);
    }

    fn stored_rules(self) -> UserRules {
        settings::load_rules()
            .filter(|_| self.is_storage_in_step.get_value())
            .unwrap_or_else(|| self.rules.get_untracked())
    }

    fn adopt_rules(self, rules: UserRules) {
        self.is_storage_in_step.set_value(settings::store_rules(&rules));
        if !self.is_storage_in_step.get_value() {
            self.say("The browser will not store the rules; they hold until you leave.");
        }
        self.rules.set(rules);
        self.reopen();
    }

    /// Takes up the rules that are kept beside the page, if there are any.
    pub(super) async fn find_rules(self) {
        let Ok(file) = browser::fetch(UserRules::SHARED_FILE, |_, _| true).await else { return };
        // Some servers answer with the page itself where a file is missing.
        let Some(json) = browser::text_of(&file).await.ok().filter(|it| !it.trim_start().starts_with('<')) else {
            return;
        };
        self.check_rules(json, move |checked| match checked {
            Ok(rules) => {
                self.found_rules.set_value(Some(rules));
                self.reopen();
            }
            Err(why) => self.fail(format!("The rules in {} cannot be used: {why}.", UserRules::SHARED_FILE)),
        });
    }

    /// Gives the user's own rules, together with those from the file beside the page.
    pub(super) fn all_rules(self) -> UserRules {
        self.rules.get_untracked().after(self.found_rules.get_value())
    }

    /// Checks and parses a file of rules. The check runs in a worker, since only a worker can compile patterns.
    fn check_rules(self, json: String, done: impl Fn(Result<UserRules, String>) + 'static) {
        self.ask_once(Request::CheckRules(json.clone()), &[], move |response| match response {
            Response::Failed(why) => done(Err(why)),
            _ => done(serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())),
        });
    }
}
