//! A recursive-descent parser for bash, with `extglob` on, and for zsh.
//!
//! It never backtracks over a nested construct and counts both depth and words, so any input
//! costs linear time and a bounded stack. The tests hold it against `bash -n`, `zsh -n` and `rable`.
//!
//! It is our own because of the worst cases on the hook path. On a typical command `rable` 0.2.2
//! is as fast (4 µs), but it takes 11 ms for a 1 MB heredoc where this takes 0.6, 23 ms against
//! 0.8 inside `$( )`, and 2.7 ms against 0.05 at a depth of 24. Its time is cubic in the depth, and
//! it does not look inside unquoted heredocs, `${a:-$(b)}` or arithmetic. Bounding it and reading
//! those would take a second lexer in front of it. `docs/shell.md` has the method.

mod commands;
mod compound;
mod expansions;
mod redirects;
mod salvage;
pub(super) mod tree;
mod words;
pub(super) mod zsh;

use std::ops::Range;

use super::{Dialect, Limit, MAX_BYTES, MAX_NESTING, Problem};
use redirects::PendingHeredoc;
use tree::Script;

/// The most words and expansions that one text may hold.
const MAX_NODES: usize = 250_000;

/// Parses `text`, which stands `depth` levels deep in other code.
pub(super) fn parse(text: &str, dialect: Dialect, depth: usize) -> Script {
    if text.len() > MAX_BYTES {
        return Script { list: Vec::new(), problem: Some(Problem::Limit(Limit::Size)) };
    }
    let mut parser = Parser {
        text,
        at: 0,
        depth,
        zsh: dialect.is_zsh(),
        open_braces: 0,
        pinned: None,
        in_substitution: false,
        heredocs: Vec::new(),
        nodes_left: MAX_NODES,
        lookahead_left: text.len() * MAX_NESTING,
    };
    parser.script()
}

/// Whether `text` can name a variable.
pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The length of the variable name that `text` starts with.
pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

enum Error {
    Limit(Limit),
    Syntax(String),
}

impl Error {
    fn unclosed(what: &str) -> Self {
        Self::Syntax(format!("no closing `{what}`"))
    }

    fn into_problem(self, unread: &str) -> Problem {
        match self {
            Self::Limit(limit) => Problem::Limit(limit),
            Self::Syntax(message) => Problem::Syntax { message, programs: salvage::programs(unread) },
        }
    }
}

type Result<T> = std::result::Result<T, Error>;

struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    at: usize,
    depth: usize,
    zsh: bool,
    /// How many of zsh's `{` are open.
    open_braces: usize,
    /// Where every span points while `text` is a copy and not the original.
    pinned: Option<usize>,
    in_substitution: bool,
    /// Heredocs whose bodies start after the next newline.
    heredocs: Vec<PendingHeredoc>,
    nodes_left: usize,
    /// Bytes that may still be scanned ahead of `at`.
    lookahead_left: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn peek_at(&self, offset: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + offset).copied()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let next = self.peek();
        tokens.iter().copied().find(|token| token.bytes().next() == next && self.eat(token))
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    /// Whether the next word is exactly `keyword`, unquoted.
    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|after| {
            let ends_word = |byte| is_metacharacter(byte) || byte == b'}' && self.open_braces > 0;
            after.bytes().next().is_none_or(ends_word) || after.starts_with("\\\n")
        })
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.missing(keyword)) }
    }

    /// Skips spaces, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.peek_at(1) == Some(b'\n') => self.at += 2,
                Some(b'#') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    /// Skips blanks and newlines, reading the heredocs that are due.
    fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn span_from(&self, start: usize) -> Range<usize> {
        self.pinned.map_or(start..self.at, |at| at..at)
    }

    fn missing(&self, token: &str) -> Error {
        if self.peek().is_none() { Error::Syntax(format!("no `{token}` before the end")) } else { self.unexpected() }
    }

    fn unexpected(&self) -> Error {
        let token: String = self.rest().chars().take_while(|c| !c.is_whitespace()).take(12).collect();
        let shown = if token.is_empty() { "end of line".to_owned() } else { format!("`{token}`") };
        Error::Syntax(format!("unexpected {shown}"))
    }

    fn count_node(&mut self) -> Result<()> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or(Error::Limit(Limit::Work))?;
        Ok(())
    }

    /// Runs `parse` one level deeper. Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(Error::Limit(Limit::Nesting));
        }
        self.count_node()?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Runs `parse` on `text` from `at`, within what is left of this parser's limits.
    fn within<T>(&mut self, text: &str, at: usize, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        let mut inner = Parser { text, at, in_substitution: false, heredocs: Vec::new(), ..*self };
        let parsed = parse(&mut inner);
        (self.nodes_left, self.lookahead_left) = (inner.nodes_left, inner.lookahead_left);
        parsed
    }
}

/// Whether `byte` ends an unquoted word.
fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}
