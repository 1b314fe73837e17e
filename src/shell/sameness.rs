//! Whether two commands pass or fail together. Only what is known to be harmless may differ.

use super::{Simple, Token};
use crate::programs::{self, Change, Form};

const NEUTRAL_VARIABLES: &[&str] = &["NO_COLOR", "FORCE_COLOR", "RUST_BACKTRACE"];

impl Simple {
    /// Whether it differs from `other` only in what has no bearing on the result, such as `--quiet` or `timeout`.
    pub fn does_the_same_as(&self, other: &Self) -> bool {
        significant_words(self).eq(significant_words(other))
    }

    /// Its words without those that have no bearing on the result.
    pub fn essence(&self) -> String {
        significant_words(self).collect::<Vec<_>>().join(" ")
    }
}

/// A command's assignments and words, without those that do not matter.
fn significant_words(command: &Simple) -> impl Iterator<Item = &str> {
    let entry = |words: &[Token]| programs::find(&words.first()?.text);
    // `env` is not looked through, because the variables that it sets or unsets may decide what is tested.
    let sets_variables = |words: &&[Token]| {
        entry(words).is_some_and(|known| known.wrappers.iter().any(|wrapper| wrapper.form == Form::Assignments))
    };
    let words = command.commands(Change::Nothing).find(sets_variables).unwrap_or_else(|| command.launched());
    let runner = command.commands(Change::Environment).last().and_then(entry);
    let neutral = runner.map_or(&[][..], |known| known.neutral);
    let is_neutral = |word: &str| {
        neutral.iter().any(|option| word == *option || (option.ends_with('=') && word.starts_with(option)))
    };
    let assignments = command.assignments.iter().map(|assignment| assignment.text.as_str());
    let assignments =
        assignments.filter(|text| !text.split('=').next().is_some_and(|name| NEUTRAL_VARIABLES.contains(&name)));
    assignments.chain(words.iter().map(|word| word.text.as_str()).filter(move |word| !is_neutral(word)))
}
