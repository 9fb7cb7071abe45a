//! Travis CI. Set-up commands are folded, script commands only timed; later ones still run after a failure.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::formats::prelude::*;

pub(super) const HOST: Host = Host {
    signs: &[
        ("travis_fold:", 10),
        ("travis_time:", 10),
        ("\nDone. Your build exited with", 10),
        ("\nYour build has been stopped.", 10),
        ("\" exited with ", 4),
    ],
    first_lines: &["Worker information", "Using worker: "],
    openings: &["Build system information"],
    step_literals: &["travis_", "The command \""],
    ..Host::new::<Travis>("travis", &["Done. Your build exited with"])
};

const LONGEST_COMMAND: u32 = 100;

#[derive(Default)]
struct Travis {
    open: Vec<Open>,
    /// Whether the next `$` row names the step.
    awaits_command: bool,
    /// The step that an exit code would belong to, and where its command's output began.
    last: Option<(Id, Place)>,
    attempts: Attempts,
    /// Whether the log has `travis_time` markers. Old and pasted logs have none, and then each `$` row outside the
    /// folds starts a step.
    has_timers: bool,
    /// How many more rows may belong to a command that is quoted over several rows.
    quoted_rows: u32,
    has_failed_command: bool,
    conclusion: Conclusion,
}

/// A fold or a timer. A timer has a step only if it is outermost and runs a command.
struct Open {
    name: Vec<u8>,
    is_fold: bool,
    step: Option<Id>,
}

impl HostReader for Travis {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // The markers are overwritten, unless a paste lost the carriage return.
        if row.raw.len() != row.text.len() || row.text.starts_with("travis_") {
            self.markers(row, cx);
        }
        let text = row.text.trim_end();
        if text.starts_with("The command \"") && !text.ends_with('.') {
            self.quoted_rows = LONGEST_COMMAND;
        }
        if self.quoted_rows > 0 {
            self.quoted_rows -= 1;
            row.role = Role::Mark;
        }
        if let Some(command) = text.strip_prefix("$ ") {
            self.command(command, cx);
            row.role = Role::Echo;
        } else if text.ends_with('.') && (text.contains("exited with ") || text.starts_with("The command \"")) {
            self.quoted_rows = 0;
            self.exit(text, row, cx);
        } else if text.starts_with("No output has been received in the last")
            || text.starts_with("The job exceeded the maximum")
            || text.starts_with("The log length has exceeded")
        {
            cx.blame(cx.cursor, Status::Failure);
            self.conclusion.state(Status::Failure);
            row.role = Role::Exit;
        } else if text.starts_with("Done: Job Cancelled") {
            cx.blame(cx.cursor, Status::Canceled);
            self.conclusion.state(Status::Canceled);
        } else if text == "Your build has been stopped." || text == "The build has been terminated" {
            self.conclusion.state(Status::Failure);
            row.role = Role::Mark;
        }
    }

    fn stage(&self) -> Stage {
        match self.conclusion.stage() {
            Stage::Running if self.has_failed_command => Stage::Failed,
            stage => stage,
        }
    }

    fn finish(&mut self, _: &mut Cx) -> Ending {
        self.conclusion.ending()
    }
}

impl Travis {
    fn markers(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("travis_"));
        for at in MARKER.find_iter(row.raw) {
            let rest = &row.raw[at + 7..];
            let length = rest.iter().position(|byte| b"\r\x1b $".contains(byte)).unwrap_or(rest.len());
            let length = MARKER.find(&rest[..length]).unwrap_or(length);
            let mut fields = rest[..length].splitn(4, |&byte| byte == b':');
            let (Some(kind @ (b"fold" | b"time")), Some(edge), Some(name)) =
                (fields.next(), fields.next(), fields.next())
            else {
                continue;
            };
            self.has_timers |= kind == b"time";
            match (kind, edge) {
                (b"fold", b"start") => self.start_fold(name, cx),
                (_, b"start") => {
                    self.awaits_command = self.open.len() < 2 && self.open.iter().all(|open| open.is_fold);
                    self.open.push(Open { name: name.to_vec(), is_fold: false, step: None });
                }
                _ => self.end(name, fields.next(), cx),
            }
        }
        if row.text.starts_with("travis_") {
            row.text = row.text.find("$ ").map_or("", |at| &row.text[at..]);
        }
    }

    fn start_fold(&mut self, name: &[u8], cx: &mut Cx) {
        if self.open.is_empty() {
            cx.end_below(None, Status::Success);
        }
        let title = decode(name);
        let kind = match &*title {
            _ if cx.cursor.is_some() => StepKind::Group,
            "cache.2" => StepKind::Cleanup,
            _ if title.starts_with("after_") || title.starts_with("before_cache") => StepKind::Cleanup,
            _ if title.starts_with("script") || title.starts_with("dpl") => StepKind::Work,
            _ => StepKind::Setup,
        };
        let fold = cx.open(&title, kind);
        if kind != StepKind::Group {
            self.last = Some((fold, cx.place()));
        }
        self.open.push(Open { name: name.to_vec(), is_fold: true, step: Some(fold) });
    }

    fn end(&mut self, name: &[u8], times: Option<&[u8]>, cx: &mut Cx) {
        // Scripts that time commands of their own overwrite the id of the outer timer.
        let outer_timer = self.open.iter().take(2).position(|open| !open.is_fold).filter(|_| times.is_some());
        let named = self.open.iter().rev().take(200).position(|open| open.name == name);
        let Some(at) = named.map(|back| self.open.len() - 1 - back).or(outer_timer) else { return };
        let is_outermost = at == 0 || outer_timer == Some(at);
        let timed = self.open[0].step.filter(|_| is_outermost);
        if is_outermost {
            std::mem::take(&mut self.attempts).end(Status::Success, cx);
            self.awaits_command = false;
        }
        if let Some(step) = self.open.drain(at..).find_map(|open| open.step) {
            cx.close(step, Status::Success);
        }
        if let (Some(step), Some((start, finish))) = (timed, times.and_then(span)) {
            let step = cx.step(step);
            let start = *step.start_ms.insert(step.start_ms.unwrap_or(start).min(start));
            step.duration_ms = u64::try_from(finish - start).ok();
        }
    }

    fn command(&mut self, command: &str, cx: &mut Cx) {
        match (std::mem::take(&mut self.awaits_command), cx.cursor) {
            (true, Some(fold)) if cx.step(fold).title.is_none() => {
                cx.retitle(fold, command);
                let name = cx.step(fold).name.clone();
                cx.note(fold, &name);
            }
            (true, None) => {
                let step = cx.open(command, StepKind::Work);
                self.open.last_mut().into_iter().for_each(|timer| timer.step = Some(step));
                self.last = Some((step, cx.place()));
            }
            _ if !self.has_timers && self.open.is_empty() => {
                self.last = Some((cx.open_next(None, command, StepKind::Work), cx.place()))
            }
            _ => {}
        }
    }

    /// Reads a row that tells how a command or the build ended. The quoted command may span rows, so only the row's end
    /// is matched.
    fn exit(&mut self, text: &str, row: &mut RowBody, cx: &mut Cx) {
        static EXITED: Pattern = Pattern::new(r#"" (failed and )?exited with (\d+)(?: during .*)?\.$"#);
        static RETRYING: Pattern = Pattern::new(r#"" failed\. Retrying, \d+ of \d+\.$"#);
        if let Some(code) = text.split_once("Done. Your build exited with ").map(|(_, code)| code) {
            cx.end_below(None, Status::Success);
            self.conclusion.state_at_end(Status::passed_if(code == "0."));
            row.role = Role::Mark;
        } else if let Some([stopped, code]) = EXITED.captures(text) {
            row.role = if code == "0" { Role::Mark } else { Role::Exit };
            if !stopped.is_empty() {
                self.conclusion.state(Status::Failure);
            }
            if let Some((step, _)) = self.last {
                cx.own(step);
                if code != "0" && cx.step(step).kind != StepKind::Cleanup {
                    cx.blame(Some(step), Status::Failure);
                    self.has_failed_command = true;
                }
            }
        } else if RETRYING.is_match(text) {
            if let Some((_, since)) = self.last.filter(|last| cx.tree.is_open(last.0) && cx.cursor.is_some()) {
                self.attempts.failed(Place { row: since.row + 1, line: since.line + 1, column: 0 }, cx);
                self.attempts.begin(cx);
            }
            row.role = Role::Mark;
        } else if text.ends_with(" times.") {
            self.attempts.end(Status::Failure, cx);
            row.role = Role::Mark;
        }
    }
}

/// Reads `start=<ns>,finish=<ns>,...`, and gives both times in milliseconds.
fn span(fields: &[u8]) -> Option<(i64, i64)> {
    let mut values = fields.split(|&byte| byte == b',').map(|field| field.splitn(2, |&byte| byte == b'=').nth(1));
    let mut next = || values.next()?.and_then(|ns| time::digits(&ns[..ns.len().checked_sub(6)?]));
    Some((next()?, next()?))
}
