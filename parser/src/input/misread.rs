//! A Windows console takes a program's UTF-8 for its own code page, and so saves `✖` as `Γ£û`. Test runners mark their
//! failures with such signs, so they are put back.

use std::borrow::Cow;

use oem_cp::code_table::{ENCODING_TABLE_CP437, ENCODING_TABLE_CP850, ENCODING_TABLE_CP866};
use regex::bytes::Captures;

use crate::text::{Pattern, decode};

static NOT_ASCII: Pattern = Pattern::new(r"[\x80-\xff]{4,}");

/// The code pages that consoles commonly have.
#[derive(Clone, Copy)]
pub(super) enum CodePage {
    American,
    European,
    Russian,
    Windows,
}

impl CodePage {
    /// Detects the code page in which `head` was misread. Most of its non-ASCII text must turn back into valid UTF-8,
    /// and some of that into symbols.
    pub fn detect(head: &str) -> Option<Self> {
        let runs: Vec<Cow<str>> =
            NOT_ASCII.regex().find_iter(head.as_bytes()).take(200).map(|run| decode(run.as_bytes())).collect();
        let is_sign = |c: char| matches!(c, '\u{2000}'..='\u{2bff}' | '\u{feff}' | '\u{1f000}'..);
        [Self::American, Self::European, Self::Russian, Self::Windows].into_iter().find(|page| {
            let restored: Vec<String> = runs.iter().filter_map(|run| page.restore_run(run)).collect();
            restored.len() * 10 >= runs.len() * 7 && restored.iter().any(|text| text.contains(is_sign))
        })
    }

    pub fn restore(self, line: &[u8]) -> Cow<'_, [u8]> {
        let restore =
            |run: &Captures| self.restore_run(&decode(&run[0])).map_or_else(|| run[0].to_vec(), String::into_bytes);
        NOT_ASCII.regex().replace_all(line, restore)
    }

    fn restore_run(self, run: &str) -> Option<String> {
        let bytes = match self {
            Self::American => oem_cp::encode_string_checked(run, &ENCODING_TABLE_CP437)?,
            Self::European => oem_cp::encode_string_checked(run, &ENCODING_TABLE_CP850)?,
            Self::Russian => oem_cp::encode_string_checked(run, &ENCODING_TABLE_CP866)?,
            Self::Windows => match encoding_rs::WINDOWS_1252.encode(run) {
                (bytes, _, false) => bytes.into_owned(),
                _ => return None,
            },
        };
        String::from_utf8(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_come_back_and_real_words_stay() {
        for misread in ["Γ£û adds ΓÇ║ two", "Ô£û adds ÔÇ║ two", "âœ– adds â€º two"] {
            assert_eq!(CodePage::detect(misread).unwrap().restore(misread.as_bytes()), "✖ adds › two".as_bytes());
        }
        assert!(["Größe geändert ✖", "ошибка: нет файла", "├── a"].iter().all(|text| CodePage::detect(text).is_none()));
    }
}
