//! Judges the name of a variable, a key or a flag by its words, however they are joined.

use super::judge;
use super::syntax::is_among;

/// What a name says of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Secrecy {
    /// The value is no secret.
    Open,
    /// The value is a secret if it looks like one, as with `cache_key` or `auth`.
    Maybe,
    /// The value is a secret, unless it is a count, a switch or a path.
    Secret,
    /// People choose the value, so it may be any word or number.
    Password,
}

/// Every name that is not [`Secrecy::Open`] holds one of these, in any case.
pub(super) const CUES: &str = concat!(
    "(?i)pass|pw|psw|secret|token|key|cred|auth|cookie|jwt|bearer|salt|pepper|mnemonic|dsn|webhook|session|signature",
    r"|connection[_-]?string|[_.-]pat\b|(?:\b|_)pin\b|stringData",
    "|kennwort|contrase|senha|wachtwoord|senord|salasana|has(?:l|ł)o|heslo|jelsz|parola|adgangskode",
    "|(?:п|П)ароль|ПАРОЛЬ|密码|密碼|口令|パスワード|비밀번호"
);

/// A name that holds one of these is a password's, in another language.
const FOREIGN_PASSWORDS: &str = "passwort kennwort contraseña contrasena senha motdepasse mot_de_passe wachtwoord lösenord \
    losenord passord salasana hasło haslo heslo jelszó jelszo parola adgangskode пароль 密码 密碼 口令 パスワード 비밀번호";
/// Any other word that ends in `pass` or `pw` has a password's owner before that, as `ADMINPASS` does.
const OTHER_PASSES: &str = "bypass compass encompass surpass trespass overpass underpass lowpass highpass bandpass \
    allpass subpass renderpass prepass postpass multipass xpass askpass mustpass oldpwd getpw";

/// A word that ends in one of these names a password, as `PGPASSWORD` and `storepass` do.
const PASSWORD_ENDINGS: &str = "password passwords passwd passphrase passcode storepass keypass sshpass mnemonic";
const SECRET_ENDINGS: &str = "secret secrets token apikey accesskey secretkey privatekey privkey authkey credentials";
const SECRET_WORDS: &str = "credential creds cred authorization cookie jwt connectionstring";
const DOUBTFUL_WORDS: &str = "auth bearer salt pepper dsn webhook session sessionid signature tokens cookies";
/// Before `key`, these words make it a secret.
const SECRET_KEYS: &str = "api access secret private priv signing sign license licence encryption encrypt account \
    master deploy ssh gpg pgp auth app client service subscription shared admin write storage crypto hmac consumer \
    unseal recovery activation";
/// Before a space and a secret's word, these are a part of its name, as in "Client secret".
const OWNERS: &str = "admin root user db database refresh session bot personal new old temporary generated";
/// Before `key` or `token`, these words show that the value is no secret.
const OPEN_KEYS: &str = "public pub cache primary foreign sort partition restore unique idempotency project object \
    host routing hash row group lookup index map next page continuation cancellation eos bos pad unk sep cls mask";
/// A name that starts with one of these, such as `has_token`, holds a fact about a secret and not the secret.
const QUESTIONS: &str = "is has use no enable disable skip require show ask allow max min num total persist count";
/// A name that ends in one of these, such as `PASSWORD_FILE`, holds something about the secret and not the secret.
const ATTRIBUTES: &str = "file files filename path dir directory url uri endpoint name names type types length len \
    size count limit timeout ttl expiry expires expiration expire lifetime age policy provider helper manager \
    store source mode method format algorithm version enabled disabled required stdin env var ref arn sock socket \
    prefix header field user username usr host port server error exception failed status usage reset test tests spec \
    alias label fingerprint scope scopes permissions prompt scanning service controller py js ts tsx rs go rb java kt \
    cs c h cc cpp php sh yml yaml txt md o xml html lock";

pub(super) fn secrecy(name: &str) -> Secrecy {
    let words = words_of(name);
    let is_shouted = !name.contains(|c: char| c.is_ascii_lowercase());
    let is_about_secret = words.last().is_some_and(|word| is_among(ATTRIBUTES, word));
    if !is_about_secret && is_foreign_password(name) {
        return Secrecy::Password;
    }
    let of_word = |at: usize| secrecy_of_word(&words[at], at.checked_sub(1).map(|at| words[at].as_str()), is_shouted);
    let Some(last) = (0..words.len()).rfind(|&at| of_word(at) > Secrecy::Open) else { return Secrecy::Open };
    let after = &words[last + 1..];
    if is_about_secret && !after.is_empty() || last > 0 && is_among(QUESTIONS, &words[0]) {
        return Secrecy::Open;
    }
    let strongest = (0..=last).map(of_word).max().unwrap_or(Secrecy::Open);
    let is_test = !is_shouted && matches!(words[0].as_str(), "test" | "tests" | "should");
    let is_identifier = after.last().is_some_and(|word| word == "id");
    if is_test || is_identifier || after.len() > 2 { strongest.min(Secrecy::Maybe) } else { strongest }
}

/// How many bytes at the end of `before`, which a space parts from `name`, are further words of that name.
pub(super) fn qualifier_length(before: &str, name: &str) -> Option<usize> {
    let word = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).next()?;
    let is_one_word = name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if name.eq_ignore_ascii_case("passe") && before.to_ascii_lowercase().ends_with("mot de") {
        return Some("mot de".len());
    }
    let qualifies = is_among(SECRET_KEYS, word) || is_among(OWNERS, word) && !name.eq_ignore_ascii_case("key");
    (is_one_word && qualifies).then_some(word.len())
}

/// Whether `value` must be redacted, given that it is plainly the value of a name with this `secrecy`.
pub(super) fn is_secret_value(secrecy: Secrecy, value: &str) -> bool {
    match secrecy {
        _ if judge::is_placeholder(value) || judge::is_path(value) => false,
        Secrecy::Open => false,
        Secrecy::Maybe => judge::looks_generated(value),
        Secrecy::Secret => !judge::is_setting(value),
        Secrecy::Password => true,
    }
}

fn secrecy_of_word(word: &str, before: Option<&str>, is_shouted: bool) -> Secrecy {
    let ends_in = |endings: &str| endings.split(' ').any(|ending| word.ends_with(ending));
    match (before, word) {
        (Some(before), "key" | "keys" | "token") if is_among(OPEN_KEYS, before) => Secrecy::Open,
        (Some(before), "key" | "keys") if is_among(SECRET_KEYS, before) => Secrecy::Secret,
        (Some(_), "key") if is_shouted => Secrecy::Secret,
        (Some(_), "key" | "keys") => Secrecy::Maybe,
        (Some("connection"), "string") => Secrecy::Secret,
        (Some(_), "pat" | "auth") | (_, "pin") if is_shouted => Secrecy::Secret,
        (Some(_), "pat") => Secrecy::Maybe,
        // Test runners and compilers count passes, and so `pass` needs more than a number after it.
        (Some(_), "pass") if is_shouted => Secrecy::Password,
        (_, "pass") => Secrecy::Secret,
        (_, "pw" | "pwd" | "psw" | "pswd" | "dbpass") => Secrecy::Password,
        _ if ends_in(PASSWORD_ENDINGS) => Secrecy::Password,
        _ if ends_in("pass pwd pw") && word.len() > 4 && !is_among(OTHER_PASSES, word) => Secrecy::Password,
        _ if ends_in(SECRET_ENDINGS) || is_among(SECRET_WORDS, word) => Secrecy::Secret,
        (_, "tokens") if is_shouted => Secrecy::Secret,
        _ if is_among(DOUBTFUL_WORDS, word) => Secrecy::Maybe,
        _ => Secrecy::Open,
    }
}

fn is_foreign_password(name: &str) -> bool {
    let name = name.to_lowercase().replace([' ', '-'], "_");
    let is_last_word = |word: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(word);
    FOREIGN_PASSWORDS.split(' ').any(|word| is_last_word(word) || name.starts_with(&format!("{word}_")))
}

/// The words of `name` in lower case. Punctuation, digits and changes of case part them.
fn words_of(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = vec![String::new()];
    for (at, byte) in bytes.iter().enumerate() {
        let before = at.checked_sub(1).map_or(0, |at| bytes[at]);
        let ends_acronym = before.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_acronym) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| byte.is_ascii_alphabetic()) {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_judged_by_its_words() {
        let expected = [
            (Secrecy::Password, "DB_PW dbPassword2 PGPASSWORD DB_PASSWORD_ADMIN --http-password NEXUS_CREDS_PSW"),
            (Secrecy::Password, "ADMINPASS rootpw DB_PASSWORT Contraseña Пароль 数据库密码"),
            (Secrecy::Secret, "TOKEN_GITHUB APIKey X-Api-Key STRIPE_KEY _authToken GH_PAT client_secret"),
            (Secrecy::Maybe, "auth stripe_key test_token ACCESS_KEY_ID prompt_tokens"),
            (
                Secrecy::Open,
                "bypass key PASSWORD_FILE CACHE_KEY max_tokens passed tokenizer token.ts author SSH_AUTH_SOCK",
            ),
        ];
        for (wanted, names) in expected {
            for name in names.split(' ') {
                assert_eq!(secrecy(name), wanted, "{name}");
            }
        }
    }
}
