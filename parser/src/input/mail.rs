//! The logs in an e-mail: its own text, its attachments, or both. Each is decoded exactly once.

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders};

use super::html;
use super::member::Member;
use crate::model::{Notice, NoticeKind};
use crate::text::{Pattern, decode};

pub(super) fn is_mail(head: &str) -> bool {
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

/// Gives the attachments that may be logs. The mail's own headers and text come last, unless they only introduce the
/// attachments.
pub(super) fn open(name: &str, raw: &[u8], notices: &mut Vec<Notice>) -> Option<Vec<Member>> {
    static LOG_LINE: Pattern =
        Pattern::new(r"(?m)[eE]rror[:\[]|ERROR|FAIL|Traceback|^\[\w+\] |^[+$] |^Finished: |\w\.\w+:\d+[: ]");
    let message = MessageParser::new().with_mime_headers().default_header_ignore().parse(raw)?;
    let root = message.root_part();
    let has_charset = root.content_type().and_then(|kind| kind.attribute("charset")).is_some();
    if root.encoding == Encoding::None && root.is_text() && !root.is_text_html() && !has_charset {
        return None;
    }
    let (mut members, mut left_out) = (Vec::new(), Vec::new());
    // A file that is shown within the mail counts as one of its texts.
    let named_texts = message.text_bodies().filter(|part| part.attachment_name().is_some());
    for part in message.attachments().chain(named_texts) {
        let (part_name, content) = (part.attachment_name().unwrap_or(name), content(part, raw));
        if may_be_log(part, &content) {
            members.push(Member::in_memory(part_name.into(), content));
        } else if part.attachment_name().is_some() {
            left_out.push(part_name);
        }
    }
    let mut said = String::from(if members.is_empty() { "The mail was decoded." } else { "This log came in a mail." });
    let body = own_text(&message, raw);
    if members.is_empty() || LOG_LINE.is_match(&decode(&body)) {
        members.push(Member::text(name.into(), [raw.get(..root.offset_body as usize)?, &body].concat()));
    } else {
        left_out.insert(0, "the mail's own text");
    }
    if !left_out.is_empty() {
        said += &format!(" Passed over, as no log: {}.", left_out.join(", "));
    }
    notices.push(Notice::new(NoticeKind::Decoded, said));
    Some(members)
}

fn own_text(message: &Message, raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for part in message.text_bodies().filter(|part| part.is_text() && part.attachment_name().is_none()) {
        if !text.is_empty() && !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        let content = content(part, raw);
        text.extend(if part.is_text_html() { html::text_of(&content) } else { content });
    }
    text
}

/// What `part` holds. Text that is not in the character set which it declares is left as bytes, for a later guess.
fn content(part: &MessagePart, raw: &[u8]) -> Vec<u8> {
    let has_charset = part.content_type().and_then(|kind| kind.attribute("charset")).is_some();
    let is_decoded = part.text_contents().is_none_or(|text| has_charset && !text.contains('\u{fffd}'));
    let encoded =
        raw.get(part.offset_body as usize..part.offset_end as usize).filter(|_| part.is_text() && !is_decoded);
    let bytes = encoded.and_then(|encoded| match part.encoding {
        Encoding::None => Some(encoded.to_vec()),
        Encoding::Base64 => base64_decode(encoded),
        Encoding::QuotedPrintable => quoted_printable_decode(encoded),
    });
    bytes.unwrap_or_else(|| part.contents().into())
}

fn may_be_log(part: &MessagePart, content: &[u8]) -> bool {
    static PATCH: Pattern = Pattern::new(r"^(diff -|--- \S.*\r?\n\+\+\+ |Index: |From [0-9a-f]{40} )");
    let kind = part.content_type().map(|kind| (kind.ctype(), kind.subtype().unwrap_or("")));
    let is_other = match kind {
        Some(("image" | "audio" | "video", _)) => true,
        Some((_, "html")) => part.attachment_name().is_none(),
        Some((_, subtype)) => {
            matches!(subtype, "pdf" | "vcard" | "calendar" | "x-diff" | "x-patch") || subtype.ends_with("-signature")
        }
        None => false,
    };
    !is_other && !content.is_empty() && !PATCH.is_match(&decode(&content[..content.len().min(Member::HEAD_BYTES)]))
}
