//! Finding the snapshot or the calls that the user means, and working out the undo of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::declined::was_declined;
use super::merge::Manner;
use super::newer::{self, NewerWork};
use super::record::Entry;
use super::runs::{self, Run, Site};
use super::state::Reader;
use super::steps::{self, Steps};
use super::{Left, Request, Rewind, Span, Subject, Target, Undo, files, git, selects};
use crate::config;
use crate::journal::Coverage;
use crate::journal::budget::Budget;
use crate::journal::history::Call;
use crate::journal::rewinds::{Fate, Mark};
use crate::journal::store::LockedStore;
use crate::journal::versions::Versions;
use crate::records::faults;
use crate::sys::{self, clock};
use crate::undo::manifest::{Manifest, Origin, SavedParent, SavedPath};
use crate::undo::plan::Plan;
use crate::undo::summary::Summary;
use crate::workspace::Workspace;
use crate::{secrets, text};

struct Chooser<'a, 's> {
    site: &'a Site<'a>,
    store: &'a mut LockedStore<'s>,
    budget: &'a Budget,
    force: bool,
}

pub fn undo(site: &Site<'_>, store: &mut LockedStore<'_>, budget: &Budget, request: &Request) -> Result<Undo> {
    let mut chooser = Chooser { site, store, budget, force: request.force };
    let (runs, paths) = (site.runs(), request.paths.as_slice());
    match (&request.target, paths) {
        (Target::Id(id), _) => chooser.by_id(id, paths),
        (Target::Turn { run }, _) => chooser.turn(chooser.run(&runs, run.as_deref(), paths)?, paths),
        (Target::Session { run }, _) => chooser.session(chooser.run(&runs, run.as_deref(), paths)?, paths),
        (Target::Latest, []) => chooser.latest_loss(&runs),
        (Target::Latest, [first, others @ ..]) => {
            let mut undo = chooser.latest_of(&runs, first)?;
            for path in others {
                let other = chooser.latest_of(&runs, path)?;
                undo.manifest.absorb(other.manifest);
                undo.left.extend(other.left);
                undo.entries.extend(other.entries);
            }
            Ok(undo)
        }
    }
}

impl Chooser<'_, '_> {
    fn latest_loss(&self, runs: &[Run]) -> Result<Undo> {
        if let Some(loss) = self.losses()?.find(|loss| self.happened(loss, runs)) {
            let undo = self.snapshot(loss, &[]);
            return self.newer_work(&undo)?.map_or(Ok(undo), |newer| Err(would_overwrite(&newer)));
        }
        let declined = self.losses()?.next().context(
            "nothing has been saved in this worktree; `hookwright undo --turn` reverts a turn, and `hookwright undo \
             --list --all` shows other projects",
        )?;
        ensure!(
            Plan::new(&declined, &declined.repos.iter().collect::<Vec<_>>(), self.budget)?.is_empty(),
            "nothing has been lost in this worktree: the latest snapshot is of a command that seems not to have run; \
             `hookwright undo {}` restores it all the same",
            declined.id
        );
        Ok(self.snapshot(declined, &[]))
    }

    /// The latest loss of `path`, or else the latest change that a session made to it. A loss that has been restored
    /// gives way to a later change.
    fn latest_of(&mut self, runs: &[Run], path: &PathBuf) -> Result<Undo> {
        let paths = std::slice::from_ref(path);
        let holds = |loss: &Manifest| loss.holds(paths) && self.happened(loss, runs);
        let latest = || {
            let each = runs.iter().filter_map(|run| Some((run, run.history().calls().rfind(|it| changed(it, paths))?)));
            each.max_by_key(|(_, call)| call.at)
        };
        if let Some(loss) = self.losses()?.find(holds) {
            let undo = self.snapshot(loss, paths);
            match self.newer_work(&undo)? {
                None => return Ok(undo),
                Some(newer) if latest().is_some_and(|(_, call)| call.at >= newer.undone_at) => {}
                Some(newer) => return Err(would_overwrite(&newer)),
            }
        }
        let (run, call) = latest().with_context(|| {
            format!("no session has changed {}, and no snapshot of a loss holds it", path.display())
        })?;
        self.call(run, call, paths, self.manner())
    }

    fn newer_work(&self, undo: &Undo) -> Result<Option<NewerWork>> {
        if self.force { Ok(None) } else { newer::overwritten_by(&undo.manifest, self.site.store, self.budget) }
    }

    /// The snapshots that were made here for commands, newest first.
    fn losses(&self) -> Result<impl Iterator<Item = Manifest>> {
        let site = self.site;
        Ok(site.store.snapshots()?.filter(move |it| matches!(it.origin, Origin::Command { .. }) && site.owns(it)))
    }

    fn happened(&self, loss: &Manifest, runs: &[Run]) -> bool {
        !was_declined(loss, runs::call_of(runs, &loss.id).map(|(run, call)| (run.history(), call)), self.store)
    }

    fn by_id(&mut self, id: &str, paths: &[PathBuf]) -> Result<Undo> {
        let store = self.site.store;
        let no_snapshot = match store.find(id) {
            Ok(snapshot) => {
                ensure!(paths.is_empty() || snapshot.holds(paths), "snapshot {id} holds nothing at that path");
                return Ok(self.snapshot(snapshot, paths));
            }
            Err(error) if id.is_empty() || !store.starting_with(id).is_empty() => return Err(error),
            Err(error) => error,
        };
        let keys = sys::files::entries(&store.runs_dir()).filter_map(|it| Some(it.file_name()?.to_str()?.to_owned()));
        for runs in std::iter::once(self.site.runs()).chain(keys.map(|key| Run::all(store, &key))) {
            let calls = runs.iter().flat_map(|run| run.history().calls().map(move |call| (run, call)));
            match calls.filter(|(_, call)| call.start.call.starts_with(id)).collect::<Vec<_>>()[..] {
                [] => {}
                [(run, call)] if paths.is_empty() => return self.call(run, call, paths, self.manner()),
                [(run, call)] => {
                    ensure!(changed(call, paths), "call {id} changed nothing at that path");
                    return self.call(run, call, paths, Manner::Exact);
                }
                ref several => bail!("{} calls start with {id}; give more of the id", several.len()),
            }
        }
        Err(no_snapshot)
    }

    /// The run whose id starts with `prefix`, or else the one that last changed something here.
    fn run<'r>(&self, runs: &'r [Run], prefix: Option<&str>, paths: &[PathBuf]) -> Result<&'r Run> {
        let Some(prefix) = prefix else {
            let is_here = |run: &&Run| self.site.project.iter().any(|it| run.history().roots.contains(&it.root));
            let last_change = |run: &'r Run| {
                let mut calls = run.history().calls().rev();
                let has_effect = |call: &&Call| changed(call, paths) || self.have_effect(run, &[call], paths, |_| true);
                Some((calls.find(has_effect)?.at, run))
            };
            let latest = runs.iter().filter(is_here).filter_map(last_change).max_by_key(|(at, _)| *at);
            let place = if paths.is_empty() { "in this worktree" } else { "at that path" };
            return latest.map(|(_, run)| run).with_context(|| format!("no session has changed anything {place}"));
        };
        let exact = runs.iter().find(|run| run.log.run_id() == crate::paths::file_name_for(prefix));
        match (exact, &runs.iter().filter(|run| run.log.run_id().starts_with(prefix)).collect::<Vec<_>>()[..]) {
            (Some(run), _) | (None, &[run]) => Ok(run),
            (None, []) => bail!("this project has no run {prefix}; `hookwright trace list` shows those there are"),
            (None, several) => bail!("{} runs start with {prefix}; give more of the id", several.len()),
        }
    }

    fn session(&mut self, run: &Run, paths: &[PathBuf]) -> Result<Undo> {
        let history = run.history();
        let title = history.turns.iter().map(|turn| &turn.prompt).find(|prompt| !prompt.is_empty());
        let rewind = describe(run, Span::Session, history.turns.first().map_or(0, |turn| turn.at), title);
        self.rewind(run, rewind, &history.calls().collect::<Vec<_>>(), paths, self.manner())
    }

    /// What an earlier undo has shown and left does not hold up the next, unless the user now chooses it.
    fn turn(&mut self, run: &Run, paths: &[PathBuf]) -> Result<Undo> {
        let is_open = |fate: Fate| fate == Fate::Standing || fate == Fate::Left && (self.force || !paths.is_empty());
        let turns = || run.history().turns.iter().map(|it| (it, it.calls.iter().collect::<Vec<_>>())).enumerate().rev();
        let open = turns().find(|(_, (_, calls))| self.have_effect(run, calls, paths, is_open));
        // When all have been taken back, the earliest is shown again, with nothing more to do.
        let earliest = || {
            turns().rfind(|(_, (_, calls))| {
                calls.iter().any(|call| changed(call, paths)) || self.have_effect(run, calls, paths, |_| true)
            })
        };
        let (index, (turn, calls)) = open.or_else(earliest).context("that run has changed nothing")?;
        let rewind = describe(run, Span::Turn { turn: index + 1 }, turn.at, Some(&turn.prompt));
        self.rewind(run, rewind, &calls, paths, self.manner())
    }

    fn call(&mut self, run: &Run, call: &Call, paths: &[PathBuf], manner: Manner) -> Result<Undo> {
        let rewind = describe(run, Span::Call { call: call.start.call.clone() }, call.at, Some(&call.start.title()));
        self.rewind(run, rewind, &[call], paths, manner)
    }

    fn rewind(
        &mut self,
        run: &Run,
        rewind: Rewind,
        calls: &[&Call],
        paths: &[PathBuf],
        manner: Manner,
    ) -> Result<Undo> {
        let workspace = self.workspace_of(run);
        let steps = self.steps(run, calls, paths, |fate| fate != Fate::TakenBack || manner == Manner::Exact);
        let git_steps = git::gather(calls, |fate| fate != Fate::TakenBack);
        let mut versions = Versions::new(&workspace.root, self.budget);
        faults::noted("undo", versions.add_packs(&git::packs_of_lost_commits(&git_steps, self.budget), self.store));
        let reader = &mut Reader { store: self.store, versions, budget: self.budget };
        let (outcomes, missing) = files::take_back(&steps, manner, reader);

        let of = match &rewind.span {
            Span::Session => format!("--session {}", rewind.run),
            Span::Turn { .. } => format!("--turn --session {}", rewind.run),
            Span::Call { call } => call.clone(),
        };
        // Like a backup, it names every file that is to change, so none follows a ref that is moved.
        let mut manifest = Manifest::new(&workspace.root, Origin::Restore { of: of.clone() });
        manifest.id = of;
        let parent = |path: &Path| SavedParent { path: path.to_owned(), mode: Some(files::FOLDER_MODE) };
        manifest.parents = missing.into_iter().map(parent).collect();
        let (mut left, mut marks) = (Vec::new(), Vec::new());
        for ((path, outcome), steps) in outcomes.into_iter().zip(steps.values()) {
            manifest.entries.extend(outcome.wanted.map(|node| SavedPath::new(path, node)));
            left.extend(outcome.left.map(|(reason, detail)| Left { name: workspace.display(path), reason, detail }));
            let fate = |is_taken: bool| if is_taken { Fate::TakenBack } else { Fate::Left };
            marks.extend(steps.iter().zip(outcome.taken).map(|(step, is_taken)| step.mark(fate(is_taken))));
        }
        let mut beyond = Vec::new();
        if paths.is_empty() {
            let git = git::take_back(&git_steps, manner, &mut manifest, self.store)?;
            left.extend(git.left);
            marks.extend(git.marks);
            beyond = [git.irreversible, irreversible(calls)].concat();
            beyond.dedup();
            beyond.iter_mut().for_each(|what| *what = secrets::redact(what).into_owned());
        }
        Ok(Undo {
            subject: Subject::Rewind(rewind),
            manifest,
            left,
            irreversible: beyond,
            roots: run.history().roots.clone(),
            entries: vec![Entry::of(run, marks)],
        })
    }

    fn snapshot(&self, mut manifest: Manifest, paths: &[PathBuf]) -> Undo {
        let subject = Subject::Snapshot(Summary::of(&manifest));
        if !paths.is_empty() {
            manifest.limit_to(paths);
        }
        let runs = Run::all(self.site.store, &self.site.workspace_at(&manifest.root).key());
        let mut roots = BTreeSet::from([manifest.root.clone()]);
        let entries = match (&manifest.origin, runs::call_of(&runs, &manifest.id)) {
            (Origin::Command { .. }, Some((run, call))) => {
                let mut steps = self.steps(run, &[call], paths, |fate| fate != Fate::TakenBack);
                steps.retain(|path, _| manifest.decides(path));
                let marks = steps.values().flatten().map(|step| step.mark(Fate::TakenBack));
                let git = (paths.is_empty() && !manifest.repos.is_empty()).then(|| git::mark(call, Fate::TakenBack));
                vec![Entry::of(run, marks.chain(git).collect())]
            }
            (Origin::Command { session, .. }, None) => vec![Entry::unlogged(session)],
            (Origin::Restore { .. }, _) => {
                let reversed = runs.iter().filter_map(|run| Some((run, reversal(run, &manifest.id, paths)?)));
                let reversed = reversed.inspect(|(run, _)| roots.extend(run.history().roots.iter().cloned()));
                reversed.map(|(run, marks)| Entry::of(run, marks)).collect()
            }
        };
        Undo { subject, manifest, left: Vec::new(), irreversible: Vec::new(), roots, entries }
    }

    fn have_effect(&self, run: &Run, calls: &[&Call], paths: &[PathBuf], is_wanted: impl Fn(Fate) -> bool) -> bool {
        steps::have_effect(&self.steps(run, calls, paths, &is_wanted))
            || paths.is_empty() && !git::gather(calls, is_wanted).is_empty()
    }

    fn steps<'h>(
        &self,
        run: &Run,
        calls: &[&'h Call],
        paths: &[PathBuf],
        is_wanted: impl Fn(Fate) -> bool,
    ) -> Steps<'h> {
        if calls.iter().all(|call| call.changes.is_empty() && call.start.snapshot.is_none()) {
            return Steps::new();
        }
        let workspace = self.workspace_of(run);
        let settings = config::load(self.site.dirs, &workspace).settings;
        let coverage = Coverage::new(&workspace, &settings, self.site.dirs);
        steps::gather(run.history(), calls, paths, is_wanted, &coverage, self.store)
    }

    /// The worktree that the user is in if the run was there, and otherwise one that it was in.
    fn workspace_of(&self, run: &Run) -> Workspace {
        let (roots, here) = (&run.history().roots, self.site.project.as_ref().map(|project| &project.root));
        let root = here.filter(|root| roots.contains(*root)).or(roots.first()).or(here);
        self.site.workspace_at(root.map_or(Path::new("/"), PathBuf::as_path))
    }

    fn manner(&self) -> Manner {
        if self.force { Manner::Forced } else { Manner::Careful }
    }
}

fn would_overwrite(newer: &NewerWork) -> anyhow::Error {
    anyhow::anyhow!(
        "the latest loss has been restored before, and restoring it again would overwrite newer work in {}; `--force` \
         does so all the same, and `hookwright undo --list` shows other losses",
        text::printable(&text::some_of(newer.names.iter().cloned()))
    )
}

fn describe(run: &Run, span: Span, at: u64, title: Option<&String>) -> Rewind {
    Rewind { run: run.log.run_id(), span, time: clock::stamp(at), title: title.cloned().unwrap_or_default() }
}

/// Whether the log has a change by `call` to any of `paths`.
fn changed(call: &Call, paths: &[PathBuf]) -> bool {
    call.changes.iter().flat_map(|(_, changes)| &changes.files).any(|change| selects(paths, &change.path))
}

/// The marks that cancel those of the undo whose backup this is, if it concerned the run.
fn reversal(run: &Run, backup: &str, paths: &[PathBuf]) -> Option<Vec<Mark>> {
    let rewound = run.history().rewinds.iter().rfind(|it| it.backup.as_deref() == Some(backup))?;
    let is_chosen = |mark: &&Mark| mark.part.path.as_ref().map_or(paths.is_empty(), |path| selects(paths, path));
    let reverse = |mark: &Mark| match mark.fate {
        Fate::TakenBack => Some(Mark { fate: Fate::Standing, ..mark.clone() }),
        Fate::Standing => Some(Mark { fate: Fate::TakenBack, ..mark.clone() }),
        Fate::Left => None,
    };
    Some(rewound.marks.iter().filter(is_chosen).filter_map(reverse).collect())
}

/// The calls whose effects may lie beyond files: a tool that is not known, and a command that the user was asked about
/// for a reason other than a loss.
fn irreversible(calls: &[&Call]) -> Vec<String> {
    let reaches_further = |call: &&&Call| {
        let start = &call.start;
        call.has_ended
            && (start.subject.is_empty() || start.asked && start.snapshot.is_none() && call.changes.is_empty())
    };
    let titles: BTreeSet<String> = calls.iter().filter(reaches_further).map(|call| call.start.title()).collect();
    titles.into_iter().map(|title| format!("whatever `{title}` did beyond the project's files")).collect()
}
