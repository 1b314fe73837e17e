//! The changes that make up a fix, and how to apply them to another step. [`super::difference`] finds them.
//!
//! It is kept as a change, not as a command, so that `pytest a.py` followed by `bin/test a.py`
//! also knows what to do about `pytest b.py`.

use serde::{Deserialize, Serialize};

use super::step::{self, Step, Word, variable_name};
use super::workdir;
use crate::shell::quote;

/// One difference. Words are kept as typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Change {
    /// Start with other words: `pytest` to `uv run pytest`.
    Program { from: Vec<String>, to: Vec<String> },
    /// Put these, or nothing, in place of a word or list item, and of the next word too if `with_value`.
    Word {
        from: String,
        to: Vec<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        with_value: bool,
    },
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
            Change::Word { from, to, with_value } => replace_word(&mut step.words, from, to, *with_value)?,
            Change::Flags { add } => {
                let at = step.head_positions().last().map_or(0, |last| last + 1);
                step.words.splice(at..at, add.iter().map(|word| Word::typed(word)));
            }
            Change::Variable { set } => step.variables.push(set.clone()),
            Change::Directory { dir } => {
                first.insert(0, format!("cd {}", quote(&workdir::relative_path(&step.dir, dir)?)))
            }
            Change::Setup { run } | Change::Before { run } => first.push(run.clone()),
        }
    }
    first.append(&mut step.setup);
    first.push(step.text());
    Some(first.join(" && "))
}

/// `step` with quotes around each bare word that has `text` in it, if there is such a word.
pub fn quoted(step: &Step, text: &str) -> Option<String> {
    let mut mended = step.clone();
    for word in mended.words.iter_mut().skip(1).filter(|word| word.text == word.typed && word.text.contains(text)) {
        // Double quotes keep a variable working.
        word.typed = if word.text.contains('$') { format!("\"{}\"", word.text) } else { quote(&word.text).into() };
    }
    (mended.words != step.words).then(|| apply(&[], &mended))?
}

fn replace_word(words: &mut Vec<Word>, from: &str, to: &[String], with_value: bool) -> Option<()> {
    let at = words.iter().position(|word| word.text == from || word.pieces().any(|piece| piece == from))?;
    let text = &words[at].text;
    let is_whole = text == from || text.strip_prefix(from).is_some_and(|rest| rest.starts_with('='));
    if is_whole {
        let has_value = with_value && text == from && words.get(at + 1).is_some_and(|next| !next.is_flag());
        words.splice(at..=at + usize::from(has_value), to.iter().map(|word| Word::typed(word)));
    } else {
        let (flag, list) = text.split_at(text.find('=').map_or(0, |equals| equals + 1));
        let items: Vec<_> =
            list.split(',').flat_map(|item| if item == from { to.to_vec() } else { vec![item.to_owned()] }).collect();
        words[at] = Word::typed(&quote(&format!("{flag}{}", items.join(","))));
    }
    (!words.is_empty()).then_some(())
}

/// Whether `step` already has all of `changes`. That is never so for [`Change::Before`], which is a command of its own.
pub fn is_applied(changes: &[Change], step: &Step) -> bool {
    let words = typed(&step.words);

    changes.iter().all(|change| match change {
        Change::Program { from, to } => words.starts_with(to) && (to.len() > from.len() || !words.starts_with(from)),
        Change::Word { from, to, .. } if to.is_empty() => {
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
    /// Puts `to` in place of the one word `from`.
    pub fn word(from: &str, to: Vec<String>) -> Self {
        Self::Word { from: from.to_owned(), to, with_value: false }
    }

    /// The change in words: "use `bin/test` instead of `pytest`".
    pub fn describe(&self) -> String {
        match self {
            Self::Program { from, to } => format!("use `{}` instead of `{}`", to.join(" "), from.join(" ")),
            Self::Word { from, to, .. } if to.is_empty() => format!("leave out `{from}`"),
            Self::Word { from, to, .. } => format!("use `{}` instead of `{from}`", to.join(" ")),
            Self::Flags { add } => format!("add `{}`", add.join(" ")),
            Self::Variable { set } => format!("set `{set}`"),
            Self::Directory { dir } if dir.is_empty() => "run it from the project root".to_owned(),
            Self::Directory { dir } => format!("run it from `{dir}`"),
            Self::Setup { run } | Self::Before { run } => format!("run `{run}` first"),
        }
    }

    /// Whether it leaves the step's words as they are, and changes only where or with what the step runs.
    pub fn is_of_surroundings(&self) -> bool {
        matches!(self, Self::Variable { .. } | Self::Directory { .. } | Self::Setup { .. })
    }

    /// Whether it refers to nothing that belongs to one project, so that it may be offered in others.
    pub fn is_portable(&self) -> bool {
        match self {
            Self::Program { from, to } => {
                let is_variant = |new: &String| from.iter().any(|old| strsim::damerau_levenshtein(old, new) <= 2);
                to.iter().all(|word| !word.contains('/')) && to.last().is_some_and(is_variant) && to.len() <= from.len()
            }
            Self::Word { to: words, .. } | Self::Flags { add: words } => words.iter().all(|word| !word.contains('/')),
            Self::Before { run } => {
                !run.contains('/') && step::alone(run).is_some_and(|step| step.packages().next().is_some())
            }
            Self::Variable { .. } | Self::Directory { .. } | Self::Setup { .. } => false,
        }
    }
}

/// The words as they were typed.
pub fn typed(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.typed.clone()).collect()
}
