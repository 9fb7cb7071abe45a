//! Prefixes that leave the text for the gutter. One style holds for a whole log, so that the times which programs
//! print in their own lines stay where they are.

use super::time::{self, DAY};

/// Reads the prefix of a line.
pub(crate) type Stamper = fn(&[u8]) -> Option<Stamp>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    /// How many bytes the prefix has, with the space that follows it.
    pub length: usize,
    /// Milliseconds since 1970, or since midnight if it is less than a day.
    pub time: Option<i64>,
    /// The host says that the line continues the one before.
    pub continues: bool,
}

impl Stamp {
    pub fn new(length: usize, time: Option<i64>) -> Self {
        Self { length, time, continues: false }
    }

    /// Both prefixes as one. The inner one's time is closer to when the line was printed.
    pub(crate) fn followed_by(self, inner: Self) -> Self {
        Self { length: self.length + inner.length, time: inner.time.or(self.time), ..inner }
    }
}

/// The first of `stampers` that fits at least one in `share` lines of `head`.
pub(crate) fn detect(head: &str, stampers: &[Stamper], share: usize) -> Option<Stamper> {
    if stampers.is_empty() {
        return None;
    }
    let lines = head.lines().map(|line| line.trim_start_matches('\u{feff}')).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(2000).collect();
    let enough = lines.len().div_ceil(share).max(1);
    let stamped = |stamper: Stamper| lines.iter().filter_map(|line| stamper(line.as_bytes())?.time).count();
    stampers.iter().copied().find(|&stamper| stamped(stamper) >= enough)
}

/// The styles that any log may have.
pub(crate) const COMMON: &[Stamper] = &[dated, bracketed, clock];

/// `2024-05-01T10:00:00.1234567Z `, `2024/05/01 10:00:00 `
pub(crate) fn dated(line: &[u8]) -> Option<Stamp> {
    let (time, length) = time::date_time(line)?;
    spaced(line, length, time)
}

/// `[2024-05-01T10:00:00.123Z] `, `[10:00:00] `
pub(crate) fn bracketed(line: &[u8]) -> Option<Stamp> {
    let inner = line.strip_prefix(b"[")?;
    let (time, length) = time::date_time(inner).or_else(|| time::clock(inner))?;
    (inner.get(length) == Some(&b']')).then(|| spaced(line, length + 2, time))?
}

/// `10:00:00 `
pub(crate) fn clock(line: &[u8]) -> Option<Stamp> {
    let (time, length) = time::clock(line)?;
    spaced(line, length, time)
}

/// `10:00:00` and two spaces, as copied from a Jenkins page.
pub(crate) fn wide_clock(line: &[u8]) -> Option<Stamp> {
    let stamp = clock(line)?;
    (line.get(stamp.length) == Some(&b' ')).then_some(Stamp { length: stamp.length + 1, ..stamp })
}

fn spaced(line: &[u8], length: usize, time: i64) -> Option<Stamp> {
    match line.get(length) {
        Some(b' ' | b'\t') => Some(Stamp::new(length + 1, Some(time))),
        None | Some(b'\r') => Some(Stamp::new(length, Some(time))),
        _ => None,
    }
}

/// Puts a time without a date on the day of `previous`, or on the next if the clock fell by hours.
pub(crate) fn on_calendar(time: i64, previous: Option<i64>) -> i64 {
    match previous {
        Some(previous) if time < DAY => {
            let same_day = previous - previous.rem_euclid(DAY) + time;
            same_day + if same_day < previous - DAY / 24 { DAY } else { 0 }
        }
        _ => time,
    }
}
