//! A lesson, and the records that make and change one.
//!
//! The store changes only by applying a [`Record`] to a lesson. That is what lets a record wait in
//! the spool while the store is locked, and lets old transcripts be imported after newer work:
//! a record carries its own time, and never undoes something later.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::blame::Failure;
use super::fix::{self, Change};
use super::rule::Failed;
use super::step::Step;
use super::store::Key;
use super::trigger::{self, Trigger};
use super::workdir::Workdir;
use crate::diagnose::Cause;
use crate::text;

const LONGEST_COMMAND: usize = 1000;
const LONGEST_OUTPUT: usize = 1200;
const EARLIER_COMMANDS: usize = 4;
const MOST_FIXES: usize = 8;

/// How often a fix must have worked before its mistake is refused, or exported for a team.
pub const PROVEN_AFTER: u32 = 2;

/// Names a lesson or a correction: twelve hexadecimal digits, hashed from what it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(pub(super) i64);

impl Id {
    pub(super) fn of(parts: &[&str]) -> Self {
        Self((xxh3_64(parts.join("\0").as_bytes()) >> 16) as i64)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        i64::from_str_radix(&digits, 16).map(Self)
    }
}

/// A failure, merged with its repeats. All text is redacted. Times are milliseconds since the epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub id: Id,
    /// The project it holds in, or `None` if it holds on the whole machine.
    pub project: Option<String>,
    /// Whether it is listed in every project, because it holds on the whole machine or was learned outside any
    /// repository.
    pub global: bool,
    pub cause: Cause,
    /// The latest line that failed this way, and a few before it.
    pub command: String,
    pub earlier_commands: Vec<String>,
    /// The step of that line that is to blame.
    pub step: Step,
    /// The line's exit status: 0 if the failure was hidden.
    pub exit_code: i32,
    /// The line of output that says most, and the output around it.
    pub error: String,
    pub output: String,
    /// Identifies the error, whichever command prints it.
    pub signature: String,
    /// What repeats the mistake. A failure of the code has none.
    pub trigger: Option<Trigger>,
    /// Whether the trigger is only a guess. When the error blames no word, the trigger is the step's exact words.
    pub guessed: bool,
    /// Whether the missing thing seemed to be on the disk even when the command failed. The disk then cannot show that
    /// the cause is gone.
    pub unseen: bool,
    pub failures: u32,
    /// In how many sessions the trigger has failed since it last worked.
    pub streak: u32,
    /// A hash of the latest session's id.
    pub session: u32,
    pub first_failed: u64,
    pub last_failed: u64,
    pub retired: Option<Retirement>,
    pub fixes: Vec<Fix>,
    /// Fixes that do not pass the [rule](super::rule) for the latest failure. They are kept, and never shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unfit_fixes: Vec<Fix>,
    /// What a person said to do instead.
    pub correction: Option<String>,
    /// How often it was shown to the agent, how often its fix was then followed, and how often that worked.
    pub shown: u32,
    pub followed: u32,
    pub worked: u32,
}

/// Whether a lesson is warned of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LessonState {
    /// Its mistake is warned of.
    Standing,
    /// Its mistake has stopped failing.
    Retired,
    /// It is only a record of a failure, which nothing is known to repeat.
    Recorded,
}

/// Something that made a failure go away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub changes: Vec<Change>,
    /// The project it was found in. A program is missing on the whole machine, but its replacement may be one project's
    /// script.
    pub project: String,
    pub worked: u32,
    /// Whether it failed the last time that it was taken.
    pub lapsed: bool,
    /// Whether a person gave it, so that it needs no evidence.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vouched: bool,
}

/// When and why a lesson stopped applying. Another failure brings it back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retirement {
    pub at: u64,
    pub because: Reason,
}

/// Why a lesson was retired.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The form that failed has worked.
    Worked,
    /// What was missing was installed, or is there now.
    CauseGone,
}

/// Something that happened to a lesson.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "kebab-case")]
pub enum Record {
    /// A failure, as a lesson of its own.
    Failed(Box<Lesson>),
    /// `changes` made the failure go away. They may also reveal which part of the step was the mistake.
    Fixed {
        id: Id,
        changes: Vec<Change>,
        project: String,
        reveals: Option<Trigger>,
    },
    /// A person said what to do instead. `changes` is empty unless their text is the failed step with a small change.
    Corrected {
        id: Id,
        text: String,
        changes: Vec<Change>,
        project: String,
        reveals: Trigger,
    },
    Shown {
        id: Id,
    },
    Followed {
        id: Id,
        changes: Vec<Change>,
        worked: bool,
    },
    Retired {
        id: Id,
        at: u64,
        because: Reason,
    },
}

/// The circumstances of a failure. The texts are redacted already.
pub struct Circumstances<'a> {
    pub command: &'a str,
    pub output: &'a str,
    pub workdir: &'a Workdir,
    pub session: u32,
    pub at: u64,
}

impl Lesson {
    /// The lesson of one failure of `step`.
    pub(super) fn new(failure: &Failure, step: &Step, circumstances: &Circumstances) -> Self {
        let is_machine_wide = failure.trigger.as_ref().is_some_and(Trigger::is_machine_wide);
        let project = (!is_machine_wide).then(|| circumstances.workdir.project.clone());
        let step = step.abridged();
        // What two failures must share to be one lesson.
        let identity = match &failure.trigger {
            Some(trigger) => serde_json::to_string(trigger).unwrap_or_default(),
            None if failure.cause.is_mistake() => [&*step.dir, &step.head(), &failure.signature].join("\0"),
            None => {
                let words = step.words.iter().map(|word| trigger::without_ids(&word.typed));
                let text = step.variables.iter().cloned().chain(words).collect::<Vec<_>>().join(" ");
                [&*step.dir, &text, &failure.signature].join("\0")
            }
        };
        let guessed = failure.trigger.is_none();
        let mut lesson = Self {
            id: Id::of(&[project.as_deref().unwrap_or_default(), &identity]),
            global: is_machine_wide || !circumstances.workdir.is_repository,
            project,
            cause: failure.cause,
            command: text::clip(circumstances.command.trim(), LONGEST_COMMAND).into_owned(),
            earlier_commands: Vec::new(),
            exit_code: failure.exit,
            error: failure.error.clone(),
            output: text::clip_middle(circumstances.output.trim(), LONGEST_OUTPUT).into_owned(),
            signature: failure.signature.clone(),
            trigger: failure.trigger.clone(),
            step,
            guessed,
            unseen: false,
            failures: 1,
            streak: 1,
            session: circumstances.session,
            first_failed: circumstances.at,
            last_failed: circumstances.at,
            retired: None,
            fixes: Vec::new(),
            unfit_fixes: Vec::new(),
            correction: None,
            shown: 0,
            followed: 0,
            worked: 0,
        };
        if guessed && !failure.is_about_whole_line() {
            lesson.trigger = lesson.guess();
        }
        lesson
    }

    /// Its latest failure, as evidence for a fix.
    pub(super) fn failed(&self) -> Failed<'_> {
        let Self { step, cause, trigger, error, output, .. } = self;
        Failed { step, cause: *cause, trigger: trigger.as_ref().filter(|_| !self.guessed), error, output }
    }

    /// The trigger, if the agent should be warned of it. A guessed trigger counts once it has failed in a second
    /// session.
    pub fn standing(&self) -> Option<&Trigger> {
        self.active_trigger().filter(|_| !self.guessed || self.streak > 1)
    }

    /// The trigger, unless the lesson is retired. Unlike [`Self::standing`], this includes an unconfirmed guess, so
    /// that a success can disprove it.
    pub(super) fn active_trigger(&self) -> Option<&Trigger> {
        self.trigger.as_ref().filter(|_| self.retired.is_none())
    }

    /// The key under which the store finds the lesson, unless it is retired.
    pub(super) fn key(&self) -> Option<Key> {
        Some(Key::new(&self.active_trigger()?.topic(), self.project.as_deref()))
    }

    /// The fixes that may be offered in `project`, best first.
    pub fn fixes_for(&self, project: &str) -> Vec<&Fix> {
        let fits = |fix: &&Fix| fix.project == project || fix.changes.iter().all(Change::is_portable);
        let mut fixes: Vec<_> = self.fixes.iter().rev().filter(fits).collect();
        fixes.sort_by_key(|fix| std::cmp::Reverse((!fix.lapsed, fix.project == project, fix.worked)));
        fixes
    }

    /// One line on what to do instead, if that is known: a person's correction, or else the best fix.
    pub fn remedy(&self, project: &str) -> Option<String> {
        let fixed = |fix: &&Fix| fix::apply(&fix.changes, &self.step).unwrap_or_else(|| fix.describe());
        self.correction.clone().or_else(|| self.fixes_for(project).first().map(fixed))
    }

    pub fn state(&self) -> LessonState {
        match (self.standing(), self.retired) {
            (Some(_), _) => LessonState::Standing,
            (None, Some(_)) if !self.guessed => LessonState::Retired,
            (None, _) => LessonState::Recorded,
        }
    }

    fn repeat(&mut self, new: Self) {
        self.failures += new.failures;

        self.first_failed = self.first_failed.min(new.first_failed);
        if new.last_failed < self.last_failed {
            return;
        }
        if self.guessed && self.trigger != new.trigger {
            (self.trigger, self.guessed, self.streak) = (new.trigger, new.guessed, 0);
        }
        if self.retired.is_none_or(|retirement| retirement.at <= new.last_failed) {
            self.retired = None;
            self.streak += u32::from(self.streak == 0 || self.session != new.session);
        }
        let previous = std::mem::replace(&mut self.command, new.command);
        let short = text::clip(&previous, LONGEST_COMMAND / 4).into_owned();
        if previous != self.command && !self.earlier_commands.contains(&short) {
            self.earlier_commands.insert(0, short);
            self.earlier_commands.truncate(EARLIER_COMMANDS);
        }
        (self.step, self.exit_code, self.error, self.output) = (new.step, new.exit_code, new.error, new.output);
        (self.unseen, self.session, self.last_failed) = (new.unseen, new.session, new.last_failed);
    }

    /// Counts `successes` for a fix. A person's has none to begin with.
    fn credit(&mut self, changes: &[Change], project: &str, successes: u32) {
        let known = self.fixes.iter().position(|fix| fix.changes == changes && fix.project == project);
        let known = known.map(|at| self.fixes.remove(at));
        let vouched = successes == 0 || known.as_ref().is_some_and(|fix| fix.vouched);
        let worked = known.map_or(0, |fix| fix.worked) + successes;
        if self.fixes.len() == MOST_FIXES {
            let weakest = (0..MOST_FIXES).min_by_key(|&at| self.fixes[at].worked);
            self.fixes.remove(weakest.unwrap_or_default());
        }
        self.fixes.push(Fix { changes: changes.to_vec(), project: project.to_owned(), worked, lapsed: false, vouched });
    }

    fn adopt(&mut self, trigger: Option<&Trigger>) {
        if let Some(trigger) = trigger.filter(|_| self.guessed) {
            (self.trigger, self.guessed) = (Some(trigger.clone()), false);
        }
    }
}

impl Fix {
    /// The changes in words.
    pub fn describe(&self) -> String {
        self.changes.iter().map(Change::describe).collect::<Vec<_>>().join(" and ")
    }

    /// Whether it has worked often enough, and lately enough, to insist on.
    pub fn is_proven(&self) -> bool {
        self.worked >= PROVEN_AFTER && !self.lapsed
    }
}

impl Record {
    pub fn id(&self) -> Id {
        match self {
            Self::Failed(lesson) => lesson.id,
            Self::Fixed { id, .. }
            | Self::Corrected { id, .. }
            | Self::Shown { id }
            | Self::Followed { id, .. }
            | Self::Retired { id, .. } => *id,
        }
    }

    /// The lesson after this record. A lesson that was forgotten comes back only by failing again.
    pub(super) fn apply(&self, lesson: Option<Lesson>) -> Option<Lesson> {
        let Some(mut lesson) = lesson else {
            return if let Self::Failed(new) = self { Some((**new).clone().reviewed()) } else { None };
        };
        // The record may be about any of the fixes, and the review sorts them out again.
        lesson.restore_fixes();
        match self {
            Self::Failed(new) => lesson.repeat((**new).clone()),
            Self::Fixed { changes, project, reveals, .. } => {
                lesson.credit(changes, project, 1);
                lesson.adopt(reveals.as_ref());
            }
            Self::Corrected { text, changes, project, reveals, .. } => {
                if !changes.is_empty() {
                    lesson.credit(changes, project, 0);
                }
                (lesson.correction, lesson.retired) = (Some(text.clone()), None);
                lesson.adopt(Some(reveals));
            }
            Self::Shown { .. } => lesson.shown += 1,
            Self::Followed { changes, worked, .. } => {
                lesson.followed += 1;
                lesson.worked += u32::from(*worked);
                lesson.fixes.iter_mut().filter(|fix| fix.changes == *changes).for_each(|fix| fix.lapsed = !worked);
            }
            Self::Retired { at, because, .. } if *at >= lesson.last_failed => {
                (lesson.retired, lesson.streak) = (Some(Retirement { at: *at, because: *because }), 0);
            }
            Self::Retired { .. } => {}
        }
        Some(lesson.reviewed())
    }
}
