//! Hiding credentials in what a model is about to read.
//!
//! Unlike redaction, this hides only what [`scan`] takes for real, since the model has to work with the rest. A mask
//! is spelled like nothing else, so one that is written back can be recognised without a record of it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::scan::{Secret, scan};

/// A mask is this, four hex digits that tell one value from another, and brackets around both.
const STEM: &str = "masked-secret-";
const ID_LEN: usize = 4;
/// How many values are also looked for where nothing marks them as secret. Each costs a search of the text.
const MAX_SOUGHT: usize = 16;

/// A text with its credentials masked.
#[derive(Debug)]
pub struct Masked {
    pub text: String,
    /// The credentials, with their places in the original.
    pub secrets: Vec<Secret>,
}

/// `text` with a mask in place of each credential that `is_exempt` does not excuse; `None` if there is none. Every line
/// keeps its number.
pub fn mask(text: &str, is_exempt: impl Fn(&str) -> bool) -> Option<Masked> {
    let mut secrets = scan(text);
    // Colour codes may stand between a name and its value.
    if let Cow::Owned(plain) = crate::text::strip_ansi(text) {
        for secret in scan(&plain).into_iter().take(MAX_SOUGHT) {
            let value = &plain[secret.span.clone()];
            let start = text.find(value).filter(|start| secrets.iter().all(|known| !known.span.contains(start)));
            secrets.extend(start.map(|start| Secret { span: start..start + value.len(), ..secret }));
        }
    }
    secrets.retain(|secret| !is_exempt(&text[secret.span.clone()]));
    if secrets.is_empty() {
        return None;
    }
    let mut spans: Vec<Range<usize>> = secrets.iter().map(|secret| secret.span.clone()).collect();
    let mut sought: Vec<&str> = Vec::new();
    for value in secrets.iter().map(|secret| &text[secret.span.clone()]) {
        if sought.len() < MAX_SOUGHT && !sought.contains(&value) {
            sought.push(value);
            spans.extend(memmem::find_iter(text.as_bytes(), value).map(|start| start..start + value.len()));
        }
    }
    spans.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end)));

    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= copied {
            masked.push_str(&text[copied..span.start]);
            let mask = mask_of(&text[span.clone()]);
            masked.push_str(&vec![mask; text[span.clone()].split('\n').count()].join("\n"));
        }
        copied = copied.max(span.end);
    }
    masked.push_str(&text[copied..]);
    Some(Masked { text: masked, secrets })
}

/// The mask that stands for `value`. Sixteen bits of a hash are too few to confirm a guess at the value.
pub fn mask_of(value: &str) -> String {
    format!("[{STEM}{:0ID_LEN$x}]", xxhash_rust::xxh3::xxh3_64(value.as_bytes()) as u16)
}

/// The masks in `text`, without their brackets, which a shell command may have escaped.
pub fn masks(text: &str) -> impl Iterator<Item = &str> {
    let whole = |start: usize| text.get(start..start + STEM.len() + ID_LEN);
    let has_id = |mask: &&str| mask[STEM.len()..].bytes().all(|byte| byte.is_ascii_hexdigit());
    // Setting up the faster search asks the processor what it can do, which is slow in a virtual machine.
    let starts = text.contains(STEM).then(|| memmem::find_iter(text.as_bytes(), STEM));
    starts.into_iter().flatten().filter_map(whole).filter(has_id)
}

#[cfg(test)]
mod tests {
    use super::super::samples::{fill, samples};
    use super::*;

    #[test]
    fn every_sample_is_masked_once_and_for_all_and_lines_keep_their_numbers() {
        for sample in samples() {
            let text = format!("é before\n{}\nafter\n", sample.text);
            let masked = mask(&text, |_| false).unwrap().text;
            assert!(!masked.contains(&sample.value) && masks(&masked).next().is_some(), "{masked}");
            assert!(masked.starts_with("é before\n") && masked.ends_with("\nafter\n"), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
            assert!(mask(&masked, |_| false).is_none(), "{masked}");
        }
    }

    #[test]
    fn a_value_has_one_mask_wherever_it_stands() {
        let [one, other] = [1, 2].map(|seed| fill("{a32}", seed));
        let masked = mask(&format!("API_KEY={one} DB_PASSWORD={other}\nsigned in with {one}"), |_| false).unwrap();
        let [one, other] = [one, other].map(|value| mask_of(&value));
        assert_ne!(one, other);
        assert_eq!(masked.text, format!("API_KEY={one} DB_PASSWORD={other}\nsigned in with {one}"));
    }

    #[test]
    fn punctuation_and_colour_hide_no_password() {
        let [head, tail] = [1, 2].map(|seed| fill("{a12}", seed));
        let marks = "&;,(|<>".chars().map(|mark| format!("password: {head}{mark}{tail}\n"));
        for text in marks.chain([format!("\x1b[34m\"api_key\"\x1b[0m: \x1b[32m\"{head}{tail}\"\x1b[0m")]) {
            let masked = mask(&text, |_| false).map_or(text, |masked| masked.text);
            assert!(!masked.contains(&head) && !masked.contains(&tail), "{masked}");
        }
    }

    #[test]
    fn words_about_masks_are_no_masks() {
        assert_eq!(masks("a masked-secret-value, masked-secret-é1 and masked-secret-12").count(), 0);
    }
}
