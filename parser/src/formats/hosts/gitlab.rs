//! GitLab CI. Sections have no status, and the verdict comes after clean-up. So a failure is blamed on the last step
//! before the clean-up.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::bytes::Captures;

use crate::formats::prelude::*;
use crate::text::prefixes::stamp::{self, Stamp};

pub(super) const HOST: Host = Host {
    signs: &[
        ("section_start:1", 5),
        ("section_end:1", 5),
        ("\x1b[0;m", 2),
        ("\nJob succeeded", 10),
        ("\nERROR: Job failed", 10),
        ("\" stage of the job script", 10),
    ],
    first_lines: &["Running with gitlab-runner ", "Running with gitlab-ci-multi-runner "],
    own_stampers: &[streams],
    step_literals: &["section_", ";1m$ ", "ERROR: Job failed"],
    ..Host::new::<GitLab>("gitlab", &["ERROR: Job failed: "])
};

/// The runner's own sections, each with its name, the start of its header, and its kind.
const SECTIONS: &[(&str, &str, StepKind)] = &[
    ("resolve_secrets", "Resolving secrets", StepKind::Setup),
    ("prepare_executor", "Preparing the \"", StepKind::Setup),
    ("prepare_script", "Preparing environment", StepKind::Setup),
    ("get_sources", "Getting source from Git repository", StepKind::Setup),
    ("restore_cache", "Restoring cache", StepKind::Setup),
    ("download_artifacts", "Downloading artifacts", StepKind::Setup),
    ("step_script", "Executing \"step_script\"", StepKind::Work),
    ("build_script", "Running before_script and script", StepKind::Work),
    ("after_script", "Running after_script", StepKind::Cleanup),
    ("archive_cache", "Saving cache for ", StepKind::Cleanup),
    ("upload_artifacts", "Uploading artifacts for ", StepKind::Cleanup),
    ("cleanup_file_variables", "Cleaning up project directory", StepKind::Cleanup),
];

static MARKER: Pattern = Pattern::new(r"section_(start|end):(\d{1,12}):([\w.-]+)(?:\[[^\]]*\])?");

/// Reads a stamp such as `2026-07-22T15:36:52.275139Z 00O`. A space follows it, or a `+` if the line continues the one
/// before.
fn streams(line: &[u8]) -> Option<Stamp> {
    let stamp = stamp::dated(line)?;
    let [high, low, b'O' | b'E', flag @ (b' ' | b'+'), ..] = line[stamp.length..] else { return None };
    let stamp = Stamp { length: stamp.length + 4, continues: flag == b'+', ..stamp };
    (high.is_ascii_hexdigit() && low.is_ascii_hexdigit()).then_some(stamp)
}

/// `why` is what follows "ERROR: Job failed".
fn status_of_failure(why: &str) -> Status {
    match why {
        _ if why.contains("system failure") => Status::InfraFailure,
        _ if why.ends_with("canceled") => Status::Canceled,
        _ => Status::Failure,
    }
}

/// How many sections of a relayed log are open after `row`, of which `open` were before it. There is no answer if the
/// row is no longer of that log: outside its sections, a log has neither commands nor the end of a section.
fn open_sections_after(row: &RowBody, open: usize) -> Option<usize> {
    if open == 0 && row.text.starts_with("$ ") {
        return None;
    }
    let count =
        |open: usize, marker: Captures| if &marker[1] == b"start" { Some(open + 1) } else { open.checked_sub(1) };
    MARKER.regex().captures_iter(row.raw).try_fold(open, count)
}

#[derive(Default)]
struct GitLab {
    sections: Vec<(String, Id)>,
    /// A section whose header may follow on a later row.
    headless: Option<Id>,
    has_markers: bool,
    /// The step that is to blame if the job fails.
    suspect: Option<Id>,
    /// The runner has gone on as it does for a successful job, so the script is not to blame.
    script_passed: bool,
    /// Whether the rows are the text of a command, which the runner may show in a section of its own.
    in_command_text: bool,
    /// While the script prints the log of another job, this counts the open sections of that log.
    relayed_sections: Option<usize>,
    /// The script that is running has printed the failure of a job. If the script never ends, that may be this job's
    /// own, or that of a log which was put after this one, so it counts.
    relayed_failure: Option<Status>,
    conclusion: Conclusion,
}

impl HostReader for GitLab {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static MARKER_START: LazyLock<Finder> = LazyLock::new(|| Finder::new("section_"));
        self.relayed_sections = self.relayed_sections.and_then(|open| open_sections_after(row, open));
        if self.relayed_sections.is_none() && MARKER_START.find(row.raw).is_some() {
            self.markers(row, cx);
        }
        let text = row.text.trim_end();
        if text.is_empty() || self.take_if_relayed(text) {
            return;
        }
        let is_header = row.prefix.ends_with(b"+")
            || row.raw.starts_with(b"\x1b[0K\x1b[0K")
            || row.raw.starts_with(b"\x1b[0K\x1b[36");
        if self.in_command_text && !text.starts_with("$ ") {
            row.role = Role::Echo;
        } else if let Some(section) = self.headless.take_if(|_| row.role == Role::Output).filter(|_| is_header) {
            cx.retitle(section, text);
            self.note_success(section, text.ends_with("for successful job"));
            row.role = Role::Mark;
        } else if let Some(command) = text.strip_prefix("$ ") {
            self.command(command, cx);
            row.role = Role::Echo;
        } else if text.ends_with("Job succeeded") {
            cx.end_below(None, Status::Success);
            self.conclusion.state_at_end(Status::Success);
            row.role = Role::Mark;
        } else if let Some(why) = text.strip_prefix("ERROR: Job failed") {
            self.failed(why, row, cx);
        } else if text.starts_with("Job's log exceeded limit of") {
            cx.tree.notice(NoticeKind::Truncated, "GitLab stopped collecting the log at its size limit.");
        } else if self.script_passed && text.starts_with("FATAL: ") {
            self.suspect = self.sections.first().map(|section| section.1);
        } else if text.starts_with("Using docker image ") || text.starts_with("Using effective pull policy ") {
            row.role = Role::Mark;
        } else if !self.has_markers {
            self.copied_from_page(text, row, cx);
        }
    }

    fn stage(&self) -> Stage {
        match self.conclusion.stage() {
            Stage::Running if self.is_in_script() => Stage::InScript,
            stage => stage,
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        if let Some(status) = self.relayed_failure.filter(|_| self.is_in_script() && self.conclusion.status().is_none())
        {
            self.conclude(status, cx);
        }
        self.conclusion.ending()
    }
}

impl GitLab {
    /// Reads every section marker in `row`. One row often holds a section's end, the next one's start and its header.
    fn markers(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let mut markers = MARKER.regex().captures_iter(row.raw).peekable();
        while let Some(marker) = markers.next() {
            let end = markers.peek().map_or(row.raw.len(), |next| next.get_match().start());
            let (name, time) = (decode(&marker[3]), time::digits(&marker[2]).unwrap_or(0) * 1000);
            // With the carriage return lost, the header runs into the name.
            let glued =
                |known: &&str| name.strip_prefix(known).is_some_and(|rest| rest.starts_with(char::is_uppercase));
            let known = SECTIONS.iter().map(|section| section.0).find(glued).unwrap_or(&name);
            let header = plain(&row.raw[marker.get_match().end() - (name.len() - known.len())..end]);
            if known.starts_with("section_script_step_") {
                self.in_command_text = &marker[1] == b"start";
            } else if &marker[1] == b"start" {
                self.in_command_text = false;
                let section = self.open(known, cx);
                cx.step(section).start_ms.get_or_insert(time);
                cx.retitle(section, &header);
                self.note_success(section, known.ends_with("_on_success") || header.ends_with("for successful job"));
                self.headless = header.trim().is_empty().then_some(section);
                row.role = Role::Mark;
            } else if let Some(at) = self.sections.iter().rev().take(200).position(|section| section.0 == known) {
                let (_, section) = self.sections.drain(self.sections.len() - 1 - at..).next().unwrap_or_default();
                cx.close(section, Status::Success);
                let step = cx.step(section);
                step.duration_ms =
                    step.duration_ms.or(step.start_ms.and_then(|start| u64::try_from(time - start).ok()));
                self.headless = None;
                if row.text.ends_with(known) {
                    row.role = Role::Mark;
                }
            }
            self.has_markers = true;
        }
    }

    /// Takes a row with text if it is another job's, and says whether it is. The runner prints its banner before the
    /// script's section and its verdict after that. So within the section both are relayed, like the rows between them.
    fn take_if_relayed(&mut self, text: &str) -> bool {
        if !self.is_in_script() {
            self.relayed_failure = None;
            return false;
        }
        // The other log may have stamps of its own.
        let text = streams(text.as_bytes()).map_or(text, |stamp| &text[stamp.length..]);
        let failure = text.strip_prefix("ERROR: Job failed").map(status_of_failure);
        // A timeout or a fault of this job's own runner can come at any time.
        let is_relaying = self.relayed_sections.is_some();
        if text.ends_with("Job succeeded") || failure.is_some() && (is_relaying || text.contains(" exit ")) {
            (self.relayed_sections, self.relayed_failure) = (None, self.relayed_failure.or(failure));
        } else if HOST.first_lines.iter().any(|first| text.starts_with(first)) {
            self.relayed_sections = Some(0);
        } else {
            return is_relaying;
        }
        true
    }

    fn is_in_script(&self) -> bool {
        let is_script = |name: &str| matches!(name, "step_script" | "build_script" | "after_script");
        self.has_markers && self.sections.first().is_some_and(|(name, _)| is_script(name))
    }

    fn open(&mut self, name: &str, cx: &mut Cx) -> Id {
        let known = SECTIONS.iter().find(|section| name.starts_with(section.0)).map(|section| section.2);
        if known.is_some() {
            // The runner's sections do not nest, and a failed script leaves its own open.
            self.sections.clear();
        }
        let section = cx.open_next(self.sections.last().map(|section| section.1), name, known.unwrap_or_default());
        self.sections.push((name.into(), section));
        self.suspect(section, cx);
        section
    }

    fn command(&mut self, command: &str, cx: &mut Cx) {
        let command = command.trim_end_matches(" # collapsed multi-line command");
        let step = cx.open_next(self.sections.last().map(|section| section.1), command, StepKind::Work);
        self.suspect(step, cx);
    }

    fn suspect(&mut self, step: Id, cx: &mut Cx) {
        if self.sections.first().is_none_or(|section| cx.step(section.1).kind != StepKind::Cleanup) {
            self.suspect = Some(step);
        }
    }

    /// Records that the script passed, if `section` is one that the runner starts only for a successful job.
    fn note_success(&mut self, section: Id, is_for_success: bool) {
        if is_for_success {
            (self.script_passed, self.suspect) = (true, Some(section));
        }
    }

    fn conclude(&mut self, failure: Status, cx: &mut Cx) {
        cx.blame(self.suspect, failure);
        cx.end_below(None, Status::Success);
        self.conclusion.state_at_end(failure);
    }

    fn failed(&mut self, why: &str, row: &mut RowBody, cx: &mut Cx) {
        self.conclude(status_of_failure(why), cx);
        row.role = Role::Report;
        row.flagged = !why.contains("exit code") && !why.contains("exit status");
        self.suspect.filter(|_| row.flagged).into_iter().for_each(|step| cx.own(step));
    }

    /// Reads a row that was copied from the job's page. That has no markers, only headers, each followed by its
    /// duration.
    fn copied_from_page(&mut self, text: &str, row: &mut RowBody, cx: &mut Cx) {
        let section = self.sections.last().map(|section| section.1);
        let starts = |known: &&(&str, &str, StepKind)| text.starts_with(known.1) && !text.ends_with("...");
        if let Some(known) =
            SECTIONS.iter().find(starts).filter(|known| self.sections.iter().all(|open| open.0 != known.0))
        {
            let section = self.open(known.0, cx);
            cx.retitle(section, text);
            self.note_success(section, text.ends_with("for successful job"));
            row.role = Role::Mark;
        } else if let (Some(section), [_, _, b':', _, _]) = (section, text.as_bytes()) {
            cx.took(section, time::duration(text));
            row.role = Role::Mark;
        }
    }
}
