//! The text of a web page that was saved from a CI, or of a mail in HTML, with the lines that a browser would show.

use base64::prelude::*;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::member::Member;
use crate::model::{Notice, NoticeKind};
use crate::text::{Pattern, decode};

pub(super) fn is_page(head: &str) -> bool {
    static START: Pattern = Pattern::new(r"(?i)^(\xef\xbb\xbf)?\s*(<!--(?s:.*?)-->\s*)*<(!doctype html|html|pre)[\s>]");
    START.is_match(head)
}

/// Takes the log out of a page. Gives `None` if the HTML is only the start of some program's output.
pub(super) fn open(name: &str, html: &[u8], notices: &mut Vec<Notice>) -> Option<Vec<Member>> {
    let page = Page::read(html);
    if !page.saved.is_empty() {
        return Some(page.saved);
    }
    if page.has_text_after_end {
        return None;
    }
    // A console's page has menus around its log.
    let (text, what) = match page.preformatted.len() * 3 > page.text.len() {
        true => (page.preformatted, "preformatted text"),
        false => (page.text, "text"),
    };
    notices.push(Notice::new(NoticeKind::Decoded, format!("This is the {what} of a web page.")));
    Some(vec![Member::text(name.into(), text)])
}

/// All the text that `html` shows.
pub(super) fn text_of(html: &[u8]) -> Vec<u8> {
    Page::read(html).text
}

#[derive(Default)]
struct Page {
    text: Vec<u8>,
    preformatted: Vec<u8>,
    /// The files in a page that whyred saved.
    saved: Vec<Member>,
    has_text_after_end: bool,
}

impl Page {
    fn read(html: &[u8]) -> Self {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut page = Self::default();
        let (mut pre_depth, mut unshown, mut has_ended) = (0usize, None::<StartTag<()>>, false);
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            match token {
                Token::StartTag(tag) => match &tag.name[..] {
                    b"script" | b"style" | b"title" => unshown = Some(tag),
                    b"br" => page.add(b"\n", pre_depth > 0),
                    b"td" | b"th" if !page.is_at_line_start() => page.add(b"\t", pre_depth > 0),
                    name => {
                        page.break_line_at(name);
                        pre_depth += usize::from(name == b"pre");
                    }
                },
                Token::EndTag(tag) => {
                    unshown = None;
                    page.break_line_at(&tag.name);
                    pre_depth -= usize::from(&tag.name[..] == b"pre" && pre_depth > 0);
                    has_ended |= &tag.name[..] == b"html";
                }
                Token::String(text) => match &unshown {
                    Some(tag) => page.saved.extend(saved_file(tag, &text)),
                    None if pre_depth > 0 => page.add(&text, true),
                    None => {
                        page.has_text_after_end |= has_ended && !text.trim_ascii().is_empty();
                        page.add_flowing(&text);
                    }
                },
                _ => {}
            }
        }
        page
    }

    fn add(&mut self, text: &[u8], is_preformatted: bool) {
        let text = match str::from_utf8(text) {
            Ok(valid) => valid.replace('\u{a0}', " ").into_bytes(),
            Err(_) => text.to_vec(),
        };
        if is_preformatted {
            self.preformatted.extend(&text);
        }
        self.text.extend(text);
    }

    /// Outside `<pre>`, the white space that lays the HTML out is no part of the text.
    fn add_flowing(&mut self, text: &[u8]) {
        let text = if self.is_at_line_start() && text.starts_with(b"\n") { text.trim_ascii_start() } else { text };
        self.add(text, false);
    }

    fn break_line_at(&mut self, tag: &[u8]) {
        let is_block = matches!(tag, b"p" | b"div" | b"tr" | b"li" | b"pre" | b"blockquote" | [b'h', b'1'..=b'6']);
        for text in [&mut self.text, &mut self.preformatted] {
            if is_block && text.last().is_some_and(|&last| last != b'\n') {
                text.push(b'\n');
            }
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.last().is_none_or(|&last| last == b'\n')
    }
}

/// The log or the manifest that a `<script>` of a saved page holds.
fn saved_file(tag: &StartTag<()>, content: &[u8]) -> Option<Member> {
    let name = tag.attributes.get(&b"data-log"[..]).or(tag.attributes.get(&b"data-manifest"[..]))?;
    let name = percent_encoding::percent_decode(name).collect::<Vec<u8>>();
    Some(Member::text(decode(&name).into(), BASE64_STANDARD.decode(content.trim_ascii()).ok()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn html_gives_its_lines_and_decodes_entities_once() {
        let html = "<head><style>p {}</style></head><p>a &lt;b&gt; &#39;c&#x27; &copy; &amp;lt;<br>\n<b>d</b></p>\
                    <pre>e\n  <span>f</span></pre>";
        assert_eq!(str::from_utf8(&super::text_of(html.as_bytes())), Ok("a <b> 'c' © &lt;\nd\ne\n  f\n"));
    }
}
