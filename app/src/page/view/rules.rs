//! The user's own rules: list, add, remove, export and import.

use leptos::prelude::*;
use leptos::task::spawn_local;
use whyred_parser::Blame;
use whyred_parser::internal::{UserRule, UserRules, words};

use super::icon::{self, icon_button};
use super::input;
use crate::page::browser;
use crate::page::state::App;

const BLAMES: [(Option<Blame>, &str); 3] =
    [(None, "No blame"), (Some(Blame::Code), "The code"), (Some(Blame::Infra), "The infrastructure")];

pub fn rules(app: App, pattern: String) -> impl IntoView {
    let [name, pattern, advice, link] = [String::new(), pattern, String::new(), String::new()].map(RwSignal::new);
    let (blame, fault) = (RwSignal::new(None::<Blame>), RwSignal::new(None::<String>));
    let add = move |silences: bool| {
        move |_| {
            let given = |field: RwSignal<String>| {
                Some(field.read_untracked().trim().to_string()).filter(|it| !it.is_empty() && !silences)
            };
            let rule = UserRule {
                name: name.get_untracked(),
                pattern: pattern.get_untracked(),
                blame: blame.get_untracked().filter(|_| !silences),
                advice: given(advice),
                link: given(link),
            };
            app.add_rules(UserRules::of(rule, silences).to_json(), move |added| {
                if added.is_ok() {
                    for field in [name, pattern, advice, link] {
                        field.try_set(String::new());
                    }
                }
                fault.try_set(added.err());
            });
        }
    };
    let adopt = move |json: String| {
        app.add_rules(json, move |added| {
            if let Ok(count) = added {
                app.say(format!("Added {} to yours.", words::count(count as u64, "rule")));
            }
            fault.try_set(added.err());
        });
    };
    let row = move |silences: bool, rule: UserRule| {
        let removed = rule.clone();
        view! {
            <li>
                <span class="chip" class:cause=!silences>{if silences { "silenced" } else { "cause" }}</span>
                <span>{rule.name}</span> <code>{rule.pattern}</code>
                {icon_button(icon::CLOSE, "Remove this rule", move || app.change_rules(|rules| rules.remove(&removed, silences)))}
            </li>
        }
    };
    let rows = move || {
        let UserRules { rules, silence, .. } = app.rules.get();
        let listed = |silences, list: Vec<UserRule>| list.into_iter().map(move |rule| row(silences, rule));
        listed(false, rules).chain(listed(true, silence)).collect_view()
    };
    let export = move |_| browser::save_text("whyred-rules.json", &app.rules.read_untracked().to_json());
    let import = move |event: web_sys::Event| {
        for file in input::chosen(&event) {
            spawn_local(
                async move { browser::text_of(&file).await.map_or_else(|why| _ = fault.try_set(Some(why)), adopt) },
            );
        }
    };
    let blamed = move |(whom, name): (Option<Blame>, &'static str)| {
        view! { <label><input type="radio" name="blame" prop:checked=move || blame.get() == whom on:change=move |_| blame.set(whom) /> {name}</label> }
    };
    view! {
        <p class="muted">"A rule is a regular expression for one line of output; echoed commands and a CI's own marks are not looked at. Rules stay in this browser; the command takes an exported file as " <code>"--rules FILE"</code> "."</p>
        <ul class="rules">{rows}</ul>
        <label class="field">"Pattern" <input type="text" class="mono" spellcheck="false" bind:value=pattern /></label>
        <label class="field">"Name, for the headline" <input type="text" placeholder="Optional" bind:value=name /></label>
        <details>
            <summary>"It is a known issue"</summary>
            <div class="fields" role="radiogroup" aria-label="Blame">{BLAMES.map(blamed)}</div>
            <label class="field">"What to do" <input type="text" placeholder="Optional" bind:value=advice /></label>
            <label class="field">"Link to the ticket" <input type="url" placeholder="https://" bind:value=link /></label>
        </details>
        <p class="fault" role="status">{move || fault.get().map(|why| format!("Not saved: {why}."))}</p>
        <div class="fields">
            <button class="primary" disabled=move || pattern.read().is_empty() on:click=add(false)>"Add as a cause"</button>
            <button disabled=move || pattern.read().is_empty() on:click=add(true)>"Silence"</button>
            <span class="spacer" />
            <label class="button">"Import" <input type="file" class="unseen" accept=".json" on:change=import /></label>
            <button on:click=export>"Export"</button>
        </div>
    }
}
