//! Commands that take a password behind a flag whose name does not say so.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::judge;
use super::syntax::{self, is_among, is_continued};
use crate::text::prefixes::lead;

/// How some programs take a password.
struct Command {
    /// Any of these words begins the command. It is a program's name, or a subcommand that many programs have.
    words: &'static str,
    flags: &'static str,
    value: Takes,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// The password follows the flag at once, after `=`, or as the next argument.
    Password,
    /// The password follows the flag at once. After a space comes something else.
    AttachedPassword,
    /// The value is `user:password`, or a token and a colon.
    UserAndPassword,
    /// The value is `user%password`.
    UserPercentPassword,
    /// The value is `key=password`.
    KeyAndPassword,
}

const fn command(words: &'static str, flags: &'static str, value: Takes) -> Command {
    Command { words, flags, value }
}

const COMMANDS: &[Command] = &[
    command("curl", "-u --user -U --proxy-user -E --cert", Takes::UserAndPassword),
    command("http https xh httpie ab", "-a --auth -A", Takes::UserAndPassword),
    command("etcdctl", "--user", Takes::UserAndPassword),
    command("skopeo buildah podman", "--creds --src-creds --dest-creds", Takes::UserAndPassword),
    command(
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump mariadb-admin",
        "-p",
        Takes::AttachedPassword,
    ),
    command("7z 7za 7zr rar unrar", "-p", Takes::AttachedPassword),
    command("login sshpass twine cqlsh cypher-shell rabbitmqadmin altool poetry", "-p", Takes::Password),
    command("mongo mongosh mongodump mongorestore mongoimport mongoexport", "-p", Takes::Password),
    command("create-keychain unlock-keychain", "-p", Takes::Password),
    command("set-key-partition-list", "-k", Takes::Password),
    command(
        "add-generic-password add-internet-password ldapsearch ldapadd ldapmodify ldapwhoami",
        "-w",
        Takes::Password,
    ),
    command("security sqlcmd bcp osql isql zip unzip ipmitool mosquitto_pub mosquitto_sub", "-P", Takes::Password),
    command("redis-cli valkey-cli keydb-cli redis-benchmark", "-a", Takes::Password),
    command("nuget choco enc", "-k", Takes::Password),
    command("ssh-keygen", "-N -P", Takes::Password),
    command("signtool", "/p", Takes::Password),
    command("netlify", "--auth", Takes::Password),
    command("codecov", "-t", Takes::Password),
    command("secret", "--body -b", Takes::Password),
    command("generic", "--from-literal", Takes::KeyAndPassword),
    command("smbclient rpcclient", "-U --user", Takes::UserPercentPassword),
];

pub(super) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static WORDS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let numbered = COMMANDS.iter().enumerate().flat_map(|(at, it)| it.words.split(' ').map(move |word| (word, at)));
        let (words, owners): (Vec<&str>, Vec<usize>) = numbered.unzip();
        let searcher = AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(words);
        (searcher.expect("the list is short"), owners)
    });
    let (searcher, owners) = &*WORDS;
    // A command that names its program twice is read once.
    let mut read_until = [0; COMMANDS.len()];
    for word in searcher.find_iter(text) {
        let owner = owners[word.pattern().as_usize()];
        let after = text[word.end()..].strip_prefix(".exe").unwrap_or(&text[word.end()..]);
        let is_whole = !text[..word.start()].ends_with(|c: char| c.is_alphanumeric() || "_-.".contains(c))
            && after.starts_with([' ', '\t', '"', '\'', '\\']);
        if is_whole && word.start() >= read_until[owner] {
            read_until[owner] = command_end(text, word.end());
            COMMANDS[owner].find_in(&text[..read_until[owner]], word.end(), found);
        }
    }
}

/// Finds the end of the command that includes `start`: the shell's next operator, or the end of a line that is not
/// continued.
fn command_end(text: &str, start: usize) -> usize {
    let mut line_start = start;
    for line in text[start..].split_inclusive('\n') {
        // A line that continues the command may start with a label such as `web-1 |`.
        let label = if line_start > start { lead::label(line).map_or(0, |label| label.whole.len()) } else { 0 };
        let mut spaces = line.match_indices(' ').map(|(at, _)| at).filter(|&at| at >= label);
        if let Some(at) = spaces.find(|&at| [" | ", " && ", " || ", " ; "].iter().any(|it| line[at..].starts_with(it)))
        {
            return line_start + at;
        }
        line_start += line.len();
        let shown = line.trim();
        let is_element =
            shown.ends_with("\",") || shown.ends_with("',") || shown.starts_with('"') && shown.ends_with('"');
        if !is_continued(line) && !is_element {
            break;
        }
    }
    line_start
}

impl Command {
    /// Adds the passwords among the arguments, which run from `start` to the end of `text`.
    fn find_in(&self, text: &str, start: usize, found: &mut Vec<Range<usize>>) {
        let mut read_until = start;
        for (offset, _) in text[start..].match_indices(['-', '/']) {
            let at = start + offset;
            if at < read_until || !text[..at].ends_with([' ', '\t', '\n', '"', '\'']) {
                continue;
            }
            if let Some(value) = self.value_of_flag(text, at) {
                read_until = value.end;
                found.extend(self.password_in(text, value));
            }
        }
    }

    /// The value of the flag at `at`, if that is one of this command's.
    fn value_of_flag(&self, text: &str, at: usize) -> Option<Range<usize>> {
        let rest = &text[at..];
        let length = self.flags.split(' ').find_map(|flag| {
            let is_long = flag.len() > 2;
            match rest.strip_prefix(flag) {
                Some(after) if is_long && after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-') => None,
                Some(_) => Some(flag.len()),
                None if is_long || self.value != Takes::UserAndPassword => None,
                // Short flags may stand together, as in `-fsSLu`.
                None => {
                    let letters = rest[1..].bytes().take(10).take_while(u8::is_ascii_alphabetic).count();
                    rest[..=letters].ends_with(&flag[1..]).then_some(letters + 1)
                }
            }
        })?;
        let end = at + length;
        let closes_word = text[..at].ends_with(['"', '\'']) && syntax::quote_length(&text[end..]).is_some();
        if closes_word || text[end..].starts_with(char::is_whitespace) {
            let value = syntax::value_at(text, syntax::next_argument(text, end)?).range;
            return (self.value != Takes::AttachedPassword && !text[value.clone()].starts_with('-')).then_some(value);
        }
        Some(syntax::value_at(text, end + usize::from(text[end..].starts_with('='))).range)
    }

    fn password_in(&self, text: &str, value: Range<usize>) -> Option<Range<usize>> {
        let shown = &text[value.clone()];
        let is_ports = shown.contains(':') && shown.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
        let separator = match self.value {
            // A long flag of one dash, such as `-parallel`, starts like a short one with its value.
            _ if is_ports || is_among("assword arallel ort rofile", shown) => return None,
            Takes::Password | Takes::AttachedPassword => return Some(value),
            Takes::UserAndPassword => ':',
            Takes::UserPercentPassword => '%',
            Takes::KeyAndPassword => '=',
        };
        let (user, password) = shown.split_once(separator).unwrap_or((shown, ""));
        if password.is_empty() || password == "x-oauth-basic" {
            return judge::looks_generated(user).then(|| value.start..value.start + user.len());
        }
        (!password.starts_with("//")).then(|| value.end - password.len()..value.end)
    }
}
