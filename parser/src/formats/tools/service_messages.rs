//! TeamCity's `##teamcity[name key='value']` messages, as a program prints them under any host.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Messages>("teamcity-messages", &["^##teamcity["]);

#[derive(Default)]
struct Messages {
    /// Whether a test that runs again replaces its earlier tries, and those that failed so far.
    allows_retries: bool,
    failed_tries: HashMap<String, Vec<Id>>,
    /// The open steps of each flow, outermost first.
    flows: HashMap<String, Vec<Id>>,
}

impl Reader for Messages {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let Some((word, attributes)) =
            row.text.trim().strip_prefix("##teamcity[").and_then(|rest| rest.split_once(' '))
        else {
            return;
        };
        let get = |key: &str| attribute(attributes, key).unwrap_or_default();
        let time = time::date_time(get("timestamp").as_bytes()).map(|(time, _)| time);
        let inherited = self.flows.get(&get("parent")).and_then(|flow| flow.last().copied());
        let flow = self.flows.entry(get("flowId")).or_default();
        let (name, open) = (get("name") + &get("compiler"), flow.last().copied());
        row.role = Role::Mark;
        match word {
            "testRetrySupport" => self.allows_retries = get("enabled") == "true",
            "flowStarted" => flow.extend(inherited),
            "blockOpened" | "compilationStarted" | "testSuiteStarted" | "testStarted" => {
                let step =
                    cx.open_under(open, &name, if word == "testStarted" { StepKind::Test } else { StepKind::Work });
                cx.step(step).start_ms = cx.tree.now.or(time);
                flow.push(step);
            }
            "blockClosed" | "compilationFinished" | "testSuiteFinished" | "testFinished" => {
                let Some(back) =
                    flow.iter().rev().take(200).position(|&step| cx.tree.steps()[step].name == name.trim())
                else {
                    return;
                };
                let step = flow[flow.len() - 1 - back];
                let spanned = time.zip(cx.step(step).start_ms).and_then(|(end, start)| u64::try_from(end - start).ok());
                cx.took(step, get("duration").parse().ok().filter(|&ms| ms < 1 << 40).or(spanned));
                flow.drain(flow.len() - 1 - back..).for_each(|step| cx.tree.close(step, Status::Success));
                cx.own(step);
                if word == "testFinished" && self.allows_retries {
                    let earlier = self.failed_tries.entry(name).or_default();
                    if cx.status(step).is_failure() {
                        earlier.push(step);
                    } else {
                        earlier.drain(..).for_each(|failed| cx.tolerate(failed, "flaky"));
                    }
                }
                cx.cursor = flow.last().copied();
            }
            // A test that is ignored need not have been started.
            "testIgnored" => match open.filter(|&test| cx.step(test).kind == StepKind::Test) {
                Some(test) => cx.step(test).status = Status::Skipped,
                None => _ = cx.leaf(open, &name, StepKind::Test, Status::Skipped),
            },
            "testFailed" => {
                cx.blame(open, Status::Failure);
                (row.role, row.flagged) = (Role::Report, true);
            }
            "buildProblem" | "buildStatus" if word == "buildProblem" || get("status") == "FAILURE" => {
                let step = cx.leaf(open, &(get("description") + &get("text")), StepKind::Work, Status::Failure);
                cx.blame(Some(step), Status::Failure);
                (row.role, row.flagged) = (Role::Report, true);
            }
            "message" => match get("status").as_str() {
                "WARNING" => cx.annotate(Severity::Warning, &get("text")),
                "ERROR" | "FAILURE" => {
                    cx.annotate(Severity::Error, &get("text"));
                    (row.role, row.flagged) = (Role::Report, true);
                }
                _ => {}
            },
            "inspection" => {
                cx.tree.annotate(Severity::Warning, (&get("file"), get("line").parse().ok(), None), &get("message"))
            }
            _ => {}
        }
    }

    fn lingers(&self) -> bool {
        self.allows_retries
    }

    fn finish(&mut self, cx: &mut Cx) {
        self.flows.values().flatten().for_each(|&step| cx.tree.close(step, Status::Unknown));
    }
}

/// Gives the value of the attribute `key`, with its `|` escapes decoded.
fn attribute(attributes: &str, key: &str) -> Option<String> {
    let starts_word = |&(at, _): &(usize, &str)| at == 0 || attributes[..at].ends_with("' ");
    let value = attributes
        .match_indices(key)
        .filter(starts_word)
        .find_map(|(at, _)| attributes[at + key.len()..].strip_prefix("='"))?;
    let (mut chars, mut text) = (value.chars(), String::new());
    loop {
        text.push(match chars.next()? {
            '\'' => return Some(text),
            '|' => match chars.next()? {
                'n' | 'r' => ' ',
                '0' => {
                    char::from_u32(u32::from_str_radix(&chars.by_ref().skip(1).take(4).collect::<String>(), 16).ok()?)?
                }
                other => other,
            },
            other => other,
        });
    }
}
