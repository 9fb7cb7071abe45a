//! What a value looks like, whatever its name is.

use super::syntax::is_among;
use crate::text::Pattern;

/// A value shorter than this is redacted only where it stands beside its name.
const SHORTEST_DISTINCT: usize = 6;
/// Images and tutorials have these for passwords, and settings have them for values. They hide nothing, and a log is
/// full of them.
const STOCK_VALUES: &str = "password passwd secret secrets postgres postgresql mariadb mongodb rabbitmq elastic keycloak \
    minioadmin grafana jenkins docker ubuntu vagrant travis runner github gitlab android oracle default example changeme \
    changeit testing sample public private administrator localhost required optional enabled disabled include inherit \
    missing invalid expired string bearer credentials";

/// Whether `value` stands for a secret without being one: it is masked, unset, or the name of a variable.
pub(super) fn is_placeholder(value: &str) -> bool {
    static PLACEHOLDER: Pattern = Pattern::new(concat!(
        r"^(?:[*.]*|…|[xX]{3,}|(?i:[\[<(]?(?:masked|secure|redacted|hidden|filtered|sensitive(?: value)?|not set)[\]>)]?)",
        r"|(?i:null|none|nil|undefined|unset|empty)|VALUE_SPECIFIED_IN_NO_LOG_PARAMETER|<[a-zA-Z_ -]+>?",
        r"|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+|env:\w+|[{(].*)|%\w+%|%s|\{\{.*|\{[a-z_]*\}?|[\[\]{}()])$"
    ));
    PLACEHOLDER.is_match(value.trim())
}

/// Whether `value` is a switch or a small number.
pub(super) fn is_setting(value: &str) -> bool {
    let is_count = value.len() <= 5 && value.bytes().all(|byte| byte.is_ascii_digit() || b".%".contains(&byte));
    is_count || is_among("true false yes no on off read write inherit enabled disabled required optional", value)
}

/// Whether `value` says where a file is. Base64 can start with a slash too, but has no words in it.
pub(super) fn is_path(value: &str) -> bool {
    static START: Pattern = Pattern::new(r"^(?:[~.]{0,2}/[\w.]|[A-Za-z]:\\\\?\w+\\)");
    START.is_match(value) && value.split(['/', '\\', '.']).any(|part| part.len() > 2 && is_ordinary(part))
}

/// Whether `value` is source code that gives a secret, such as `self.password` or `getenv(`, or a type.
pub(super) fn is_code(value: &str) -> bool {
    static CODE: Pattern = Pattern::new(concat!(
        r"^(?:(?:self|this|os|process|env|config|settings|args|opts|options|params|user|request|req|secrets|var)\.[A-Za-z_]",
        r"|[a-z_.]{3,}(?:[A-Z][a-z]+)*\((?:$|[)'\x22a-z_])|&?(?:str|[Ss]tring|bytes|bool|int)\b[^\w]*$|Option(?:al)?[<\[])"
    ));
    CODE.is_match(value)
}

/// Whether the secret `value` has to go wherever it stands, and not only beside its name.
pub(super) fn is_worth_hiding_everywhere(value: &str) -> bool {
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    value.len() >= if is_number { 8 } else { SHORTEST_DISTINCT } && !is_among(STOCK_VALUES, value)
}

/// Whether `value` is unlike the words of a sentence.
pub(super) fn is_distinct(value: &str) -> bool {
    let is_plain_phrase = value.len() <= 16 && value.split(['-', '_', '.', ' ']).all(is_ordinary);
    is_worth_hiding_everywhere(value) && !is_plain_phrase
}

/// Whether a machine made `value`: some long stretch of it is neither a word nor a number.
pub(super) fn looks_generated(value: &str) -> bool {
    static UUID: Pattern = Pattern::new(r"^(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$");
    let is_noise = |part: &str| {
        let changes = part.as_bytes().windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
        let is_unspeakable = part.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_speakable(part);
        part.len() >= 8 && (is_unspeakable || changes >= 3 && !is_camel_case(part))
    };
    let is_one_word = !value.contains(' ') && !value.contains("://") && !value.contains("::");
    is_one_word && (value.split(['-', '_', '.', ':']).any(is_noise) && !is_relative_path(value) || UUID.is_match(value))
}

/// Whether `word` could stand in a dictionary.
pub(super) fn is_ordinary(word: &str) -> bool {
    let rest = word.get(1..).unwrap_or_default();
    let has_one_case = !rest.contains(char::is_lowercase) || !rest.contains(char::is_uppercase);
    word.len() <= 14 && word.chars().all(char::is_alphabetic) && has_one_case && (word.len() <= 5 || is_speakable(word))
}

fn is_speakable(word: &str) -> bool {
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c) || !c.is_ascii();
    word.matches(is_vowel).count() * 5 >= word.len() && word.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// Whether `word` reads like words in camel case. Random letters change their case far more often.
fn is_camel_case(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let capitals =
        letters.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    letters.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (capitals.count() + 1) * 4 <= letters.len()
        && is_speakable(letters)
}

fn is_relative_path(value: &str) -> bool {
    value.contains('/')
        && value.split(['/', '.', '-', '_']).filter(|part| part.len() > 2 && is_ordinary(part)).count() > 1
}

fn class(byte: u8) -> u8 {
    match byte {
        b'a'..=b'z' => 0,
        b'A'..=b'Z' => 1,
        b'0'..=b'9' => 2,
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_goes_everywhere_unless_it_is_short_or_a_stock_default() {
        for value in ["1", "true", "postgres", "Password", "rabbitmq", "123456"] {
            assert!(!is_worth_hiding_everywhere(value), "{value}");
        }
        for value in ["sunshine", "tiger-lamp-river", "918273645"] {
            assert!(is_worth_hiding_everywhere(value), "{value}");
        }
    }

    #[test]
    fn short_values_and_ordinary_words_are_not_distinct() {
        for value in ["1", "true", "postgres", "Password", "rabbitmq", "my-app", "123456", "elasticsearch"] {
            assert!(!is_distinct(value), "{value}");
        }
        for value in ["hunter22", "s3cr3t", "qzkxwvbnrtpl", "correct-horse-battery", "918273645"] {
            assert!(is_distinct(value), "{value}");
        }
    }

    #[test]
    fn words_versions_and_paths_do_not_look_generated() {
        for value in ["authentication", "v1.22.333", "InvalidTokenError", "src/auth/Token2Store.java", "test_rounding"]
        {
            assert!(!looks_generated(value), "{value}");
        }
        for value in ["a7Kq93LmZx", "9b1c5e7a3d2f4068", "qzkxwvbnrtpl"] {
            assert!(looks_generated(value), "{value}");
        }
    }
}
