//! What the names of scripts, subcommands and flags show: whether one was meant for another, and whether it is too
//! risky to suggest. Learned fixes and explanations from the disk both go by this.

use crate::programs::intent::{Intent, Words, intent_of};

/// Different names for one job, without their separators.
const SYNONYMS: [&[&str]; 2] = [&["fmt", "format"], &["typecheck", "checktypes", "types", "tsc"]];

/// Whether two names differ only in their separators, their case, the order of their words or a slip of the keys.
pub fn is_near(typed: &str, name: &str) -> bool {
    let [mut typed, mut name] = [typed, name].map(|it| Words::of([it]).0);
    let (a, b) = (typed.concat(), name.concat());
    let sorted = |text: &str| {
        let mut letters: Vec<_> = text.chars().collect();
        letters.sort_unstable();
        letters
    };
    // Another letter makes another word of a short one, as in `lint` and `link`. So does one in front: `unit`, `junit`.
    let is_slip = strsim::damerau_levenshtein(&a, &b) == 1
        && a.len().max(b.len()) >= 4
        && (a.len() != b.len() || a.len() >= 8 || sorted(&a) == sorted(&b))
        && a.chars().next() == b.chars().next()
        && a.matches(char::is_numeric).eq(b.matches(char::is_numeric));
    typed.sort();
    name.sort();
    // `-r` and `-R` are different flags.
    a.len() > 1 && (a == b || typed == name)
        || is_slip
        || SYNONYMS.iter().any(|names| names.contains(&&*a) && names.contains(&&*b))
}

/// Whether any word of a name says that it deletes something.
pub fn deletes(name: &str) -> bool {
    Words::of([name]).iter().any(|word| intent_of(word) == Some(Intent::Deletes))
}

/// Whether a name says that it ships or deletes something. A guess at such a one is not worth its risk.
pub fn changes_much(name: &str) -> bool {
    let words = Words::of([name]);
    words.ships() || words.has("deploy publish release reset") || deletes(name)
}
