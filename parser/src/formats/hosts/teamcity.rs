//! TeamCity's build log. The verdict stands in the head, and a line is a block if deeper lines follow.

use crate::formats::prelude::*;
use crate::text::prefixes::stamp::{self, Stamp};

pub(super) const HOST: Host = Host {
    signs: &[
        ("\nTeamCity server version is", 10),
        ("\nTeamCity URL ", 10),
        ("][Step ", 10),
        ("\t [Step ", 10),
        ("]Collecting changes in ", 10),
    ],
    own_stampers: &[flagged_clock],
    stampers: &[bare_clock],
    ..Host::new::<TeamCity>("teamcity", &[])
};

/// Reads the stamp of a downloaded log: `[HH:MM:SS]`, a flag and a colon.
fn flagged_clock(line: &[u8]) -> Option<Stamp> {
    let [_, _, _, _, _, _, _, _, _, _, b' ' | b'i' | b'W' | b'E' | b'F', b':', ..] = line else { return None };
    Some(Stamp { length: 12, ..bare_clock(line)? })
}

/// Reads the stamp of a log that was copied from the page: `[HH:MM:SS]` alone.
fn bare_clock(line: &[u8]) -> Option<Stamp> {
    let [b'[', _, _, _, _, _, _, _, _, b']', ..] = line else { return None };
    Some(Stamp { length: 10, ..stamp::clock(&line[1..9])? })
}

#[derive(Default)]
struct TeamCity {
    /// The open blocks, outermost first.
    blocks: Vec<Id>,
    /// The last message, which becomes a block if the next is deeper.
    previous: String,
    previous_at: Option<(Place, Option<i64>)>,
    /// The outermost blocks that hold a line which is flagged as an error.
    blocks_with_errors: Vec<Id>,
    has_failed_step: bool,
    conclusion: Conclusion,
}

impl HostReader for TeamCity {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        if row.prefix.is_empty() {
            // The head of a second build may follow the first.
            if self.previous_at.is_none() || row.text.starts_with("Finished ") {
                self.head(row, cx);
            }
            return;
        }
        let tabs = row.text.bytes().take_while(|&byte| byte == b'\t').count();
        let text = row.text[tabs..].strip_prefix(' ').unwrap_or(&row.text[tabs..]);
        let bracket = text
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] ").or(rest.strip_suffix(']').map(|name| (name, ""))));
        let depth =
            if row.prefix.len() > 10 { Some(tabs) } else { self.depth_under(bracket.map(|(parent, _)| parent), cx) };
        let depth = depth.unwrap_or(0);
        row.text = bracket.filter(|_| depth > 0).map_or(text, |(_, message)| message);
        if depth > self.blocks.len() {
            self.open_previous(cx);
        } else if depth < self.blocks.len() {
            cx.end(self.blocks[depth], Status::Success);
            self.blocks.truncate(depth);
        }
        row.flagged = matches!(row.prefix.get(10), Some(b'E' | b'F')) && depth > 0;
        if row.flagged && self.blocks_with_errors.last() != self.blocks.first() {
            self.blocks_with_errors.extend(self.blocks.first());
        }
        self.outcome(row, cx);
        row.text.clone_into(&mut self.previous);
        self.previous_at = Some((cx.place(), cx.tree.now));
    }

    fn stage(&self) -> Stage {
        self.conclusion.stage()
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        // A failed test fails the build, and its step goes on to exit with 0.
        if self.conclusion.status() == Some(Status::Failure) && !self.has_failed_step {
            for &block in &self.blocks_with_errors {
                cx.blame(Some(block), Status::Failure);
            }
        }
        self.conclusion.ending()
    }
}

impl TeamCity {
    /// Works out a line's depth from the parent that it names, for logs that have lost their tabs.
    fn depth_under(&self, parent: Option<&str>, cx: &Cx) -> Option<usize> {
        let parent = parent?;
        let open = self.blocks.iter().rposition(|&block| cx.tree.steps()[block].name.starts_with(parent));
        open.or(self.previous.starts_with(parent).then_some(self.blocks.len())).map(|depth| depth + 1)
    }

    fn open_previous(&mut self, cx: &mut Cx) {
        static TIMED: Pattern = Pattern::new(r"^(.*) \(((?:\d+[hm]:)*\d+[hms])\)$");
        let Some((since, start)) = self.previous_at.filter(|_| self.blocks.len() < crate::limits::DEPTH) else {
            return;
        };
        let [name, duration] = TIMED.captures(self.previous.trim_end()).unwrap_or([&self.previous, ""]);
        let kind = match self.blocks.len() {
            0 if name.starts_with("Step ") => StepKind::Work,
            0 => StepKind::Setup,
            _ => StepKind::Group,
        };
        let block = cx.open_since(since, name, kind);
        cx.step(block).start_ms = start;
        cx.took(block, time::duration(duration));
        self.blocks.push(block);
    }

    fn outcome(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let (text, step) = (row.text, self.blocks.first().copied());
        if let Some(code) = text.strip_prefix("Process exited with code ") {
            (row.role, row.flagged) = (if code.starts_with('0') { Role::Mark } else { Role::Exit }, false);
        } else if text.starts_with("Step ") && text.ends_with(" failed") && step.is_some() {
            cx.blame(step, Status::Failure);
            // Text copied from the page has no head.
            if self.conclusion.status().is_none() {
                self.conclusion.state(Status::Failure).inferred = true;
            }
            self.has_failed_step = true;
            row.role = Role::Mark;
        } else if let Some(step) =
            step.filter(|_| text.starts_with("Build step ") && text.contains(" is skipped because"))
        {
            cx.step(step).status = Status::Skipped;
        }
    }

    fn head(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static BUILD: Pattern = Pattern::new(r"^Build '(.*)' #([^\s,]+)");
        static FINISHED: Pattern = Pattern::new(r"^(?:Finished|Canceled) .* with status '?([A-Z]+) ?'?([^']*)");
        row.role = Role::Mark;
        if let Some([name, number]) = BUILD.captures(row.text) {
            (cx.job().name, cx.job().number) = (Some(name.into()), Some(number.into()));
        } else if let Some(url) = row.text.strip_prefix("TeamCity URL ") {
            cx.job().url = Some(url.trim().into());
        } else if let Some([word, text]) = FINISHED.captures(row.text) {
            let status = match word {
                "NORMAL" | "SUCCESS" => Status::Success,
                "UNKNOWN" => Status::Canceled,
                _ => Status::Failure,
            };
            let verdict = self.conclusion.state(status);
            if verdict.status == status {
                verdict.reason = Some(text.to_string()).filter(|text| !text.is_empty() && text != "Success");
            }
        }
    }
}
