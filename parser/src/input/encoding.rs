//! Tells text from binary data, and turns text into UTF-8.

use crate::text::decode;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Utf16 { big_endian: bool },
    Windows1252,
}

impl Encoding {
    /// None for UTF-8, which may hold stray bytes.
    pub fn detect(head: &[u8]) -> Option<Self> {
        let pairs = head[..head.len().min(2048)].as_chunks::<2>().0;
        let mostly_ascii = |zero: usize| {
            let ascii = pairs.iter().filter(|pair| pair[zero] == 0 && matches!(pair[1 - zero], b'\t'..0x7f)).count();
            pairs.len() > 3 && ascii * 4 > pairs.len() * 3
        };
        if head.starts_with(b"\xff\xfe") || mostly_ascii(1) {
            return Some(Self::Utf16 { big_endian: false });
        }
        if head.starts_with(b"\xfe\xff") || mostly_ascii(0) {
            return Some(Self::Utf16 { big_endian: true });
        }
        // An error without a length is a character that the head's end cut in two.
        let invalid = str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
        (invalid && head.utf8_chunks().all(|chunk| chunk.valid().is_ascii())).then_some(Self::Windows1252)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf16 { .. } => "UTF-16",
            Self::Windows1252 => "Latin-1",
        }
    }

    /// `chunk` in UTF-8. `carry` keeps a character that the chunk's end cut in two.
    #[inline(never)]
    pub fn transcode(self, chunk: &[u8], carry: &mut Vec<u8>) -> Vec<u8> {
        carry.extend_from_slice(chunk);
        let (text, used) = match self {
            Self::Utf16 { big_endian } => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let mut pairs = carry.as_chunks::<2>().0;
                if let [whole @ .., last] = pairs
                    && (0xd800..0xdc00).contains(&unit(*last))
                {
                    pairs = whole;
                }
                let chars = char::decode_utf16(pairs.iter().map(|&pair| unit(pair)));
                (chars.map(|c| c.unwrap_or('\u{fffd}')).collect(), pairs.len() * 2)
            }
            Self::Windows1252 => {
                // UTF-8 may still turn up past the head; it must not be parted.
                let open = carry.iter().rev().take(4).take_while(|byte| !byte.is_ascii()).count();
                let used = carry.len() - if chunk.is_empty() { 0 } else { open };
                (decode(&carry[..used]).into_owned(), used)
            }
        };
        carry.drain(..used);
        text.into_bytes()
    }
}

/// What a file that starts with `head` is, if it is a known kind of binary file.
pub(super) fn binary_kind(head: &[u8]) -> Option<&'static str> {
    const MAGIC: &[(usize, &[u8], &str)] = &[
        (0, b"\x89PNG", "a PNG image"),
        (0, b"\xff\xd8\xff", "a JPEG image"),
        (0, b"GIF89a", "a GIF image"),
        (0, b"%PDF-", "a PDF document"),
        (0, b"\x7fELF", "a compiled program"),
        (0, b"\0asm", "a compiled program"),
        (0, b"PK\x03\x04", "a zip nested too deeply"),
        (0, b"7z\xbc\xaf", "a 7z archive (unpack it first)"),
        (0, b"Rar!\x1a", "a RAR archive (unpack it first)"),
        (4, b"1AY&SY", "a bzip2 file (unpack it first)"),
        (257, b"ustar", "a tar archive (unpack it first)"),
        (0, b"\xff\xfe\0\0", "UTF-32 (save it as UTF-8)"),
        (0, b"\0\0\xfe\xff", "UTF-32 (save it as UTF-8)"),
    ];
    MAGIC.iter().find(|(at, magic, _)| head.get(*at..).is_some_and(|rest| rest.starts_with(magic))).map(|known| known.2)
}

/// Whether `head` has more control bytes than any log. Runs count once: a rotated log may hold long runs of NUL.
pub(super) fn looks_binary(head: &[u8]) -> bool {
    let runs: Vec<u8> = head.chunk_by(|a, b| a == b).take(8192).map(|run| run[0]).collect();
    runs.iter().filter(|byte| matches!(byte, 0..7 | 0x10..0x1a | 0x1c..0x20)).count() * 25 > runs.len()
}
