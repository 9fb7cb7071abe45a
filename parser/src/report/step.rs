//! A step in the report. There may be a million, so this borrows what it writes instead of copying it into a `Value`.
//! The keys are in alphabetical order, as a `Value`'s are.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::fields;
use crate::model::{Details, Link, Status, Step, StepKind};

#[derive(Serialize)]
pub(super) struct StepJson<'a> {
    contains_failure: bool,
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<DetailsJson<'a>>,
    duration_ms: Option<u64>,
    first_line: u64,
    kind: StepKind,
    last_line: u64,
    links: &'a [Link],
    logs: Vec<LogJson<'a>>,
    name: &'a str,
    note: &'a Option<String>,
    parent: Option<usize>,
    start_ms: Option<i64>,
    status: Status,
    title: &'a str,
    tolerated: bool,
}

#[derive(Serialize)]
struct DetailsJson<'a> {
    command: &'a [String],
    directory: &'a Option<String>,
    environment: BTreeMap<&'a String, &'a Option<String>>,
    infra: bool,
    other: Value,
    output: &'a [String],
    properties: Value,
    stdin: &'a Option<String>,
    summary: &'a Option<String>,
    text: &'a Option<String>,
    timeout_ms: Option<u64>,
}

#[derive(Serialize)]
struct LogJson<'a> {
    name: &'a str,
    url: &'a Option<String>,
}

impl<'a> StepJson<'a> {
    pub fn of(step: &'a Step) -> Self {
        let details = step.details.as_deref();
        let logs = details.iter().flat_map(|details| &details.logs);
        Self {
            contains_failure: step.contains_failure,
            depth: step.depth,
            details: details.map(DetailsJson::of),
            duration_ms: step.duration_ms,
            first_line: step.first.line,
            kind: step.kind,
            last_line: step.last.line,
            links: details.map_or(&[], |details| &details.links),
            logs: logs.map(|log| LogJson { name: &log.name, url: &log.url }).collect(),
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

impl<'a> DetailsJson<'a> {
    fn of(details: &'a Details) -> Self {
        Self {
            command: &details.command,
            directory: &details.directory,
            environment: details.environment.iter().map(|(name, value)| (name, value)).collect(),
            infra: details.infra,
            other: fields(&details.other),
            output: &details.output,
            properties: fields(&details.properties),
            stdin: &details.stdin,
            summary: &details.summary,
            text: &details.text,
            timeout_ms: details.timeout_ms,
        }
    }
}
