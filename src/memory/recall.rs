//! Recall before a command: finds the known mistakes that it is about to repeat.

use super::advice::{Advice, Remedy};
use super::fix::Change;
use super::learner::{Budget, Learner};
use super::lesson::{Lesson, Reason, Record};
use super::notes::Level;
use super::step::Step;
use super::trigger::Mistake;
use super::unchanged::Unchanged;
use super::{disk, source};
use crate::diagnose;

/// The most pieces of advice for one command. A model would not read more.
const MOST_ADVICE: usize = 2;

/// What recall uses besides the store.
#[derive(Clone, Copy, Default)]
pub struct Sources<'a> {
    /// The project's shared lessons.
    pub shared: &'a [Lesson],
    pub unchanged: &'a [Unchanged],
    /// Whether a mistake with a proven fix is refused.
    pub may_refuse: bool,
}

impl Learner<'_> {
    /// What to say about `command`, whose steps are `steps`.
    pub fn before(&mut self, command: &str, steps: &[Step], sources: Sources) -> Vec<Advice> {
        let mut advice = Vec::new();
        let mut budget = Budget::default();
        // The line may write the script that it goes on to run. Its writes are followed for the later steps and then
        // undone, because the line has not run yet.
        let untouched = steps.iter().any(|step| step.makes().next().is_some()).then(|| self.notes.files.clone());
        for (at, step) in steps.iter().enumerate() {
            let lessons =
                if step.wiring.is_optional { Vec::new() } else { self.repeated_by(step, sources.shared, &mut budget) };
            for lesson in
                lessons.into_iter().filter(|lesson| lesson.standing().is_some() && !step.needs_no_warning(lesson.cause))
            {
                if advice.len() < MOST_ADVICE && !self.is_cause_removed(&lesson, step, &steps[..at]) {
                    advice.extend(self.warn(&lesson, step, sources.may_refuse));
                }
            }
            if untouched.is_some() {
                self.notes.files.follow(step, self.workdir);
            }
        }
        if let Some(files) = untouched {
            self.notes.files = files;
        }
        if advice.is_empty() {
            advice.extend(self.warn_of_rerun(command, steps, sources.unchanged));
        }
        advice
    }

    /// Whether an earlier step of the line removes the lesson's cause, or the disk shows that it is gone already.
    fn is_cause_removed(&mut self, lesson: &Lesson, step: &Step, earlier: &[Step]) -> bool {
        let Some(trigger) = &lesson.trigger else { return true };
        let by_line = match &trigger.mistake {
            Mistake::Path { path, .. } => {
                let makes_it =
                    |step: &Step| step.makes().any(|made| self.workdir.resolve(&step.dir, made).starts_with(path));
                makes_it(step) || earlier.iter().any(|step| makes_it(step) || step.prepares())
            }
            Mistake::Head { .. } | Mistake::Words { .. } => earlier.iter().any(|step| step.edits() || step.prepares()),
            _ => earlier.iter().any(Step::installs),
        };
        // A path that was there even when the command failed was looked for from a folder that we did not know of.
        let is_contradicted = lesson.unseen && matches!(trigger.mistake, Mistake::Path { .. });
        if by_line || is_contradicted {
            return true;
        }
        let is_rewritten =
            || self.notes.has_edited_since(lesson.id) || self.is_live && source::has_changed(lesson, self.workdir);
        let is_gone = self.is_live && disk::cause_is_gone(lesson, &step.dir, self.workdir)
            || source::decides(lesson) && is_rewritten();
        if is_gone {
            self.retire(lesson.id, Reason::CauseGone);
        }
        is_gone
    }

    fn warn(&mut self, lesson: &Lesson, step: &Step, may_refuse: bool) -> Option<Advice> {
        let remedy = self.remedy(lesson, step);
        let level = match remedy.is_known() {
            true if may_refuse && is_worth_refusing(lesson, &remedy, &self.workdir.project) => Level::Refusal,
            true => Level::Fix,
            false => Level::Warning,
        };
        if !self.notes.mark_told(self.agent?, lesson.id, level) {
            return None;
        }
        self.note_shown(lesson.id, &remedy);
        Some(if level == Level::Refusal { Advice::refusal(lesson, &remedy) } else { Advice::mistake(lesson, &remedy) })
    }

    fn warn_of_rerun(&mut self, command: &str, steps: &[Step], unchanged: &[Unchanged]) -> Option<Advice> {
        let failure = unchanged.iter().find(|failure| failure.is_repeated_by(command, self.workdir, self.now))?;
        // Version 1 listed a sandbox's refusals too.
        if diagnose::is_sandbox_refusal(&failure.error)
            || self.is_live && failure.was_touched(steps, self.workdir)
            || !self.notes.mark_told(self.agent?, failure.lesson, Level::Warning)
        {
            return None;
        }
        self.records.push(Record::Shown { id: failure.lesson });
        Some(Advice::unchanged(command, failure))
    }
}

/// A refusal costs the agent a turn, so it needs a fix that was proven in this project and can be typed as given. A
/// missing operand is not worth one: it spoils only part of a search, and is cheap to discover. Nor is a fix that
/// leaves the project, since what worked there may have been other work altogether.
fn is_worth_refusing(lesson: &Lesson, remedy: &Remedy, project: &str) -> bool {
    let is_missing_operand = matches!(lesson.trigger.as_ref().map(|trigger| &trigger.mistake), Some(Mistake::Path { program, .. }) if !program.is_empty());
    remedy.fixed.as_ref().is_some_and(|fixed| {
        let is_one_off = fixed.fix.changes.iter().any(|change| matches!(change, Change::Before { .. }));
        let leaves_project =
            fixed.fix.changes.iter().any(|change| matches!(change, Change::Directory { dir } if dir.starts_with('/')));
        let is_whole = !fixed.line.contains(crate::secrets::REDACTED) && fixed.line.len() < 300;
        fixed.fix.is_proven()
            && fixed.fix.project == project
            && is_whole
            && !is_one_off
            && !leaves_project
            && !is_missing_operand
    })
}
