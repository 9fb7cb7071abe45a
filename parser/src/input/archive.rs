//! Lists the files in a zip.

use std::io::{self, BufReader, Read};

use zip::{CompressionMethod, ZipArchive};

use super::member::{Member, Window};
use crate::error::Error;
use crate::limits;
use crate::model::{Notice, NoticeKind, words};
use crate::text::decode;

pub(super) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// The files of the zip in `window`.
pub(super) fn members(window: &Window, notices: &mut Vec<Notice>) -> Result<Vec<Member>, Error> {
    let mut unreadable = 0;
    let mut members = match ZipArchive::new(BufReader::new(window.clone())) {
        Ok(archive) => listed(archive, window, &mut unreadable)?,
        Err(_) => {
            let text = "The zip is cut off or damaged. These are the files that could be found in it.";
            notices.push(Notice::new(NoticeKind::Damaged, text));
            salvaged(window)?
        }
    };
    members.retain(|member| !member.name.ends_with('/') && !is_clutter(&member.name));
    let left_out = format!("{} encrypted, damaged or not deflated", words::count(unreadable, "file"));
    match (members.is_empty(), unreadable) {
        (true, 0) => return Err(Error::Damaged("the zip holds no file".into())),
        (true, _) => return Err(Error::Damaged(format!("the zip has {left_out}"))),
        (false, 0) => {}
        (false, _) => notices.push(Notice::new(NoticeKind::Skipped, format!("Left out of the zip: {left_out}."))),
    }
    Ok(members)
}

/// Whether a file manager put the file at `path` there, for its own use.
pub(super) fn is_clutter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    path.starts_with("__MACOSX/") || name.starts_with("._") || matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
}

/// Fails if `count` files are more than may be opened together.
pub(super) fn check_count(count: usize) -> Result<(), Error> {
    if count > limits::FILES {
        return Err(Error::TooLarge(format!("{} files", words::number(limits::FILES as u64))));
    }
    Ok(())
}

fn listed(
    mut archive: ZipArchive<BufReader<Window>>,
    window: &Window,
    unreadable: &mut u64,
) -> Result<Vec<Member>, Error> {
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).ok().filter(|file| !file.encrypted()).and_then(|file| {
            let deflated = file.compression() == CompressionMethod::DEFLATE;
            (deflated || file.compression() == CompressionMethod::STORE).then_some(())?;
            let window = window.slice(file.data_start()?, file.compressed_size());
            let name = decode(file.name_raw()).replace('\\', "/");
            Some(Member { deflated, crc: Some(file.crc32()), ..Member::of(name, window) })
        });
        *unreadable += u64::from(member.is_none());
        members.extend(member.filter(|member| !member.name.ends_with('/')));
        check_count(members.len())?;
    }
    Ok(members)
}

/// Finds a damaged zip's files by their own headers. A download that broke off lacks the directory, which stands last.
fn salvaged(window: &Window) -> Result<Vec<Member>, Error> {
    const STRIDE: u64 = 1 << 20;
    let mut members = Vec::new();
    for start in (0..window.length()).step_by(STRIDE as usize) {
        let block = read(window, start, STRIDE + 3)?;
        for at in memchr::memmem::find_iter(&block, b"PK\x03\x04") {
            members.extend(local_file(window, start + at as u64)?);
            check_count(members.len())?;
        }
    }
    Ok(members)
}

fn local_file(window: &Window, at: u64) -> io::Result<Option<Member>> {
    let header = read(window, at, 30)?;
    if header.len() < 30 {
        return Ok(None);
    }
    let short = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (encrypted, method, size) = (short(6) & 1 == 1, short(8), short(18) | short(20) << 16);
    if encrypted || !matches!(method, 0 | 8) || short(26) > 1024 {
        return Ok(None);
    }
    let name = decode(&read(window, at + 30, short(26))?).into_owned();
    // A streamed entry states no size, but deflate finds its own end.
    let window = window.slice(at + 30 + short(26) + short(28), if size == 0 && method == 8 { u64::MAX } else { size });
    Ok(Some(Member { deflated: method == 8, ..Member::of(name, window) }))
}

fn read(window: &Window, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    window.slice(start, length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
