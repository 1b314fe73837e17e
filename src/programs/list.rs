//! Searching the table's lists, in which spaces separate the entries and `|` joins the spellings of one.

/// The entries of `list` in which `text` occurs. Most lookups find nothing, so this spares them splitting the list.
pub(super) fn entries_holding<'a>(list: &'a str, text: &str) -> impl Iterator<Item = &'a str> {
    let places = (!text.is_empty() && text.len() <= list.len()).then(|| list.match_indices(text));
    places.into_iter().flatten().map(move |(at, _)| {
        let start = list.as_bytes()[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
        let length = list[start..].bytes().take_while(|byte| !byte.is_ascii_whitespace()).count();
        &list[start..start + length]
    })
}

/// Whether `name` is one of the space-separated `names`.
pub fn is_in(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_entry_that_splitting_would() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut text = |letters: &[char], most| -> String {
            (0..rng.usize(1..most)).map(|_| letters[rng.usize(..letters.len())]).collect()
        };
        for _ in 0..20_000 {
            let (list, word) = (text(&['a', 'b', 'é', '|', ' ', '\n'], 16), text(&['a', 'b', 'é', ' '], 4));
            let has_it = |entry: &&str| entry.split('|').any(|spelling| spelling == word);
            let expected = list.split_ascii_whitespace().find(has_it);
            assert_eq!(entries_holding(&list, &word).find(has_it), expected, "{word:?} in {list:?}");
        }
    }
}
