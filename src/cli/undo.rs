//! `undo`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::output::{self, Tone, paint};
use crate::journal::budget::Budget;
use crate::journal::store::Store;
use crate::sys::clock;
use crate::sys::dirs::Dirs;
use crate::text::{self, counted, printable};
use crate::undo::rewind::{self, Left, Reason, Request, Site, Span, Subject, Target, Undo};
use crate::undo::{self, Difference, Manifest, Summary};
use crate::{journal, paths};

/// How many names a snapshot shows in the list, and how many changes a restore does.
const LISTED_NAMES: usize = 5;
const LISTED_CHANGES: usize = 40;
const COMMAND_WIDTH: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A snapshot's or a call's id, or the start of one [default: the latest loss in this worktree]
    #[arg(conflicts_with_all = ["turn", "session"])]
    id: Option<String>,
    /// Revert the latest turn that changed something; each time, the one before
    #[arg(long)]
    turn: bool,
    /// Revert a whole run, or with --turn that run's latest turn [default: this worktree's latest run]
    #[arg(long, value_name = "RUN")]
    session: Option<Option<String>>,
    /// Touch only this file or folder; may be repeated. With --list, show its saved versions
    #[arg(long)]
    path: Vec<PathBuf>,
    /// Revert conflicts and unsure changes too, or restore a loss again over newer work
    #[arg(long, conflicts_with_all = ["list", "all"])]
    force: bool,
    /// List this worktree's snapshots, newest first, and what is not covered
    #[arg(long, short, conflicts_with_all = ["id", "dry_run", "turn", "session"])]
    list: bool,
    /// List those of every project
    #[arg(long, short, conflicts_with_all = ["id", "dry_run", "turn", "session"])]
    all: bool,
    /// Show the difference, and change nothing
    #[arg(long, short = 'n', visible_aliases = ["preview", "diff"])]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let dirs = Dirs::from_env();
    let store = Store::new(&dirs);
    // The user may be in the very folder that was deleted, and then only `PWD` still names it.
    let cwd = std::env::current_dir().ok().or_else(|| crate::sys::dirs::absolute_var("PWD"));
    let site = Site::new(&dirs, &store, cwd.as_deref());
    let resolve = |path: &PathBuf| {
        let whole = if path.is_absolute() { Some(path.clone()) } else { cwd.as_ref().map(|cwd| cwd.join(path)) };
        whole.map(|path| paths::resolve_parent(&path)).context("cannot tell the current directory; give the whole path")
    };
    let paths = args.path.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    if args.list || args.all {
        if paths.is_empty() { list(&site, args) } else { list_versions(&site, &paths, args.json) }?;
        return list_gaps(&site, &paths, args.json).map(|()| ExitCode::SUCCESS);
    }
    let target = match (args.id.clone(), args.session.clone()) {
        (Some(id), _) => Target::Id(id),
        (None, run) if args.turn => Target::Turn { run: run.flatten() },
        (None, Some(run)) => Target::Session { run },
        (None, None) => Target::Latest,
    };
    let mut held = store.lock(&Budget::ample())?;
    let undo = Undo::prepare(&site, &mut held, &Request { target, paths, force: args.force })?;
    if args.dry_run { preview(&site, &undo, args) } else { restore(&site, &undo, args.json) }
}

fn list(site: &Site<'_>, args: &Args) -> Result<()> {
    let mut found: Vec<Manifest> = site.store.snapshots()?.collect();
    // Outside any project all snapshots are listed, since the user is probably looking for a project that is gone.
    let is_nowhere =
        site.workspace.as_ref().is_none_or(|here| here.repo.is_none()) && !found.iter().any(|it| site.owns(it));
    let total = found.len();
    found.retain(|manifest| args.all || is_nowhere || site.owns(manifest));
    if args.json {
        return output::json(&found.iter().map(Summary::of).collect::<Vec<_>>());
    }
    for manifest in &found {
        let summary = Summary::of(manifest);
        println!("{}", heading(&summary.id, &summary.time, &summary.command));
        let project = if site.owns(manifest) { String::new() } else { format!("in {}: ", summary.project) };
        println!("{:width$}  {}", "", printable(&(project + &contents(&summary))), width = summary.id.len());
    }
    match (found.len(), total) {
        (_, 0) => println!("There are no snapshots."),
        (0, others) => println!("There are no snapshots of this worktree. `--all` lists {others} of other projects."),
        _ => {}
    }
    Ok(())
}

fn list_versions(site: &Site<'_>, paths: &[PathBuf], as_json: bool) -> Result<()> {
    let versions = rewind::saved_versions(site, paths)?;
    if as_json {
        return output::json(&versions);
    }
    for version in &versions {
        println!("{}", heading(&version.id, &version.time, &format!("before {}", version.command)));
        let size = counted(version.bytes as usize, "byte");
        println!("{:width$}  {}, {size}", "", printable(&version.path), width = version.id.len());
    }
    match versions.is_empty() {
        true => println!("There are no saved versions."),
        false => println!("`hookwright undo ID --path PATH` brings one back."),
    }
    Ok(())
}

/// Beside JSON, which is a list of something else, this goes to stderr.
fn list_gaps(site: &Site<'_>, paths: &[PathBuf], as_json: bool) -> Result<()> {
    let Some(project) = &site.project else { return Ok(()) };
    let tree = journal::last_seen(site.store, &project.worktree_key())?;
    let mut gaps = journal::uncovered(&tree)?;
    gaps.retain(|(gap, _)| paths.is_empty() || paths.iter().any(|path| path.starts_with(gap) || gap.starts_with(path)));
    let passed_over = journal::describe_passed_over(project, &tree)?.filter(|_| paths.is_empty());
    for line in journal::describe_gaps(project, gaps).into_iter().chain(passed_over) {
        if as_json {
            eprintln!("Not covered: {line}.")
        } else {
            println!("{} {line}.", paint(Tone::WARN, "Not covered:"))
        }
    }
    Ok(())
}

fn preview(site: &Site<'_>, undo: &Undo, args: &Args) -> Result<ExitCode> {
    let differences = undo::preview(site.store, &undo.manifest)?;
    if args.json {
        output::json(&as_json(undo, &differences))?;
        return Ok(ExitCode::SUCCESS);
    }
    show(undo, &differences, usize::MAX);
    for patch in differences.iter().filter_map(|difference| difference.patch.as_ref()) {
        println!();
        patch.lines().for_each(|line| println!("{}", output::diff_line(line)));
    }
    match (differences.len(), &undo.subject) {
        (0, Subject::Snapshot(_)) => println!("Everything is already as this snapshot has it."),
        (0, Subject::Rewind(_)) => println!("Nothing would be changed."),
        (count, Subject::Snapshot(summary)) if args.path.is_empty() => {
            println!("\n`hookwright undo {}` would make {}.", summary.id, counted(count, "change"));
        }
        (count, _) => println!("\nWithout `--dry-run` this would make {}.", counted(count, "change")),
    }
    Ok(ExitCode::SUCCESS)
}

fn restore(site: &Site<'_>, undo: &Undo, wants_json: bool) -> Result<ExitCode> {
    let restored = undo.carry_out(site)?;
    restored.failures.iter().for_each(output::error);
    let status = output::status(restored.failures.is_empty() && undo.left.is_empty());
    if wants_json {
        let mut value = as_json(undo, &restored.differences);
        value["backup"] = json!(restored.backup);
        value["failures"] = restored.failures.iter().map(|error| format!("{error:#}")).collect();
        output::json(&value)?;
        return Ok(status);
    }
    show(undo, &restored.differences, LISTED_CHANGES);
    match (restored.failures.len(), undo.left.len(), restored.differences.len(), &undo.subject) {
        (0, 0, 0, Subject::Snapshot(_)) => {
            println!("Everything is already as this snapshot has it. `hookwright undo --list` shows others.");
        }
        (0, 0, 0, Subject::Rewind(_)) => println!("There is nothing left to revert."),
        (0, 0, ..) => println!("{}", paint(Tone::GOOD, "Restored.")),
        (0, left, ..) => println!("{}", paint(Tone::WARN, format!("Not all was reverted: {left} left alone."))),
        (failed, ..) => {
            println!("{}", paint(Tone::BAD, format!("Not all was restored: {}.", counted(failed, "error"))))
        }
    }
    if let Some(backup) = restored.backup {
        println!("To take this back: hookwright undo {backup}");
    }
    Ok(status)
}

fn as_json(undo: &Undo, changes: &[Difference]) -> Value {
    match &undo.subject {
        Subject::Snapshot(summary) if undo.left.is_empty() => json!({"snapshot": summary, "changes": changes}),
        Subject::Snapshot(summary) => json!({"snapshot": summary, "changes": changes, "left": undo.left}),
        Subject::Rewind(rewind) => {
            json!({"rewind": rewind, "changes": changes, "left": undo.left, "irreversible": undo.irreversible})
        }
    }
}

/// Prints what is taken back, the first `max` changes, and all that stays.
fn show(undo: &Undo, changes: &[Difference], max: usize) {
    let (name, time, title) = match &undo.subject {
        Subject::Snapshot(summary) => (summary.id.clone(), &summary.time, &summary.command),
        Subject::Rewind(rewind) => {
            let name = match &rewind.span {
                Span::Session => format!("run {}", rewind.run),
                Span::Turn { turn } => format!("turn {turn} of run {}", rewind.run),
                Span::Call { call } => call.clone(),
            };
            (name, &rewind.time, &rewind.title)
        }
    };
    println!("{}", heading(&name, time, title));
    output::list(changes, max, describe);
    if !undo.left.is_empty() {
        println!("Left alone:");
        let line = |Left { name, reason, detail }: &Left| {
            format!("{:8} {} ({})", reason.name(), printable(name), printable(detail))
        };
        output::list(&undo.left, max, line);
    }
    if undo.left.iter().any(|left| left.reason != Reason::NoCopy) {
        println!("Add `--force` to revert conflicts and unsure changes too, and `--path` to choose among them.");
    }
    if !undo.irreversible.is_empty() {
        println!("Cannot be taken back:");
        output::list(&undo.irreversible, max, |what| printable(what).into_owned());
    }
}

fn heading(name: &str, time: &str, title: &str) -> String {
    let time = paint(Tone::DIM, clock::local(time, "%Y-%m-%d %H:%M:%S"));
    format!("{}  {time}  {}", paint(Tone::WARN, printable(name)), printable(&text::clip(title, COMMAND_WIDTH)))
}

fn contents(summary: &Summary) -> String {
    let mut names = summary.contents();
    let more = names.len().saturating_sub(LISTED_NAMES);
    names.truncate(LISTED_NAMES);
    match (names.is_empty(), more) {
        (true, _) => "no content, only what to remove".to_owned(),
        (_, 0) => names.join(", "),
        _ => format!("{} and {more} more", names.join(", ")),
    }
}

fn describe(difference: &Difference) -> String {
    let detail = difference.detail.as_deref().map(|detail| format!(" ({})", printable(detail))).unwrap_or_default();
    format!("{} {:7} {}{detail}", difference.action.name(), difference.kind, printable(&difference.name))
}
