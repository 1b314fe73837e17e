//! Recording a call that may write: a look before it, so that all is saved, and a look after it, to see what it did.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::authors::{CallId, OpenCall};
use super::coverage::Coverage;
use super::log::{CallStart, Changes, Happening, RunLog};
use super::look::{Depth, Request};
use super::worktree::Journal;
use super::{Seen, excerpt, mentions, with_journal};
use crate::check::Context;
use crate::config::Saves;
use crate::model::{Action, Footprint, Status, Verdict};
use crate::paths;
use crate::records::{State, faults};
use crate::sys::{Nanos, clock};

/// Up to this many entries, a second walk after each call costs little.
const TWO_WALKS_UP_TO: i64 = 5_000;

/// Above this many, every file is looked at only when a turn begins and ends.
pub const ONE_WALK_UP_TO: i64 = 100_000;

/// A call keeps this many of the paths that it names. The walk finds the rest of those inside the project, and the
/// guard's snapshot has those that it destroys outside.
pub const MAX_NAMED: usize = 1_000;

/// A call that never ends leaves its place in the session's list, so only the latest are kept.
const MAX_BEGUN: usize = 24;

/// A client's own figure for how long a tool ran is taken to be right to within this.
const DURATION_SLACK: Duration = Duration::from_secs(2);

/// Stands for the tool in a call that is hookwright's own.
pub(super) const OWN_TOOL: &str = "hookwright";

/// A call that has begun. The event after it may come from another directory, so this says where it is recorded.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Begun {
    key: u64,
    id: CallId,
    worktrees: Vec<String>,
    snapshot: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct BegunCalls(Vec<Begun>);

impl State for BegunCalls {
    const NAME: &'static str = "journal-calls";
}

/// Saves all that the event's call could destroy. `snapshot` is that of the losses which the guard foresaw.
pub fn before_call(cx: &Context<'_>, footprint: &Footprint, snapshot: Option<&str>) -> Result<Seen> {
    let Some(call) = cx.event.call().filter(|_| cx.settings.journal.saves != Saves::Off) else {
        return Ok(Seen::default());
    };
    let subject = match (cx.event.command_text(), cx.event.path()) {
        (None, Some(path)) => cx.workspace.display(path),
        (command, _) => excerpt(command.unwrap_or_default()),
    };
    let is_file_tool = matches!(call.action, Action::Edit(_));
    let (begun, mut seen) = begin(cx, &call.tool, subject, is_file_tool, footprint, snapshot)?;
    seen.notices.extend(super::notices::too_many_named(cx, &footprint.changes).filter(|_| snapshot.is_none()));
    cx.session.update(|calls: &mut BegunCalls| {
        calls.0.drain(..(calls.0.len() + 1).saturating_sub(MAX_BEGUN));
        calls.0.push(begun);
    })?;
    Ok(seen)
}

/// Finds what the event's call has changed.
pub fn after_call(cx: &Context<'_>) -> Result<Seen> {
    if cx.settings.journal.saves == Saves::Off {
        return Ok(Seen::default());
    }
    let goes_on = cx.event.outcome().is_some_and(|outcome| outcome.status == Status::Background);
    let begun = cx.session.update(|calls: &mut BegunCalls| {
        let at = calls.0.iter().rposition(|begun| begun.key == cx.event.call_key())?;
        calls.0[at].key = cx.event.background_key();
        Some(if goes_on { calls.0[at].clone() } else { calls.0.remove(at) })
    });
    // Where the session's state cannot be written, the user was told before the call.
    let begun = faults::noted("journal", begun).flatten();
    begun.map_or_else(|| Ok(Seen::default()), |begun| end(cx, &begun, cx.event.duration, goes_on))
}

/// Runs a command of hookwright's own, such as the tests, as a call of the session's. `work` runs even if nothing
/// can be recorded.
pub fn as_call<T>(cx: &Context<'_>, command: &str, work: impl FnOnce() -> T) -> (T, Result<Seen>) {
    if cx.settings.journal.saves == Saves::Off {
        return (work(), Ok(Seen::default()));
    }
    let begun = begin(cx, OWN_TOOL, excerpt(command), false, &Footprint::default(), None);
    let result = work();
    (result, begun.and_then(|(begun, before)| Ok(end(cx, &begun, None, false)?.after(before))))
}

fn begin(
    cx: &Context<'_>,
    tool: &str,
    subject: String,
    is_file_tool: bool,
    footprint: &Footprint,
    snapshot: Option<&str>,
) -> Result<(Begun, Seen)> {
    let key = cx.event.call_key();
    let id = CallId::from_hash(xxh3_64(format!("{key} {} {}", agent(cx), clock::now_nanos()).as_bytes()));
    let snapshot = snapshot.map(str::to_owned);
    let start = CallStart {
        call: id.to_string(),
        tool: excerpt(tool),
        subject,
        snapshot: snapshot.clone(),
        asked: cx.verdict == Verdict::Ask,
        only_deletes: footprint.deletions > 0 && footprint.deletions == footprint.changes.len(),
    };
    let (mut begun, mut seen) = (Begun { key, id, worktrees: Vec::new(), snapshot }, Seen::default());
    for (root, named) in named_by_worktree(cx, footprint, is_file_tool) {
        with_journal(cx, &root, &mut seen, |journal| {
            let depth = depth(cx, journal, is_file_tool, ONE_WALK_UP_TO);
            // The memory may just have walked, to see whether anything has changed since a failure.
            let since_walk = clock::now_nanos() - journal.tree.summary.walked;
            let has_walked = (0..cx.started.elapsed().as_nanos() as Nanos).contains(&since_walk) && tool != OWN_TOOL;
            journal.look(Request { named: &named, ..Request::to(if has_walked { Depth::Named } else { depth }) })?;
            journal.batch.add(cx.run_id, &root, Happening::Call(start.clone()));
            let (summary, now) = (&mut journal.tree.summary, clock::now_nanos());
            let stored =
                |all: &[PathBuf]| all.iter().take(MAX_NAMED).map(|it| OsString::from(&*paths::tidy(it))).collect();
            summary.calls.abandon(now, |_| false);
            summary.calls.begin(OpenCall {
                id,
                run: cx.run_id.to_owned(),
                agent: agent(cx),
                started: now - clock::FILE_TICK,
                ended: None,
                named: stored(&named),
                changes_only_named: is_file_tool,
                brings_in: stored(&footprint.brings_in),
                moves_away: stored(&footprint.moves_away),
                follows_a_walk: depth == Depth::Everything,
                is_background: false,
                has_untold_loss: false,
            });
            Ok(())
        })?;
        begun.worktrees.push(paths::to_text(root.as_os_str().as_encoded_bytes()));
    }
    Ok((begun, seen))
}

fn end(cx: &Context<'_>, begun: &Begun, ran_for: Option<Duration>, goes_on: bool) -> Result<Seen> {
    let mut seen = Seen { call: Some(begun.id), foreseen: begun.snapshot.clone(), ..Seen::default() };
    let mut changes: Vec<Changes> = Vec::new();
    for root in &begun.worktrees {
        let root = &*paths::from_text(root);
        with_journal(cx, root, &mut seen, |journal| {
            let now = clock::now_nanos();
            journal.batch.add(cx.run_id, root, Happening::CallEnd { call: begun.id.to_string() });
            journal.tree.summary.generation += 1;
            journal.tree.summary.calls.confirm(begun.id);
            let Some(call) = journal.tree.summary.calls.running(begun.id) else { return Ok(()) };
            // While a call waits for permission, what changes is not its doing.
            if let Some(ran_from) = ran_for.map(|time| now - (time + DURATION_SLACK).as_nanos() as Nanos)
                && ran_from > call.started
            {
                (call.started, call.follows_a_walk) = (ran_from, false);
            }
            let named: Vec<PathBuf> = call.named.iter().map(PathBuf::from).collect();
            let only_named = call.changes_only_named;
            if std::mem::take(&mut call.has_untold_loss) {
                let log = RunLog::new(journal.store.store(), &cx.workspace.key(), cx.run_id);
                changes.extend(log.changes_of(begun.id));
            }
            let depth = depth(cx, journal, only_named, TWO_WALKS_UP_TO);
            journal.look(Request { named: &named, ..Request::to(depth) })?;
            changes.extend(journal.batch.changes_of(begun.id));

            let calls = &mut journal.tree.summary.calls;
            calls.confirm(begun.id);
            if let Some(call) = calls.running(begun.id).filter(|_| goes_on) {
                call.is_background = true;
                return Ok(());
            }
            calls.end(begun.id, now);
            if depth == Depth::Everything {
                calls.forget_ended();
            }
            journal.forget_unwalked(&named)
        })?;
    }
    Ok(Seen { changes, ..seen })
}

/// How far a look for a call goes. A project with more than `most_entries` is not walked in full.
fn depth(cx: &Context<'_>, journal: &Journal<'_>, changes_only_named: bool, most_entries: i64) -> Depth {
    let summary = &journal.tree.summary;
    match cx.settings.journal.saves {
        _ if changes_only_named => Depth::Named,
        _ if summary.walked == 0 => Depth::Everything,
        Saves::EachTurn | Saves::Off => Depth::Named,
        Saves::EachCall if summary.totals.entries > most_entries => Depth::AtRisk,
        Saves::EachCall => Depth::Everything,
    }
}

/// The worktrees that a call may change, each with the paths that the call names there. Those outside every worktree go
/// with the session's own.
fn named_by_worktree(cx: &Context<'_>, footprint: &Footprint, is_file_tool: bool) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let (own, all) = (&cx.workspace.root, cx.workspace.worktrees());
    let holding = |path: &Path| {
        all.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.as_os_str().len()).unwrap_or(own)
    };
    let mut changed: Vec<&PathBuf> = footprint.changes.iter().collect();
    changed.sort_by_key(|path| (path.starts_with(own), *path));
    changed.dedup();
    let mentioned = mentions::files_at(&Coverage::new(cx.workspace, cx.settings, cx.dirs), &footprint.mentions);
    changed.extend(&mentioned);
    changed.truncate(MAX_NAMED);

    let mut worktrees = Vec::new();
    for root in &all {
        let mut named = Vec::new();
        for path in changed.iter().filter(|path| holding(path) == root) {
            // The folders that have to be made for a file are the call's too.
            let to_make = path.ancestors().skip(1).take_while(|folder| !folder.exists());
            named.extend(to_make.chain([path.as_path()]).map(Path::to_owned));
        }
        let runs_there = root == own || footprint.folders.iter().any(|folder| holding(folder) == root);
        if !named.is_empty() || runs_there && !is_file_tool {
            worktrees.push((root.clone(), named));
        }
    }
    worktrees
}

/// Stands for the session and the subagent that the event comes from.
pub fn agent(cx: &Context<'_>) -> u64 {
    xxh3_64(format!("{} {}", cx.event.session_id, cx.event.agent_id.as_deref().unwrap_or_default()).as_bytes())
}
