//! The conditions for stopping, and what to tell an agent about each that is not met.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use super::command::Outcome;
use super::{ANY_TEST, Progress, coverage, leftovers, needs_agents_tests, way_out};
use crate::check::{Context, Report};
use crate::config::gates::Stop;
use crate::gates::observed::{Kind, Observed};
use crate::gates::{Ages, failing, known, lint, weakened};
use crate::git::runner::Git;
use crate::git::status::{Detail, Status, StatusEntry};
use crate::journal::results::{self, Run};
use crate::journal::{Fingerprint, Work};
use crate::records::faults;
use crate::task::Tasks;
use crate::text;

/// The bytes that a list of files may take, and one of findings.
const LIST: usize = 500;
const DETAIL: usize = 1_500;

const REPEATED: &str = "Nothing has changed since that run, so it was not run again. If the cause was not in the project's \
                        files and has gone, run the command yourself.";

/// tx's default, used in loop mode alone.
const LOOP_COVERAGE: f64 = 70.0;

/// A condition that does not hold.
pub struct Unmet {
    /// Its name and any arguments, as the trace has them: `TASK_NOT_DONE:tx-abc123:active`.
    pub code: String,
    advice: String,
    /// If it names no failure: its source and signature, by which it is known again once it has been handed over.
    pub unnamed: Option<(String, u64)>,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.split(':').next().unwrap_or_default(), self.advice)
    }
}

/// The result of checking every condition.
#[derive(Default)]
pub struct Review {
    pub unmet: Vec<Unmet>,
    /// What is worth saying and does not block: failures that were excused, a tracker that did not answer.
    pub remarks: Vec<String>,
    /// The one of those that is about another session's breakage.
    pub others_breakage: Option<String>,
    /// The first test that failed and was not excused.
    pub first_failure: Option<String>,
    /// Whether the turn changed anything.
    pub changed: bool,
    /// The tree as reviewed, unless it was edited meanwhile.
    pub settled_tree: Option<u64>,
    /// What else there is to tell the user, such as the work that the gate's own commands destroyed.
    pub aside: Report,
    /// More fields for the trace.
    pub facts: Vec<(&'static str, Value)>,
}

/// What a command's result means for the session.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Passed,
    /// It failed, but for nothing that the session answers for.
    Excused,
    Blocks,
}

struct Reviewer<'a> {
    cx: &'a Context<'a>,
    settings: &'a Stop,
    /// The session's work, and when the part under review began. `None` if the journal does not have it all.
    work: Option<(&'a Work, u64)>,
    review: Review,
}

impl Review {
    /// A subagent answers for the code alone. The task and the commit are the main agent's.
    pub fn run(cx: &Context<'_>, settings: &Stop, subagent: bool) -> Self {
        let progress = cx.session.read::<Progress>();
        let found = Fingerprint::of(cx).inspect_err(|error| faults::note("stop gate", error));
        let tree = found.as_ref().ok().copied().flatten();
        let doubt = found.err().map(|error| format!("The stop gate could not tell what has changed: {error:#}"));
        let settled_tree = tree.map(|tree| tree.id);
        let differs = settled_tree.is_none() || settled_tree != progress.since;
        // A turn that changed nothing may only have answered a person's question, so it may end with the task open.
        // An unattended loop gets no questions, and so has no such excuse.
        let loop_mode = cx.settings.loop_mode;

        let work = (differs || loop_mode).then(|| Work::of(cx)).flatten();
        let began = progress.began.or(work.as_ref().and_then(Work::first_prompt));
        let is_followed = progress.since.is_some() && tree.is_some_and(|tree| !tree.has_unfollowed);
        let is_others_doing = || work.as_ref().zip(progress.began).is_some_and(|(work, at)| !has_changed(cx, work, at));
        let changed = differs && !(is_followed && is_others_doing());
        let review = Self { changed, settled_tree, remarks: doubt.into_iter().collect(), ..Self::default() };
        let mut reviewer = Reviewer { cx, settings, work: work.as_ref().zip(began), review };
        let wanted = |setting: Option<bool>| setting.unwrap_or(loop_mode) && !subagent && (changed || loop_mode);

        if wanted(settings.require_task_done) {
            reviewer.task();
        }
        reviewer.operation(began);
        if changed {
            reviewer.code();
        } else {
            let why = if differs { "not needed: this session changed nothing" } else { "not needed: nothing changed" };
            reviewer.review.facts.push(("tests", why.into()));
        }
        if wanted(settings.require_commit) {
            reviewer.commit();
        }
        reviewer.review
    }
}

/// Whether the session's calls since `time` have changed a file that counts.
fn has_changed(cx: &Context<'_>, work: &Work, time: u64) -> bool {
    let files = work.files_since(time);
    !files.is_empty() && Fingerprint::left_out(cx, files.iter().map(|file| file.path)).len() < files.len()
}

impl Reviewer<'_> {
    fn fail(&mut self, code: impl Into<String>, advice: String) {
        self.review.unmet.push(Unmet { code: code.into(), advice, unnamed: None });
    }

    /// Takes the code and the complaint of a `source` that names no failure, or `None` if it has none. One that the agent
    /// has handed over does not block again, and the result is whether this blocks.
    fn complain(&mut self, source: &str, complaint: Option<(String, String)>) -> bool {
        let signature = complaint.as_ref().map(|(_, advice)| way_out::signature(advice));
        let is_old = way_out::was_handed_over(self.cx, source, signature);
        let Some((code, advice)) = complaint else { return false };
        let unmet = Unmet { code, advice, unnamed: signature.map(|signature| (source.to_owned(), signature)) };
        if is_old {
            self.remark(format!(
                "Still as the agent left it when it said NOT DONE:\n{}",
                text::clip(&unmet.to_string(), LIST)
            ));
        } else {
            self.review.unmet.push(unmet);
        }
        !is_old
    }

    fn remark(&mut self, remark: String) {
        if !self.review.remarks.contains(&remark) {
            self.review.remarks.push(remark);
        }
    }

    /// The conditions on what the turn has changed.
    fn code(&mut self) {
        self.conflicts();
        self.lint();
        if !self.settings.build.as_ref().is_none_or(|command| self.check(command, Kind::Check) != Standing::Blocks) {
            return;
        }
        let passed = self.tests();
        let weakened = weakened::unwarned(self.cx);
        if !weakened.is_empty() {
            let advice = format!(
                "a test that has failed must be seen to pass.\n{}\nPut back what you changed, and fix the cause. If the \
                 change is right, or the user asked for it, say so and stop again: the user will be told of it.",
                text::bullets(&weakened, weakened.len(), DETAIL)
            );
            self.fail(super::WEAKENED, advice);
        }
        if passed {
            self.coverage();
        }
    }

    fn operation(&mut self, began: Option<u64>) {
        let Some(git) = began.and_then(|began| leftovers::operation(self.cx, || Work::of(self.cx), began)) else {
            return;
        };
        let advice = format!(
            "your `git {git}` is half done. Resolve it and run `git {git} --continue`, or go back with `git {git} --abort`."
        );
        self.fail(format!("GIT_UNFINISHED:{git}"), advice);
    }

    fn conflicts(&mut self) {
        let found =
            self.work.and_then(|(work, began)| faults::noted("stop gate", leftovers::conflicts(self.cx, work, began)));
        if let Some(places) = found.filter(|places| !places.is_empty()) {
            let advice =
                format!("resolve the conflicts that you left:\n{}", text::bullets(&places, places.len(), LIST));
            self.fail(format!("CONFLICT_MARKERS:{}", places.len()), advice);
        }
    }

    fn lint(&mut self) {
        if !self.settings.require_lint || self.cx.settings.lint.commands.is_empty() {
            return;
        }
        let found = lint::at_stop(self.cx, self.work);
        self.review.aside.absorb(found.aside);
        self.review.remarks.extend(found.remark);
        if found.has_run {
            // A linter may have mended files.
            let tree = faults::noted("stop gate", Fingerprint::after(self.cx, crate::sys::clock::now_nanos()));
            self.review.settled_tree = tree.flatten().map(|tree| tree.id);
        }
        if found.count > 0 {
            let counted = text::counted(found.count, "new finding");
            let advice = format!("your changes have {counted}:\n{}", text::bullets(&found.lines, found.count, DETAIL));
            self.fail(format!("LINT_FAILED:{}", found.count), advice);
        }
    }

    fn task(&mut self) {
        let tasks = Tasks::of(self.cx);
        let task = match tasks.current() {
            Ok(Some(task)) => task,
            Ok(None) => return,
            Err(error) => return self.review.remarks.push(format!("The task could not be checked: {error:#}")),
        };
        self.review.facts.extend([("task_id", task.id.as_str().into()), ("task_status", task.status.as_str().into())]);
        if task.is_done() {
            faults::noted("task", tasks.forget_current());
        } else if task.status != "blocked" {
            let advice = format!("{} is still {}. {}", task.label(), task.status, tasks.how_to_finish(&task));
            self.fail(format!("TASK_NOT_DONE:{}:{}", task.id, task.status), advice);
        }
    }

    /// Whether the tests pass. If they fail and are excused, that is no reason to block, nor to measure coverage.
    fn tests(&mut self) -> bool {
        let Some(command) = &self.settings.test else {
            return !needs_agents_tests(self.cx, self.settings) || self.agents_own_tests();
        };
        self.check(command, Kind::DecidingTests) == Standing::Passed
    }

    /// Gets the result of a build or a test `command`, and holds against the session what is not old.
    fn check(&mut self, command: &str, kind: Kind) -> Standing {
        let (cx, outcome) = (self.cx, self.run(command));
        let result = outcome.result();
        let observed =
            result.map(|it| Observed { kind, ..Observed::own(cx, command, it, outcome.passed, outcome.tree) });
        let ages = observed.map(|run| run.remember(cx)).unwrap_or_default();
        let failure = result.map(|ending| &ending.diagnosis).filter(|_| !outcome.passed);
        if kind == Kind::DecidingTests {
            let how = match (outcome.is_repeat, outcome.passed) {
                (false, _) => "run",
                (true, true) => "not needed: this tree has passed",
                (true, false) => "not needed: this tree has failed",
            };
            self.review.facts.extend([("tests", how.into()), ("tests_passed", outcome.passed.into())]);
            if outcome.passed || failure.is_some() {
                faults::noted("stop gate", failing::note_suite(cx, command, failure));
            }
        }
        self.remark_on(&ages);
        if outcome.passed || ages.excuses_all() {
            self.complain(command, None);
            return if outcome.passed { Standing::Passed } else { Standing::Excused };
        }

        let code = match failure {
            _ if kind == Kind::Check => "BUILD_FAILED",
            None => "TESTS_NOT_RUN",
            Some(found) if !found.has_red_tests() && found.names_failure() => "BUILD_FAILED",
            Some(_) => "TESTS_FAILED",
        };
        // Warnings that come with a failure of some other kind do not explain it.
        let is_named = failure.is_some_and(|found| found.names_failure());
        match ages.explain(command, &cx.workspace.root).filter(|_| is_named) {
            Some(advice) => {
                let hidden = result.filter(|it| it.status == results::Status::Exit(0));
                self.fail(code, advice + hidden.map_or("", |_| "\nIt exited 0, but failing tests count all the same."));
                self.review.first_failure = ages.held().into_iter().next().filter(|_| kind != Kind::Check);
            }
            None if self.complain(command, Some((code.to_owned(), outcome.explain(command)))) => {}
            None => return Standing::Excused,
        }
        if let Some(unmet) = self.review.unmet.last_mut().filter(|_| outcome.is_repeat) {
            unmet.advice = format!("{}\n{REPEATED}", unmet.advice);
        }
        Standing::Blocks
    }

    /// Names the failures that are not held against the session.
    fn remark_on(&mut self, ages: &Ages) {
        self.review.others_breakage = ages.others_remark().or(self.review.others_breakage.take());
        ages.old_remark().into_iter().chain(ages.others_remark()).for_each(|remark| self.remark(remark));
        if ages.has_excused() {
            self.review.facts.push(("known_failures", ages.excused().into()));
        }
    }

    /// With no command of its own to run, the gate asks for a test run by the agent on the tree as it is.
    fn agents_own_tests(&mut self) -> bool {
        let Some(run) = self.review.settled_tree.and_then(|tree| Run::current(self.cx, ANY_TEST, tree)) else {
            let advice = "no test run has passed since the last change. Run the project's tests as a command of their own, \
                          with no pipe to hide the exit status.";
            self.fail("TESTS_NOT_RUN", advice.to_owned());
            return false;
        };
        let ages =
            run.ending.filter(|_| !run.passed).map(|it| known::recall(self.cx, &it.diagnosis)).unwrap_or_default();
        self.remark_on(&ages);
        if !run.passed && !ages.excuses_all() {
            let red = failing::red_tests(self.cx);
            let named = red.as_ref().and_then(|red| ages.explain(&red.command, &self.cx.workspace.root));
            let list = named.or(red.map(|red| red.summary)).unwrap_or_default();
            self.fail(
                "TESTS_FAILED",
                format!("your test run failed, and nothing has changed since. Fix it, and run it again.\n{list}"),
            );
        }
        run.passed
    }

    fn coverage(&mut self) {
        let complaint = self.low_coverage();
        self.complain("coverage", complaint);
    }

    fn low_coverage(&mut self) -> Option<(String, String)> {
        let loop_mode = self.cx.settings.loop_mode;
        let from_loop = || std::env::var("RALPH_COVERAGE_THRESHOLD").ok()?.trim().parse().ok().filter(|_| loop_mode);
        let default = loop_mode.then_some(LOOP_COVERAGE);
        let minimum = from_loop().or(self.settings.min_coverage).or(default)?;
        let (details, advice) = match self.measure_coverage() {
            Ok(report) => {
                let low = report.below(minimum)?;
                let refresh = if self.settings.coverage.is_some() { "" } else { ", and write the report again" };
                let advice = format!("{} is below {minimum}% ({low}). Test what is not covered{refresh}.", report.name);
                (low, advice)
            }
            // The loop's minimum applies only where there is a report. One in the settings demands a report.
            Err(_) if self.settings.min_coverage.is_none() => return None,
            Err(why) => ("not measured".to_owned(), format!("{minimum}% is required, but {why:#}")),
        };
        Some((format!("COVERAGE_LOW:{minimum}:{details}"), advice))
    }

    fn measure_coverage(&mut self) -> anyhow::Result<coverage::Report> {
        if let Some(command) = &self.settings.coverage {
            let outcome = self.run(command);
            anyhow::ensure!(outcome.passed, outcome.explain(command));
        }
        coverage::Report::read(self.cx.workspace, self.settings.coverage_report.as_deref())
    }

    fn commit(&mut self) {
        let Some(repo) = &self.cx.workspace.repo else { return };
        let detail = if self.work.is_some() { Detail::Everything } else { Detail::Tracked };
        let status = match Status::read(&Git::new(repo), detail) {
            Ok(status) => status,
            Err(error) => return self.fail("UNCOMMITTED_CHANGES:unknown", format!("could not be checked: {error:#}")),
        };
        self.review.remarks.extend(status.caveat());
        let list =
            |entries: &[&StatusEntry]| text::bullets(entries.iter().map(ToString::to_string), entries.len(), LIST);
        let (own, shared) = match self.work {
            Some((work, _)) => leftovers::own_changes(self.cx, work, status.uncommitted()),
            None => (status.uncommitted(), Vec::new()),
        };
        if !shared.is_empty() {
            let heading =
                "Left for the user to commit, because they hold someone else's changes as well as the agent's";
            self.remark(format!("{heading}:\n{}", list(&shared)));
        }
        self.review.facts.push(("uncommitted_files", own.len().into()));
        if !own.is_empty() {
            let files = text::counted(own.len(), "file");
            let heading = match self.work {
                Some(_) => format!("commit your changes to {files}, by name, and nothing else"),
                None => format!("it is not known who changed {files}. Commit those that you changed, and no others"),
            };
            self.fail(format!("UNCOMMITTED_CHANGES:{}", own.len()), format!("{heading}:\n{}", list(&own)));
        }
    }

    fn run(&mut self, command: &str) -> Outcome {
        let (timeout, review) = (Duration::from_secs(self.settings.timeout), &mut self.review);
        let outcome = Outcome::of(self.cx, command, review.settled_tree, timeout, &mut review.aside);
        review.settled_tree = outcome.tree;
        outcome
    }
}
