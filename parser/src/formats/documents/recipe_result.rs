//! The `$result` object of an expectation, in each shape that it has had. It alone decides the build's status.

use serde_json::{Map, Value};

use super::json::text_of;
use crate::model::{Field, Status, Verdict};

/// Whether the result is from 2019 or before, when engines named nested steps differently.
pub(super) fn is_old(result: &Map<String, Value>) -> bool {
    let failure = result.get("failure").unwrap_or(&Value::Null);
    ["status_code", "jsonResult"].iter().any(|key| result.contains_key(*key))
        || ["exception", "stepData", "timeout"].iter().any(|key| failure.get(key).is_some())
        || failure["failure"].get("step").is_some()
}

/// Gives the verdict, and adds whatever else the result holds to `fields`.
pub(super) fn read(mut result: Map<String, Value>, fields: &mut Vec<Field>) -> Verdict {
    const INFRA: [&str; 4] = ["Infra ", "Uncaught Exception", "Invalid Step Data", "Step time out"];
    let mut failure = result.remove("failure");
    let human_reason = failure.as_mut().and_then(|failure| failure.as_object_mut()?.remove("humanReason"));
    let reason = human_reason.or_else(|| result.remove("reason")).or_else(|| result.remove("summaryMarkdown"));
    result.retain(|key, value| key != "summaryMarkdown" || Some(&*value) != reason.as_ref());
    let reason = reason.filter(|reason| !reason.is_null()).map(text_of).unwrap_or_default();
    let status = match (&failure, result.get("status_code")) {
        // The inner `failure` object is empty. Its presence alone marks a failure that is not the infrastructure's.
        (Some(failure), _) if failure.get("failure").is_some() => Status::Failure,
        (Some(_), _) if reason.starts_with("The build was cancelled") => Status::Canceled,
        (Some(_), _) => Status::InfraFailure,
        (None, None) => Status::Success,
        (None, Some(code)) if code == 0 => Status::Success,
        _ if result.contains_key("traceback") || INFRA.iter().any(|start| reason.starts_with(start)) => {
            Status::InfraFailure
        }
        _ => Status::Failure,
    };
    if let Some(Value::Object(details)) = failure {
        let says_more =
            |(key, value): &(String, Value)| key != "failure" || value.as_object().is_none_or(|it| !it.is_empty());
        result.extend(details.into_iter().filter(says_more));
    }
    let rest = result.into_iter().filter(|(key, value)| key != "name" && !value.is_null());
    fields.extend(rest.map(|(key, value)| Field { name: format!("$result.{key}"), value: value.to_string() }));
    Verdict { status, reason: Some(reason).filter(|reason| !reason.is_empty()), ..Verdict::default() }
}
