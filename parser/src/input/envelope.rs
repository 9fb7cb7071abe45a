//! Logs that come inside something else: an e-mail, or the JSON of a CI's API.

use mail_parser::{Encoding, MessageParser, MimeHeaders};
use serde_json::Value;

use super::source::Member;
use crate::Error;
use crate::model::{Notice, NoticeKind};
use crate::text::{Pattern, decode};

/// What `member` holds, if it is an envelope that needs opening.
pub(super) fn open(member: &Member, head: &[u8], notices: &mut Vec<Notice>) -> Result<Option<Vec<Member>>, Error> {
    let head = decode(head);
    let opened = if is_mail(&head) {
        mail(&member.name, &member.whole("a mail")?)
    } else if API_REPLY.is_match(&head) {
        api_reply(&member.whole("a JSON document")?).map(|log| {
            (vec![Member::in_memory(member.name.clone(), log.into_bytes())], "The log was taken out of an API's JSON.")
        })
    } else {
        None
    };
    Ok(opened.map(|(members, text)| {
        notices.push(Notice::new(NoticeKind::Decoded, text));
        members
    }))
}

/// Buildkite's `{"url": ..., "content": ...}` and CircleCI's `[{"message": ...}]`.
static API_REPLY: Pattern = Pattern::new(
    r#"^\s*(\{\s*("(url|size)":\s*("[^"]*"|\d+),\s*)*"content":\s*"|\[\s*\{\s*("(type|time|truncated)":[^,]*,\s*)*"message":\s*")"#,
);

fn api_reply(json: &[u8]) -> Option<String> {
    match serde_json::from_slice(json).ok()? {
        Value::Array(parts) => parts.iter().map(|part| part.get("time").and(part["message"].as_str())).collect(),
        reply => reply.get("size").or(reply.get("url")).and(reply["content"].as_str()).map(String::from),
    }
}

fn is_mail(head: &str) -> bool {
    static HEADER: Pattern = Pattern::new(r"^([A-Za-z][\w-]*):");
    const TELLING: [&str; 8] =
        ["from", "subject", "received", "message-id", "mime-version", "return-path", "delivered-to", "content-type"];
    let mut telling = 0;
    for line in head.lines().skip(usize::from(head.starts_with("From "))).take_while(|line| !line.is_empty()) {
        match HEADER.captures(line) {
            Some([name]) => telling += usize::from(TELLING.contains(&name.to_ascii_lowercase().as_str())),
            None if line.starts_with([' ', '\t']) => {}
            None => return telling >= 3,
        }
    }
    telling >= 2
}

/// The logs attached to a mail, or else its headers and its decoded body.
fn mail(name: &str, raw: &[u8]) -> Option<(Vec<Member>, &'static str)> {
    let message = MessageParser::new().with_mime_headers().default_header_ignore().parse(raw)?;
    let may_be_log = |part: &&mail_parser::MessagePart| {
        let kind = part.content_type().map(|kind| (kind.ctype(), kind.subtype().unwrap_or("")));
        !matches!(kind, Some(("image", _) | (_, "html" | "pdf" | "pgp-signature" | "pkcs7-signature" | "vcard")))
    };
    let attached = message.attachments().filter(may_be_log).filter(|part| !part.contents().is_empty());
    let attached: Vec<_> = attached
        .map(|part| Member::in_memory(part.attachment_name().unwrap_or(name).into(), part.contents().into()))
        .collect();
    if !attached.is_empty() {
        return Some((attached, "This is the mail's attachment."));
    }
    let root = message.root_part();
    if root.encoding == Encoding::None && root.is_text() && !root.is_text_html() {
        return None;
    }
    let mut text = raw.get(..root.offset_body as usize)?.to_vec();
    let body = message.text_part(0)?;
    text.extend(if body.is_text_html() { without_tags(body.text_contents()?) } else { body.contents().into() });
    Some((vec![Member::in_memory(name.into(), text)], "The mail's body was decoded."))
}

/// The text of a mail in HTML. `mail-parser` can do this too, with a table of entities that is 50 KB of the worker.
fn without_tags(html: &str) -> Vec<u8> {
    static MARKUP: Pattern = Pattern::new(
        r"(?is)<(?:style|script|head)\b.*?</(?:style|script|head)>|(<br\b[^>]*>|</(?:p|div|tr|li|h\d)>)\s*?\n?|<[^>]*>|&(#?\w{1,8});",
    );
    let character = |name: &str| {
        let named = [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\''), ("nbsp", ' ')];
        let number = name.strip_prefix('#').and_then(|digits| match digits.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => digits.parse().ok(),
        });
        number.and_then(char::from_u32).or(named.iter().find(|known| known.0 == name).map(|known| known.1))
    };
    let plain = |found: &regex::bytes::Captures| match found.get(2) {
        Some(name) => character(&decode(name.as_bytes())).map_or(found[0].into(), |c| c.to_string().into_bytes()),
        None => found.get(1).map_or(Vec::new(), |_| b"\n".into()),
    };
    MARKUP.regex().replace_all(html.as_bytes(), plain).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn html_gives_its_lines() {
        let html =
            "<head><style>p {}</style></head><p>a &lt;b&gt; &#39;c&#x27; &copy;<br>\n<b>d</b></p><pre>e\nf</pre>";
        assert_eq!(super::without_tags(html), b"a <b> 'c' &copy;\nd\ne\nf");
    }
}
