//! The one table of error messages: what each says about the cause of a failure, and which word it blames.
//!
//! The patterns are plain text, found with `memmem`, because compiling even one regex would cost more than the rest
//! of a hook call.

use memchr::{memchr, memmem, memrchr};
use serde::{Deserialize, Serialize};

use super::pairs::Pairs;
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
pub struct ErrorMatch<'a> {
    pub cause: Cause,
    /// The whole line, trimmed.
    pub line: &'a str,
    /// The word that the message blames, without its quotes.
    pub subject: Option<&'a str>,
}

impl<'a> ErrorMatch<'a> {
    /// The last line of `output` that has words in it, for a failure that no pattern explains.
    pub fn last_line_of(output: &'a str) -> Self {
        let line = output.lines().map(str::trim).rfind(|line| line.contains(char::is_alphabetic));
        Self { cause: Cause::Unknown, line: line.unwrap_or_default(), subject: None }
    }

    /// The program that the line starts with, as in `cat: a.txt: No such file`.
    pub fn reporter(&self) -> Option<&'a str> {
        self.line.split_once(": ").map(|(program, _)| program).filter(|program| !program.contains(' '))
    }

    /// Whether it opens a Python traceback, which may end in an error of any cause.
    pub fn is_traceback(&self) -> bool {
        self.line.starts_with("Traceback")
    }

    /// Whether it opens a usage text, which `--help` prints too.
    pub fn is_usage_text(&self) -> bool {
        super::meaning::opens_usage(self.line)
    }

    /// Whether it may reject its subject for being one argument too many, rather than for what it is.
    pub fn may_be_surplus(&self) -> bool {
        self.line.contains("unexpected")
    }

    /// The same match with the line of `output` that explains it. For a traceback that is the exception, which is the
    /// first line after it that is not indented.
    pub fn explained(self, output: &'a str) -> Self {
        let after = output.rsplit_once(self.line).filter(|_| self.is_traceback());
        let mut lines = after.into_iter().flat_map(|(_, rest)| rest.lines());
        Self { line: lines.find(|line| line.starts_with(char::is_alphabetic)).unwrap_or(self.line), ..self }
    }

    /// What stays the same when the error recurs: the missing name, or the line without its numbers and hashes.
    pub fn signature(&self) -> String {
        match (self.cause, self.subject) {
            (Cause::Program | Cause::Module, Some(name)) => format!("{}: {name}", self.cause.describe()),
            _ => {
                let words = text::head(self.line, LONGEST_LINE).split_inclusive(|c: char| !c.is_ascii_alphanumeric());
                let plain = words.filter(|word| !text::is_hash(word.trim_end_matches(|c: char| !c.is_alphanumeric())));
                plain.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
            }
        }
    }
}

/// The messages, the more informative first. Case is ignored, except when a closing line is the only evidence.
///
/// | Mark | Meaning |
/// |---|---|
/// | `{}` | The word that the message blames |
/// | `#` | A count above zero |
/// | A leading `^` | The start of a line |
/// | A leading `!` | The start of a tool's *closing line*, which proves on its own that the tool failed |
/// | A leading `$` | A shell's name comes earlier in the line |
#[rustfmt::skip]
const PATTERNS: &[(Cause, &[&str])] = &[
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
        "couldn't find a script named {}", "accepts at most ", "too many arguments\n",
    ]),
    (Cause::Quoting, &[
        "no matches found: {}", "read-only variable: {}", "{}: readonly variable", "the literal {} is not allowed",
        "syntax error near unexpected token", "unexpected eof while looking", ": parse error near ",
        ": unmatched '\n", ": unmatched \"\n", ": bad substitution", ": event not found", "regex parse error",
        "^sed: -e expression", "^sed: 1: ", "^grep: unmatched", "^grep: invalid", "^grep: trailing",
        "^jq: error: syntax error", "^awk: syntax error",
    ]),
    (Cause::Setup, &[
        "define the environment variable", "attempted relative import", "externally-managed-environment",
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
        "^--- fail", "^failed ", "^fail ", "!FAIL\t", "^fail: ", "^(fail) ", "^not ok ", "test result: failed",
        "# failed", "# failing", "# fail\n", "^error[e", "!error: could not compile", "!error: test failed",
        ": error ts", "- error ts", "[build failed]", "!Found # error", "^# issues:", "!✖ # problem", "^diff in ",
        "^build failed", "build failure", "^panic: ", " panicked at ", "^traceback (most recent call last)",
        "^assertionerror", "^[warn] code style issues", "^would reformat", "^conflict (", "!Test Files  # failed",
    ]),
    (Cause::Unknown, &[
        "^error: ", "^fatal: ", "^npm error ", "^npm err! ", "elifecycle", "!make: *** ", "error task failed",
        "^usage: ", "!error: test run failed", "!error: script \"", "!error: Recipe `", "!npm error Lifecycle script",
        "!npm ERR! Test failed", "!ELIFECYCLE", "!make[{} *** ", "!error Command failed with exit code",
        "!collect2: error:", "!FAIL\n", "!BUILD FAILED in ", "![INFO] BUILD FAILURE", "![ERROR] [Help 1] ",
    ]),
];

/// The lines, in lower case, with which a runner passes on that what it ran has failed.
#[rustfmt::skip]
const RELAYS: &[&str] = &[
    "elifecycle", "command failed", "exited with code", "exited with status", "exit status ", "failed with exit code",
    "lifecycle script", "task failed", "script failed", "a complete log of this run", "for more information",
    "error: recipe `", ": *** [", "run failed",
];

/// Whether `line` says no more than that something failed, as the last line of `npm run` or `make` does. It is the same
/// whatever went wrong, so it identifies no error.
pub fn only_reports_failure(line: &str) -> bool {
    let line = line.to_lowercase();
    line.trim().is_empty() || RELAYS.iter().any(|relay| line.contains(relay))
}

/// A linter's total that has one of these reports no failure: it fixed all that it found, or found only warnings.
const HARMLESS_TOTALS: &[&str] = &[" 0 remaining", "(0 errors"];

/// How much of each end of the output is read. A command's own error comes first or last.
const WINDOW: usize = 6 * 1024;

/// Longer lines are minified code or data, not messages.
const LONGEST_LINE: usize = 600;

/// How many lines one pattern may claim.
const MATCHES_PER_PATTERN: usize = 4;

/// The recognised lines of `output`, the more informative first. Each line is claimed once.
pub fn find_errors(output: &str) -> Vec<ErrorMatch<'_>> {
    let parts = ends(output).map(|text| (text, text.to_ascii_lowercase() + "\n"));
    let mut errors: Vec<ErrorMatch> = Vec::new();
    let pairs = Pairs::of(parts.iter().map(|(_, lower)| lower.as_str()));
    for &(cause, patterns) in PATTERNS {
        let likely = patterns.iter().filter(|text| pairs.may_hold(Pattern::parse(text).fixed_text()));
        for pattern in likely.map(|text| text.to_ascii_lowercase()) {
            let pattern = Pattern::parse(&pattern);
            for (text, lower) in parts.iter().filter(|(text, _)| !text.is_empty()) {
                for error in pattern.find(cause, text, lower).take(MATCHES_PER_PATTERN) {
                    if !errors.iter().any(|known| known.line == error.line) {
                        errors.push(error);
                    }
                }
            }
        }
    }
    errors
}

/// Whether a tool's closing line is among `lines`.
pub(super) fn has_closing_line(lines: &[&str]) -> bool {
    let output = lines.join("\n") + "\n";
    PATTERNS.iter().any(|&(cause, patterns)| {
        let mut closing = patterns.iter().filter(|text| text.starts_with('!')).map(|text| Pattern::parse(text));
        closing.any(|pattern| pattern.find(cause, &output, &output).next().is_some())
    })
}

fn ends(output: &str) -> [&str; 2] {
    if output.len() <= 2 * WINDOW {
        return [output, ""];
    }
    [text::head(output, WINDOW), text::tail(output, WINDOW)]
}

/// A pattern, split at its placeholder.
struct Pattern<'p> {
    /// `^`, `!`, `$` or nothing.
    anchor: &'p str,
    before: &'p str,
    placeholder: Placeholder,
    after: &'p str,
}

#[derive(Clone, Copy, PartialEq)]
enum Placeholder {
    None,
    Subject,
    Count,
}

impl<'p> Pattern<'p> {
    fn parse(text: &'p str) -> Self {
        let (anchor, text) = text.split_at(usize::from(text.starts_with(['^', '!', '$'])));
        let (before, placeholder, after) = match text.bytes().position(|byte| matches!(byte, b'{' | b'#')) {
            Some(at) if text.as_bytes()[at] == b'#' => (&text[..at], Placeholder::Count, &text[at + 1..]),
            Some(at) => (&text[..at], Placeholder::Subject, &text[at + 2..]),
            None => (text, Placeholder::None, ""),
        };
        Self { anchor, before, placeholder, after }
    }

    /// The lines of `text` that match. The search runs over `haystack`, which has the offsets of `text` and ends in a newline.
    fn find<'a>(&self, cause: Cause, text: &'a str, haystack: &str) -> impl Iterator<Item = ErrorMatch<'a>> {
        let places = memmem::find_iter(haystack.as_bytes(), self.fixed_text());
        places.filter_map(move |at| self.read(cause, text, haystack, at))
    }

    /// What is searched for.
    fn fixed_text(&self) -> &'p str {
        if self.before.is_empty() { self.after } else { self.before }
    }

    /// Checks the rest of the pattern around the fixed text that was found at `at`.
    fn read<'a>(&self, cause: Cause, text: &'a str, haystack: &str, at: usize) -> Option<ErrorMatch<'a>> {
        // The searches are bounded, so that one huge line with many matches is still read in linear time.
        let (bytes, earliest) = (haystack.as_bytes(), at.saturating_sub(LONGEST_LINE + 1));
        let start = memrchr(b'\n', &bytes[earliest..at]).map_or(earliest, |newline| earliest + newline + 1);
        let end = at + memchr(b'\n', &bytes[at..bytes.len().min(at + LONGEST_LINE + 1)])?;
        if end - start > LONGEST_LINE || HARMLESS_TOTALS.iter().any(|total| haystack[start..end].contains(total)) {
            return None;
        }
        let (lead, word) = if self.before.is_empty() {
            last_word(&text[start..at])
        } else if self.placeholder == Placeholder::None {
            (&text[start..at], "")
        } else {
            let (word, rest) = first_word(&text[at + self.before.len()..end]);
            let rest = &haystack[end - rest.len()..];
            rest.starts_with(self.after).then_some((&text[start..at], word))?
        };
        let fits = match self.placeholder {
            Placeholder::None => true,
            Placeholder::Subject => !word.is_empty(),
            Placeholder::Count => word.parse::<u32>().is_ok_and(|count| count > 0),
        };
        let is_placed = match self.anchor {
            "^" | "!" => lead.trim().is_empty(),
            "$" => lead.contains("sh:"),
            _ => true,
        };
        (fits && is_placed).then(|| ErrorMatch {
            cause,
            line: text[start..end].trim(),
            subject: (self.placeholder == Placeholder::Subject).then_some(word),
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
            assert_eq!(find_errors(line), [ErrorMatch { cause, line: line.trim(), subject }]);
        }
    }

    #[test]
    fn good_news_is_no_error() {
        for output in [
            "test result: ok. 4 passed; 0 failed",
            "Found 0 errors.",
            "Found 2 errors (2 fixed, 0 remaining).",
            "✖ 3 problems (0 errors, 3 warnings)",
            "cache: not found",
            "handles error: gracefully",
            "",
        ] {
            assert_eq!(find_errors(output), []);
        }
    }

    #[test]
    fn a_closing_line_is_an_error_to_every_reader() {
        for line in [
            "FAIL",
            "make[1]: *** [Makefile:4: test] Error 1",
            "error Command failed with exit code 1.",
            " Test Files  1 failed (1)",
            "✖ 3 problems (1 error, 2 warnings)",
        ] {
            assert!(has_closing_line(&[line]) && find_errors(line).len() == 1, "{line}");
        }
        assert!(!has_closing_line(&["error: retrying", "will FAIL", "  fail"]));
    }

    #[test]
    fn reads_both_ends_of_long_output() {
        let output = format!("error: first\n{}fatal: last", "déjà vu\n".repeat(100_000));
        let lines: Vec<_> = find_errors(&output).iter().map(|error| error.line).collect();
        assert_eq!(lines, ["error: first", "fatal: last"]);
    }
}
