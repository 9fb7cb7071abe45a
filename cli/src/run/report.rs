//! Explains the failure of a command that we ran: on standard error, and in the CI's own way.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use whyred_parser::internal::{Enclosure, Hashing, Known, Log, Options, Secrets, Shared, Source, markdown};
use whyred_parser::{Build, Finding};

use super::ci::{Ci, variable};
use crate::arguments::Run;
use crate::console::tell;
use crate::rules::Rules;
use crate::sharing::Sharing;
use crate::terminal::{self, Extent};
use crate::{explain, files, html, reading};

/// GitHub shows no more annotations than this for one step.
const ANNOTATIONS: usize = 10;
const PAGE_FOR_JENKINS: &str = "whyred.html";

/// `path` has the command's log. If there is none, it says why, and the failure is reported with those words.
pub fn explain(asked: &Run, path: Result<&Path, String>, exit_code: i32, took: Duration) -> Result<(), String> {
    let program = Path::new(&asked.command[0]).file_name().unwrap_or_default().display().to_string();
    let ci = Ci::of_environment();
    let known = Known {
        exit_code: Some(exit_code),
        duration_ms: took.as_millis().try_into().ok(),
        ..ci.map(Ci::known).unwrap_or_default()
    };
    let rules = Rules::read(asked.rules.as_deref()).inspect_err(|why| tell(why)).unwrap_or_default();
    let read = |source: Rc<dyn Source>| {
        let options = Options { known: known.clone(), hashing: Hashing::Always, ..rules.options() };
        reading::log(files::only_input(vec![(program.clone(), source)])?, options)
    };
    let source = path.and_then(|path| Ok(files::open(path)?.1));
    let source = source.and_then(|it| if it.size() > 0 { Ok(it) } else { Err(format!("{program} printed nothing")) });
    let (log, _) = source.and_then(read).or_else(|why| read(Rc::new(format!("{why}\n").into_bytes())))?;
    let mut sharing = asked.sharing.clone();
    if let Err(why) = sharing.check_base() {
        tell(&why);
    }
    if let Err(why) = sharing.check_cause(&log) {
        tell(&why);
        sharing.cause = None;
    }
    let enclosure = rules.enclosure(&log, known, &sharing);
    let reported = match ci {
        Some(ci) => report_to(ci, asked, &sharing, &log, &enclosure),
        None => print(&format!("\n{}", terminal::render(&log.build, Extent::Folded))),
    };
    asked.viewing.deliver(&log, &enclosure, &sharing.options().redaction, &Secrets::default()).and(reported)
}

/// All of this is made from the digest, so it is redacted.
fn report_to(ci: Ci, asked: &Run, sharing: &Sharing, log: &Log, enclosure: &Enclosure) -> Result<(), String> {
    let Shared { whole, url, .. } = explain::share(log, sharing, &Secrets::default())
        .map_err(|why| format!("the command failed, but no report can be made: {why}"))?;
    let link = sharing.has_base().then(|| format!("\nOpen in whyred: {url}\n"));
    let text = defused(&(terminal::render(&whole.build, Extent::Folded) + &link.unwrap_or_default()));
    if ci == Ci::GitLab {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mark = |edge: &str| format!("\x1b[0Ksection_{edge}:{now}:whyred\r\x1b[0K");
        let section = format!("\n{}Why it failed\n{text}{}\n", mark("start"), mark("end"));
        return io::stderr().write_all(section.as_bytes()).map_err(|error| error.to_string());
    }
    print(&format!("\n{text}"))?;
    match ci {
        Ci::GitHub => {
            print(&annotations(&whole.build))?;
            let Some(path) = variable("GITHUB_STEP_SUMMARY") else { return Ok(()) };
            let summary = OpenOptions::new().create(true).append(true).open(&path);
            summary
                .and_then(|mut file| writeln!(file, "{}", markdown(&whole, &url)))
                .map_err(|error| format!("{path}: {error}"))
        }
        Ci::Buildkite => {
            annotate_buildkite(&markdown(&whole, &url)).map_err(|error| format!("buildkite-agent: {error}"))
        }
        Ci::Jenkins if !asked.viewing.is_wanted() => {
            html::write(
                log,
                enclosure,
                &sharing.options().redaction,
                &Secrets::default(),
                Path::new(PAGE_FOR_JENKINS),
            )?;
            print(&format!("\nThe whole log is in {PAGE_FOR_JENKINS}.\n"))
        }
        _ => Ok(()),
    }
}

fn print(text: &str) -> Result<(), String> {
    anstream::stderr().write_all(text.as_bytes()).map_err(|error| error.to_string())
}

/// Runners take `##[…]`, `##vso[…]` and their like for a command anywhere in a line, and some other marks at its start.
fn defused(text: &str) -> String {
    let line = |line: &str| {
        let shown = anstream::adapter::strip_str(line).to_string();
        let is_command =
            ["::", "--- ", "+++ ", "~~~ ", "^^^ ", "@@@"].iter().any(|mark| shown.trim_start().starts_with(mark));
        format!("{}{}\n", if is_command { "| " } else { "" }, line.replace("##", "# #").replace("##", "# #"))
    };
    text.lines().map(line).collect()
}

fn annotations(build: &Build) -> String {
    let message = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| message(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |finding: &Finding| {
        let place = finding
            .file
            .as_ref()
            .zip(finding.file_line)
            .map(|(file, line)| format!("file={},line={line},", property(file)));
        format!(
            "::error {}title={}::{}\n",
            place.unwrap_or_default(),
            property(&finding.label()),
            message(&finding.summary)
        )
    };
    build.distinct_causes().into_iter().take(ANNOTATIONS).map(annotation).collect()
}

fn annotate_buildkite(markdown: &str) -> io::Result<()> {
    let context = format!("whyred-{}", variable("BUILDKITE_JOB_ID").unwrap_or_default());
    let mut agent = Command::new("buildkite-agent");
    let mut agent = agent
        .args(["annotate", "--style", "error", "--context", &context])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()?;
    agent.stdin.take().map(|mut input| input.write_all(markdown.as_bytes())).transpose()?;
    if agent.wait()?.success() { Ok(()) } else { Err(io::Error::other("it did not take the annotation")) }
}
