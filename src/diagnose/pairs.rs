//! A quick way to tell that a phrase is not in a text. Most output has no error, and hundreds of phrases are sought.

/// The pairs of neighbouring bytes in some texts, without regard to case.
pub struct Pairs([u64; 64]);

impl Pairs {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut rows = [0; 64];
        texts.flat_map(positions).for_each(|(row, bit)| rows[row] |= bit);
        Self(rows)
    }

    /// False only if `phrase` is in none of the texts.
    pub fn may_hold(&self, phrase: &str) -> bool {
        positions(phrase).all(|(row, bit)| self.0[row] & bit != 0)
    }
}

fn positions(text: &str) -> impl Iterator<Item = (usize, u64)> {
    let index = |byte: u8| byte.to_ascii_uppercase() % 64;
    text.as_bytes().windows(2).map(move |pair| (index(pair[0]).into(), 1 << index(pair[1])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_text_may_be_there_in_any_case() {
        let text = "zsh: Command not found: ‘é’\n";
        let pairs = Pairs::of([text].into_iter());
        for (start, _) in text.char_indices() {
            assert!(pairs.may_hold(&text[start..].to_ascii_uppercase()) && pairs.may_hold(&text[..start]));
        }
        assert!(!pairs.may_hold("permission denied"));
    }
}
