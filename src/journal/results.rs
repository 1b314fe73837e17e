//! How each of the project's commands ended when it last ran, and on which tree.
//!
//! The record belongs to the worktree and outlasts sessions. It spares a second run on an unchanged tree.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint::Fingerprint;
use crate::check::Context;
use crate::diagnose::{self, Diagnosis};
use crate::records::{State, StateFolder, faults};
use crate::sys::{Nanos, clock};

const MAX_RUNS: usize = 32;

/// How much of the end of a failure's output is kept.
const LAST_LINES: usize = 3_000;

/// The latest run of each command, the latest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs(Vec<Run>);

impl State for Runs {
    const NAME: &'static str = "runs";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// A hash of the command as it is configured.
    command: u64,
    /// The [`Fingerprint`] of the tree that it left.
    pub tree: u64,
    pub started: u64,
    pub passed: bool,
    /// Version 1 kept only this of a failure: hashes of the names, and how many had each.
    #[serde(default)]
    pub failures: BTreeMap<u64, usize>,
    /// All that is needed to give the result again.
    #[serde(default)]
    pub ending: Option<Ending>,
}

/// How a command ended. All of its text is redacted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ending {
    pub status: Status,
    pub diagnosis: Diagnosis,
    pub last_lines: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Exit(i32),
    /// After this many seconds.
    TimedOut(u64),
    NotStarted,
}

/// When a file tool last changed a file here. A fingerprint is not enough, because it leaves out ignored files.
#[derive(Default, Serialize, Deserialize)]
struct LastEdit(u64);

impl State for LastEdit {
    const NAME: &'static str = "last-edit";
}

impl Ending {
    /// The ending of a command that printed `output`.
    pub fn new(status: Status, output: &str) -> Self {
        Self::read_as(status, Diagnosis::of(output), output)
    }

    /// The same, where the output has been read already.
    pub fn read_as(status: Status, diagnosis: Diagnosis, output: &str) -> Self {
        Self { status, diagnosis: diagnosis.for_storing(), last_lines: diagnose::last_lines(output, LAST_LINES) }
    }
}

impl Status {
    /// That of a command which was ended when its `limit` had passed.
    pub fn timed_out(limit: Duration) -> Self {
        Self::TimedOut(limit.as_secs_f64().round() as u64)
    }
}

impl Run {
    pub fn new(command: &str, tree: u64, started: u64, passed: bool, ending: Option<Ending>) -> Self {
        Self { command: xxh3_64(command.as_bytes()), tree, started, passed, failures: BTreeMap::new(), ending }
    }

    /// The run of `command` whose result still holds for `tree`, if there is one.
    pub fn current(cx: &Context<'_>, command: &str, tree: u64) -> Option<Self> {
        let (command, store) = (xxh3_64(command.as_bytes()), worktree_state(cx));
        let run = store.read::<Runs>().0.into_iter().find(|run| run.command == command && run.tree == tree);
        run.filter(|run| run.started >= store.read::<LastEdit>().0)
    }

    /// The same, if running `command` again within `limit` could tell nothing new. A command that could not start is
    /// worth another try, and so is one that now has more time.
    pub fn repeatable(cx: &Context<'_>, command: &str, tree: Option<u64>, limit: Duration) -> Option<Self> {
        Self::current(cx, command, tree?).filter(|run| match run.ending.as_ref().map(|ending| ending.status) {
            Some(Status::Exit(_)) => true,
            Some(Status::TimedOut(seconds)) => limit.as_secs() <= seconds + seconds / 10,
            Some(Status::NotStarted) => false,
            None => run.passed,
        })
    }

    /// Records a run of hookwright's own that has just ended, and gives the tree that it holds for.
    ///
    /// Tests may write files of their own, so the result belongs to the tree that they leave. But a tracked file that
    /// changed meanwhile may not have been tested, and then the result holds for no tree.
    pub fn record_own(
        cx: &Context<'_>,
        command: &str,
        span: (u64, Nanos),
        passed: bool,
        ending: &Ending,
    ) -> Option<u64> {
        let (started, ended) = span;
        let tree = faults::noted("results", Fingerprint::after(cx, ended)).flatten();
        let tree = tree.filter(|tree| tree.tracked_changed <= started)?.id;
        faults::noted("results", Self::new(command, tree, started, passed, Some(ending.clone())).record(cx));
        Some(tree)
    }

    /// The runs of any command that left `tree`.
    pub fn all_on(cx: &Context<'_>, tree: u64) -> impl Iterator<Item = Self> + use<> {
        worktree_state(cx).read::<Runs>().0.into_iter().filter(move |run| run.tree == tree)
    }

    /// Puts this in the place of the command's earlier run.
    pub fn record(self, cx: &Context<'_>) -> Result<()> {
        worktree_state(cx).update(|runs: &mut Runs| {
            runs.0.retain(|run| run.command != self.command);
            runs.0.insert(0, self);
            runs.0.truncate(MAX_RUNS);
        })
    }
}

/// Whether `command`, spelt as in the settings, has passed on the tree as it stands. This may walk the project.
pub fn has_passed(cx: &Context<'_>, command: &str) -> Result<bool> {
    Ok(Fingerprint::of(cx)?.and_then(|tree| Run::current(cx, command, tree.id)).is_some_and(|run| run.passed))
}

/// Voids every result, because a file tool has just changed a file in the worktree.
pub fn note_edit(cx: &Context<'_>) -> Result<()> {
    worktree_state(cx).update(|last: &mut LastEdit| last.0 = clock::now_ms())
}

/// The state that the sessions in the event's worktree share.
pub fn worktree_state(cx: &Context<'_>) -> StateFolder {
    StateFolder::of_worktree(cx.dirs, &cx.workspace.worktree_key())
}
