//! Before a command: is it about to repeat something?

use super::advice::{Advice, Remedy};
use super::fix::Change;
use super::lesson::{Lesson, Reason, Record};
use super::look;
use super::notes::Level;
use super::step::Step;
use super::trigger::Form;
use super::tutor::{Budget, Tutor};
use super::unchanged::Unchanged;

/// More would not be read.
const MOST_ADVICE: usize = 2;

/// What there is to go by besides the store.
#[derive(Clone, Copy, Default)]
pub struct Sources<'a> {
    /// The project's shared lessons.
    pub shared: &'a [Lesson],
    pub unchanged: &'a [Unchanged],
    /// Whether a mistake with a proven fix is refused.
    pub may_refuse: bool,
}

impl Tutor<'_> {
    /// What to say about `command`, whose steps are `steps`.
    pub fn before(&mut self, command: &str, steps: &[Step], sources: Sources) -> Vec<Advice> {
        let mut advice = Vec::new();
        let mut budget = Budget::default();
        // The line may write the very script that it goes on to run, but it has not done so yet.
        let untouched = steps.iter().any(|step| step.makes().next().is_some()).then(|| self.notes.files.clone());
        for (at, step) in steps.iter().enumerate() {
            let lessons =
                if step.wiring.tentative { Vec::new() } else { self.repeated_by(step, sources.shared, &mut budget) };
            for lesson in lessons
                .into_iter()
                .filter(|lesson| lesson.standing().is_some() && !step.speaks_for_itself(lesson.cause))
            {
                if advice.len() < MOST_ADVICE && !self.is_seen_to(&lesson, step, &steps[..at]) {
                    advice.extend(self.warn(&lesson, step, sources.may_refuse));
                }
            }
            if untouched.is_some() {
                self.notes.files.follow(step, self.place);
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

    /// Whether the line itself deals with the cause, or someone already has.
    fn is_seen_to(&mut self, lesson: &Lesson, step: &Step, earlier: &[Step]) -> bool {
        let Some(trigger) = &lesson.trigger else { return true };
        let by_line = match &trigger.form {
            Form::Path { path, .. } => {
                let makes_it =
                    |step: &Step| step.makes().any(|made| self.place.resolve(&step.dir, made).starts_with(path));
                makes_it(step) || earlier.iter().any(|step| makes_it(step) || step.prepares())
            }
            Form::Head { .. } | Form::Words { .. } => earlier.iter().any(|step| step.edits() || step.prepares()),
            _ => earlier.iter().any(Step::installs),
        };
        if by_line {
            return true;
        }
        let is_gone = self.is_live && look::cause_is_gone(lesson, &step.dir, self.place);
        if is_gone {
            self.retire(lesson.id, Reason::CauseGone);
        }
        is_gone
    }

    fn warn(&mut self, lesson: &Lesson, step: &Step, may_refuse: bool) -> Option<Advice> {
        let remedy = self.remedy(lesson, step);
        let level = match remedy.is_known() {
            true if may_refuse && is_worth_refusing(lesson, &remedy, &self.place.project) => Level::Refusal,
            true => Level::Fix,
            false => Level::Warning,
        };
        if !self.notes.say(self.listener?, lesson.id, level) {
            return None;
        }
        self.note_shown(lesson.id, &remedy);
        Some(if level == Level::Refusal { Advice::refusal(lesson, &remedy) } else { Advice::mistake(lesson, &remedy) })
    }

    fn warn_of_rerun(&mut self, command: &str, steps: &[Step], unchanged: &[Unchanged]) -> Option<Advice> {
        let failure = unchanged.iter().find(|failure| failure.is_repeated_by(command, self.place, self.now))?;
        if self.is_live && failure.was_touched(steps, self.place)
            || !self.notes.say(self.listener?, failure.lesson, Level::Warning)
        {
            return None;
        }
        self.records.push(Record::Shown { id: failure.lesson });
        Some(Advice::unchanged(command, failure))
    }
}

/// A refusal costs the agent a turn, so it takes a fix that was proven here and can be typed as given. A path that
/// is missing spoils only part of a search, and is cheap to find out about. What worked in a folder outside the
/// project may have been other work altogether.
fn is_worth_refusing(lesson: &Lesson, remedy: &Remedy, project: &str) -> bool {
    let is_stray_path = matches!(lesson.trigger.as_ref().map(|trigger| &trigger.form), Some(Form::Path { program, .. }) if !program.is_empty());
    remedy.mended.as_ref().is_some_and(|mended| {
        let is_one_off = mended.fix.changes.iter().any(|change| matches!(change, Change::Before { .. }));
        let leaves_project =
            mended.fix.changes.iter().any(|change| matches!(change, Change::Directory { dir } if dir.starts_with('/')));
        let is_whole = !mended.line.contains(crate::secrets::REDACTED) && mended.line.len() < 300;
        mended.fix.is_proven()
            && mended.fix.project == project
            && is_whole
            && !is_one_off
            && !leaves_project
            && !is_stray_path
    })
}
