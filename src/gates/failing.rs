//! What is failing now: the commands whose last run in this session failed, and how.
//!
//! The doom loop asks how often a failure has come back unchanged, and the context asks after a compaction which
//! tests are still red.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::finished::Finished;
use super::observed::covers;
use crate::check::Context;
use crate::diagnose::Diagnosis;
use crate::programs::Job;
use crate::records::State;
use crate::{memory, secrets, text};

const MAX_COMMANDS: usize = 16;
const MAX_TESTS_TEXT: usize = 1_000;

#[derive(Default, Serialize, Deserialize)]
struct Failing {
    /// The latest is last.
    streaks: Vec<Streak>,
    tests: Option<RedTests>,
}

impl State for Failing {
    const NAME: &'static str = "failing";
}

/// One agent's run of failures of one command, all with the same result.
#[derive(Serialize, Deserialize)]
struct Streak {
    command: u64,
    result: u64,
    length: u32,
}

/// The last test run that failed, unless a run that includes it has passed since.
#[derive(Serialize, Deserialize)]
pub struct RedTests {
    pub command: String,
    /// A list of the failures.
    pub summary: String,
}

impl RedTests {
    fn new(cx: &Context<'_>, command: &str, diagnosis: &Diagnosis) -> Self {
        let summary = diagnosis.summary(&cx.workspace.root, MAX_TESTS_TEXT);
        Self { command: stored_form(command), summary: secrets::redact(&summary).into_owned() }
    }

    fn is_covered_by(&self, command: &str) -> bool {
        covers(&stored_form(command), &self.command)
    }

    /// Whether `command` may run only a part of what failed.
    pub fn is_wider_than(&self, command: &str) -> bool {
        covers(&self.command, &stored_form(command)) && !self.is_covered_by(command)
    }
}

/// The tests that were failing when they last ran.
pub fn red_tests(cx: &Context<'_>) -> Option<RedTests> {
    cx.session.read::<Failing>().tests
}

/// Takes note of a command of the agent's, and says how many times in a row it has now failed in this same way.
pub(super) fn note_command(cx: &Context<'_>, finished: &Finished) -> Result<u32> {
    let command = xxh3_64(format!("{:?} {}", cx.event.agent_id, finished.subject()).as_bytes());
    let Some(diagnosis) = &finished.failure else {
        let forget = |failing: &mut Failing| {
            let streak = failing.streaks.extract_if(.., |streak| streak.command == command).count() > 0;
            failing
                .tests
                .take_if(|red| finished.job() == Some(Job::Test) && red.is_covered_by(finished.subject()))
                .is_some()
                || streak
        };
        // Nearly every command comes this way, and reading is cheaper than updating.
        if forget(&mut cx.session.read()) {
            cx.session.update(forget)?;
        }
        return Ok(0);
    };
    if finished.output.trim().is_empty()
        || finished.exit.is_some_and(|exit| memory::is_answer(cx, exit, finished.output))
    {
        return Ok(0);
    }
    let result = result_of(diagnosis, finished.output);
    let is_test = !diagnosis.tests.is_empty() || (finished.job() == Some(Job::Test) && diagnosis.shows_failure());
    let tests = is_test.then(|| RedTests::new(cx, finished.subject(), diagnosis));
    cx.session.update(|failing: &mut Failing| {
        let before = failing.streaks.extract_if(.., |streak| streak.command == command).last();
        let length = before.filter(|streak| streak.result == result).map_or(1, |streak| streak.length + 1);
        failing.streaks.push(Streak { command, result, length });
        failing.streaks.drain(..failing.streaks.len().saturating_sub(MAX_COMMANDS));
        failing.tests = tests.or(failing.tests.take());
        length
    })
}

/// Takes note of a run of the whole suite: how it failed, or `None` if it passed.
pub(super) fn note_suite(cx: &Context<'_>, command: &str, failure: Option<&Diagnosis>) -> Result<()> {
    let tests = failure.map(|diagnosis| RedTests::new(cx, command, diagnosis));
    cx.session.update(|failing: &mut Failing| failing.tests = tests)
}

/// A hash of what went wrong. It leaves out line numbers, which edits move, and in unknown output all digits, which
/// are mostly times and process ids.
fn result_of(diagnosis: &Diagnosis, output: &str) -> u64 {
    if !diagnosis.names_failure() {
        return xxh3_64(&output.bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>());
    }
    let tests = diagnosis.tests.iter().map(|test| format!("{} {}", test.name, test.message));
    let errors = diagnosis.errors().map(|error| format!("{} {}", error.location.file, error.message));
    // A sum, because parallel tests finish in any order.
    tests.chain(errors).map(|failure| xxh3_64(failure.as_bytes())).fold(0, u64::wrapping_add)
}

fn stored_form(command: &str) -> String {
    text::clip(&secrets::redact(command), 200).into_owned()
}
