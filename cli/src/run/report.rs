//! Explains the failure of a command that we ran: on standard error, and in the CI's own way.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::SystemTime;

use whyred_parser::internal::{Bytes, Hashing, Known, Options, Shared, words};
use whyred_parser::{Build, Finding};

use super::ci::{Ci, variable};
use super::spool::Spool;
use super::{bazel, quiet};
use crate::arguments::Run;
use crate::console::tell;
use crate::history::Earlier;
use crate::rules::Rules;
use crate::sharing::{Outgoing, with_secrets_at_hand};
use crate::terminal::{self, Extent, defused, part};
use crate::{files, html, outputs, reading};

/// GitHub shows no more annotations than this for one step.
const ANNOTATIONS: usize = 10;
const PAGE_FOR_JENKINS: &str = "whyred.html";

/// `output` is the command's log. `is_excused` is set as soon as it is known whether the baseline accounts for it.
pub fn explain(asked: &Run, mut output: Spool, known: Known, is_excused: &mut bool) -> Result<(), String> {
    let outside = with_secrets_at_hand(std::mem::take(&mut output.dropped_secrets));
    let rules = Rules::read(asked.rules.as_deref()).inspect_err(|why| tell(why)).unwrap_or_default();
    let earlier = Earlier::at(asked.baseline.as_deref(), &rules).inspect_err(|why| tell(why)).unwrap_or_default();
    let test_logs = bazel::test_logs(&output);
    // The file of `--log` has only what the command printed.
    let whole_log = asked.log.clone().filter(|_| test_logs.is_empty());
    let read = |source: Rc<dyn Bytes>, test_logs| {
        let command = Some(asked.command.join(" ".as_ref()).display().to_string());
        let options = Options { known: known.clone(), command, hashing: Hashing::Always, ..earlier.options(&rules) };
        reading::log(files::only_input((asked.program(), source), test_logs)?, options)
    };
    // A failure is reported even if its log cannot be read, with the reason for that in the log's place.
    let log =
        read(Rc::new(output), test_logs).or_else(|why| read(Rc::new(format!("{why}\n").into_bytes()), Vec::new()))?;
    *is_excused = log.build.standing.as_ref().is_some_and(|standing| standing.is_excused);
    let mut sharing = asked.sharing.clone();
    if let Err(why) = sharing.check_base() {
        tell(&why);
    }
    sharing.cause.take_if(|number| part::numbered(&log.build, number.get()).inspect_err(|why| tell(why)).is_err());
    if asked.quiet || asked.brief {
        let outgoing = Outgoing::new(&log, &sharing, &outside)?;
        if asked.viewing.is_wanted() {
            asked.viewing.deliver(&outgoing).unwrap_or_else(|why| tell(&why));
        }
        return quiet::report(asked, outgoing, whole_log);
    }
    let ci = Ci::of_environment();
    if ci.is_none() {
        print(&defused(&format!("\n{}", terminal::render(&log.build, Extent::Folded))))?;
        if !asked.viewing.is_wanted() {
            return Ok(());
        }
    }
    let no_report = |why| format!("the command failed, but no report can be made: {why}");
    let outgoing = Outgoing::new(&log, &sharing, &outside).map_err(no_report)?;
    let reported =
        ci.map_or(Ok(()), |ci| report_to(ci, &outgoing.share().map_err(no_report)?, sharing.has_public_base()));
    if asked.viewing.is_wanted() {
        asked.viewing.deliver(&outgoing)?;
    } else if ci == Some(Ci::Jenkins) {
        let page = Path::new(PAGE_FOR_JENKINS);
        outputs::check_page(page, &[outputs::inputs_of_run(asked), asked.log.iter().cloned().collect()].concat())?;
        html::write(&outgoing, page)?;
        print(&format!("\nThe whole log is in {PAGE_FOR_JENKINS}.\n"))?;
    }
    reported
}

/// All of this is redacted.
fn report_to(ci: Ci, Shared { url, markdown, whole, .. }: &Shared, has_link: bool) -> Result<(), String> {
    let Some(build) = whole else { return Ok(()) };
    let link = has_link.then(|| format!("\nOpen in whyred: {url}\n"));
    let text = defused(&(terminal::render(build, Extent::Folded) + &link.unwrap_or_default()));
    if ci == Ci::GitLab {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mark = |edge: &str| format!("\x1b[0Ksection_{edge}:{now}:whyred\r\x1b[0K");
        let section = format!("\n{}Why it failed\n{text}{}\n", mark("start"), mark("end"));
        return io::stderr().write_all(section.as_bytes()).map_err(|error| error.to_string());
    }
    print(&format!("\n{text}"))?;
    match ci {
        Ci::GitHub => {
            print(&annotations(build))?;
            let Some(path) = variable("GITHUB_STEP_SUMMARY") else { return Ok(()) };
            let summary = OpenOptions::new().create(true).append(true).open(&path);
            summary.and_then(|mut file| writeln!(file, "{markdown}")).map_err(|error| format!("{path}: {error}"))
        }
        Ci::Buildkite => annotate_buildkite(markdown).map_err(|error| format!("buildkite-agent: {error}")),
        _ => Ok(()),
    }
}

fn print(text: &str) -> Result<(), String> {
    anstream::stderr().write_all(text.as_bytes()).map_err(|error| error.to_string())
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
            message(&words::defused(&finding.summary))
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
