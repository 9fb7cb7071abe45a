//! Sorts the files that were opened together into builds, and opens the containers among them.

use std::rc::Rc;

use super::member::{Member, Window};
use super::parts::{Input, Part, PartKind};
use super::{api_reply, archive, bazel_events, bazel_logs, html, mail, run_zip, saved, tar, test_report};
use crate::error::Error;
use crate::limits;
use crate::model::{Notice, NoticeKind, words};
use crate::text::{Bytes, Pattern, decode};

/// A zip in a mail in a zip is as deep as anyone goes on purpose.
const DEEPEST_CONTAINER: usize = 3;

/// A file's name, which in a folder is its path, and its content.
pub type NamedFile = (String, Rc<dyn Bytes>);

/// The builds in one file, apart from any other file, with each test report as one. If it cannot be opened, reading its
/// one input says why.
pub fn builds_in(file: NamedFile) -> Vec<Input> {
    let (name, found) = (file.0.clone(), Found { keeps_reports_apart: true, ..Found::default() });
    gather_into(found, vec![file]).unwrap_or_else(|error| vec![Input::new(name, Err(error), Vec::new())])
}

/// Makes one input for each build in `files`, which were opened together.
pub fn gather(files: Vec<NamedFile>) -> Result<Vec<Input>, Error> {
    gather_into(Found::default(), files)
}

fn gather_into(mut found: Found, files: Vec<NamedFile>) -> Result<Vec<Input>, Error> {
    archive::check_count(files.len())?;
    let mut members: Vec<Member> = files.into_iter().map(|(name, source)| Member::given(name, source)).collect();
    members.retain(|member| !member.name.contains('/') || !archive::is_clutter(&member.name));
    found.add_all(members, &[], 0);
    archive::check_count(found.inputs.len() + found.companions.len())?;
    let Found { mut inputs, companions, reports, .. } = found;
    inputs.extend(joined(reports));
    match (&mut inputs[..], &companions[..]) {
        (_, []) => {}
        ([Input { parts: Ok(parts), .. }], _) => parts.extend(companions),
        (_, [first, others @ ..]) => {
            let name = if others.is_empty() { first.members[0].name.clone() } else { "rustc metrics".into() };
            inputs.push(Input::new(name, Ok(companions), Vec::new()));
        }
    }
    Ok(inputs)
}

/// Joins the test reports that were opened together into one input, since they are taken to be from one run.
fn joined(mut reports: test_report::Reports) -> Option<Input> {
    let name = match &reports.names[..] {
        [] => return None,
        [only] => only.clone(),
        several => words::count(several.len() as u64, "test report"),
    };
    let mut notices = std::mem::take(&mut reports.notices);
    notices.push(Notice::new(NoticeKind::Decoded, "The XML is shown as text, with a line for each test."));
    Some(Input::of(Member { is_repaired: true, ..Member::text(name, reports.text().into_bytes()) }, notices))
}

impl Input {
    fn add_outputs_of_tests(&mut self, test_logs: &[Member]) {
        let Some(members) = self.parts.as_mut().ok().and_then(|parts| Some(&mut parts.last_mut()?.members)) else {
            return;
        };
        let text = match bazel_logs::outputs(&members[0], test_logs) {
            Ok((outputs, true)) if outputs.is_empty() => return,
            Ok((outputs, has_all)) => {
                members
                    .extend((!outputs.is_empty()).then(|| Member::text(members[0].name.clone(), outputs.into_bytes())));
                let rest = if has_all { "" } else { ", but for some that are missing or past the limit" };
                format!("The logs of the failed tests are added at the end{rest}.")
            }
            Err(error) => format!("The tests' logs are not added: {error}."),
        };
        self.notices.push(Notice::new(NoticeKind::Decoded, text));
    }
}

#[derive(Default)]
struct Found {
    reports: test_report::Reports,
    keeps_reports_apart: bool,
    inputs: Vec<Input>,
    companions: Vec<Part>,
    /// How many bytes of mails and packed zips have been read into memory.
    held: u64,
}

impl Found {
    fn add_all(&mut self, members: Vec<Member>, notices: &[Notice], depth: usize) {
        if let Some(input) = saved::recognise(&members) {
            return self.inputs.push(input);
        }
        let is_several = members.len() > 1;
        let (test_logs, mut members): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|it| is_several && bazel_logs::below_testlogs(&it.name).is_some());
        let (has_console, inputs_before) = (members.len() == 1, self.inputs.len());
        if !has_console {
            // A test's report holds its log too, and an earlier attempt does not count.
            let has_report =
                |log: &Member| test_logs.iter().any(|it| it.name.strip_suffix(".xml") == log.name.strip_suffix(".log"));
            let counts =
                |it: &&Member| it.name.ends_with("/test.xml") || it.name.ends_with("/test.log") && !has_report(it);
            members.extend(test_logs.iter().filter(counts).cloned());
        }
        for member in members {
            let (name, mut notices) = (member.name.clone(), notices.to_vec());
            if let Err(error) = self.add(member, &mut notices, depth) {
                self.inputs.push(Input::new(name, Err(error), notices));
            }
        }
        if let ([console], true) = (&mut self.inputs[inputs_before..], has_console && !test_logs.is_empty()) {
            console.add_outputs_of_tests(&test_logs);
        }
    }

    /// Adds `member` itself, or what it holds if it is a container.
    fn add(&mut self, member: Member, notices: &mut Vec<Notice>, depth: usize) -> Result<(), Error> {
        let head = member.head();
        let may_open = !member.is_text && depth < DEEPEST_CONTAINER && self.inputs.len() <= limits::FILES;
        let inner = match may_open {
            false => None,
            true if archive::is_zip(&head) => Some(self.open_zip(&member, notices)?),
            true if tar::is_tar(&head) => {
                Some(tar::members(&self.unpacked(&member, "a packed tar", notices)?, notices)?)
            }
            true => self.open_envelope(&member, &decode(&head), notices)?,
        };
        if let Some(members) = inner {
            self.add_all(members, notices, depth + 1);
        } else if !member.is_text && test_report::is_report(&head) {
            let bytes = member.whole("a test report")?;
            self.hold(bytes.len() as u64)?;
            self.reports.notices.append(notices);
            self.reports.add(&member.name, &bytes);
            if self.keeps_reports_apart {
                self.inputs.extend(joined(std::mem::take(&mut self.reports)));
            }
        } else if is_metrics_file(&head) {
            let file_name = member.name.rsplit('/').next().unwrap_or_default().into();
            self.companions.push(Part { kind: PartKind::Companion(file_name), members: vec![member] });
        } else {
            self.inputs.push(Input::of(member, notices.clone()));
        }
        Ok(())
    }

    /// Gives the files of a zip. If it is a run's, the run is added and only the other files are given.
    fn open_zip(&mut self, zip: &Member, notices: &mut Vec<Notice>) -> Result<Vec<Member>, Error> {
        let window = self.unpacked(zip, "a packed zip", notices)?;
        let (jobs, others) = run_zip::split(archive::members(&window, notices)?);
        if !jobs.is_empty() {
            self.inputs.push(Input::new(zip.name.clone(), Ok(jobs), notices.clone()));
        }
        Ok(others)
    }

    /// Gives the archive uncompressed. An archive is read by offset, so one that is compressed has to be held in
    /// memory.
    fn unpacked(&mut self, archive: &Member, what: &str, notices: &mut Vec<Notice>) -> Result<Window, Error> {
        if archive.is_given && archive.unpack(archive.window.clone())?.1.is_none() {
            return Ok(archive.window.clone());
        }
        let (bytes, damage) = archive.salvage(what)?;
        if damage.is_some() {
            let text = format!("Only {} of the archive could be unpacked.", words::size(bytes.len() as u64));
            notices.push(Notice::new(NoticeKind::Damaged, text));
        }
        let window = Window::new(Rc::new(bytes));
        self.hold(window.length())?;
        Ok(window)
    }

    /// Gives what a mail, a web page or the reply of a CI's API holds, if `member` is one of those.
    fn open_envelope(
        &mut self,
        member: &Member,
        head: &str,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Vec<Member>>, Error> {
        let opened = if mail::is_mail(head) {
            mail::open(&member.name, &member.whole("a mail")?, notices)
        } else if html::is_page(head) {
            html::open(&member.name, &member.whole("a web page")?, notices)
        } else if bazel_events::are_events(head) {
            Some(bazel_events::open(&member.name, &member.whole("Bazel's build events")?, notices))
        } else if api_reply::is_reply(head) {
            api_reply::open(&member.name, &member.whole("a JSON document")?, notices)
        } else {
            None
        };
        self.hold(opened.iter().flatten().map(Member::size).sum())?;
        Ok(opened)
    }

    fn hold(&mut self, bytes: u64) -> Result<(), Error> {
        self.held += bytes;
        if bytes > 0 && self.held > 2 * limits::DOCUMENT_BYTES {
            return Err(Error::too_large("mails, test reports and packed archives", 2 * limits::DOCUMENT_BYTES));
        }
        Ok(())
    }
}

fn is_metrics_file(head: &[u8]) -> bool {
    static START: Pattern = Pattern::new(
        r#"^\s*(\{\s*"(lib|lang)_features"|thread '(rustc|rustdoc)'( \(\d+\))? panicked at [^\n]*\n[^\n]*\nstack backtrace)"#,
    );
    START.is_match(&decode(head))
}
