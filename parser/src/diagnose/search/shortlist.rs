//! Keeps the best evidence in bounded memory, and merges the repeats within a step.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::rules::{Origin, Strength};
use crate::diagnose::scoring::weigh;
use crate::model::Build;

/// When this many blocks are held, at least half of them are dropped, the least promising first.
const MOST_EVIDENCE: usize = 4000;
/// A command keeps this many of the first and of the last blocks of each strength.
const KEPT_AT_EACH_END: usize = 40;

#[derive(Default)]
pub(crate) struct Shortlist {
    evidence: Vec<Evidence>,
    index: HashMap<Identity, usize>,
    /// The blocks that the user has silenced, and their keys.
    silenced: Vec<Evidence>,
    silenced_keys: HashSet<u64>,
    /// Whether some evidence was dropped for lack of room.
    pub is_thinned: bool,
}

/// Evidence with the same identity is kept once.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// The step is part of the identity, since a repeat in another step may weigh differently.
    Message {
        key: u64,
        strength: Strength,
        step: Option<usize>,
        is_aside: bool,
    },
    LastOutput {
        command: Option<usize>,
    },
}

impl Shortlist {
    pub fn add(&mut self, mut new: Evidence, build: &Build) {
        if new.is_silenced {
            self.silenced_keys.insert(new.key);
            self.silenced.extend((self.silenced.len() < MOST_EVIDENCE).then_some(new));
            return;
        }
        match self.index.entry(identity(&new)) {
            Entry::Vacant(vacant) => {
                vacant.insert(self.evidence.len());
                self.evidence.push(new);
            }
            Entry::Occupied(known) => {
                let known = &mut self.evidence[*known.get()];
                // If a command can survive an error, the last occurrence is the one that it did not survive.
                let last_stands = new.strength() == Strength::Likely || new.rule.origin == Origin::Position;
                if (new.row() > known.row()) == last_stands || new.rule.acquits() {
                    std::mem::swap(known, &mut new);
                }
                if known.strength() != Strength::Tail {
                    known.absorb(&new);
                }
            }
        }
        if self.evidence.len() >= MOST_EVIDENCE {
            self.thin(build);
        }
    }

    /// Gives the evidence that was kept, in the order of the log, and the evidence that was silenced. Last output that
    /// lies within a silenced block is dropped too.
    pub fn finish(self) -> (Vec<Evidence>, Vec<Evidence>) {
        let Self { mut evidence, silenced, silenced_keys, .. } = self;
        let is_leftover = |it: &Evidence| {
            it.rule.origin == Origin::Position && silenced.iter().any(|silenced| silenced.covers(it.row()))
        };
        evidence.retain(|it| !silenced_keys.contains(&it.key) && !is_leftover(it));
        evidence.sort_by_key(Evidence::row);
        (evidence, silenced)
    }

    /// Keeps only the first and last blocks of each command and strength. If those are still too many, it keeps the
    /// ones that score best by themselves.
    fn thin(&mut self, build: &Build) {
        self.is_thinned = true;
        self.evidence.sort_by_key(Evidence::row);
        let group = |it: &Evidence| (it.setting.command, it.strength());
        let mut counts = HashMap::<_, (usize, usize)>::default();
        for it in &self.evidence {
            counts.entry(group(it)).or_default().1 += 1;
        }
        self.evidence.retain(|it| {
            let (seen, total) = counts.entry(group(it)).or_default();
            *seen += 1;
            *seen <= KEPT_AT_EACH_END || *total - *seen < KEPT_AT_EACH_END
        });
        if self.evidence.len() > MOST_EVIDENCE / 2 {
            let scores = weigh::alone(build, &self.evidence);
            let mut scored: Vec<(f32, Evidence)> = scores.into_iter().zip(self.evidence.drain(..)).collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.evidence.extend(scored.into_iter().take(MOST_EVIDENCE / 2).map(|(_, it)| it));
        }
        self.index = self.evidence.iter().enumerate().map(|(at, it)| (identity(it), at)).collect();
    }
}

fn identity(evidence: &Evidence) -> Identity {
    match evidence.strength() {
        Strength::Tail => Identity::LastOutput { command: evidence.setting.command },
        _ => Identity::Message {
            key: evidence.key,
            strength: evidence.strength(),
            step: evidence.setting.step,
            is_aside: evidence.is_aside(),
        },
    }
}
