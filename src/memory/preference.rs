//! Finding "use X instead of Y" in what the user typed.
//!
//! Whatever is found here is kept for good, so only a plain standing order counts: a sentence or clause that
//! starts with one, names two short things, and is neither a question nor for this once.

/// Orders come at the start of a prompt. Further on is pasted material.
const WINDOW: usize = 2000;

/// Words that may open an order without changing its meaning.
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

/// A phrase that starts with one of these describes something, and is not a tool's name.
const VAGUE: [&str; 13] =
    ["a", "an", "the", "this", "that", "these", "those", "it", "them", "my", "your", "our", "what"];

/// Nouns for a manner of working. "Use caution, not force" is advice, and names no tool.
const MANNERS: &str = "assumptions brains care caution compassion courtesy creativity diplomacy discretion emotion \
    empathy evidence facts fear feelings finesse force guesses guesswork haste honesty imagination initiative instinct \
    intuition judgement judgment kindness logic moderation opinions patience persuasion reasoning restraint sense \
    speculation tact violence wisdom";

/// What joins an order to the clause before it.
const JOINTS: [&str; 3] = [" and ", " but ", "; "];

/// After one of these, a later clause is denied, supposed, asked or reported, rather than ordered.
const HEDGES: &str = "don't not never no if when unless whether either why how should could would might may maybe can \
    did do does i we you they people some says said";

/// Words that end a tool's name: "use uv for this project".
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

/// "In this project" still gives a standing order. With a noun that is not listed here, as in "in this function", the
/// order is for one occasion.
const WHOLES: [&str; 6] = ["project", "repo", "codebase", "machine", "workspace", "monorepo"];

const MOST_WORDS: usize = 4;

/// A preference: `corrected` is to be used, and `original` is not.
#[derive(Debug, PartialEq)]
pub struct Preference<'a> {
    pub original: &'a str,
    pub corrected: &'a str,
    /// The sentence that states it.
    pub sentence: &'a str,
}

/// The preferences that `prompt` states.
pub fn stated_in(prompt: &str) -> Vec<Preference<'_>> {
    let prose = crate::text::head(prompt, WINDOW).split("```").step_by(2);
    let sentences =
        prose.flat_map(str::lines).flat_map(|line| line.split(". ")).flat_map(|part| part.split_inclusive(['?', '!']));
    let is_standing = |sentence: &&str| !sentence.ends_with('?') && !is_limited(&sentence.to_ascii_lowercase());
    let orders = |sentence| {
        let found = clauses(without_fillers(sentence)).into_iter().filter_map(read);
        found.map(move |(original, corrected)| Preference { original, corrected, sentence })
    };
    sentences.map(str::trim).filter(is_standing).flat_map(orders).collect()
}

fn without_fillers(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(filler) = FILLERS.iter().find(|filler| opens_with(text, filler)) {
        text = &text[filler.len()..];
    }
    text
}

fn opens_with(text: &str, opening: &str) -> bool {
    text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Splits a sentence before each order in it, and leaves out those after a hedge or inside quotes.
fn clauses(mut sentence: &str) -> Vec<&str> {
    let next_order = |text: &'_ str| {
        let joints = JOINTS.iter().flat_map(|joint| text.match_indices(joint)).map(|(at, it)| (at, at + it.len()));
        joints.filter(|(_, end)| FORMS.iter().any(|(verb, ..)| opens_with(without_fillers(&text[*end..]), verb))).min()
    };
    let mut clauses = Vec::new();
    while let Some((at, end)) = next_order(sentence) {
        let lead = &sentence[..at];
        clauses.push(lead);
        let is_quoting = ['"', '`'].iter().any(|quote| lead.matches(*quote).count() % 2 == 1);
        if is_quoting || read(lead).is_none() && lead.split([' ', ',', ':']).any(|word| is_among(word, HEDGES)) {
            return clauses;
        }
        sentence = without_fillers(&sentence[end..]);
    }
    clauses.push(sentence);
    clauses
}

/// The original and the corrected name, if `sentence` is an order.
fn read(sentence: &str) -> Option<(&str, &str)> {
    let folded = sentence.to_ascii_lowercase();
    FORMS.iter().find_map(|&(verb, middle, preferred_first)| {
        let at = verb.len() + folded.strip_prefix(verb)?.find(middle)?;
        let (first, second) = (name(&sentence[verb.len()..at])?, name(&sentence[at + middle.len()..])?);
        let (corrected, original) = if preferred_first { (first, second) } else { (second, first) };
        (original != corrected).then_some((original, corrected))
    })
}

/// Whether a lower-case sentence is limited to the matter at hand: "for now", "in this function".
fn is_limited(sentence: &str) -> bool {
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
    let is_manner = name.rsplit(' ').next().is_some_and(|noun| is_among(noun, MANNERS));
    (is_named && !is_manner && name.contains(char::is_alphabetic)).then_some(name)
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
            ("Fix the build and use bun instead of npm", "npm", "bun"),
            ("Use docker, but please use uv, not pip", "pip", "uv"),
            ("Use `force` instead of sfdx", "sfdx", "force"),
        ];
        for (prompt, original, corrected) in cases {
            let found: Vec<_> = stated_in(prompt).iter().map(|it| (it.original, it.corrected)).collect();
            assert_eq!(found, [(original, corrected)], "{prompt}");
        }
    }

    #[test]
    fn leaves_the_rest() {
        let prompts = [
            "Use bun instead of npm?",
            "Should we use bun instead of npm",
            "Use a map instead of the list",
            "Use npm instead of bun for now",
            "Use caution, not force",
            "Use common sense instead of rules",
            "Don't go and use npm instead of bun",
            "If it fails, retry and use npm instead of bun",
            "Add the line \"install it and use npm instead of bun\"",
            "Fix it for now and use npm instead of bun",
            "The log says:\n```\nuse yarn instead of npm\n```",
        ];
        for prompt in prompts {
            assert_eq!(stated_in(prompt), [], "{prompt}");
        }
    }
}
