//! Reads what was typed into a search or a filter.

use whyred_parser::internal::Query;

use crate::protocol::Sought;

/// `is_regex` is the reader's switch, if they have touched it. Otherwise text between slashes is a regular expression.
pub fn sought(typed: &str, is_regex: Option<bool>) -> Sought {
    match Query::between_slashes(typed) {
        Some(pattern) if is_regex != Some(false) => Sought { text: pattern.into(), is_regex: true },
        _ => Sought { text: typed.into(), is_regex: is_regex == Some(true) },
    }
}

/// Whether each word of `filter` is in `text`, in any case.
pub fn has_words(text: &str, filter: &str) -> bool {
    let text = text.to_lowercase();
    filter.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_switch_overrules_the_slashes() {
        let read = |typed, switch| Some(sought(typed, switch)).map(|it| (it.text, it.is_regex)).unwrap();
        assert_eq!(read("/usr/lib/", None), ("usr/lib".into(), true));
        assert_eq!(read("/usr/lib/", Some(false)), ("/usr/lib/".into(), false));
        assert_eq!([read("a.b", None).1, read("a.b", Some(true)).1], [false, true]);
    }
}
