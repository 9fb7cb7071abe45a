//! The body of an Ansible result, in JSON or YAML: picks out the message and the command's output.

use crate::formats::prelude::*;

/// Where a row stands within a result.
#[derive(Default)]
pub(super) struct Body {
    state: State,
    failed: bool,
    /// Which of the result's values is being read.
    value: Value,
    /// The indentation of YAML's keys, and of the current value's rows.
    key_indent: Option<usize>,
    value_indent: Option<usize>,
    /// The message of the last `[ERROR]:` line, which Ansible prints since version 2.19.
    pub error: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    /// The row is in the `[ERROR]:` block before a result, which quotes the playbook.
    Error,
    Json,
    Yaml,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Value {
    #[default]
    Other,
    Output,
    Message,
}

impl Body {
    /// Reads the row that starts a result.
    pub fn begin(&mut self, failed: bool, row: &mut RowBody) {
        let text = row.text.trim_end();
        let state = match text.rsplit_once("=>").map(|(_, rest)| rest.trim()) {
            Some("{") => State::Json,
            Some("" | "changed=false" | "changed=true") => State::Yaml,
            _ => State::Outside,
        };
        *self = Self { state, failed, value: opened_string(text), ..Self::default() };
        row.role = if failed { Role::Report } else { Role::Mark };
        if self.value != Value::Other {
            // The strings that matter follow as rows; the JSON before them holds the command.
            row.text = text.split_once(" => {").map_or(text, |(head, _)| head);
        }
    }

    pub fn read(&mut self, row: &mut RowBody) {
        let text = row.text;
        match (row.kind, self.state) {
            (RowKind::Wrapper, _) => self.value = opened_string(text),
            (RowKind::Inner, _) => self.classify(row),
            (_, State::Json) => {
                self.value = opened_string(text);
                self.state = if text.trim_end() == "}" { State::Outside } else { State::Json };
                row.role = Role::Mark;
            }
            _ if text.starts_with("[ERROR]: ") => {
                (self.state, self.error) = (State::Error, text["[ERROR]: ".len()..].into());
                row.role = Role::Report;
            }
            (_, State::Error) => row.role = Role::Report,
            (_, State::Yaml) => self.yaml(row),
            _ if ["task path: ", "included: ", "ASYNC ", "<"].iter().any(|note| text.starts_with(note)) => {
                row.role = Role::Mark
            }
            _ => {}
        }
    }

    fn yaml(&mut self, row: &mut RowBody) {
        static KEY: Pattern = Pattern::new(r"^ *([a-z_]+):(?: (.*))?$");
        let text = row.text;
        let indent = text.len() - text.trim_start_matches(' ').len();
        let key_indent = if text.trim().is_empty() { return } else { *self.key_indent.get_or_insert(indent) };
        // Where line breaks were lost, so was the indentation, and only the usual keys can be told from output.
        let usual =
            |key: &str| matches!(key.trim_end_matches("_lines"), "msg" | "rc" | "cmd" | "delta" | "stdout" | "stderr");
        match KEY.captures(text).filter(|[key, _]| indent == key_indent && (indent > 0 || usual(key))) {
            Some([key, value]) => {
                (self.value, self.value_indent) = (Value::of(key), None);
                row.text = value
                    .strip_prefix(['\'', '"'])
                    .map_or(value, |quoted| quoted.strip_suffix(&value[..1]).unwrap_or(quoted));
                self.classify(row);
                if value.starts_with('|') {
                    row.role = Role::Mark;
                }
            }
            None if indent < key_indent => self.state = State::Outside,
            None => {
                row.text = &text[indent.min(*self.value_indent.get_or_insert(indent))..];
                self.classify(row);
            }
        }
    }

    fn classify(&self, row: &mut RowBody) {
        match self.value {
            Value::Output => {}
            Value::Message if self.failed && !row.text.contains("non-zero return code") => row.flagged = true,
            _ => row.role = Role::Mark,
        }
    }
}

impl Value {
    fn of(key: &str) -> Self {
        match key {
            "msg" => Self::Message,
            "stdout" | "stderr" | "module_stdout" | "module_stderr" | "exception" => Self::Output,
            _ => Self::Other,
        }
    }
}

/// Tells which value `json` leads up to, if it ends with a key and the opening quote of a string.
fn opened_string(json: &str) -> Value {
    json.strip_suffix("\": \"").and_then(|head| head.rsplit('"').next()).map_or(Value::Other, Value::of)
}
