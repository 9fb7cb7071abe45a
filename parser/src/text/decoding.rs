//! Turns a block's bytes into text. One log can mix the output of programs with different encodings, so a line that is
//! UTF-8 is always read as that, and only the other lines are read in the encoding that `chardetng` guesses.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The guess stands once the detector has seen this many bytes, and it sees no more of a line than `LINE_SAMPLE`.
const SAMPLE: usize = 32 << 10;
const LINE_SAMPLE: usize = 2 << 10;

/// `bytes` as text, with a replacement character for what is not UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The lossy conversion takes a byte at a time, even where there is nothing to replace.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A block as text. `legacy` is asked for the encoding of the lines that are not UTF-8, if there are any.
pub(crate) fn decode_block(bytes: &[u8], legacy: impl FnOnce() -> Option<&'static Encoding>) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return text.into();
    }
    let Some(legacy) = legacy() else { return decode(bytes) };
    let mut text = String::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        text += &if is_legacy(line) { legacy.decode_without_bom_handling(line).0 } else { decode(line) };
    }
    text.into()
}

/// Guesses the encoding of the lines that are not UTF-8, from those that it has been shown so far.
#[derive(Default)]
pub(crate) struct Guesser {
    detector: Option<EncodingDetector>,
    sampled: usize,
}

impl Guesser {
    /// There is no guess as long as the only faults are stray bytes in lines of UTF-8.
    pub fn guess(&mut self, block: &[u8]) -> Option<&'static Encoding> {
        for line in block.split_inclusive(|&byte| byte == b'\n') {
            if self.sampled < SAMPLE && is_legacy(line) {
                let first_fault = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(0);
                let sample = &line[first_fault.saturating_sub(40)..line.len().min(first_fault + LINE_SAMPLE)];
                self.detector
                    .get_or_insert_with(|| EncodingDetector::new(Iso2022JpDetection::Deny))
                    .feed(sample, false);
                self.sampled += sample.len();
            }
        }
        Some(self.detector.as_ref()?.guess(None, Utf8Detection::Deny))
    }
}

/// Whether `line` is in another encoding, rather than UTF-8 with a stray byte or a character that was cut in two.
fn is_legacy(line: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in line.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    // Text in a legacy encoding forms some valid pairs by chance, but then it has several faults too.
    if invalid == 1 { valid == 0 } else { valid < invalid * 4 }
}

/// The greatest index up to `at` that does not part the bytes of a UTF-8 character.
pub(super) fn char_boundary(bytes: &[u8], at: usize) -> usize {
    (at.saturating_sub(3)..=at).rev().find(|&i| bytes.get(i).is_none_or(|byte| byte & 0xc0 != 0x80)).unwrap_or(at)
}
