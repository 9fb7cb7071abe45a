//! Finds any of hundreds of literals in a row.
//!
//! An automaton such as `aho-corasick` waits for one table look-up at each byte before it can start the next, and took
//! a quarter of all parsing time. This hashes four bytes at every second offset and looks them up in a bit set; the
//! look-ups do not depend on each other. Each literal is entered under two neighbouring windows, so one of them always
//! falls on an even offset.

use std::ops::Range;

const BITS: u32 = 18;
const WINDOW: usize = 4;

pub(crate) struct Literals {
    filter: Box<[u8; 1 << (BITS - 3)]>,
    /// A window, and where in which literal it stands; sorted by its byte of the filter.
    windows: Vec<(u32, usize, usize)>,
    /// This says where the windows of each byte of the filter start.
    starts: Vec<u32>,
    /// Each literal, with the owners that wait for it. None is shorter than a window.
    literals: Vec<(Vec<u8>, Vec<u32>)>,
}

impl Literals {
    pub fn new(mut cues: Vec<(&str, u32)>) -> Self {
        cues.sort();
        let shared = |same: &[(&str, u32)]| (same[0].0.as_bytes().to_vec(), same.iter().map(|cue| cue.1).collect());
        let literals: Vec<(Vec<u8>, Vec<u32>)> = cues.chunk_by(|a, b| a.0 == b.0).map(shared).collect();
        let mut windows = Vec::new();
        for (index, (literal, _)) in literals.iter().enumerate() {
            let commonness = |&at: &usize| commonness(word(&literal[at..])) + commonness(word(&literal[at + 1..]));
            match (0..literal.len() - WINDOW).min_by_key(commonness) {
                Some(at) => windows.extend([at, at + 1].map(|at| (word(&literal[at..]), at, index))),
                None => {
                    // The second window takes in whichever byte follows.
                    let followed = |next| (word(&[literal[1], literal[2], literal[3], next]), 1, index);
                    windows.push((word(literal), 0, index));
                    windows.extend((b'\t'..=b'~').chain(0xc2..=0xf4).map(followed));
                }
            }
        }
        windows.sort_by_key(|window| slot(window.0).0);
        let mut starts = vec![0; (1 << (BITS - 3)) + 1];
        windows.iter().for_each(|window| starts[slot(window.0).0 + 1] += 1);
        (1..starts.len()).for_each(|byte| starts[byte] += starts[byte - 1]);
        let mut filter = Box::new([0; 1 << (BITS - 3)]);
        windows.iter().map(|window| slot(window.0)).for_each(|(byte, bit)| filter[byte] |= bit);
        Self { filter, windows, starts, literals }
    }

    /// Gives `found` the place of each literal in `text`, in no order, and its owners.
    pub fn find(&self, text: &[u8], found: &mut impl FnMut(Range<usize>, &[u32])) {
        let passes = |window: u32| {
            let (byte, bit) = slot(window);
            self.filter[byte] & bit != 0
        };
        let mut start = 0;
        while start + WINDOW <= text.len() {
            // A bit for each of up to 64 windows, the last in the lowest. A branch on each would double the time.
            let (mut passed, mut rest) = (0u64, &text[start..text.len().min(start + 2 * 63 + WINDOW)]);
            while let Some(window) = rest.first_chunk::<WINDOW>() {
                passed = passed << 1 | u64::from(passes(word(window)));
                (rest, start) = (&rest[2..], start + 2);
            }
            while passed != 0 {
                self.confirm(text, start - 2 - 2 * passed.trailing_zeros() as usize, found);
                passed &= passed - 1;
            }
        }
        // A short literal at the very end has no byte after it for its second window.
        if let Some(last) = text.len().checked_sub(WINDOW).filter(|&at| at % 2 == 1 && passes(word(&text[at..]))) {
            self.confirm(text, last, found);
        }
    }

    fn confirm(&self, text: &[u8], at: usize, found: &mut impl FnMut(Range<usize>, &[u32])) {
        let window = word(&text[at..]);
        let byte = slot(window).0;
        let candidates = self.windows[self.starts[byte] as usize..self.starts[byte + 1] as usize].iter();
        for &(_, offset, index) in candidates.filter(|known| known.0 == window) {
            let (literal, waiting) = &self.literals[index];
            let there = at.checked_sub(offset).and_then(|start| text.get(start..start + literal.len()));
            // The ends tell most near misses apart, without a call.
            if there.is_some_and(|there| there[0] == literal[0] && there.last() == literal.last() && there == literal) {
                found(at - offset..at - offset + literal.len(), waiting);
            }
        }
    }
}

fn word(bytes: &[u8]) -> u32 {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
}

fn slot(window: u32) -> (usize, u8) {
    let hash = window.wrapping_mul(0x9e37_79b1) >> (32 - BITS);
    (hash as usize >> 3, 1 << (hash & 7))
}

/// Roughly how often a window stands in a log. The start or end of one word is in many others; where two meet is not.
fn commonness(window: u32) -> u32 {
    let of_byte = |byte: u8| match byte {
        b' ' | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' | b'-' | b'=' | b'.' | b'/' => 4,
        b'l' | b'c' | b'd' | b'm' | b'p' | b'u' | b'g' | b'0'..=b'9' => 3,
        b'a'..=b'z' | b':' | b'_' => 2,
        _ => 1,
    };
    let bytes = window.to_le_bytes();
    let shape = match bytes.map(|byte| byte.is_ascii_alphabetic()) {
        [true, false, _, true] | [true, _, false, true] => 0,
        _ if bytes[0] == b' ' || bytes[3] == b' ' => 7,
        _ => 4,
    };
    bytes.into_iter().map(of_byte).sum::<u32>() + shape
}
