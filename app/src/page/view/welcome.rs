//! The empty page.

use leptos::prelude::*;
use whyred_parser::Status;

use super::icon::{self, icon, status_icon};
use super::input;
use crate::page::browser;
use crate::page::state::App;

const RUNS: &str = "runs.zip";
const EXAMPLES: [(&str, Status, &str, &str); 7] = [
    ("github-actions.log", Status::Failure, "GitHub Actions", "One failed test among much noise"),
    ("jenkins-pipeline.log", Status::Failure, "Jenkins Pipeline", "A retry, then a compile error in Docker"),
    ("jenkins-mail.txt", Status::Failure, "A Jenkins e-mail", "The real cause is in an ignored task"),
    ("many-tests.log", Status::Failure, "Many failed tests", "Grouped by their reasons"),
    ("nightly.zip", Status::Failure, "A night's failures", "A folder of logs, by cause"),
    (RUNS, Status::Failure, "Twenty runs of a job", "What is broken, flaky or slower"),
    ("recipe.json", Status::Success, "A LUCI recipe", "What each step would run"),
];

pub fn welcome(app: App) -> impl IntoView {
    let example = move |(file, status, name, about): (&'static str, Status, &'static str, &'static str)| {
        let open = move |_| {
            app.wants_history.set_value(file == RUNS);
            app.open_example(format!("examples/{file}"));
        };
        view! {
            <button on:click=open>
                {status_icon(status)} <strong>{name}</strong> <span>{about}</span>
            </button>
        }
    };
    view! {
        <section class="welcome">
            <h2>"Why is the build " <em>"red"</em> "?"</h2>
            <p>"Drop a build log anywhere on this page, or paste it, to see the cause. Nothing is uploaded."</p>
            <button class="target" on:click=move |_| input::choose_files()>
                {icon(icon::DROP)}
                <strong>"Choose a file"</strong>
                <span>"A log from any CI, a run's zip, a failure e-mail or a LUCI recipe expectation"</span>
            </button>
            <p class="others">
                <button class="place" on:click=move |_| browser::click("#folder")>"Open a folder of logs or expectations"</button>
                <button class="place" on:click=move |_| app.start_comparing()>"Compare two runs or recipes"</button>
            </p>
            <h3>"Or try an example"</h3>
            <div class="examples">{EXAMPLES.map(example)}</div>
            {browser::own_address().starts_with("http").then(|| bookmarklet(app))}
        </section>
    }
}

fn bookmarklet(app: App) -> impl IntoView {
    let explain = move |event: web_sys::MouseEvent| {
        event.prevent_default();
        app.say("Drag it to your bookmarks bar, and click it there while a job's page is open.");
    };
    view! {
        <p class="wide-only bookmarklet">
            "For one click from Jenkins, GitLab or any raw log, drag "
            <a href=browser::bookmarklet(&browser::own_address()) on:click=explain>"Why red?"</a> " to your bookmarks."
        </p>
    }
}
