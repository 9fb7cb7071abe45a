//! CircleCI: the log of one step, as the hosted service gives it, or a whole job from `circleci local execute`.

use crate::formats::prelude::*;

pub(super) const HOST: Host = Host {
    signs: &[
        ("====>> ", 10),
        ("\nBuild-agent version", 10),
        ("\n#!/bin/bash -eo pipefail", 5),
        ("\nCircleCI received exit code", 10),
        ("\nExited with code exit status", 10),
        ("\nToo long with no output (exceeded", 10),
    ],
    first_lines: &["Build-agent version"],
    openings: &["#!/bin/bash -eo pipefail", "#!/bin/sh -eo pipefail", "#!/bin/bash --login -eo pipefail"],
    ..Host::new::<CircleCi>("circleci", &["CircleCI received exit code", "Exited with code exit status"])
};

#[derive(Default)]
struct CircleCi {
    conclusion: Conclusion,
    whole_job: bool,
    /// Whether the next row is the script's first line.
    in_script: bool,
}

impl HostReader for CircleCi {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim();
        // A step's name may follow the last output of the one before.
        if let Some((_, name)) = text.split_once("====>> ") {
            self.whole_job = true;
            cx.open_next(None, name, StepKind::Work);
            row.role = Role::Mark;
        } else if text.starts_with("#!/") && text.ends_with("pipefail") {
            // A step that passed says nothing of the one after it.
            if self.conclusion.status() == Some(Status::Success) {
                self.conclusion = Conclusion::default();
            }
            self.in_script = true;
            row.role = Role::Echo;
        } else if std::mem::take(&mut self.in_script) {
            if !self.whole_job {
                cx.open_next(None, text, StepKind::Work);
            }
            row.role = Role::Echo;
        } else if text.starts_with("Build-agent version") && cx.cursor.is_none() {
            cx.open("Spin up environment", StepKind::Setup);
        } else if text == "CircleCI received exit code 0" {
            let verdict = self.conclusion.state(Status::Success);
            verdict.partial = verdict.status == Status::Success;
            row.role = Role::Mark;
        } else if text == "Success!" && self.whole_job {
            self.conclusion.state_at_end(Status::Success).partial = false;
            row.role = Role::Mark;
        } else if let Some((status, role)) = failure(text) {
            cx.blame(cx.cursor, status);
            self.conclusion.state(status).partial = false;
            (row.role, row.flagged) = (role, role == Role::Report);
        }
    }

    fn stage(&self) -> Stage {
        self.conclusion.stage()
    }

    fn finish(&mut self, _: &mut Cx) -> Ending {
        self.conclusion.ending()
    }
}

fn failure(text: &str) -> Option<(Status, Role)> {
    const ENDINGS: [(&str, Status, Role); 6] = [
        ("Exited with code ", Status::Failure, Role::Exit),
        ("Too long with no output (exceeded", Status::Failure, Role::Exit),
        ("CircleCI received exit code ", Status::Failure, Role::Mark),
        ("Step failed", Status::Failure, Role::Mark),
        ("CircleCI was unable to ", Status::InfraFailure, Role::Report),
        ("Build was canceled", Status::Canceled, Role::Exit),
    ];
    ENDINGS.into_iter().find(|ending| text.starts_with(ending.0)).map(|(_, status, role)| (status, role))
}
