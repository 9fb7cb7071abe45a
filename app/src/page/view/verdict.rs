//! The headline: how the build ended, and why.

use leptos::prelude::*;
use whyred_parser::internal::{LineSpan, UserRule, UserRules, words};
use whyred_parser::{Build, Finding, NoticeKind, Status};

use super::icon::{self, icon, icon_button, status_icon};
use super::{early, input, markdown, text};
use crate::page::state::{Phase, Session, Tab};

pub fn verdict(session: Session) -> impl IntoView {
    let is_ready = Memo::new(move |_| session.phase.get() == Phase::Ready);
    let is_explained = RwSignal::new(false);
    move || {
        if !is_ready.get() {
            return early::headline(session);
        }
        let build = session.build.read();
        let finding = build.findings.get(session.focus.finding.get());
        view! {
            <section class=format!("verdict {}", build.verdict.status.name()) aria-label="Verdict">
                {headline(&build, finding)}
                {finding.map(|finding| context(session, &build, finding, is_explained))}
                {build.verdict.reason.as_deref().map(|reason| view! { <div class="reason" tabindex="0">{markdown::markdown(reason)}</div> })}
                {finding.filter(|_| is_explained.get()).map(|finding| reasons(session, finding))}
                {notices(&build, finding)}
            </section>
            {banners(session)}
        }
        .into_any()
    }
}

fn headline(build: &Build, finding: Option<&Finding>) -> impl IntoView + use<> {
    let headline = build.headline();
    let nothing =
        (finding.is_none() && build.verdict.status == Status::Unknown).then_some(match build.steps.is_empty() {
            true => "No build system was recognised, and nothing here looks like a failure.",
            false => "Nothing here looks like a failure.",
        });
    view! {
        <div class="headline" data-verdict=build.verdict.status.name()>
            <span class="outcome">{status_icon(build.verdict.status)} <strong>{headline.outcome}</strong> " " <span>{headline.qualifiers.join(", ")}</span></span>
            {build.news().map(|news| view! { " " <strong class="news">{news.to_string()}</strong> })}
            {headline.caveat.map(|caveat| view! { " " <span class="cause"><strong>{caveat}</strong> " " {build.job.url.clone().map(|url| text::link("Open the build".into(), url))}</span> })}
            {finding.map(cause)}
            {nothing.filter(|_| build.features.is_empty()).map(|said| view! { " " <span class="muted">{said}</span> })}
        </div>
    }
}

pub fn cause(finding: &Finding) -> impl IntoView + use<> {
    let qualifiers =
        finding.qualifiers().into_iter().map(|word| view! { " " <span class="chip">{word}</span> }).collect_view();
    let label = if finding.consequence_of.is_some() { "Consequence".into() } else { finding.label() };
    let (message, subject) = finding.summary_parts();
    view! {
        " "
        <span class="cause">
            <strong>{label} ":"</strong> " " <span class="summary" title=finding.text.clone()>{message.to_string()}</span>
            {subject.map(|subject| view! { " " <span class="subject">{subject.to_string()}</span> })}
            {qualifiers}
        </span>
    }
}

fn context(session: Session, build: &Build, finding: &Finding, is_explained: RwSignal<bool>) -> impl IntoView + use<> {
    let (index, count) = (session.focus.finding.get(), build.findings.len());
    let path: Vec<String> = finding
        .step
        .map_or(Vec::new(), |step| build.path(step))
        .into_iter()
        .map(|step| words::shorten(build.steps[step].title(), 60))
        .collect();
    let shown = path[path.len().saturating_sub(3)..].join(" › ");
    let place = if shown.is_empty() {
        format!("at line {}", words::number(finding.anchor.line))
    } else {
        format!("in {shown}")
    };
    let then = build
        .findings
        .iter()
        .enumerate()
        .find(|(_, other)| other.consequence_of == Some(index) && !other.only_names_command());
    let then = then.map(|(at, other)| view! { <button class="place" on:click=move |_| session.show_finding(at)>"then: " {other.summary.clone()}</button> });
    let tests =
        build.tests.as_ref().filter(|tests| tests.failed > 1 && !tests.groups.is_empty()).map(|tests| tests.summary());
    let show_tests = move |_| {
        session.focus.tab.set(Tab::Tests);
        session.focus.shows_tree.set(true);
    };
    let (choice, can_choose) = (finding.as_choice(), index > 0 && !session.is_digest() && !build.is_document());
    view! {
        <div class="context">
            <button class="place" title=path.join(" › ") on:click=move |_| session.show_finding(index)>{place}</button>
            {then}
            {tests.map(|said| view! { <button class="place" on:click=show_tests>{said}</button> })}
            <div class="stepper">
                {can_choose.then(|| cause_button(session, move || Some(choice), move || session.toggle_cause(choice)))}
                {(count > 1).then(|| view! {
                    {icon_button(icon::BACK, "Previous finding", move || session.step_finding(true))}
                    <span>{index + 1} " of " {count}</span>
                    {icon_button(icon::CHEVRON, "Next finding", move || session.step_finding(false))}
                })}
                {(!build.verdict.expected && !finding.reasons.is_empty()).then(|| view! {
                    <button aria-expanded=is_explained.get().to_string() on:click=move |_| is_explained.update(|open| *open = !*open)>"Why?"</button>
                })}
            </div>
        </div>
        {advice(finding)}
    }
}

/// Shows the finding's advice, and the link to its known issue.
fn advice(finding: &Finding) -> impl IntoView + use<> {
    let advice = finding.advice.clone().map(|advice| view! { <strong>"Try: "</strong> {advice} " " });
    let known_issue = finding.link.clone().map(|url| text::link("Known issue".into(), url));
    (advice.is_some() || known_issue.is_some()).then(|| view! { <p class="advice">{advice} {known_issue}</p> })
}

/// Draws the button with which the reader marks `choice` as the cause.
pub fn cause_button(
    session: Session,
    choice: impl Fn() -> Option<LineSpan> + Send + 'static,
    toggle: impl Fn() + 'static,
) -> impl IntoView {
    let is_chosen = move || (session.cause.get() == choice()).to_string();
    view! { <button class="quiet" aria-pressed=is_chosen title="What you share will lead with it" on:click=move |_| toggle()>"This is the cause"</button> }
}

fn reasons(session: Session, finding: &Finding) -> impl IntoView + use<> {
    let (app, rule) = (session.app, UserRule::like(&finding.text));
    let silence = move |_| {
        app.add_rules(UserRules::of(rule.clone(), true).to_json(), move |added| {
            app.say(added.err().unwrap_or("Silenced. You can undo that under Rules.".into()))
        });
    };
    view! {
        <div class="reasons">
            <ul>{finding.reasons.iter().map(|reason| view! { <li>{reason.clone()}</li> }).collect_view()}</ul>
            {(!session.is_digest() && !session.build.read_untracked().is_document()).then(|| view! { <button on:click=silence>"Silence lines like this"</button> })}
        </div>
    }
}

fn notices(build: &Build, finding: Option<&Finding>) -> impl IntoView + use<> {
    let source = finding.and_then(|it| Some((it.file.as_ref()?, it.file_line?, it.source_url.clone()?)));
    let source = source.map(|(file, line, url)| view! { <li>{text::link(format!("{file}:{line}"), url)}</li> });
    let whose = Some(build.provenance().join(" · "))
        .filter(|facts| !facts.is_empty())
        .map(|facts| view! { <li class="whose">{facts}</li> });
    let job = build.job.url.clone().map(|url| {
        let name = [&build.job.name, &build.job.number].into_iter().flatten().cloned().collect::<Vec<_>>().join(" #");
        view! { <li>{text::link(if name.is_empty() { "The build's page".into() } else { name }, url)}</li> }
    });
    let notice = |notice: &whyred_parser::Notice| {
        let is_grave = matches!(notice.kind, NoticeKind::Truncated | NoticeKind::Damaged | NoticeKind::Limit);
        view! { <li class:grave=is_grave>{icon(icon::INFO)} {notice.text.clone()}</li> }
    };
    (job.is_some() || whose.is_some() || build.remarks().next().is_some())
        .then(|| view! { <ul class="notices">{source} {job} {whose} {build.remarks().map(notice).collect_view()}</ul> })
}

/// Shows the sender's note, and for a digest a banner that says that it is only an excerpt.
fn banners(session: Session) -> impl IntoView {
    let (digest, source) = (session.digest(), session.locator.read_value());
    let note = source.received.note.clone();
    let banner = digest.as_ref().map(|digest| {
        let files = if session.has_lost_its_files() { source.names() } else { digest.build.source.name.clone() };
        let said = if session.has_lost_its_files() {
            format!("The browser has not kept the file, so this is its digest. {}", digest.coverage())
        } else if digest.cut_short {
            "This link was cut short: only the verdict arrived. Ask for it again, or for a shorter one.".into()
        } else {
            format!("This is the sender's excerpt, not proof. {}", digest.coverage())
        };
        view! {
            <div class="banner" class:warning=digest.cut_short>
                <p>{said} <span class:wide-only=!session.has_lost_its_files()>" Drop " {files} " here to see all of it."</span></p>
                <button on:click=move |_| input::choose_files()>"Open the full log"</button>
            </div>
        }
    });
    view! {
        {(!note.is_empty()).then(|| view! { <div class="banner note"><p><strong>"Note: "</strong> {note}</p></div> })}
        {banner}
    }
}
