//! Reads the reports of test runners, a file per language.
//!
//! A runner usually mentions a failure several times: as it happens, in detail, and in a closing list. Readers
//! [`enter`](Tests::enter) a test at each mention and add what they find, so that any one mention is enough.

mod go;
mod javascript;
mod python;
mod rust;

use std::collections::HashMap;

use super::{Diagnosis, FailedTest, Place};

const READERS: &[fn(&[&str], &mut Tests)] = &[
    rust::libtest,
    python::pytest,
    python::unittest,
    javascript::jest,
    javascript::vitest,
    javascript::mocha,
    javascript::bun,
    javascript::node_spec,
    javascript::tap,
    go::test,
];

/// A test's message ends with the word that takes it past this many bytes.
const MESSAGE_LIMIT: usize = 200;

pub(super) fn read(lines: &[&str]) -> Diagnosis {
    let mut tests = Tests::default();
    for reader in READERS {
        reader(lines, &mut tests);
        tests.end_suite();
    }
    let Tests { all, counted, stopped_early, crashed, .. } = tests;
    Diagnosis { tests: all, counted, stopped_early, crashed, ..Diagnosis::default() }
}

/// The failed tests found so far.
#[derive(Default)]
struct Tests {
    all: Vec<FailedTest>,
    /// Positions in `all` of the current suite's tests, by name.
    suite: HashMap<String, usize>,
    current: Option<usize>,
    /// Whether the lines being read are the current test's message.
    listening: bool,
    counted: usize,
    stopped_early: bool,
    crashed: bool,
}

impl Tests {
    /// Records that `name` failed, and makes it the test that the next lines are about.
    fn enter(&mut self, name: &str) {
        let index = *self.suite.entry(name.to_owned()).or_insert(self.all.len());
        if index == self.all.len() {
            self.all.push(FailedTest { name: name.to_owned(), ..FailedTest::default() });
        }
        self.current = Some(index);
        self.listening = self.all[index].message.is_empty();
    }

    /// Records that `name` failed, where no details follow.
    fn mention(&mut self, name: &str) {
        self.enter(name);
        self.leave();
    }

    fn leave(&mut self) {
        self.current = None;
    }

    /// From here on, a name seen before is a different test.
    fn end_suite(&mut self) {
        self.suite = HashMap::new();
        self.leave();
    }

    fn count(&mut self, failed: usize) {
        self.counted = self.counted.saturating_add(failed);
        self.leave();
    }

    fn current(&mut self) -> Option<&mut FailedTest> {
        self.all.get_mut(self.current?)
    }

    /// Adds a line to the current test's message, until [`hush`](Self::hush).
    fn say(&mut self, text: &str) {
        let listening = self.listening;
        if let Some(test) = self.current().filter(|_| listening) {
            append(&mut test.message, text);
        }
    }

    /// Starts the current test's message afresh, because a better one follows.
    fn restate(&mut self) {
        self.listening = true;
        if let Some(test) = self.current() {
            test.message.clear();
        }
    }

    fn hush(&mut self) {
        self.listening = false;
    }

    /// Offers a place from a stack that is printed innermost first: the first one in the project stays.
    fn locate(&mut self, place: Place) {
        if self.current().is_some_and(|test| test.place.is_none()) {
            self.relocate(place);
        }
    }

    /// Offers a place from a stack that is printed outermost first: the last one in the project stays.
    fn relocate(&mut self, place: Place) {
        if let Some(test) = self.current().filter(|_| !place.is_foreign()) {
            test.place = Some(place);
        }
    }
}

fn append(message: &mut String, line: &str) {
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
