//! Text as it comes out of tables, mails and other encodings. The first byte chooses the damage.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((damage, bytes)) = bytes.split_first() else { return };
    let around = |before: &str, after: &str| -> Vec<u8> {
        bytes
            .split(|&byte| byte == b'\n')
            .flat_map(|line| [before.as_bytes(), line, after.as_bytes()].concat())
            .collect()
    };
    let mail = |encoding: &str| {
        [format!("From: a@example.com\nSubject: b\nContent-Transfer-Encoding: {encoding}\n\n").as_bytes(), bytes]
            .concat()
    };
    let damaged = match damage % 8 {
        0 => around("| ", " |\n"),
        1 => around("> ", "\r\n"),
        2 => around("", " "),
        3 => around("", "\r"),
        4 => [0xff, 0xfe].into_iter().chain(bytes.iter().flat_map(|&byte| [byte, byte & 0xd8 & byte >> 1])).collect(),
        5 => mail("quoted-printable"),
        6 => [b"PK\x03\x04", bytes].concat(),
        _ => bytes.to_vec(),
    };
    whyred_fuzz::open(&damaged, false);
});
