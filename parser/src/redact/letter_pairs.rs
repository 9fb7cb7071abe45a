//! How much more a run of letters and digits looks like chance than like a name. Names keep to the pairs of letters that
//! words have, and change their case seldom.

use std::sync::LazyLock;

/// A symbol is a letter in either case, or any digit. The table has one more row, for the start of a word.
pub const SYMBOLS: usize = 27;
pub const START: usize = SYMBOLS;
const DIGIT: usize = 0;

/// `script/fit` counts this table. Each entry says how surprising its column's symbol is after its row's, as the
/// negative logarithm of that probability, in tenths.
static SURPRISES: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let row = |row: &str| row.split('\t').filter_map(|it| it.parse::<f32>().ok()).map(|it| it / 10.0).collect();
    include_str!("letter_pairs.tsv").lines().filter(|row| !row.starts_with('#')).map(row).collect()
});

/// Names often hold a number, so each further digit speaks this much against chance.
const DIGIT_OF_NUMBER: f32 = 0.3;

/// Each byte of `token`, which is alphanumeric, as the symbol before it and its own. A hump of camel case starts a word.
pub fn pairs(token: &str) -> impl Iterator<Item = (usize, usize)> {
    let symbol =
        |byte: u8| if byte.is_ascii_digit() { DIGIT } else { usize::from(byte.to_ascii_lowercase() - b'a') + 1 };
    let befores = [None].into_iter().chain(token.bytes().map(Some));
    befores.zip(token.bytes()).map(move |(before, byte)| {
        let before = before.filter(|before| !(before.is_ascii_lowercase() && byte.is_ascii_uppercase()));
        (before.map_or(START, symbol), symbol(byte))
    })
}

/// The logarithm of the odds that `token` was drawn at random from the sorts of characters that it has.
pub(super) fn randomness(token: &str) -> f32 {
    let has = |test: fn(&u8) -> bool| u8::from(token.as_bytes().iter().any(test));
    let cases = has(u8::is_ascii_lowercase) + has(u8::is_ascii_uppercase);
    let by_chance = f32::from(26 * cases + 10 * has(u8::is_ascii_digit)).ln();
    let of_pair = |(before, symbol)| match (before, symbol) {
        (DIGIT, DIGIT) => -DIGIT_OF_NUMBER,
        (_, DIGIT) => SURPRISES[before][symbol] + 10f32.ln() - by_chance,
        _ => SURPRISES[before][symbol] - by_chance,
    };
    pairs(token).map(of_pair).sum::<f32>() + if cases == 2 { surprise_of_cases(token) } else { 0.0 }
}

/// A capital is common at the start of a name and within an acronym, and rare elsewhere.
fn surprise_of_cases(token: &str) -> f32 {
    let bytes = token.as_bytes();
    let of_letter = |at: usize| {
        let chance_of_capital: f32 = match bytes[..at] {
            [] | [.., b'0'..=b'9'] => 0.5,
            [.., b'A'..=b'Z', b'A'..=b'Z'] => 0.6,
            [.., b'A'..=b'Z'] => 0.25,
            _ => 0.15,
        };
        -if bytes[at].is_ascii_uppercase() { chance_of_capital } else { 1.0 - chance_of_capital }.ln()
    };
    (0..bytes.len()).filter(|&at| bytes[at].is_ascii_alphabetic()).map(of_letter).sum()
}
