//! `go test`, plain or with `-json`: a step for each package, which is named only at its end.

use foldhash::HashMap;

use crate::formats::prelude::*;

pub(crate) const FORMAT: Format = Format {
    embedding: Some(&Embedding {
        starts: &["{\"Time\":\"", "{\"ImportPath\":\"", "{\"Action\":\""],
        keys: &["Output"],
    }),
    ..Format::new::<GoTest>(
        "go",
        Layer::Tool,
        &["^=== RUN ", "^--- FAIL: ", "^--- PASS: ", "^ok ", "^FAIL\t", "^FAIL ", "^? "],
    )
};

#[derive(Default)]
struct GoTest {
    package: Option<Id>,
    tests: HashMap<String, Id>,
}

impl Reader for GoTest {
    fn read(&mut self, row: &mut Line, cx: &mut Cx) {
        static RESULT: Pattern = Pattern::new(r"^--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)");
        static PACKAGE: Pattern =
            Pattern::new(r"^(ok|FAIL|\?)\s+(\S+)\s+([\d.]+s|\(cached\)|\[[a-z ]+\])(?:$|\s+(?:coverage|\[no))");
        let text = row.text.trim();
        if let Some((word, name)) = text.strip_prefix("=== ").and_then(|rest| rest.split_once(' ')) {
            if matches!(word, "RUN" | "CONT" | "NAME") {
                let test = self.test(name.trim_start(), cx);
                cx.enter(test);
            }
            row.role = Role::Mark;
        } else if let Some([word, name, seconds]) = text.starts_with("--- ").then(|| RESULT.captures(text)).flatten() {
            let test = self.test(name, cx);
            cx.step(test).status = if word == "SKIP" { Status::Skipped } else { Status::passed_if(word == "PASS") };
            cx.took(test, time::duration(seconds));
            // Without `-v`, what a test logged follows its result.
            cx.enter(test);
            cx.tree.close(test, Status::Unknown);
            row.role = if word == "FAIL" { Role::Report } else { Role::Mark };
        } else if let Some([word, name, detail]) =
            text.starts_with(['o', 'F', '?']).then(|| PACKAGE.captures(text)).flatten()
        {
            let status = if word == "?" { Status::Skipped } else { Status::passed_if(word == "ok") };
            let package = self.package(cx);
            cx.step(package).name = words::shorten(name, 300);
            cx.took(package, time::duration(detail));
            cx.note(package, if detail.ends_with([')', ']']) { &detail[1..detail.len() - 1] } else { "" });
            cx.close(package, status);
            row.role = if word == "FAIL" { Role::Report } else { Role::Mark };
        } else if text.starts_with("{\"Time\":\"") {
            row.role = Role::Mark;
        } else if text.starts_with("panic: ") {
            cx.blame(cx.cursor, Status::Failure);
        } else if matches!(text, "PASS" | "FAIL") {
            cx.cursor = self.package;
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let status = if cx.holds_failure(self.package) { Status::Failure } else { Status::Unknown };
        self.package.into_iter().for_each(|package| cx.end(package, status));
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
}
