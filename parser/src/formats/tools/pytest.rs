//! pytest: a session, with its failed tests below.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Pytest>("pytest", &["^===", "^0 failed", "^0 passed", "^0 error"]);

static LAST_LINE: Pattern =
    Pattern::new(r"^=* ?((?:\d+ [a-z ]+(?:, )?)+?|no tests ran) in ([\d.]+)(?:s| seconds)(?: \([\d:]+\))? ?=*$");

#[derive(Default)]
struct Pytest {
    root: Option<Id>,
    section: Section,
    /// The failed tests' steps, by the name in their headers: `Class.test[parameters]`.
    failed: HashMap<String, Id>,
    /// Whether the reader is in what a test printed or logged.
    captured: bool,
    /// How many sessions that a test has started are still open.
    inner_sessions: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Progress,
    Failures,
    Summary,
    /// The section lists warnings, passes or durations.
    Other,
}

impl Reader for Pytest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim_end();
        let title =
            text.strip_prefix('=').and_then(|rest| rest.strip_suffix('=')).map(|rest| rest.trim_matches(['=', ' ']));
        let section = match title {
            Some("test session starts") => Some(Section::Progress),
            Some("FAILURES" | "ERRORS") => Some(Section::Failures),
            Some("short test summary info") => Some(Section::Summary),
            Some("PASSES" | "XFAILURES" | "XPASSES" | "warnings summary") if self.root.is_some() => {
                Some(Section::Other)
            }
            _ => None,
        };
        let may_end = section.is_none() && text.starts_with(|c: char| c == '=' || c.is_ascii_digit());
        let ending = may_end.then(|| LAST_LINE.captures(text)).flatten();
        let starts = || section.is_some() || ending.is_some();
        let Some(root) = cx.run_if(&mut self.root, "pytest", starts) else { return };
        if self.captured && section == Some(Section::Progress) || self.inner_sessions > 0 {
            self.inner_sessions += u32::from(section == Some(Section::Progress));
            self.inner_sessions -= u32::from(ending.is_some());
            row.role = Role::Aside;
        } else if let Some(section) = section {
            (self.section, self.captured, row.role) = (section, false, Role::Mark);
            cx.enter(root);
        } else if let Some([counts, time]) = ending {
            let failed = counts.contains(" failed") || counts.contains(" error") || counts == "no tests ran";
            cx.note(root, counts);
            cx.took(root, time::duration(time));
            cx.close(root, Status::passed_if(!failed));
            row.role = if failed { Role::Report } else { Role::Mark };
        } else {
            self.within_section(root, text, row, cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let status = if self.failed.is_empty() { Status::Unknown } else { Status::Failure };
        self.root.into_iter().for_each(|root| cx.end(root, status));
    }
}

impl Pytest {
    fn within_section(&mut self, root: Id, text: &str, row: &mut RowBody, cx: &mut Cx) {
        static HEADER: Pattern = Pattern::new(r"^_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*?|_\w.*?) _+$");
        static SUMMARY: Pattern =
            Pattern::new(r"^(?:FAILED|ERROR) (\S+?(?:::([^\[]+?(?:\[.*?\]\S*)?|.+?))?)(?: - .*)?$");
        match self.section {
            Section::Progress if text.contains(" PASSED") || text.contains(" SKIPPED") || text.contains(" XFAIL") => {
                row.role = Role::Mark
            }
            Section::Progress => {}
            Section::Failures => {
                if let Some([name]) = text.starts_with('_').then(|| HEADER.captures(text)).flatten() {
                    let test = self.test(root, name, cx);
                    cx.enter(test);
                    self.captured = false;
                }
                self.captured |= text.starts_with("---") && text.contains(" Captured ");
                row.role = if self.captured { Role::Aside } else { Role::Report };
            }
            Section::Summary => match SUMMARY.captures(text) {
                Some([id, name]) => {
                    let test = self.test(root, &if name.is_empty() { id.into() } else { name.replace("::", ".") }, cx);
                    cx.step(test).name = words::shorten(id, 300);
                    cx.retitle(test, name);
                    cx.own(test);
                    row.role = Role::Report;
                }
                None => row.role = Role::Aside,
            },
            Section::Other => {
                self.captured |= text.starts_with("---") && text.contains(" Captured ");
                row.role = Role::Aside;
            }
        }
    }

    fn test(&mut self, root: Id, name: &str, cx: &mut Cx) -> Id {
        *self.failed.entry(name.into()).or_insert_with(|| cx.leaf(Some(root), name, StepKind::Test, Status::Failure))
    }
}
