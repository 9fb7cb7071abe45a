//! Links as they arrive, and as a forger would make them, with the right checksums.
#![no_main]

use whyred_parser::internal::{Opened, comparison_markdown, forge, frames_of, markdown, open_link};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An input is a link, and after its line break pairs of a place and a byte to put there.
    let (link, edits) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    let mut link = String::from_utf8_lossy(link).into_owned();
    if let Some((kind, mut frames)) = frames_of(&link) {
        for &[high, low, byte] in edits.as_chunks().0 {
            let frame = &mut frames[usize::from(high & 1 == 0)];
            let at = usize::from(u16::from_be_bytes([high >> 1, low])) % frame.len().max(1);
            frame.get_mut(at).into_iter().for_each(|old| *old = byte);
        }
        link = forge(kind, &frames);
    }
    match open_link(&link) {
        Ok(Opened::Build(digest)) => drop((digest.to_json(), digest.coverage(), markdown(&digest, &link))),
        Ok(Opened::Comparison(it)) => drop((it.to_json(), it.texts(), comparison_markdown(&it, &link))),
        Err(_) => {}
    }
});
