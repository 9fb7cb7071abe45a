//! Tries of one piece of work, and the flags that differ between them.

use std::collections::BTreeSet;

use super::context::Cx;
use super::tree::Id;
use crate::model::{Place, Status, StepKind};

const MOST_FLAGS: usize = 500;

/// Nothing shows until a first try fails: only then is it known to be one.
#[derive(Default)]
pub(super) struct Attempts {
    /// The try under way, from the second on.
    pub current: Option<Id>,
    failed: usize,
    flags: BTreeSet<String>,
    previous_flags: BTreeSet<String>,
}

impl Attempts {
    /// Notes the flags of a command of the current try.
    pub fn ran(&mut self, command: &str) {
        let words = command.split(|c: char| c.is_whitespace() || "\"',[]\\".contains(c));
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        while let Some(word) = words.next().filter(|_| self.flags.len() < MOST_FLAGS) {
            // rustc's `-Z name` may be written without the space.
            let value = words.next_if(|_| matches!(word, "-Z" | "-C")).unwrap_or("");
            if word.len() > 1 && word.starts_with('-') {
                self.flags.insert(format!("{word}{value}"));
            }
        }
    }

    /// The try that began at `since` has failed, and another follows. The cursor is on their parent or that try.
    pub fn failed(&mut self, since: Place, cx: &mut Cx) {
        let id = self.current.unwrap_or_else(|| cx.open_since(since, "attempt 1", StepKind::Attempt));
        cx.tolerate(id, "retried");
        self.current = Some(id);
        self.end(Status::Failure, cx);
        cx.own(id);
        self.failed += 1;
        self.previous_flags = std::mem::take(&mut self.flags);
    }

    /// Opens the next try, if one has failed.
    pub fn begin(&mut self, cx: &mut Cx) {
        if self.failed > 0 && self.current.is_none() {
            self.current = Some(cx.open(&format!("attempt {}", self.failed + 1), StepKind::Attempt));
        }
    }

    /// Ends the try under way.
    pub fn end(&mut self, status: Status, cx: &mut Cx) {
        let Some(id) = self.current.take() else { return };
        let listed = |word: &str, these: &BTreeSet<String>, those: &BTreeSet<String>| {
            let flags: Vec<&str> = these.difference(those).map(String::as_str).collect();
            (!flags.is_empty()).then(|| format!("{word} {}", flags.join(" ")))
        };
        if self.failed > 0 {
            let dropped = listed("without", &self.previous_flags, &self.flags);
            let added = listed("with", &self.flags, &self.previous_flags);
            let notes: Vec<String> = [cx.step(id).note.take(), dropped, added].into_iter().flatten().collect();
            cx.note(id, &notes.join("; "));
        }
        cx.end(id, status);
    }
}
