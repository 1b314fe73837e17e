//! A fix: the smallest difference between a step that failed and a related one that worked.
//!
//! It is kept as a change, not as a command, so that `pytest a.py` followed by `bin/test a.py`
//! also knows what to do about `pytest b.py`.

use serde::{Deserialize, Serialize};

use super::place;
use super::programs::PREPARING;
use super::sign::Cause;
use super::step::{Step, Word, file_name, unversioned, variable_name};
use super::trigger::{Form, Trigger};
use crate::shell::quote;

/// More changes than this make a different command, not a mended one.
const MOST_CHANGES: usize = 3;

/// One difference. Words are kept as typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Change {
    /// Start with other words: `pytest` to `uv run pytest`.
    Program { from: Vec<String>, to: Vec<String> },
    /// Put these, or nothing, in place of a word or list item.
    Word { from: String, to: Vec<String> },
    /// Add flags.
    Flags { add: Vec<String> },
    /// Set `NAME=value`.
    Variable { set: String },
    /// Run from this folder.
    Directory { dir: String },
    /// Source or activate something in the same line.
    Setup { run: String },
    /// Run something first, once.
    Before { run: String },
}

/// A step that failed, as far as finding its fix needs it.
#[derive(Clone, Copy)]
pub struct Failed<'a> {
    pub step: &'a Step,
    pub cause: Cause,
    pub trigger: Option<&'a Trigger>,
}

/// What turned `failed` into `worked`: empty if they are the same step, `None` if they are unrelated.
pub fn difference(failed: Failed, worked: &Step) -> Option<Vec<Change>> {
    let before = failed.step;
    let mut changes = if texts(&before.words) == texts(&worked.words) { Vec::new() } else { reworded(failed, worked)? };
    // Whatever else came with new words is taken to be chance.
    let keeps_culprit = changes.is_empty()
        || !matches!(failed.trigger.map(|trigger| &trigger.form), Some(Form::Word { .. } | Form::Path { .. }));
    if keeps_culprit {
        let variables = worked.variables.iter().filter(|set| !before.variables.contains(set));
        changes.extend(variables.map(|set| Change::Variable { set: set.clone() }));
        let setup = worked.setup.iter().filter(|run| !before.setup.contains(run));
        changes.extend(setup.map(|run| Change::Setup { run: run.clone() }));
        if before.dir != worked.dir {
            // Another folder's tests are other tests.
            if failed.cause == Cause::Code {
                return None;
            }
            changes.push(Change::Directory { dir: worked.dir.clone() });
        }
    }
    let is_same = changes.is_empty() && texts(&before.words) == texts(&worked.words);
    (is_same || (1..=MOST_CHANGES).contains(&changes.len())).then_some(changes)
}

fn reworded(failed: Failed, worked: &Step) -> Option<Vec<Change>> {
    let before = failed.step;
    if before.launcher_length() != worked.launcher_length()
        || !texts(&worked.words).starts_with(&texts(&before.words[..before.launcher_length()]))
    {
        return other_program(failed, worked).map(|change| vec![change]);
    }
    match failed.trigger.map(|trigger| &trigger.form) {
        Some(Form::Word { word, .. }) => replacement(before, worked, word).map(|change| vec![change]),
        Some(Form::Path { path, .. }) => other_path(before, worked, path).map(|change| vec![change]),
        // Other arguments may be why a missing module was not needed, but they are no cure.
        Some(Form::Program { .. } | Form::Module { .. }) => {
            (before.head() == worked.head() && before.environment() != worked.environment()).then(Vec::new)
        }
        // A flag that makes a red test pass has usually skipped it.
        _ if failed.cause == Cause::Code => None,
        _ => other_flags(before, worked),
    }
}

/// `worked` does the same job through another program, or through a wrapper.
fn other_program(Failed { step: before, cause, trigger }: Failed, worked: &Step) -> Option<Change> {
    let (launcher, args) = before.words.split_at(before.launcher_length());
    let tool = file_name(&launcher.last()?.text);
    let change = |from: &[Word], to: &[Word]| Some(Change::Program { from: typed(from), to: typed(to) });

    // The same tool, reached another way: `uv run pytest`, `.venv/bin/pytest`, `python3`.
    let is_tool = |word: &Word| unversioned(&word.text) == unversioned(tool);
    if let Some(at) = worked.words.iter().take(6).position(is_tool) {
        let runs_it = at == 0 || worked.does_work() && !worked.installs() && !is_query(&worked.words[..at]);
        let same_job =
            texts(&worked.words[at + 1..]) == texts(args) || cause.is_mistake() && shares_operands(before, worked);
        return if runs_it && same_job { change(launcher, &worked.words[..=at]) } else { None };
    }
    // A wrapper dropped: `sudo make` to `make`.
    if !args.is_empty() && texts(args) == texts(&worked.words) {
        return change(&before.words[..=launcher.len()], &worked.words[..1]);
    }
    // Another tool altogether is a fix only where the first could not do the job at all.
    let tool_at_fault = match trigger.map(|trigger| &trigger.form) {
        Some(Form::Program { .. } | Form::Module { .. } | Form::Word { .. }) => true,
        Some(Form::Path { program, .. }) => program.is_empty(),
        Some(_) => false,
        None => cause != Cause::Code,
    };
    let is_peer = if before.is_viewer() {
        worked.is_viewer() && cause == Cause::Program
    } else {
        worked.does_work() && worked.name() != "git"
    };
    let wanted: Vec<_> = args.iter().filter(|word| !word.is_flag()).collect();
    let first_shared = worked.words.iter().skip(1).position(|word| args.iter().any(|arg| arg.text == word.text))? + 1;
    let same_args = texts(&worked.words[first_shared..]) == texts(args);
    let same_job = if cause.is_mistake() { wanted.iter().all(|word| worked.has(&word.text)) } else { same_args };
    let is_alike = strsim::damerau_levenshtein(before.name(), worked.name()) <= 2;
    if !(tool_at_fault && is_peer && same_job && (is_alike || !wanted.is_empty())) || is_query(&worked.words) {
        return None;
    }
    // Flags between the new program and the shared words are that run's own.
    let to = &worked.words[..first_shared];
    let end = to
        .iter()
        .skip(worked.launcher_length())
        .position(Word::is_flag)
        .map_or(to.len(), |at| at + worked.launcher_length());
    change(launcher, &to[..end.min(to.len())])
}

/// Whether these words ask about something rather than run it: `pip show pytest`.
fn is_query(words: &[Word]) -> bool {
    words.iter().any(|word| matches!(&*word.text, "show" | "which" | "info" | "list" | "search" | "--help" | "help"))
}

fn shares_operands(before: &Step, worked: &Step) -> bool {
    let mut wanted = before.words[before.launcher_length()..].iter().filter(|word| !word.is_flag()).peekable();
    let asks_version = |step: &Step| step.has("--version") || step.has("--help");
    asks_version(before) == asks_version(worked)
        && (wanted.peek().is_none() || wanted.any(|word| worked.has(&word.text)))
}

/// What `worked` has in place of the rejected `word`.
fn replacement(before: &Step, worked: &Step, word: &str) -> Option<Change> {
    let at = before.words.iter().skip(1).position(|arg| arg.pieces().any(|piece| piece == word))? + 1;
    let head = before.head_before(at);
    if worked.head_before(at) != head && !worked.head().starts_with(&head) || is_query(&worked.words) {
        return None;
    }
    let is_new = |arg: &&Word| !before.has(&arg.text);
    let added: Vec<_> = worked.args().iter().filter(is_new).collect();
    let dropped = before.args().iter().filter(|arg| !worked.has(&arg.text)).count();
    let change = |to: Vec<String>| Some(Change::Word { from: word.to_owned(), to });

    if worked.args().iter().any(|arg| arg.pieces().any(|piece| piece == word)) {
        // Still there, so something was put before it: `npm lint` to `npm run lint`.
        let is_inserted = dropped == 0 && added.len() == 1 && worked.words.get(at) == added.first().copied();
        return if is_inserted { change(typed(worked.words.get(at..at + 2)?)) } else { None };
    }
    if before.words[at].text.contains(',') {
        return (before.head() == worked.head()).then(|| Change::Word { from: word.to_owned(), to: Vec::new() });
    }
    if before.head_positions().contains(&at) {
        // Any other subcommand would do here, so it has to look like this one or take its arguments.
        let other = worked.words.get(at).filter(|other| !other.is_flag())?;
        let same_args = at + 1 < before.words.len() && texts(&worked.words).ends_with(&texts(&before.words[at + 1..]));
        let is_alike =
            other.text.contains(word) || word.contains(&other.text) || strsim::jaro_winkler(word, &other.text) > 0.8;
        return if same_args || is_alike { change(vec![other.typed.clone()]) } else { None };
    }
    // A flag may take its value with it.
    let fits = before.head() == worked.head() && dropped <= 2 && added.len() <= 2;
    let same_kind = added.first().is_none_or(|first| first.is_flag() == before.words[at].is_flag());
    if fits && same_kind { change(added.iter().map(|arg| arg.typed.clone()).collect()) } else { None }
}

/// What `worked` has in place of the missing `path`: a path much like it, or nothing.
fn other_path(before: &Step, worked: &Step, path: &str) -> Option<Change> {
    let name = file_name(path);
    let missing = before.words.iter().find(|word| file_name(&word.text) == name)?;
    if worked.has(&missing.text) || before.operands().count() == 0 && before.head() == worked.head() {
        return None;
    }
    let stem = |name: &str| name.split('.').find(|part| !part.is_empty()).unwrap_or_default().to_owned();
    let added: Vec<_> = worked.args().iter().filter(|word| !word.is_flag() && !before.has(&word.text)).collect();
    let is_alike = |word: &&&Word| {
        word.text.split('/').any(|part| stem(part) == stem(name))
            || strsim::damerau_levenshtein(file_name(&word.text), name) <= 1
    };
    let kept = before.operands().filter(|word| worked.has(&word.text)).count();
    let to = match added.iter().find(is_alike) {
        Some(other) => vec![other.typed.clone()],
        None if added.is_empty() && kept > 0 && kept + 1 == before.operands().count() && before.is_viewer() => {
            Vec::new()
        }
        None => return None,
    };
    Some(Change::Word { from: missing.text.clone(), to })
}

/// The flags in which two runs of one head over the same operands differ.
fn other_flags(before: &Step, worked: &Step) -> Option<Vec<Change>> {
    let dropped: Vec<_> = before.args().iter().filter(|word| !worked.has(&word.text)).collect();
    let added: Vec<_> = worked.args().iter().filter(|word| !before.has(&word.text)).collect();
    let is_flag_with_value = |words: &[&Word]| words.len() <= 2 && words.first().is_none_or(|word| word.is_flag());
    if before.head() != worked.head()
        || dropped.len() > 1
        || !is_flag_with_value(&dropped)
        || !is_flag_with_value(&added)
        || is_query(&worked.words)
    {
        return None;
    }
    let add: Vec<_> = added.iter().map(|word| word.typed.clone()).collect();
    match dropped.first() {
        Some(flag) => Some(vec![Change::Word { from: flag.pieces().next()?.to_owned(), to: add }]),
        None => (!add.is_empty()).then(|| vec![Change::Flags { add }]),
    }
}

/// Whether `step` looks like something that prepares the ground: an install, a build, a login.
pub fn prepares(step: &Step) -> bool {
    let mut parts = step.words.iter().take(4).flat_map(|word| word.text.split(|c: char| !c.is_alphanumeric()));
    step.installs() || !step.is_viewer() && parts.any(|part| PREPARING.contains(&part))
}

/// The trigger that a fix reveals for a failure whose error named no culprit.
///
/// One success may be chance: `git checkout x` works where `git checkout -b x` failed, yet `-b` is no mistake. So
/// unless `is_general`, the trigger is only the very words that failed.
pub fn revealed_trigger(failed: &Step, changes: &[Change], is_general: bool) -> Option<Trigger> {
    let form = match changes {
        [] | [Change::Before { .. }] => return None,
        [Change::Word { from, .. }] if is_general => Form::Word { head: failed.head(), word: from.clone() },
        [Change::Word { .. } | Change::Flags { .. }] => return Some(Trigger::words_of(failed)),
        _ if is_general => Form::Head { head: failed.head() },
        _ => return Some(Trigger::words_of(failed)),
    };
    Some(Trigger::new(form, failed))
}

/// `step` with `changes` made, as a line to run from `step.dir`. `None` if they do not fit it.
pub fn apply(changes: &[Change], step: &Step) -> Option<String> {
    let mut step = step.clone();
    let mut first = Vec::new();
    for change in changes {
        match change {
            Change::Program { from, to } => {
                let rest = typed(&step.words).strip_prefix(&from[..])?.to_vec();
                step.words = to.iter().chain(&rest).map(|word| Word::typed(word)).collect();
            }
            Change::Word { from, to } => replace_word(&mut step.words, from, to)?,
            Change::Flags { add } => {
                let at = step.head_positions().last().map_or(0, |last| last + 1);
                step.words.splice(at..at, add.iter().map(|word| Word::typed(word)));
            }
            Change::Variable { set } => step.variables.push(set.clone()),
            Change::Directory { dir } => first.insert(0, format!("cd {}", quote(&place::way(&step.dir, dir)?))),
            Change::Setup { run } | Change::Before { run } => first.push(run.clone()),
        }
    }
    first.append(&mut step.setup);
    first.push(step.text());
    Some(first.join(" && "))
}

fn replace_word(words: &mut Vec<Word>, from: &str, to: &[String]) -> Option<()> {
    let at = words.iter().position(|word| word.text == from || word.pieces().any(|piece| piece == from))?;
    let text = &words[at].text;
    let is_whole = text == from || text.strip_prefix(from).is_some_and(|rest| rest.starts_with('='));
    if is_whole {
        words.splice(at..=at, to.iter().map(|word| Word::typed(word)));
    } else {
        let (flag, list) = text.split_at(text.find('=').map_or(0, |equals| equals + 1));
        let items: Vec<_> =
            list.split(',').flat_map(|item| if item == from { to.to_vec() } else { vec![item.to_owned()] }).collect();
        words[at] = Word::typed(&quote(&format!("{flag}{}", items.join(","))));
    }
    (!words.is_empty()).then_some(())
}

/// Whether `step` has `changes` made already. A step to run before is never part of another.
pub fn is_applied(changes: &[Change], step: &Step) -> bool {
    let words = typed(&step.words);

    changes.iter().all(|change| match change {
        Change::Program { from, to } => words.starts_with(to) && (to.len() > from.len() || !words.starts_with(from)),
        Change::Word { from, to } if to.is_empty() => {
            !step.words.iter().any(|word| word.text == *from || word.pieces().any(|piece| piece == from))
        }
        Change::Word { to: add, .. } | Change::Flags { add } => add.iter().all(|word| words.contains(word)),
        Change::Variable { set } => step.variables.iter().any(|variable| variable_name(variable) == variable_name(set)),
        Change::Directory { dir } => step.dir == *dir,
        Change::Setup { run } => step.setup.contains(run),
        Change::Before { .. } => false,
    })
}

impl Change {
    /// The change in words: "use `bin/test` instead of `pytest`".
    pub fn describe(&self) -> String {
        match self {
            Self::Program { from, to } => format!("use `{}` instead of `{}`", to.join(" "), from.join(" ")),
            Self::Word { from, to } if to.is_empty() => format!("leave out `{from}`"),
            Self::Word { from, to } => format!("use `{}` instead of `{from}`", to.join(" ")),
            Self::Flags { add } => format!("add `{}`", add.join(" ")),
            Self::Variable { set } => format!("set `{set}`"),
            Self::Directory { dir } if dir.is_empty() => "run it from the project root".to_owned(),
            Self::Directory { dir } => format!("run it from `{dir}`"),
            Self::Setup { run } | Self::Before { run } => format!("run `{run}` first"),
        }
    }

    /// Whether it names nothing of one project's, and so may be offered in others.
    pub fn is_portable(&self) -> bool {
        match self {
            Self::Program { from, to } => {
                let is_variant = |new: &String| from.iter().any(|old| strsim::damerau_levenshtein(old, new) <= 2);
                to.iter().all(|word| !word.contains('/')) && to.last().is_some_and(is_variant) && to.len() <= from.len()
            }
            Self::Word { to: words, .. } | Self::Flags { add: words } => words.iter().all(|word| !word.contains('/')),
            Self::Before { run } => !run.contains('/'),
            Self::Variable { .. } | Self::Directory { .. } | Self::Setup { .. } => false,
        }
    }
}

impl Step {
    fn has(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.text == text)
    }
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| &*word.text).collect()
}

fn typed(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.typed.clone()).collect()
}
