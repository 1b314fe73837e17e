//! Replaying past sessions through the memory: to fill it, or to see how it would have done.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::check::{self, starting_point};
use super::correction::{self, Correction};
use super::fix::Change;
use super::learn::{CommandResult, Learned};
use super::learner::Learner;
use super::lesson::{Id, Record};
use super::notes::Notes;
use super::recall::Sources;
use super::step::Step;
use super::store::Store;
use super::unchanged::Unchanged;
use super::workdir::Workdir;
use crate::model::{Action, Event, Kind, LEARNED, Past, Status};
use crate::records::State;
use crate::records::session::Session;
use crate::sys::dirs::Dirs;
use crate::workspace::Workspace;
use crate::{clients, guard, secrets, text};

/// How many calls' records go into one transaction.
const BATCH: usize = 2000;

/// What an import did.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub files: usize,
    pub failures: usize,
    pub fixes: usize,
    pub corrections: usize,
    /// Calls and files that an earlier import, or the hook itself, has stored.
    pub already_known: usize,
    /// Lines and files that could not be understood.
    pub bad_records: usize,
}

/// Finds each folder's project once.
struct Projects<'a> {
    dirs: &'a Dirs,
    known: HashMap<PathBuf, (Workdir, String)>,
}

impl<'a> Projects<'a> {
    fn new(dirs: &'a Dirs) -> Self {
        Self { dirs, known: HashMap::new() }
    }

    /// The folder of `event`, and its project's name for people.
    fn of(&mut self, event: &Event) -> (Workdir, String) {
        let discover = || {
            let workspace = Workspace::discover(&event.cwd, event.launch_dir.as_deref(), self.dirs);
            (Workdir::of(&workspace), workspace.main_root().display().to_string())
        };
        self.known.entry(event.cwd.clone()).or_insert_with(discover).clone()
    }
}

/// Fills the store from sessions.
pub struct Importer<'a> {
    dirs: &'a Dirs,
    store: Store,
    projects: Projects<'a>,
    /// Records that are not yet stored, by the name of their source.
    pending: Vec<(String, Vec<Record>)>,
    pub imported: Imported,
}

impl<'a> Importer<'a> {
    pub fn new(dirs: &'a Dirs) -> Self {
        Self {
            dirs,
            store: Store::for_command(dirs),
            projects: Projects::new(dirs),
            pending: Vec::new(),
            imported: Imported::default(),
        }
    }

    /// Learns from one session's events. Give sessions oldest first.
    pub fn session(&mut self, events: &[Past]) -> Result<()> {
        let Some(first) = events.first() else { return Ok(()) };
        if Session::new(self.dirs, &first.event.session_id).path(&format!("{}.json", Notes::NAME)).exists() {
            self.imported.already_known += 1;
            return Ok(());
        }
        let mut notes = Notes::default();
        for Past { at, event } in events {
            let (workdir, _) = self.projects.of(event);
            let source = event.call_id().map_or_else(|| format!("{} {at}", event.session_id), str::to_owned);
            match (&event.kind, event.call().map(|call| &call.action)) {
                (Kind::Prompt(prompt), _) => {
                    for stated in check::stated_corrections(prompt, &workdir) {
                        self.correction(&format!("{source} {}", stated.id), Correction { at: *at, ..stated })?;
                    }
                }
                (Kind::AfterTool(_, outcome), Some(Action::Edit(edits))) if outcome.status != Status::ToolError => {
                    check::note_edits(&mut notes, edits, &workdir);
                }
                (Kind::AfterTool(_, outcome), Some(Action::Shell { command, .. })) => {
                    // A success may retire a lesson, which must be in the store by then.
                    if outcome.status == Status::Exit(0) {
                        self.flush()?;
                    }
                    let command = secrets::redact(command);
                    let (workdir, steps) = starting_point(workdir, &command, None, outcome.status);
                    let mut learner = Learner::of_history(&self.store, &workdir, &mut notes, &event.session_id, *at);
                    let (status, output) = (outcome.status, &outcome.output);
                    let result = CommandResult { command: &command, steps: &steps, status, output };
                    let failed = learner.after(result).failed;
                    let records = learner.records;
                    super::working::Runs::of(result, failed.as_deref(), &workdir, *at)
                        .map_or(Ok(()), |it| it.store(self.dirs))?;
                    self.records(source, records)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Stores `records`, unless `source` has been imported before.
    pub(super) fn records(&mut self, source: String, records: Vec<Record>) -> Result<()> {
        if !records.is_empty() {
            self.pending.push((source, records));
        }
        if self.pending.len() < BATCH { Ok(()) } else { self.flush() }
    }

    /// Stores `correction`, unless `source` has been imported before: it may have been forgotten since.
    pub(super) fn correction(&mut self, source: &str, correction: Correction) -> Result<()> {
        let is_new = self.store.write(|writer| {
            let is_new = writer.first_import(source)?;
            if is_new {
                correction::add(self.dirs, std::slice::from_ref(&correction))?;
            }
            Ok(is_new)
        })?;
        *(if is_new { &mut self.imported.corrections } else { &mut self.imported.already_known }) += 1;
        Ok(())
    }

    pub(super) fn dirs(&self) -> &'a Dirs {
        self.dirs
    }

    /// Stores what is pending, and says what was done in all.
    pub fn finish(mut self) -> Result<Imported> {
        self.flush()?;
        Ok(self.imported)
    }

    fn flush(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        if pending.is_empty() {
            return Ok(());
        }
        let new = self.store.write(|writer| {
            let mut new = Vec::new();
            for (source, records) in &pending {
                if writer.first_import(source)? {
                    writer.apply(records)?;
                    new.push(records);
                }
            }
            Ok(new)
        })?;
        self.imported.already_known += pending.len() - new.len();
        for record in new.into_iter().flatten() {
            self.imported.failures += usize::from(matches!(record, Record::Failed(_)));
            self.imported.fixes += usize::from(matches!(record, Record::Fixed { .. } | Record::Corrected { .. }));
        }
        Ok(())
    }
}

/// How the memory would have done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Score {
    pub commands: usize,
    pub failures: usize,
    /// Mistakes that an earlier session had made too.
    pub repeats: usize,
    /// The repeats that would have drawn a warning.
    pub repeats_caught: usize,
    /// Commands that would have drawn a warning, and whose result is known.
    pub warnings: usize,
    /// The warnings for commands that then worked.
    pub false_alarms: usize,
    /// Failures after which a fix would have been offered.
    pub fixes_offered: usize,
    /// The offered fixes that the agent went on to find by itself, and that worked.
    pub fixes_right: usize,
    /// Those that it tried in vain, or that it turned out not to need.
    pub fixes_wrong: usize,
}

/// A fix that would have been offered after a failure.
#[derive(Debug, Serialize)]
pub struct OfferedFix {
    pub project: String,
    pub call_id: Option<String>,
    pub command: String,
    pub text: String,
    /// Whether what the agent did next bore it out; `None` if that does not show.
    pub right: Option<bool>,
    /// The lesson of the failure, while its solution is awaited.
    #[serde(skip)]
    awaited: Option<Id>,
    /// Empty if the fix is only to put quotes around a word.
    #[serde(skip)]
    changes: Vec<Change>,
    /// Whether the agent has run the step that the fix says to run first.
    #[serde(skip)]
    is_prepared: bool,
}

impl OfferedFix {
    /// What a later command of the same session shows about the fix.
    fn verdict(&mut self, steps: &[Step], records: &[Record], solved: &[Id]) -> Option<bool> {
        let lesson = self.awaited?;
        if let [Change::Before { run }] = &self.changes[..] {
            self.is_prepared |= steps.iter().any(|step| step.text() == *run);
        }
        let tried = records.iter().find_map(|record| match record {
            Record::Fixed { changes, .. } if *changes == self.changes => Some(true),
            Record::Followed { changes, worked, .. } if *changes == self.changes => Some(*worked),
            _ => None,
        });
        if tried.is_none() && self.is_prepared && solved.contains(&lesson) {
            // The agent took the fix and did more besides, and either may have been the cure.
            self.awaited = None;
            return None;
        }
        // A failure that was got past without the fix did not need it, but quotes are the only way past the shell.
        tried.or(solved.contains(&lesson).then_some(self.changes.is_empty()))
    }
}

/// A warning that would have been given.
#[derive(Debug, Serialize)]
pub struct Warning {
    pub project: String,
    pub call_id: Option<String>,
    pub command: String,
    pub text: String,
    pub denied: bool,
    /// Whether the command then failed; `None` if that is not known.
    pub failed: Option<bool>,
}

/// Replays sessions against an empty memory of its own.
pub struct Backtest<'a> {
    store: Store,
    projects: Projects<'a>,
    /// By the root of their worktree.
    unchanged: HashMap<PathBuf, Vec<Unchanged>>,
    first_sessions: HashMap<Id, String>,
    /// By project.
    pub scores: BTreeMap<String, Score>,
    pub total: Score,
    pub warnings: Vec<Warning>,
    pub fixes: Vec<OfferedFix>,
}

impl<'a> Backtest<'a> {
    pub fn new(dirs: &'a Dirs) -> Self {
        Self {
            store: Store::in_memory(),
            projects: Projects::new(dirs),
            unchanged: HashMap::new(),
            first_sessions: HashMap::new(),
            scores: BTreeMap::new(),
            total: Score::default(),
            warnings: Vec::new(),
            fixes: Vec::new(),
        }
    }

    /// Replays one session's events. Give sessions oldest first.
    pub fn session(&mut self, events: &[Past]) -> Result<()> {
        let mut notes = Notes::default();
        self.fixes.iter_mut().for_each(|fix| fix.awaited = None);
        for past in events {
            let Kind::AfterTool(call, outcome) = &past.event.kind else { continue };
            match &call.action {
                Action::Edit(edits) if outcome.status != Status::ToolError => {
                    let (workdir, _) = self.projects.of(&past.event);
                    check::note_edits(&mut notes, edits, &workdir);
                    self.unchanged.remove(&workdir.root);
                }
                Action::Shell { command, .. } if outcome.status != Status::ToolError => {
                    self.command(past, &secrets::redact(command), (outcome.status, &outcome.output), &mut notes)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn command(
        &mut self,
        Past { at, event }: &Past,
        command: &str,
        (status, output): (Status, &str),
        notes: &mut Notes,
    ) -> Result<()> {
        let (workdir, project) = self.projects.of(event);
        let (workdir, steps) = starting_point(workdir, command, None, status);
        let unchanged = self.unchanged.entry(workdir.root.clone()).or_default();
        let mut learner =
            Learner { agent: Some(""), ..Learner::of_history(&self.store, &workdir, notes, &event.session_id, *at) };
        let reruns = if event.call().is_some_and(clients::leaves_sandbox) { &[] } else { &unchanged[..] };
        let advice = learner.before(command, &steps, Sources { shared: &[], unchanged: reruns, may_refuse: true });
        let Learned { failed, passed, unchanged: rerun, advice: hint, solved } =
            learner.after(CommandResult { command, steps: &steps, status, output });
        let records = learner.records;
        if !records.is_empty() {
            self.store.commit(&records)?;
        }
        if guard::may_write(event.shell, command) {
            unchanged.clear();
        }
        unchanged.extend(rerun);

        self.judge_fixes(&steps, &records, &solved);
        let offer = hint.and_then(|hint| Some((hint.text, hint.offers?)));
        let is_offered = offer.is_some();
        self.fixes.extend(offer.map(|(text, changes)| OfferedFix {
            project: project.clone(),
            call_id: event.call_id().map(str::to_owned),
            command: text::clip(command, 200).into_owned(),
            text: format!("{LEARNED}{text}"),
            right: None,
            is_prepared: false,
            awaited: failed.as_ref().map(|lesson| lesson.id),
            changes,
        }));

        let mistake = failed.as_ref().filter(|lesson| lesson.cause.is_mistake());
        let is_repeat = mistake.is_some_and(|lesson| {
            *self.first_sessions.entry(lesson.id).or_insert_with(|| event.session_id.clone()) != event.session_id
        });
        let (warned, failed) = (!advice.is_empty(), failed.is_some());
        for score in [&mut self.total, self.scores.entry(project.clone()).or_default()] {
            score.commands += 1;
            score.failures += usize::from(failed);
            score.repeats += usize::from(is_repeat);
            score.repeats_caught += usize::from(is_repeat && warned);
            score.warnings += usize::from(warned && (failed || passed));
            score.false_alarms += usize::from(warned && passed);
            score.fixes_offered += usize::from(is_offered);
        }
        self.warnings.extend(advice.into_iter().take(1).map(|advice| Warning {
            project: project.clone(),
            call_id: event.call_id().map(str::to_owned),
            command: text::clip(command, 200).into_owned(),
            text: format!("{LEARNED}{}", advice.text),
            denied: advice.refuses,
            failed: (failed || passed).then_some(failed),
        }));
        Ok(())
    }

    /// Scores the fixes on offer by what a later command taught.
    fn judge_fixes(&mut self, steps: &[Step], records: &[Record], solved: &[Id]) {
        for fix in &mut self.fixes {
            let Some(is_right) = fix.verdict(steps, records, solved) else { continue };
            (fix.right, fix.awaited) = (Some(is_right), None);
            for score in [&mut self.total, self.scores.entry(fix.project.clone()).or_default()] {
                score.fixes_right += usize::from(is_right);
                score.fixes_wrong += usize::from(!is_right);
            }
        }
    }
}
