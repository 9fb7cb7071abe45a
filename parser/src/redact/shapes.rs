//! Secrets that need no name: tokens with a known start, passwords in addresses, and values that a log declares.

use std::ops::Range;

use super::judge;
use crate::text::Pattern;

/// In each of these, the first group that took part is the secret. Without one, the whole match is.
static SHAPES: [Pattern; 9] = [
    // The tokens of GitHub, GitLab, AWS, Google, Slack, npm, PyPI, Stripe, model hosts, Docker, Vault, SendGrid,
    // DigitalOcean, Shopify, Databricks, Grafana, SonarQube, RubyGems, Buildkite, Linear, Postman and age, and JWTs.
    Pattern::new(concat!(
        r"gh[pousr]_[A-Za-z0-9]{8,}|github_pat_\w{8,}|\bgl(?:pat|ptt|rt|dt|cbt|ft|oas|agent|imt)-[\w.-]{8,}",
        r"|\b(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|ya29\.[\w.-]{10,}|GOCSPX-[\w-]{10,}|\bx(?:ox[abeprs]|app)-[\w-]{8,}",
        r"|\bnpm_[A-Za-z0-9]{20,}|pypi-Ag[\w-]{10,}|\b[sr]k_(?:live|test)_\w{8,}|\bwhsec_\w{16,}",
        r"|\bsk-(?:ant-|proj-)?[\w-]{32,}|\bhf_[A-Za-z]{30,}|dckr_pat_[\w-]{10,}|\bhv[sb]\.[\w-]{20,}",
        r"|\bSG\.[\w-]{16,}\.[\w-]{16,}|\bdo[por]_v1_[a-f\d]{32,}|\bshp(?:at|ss|ca)_[a-f\d]{32}|\bdapi[a-f\d]{32}",
        r"|\bgl(?:sa|c)_[\w=+/]{32,}|\bsq[apu]_[a-f\d]{40}|\brubygems_[a-f\d]{48}|\bbkua_[a-f\d]{40}|\blin_api_\w{32,}",
        r"|\bPMAK-[a-f\d-]{40,}|AGE-SECRET-KEY-1[A-Z\d]{20,}|eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?",
    )),
    // The address of a webhook is its secret.
    Pattern::new(
        r"hooks\.slack\.com/\w+/([\w/]+)|discord(?:app)?\.com/api/webhooks/([\w/-]+)|telegram\.org/bot(\d+:[\w-]+)",
    ),
    Pattern::new(r#"(?i:webhook(?:_?url)?)["']? ?[:=] ?["']?https?://[^\s/"']+/([^\s"']{8,})"#),
    // Source code gives a user and a password as a pair, or makes a secure string of one.
    Pattern::new(concat!(
        r#"(?:\bauth ?= ?|\w(?:Auth|Credentials?|Authentication))\(["'][^"'\n]*["'], ?["']([^"'\n]+)["']"#,
        r#"|ConvertTo-SecureString +(?:-String +)?["']([^"'\n]+)["']"#
    )),
    // A URL has a password, or a token in place of its user. With an ellipsis, the text was cut before the `@`.
    Pattern::new(concat!(
        r#"://([\w-]{20,})(?:(?::|:x-oauth-basic)?@|…)|://[^\s/:"']*:([^\s/"']+|\d*[^\s"'\d/][^\s"']*)@"#,
        r#"|://[^\s/:@]*:(\d*[^\s/"'\d][^\s/"']*)…"#
    )),
    // Go's driver for MySQL and Oracle's tools write a user and a password without a scheme.
    Pattern::new(
        r"\w:([^\s:]+)@(?:tcp|unix)\(|(?:jdbc:oracle:\w+:|\b(?:sqlplus|expdp|impdp|sqlldr) +(?:-\w+ +)*)\w+/([^\s@]+)",
    ),
    // A URL's query holds a signature, a key or a code.
    Pattern::new(
        r#"(?i)[?&](?:amp;)?(?:sig|signature|x-(?:amz|goog)-(?:signature|credential)|key|code|policy)=([^&\s"'\\]{8,})"#,
    ),
    // SQL, OpenSSL and `.netrc` have their own words for a password.
    Pattern::new(concat!(
        r#"(?i:identified +(?:with +\S+ +)?by) +(?:'([^'\n]+)'|"([^"\n]+)"|([^\s;]*\d[^\s;]*);)"#,
        r#"|-pass(?:in|out|word)?[ ="',]+pass:([^\s"']+)|\blogin \S+ password (\S+)"#
    )),
    // These commands take the password as an argument in a fixed place.
    Pattern::new(concat!(
        r"\bhtpasswd +-\w*b\w* +(?:\S+ +){1,2}(\S+) *(?m:$)|\brabbitmqctl +(?:add_user|change_password) +\S+ +(\S+)",
        r"|\b(?:cargo|vault) login +([\w.]{12,})|\b(?:requirepass|masterauth) +(\S+) *(?m:$| -)|sonar\.login=(\w{20,})",
        r#"|\bpoetry config http-basic\.\S+ +\S+ +(\S+)|(?i:password)[^\n]{0,20}\)\.(?:fill|type|sendKeys)\(["']([^"'\n]+)"#
    )),
];

/// A script tells GitHub or Azure to mask a value.
pub(super) static MASK: Pattern = Pattern::new(concat!(
    r#"["']::add-mask::([^\n"']+)|(?:::add-mask::|##\[add-mask\])([^\n]+)"#,
    r#"|##vso\[task\.(?:setsecret[^\]\n]*|setvariable [^\]\n]*(?i:issecret=true)[^\]\n]*)\]([^\n"]+)"#
));

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static BEARER: Pattern = Pattern::new(r"(?i)\bbearer +([\w.~+/=-]{12,})");
    for shape in SHAPES.iter().chain([&MASK]) {
        found.extend(secrets_of(shape, text));
    }
    static USER: Pattern = Pattern::new(r"https?://(\w{8,})@");
    found.extend(secrets_of(&USER, text).filter(|range| judge::looks_generated(&text[range.clone()])));
    found.extend(secrets_of(&BEARER, text).filter(|range| !judge::is_ordinary(&text[range.clone()])));
}

/// The first group of each match of `pattern`, or else the match.
pub(super) fn secrets_of<'a>(pattern: &'static Pattern, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    pattern.regex().captures_iter(text.as_bytes()).map(|groups| {
        let range = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).range();
        text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
    })
}
