//! `go test`, plain or with `-json`, and gotestsum. There is a step for each package, which is named only at its end.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    embedding: Some(&Embedding {
        starts: &["{\"Time\":\"", "{\"ImportPath\":\"", "{\"Action\":\""],
        keys: &["Output"],
    }),
    ..Tool::new::<GoTest>(
        "go",
        &["^=== RUN ", "^--- FAIL: ", "^--- PASS: ", "^ok ", "^ok\t", "^FAIL\t", "^FAIL ", "^? "],
    )
};

/// After a package's result, the reader waits this many rows for another package's.
const PATIENCE: u32 = 50;

#[derive(Default)]
struct GoTest {
    package: Option<Id>,
    tests: HashMap<String, Id>,
    rows_to_wait: u32,
    /// What gotestsum's last summary said: whether any test failed, and whether some were run again.
    summary: Option<(bool, bool)>,
}

impl Reader for GoTest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // What a test prints without a line break stands before the next result, on the same line.
        static RESULT: Pattern = Pattern::new(r"--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)(?:s| seconds)\)$");
        static PACKAGE: Pattern = Pattern::new(
            r"(?:^(ok|FAIL|\?)\s+|(ok  |FAIL)\t)(\S+)\s+([\d.]+s|\(cached\)|\[[a-z ]+\])(?:$|\s+(?:coverage|\[no))",
        );
        let text = row.text.trim();
        self.rows_to_wait = self.rows_to_wait.saturating_sub(1);
        let may_be_package = || text.starts_with(['o', 'F', '?']) || text.ends_with(['s', ']']) && text.contains('\t');
        if let Some((word, name)) = text.strip_prefix("=== ").and_then(|rest| rest.split_once(' ')) {
            if matches!(word, "RUN" | "CONT" | "NAME") {
                let test = self.test(name.trim_start(), cx);
                cx.enter(test);
            }
            row.role = if word == "FAIL:" { self.repeat(name, cx) } else { Role::Mark };
        } else if let Some([word, name, seconds]) = text.ends_with("s)").then(|| RESULT.captures(text)).flatten() {
            self.result(word, name, seconds, cx);
            row.role = if word == "FAIL" { Role::Report } else { Role::Mark };
        } else if let Some([word, glued, name, detail]) = may_be_package().then(|| PACKAGE.captures(text)).flatten() {
            let word = if word.is_empty() { glued.trim() } else { word };
            self.end_package(word, name, detail, cx);
            row.role = if word == "FAIL" { Role::Report } else { Role::Mark };
        } else if text.starts_with("{\"Time\":\"") {
            row.role = Role::Mark;
        } else if text.starts_with("panic: ") {
            cx.blame(cx.cursor, Status::Failure);
        } else if matches!(text, "PASS" | "FAIL") {
            cx.cursor = self.package;
        } else if self.package.is_some() && text.starts_with(['P', 'D']) {
            self.read_gotestsum(text, cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let status = match self.summary {
            _ if cx.holds_failure(self.package) => Status::Failure,
            Some((has_failures, has_reruns)) => Status::passed_if(!has_failures || has_reruns),
            None => Status::Unknown,
        };
        if let Some(package) = self.package {
            cx.end(package, status);
        }
    }

    fn lingers(&self) -> bool {
        self.rows_to_wait > 0
    }
}

impl GoTest {
    fn package(&mut self, cx: &mut Cx) -> Id {
        *self.package.get_or_insert_with(|| cx.open("go test", StepKind::Tool))
    }

    fn test(&mut self, name: &str, cx: &mut Cx) -> Id {
        if let Some(&test) = self.tests.get(name) {
            return test;
        }
        let package = self.package(cx);
        let mut parents = name
            .rmatch_indices('/')
            .take(20)
            .filter_map(|(at, _)| Some((*self.tests.get(&name[..at])?, &name[at + 1..])));
        let parent = parents.next();
        let test = cx.open_under(Some(parent.map_or(package, |parent| parent.0)), name, StepKind::Test);
        cx.retitle(test, parent.map_or("", |parent| parent.1));
        self.tests.insert(name.into(), test);
        test
    }

    fn result(&mut self, word: &str, name: &str, seconds: &str, cx: &mut Cx) {
        let test = self.test(name, cx);
        let status = if word == "SKIP" { Status::Skipped } else { Status::passed_if(word == "PASS") };
        // With `-count`, a test runs several times and must pass each of them.
        if !cx.status(test).is_failure() {
            cx.step(test).status = status;
        }
        cx.took(test, time::duration(seconds));
        // Without `-v`, what a test logged follows its result.
        cx.enter(test);
        cx.tree.close(test, Status::Unknown);
    }

    fn end_package(&mut self, word: &str, name: &str, detail: &str, cx: &mut Cx) {
        let package = self.package(cx);
        cx.step(package).name = words::shorten(name, 300);
        cx.took(package, time::duration(detail));
        cx.note(package, if detail.ends_with([')', ']']) { &detail[1..detail.len() - 1] } else { "" });
        cx.close(package, if word == "?" { Status::Skipped } else { Status::passed_if(word == "ok") });
        *self = Self { rows_to_wait: PATIENCE, ..Self::default() };
    }

    /// gotestsum repeats each failure at its end, as `=== FAIL: package TestName (0.20s)`.
    fn repeat(&mut self, rest: &str, cx: &mut Cx) -> Role {
        let test = rest.split(' ').nth(1).and_then(|name| self.tests.get(name));
        cx.cursor = test.copied().or(self.package);
        Role::Output
    }

    fn read_gotestsum(&mut self, text: &str, cx: &mut Cx) {
        static RERUN: Pattern = Pattern::new(r"^PASS \S*?\.((?:Test|Example|Fuzz)\S*) \(re-run \d+\)");
        static DONE: Pattern = Pattern::new(r"^DONE (\d+ runs, )?\d+ tests?(.*) in [\d.]+s$");
        if let Some([name]) = RERUN.captures(text) {
            // Only the innermost tests are run again, and their parents failed because of them.
            for test in cx.tree.lineage(self.tests.get(name).copied()).collect::<Vec<_>>() {
                if Some(test) == self.package {
                    break;
                }
                cx.tolerate(test, "flaky");
            }
        } else if let Some([runs, counts]) = DONE.captures(text) {
            cx.cursor = self.package;
            self.summary = Some((counts.contains("failure") || counts.contains("error"), !runs.is_empty()));
        }
    }
}
