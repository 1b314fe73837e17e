//! Runs one of the gate's commands unless its result is known, and puts what went wrong into words.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::check::{Context, Report};
use crate::diagnose::{self, Diagnosis, MAX_OUTPUT, Severity};
use crate::gates::finished::{belies_success, job_of};
use crate::gates::observed::may_stop_short;
use crate::gates::reports::Reports;
use crate::journal::results::{Ending, Run, Status};
use crate::programs::Job;
use crate::shell::{self, Join};
use crate::sys::clock;
use crate::sys::process::{self, Options};
use crate::{journal, undo};

/// The bytes of detail given for one command.
const DETAIL: usize = 1_500;

/// How a command ends on the tree as it is.
pub struct Outcome {
    pub passed: bool,
    /// Earlier releases kept none.
    pub ending: Option<Ending>,
    /// Whether it was not run, because it has been on this tree.
    pub is_repeat: bool,
    /// The tree that this holds for, unless it was edited meanwhile.
    pub tree: Option<u64>,
}

impl Outcome {
    /// The result of `command` on `tree`. What it destroys of the user's work is told in `losses`.
    pub fn of(cx: &Context<'_>, command: &str, tree: Option<u64>, timeout: Duration, losses: &mut Report) -> Self {
        let timeout = timeout.min(cx.time_left());
        if let Some(run) = Run::repeatable(cx, command, tree, timeout) {
            return Self { passed: run.passed, ending: run.ending, is_repeat: true, tree };
        }
        let ((started, ending, ended), seen) = journal::as_call(cx, command, || {
            (clock::now_ms(), run(command, &cx.workspace.root, timeout), clock::now_nanos())
        });
        losses.absorb(undo::tell(cx, seen));
        let passed = is_pass(command, &ending);
        let tree = Run::record_own(cx, command, (started, ended), passed, &ending);
        Self { passed, ending: Some(ending), is_repeat: false, tree }
    }

    /// Its ending, if it came to a result: it did start, and did not time out.
    pub fn result(&self) -> Option<&Ending> {
        self.ending.as_ref().filter(|ending| matches!(ending.status, Status::Exit(_)))
    }

    /// What went wrong, by the end of the output.
    pub fn explain(&self, command: &str) -> String {
        let Some(ending) = &self.ending else { return format!("`{command}` failed.") };
        let what = match ending.status {
            Status::Exit(0) => "has failing tests, although it exited 0.".to_owned(),
            Status::Exit(code) => format!("exited with status {code}."),
            Status::TimedOut(seconds) => {
                format!("timed out after {seconds}s and was ended. Look for something that hangs.")
            }
            Status::NotStarted => "could not be run.".to_owned(),
        };
        format!("`{command}` {what}\n{}", diagnose::last_lines(&ending.last_lines, DETAIL)).trim_end().to_owned()
    }
}

/// Runs `command` at `root`. A chain of suites goes on past one that names its failures, since those may all be old.
fn run(command: &str, root: &Path, timeout: Duration) -> Ending {
    let started = Instant::now();
    let Some(suites) = suites(command).filter(|suites| suites.len() > 1) else {
        return run_in_shell(command, root, timeout, started);
    };
    let mut whole = Ending::new(Status::Exit(0), "");
    for suite in suites {
        let mut part = run_in_shell(suite, root, timeout, started);
        if is_pass(suite, &part) {
            part.diagnosis.problems.clear();
            whole.diagnosis.absorb(part.diagnosis);
            continue;
        }
        let found = &mut part.diagnosis;
        if !found.names_failure() && !runs_tests(suite) {
            // It failed for its warnings, which must count beside another suite's failures.
            found.problems.iter_mut().for_each(|problem| problem.severity = Severity::Error);
        }
        let is_explained = matches!(part.status, Status::Exit(_)) && found.names_failure();
        found.crashed |= !is_explained;
        // Tests that did not compile have not run.
        found.stopped_early |= is_explained && runs_tests(suite) && !found.has_red_tests();
        whole.diagnosis.absorb(part.diagnosis);
        whole.last_lines = part.last_lines;
        if part.status != Status::Exit(0) {
            whole.status = part.status;
        }
        if !is_explained {
            break;
        }
    }
    Ending { diagnosis: whole.diagnosis.for_storing(), ..whole }
}

/// Runs `command` until `timeout` has passed since `started`.
fn run_in_shell(command: &str, root: &Path, timeout: Duration, started: Instant) -> Ending {
    let mut shell = process::shell(command);
    shell.current_dir(root);
    let reports = Reports::from_now();
    let within = Options::within(timeout.saturating_sub(started.elapsed()));
    let done = match process::run(shell, Options { merge_output: true, max_output: MAX_OUTPUT, ..within }) {
        Ok(done) => done,
        Err(error) => return Ending::new(Status::NotStarted, &error.to_string()),
    };
    let status = match done.code {
        None => Status::timed_out(timeout),
        Some(126 | 127) => Status::NotStarted,
        Some(code) => Status::Exit(code),
    };
    let (output, failed) = (String::from_utf8_lossy(&done.stdout), status != Status::Exit(0));
    let mut diagnosis = match status {
        Status::Exit(_) => reports.diagnose(root, &output, failed),
        _ => Diagnosis::of(&output),
    };
    diagnosis.stopped_early |= failed && may_stop_short(command);
    Ending::read_as(status, diagnosis, &output)
}

fn runs_tests(command: &str) -> bool {
    shell::outline(command).commands.iter().any(|it| job_of(it) == Some(Job::Test))
}

/// Failing tests in the output count whatever the status, unless the command gives them a second try.
pub fn is_pass(command: &str, ending: &Ending) -> bool {
    let tries_again =
        || shell::outline(command).commands.iter().any(|it| it.before == Join::Or && job_of(it) == Some(Job::Test));
    ending.status == Status::Exit(0) && (!belies_success(&ending.diagnosis) || tries_again())
}

/// The parts of `cargo test && npm test`, if each is a test, lint or build and so can run without the others.
fn suites(command: &str) -> Option<Vec<&str>> {
    let stands_alone = |part: &str| {
        let outline = shell::outline(part);
        // A package of a monorepo: `(cd web && npm test)`.
        let is_subshell = part.starts_with('(') && part.ends_with(')');
        let commands = match &outline.commands[..] {
            [first, rest @ ..] if is_subshell && first.program() == Some("cd") => rest,
            all => all,
        };
        outline.problem.is_none() && matches!(commands, [only] if job_of(only).is_some())
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for end in command.match_indices("&&").map(|(at, _)| at).chain([command.len()]) {
        let part = command[start..end].trim();
        if stands_alone(part) {
            parts.push(part);
            start = end + "&&".len();
        }
    }
    (start > command.len()).then_some(parts)
}
