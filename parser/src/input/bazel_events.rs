//! Bazel's build events, from `--build_event_json_file`. They hold what its console showed, and become that text.

use serde_json::Value;

use super::member::Member;
use crate::model::{Notice, NoticeKind};
use crate::redact::Secrets;
use crate::text::decode;

pub(super) fn are_events(head: &str) -> bool {
    head.trim_start().starts_with(r#"{"id":{"started":"#)
}

pub(super) fn open(name: &str, json: &[u8], notices: &mut Vec<Notice>) -> Vec<Member> {
    let json = decode(json);
    let events: Vec<Value> = serde_json::Deserializer::from_str(&json).into_iter().map_while(Result::ok).collect();
    let all = |key: &'static str| events.iter().filter_map(move |event| Some((&event["id"], event.get(key)?)));
    let string = |value: &Value| value.as_str().unwrap_or_default().to_string();
    let arguments = all("unstructuredCommandLine").filter_map(|(_, line)| line["args"].as_array()).flatten();
    let mut text: String = arguments.filter_map(Value::as_str).filter_map(secret_variable).collect();
    text.extend(all("progress").flat_map(|(_, progress)| [string(&progress["stderr"]), string(&progress["stdout"])]));
    // The console's last lines come after the last event, and a filter may have left out more.
    if !text.contains("ERROR: ") {
        let failed = all("action").filter(|(_, action)| action["success"] != true);
        text.extend(failed.map(|(_, it)| {
            format!("ERROR: {} failed: {}\n", string(&it["label"]), string(&it["failureDetail"]["message"]))
        }));
    }
    if !text.contains("\nExecuted ") {
        text.extend(all("testSummary").map(|(id, it)| {
            let status = string(&it["overallStatus"]).replace('_', " ");
            format!("{} {status} in {}\n", string(&id["testSummary"]["label"]), string(&it["totalRunDuration"]))
        }));
    }
    match all("finished").next().map(|(_, finished)| &finished["exitCode"]) {
        None => notices.push(Notice::new(NoticeKind::Damaged, "The build events stop before the build's end.")),
        Some(_) if text.contains("INFO: Build completed") || text.contains("Build did NOT complete") => {}
        Some(exit) if exit["name"] == "SUCCESS" => text += "INFO: Build completed successfully\n",
        Some(_) => text += "FAILED: Build did NOT complete successfully\n",
    }
    notices.push(Notice::new(NoticeKind::Decoded, "Bazel's build events are shown as the console's text."));
    vec![Member::text(name.into(), text.into_bytes())]
}

/// The events hold the whole environment. Only its secrets are kept, so that the redactor knows them wherever they stand.
fn secret_variable(argument: &str) -> Option<String> {
    let (name, value) = argument.strip_prefix("--client_env=")?.split_once('=')?;
    let mut secrets = Secrets::default();
    secrets.learn_variables([(name.into(), value.into())]);
    (!secrets.is_empty()).then(|| format!("export {name}={value}\n"))
}
