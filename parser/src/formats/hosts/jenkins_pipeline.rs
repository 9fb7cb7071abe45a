//! The `[Pipeline]` lines of Jenkins. A failed stage has no mark, so blame is worked out at the end.

use foldhash::HashMap;

use crate::formats::prelude::*;

const COMMANDS: [&str; 4] = ["sh", "bat", "powershell", "pwsh"];
/// Wrappers, and steps that only talk: their output stays with the stage.
static UNSHOWN: Pattern = Pattern::new(
    r"^(with\w+|node|script|dir|ws|lock|timeout|timestamps|retry|catchError|warnError|wrap|ansiColor|container|podTemplate|sshagent|echo|getContext|isUnix|tool|envVarsForTool|sleep|load|library|properties|(read|write)\w+|fileExists|pwd|stage|parallel|waitUntil)$",
);
static TIDYING: Pattern = Pattern::new(r"(?i)^Declarative: Post|^(post|clean ?-?up|tear ?down|notif|final)");

#[derive(Default)]
pub(super) struct Pipeline {
    /// The open `{`s.
    bodies: Vec<Body>,
    /// The last step's word, until it has shown what it is.
    word: String,
    /// The open step without a body, and whether it still waits for its title.
    step: Option<(Id, bool)>,
    /// How many `parallel` are open. Their lines interleave, so a `}` tells nothing until they end.
    parallel_depth: usize,
    branches: HashMap<String, Id>,
    retries: Vec<(Place, Attempts)>,
    /// What would be to blame if the build failed now, and whether that is settled.
    suspect: Option<Id>,
    settled: bool,
    /// Within the post actions of a stage.
    after_stage: bool,
    /// Steps whose errors were caught.
    caught: Vec<Id>,
    ended: bool,
    uncaught_error: bool,
}

struct Body {
    stage: Option<Id>,
}

impl Pipeline {
    pub fn read(&mut self, row: &mut Line, cx: &mut Cx) {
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
    pub fn end(&mut self, status: Status, has_word: bool, cx: &mut Cx) {
        if status == Status::Success {
            return;
        }
        if !self.uncaught_error && !self.caught.is_empty() {
            for &step in &self.caught {
                cx.step(step).tolerated = false;
                cx.blame(Some(step), Status::Failure);
            }
        } else if status == Status::Canceled || !has_word {
            cx.blame(self.suspect, status);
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
            _ if self.parallel_depth > 0 => label.into_iter().for_each(|label| self.add_branch(label, cx)),
            "}" => {
                if let Some(stage) = self.bodies.pop().and_then(|body| body.stage) {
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
                self.bodies.push(Body { stage });
            }
            _ if marker.starts_with("// ") => {}
            _ if COMMANDS.contains(&marker) => self.open_step(marker, true, cx),
            _ => self.word = marker.into(),
        }
    }

    fn open_stage(&mut self, name: &str, cx: &mut Cx) -> Id {
        let tidying = TIDYING.is_match(name);
        let stage = cx.open(name, if tidying { StepKind::Cleanup } else { StepKind::Work });
        self.after_stage = false;
        // A stage that turns out to be skipped must not take the blame, so it does so at its first step.
        self.suspect = self.suspect.or(Some(stage));
        stage
    }

    fn open_step(&mut self, word: &str, is_command: bool, cx: &mut Cx) {
        let step = cx.open(word, if self.after_stage { StepKind::Cleanup } else { StepKind::Work });
        self.step = Some((step, is_command));
        let same_stage =
            self.suspect.is_some_and(|suspect| cx.tree.steps()[suspect].parent == cx.tree.steps()[step].parent);
        if is_command || !same_stage {
            self.suspect(step, cx);
        }
    }

    fn suspect(&mut self, step: Id, cx: &Cx) {
        if !self.settled && cx.tree.lineage(Some(step)).all(|step| cx.tree.steps()[step].kind != StepKind::Cleanup) {
            self.suspect = Some(step);
        }
    }

    /// Declarative pipelines put a stage of the same name in each branch; the two are one step.
    fn add_branch(&mut self, label: &str, cx: &mut Cx) {
        let name = label.strip_prefix("Branch: ").unwrap_or(label);
        if !self.branches.contains_key(name) {
            let parent = self.stage().or(cx.base);
            let branch = cx.tree.add(parent, name, StepKind::Work);
            cx.own(branch);
            self.branches.insert(name.into(), branch);
        }
    }

    fn end_parallel(&mut self, cx: &mut Cx) {
        self.parallel_depth = self.parallel_depth.saturating_sub(1);
        if self.parallel_depth == 0 {
            self.branches.drain().for_each(|(_, branch)| cx.end(branch, Status::Success));
        }
    }

    fn stage(&self) -> Option<Id> {
        self.bodies.iter().rev().take(100).find_map(|body| body.stage)
    }

    fn output(&mut self, row: &mut Line, cx: &mut Cx) {
        static SKIPPED: Pattern = Pattern::new(r#"^Stage ["'](.*)["'] (skipped due to .*)"#);
        let text = row.text;
        if text.starts_with("Stage ")
            && let Some([name, why]) = SKIPPED.captures(text)
        {
            if let Some(stage) = self.branches.get(name).copied().or(self.stage()) {
                cx.step(stage).status = Status::Skipped;
                cx.note(stage, why);
            }
            self.settled |= why.starts_with("earlier failure");
            row.role = Role::Mark;
        } else if let Some(name) = text.strip_prefix("Failed in branch ") {
            // Skipped branches say this too.
            if let Some(&branch) =
                self.branches.get(name.trim_end()).filter(|&&branch| cx.status(branch) != Status::Skipped)
            {
                cx.step(branch).status = Status::Failure;
                self.suspect(branch, cx);
            }
            row.role = Role::Mark;
        } else if self.ended {
            self.uncaught_error |= !text.trim().is_empty();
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

    fn branch_output(&mut self, row: &mut Line, cx: &mut Cx) {
        let labelled = row.text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        if let Some((&branch, text)) = labelled.and_then(|(name, text)| Some((self.branches.get(name)?, text))) {
            cx.enter(branch);
            row.text = text;
        }
        if row.text.starts_with("+ ") {
            row.role = Role::Echo;
        }
    }

    fn step_output(&mut self, row: &mut Line, cx: &mut Cx) {
        let text = row.text;
        if let Some((step, untitled)) = &mut self.step {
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
                self.caught.pop();
                attempts.failed(*since, cx);
            }
            row.role = Role::Mark;
        } else if text.starts_with("ERROR: ") && self.word.is_empty() {
            if let Some(step) = self.suspect.filter(|_| !self.settled) {
                cx.tolerate(step, "caught");
                self.caught.push(step);
            }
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
