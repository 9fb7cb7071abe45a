//! What stands out within a line of text: addresses, and a recipe's placeholders.

/// Whether `url` is a web address. No other target is ever made a link.
pub fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// Splits `text` into pieces, each with a flag that is true for a web address.
pub fn with_urls(text: &str) -> Vec<(&str, bool)> {
    split(text, "http", |rest| {
        let url = &rest[..rest.find(|c: char| c.is_whitespace() || "<>\"'`".contains(c)).unwrap_or(rest.len())];
        let url = url.trim_end_matches(|c| ".,:;!?]}".contains(c) || c == ')' && !url.contains('('));
        (is_web(url) && url.len() > "https://".len()).then_some(url.len())
    })
}

/// Splits `text` into pieces, each with a flag that is true for a redaction or for a placeholder such as `[START_DIR]`
/// or `RECIPE_MODULE[repo::module]`.
pub fn with_placeholders(text: &str) -> Vec<(&str, bool)> {
    let marked = |rest: &str| {
        let (word, inner) = rest.get(..rest.bytes().take(200).position(|byte| byte == b']')?)?.split_once('[')?;
        let is_shouted = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        let fits = if word.is_empty() {
            inner.len() > 2 && is_shouted(inner) || inner == "redacted"
        } else {
            is_shouted(word)
        };
        fits.then_some(word.len() + inner.len() + 2)
    };
    let pieces = split(text, "RECIPE", marked).into_iter();
    pieces
        .flat_map(|(piece, is_marked)| if is_marked { vec![(piece, true)] } else { split(piece, "[", marked) })
        .collect()
}

/// Splits `text` into marked and plain pieces. `measure` is given the text from each occurrence of `start`, and returns
/// how many bytes to mark there, if any.
fn split<'a>(text: &'a str, start: &str, measure: impl Fn(&str) -> Option<usize>) -> Vec<(&'a str, bool)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (at, _) in text.match_indices(start) {
        if let Some(length) = (at >= done).then(|| measure(&text[at..])).flatten() {
            pieces.extend([(&text[done..at], false), (&text[at..at + length], true)]);
            done = at + length;
        }
    }
    pieces.push((&text[done..], false));
    pieces.retain(|piece| !piece.0.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(pieces: Vec<(&str, bool)>) -> Vec<&str> {
        pieces.into_iter().filter(|piece| piece.1).map(|piece| piece.0).collect()
    }

    #[test]
    fn addresses_end_before_punctuation() {
        assert_eq!(
            marked(with_urls("see (https://a.test/x), <http://b.test>. httpd https://")),
            ["https://a.test/x", "http://b.test"]
        );
    }

    #[test]
    fn placeholders() {
        assert_eq!(
            marked(with_placeholders("[START_DIR]/a[0] RECIPE_MODULE[r::m]/x [ok]")),
            ["[START_DIR]", "RECIPE_MODULE[r::m]"]
        );
    }
}
