//! Values that stand beside a secret's name, in any syntax of keys and values.

use std::ops::Range;

use super::names::{self, Secrecy};
use super::syntax::{self, REACH, Value, is_among, line_after, line_before, skip_spaces};
use super::{judge, nested};
use crate::text::Pattern;

/// A longer run of letters is data, and no name.
const LONGEST_NAME: usize = 100;
/// After one of these words, a name and its value need no sign between them.
const SETTERS: &str = "set setx setenv env export arg config";
/// These words may stand before a key without making a sentence of it.
const LEADS: &str = "info debug trace warn warning error notice verbose verb silly env export set stdout stderr";
/// Text that has one of these words is a message about a secret, and not the secret itself.
const MESSAGE_WORDS: &str = "not no failed error invalid is was are required missing must cannot denied expired \
    the for to unbound found expected sorry line command";

/// After `NAME=value`, one of these words begins the command that gets the variable.
const PROGRAMS: &str = "make npm npx pnpm yarn node python python3 pytest tox psql createdb mysql docker bundle rake \
    rails cargo go mvn gradle java php composer dotnet bash sh sudo env exec twine";

const CDATA: &str = "<![CDATA[";

/// A name that was found, and what it says of its value.
struct Name<'a> {
    text: &'a str,
    range: Range<usize>,
    secrecy: Secrecy,
}

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static CUE: Pattern = Pattern::new(names::CUES);
    let mut at = 0;
    while let Some(cue) = CUE.regex().find_at(text.as_bytes(), at) {
        let range = name_around(text, cue.range());
        at = range.end.max(cue.end());
        if range.len() > LONGEST_NAME {
            continue;
        }
        nested::kubernetes_secret(text, &range, found);
        let name = Name { text, secrecy: names::secrecy(&text[range.clone()]), range };
        if name.secrecy != Secrecy::Open {
            at = at.max(name.find_value(found));
        }
    }
}

fn name_around(text: &str, cue: Range<usize>) -> Range<usize> {
    let is_name = |c: &char| c.is_ascii_alphanumeric() || "_-.ñöó".contains(*c);
    let before = text[..cue.start].chars().rev().take(LONGEST_NAME + 1).take_while(is_name);
    let start = cue.start - before.map(char::len_utf8).sum::<usize>();
    let end = cue.end + text[cue.end..].chars().take_while(is_name).map(char::len_utf8).sum::<usize>();
    // The letter of an escaped line break or tab is no part of the name after it.
    let is_escape = text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']) && start < cue.start;
    match line_before(text, start).strip_suffix(' ').and_then(|it| names::qualifier_length(it, &text[start..end])) {
        Some(length) => start - length - 1..end,
        None => start + usize::from(is_escape)..end,
    }
}

impl Name<'_> {
    /// Adds the name's value to `found` if it is a secret. Gives the offset up to which nothing more can be found.
    fn find_value(&self, found: &mut Vec<Range<usize>>) -> usize {
        static SIGN: Pattern = Pattern::new(r#"^(?:\\*["'`]| \d\d?)?\]?[ \t]*(?:(:=|\?=|=>|->|=|:|：)|(>))"#);
        let (text, end) = (self.text, self.range.end);
        let after = line_after(text, end);
        let sign = SIGN.regex().captures(after.as_bytes()).filter(|_| !after.starts_with("::"));
        let value = match sign.map(|groups| (end + groups.get_match().end(), groups.get(1).map(|it| it.as_bytes()))) {
            Some((start, Some(_))) if text[start..].starts_with('=') => None,
            Some((start, Some(b":"))) => self.after_colon(start, found),
            Some((start, Some(_))) => self.after_equals(start, found),
            Some((start, None)) => self.in_element(start),
            None => self.in_pair_of_fields().or_else(|| self.after_space()),
        };
        self.find_change(found);
        self.find_column(found);
        let Some((value, secrecy)) = value else { return end };
        let shown = &text[value.range.clone()];
        if names::is_secret_value(secrecy, shown) && (value.is_quoted || self.is_exported() || !judge::is_code(shown)) {
            found.push(value.range.clone());
            found.extend(self.rest_of_argument(&value).filter(|_| secrecy > Secrecy::Maybe));
            if secrecy > Secrecy::Maybe {
                return value.range.end;
            }
        }
        // Another pair may stand within the value, so the search goes on there. Most of a long value is skipped, or a
        // long run of pairs would be read again for each.
        if shown.len() > REACH && !value.is_quoted { value.range.end - REACH } else { end }
    }

    /// Adds both values of `name = "old" -> "new"` or `name (old → new)`, as plans and audits print them.
    fn find_change(&self, found: &mut Vec<Range<usize>>) {
        static OPENING: Pattern = Pattern::new(r#"^\\*["']? *(?:[=:] *| \(| changed from )"#);
        static ARROW: Pattern = Pattern::new(r#"^\\*["']? (?:->|=>|→) +"#);
        let text = self.text;
        let skip =
            |pattern: &Pattern, at: usize| Some(at + pattern.regex().find(line_after(text, at).as_bytes())?.end());
        if !["->", "=>", "→"].iter().any(|arrow| line_after(text, self.range.end).contains(arrow)) {
            return;
        }
        let Some(old) = skip(&OPENING, self.range.end).map(|start| syntax::value_at(text, start).range) else { return };
        // Terraform puts its own remarks in brackets.
        let Some(start) = skip(&ARROW, old.end).filter(|&start| !text[start..].starts_with('(')) else { return };
        let values = [old, syntax::value_at(text, start).range];
        found.extend(values.into_iter().filter(|value| names::is_secret_value(self.secrecy, &text[value.clone()])));
    }

    /// Adds the cells below the name, if it stands in the header of a table of comma-separated values.
    fn find_column(&self, found: &mut Vec<Range<usize>>) {
        let (before, after) =
            (self.before().rsplit(' ').next().unwrap_or_default(), line_after(self.text, self.range.end));
        let is_header = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphabetic() || b",_".contains(&byte));
        let (column, later) = (before.matches(',').count(), after.matches(',').count());
        if column + later == 0 || !is_header(before) || !is_header(after) || self.secrecy < Secrecy::Secret {
            return;
        }
        for (start, line) in syntax::lines_below(self.text, self.range.end) {
            let Some(row) = line.rsplit(' ').next().filter(|row| row.matches(',').count() == column + later) else {
                break;
            };
            let cell_start =
                start + line.len() - row.len() + row.split(',').take(column).map(|it| it.len() + 1).sum::<usize>();
            let cell = row.split(',').nth(column).unwrap_or_default();
            if cell == self.name() {
                break;
            }
            found.extend(names::is_secret_value(self.secrecy, cell).then_some(cell_start..cell_start + cell.len()));
        }
    }

    /// The bare `value` with all that belongs to it, if that is more. `set -x` quotes a name together with its value, as
    /// in `'NAME=two words'`, and a password may hold brackets.
    fn rest_of_argument(&self, value: &Value) -> Option<Range<usize>> {
        static NEXT_PAIR: Pattern = Pattern::new(r"[\s&;,]+[\w -]+=");
        let (text, Range { start, end }) = (self.text, value.range.clone());
        let argument_end = if self.before().ends_with('\'') {
            syntax::quoted_at(text, self.range.start - 1)?.end
        } else {
            text[start..end].contains('(').then(|| line_after(text, end).find(')').map(|at| end + at + 1))??
        };
        let is_more = !value.is_quoted && argument_end > end && !NEXT_PAIR.is_match(&text[end..argument_end]);
        is_more.then_some(start..argument_end)
    }

    /// Finds the value in `NAME=value`, `name = "value"` or `:name => value`.
    fn after_equals(&self, sign_end: usize, found: &mut Vec<Range<usize>>) -> Option<(Value, Secrecy)> {
        let text = self.text;
        let start = skip_spaces(text, sign_end);
        // In `NAME= command`, the variable is empty.
        if start > sign_end
            && sign_end == self.range.end + 1
            && !line_after(text, start).split(' ').all(judge::looks_generated)
        {
            return None;
        }
        if self.is_header() {
            return Some(self.header_value(start));
        }
        // ODBC puts a value in braces.
        if let Some((inner, _)) = line_after(text, start).strip_prefix('{').and_then(|rest| rest.split_once('}'))
            && !inner.contains(['"', '\'', '{'])
        {
            return Some((Value { range: start + 1..start + 1 + inner.len(), is_quoted: true }, self.secrecy));
        }
        if nested::collection(text, start, self.secrecy, found) {
            return None;
        }
        let mut value = syntax::value_at(text, start);
        if !value.is_quoted && self.is_at_key_position() && self.runs_on(&value) {
            value.range.end = syntax::line_end(text, start);
        }
        Some((value, self.secrecy))
    }

    /// Finds the value in `"name": value`, `name: value` or `Name:value`.
    fn after_colon(&self, sign_end: usize, found: &mut Vec<Range<usize>>) -> Option<(Value, Secrecy)> {
        let text = self.text;
        let start = skip_spaces(text, sign_end);
        let is_bare = sign_end == self.range.end + 1;
        // This is a test's outcome, a path before a line number, or a URL.
        if is_bare && (self.before().ends_with('/') || text[start..].starts_with("//")) {
            return None;
        }
        if is_bare && self.name() == "PASS" {
            // A test's name has words or a file's ending, and a generated password has neither.
            let value = syntax::value_at(text, start);
            let is_one_run = text[value.range.clone()].bytes().all(|byte| byte.is_ascii_alphanumeric());
            let is_test = text[value.range.clone()].to_ascii_lowercase().contains("test");
            return (is_one_run && !is_test && self.is_last(&value)).then_some((value, Secrecy::Maybe));
        }
        if self.is_header() {
            return Some(self.header_value(start));
        }
        if nested::collection(text, start, self.secrecy, found)
            || nested::block(text, &self.range, start, self.secrecy, found)
        {
            return None;
        }
        let mut value = syntax::value_at(text, start);
        let is_simple = self.name().bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ');
        if is_bare
            && is_simple
            && !self.is_at_key_position()
            && !(self.secrecy == Secrecy::Password && self.is_last(&value))
        {
            // The name is a word in a sentence, as in "Unexpected token: punc".
            return Some((value, Secrecy::Maybe));
        }
        let line = line_after(text, start).trim_end();
        let is_in_structure = self.before().contains(['{', '(', '"', '\'', ',']);
        if is_bare && !value.is_quoted && start > sign_end && !is_in_structure && line.len() > value.range.len() + 1 {
            // A plain value of YAML runs to the end of its line, but so does a message.
            if line.split(' ').any(|word| is_among(MESSAGE_WORDS, word.trim_matches([',', '.', ':'])))
                || judge::is_code(line)
            {
                return Some((value, Secrecy::Maybe));
            }
            if !judge::looks_generated(&text[value.range.clone()]) && !judge::is_placeholder(&text[value.range.clone()])
            {
                value.range.end = start + text[start..syntax::line_end(text, start)].trim_end().len();
            }
        }
        Some((value, self.secrecy))
    }

    /// Finds the value in `<name>value</name>`.
    fn in_element(&self, start: usize) -> Option<(Value, Secrecy)> {
        let before = self.before().trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ':');
        let rest = before.ends_with('<').then(|| &self.text[start..])?;
        if let Some((data, _)) = rest.strip_prefix(CDATA).and_then(|rest| line_after(rest, 0).split_once("]]>")) {
            let start = start + CDATA.len();
            return Some((Value { range: start..start + data.len(), is_quoted: true }, self.secrecy));
        }
        let end = start + rest.find(['<', '\n']).filter(|&end| rest[end..].starts_with("</"))?;
        Some((Value { range: start..end, is_quoted: true }, self.secrecy))
    }

    /// Finds the value in `{"name": "NAME", "value": "value"}`. The fields may come in either order, or be YAML or XML
    /// attributes.
    fn in_pair_of_fields(&self) -> Option<(Value, Secrecy)> {
        static NAME_FIELD: Pattern = Pattern::new(r#"(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?$"#);
        static VALUE_FIELD: Pattern = Pattern::new(r#"(?i)value\\*["']?\s*[:=>][ \t]*|<string>"#);
        static OTHER_PAIR: Pattern = Pattern::new(r#"(?i)[{}]|\b(?:name|key)\\*["']?\s*[:=]|\n.*\n.*\n"#);
        let text = self.text;
        let name_field = NAME_FIELD.regex().find(self.before().as_bytes())?;
        let after = &text.as_bytes()[self.range.end..text.len().min(self.range.end + REACH)];
        let is_own = |between: &[u8]| !OTHER_PAIR.regex().is_match(between);
        let following = VALUE_FIELD.regex().find(after).filter(|field| is_own(&after[..field.start()]));
        let start = following.map(|field| self.range.end + field.end()).or_else(|| {
            let before = &self.before().as_bytes()[..name_field.start()];
            let field = VALUE_FIELD.regex().find_iter(before).last().filter(|field| is_own(&before[field.end()..]))?;
            Some(self.range.start - self.before().len() + field.end())
        })?;
        Some((syntax::value_at(text, start), self.secrecy))
    }

    /// Finds the value in `--name value`, `NAME    value`, `| name | value |`, `PASSWORD 'value'` or
    /// `setPassword("value")`.
    fn after_space(&self) -> Option<(Value, Secrecy)> {
        let (text, end) = (self.text, self.range.end);
        // The name is the last part of a path, as in Go's `ok  example.com/token  0.1s`.
        if self.before().strip_suffix('/').is_some_and(|path| path.ends_with(char::is_alphanumeric)) {
            return None;
        }
        let is_call = text[end..].starts_with('(');
        let mut start = if is_call { end + 1 } else { syntax::next_argument(text, end)? };
        let is_cell =
            text[start..].starts_with(['|', '│']) || text[end..start].len() > 1 && text[end..start].trim().is_empty();
        let is_cell = is_cell || text[end..start] == *"\t";
        let link =
            ["| ", "│ ", "is set to ", "set to ", "is "].into_iter().find(|word| text[start..].starts_with(word));
        if let Some(word) = link {
            start = skip_spaces(text, start + word.len());
        }
        let value = syntax::value_at(text, start);
        let shown = &text[value.range.clone()];
        if shown.starts_with('-') && !judge::looks_generated(shown)
            || is_call && !value.is_quoted
            || self.name() == "PASS"
        {
            return None;
        }
        let is_shouted = !self.name().contains(|c: char| c.is_ascii_lowercase());
        let word_before = self.before().split_whitespace().next_back().unwrap_or_default();
        let is_given = if link.is_some_and(|word| word.ends_with("set to ")) {
            self.is_last(&value)
        } else if self.name().starts_with('-') {
            // A usage text has a placeholder in capitals there, or a sentence.
            !is_among(MESSAGE_WORDS, shown)
                && !is_cell
                && !shown.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        } else if is_cell {
            self.is_at_key_position() && self.is_last(&value) && (is_shouted || judge::is_distinct(shown))
        } else {
            let is_sql = self.secrecy == Secrecy::Password && value.is_quoted && (is_shouted || word_before == "with");
            is_sql || is_among(SETTERS, word_before) && self.is_last(&value) && !judge::is_ordinary(self.name())
        };
        let is_marked_off = value.is_quoted || link == Some("is ") && self.is_last(&value);
        let is_likely =
            self.secrecy == Secrecy::Password && is_marked_off && judge::is_distinct(shown) && !shown.contains(' ');
        // Without a `=` or `:` after it, a doubtful name is too little to go on.
        (self.secrecy > Secrecy::Maybe)
            .then_some((value, if is_given || is_likely { self.secrecy } else { Secrecy::Maybe }))
    }

    /// Whether the words after the bare `value` are part of it, as where `env` prints a password with spaces.
    fn runs_on(&self, value: &Value) -> bool {
        let mut words = line_after(self.text, value.range.end).split_whitespace();
        let is_traced = self.before().ends_with("+ ") || self.before().ends_with("$ ");
        let is_text = words.clone().all(|word| word.chars().all(|c| c.is_alphanumeric() || "!?#%*@".contains(c)));
        let is_before_command = is_traced || words.next().is_none_or(|word| is_among(PROGRAMS, word));
        let may_be_phrase =
            self.secrecy == Secrecy::Password && !judge::looks_generated(&self.text[value.range.clone()]);
        let is_unset = judge::is_placeholder(&self.text[value.range.clone()]);
        let name = self.name().to_ascii_lowercase();
        name.contains("phrase")
            || name.contains("mnemonic")
            || may_be_phrase && is_text && !is_before_command && !is_unset
    }

    /// Whether a shell is given the variable, so that its value cannot be source code.
    fn is_exported(&self) -> bool {
        self.before().ends_with("export ") && self.text[self.range.end..].starts_with('=')
    }

    fn is_header(&self) -> bool {
        let name = self.name().to_ascii_lowercase();
        name.ends_with("authorization") || name.ends_with("cookie")
    }

    /// All of a header's value, less the word that names its scheme.
    fn header_value(&self, start: usize) -> (Value, Secrecy) {
        static BARE: Pattern = Pattern::new(r#"^(?:="[^"\n]*"|[^"'\\\n])*"#);
        static SCHEME: Pattern = Pattern::new(r"^(?i:basic|bearer|token|digest|negotiate|ntlm|apikey) +");
        let text = self.text;
        let bare = || start..start + BARE.regex().find(&text.as_bytes()[start..]).map_or(0, |found| found.end());
        let mut range = syntax::quoted_at(text, start).unwrap_or_else(bare);
        let scheme = SCHEME.regex().find(&text.as_bytes()[range.clone()]);
        if let Some(scheme) = scheme {
            range.start += scheme.end();
            if !text[range.clone()].contains("=\"") {
                range.end = range.end.min(syntax::word_end(text, range.start));
            }
        }
        let is_sentence = scheme.is_none() && text[range.clone()].split(' ').any(|word| is_among(MESSAGE_WORDS, word));
        (Value { range, is_quoted: false }, if is_sentence { Secrecy::Open } else { self.secrecy })
    }

    fn name(&self) -> &str {
        &self.text[self.range.clone()]
    }

    fn before(&self) -> &str {
        line_before(self.text, self.range.start)
    }

    /// Whether only a prefix or punctuation stands before the name, and no word of a sentence.
    fn is_at_key_position(&self) -> bool {
        let Some(word) = self.before().strip_suffix(' ').and_then(|before| before.rsplit([' ', '\t']).next()) else {
            return true;
        };
        word.is_empty() || !word.chars().all(char::is_alphabetic) || is_among(LEADS, word)
    }

    /// Whether `value` is the last thing in its line or its cell.
    fn is_last(&self, value: &Value) -> bool {
        let rest = line_after(self.text, value.range.end).trim_start_matches(['"', '\'', ' ', '\t']);
        rest.is_empty() || rest.starts_with(['|', '│'])
    }
}
