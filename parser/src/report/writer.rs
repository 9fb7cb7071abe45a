//! Writes a JSON object with one key a line, and one item a line in its lists. A million steps never stand in memory
//! together, as values or as text.

use std::io::{self, Write};

use serde::Serialize;

pub(super) struct Object<'a> {
    out: &'a mut dyn Write,
}

impl<'a> Object<'a> {
    /// Every report starts with its schema.
    pub fn new(out: &'a mut dyn Write) -> io::Result<Self> {
        out.write_all(b"{\n  \"schema\": 1")?;
        Ok(Self { out })
    }

    pub fn value(&mut self, key: &str, value: impl Serialize) -> io::Result<()> {
        write!(self.out, ",\n  \"{key}\": {}", serde_json::to_value(value)?)
    }

    pub fn list(&mut self, key: &str, items: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
        write!(self.out, ",\n  \"{key}\": [")?;
        let (mut comma, mut line) = ("", Vec::new());
        for item in items {
            write!(self.out, "{}\n    ", std::mem::replace(&mut comma, ","))?;
            line.clear();
            serde_json::to_writer(&mut line, &item)?;
            self.out.write_all(&line)?;
        }
        self.out.write_all(if comma.is_empty() { b"]" } else { b"\n  ]" })
    }

    pub fn end(self) -> io::Result<()> {
        self.out.write_all(b"\n}\n")
    }
}

/// Collects the output of `write` in a string.
pub(super) fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("memory takes any JSON");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}
