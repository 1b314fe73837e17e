//! Reads the reports of test runners, a file per language.
//!
//! A runner usually mentions a failure several times: as it happens, in detail, and in a closing list. Readers
//! [`select`](Collector::select) a test at each mention and add what they find, so that any one mention is enough.
//! They also note the totals, and each test that is listed as passed or skipped, under the name that it would fail by.

mod dotnet;
mod go;
mod javascript;
mod jvm;
mod php;
mod python;
mod ruby;
mod rust;

use std::collections::HashMap;

use super::tally::Names;
use super::{Diagnosis, FailedTest, Location, Tally};

const READERS: &[fn(&[&str], &mut Collector)] = &[
    rust::libtest,
    python::pytest,
    python::unittest,
    javascript::jest,
    javascript::vitest,
    javascript::mocha,
    javascript::bun,
    javascript::node_spec,
    javascript::playwright,
    go::test,
    jvm::maven,
    jvm::gradle,
    ruby::rspec,
    php::phpunit,
    dotnet::test,
    // Last, because it asks whether any other runner was recognised.
    javascript::tap,
];

/// A test's message ends with the word that takes it past this many bytes.
const MESSAGE_LIMIT: usize = 200;

pub(super) fn read(lines: &[&str]) -> Diagnosis {
    let mut tests = Collector::default();
    for reader in READERS {
        reader(lines, &mut tests);
        tests.end_suite();
        tests.unconfirmed = Default::default();
    }
    let Collector { all, counted, stopped_early, crashed, tally, passes, pass_aliases, skips, .. } = tests;
    Diagnosis { tests: all, counted, stopped_early, crashed, tally, passes, pass_aliases, skips, ..Default::default() }
}

/// The tests found so far.
#[derive(Default)]
struct Collector {
    all: Vec<FailedTest>,
    /// Positions in `all` of the current suite's tests, by name.
    suite: HashMap<String, usize>,
    current: Option<usize>,
    /// Whether the lines being read are the current test's message.
    is_message_open: bool,
    counted: usize,
    stopped_early: bool,
    crashed: bool,
    tally: Option<Tally>,
    passes: Names,
    pass_aliases: Names,
    skips: Names,
    /// Passes and skips since the reader's last totals. Runners share marks such as `✓`, so these count only once the
    /// totals have shown whose output it is.
    unconfirmed: (Names, Names),
}

impl Collector {
    /// Records that `name` failed, and makes it the test that the next lines are about.
    fn select(&mut self, name: &str) {
        self.select_as(name, name);
    }

    /// The same for a test that is `printed` with a line number, which alone tells it from others of its `name`.
    fn select_as(&mut self, printed: &str, name: &str) {
        let index = *self.suite.entry(printed.to_owned()).or_insert(self.all.len());
        if index == self.all.len() {
            self.all.push(FailedTest { name: name.to_owned(), ..FailedTest::default() });
        }
        self.current = Some(index);
        self.is_message_open = self.all[index].message.is_empty();
    }

    /// Records that `name` failed, where no details follow.
    fn add(&mut self, name: &str) {
        self.select(name);
        self.deselect();
    }

    fn deselect(&mut self) {
        self.current = None;
    }

    /// Ends a suite. If a later suite has a test of the same name, it is a different test.
    fn end_suite(&mut self) {
        self.suite = HashMap::new();
        self.deselect();
    }

    fn count(&mut self, failed: usize) {
        self.counted = self.counted.saturating_add(failed);
        self.deselect();
    }

    fn pass(&mut self, name: &str) {
        self.unconfirmed.0.add(name);
    }

    /// The same for a runner that adds a time only to slow tests, so that `waits (5ms)` may be the whole name.
    fn pass_with_time(&mut self, text: &str) {
        self.pass(without_time(text));
        if without_time(text) != text {
            self.pass_aliases.add(text);
        }
    }

    fn skip(&mut self, name: &str) {
        self.unconfirmed.1.add(name);
    }

    /// Keeps the passes and skips that were listed so far.
    fn confirm(&mut self) {
        self.passes.0.append(&mut self.unconfirmed.0.0);
        self.skips.0.append(&mut self.unconfirmed.1.0);
    }

    /// Takes a runner's totals, or one line of them.
    fn total(&mut self, passed: usize, failed: usize, skipped: usize) {
        self.tally = Some(self.tally.unwrap_or_default().and(Tally { ran: passed.saturating_add(failed), skipped }));
        self.count(failed);
        self.confirm();
    }

    /// The same for a runner that gives the number of all its tests, and not of those that passed.
    fn total_of(&mut self, all: usize, failed: usize, skipped: usize) {
        self.total(all.saturating_sub(failed).saturating_sub(skipped), failed, skipped);
    }

    fn current(&mut self) -> Option<&mut FailedTest> {
        self.all.get_mut(self.current?)
    }

    /// Adds a line to the current test's message, unless [`end_message`](Self::end_message) has closed it.
    fn add_to_message(&mut self, text: &str) {
        let is_message_open = self.is_message_open;
        if let Some(test) = self.current().filter(|_| is_message_open) {
            append(&mut test.message, text);
        }
    }

    /// Starts the current test's message afresh, because a better one follows.
    fn restart_message(&mut self) {
        self.is_message_open = true;
        if let Some(test) = self.current() {
            test.message.clear();
        }
    }

    fn end_message(&mut self) {
        self.is_message_open = false;
    }

    /// Takes a frame of a stack that is printed innermost first. The first frame in the project is kept.
    fn add_outer_frame(&mut self, location: Location) {
        if self.current().is_some_and(|test| test.location.is_none()) {
            self.add_inner_frame(location);
        }
    }

    /// Takes a frame of a stack that is printed outermost first. The last frame in the project is kept.
    fn add_inner_frame(&mut self, location: Location) {
        if let Some(test) = self.current().filter(|_| !location.is_in_dependency()) {
            test.location = Some(location);
        }
    }
}

/// The text after the number of `1) text`.
fn numbered(line: &str) -> Option<&str> {
    line.split_once(") ").filter(|(number, _)| number.parse::<u32>().is_ok()).map(|(_, text)| text)
}

/// Takes `(5.1 s)`, `(2.0ms)`, `[< 1 ms]` or `[1 m 3 s]` off the end of a title.
fn without_time(title: &str) -> &str {
    let timed = title.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    timed.filter(|(name, time)| name.ends_with(' ') && is_time(time)).map_or(title, |(name, _)| name.trim_end())
}

fn is_time(text: &str) -> bool {
    let text = text.trim_start_matches(['<', ' ']);
    let mut units = text.split(|c: char| c.is_ascii_digit() || " .".contains(c)).filter(|unit| !unit.is_empty());
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.ends_with(char::is_alphabetic)
        && units.all(|unit| ["ms", "s", "m", "h", "sec", "seconds"].contains(&unit))
}

/// The suites around a line of a report that nests them by indenting.
#[derive(Default)]
struct Suites<'a>(Vec<(usize, &'a str)>);

impl<'a> Suites<'a> {
    /// Moves on to the line `raw`, which may turn out to be a suite itself.
    fn enter(&mut self, raw: &'a str) {
        const MAX_DEPTH: usize = 32;
        let depth = raw.len() - raw.trim_start().len();
        // A line at the margin is something that a test printed.
        if (1..=2 * MAX_DEPTH).contains(&depth) {
            self.0.retain(|(outer, _)| *outer < depth);
            self.0.push((depth, raw.trim_start()));
        }
    }

    /// The full name of the test on the latest line.
    fn name(&self, title: &str, separator: &str) -> String {
        let suites =
            self.0.iter().take(self.0.len().saturating_sub(1)).map(|(_, suite)| crate::text::head(suite, 1000));
        suites.chain([title]).collect::<Vec<_>>().join(separator)
    }
}

pub(super) fn append(message: &mut String, line: &str) {
    let mut separator = if message.ends_with(':') { " " } else { "; " };
    for word in line.split_whitespace() {
        if message.len() >= MESSAGE_LIMIT {
            break;
        }
        if !message.is_empty() {
            message.push_str(separator);
        }
        message.push_str(word);
        separator = " ";
    }
}
