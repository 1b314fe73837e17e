//! The user's own checks, from `[[checks]]` in the settings, and calling the person back.
//!
//! A check is a shell command that gets the event in Claude Code's shape, whichever client sent it. Only trusted
//! settings can name one. It can object but never permit, and one that crashes or hangs is reported and passed over.

pub mod attention;
mod notify;
mod run;
pub mod stop;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use run::{Answer, Subject, run};

use crate::check::{Context, Report};
use crate::clients::common_shape;
use crate::config::{Level, Occasion, UserCheck};
use crate::journal::{self, Seen};
use crate::model::{Action, Change, Finding, Footprint, Kind, Status, Verdict};
use crate::records::faults;
use crate::workspace::Classifier;
use crate::{paths, secrets, text, undo};

/// The name of these checks in the trace, and in the fault log when a command of the user's fails.
pub const CHECK: &str = "user-check";

/// Runs the checks for a session's start, a prompt, and a tool that has run.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let occasion = match cx.event.kind {
        Kind::SessionStart(_) => Occasion::SessionStart,
        Kind::Prompt(_) => Occasion::Prompt,
        _ => Occasion::AfterTool,
    };
    Ok(run_all(cx, occasion, || named_files(cx), false))
}

/// Runs the checks for a tool that is about to run, and for the commit that it makes. A refused call needs none.
pub fn before_tool(cx: &Context<'_>, footprint: &Footprint) -> Report {
    if cx.verdict == Verdict::Deny || !matches!(cx.event.kind, Kind::BeforeTool(_)) {
        return Report::default();
    }
    let mut report = run_all(cx, Occasion::BeforeTool, || [named_files(cx), footprint.changes.clone()].concat(), false);
    if footprint.commits && report.verdict() != Verdict::Deny {
        report.absorb(run_all(cx, Occasion::Commit, || footprint.staged.clone(), false));
    }
    report
}

/// Runs the checks for the files that a call has changed. `seen` is what the journal found, if it could look.
pub fn after_change(cx: &Context<'_>, seen: Option<&Seen>) -> Report {
    let changed = || {
        let changes = seen.into_iter().flat_map(Seen::all_changes).filter(|changes| !changes.unsure);
        let has_failed = cx.event.outcome().is_some_and(|outcome| outcome.status == Status::ToolError);
        // A file tool says what it changes, also with the journal off.
        let named = if has_failed { Vec::new() } else { named_files(cx) };
        changes.flat_map(|changes| &changes.files).map(|file| file.path.clone()).chain(named).collect()
    };
    run_all(cx, Occasion::AfterChange, changed, false)
}

/// The files that a file tool is about.
fn named_files(cx: &Context<'_>) -> Vec<PathBuf> {
    let named: Vec<&Path> = match cx.event.call().map(|call| &call.action) {
        Some(Action::Edit(edits)) => {
            let moved =
                edits.iter().filter_map(|edit| if let Change::Move { to } = &edit.change { Some(&**to) } else { None });
            edits.iter().map(|edit| &*edit.path).chain(moved).collect()
        }
        _ => cx.event.path().into_iter().collect(),
    };
    named.into_iter().map(paths::resolve).collect()
}

/// The checks that are on for `occasion`.
fn on<'a>(cx: &Context<'a>, occasion: Occasion) -> impl Iterator<Item = &'a UserCheck> {
    let settings = cx.settings;
    settings
        .checks
        .iter()
        .filter(move |it| it.on == occasion && settings.level(&it.full_id(), Level::Deny) != Level::Off)
}

/// Runs the checks for `occasion` that concern the event and these files, in the order of the settings.
fn run_all(cx: &Context<'_>, occasion: Occasion, files: impl FnOnce() -> Vec<PathBuf>, was_sent_back: bool) -> Report {
    let fits_tool = |check: &&UserCheck| {
        check.tool.is_empty() || cx.event.call().is_some_and(|it| common_shape::is_tool(it, &check.tool))
    };
    let checks: Vec<&UserCheck> = on(cx, occasion).filter(fits_tool).collect();
    let mut report = Report::default();
    if checks.is_empty() {
        return report;
    }
    let mut files = files();
    files.sort();
    files.dedup();
    for check in checks {
        let files = chosen_files(cx, check, &files);
        if files.is_empty() && (check.needs_files() || occasion == Occasion::AfterChange) {
            continue;
        }
        let subject = Subject { files: &files, was_sent_back };
        let answer = match occasion {
            Occasion::Stop => stop::answer(cx, check, &subject, &mut report),
            // These may well write, as a formatter does. Before a tool, the journal has yet to save for the call itself.
            _ if occasion.counts_any_failure() => run_as_call(cx, check, &subject, &mut report),
            _ => run(cx, check, &subject),
        };
        report.findings.extend(findings(cx, check, answer));
    }
    report
}

/// Runs `check` as a call in the journal. What it destroys is told in `report`.
fn run_as_call(cx: &Context<'_>, check: &UserCheck, subject: &Subject<'_>, report: &mut Report) -> Answer {
    let (answer, seen) = journal::as_call(cx, &check.run, || run(cx, check, subject));
    report.absorb(undo::tell(cx, seen));
    answer
}

/// Those of `files` that the check is about. With no `paths`, that is all that are in the project.
pub fn chosen_files(cx: &Context<'_>, check: &UserCheck, files: &[PathBuf]) -> Vec<PathBuf> {
    let classifier = Classifier::new(cx.workspace, &[]);
    let is_chosen = |path: &&PathBuf| match &*check.paths {
        [] => classifier.project_of(path).is_some(),
        globs => globs.iter().any(|glob| classifier.fits(glob, path)),
    };
    files.iter().filter(is_chosen).filter(|path| !path.is_dir()).cloned().collect()
}

/// What an answer comes to at this moment. The first finding is the check's line in the trace.
fn findings(cx: &Context<'_>, check: &UserCheck, answer: Answer) -> Vec<Finding> {
    let Answer { reply, fault, duration, .. } = answer;
    let id = check.full_id();
    let most = match check.on {
        Occasion::BeforeTool | Occasion::Commit | Occasion::Prompt | Occasion::Stop => Verdict::Deny,
        Occasion::AfterTool | Occasion::AfterChange => Verdict::Hint,
        Occasion::SessionStart | Occasion::Attention => Verdict::Pass,
    };
    let verdict = match reply.verdict.min(most).min(cx.settings.level(&id, Level::Deny).verdict()) {
        // Only a tool can be asked about, and a hint at a stop would never be read.
        Verdict::Ask | Verdict::Hint if check.on == Occasion::Stop => Verdict::Pass,
        Verdict::Ask if check.on == Occasion::Prompt => Verdict::Hint,
        verdict => verdict,
    };
    let objection = reply.verdict.stops().then(|| format!("{id} objects: {}", secrets::redact(&reply.reason)));
    // What follows a program's output, such as the offer of `allow`, must not read as a part of it.
    let text = objection.clone().map(|text| if text.contains('\n') { text + "\n" } else { text });
    let mut own = Finding::new(CHECK, verdict, text.unwrap_or_default()).rule(&id);
    own = own.meta("check_ms", duration.as_millis() as u64);

    let mut notices = Vec::from_iter(objection.filter(|_| verdict == Verdict::Pass));
    if let Some(fault) = fault {
        let notice = format!("{id} {fault}");
        faults::note(CHECK, &notice);
        notices.extend(cx.session.first_time(&notice).then(|| format!("{notice}\nIt was passed over.")));
        own = own.field("failure", notice);
    }
    let mut findings = Vec::new();
    if !reply.input.is_empty() && verdict != Verdict::Deny && check.on == Occasion::BeforeTool {
        let command = reply.input.get("command").and_then(|command| command.as_str());
        match command.zip(cx.event.command()).filter(|_| cx.event.abilities.rewrite) {
            Some((new, old)) if new == old => {}
            Some((new, _)) => {
                let text = format!("{id} had this run instead: `{}`", secrets::redact(new));
                findings.push(Finding::rewrite(CHECK, new.to_owned(), text).rule(&id));
            }
            None => {
                let notice = format!("{id} changed a tool's input, but only a shell command can be changed.");
                notices.extend(cx.session.first_time(&notice).then_some(notice));
            }
        }
    }
    let mut notices: Vec<String> = notices.iter().map(|notice| format!("hookwright: {notice}")).collect();
    notices.extend(Some(reply.notice).filter(|notice| !notice.is_empty()));
    own.notice = (!notices.is_empty()).then(|| text::strip_ansi(&secrets::redact(&notices.join("\n"))).into_owned());
    if !reply.context.is_empty() && !matches!(check.on, Occasion::Stop | Occasion::Attention) {
        findings.push(Finding::new(CHECK, Verdict::Hint, secrets::redact(&reply.context)).rule(&id));
    }
    [own].into_iter().chain(findings).collect()
}
