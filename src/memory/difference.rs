//! The smallest difference between a step that failed and one that worked, if the two are related at all.
//!
//! Most successes that follow a failure have nothing to do with it. A difference that is found here is only a candidate:
//! [`super::rule`] decides whether it is a fix.

use super::fix::{Change, typed};
use super::rule::Failed;
use super::step::{Step, Word, file_name};
use super::trigger::{self, Mistake, Trigger};
use crate::diagnose::Cause;
use crate::programs;
use crate::programs::table::conventions::{ASKING, CHECKING};

/// With more changes than this, the success is a different command and not a fixed one.
const MOST_CHANGES: usize = 3;

/// What turned `failed` into `worked`: empty if they are the same step, `None` if they are unrelated.
pub fn between(failed: Failed, worked: &Step) -> Option<Vec<Change>> {
    let before = failed.step;
    let mut changes = if texts(&before.words) == texts(&worked.words) { Vec::new() } else { reworded(failed, worked)? };
    // If the word or path at fault was replaced, that is the fix, and other differences are taken for coincidence.
    let has_same_culprit =
        changes.is_empty() || !matches!(failed.mistake(), Some(Mistake::Word { .. } | Mistake::Path { .. }));
    if has_same_culprit {
        // No variable can make a program appear at a path where there was none.
        let lacked_file = matches!(failed.mistake(), Some(Mistake::Path { program, .. }) if program.is_empty());
        let variables = worked.variables.iter().filter(|set| !lacked_file && !before.variables.contains(set));
        changes.extend(variables.map(|set| Change::Variable { set: set.clone() }));
        let setup = worked.setup.iter().filter(|run| !before.setup.contains(run));
        changes.extend(setup.map(|run| Change::Setup { run: run.clone() }));
        if before.dir != worked.dir {
            // Tests that pass in another folder are different tests, and no fix for these.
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
    match failed.mistake() {
        Some(Mistake::Word { word, .. }) => {
            other_package(before, worked).or_else(|| replacement(before, worked, word)).map(|change| vec![change])
        }
        Some(Mistake::Path { path, .. }) => other_path(before, worked, path).map(|change| vec![change]),
        // With other arguments the missing module may simply not be needed, so only a changed environment counts.
        Some(Mistake::Program { .. } | Mistake::Module { .. }) => {
            (before.head() == worked.head() && before.environment() != worked.environment()).then(Vec::new)
        }
        _ => other_flags(before, worked),
    }
}

/// `worked` does the same job through another program, or through a wrapper.
fn other_program(failed: Failed, worked: &Step) -> Option<Change> {
    let (launcher, args) = failed.step.words.split_at(failed.step.launcher_length());
    let tool = programs::name_of(&launcher.last()?.text);
    let (from, to) = match place_of(tool, worked) {
        Some(at) => (launcher, same_tool(failed, worked, at)?),
        // A wrapper dropped: `sudo make` to `make`.
        None if texts(args) == texts(&worked.words) => (&failed.step.words[..=launcher.len()], &worked.words[..1]),
        None => (launcher, other_tool(failed, worked)?),
    };
    Some(Change::Program { from: typed(from), to: typed(to) })
}

/// Which word of `worked` runs `tool`. A wrapper may name it before that, as a package to fetch.
fn place_of(tool: &str, worked: &Step) -> Option<usize> {
    let is_tool = |at: &usize| programs::name_of(&worked.words[*at].text) == tool;
    let launched = programs::layers(&worked.words, programs::Change::Host).find(is_tool);
    launched.or_else(|| (0..worked.words.len().min(6)).find(is_tool))
}

/// The words by which `worked` reaches the same tool, at word `at`: `uv run pytest`, `.venv/bin/pytest`, `python3`.
fn same_tool<'a>(failed: Failed, worked: &'a Step, at: usize) -> Option<&'a [Word]> {
    let Failed { step: before, cause, .. } = failed;
    // Without the rejected word, any way of running it would have worked.
    if let Some(Mistake::Word { word, .. }) = failed.mistake()
        && !worked.args().iter().any(|arg| arg.pieces().any(|piece| piece == word))
    {
        return None;
    }
    let (way, args) = worked.words.split_at(at + 1);
    let runs_it = at == 0 || worked.does_work() && !worked.installs() && !is_query(way);
    let same_args = texts(args) == texts(&before.words[before.launcher_length()..]);
    (runs_it && (same_args || cause.is_mistake() && shares_operands(before, worked))).then_some(way)
}

/// The words of `worked` that name a different tool for the same job, where the first tool could not do it at all.
fn other_tool<'a>(failed: Failed, worked: &'a Step) -> Option<&'a [Word]> {
    let Failed { step: before, cause, .. } = failed;
    let tool_at_fault = match failed.mistake() {
        Some(Mistake::Path { program, .. }) => program.is_empty(),
        Some(mistake) => matches!(mistake, Mistake::Program { .. } | Mistake::Module { .. } | Mistake::Word { .. }),
        None => cause != Cause::Code,
    };
    let is_peer = match before.is_viewer() {
        true => worked.is_viewer() && cause == Cause::Program,
        false => worked.does_work(),
    };
    if !tool_at_fault || !is_peer || is_query(&worked.words) {
        return None;
    }

    let args = &before.words[before.launcher_length()..];
    let operands: Vec<_> = args.iter().filter(|word| !word.is_flag()).collect();
    let is_shared = |word: &Word| args.iter().any(|arg| arg.text == word.text);
    let first_shared = (1..worked.words.len()).find(|&at| is_shared(&worked.words[at])).unwrap_or(worked.words.len());
    let same_job = if operands.is_empty() {
        // With no operands to compare, only the names can show that the job is the same: a typing mistake, or `pytest`
        // and `bin/test`.
        let both_say = |job: &str| before.head().contains(job) && worked.head().contains(job);
        let is_bare = worked.operands().next().is_none() && failed.trigger.is_some();
        is_bare && (strsim::damerau_levenshtein(before.name(), worked.name()) <= 1 || CHECKING.split(' ').any(both_say))
    } else if cause.is_mistake() {
        operands.iter().all(|word| has(worked, &word.text))
    } else {
        texts(worked.args()) == texts(args)
    };
    // Flags between the new program and the shared words belong to that one run, and are not part of the fix.
    let first_flag = (worked.launcher_length()..first_shared).find(|&at| worked.words[at].is_flag());
    same_job.then(|| &worked.words[..first_flag.unwrap_or(first_shared)])
}

/// Whether these words ask about something rather than run it: `pip show pytest`.
fn is_query(words: &[Word]) -> bool {
    words.iter().any(|word| programs::is_in(&word.text, ASKING))
}

fn shares_operands(before: &Step, worked: &Step) -> bool {
    let mut wanted = before.words[before.launcher_length()..].iter().filter(|word| !word.is_flag()).peekable();
    let asks_version = |step: &Step| has(step, "--version") || has(step, "--help");
    asks_version(before) == asks_version(worked)
        && (wanted.peek().is_none() || wanted.any(|word| has(worked, &word.text)))
}

/// `worked` is the same step, sent to the package that has the script: `make lint` to `make -C web lint`.
fn other_package(before: &Step, worked: &Step) -> Option<Change> {
    let mut rest = worked.words.clone();
    let package: Vec<_> = rest.drain(worked.package_words()?).collect();
    let from = typed(before.words.get(..1)?);
    // After the script's name, pnpm would pass the flag on to the script.
    let to = [from.clone(), typed(&package)].concat();
    (texts(&rest) == texts(&before.words)).then_some(Change::Program { from, to })
}

/// What `worked` has in place of the rejected `word`.
fn replacement(before: &Step, worked: &Step, word: &str) -> Option<Change> {
    let at = before.words.iter().skip(1).position(|arg| arg.pieces().any(|piece| piece == word))? + 1;
    let head = before.head_before(at);
    if worked.head_before(at) != head && !worked.head().starts_with(&head) || is_query(&worked.words) {
        return None;
    }
    let is_new = |arg: &&Word| !has(before, &arg.text);
    let added: Vec<_> = worked.args().iter().filter(is_new).collect();
    let dropped = before.args().iter().filter(|arg| !has(worked, &arg.text)).count();
    let change = |to: Vec<String>| Some(Change::word(word, to));

    if worked.args().iter().any(|arg| arg.pieces().any(|piece| piece == word)) {
        // The rejected word is still there, so the fix can only be a word inserted before it: `npm lint` to `npm run
        // lint`.
        let is_inserted = dropped == 0 && added.len() == 1 && worked.words.get(at) == added.first().copied();
        return if is_inserted { change(typed(worked.words.get(at..at + 2)?)) } else { None };
    }
    if before.words[at].text.contains(',') {
        return (before.head() == worked.head()).then(|| Change::word(word, Vec::new()));
    }
    if !before.words[at].is_flag() {
        // Any other subcommand would succeed here, so it counts only if it resembles the rejected one or takes the same
        // arguments.
        let other = worked.words.get(at).filter(|other| !other.is_flag())?;
        let same_args = at + 1 < before.words.len() && texts(&worked.words).ends_with(&texts(&before.words[at + 1..]));
        let is_alike =
            other.text.contains(word) || word.contains(&other.text) || strsim::jaro_winkler(word, &other.text) > 0.8;
        return if same_args || is_alike { change(vec![other.typed.clone()]) } else { None };
    }
    // A flag may take its value with it.
    let fits = before.head() == worked.head() && dropped <= 2 && added.len() <= 2;
    let with_value = before.words.get(at + 1).is_some_and(|next| !next.is_flag() && !has(worked, &next.text));
    let to = added.iter().map(|arg| arg.typed.clone()).collect();
    (fits && added.first().is_none_or(|first| first.is_flag())).then(|| Change::Word {
        from: word.to_owned(),
        to,
        with_value,
    })
}

/// What `worked` has in place of the missing `path`: a path much like it, or nothing.
fn other_path(before: &Step, worked: &Step, path: &str) -> Option<Change> {
    let name = file_name(path);
    let missing = before.words.iter().find(|word| file_name(&word.text) == name)?;
    if has(worked, &missing.text) || before.operands().count() == 0 && before.head() == worked.head() {
        return None;
    }
    // `cart.rs` may have become the folder `cart`, or the other way round.
    let is_namesake = |part: &str| {
        [(part, name), (name, part)].iter().any(|(a, b)| a.rsplit_once('.').is_some_and(|(stem, _)| stem == *b))
    };
    // The value of a new flag has another meaning: `find . -name cart.rs`.
    let is_value = |pair: &[Word]| pair[0].is_flag() && !has(before, &pair[0].text) && pair[0].text.len() > 2;
    let operands = worked.words.windows(2).filter(|pair| !is_value(pair)).map(|pair| &pair[1]);
    let added: Vec<_> = operands.filter(|word| !word.is_flag() && !has(before, &word.text)).collect();
    let is_alike = |word: &&&Word| {
        word.text.split('/').any(|part| part == name || is_namesake(part))
            || strsim::damerau_levenshtein(file_name(&word.text), name) <= 1
    };
    let kept = before.operands().filter(|word| has(worked, &word.text)).count();
    let to = match added.iter().find(is_alike) {
        Some(other) => vec![other.typed.clone()],
        None if added.is_empty() && kept > 0 && kept + 1 == before.operands().count() && before.is_viewer() => {
            Vec::new()
        }
        None => return None,
    };
    Some(Change::word(&missing.text, to))
}

/// The flags in which two runs of one head over the same operands differ.
fn other_flags(before: &Step, worked: &Step) -> Option<Vec<Change>> {
    let dropped: Vec<_> = before.args().iter().filter(|word| !has(worked, &word.text)).collect();
    let added: Vec<_> = worked.args().iter().filter(|word| !has(before, &word.text)).collect();
    // A value given to a test run most often picks fewer tests.
    let is_narrower = before.checks() && added.iter().any(|word| !word.is_flag());
    let is_flag_with_value = |words: &[&Word]| words.len() <= 2 && words.first().is_none_or(|word| word.is_flag());
    let is_one_flag = dropped.len() <= 1 && is_flag_with_value(&dropped) && is_flag_with_value(&added);
    if before.head() != worked.head() || !is_one_flag || is_narrower || is_query(&worked.words) {
        return None;
    }
    let add: Vec<_> = added.iter().map(|word| word.typed.clone()).collect();
    match dropped.first() {
        Some(flag) => Some(vec![Change::word(flag.pieces().next()?, add)]),
        None => (!add.is_empty()).then(|| vec![Change::Flags { add }]),
    }
}

/// The trigger that a fix reveals for a failure whose error named no culprit.
///
/// One success may be chance: `git checkout x` works where `git checkout -b x` failed, yet `-b` is no mistake. So
/// unless `is_general`, the trigger is only the very words that failed.
pub fn revealed_trigger(
    Failed { step: failed, error, .. }: Failed,
    changes: &[Change],
    is_general: bool,
) -> Option<Trigger> {
    let mistake = match changes {
        [] | [Change::Before { .. }] => return None,
        [Change::Word { from, .. }] if is_general => Mistake::Word { head: failed.head(), word: from.clone() },
        [Change::Word { .. } | Change::Flags { .. }] => return Some(Trigger::words_of(failed, error)),
        _ if is_general => Mistake::Head { head: failed.head() },
        _ => return Some(Trigger::words_of(failed, error)),
    };
    Some(Trigger::new(mistake, failed))
}

fn has(step: &Step, text: &str) -> bool {
    step.words
        .iter()
        .any(|word| word.text == text || !programs::is_flag(text) && trigger::is_same_but_for_ids(&word.text, text))
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| &*word.text).collect()
}
