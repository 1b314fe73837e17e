//! Replacement of whole words in running text, such as a commit message.
//!
//! Matching is leftmost, then longest, and ignores ASCII case. A word that is part of a path, a file name, an
//! address or a hyphenated name is not a whole word: `npm` is not found in `.npmrc`, `bin/npm` or `npm-run-all`.

use std::collections::HashMap;
use std::ops::Range;

use super::rule::Rule;

/// Shorter terms match too much to be of use.
const SHORTEST_TERM: usize = 2;

/// What must lie on each side of a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    /// The edges of a word.
    Word,
    /// Anything: terms match inside words too.
    None,
}

/// Rules arranged for one linear pass over a text.
pub struct Matcher<'r> {
    /// By the first two bytes of the term, longest term first.
    by_prefix: HashMap<[u8; SHORTEST_TERM], Vec<&'r Rule>>,
    boundary: Boundary,
}

impl<'r> Matcher<'r> {
    /// Of two rules for one term, the earlier wins.
    pub fn new(rules: &'r [Rule], boundary: Boundary) -> Self {
        let mut by_prefix: HashMap<_, Vec<&Rule>> = HashMap::new();
        for rule in rules.iter().filter(|rule| rule.scope.has_messages()) {
            if let Some(prefix) = prefix(rule.from.as_bytes()) {
                by_prefix.entry(prefix).or_default().push(rule);
            }
        }
        for bucket in by_prefix.values_mut() {
            bucket.sort_by_key(|rule| std::cmp::Reverse(rule.from.len()));
        }
        Self { by_prefix, boundary }
    }

    /// Every term in `text`, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &'r Rule)> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < text.len() {
            if let Some(length) = address_at(text, at) {
                at += length;
            } else if let Some(rule) = self.term_at(text, at) {
                found.push((at..at + rule.from.len(), rule));
                at += rule.from.len();
            } else {
                at += 1;
            }
        }
        found
    }

    /// The terms in `text` that should be replaced.
    pub fn replacements(&self, text: &str) -> Vec<(Range<usize>, &'r Rule)> {
        let mut contrasts = HashMap::new();
        let mut found = self.find(text);
        found.retain(|(span, rule)| {
            text[span.clone()] != rule.to
                && !rule.is_applied(text, span.start)
                && !*contrasts.entry(rule.to.as_str()).or_insert_with(|| is_contrasted(rule, text))
        });
        found
    }

    fn term_at(&self, text: &str, at: usize) -> Option<&'r Rule> {
        let bucket = self.by_prefix.get(&prefix(&text.as_bytes()[at..])?)?;
        bucket.iter().copied().find(|rule| {
            let span = at..at + rule.from.len();
            text.get(span.clone()).is_some_and(|term| term.eq_ignore_ascii_case(&rule.from))
                && (self.boundary == Boundary::None || is_whole_word(text, span))
        })
    }
}

fn prefix(text: &[u8]) -> Option<[u8; SHORTEST_TERM]> {
    text.first_chunk().map(|bytes| bytes.map(|byte| byte.to_ascii_lowercase()))
}

/// "Move from npm to bun" names both tools on purpose, and "from bun to bun" would be nonsense.
fn is_contrasted(rule: &Rule, text: &str) -> bool {
    rule.scope.has_commands() && text.match_indices(&rule.to).any(|(at, to)| is_whole_word(text, at..at + to.len()))
}

/// The length of the URL or e-mail address that starts at `at`, if one does.
fn address_at(text: &str, at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let separates = |byte: &u8| byte.is_ascii_whitespace() || b"<>()[]\"'".contains(byte);
    if at > 0 && !separates(&bytes[at - 1]) {
        return None;
    }
    let token = bytes[at..].split(separates).next()?;
    let is_url = memchr::memmem::find(token, b"://").is_some();
    let is_mail = memchr::memchr(b'@', token).is_some_and(|sign| sign > 0 && token[sign..].contains(&b'.'));
    (is_url || is_mail).then_some(token.len())
}

fn is_whole_word(text: &str, span: Range<usize>) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let joined_before = text[..span.start].chars().next_back().is_some_and(|c| is_word(c) || "./\\@$-=#".contains(c));
    let mut after = text[span.end..].chars();
    let joined_after = match after.next() {
        // These also end a sentence or a label, so it takes a second character to tell.
        Some('.' | '-' | ':') => after.next().is_some_and(is_word),
        Some(c) => is_word(c) || "/\\@=".contains(c),
        None => false,
    };
    !joined_before && !joined_after
}
