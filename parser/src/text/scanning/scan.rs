//! The one scan for literals that wakes readers and rules.
//!
//! A cue is a literal that stands anywhere in a row or, written after `^`, at its start past any indentation. In a
//! start cue `0` stands for any run of digits.

use super::literals::Literals;

const SIEVED_BYTES: usize = 6;

/// Tells which owners' cues a row holds.
pub(crate) struct Scanner {
    starts: Trie,
    anywhere: Literals,
}

impl Scanner {
    pub fn new<'a>(cues: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let mut starts = Trie::new();
        let mut literals = Vec::new();
        for (cue, owner) in cues {
            if let Some(start) = cue.strip_prefix('^') {
                starts.insert(start.as_bytes(), owner);
            } else {
                literals.push((cue, owner));
            }
        }
        Self { starts, anywhere: Literals::new(literals) }
    }

    /// A scanner whose cues all stand at the start of a row, and are given without their `^`.
    pub fn of_starts<'a>(cues: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let mut scanner = Self::new([]);
        for (cue, owner) in cues {
            scanner.starts.insert(cue.as_bytes(), owner);
        }
        scanner
    }

    /// Puts into `owners` those with a cue in `text`, each once and in order.
    pub fn scan(&self, text: &str, owners: &mut Vec<u32>) {
        self.scan_start(text, owners);
        self.add_from_anywhere(text, owners);
    }

    /// Puts into `owners` those with a cue that `text` starts with.
    pub fn scan_start(&self, text: &str, owners: &mut Vec<u32>) {
        owners.clear();
        self.starts.find(text.as_bytes().trim_ascii_start(), owners);
    }

    /// Adds to `owners` those with a cue that may stand anywhere, and leaves each once and in order.
    pub fn add_from_anywhere(&self, text: &str, owners: &mut Vec<u32>) {
        self.anywhere.find(text.as_bytes(), &mut |_, found| owners.extend(found));
        if owners.len() > 1 {
            owners.sort_unstable();
            owners.dedup();
        }
    }
}

/// Node 0 stands for "none". The nodes of a cue's own end lie side by side, so that a walk stays in the cache.
struct Trie {
    /// Most rows start with no cue, and this tells so without a walk. Each cue has one of 64 bits, which it sets for
    /// every byte that it allows at each of the first places. A row can hold a cue only if a bit is set at all of them.
    allowed: Box<[[u64; 256]; SIEVED_BYTES]>,
    cue_count: usize,
    roots: [u32; 256],
    nodes: Vec<Node>,
    /// The owners of the cues that end at each node.
    owners: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    byte: u8,
    has_owners: bool,
    child: u32,
    sibling: u32,
}

impl Trie {
    fn new() -> Self {
        Self {
            allowed: Box::new([[0; 256]; SIEVED_BYTES]),
            cue_count: 0,
            roots: [0; 256],
            nodes: vec![Node::default()],
            owners: vec![Vec::new()],
        }
    }

    fn insert(&mut self, cue: &[u8], owner: u32) {
        self.allow(cue);
        let mut at = 0;
        for byte in folded(cue) {
            at = self.child(at, byte).unwrap_or_else(|| {
                let new = self.nodes.len() as u32;
                let first =
                    if at == 0 { &mut self.roots[usize::from(byte)] } else { &mut self.nodes[at as usize].child };
                let sibling = std::mem::replace(first, new);
                self.nodes.push(Node { byte, sibling, ..Node::default() });
                self.owners.push(Vec::new());
                new
            });
        }
        self.nodes[at as usize].has_owners = true;
        self.owners[at as usize].push(owner);
    }

    fn allow(&mut self, cue: &[u8]) {
        let bit = 1 << (self.cue_count % 64);
        self.cue_count += 1;
        // A run of digits has any length, so the places after its start may hold anything.
        let fixed = cue.iter().position(u8::is_ascii_digit).map_or(cue.len(), |digit| digit + 1);
        for (place, allowed) in self.allowed.iter_mut().enumerate() {
            let bytes = match cue[..fixed].get(place) {
                Some(byte) if byte.is_ascii_digit() => b'0'..=b'9',
                Some(&byte) => byte..=byte,
                None => 0..=u8::MAX,
            };
            for byte in bytes {
                allowed[usize::from(byte)] |= bit;
            }
        }
    }

    fn may_hold_cue(&self, text: &[u8]) -> bool {
        let Some(start) = text.first_chunk::<SIEVED_BYTES>() else { return true };
        (0..SIEVED_BYTES).fold(u64::MAX, |bits, place| bits & self.allowed[place][usize::from(start[place])]) != 0
    }

    fn find(&self, text: &[u8], owners: &mut Vec<u32>) {
        if !self.may_hold_cue(text) {
            return;
        }
        let mut at = 0;
        for byte in folded(text) {
            let Some(child) = self.child(at, byte) else { return };
            at = child;
            if self.nodes[at as usize].has_owners {
                owners.extend(&self.owners[at as usize]);
            }
        }
    }

    fn child(&self, node: u32, byte: u8) -> Option<u32> {
        let mut child = if node == 0 { self.roots[usize::from(byte)] } else { self.nodes[node as usize].child };
        while child != 0 && self.nodes[child as usize].byte != byte {
            child = self.nodes[child as usize].sibling;
        }
        (child != 0).then_some(child)
    }
}

/// `bytes` with each run of digits as one `0`.
fn folded(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let mut in_number = false;
    bytes.iter().filter_map(move |&byte| match (std::mem::replace(&mut in_number, byte.is_ascii_digit()), in_number) {
        (_, false) => Some(byte),
        (false, true) => Some(b'0'),
        (true, true) => None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn the_scan_finds_what_a_plain_search_does(
            cues in prop::collection::vec(r"[abc]{4,7}|\^[ab0]{1,3}", 1..12),
            text in "[ ]{0,2}[abc12]{0,40}|[x]{115,135}[abc]{0,20}",
        ) {
            let start = String::from_utf8(folded(text.trim_start().as_bytes()).collect()).unwrap();
            let holds = |cue: &str| match cue.strip_prefix('^') {
                Some(cue) => start.as_bytes().starts_with(&folded(cue.as_bytes()).collect::<Vec<_>>()),
                None => text.contains(cue),
            };
            let numbered = || cues.iter().map(String::as_str).zip(0..);
            let mut owners = Vec::new();
            Scanner::new(numbered()).scan(&text, &mut owners);
            prop_assert_eq!(owners, numbered().filter(|(cue, _)| holds(cue)).map(|(_, n)| n).collect::<Vec<_>>());
        }
    }
}
