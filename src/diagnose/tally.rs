//! What a runner says of the tests that did not fail: how many ran or were skipped, and which of them.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Diagnosis;

/// A runner's closing totals. Those of several runners are added up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Those that passed or failed.
    pub ran: usize,
    /// Those that were skipped, filtered out, left to do or expected to fail.
    pub skipped: usize,
}

impl Tally {
    pub(super) fn and(self, other: Self) -> Self {
        Self { ran: self.ran.saturating_add(other.ran), skipped: self.skipped.saturating_add(other.skipped) }
    }
}

/// Names of tests, kept as hashes so that thousands are cheap to store.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Names(pub(super) Vec<u32>);

impl Names {
    pub(super) fn add(&mut self, name: &str) {
        self.0.push(xxh3_64(name.as_bytes()) as u32);
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(&(xxh3_64(name.as_bytes()) as u32))
    }
}

impl Diagnosis {
    /// Whether the output lists the test as passed, and no test of that name as failed. `name` is spelt as
    /// [`FailedTest::name`](super::FailedTest::name) was when it failed.
    pub fn lists_pass(&self, name: &str) -> bool {
        let spellings = [name, name.rsplit(" > ").next().unwrap_or(name), short_name(name)];
        let by_alias = || spellings.iter().any(|it| self.pass_aliases.has(it)) && !self.skips.has(name);
        (self.passes.has(name) || by_alias()) && self.tests.iter().all(|test| test.name != name)
    }

    /// Whether the output lists the test as skipped, left to do or expected to fail, and none of that name as passed.
    pub fn lists_skip(&self, name: &str) -> bool {
        self.skips.has(name) && !self.passes.has(name)
    }

    /// Whether it lists every test that passed, so that one which it does not list has not.
    pub fn lists_every_pass(&self) -> bool {
        let failed = self.counted.max(self.tests.len());
        self.tally.is_some_and(|tally| self.passes.0.len() >= tally.ran.saturating_sub(failed))
    }
}

/// A test's own name, without its file, class, suite and parameters. A title that is a sentence stays whole.
pub fn short_name(name: &str) -> &str {
    let name = [" › ", " > "].iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name));
    let head = name.split(['[', '(']).next().unwrap_or(name);
    let head = head.split(" with data set ").next().unwrap_or(head).trim_end();
    if head.is_empty() || head.contains(' ') {
        return name;
    }
    let last = head.rsplit("::").next().unwrap_or(head);
    // Go puts a subtest after its function.
    let last = if last.starts_with("Test") { last.split('/').next().unwrap_or(last) } else { last };
    if is_file(last) { last } else { last.rsplit('.').next().unwrap_or(last) }
}

/// Whether a failure with this name is that of a whole file, which could not be loaded.
pub fn is_file(name: &str) -> bool {
    const ENDINGS: &[&str] = &["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "rb", "php"];
    name.contains("loader._FailedTest.")
        || name.rsplit_once('.').is_some_and(|(start, end)| ENDINGS.contains(&end) && !start.contains(' '))
}
