//! Which files a run has changed in a worktree, and when.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use similar::DiffTag;
use xxhash_rust::xxh3::xxh3_64;

use super::calls::OWN_TOOL;
use super::history::{Call, History};
use super::log::{FileChange, RunLog, Version};
use super::rewinds::{Fate, Part};
use super::store::Store;
use super::{diff, net};
use crate::check::Context;
use crate::config::Saves;

/// What the calls of one run did to the event's worktree. hookwright's own test and lint runs are left out, and so is
/// what an undo has taken back. Times are milliseconds since the Unix epoch.
#[derive(Debug)]
pub struct Work {
    /// Stands for the run.
    pub run: u64,
    root: PathBuf,
    history: History,
}

/// A file that differs from what it was before some calls.
#[derive(Debug)]
pub struct Changed<'w> {
    pub path: &'w Path,
    /// Each change to it with its call, oldest first.
    pub steps: Vec<(&'w Call, &'w FileChange)>,
}

/// What some calls did to the text of a file, with anyone else's edits taken out.
pub struct TextChange {
    /// From the worktree's root.
    pub path: PathBuf,
    /// Empty where there was no file.
    pub old: String,
    pub new: String,
    /// Whether the file has been deleted or moved.
    pub is_gone: bool,
}

impl Work {
    /// The work of the event's run. `None` with the journal off.
    pub fn of(cx: &Context<'_>) -> Option<Self> {
        (cx.settings.journal.saves != Saves::Off).then(|| Self::in_log(cx, &own_log(cx)))
    }

    /// The work of the project's other runs that have been active at `time` or later, the latest first.
    pub fn of_others(cx: &Context<'_>, time: u64) -> Vec<Self> {
        // A file's time may be as coarse as two seconds.
        let earliest = UNIX_EPOCH + Duration::from_millis(time.saturating_sub(2_000));
        let is_recent = |log: &RunLog| log.file.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= earliest);
        let (own, all) = (own_log(cx).file, RunLog::all(&Store::new(cx.dirs), &cx.workspace.key()));
        all.into_iter().take_while(is_recent).filter(|log| log.file != own).map(|log| Self::in_log(cx, &log)).collect()
    }

    fn in_log(cx: &Context<'_>, log: &RunLog) -> Self {
        Self { run: key_of(log), root: cx.workspace.root.clone(), history: History::read(log) }
    }

    /// Stands for the event's run, with the journal off too.
    pub fn run_of(cx: &Context<'_>) -> u64 {
        key_of(&own_log(cx))
    }

    /// When the first prompt came, if one has been seen.
    pub fn first_prompt(&self) -> Option<u64> {
        self.history.turns.iter().find(|turn| !turn.client.is_empty()).map(|turn| turn.at)
    }

    /// When the latest turn began.
    pub fn turn_began(&self) -> u64 {
        self.history.turns.last().map_or(0, |turn| turn.at)
    }

    /// The calls that began or changed something at `time` or later. Time 0 stands for the whole run.
    pub fn calls_since(&self, time: u64) -> impl Iterator<Item = &Call> {
        self.history.calls().filter(move |call| call.start.tool != OWN_TOOL && call.last_change.max(call.at) >= time)
    }

    /// The files that those calls created, changed or deleted, in order of path. No file is read.
    pub fn files_since(&self, time: u64) -> Vec<Changed<'_>> {
        let mut in_order: Vec<_> =
            self.calls_since(time).flat_map(|call| call.changes.iter().map(move |it| (call, it))).collect();
        in_order.sort_by_key(|(_, (position, _))| *position);
        let mut files = BTreeMap::<&Path, Changed<'_>>::new();
        for (call, (position, changes)) in in_order {
            for change in changes.files.iter().filter(|change| change.path.starts_with(&self.root)) {
                let part = Part { path: Some(change.path.clone()), unsure: changes.unsure };
                if call.fate(*position, &part) != Fate::TakenBack {
                    let path = change.path.as_path();
                    let file = files.entry(path).or_insert(Changed { path, steps: Vec::new() });
                    file.steps.push((call, change));
                }
            }
        }
        files.into_values().filter(Changed::differs).collect()
    }

    /// What those calls certainly did to each text file that is `wanted`, which is asked with the full path.
    pub fn texts_since(&self, cx: &Context<'_>, time: u64, wanted: impl Fn(&Path) -> bool) -> Result<Vec<TextChange>> {
        let mut found = Vec::new();
        net::each_among(&Store::new(cx.dirs), &self.root, self.calls_since(time), wanted, |change| {
            let stands = !change.standing.is_unsure && !change.standing.is_reverted;
            if let (Ok(path), Ok(texts), true) = (change.path.strip_prefix(&self.root), change.texts, stands) {
                let is_gone = change.modes[1].is_none();
                found.push(TextChange { path: path.to_owned(), old: texts.old, new: texts.new, is_gone });
            }
        })?;
        Ok(found)
    }

    /// Where the file at `path` was before the run moved it, if it did.
    pub fn former_path<'w>(&'w self, path: &'w Path) -> Option<&'w Path> {
        let in_order: Vec<_> = self.calls_since(0).flat_map(|call| &call.changes).collect();
        let first = in_order.iter().rfold(path, |path, (_, changes)| moved_from(&changes.files, path).unwrap_or(path));
        (first != path).then_some(first)
    }

    /// Whether one of those calls created this file of git's, which records a merge or a rebase under way.
    pub fn began_operation(&self, time: u64, file: &str) -> bool {
        let changes = self.calls_since(time).flat_map(|call| &call.changes).filter(|(_, changes)| !changes.unsure);
        let repos = changes.flat_map(|(_, changes)| &changes.repos).filter(|repo| repo.work_tree == self.root);
        repos.flat_map(|repo| &repo.operation).any(|moved| moved.name == file && moved.before.is_none())
    }
}

/// The file among the `changes` of one call that became the one at `path`. One that was edited on the way is known by its
/// name, or by being the only one that was moved.
fn moved_from<'c>(changes: &'c [FileChange], path: &Path) -> Option<&'c Path> {
    let arrived = changes.iter().find(|it| it.path == path && it.before.is_none())?;
    let content = net::file(arrived.after.as_ref())?;
    let gone =
        || changes.iter().filter(|it| it.after.is_none()).filter_map(|it| Some((it, net::file(it.before.as_ref())?)));
    let likeness = |(change, before): &(&FileChange, &Version)| {
        (net::has_same_content(before, content), change.is_moved && change.path.file_name() == path.file_name())
    };
    let only = || {
        let mut moved = gone().filter(|(change, _)| change.is_moved && arrived.is_brought_in);
        moved.next().filter(|_| moved.next().is_none())
    };
    let likeliest = gone().max_by_key(likeness).filter(|it| likeness(it) != (false, false));
    likeliest.or_else(only).map(|(change, _)| change.path.as_path())
}

fn own_log(cx: &Context<'_>) -> RunLog {
    RunLog::new(&Store::new(cx.dirs), &cx.workspace.key(), cx.run_id)
}

fn key_of(log: &RunLog) -> u64 {
    xxh3_64(log.run_id().as_bytes())
}

impl TextChange {
    /// The lines that were taken out, and those that were put in.
    pub fn lines(&self) -> (Vec<&str>, Vec<&str>) {
        let (old, new) = (diff::lines(&self.old), diff::lines(&self.new));
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for op in diff::compare(&self.old, &self.new).ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
            removed.extend(&old[op.old_range()]);
            added.extend(&new[op.new_range()]);
        }
        (removed, added)
    }
}

impl Changed<'_> {
    /// What the last of the calls left. `None` if it deleted the file.
    pub fn after(&self) -> Option<&Version> {
        net::file(self.steps.last()?.1.after.as_ref())
    }

    /// Whether there was no such file before.
    pub fn is_new(&self) -> bool {
        self.steps.first().is_some_and(|(_, first)| first.before.is_none() && !first.is_brought_in)
    }

    fn differs(&self) -> bool {
        match (self.steps.first().and_then(|(_, first)| net::file(first.before.as_ref())), self.after()) {
            (Some(before), Some(after)) => before.mode != after.mode || !net::has_same_content(before, after),
            (before, after) => before.is_some() || after.is_some(),
        }
    }
}
