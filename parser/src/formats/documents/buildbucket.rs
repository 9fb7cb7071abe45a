//! Buildbucket's Build message as JSON: one build, or one a line as `bb get -json` prints them.

use foldhash::HashMap;
use serde_json::Value;

use super::json::{self, Document, Located};
use crate::error::Error;
use crate::formats::Tree;
use crate::formats::prelude::*;
use crate::model::{Field, Link, NamedLog, Verdict};

/// A request may mask out any field, even the builder and the id.
pub(super) fn is_build(value: &Value) -> bool {
    let has_own_field = value["id"].is_string()
        || !get(value, "summaryMarkdown").is_null()
        || !get(&value["steps"][0], "startTime").is_null();
    value["builder"]["builder"].is_string() || status(value).is_some() && has_own_field && value["steps"].is_array()
}

/// The builds in a reply of the API: a search's `builds`, or the `responses` of a batch.
pub(super) fn builds_in(reply: &Located) -> Vec<Located> {
    fn collect<'a>(value: &'a Value, builds: &mut Vec<&'a Value>) {
        if is_build(value) {
            return builds.push(value);
        }
        for key in ["builds", "responses", "getBuild", "searchBuilds"] {
            match get(value, key) {
                Value::Array(items) => items.iter().for_each(|item| collect(item, builds)),
                inner @ Value::Object(_) => collect(inner, builds),
                _ => {}
            }
        }
    }
    let mut builds = Vec::new();
    collect(&reply.value, &mut builds);
    builds.into_iter().map(|build| Located { value: build.clone(), bytes: reply.bytes.clone() }).collect()
}

pub(super) fn read(document: &Document, builds: &[Located], damage: Option<Error>, tree: &mut Tree) -> Verdict {
    tree.saw_format("buildbucket");
    damage.iter().for_each(|damage| json::notice_damage(damage, tree));
    if let [only] = builds {
        read_steps(document, only, only.bytes.start, None, tree);
        return read_head(&only.value, tree);
    }
    let first = tree.steps().len();
    let mut searched = 0;
    for build in builds {
        // The builds of one reply share its bytes, and each starts about where its id stands.
        let from = searched.max(build.bytes.start);
        let id = memchr::memmem::find(&document.text[from..build.bytes.end], build.value["id"].to_string().as_bytes());
        let start = if searched > build.bytes.start { from + id.unwrap_or(0) } else { from };
        tree.place = document.place(start);
        let job = job(&build.value);
        let id = tree.add(
            None,
            &format!("{} {}", job.name.unwrap_or_default(), job.number.unwrap_or_default()),
            StepKind::Work,
        );
        tree.assign(Some(id));
        describe(&build.value, tree.step(id));
        searched = read_steps(document, build, start, Some(id), tree);
    }
    Verdict { status: tree.outcome(None, first), ..Verdict::default() }
}

fn read_head(build: &Value, tree: &mut Tree) -> Verdict {
    tree.build.job = job(build);
    for (name, value) in [("input", &build["input"]), ("output", &build["output"]), ("tags", &build["tags"])] {
        tree.build.fields.extend((!value.is_null()).then(|| Field { name: name.into(), value: value.to_string() }));
    }
    let details = get(build, "statusDetails");
    let word = match status(build) {
        _ if details.get("timeout").is_some() => Some("timeout"),
        _ if !get(details, "resourceExhaustion").is_null() => Some("resource exhaustion"),
        Some(Status::Running | Status::Unknown) => build["status"].as_str(),
        _ => None,
    };
    let reasons =
        [get(build, "summaryMarkdown"), get(&build["output"], "summaryMarkdown"), get(build, "cancellationMarkdown")];
    Verdict {
        status: status(build).unwrap_or_default().of_build(),
        word: word.map(String::from),
        reason: reasons.into_iter().filter_map(Value::as_str).find(|reason| !reason.is_empty()).map(String::from),
        duration_ms: times(build).1,
        ..Verdict::default()
    }
}

/// Reads the steps that stand after the byte `start`, and gives the offset of the last.
fn read_steps(document: &Document, build: &Located, start: usize, root: Option<Id>, tree: &mut Tree) -> usize {
    let mut by_name = HashMap::<&str, Id>::default();
    let mut at = start;
    for value in build.value["steps"].as_array().into_iter().flatten() {
        let name = value["name"].as_str().unwrap_or_default();
        // A step's place is where its name stands, which is after the last one's.
        let near = &document.text[at..build.bytes.end.min(at + (1 << 18))];
        at += memchr::memmem::find(near, value["name"].to_string().as_bytes()).unwrap_or(0);
        tree.place = document.place(at);
        let parent = name.rsplit_once('|').and_then(|(parent, title)| Some((*by_name.get(parent)?, title)));
        let id = tree.add(parent.map(|parent| parent.0).or(root), "", StepKind::Work);
        tree.assign(Some(id));
        let step = tree.step(id);
        (step.name, step.title) = (name.into(), parent.map(|parent| parent.1.into()));
        describe(value, step);
        by_name.insert(name, id);
    }
    at
}

fn describe(value: &Value, step: &mut Step) {
    static MARKDOWN_LINK: Pattern = Pattern::new(r"^\s*[*-] \[(.*)\]\((.*)\)\s*$");
    step.status = status(value).unwrap_or_default();
    (step.start_ms, step.duration_ms) = times(value);
    let details = step.details_mut();
    let summary = get(value, "summaryMarkdown").as_str().unwrap_or_default();
    details.summary = Some(summary.to_string()).filter(|summary| !summary.is_empty());
    let links = summary.lines().filter_map(|line| MARKDOWN_LINK.captures(line));
    details.links = links.map(|[name, url]| Link { name: name.into(), url: url.into() }).collect();
    let log = |log: &Value| {
        let url = get(log, "viewUrl").as_str().or(log["url"].as_str()).map(String::from);
        NamedLog { name: log["name"].as_str().unwrap_or_default().into(), text: String::new(), url }
    };
    details.logs = value["logs"].as_array().into_iter().flatten().map(log).collect();
    for key in ["tags", "mergeBuild"] {
        let found = Some(get(value, key)).filter(|found| !found.is_null());
        details.other.extend(found.map(|found| Field { name: key.into(), value: found.to_string() }));
    }
}

fn job(build: &Value) -> Job {
    let path: Vec<&str> =
        ["project", "bucket", "builder"].iter().filter_map(|key| build["builder"][key].as_str()).collect();
    let number = [&build["number"], &build["id"]].into_iter().find(|number| !number.is_null());
    Job { name: Some(path.join("/")), number: number.cloned().map(json::text_of), ..Job::default() }
}

fn status(value: &Value) -> Option<Status> {
    Some(match value["status"].as_str()? {
        "SCHEDULED" => Status::Unknown,
        "STARTED" => Status::Running,
        "SUCCESS" => Status::Success,
        "FAILURE" => Status::Failure,
        "INFRA_FAILURE" => Status::InfraFailure,
        "CANCELED" => Status::Canceled,
        _ => return None,
    })
}

/// Gives the start time and the duration, in milliseconds.
fn times(value: &Value) -> (Option<i64>, Option<u64>) {
    let time = |key| Some(time::date_time(get(value, key).as_str()?.as_bytes())?.0);
    let start = time("startTime");
    (start, start.zip(time("endTime")).and_then(|(start, end)| u64::try_from(end - start).ok()))
}

/// Looks up a key in camel case or in snake case, since Protobuf's JSON may use either.
fn get<'a>(value: &'a Value, camel_case: &str) -> &'a Value {
    let snake_case =
        || camel_case.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]).flatten();
    value.get(camel_case).unwrap_or_else(|| &value[snake_case().collect::<String>()])
}
