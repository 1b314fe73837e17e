//! Splitting a program's words into flags and operands, as that program would. This is the only flag parser.
//!
//! A [`Syntax`] lists flags, separated by spaces. `|` joins the spellings of one flag, a final `=`
//! marks one that takes a value, and `=?` one whose value is optional and so must be attached:
//!
//! ```text
//! -r|-R|--recursive  -t|--target-directory=  --backup=?
//! ```
//!
//! Any other flag is kept under its own spelling and taken to have no value. That may be wrong, so the parser notes
//! which operands could be the value of such a flag, and [`Program::readings`](super::Program::readings) gives the
//! other ways to read the line.

use std::ops::Range;

use super::Word;

/// Flags that take no value in nearly every program. A syntax lists the exceptions.
const USUAL_SWITCHES: &str = "-q --quiet --silent -v --verbose --debug -y --yes --force --all --global --recursive \
    --json --offline --insecure --dry-run --help --version";

/// No program has more letters in a bundle, and a huge word must not cost a lookup for each of its own.
const MAX_BUNDLE: usize = 64;

/// A word of a command line, expanded or as it was typed.
pub trait Arg: Clone {
    /// Its text, without quotes.
    fn text(&self) -> &str;

    /// The end of the word from byte `start` of its text on, such as the value in `--file=value`.
    fn tail(&self, start: usize) -> Self;
}

impl Arg for Word {
    fn text(&self) -> &str {
        self.as_str()
    }

    fn tail(&self, start: usize) -> Self {
        self.with_text(&self.as_str()[start..])
    }
}

impl Arg for &str {
    fn text(&self) -> &str {
        self
    }

    fn tail(&self, start: usize) -> Self {
        &self[start..]
    }
}

/// The flags of one program or subcommand, and its conventions.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    flags: &'static str,
    style: Style,
    /// How many operands may have flags after them. `None` for all.
    leading_operands: Option<u8>,
    has_one_reading: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Style {
    Gnu,
    Exact,
    Go,
}

/// One flag as a [`Syntax`] lists it.
#[derive(Clone, Copy)]
struct Declared(&'static str);

impl Declared {
    fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.0.trim_end_matches(['=', '?']).split('|')
    }

    fn name(self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    fn needs_value(self) -> bool {
        self.0.ends_with('=')
    }

    fn accepts_value(self) -> bool {
        self.0.ends_with(['=', '?'])
    }
}

impl Syntax {
    /// For a program of which nothing is known.
    pub const UNKNOWN: Self = Self::exact("").one_reading();

    /// `getopt_long`, git and argparse: `-rf` is a bundle, and a long flag may be cut short.
    pub const fn gnu(flags: &'static str) -> Self {
        Self { flags, style: Style::Gnu, leading_operands: None, has_one_reading: false }
    }

    /// Cobra, clap and click: `-rf` is a bundle, and a long flag is written in full.
    pub const fn exact(flags: &'static str) -> Self {
        Self { style: Style::Exact, ..Self::gnu(flags) }
    }

    /// Go's `flag`: no bundles, and `-name` and `--name` are the same.
    pub const fn go(flags: &'static str) -> Self {
        Self { style: Style::Go, ..Self::gnu(flags) }
    }

    /// Flags end at the first operand, as they do before a subcommand or a wrapped command.
    pub const fn in_order(self) -> Self {
        self.in_order_after(0)
    }

    /// Flags end at the operand that follows `count` others, as they do after the host of `ssh`.
    pub const fn in_order_after(self, count: u8) -> Self {
        Self { leading_operands: Some(count), ..self }
    }

    /// Flags may follow any operand.
    pub const fn anywhere(self) -> Self {
        Self { leading_operands: None, ..self }
    }

    /// An unlisted flag needs no second reading: either every flag that takes a value is listed, or each operand is
    /// judged by itself, so that one too many hides nothing.
    pub const fn one_reading(self) -> Self {
        Self { has_one_reading: true, ..self }
    }

    pub(super) fn has_one_reading(&self) -> bool {
        self.has_one_reading
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.leading_operands.is_some()
    }

    /// Whether the flag is listed, under this spelling or one that it is short for.
    pub fn lists(&self, flag: &str) -> bool {
        self.find(flag).or_else(|| self.complete(flag)).is_some()
    }

    /// Parses the words after the program or subcommand.
    pub fn parse<'a, W: Arg>(&self, words: impl IntoIterator<Item = &'a W>) -> Args<'a, W> {
        let mut args = Args { syntax: *self, flags: Vec::new(), operands: Vec::new(), dashes: None };
        let mut words = words.into_iter().enumerate();
        while let Some((at, word)) = words.next() {
            let text = word.text();
            if text == "--" {
                args.dashes = Some(args.operands.len());
                break;
            } else if !is_flag(text) {
                args.operands.push(word);
                if self.leading_operands.is_some_and(|count| args.operands.len() > count.into()) {
                    break;
                }
            } else if text.starts_with("--") || self.style == Style::Go {
                args.flags.push(self.long(at, word, &mut words));
            } else {
                self.bundle(at, word, &mut words, &mut args.flags);
            }
        }
        args.operands.extend(words.map(|(_, word)| word));
        args
    }

    fn long<'a, W: Arg + 'a>(&self, at: usize, word: &W, rest: &mut impl Iterator<Item = (usize, &'a W)>) -> Flag<W> {
        let name = word.text().split('=').next().unwrap_or_default();
        let declared = self.find(name).or_else(|| self.complete(name));
        let attached = (name.len() < word.text().len()).then(|| word.tail(name.len() + 1));
        Flag::new(name, declared, at, attached, rest)
    }

    fn bundle<'a, W: Arg + 'a>(
        &self,
        at: usize,
        word: &W,
        rest: &mut impl Iterator<Item = (usize, &'a W)>,
        flags: &mut Vec<Flag<W>>,
    ) {
        let text = word.text();
        for (offset, letter) in text.char_indices().skip(1).take(MAX_BUNDLE) {
            let spelling = format!("-{letter}");
            let declared = self.find(&spelling);
            let end = offset + letter.len_utf8();
            let has_equals = self.style == Style::Exact && text[end..].starts_with('=');
            if has_equals || declared.is_some_and(Declared::accepts_value) && end < text.len() {
                let attached = word.tail(end + usize::from(has_equals));
                return flags.push(Flag::new(&spelling, declared, at, Some(attached), rest));
            }
            flags.push(Flag::new(&spelling, declared, at, None, rest));
        }
        if text.len() > 1 + MAX_BUNDLE {
            // The unread letters count as one unlisted flag, so that they cannot pass a list of allowed ones.
            flags.push(Flag::new("-", None, at, None, rest));
        }
    }

    fn all(&self) -> impl Iterator<Item = Declared> {
        self.flags.split_ascii_whitespace().map(Declared)
    }

    fn holding(&self, text: &str) -> impl Iterator<Item = Declared> {
        super::list::entries_holding(self.flags, text).map(Declared)
    }

    fn same(&self, a: &str, b: &str) -> bool {
        a == b || self.style == Style::Go && a.trim_start_matches('-') == b.trim_start_matches('-')
    }

    fn find(&self, spelling: &str) -> Option<Declared> {
        let text = if self.style == Style::Go { spelling.trim_start_matches('-') } else { spelling };
        self.holding(text).find(|flag| flag.spellings().any(|known| self.same(known, spelling)))
    }

    /// The only flag that starts with `start`, where the program allows that.
    fn complete(&self, start: &str) -> Option<Declared> {
        let mut fitting = self.all().filter(|flag| flag.spellings().any(|known| known.starts_with(start)));
        (self.style == Style::Gnu).then(|| fitting.next())?.filter(|_| fitting.next().is_none())
    }

    /// The name under which a flag is kept, whichever way it is spelled.
    fn name_of<'s>(&self, spelling: &'s str) -> &'s str {
        self.find(spelling).map_or(spelling, |flag| flag.name())
    }
}

/// Whether a word has the shape of a flag. A lone `-` is an operand, which usually means standard input.
pub fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// One use of a flag.
#[derive(Debug, Clone)]
pub struct Flag<W> {
    /// Its first spelling in the syntax or, if it is not listed, the one that was typed.
    pub name: String,
    pub value: Option<W>,
    /// Which of the parsed words hold it and its value. The flags of a bundle share a word.
    pub words: Range<usize>,
    pub is_listed: bool,
}

impl<W: Arg> Flag<W> {
    /// Takes the next word as the value, if the flag needs one and has none attached.
    fn new<'a>(
        spelling: &str,
        declared: Option<Declared>,
        at: usize,
        attached: Option<W>,
        rest: &mut impl Iterator<Item = (usize, &'a W)>,
    ) -> Self
    where
        W: 'a,
    {
        let next = (attached.is_none() && declared.is_some_and(Declared::needs_value)).then(|| rest.next()).flatten();
        Self {
            name: declared.map_or(spelling, |flag| flag.name()).to_owned(),
            words: at..next.map_or(at, |(last, _)| last) + 1,
            value: attached.or_else(|| next.map(|(_, word)| word.clone())),
            is_listed: declared.is_some(),
        }
    }

    /// Whether the word after it could be its value, although the syntax does not say so.
    pub(super) fn may_take_next(&self, words: &[W]) -> bool {
        let is_switch = || self.name.starts_with("--no-") || super::is_in(&self.name, USUAL_SWITCHES);
        let next = words.get(self.words.end).map(Arg::text);
        // The name is the whole word unless the flag is in a bundle or has its value attached.
        !self.is_listed
            && words[self.words.start].text() == self.name
            && next.is_some_and(|next| !is_flag(next))
            && !is_switch()
    }
}

/// Parsed words. A flag can be asked about by any of its spellings.
#[derive(Debug, Clone)]
pub struct Args<'a, W = Word> {
    syntax: Syntax,
    /// In the order they were given.
    pub flags: Vec<Flag<W>>,
    /// The words that are neither flags nor their values.
    pub operands: Vec<&'a W>,
    /// How many operands stand before `--`, if it is there.
    pub dashes: Option<usize>,
}

impl<'a, W: Arg> Args<'a, W> {
    /// Every use of the flag.
    pub fn uses<'s>(&'s self, flag: &'s str) -> impl DoubleEndedIterator<Item = &'s Flag<W>> {
        let name = if self.flags.is_empty() { flag } else { self.syntax.name_of(flag) };
        self.flags.iter().filter(move |given| self.syntax.same(&given.name, name))
    }

    /// Whether the flag is on: given, and not undone by `=false` or a later `--no-flag`.
    pub fn has(&self, flag: &str) -> bool {
        let Some(last) = self.uses(flag).next_back() else { return false };
        let declared = self.syntax.find(flag);
        let undoes_it = |given: &Flag<W>| {
            let Some(name) = given.name.strip_prefix("--no-") else { return false };
            let is_it = |spelling: &str| spelling.strip_prefix("--") == Some(name);
            given.words.start > last.words.start
                && (is_it(flag) || declared.is_some_and(|flag| flag.spellings().any(is_it)))
        };
        let is_false = !declared.is_some_and(Declared::needs_value)
            && last.value.as_ref().is_some_and(|value| value.text() == "false");
        !is_false && !self.flags.iter().any(undoes_it)
    }

    /// Whether any of the flags is on.
    pub fn has_any(&self, flags: &[&str]) -> bool {
        flags.iter().any(|flag| self.has(flag))
    }

    /// Whether no flag is given but these.
    pub fn has_only(&self, flags: &[&str]) -> bool {
        self.flags.iter().all(|given| flags.iter().any(|flag| self.syntax.same(&given.name, self.syntax.name_of(flag))))
    }

    /// How often the flag is given, as in `-ff`.
    pub fn count(&self, flag: &str) -> usize {
        self.uses(flag).count()
    }

    /// The flag's last value.
    pub fn value<'s>(&'s self, flag: &'s str) -> Option<&'s W> {
        self.values(flag).last()
    }

    /// Every value of a flag that may be repeated.
    pub fn values<'s>(&'s self, flag: &'s str) -> impl Iterator<Item = &'s W> {
        self.uses(flag).filter_map(|given| given.value.as_ref())
    }

    /// The text of an operand; empty if there is none.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).map_or("", |word| word.text())
    }

    /// The operands from `index` on, as words of their own.
    pub fn operands_from(&self, index: usize) -> Vec<W> {
        self.operands.iter().skip(index).map(|word| (*word).clone()).collect()
    }

    /// Where an operand stands among `words`, which must be the ones that were parsed.
    pub fn position(&self, index: usize, words: &[W]) -> Option<usize> {
        words.element_offset(self.operands.get(index)?)
    }

    /// The words from an operand on, such as the command after a wrapper's own flags. Empty if there is no such operand.
    pub fn words_from<'w>(&self, index: usize, words: &'w [W]) -> &'w [W] {
        &words[self.position(index, words).unwrap_or(words.len())..]
    }

    /// Whether the program would only print its help. `-h` counts unless the syntax gives it a meaning.
    pub fn wants_help(&self) -> bool {
        self.has("--help") || self.has("-h") && self.syntax.find("-h").is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLAGS: &str = "-r|-R|--recursive -f|--force --force-with-lease=? -t|--target= -i=? -n|--dry-run";

    fn words(line: &str) -> Vec<Word> {
        line.split(' ').map(Word::from).collect()
    }

    #[test]
    fn flags_may_be_bundled_cut_short_and_late() {
        let words = words("a -vRtdir b --rec --force -- -n");
        let args = Syntax::gnu(FLAGS).parse(&words);
        assert!(args.has("--recursive") && args.has("-f") && args.has("-v"));
        assert!(!args.has("--force-with-lease") && !args.has("-n"));
        assert_eq!(args.count("-r"), 2);
        assert_eq!(args.value("--target").unwrap(), "dir");
        assert_eq!((args.operands_from(0), args.dashes), (self::words("a b -n"), Some(2)));
    }

    #[test]
    fn a_value_is_never_a_flag_and_an_optional_one_must_be_attached() {
        let words = words("-t --dry-run -i x -i.bak");
        let args = Syntax::gnu(FLAGS).parse(&words);
        assert!(!args.has("--dry-run"));
        assert_eq!((args.operand(0), args.value("-i").unwrap().as_str()), ("x", ".bak"));
    }

    #[test]
    fn a_flag_can_be_undone() {
        for line in ["-n --no-dry-run", "--dry-run=false"] {
            assert!(!Syntax::gnu(FLAGS).parse(&words(line)).has("-n"), "{line}");
        }
        assert!(Syntax::gnu(FLAGS).parse(&words("--no-dry-run -n")).has("-n"));
    }

    #[test]
    fn other_conventions() {
        assert!(!Syntax::exact(FLAGS).parse(&words("--rec")).has("-r"));
        assert!(!Syntax::gnu(FLAGS).in_order().parse(&words("run -f")).has("-f"));
        let words = words("-force -target x -help");
        let args = Syntax::go(FLAGS).parse(&words);
        assert!(args.has("--force") && !args.has("-r") && args.wants_help() && args.operands.is_empty());
    }
}
