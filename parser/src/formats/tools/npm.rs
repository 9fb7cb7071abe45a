//! The scripts that npm, pnpm and yarn run. A script has no end mark, and one that fails may add nothing.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    passes_silently: true,
    ..Tool::new::<Npm>("npm", &["^> ", "^yarn run v0", "^npm ERR! code ", "^npm error code "])
};

#[derive(Default)]
struct Npm {
    /// Whether the next row is the script's command.
    awaits_command: bool,
}

impl Reader for Npm {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static SCRIPT: Pattern = Pattern::new(r"^> (?:@?[\w./-]+)?@(?:\d\S*)? (\S+)(?: \S.*)?$");
        static FAILED: Pattern = Pattern::new(
            r"^(npm (ERR!|error) (code|Lifecycle|Test failed)|\S*\s*ELIFECYCLE|error Command failed with|Node\.js v\d+\.\d+\.\d+$)",
        );
        let text = row.text.trim_end();
        let awaits_command = std::mem::take(&mut self.awaits_command);
        if let Some([script]) = text.starts_with("> ").then(|| SCRIPT.captures(text)).flatten() {
            self.open(&format!("npm run {script}"), cx);
            row.role = Role::Mark;
        } else if text.starts_with("yarn run v") {
            self.open("yarn run", cx);
            row.role = Role::Mark;
        } else if let (true, Some(script), Some(("> " | "$ ", command))) =
            (awaits_command, cx.cursor, text.split_at_checked(2))
        {
            cx.note(script, command);
            row.role = Role::Echo;
        } else if text.starts_with(['n', 'N', 'e', ' ', '\u{2009}']) && text.len() < 80 && FAILED.is_match(text) {
            match cx.cursor {
                Some(script) => cx.close(script, Status::Failure),
                None => _ = cx.leaf(None, "npm", StepKind::Tool, Status::Failure),
            }
        } else if let Some((script, time)) =
            cx.cursor.zip(text.strip_prefix("Done in ").and_then(|time| time.strip_suffix("s.")))
        {
            cx.took(script, time::duration(time));
            cx.close(script, Status::Success);
        }
    }
}

impl Npm {
    fn open(&mut self, name: &str, cx: &mut Cx) {
        let script = cx.open_next(None, name, StepKind::Tool);
        cx.tree.inherit(script);
        self.awaits_command = true;
    }
}
