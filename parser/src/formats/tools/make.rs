//! GNU make: the directories that it enters, and the targets that fail. It prints nothing on success.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    passes_silently: true,
    ..Tool::new::<Make>(
        "make",
        &[
            "^make: ",
            "^make[0]: ",
            "^gmake: ",
            "^gmake[0]: ",
            "^mingw0-make",
            "^[ 0%] Buil",
            "^[  0%] Buil",
            "^[0%] Buil",
        ],
    )
};

#[derive(Default)]
struct Make {
    /// The directories entered and not left, with their steps. Entering the same one again makes no new step.
    directories: Vec<(String, Id)>,
    /// A run of a Makefile that CMake wrote, which may name no directory.
    counted: Option<Id>,
    complete: bool,
}

impl Reader for Make {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static MESSAGE: Pattern = Pattern::new(r"^(?:g|mingw32-)?make(?:\.exe)?(\[\d+\])?: (.*)");
        let text = row.text.trim_end();
        if let [b'[', _, _, _, b'%', b']', b' ', ..] = text.as_bytes() {
            if cx.cursor.is_none() {
                self.counted = Some(cx.open("make", StepKind::Tool));
            }
            if let Some(target) = text[7..].strip_prefix("Built target ") {
                cx.leaf(cx.cursor, target, StepKind::Work, Status::Success);
            }
            self.complete = text.starts_with("[100%] Built target");
            row.role = Role::Mark;
        } else if let Some([level, message]) = text.starts_with(['m', 'g']).then(|| MESSAGE.captures(text)).flatten() {
            self.message(!level.is_empty(), message, row, cx);
        } else if self.complete && self.directories.is_empty() {
            self.finish(cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_below(None, if self.complete { Status::Success } else { Status::Unknown });
    }
}

impl Make {
    /// Where make works in several directories at once, the log does not tell which of them a row is from.
    fn record_directory(&self, cx: &mut Cx) {
        let is_one_chain = self.directories.windows(2).rev().take(100).all(|pair| pair[1].0.starts_with(&pair[0].0));
        let path = self.directories.last().filter(|_| is_one_chain).map(|(path, _)| path.clone());
        let row = cx.place().index();
        let entered = &mut cx.tree.build.directories.entered;
        if entered.len() + 1 < crate::limits::STEPS || path.is_none() && entered.last().is_some_and(|it| it.1.is_some())
        {
            entered.push((row, path));
        }
    }

    fn message(&mut self, is_nested: bool, message: &str, row: &mut RowBody, cx: &mut Cx) {
        let path = |rest: &str| rest.trim_matches(['\'', '`', '‘', '’']).to_string();
        let target = || {
            message
                .split_once('[')
                .and_then(|(_, rest)| rest.split_once(']'))
                .map(|(rule, _)| rule.rsplit(": ").next().unwrap_or(rule))
        };
        if let Some(path) = message.strip_prefix("Entering directory ").map(path) {
            let outer = self.directories.iter().rev().take(100).find(|open| path.starts_with(&open.0));
            let step = match outer {
                Some(&(ref same, step)) if *same == path => cx.enter(step),
                _ => cx.open_under(
                    outer.map(|open| open.1).or(self.counted),
                    &format!("make {}", path.rsplit('/').next().unwrap_or("")),
                    StepKind::Work,
                ),
            };
            self.directories.push((path, step));
            self.record_directory(cx);
            row.role = Role::Mark;
        } else if let Some(path) = message.strip_prefix("Leaving directory ").map(path) {
            if let Some(back) = self.directories.iter().rev().take(100).position(|open| open.0 == path) {
                let (_, step) = self.directories.remove(self.directories.len() - 1 - back);
                if self.directories.iter().rev().take(100).all(|open| open.1 != step) {
                    cx.tree.close(step, Status::Success);
                }
                cx.own(step);
                self.record_directory(cx);
                cx.cursor = self.directories.last().map(|open| open.1).or(self.counted);
            }
            row.role = Role::Mark;
        } else if message.ends_with("(ignored)") {
            let step = cx.leaf(cx.cursor, &format!("make {}", target().unwrap_or("")), StepKind::Work, Status::Failure);
            cx.tolerate(step, "ignored");
            row.role = Role::Mark;
        } else if message.starts_with("*** ") && !message.contains("Waiting for unfinished") {
            if cx.cursor.is_none() {
                cx.leaf(None, &format!("make {}", target().unwrap_or("")), StepKind::Work, Status::Failure);
            }
            cx.blame(cx.cursor, Status::Failure);
            if let Some(run) = self.counted.filter(|_| !is_nested && self.directories.is_empty()) {
                cx.close(run, Status::Failure);
            }
            row.role = Role::Exit;
        }
    }
}
