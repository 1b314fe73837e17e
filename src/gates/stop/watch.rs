//! Keeps the gate's [`Progress`] up to date between stops, and learns from the agent's own tests, lints and builds. It
//! also records how the commands that rules require have ended.

use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{ANY_TEST, Progress, command, in_force, same_run};
use crate::check::{Context, Report};
use crate::config::gates::Stop;
use crate::diagnose::Diagnosis;
use crate::gates::finished::{Finished, job_of};
use crate::gates::observed::{self, Observed};
use crate::gates::{Ages, failing, known, made_edits};
use crate::journal::Fingerprint;
use crate::journal::results::{Ending, Run, Status};
use crate::model::{Change, Finding, Kind, Moment, Start, Verdict};
use crate::programs::Job;
use crate::shell::Join;
use crate::sys::clock;
use crate::{paths, secrets};

/// Clients cut the middle out of longer output. Only a test runner's totals would show that.
const SURELY_WHOLE: usize = 9_000;

/// The trace's name for what the agent is told at a prompt.
const NEWS: &str = "stop-news";

/// How many commands' starting times are kept.
const MAX_RUNNING: usize = 16;

/// The moments at which [`watch`] runs. After a shell command, [`after_command`] does.
pub const WATCHED: &[Moment] = &[Moment::SessionStart, Moment::Prompt, Moment::BeforeShell, Moment::AfterEdit];

/// The check between stops.
pub fn watch(cx: &Context<'_>) -> Result<Report> {
    let gate = in_force(cx);
    match &cx.event.kind {
        Kind::BeforeTool(_) => command_begins(cx, gate.as_deref())?,
        _ if gate.is_none() => {}
        Kind::SessionStart(Start::Fresh | Start::Resume) => return turn_begins(cx, false),
        Kind::Prompt(_) => return turn_begins(cx, true),
        Kind::AfterTool(..) => files_edited(cx)?,
        _ => {}
    }
    Ok(Report::default())
}

/// Notes the tree that the turn starts from, and tells the agent what the last stop could not.
fn turn_begins(cx: &Context<'_>, prompted: bool) -> Result<Report> {
    let progress = cx.session.read::<Progress>();
    if cx.event.agent_id.is_some() || progress.open {
        return Ok(Report::default());
    }
    let tree = Fingerprint::of(cx)?.map(|tree| tree.id);
    if let Some(tree) = tree.filter(|_| progress.began.is_none() && !progress.edited) {
        Run::all_on(cx, tree)
            .filter(|run| !run.failures.is_empty())
            .try_for_each(|run| known::inherit(cx, &run.failures))?;
    }
    let news = cx.session.update(|progress: &mut Progress| {
        progress.begin(tree, clock::now_ms());
        progress.open = prompted;
        progress.news.take()
    })?;
    Ok(news.map(|news| Finding::new(NEWS, Verdict::Hint, secrets::redact(&news))).into_iter().collect())
}

/// Moves the old failures of a session that an earlier release began into the project's memory of failures.
pub fn take_over_known(cx: &Context<'_>) -> Result<()> {
    let known = cx.session.read::<Progress>().known;
    if !known.is_empty() {
        known::inherit(cx, &known)?;
        cx.session.update(|progress: &mut Progress| progress.known.clear())?;
    }
    Ok(())
}

/// Notes when a test run starts, so that an edit during it can be seen.
fn command_begins(cx: &Context<'_>, gate: Option<&Stop>) -> Result<()> {
    let (Some(line), Some(outline)) = (cx.event.command(), cx.event.outline()) else { return Ok(()) };
    let concerns_gate = |gate: &Stop| {
        gate.commands().any(|command| line.contains(command)) || outline.commands.iter().any(|it| job_of(it).is_some())
    };
    if gate.is_some_and(concerns_gate) || required_in(cx, line).next().is_some() {
        cx.session.update(|progress: &mut Progress| {
            progress.started.retain(|(other, _)| *other != call(cx));
            progress.started.insert(0, (call(cx), clock::now_ms()));
            progress.started.truncate(MAX_RUNNING);
        })?;
    }
    Ok(())
}

/// Notes an edit inside the project. The tree's fingerprint is not enough, because it leaves out ignored files.
fn files_edited(cx: &Context<'_>) -> Result<()> {
    let inside = |path: &Path| paths::resolve(path).starts_with(&cx.workspace.root);
    let mut edits = made_edits(cx.event).iter();
    if edits.any(|edit| inside(&edit.path) || matches!(&edit.change, Change::Move { to } if inside(to))) {
        cx.session.update(|progress: &mut Progress| {
            (progress.since, progress.edited) = (None, true);
        })?;
        crate::journal::results::note_edit(cx)?;
    }
    Ok(())
}

/// A key that is the same in the events before and after one command.
fn call(cx: &Context<'_>) -> u64 {
    xxh3_64(cx.event.call_id().or(cx.event.command()).unwrap_or_default().as_bytes())
}

/// Learns from a command of the agent's: a result that the gate need not get again, and which failures are old. It gives
/// the ages of the command's failures.
pub fn after_command(cx: &Context<'_>, finished: &Finished) -> Result<Option<Ages>> {
    let gate = in_force(cx);
    let proven = proven_commands(cx, gate.as_deref(), finished);
    let is_red = finished.failure.as_ref().is_some_and(Diagnosis::has_red_tests);
    if proven.is_empty() && finished.job().is_none() && !is_red {
        return Ok(None);
    }
    take_over_known(cx)?;
    let diagnosis = finished.failure.clone().or_else(|| finished.success.clone());
    let diagnosis = diagnosis.unwrap_or_else(|| Diagnosis::of(finished.output));
    let ending = Ending::read_as(Status::Exit(finished.exit.unwrap_or(1)), diagnosis, finished.output);
    let passed = finished.failure.is_none() && (finished.exit.is_none() || command::is_pass(finished.line, &ending));
    let tree = if gate.is_some() || !proven.is_empty() { Fingerprint::of(cx)? } else { None };
    let mut run = observe(cx, finished, &ending, passed, tree.map(|tree| tree.id));

    let progress = cx.session.read::<Progress>();
    let started =
        progress.started.iter().find(|(other, _)| *other == call(cx)).map_or_else(clock::now_ms, |(_, at)| *at);
    let test = gate.as_ref().map(|gate| gate.test.as_deref().unwrap_or(ANY_TEST));
    for command in proven {
        let Some(tree) = tree.filter(|tree| tree.tracked_changed <= started) else { break };
        if command == ANY_TEST && passed && is_partial_rerun(cx, finished, tree.id) {
            continue;
        }
        // A line that runs more may have failed for something else, and output that was cut cannot be given again.
        let is_alone = finished.outline.commands.len() == 1 || finished.line.trim() == command.trim();
        let is_repeatable =
            passed || command == ANY_TEST || is_alone && run.as_ref().is_some_and(|run| run.is_complete);
        Run::new(command, tree.id, started, passed, is_repeatable.then(|| ending.clone())).record(cx)?;
        if Some(command) == test {
            run.iter_mut().for_each(|run| run.kind = observed::Kind::DecidingTests);
            if passed && command != ANY_TEST {
                failing::note_suite(cx, command, None)?;
            }
        }
    }
    Ok(run.map(|run| run.remember(cx)))
}

/// What the agent's command shows. `None` if it is not known whether it passed.
fn observe<'e>(
    cx: &Context<'_>,
    finished: &Finished,
    ending: &'e Ending,
    passed: bool,
    tree: Option<u64>,
) -> Option<Observed<'e>> {
    let (diagnosis, commands) = (&ending.diagnosis, &finished.outline.commands);
    let jobs = || commands.iter().filter(|command| job_of(command).is_some());
    let has_totals = diagnosis.tally.is_some();
    let is_certain = finished.exit == Some(0) && jobs().all(|job| job.proven_by_success);
    if passed && !is_certain && !has_totals {
        return None;
    }
    let is_uncut = finished.output.len() < SURELY_WHOLE && jobs().all(|job| job.after != Join::Pipe);
    let is_complete = match jobs().count() {
        _ if passed && is_certain => true,
        0 | 1 => passed || observed::names_all_failures(diagnosis) && (is_uncut || diagnosis.counted > 0),
        _ => false,
    };
    let runs_tests = finished.job() == Some(Job::Test) || diagnosis.has_red_tests();
    Some(Observed {
        suite: observed::suite_name(
            finished.line,
            finished.outline,
            &paths::resolve(cx.event.command_dir()),
            &cx.workspace.root,
        ),
        exited_zero: finished.exit == Some(0),
        kind: if runs_tests { observed::Kind::Tests } else { observed::Kind::Check },
        diagnosis,
        passed,
        is_complete,
        tree,
    })
}

/// Whether `finished` is only a part of a test run that failed on this very tree, so that its pass changes nothing.
fn is_partial_rerun(cx: &Context<'_>, finished: &Finished, tree: u64) -> bool {
    failing::red_tests(cx).is_some_and(|red| red.is_wider_than(finished.subject()))
        && Run::current(cx, ANY_TEST, tree).is_some_and(|run| !run.passed)
}

/// The commands that rules require, and that share a word with `line`. No other is worth parsing.
fn required_in<'a>(cx: &Context<'a>, line: &str) -> impl Iterator<Item = &'a str> {
    let shares_a_word = |command: &&str| command.split_whitespace().any(|word| line.contains(word));
    cx.settings.required_commands().filter(shares_a_word)
}

/// The configured commands whose result `finished` makes certain.
fn proven_commands<'a>(cx: &Context<'a>, gate: Option<&'a Stop>, finished: &Finished) -> Vec<&'a str> {
    let (dir, root) = (cx.event.command_dir(), &cx.workspace.root);
    let configured = gate.into_iter().flat_map(Stop::commands).chain(required_in(cx, finished.line));
    let mut commands: Vec<&str> = configured.filter(|_| finished.exit.is_some()).collect();
    commands.retain(|command| same_run::proves(finished.line, finished.outline, dir, command, root));
    if let (Some(None), Some(Job::Test), Some(at)) =
        (gate.map(|gate| &gate.test), finished.job(), finished.job_position())
    {
        let certain =
            finished.failure.is_some() || (finished.exit == Some(0) && finished.outline.commands[at].proven_by_success);
        if certain && finished.outline.commands[at + 1..].iter().all(same_run::only_shows) {
            commands.push(ANY_TEST);
        }
    }
    commands
}
