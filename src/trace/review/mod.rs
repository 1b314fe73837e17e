//! What a run did, turn by turn.
//!
//! The trace gives the turns and what hookwright decided in them ([`events`]). The journal's log adds what each turn
//! changed ([`net`]) and committed ([`commits`]). A run with no log, such as one of version 1, is reviewed from its trace alone.

mod commits;
mod events;
mod patch;
mod turn;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

pub use turn::{Commit, File, FileChange, Gate, GateOutcome, Loss, Push, Refusal, Tests, Turn};

use super::{Filter, Run, RunSummary, Stats};
use crate::gates::Purpose;
use crate::git::Repo;
use crate::journal::Timeline;
use crate::journal::history::{self, History};
use crate::journal::log::RunLog;
use crate::journal::net::{self, NetChange};
use crate::journal::store::Store;
use crate::model::Stake;
use crate::sys::clock;
use crate::sys::dirs::Dirs;
use crate::undo;
use crate::workspace::Workspace;
use patch::Patch;

/// The answer to "what did it do?".
#[derive(Debug, Serialize)]
pub struct Review {
    pub run: RunSummary,
    pub worktree: String,
    /// Whether the journal has the run's log. Without it, only the files that file tools wrote are known.
    pub has_journal: bool,
    pub turns: Vec<Turn>,
}

/// What a whole run did to one file.
#[derive(Debug, Serialize)]
pub struct Diff {
    #[serde(flatten)]
    pub file: File,
    /// In git's format, and redacted. It may be empty.
    pub patch: String,
    /// Why the patch is missing, or is not exactly what happened.
    pub note: Option<String>,
}

/// All that is on record of one run.
pub struct Records<'a> {
    dirs: &'a Dirs,
    run: &'a Run,
    summary: RunSummary,
    /// The worktree that the run worked in. It may have been removed since.
    root: PathBuf,
    /// That worktree, or else another of the project's.
    workspace: Workspace,
    log: RunLog,
    history: History,
}

impl<'a> Records<'a> {
    /// Of a run that was in several worktrees, names start from the one that is `here`, or else from its last.
    pub fn open(dirs: &'a Dirs, here: &Workspace, run: &'a Run) -> Result<Self> {
        let (mut stats, mut root) = (Stats::default(), None::<PathBuf>);
        stats.read(run, &Filter::default(), |line| {
            if line.meta.project.is_set() && root.as_ref() != Some(&here.root) {
                root = Some(line.meta.project.text().into_owned().into());
            }
        })?;
        let root = root.unwrap_or_else(|| here.root.clone());
        let is_elsewhere = root != here.root && root.is_dir();
        let workspace = if is_elsewhere { Workspace::discover(&root, None, dirs) } else { here.clone() };
        let log = RunLog::new(&Store::new(dirs), &workspace.key(), &run.id);
        let history = History::read(&log);
        Ok(Self { dirs, run, summary: stats.summary(run), root, workspace, log, history })
    }

    pub fn has_journal(&self) -> bool {
        !self.history.turns.is_empty()
    }

    pub fn review(self) -> Result<Review> {
        let mut turns = events::turns(self.run)?;
        // When each of the journal's turns began, and its place among the trace's.
        let mut places: Vec<(u64, usize)> = Vec::new();
        for logged in &self.history.turns {
            let place = place_of(logged, &mut turns, places.last().map_or(0, |(_, last)| last + 1));
            self.add_changes(&mut turns[place], logged)?;
            places.push((logged.at, place));
        }
        self.add_commits(&mut turns, &places)?;
        self.add_snapshots(&mut turns)?;
        for turn in &mut turns {
            turn.files.extend(std::mem::take(&mut turn.edited).iter().map(|path| self.file(path)));
            turn.refusals.retain(|refusal| !refusal.was_approved);
            turn.refusals.iter_mut().for_each(|refusal| self.shorten(&mut refusal.subject));
        }
        turns.retain(|turn| !turn.is_empty());
        let (worktree, has_journal) = (self.root.display().to_string(), self.has_journal());
        Ok(Review { run: self.summary, worktree, has_journal, turns })
    }

    /// Visits each file that the whole run changed, or may have, with its patch.
    pub fn each_diff(&self, mut visit: impl FnMut(Diff)) -> Result<()> {
        net::each(&Store::new(self.dirs), &self.workspace.root, self.history.calls(), |change| {
            let Patch { text, caveat } = Patch::of(&change, &self.root);
            visit(Diff { file: self.changed_file(&change), patch: text, note: caveat.map(|it| it.to_string()) });
        })
    }

    fn add_changes(&self, turn: &mut Turn, logged: &history::Turn) -> Result<()> {
        if !logged.calls.is_empty() {
            turn.edited.clear();
        }
        net::each(&Store::new(self.dirs), &self.workspace.root, logged.calls.iter(), |change| {
            turn.files.push(self.changed_file(&change));
        })
    }

    fn add_commits(&self, turns: &mut [Turn], places: &[(u64, usize)]) -> Result<()> {
        let (Some(project), Some(&(_, first))) = (&self.workspace.repo, places.first()) else { return Ok(()) };
        let place = |at: u64| places.iter().rfind(|(began, _)| *began <= at).map_or(first, |(_, place)| *place);
        let timeline = Timeline::of(&self.log);
        for worktree in self.history.roots.iter().filter_map(|root| Repo::at(root)) {
            for (at, commit) in commits::commits(&worktree, &timeline)? {
                turns[place(at)].commits.push(commit);
            }
        }
        for (at, push) in commits::pushes(project, &timeline)? {
            turns[place(at)].pushes.push(push);
        }
        Ok(())
    }

    /// Adds what the store says of each loss. An agent's own scratch is saved too, but its going is no loss.
    fn add_snapshots(&self, turns: &mut [Turn]) -> Result<()> {
        let ids: HashSet<&String> = turns.iter().flat_map(|turn| &turn.losses).flat_map(|loss| &loss.id).collect();
        let store = Store::new(self.dirs);
        let named = store.snapshots()?.filter(|manifest| ids.contains(&manifest.id));
        let kept: HashMap<_, _> = named.map(|it| (it.id.clone(), (it.stake, undo::Summary::of(&it)))).collect();
        for turn in turns {
            turn.losses.retain_mut(|loss| {
                let snapshot = loss.id.as_ref().and_then(|id| kept.get(id));
                if let Some((_, summary)) = snapshot {
                    loss.fill_in(summary);
                }
                self.shorten(&mut loss.subject);
                snapshot.is_none_or(|(stake, _)| *stake != Stake::Scratch)
            });
        }
        Ok(())
    }

    fn changed_file(&self, net: &NetChange<'_>) -> File {
        let change = match net.modes {
            [None, _] => FileChange::Created,
            [_, None] if net.is_moved => FileChange::Moved,
            [_, None] => FileChange::Deleted,
            _ => FileChange::Changed,
        };
        let (added, removed) = net.texts.as_ref().ok().map(net::Texts::counts).unzip();
        let (unsure, reverted) = (net.standing.is_unsure, net.standing.is_reverted);
        File { change, added, removed, unsure, reverted, ..self.file(net.path) }
    }

    /// A file of which no more is known than that it was written.
    fn file(&self, path: &Path) -> File {
        let purpose = path.strip_prefix(&self.root).ok().and_then(Purpose::of);
        File {
            path: self.name(path),
            change: FileChange::Changed,
            added: None,
            removed: None,
            unsure: false,
            reverted: false,
            purpose,
        }
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).map_or_else(|_| self.workspace.display(path), |name| name.display().to_string())
    }

    /// Shortens a call's subject, if that is a file in the worktree.
    fn shorten(&self, subject: &mut String) {
        if Path::new(subject).parent().is_some_and(|folder| folder.starts_with(&self.root)) {
            *subject = self.name(Path::new(subject));
        }
    }
}

impl Loss {
    /// Adds what the trace does not say.
    fn fill_in(&mut self, snapshot: &undo::Summary) {
        self.is_kept = true;
        if self.contents.is_empty() {
            self.contents = snapshot.contents();
            self.count = self.contents.len();
        }
        // The loss may have been found during a later call than the one that caused it.
        if !snapshot.command.is_empty() {
            self.subject.clone_from(&snapshot.command);
        }
    }
}

/// Where the turn that the journal has `logged` is among the trace's `turns`, from the one at `from`. Either record may
/// lack a turn, so they are matched by prompt and time, and one that the trace lacks is put in.
fn place_of(logged: &history::Turn, turns: &mut Vec<Turn>, from: usize) -> usize {
    let (time, is_prompted) = (clock::stamp(logged.at), !logged.client.is_empty());
    // The trace's line for a prompt is written after the log's.
    let later = from + turns[from..].iter().take_while(|turn| turn.time < time).count();
    if !is_prompted && !turns.is_empty() {
        // The log began in the middle of a turn.
        return turns.iter().rposition(|turn| turn.time < time).unwrap_or(0);
    }
    let is_same = |turn: &Turn| turn.is_prompted && turn.prompt.as_deref().unwrap_or_default() == logged.prompt;
    turns[later..].iter().position(is_same).map_or_else(
        || {
            let prompt = Some(logged.prompt.clone()).filter(|prompt| !prompt.is_empty());
            turns.insert(later, Turn { time, prompt, message: logged.message.clone(), is_prompted, ..Turn::default() });
            later
        },
        |found| later + found,
    )
}
