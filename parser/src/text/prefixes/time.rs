//! Dates, clock times and durations as logs write them, in milliseconds.

pub(crate) const DAY: i64 = 86_400_000;

/// `2024-05-01T10:00:00.123Z`, also with slashes, a space for the `T`, or an offset. Gives the time and its length.
pub(crate) fn date_time(bytes: &[u8]) -> Option<(i64, usize)> {
    let &[c1, c2, y1, y2, b'-' | b'/', m1, m2, b'-' | b'/', d1, d2, b'T' | b' ', ..] = bytes else { return None };
    let days = days_since_1970(pair(c1, c2)? * 100 + pair(y1, y2)?, pair(m1, m2)?, pair(d1, d2)?)?;
    let (time, length) = clock(&bytes[11..])?;
    let (offset, zone_length) = zone(&bytes[11 + length..]).unwrap_or((0, 0));
    Some((days * DAY + time - offset, 11 + length + zone_length))
}

/// `10:00:00` and an optional fraction. Gives the time since midnight and its length.
pub(crate) fn clock(bytes: &[u8]) -> Option<(i64, usize)> {
    let &[h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = bytes else { return None };
    let time = ((pair(h1, h2)? * 60 + pair(m1, m2)?) * 60 + pair(s1, s2)?) * 1000;
    let [b'.' | b',', fraction @ ..] = rest else { return Some((time, 8)) };
    let length = fraction.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let milliseconds =
        fraction[..length].iter().zip([100, 10, 1]).map(|(digit, worth)| i64::from(digit - b'0') * worth);
    Some((time + milliseconds.sum::<i64>(), if length == 0 { 8 } else { 9 + length }))
}

/// The number that two digits spell. It runs several times for each row, and a build for size would not inline it.
#[inline(always)]
fn pair(tens: u8, ones: u8) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens.max(ones) < 10).then(|| i64::from(tens * 10 + ones))
}

/// Reads seconds since some start, which have a fraction or an `s`: `12.5`, `40s`. Gives the time and its length.
pub(crate) fn elapsed(bytes: &[u8]) -> Option<(i64, usize)> {
    let number = bytes.iter().take(15).take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    let has_unit = bytes.get(number) == Some(&b's');
    let seconds: f64 = str::from_utf8(&bytes[..number]).ok()?.parse().ok()?;
    (has_unit || bytes[..number].contains(&b'.')).then(|| ((seconds * 1000.0) as i64, number + usize::from(has_unit)))
}

/// The first time that stands anywhere in a line's prefix.
pub(crate) fn find(prefix: &[u8]) -> Option<i64> {
    let starts_number = |&at: &usize| prefix[at].is_ascii_digit() && (at == 0 || !prefix[at - 1].is_ascii_digit());
    (0..prefix.len()).filter(starts_number).find_map(|at| {
        let (before, rest) = prefix.split_at(at);
        let is_bracketed =
            |&(_, length): &(i64, usize)| before.trim_ascii_end().ends_with(b"[") && rest.get(length) == Some(&b']');
        let exact = date_time(rest).or_else(|| elapsed(rest).filter(is_bracketed));
        exact.map(|(time, _)| time).or_else(|| wall_clock(rest))
    })
}

/// Reads a clock as people write it, with an hour of one or two digits and perhaps AM or PM.
fn wall_clock(bytes: &[u8]) -> Option<i64> {
    const HALF_DAY: i64 = DAY / 2;
    let padded = if bytes.get(1) == Some(&b':') { &[b"0", bytes].concat() } else { bytes };
    let (time, length) = clock(padded)?;
    Some(match padded[length..].trim_ascii_start() {
        [b'A', b'M', ..] => time % HALF_DAY,
        [b'P', b'M', ..] => time % HALF_DAY + HALF_DAY,
        _ => time,
    })
}

/// Whether `word` is a short English name of a month or a weekday, or AM or PM.
pub(crate) fn is_calendar_word(word: &[u8]) -> bool {
    const NAMES: &[u8] = b"MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";
    matches!(word, b"AM" | b"PM") || word.len() == 3 && NAMES.chunks(3).any(|name| name == word)
}

/// `Z`, `+02:00` or `-0700`. Gives the offset and its length.
pub(crate) fn zone(bytes: &[u8]) -> Option<(i64, usize)> {
    let (sign, hours, minutes, length) = match bytes {
        [b'Z', ..] => return Some((0, 1)),
        [sign @ (b'+' | b'-'), _, _, b':', _, _, ..] => (sign, &bytes[1..3], &bytes[4..6], 6),
        [sign @ (b'+' | b'-'), _, _, _, _, ..] => (sign, &bytes[1..3], &bytes[3..5], 5),
        _ => return None,
    };
    let offset = (digits(hours)? * 60 + digits(minutes)?) * 60_000;
    Some((if *sign == b'-' { -offset } else { offset }, length))
}

/// It runs for each row with a date, and a build for size would not inline it.
#[inline(always)]
pub(crate) fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    if !(1..=12).contains(&month) || !(1..=31).contains(&day) {
        return None;
    }
    // With years that start in March, the leap day is a year's last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    Some(year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469)
}

/// `1.5s`, `1m 03s`, `6m:28s`, `250ms`, `2 h`, `0:01:02.5`, `01:02 min`, or bare seconds.
pub(crate) fn duration(text: &str) -> Option<u64> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut total, mut sexagesimal) = (0.0, None::<f64>);
    let mut rest = text.trim();
    if rest.is_empty() {
        return None;
    }
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_number(c)).unwrap_or(rest.len()));
        let number: f64 = number.parse().ok()?;
        let (unit, tail) = tail.split_at(tail.find(is_number).unwrap_or(tail.len()));
        rest = tail;
        if unit == ":" {
            sexagesimal = Some((sexagesimal.unwrap_or(0.0) + number) * 60.0);
            continue;
        }
        let scale = match unit.trim_matches([' ', ':', ',']) {
            "ms" => 1.0,
            "" | "s" | "sec" | "secs" | "second" | "seconds" => 1e3,
            "m" | "min" | "mins" | "minute" | "minutes" => 60e3,
            "h" | "hour" | "hours" => 3600e3,
            _ => return None,
        };
        // In Maven's `01:02 min` the unit names the first number.
        total += sexagesimal.take().map_or(number * scale, |high| (high + number) * (scale / 60.0).max(1e3));
    }
    (total < 1e13).then(|| total.round() as u64)
}

/// A number of at most 15 digits, so that sums of times cannot overflow.
pub(crate) fn digits(bytes: &[u8]) -> Option<i64> {
    let add = |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
    if bytes.len() > 15 { None } else { bytes.iter().try_fold(0, add) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_milliseconds_since_1970() {
        assert_eq!(date_time(b"2024-02-29T10:00:00.1234567Z x"), Some((1_709_200_800_123, 28)));
        assert_eq!(date_time(b"1970/01/01 02:00:00+0200"), Some((0, 24)));
        assert_eq!(date_time(b"2024-13-01T10:00:00Z"), None);
    }

    #[test]
    fn durations_in_each_tools_spelling() {
        for (text, ms) in [
            ("1.08s", 1080),
            ("1m 03s", 63_000),
            ("6m:28s", 388_000),
            ("11.790 s", 11_790),
            ("01:02 min", 62_000),
            ("01:02 h", 3_720_000),
            ("6:20:07.557", 22_807_557),
            ("250ms", 250),
        ] {
            assert_eq!(duration(text), Some(ms), "{text}");
        }
        assert_eq!((duration("(cached)"), duration("")), (None, None));
    }
}
