//! Maven: modules, their goals, and Surefire's failed tests.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Maven>(
    "maven",
    &[
        "^[INFO] Scanning for projects",
        "^[INFO] --- ",
        "^[INFO] Reactor ",
        "^[INFO] BUILD ",
        "^[ERROR] Failed to execute goal",
    ],
);

#[derive(Default)]
struct Maven {
    root: Option<Id>,
    /// The modules' steps, both by display name and by artifact id.
    modules: HashMap<String, Id>,
    module: Option<Id>,
    /// The artifact id from the line of hyphens above `Building`. `after_rule` says whether the last row was such a
    /// line.
    artifact: Option<String>,
    after_rule: bool,
    /// The last goal of each module.
    goals: HashMap<Id, Id>,
    failed_tests: Vec<Id>,
    /// Whether Maven runs with `-T`. Modules then interleave with no tag, so rows stay with the root.
    parallel: bool,
    outcome: Option<Status>,
    /// Whether Maven has reached its closing advice.
    advising: bool,
}

impl Reader for Maven {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim_end();
        let over = self.advising || self.outcome == Some(Status::Success);
        if text.starts_with("[INFO] Scanning for projects") || over && !text.starts_with('[') && !text.is_empty() {
            self.finish(cx);
            if !text.starts_with('[') {
                return;
            }
        }
        let root = *self.root.get_or_insert_with(|| cx.open("maven", StepKind::Tool));
        let after_rule = std::mem::take(&mut self.after_rule);
        if self.advising {
            row.role = Role::Mark;
        } else if let Some(info) = text.strip_prefix("[INFO] ") {
            if self.info(root, info, after_rule, cx) {
                row.role = Role::Mark;
            }
        } else if text.ends_with("<<< FAILURE!") || text.ends_with("<<< ERROR!") {
            self.failed_test(text.trim_start_matches("[ERROR] "), cx);
        } else if text.starts_with("[ERROR] ") {
            self.error(root, text, cx);
            if self.advising || text.starts_with("[ERROR] -> [Help") {
                row.role = Role::Mark;
            }
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let Self { root: Some(root), outcome, modules, .. } = std::mem::take(self) else { return };
        let status = outcome.unwrap_or_default();
        modules
            .values()
            .for_each(|&module| cx.tree.close(module, if status.is_failure() { Status::Unknown } else { status }));
        cx.end(root, status);
    }
}

impl Maven {
    /// Reads an `[INFO]` row, and returns whether it is part of Maven's own structure.
    fn info(&mut self, root: Id, info: &str, after_rule: bool, cx: &mut Cx) -> bool {
        static GOAL: Pattern = Pattern::new(r"^--- ([^:\s]+):\S+:(\S+) (?:\(.*\) )?@ (\S+) ---");
        static SUMMARY: Pattern = Pattern::new(r"^(.+?) \.* ?(SUCCESS|FAILURE|SKIPPED)(?: \[ *([^\]]+)\])?$");
        static BUILDING: Pattern = Pattern::new(r"^Building (.+?)(?: \S*\d\S*)?(?: +\[\d+/\d+\])?$");
        if info.starts_with("----") || info.starts_with("--<") {
            self.artifact = info.split_once(" >").and_then(|(head, _)| head.rsplit(':').next()).map(String::from);
            self.after_rule = true;
        } else if let Some([name]) = after_rule.then(|| BUILDING.captures(info)).flatten() {
            if !self.parallel {
                cx.end_below(Some(root), Status::Success);
            }
            let module = self.module(name, cx);
            self.modules.extend(self.artifact.take().map(|artifact| (artifact, module)));
            self.module = Some(if self.parallel { module } else { cx.enter(module) });
        } else if let Some([plugin, goal, artifact]) = info.starts_with("--- ").then(|| GOAL.captures(info)).flatten() {
            self.goal(
                &format!("{}:{goal}", plugin.trim_start_matches("maven-").trim_end_matches("-plugin")),
                artifact,
                cx,
            );
        } else if info.starts_with("Using the MultiThreadedBuilder") {
            self.parallel = true;
        } else if info.starts_with("Reactor Summary") {
            cx.end_below(Some(root), Status::Success);
        } else if let Some(word) = info.strip_prefix("BUILD ") {
            self.conclude(root, Status::passed_if(word.starts_with("SUCCESS")), cx);
        } else if let Some(time) = info.strip_prefix("Total time:") {
            cx.took(root, time::duration(time.trim_end_matches("(Wall Clock)")));
        } else if let Some([name, word, time]) = (cx.cursor == Some(root)).then(|| SUMMARY.captures(info)).flatten() {
            let versionless =
                name.rsplit_once(' ').map(|(name, _)| name).filter(|name| self.modules.contains_key(*name));
            let module = self.module(versionless.filter(|_| !self.modules.contains_key(name)).unwrap_or(name), cx);
            cx.step(module).status =
                if word == "SKIPPED" { Status::Skipped } else { Status::passed_if(word == "SUCCESS") };
            cx.tree.close(module, Status::Unknown);
            cx.step(module).duration_ms = time::duration(time);
        } else {
            return false;
        }
        true
    }

    fn module(&mut self, name: &str, cx: &mut Cx) -> Id {
        *self.modules.entry(name.into()).or_insert_with(|| {
            let module = cx.tree.add(self.root, name, StepKind::Work);
            cx.own(module);
            module
        })
    }

    fn goal(&mut self, name: &str, artifact: &str, cx: &mut Cx) {
        // Old versions name a module's artifact only here.
        let module = match self.module.filter(|_| !self.parallel) {
            Some(module) => *self.modules.entry(artifact.into()).or_insert(module),
            None => self.module(artifact, cx),
        };
        let goal = if self.parallel {
            cx.leaf(Some(module), name, StepKind::Work, Status::Success)
        } else {
            let is_within = cx.tree.lineage(cx.cursor).any(|step| step == module);
            cx.end_below(if is_within { Some(module) } else { self.root }, Status::Success);
            cx.open_under(Some(module), name, StepKind::Work)
        };
        self.goals.insert(module, goal);
    }

    fn failed_test(&mut self, text: &str, cx: &mut Cx) {
        if let Some((name, _)) = text.split_once("Time elapsed").filter(|_| !text.starts_with("Tests run:")) {
            self.failed_tests.push(cx.leaf(
                cx.cursor,
                name.trim_end_matches([' ', '-']),
                StepKind::Test,
                Status::Failure,
            ));
        }
    }

    fn conclude(&mut self, root: Id, status: Status, cx: &mut Cx) {
        cx.end_below(Some(root), Status::Success);
        if status == Status::Success {
            self.failed_tests.iter().for_each(|&test| cx.tolerate(test, "passed on a rerun, or ignored"));
        } else if self.goals.len() == 1 && !self.parallel {
            cx.blame(self.module, Status::Failure);
        }
        self.outcome = Some(status);
    }

    fn error(&mut self, root: Id, text: &str, cx: &mut Cx) {
        static FAILED: Pattern = Pattern::new(r"^\[ERROR\] Failed to execute goal (\S+ \(.*\) )?on project ([^:\s]+):");
        if let Some([goal, artifact]) = FAILED.captures(text) {
            let module = self.modules.get(artifact).copied();
            let goal = module.and_then(|module| self.goals.get(&module)).filter(|_| !goal.is_empty());
            cx.blame(goal.copied().or(module).or(Some(root)), Status::Failure);
            self.outcome = Some(Status::Failure);
        } else if text.starts_with("[ERROR] To see the full stack trace") {
            self.outcome = Some(Status::Failure);
            self.advising = true;
        }
    }
}
