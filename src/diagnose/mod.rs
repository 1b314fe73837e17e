//! All reading of the output of programs that failed.
//!
//! [`find_errors`] picks out single messages and says why a command failed. [`Diagnosis`] reads whole reports of test
//! runners, linters and compilers into failed tests and problems. Both go by the one table of messages in `errors`.
//!
//! Output is recognised by its format, never by the command that printed it: `make check` or `npm test` may run
//! anything. Every reader takes one pass over the lines, compiles no regex, and makes do with a fragment, because
//! agents pipe through `tail` and clients cut out the middle of long output.

mod compilers;
mod errors;
mod junit;
mod location;
mod meaning;
mod mentions;
mod pairs;
mod runners;
mod summary;
mod symptoms;
mod tally;
#[cfg(test)]
mod tests;

pub use errors::{Cause, ErrorMatch, find_errors, only_reports_failure};
pub use location::Location;
pub use meaning::{
    blames_environment, forbids, is_cured_by, is_sandbox_refusal, is_unserved, offers_override, recommends,
    reports_clash, shows_mendable, without_usage,
};
pub use summary::{error_lines, last_lines};
pub use symptoms::{is_auto_fixable, is_temporary, is_tool_missing};
pub use tally::{Tally, is_file, short_name};

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{secrets, text};
use tally::Names;

/// Of longer output, only the two ends are read.
pub const MAX_OUTPUT: usize = 4 << 20;

/// Everything that a piece of output says went wrong.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnosis {
    /// In the order printed. Tests of different suites may share a name.
    pub tests: Vec<FailedTest>,
    /// In the order printed, without repeats.
    pub problems: Vec<Problem>,
    /// The runner's own count of failed tests. It exceeds `tests.len()` when part of the output is missing.
    pub counted: usize,
    /// The runner stopped at a failure, so later tests may not have run.
    pub stopped_early: bool,
    /// A test program died without naming a test, so `tests` is not the whole failure.
    pub crashed: bool,
    /// The runner's totals, if it printed any.
    pub tally: Option<Tally>,
    /// The tests that are listed as passed.
    passes: Names,
    /// Other spellings of tests that passed, such as the bare titles in a JUnit report.
    pass_aliases: Names,
    /// The tests that are listed as skipped.
    skips: Names,
    /// A tool's closing line says that it failed, whether or not the details are there.
    has_closing_line: bool,
}

/// A test that failed, or a test file that could not be loaded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct FailedTest {
    /// As the runner spells it, less any time or line number, so that it is the same in the next run.
    pub name: String,
    /// Where it failed, outside dependencies.
    pub location: Option<Location>,
    /// The start of the assertion or exception, on one line. May be empty.
    pub message: String,
}

/// A finding of a compiler or linter.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    /// The rule or error code, such as `no-undef` or `E0308`.
    pub code: Option<String>,
}

/// Whether a [`Problem`] fails the tool that reported it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnosis {
    /// Reads merged stdout and stderr, with or without colours.
    pub fn of(output: &str) -> Self {
        let output = text::clip_middle(output, MAX_OUTPUT);
        let plain = text::strip_ansi(&output);
        let report = junit::printed(&plain).unwrap_or(0..0);
        let around = plain[..report.start].lines().chain(plain[report.end..].lines());
        let lines: Vec<&str> = around.map(str::trim_end).collect();
        let mut diagnosis = runners::read(&lines);
        diagnosis.problems = compilers::read(&lines);
        diagnosis.has_closing_line = errors::has_closing_line(&lines);
        if !diagnosis.has_closing_line {
            mentions::drop_from(&mut diagnosis, &lines);
        }
        diagnosis.add_reports([&plain[report]], false);
        diagnosis
    }

    /// Adds what the output of another program, run after this one, says.
    pub fn absorb(&mut self, other: Self) {
        self.counted = self.counted.max(self.tests.len()).saturating_add(other.counted.max(other.tests.len()));
        self.tests.extend(other.tests);
        let known: HashSet<&Problem> = self.problems.iter().collect();
        let problems: Vec<_> = other.problems.into_iter().filter(|problem| !known.contains(problem)).collect();
        self.problems.extend(problems);
        self.tally = self.tally.into_iter().chain(other.tally).reduce(Tally::and);
        self.passes.0.extend(other.passes.0);
        self.pass_aliases.0.extend(other.pass_aliases.0);
        self.skips.0.extend(other.skips.0);
        self.stopped_early |= other.stopped_early;
        self.crashed |= other.crashed;
        self.has_closing_line |= other.has_closing_line;
    }

    /// Whether the output alone shows a failure. This is what finds one behind a pipe.
    pub fn shows_failure(&self) -> bool {
        self.has_closing_line || self.counted > 0 || self.names_failure()
    }

    /// Whether tests ran and failed, named or not.
    pub fn has_red_tests(&self) -> bool {
        !self.tests.is_empty() || self.counted > 0
    }

    /// Whether the failures that it names are all that there were.
    pub fn is_whole(&self) -> bool {
        !self.crashed && !self.stopped_early && self.counted <= self.tests.len()
    }

    /// The same with no secret in it, and cut to a size that can be stored. What is cut still counts as failed.
    pub fn for_storing(mut self) -> Self {
        const MAX_FAILURES: usize = 2_000;
        const MAX_LISTED: usize = 5_000;
        self.counted = self.counted.max(self.tests.len());
        self.problems.sort_by_key(|problem| problem.severity);
        self.crashed |= self.errors().count() > MAX_FAILURES;
        self.tests.truncate(MAX_FAILURES);
        self.problems.truncate(MAX_FAILURES);
        self.passes.0.truncate(MAX_LISTED);
        self.pass_aliases.0.truncate(MAX_LISTED);
        self.skips.0.truncate(MAX_LISTED);
        let of_tests = self.tests.iter_mut().flat_map(|test| [&mut test.name, &mut test.message]);
        for text in of_tests.chain(self.problems.iter_mut().map(|problem| &mut problem.message)) {
            *text = secrets::redact(text).into_owned();
        }
        self
    }

    /// Whether the output says which test or which line is at fault.
    pub fn names_failure(&self) -> bool {
        !self.tests.is_empty() || self.errors().next().is_some()
    }

    /// The problems that are not mere warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    /// A name for each failure that stays the same when unrelated lines move.
    pub fn failures(&self) -> Vec<String> {
        let tests = self.tests.iter().map(|test| test.name.clone());
        tests.chain(self.errors().map(Problem::name)).collect()
    }
}

impl Problem {
    /// A name that stays the same when unrelated lines move.
    pub fn name(&self) -> String {
        format!("{}: {}", self.location.file, self.message)
    }
}

/// Adds up the numbers that stand before any of `nouns`, as in `2 failed, 1 passed, 1 error`.
fn count_of(line: &str, nouns: &[&str]) -> usize {
    let words = || line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let counts = words().zip(words().skip(1)).filter(|(_, noun)| nouns.contains(noun));
    counts.filter_map(|(number, _)| number.parse().ok()).fold(0, usize::saturating_add)
}

/// Adds up the numbers that follow any of `labels`, as in `Failures: 1, Errors: 2`.
fn count_after(line: &str, labels: &[&str]) -> usize {
    let pairs = line.split_whitespace().zip(line.split_whitespace().skip(1));
    let counts = pairs.filter(|(label, _)| label.strip_suffix(':').is_some_and(|label| labels.contains(&label)));
    counts.filter_map(|(_, count)| count.trim_end_matches([',', '.']).parse().ok()).fold(0, usize::saturating_add)
}
