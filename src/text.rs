//! Small operations on text that came from outside.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use anyhow::Context;

use crate::sys::files;

/// Text as editors and shells write it: UTF-8, unless a byte-order mark says UTF-16. Bytes that do not fit become
/// U+FFFD, and line ends are left as they are.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a text file, or gives `None` if there is none.
pub fn read_file(path: &Path) -> io::Result<Option<String>> {
    Ok(files::read_bytes(path)?.map(|bytes| decode(&bytes).into_owned()))
}

/// Reads a text file that has to be there. The error names it.
pub fn read_existing(path: &Path) -> anyhow::Result<String> {
    let text = read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.with_context(|| format!("there is no file {}", path.display()))
}

/// Whether `word` is somewhere in `text` with no character beside it that `continues` a word.
pub fn has_whole(text: &str, word: &str, continues: fn(char) -> bool) -> bool {
    let is_whole = |at: usize| !text[..at].ends_with(continues) && !text[at + word.len()..].starts_with(continues);
    !word.is_empty() && text.match_indices(word).any(|(at, _)| is_whole(at))
}

/// The longest start of `text` that fits in `max` bytes.
pub fn head(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}

/// The longest end of `text` that fits in `max` bytes.
pub fn tail(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

/// `text` in at most `max` bytes, ending in `...` if something was cut.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max { text.into() } else { format!("{}...", head(text, max.saturating_sub(3))).into() }
}

/// `text` in about `max` bytes, cut in the middle: output says most at its two ends.
pub fn clip_middle(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max {
        text.into()
    } else {
        format!("{}\n...\n{}", head(text, max / 2), tail(text, max / 2)).into()
    }
}

/// `text` on one line, with every character that a terminal would act on written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if acts(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// `text` without its colour, cursor and hyperlink escape sequences.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { anstream::adapter::strip_str(text).collect() } else { text.into() }
}

/// The known word that `typed` was probably meant to be.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|word| (strsim::normalized_damerau_levenshtein(&typed, word), word));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

/// The first few items, and how many more there are: "a, b, c and 4 more".
pub fn some_of(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(3).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `count` and its noun, such as "1 file" or "3 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A `- ` line for each of the first `items` that fit in `max` bytes, and a last one that counts the rest of `total`.
pub fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>, total: usize, max: usize) -> String {
    const MAX_ITEM: usize = 320;
    let rest = |shown: usize| if total > shown { format!("- and {} more", total - shown) } else { String::new() };
    let (mut list, mut shown) = (String::new(), 0);
    for item in items {
        let line = format!("- {}\n", clip(&printable(item.as_ref()), MAX_ITEM.min(max * 2 / 3)));
        if list.len() + line.len() + rest(shown + 1).len() > max {
            break;
        }
        list += &line;
        shown += 1;
    }
    if shown > 0 { (list + &rest(shown)).trim_end().to_owned() } else { list }
}

/// Whether `word` looks like a hash, such as the id of a commit.
pub fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.bytes().any(|it| it.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_counts_what_it_leaves_out() {
        assert_eq!(bullets(["a", "b"], 2, 30), "- a\n- b");
        assert_eq!(bullets(["first", "second", "third item"], 4, 30), "- first\n- second\n- and 2 more");
    }

    #[test]
    fn decodes_what_editors_save() {
        for bytes in [&b"\xEF\xBB\xBF\xC3\xA9"[..], b"\xFF\xFE\xE9\0", b"\xFE\xFF\0\xE9", b"\xC3\xA9"] {
            assert_eq!(decode(bytes), "é");
        }
        assert_eq!(decode(b"a\xE9"), "a\u{FFFD}");
    }

    #[test]
    fn cuts_between_characters() {
        assert_eq!(clip("éééé", 6), "é...");
        assert_eq!(clip_middle("éééééé", 6), "é\n...\né");
    }

    #[test]
    fn escapes_do_not_reach_the_terminal() {
        assert_eq!(printable("a\x1b[2J\nb\u{202E}"), "a\\u{1b}[2J\\nb\\u{202e}");
        assert_eq!(strip_ansi("\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\link\x1b]8;;\x07!"), "red link!");
    }

    #[test]
    fn suggests_only_near_words() {
        assert_eq!(suggest("Presett", ["mode", "preset"]), Some("preset"));
        assert_eq!(suggest("colour", ["mode", "preset"]), None);
    }
}
