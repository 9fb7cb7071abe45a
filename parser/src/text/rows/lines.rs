//! Finds the lines of a block, and which of them hold a control character, in one pass over its bytes.

use std::ops::Range;

use wide::u8x16;

use crate::text::terminal::escape::is_control;

pub(crate) struct Line {
    /// The line's bytes, without the line break and the carriage returns before it.
    pub bytes: Range<usize>,
    /// It holds a control character, so a terminal would show something else than its bytes.
    pub needs_drawing: bool,
    /// Only the last line of a block can lack a line break.
    pub has_break: bool,
}

/// Gives `each` the lines of `block`.
pub(crate) fn each_line(block: &[u8], mut each: impl FnMut(Line)) {
    let mut start = 0;
    let mut first_control = usize::MAX;
    let mut finish = |start: usize, mut end: usize, first_control: usize, has_break: bool| {
        while end > start && block[end - 1] == b'\r' {
            end -= 1;
        }
        each(Line { bytes: start..end, needs_drawing: first_control < end, has_break });
    };
    for group in (0..block.len()).step_by(64) {
        let mut controls = control_bits(&block[group..]);
        while controls != 0 {
            let at = group + controls.trailing_zeros() as usize;
            controls &= controls - 1;
            if block[at] == b'\n' {
                finish(start, at, first_control, true);
                (start, first_control) = (at + 1, usize::MAX);
            } else {
                first_control = first_control.min(at);
            }
        }
    }
    if start < block.len() {
        finish(start, block.len(), first_control, false);
    }
}

/// One bit for each control character among the first 64 of `bytes`.
fn control_bits(bytes: &[u8]) -> u64 {
    let Some(group) = bytes.first_chunk::<64>() else {
        return bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(is_control(byte)));
    };
    let mut bits = 0;
    for (number, lane) in group.as_chunks::<16>().0.iter().enumerate() {
        let lane = u8x16::from_array(*lane);
        let is_low = lane.min(u8x16::splat(0x1f)).simd_eq(lane);
        let found = (is_low ^ lane.simd_eq(u8x16::splat(b'\t'))) | lane.simd_eq(u8x16::splat(0x7f));
        bits |= u64::from(found.to_bitmask()) << (16 * number);
    }
    bits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn it_finds_what_a_plain_split_does(text in "([a-zé\t ]{0,70}|\n|\r|\x1b|\x7f|\x00){0,12}") {
            let mut found = Vec::new();
            each_line(text.as_bytes(), |line| found.push((&text[line.bytes], line.needs_drawing, line.has_break)));
            let plainly = text.split_inclusive('\n').map(|whole| {
                let line = whole.trim_end_matches('\n').trim_end_matches('\r');
                (line, line.bytes().any(is_control), whole.ends_with('\n'))
            });
            prop_assert_eq!(found, plainly.collect::<Vec<_>>());
        }
    }
}
