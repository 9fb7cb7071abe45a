//! A step in the report. There may be a million, so this borrows what it writes instead of copying it into a `Value`.
//! Only its details, which few steps have, are copied. The keys are in alphabetical order, as a `Value`'s are.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::fields;
use crate::model::{Details, Link, Status, Step, StepKind};

#[derive(Serialize)]
pub(super) struct StepJson<'a> {
    contains_failure: bool,
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Value>,
    duration_ms: Option<u64>,
    first_line: u64,
    kind: StepKind,
    last_line: u64,
    links: &'a [Link],
    logs: Vec<Value>,
    name: &'a str,
    note: &'a Option<String>,
    parent: Option<usize>,
    start_ms: Option<i64>,
    status: Status,
    title: &'a str,
    tolerated: bool,
}

impl<'a> StepJson<'a> {
    pub fn of(step: &'a Step) -> Self {
        let details = step.details.as_deref();
        let logs = details.iter().flat_map(|details| &details.logs);
        Self {
            contains_failure: step.contains_failure,
            depth: step.depth,
            details: details.map(details_json),
            duration_ms: step.duration_ms,
            first_line: step.first.line,
            kind: step.kind,
            last_line: step.last.line,
            links: details.map_or(&[], |details| &details.links),
            logs: logs.map(|log| json!({"name": log.name, "url": log.url})).collect(),
            name: &step.name,
            note: &step.note,
            parent: step.parent,
            start_ms: step.start_ms,
            status: step.status,
            title: step.title(),
            tolerated: step.tolerated,
        }
    }
}

fn details_json(details: &Details) -> Value {
    let environment: BTreeMap<_, _> = details.environment.iter().map(|(name, value)| (name, value)).collect();
    json!({
        "command": details.command, "directory": details.directory, "environment": environment, "stdin": details.stdin,
        "timeout_ms": details.timeout_ms, "infra": details.infra, "summary": details.summary, "text": details.text,
        "output": details.output, "properties": fields(&details.properties), "other": fields(&details.other),
    })
}
