//! Chooses the host and the layout of a log from its head.

use std::sync::{Arc, LazyLock};

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use super::hosts::{HOSTS, SIMPLE_HOSTS};
use super::lanes::Levels;
use super::tools::TOOLS;
use super::{Collapsed, Host, documents};
use crate::model::words;
use crate::text::prefixes::gutter::Gutter;
use crate::text::prefixes::stamp::{self, Stamper};
use crate::text::{Embedding, Layout, Recovery, Scanner, lead, plain, string_under, wrap};

const LEAST_SCORE: usize = 10;
/// Builds print other hosts' marks too, so no sign counts more often than this.
const MOST_REPEATS: usize = 3;
const OPENING_WEIGHT: usize = 60;
const PREFIX_WEIGHT: usize = 200;
/// The host is sought in so many lines from the start, in turn. What comes later may be another job's log.
const WINDOWS: [usize; 6] = [3, 6, 12, FEW_LINES, MANY_LINES, usize::MAX];
const FEW_LINES: usize = 100;
const MANY_LINES: usize = 600;
/// Lines whose breaks were lost are at least this long.
const COLLAPSED_LENGTH: usize = 120;
/// Loggers that write a JSON object for each line keep its text under one of these keys.
const MESSAGE_KEYS: [&str; 5] = ["log", "msg", "message", "textPayload", "text"];

static EMBEDDINGS: LazyLock<Vec<&Embedding>> =
    LazyLock::new(|| TOOLS.iter().filter_map(|tool| tool.embedding).collect());

/// What a log's head tells of the rest.
#[derive(Default)]
pub(crate) struct Detected {
    pub host: Option<&'static Host>,
    pub layout: Arc<Layout>,
    pub(super) levels: Levels,
}

pub(crate) fn detect(head: &str) -> Detected {
    let gutters = Gutter::candidates(head, &is_mark);
    let message_key = message_key(head);
    let mut layout = Layout { embeddings: &EMBEDDINGS, message_key, ..Layout::default() };
    let found = find_host(head, &gutters, message_key);
    layout.gutter = match found {
        Some(((_, gutter), _)) => gutter.cloned(),
        None => gutters.iter().rfind(|gutter| !gutter.has_level()).cloned(),
    };
    let text = behind(layout.gutter.as_ref(), head);
    if let Some(((host, gutter), window)) = found {
        // A few lines can have a common style by chance, and the whole head may hold another job.
        let wider = std::cmp::max_by_key(window, first_lines(head, FEW_LINES), |text| text.len());
        layout.stamper = stamp::detect(&behind(gutter, window), host.own_stampers, 4)
            .or_else(|| stamper_of(host, &behind(gutter, wider)))
            .or_else(|| stamper_of(host, &text));
    }
    let gutter_has_time = layout.gutter.as_ref().is_some_and(|gutter| gutter.has_time);
    if layout.stamper.is_none() && !gutter_has_time {
        layout.stamper = stamp::detect(&text, stamp::COMMON, 2);
    }
    layout.recovery = is_collapsed(&text).then(|| Recovery::new(&marks(|it| it.row_starts), &marks(|it| it.row_ends)));
    let levels = levels(&bare_lines(first_lines(&text, MANY_LINES)), gutter_has_time || layout.stamper.is_some());
    // The rest of a wrapped line has no prefix, so a log with one on every line was not wrapped.
    let has_prefix = layout.gutter.is_some() || layout.stamper.is_some() || message_key.is_some();
    layout.wrap = if has_prefix && !wrap::is_powershell(head) { None } else { wrap::detect(head) };
    let host = found.map(|((host, _), _)| host);

    Detected { host, levels, layout: Arc::new(layout) }
}

/// The layout of `head` if it is a JSON document, perhaps quoted or numbered, and no log.
pub(crate) fn detect_document(head: &str) -> Option<Detected> {
    let mut layout = Layout::default();
    if !documents::is_json(head.as_bytes()) {
        let start = first_lines(head, FEW_LINES);
        // A document may be a single line, and a gutter shows only in several.
        let lines = format!("{}\n", start.trim_end()).repeat(3);
        let opens_json = |gutter: &Gutter| behind(Some(gutter), start).trim_start().starts_with(['[', '{', ')']);
        let is_json = |gutter: &Gutter| opens_json(gutter) && documents::is_json(behind(Some(gutter), head).as_bytes());
        layout.gutter = Some(Gutter::candidates(&lines, &is_mark).into_iter().find(|it| !it.has_time && is_json(it))?);
    }
    message_key(head).is_none().then(|| Detected { layout: Arc::new(layout), ..Detected::default() })
}

impl Detected {
    /// Literals of the lines that tell which of the host's steps failed. Most hosts have none.
    pub fn step_literals(&self) -> &'static [&'static str] {
        self.host.map_or(&[], |host| host.step_literals)
    }

    /// What the layout hides or changes, in words.
    pub fn repairs(&self) -> Vec<String> {
        let Layout { gutter, recovery, message_key, wrap, .. } = &*self.layout;
        let mut said = Vec::new();
        if let Some(gutter) = gutter.as_ref().filter(|it| !it.is_only_time() && !it.example.trim().is_empty()) {
            let example = words::shorten(&gutter.example.replace('\t', " "), 60);
            said.push(format!("The lines start like \"{example}\", which is left out here."));
        }
        if recovery.is_some() {
            said.push("Line breaks had become spaces. The rows were recovered from the tools' own markers.".into());
        }
        if let Some(wrap) = wrap {
            said.push(format!("A console had wrapped some lines at {} columns. They are shown whole.", wrap.columns));
        }
        if let Some(key) = message_key {
            said.push(format!("Each line is JSON. Its \"{key}\" is shown, and the rest is left out here."));
        }
        said
    }
}

/// How to read the log of `host`, which begins at the start of `text` within a log that had the layout `before`.
pub(crate) fn detect_for(host: &'static Host, text: &str, before: &Layout) -> Detected {
    let window = first_lines(text, FEW_LINES);
    let gutter = before.gutter.clone().filter(|gutter| gutter.read(window.as_bytes()).is_some());
    let window = behind(gutter.as_ref(), window);
    let stamper = stamper_of(host, &window).or_else(|| stamp::detect(&window, stamp::COMMON, 2));
    let layout = Layout { gutter, stamper, recovery: None, embeddings: &EMBEDDINGS, ..*before };
    Detected { host: Some(host), layout: Arc::new(layout), ..Detected::default() }
}

/// A host, and the gutter behind which it has its signs.
type Sighting<'a> = (&'static Host, Option<&'a Gutter>);

/// The host whose signs come first in `head`, and the lines in which it was found. A simple host may be only a tool
/// that another host runs, so it counts only where there is no other.
fn find_host<'a>(head: &'a str, gutters: &'a [Gutter], message_key: Option<&str>) -> Option<(Sighting<'a>, &'a str)> {
    let (mut simple, mut searched) = (None, 0);
    for window in WINDOWS.map(|lines| first_lines(head, lines)) {
        if window.len() == std::mem::replace(&mut searched, window.len()) {
            break;
        }
        let view = |gutter: Option<&'a Gutter>| {
            let raw = message_key.map_or_else(|| behind(gutter, window), |key| messages(key, window));
            (gutter, bare_lines(&raw), raw)
        };
        let views: Vec<_> = [None].into_iter().chain(gutters.iter().map(Some)).map(view).collect();
        if let Some(sighting) = best_host(HOSTS, &views, head) {
            return Some((sighting, window));
        }
        simple = simple.or_else(|| Some((best_host(&SIMPLE_HOSTS, &views, head)?, window)));
    }
    simple
}

/// The one of `hosts` that has the most signs in any view of the start of `head`. A view is a gutter, and the text behind it both
/// bare and raw.
fn best_host<'a>(
    hosts: &[&'static Host],
    views: &[(Option<&'a Gutter>, String, String)],
    head: &str,
) -> Option<Sighting<'a>> {
    let (mut best, mut best_score) = (None, LEAST_SCORE - 1);
    for (gutter, bare, raw) in views {
        for host in hosts {
            let score = score(host, raw, bare);
            let is_plainer =
                || best.zip(*gutter).is_some_and(|(known, gutter)| reads_better_behind(gutter, known, head));
            if score > best_score || score == best_score && is_plainer() {
                (best, best_score) = (Some((*host, *gutter)), score);
            }
        }
    }
    best
}

/// Some signs are found behind any prefix, but the host's reader needs its rows without one. It reads its own stamps,
/// though, so `gutter` must not take those.
fn reads_better_behind(gutter: &Gutter, (host, shorter): Sighting, head: &str) -> bool {
    let text = |gutter| behind(gutter, first_lines(head, FEW_LINES));
    let reveals_own_stamps = || stamp::detect(&text(Some(gutter)), host.own_stampers, 4).is_some();
    let takes_stamps = gutter.has_time && stamper_of(host, &text(shorter)).is_some() && !reveals_own_stamps();
    !gutter.has_level() && !takes_stamps
}

fn score(host: &Host, raw: &str, bare: &str) -> usize {
    let count = |sign: &str| {
        let text = if sign.starts_with('\n') { bare } else { raw };
        memmem::find_iter(text.as_bytes(), sign).take(MOST_REPEATS).count()
    };
    let signs: usize = host.signs.iter().map(|&(sign, weight)| count(sign) * weight).sum();
    let is_opening = |line: &str| host.first_lines.iter().chain(host.openings).any(|start| line.starts_with(start));
    let opens = bare.lines().take(4).any(is_opening);
    let is_prefixed = stamp::detect(raw, host.own_stampers, 3).is_some();
    signs + usize::from(opens) * OPENING_WEIGHT + usize::from(is_prefixed) * PREFIX_WEIGHT
}

/// The prefix style of `host` that `text` has.
fn stamper_of(host: &Host, text: &str) -> Option<Stamper> {
    stamp::detect(text, host.own_stampers, 4).or_else(|| stamp::detect(text, host.stampers, 4))
}

/// Whether `text` starts with a mark of some format, which no gutter may hide.
fn is_mark(text: &str) -> bool {
    static MARKS: LazyLock<Scanner> = LazyLock::new(|| {
        let of_tools = TOOLS.iter().flat_map(|tool| tool.cues).filter_map(|cue| cue.strip_prefix('^'));
        let of_hosts = HOSTS.iter().flat_map(|host| host.cues.iter().chain(host.first_lines)).copied();
        // A lone sign or a number could as well be the prefix itself.
        let telling = of_tools.chain(of_hosts).filter(|cue| cue.trim().len() > 1 && !cue.starts_with('0'));
        Scanner::of_starts(telling.map(|cue| (cue, 0)))
    });
    let mut found = Vec::new();
    MARKS.scan_start(text, &mut found);
    !found.is_empty() && !text.starts_with(' ')
}

fn first_lines(text: &str, count: usize) -> &str {
    &text[..memchr::memchr_iter(b'\n', text.as_bytes()).nth(count - 1).map_or(text.len(), |end| end + 1)]
}

/// The lines of `text` without their `gutter`.
fn behind(gutter: Option<&Gutter>, text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let Some(gutter) = gutter else { return text.into() };
    let body = |line| gutter.read(str::as_bytes(line)).and_then(|stamp| str::get(line, stamp.length..)).unwrap_or(line);
    text.split_inclusive('\n').map(body).collect()
}

/// Each line after a line break, without its colours and any common time stamp.
fn bare_lines(raw: &str) -> String {
    let mut bare = String::with_capacity(raw.len() + 1);
    for line in raw.lines() {
        let line = line.trim_start_matches('\u{feff}');
        let stamp = stamp::COMMON.iter().find_map(|stamper| stamper(line.as_bytes()));
        let line = plain(&line.as_bytes()[stamp.map_or(0, |stamp| stamp.length)..]);
        if !line.trim().is_empty() {
            bare.push('\n');
            bare.push_str(&line);
        }
    }
    bare
}

/// The key under which most lines of `head` have a message, if they are JSON objects that no tool's reader knows.
fn message_key(head: &str) -> Option<&'static str> {
    // In a list of such objects, its brackets and commas may have lines of their own.
    let lines = head.trim_start_matches('\u{feff}').lines().filter(|line| line.trim().len() > 1);
    let lines: Vec<&[u8]> = lines.take(FEW_LINES).map(str::as_bytes).collect();
    let is_known = |line: &&[u8]| EMBEDDINGS.iter().any(|embedding| embedding.fits(line));
    let is_common =
        |key: &&str| lines.iter().filter(|line| string_under(key, line).is_some()).count() * 2 > lines.len().max(2);
    MESSAGE_KEYS.into_iter().find(is_common).filter(|_| !lines.iter().any(is_known))
}

/// The messages under `key` in the JSON lines of `text`.
fn messages(key: &str, text: &str) -> String {
    let message = |line: &str| {
        let json = &line[string_under(key, line.as_bytes())? - 1..];
        serde_json::Deserializer::from_str(json).into_iter::<String>().next()?.ok()
    };
    text.lines().filter_map(message).map(|message| message.trim_end().to_string() + "\n").collect()
}

/// Tools such as Maven start their own lines with levels, and their readers need those.
fn levels(bare: &str, has_time: bool) -> Levels {
    let lines: Vec<&str> = bare.lines().filter(|line| line.contains(char::is_alphabetic)).collect();
    let levelled: Vec<&&str> = lines.iter().filter(|line| lead::after_level(line).is_some()).collect();
    if levelled.len() < 3 || levelled.len() * 10 < lines.len() * 7 || levelled.iter().any(|line| is_mark(line)) {
        Levels::AfterStamp
    } else if has_time {
        Levels::OnEveryStampedLine
    } else {
        Levels::OnEveryLine
    }
}

fn is_collapsed(text: &str) -> bool {
    static SIGNS: LazyLock<Option<Regex>> =
        LazyLock::new(|| RegexBuilder::new(&marks(|marks| marks.signs).join("|")).unicode(false).build().ok());
    let mut long_lines = text.lines().filter(|line| line.len() >= COLLAPSED_LENGTH && !line.contains("\\n"));
    long_lines.any(|line| SIGNS.as_ref().is_some_and(|signs| signs.is_match(line.as_bytes())))
}

fn marks(of: fn(&Collapsed) -> &'static [&'static str]) -> Vec<&'static str> {
    let all = HOSTS.iter().map(|host| &host.collapsed).chain(TOOLS.iter().map(|tool| &tool.collapsed));
    all.flat_map(of).copied().collect()
}
