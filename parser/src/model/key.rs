//! Hashes that stand for names. Histories and triages store them, so they must never change.

/// It is short enough for JSON's numbers, and is the same after redaction.
pub(crate) type Key = u64;

/// The key of the subject of this `kind` and `name`.
pub(crate) fn key_of(kind: &str, name: &str) -> Key {
    let hash = blake3::Hasher::new().update(kind.as_bytes()).update(b"\0").update(name.as_bytes()).finalize();
    hash.as_bytes()[..6].iter().fold(0, |key, &byte| key << 8 | Key::from(byte))
}
