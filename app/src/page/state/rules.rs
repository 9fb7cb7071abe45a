//! Changes to the user's rules. Each is made to the rules as they are stored now, since another tab may have changed them.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use whyred_parser::internal::UserRules;

use super::{App, Session, settings};
use crate::page::client::Client;
use crate::protocol::{Request, Response};

impl App {
    /// Adds the rules of the file `json` to the user's own. `done` hears how many were new, or what is wrong with them.
    pub fn add_rules(self, json: String, done: impl Fn(Result<usize, String>) + 'static) {
        self.check_rules(json.clone(), move |checked| {
            let parse = |()| serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|it| it.to_string());
            let mut rules = self.stored_rules();
            let added = checked.and_then(parse).and_then(|more| rules.merge(more));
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

    /// Only a worker can compile patterns, so one is started for that and ends with its answer.
    fn check_rules(self, json: String, done: impl Fn(Result<(), String>) + 'static) {
        let checker = Rc::new(Client::new(move |why| self.fail(why)));
        let held = RefCell::new(Some(checker.clone()));
        let handler = move |response, _| {
            held.take();
            done(if let Response::Failed(why) = response { Err(why) } else { Ok(()) });
        };
        checker.ask(Request::CheckRules(json), &[], Rc::new(handler));
    }
}

impl Session {
    /// The user's rules, and those of the sender of a saved page.
    pub fn rules(self) -> UserRules {
        let own = self.app.rules.get_untracked();
        let senders =
            self.source.read_value().covering.rules.as_deref().and_then(|json| serde_json::from_str(json).ok());
        let mut both: UserRules = senders.unwrap_or_default();
        if both.merge(own.clone()).is_ok() { both } else { own }
    }
}
