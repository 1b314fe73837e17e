//! The stored failures of each suite in a worktree. A failure is kept only as a hash of its name.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::check::Context;
use crate::gates::observed::covers;
use crate::journal::results::worktree_state;
use crate::records::{State, StateFolder, faults};

const MAX_SUITES: usize = 48;

/// Beyond this many failures, a suite is broken as a whole, and no more of them are remembered.
pub const MAX_FAILURES: usize = 2_000;

/// The suite that ran last comes first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger(Vec<Suite>);

impl State for Ledger {
    const NAME: &'static str = "known-failures";
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Suite {
    name: String,
    baseline: Option<Baseline>,
    failures: Marks,
}

/// The latest run that named every failure: what it did not name was not failing then.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Baseline {
    pub at: u64,
    pub tree: Option<u64>,
    /// Whether it is of the very suite that was asked about, and not of a wider one.
    #[serde(skip)]
    pub is_exact: bool,
}

/// By the hash of a name, a mark for each failure that has the name.
pub type Marks = BTreeMap<u64, Vec<Mark>>;

/// When a failure was first seen, and whose it was found to be.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mark {
    pub seen: u64,
    pub cause: Cause,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// No session: it was there already, or the person made it.
    Nobody,
    Run {
        run: u64,
        is_sure: bool,
    },
}

impl Ledger {
    /// The latest baseline of `suite`, or of one that includes it.
    pub fn baseline(&self, suite: &str) -> Option<Baseline> {
        self.with_baseline(suite).and_then(|it| Some(Baseline { is_exact: it.name == suite, ..it.baseline? }))
    }

    fn with_baseline(&self, suite: &str) -> Option<&Suite> {
        self.0.iter().filter(|it| covers(&it.name, suite)).max_by_key(|it| it.baseline.map(|baseline| baseline.at))
    }

    /// The mark of the failure with `key` that has this `place` among those of its name. Any suite may have seen it, but
    /// one that a later baseline did not have has passed since.
    pub fn mark(&self, suite: &str, key: u64, place: usize) -> Option<Mark> {
        let find = |suite: &Suite| suite.failures.get(&key)?.get(place).copied();
        let covering = self.with_baseline(suite);
        let cleared = covering.and_then(|it| it.baseline).map_or(0, |baseline| baseline.at);
        let latest = self.0.iter().filter_map(find).find(|mark| mark.seen >= cleared);
        latest.or_else(|| covering.and_then(find))
    }

    /// Records a run of `suite`. One that is a `baseline` also ends the failures that it does not have, but for those `kept`.
    pub fn record(&mut self, name: &str, marks: Marks, baseline: Option<Baseline>, kept: &[u64]) {
        let mut suite = self.0.extract_if(.., |it| it.name == name).last().unwrap_or_default();
        if baseline.is_some() {
            let is_over = |key: &u64| !marks.contains_key(key) && !kept.contains(key);
            let over: Vec<u64> = suite.failures.keys().copied().filter(is_over).collect();
            for other in &mut self.0 {
                over.iter().for_each(|key| drop(other.failures.remove(key)));
            }
            suite.failures.retain(|key, _| kept.contains(key));
            // What is kept stays known, although the baseline does not have it.
            let elsewhere = |key: &u64| Some((*key, self.0.iter().find_map(|it| it.failures.get(key))?.clone()));
            let missing: Vec<_> =
                kept.iter().filter(|key| !suite.failures.contains_key(key)).filter_map(elsewhere).collect();
            suite.failures.extend(missing);
        }
        for (key, mut marks) in marks {
            let is_full = suite.failures.len() >= MAX_FAILURES;
            match suite.failures.get_mut(&key) {
                Some(known) => {
                    marks.extend(known.iter().skip(marks.len()).filter(|_| baseline.is_none()));
                    *known = marks;
                }
                None if is_full => {}
                None => drop(suite.failures.insert(key, marks)),
            }
        }
        self.0.insert(0, Suite { name: name.to_owned(), baseline: baseline.or(suite.baseline), ..suite });
        if self.0.len() > MAX_SUITES {
            // An agent runs many narrow commands, and they must not push out the one that includes them.
            let is_part =
                |it: &Suite| self.0.iter().any(|whole| whole.name != it.name && covers(&whole.name, &it.name));
            let least = self.0.iter().rposition(is_part).filter(|at| *at > 0).unwrap_or(MAX_SUITES);
            self.0.remove(least);
        }
    }
}

/// Where a ledger is stored. The suites share one, and the files that are linted are spread over several.
pub struct Shelf<'a> {
    cx: Context<'a>,
    folder: StateFolder,
    shard: Option<u64>,
}

impl<'a> Shelf<'a> {
    pub fn of_suites(cx: &Context<'a>) -> Self {
        Self { cx: *cx, folder: worktree_state(cx), shard: None }
    }

    pub fn of_file(cx: &Context<'a>, key: u64) -> Self {
        Self { shard: Some(key), ..Self::of_suites(cx) }
    }

    pub fn read(&self) -> Ledger {
        faults::noted("known failures", self.update(|ledger| ledger.clone())).unwrap_or_default()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut Ledger) -> R) -> Result<R> {
        match self.shard {
            Some(key) => self.folder.update_shard(key, change),
            None => self.folder.update(|ledger: &mut Ledger| {
                if ledger.0.is_empty() {
                    *ledger = self.of_main_worktree();
                }
                change(ledger)
            }),
        }
    }

    /// A new worktree starts with the failures of the main one, but not with its baselines, which are of other files.
    fn of_main_worktree(&self) -> Ledger {
        let workspace = self.cx.workspace;
        if workspace.main_root() == workspace.root {
            return Ledger::default();
        }
        let mut ledger = StateFolder::of_worktree(self.cx.dirs, &workspace.key()).read::<Ledger>();
        ledger.0.iter_mut().for_each(|suite| suite.baseline = None);
        ledger
    }
}
