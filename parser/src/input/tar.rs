//! Lists the files in a tar.

use super::archive;
use super::member::{Member, Window};
use crate::error::Error;
use crate::model::{Notice, NoticeKind};

const BLOCK: u64 = 512;

pub(super) fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

/// The files of the uncompressed tar in `window`.
pub(super) fn members(window: &Window, notices: &mut Vec<Notice>) -> Result<Vec<Member>, Error> {
    let (mut members, mut is_whole, mut tar) = (Vec::new(), true, tar::Archive::new(window.clone()));
    let mut end_of_files = 0;
    for entry in tar.entries_with_seek()? {
        let Ok(entry) = entry else {
            is_whole = false;
            break;
        };
        let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_string();
        let content = window.slice(entry.raw_file_position(), entry.size());
        end_of_files =
            entry.raw_file_position().saturating_add(entry.size()).min(window.length()).next_multiple_of(BLOCK);
        is_whole &= content.length() == entry.size();
        if entry.header().entry_type().is_file() && !archive::is_clutter(&name) {
            members.push(Member::of(name, content));
        }
        archive::check_count(members.len())?;
    }
    // A tar ends with empty blocks. Without one, it was cut off between two files.
    if !is_whole || window.length() < end_of_files + BLOCK {
        notices
            .push(Notice::new(NoticeKind::Damaged, "The tar is cut off or damaged. These are the files before that."));
    }
    if members.is_empty() { Err(Error::Damaged("the tar holds no file".into())) } else { Ok(members) }
}
