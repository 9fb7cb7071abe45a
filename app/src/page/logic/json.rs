//! JSON as foldable lines. Keys keep their order and numbers their digits, since nothing is parsed into values.

use serde::de::IgnoredAny;

/// One line of JSON. A line that opens a bracket also holds the lines inside the bracket and the line that closes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub text: String,
    pub children: Vec<Node>,
    pub closing: String,
}

const DEEPEST: usize = 40;

/// Gives nothing unless `text` is one JSON object or list.
pub fn outline(text: &str) -> Option<Node> {
    serde_json::from_str::<IgnoredAny>(text).ok().filter(|_| text.trim_start().starts_with(['{', '[']))?;
    let (mut open, mut line) = (vec![Node::default()], String::new());
    let (mut in_string, mut escaped) = (false, false);
    let leaf = |line: &mut String| {
        Some(Node { text: std::mem::take(line), ..Node::default() }).filter(|node| !node.text.is_empty())
    };
    for c in text.chars() {
        match c {
            _ if in_string => {
                line.push(c);
                (in_string, escaped) = (escaped || c != '"', !escaped && c == '\\');
            }
            '{' | '[' if open.len() > DEEPEST => return None,
            '{' | '[' => open.push(Node { text: format!("{}{c}", std::mem::take(&mut line)), ..Node::default() }),
            '}' | ']' => {
                let mut node = open.pop()?;
                node.children.extend(leaf(&mut line));
                node.closing.push(c);
                open.last_mut()?.children.push(node);
            }
            ',' if line.is_empty() => open.last_mut()?.children.last_mut()?.closing.push(c),
            ',' => open.last_mut()?.children.extend(leaf(&mut (std::mem::take(&mut line) + ","))),
            ':' => line.push_str(": "),
            _ if c.is_whitespace() => {}
            _ => {
                line.push(c);
                in_string = c == '"';
            }
        }
    }
    open.pop()?.children.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(node: &Node) -> String {
        format!("{}|{}{}", node.text, node.children.iter().map(flat).collect::<String>(), node.closing)
    }

    #[test]
    fn order_digits_and_strings_stay() {
        let node = outline(r#"{"z": [1.50, {}], "a" : "x,\"]", "n": 89272066325446418560}"#).unwrap();
        assert_eq!(flat(&node), r#"{|"z": [|1.50,|{|}],"a": "x,\"]",|"n": 89272066325446418560|}"#);
        assert_eq!([outline("[1,"), outline("12")], [None, None]);
    }
}
