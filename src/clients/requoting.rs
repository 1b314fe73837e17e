//! Whether a client's permission rules can tell a line from the same line with quotes added.
//!
//! Rules are matched against a command's text, so a quote can lose an allow rule or escape a deny rule.

use crate::glob;
use crate::model::Requoting;
use crate::shell::{self, Dialect, Simple};

/// A command that has gained quotes.
pub struct Requoted<'a> {
    lines: Requoting<'a>,
    pub old: Simple,
    pub new: Simple,
}

/// The commands that differ. `None` if the quotes change which commands there are, as they do around an `&`.
pub fn requoted(dialect: Dialect, lines: Requoting<'_>) -> Option<Vec<Requoted<'_>>> {
    let [old, new] = [lines.old, lines.new].map(|line| shell::outline_in(dialect, line).commands);
    let is_alike = old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| old.words.len() == new.words.len());
    let pairs = old.into_iter().zip(new).map(|(old, new)| Requoted { lines, old, new });
    let differs = |it: &Requoted| lines.old.get(it.old.span.clone()) != lines.new.get(it.new.span.clone());
    is_alike.then(|| pairs.filter(differs).collect())
}

impl Requoted<'_> {
    /// Whether `pattern` fits the command in one spelling only. A client may match the whole line or the command, and
    /// may leave out its wrappers or its redirections, so each of those counts.
    pub fn is_told_apart_by(&self, pattern: &str) -> bool {
        let mut texts = texts(self.lines.old, &self.old).zip(texts(self.lines.new, &self.new));
        texts.any(|(old, new)| fits(pattern, old) != fits(pattern, new))
    }

    /// Whether `pattern` fits the command as it was typed.
    pub fn fits(&self, pattern: &str) -> bool {
        fits(pattern, &self.lines.old[self.old.span.clone()])
    }
}

fn texts<'a>(line: &'a str, command: &'a Simple) -> impl Iterator<Item = &'a str> {
    let ends = [command.span.end, command.words.last().map_or(command.span.end, |last| last.span.end)];
    let starts = command.words.iter().map(|word| word.span.start).chain([command.span.start]);
    starts.flat_map(move |start| ends.map(|end| line.get(start..end).unwrap_or_default())).chain([line])
}

/// In a rule, only `*` and `?` are wildcards.
fn fits(pattern: &str, text: &str) -> bool {
    let escaped = pattern.chars().flat_map(|c| "[]{}!\\".contains(c).then_some('\\').into_iter().chain([c]));
    glob::matches_text(&escaped.collect::<String>(), text)
}
