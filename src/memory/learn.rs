//! Learning from a finished command. A failure is stored. A success may be the fix of a recent failure, or show that a
//! lesson no longer holds.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::advice::Advice;
use super::blame::{self, Assessment, Failure};
use super::fix::{self, Change};
use super::learner::{Budget, Learner};
use super::lesson::{Circumstances, Id, Lesson, Reason, Record};
use super::notes::{self, Level, OpenFailure};
use super::step::{self, Step, file_name};
use super::unchanged::Unchanged;
use super::{difference, disk, path_variable, trigger};
use crate::diagnose::{self, Cause};
use crate::model::Status;
use crate::programs::Role;
use crate::records::faults;
use crate::{secrets, text};

/// A success counts as the fix of a failure only if it comes within this many commands.
const FIX_WINDOW: u8 = 8;
const MOST_OPEN: usize = 3;

/// No fix is looked for when a step is longer than this. It holds inline code or a message, and will not be run again.
const LONGEST_FIXABLE: usize = 600;

/// Output is cut to this size before it is redacted and read. The parts that are stored lie far from the cut, so they
/// never hold half of a secret.
const MOST_OUTPUT: usize = 32 << 10;

/// A command that has ended. `command` is redacted, and `steps` are its steps.
#[derive(Clone, Copy)]
pub struct CommandResult<'a> {
    pub command: &'a str,
    pub steps: &'a [Step],
    pub status: Status,
    pub output: &'a str,
}

/// What was learned from a command, besides the learner's records.
#[derive(Default)]
pub struct Learned {
    /// The lesson of its failure, if it failed.
    pub failed: Option<Box<Lesson>>,
    /// Whether it is known to have worked.
    pub passed: bool,
    /// Its failure, if running the same line again with nothing changed deserves a warning.
    pub unchanged: Option<Unchanged>,
    pub advice: Option<Advice>,
    /// The lessons of the recent failures that it got past, by a fix or otherwise.
    pub solved: Vec<Id>,
}

/// How far a step got.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    End,
    /// It got as far as a failure of the code, such as a red test, so the command itself was right.
    CodeFailure,
}

impl Learner<'_> {
    /// Learns from a command.
    pub fn after(&mut self, result: CommandResult) -> Learned {
        let CommandResult { command, steps, status, output } = result;
        steps.iter().for_each(|step| self.notes.follow(step, self.workdir));
        let output = text::clip_middle(output, MOST_OUTPUT);
        let output = text::strip_ansi(&output);
        let read = |output: &str| {
            blame::assess(steps, status, output, self.workdir, &|step| self.notes.files.modules(step, self.workdir))
        };
        let mut assessment = read(&output);
        // Only a failure's output is stored, so only that is worth redacting.
        let redacted =
            if matches!(assessment, Assessment::Failed(_)) { secrets::redact(&output) } else { output.clone() };
        if redacted != output {
            assessment = read(&redacted);
        }

        let mut budget = Budget::default();
        let mut solved: Vec<_> = self.notes.open.iter().map(|open| open.id).collect();
        for (at, step) in steps.iter().enumerate() {
            match progress(&assessment, at, step) {
                Some(reached) => self.note_success(step, reached, &output, &mut budget),
                None if matches!(&assessment, Assessment::Failed(failure) if failure.step == at) => {
                    self.note_followed(step, false)
                }
                None => {}
            }
        }
        solved.retain(|id| self.notes.open.iter().all(|open| open.id != *id));
        self.notes.open.retain_mut(|open| {
            open.age += 1;
            open.age < FIX_WINDOW
        });

        let Assessment::Failed(failure) = assessment else {
            return Learned { passed: assessment == Assessment::Passed, solved, ..Learned::default() };
        };
        let failure = failure.in_line(command);
        let step = &steps[failure.step];
        let lesson = self.capture(&failure, steps, command, &redacted);
        Learned {
            passed: false,
            unchanged: is_rerun_futile(&lesson, step).then(|| Unchanged::new(command, self.workdir, &lesson)),
            advice: self.lost_path(&lesson, command).or_else(|| self.known_fix(&lesson, step)),
            solved,
            failed: Some(Box::new(lesson)),
        }
    }

    /// Records a failure, and starts to watch for its fix.
    fn capture(&mut self, failure: &Failure, steps: &[Step], command: &str, output: &str) -> Lesson {
        let step = &steps[failure.step];
        let session = xxh3_64(self.session.as_bytes()) as u32;
        let mut lesson = Lesson::new(
            failure,
            step,
            &Circumstances { command, output, workdir: self.workdir, session, at: self.now },
        );

        lesson.unseen = self.is_live && disk::cause_is_invisible(&lesson, self.workdir);
        self.records.push(Record::Failed(Box::new(lesson.clone())));

        let id = lesson.id;
        self.notes.meet(id);
        self.notes.open.retain(|open| open.id != id);
        if step.text().len() <= LONGEST_FIXABLE && !failure.is_about_whole_line() {
            let heads = steps.iter().filter(|step| step.prepares()).take(4).map(Step::head).collect();
            let Failure { cause, error, trigger, .. } = failure.clone();
            let open = OpenFailure {
                id,
                step: lesson.step.clone(),
                cause,
                error,
                output: lesson.output.clone(),
                trigger,
                heads,
                age: 0,
                edited: false,
                prepared: None,
            };
            notes::push_bounded(&mut self.notes.open, open, MOST_OPEN);
        }
        lesson
    }

    /// Why a program was not found, if the line threw away its own `PATH`.
    fn lost_path(&mut self, failed: &Lesson, command: &str) -> Option<Advice> {
        let is_not_found = || diagnose::find_errors(&failed.error).iter().any(|error| error.cause == Cause::Program);
        let name = path_variable::lost_through(command, &failed.error).filter(|_| is_not_found())?;
        self.notes.mark_told(self.agent?, Id::of(&[name]), Level::Fix).then(|| Advice::lost_path(failed, name))
    }

    /// The fix that worked when this error came up before.
    fn known_fix(&mut self, failed: &Lesson, step: &Step) -> Option<Advice> {
        let agent = self.agent?;
        let mut alike = faults::noted("memory", self.store.alike(failed.id, &failed.signature))?;
        // The first failure of its kind is not stored yet, and may have a remedy that needs no learning.
        alike.push(failed.clone());
        // Another command's lesson applies only if the error is a mistake's. Two red tests may print the same line for
        // different reasons.
        let is_same = |lesson: &&Lesson| {
            lesson.id == failed.id || !failed.failed().is_of_code() && !diagnose::only_reports_failure(&failed.error)
        };
        let is_ours = |lesson: &&Lesson| lesson.project.as_ref().is_none_or(|project| *project == self.workdir.project);
        // A fix must answer this failure too, whose output may differ in all but one line.
        let narrowed = |mut lesson: Lesson| {
            lesson.restore_fixes();
            lesson.fixes.retain(|fix| if fix.vouched { lesson.id == failed.id } else { failed.accepts(fix) });
            lesson
        };
        let alike: Vec<_> = alike.into_iter().map(narrowed).collect();
        let mut remedies =
            alike.iter().filter(is_same).filter(is_ours).map(|lesson| (lesson, self.remedy(lesson, step)));
        let (lesson, remedy) = remedies.find(|(_, remedy)| remedy.is_known())?;
        self.notes.mark_told(agent, lesson.id, Level::Fix).then(|| {
            self.note_shown(lesson.id, &remedy);
            Advice::known_error(lesson, &remedy)
        })
    }

    /// Records what a step that worked proves: the failures that it fixes, and the lessons that no longer hold.
    fn note_success(&mut self, step: &Step, reached: Reached, output: &str, budget: &mut Budget) {
        let fixed = self.find_fixes(step, reached);
        self.note_followed(step, true);
        for lesson in self.repeated_by(step, &[], budget) {
            let got_past_it = reached == Reached::End || lesson.cause.is_mistake();
            // A pipe hides the status, so the step may have failed again with an error that no pattern recognises.
            let is_still_there =
                !step.wiring.proven_by_success && !lesson.error.is_empty() && output.contains(&lesson.error);
            if got_past_it && !is_still_there && !fixed.contains(&lesson.id) {
                self.retire(lesson.id, Reason::Worked);
            }
        }
        if reached == Reached::End {
            self.note_made(step);
            self.note_preparation(step);
        }
    }

    /// Closes the open failures of which `step` is a successful retry, and records what changed as their fix if it is
    /// one. Returns the failures that a change to the step itself has fixed.
    fn find_fixes(&mut self, step: &Step, reached: Reached) -> Vec<Id> {
        let mut fixed = Vec::new();
        for open in std::mem::take(&mut self.notes.open) {
            let failed = open.failed();
            let got_past_it = reached == Reached::End || open.cause.is_mistake();
            let Some(changes) = difference::between(failed, step).filter(|_| got_past_it) else {
                self.notes.open.push(open);
                continue;
            };
            let is_same_step = changes.iter().all(Change::is_of_surroundings) && open.step.dir == step.dir;
            let changes = match failed.fix_within(changes) {
                Some(changes) => {
                    fixed.push(open.id);
                    changes
                }
                None if is_same_step => match open.prepared.clone().filter(|_| !open.edited) {
                    Some(run) => vec![Change::Before { run }],
                    None => continue,
                },
                // That was something else, and the fix may still come.
                None => {
                    self.notes.open.push(open);
                    continue;
                }
            };
            // If a file was edited in between, the edit may be the real fix, unless the error blamed a word of the
            // command.
            if !open.edited || open.trigger.is_some() {
                let is_named = |change: &Change| matches!(change, Change::Variable { set } if failed.suggests(step::variable_name(set)));
                let is_general = open.cause.is_mistake() || changes.iter().any(is_named);
                // An error that asks for a flag is most often about the state of things, which the retry has changed.
                let is_one_off = !is_general
                    && matches!(&changes[..], [Change::Flags { add }] if !diagnose::is_cured_by(open.output.lines(), &add[0]));
                let reveals = difference::revealed_trigger(failed, &changes, is_general).filter(|_| !is_one_off);
                let project = self.workdir.project.clone();
                self.records.push(Record::Fixed { id: open.id, changes, project, reveals });
            }
        }
        fixed
    }

    /// Records that the agent followed a fix that it was offered, if `step` has one applied.
    fn note_followed(&mut self, step: &Step, worked: bool) {
        if self.notes.offers.is_empty() {
            return;
        }
        let is_followed =
            |changes: &[Change]| matches!(changes, [Change::Before { .. }]) || fix::is_applied(changes, step);
        let head = step.head();
        let taken: Vec<_> =
            self.notes.offers.extract_if(.., |offer| offer.head == head && is_followed(&offer.changes)).collect();
        for notes::Offer { id, changes, .. } in taken {
            let is_credited =
                self.records.iter().any(|record| matches!(record, Record::Fixed { id: fixed, .. } if *fixed == id));
            if matches!(changes[..], [Change::Before { .. }]) && !is_credited {
                continue;
            }
            if worked && !is_credited {
                let project = self.workdir.project.clone();
                self.records.push(Record::Fixed { id, changes: changes.clone(), project, reveals: None });
            }
            self.records.push(Record::Followed { id, changes, worked });
        }
    }

    /// Retires the lessons about missing paths that `step` has now created or opened, parent folders included.
    fn note_made(&mut self, step: &Step) {
        let opens = step.wiring.proven_by_success && step.is(Role::Opens);
        let opened = step.args().iter().filter(|word| opens && trigger::may_be_path(word) && word.text.contains('/'));
        let known = step.makes().chain(opened.map(|word| &*word.text));
        let paths: Vec<_> = known.take(16).map(|path| self.workdir.resolve(&step.dir, path)).collect();
        let made = paths.iter().flat_map(|path| Path::new(path).ancestors().take(3));
        let topics: Vec<_> = made.map(|path| trigger::path_topic(&path.to_string_lossy())).collect();
        self.active_lessons(&topics).iter().for_each(|lesson| self.retire(lesson.id, Reason::CauseGone));
    }

    /// Notes a setup step as the possible fix of the open failures. An install also retires the lessons about the
    /// programs and modules that were missing.
    fn note_preparation(&mut self, step: &Step) {
        let installs = step.installs();
        let mut cured = Vec::new();
        for open in self
            .notes
            .open
            .iter_mut()
            .filter(|open| installs || open.step.head() != step.head() && !open.heads.contains(&step.head()))
        {
            let run = step.text();
            let can_be_repeated = step.wiring.input.is_empty() && run.len() <= LONGEST_FIXABLE / 3;
            let is_elsewhere = step.dir != open.step.dir;
            if can_be_repeated
                && !is_elsewhere
                && open.step.words != step.words
                && open.failed().is_fixed_by(&[Change::Before { run: run.clone() }])
            {
                open.prepared = Some(run);
            }
            cured.extend((installs && matches!(open.cause, Cause::Program | Cause::Module)).then_some(open.id));
        }
        if installs {
            let names = step.packages().map(file_name);
            let topics: Vec<_> =
                names.flat_map(|name| [trigger::program_topic(name), trigger::module_topic(name)]).collect();
            cured.extend(self.active_lessons(&topics).iter().map(|lesson| lesson.id));
        }
        cured.into_iter().for_each(|id| self.retire(id, Reason::CauseGone));
    }
}

/// Whether running the same line again deserves a warning. It does not if the lesson's trigger will give a better one.
/// Nor does it if the cause may lie outside the worktree, since "nothing has changed" is known only of that.
fn is_rerun_futile(failure: &Lesson, step: &Step) -> bool {
    let is_in_worktree = match failure.cause {
        Cause::Access => false,
        Cause::Unknown => step.checks() || trigger::belongs_to_project(step),
        _ => true,
    };
    (failure.standing().is_none() || step.needs_no_warning(failure.cause)) && is_in_worktree && !failure.is_passing()
}

/// How far step number `at` is known to have got.
fn progress(assessment: &Assessment, at: usize, step: &Step) -> Option<Reached> {
    match assessment {
        Assessment::Passed => (step.wiring.proven_by_success || step.wiring.shows_errors).then_some(Reached::End),
        Assessment::Failed(failure) if failure.step == at => {
            (failure.cause == Cause::Code).then_some(Reached::CodeFailure)
        }
        // The steps before a failure count as successes only if the error names the step at fault. Otherwise one of
        // them may be the real culprit.
        Assessment::Failed(failure) => {
            (at < failure.step && failure.trigger.is_some() && step.wiring.fails_line && step.wiring.shows_errors)
                .then_some(Reached::End)
        }
        Assessment::Inconclusive => None,
    }
}
