//! A log in the JSON of a CI's API: Buildkite's `{"url": ..., "content": ...}` and CircleCI's `[{"message": ...}]`.

use serde_json::Value;

use super::member::Member;
use crate::model::{Notice, NoticeKind};
use crate::text::Pattern;

pub(super) fn is_reply(head: &str) -> bool {
    static START: Pattern = Pattern::new(concat!(
        r#"^\s*(\{\s*("(url|size)":\s*("[^"]*"|\d+),\s*)*"content":\s*""#,
        r#"|\[\s*\{\s*("(type|time|truncated)":[^,]*,\s*)*"message":\s*")"#,
    ));
    START.is_match(head)
}

pub(super) fn open(name: &str, json: &[u8], notices: &mut Vec<Notice>) -> Option<Vec<Member>> {
    let log: String = match serde_json::from_slice(json).ok()? {
        Value::Array(parts) => parts.iter().map(|part| part.get("time").and(part["message"].as_str())).collect(),
        reply => reply.get("size").or(reply.get("url")).and(reply["content"].as_str()).map(String::from),
    }?;
    notices.push(Notice::new(NoticeKind::Decoded, "The log was taken out of an API's JSON."));
    Some(vec![Member::text(name.into(), log.into_bytes())])
}
