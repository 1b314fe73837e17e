//! Which failures are old: a memory of failing tests, lint and type errors that outlasts sessions.
//!
//! When a failure is first seen, [`blame`] decides whose it is, and the [`ledger`] keeps that until the failure has gone.
//! Each session then reads its [`Ages`] from there, so that one failure can be new to one session and old to the next.

mod ages;
pub mod blame;
mod ledger;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

pub use ages::{Age, Ages};
pub use ledger::{Baseline, Cause};

use super::observed::{Kind, Observed};
use super::stop::Progress;
use crate::check::Context;
use crate::diagnose::{self, Diagnosis, FailedTest, Problem};
use crate::journal::Work;
use crate::records::faults;
use crate::sys::clock;
use blame::Suspects;
use ledger::{Ledger, Mark, Marks, Shelf};

/// One thing that a run failed for.
#[derive(Clone)]
pub enum Failure {
    Test(FailedTest),
    Problem(Problem),
}

impl Failure {
    /// The failures in the output of a run that failed. Warnings count only where there is nothing worse.
    fn all_in(diagnosis: &Diagnosis) -> Vec<Self> {
        let only_warns = !diagnosis.names_failure() && !diagnosis.has_red_tests();
        let problems: Vec<_> =
            if only_warns { diagnosis.problems.iter().collect() } else { diagnosis.errors().collect() };
        let tests = diagnosis.tests.iter().cloned().map(Self::Test);
        tests.chain(problems.into_iter().cloned().map(Self::Problem)).collect()
    }

    /// A name that stays the same when unrelated lines move.
    pub fn name(&self) -> String {
        match self {
            Self::Test(test) => test.name.clone(),
            Self::Problem(problem) => problem.name(),
        }
    }

    /// The file that has the test, or else the one in which it failed.
    pub fn file(&self) -> Option<&Path> {
        let file = match self {
            Self::Test(test) => {
                let named = test.name.split("::").next().and_then(|start| start.split(" > ").next());
                named.filter(|it| diagnose::is_file(it)).or(test.location.as_ref().map(|it| it.file.as_str()))?
            }
            Self::Problem(problem) => &problem.location.file,
        };
        Some(Path::new(file))
    }
}

fn key_of(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

/// Records a run, and gives the ages of its failures. The tests named in `unproven` have not been seen to pass, and
/// stay on record although the run does not have them.
pub fn record(cx: &Context<'_>, run: &Observed<'_>, unproven: &[String]) -> Ages {
    let (shelf, at) = (Shelf::of_suites(cx), clock::now_ms());
    let failures = if run.passed { Vec::new() } else { Failure::all_in(run.diagnosis) };
    let (mut marks, mut ages) = (Marks::new(), Ages::default());
    if !failures.is_empty() {
        let ledger = shelf.read();
        let suspects = Suspects::new(cx, ledger.baseline(&run.suite), run);
        let mut judge = Judge::new(cx, &ledger, &run.suite, &suspects.progress, suspects.first_change());
        (judge.is_untouched, judge.suspects) = (suspects.is_untouched, Some(&suspects));
        let aged = failures.into_iter().map(|it| (judge.age(&it, || suspects.cause(&it)), it)).collect();
        ages = Ages::new(run.diagnosis, aged, suspects.why_unsure(), !suspects.is_untouched || judge.knew_any);
        marks = judge.marks;
    }
    // Tests that did not compile have not run.
    let has_run = run.passed || run.kind == Kind::Check || run.diagnosis.has_red_tests();
    let baseline = (run.is_complete && has_run).then_some(Baseline { at, tree: run.tree, is_exact: true });
    let kept: Vec<u64> = unproven.iter().map(|name| key_of(name)).collect();
    faults::noted("known failures", shelf.update(|ledger| ledger.record(&run.suite, marks, baseline, &kept)));
    ages
}

/// Records all that a `linter` finds in one `file`, and gives the findings that are new. For one that is not on record,
/// `is_own` says whether the session's edits caused it, given the last time that the file was linted.
pub fn new_findings(
    cx: &Context<'_>,
    linter: &str,
    file: &Path,
    findings: Vec<Problem>,
    is_own: impl Fn(&Problem, Option<Baseline>) -> bool,
) -> Vec<Problem> {
    let suite = format!("{:x}", key_of(&format!("{} {linter}", file.display())));
    let (shelf, at) = (Shelf::of_file(cx, key_of(&file.to_string_lossy())), clock::now_ms());
    let (mut marks, mut new) = (Marks::new(), Vec::new());
    if !findings.is_empty() {
        let (ledger, progress) = (shelf.read(), cx.session.read::<Progress>());
        let baseline = ledger.baseline(&suite);
        let mut findings: Vec<_> = findings.into_iter().map(|it| (is_own(&it, baseline), it)).collect();
        // Among findings with the same message, those on record are taken to be the ones away from the edits.
        findings.sort_by_key(|(is_own, _)| *is_own);
        // A run of the linter on the whole project may have seen them.
        let suites = Shelf::of_suites(cx).read();
        let mut judge = Judge::new(cx, &ledger, &suite, &progress, None);
        judge.also = Some(&suites);
        let own = Cause::Run { run: judge.run, is_sure: true };
        for (is_own, finding) in findings {
            if judge.age(&Failure::Problem(finding.clone()), || if is_own { own } else { Cause::Nobody }).is_held() {
                new.push(finding);
            }
        }
        marks = judge.marks;
    }
    let baseline = Baseline { at, tree: None, is_exact: true };
    faults::noted("known failures", shelf.update(|ledger| ledger.record(&suite, marks, Some(baseline), &[])));
    new
}

/// The ages of the failures of a run that has been recorded already.
pub fn recall(cx: &Context<'_>, diagnosis: &Diagnosis) -> Ages {
    let (ledger, progress) = (Shelf::of_suites(cx).read(), cx.session.read::<Progress>());
    let mut judge = Judge::new(cx, &ledger, "", &progress, None);
    let unsure = Cause::Run { run: judge.run, is_sure: false };
    let aged = Failure::all_in(diagnosis).into_iter().map(|it| (judge.age(&it, || unsure), it)).collect();
    Ages::new(diagnosis, aged, blame::NO_EARLIER_RUN.to_owned(), true)
}

/// Takes over old failures as earlier releases stored them: hashes of their names, and how many had each.
pub fn inherit(cx: &Context<'_>, failures: &BTreeMap<u64, usize>) -> Result<()> {
    let mark = Mark { seen: clock::now_ms(), cause: Cause::Nobody };
    let marks = failures.iter().map(|(&key, &count)| (key, vec![mark; count.min(ledger::MAX_FAILURES)])).collect();
    Shelf::of_suites(cx).update(|ledger| ledger.record("inherited", marks, None, &[]))
}

/// Gives each failure of one run its mark, and reads its age for this session from that.
struct Judge<'a> {
    ledger: &'a Ledger,
    /// Where else an old failure may be on record.
    also: Option<&'a Ledger>,
    /// Knows what a failure was called before its file was moved.
    suspects: Option<&'a Suspects<'a>>,
    suite: &'a str,
    run: u64,
    handed_over: u64,
    first_change: Option<u64>,
    /// The session has changed nothing, or has taken it all back, so nothing can be its fault.
    is_untouched: bool,
    knew_any: bool,
    /// How many failures of each name there have been so far.
    counts: HashMap<u64, usize>,
    marks: Marks,
}

impl<'a> Judge<'a> {
    fn new(
        cx: &Context<'_>,
        ledger: &'a Ledger,
        suite: &'a str,
        progress: &Progress,
        first_change: Option<u64>,
    ) -> Self {
        let (run, handed_over, (counts, marks)) = (Work::run_of(cx), progress.handed_over, Default::default());
        let (is_untouched, knew_any) = (false, false);
        Self {
            ledger,
            also: None,
            suspects: None,
            suite,
            run,
            handed_over,
            first_change,
            is_untouched,
            knew_any,
            counts,
            marks,
        }
    }

    fn age(&mut self, failure: &Failure, blame: impl FnOnce() -> Cause) -> Age {
        let key = key_of(&failure.name());
        let place = *self.counts.entry(key).and_modify(|count| *count += 1).or_default();
        let is_own = |mark: &Mark| matches!(mark.cause, Cause::Run { run, .. } if run == self.run);
        let elsewhere = || self.also?.mark(self.suite, key, place).filter(|mark| !is_own(mark));
        let before_move = || self.ledger.mark(self.suite, key_of(&self.suspects?.former_name(failure)?), place);
        let known = self.ledger.mark(self.suite, key, place).or_else(elsewhere).or_else(before_move);
        self.knew_any |= known.is_some();
        let known = known.filter(|mark| !(self.is_untouched && is_own(mark)));
        let mark = known.unwrap_or_else(|| Mark { seen: clock::now_ms(), cause: blame() });
        let age = match mark.cause {
            Cause::Nobody => Age::Old,
            Cause::Run { .. } if is_own(&mark) && mark.seen <= self.handed_over => Age::Old,
            Cause::Run { is_sure: true, .. } if is_own(&mark) => Age::New,
            Cause::Run { .. } if is_own(&mark) => Age::Unknown,
            Cause::Run { .. } if self.first_change.is_some_and(|changed| changed < mark.seen) => Age::Others,
            Cause::Run { .. } => Age::Old,
        };
        self.marks.entry(key).or_default().push(mark);
        age
    }
}
