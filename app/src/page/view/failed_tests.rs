//! The Tests tab: the failed tests by their reason, and the command that reruns them.

use leptos::prelude::*;
use whyred_parser::internal::words;
use whyred_parser::{FailedTest, Status, TestGroup};

use super::icon::status_icon;
use super::scroller::Scroller;
use super::virtual_list::virtual_list;
use crate::page::state::Session;

#[derive(Clone, PartialEq)]
enum TestItem {
    /// A heading: how many tests failed, and the reason that they share.
    Group(u64, String),
    Test(FailedTest),
}

pub fn failed_tests(session: Session) -> impl IntoView {
    let tests = session.build.read_untracked().tests.clone().unwrap_or_default();
    let lines_of = |group: &TestGroup| {
        [TestItem::Group(group.count, group.reason())]
            .into_iter()
            .chain(group.tests.clone().into_iter().map(TestItem::Test))
    };
    let lines = StoredValue::new(tests.groups.iter().flat_map(lines_of).collect::<Vec<_>>());
    let row = move |index: usize| {
        lines.read_value().get(index).cloned().map(|line| match line {
            TestItem::Group(count, reason) => {
                let said = format!("{} with {reason}", words::number(count));
                view! { <div class="test-group" title=said.clone()>{said.clone()}</div> }.into_any()
            }
            TestItem::Test(it) => test(session, it).into_any(),
        })
    };
    let rerun = tests.rerun.clone().map(|line| {
        let copied = line.clone();
        view! { <button title=line on:click=move |_| session.app.copy(copied.clone(), "Copied the command.".into())>"Copy rerun"</button> }
    });
    view! {
        <div class="tools"><strong class="spacer">{tests.summary()}</strong> {rerun}</div>
        {virtual_list(Scroller::new(Signal::stored(lines.read_value().len() as u64), 26.0), "Failed tests", row)}
    }
}

fn test(session: Session, test: FailedTest) -> impl IntoView {
    let at = (test.output.line, test.output.column);
    view! {
        <button class="annotation" title=test.name.clone() on:click=move |_| session.go_to_lines([at; 2], false)>
            {status_icon(Status::Failure)} <span class="title test-name"><bdi>{test.name.clone()}</bdi></span>
        </button>
    }
}
