//! Getting an event out of a payload that is too large, too deep or not quite JSON. Dropping it would let the call
//! through unjudged.

/// What is kept of each string in an oversize payload.
const MAX_STRING: usize = 64 << 10;

/// What is kept of the whole.
const MAX_SHORTENED: usize = 4 << 20;

/// How many levels are kept of a payload that has to be mended. The parser gives up at 128.
const MAX_DEPTH: usize = 64;

/// Replaces each array or object that is nested too deeply with `null`.
pub fn drop_deep_values(json: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(json.len());
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for &byte in json {
        let before = depth;
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if before.max(depth) <= MAX_DEPTH {
            kept.push(byte);
        } else if before == MAX_DEPTH {
            kept.extend(b"null");
        }
    }
    kept
}

/// Replaces what strict JSON forbids inside strings: half a surrogate pair becomes U+FFFD, and a raw control
/// character is escaped.
pub fn mend_strings(json: Vec<u8>) -> Vec<u8> {
    let unit =
        |at: usize| u16::from_str_radix(str::from_utf8(json.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok();
    let mut mended = Vec::with_capacity(json.len());
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = json.get(at) {
        let mut length = 1;
        match (byte, if byte == b'\\' { unit(at) } else { None }) {
            (_, Some(0xD800..=0xDBFF)) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => length = 12,
            (_, Some(0xD800..=0xDFFF)) => {
                mended.extend(b"\\uFFFD");
                at += 6;
                continue;
            }
            (..0x20, _) if in_string => {
                mended.extend(format!("\\u{byte:04x}").bytes());
                at += 1;
                continue;
            }
            (b'\\', _) => length = 2,
            (b'"', _) => in_string = !in_string,
            _ => {}
        }
        mended.extend(&json[at..json.len().min(at + length)]);
        at += length;
    }
    mended
}

/// Copies a stream of JSON in bounded memory, keeping only the start of each long string.
#[derive(Default)]
pub struct Shortener {
    kept: Vec<u8>,
    /// The brackets that would close what is open.
    closers: Vec<u8>,
    /// The length of the string that we are in.
    string: Option<usize>,
    /// How many more bytes belong to the escape that we are in.
    escape: u8,
    cutting: bool,
    full: bool,
}

impl Shortener {
    /// Takes the next part of the stream.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !self.full {
            if self.cutting && self.escape == 0 {
                bytes = &bytes[memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())..];
            }
            let Some((&byte, rest)) = bytes.split_first() else { return };
            bytes = rest;
            match self.string {
                Some(length) => self.inside_string(byte, length),
                None => self.between_strings(byte),
            }
        }
    }

    /// Whether the top value has ended, or all that will be kept has arrived.
    pub fn is_whole(&self) -> bool {
        self.full || self.closers.is_empty()
    }

    /// The shortened JSON, with whatever was still open closed.
    pub fn finish(mut self) -> Vec<u8> {
        self.kept.extend(self.string.map(|_| b'"'));
        self.kept.extend(self.closers.iter().rev());
        self.kept
    }

    fn inside_string(&mut self, byte: u8, length: usize) {
        self.cutting |= length >= MAX_STRING && self.escape == 0;
        self.string = Some(length + 1);
        match (self.escape, byte) {
            (0, b'"') => (self.string, self.cutting) = (None, false),
            (0, b'\\') => self.escape = 5,
            (0, _) => {}
            (5, b'u') | (..5, _) => self.escape -= 1,
            _ => self.escape = 0,
        }
        if !self.cutting {
            self.kept.push(byte);
        }
    }

    fn between_strings(&mut self, byte: u8) {
        match byte {
            b'"' => self.string = Some(0),
            b'{' => self.closers.push(b'}'),
            b'[' => self.closers.push(b']'),
            b'}' | b']' => drop(self.closers.pop()),
            _ => {}
        }
        // Stopping at a comma leaves only whole values behind.
        self.full = self.kept.len() > MAX_SHORTENED * if byte == b',' { 1 } else { 2 };
        if !self.full && !byte.is_ascii_whitespace() {
            self.kept.push(byte);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn mends_lone_surrogates_and_raw_control_characters() {
        let broken = b"{\n\"a\": \"\\ud83d|\\udc00|\\ud83d\\ude00|\\\\ud83d|\0\"}".to_vec();
        let mended: Value = serde_json::from_slice(&mend_strings(broken)).unwrap();
        assert_eq!(mended, json!({"a": "\u{FFFD}|\u{FFFD}|😀|\\ud83d|\0"}));
    }

    #[test]
    fn a_shortened_payload_keeps_its_short_fields_wherever_the_cut_falls() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let long: String =
                (0..70_000).map(|_| random.choice(['a', '"', '\\', '\n', '\u{1}', '{']).unwrap()).collect();
            let payload = json!({"before": 1, "input": {"long": long}, "after": ["x"]}).to_string();
            let mut shortener = Shortener::default();
            payload.as_bytes().chunks(random.usize(1..5000)).for_each(|chunk| shortener.feed(chunk));
            assert!(shortener.is_whole());
            let short: Value = serde_json::from_slice(&shortener.finish()).unwrap();
            let kept = short["input"]["long"].as_str().unwrap();
            assert!(long.starts_with(kept) && kept.len() < long.len());
            assert_eq!((&short["before"], &short["after"]), (&json!(1), &json!(["x"])));
        }
    }

    #[test]
    fn a_payload_of_many_small_values_is_closed_early() {
        let mut shortener = Shortener::default();
        shortener.feed(json!({"event": "x", "list": vec!["value"; 1 << 20]}).to_string().as_bytes());
        let short = shortener.finish();
        assert!(short.len() < 5 << 20);
        assert_eq!(serde_json::from_slice::<Value>(&short).unwrap()["event"], "x");
    }
}
