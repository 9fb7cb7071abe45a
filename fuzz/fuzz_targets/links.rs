//! Links as they arrive, and as a forger would make them, with the right checksums.
#![no_main]

use whyred_parser::internal::{Opened, Shareable, forge, frames_of, open_link, share};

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
    let opened = open_link(&link);
    let pass_on = |what| share(what, &Default::default(), &Default::default());
    match &opened {
        Ok(Opened::Build(digest)) => drop((digest.to_json(), digest.coverage(), pass_on(Shareable::Digest(digest)))),
        Ok(Opened::Comparison(it)) => drop((it.to_json(), it.texts(), pass_on(Shareable::Comparison(it)))),
        Err(_) => {}
    }
});
