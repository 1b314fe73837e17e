//! Applies the memory to one call. The hook, `learn import` and `learn backtest` all go through a [`Learner`], so
//! history is read exactly as it would have been live.
//!
//! A learner reads the store but never writes to it. What it learns is left in `records`, for the caller to commit.

use super::advice::{FixedLine, Remedy};
use super::fix;
use super::lesson::{Id, Lesson, Reason, Record};
use super::notes::{self, Notes, Offer};
use super::step::{self, Step};
use super::store::Store;
use super::trigger::{self, Candidate, Mistake};
use super::workdir::Workdir;
use crate::diagnose::Cause;
use crate::records::faults;
use crate::shell;

/// A bound on the lookups that one line can ask for.
const MOST_TOPICS: usize = 256;

pub struct Learner<'a> {
    pub store: &'a Store,
    pub workdir: &'a Workdir,
    pub notes: &'a mut Notes,
    pub session: &'a str,
    /// The agent that would receive advice: a subagent's id, or empty for the main agent. `None` if no advice is
    /// delivered.
    pub agent: Option<&'a str>,
    pub now: u64,
    /// Whether the disk is as the call found it, which it is not when history is replayed.
    pub is_live: bool,
    /// Whether the guard would let a command through.
    pub is_safe: &'a dyn Fn(&str) -> bool,
    pub records: Vec<Record>,
}

impl<'a> Learner<'a> {
    /// A learner for a call in the past. It gives no advice and does not look at the disk.
    pub fn of_history(
        store: &'a Store,
        workdir: &'a Workdir,
        notes: &'a mut Notes,
        session: &'a str,
        now: u64,
    ) -> Self {
        Self {
            store,
            workdir,
            notes,
            session,
            agent: None,
            now,
            is_live: false,
            is_safe: &|_| true,
            records: Vec::new(),
        }
    }

    /// The lessons whose mistake `step` repeats, from the store and from `shared`. Each lookup is taken from `budget`.
    pub(super) fn repeated_by(&self, step: &Step, shared: &[Lesson], budget: &mut Budget) -> Vec<Lesson> {
        if budget.0 == 0 {
            return Vec::new();
        }
        let modules = self.notes.files.modules(step, self.workdir);
        let candidates =
            || step.with_wrappers().map(|step| Candidate { step, modules: &modules, workdir: self.workdir });
        let topics: Vec<_> = candidates().flat_map(trigger::topics).collect();
        budget.0 = budget.0.saturating_sub(topics.len());

        let mut lessons = self.active_lessons(&topics);
        lessons.extend(shared.iter().cloned());
        let is_fixed = |lesson: &Lesson| lesson.fixes.iter().any(|fix| fix::is_applied(&fix.changes, step));
        let matches =
            |lesson: &Lesson| lesson.active_trigger().is_some_and(|trigger| candidates().any(|it| trigger.matches(it)));
        lessons.retain(|lesson| matches(lesson) && !is_fixed(lesson) && !self.is_worked_around(lesson, step));
        lessons
    }

    /// Whether `step` runs a script that was rewritten after it failed to import a module. Such a script often still
    /// names the module but copes without it, so its result says nothing about whether the module is there.
    fn is_worked_around(&self, &Lesson { id, cause, .. }: &Lesson, step: &Step) -> bool {
        let is_as_it_failed = self.notes.open.iter().any(|open| open.id == id && !open.edited);
        cause == Cause::Module
            && self.notes.met.contains(&id)
            && !is_as_it_failed
            && self.notes.files.is_run_by(step, self.workdir)
    }

    /// The active lessons on any of `topics`. A store that cannot be read is logged as a fault and gives none.
    pub(super) fn active_lessons(&self, topics: &[String]) -> Vec<Lesson> {
        faults::noted("memory", self.store.active_lessons(topics, &self.workdir.project)).unwrap_or_default()
    }

    /// What `lesson` has to offer `step`, leaving out whatever the guard would stop.
    pub(super) fn remedy<'l>(&self, lesson: &'l Lesson, step: &Step) -> Remedy<'l> {
        let mut fixes =
            lesson.fixes_for(&self.workdir.project).into_iter().filter(|fix| !fix::is_applied(&fix.changes, step));
        let folder = self.workdir.absolute(&step.dir);
        let fixed = fixes.find_map(|fix| {
            let line = fix::apply(&fix.changes, step)?;
            (self.is_safe)(&format!("cd {} && {line}", shell::quote(&folder.to_string_lossy())))
                .then_some(FixedLine { fix, line })
        });
        let quoted = match lesson.failed().mistake() {
            Some(Mistake::Text { text, unquoted: true, .. }) => fix::quoted(step, text).filter(|it| (self.is_safe)(it)),
            _ => None,
        };
        Remedy { fixed, quoted, correction: lesson.correction.as_deref().filter(|text| (self.is_safe)(text)) }
    }

    /// Counts the lesson as shown, and watches for its fix to be taken.
    pub(super) fn note_shown(&mut self, id: Id, remedy: &Remedy) {
        self.records.push(Record::Shown { id });
        let Some(FixedLine { fix, line }) = &remedy.fixed else { return };
        let head = step::steps(line, self.workdir).last().map(Step::head).unwrap_or_default();
        self.notes.offers.retain(|offer| offer.id != id);
        notes::push_bounded(&mut self.notes.offers, Offer { id, changes: fix.changes.clone(), head }, 4);
    }

    pub(super) fn retire(&mut self, id: Id, because: Reason) {
        self.records.push(Record::Retired { id, at: self.now, because });
    }
}

/// How many more lookups a line may ask for.
pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MOST_TOPICS)
    }
}
