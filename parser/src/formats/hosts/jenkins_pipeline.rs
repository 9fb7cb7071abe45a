//! The `[Pipeline]` lines of Jenkins. They give the stages and steps, but not which of them failed.

use super::jenkins_blame::Suspects;
use crate::formats::prelude::*;

const COMMANDS: [&str; 4] = ["sh", "bat", "powershell", "pwsh"];
/// These steps only wrap others or print messages. They are left out of the tree, and their output stays with the
/// stage.
static UNSHOWN: Pattern = Pattern::new(
    r"^(with\w+|node|script|dir|ws|lock|timeout|timestamps|retry|catchError|warnError|wrap|ansiColor|container|podTemplate|sshagent|echo|getContext|isUnix|tool|envVarsForTool|sleep|load|library|properties|(read|write)\w+|fileExists|pwd|stage|parallel|waitUntil)$",
);
/// Jenkins gives this name to the stage that runs a declarative pipeline's `post` block.
const POST_ACTIONS: &str = "Declarative: Post Actions";

#[derive(Default)]
pub(super) struct Pipeline {
    /// The blocks whose `{` has not been closed yet, outermost first. Each has its step if it is a stage.
    bodies: Vec<Option<Id>>,
    /// The name in the last `[Pipeline]` line, kept until the next row shows whether it opens a block or prints output.
    word: String,
    /// The open step without a body, and whether it still waits for its title.
    step: Option<(Id, bool)>,
    /// How many `parallel` blocks are open. Their lines interleave, so a `}` tells nothing until they end.
    parallel_depth: usize,
    branches: HashMap<String, Id>,
    retries: Vec<(Place, Attempts)>,
    /// The stages in the open branches, by name. Each has a count of the stages of that name not known to be skipped.
    branch_stages: HashMap<String, (Id, u32)>,
    /// The group that lists those stages, since the log does not say which branch each belongs to.
    stage_list: Option<Id>,
    /// Whether the reader is in the post actions of a stage.
    after_stage: bool,
    suspects: Suspects,
    ended: bool,
}

impl Pipeline {
    pub fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        match row.text.strip_prefix("[Pipeline] ") {
            Some(marker) => {
                // Old versions name the branch here too.
                let marker =
                    marker.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(marker, |(_, rest)| rest);
                self.marker(marker.trim_end(), cx);
                row.role = Role::Mark;
            }
            None => self.output(row, cx),
        }
    }

    /// Puts the build's result on the steps.
    pub fn end(&mut self, status: Status, is_unstable: bool, cx: &mut Cx) {
        if status != Status::Success {
            self.suspects.blame(status, is_unstable, self.ended, cx);
        }
    }

    fn marker(&mut self, marker: &str, cx: &mut Cx) {
        if let Some((step, _)) = self.step.take() {
            cx.end(step, Status::Success);
        }
        let word = std::mem::take(&mut self.word);
        let label = marker.strip_prefix("{ (").and_then(|rest| rest.strip_suffix(')'));
        match marker {
            "parallel" => self.parallel_depth += 1,
            "// parallel" => self.end_parallel(cx),
            "End of Pipeline" => {
                cx.end_below(None, Status::Success);
                self.ended = true;
            }
            "Start of Pipeline" => {}
            _ if self.parallel_depth > 0 => {
                if let Some(label) = label {
                    self.add_in_parallel(label, cx);
                }
            }
            "}" => {
                if let Some(stage) = self.bodies.pop().flatten() {
                    cx.close(stage, Status::Success);
                }
            }
            "// retry" => {
                self.retries.pop().into_iter().for_each(|(_, mut attempts)| attempts.end(Status::Success, cx))
            }
            _ if marker.starts_with('{') => {
                let stage = label.map(|name| self.open_stage(name, cx));
                if word == "retry" {
                    self.retries.push((cx.place(), Attempts::default()));
                } else if let Some((_, attempts)) = self.retries.last_mut().filter(|_| word.is_empty()) {
                    attempts.begin(cx);
                }
                self.bodies.push(stage);
            }
            _ if marker.starts_with("// ") => {}
            _ if COMMANDS.contains(&marker) => self.open_step(marker, true, cx),
            "error" => self.open_step(marker, false, cx),
            _ => self.word = marker.into(),
        }
    }

    fn open_stage(&mut self, name: &str, cx: &mut Cx) -> Id {
        let stage = cx.open(name, if name == POST_ACTIONS { StepKind::Cleanup } else { StepKind::Work });
        self.after_stage = false;
        self.suspects.ran(stage, false, cx);
        stage
    }

    fn open_step(&mut self, word: &str, is_command: bool, cx: &mut Cx) {
        let step = cx.open(word, if self.after_stage { StepKind::Cleanup } else { StepKind::Work });
        self.step = Some((step, is_command));
        self.suspects.ran(step, is_command, cx);
    }

    /// Adds a branch, or a stage within one. Declarative pipelines give each branch a stage of the same name, and the
    /// two become one step.
    fn add_in_parallel(&mut self, label: &str, cx: &mut Cx) {
        let parent = self.stage().or(cx.base);
        if let Some(name) = label.strip_prefix("Branch: ") {
            let branch = *self.branches.entry(name.into()).or_insert_with(|| cx.tree.add(parent, name, StepKind::Work));
            cx.own(branch);
        } else if !self.branches.contains_key(label) {
            let list =
                *self.stage_list.get_or_insert_with(|| cx.tree.add(parent, "Stages in branches", StepKind::Group));
            let added = || (cx.tree.add(Some(list), label, StepKind::Work), 0);
            let (stage, count) = self.branch_stages.entry(label.into()).or_insert_with(added);
            *count += 1;
            cx.own(*stage);
        }
    }

    fn end_parallel(&mut self, cx: &mut Cx) {
        self.parallel_depth = self.parallel_depth.saturating_sub(1);
        if self.parallel_depth > 0 {
            return;
        }
        let has_failed = self.branches.values().any(|&branch| cx.status(branch).is_failure());
        let stages = self.branch_stages.drain().map(|(_, (stage, _))| stage).chain(self.stage_list.take());
        stages.for_each(|stage| cx.tree.close(stage, if has_failed { Status::Unknown } else { Status::Success }));
        self.branches.drain().for_each(|(_, branch)| cx.end(branch, Status::Success));
    }

    /// Finds the stage that a line about skipping `name` refers to. Gives `None` while a stage of that name may have
    /// run in another branch.
    fn skipped_stage(&mut self, name: &str) -> Option<Id> {
        if let Some((stage, count)) = self.branch_stages.get_mut(name) {
            *count = count.saturating_sub(1);
            return Some(*stage).filter(|_| *count == 0);
        }
        self.branches.get(name).copied().or(self.stage())
    }

    fn stage(&self) -> Option<Id> {
        self.bodies.iter().rev().take(100).find_map(|&stage| stage)
    }

    fn output(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static SKIPPED: Pattern = Pattern::new(r#"^Stage ["'](.*)["'] (skipped due to .*)"#);
        let text = row.text;
        if text.starts_with("Stage ")
            && let Some([name, why]) = SKIPPED.captures(text)
        {
            if let Some(stage) = self.skipped_stage(name) {
                cx.step(stage).status = Status::Skipped;
                cx.note(stage, why);
                // The branch that failed is named only later.
                self.suspects.skipped(stage, why.starts_with("earlier failure") && self.parallel_depth == 0);
            }
            row.role = Role::Mark;
        } else if let Some(name) = text.strip_prefix("Failed in branch ") {
            // Skipped branches say this too.
            if let Some(&branch) =
                self.branches.get(name.trim_end()).filter(|&&branch| cx.status(branch) != Status::Skipped)
            {
                cx.step(branch).status = Status::Failure;
                self.suspects.ran(branch, true, cx);
            }
            row.role = Role::Mark;
        } else if self.ended {
            self.suspects.read(text, true);
            if text.starts_with("ERROR: script returned exit code") {
                row.role = Role::Mark;
            } else {
                row.flagged = text.starts_with("ERROR: ");
            }
        } else if self.parallel_depth > 0 {
            self.branch_output(row, cx);
        } else {
            self.step_output(row, cx);
        }
    }

    fn branch_output(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let labelled = row.text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        if let Some((&branch, text)) = labelled.and_then(|(name, text)| Some((self.branches.get(name)?, text))) {
            cx.enter(branch);
            row.text = text;
        }
        if row.text.starts_with("+ ") {
            row.role = Role::Echo;
        }
    }

    fn step_output(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text;
        self.suspects.read(text, false);
        let condition = text.strip_prefix("Error when executing ").and_then(|it| it.strip_suffix(" post condition:"));
        if let Some((condition, step)) = condition.zip(cx.cursor) {
            self.suspects.post_action_failed(step, condition);
        } else if let Some((step, untitled)) = &mut self.step {
            // Windows echoes `C:\workspace>command`.
            let prompt =
                text.get(1..3).filter(|drive| *drive == ":\\").and(text.split_once('>')).map(|(_, command)| command);
            if let Some(command) = text.strip_prefix("+ ").or(prompt) {
                if *untitled {
                    cx.retitle(*step, command);
                    *untitled = ["cd ", "set ", "echo ", "export "].iter().any(|dull| command.starts_with(dull));
                }
                self.retries.iter_mut().rev().take(1).for_each(|(_, attempts)| attempts.ran(command));
                row.role = Role::Echo;
            }
        } else if text == "Post stage" {
            self.after_stage = true;
        } else if text == "Retrying" {
            if let Some((since, attempts)) = self.retries.last_mut() {
                self.suspects.retry();
                attempts.failed(*since, cx);
            }
            row.role = Role::Mark;
        } else if text.starts_with("ERROR: ") && self.word.is_empty() {
            self.suspects.catch(cx);
            row.role = if text.starts_with("ERROR: script returned") { Role::Exit } else { Role::Report };
        } else if let Some(message) = text.strip_prefix("WARNING: ").filter(|_| self.word == "unstable") {
            cx.annotate(Severity::Warning, message);
            self.stage().into_iter().for_each(|stage| cx.step(stage).status = Status::Warning);
        } else if !self.word.is_empty() && !UNSHOWN.is_match(&self.word) {
            let word = self.word.clone();
            self.open_step(&word, false, cx);
        }
    }
}
