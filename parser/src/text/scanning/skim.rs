//! Finds the lines of a file that hold a few literals, about as fast as the file can be read. No row is cut.

use std::io;
use std::ops::Range;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::text::bytes::Bytes;

const CHUNK: u64 = 1 << 20;
/// The lines within this many bytes of either end of the file are kept too, since they tell its host and its verdict.
const END_BYTES: u64 = 4096;

/// Some whole lines of a file.
#[derive(Default)]
pub(crate) struct Skim {
    pub text: Vec<u8>,
    pub lines: Vec<KeptLine>,
}

pub(crate) struct KeptLine {
    /// Where it stands in the file.
    pub bytes: Range<u64>,
    /// This leaves out the lines of any part that was not skimmed.
    pub number: u64,
}

impl Skim {
    /// Keeps each line from `start` on that holds one of `marks`, and the line below it. It gives `None` once that is
    /// over `most_bytes`. It awaits `pause` with the offset that it will read next.
    pub async fn of(
        file: &dyn Bytes,
        start: u64,
        marks: &[&str],
        most_bytes: u64,
        pause: &mut impl AsyncFnMut(u64),
    ) -> io::Result<Option<Self>> {
        let finders: Vec<Finder> = marks.iter().map(Finder::new).collect();
        let (mut skim, mut offset, mut number) = (Self::default(), 0, 1);
        let (mut buffer, mut follows_mark) = (vec![0; CHUNK as usize], false);
        while offset < file.size() && skim.text.len() as u64 <= most_bytes {
            let is_head = offset == 0;
            let wanted = (file.size() - offset).min(if is_head { END_BYTES } else { CHUNK });
            if !is_head {
                pause(offset).await;
            }
            let chunk = &mut buffer[..wanted as usize];
            file.read_exactly(offset, chunk)?;
            let is_last = offset + wanted == file.size();
            let chunk = &chunk[..memrchr(b'\n', chunk).filter(|_| !is_last).map_or(chunk.len(), |at| at + 1)];
            let tail = if is_head { 0 } else { file.size().saturating_sub(END_BYTES + offset) };
            let mut counted = 0;
            for line in wanted_lines(chunk, &finders, tail.min(wanted) as usize, &mut follows_mark) {
                number += memchr_iter(b'\n', &chunk[counted..line.start]).count() as u64;
                counted = line.start;
                skim.keep(&chunk[line.clone()], offset + line.start as u64, number);
            }
            number += memchr_iter(b'\n', &chunk[counted..]).count() as u64;
            offset = start.max(offset + chunk.len() as u64);
        }
        Ok((skim.text.len() as u64 <= most_bytes).then_some(skim))
    }

    fn keep(&mut self, line: &[u8], offset: u64, number: u64) {
        let end = offset + line.len() as u64;
        match self.lines.last_mut().filter(|last| last.number == number && last.bytes.end == offset) {
            // A long line goes on in the next chunk.
            Some(last) => last.bytes.end = end,
            None => {
                self.text.extend(self.text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
                self.lines.push(KeptLine { bytes: offset..end, number });
            }
        }
        self.text.extend_from_slice(line);
    }
}

/// The lines of `chunk` that have a mark, stand below one, or reach past `tail`. `follows_mark` is carried from one
/// chunk to the next.
fn wanted_lines(chunk: &[u8], marks: &[Finder], tail: usize, follows_mark: &mut bool) -> Vec<Range<usize>> {
    let mut found: Vec<usize> = marks.iter().flat_map(|mark| mark.find_iter(chunk)).collect();
    found.sort_unstable();
    let (mut found, mut lines, mut at) = (found.into_iter().peekable(), Vec::new(), 0);
    while at < chunk.len() {
        let within = if *follows_mark { at } else { found.peek().map_or(tail, |&mark| mark.min(tail)).max(at) };
        if within >= chunk.len() {
            break;
        }
        let start = memrchr(b'\n', &chunk[at..within]).map_or(at, |before| at + before + 1);
        at = memchr(b'\n', &chunk[within..]).map_or(chunk.len(), |length| within + length + 1);
        *follows_mark = std::iter::from_fn(|| found.next_if(|&mark| mark < at)).count() > 0;
        lines.push(start..at);
    }
    lines
}
