//! Gradle: tasks and failed tests. A task's header can come back, the second time with its status.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Gradle>(
    "gradle",
    &[
        "^> Task :",
        "^> Configure project :",
        "^Starting a Gradle Daemon",
        "^FAILURE: Build ",
        "^BUILD SUCCESSFUL in ",
        "^BUILD FAILED in ",
        "^:",
    ],
);

#[derive(Default)]
struct Gradle {
    root: Option<Id>,
    tasks: HashMap<String, Id>,
    /// The role of the indented rows that follow.
    indented: Option<Role>,
    /// Whether the reader is in the advice under `* Try:` or `* Get more help`.
    advising: bool,
}

impl Reader for Gradle {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // Before version 4 a header was the task's path alone.
        static TASK: Pattern =
            Pattern::new(r"^(?:> Task )?(:[A-Za-z][\w:.-]*)(?: (UP-TO-DATE|NO-SOURCE|FAILED|SKIPPED|FROM-CACHE))?$");
        static OLD_START: Pattern = Pattern::new(r"^(:[\w.-]+)*:(compile[A-Z]\w+|clean|processResources|preBuild)\b");
        static END: Pattern = Pattern::new(r"^BUILD (SUCCESSFUL|FAILED)(?: in (.+))?$");
        let text = row.text.trim_end();
        if self.root.is_none() && text.trim_start().starts_with(':') && !OLD_START.is_match(text) {
            return;
        }
        let root = *self.root.get_or_insert_with(|| cx.open("gradle", StepKind::Tool));
        if text.is_empty() || text.starts_with([' ', '\t']) {
            row.role = self.indented.unwrap_or(row.role);
            return;
        }
        self.indented = None;
        if let Some(test) = cx.cursor.filter(|&step| cx.tree.steps()[step].kind == StepKind::Test) {
            cx.end(test, Status::Failure);
        }
        if let Some([name, word]) = text.starts_with(['>', ':']).then(|| TASK.captures(text)).flatten() {
            self.task(root, name, word, cx);
            row.role = if word == "FAILED" { Role::Exit } else { Role::Mark };
        } else if let Some(name) = text.strip_suffix(" FAILED").filter(|name| name.contains(" > ")) {
            cx.open(name, StepKind::Test);
        } else if text.ends_with(" STANDARD_OUT") || text.ends_with(" STANDARD_ERROR") {
            (self.indented, row.role) = (Some(Role::Aside), Role::Mark);
        } else if let Some([word, time]) = text.starts_with('B').then(|| END.captures(text)).flatten() {
            cx.end_below(Some(root), Status::Success);
            cx.took(root, time::duration(time));
            cx.close(root, Status::passed_if(word == "SUCCESSFUL"));
            row.role = Role::Mark;
        } else if text.starts_with("FAILURE: Build ") {
            cx.end_below(Some(root), Status::Success);
            cx.step(root).status = Status::Failure;
        } else if text.starts_with("* ") {
            self.advising = text.starts_with("* Try") || text.starts_with("* Get more help");
        } else if let Some(name) =
            text.strip_prefix("Execution failed for task '").and_then(|rest| rest.split('\'').next())
        {
            cx.blame(self.tasks.get(name).copied(), Status::Failure);
        }
        if self.advising {
            row.role = Role::Mark;
        }
    }
}

impl Gradle {
    fn task(&mut self, root: Id, name: &str, word: &str, cx: &mut Cx) {
        cx.end_below(Some(root), Status::Success);
        let task = *self.tasks.entry(name.into()).or_insert_with(|| cx.open(name, StepKind::Work));
        cx.enter(task);
        match word {
            "FAILED" => cx.blame(Some(task), Status::Failure),
            "SKIPPED" | "NO-SOURCE" => cx.step(task).status = Status::Skipped,
            _ => cx.note(task, &word.to_lowercase()),
        }
    }
}
