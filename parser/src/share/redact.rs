//! Takes secrets out of text before it is shared. Commit hashes and checksums stay.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::order::Order;
use crate::text::{Pattern, plain};

/// What stands in for a secret.
pub const REDACTED: &str = "[redacted]";

/// What to take out beyond secrets, which always go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    pub emails: bool,
    pub addresses: bool,
    pub homes: bool,
    /// Any further text, as it is.
    pub texts: Vec<String>,
}

/// What earlier rows or arguments say about the next one.
#[derive(Default)]
pub(super) struct Before {
    key_rows_left: u8,
    flag: Option<String>,
    /// The command's `-p` takes a password.
    logs_in: bool,
}

impl Before {
    /// Some rows or arguments are not in sight.
    pub fn skip(&mut self) {
        (self.flag, self.logs_in) = (None, true);
    }

    /// A row of a key has come without the row that begins it. The next may be its short last one.
    pub fn enter_key(&mut self) {
        self.key_rows_left = self.key_rows_left.max(1);
        self.flag = None;
    }

    fn note(&mut self, word: &str) {
        self.flag = word.starts_with('-').then(|| word.into());
        self.logs_in |= word == "login" || word.ends_with("sshpass");
    }
}

/// How the name of a secret ends.
macro_rules! secret_name {
    () => {
        r"(?:(?i:passw(?:or)?d|passphrase|storepass|keypass|[_.-](?:pass|pwd|pat|auth|dsn|login)|secret|token|authorization|cookie|(?:api|access|secret|private|signing|license|encryption|account|master|deploy|ssh|gpg)[_.-]?key|credentials?|connection[_-]?string)|\bPASS|\bPwd|[A-Z]_KEY)(?:_(?:BASE|B64|BASE64|VALUE|JSON|ID|PROD|DEV|LIVE|TEST|STAGING|CI|\d+)|[_-](?:base|b64|base64|value|json))?"
    };
}

/// A value in escaped, double or single quotes, or else `$bare`. The quotes stay, so that JSON stays JSON.
macro_rules! value {
    ($bare:expr) => {
        concat!(r#"(?:\\"([^"\\\n]+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|("#, $bare, "))")
    };
}

/// A private key has no more rows than this.
const LONGEST_KEY: u8 = 120;

/// The first group that took part is the secret; without one, the whole match.
static SECRETS: [Pattern; 13] = [
    Pattern::new(concat!(
        r"gh[pousr]_[A-Za-z0-9]{8,}|github_pat_\w{8,}|\bgl(?:pat|ptt|rt|dt|cbt|ft|oas|agent|imt)-[\w.-]{8,}|\b(?:AKIA|ASIA)[A-Z0-9]{12,}",
        r"|AIza[\w-]{20,}|ya29\.[\w.-]{10,}|GOCSPX-[\w-]{10,}|\bx(?:ox[abeprs]|app)-[\w-]{8,}|\bnpm_[A-Za-z0-9]{20,}|pypi-Ag[\w-]{10,}",
        r"|eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?|\b[sr]k_live_\w{8,}|\bsk-(?:ant-|proj-)?[\w-]{32,}|\bhf_[A-Za-z]{30,}|dckr_pat_[\w-]{10,}|\bhvs\.[\w-]{20,}",
    )),
    Pattern::new(r"hooks\.slack\.com/\w+/([\w/]+)|discord(?:app)?\.com/api/webhooks/([\w/-]+)"),
    Pattern::new(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.+?))(?:-----END|$)"),
    // With an ellipsis, the text was cut before the `@`.
    Pattern::new(r#"://[^\s/:@]*:([^\s/"']+|\d*[^\s"'\d/][^\s"']*)@|://[^\s/:@]*:([^\s/"']+)…|://([\w-]{20,})(?:@|…)"#),
    Pattern::new(
        r#"(?i)(?:authorization|cookie)\\?["']?\s*[:=]\s*(?:\\?["']([^"'\\\n]{4,})|((?:[^"'\\\n]|="[^"\n]*"){4,}))|\bbearer +([\w.~+/=-]{12,})"#,
    ),
    Pattern::new(
        r#"(?i)[?&](?:amp;)?(?:sig|signature|x-(?:amz|goog)-(?:signature|credential|security-token)|key|code|jwt|policy)=([^&\s"'\\]+)"#,
    ),
    Pattern::new(concat!(secret_name!(), r"\s*=>?\s*", value!(r#"[^\s"'\\=][^\s"'\\]*"#))),
    // A quoted key. What is no string there is a number or a structure.
    Pattern::new(concat!(
        "(?:",
        secret_name!(),
        r#"|"auth)\\?["']\]?\s*(?::|=>?)\s*"#,
        value!(r#"[A-Za-z][^\s"'\\,}]*"#)
    )),
    // A bare key, at a line's start or in a longer name. Elsewhere only a value with a digit: "unexpected token: x".
    Pattern::new(concat!(r"(?m)(?:^[\s-]*|[\w-])", secret_name!(), r":[ \t]+", value!(r#"[^\s"'\\][^\n"\\]*"#))),
    Pattern::new(concat!(
        secret_name!(),
        r#"(?::[ \t]*|[ \t]+)([^\s"'\\]*(?:\d[^\s"'\\:]{6,}|[^\s"'\\:/.]{6,}\d)[^\s"'\\]*)"#
    )),
    Pattern::new(concat!("<[\\w.-]*?", secret_name!(), r">([^<\n]+)<|\blogin \S+ password (\S+)")),
    // A flag and its value, on a command line or in a list.
    Pattern::new(concat!(
        r#"(?:^|[\s"'\[])--?[\w-]*?"#,
        secret_name!(),
        r#"(?: +|\\?["'],\s*u?)"#,
        value!(r#"[^\s"'\\-][^\s"'\\]*"#)
    )),
    Pattern::new(
        r#"\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"'\\]*[A-Za-z][^\s"'\\]*)|(?:\blogin\b[^\n]*?|sshpass["',\s]*|"login",(?:\s*"[^"\n]*",)*?\s*|\bmysql\w*[^\n]*?)[ "']-p(?: |["'],\s*)?["']?([^\s"'\\]+)"#,
    ),
];
static EMAIL: Pattern = Pattern::new(r"\b[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b");
static ADDRESS: Pattern = Pattern::new(
    r"\b(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)\b|\b(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}\b|\b[0-9a-f]{4}(?::[0-9a-f]{1,4})*::(?:[0-9a-f]{1,4}:)*[0-9a-f]{1,4}\b",
);
static HOME: Pattern = Pattern::new(r"(?:/home/|/Users/|\\Users\\+)([\w.@-]+)");

impl Redaction {
    /// `text` without colour codes, which could split a secret, and without its secrets.
    pub fn apply(&self, text: &str) -> String {
        static COLOUR_IN_JSON: Pattern = Pattern::new(r"\\+u001[bB]\[[\d;]*m");
        let text = COLOUR_IN_JSON.regex().replace_all(text.as_bytes(), b"");
        let text = String::from_utf8_lossy(&text);
        let text = if text.contains(['\x1b', '\r']) {
            text.split('\n').map(|line| plain(line.as_bytes())).collect::<Vec<_>>().join("\n")
        } else {
            text.into()
        };
        let mut found = self.find(&text);
        found.order_by_key(|range| range.start);
        let (mut out, mut at) = (String::with_capacity(text.len()), 0);
        for range in found {
            if range.start >= at {
                out.extend([&text[at..range.start], REDACTED]);
            }
            at = at.max(range.end);
        }
        out + &text[at..]
    }

    /// One of several rows: a private key spans several, and so does a command that is written as a JSON list.
    pub(super) fn apply_to_row(&self, text: &str, before: &mut Before) -> String {
        let (begins, ends) = (text.contains("-----BEGIN") && text.contains("PRIVATE KEY"), text.contains("-----END"));
        let within = before.key_rows_left > 0 && !ends && !text.trim().is_empty();
        before.key_rows_left = if ends {
            0
        } else if begins {
            LONGEST_KEY
        } else {
            before.key_rows_left.saturating_sub(1)
        };
        let row = if within { REDACTED.into() } else { self.apply(text) };
        let element = text.trim().trim_end_matches(',').strip_suffix('"').and_then(|rest| rest.split_once('"'));
        match element.filter(|(lead, word)| !word.is_empty() && (lead.is_empty() || lead.ends_with(' '))) {
            Some((_, word)) if before.flag.is_some() => row.replace(word, &self.apply_to_argument(word, before)),
            Some((_, word)) => {
                before.note(word);
                row
            }
            None => {
                (before.flag, before.logs_in) = (None, false);
                row
            }
        }
    }

    /// A piece of a long line: a secret may have begun in `before`, the piece before it.
    pub(super) fn apply_to_piece(&self, before: &str, text: &str) -> String {
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(300))..];
        let found = self.find(&[before, text].concat());
        let spilled = found
            .iter()
            .filter(|range| range.start <= before.len() + 1 && range.end > before.len())
            .map(|range| range.end - before.len())
            .max();
        spilled.map_or(text.into(), |end| format!("{REDACTED}{}", &text[end..]))
    }

    /// The value of the variable, flag or key `name`.
    pub(super) fn apply_to_value(&self, name: &str, value: &str) -> String {
        static NAME: Pattern = Pattern::new(concat!("^[\\w.-]*?", secret_name!(), "$"));
        if NAME.is_match(name) && !is_harmless(value) { REDACTED.into() } else { self.apply(value) }
    }

    pub(super) fn apply_to_command(&self, words: &[String]) -> Vec<String> {
        let mut before = Before::default();
        words.iter().map(|word| self.apply_to_argument(word, &mut before)).collect()
    }

    /// One of a command's arguments: a flag and its value are two of them.
    pub(super) fn apply_to_argument(&self, word: &str, before: &mut Before) -> String {
        let redacted = match before.flag.as_deref().filter(|_| !word.starts_with('-')) {
            Some("-p") if before.logs_in => REDACTED.into(),
            Some("-u" | "--user") => self.apply(&format!(" -u {word}")).replacen(" -u ", "", 1),
            Some(flag) => self.apply_to_value(flag, word),
            None => self.apply(word),
        };
        before.note(word);
        redacted
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let chosen = [(self.emails, &EMAIL), (self.addresses, &ADDRESS), (self.homes, &HOME)];
        let patterns = SECRETS.iter().chain(chosen.into_iter().filter_map(|(on, pattern)| on.then_some(pattern)));
        let mut found = Vec::new();
        for pattern in patterns.filter(|pattern| pattern.is_match(text)) {
            let secret = |groups: regex::bytes::Captures| {
                groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).range()
            };
            let ranges = pattern.regex().captures_iter(text.as_bytes()).map(secret);
            let whole = ranges.map(|range| text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end));
            found.extend(whole.filter(|range| !is_harmless(&text[range.clone()])));
        }
        // A row of a key whose first row is not in sight; a checksum is hexadecimal, and a path has few capitals.
        let row = text.split_whitespace().next_back().unwrap_or_default();
        let is_base64 = matches!(row.len(), 64 | 70 | 76)
            && row.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
        if is_base64 && row.bytes().filter(|byte| (b'G'..=b'Z').contains(byte)).count() > 11 {
            found.push(text.trim_end().len() - row.len()..text.trim_end().len());
        }
        for chosen in self.texts.iter().filter(|chosen| !chosen.is_empty()) {
            found.extend(text.match_indices(chosen.as_str()).map(|(at, _)| at..at + chosen.len()));
        }
        found
    }
}

/// Masked already, or a variable's name.
fn is_harmless(value: &str) -> bool {
    static HARMLESS: Pattern = Pattern::new(
        r"^(?:\**|\[(?:MASKED|secure|redacted\]?|REDACTED)\]?|(?i:true|false|null|none),?|\$\{?[A-Z_]+\}?|[\[{]|(?i:basic|bearer|token) \*+)$",
    );
    HARMLESS.is_match(value.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made here, so that no scanner takes this file for a leak.
    fn fake(prefix: &str, length: usize) -> String {
        prefix.chars().chain("aB3dE6gH9jK2mN5pQ8sT".chars().cycle().take(length)).collect()
    }

    #[test]
    fn secrets_go() {
        let word = fake("", 14);
        let tokens = ["ghp_", "github_pat_", "glpat-", "AIza", "ya29.", "xoxb-", "npm_", "pypi-Ag"]
            .map(|prefix| fake(prefix, 36));
        let mut cases: Vec<(String, String)> =
            tokens.into_iter().map(|token| (format!("using {token} now"), token)).collect();
        let aws = fake("AKIA", 16).to_uppercase();
        let jwt = [fake("eyJ", 12), fake("eyJ", 20), fake("", 20)].join(".");
        cases.extend([aws, jwt, fake("", 64)].map(|secret| (secret.clone(), secret)));
        let shapes = [
            "git clone https://ci:@@example.com/r.git",
            "-H 'Authorization: Basic @'",
            "< Set-Cookie: id=@; Path=/",
            "GET /f?X-Amz-Signature=@&x=1",
            "export DB_PASSWORD=@",
            "+ API_KEY='@ two'",
            "  npm_token: @",
            "password: @",
            "env AWS_SECRET_ACCESS_KEY: @",
            r#"{"client_secret": "@"}"#,
            r#"{\"accessToken\":\"@\"}"#,
            "deploy --auth-token @ --force",
            "mvn -Dsonar.token=@",
            "curl -u ci:@ https://example.com",
            "docker login -u ci -p @",
            "--token @",
            "['up', '--password', '@']",
            r#""cmd": ["sshpass", "-p", "@"]"#,
            "[\n  \"--password\",\n  \"@\"\n]",
            "[\n  \"login\",\n  \"-u\",\n  \"ci\",\n  \"-p\",\n  \"@\"\n]",
            "[INFO] got token: @",
            r#"{"auth": "@"}"#,
            "<password>@</password>",
            "Server=a;Pwd=@;",
            "STRIPE_KEY=@",
            "SECRET_KEY_PROD=a&@",
            r#"PASS="a\"@""#,
            r#"Cookie: a="b"; sid=@"#,
            "aws configure set aws_secret_access_key @",
            "mysql -uroot -p@",
            "keytool -storepass @",
            "machine h login u password @",
            "push https://ci:@…",
            "https://u:a/@@h",
            "TO\x1b[1mKEN=\x1b[0m@",
            "-----BEGIN RSA PRIVATE KEY-----\\n@\\n-----END RSA PRIVATE KEY-----",
        ];
        cases.extend(shapes.map(|shape| (shape.replacen('@', &word, 1), word.clone())));
        cases.push((format!("ghp_\x1b[31m{}", fake("", 36)), fake("", 36)));
        for (text, secret) in cases {
            let redacted = Redaction::default().apply(&text);
            assert!(
                !redacted.contains(&secret[secret.len() - 10..]) && redacted.contains(REDACTED),
                "{text:?} became {redacted:?}"
            );
        }
    }

    #[test]
    fn what_is_no_secret_stays() {
        for text in [
            "HEAD is now at 3f786850e387550fdab836ed7e6dc881de23001b",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
            "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
            "SyntaxError: Unexpected token: punc",
            "Tests passed: 5, tokenizer.py:12, PWD=/work",
            "GITHUB_TOKEN: ***",
            r#""token": 5, "credentials": {},"#,
            "GET http://localhost:8080/a/b and https://example.com:443/@scope/kit",
            "if token == other: docker run --user 0:0",
            "ada@example.com from 192.0.2.7 in /home/ada",
        ] {
            assert_eq!(Redaction::default().apply(text), text);
        }
    }

    #[test]
    fn json_stays_json() {
        let json = r#"["echo npm_token: abc", "say \"TOKEN=abc\"", {"token": "a\"b"}, "-H Cookie: a=bcde"]"#;
        assert_eq!(
            Redaction::default().apply(json),
            json.replace("abc", REDACTED).replace(r#"a\"b"#, REDACTED).replace("a=bcde", REDACTED)
        );
    }

    #[test]
    fn a_secret_cut_in_two_goes_too() {
        assert_eq!(Redaction::default().apply_to_piece("xx PASSWORD=ab", "cdef and on"), "[redacted] and on");
    }

    #[test]
    fn switches_and_chosen_text() {
        let all = Redaction { emails: true, addresses: true, homes: true, texts: vec!["orion".into()] };
        assert_eq!(
            all.apply("ada@example.com 192.0.2.7 /home/ada/orion kit@1.2.3"),
            "[redacted] [redacted] /home/[redacted]/[redacted] kit@1.2.3"
        );
    }

    #[test]
    fn keys_span_rows_and_flags_span_arguments() {
        let (redaction, mut before) = (Redaction::default(), Before::default());
        let rows = [
            "-----BEGIN PRIVATE KEY-----".into(),
            "[INFO] x".into(),
            fake("", 5),
            "-----END PRIVATE KEY-----".into(),
            "done".into(),
        ];
        let rows = rows.map(|row: String| redaction.apply_to_row(&row, &mut before));
        assert_eq!([&rows[1], &rows[2], &rows[4]], [REDACTED, REDACTED, "done"]);
        let list = [r#"  "login","#, r#"  "-p","#, r#"  "abc","#, r#"  "host""#];
        assert_eq!(list.map(|row| redaction.apply_to_row(row, &mut before))[2..], [r#"  "[redacted]","#, list[3]]);
        let command = ["up", "--password", "abc", "--token-file", "t.json"].map(String::from);
        assert_eq!(redaction.apply_to_command(&command), ["up", "--password", REDACTED, "--token-file", "t.json"]);
    }
}
