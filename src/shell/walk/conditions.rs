//! `test`, `[` and `[[`.
//!
//! Comparisons of known text are decided, so that a script's other modes are not walked. Tests of
//! files are not, because any earlier command may have made the file.

use super::files::Place;
use super::state::{State, States, Status};
use super::variables::ARBITRARY_NUMBER;
use super::{Frame, Walker};
use crate::shell::syntax::tree;
use crate::shell::word::{HOLES, UNKNOWN, UNSET};
use crate::shell::{FileKind, Invocation, Word};

impl Walker<'_> {
    pub(super) fn test(&mut self, call: &Invocation, state: State) -> States {
        let args = call.args();
        let args = if call.program == "[" { &args[..args.len().saturating_sub(1)] } else { args };
        self.decide(args, Place::of(call), state)
    }

    pub(super) fn extended_test(&mut self, words: &[tree::Word], mut state: State, frame: &Frame) -> States {
        if let [left, operator, right] = words
            && let Some(operator @ ("=" | "==" | "!=")) = operator.bare()
        {
            let subject = self.text(&left.parts, &mut state, frame);
            let matched = self.matches(&subject, right, &mut state, frame);
            return vec![state.with_status(matched.map(|matched| matched != (operator == "!=")).into())];
        }
        let args: Vec<Word> = words.iter().map(|word| self.text(&word.parts, &mut state, frame)).collect();
        if args.len() > 3 {
            return vec![state.with_status(Status::Either)];
        }
        let dir = state.dir.clone();
        self.decide(&args, Place::new(dir.as_deref(), &frame.remote), state)
    }

    fn decide(&mut self, args: &[Word], place: Place<'_>, state: State) -> States {
        let (negated, args) = match args {
            [not, rest @ ..] if not == "!" && !rest.is_empty() => (true, rest),
            _ => (false, args),
        };
        let status = |truth: Option<bool>| Status::from(truth.map(|truth| truth != negated));
        if let [operator, file] = args
            && let Some(path) = place.locate(file).filter(|path| !self.files.is_removed(path))
            && matches!(operator.as_str(), "-e" | "-f" | "-s" | "-d")
            && self.kind(&path).is_some_and(|kind| operator == "-e" || (operator == "-d") == (kind == FileKind::Dir))
        {
            let mut without = state.clone().with_status(status(Some(false)));
            without.missing.push(path);
            return vec![state.with_status(status(Some(true))), without];
        }
        vec![state.with_status(status(compare(args)))]
    }

    /// Whether `subject` matches the pattern that `word` expands to, if that can be known.
    pub(super) fn matches(
        &mut self,
        subject: &Word,
        word: &tree::Word,
        state: &mut State,
        frame: &Frame,
    ) -> Option<bool> {
        let pattern = self.pattern(&word.parts, state, frame)?;
        if word.bare() == Some("*") {
            return Some(true);
        }
        Some(pattern.matches(settled(subject)?))
    }
}

/// The text, if a decision may rest on it.
fn settled(word: &Word) -> Option<&str> {
    word.known().filter(|text| !word.is_glob() && !text.contains(ARBITRARY_NUMBER))
}

fn is_empty(word: &Word) -> Option<bool> {
    let has_text = !word.text.trim_matches(HOLES).is_empty();
    (has_text || !word.text.contains([UNKNOWN, UNSET])).then_some(!has_text)
}

fn compare(args: &[Word]) -> Option<bool> {
    let (left, operator, right) = match args {
        [operator, word] if operator == "-z" => return is_empty(word),
        [operator, word] if operator == "-n" => return is_empty(word).map(|empty| !empty),
        [word] => return is_empty(word).map(|empty| !empty),
        [left, operator, right] => (settled(left)?, operator.as_str(), settled(right)?),
        _ => return None,
    };
    let order = || Some(left.trim().parse::<i64>().ok()?.cmp(&right.trim().parse().ok()?));
    Some(match operator {
        "=" | "==" => left == right,
        "!=" => left != right,
        "-eq" => order()?.is_eq(),
        "-ne" => order()?.is_ne(),
        "-lt" => order()?.is_lt(),
        "-le" => order()?.is_le(),
        "-gt" => order()?.is_gt(),
        "-ge" => order()?.is_ge(),
        _ => return None,
    })
}
