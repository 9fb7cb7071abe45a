//! Ansible: plays, tasks and the recap. Whether a failure counts is known only after it: `...ignoring`, `rescued=1`.

use super::ansible_result::Body;
use super::ansible_task::name_task;
use super::ansible_timing::Timing;
use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    embedding: Some(&Embedding {
        starts: &[
            "fatal: [",
            "failed: [",
            "changed: [",
            "ok: [",
            "\"stdout\": \"",
            "\"stderr\": \"",
            "\"msg\": \"",
            "\"module_std",
        ],
        keys: &["stdout", "stderr", "msg", "module_stdout", "module_stderr"],
    }),
    collapsed: Collapsed {
        signs: &[r"\] \*{3,} (ok: |changed: |fatal: |skipping: |\w+ \d+ \w+ \d{4} )", r"PLAY RECAP \*{3,} \S+ +: ok="],
        row_starts: &[
            r"(TASK|PLAY|RUNNING HANDLER) \[",
            r"(PLAY|TASKS) RECAP",
            r"(ok|changed|skipping|fatal|failed): \[",
            r"\.\.\.ignoring",
            r"(msg|rc|cmd|delta|stdout|stderr|stdout_lines|stderr_lines): ",
            r"[\w.-]+ +: ok=\d",
            r"={70}",
        ],
        row_ends: &[r"\*{3}", r"={70}", r"[\w)-] \d+\.\d\ds", r"std(out|err): \|-?"],
    },
    ..Tool::new::<Ansible>(
        "ansible",
        &[
            "^PLAY ",
            "^TASK [",
            "^RUNNING HANDLER [",
            "^fatal: [",
            "^...ignoring",
            "^The error appears to be in '",
            "^Origin: ",
            "^p=0 u=",
            " | FAILED",
            " | SUCCESS",
            " | CHANGED",
            " | UNREACHABLE!",
        ],
    )
};

#[derive(Default)]
struct Ansible {
    play: Option<Id>,
    task: Option<Id>,
    /// How many of the task's results were successes and skips.
    passed: u32,
    skipped: u32,
    failures: Vec<Failure>,
    /// The indexes of each host's failures that were not ignored. This is filled in when the recap starts.
    standing: HashMap<String, Vec<usize>>,
    body: Body,
    timing: Timing,
    /// The recap's step, which runs from `PLAY RECAP` to the end of the timing table.
    recap: Option<Id>,
}

struct Failure {
    host: String,
    task: Id,
    play: Option<Id>,
    /// How the failure was forgiven, if it was: "ignored" or "rescued".
    forgiven: Option<&'static str>,
}

impl Reader for Ansible {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static LOGGED: Pattern = Pattern::new(r"^p=\d+ u=\S+ n=ansible ?\w*\| ?(.*)");
        static RESULT: Pattern = Pattern::new(r"^(ok|changed|skipping|fatal|failed): \[([^\] ]+)");
        if row.kind != RowKind::Line {
            return self.body.read(row);
        }
        if row.text.starts_with("p=") {
            row.text = LOGGED.captures(row.text).map_or(row.text, |[text]| text);
        }
        let text = row.text.trim_end();
        if text.ends_with("***") && self.banner(text.trim_end_matches('*').trim_end(), cx) {
            self.body = Body::default();
            row.role = Role::Mark;
        } else if let Some(recap) = self.recap {
            self.read_recap(recap, row, cx);
        } else if let Some([word, host]) = RESULT.captures(text) {
            self.result(word, host, row, cx);
        } else if text == "...ignoring" {
            self.ignore(cx);
            row.role = Role::Mark;
        } else if text.starts_with("ERROR! ") && self.play.is_some() {
            // Such an error ends the run, without a recap.
            cx.blame(cx.cursor, Status::Failure);
            row.role = Role::Report;
        } else if self.task.is_none() || self.play.is_none() {
            self.without_banners(row, cx);
        } else if text.starts_with("FAILED - RETRYING: ") {
            self.task.into_iter().for_each(|task| cx.note(task, "retried"));
            row.role = Role::Mark;
        } else {
            self.body.read(row);
            annotate_origin(text, &self.body.error, cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let complete = self.recap.is_some() || self.play.is_none();
        if let Some(task) = self.task.filter(|_| !complete && self.passed + self.skipped == 0) {
            // An error with no result after it has ended the run, as when an included file does not load.
            let status = if self.body.error.is_empty() { Status::Unknown } else { Status::Failure };
            if cx.status(task) == Status::Running {
                cx.blame(Some(task), status);
            }
        }
        self.end_task(cx);
        self.settle_failures(cx);
        cx.end_below(None, if complete { Status::Success } else { Status::Unknown });
    }
}

impl Ansible {
    /// Reads the title of a `***` banner. Returns false if it is not one of Ansible's.
    fn banner(&mut self, title: &str, cx: &mut Cx) -> bool {
        let bracketed = |word: &str| {
            title.strip_prefix(word)?.trim_end_matches(" [CHECK MODE]").strip_prefix(" [")?.strip_suffix(']')
        };
        if let Some(name) = bracketed("TASK").or(bracketed("RUNNING HANDLER")) {
            self.end_task(cx);
            self.play.get_or_insert_with(|| cx.open_next(None, "Ansible playbook", StepKind::Work));
            let task = cx.open_under(self.play, "", StepKind::Work);
            name_task(task, name, cx);
            self.timing.task_began(task, cx);
            self.task = Some(task);
        } else if let Some(name) = bracketed("PLAY").or((title == "PLAY").then_some("play")) {
            if self.recap.is_some() {
                self.finish(cx);
                *self = Self::default();
            }
            self.end_task(cx);
            self.play = Some(cx.open_next(None, name, StepKind::Work));
        } else if title == "PLAY RECAP" {
            self.end_task(cx);
            for (at, failure) in self
                .failures
                .iter()
                .enumerate()
                .filter(|(_, failure)| failure.forgiven.is_none() && self.recap.is_none())
            {
                self.standing.entry(failure.host.clone()).or_default().push(at);
            }
            self.recap = Some(cx.open_next(None, "Play recap", StepKind::Group));
        } else if cx.cursor.is_none() {
            return false;
        } else {
            const OTHERS: [&str; 6] =
                ["NO MORE HOSTS LEFT", "TASKS RECAP", "PLAYBOOK", "ROLES RECAP", "DRY RUN", "CUSTOM STATS"];
            return OTHERS.iter().any(|other| title.starts_with(other)) || self.timing.read(title, self.play, cx);
        }
        true
    }

    /// Gives the current task. If there is none, the log was cut within a task, so one is made for the rows since the
    /// cut.
    fn need_task(&mut self, cx: &mut Cx) -> Id {
        if let Some(task) = self.task {
            return task;
        }
        let since = if self.play.is_some() { cx.place() } else { cx.take_over() };
        self.play.get_or_insert_with(|| cx.open_since(since, "Ansible playbook", StepKind::Work));
        let task = cx.open_since(since, "(name cut off)", StepKind::Work);
        self.timing.task_was_cut(task);
        *self.task.insert(task)
    }

    fn end_task(&mut self, cx: &mut Cx) {
        if let Some(task) = self.task.take() {
            cx.end(task, if self.passed == 0 && self.skipped > 0 { Status::Skipped } else { Status::Success });
        }
        (self.passed, self.skipped) = (0, 0);
    }

    fn result(&mut self, word: &str, host: &str, row: &mut RowBody, cx: &mut Cx) {
        let task = self.need_task(cx);
        match word {
            "ok" | "changed" => self.passed += 1,
            "skipping" => self.skipped += 1,
            _ => {
                let unreachable = row.text.contains("UNREACHABLE!");
                self.fail(task, host, if unreachable { Status::InfraFailure } else { Status::Failure }, cx);
            }
        }
        self.body.begin(word.starts_with('f'), row);
    }

    fn fail(&mut self, task: Id, host: &str, status: Status, cx: &mut Cx) {
        cx.step(task).status = cx.status(task).worst(status);
        let mut of_task = self.failures.iter().rev().take_while(|failure| failure.task == task).take(1000);
        if !of_task.any(|failure| failure.host == host) {
            self.failures.push(Failure { host: host.into(), task, play: self.play, forgiven: None });
        }
    }

    fn ignore(&mut self, cx: &mut Cx) {
        let task = self.need_task(cx);
        let mut of_task = self.failures.iter_mut().rev().take_while(|failure| failure.task == task).take(1000);
        match of_task.find(|failure| failure.forgiven.is_none()) {
            Some(failure) => failure.forgiven = Some("ignored"),
            None => {
                self.failures.push(Failure { host: String::new(), task, play: self.play, forgiven: Some("ignored") })
            }
        }
        cx.tolerate(task, "ignored");
        self.body = Body::default();
    }

    fn read_recap(&mut self, recap: Id, row: &mut RowBody, cx: &mut Cx) {
        static HOST: Pattern =
            Pattern::new(r"^(\S+) +: (ok=\d+ .*unreachable=(\d+) +failed=(\d+)(?:.*rescued=(\d+))?.*)");
        let text = row.text.trim();
        if let Some([host, counts, unreachable, failed, rescued]) = HOST.captures(text) {
            let passed = unreachable == "0" && failed == "0";
            // The log does not show `block` and `rescue`, so the first failures are taken for the rescued ones.
            let forgiven = if passed { usize::MAX } else { rescued.parse().unwrap_or(0) };
            let standing = self.standing.remove(host).unwrap_or_default();
            standing.iter().take(forgiven).for_each(|&at| self.failures[at].forgiven = Some("rescued"));
            if !passed {
                cx.step(recap).status = Status::Failure;
                // If the failure stood in a part that was cut off, the recap alone tells of it.
                if standing.len() <= forgiven {
                    cx.step(recap).kind = StepKind::Work;
                }
            }
            if !passed || cx.step(recap).note.is_none() {
                cx.note(recap, &counts.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        } else if !(text.is_empty()
            || text.starts_with("=====")
            || text.starts_with("Playbook run took")
            || self.timing.read_table(text, cx))
        {
            return self.finish(cx);
        }
        row.role = Role::Mark;
    }

    /// A task is tolerated if all its failures are; a play fails if any other remains.
    fn settle_failures(&mut self, cx: &mut Cx) {
        let failures = std::mem::take(&mut self.failures);
        self.standing.clear();
        for of_task in failures.chunk_by(|a, b| a.task == b.task) {
            let Failure { task, play, .. } = of_task[0];
            match of_task.iter().map(|failure| failure.forgiven).min().flatten() {
                Some(how) => cx.tolerate(task, how),
                None => {
                    let hosts: Vec<&str> =
                        of_task.iter().filter(|f| f.forgiven.is_none()).map(|f| f.host.as_str()).collect();
                    cx.step(task).tolerated = false;
                    cx.note(
                        task,
                        &if hosts == ["localhost"] { String::new() } else { format!("on {}", hosts.join(", ")) },
                    );
                    cx.blame(play, cx.status(task));
                }
            }
        }
    }

    /// Reads the rows outside a play's tasks: ad-hoc commands, a playbook that does not load, and what comes before the
    /// first task.
    fn without_banners(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static AD_HOC: Pattern =
            Pattern::new(r"^(\S+) \| (SUCCESS|CHANGED|FAILED!?|UNREACHABLE!)(?: \| rc=-?\d+ >>| => )");
        if let Some([host, word]) = AD_HOC.captures(row.text) {
            let task = cx.open_next(None, host, StepKind::Work);
            cx.step(task).status = Status::passed_if(matches!(word, "SUCCESS" | "CHANGED"));
            self.task = Some(task);
            self.body.begin(cx.status(task).is_failure(), row);
        } else if self.task.is_some() {
            self.body.read(row);
        } else if annotate_origin(row.text, "The playbook does not load", cx) {
            cx.leaf(self.play, "ansible-playbook", StepKind::Tool, Status::Failure);
            cx.blame(self.play, Status::Failure);
        } else if let Some(play) = self.play.filter(|_| row.text.starts_with("skipping: no hosts matched")) {
            cx.step(play).status = Status::Skipped;
        }
    }
}

/// Adds an annotation if `text` names a place in a playbook, and returns whether it did.
fn annotate_origin(text: &str, message: &str, cx: &mut Cx) -> bool {
    static ORIGIN: Pattern =
        Pattern::new(r"^(?:Origin: |The error appears to be in ')(\S+\.ya?ml)(?::|': line )(\d+)(?::|, column )(\d+)");
    let Some([file, line, column]) = ORIGIN.captures(text).filter(|_| !message.is_empty()) else { return false };
    cx.tree.annotate(Severity::Error, (file, line.parse().ok(), column.parse().ok()), message);
    true
}
