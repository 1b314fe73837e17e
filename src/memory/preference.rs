//! Finding "use X instead of Y" in what the user typed.
//!
//! Whatever is found here is kept for good, so only a plain standing order counts: a sentence that
//! starts with one, names two short things, and is neither a question nor for this once.

/// Orders come at the start of a prompt. Further on is pasted material.
const WINDOW: usize = 2000;

/// Openings that change nothing.
const FILLERS: [&str; 9] =
    ["please ", "always ", "no, ", "actually, ", "also, ", "and ", "from now on, ", "from now on ", "ok, "];

/// The verb, what stands between the two things, and whether the preferred one comes first.
const FORMS: [(&str, &str, bool); 11] = [
    ("use ", " instead of ", true),
    ("use ", " rather than ", true),
    ("use ", ", not ", true),
    ("use ", " not ", true),
    ("prefer ", " over ", true),
    ("prefer ", " instead of ", true),
    ("don't use ", ", use ", false),
    ("do not use ", ", use ", false),
    ("never use ", ", use ", false),
    ("stop using ", ", use ", false),
    ("instead of ", ", use ", false),
];

/// A thing that starts with one of these is described, not named.
const VAGUE: [&str; 13] =
    ["a", "an", "the", "this", "that", "these", "those", "it", "them", "my", "your", "our", "what"];

/// These end a thing's name.
const TRAILERS: [&str; 15] = [
    "for",
    "in",
    "when",
    "because",
    "since",
    "to",
    "and",
    "please",
    "from",
    "on",
    "here",
    "as",
    "instead",
    "everywhere",
    "so",
];

/// After "this" or "that", these leave an order standing. Anything else ties it to one place or time.
const WHOLES: [&str; 6] = ["project", "repo", "codebase", "machine", "workspace", "monorepo"];

const MOST_WORDS: usize = 4;

/// A preference: `corrected` is to be used, and `original` is not.
#[derive(Debug, PartialEq)]
pub struct Preference<'a> {
    pub original: &'a str,
    pub corrected: &'a str,
}

/// The preferences that `prompt` states.
pub fn stated_in(prompt: &str) -> Vec<Preference<'_>> {
    let prose = crate::text::head(prompt, WINDOW).split("```").step_by(2);
    let sentences =
        prose.flat_map(str::lines).flat_map(|line| line.split(". ")).flat_map(|part| part.split_inclusive(['?', '!']));
    sentences.filter_map(read).collect()
}

fn read(sentence: &str) -> Option<Preference<'_>> {
    let mut sentence = sentence.trim();
    let lower = |text: &str| text.to_ascii_lowercase();
    while let Some(filler) = FILLERS.iter().find(|filler| lower(sentence).starts_with(**filler)) {
        sentence = &sentence[filler.len()..];
    }
    let folded = lower(sentence);
    if sentence.ends_with('?') || is_one_off(&folded) {
        return None;
    }
    FORMS.iter().find_map(|&(verb, middle, preferred_first)| {
        let at = verb.len() + folded.strip_prefix(verb)?.find(middle)?;
        let (first, second) = (name(&sentence[verb.len()..at])?, name(&sentence[at + middle.len()..])?);
        let (corrected, original) = if preferred_first { (first, second) } else { (second, first) };
        (original != corrected).then_some(Preference { original, corrected })
    })
}

/// Whether a lower-case sentence is limited to the matter at hand: "for now", "in this function".
fn is_one_off(sentence: &str) -> bool {
    let mut limits = [" in this ", " in that ", " for this ", " for that ", " on this ", " on that "]
        .into_iter()
        .filter_map(|phrase| sentence.split_once(phrase));
    ["for now", "this time", "this once"].iter().any(|phrase| sentence.contains(phrase))
        || limits.any(|(_, what)| !WHOLES.iter().any(|whole| what.starts_with(whole)))
}

/// The name that `text` starts with: whatever is in quotes, or a few plain words.
fn name(text: &str) -> Option<&str> {
    let text = text.trim();
    if let Some(quote) = text.chars().next().filter(|c| matches!(c, '`' | '"' | '\'')) {
        return text[1..].split_once(quote).map(|(name, _)| name).filter(|name| !name.is_empty());
    }
    let text = text.split([',', ';', '(']).next()?.split(" - ").next()?;
    let words: Vec<_> = text.split(' ').take_while(|word| !TRAILERS.contains(&&*word.to_ascii_lowercase())).collect();
    let is_named = words.len() <= MOST_WORDS && !VAGUE.contains(&&*words.first()?.to_ascii_lowercase());
    let name = text[..words.join(" ").len()].trim_end_matches(['.', '!', ':', ' ']);
    (is_named && name.contains(char::is_alphabetic)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_standing_order() {
        let cases = [
            ("Use bun instead of npm", "npm", "bun"),
            ("That failed. Please always use uv, not pip.", "pip", "uv"),
            ("use uv not pip for this project", "pip", "uv"),
            ("Prefer `just verify` over `make check` here!", "make check", "just verify"),
            ("Don't use grep, use rg instead", "grep", "rg"),
        ];
        for (prompt, original, corrected) in cases {
            assert_eq!(stated_in(prompt), [Preference { original, corrected }], "{prompt}");
        }
    }

    #[test]
    fn leaves_the_rest() {
        let prompts = [
            "Use bun instead of npm?",
            "Should we use bun instead of npm",
            "Use a map instead of the list",
            "Use npm instead of bun for now",
            "The log says:\n```\nuse yarn instead of npm\n```",
        ];
        for prompt in prompts {
            assert_eq!(stated_in(prompt), [], "{prompt}");
        }
    }
}
