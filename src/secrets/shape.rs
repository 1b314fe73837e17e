//! The little of a regular expression that credential formats need: literals and bounded runs of a character class.
//!
//! Shapes are constants, so matching one costs no start-up time. Runs are greedy and never backtrack.

/// A set of ASCII characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Digit,
    Hex,
    /// Capital letters and digits.
    Upper,
    Alnum,
    /// Letters, digits, `-` and `_`: the URL-safe base64 alphabet.
    Word,
    /// Letters, digits, `+`, `/` and `=`.
    Base64,
    /// Both base64 alphabets, `.` and `~`: what HTTP allows in a bearer token.
    Token,
}

/// For each byte, a bit for each class that it is in. The pass tests every byte of the text against this.
static CLASSES_BY_BYTE: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        let alnum = byte.is_ascii_alphanumeric();
        let word = alnum || matches!(byte, b'-' | b'_');
        let base64 = alnum || matches!(byte, b'+' | b'/' | b'=');
        table[byte as usize] = Class::Digit.bit(byte.is_ascii_digit())
            | Class::Hex.bit(byte.is_ascii_hexdigit())
            | Class::Upper.bit(alnum && !byte.is_ascii_lowercase())
            | Class::Alnum.bit(alnum)
            | Class::Word.bit(word)
            | Class::Base64.bit(base64)
            | Class::Token.bit(word || base64 || matches!(byte, b'.' | b'~'));
        byte += 1;
    }
    table
};

impl Class {
    const fn bit(self, set: bool) -> u8 {
        (set as u8) << self as u8
    }

    pub(super) fn contains(self, byte: u8) -> bool {
        CLASSES_BY_BYTE[usize::from(byte)] & self.bit(true) != 0
    }

    /// How many bytes at the start of `bytes` are in this class.
    pub(super) fn run(self, bytes: &[u8]) -> usize {
        run(bytes, |byte| self.contains(byte))
    }
}

/// One step of a shape.
#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Text(&'static str),
    /// At least and at most so many characters of a class.
    Run(Class, usize, usize),
}

/// The length of the match of `shape` at the start of `bytes`. A match that ends inside a word is none.
pub(super) fn match_len(shape: &[Part], bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    for part in shape {
        let rest = &bytes[at..];
        at += match *part {
            Part::Text(text) => rest.starts_with(text.as_bytes()).then_some(text.len())?,
            Part::Run(class, min, max) => Some(class.run(head(rest, max))).filter(|&len| len >= min)?,
        };
    }
    (!bytes.get(at).is_some_and(u8::is_ascii_alphanumeric)).then_some(at)
}

/// How many bytes at the start of `bytes` satisfy `belongs`.
pub(super) fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

/// How many bytes at the end of `bytes` satisfy `belongs`.
pub(super) fn run_back(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

/// At most the first `len` bytes.
pub(super) fn head(bytes: &[u8], len: usize) -> &[u8] {
    &bytes[..bytes.len().min(len)]
}

/// At most the last `len` bytes.
pub(super) fn tail(bytes: &[u8], len: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(len)..]
}

/// Whether `word` is one of `words`, in any case.
pub(super) fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}
