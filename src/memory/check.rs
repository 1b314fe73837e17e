//! The memory's checks, which hand each kind of event to a [`Learner`].

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use super::advice::Advice;
use super::correction::{self, Correction, TOOL_PREFERENCE};
use super::learn::{CommandResult, Learned};
use super::learner::Learner;
use super::lesson::{Id, Lesson, Record};
use super::notes::{self, Background, Level, Notes};
use super::recall::Sources;
use super::step::{self, Step};
use super::store::Store;
use super::unchanged::List;
use super::workdir::Workdir;
use super::working::Runs;
use super::{blame, path_variable, preference, shared};
use crate::check::{self, Context, Report};
use crate::model::{Action, Change, FileEdit, Finding, Kind, Outcome, Start, Status, Verdict};
use crate::records::faults;
use crate::shell::Outline;
use crate::sys::clock;
use crate::{clients, guard, programs, secrets};

/// The trace's names for these checks.
const BEFORE_COMMAND: &str = "pre-bash-recall";
const BEFORE_EDIT: &str = "pre-edit-recall";
const AFTER_COMMAND: &str = "post-bash";
const ON_PROMPT: &str = "prompt-correction";

/// A longer command is not kept while it runs in the background.
const LONGEST_BACKGROUND: usize = 1000;

/// Runs whichever part of the memory the event calls for.
pub fn check(cx: &Context) -> Result<Report> {
    run(cx, true)
}

/// As [`check()`], for `learn hook`. Its output after a command does not reach the model, so no advice is counted as
/// given.
pub fn check_without_advice(cx: &Context) -> Result<Report> {
    run(cx, false)
}

fn run(cx: &Context, reaches_model: bool) -> Result<Report> {
    if !cx.settings.memory.enabled || !cx.dirs.can_store() {
        return Ok(Report::default());
    }
    match (&cx.event.kind, cx.event.call().map(|call| &call.action)) {
        // The call will not run, and the model has a refusal to read.
        (Kind::BeforeTool(_), _) if cx.verdict == Verdict::Deny => Ok(Report::default()),
        (Kind::BeforeTool(_), Some(Action::Shell { command, .. })) => Ok(before_command(cx, command, reaches_model)),
        (Kind::BeforeTool(_), Some(Action::Edit(edits))) => Ok(before_edit(cx, edits)),
        (Kind::AfterTool(_, outcome), Some(Action::Shell { command, .. })) => {
            Ok(after_command(cx, command, outcome, reaches_model))
        }
        (Kind::AfterTool(_, outcome), Some(Action::Edit(edits))) if outcome.status != Status::ToolError => {
            after_edit(cx, edits, reaches_model)
        }
        (Kind::BackgroundDone { call_id, outcome }, _) => Ok(after_background(cx, call_id, outcome, reaches_model)),
        (Kind::Prompt(prompt), _) if cx.settings.memory.from_prompts => on_prompt(cx, prompt),
        (Kind::SessionStart(start), _) => Ok(on_start(cx, *start)),
        _ => Ok(Report::default()),
    }
}

fn before_command(cx: &Context, command: &str, reaches_model: bool) -> Report {
    let (store, workdir) = (Store::for_hook(cx.dirs), workdir_at(cx, cx.event.command_dir()));
    let steps = cx.event.outline().map(|outline| step::steps_in(outline, command, &workdir)).unwrap_or_default();
    let is_relevant = |text: &str| {
        steps.iter().flat_map(Step::with_wrappers).any(|step| {
            text.contains(step.name())
                || programs::canonical_forms(&step.words).any(|form| text.contains(form.words[0]))
                || step.args().iter().any(|arg| arg.is_flag() && text.contains(&format!("\"{}", arg.text)))
        })
    };
    let shared = faults::noted("memory", shared::load(cx.dirs, cx.workspace, is_relevant)).unwrap_or_default();
    let unchanged = faults::noted("memory", List::of(cx).repeated_by(command, &workdir)).flatten();
    let unchanged = unchanged.filter(|_| !cx.event.call().is_some_and(clients::leaves_sandbox));
    let may_refuse =
        reaches_model && cx.settings.memory.deny && cx.verdict < Verdict::Ask && check::suspended(cx).is_none();
    let sources = Sources { shared: &shared.lessons, unchanged: unchanged.as_slice(), may_refuse };
    // A failure is known by its redacted line.
    let stored = if unchanged.is_none() { command.into() } else { secrets::redact(command) };

    let (mut advice, records) =
        with_learner(cx, &store, &workdir, true, |learner| learner.before(&stored, &steps, sources));
    advice.retain(|advice| !repeats_quotes(cx, advice));
    advice.extend(corrections(cx, shared.corrections, |correction| {
        steps.iter().any(|step| correction.concerns_step(step))
    }));
    let report: Report = advice.into_iter().map(|advice| finding(BEFORE_COMMAND, advice)).collect();
    if records.is_empty() {
        return report;
    }
    // A count can wait in the spool. A retirement cannot, because until it is stored every such call would open the
    // store.
    let can_wait = records.iter().all(|record| matches!(record, Record::Shown { .. }));
    report.then(move |_, _| if can_wait { store.defer(&records) } else { store.commit(&records) })
}

/// Notes that the model has been shown `line` with the quotes that zsh needs, so that the memory does not say so again.
pub fn note_quotes_shown(cx: &Context, line: &str) {
    if cx.settings.memory.enabled {
        with_notes(cx, |notes| notes.mark_told(agent(cx), quotes_for(line), Level::Fix));
    }
}

fn repeats_quotes(cx: &Context, advice: &Advice) -> bool {
    advice.yields_to_quotes && cx.event.command().is_some_and(|line| was_told(cx, quotes_for(line)))
}

fn quotes_for(line: &str) -> Id {
    Id::of(&["quotes", line])
}

fn was_told(cx: &Context, id: Id) -> bool {
    cx.session.read::<Notes>().was_told(agent(cx), id, Level::Fix)
}

fn before_edit(cx: &Context, edits: &[FileEdit]) -> Report {
    let adds = |correction: &Correction, edit: &FileEdit| match &edit.change {
        Change::Write { content } => correction.concerns_text(content),
        Change::Replace { old, new, .. } => correction.concerns_text(new) && !correction.concerns_text(old),
        Change::Delete | Change::Move { .. } => false,
    };
    let shared = faults::noted("memory", shared::load(cx.dirs, cx.workspace, |text| text.contains("[[correction]]")))
        .unwrap_or_default();
    let advice = corrections(cx, shared.corrections, |correction| edits.iter().any(|edit| adds(correction, edit)));
    advice.into_iter().map(|advice| finding(BEFORE_EDIT, advice)).collect()
}

/// The corrections that are to be applied as rewrites here.
pub fn applied_corrections(cx: &Context) -> impl Iterator<Item = &'static Correction> {
    own_corrections(cx).iter().filter(|correction| correction.apply)
}

/// The user's corrections for this project. Both the rewrite and the hint need them, and a process handles one call,
/// so the file is read only the first time.
fn own_corrections(cx: &Context) -> &'static [Correction] {
    static IN_FORCE: OnceLock<Vec<Correction>> = OnceLock::new();
    if !cx.settings.memory.enabled {
        return &[];
    }
    IN_FORCE
        .get_or_init(|| faults::noted("memory", correction::in_force(cx.dirs, &cx.workspace.key())).unwrap_or_default())
}

/// The corrections that `concerns` picks out, and that have not been said.
fn corrections(cx: &Context, shared: Vec<Correction>, concerns: impl Fn(&Correction) -> bool) -> Vec<Advice> {
    let mut found: Vec<_> = own_corrections(cx)
        .iter()
        .chain(&shared)
        .filter(|correction| concerns(correction) && may_offer(cx, correction))
        .collect();
    found.sort_by_key(|correction| std::cmp::Reverse(correction.original.len()));
    let is_news = |correction: &&Correction| {
        let about = Id::of(&[&correction.original, &correction.corrected]);
        with_notes(cx, |notes| notes.mark_told(agent(cx), about, Level::Fix))
    };
    found.into_iter().take(2).filter(is_news).map(Advice::correction).collect()
}

fn after_command(cx: &Context, command: &str, outcome: &Outcome, reaches_model: bool) -> Report {
    let command = secrets::redact(command);
    let outline = cx.event.outline().filter(|_| matches!(command, Cow::Borrowed(_)));
    let (workdir, steps) = starting_point(workdir_at(cx, cx.event.command_dir()), &command, outline, outcome.status);
    if let (Status::Background, Some(call_id)) = (outcome.status, cx.event.background_id())
        && command.len() <= LONGEST_BACKGROUND
    {
        let job =
            Background { call_id: call_id.to_owned(), command: command.clone().into_owned(), cwd: workdir.cwd.clone() };
        with_notes(cx, |notes| notes::push_bounded(&mut notes.background, job.clone(), 6));
    }
    learn(
        cx,
        &workdir,
        CommandResult { command: &command, steps: &steps, status: outcome.status, output: &outcome.output },
        reaches_model,
    )
}

/// Whether the status of the event's command is an answer and no failure: no match, a difference, the state of CI.
pub fn is_answer(cx: &Context, exit: i32, output: &str) -> bool {
    let (Some(outline), Some(command)) = (cx.event.outline(), cx.event.command()) else { return false };
    blame::is_answer(&step::steps_in(outline, command, &workdir_of(cx)), exit, output)
}

fn after_background(cx: &Context, call_id: &str, outcome: &Outcome, reaches_model: bool) -> Report {
    let job = with_notes(cx, |notes| notes.background.extract_if(.., |job| job.call_id == call_id).next());
    let Some(Background { command, cwd, .. }) = job else { return Report::default() };
    let workdir = Workdir { cwd, ..workdir_of(cx) };
    let steps = step::steps(&command, &workdir);
    learn(
        cx,
        &workdir,
        CommandResult { command: &command, steps: &steps, status: outcome.status, output: &outcome.output },
        reaches_model,
    )
}

fn learn(cx: &Context, workdir: &Workdir, result: CommandResult, reaches_model: bool) -> Report {
    let store = Store::for_hook(cx.dirs);
    let (learned, records) = with_learner(cx, &store, workdir, reaches_model, |learner| {
        let learned = learner.after(result);
        // terraphim's script sends one payload to `learn hook` and then to the main hook.
        let call = learned.failed.as_ref().map(|_| Id::of(&[cx.event.call_id().unwrap_or_default(), result.command]));
        let earlier = std::mem::replace(&mut learner.notes.captured, call.filter(|_| !reaches_model));
        if reaches_model && earlier == call {
            learner.records.retain(|record| !matches!(record, Record::Failed(_)));
        }
        learned
    });
    let Learned { failed, unchanged, advice, .. } = learned;

    // If the line threw its `PATH` away, the disk would only mislead.
    let is_open =
        |lesson: &Lesson| !path_variable::is_lost_in(result.command, &lesson.error) && !was_told(cx, lesson.id);
    let is_unadvised = advice.is_none() && reaches_model && failed.as_deref().is_some_and(is_open);
    let advice = advice.filter(|advice| !repeats_quotes(cx, advice));
    let mut report: Report = advice.into_iter().map(|advice| finding(AFTER_COMMAND, advice)).collect();
    report.findings.extend(is_unadvised.then(|| explanation(cx, workdir, result)).flatten());
    if let Some(runs) = Runs::of(result, failed.as_deref(), workdir, clock::now_ms()).filter(|_| reaches_model) {
        report = report.then(|cx, _| runs.store(cx.dirs));
    }
    if let Some(lesson) = failed {
        let found = Finding::record(AFTER_COMMAND)
            .meta("lesson", lesson.id.to_string())
            .meta("cause", serde_json::json!(lesson.cause));
        report.findings.push(found.field("failure", lesson.error).field("hidden", lesson.exit_code == 0));
    }
    for record in &records {
        let found = match record {
            Record::Followed { worked, .. } => {
                Finding::record(AFTER_COMMAND).meta("followed", true).meta("worked", *worked)
            }
            Record::Fixed { .. } => Finding::record(AFTER_COMMAND).meta("fixed", true),
            _ => continue,
        };
        report.findings.push(found.meta("lesson", record.id().to_string()));
    }
    if !records.is_empty() {
        report = report.then(move |_, _| store.commit(&records));
    }
    // `learn hook` may be the only hook, and the journal then hears of no call.
    if !reaches_model
        && cx.event.outline().map_or_else(|| guard::may_write(cx.event.shell, result.command), guard::outline_may_write)
    {
        report = report.then(|cx, _| List::of(cx).clear());
    }
    match unchanged {
        Some(failure) => report.then(|cx, _| List::of(cx).add(failure)),
        None => report,
    }
}

/// What the disk shows about a failure, unless the agent has been told just that.
fn explanation(cx: &Context, workdir: &Workdir, result: CommandResult) -> Option<Finding> {
    let text = super::explain::explain(cx, workdir, result)?;
    let is_news = with_notes(cx, |notes| notes.mark_told(agent(cx), Id::of(&[&text]), Level::Fix));
    is_news.then(|| Finding::new(AFTER_COMMAND, Verdict::Hint, secrets::redact(&text)).meta("explained", true))
}

fn after_edit(cx: &Context, edits: &[FileEdit], reaches_model: bool) -> Result<Report> {
    let workdir = workdir_of(cx);
    with_notes(cx, |notes| note_edits(notes, edits, &workdir));
    if !reaches_model {
        List::of(cx).clear()?;
    }
    Ok(Report::default())
}

pub(super) fn note_edits(notes: &mut Notes, edits: &[FileEdit], workdir: &Workdir) {
    for FileEdit { path, change } in edits {
        let content = if let Change::Write { content } = change { Some(content.as_str()) } else { None };
        notes.edit(&workdir.resolve("", &path.to_string_lossy()), content);
    }
}

fn on_prompt(cx: &Context, prompt: &str) -> Result<Report> {
    let mut stated = stated_corrections(prompt, &workdir_of(cx));
    if stated.is_empty() {
        return Ok(Report::default());
    }
    // Stating a known correction again must not replace it, which would lose its `--apply`.
    let known = correction::all(cx.dirs).unwrap_or_default();
    stated.retain(|new| !known.iter().any(|old| old.id == new.id && old.corrected == new.corrected));
    correction::add(cx.dirs, &stated)?;
    let noted = |correction: &Correction| {
        let notice = format!(
            "hookwright will remember: {} To undo: hookwright learn forget {}",
            correction.describe(),
            correction.id
        );
        Finding::record(ON_PROMPT).notice(notice).meta("lesson", correction.id.to_string())
    };
    Ok(stated.iter().map(noted).collect())
}

/// The corrections that `prompt` states.
pub(super) fn stated_corrections(prompt: &str, workdir: &Workdir) -> Vec<Correction> {
    let correction = |stated: preference::Preference| {
        Correction::new(workdir.scope(), TOOL_PREFERENCE, stated.original, stated.corrected, None)
    };
    preference::stated_in(prompt)
        .into_iter()
        .filter(|it| !super::one_off::is_one_off(it, workdir))
        .map(correction)
        .collect()
}

fn on_start(cx: &Context, start: Start) -> Report {
    if start == Start::Compact {
        with_notes(cx, Notes::forget_hints);
    }
    Store::for_hook(cx.dirs).catch_up();
    Report::default()
}

/// Runs `work` with a learner for this event, and returns its result and records.
fn with_learner<T>(
    cx: &Context,
    store: &Store,
    workdir: &Workdir,
    reaches_model: bool,
    work: impl Fn(&mut Learner) -> T,
) -> (T, Vec<Record>) {
    with_notes(cx, |notes| {
        let is_safe = |command: &str| is_safe(cx, command);
        let history = Learner::of_history(store, workdir, notes, &cx.event.session_id, clock::now_ms());
        let mut learner =
            Learner { agent: reaches_model.then(|| agent(cx)), is_live: true, is_safe: &is_safe, ..history };
        (work(&mut learner), learner.records)
    })
}

/// Runs `work` on the session's notes or, if they cannot be kept, on empty ones: a failure is still worth storing.
fn with_notes<T>(cx: &Context, work: impl Fn(&mut Notes) -> T) -> T {
    faults::noted("memory", cx.session.update(&work)).unwrap_or_else(|| work(&mut Notes::default()))
}

fn agent<'a>(cx: &Context<'a>) -> &'a str {
    cx.event.agent_id.as_deref().unwrap_or_default()
}

fn workdir_of(cx: &Context) -> Workdir {
    Workdir { shell: cx.event.shell, ..Workdir::of(cx.workspace) }
}

fn workdir_at(cx: &Context, dir: &Path) -> Workdir {
    let workdir = workdir_of(cx);
    if dir == cx.event.cwd { workdir } else { Workdir { cwd: crate::paths::resolve(dir), ..workdir } }
}

/// The folder in which a finished command started, and its steps. After a `cd` that worked, Claude Code reports the new
/// folder, so that `cd` is undone here.
pub(super) fn starting_point(
    mut workdir: Workdir,
    command: &str,
    outline: Option<&Outline>,
    status: Status,
) -> (Workdir, Vec<Step>) {
    let steps =
        outline.map_or_else(|| step::steps(command, &workdir), |outline| step::steps_in(outline, command, &workdir));
    let moves = steps.iter().filter(|step| step.program() == "cd").filter_map(|step| step.args().last());
    let way = crate::paths::normalize(&moves.map(|word| &word.text).collect::<std::path::PathBuf>());
    let has_moved =
        status == Status::Exit(0) && way.is_relative() && way.iter().next().is_some() && workdir.cwd.ends_with(&way);
    if !has_moved || workdir.cwd.join(&way).is_dir() {
        return (workdir, steps);
    }
    workdir.cwd = workdir.cwd.ancestors().nth(way.iter().count()).unwrap_or(&workdir.root).to_owned();
    let steps = step::steps(command, &workdir);
    (workdir, steps)
}

fn finding(check: &str, advice: Advice) -> Finding {
    let verdict = if advice.refuses { Verdict::Deny } else { Verdict::Hint };
    Finding::new(check, verdict, secrets::redact(&advice.text)).learned().meta("lesson", advice.id.to_string())
}

/// Whether the guard would let `command` run unasked, whatever has been allowed or paused.
pub(super) fn is_safe(cx: &Context, command: &str) -> bool {
    !guard::judge(cx, command).verdict().stops()
}

/// Whether a correction may be offered: it is about files, or the guard passes what it says to run.
pub(super) fn may_offer(cx: &Context, correction: &Correction) -> bool {
    correction.is_about_files() || is_safe(cx, &correction.corrected)
}
