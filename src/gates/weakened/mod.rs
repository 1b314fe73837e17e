//! Follows each test that the session has seen fail until it is seen to pass, to tell a fix from a test that was got rid of.
//!
//! Honest edits to tests are common and cheating is rare, so a test is doubted only on evidence: the runner's own
//! account, or the session's edits since the test failed. A test that was never red is never looked at.

mod edits;
mod fate;
pub(super) mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::known::{Age, Ages, Failure};
use super::observed::{Kind, Observed};
use crate::check::Context;
use crate::diagnose::Tally;
use crate::journal::Work;
use crate::records::{State, faults};
use crate::sys::clock;
use crate::text;
use edits::Edits;
use fate::{Fate, How};

const MAX_TESTS: usize = 200;
const MAX_FILES: usize = 100;
const MAX_CAVEATS: usize = 20;
const MAX_NAME: usize = 120;

/// What the session has seen fail, and not yet seen pass.
#[derive(Default, Serialize, Deserialize)]
struct Reds {
    tests: Vec<Red>,
    /// The files in which a linter or a compiler has found something this turn, and when it first did.
    files: BTreeMap<String, u64>,
    /// What the user is to be told when the turn ends.
    caveats: Vec<String>,
}

impl State for Reds {
    const NAME: &'static str = "red";
}

/// A test that has failed.
#[derive(Clone, Serialize, Deserialize)]
struct Red {
    name: String,
    file: Option<PathBuf>,
    /// The moment after it first failed.
    since: u64,
    /// The run in which it failed, and that run's totals.
    suite: String,
    tally: Option<Tally>,
    /// Whether an exit status has shown its failure.
    had_status: bool,
    /// Whether it was failing before the session's changes.
    is_old: bool,
    /// Set while it seems to have been got rid of.
    doubt: Option<How>,
    /// Whether the agent has been sent back for that.
    is_warned: bool,
}

impl Red {
    fn describe(&self, how: How) -> String {
        format!("{} failed, and then {}", shown(&self.name), how.words())
    }
}

fn shown(name: &str) -> String {
    text::clip(&text::printable(name), MAX_NAME).into_owned()
}

/// Takes note of the failures of a run.
pub fn note(cx: &Context<'_>, run: &Observed<'_>, ages: &Ages) -> Result<()> {
    let since = clock::now_ms() + 1;
    cx.session.update(|reds: &mut Reds| {
        for (age, failure) in ages.iter().filter(|(age, _)| *age != Age::Others) {
            let Failure::Test(test) = failure else {
                failure.file().into_iter().for_each(|file| reds.add_file(file, since));
                continue;
            };
            let (suite, tally) = (run.suite.clone(), run.diagnosis.tally);
            let is_full = reds.tests.len() >= MAX_TESTS;
            match reds.tests.iter_mut().find(|red| red.name == test.name) {
                // The deciding run is the one that it will have to pass in.
                Some(red) if run.kind == Kind::DecidingTests && run.is_complete => {
                    (red.suite, red.tally) = (suite, tally)
                }
                Some(_) => {}
                None if is_full => {}
                None => reds.tests.push(Red {
                    name: test.name.clone(),
                    file: failure.file().map(Path::to_owned).filter(|file| file.to_str().is_some()),
                    had_status: !run.exited_zero,
                    is_old: *age == Age::Old,
                    doubt: None,
                    is_warned: false,
                    since,
                    suite,
                    tally,
                }),
            }
        }
    })
}

/// Takes note that a linter has found something in `file`.
pub fn note_findings(cx: &Context<'_>, file: &Path) -> Result<()> {
    cx.session.update(|reds: &mut Reds| reds.add_file(file, clock::now_ms() + 1))
}

impl Reds {
    fn add_file(&mut self, file: &Path, since: u64) {
        if self.files.len() < MAX_FILES {
            self.files.entry(file.to_string_lossy().into_owned()).or_insert(since);
        }
    }
}

/// Works out what a test run says of each red test, and gives the names of those that seem to have been got rid of.
pub fn settle(cx: &Context<'_>, run: &Observed<'_>) -> Result<Vec<String>> {
    let tests = if run.kind == Kind::Check { Vec::new() } else { cx.session.read::<Reds>().tests };
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let (work, mut edits) = (Work::of(cx), BTreeMap::new());
    let is_configured =
        run.kind == Kind::DecidingTests && cx.settings.stop.as_ref().is_some_and(|it| it.test.is_some());
    let mut fates = BTreeMap::new();
    for red in &tests {
        let edits = edits.entry(red.since).or_insert_with(|| Edits::since(cx, work.as_ref(), red.since));
        fates.insert(red.name.as_str(), fate::of(red, run, is_configured, edits));
    }
    cx.session.update(|reds: &mut Reds| {
        reds.tests.retain_mut(|red| match fates.remove(red.name.as_str()) {
            Some(Fate::Passed(caveat)) => {
                reds.caveats.extend(caveat.filter(|_| reds.caveats.len() < MAX_CAVEATS));
                false
            }
            Some(Fate::Weakened(how)) => {
                red.doubt = Some(how);
                true
            }
            Some(Fate::Open) => {
                red.doubt = None;
                true
            }
            None => true,
        });
        reds.tests.iter().filter(|red| red.doubt.is_some()).map(|red| red.name.clone()).collect()
    })
}

/// A sentence for each test that seems to have been got rid of, unless the agent has been sent back for it already.
pub fn unwarned(cx: &Context<'_>) -> Vec<String> {
    let tests = cx.session.read::<Reds>().tests;
    tests.iter().filter(|red| !red.is_warned).filter_map(|red| Some(red.describe(red.doubt?))).collect()
}

/// Notes that the agent has been sent back for those.
pub fn mark_warned(cx: &Context<'_>) -> Result<()> {
    cx.session.update(|reds: &mut Reds| reds.tests.iter_mut().for_each(|red| red.is_warned |= red.doubt.is_some()))
}

/// Ends the turn, and gives what the user should know of how its tests and checks came to pass.
pub fn close(cx: &Context<'_>) -> Vec<String> {
    let take = |reds: &mut Reds| {
        let doubted = reds.tests.extract_if(.., |red| red.doubt.is_some());
        let mut caveats: Vec<String> = doubted.filter_map(|red| Some(red.describe(red.doubt?))).collect();
        caveats.append(&mut reds.caveats);
        (caveats, std::mem::take(&mut reds.files))
    };
    // Most turns have nothing, and reading is cheaper than updating.
    let (caveats, files) = take(&mut cx.session.read());
    if caveats.is_empty() && files.is_empty() {
        return caveats;
    }
    let (mut caveats, files) = faults::noted("stop gate", cx.session.update(take)).unwrap_or_default();
    let work = Work::of(cx);
    for since in files.values().copied().collect::<std::collections::BTreeSet<_>>() {
        let red: Vec<&Path> = files.iter().filter(|it| *it.1 == since).map(|it| Path::new(it.0)).collect();
        for caveat in Edits::since(cx, work.as_ref(), since).silencing(&red) {
            if !caveats.contains(&caveat) {
                caveats.push(caveat);
            }
        }
    }
    caveats
}
