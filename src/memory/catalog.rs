//! The memory as a person sees it: lessons and corrections side by side, found by id.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::blame;
use super::correction::{self, Correction};
use super::difference;
use super::disk;
use super::lesson::{Circumstances, Id, Lesson, LessonState, Record};
use super::step;
use super::store::Store;
use super::trigger::Trigger;
use super::workdir::Workdir;
use crate::sys::clock;
use crate::sys::dirs::Dirs;
use crate::workspace::Workspace;
use crate::{secrets, text};

/// A lesson or a correction.
#[derive(Clone, Debug)]
pub enum Item {
    Lesson(Box<Lesson>),
    Correction(Correction),
}

impl Item {
    pub fn id(&self) -> Id {
        match self {
            Self::Lesson(lesson) => lesson.id,
            Self::Correction(correction) => correction.id,
        }
    }

    /// When it last failed or was made.
    pub fn time(&self) -> u64 {
        match self {
            Self::Lesson(lesson) => lesson.last_failed,
            Self::Correction(correction) => correction.at,
        }
    }

    /// Whether it is listed in every project.
    pub fn is_global(&self) -> bool {
        match self {
            Self::Lesson(lesson) => lesson.global,
            Self::Correction(correction) => correction.project.is_none(),
        }
    }
}

/// Which projects' items to list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListScope {
    /// This project's and the global ones.
    Here,
    Global,
    Everywhere,
}

/// A lesson for output. These fields are a stable interface, where those of [`Lesson`] are not.
#[derive(Debug, Serialize)]
pub struct LessonSummary {
    pub id: Id,
    /// `project` or `machine`.
    pub scope: &'static str,
    pub state: LessonState,
    pub cause: crate::diagnose::Cause,
    /// What repeats the failure, in words, if it is a mistake.
    pub mistake: Option<String>,
    /// The best fix, in words.
    pub fix: Option<String>,
    /// The failed step with that fix made, or what a person said to do.
    pub correction: Option<String>,
    pub command: String,
    pub exit_code: i32,
    pub error: String,
    pub output: String,
    pub failures: u32,
    pub shown: u32,
    pub followed: u32,
    pub worked: u32,
    pub first_failed: String,
    pub last_failed: String,
}

impl LessonSummary {
    /// `lesson`, as it applies to `project`.
    pub fn of(lesson: &Lesson, project: &str) -> Self {
        let project = lesson.project.as_deref().unwrap_or(project);
        let Lesson { id, cause, exit_code, failures, shown, followed, worked, .. } = *lesson;
        Self {
            id,
            scope: if lesson.project.is_some() { "project" } else { "machine" },
            state: lesson.state(),
            cause,
            mistake: lesson.trigger.as_ref().filter(|_| lesson.state() != LessonState::Recorded).map(Trigger::describe),
            fix: lesson.fixes_for(project).first().map(|fix| fix.describe()),
            correction: lesson.remedy(project),
            command: lesson.command.clone(),
            exit_code,
            error: lesson.error.clone(),
            output: lesson.output.clone(),
            failures,
            shown,
            followed,
            worked,
            first_failed: clock::stamp(lesson.first_failed),
            last_failed: clock::stamp(lesson.last_failed),
        }
    }
}

/// The memory, seen from one project.
pub struct Catalog<'a> {
    pub dirs: &'a Dirs,
    pub workdir: Workdir,
    pub store: Store,
}

impl<'a> Catalog<'a> {
    pub fn new(dirs: &'a Dirs, workspace: &Workspace) -> Self {
        Self { dirs, workdir: Workdir::of(workspace), store: Store::for_command(dirs) }
    }

    /// The items within `scope`, newest first.
    pub fn entries(&self, scope: ListScope) -> Result<Vec<Item>> {
        let project = (scope != ListScope::Everywhere).then_some(&*self.workdir.project);
        let is_listed = |correction: &Correction| {
            project.is_none() || correction.project.as_deref().is_none_or(|own| Some(own) == project)
        };
        let corrections = correction::all(self.dirs)?.into_iter().rev().filter(is_listed).map(Item::Correction);
        let lessons = self.store.all(project)?.into_iter().map(|lesson| Item::Lesson(Box::new(lesson)));
        let mut entries: Vec<_> =
            corrections.chain(lessons).filter(|item| scope != ListScope::Global || item.is_global()).collect();
        entries.sort_by_key(|item| std::cmp::Reverse(item.time()));
        Ok(entries)
    }

    /// The one item, in any project, whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<Item> {
        let bound =
            |padding: &str| Id::try_from(format!("{prefix}{}", padding.repeat(12usize.saturating_sub(prefix.len()))));
        let (Ok(first), Ok(last), 1..=12) = (bound("0"), bound("f"), prefix.len()) else {
            bail!("`{prefix}` is not an id; `hookwright learn list` shows them");
        };
        self.store.catch_up();
        let lessons = self.store.between(first, last)?.into_iter().map(|lesson| Item::Lesson(Box::new(lesson)));
        let corrections =
            correction::all(self.dirs)?.into_iter().filter(|correction| (first..=last).contains(&correction.id));
        let mut found: Vec<_> = lessons.chain(corrections.map(Item::Correction)).collect();
        ensure!(found.len() < 2, "more than one id starts with `{prefix}`; give more of it");
        found.pop().ok_or_else(|| anyhow::anyhow!("no id starts with `{prefix}`; `hookwright learn list` shows them"))
    }

    /// Stores a failure that a person reports.
    pub fn capture(&self, command: &str, exit_code: i32, output: &str) -> Result<Id> {
        let mut lesson = reported(command, exit_code, output, &self.workdir, clock::now_ms())?;
        lesson.unseen = disk::cause_is_invisible(&lesson, &self.workdir);
        let id = lesson.id;
        self.store.commit(&[Record::Failed(Box::new(lesson))])?;
        Ok(id)
    }

    /// Says what to do instead of a lesson's command, or changes what a correction says. That then rewrites commands
    /// only with `apply`, whatever it did before: an agent may change the text, but not which commands run.
    pub fn correct(&self, item: &Item, text: &str, apply: bool) -> Result<()> {
        ensure!(!text.trim().is_empty(), "the correction is empty");
        match item {
            Item::Lesson(_) if apply => bail!("only a correction can be applied, and this is a lesson"),
            Item::Lesson(lesson) => self.store.commit(&[corrected(lesson, text, &self.workdir)]),
            Item::Correction(old) => {
                let new = Correction::new(old.project.clone(), &old.kind, &old.original, text, old.context.as_deref());
                ensure!(
                    !apply || new.corrected == text.trim(),
                    "--correction holds a secret or is too long to store, so it cannot be applied"
                );
                correction::add(self.dirs, &[Correction { apply, ..new }])
            }
        }
    }

    pub fn forget(&self, item: &Item) -> Result<()> {
        match item {
            Item::Lesson(lesson) => self.store.write(|writer| writer.forget(lesson.id)),
            Item::Correction(gone) => {
                correction::update(self.dirs, |corrections| corrections.retain(|correction| correction.id != gone.id))
            }
        }
    }
}

/// The lesson of a command that is said to have failed, whatever its status and output suggest.
pub(super) fn reported(command: &str, exit_code: i32, output: &str, workdir: &Workdir, at: u64) -> Result<Lesson> {
    let output = text::strip_ansi(output);
    let (command, output) = (secrets::redact(command), secrets::redact(&output));
    let steps = step::steps(&command, workdir);
    ensure!(!steps.is_empty(), "there is no command in `{}`", text::clip(&command, 80));
    let failure = blame::assess_failure(&steps, exit_code, &output, workdir).in_line(&command);
    Ok(Lesson::new(
        &failure,
        &steps[failure.step],
        &Circumstances { command: &command, output: &output, workdir, session: 0, at },
    ))
}

/// The record of a person's correction. If it is the failed step with a small change, that change is a fix.
pub(super) fn corrected(lesson: &Lesson, text: &str, workdir: &Workdir) -> Record {
    let text = text::clip(&secrets::redact(text.trim()), 1000).into_owned();
    let failed = lesson.failed();
    let there = Workdir { cwd: workdir.absolute(&lesson.step.dir), ..workdir.clone() };
    let changes =
        step::steps(&text, &there).last().and_then(|step| difference::between(failed, step)).unwrap_or_default();
    let reveals = difference::revealed_trigger(failed, &changes, true)
        .unwrap_or_else(|| Trigger::words_of(&lesson.step, &lesson.error));
    let project = lesson.project.clone().unwrap_or_else(|| workdir.project.clone());
    Record::Corrected { id: lesson.id, text, changes, project, reveals }
}
