//! The Tests tab: the failed tests by their reason, the flaky ones, and the command that reruns them.

use leptos::prelude::*;
use whyred_parser::internal::words;
use whyred_parser::{FailedTest, Status, Tests};

use super::icon::status_icon;
use crate::page::state::Session;

/// The list grows by this many rows at a time. Its rows differ in height, so all that it has are in the document.
const ROWS_AT_ONCE: f64 = 300.0;

#[derive(Clone)]
enum Item {
    Heading(String),
    Test(FailedTest, Status),
}

pub fn failed_tests(session: Session) -> impl IntoView {
    let tests = session.build.read_untracked().tests.clone().unwrap_or_default();
    let (items, shown) = (StoredValue::new(items_of(&tests)), session.kept("tests shown".into(), ROWS_AT_ONCE));
    let (total, clicked) = (items.read_value().len(), RwSignal::new(None));
    let row = move |index: usize| match items.read_value()[index].clone() {
        Item::Heading(said) => view! { <div class="test-group">{said}</div> }.into_any(),
        Item::Test(it, status) => test(session, it, status, index, clicked).into_any(),
    };
    let rerun = tests.rerun.clone().map(|line| {
        let copied = line.clone();
        view! { <button title=line on:click=move |_| session.app.copy(copied.clone(), "Copied the command.".into())>"Copy rerun"</button> }
    });
    view! {
        <div class="tools"><strong class="spacer">{tests.summary()}</strong> {rerun}</div>
        <div class="list tests" role="group" aria-label="Failed tests" node_ref=session.scrolled("tests")>
            <p class="test-counts">{counts(&tests)}</p>
            <For each=move || 0..total.min(shown.get() as usize) key=|index| *index children=row />
            <Show when=move || { shown.get() < total as f64 }>
                <button class="annotation" on:click=move |_| *shown.write() += ROWS_AT_ONCE>"Show more"</button>
            </Show>
        </div>
    }
}

fn items_of(tests: &Tests) -> Vec<Item> {
    let mut items = Vec::new();
    for group in &tests.groups {
        items.push(Item::Heading(format!("{} with {}", words::number(group.count), group.reason())));
        items.extend(group.tests.iter().map(|test| Item::Test(test.clone(), Status::Failure)));
    }
    if !tests.flaky_tests.is_empty() {
        items.push(Item::Heading(format!("{} failed, and passed a retry", words::number(tests.flaky))));
        items.extend(tests.flaky_tests.iter().map(|test| Item::Test(test.clone(), Status::Warning)));
    }
    items
}

fn counts(tests: &Tests) -> String {
    let counts = [(tests.passed, "passed"), (tests.skipped, "skipped"), (Some(tests.flaky), "flaky")];
    let said = counts.into_iter().filter_map(|(count, word)| Some(format!("{} {word}", words::number(count?))));
    said.chain(tests.shortfall()).collect::<Vec<_>>().join(" · ")
}

/// Tests may share the row of their error, so the one that was `clicked` is marked, while that row is selected.
fn test(
    session: Session,
    test: FailedTest,
    status: Status,
    index: usize,
    clicked: RwSignal<Option<usize>>,
) -> impl IntoView {
    let at = (test.output.line, test.output.column);
    let is_chosen = move || clicked.get() == Some(index) && session.selected_span().is_some_and(|lines| lines[0] == at);
    let choose = move |_| {
        clicked.set(Some(index));
        session.go_to_lines([at; 2], false);
    };
    let report = (!test.report.is_empty()).then(|| view! { <span class="test-report">{test.report.clone()}</span> });
    view! {
        <button class="annotation" title=test.name.clone() aria-current=move || is_chosen().then_some("true") on:click=choose>
            {status_icon(status)} <span class="title test-name"><bdi>{test.name.clone()}</bdi></span> {report}
        </button>
    }
}
