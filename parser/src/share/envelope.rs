//! Puts a link's frames into a URL, and fits as much as possible into its length.

use super::{ShareOptions, frames};
use crate::error::Error;
use crate::limits;

pub(super) const MARK: &str = "#d=";
pub(super) const VERSION: u8 = b'1';
pub(super) const KIND_BUILD: u8 = b'b';
pub(super) const KIND_COMPARISON: u8 = b'c';

/// The link with these frames, unless it is too long.
pub(super) fn url(kind: u8, contents: [Vec<u8>; 2], options: &ShareOptions) -> Option<String> {
    let base = options.base.split('#').next().unwrap_or_default();
    let is_small = contents[0].len() + contents[1].len() <= limits::LINK_BYTES;
    let url =
        is_small.then(|| format!("{base}{MARK}{}{}{}", char::from(VERSION), char::from(kind), frames::pack(&contents)));
    url.filter(|url| url.len() <= options.max_length)
}

/// Finds the link that holds as many of `items` as fit. `url` is the link with none. `attempt` makes the link with a
/// given number, or gives `None` if that is too long.
pub(super) fn longest(mut url: String, items: usize, attempt: impl Fn(usize) -> Option<String>) -> String {
    // Doubling first keeps the work in step with the link's length, not the build's size.
    let (mut fits, mut too_many) = (0, items + 1);
    while too_many - fits > 1 {
        let count = (fits * 2 + 32).min(fits.midpoint(too_many));
        match attempt(count) {
            Some(longer) => (fits, url) = (count, longer),
            None => too_many = count,
        }
    }
    url
}

pub(super) fn too_short(options: &ShareOptions) -> Error {
    Error::TooLarge(format!("{} characters for a link: not even the verdict fits", options.max_length))
}

/// Gives the base-62 digits of a link that [`url`] has made.
pub(super) fn payload(url: &str) -> &[u8] {
    url.rsplit_once(MARK).map_or(&[], |(_, rest)| &rest.as_bytes()[2..])
}
