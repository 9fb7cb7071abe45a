//! Derives from a pattern the literals that wake it: every row that it matches holds one of them.
//! The build script uses this file too, so it may not refer to the rest of the crate.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A shorter literal would stand in too many rows.
const SHORTEST: usize = 4;
/// A longer literal is no rarer, and only makes the scan's tables larger.
const LONGEST: usize = 14;
/// A cue for a row's start costs next to nothing, so it counts as this much longer.
const START_BONUS: usize = 3;

/// Gives the cues of `pattern` in the form that `text::Scanner` reads, or says what is wrong with the pattern.
pub fn of(pattern: &str) -> Result<Vec<String>, String> {
    let mut cues = best(&parse(pattern)?)
        .ok_or(format!("it must hold {SHORTEST} plain characters in a row, or start with ^ and one"))?;
    cues.sort();
    cues.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
    Ok(cues)
}

pub fn parse(pattern: &str) -> Result<Hir, String> {
    ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).map_err(|error| match error {
        regex_syntax::Error::Parse(error) => format!("{} at character {}", error.kind(), error.span().start.column),
        regex_syntax::Error::Translate(error) => format!("{} at character {}", error.kind(), error.span().start.column),
        other => other.to_string(),
    })
}

fn best(hir: &Hir) -> Option<Vec<String>> {
    let mut candidates = vec![prefixes(hir).map(anywhere)];
    match hir.kind() {
        HirKind::Capture(group) => candidates.push(best(&group.sub)),
        HirKind::Repetition(repeated) if repeated.min > 0 => candidates.push(best(&repeated.sub)),
        HirKind::Alternation(branches) => {
            candidates.push(branches.iter().map(best).collect::<Option<Vec<_>>>().map(|all| all.concat()))
        }
        HirKind::Concat(parts) => {
            if *parts[0].kind() == HirKind::Look(Look::Start) {
                // The parser lifts the `^` out of `^a|^b`; each branch may have an indentation of its own.
                if let HirKind::Alternation(branches) = parts[1].kind() {
                    let anchored = |branch: &Hir| {
                        best(&Hir::concat([&parts[..1], std::slice::from_ref(branch), &parts[2..]].concat()))
                    };
                    candidates.push(branches.iter().map(anchored).collect::<Option<Vec<_>>>().map(|all| all.concat()));
                }
                let unindented = parts[1..].iter().skip_while(|part| is_only(part, |byte| byte.is_ascii_whitespace()));
                let starts = prefixes(&Hir::concat(unindented.map(fold_digits).collect()));
                candidates
                    .push(starts.map(|starts| starts.iter().map(|start| format!("^{}", start.trim_start())).collect()));
            }
            candidates
                .extend((1..parts.len()).map(|from| prefixes(&Hir::concat(parts[from..].to_vec())).map(anywhere)));
            candidates.extend(parts.iter().map(best));
        }
        _ => {}
    }
    let worth = |cue: &String| cue.strip_prefix('^').map_or(cue.len(), |start| start.len() + START_BONUS).min(12);
    let quality = |cues: &Vec<String>| {
        (cues.iter().map(worth).min(), cues.iter().all(|cue| cue.starts_with('^')), usize::MAX - cues.len())
    };
    candidates.into_iter().flatten().filter(|cues| quality(cues).0 >= Some(SHORTEST)).max_by_key(quality)
}

/// Gives a set of literals such that every match starts with one of them.
fn prefixes(hir: &Hir) -> Option<Vec<String>> {
    let found = Extractor::new().limit_class(10).limit_total(100).limit_literal_len(LONGEST).extract(hir);
    let text = |bytes: &[u8]| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_string();
    Some(found.literals()?.iter().map(|literal| text(literal.as_bytes())).collect())
}

fn anywhere(literals: Vec<String>) -> Vec<String> {
    literals.iter().map(|literal| literal.trim_start_matches('^').to_string()).collect()
}

/// Replaces each part of `hir` that matches only digits with the literal `0`.
fn fold_digits(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Repetition(repeated) if repeated.min > 0 && is_only(hir, |byte| byte.is_ascii_digit()) => {
            Hir::literal(*b"0")
        }
        HirKind::Class(_) if is_only(hir, |byte| byte.is_ascii_digit()) => Hir::literal(*b"0"),
        HirKind::Capture(group) => fold_digits(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(fold_digits).collect()),
        HirKind::Alternation(branches) => Hir::alternation(branches.iter().map(fold_digits).collect()),
        _ => hir.clone(),
    }
}

/// Whether `hir` matches nothing but bytes that pass `test`.
fn is_only(hir: &Hir, test: fn(u8) -> bool) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().copied().all(test),
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().flat_map(|range| range.start()..=range.end()).all(|byte| byte == 0x0b || test(byte))
        }
        HirKind::Repetition(repeated) => is_only(&repeated.sub, test),
        _ => false,
    }
}
