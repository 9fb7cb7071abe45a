//! An XML document as a tree. No entity is expanded or fetched: only XML's own five and numbered characters are decoded.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::limits;
use crate::text::Pattern;

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    /// Whether its end tag was read.
    pub is_whole: bool,
}

/// An element around all of the document, and what is wrong with that, if it could be read only in part.
pub(super) fn parse(bytes: &[u8]) -> (Element, Option<String>) {
    static DECLARATION: Pattern = Pattern::new(r#"^<\?xml[^>]* encoding=["']([\w-]+)"#);
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    let declared = DECLARATION.captures(&head).and_then(|[label]| Encoding::for_label(label.as_bytes()));
    let text = declared.unwrap_or(UTF_8).output_encoding().decode(bytes).0;
    let (mut reader, mut open) = (Reader::from_str(&text), vec![Element::default()]);
    reader.config_mut().expand_empty_elements = true;
    let damage = loop {
        let (depth, last) = (open.len(), open.last_mut().expect("the outermost stays"));
        match reader.read_event() {
            Ok(Event::Start(_)) if depth > limits::DEPTH => break Some("nests too deeply".into()),
            Ok(Event::Start(tag)) => open.push(Element::of(&tag)),
            Ok(Event::End(_)) => {
                last.is_whole = true;
                close(&mut open);
            }
            Ok(Event::Text(text)) => last.text += &String::from_utf8_lossy(&text),
            Ok(Event::CData(text)) => last.text += &String::from_utf8_lossy(&text),
            Ok(Event::GeneralRef(entity)) => {
                last.text += &unescaped(&format!("&{};", String::from_utf8_lossy(&entity)))
            }
            Ok(Event::Eof) => break (depth > 1).then(|| "is cut off".to_string()),
            Ok(_) => {}
            Err(error) => break Some(format!("is malformed ({error})")),
        }
    };
    while open.len() > 1 {
        close(&mut open);
    }
    (open.remove(0), damage)
}

fn close(open: &mut Vec<Element>) {
    if let [.., parent, last] = &mut open[..] {
        parent.children.push(std::mem::take(last));
        open.pop();
    }
}

impl Element {
    fn of(tag: &BytesStart) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes =
            tag.attributes().flatten().map(|it| (text(it.key.as_ref()), unescaped(&text(&it.value)))).collect();
        Self { name: text(tag.local_name().as_ref()), attributes, ..Self::default() }
    }

    /// The attribute `key`, which is empty if there is none.
    pub fn get(&self, key: &str) -> &str {
        self.attributes.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value)
    }

    pub fn named<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| names.contains(&child.name.as_str()))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.named(names).next().is_some()
    }

    /// Its message, its text and those of all that it holds, each on lines of its own.
    pub fn said(&self) -> String {
        let message = Some(self.get("message")).filter(|message| !self.text.trim_start().starts_with(message));
        let is_mute = self.get("message").is_empty() && self.text.trim().is_empty() && self.children.is_empty();
        let message = if is_mute { Some(self.get("type")) } else { message };
        let own = message.into_iter().chain([self.text.trim_matches('\n')]).map(String::from);
        own.chain(self.children.iter().map(Self::said)).collect::<Vec<_>>().join("\n")
    }

    /// What those of its children with one of `names` say.
    pub fn said_in(&self, names: &[&str]) -> String {
        self.named(names).map(|child| child.said() + "\n").collect()
    }
}

/// Decodes XML's entities. One that XML does not define stays as it is written.
fn unescaped(text: &str) -> String {
    let one = |piece: &str| match piece.split_once(';').map(|(entity, rest)| (format!("&{entity};"), rest)) {
        Some((entity, rest)) => quick_xml::escape::unescape(&entity).map_or(entity.clone(), String::from) + rest,
        None => format!("&{piece}"),
    };
    let mut pieces = text.split('&');
    pieces.next().into_iter().map(String::from).chain(pieces.map(one)).collect()
}
