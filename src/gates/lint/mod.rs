//! Lints the files that a call has changed and tells the model what was found, and gives the stop gate the findings
//! that are new.

mod changes;
mod linter;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stop::Progress;
use super::{known, stop, weakened};
use crate::check::{Context, Report};
use crate::diagnose::Problem;
use crate::journal::log::FileChange;
use crate::journal::{Content, Fingerprint, Seen, Work};
use crate::model::{Action, Change, FileEdit, Finding, Verdict};
use crate::records::{State, faults};
use crate::shell::{self, Outline};
use crate::sys::{FileStamp, clock};
use crate::{paths, text};
use changes::Written;
use linter::{CHECK, Linter, Runs};

/// How many of the files that one command has changed are linted at once. The stop gate sees to the rest.
const MAX_AFTER_COMMAND: usize = 10;

/// How long the stop gate goes on linting, so that the tests still have time.
const TIME_AT_STOP: Duration = Duration::from_secs(120);

/// How many results a session keeps, and how many findings of each.
const MAX_RESULTS: usize = 500;
const MAX_LINES: usize = 10;

/// The git subcommands that write other people's work into files.
const BRINGING: &[&str] =
    &["checkout", "switch", "restore", "reset", "pull", "merge", "rebase", "cherry-pick", "revert", "stash"];

/// The last result of each linter on each file in this session, the latest last.
#[derive(Default, Serialize, Deserialize)]
struct Results(Vec<Linted>);

impl State for Results {
    const NAME: &'static str = "lint";
}

#[derive(Clone, Serialize, Deserialize)]
struct Linted {
    /// From the project's root.
    file: String,
    /// A hash of the linter's command.
    linter: u64,
    /// When it ended, and the file's change time then.
    at: u64,
    changed: i64,
    /// The new findings: how many, and the first of them.
    count: usize,
    lines: Vec<String>,
}

/// What the stop gate is told.
#[derive(Default)]
pub(super) struct AtStop {
    /// The new findings in the files that the turn changed: how many, and the first of them.
    pub count: usize,
    pub lines: Vec<String>,
    pub has_run: bool,
    /// That some files were not linted.
    pub remark: Option<String>,
    /// For the user.
    pub aside: Report,
}

/// The check after a file tool.
pub fn after_edit(cx: &Context<'_>) -> Result<Report> {
    if cx.settings.lint.commands.is_empty() {
        return Ok(Report::default());
    }
    let edits = super::made_edits(cx.event);
    let mut written: Vec<&Path> = edits.iter().filter_map(written_path).collect();
    written.dedup();
    let mut pass = Pass::new(cx);
    for path in written {
        let resolved = paths::resolve(path);
        let by_edits = || Written::by_edits(&resolved, edits.iter().filter(|edit| edit.path == path));
        pass.lint(&resolved, Some(&by_edits));
    }
    Ok(pass.finish())
}

fn written_path(edit: &FileEdit) -> Option<&Path> {
    match &edit.change {
        Change::Write { .. } | Change::Replace { .. } => Some(&edit.path),
        Change::Move { to } => Some(to),
        Change::Delete => None,
    }
}

/// The check after any other call that may write. `seen` is what the journal found.
pub fn after_change(cx: &Context<'_>, seen: &Seen) -> Result<Report> {
    if cx.settings.lint.commands.is_empty()
        || cx.event.call().is_some_and(|call| matches!(call.action, Action::Edit(_)))
    {
        return Ok(Report::default());
    }
    let changes = seen.changes.iter().filter(|changes| !changes.unsure).flat_map(|changes| &changes.files);
    let written = changes.filter(|change| is_written(change, || cx.event.outline().is_some_and(brings_in)));
    let files = lintable(cx, written.map(|change| change.path.clone()).collect());
    let mut pass = Pass::new(cx);
    let done = files.iter().take(MAX_AFTER_COMMAND).take_while(|_| !cx.time_left().is_zero());
    let done = done.map(|file| pass.lint(file, None)).count();
    if done < files.len() {
        let text = format!("Only the first {done} of the {} files that this changed were linted.", files.len());
        pass.findings.push(Finding::new(CHECK, Verdict::Hint, text).meta("not_linted", files.len() - done));
    }
    Ok(pass.finish())
}

/// The new findings in the files that the session has changed since the time in `work`. A file is linted again only if
/// its result may have changed.
pub(super) fn at_stop(cx: &Context<'_>, work: Option<(&Work, u64)>) -> AtStop {
    let (root, results) = (&cx.workspace.root, cx.session.read::<Results>().0);
    let began = cx.session.read::<Progress>().began.unwrap_or(0);
    let changed = work.map(|(work, began)| work.files_since(began)).unwrap_or_default();
    let last_steps = changed.iter().filter_map(|file| file.steps.last());
    let written =
        last_steps.filter(|(call, change)| is_written(change, || brings_in(&shell::outline(&call.start.subject))));
    let mut files = lintable(cx, written.map(|(_, change)| change.path.clone()).collect());
    if work.is_none() {
        files
            .extend(results.iter().filter(|it| it.at >= began).map(|it| root.join(&it.file)).filter(|it| it.is_file()));
    }

    // A finding may be cured in another file, such as the linter's settings.
    let tracked_changed = Fingerprint::of(cx).ok().flatten().map_or(u64::MAX, |tree| tree.tracked_changed);
    let is_quiet_since = |at| tracked_changed <= at && work.is_none_or(|(work, _)| work.files_since(at + 1).is_empty());
    let (mut found, mut pass, started, mut skipped) = (AtStop::default(), Pass::new(cx), Instant::now(), 0);
    for path in &files {
        let Ok(file) = path.strip_prefix(root) else { continue };
        for linter in Linter::all_for(cx, file) {
            let holds =
                |it: &&Linted| Some(it.changed) == change_time(path) && (it.count == 0 || is_quiet_since(it.at));
            let result = match results.iter().find(|it| it.is_of(&linter)).filter(holds) {
                Some(result) => Some(result.clone()),
                None if started.elapsed() < TIME_AT_STOP => pass.lint_with(&linter, path, None),
                None => {
                    skipped += 1;
                    None
                }
            };
            found.count += result.as_ref().map_or(0, |result| result.count);
            found.lines.extend(result.into_iter().flat_map(|result| result.lines));
        }
    }
    found.has_run = !pass.runs.is_empty();
    found.remark = (skipped > 0).then(|| format!("There was no time for {}.", text::counted(skipped, "more lint run")));
    found.aside = pass.finish();
    // A hint would make the agent go on working, so only what is for the user is kept.
    found.aside.findings.retain_mut(|finding| {
        if finding.source != CHECK {
            return true;
        }
        let text = std::mem::take(&mut finding.text);
        finding.notice =
            finding.notice.take().or(finding.meta.contains_key("timed_out").then(|| format!("hookwright: {text}")));
        finding.verdict = Verdict::Pass;
        finding.notice.is_some()
    });
    found
}

/// Whether a change left content of the agent's. What a command that `brings_in` left as a commit has it is not that.
fn is_written(change: &FileChange, brings_in: impl FnOnce() -> bool) -> bool {
    change.after.as_ref().is_some_and(|after| !matches!(after.content, Content::Committed(_)) || !brings_in())
}

fn brings_in(outline: &Outline) -> bool {
    let is_bringing =
        |command: &shell::Simple| command.args().iter().any(|word| BRINGING.contains(&word.text.as_str()));
    outline.commands.iter().any(|command| command.program() == Some("git") && is_bringing(command))
}

/// Those of `files` that have a linter, and are neither ignored nor a tool's output.
fn lintable(cx: &Context<'_>, mut files: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let has_linter = |file| Linter::all_for(cx, file).next().is_some();
    files = files
        .iter()
        .filter(|path| path.strip_prefix(&cx.workspace.root).is_ok_and(has_linter) && path.is_file())
        .cloned()
        .collect();
    let left_out = if files.is_empty() {
        Default::default()
    } else {
        Fingerprint::left_out(cx, files.iter().map(PathBuf::as_path))
    };
    files.into_iter().filter(|path| !left_out.contains(path)).collect()
}

fn change_time(path: &Path) -> Option<i64> {
    FileStamp::of(path).map(|stamp| stamp.changed)
}

impl Linted {
    fn is_of(&self, linter: &Linter<'_>) -> bool {
        self.linter == xxh3_64(linter.command.as_bytes()) && self.file == linter.file.to_string_lossy()
    }
}

/// The linting of some files in one event.
struct Pass<'a> {
    cx: &'a Context<'a>,
    runs: Runs,
    work: OnceCell<Option<Work>>,
    findings: Vec<Finding>,
    results: Vec<Linted>,
}

/// Finds the lines that a file tool has just written.
type ByEdits<'e> = Option<&'e dyn Fn() -> Written>;

impl<'a> Pass<'a> {
    fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, runs: Runs::default(), work: OnceCell::new(), findings: Vec::new(), results: Vec::new() }
    }

    fn lint(&mut self, path: &Path, by_edits: ByEdits<'_>) {
        let Some(file) = path.strip_prefix(&self.cx.workspace.root).ok().filter(|_| path.is_file()) else { return };
        for linter in Linter::all_for(self.cx, file) {
            self.lint_with(&linter, path, by_edits);
        }
    }

    /// The result is for the stop gate, so there is none while that is off.
    fn lint_with(&mut self, linter: &Linter<'_>, path: &Path, by_edits: ByEdits<'_>) -> Option<Linted> {
        let (cx, ran) = (self.cx, linter.run(&mut self.runs));
        let by_session = OnceCell::new();
        let by_session = || by_session.get_or_init(|| written_by_session(cx, &self.work, path, by_edits));
        let is_gated = stop::is_on(cx);
        let mut new = Vec::new();
        match ran {
            Err(finding) => self.findings.extend(finding.map(|finding| *finding)),
            Ok(problems) => {
                if !problems.is_empty() {
                    let by_call = by_edits.map(|by_edits| by_edits());
                    let written = if let Some(by_call) = &by_call { by_call } else { by_session() };
                    self.findings.push(linter.report(problems.clone(), written));
                }
                if is_gated {
                    new = new_among(cx, linter, problems, by_session);
                }
            }
        }
        let result = is_gated.then(|| Linted {
            file: linter.file.to_string_lossy().into_owned(),
            linter: xxh3_64(linter.command.as_bytes()),
            at: clock::now_ms(),
            changed: change_time(path).unwrap_or_default(),
            count: new.len(),
            lines: new.iter().take(MAX_LINES).map(|problem| problem.describe(&cx.workspace.root)).collect(),
        });
        self.results.extend(result.clone());
        result
    }

    fn finish(mut self) -> Report {
        if !self.results.is_empty() {
            let store = |Results(all): &mut Results| {
                all.retain(|old| !self.results.iter().any(|new| new.linter == old.linter && new.file == old.file));
                all.append(&mut self.results);
                all.drain(..all.len().saturating_sub(MAX_RESULTS));
            };
            faults::noted("lint", self.cx.session.update(store));
        }
        let mut report = Report::from_iter(self.findings);
        report.absorb(self.runs.losses);
        report
    }
}

/// All that the session has done to the file at `path`. With the journal off, only the latest edit is known.
fn written_by_session(cx: &Context<'_>, work: &OnceCell<Option<Work>>, path: &Path, by_edits: ByEdits<'_>) -> Written {
    let texts = |work: &Work| {
        let of = |path: &Path| faults::noted("lint", work.texts_since(cx, 0, |it| it == path));
        let mut change = of(path)?.pop();
        // To move a file is not to write its lines.
        if let Some((change, former)) = change.as_mut().zip(work.former_path(path).and_then(|it| of(it)?.pop())) {
            change.old = former.old;
        }
        Some(change)
    };
    match work.get_or_init(|| Work::of(cx)).as_ref().and_then(texts) {
        Some(change) => change.map(|change| Written::by_journal(path, &change)).unwrap_or_default(),
        None => by_edits.map(|by_edits| by_edits()).unwrap_or_default(),
    }
}

/// Records a linter's findings in a file, and gives those that the session has caused.
fn new_among<'w>(
    cx: &Context<'_>,
    linter: &Linter<'_>,
    problems: Vec<Problem>,
    written: impl Fn() -> &'w Written,
) -> Vec<Problem> {
    if !problems.is_empty() {
        faults::noted("lint", weakened::note_findings(cx, linter.file));
    }
    let began = cx.session.read::<Progress>().began.unwrap_or(u64::MAX);
    known::new_findings(cx, linter.command, linter.file, problems, |problem, last| {
        written().has_line_of(problem) || written().removed_subject_of(problem) || last.is_some_and(|it| it.at >= began)
    })
}
