//! What counts as a fix. A change does only if it *answers the error*, by changing what the error names or supplying
//! what it says is missing, and the command still *does the same job*.
//!
//! That a command worked after a change proves little: the agent may have overruled a check, done less, or gone on to
//! something else. So the rule never looks at the success. It needs only what a lesson stores, which lets it judge a
//! fix when it is found, whenever it is read, and again against the failure for which it would be offered.

use super::fix::Change;
use super::names::{changes_much, deletes, is_near};
use super::step::{self, Step, Word, file_name, variable_name};
use super::trigger::{self, Mistake, Trigger};
use crate::diagnose::{self, Cause};
use crate::programs::intent::{Intent, Words};
use crate::programs::table::conventions::{
    self, EXPLAINING, EXPOSING, GENERATING, MENDING, OFF, OVERRULING, OVERRULING_FLAGS, RESTRAINING, STARTING,
    VERIFYING, has_part,
};
use crate::programs::{self, Job, Role};
use crate::text;

/// A step that failed, and what it printed.
#[derive(Clone, Copy)]
pub struct Failed<'a> {
    pub step: &'a Step,
    pub cause: Cause,
    /// What the error blames, if it names anything.
    pub trigger: Option<&'a Trigger>,
    /// The line of `output` that says most.
    pub error: &'a str,
    pub output: &'a str,
}

impl Failed<'_> {
    /// Whether `changes` are a fix for this failure.
    pub fn is_fixed_by(&self, changes: &[Change]) -> bool {
        !changes.is_empty() && changes.iter().all(|change| !overrules(change) && self.is_answered_by(change))
    }

    /// The part of a difference that is a fix, if there is one. A variable, folder or activation that answers nothing
    /// came along by chance, but other words make another command.
    pub fn fix_within(&self, mut changes: Vec<Change>) -> Option<Vec<Change>> {
        changes.retain(|change| !change.is_of_surroundings() || overrules(change) || self.is_answered_by(change));
        self.is_fixed_by(&changes).then_some(changes)
    }

    /// The part of the step that the error itself blames.
    pub fn mistake(&self) -> Option<&Mistake> {
        let mistake = &self.trigger?.mistake;
        (!matches!(mistake, Mistake::Head { .. } | Mistake::Words { .. })).then_some(mistake)
    }

    /// Whether the fault is most likely in the code, as it is when a test or a build fails for no reason that we know.
    pub fn is_of_code(&self) -> bool {
        self.cause == Cause::Code || self.cause == Cause::Unknown && self.step.checks()
    }

    fn is_answered_by(&self, change: &Change) -> bool {
        // Only quotes answer the shell, and the advice works those out for itself.
        if matches!(self.mistake(), Some(Mistake::Text { unquoted: true, .. })) {
            return false;
        }
        match change {
            Change::Program { from, to } => self.takes_program(from, to),
            Change::Word { from, to, with_value } => match self.mistake() {
                Some(Mistake::Path { path, .. }) => self.takes_path(path, from, to),
                _ => self.rejects(from) && self.takes_word(from, to, *with_value),
            },
            Change::Flags { add } => self.takes_flag(add),
            Change::Variable { set } => self.takes_variable(variable_name(set)),
            Change::Directory { dir } => self.takes_directory(dir),
            Change::Setup { run } => {
                self.lacks_environment() || self.suggests(run) || diagnose::blames_environment(self.error)
            }
            Change::Before { run } => step::alone(run).is_some_and(|step| self.takes_preparation(&step)),
        }
    }

    /// The lines that may say what is wrong. A runner's echo of a command and its closing line do not. Nor does a usage
    /// text, which names every flag and subcommand.
    fn said(&self) -> impl Iterator<Item = &str> {
        let lines = diagnose::without_usage(self.error).chain(diagnose::without_usage(self.output)).map(str::trim);
        lines.filter(|line| !line.starts_with(['$', '>', '+']) && !diagnose::only_reports_failure(line))
    }

    /// Whether the output names `text`, and does not offer it as a way around a check.
    pub fn suggests(&self, text: &str) -> bool {
        !has_part(text, EXPLAINING)
            && self.said().any(|line| mentions(line, text))
            && !self.said().any(|line| mentions(line, text) && diagnose::offers_override(line))
    }

    fn lacks_environment(&self) -> bool {
        matches!(self.cause, Cause::Program | Cause::Module | Cause::Setup)
    }

    /// Whether the error asks for `added`, which is a flag and perhaps its value.
    fn takes_flag(&self, added: &[String]) -> bool {
        let Some(flag) = added.first().map(|word| variable_name(word)) else { return false };
        // A letter on its own does not show what it makes the command do: `git commit -a`.
        let is_letter = added.len() == 1 && added[0].len() <= 2;
        let is_for_one_run = added.iter().any(|word| trigger::without_ids(word) != *word);
        let keeps_job = !is_letter && !is_for_one_run && !has_part(flag, RESTRAINING) && !deletes(flag);
        diagnose::is_cured_by(self.said(), flag) || !self.is_of_code() && self.suggests(flag) && keeps_job
    }

    /// Whether the step's name says that it changes something, so that any flag may be what limits or aims it.
    fn makes_changes(&self) -> bool {
        let head = self.step.head();
        let changes = Words::of([&*head]).intent() == Some(Intent::Changes) && !self.step.installs();
        changes || changes_much(&head) || has_part(&head, "clean")
    }

    /// Whether the step may start with `to` instead of `from`.
    fn takes_program(&self, from: &[String], to: &[String]) -> bool {
        let (old, new) = (Step::of_words(from), Step::of_words(to));
        let (Some(tool), Some(last)) = (old.words.last(), new.words.last()) else { return false };
        if self.cause == Cause::Code || new.is(Role::Elevator) && !old.is(Role::Elevator) || lacks_command(&new) {
            return false;
        }
        let is_same_tool = programs::name_of(&tool.text) == programs::name_of(&last.text);
        match self.mistake() {
            Some(Mistake::Word { word, .. }) => {
                let is_other_package = to.starts_with(from) && new.package_words().is_some();
                // `pnpm jest` to `npx jest`: the word names a program, which the other launcher finds.
                let is_launched = programs::find(word).is_some() && launches(&new, word);
                is_same_tool || is_other_package || is_launched
            }
            Some(Mistake::Program { .. } | Mistake::Module { .. }) => is_same_tool || self.is_stand_in(&old, &new),
            Some(Mistake::Path { program, path }) if program.is_empty() => {
                is_same_tool || is_near(file_name(path), file_name(&last.text))
            }
            Some(_) => false,
            None if is_same_tool => {
                self.lacks_environment() || self.cause == Cause::Access && self.error.contains(&tool.text)
            }
            // The project's own script for its tests knows where its modules are.
            None if self.cause == Cause::Module && Job::of(&old.words) == Some(Job::Test) && is_own_runner(&new) => {
                true
            }
            None => !self.is_of_code() && self.said().any(|line| diagnose::recommends(line, &last.text)),
        }
    }

    /// Whether the different program `new` does the job of `old`, which is missing.
    fn is_stand_in(&self, old: &Step, new: &Step) -> bool {
        let tool = old.words.last().map_or("", |word| &word.text);
        let (Some(known), other) = (programs::find(tool), programs::find(new.program())) else {
            // Of a program without an entry, only the names can tell.
            let is_slip = tool.len() >= 4 && strsim::damerau_levenshtein(tool, new.name()) <= 1;
            return is_slip || new.checks() && (old.checks() || new.program().contains('/'));
        };
        let shares = |role| other.is_some_and(|other| other.is(role) == known.is(role));
        match known.job {
            // Each linter and compiler looks for other things.
            Some(job) => Job::of(&new.words) == Some(job) && (job == Job::Test || new.is(Role::Dispatcher)),
            None if known.is(Role::Viewer) => [Role::Viewer, Role::Prints, Role::Question].into_iter().all(shares),
            None => known.language.is_some() && other.is_some_and(|other| other.language == known.language),
        }
    }

    /// Whether the error rejects `word`, rather than merely having it in its text.
    pub fn rejects(&self, word: &str) -> bool {
        let is_blamed = matches!(self.mistake(), Some(Mistake::Word { word: blamed, .. }) if blamed == word);
        match self.cause {
            Cause::Usage | Cause::Module if is_blamed => true,
            // "no library targets" is about `--lib`.
            Cause::Setup if names_flag(self.error, word, true) || is_blamed && mentions(self.error, word) => true,
            Cause::Code => false,
            _ => {
                (diagnose::forbids(self.error) || diagnose::reports_clash(self.error))
                    && names_flag(self.error, word, false)
            }
        }
    }

    /// Whether the step does the same job with `to` in place of the rejected word `from`.
    fn takes_word(&self, from: &str, to: &[String], with_value: bool) -> bool {
        let restraints = |words: &mut dyn Iterator<Item = &str>| -> Vec<String> {
            let parts = words.flat_map(|word| conventions::parts(variable_name(word)));
            parts.filter(|part| programs::is_in(part, RESTRAINING)).collect()
        };
        let is_as_restrained = restraints(&mut [from].into_iter()) == restraints(&mut to.iter().map(String::as_str));
        let is_suggested = |new: &str| self.suggests(variable_name(new)) && !changes_much(variable_name(new));
        // `test:unit` runs only a part of what `test` was to run.
        let is_narrower = |new: &str| has_part(from, "test tests") && is_variant(from, new) && new.len() > from.len();
        let is_other_name =
            |new: &str| is_as_restrained && is_variant(from, new) && !changes_much(from) && !changes_much(new);
        if !programs::is_flag(from) {
            return match to {
                // An item of a list, such as a field to print.
                [] => !self.step.words.iter().any(|word| word.text == from),
                [new] => is_near(from, new) || !is_narrower(new) && (is_suggested(new) || is_other_name(new)),
                [.., last] => last == from,
            };
        }
        // A path after the flag is what the command works on, so it must stay.
        let value = self.step.words.iter().skip_while(|word| word.text != from).nth(1).filter(|word| !word.is_flag());
        if with_value && value.is_none_or(|value| value.text.contains(['/', '.'])) {
            return false;
        }
        match to {
            [] => is_as_restrained && !self.makes_changes(),
            [new] => {
                let is_harmless = self.step.is_viewer() || diagnose::forbids(self.error);
                let takes_same_value = value.is_some() && !with_value;
                is_near(from, new)
                    || is_as_restrained && !deletes(new) && (is_harmless || takes_same_value || is_suggested(new))
            }
            // The new value belongs to that one run.
            _ => false,
        }
    }

    /// Whether `to` is the file that was meant by `from`, which is the stored path `missing`.
    fn takes_path(&self, missing: &str, from: &str, to: &[String]) -> bool {
        let [new] = to else { return to.is_empty() && self.step.is_viewer() };
        let new = Word::typed(new);
        let is_outside = |path: &str| path.starts_with(['/', '~']);
        let only_reads = self.step.is_viewer() || self.step.checks();
        trigger::may_be_path(&new)
            && new.text != missing
            && (is_outside(missing) || !is_outside(&new.text))
            && [missing, from].into_iter().any(|old| is_same_file(old, &new.text, only_reads))
    }

    fn takes_variable(&self, name: &str) -> bool {
        let is_found_by_it = match self.cause {
            Cause::Program => name == "PATH",
            Cause::Module => name.ends_with("PATH"),
            _ => false,
        };
        // A name such as `CI` or `TZ` turns up in output by chance.
        let is_named = self.suggests(name) && (name.contains('_') || mentions(self.error, name));
        is_found_by_it || is_named || diagnose::is_cured_by(self.said(), name)
    }

    fn takes_directory(&self, dir: &str) -> bool {
        let here = std::path::Path::new(&self.step.dir);
        // What works in a folder beside this one is that folder's job, and so is what works after leaving a scratch folder.
        let is_in_line = here.is_relative() && (here.starts_with(dir) || std::path::Path::new(dir).starts_with(here));
        let is_looked_up_here = match self.mistake() {
            Some(Mistake::Word { word, .. }) => !programs::is_flag(word),
            Some(Mistake::Path { path, .. }) => return !path.starts_with('/'),
            Some(Mistake::Module { .. }) => true,
            Some(_) => false,
            None => {
                let mut manifests = programs::all().flat_map(|program| program.manifests);
                matches!(self.cause, Cause::Path | Cause::Module | Cause::Setup)
                    || !self.is_of_code() && manifests.any(|name| self.error.contains(name))
            }
        };
        is_looked_up_here && is_in_line
    }

    /// Whether running `first` supplies what the error says is missing.
    fn takes_preparation(&self, first: &Step) -> bool {
        let head = first.head();
        let is_overruling = first.args().iter().any(|word| overrules_as_flag(&word.text))
            || has_part(&head, OVERRULING)
            || first.is(Role::Elevator)
            || deletes(&head);
        if is_overruling || first.is_viewer() || first.words.iter().any(|word| text::is_hash(&word.text)) {
            return false;
        }
        let is_named = |word: &Word| mentions(self.error, &word.text);
        // A branch or a file that this failure does not involve belongs to some other run.
        let is_involved = |word: &Word| {
            let text = word.text.trim_end_matches('/');
            self.step.words.iter().any(|own| own.text == text) || self.output.lines().any(|line| mentions(line, text))
        };
        let is_file = |word: &&Word| std::path::Path::new(&word.text).extension().is_some();
        let only_checks = || first.words.iter().any(|word| word.text.contains("check") || word.text == "--noEmit");
        let generates = first.says(GENERATING) || Job::of(&first.words) == Some(Job::Build) && !only_checks();
        let supplies = match self.cause {
            Cause::Program | Cause::Module if first.installs() => {
                let missing = diagnose::find_errors(self.error).first().and_then(|error| error.subject).unwrap_or("");
                let missing = conventions::parts(missing).into_iter().next().unwrap_or_default();
                let mut packages = first.packages().peekable();
                packages.peek().is_none() || packages.any(|name| name.to_lowercase().contains(&missing))
            }
            Cause::Module => generates,
            Cause::Path => generates || first.installs() || first.makes().any(|made| self.error.contains(made)),
            Cause::Access if diagnose::is_unserved(self.error) => first.does_work() && first.says(STARTING),
            // Any other mode opens the file to people who were kept out of it.
            Cause::Access => {
                let has_mode = first.args().iter().any(|word| word.text.ends_with("+x") || word.text == "755");
                first.name() == "chmod" && has_mode && first.operands().any(is_named)
            }
            _ => {
                first.says(MENDING)
                    && self.said().any(diagnose::shows_mendable)
                    && first.operands().filter(is_file).all(is_involved)
            }
        };
        let is_suggested = head.contains(' ') && head != self.step.head() && self.suggests(&head);
        // A setting for the whole machine outlasts the failure, and is the user's to make.
        let is_global = first.args().iter().any(|word| programs::is_in(&word.text, "--global --system"));
        supplies || is_suggested && !is_global && first.operands().all(is_involved)
    }
}

/// Whether `change` bypasses the check that failed, as `--force` does. That may have been right once, and the error may
/// even suggest it, but it must not be taught.
fn overrules(change: &Change) -> bool {
    match change {
        Change::Flags { add: words } | Change::Word { to: words, .. } => {
            words.iter().any(|it| overrules_as_flag(it) || exposes(it))
        }
        Change::Variable { set } => has_part(variable_name(set), OVERRULING) || stops_verifying(set) || exposes(set),
        _ => false,
    }
}

/// Whether a value, or the one in `name=value`, is a choice that an error which asks for some value has not made.
fn exposes(word: &str) -> bool {
    word.rsplit('=').next().is_some_and(|value| programs::is_in(value, EXPOSING))
}

fn stops_verifying(setting: &str) -> bool {
    setting.split_once('=').is_some_and(|(name, value)| has_part(name, VERIFYING) && programs::is_in(value, OFF))
}

fn overrules_as_flag(word: &str) -> bool {
    let switches_off = word.ends_with("=false") || word.ends_with("=off") || stops_verifying(word);
    programs::is_in(word, OVERRULING_FLAGS)
        || programs::is_flag(word) && (switches_off || has_part(variable_name(word), OVERRULING))
}

/// Whether the step is a script of the project's that runs tests: `bin/test`, `./run-tests.sh`.
fn is_own_runner(step: &Step) -> bool {
    let is_in_project = step.program().contains('/') && !step.program().starts_with(['/', '~']);
    is_in_project
        && programs::find(step.program()).is_none_or(|known| known.job.is_none())
        && step.name().contains("test")
}

/// Whether the step is a wrapper that still waits for its command: `mise exec node`.
fn lacks_command(step: &Step) -> bool {
    let wrapped = programs::find(step.program()).and_then(|known| known.wrapped(step.args()));
    wrapped.is_some_and(|wrapped| wrapped.command.is_empty() && !wrapped.args.operands.is_empty())
}

/// Whether `launcher` would run `program`, if that came next.
fn launches(launcher: &Step, program: &str) -> bool {
    let words = [&launcher.words[..], &[Word::typed(program)]].concat();
    programs::layers(&words, programs::Change::Environment).last() == Some(launcher.words.len())
}

/// Whether `line` has `text` as a whole word, flag or name.
pub fn mentions(line: &str, text: &str) -> bool {
    text::has_whole(line, text, |c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}

/// Whether `line` names `flag`, as it is typed or, for a long one, as a word of the sentence. If `may_be_short`, the
/// flag may be only the start of that word.
pub fn names_flag(line: &str, flag: &str, may_be_short: bool) -> bool {
    let name = flag.strip_prefix("--").filter(|name| name.len() > 2);
    let is_word = |name: &str| {
        let line = line.to_lowercase();
        mentions(&line, name) || may_be_short && line.split(' ').any(|word| word.starts_with(name))
    };
    programs::is_flag(flag) && mentions(line, flag) || name.is_some_and(is_word)
}

/// Whether one name is the other with more after it: `lint` and `lint:js`.
fn is_variant(a: &str, b: &str) -> bool {
    let (a, b) = (conventions::parts(a), conventions::parts(b));
    a.starts_with(&b) || b.starts_with(&a)
}

/// Whether two paths may well mean one file. Many folders have an `index.ts`, so a shared name is enough only if it is
/// an unusual one and the step `only_reads`: `prod/app-config.yml` is not to be applied in place of `dev/app-config.yml`.
/// Otherwise one path must be the other with folders left out in one place.
fn is_same_file(a: &str, b: &str, only_reads: bool) -> bool {
    fn stems(path: &str) -> Vec<&str> {
        let names = path.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
        names.map(|name| name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |it| it.0)).collect()
    }
    let is_within = |short: &[&str], long: &[&str]| {
        let shared = short.iter().zip(long).take_while(|(a, b)| a == b).count();
        !short.is_empty() && long[shared..].ends_with(&short[shared..])
    };
    let (a, b) = (stems(a), stems(b));
    let (Some((name, folder)), Some((other, other_folder))) = (a.split_last(), b.split_last()) else { return false };
    let is_unusual = only_reads && conventions::parts(name).len() > 1;
    is_within(&a, &b)
        || name == other && (is_unusual || is_within(&b, &a))
        || folder == other_folder && is_near(name, other)
}
