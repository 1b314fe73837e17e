//! Error messages that say why a command failed, and the word they blame.
//!
//! The shapes are plain text, found with `memmem`: compiling even one regex would cost more than
//! the rest of a capture.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::text;

/// Why a command failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// No such program.
    Program,
    /// No such module or package.
    Module,
    /// No such flag, subcommand, script or field.
    Usage,
    /// No such file or folder.
    Path,
    /// The shell, or a pattern language, read the text differently than was meant.
    Quoting,
    /// The wrong runner, or settings that are missing.
    Setup,
    /// Permissions, credentials or the network.
    Access,
    /// A red test, a compile error, a lint finding or an exception.
    Code,
    /// Nothing recognisable.
    Unknown,
}

impl Cause {
    /// Whether the command or its environment is at fault, so that editing code will not help.
    pub fn is_mistake(self) -> bool {
        !matches!(self, Self::Code | Self::Unknown)
    }

    /// A few words for listings.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Program => "no such program",
            Self::Module => "no such module",
            Self::Usage => "no such flag, subcommand or script",
            Self::Path => "no such path",
            Self::Quoting => "quoting or pattern syntax",
            Self::Setup => "wrong runner or settings",
            Self::Access => "permission or network",
            Self::Code => "failure of the code",
            Self::Unknown => "unrecognised failure",
        }
    }
}

/// One recognised line of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sign<'a> {
    pub cause: Cause,
    /// The whole line, trimmed.
    pub line: &'a str,
    /// The word that the message blames, without its quotes.
    pub subject: Option<&'a str>,
}

impl Sign<'_> {
    /// What stays the same when the error recurs: the missing name, or the line without its numbers.
    pub fn signature(&self) -> String {
        match (self.cause, self.subject) {
            (Cause::Program | Cause::Module, Some(name)) => format!("{}: {name}", self.cause.describe()),
            _ => text::head(self.line, LONGEST_LINE).chars().filter(|c| !c.is_ascii_digit()).collect(),
        }
    }
}

/// Lower-case message shapes, the more telling first. `{}` is the subject, `#` a count above zero,
/// a leading `^` the start of a line, and a leading `$` a shell's name somewhere before.
#[rustfmt::skip]
const SHAPES: &[(Cause, &[&str])] = &[
    (Cause::Program, &[
        "command not found: {}", "{}: command not found", "${}: not found\n", "fish: unknown command: {}",
        "{} is not recognized as an internal", "{}: executable file not found", "command not found",
    ]),
    (Cause::Module, &[
        "no module named {}", "cannot find module {}", "cannot find package {}",
        "no required module provides package {}", "cannot load such file -- {}", "can't locate {} in @inc",
        "there is no package called {}",
    ]),
    (Cause::Usage, &[
        "unrecognized option {}", "unrecognized flag {}", "unrecognized argument: {}", "unrecognized arguments: {}",
        "unrecognized subcommand {}", "unrecognized command {}", "unknown shorthand flag: {}", "unknown flag: {}",
        "unknown option {}", "unknown option: {}", "unknown switch {}", "unknown argument {}", "unknown argument: {}",
        "unknown command {}", "unknown command: {}", "unknown subcommand {}", "unknown subcommand: {}", "unknown json field: {}",
        "unknown predicate {}", "unexpected argument {}", "found argument {}", "invalid option {}",
        "invalid option: {}", "illegal option {}", "bad option: {}", "no such option: {}", "no such command: {}",
        "no such command {}", "no such subcommand: {}", "invalid choice: {}", "invalid argument {} for",
        "invalid value {} for", "flag provided but not defined: {}", "{} is not a git command",
        "{} is not a docker command", "missing script: {}", "script not found {}", "command {} not found",
        "no task {} found", "task {} does not exist", "task {} not found", "no rule to make target {}",
        "does not contain recipe {}", "don't know how to build task {}", "{}: unknown primary",
        "accepts at most ", "too many arguments\n",
    ]),
    (Cause::Quoting, &[
        "no matches found: {}", "read-only variable: {}", "{}: readonly variable", "the literal {} is not allowed",
        "syntax error near unexpected token", "unexpected eof while looking", ": parse error near ",
        ": unmatched '\n", ": unmatched \"\n", ": bad substitution", ": event not found", "regex parse error",
        "^sed: -e expression", "^sed: 1: ", "^grep: unmatched", "^grep: invalid", "^grep: trailing",
        "^jq: error: syntax error", "^awk: syntax error",
    ]),
    (Cause::Setup, &[
        "improperlyconfigured", "attempted relative import", "externally-managed-environment",
        "no library targets found", "no bin target named {}", "no test target named {}", "could not find `cargo.toml`",
        "did not match any packages", "go.mod file not found", "cannot find main module", "no go files in",
        "no test files found", "no tests found", "did not match any test files", "no configuration file provided",
        "no makefile found", "no justfile found", "could not locate gemfile", "not a git repository",
        "cannot use import statement outside a module", "err_unknown_file_extension",
    ]),
    (Cause::Path, &[
        "no such file or directory", "did not match any file", "file or directory not found", ": can't cd to ",
    ]),
    (Cause::Access, &[
        "permission denied", "operation not permitted", "read-only file system", "address already in use",
        "connection refused", "econnrefused", "could not resolve host", "authentication failed", "http 401",
        "http 403", "cannot connect to the docker daemon",
    ]),
    (Cause::Code, &[
        "^--- fail", "^failed ", "^fail ", "^fail\t", "^fail: ", "^(fail) ", "^not ok ", "test result: failed",
        "# failed", "# failing", "# fail\n", "^error[e", "^error: could not compile", "^error: test failed",
        ": error ts", "- error ts", "[build failed]", "^found # error", "^# issues:", "^✖ # problem", "^diff in ",
        "^build failed", "build failure", "^panic: ", " panicked at ", "^traceback (most recent call last)",
        "^assertionerror", "^[warn] code style issues", "^would reformat", "^conflict (",
    ]),
    (Cause::Unknown, &[
        "^error: ", "^fatal: ", "^npm error ", "^npm err! ", "elifecycle", "^make: *** ", "error task failed",
        "^usage: ",
    ]),
];

/// How much of each end of the output is read. A command's own error comes first or last.
const WINDOW: usize = 6 * 1024;

/// Longer lines are minified code or data, not messages.
const LONGEST_LINE: usize = 600;

/// How many lines one shape may claim.
const MATCHES_PER_SHAPE: usize = 4;

/// The recognised lines of `output`, the more telling first. Each line is claimed once.
pub fn find(output: &str) -> Vec<Sign<'_>> {
    let parts = ends(output).map(|text| (text, text.to_ascii_lowercase() + "\n"));
    let mut signs: Vec<Sign> = Vec::new();
    for &(cause, shapes) in SHAPES {
        for shape in shapes.iter().map(|text| Shape::parse(text)) {
            for (text, lower) in parts.iter().filter(|(text, _)| !text.is_empty()) {
                let found = memmem::find_iter(lower.as_bytes(), shape.needle())
                    .filter_map(|at| shape.read(cause, text, lower, at));
                for sign in found.take(MATCHES_PER_SHAPE) {
                    if !signs.iter().any(|known| known.line == sign.line) {
                        signs.push(sign);
                    }
                }
            }
        }
    }
    signs
}

fn ends(output: &str) -> [&str; 2] {
    if output.len() <= 2 * WINDOW {
        return [output, ""];
    }
    [text::head(output, WINDOW), text::tail(output, WINDOW)]
}

/// A shape, split at its placeholder.
struct Shape {
    /// `^`, `$` or nothing.
    anchor: &'static str,
    before: &'static str,
    hole: Hole,
    after: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Hole {
    None,
    Subject,
    Count,
}

impl Shape {
    fn parse(text: &'static str) -> Self {
        let (anchor, text) = text.split_at(usize::from(text.starts_with(['^', '$'])));
        let (before, hole, after) = match text.bytes().position(|byte| matches!(byte, b'{' | b'#')) {
            Some(at) if text.as_bytes()[at] == b'#' => (&text[..at], Hole::Count, &text[at + 1..]),
            Some(at) => (&text[..at], Hole::Subject, &text[at + 2..]),
            None => (text, Hole::None, ""),
        };
        Self { anchor, before, hole, after }
    }

    fn needle(&self) -> &'static str {
        if self.before.is_empty() { self.after } else { self.before }
    }

    /// Checks the rest of the shape around the needle at `at`. `lower` has the offsets of `text`.
    fn read<'a>(&self, cause: Cause, text: &'a str, lower: &str, at: usize) -> Option<Sign<'a>> {
        let start = lower[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let end = at + lower[at..].find('\n')?;
        if end - start > LONGEST_LINE {
            return None;
        }
        let (lead, word) = if self.before.is_empty() {
            last_word(&text[start..at])
        } else if self.hole == Hole::None {
            (&text[start..at], "")
        } else {
            let (word, rest) = first_word(&text[at + self.before.len()..end]);
            let rest = &lower[end - rest.len()..];
            rest.starts_with(self.after).then_some((&text[start..at], word))?
        };
        let fits = match self.hole {
            Hole::None => true,
            Hole::Subject => !word.is_empty(),
            Hole::Count => word.parse::<u32>().is_ok_and(|count| count > 0),
        };
        let is_placed = match self.anchor {
            "^" => lead.trim().is_empty(),
            "$" => lead.contains("sh:"),
            _ => true,
        };
        (fits && is_placed).then(|| Sign {
            cause,
            line: text[start..end].trim(),
            subject: (self.hole == Hole::Subject).then_some(word),
        })
    }
}

const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];

/// The word or quotation that `text` starts with, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    // getopt says `invalid option -- 'A'`.
    let text = text.strip_prefix("-- ").unwrap_or(text);
    if let Some(inside) = text.strip_prefix(QUOTES) {
        return inside.split_once(QUOTES).unwrap_or((inside, ""));
    }
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word.trim_end_matches(['.', ',', ';']), rest)
}

/// What comes before the word that `text` ends with, and that word.
fn last_word(text: &str) -> (&str, &str) {
    let (lead, word) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
    (lead, word.trim_matches(QUOTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_cause_and_subject() {
        let cases = [
            ("bash: line 1: pytest: command not found", Cause::Program, Some("pytest")),
            ("zsh:1: command not found: hk", Cause::Program, Some("hk")),
            ("sh: 1: tsc: not found", Cause::Program, Some("tsc")),
            ("ModuleNotFoundError: No module named 'yaml'", Cause::Module, Some("yaml")),
            ("/usr/bin/python3: No module named pytest", Cause::Module, Some("pytest")),
            ("error: unknown option `dry-run'", Cause::Usage, Some("dry-run")),
            ("cat: illegal option -- A", Cause::Usage, Some("A")),
            ("git: 'stats' is not a git command. See 'git --help'.", Cause::Usage, Some("stats")),
            ("make: *** No rule to make target 'lint'.  Stop.", Cause::Usage, Some("lint")),
            ("zsh:1: no matches found: a?b=1", Cause::Quoting, Some("a?b=1")),
            ("ls: cannot access 'é': No such file or directory", Cause::Path, None),
            ("=== 2 failed, 3 passed in 0.1s ===", Cause::Code, None),
            ("    --- FAIL: TestLogin (0.00s)", Cause::Code, None),
            ("fatal: bad object HEAD", Cause::Unknown, None),
        ];
        for (line, cause, subject) in cases {
            assert_eq!(find(line), [Sign { cause, line: line.trim(), subject }]);
        }
    }

    #[test]
    fn good_news_is_no_sign() {
        for output in [
            "test result: ok. 4 passed; 0 failed",
            "Found 0 errors.",
            "cache: not found",
            "handles error: gracefully",
            "",
        ] {
            assert_eq!(find(output), []);
        }
    }

    #[test]
    fn reads_both_ends_of_long_output() {
        let output = format!("error: first\n{}fatal: last", "déjà vu\n".repeat(100_000));
        let lines: Vec<_> = find(&output).iter().map(|sign| sign.line).collect();
        assert_eq!(lines, ["error: first", "fatal: last"]);
    }
}
