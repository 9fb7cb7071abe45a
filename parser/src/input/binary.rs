//! Tells a log from a file that is no text.

/// What a file that starts with `head` is, if it is a known kind of binary file.
pub(super) fn kind(head: &[u8]) -> Option<&'static str> {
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
        (257, b"ustar", "a tar nested too deeply"),
        (0, b"\xff\xfe\0\0", "UTF-32 (save it as UTF-8)"),
        (0, b"\0\0\xfe\xff", "UTF-32 (save it as UTF-8)"),
    ];
    MAGIC.iter().find(|(at, magic, _)| head.get(*at..).is_some_and(|rest| rest.starts_with(magic))).map(|known| known.2)
}

/// Gives a message if most characters in `head` have a NUL byte beside them, as in UTF-16 without a byte order mark.
pub(super) fn unmarked_utf16(head: &[u8]) -> Option<&'static str> {
    let pairs = head[..head.len().min(2048)].as_chunks::<2>().0;
    let halves = pairs.iter().filter(|pair| (pair[0] == 0) != (pair[1] == 0)).count();
    (pairs.len() > 3 && halves * 4 > pairs.len() * 3).then_some("UTF-16 without a byte order mark (save it as UTF-8)")
}

/// Whether `head` has more control bytes than any log. Runs count once: a rotated log may hold long runs of NUL.
pub(super) fn looks_binary(head: &[u8]) -> bool {
    let runs: Vec<u8> = head.chunk_by(|a, b| a == b).take(8192).map(|run| run[0]).collect();
    runs.iter().filter(|&&byte| is_binary_byte(byte)).count() * 25 > runs.len()
}

/// Whether `byte` is a control character that no terminal acts on, and that is therefore a sign of binary data.
pub fn is_binary_byte(byte: u8) -> bool {
    matches!(byte, 0..7 | 0x10..0x1a | 0x1c..0x20)
}
