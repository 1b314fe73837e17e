//! Holding a lesson to today's rules, whichever version stored it and whoever shared it.
//!
//! Every lesson passes through here on its way out of the store or a shared file, so no reader can show a fix or a
//! warning that would not be learned now.

use super::lesson::{Fix, Lesson};
use super::path_variable;
use super::trigger::{Mistake, Trigger};
use crate::diagnose::{self, Cause};

impl Lesson {
    /// The lesson with the fixes that fail the [rule](super::rule) set aside, and without a trigger that has no grounds.
    pub(super) fn reviewed(mut self) -> Self {
        self.restore_fixes();
        let mut fixes = std::mem::take(&mut self.fixes);
        // Version 1 did not mark a person's fix. It is the one that was stored before it had ever worked.
        fixes.iter_mut().for_each(|fix| fix.vouched |= fix.worked == 0 && self.correction.is_some());
        (self.fixes, self.unfit_fixes) = fixes.into_iter().partition(|fix| self.accepts(fix));
        if self.correction.is_some() || self.trigger.is_none() {
            return self;
        }
        if self.is_misplaced() {
            (self.trigger, self.guessed) = (None, true);
        } else if self.guessed || !self.unfit_fixes.is_empty() && self.fixes.is_empty() && self.is_revealed() {
            let (guess, was_guessed) = (self.guess(), self.guessed);
            // A guess that still holds keeps its stored form, under which the store finds it.
            if guess.is_none() || !was_guessed {
                (self.trigger, self.guessed) = (guess, true);
            }
        }
        self
    }

    /// Puts the fixes that were set aside back among the others, to be judged again.
    pub(super) fn restore_fixes(&mut self) {
        self.fixes.splice(..0, std::mem::take(&mut self.unfit_fixes));
    }

    /// Whether `fix` may be offered for the latest failure.
    pub(super) fn accepts(&self, fix: &Fix) -> bool {
        fix.vouched || self.failed().is_fixed_by(&fix.changes)
    }

    /// The trigger to watch when the error names no culprit: the step's own words, if they may be why it failed.
    pub(super) fn guess(&self) -> Option<Trigger> {
        let may_recur = self.step.does_work()
            && !self.failed().is_of_code()
            && (self.error.is_empty() || !diagnose::only_reports_failure(&self.error))
            && !self.is_passing();
        may_recur.then(|| Trigger::words_of(&self.step, &self.error))
    }

    /// Whether the failure came from circumstances that a retry may not meet: a sandbox, a lock, a busy server.
    pub(super) fn is_passing(&self) -> bool {
        diagnose::is_sandbox_refusal(&self.output) || self.cause != Cause::Code && diagnose::is_temporary(&self.error)
    }

    /// Whether the trigger came from a fix, and not from the error.
    fn is_revealed(&self) -> bool {
        match self.failed().mistake() {
            Some(Mistake::Word { word, .. }) => {
                !matches!(self.cause, Cause::Usage | Cause::Module) && !self.failed().rejects(word)
            }
            Some(_) => false,
            None => true,
        }
    }

    /// Whether the trigger blames the machine for what was the fault of one line, or of one project's program or files.
    fn is_misplaced(&self) -> bool {
        match self.failed().mistake() {
            Some(Mistake::Program { .. }) => path_variable::is_lost_in(&self.command, &self.error),
            Some(Mistake::Text { text, unquoted: true, .. }) => text == "*",
            Some(mistake @ Mistake::Word { .. }) => {
                self.project.is_none() && !Trigger::new(mistake.clone(), &self.step).is_machine_wide()
            }
            _ => false,
        }
    }
}
