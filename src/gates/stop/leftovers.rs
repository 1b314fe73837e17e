//! What the session has left unfinished in the repository: changes to commit, conflict markers, a merge or a rebase.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::check::Context;
use crate::gates::known::blame::edits_since;
use crate::git::status::StatusEntry;
use crate::journal::{Changed, Fingerprint, OwnWork, Work, diff};
use crate::sys::FileStamp;
use crate::text;
use crate::workspace::Ownership;

/// The file of git's that shows each operation to be under way, and the subcommand that finishes it.
const OPERATIONS: &[(&str, &str)] = &[
    ("rebase-merge/onto", "rebase"),
    ("rebase-apply/rebasing", "rebase"),
    ("rebase-apply/applying", "am"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Files in these folders may hold conflict markers on purpose.
const SAMPLE_FOLDERS: &[&str] = &["fixtures", "testdata", "__fixtures__", "__snapshots__"];

/// The git subcommand of an operation that the session has begun since `time` and not finished.
pub fn operation(cx: &Context<'_>, work: impl FnOnce() -> Option<Work>, time: u64) -> Option<&'static str> {
    let repo = cx.workspace.repo.as_ref()?;
    let (file, subcommand) = OPERATIONS.iter().find(|(file, _)| repo.git_dir.join(file).exists())?;
    work()?.began_operation(time, file).then_some(subcommand)
}

/// `file:line` for the first conflict in each file to which the session has added one since `time`.
pub fn conflicts(cx: &Context<'_>, work: &Work, time: u64) -> Result<Vec<String>> {
    let root = &cx.workspace.root;
    let first_conflict = |path: &Path| {
        path.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= diff::MAX_BYTES)?;
        markers(&text::read_file(path).ok()??).first().copied()
    };
    let is_sample = |path: &Path| {
        path.strip_prefix(root).unwrap_or(path).iter().any(|name| SAMPLE_FOLDERS.iter().any(|folder| name == *folder))
    };
    let files = work.files_since(time);
    let marked: HashSet<&Path> =
        files.iter().map(|it| it.path).filter(|it| !is_sample(it) && first_conflict(it).is_some()).collect();
    let changes = work.texts_since(cx, time, |path| marked.contains(path))?;
    let added = changes.iter().filter(|change| markers(&change.new).len() > markers(&change.old).len());
    Ok(added
        .filter_map(|it| Some(format!("{}:{}", it.path.display(), first_conflict(&root.join(&it.path))?)))
        .collect())
}

/// The numbers of the lines that open or close a conflict. A line of `=` alone may underline a heading.
fn markers(text: &str) -> Vec<usize> {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    (1..).zip(text.lines()).filter(|(_, line)| is_marker(line)).map(|(number, _)| number).collect()
}

/// Of the `uncommitted` files, those that hold only the session's work, and those that it shares with someone else.
pub fn own_changes<'s>(
    cx: &Context<'_>,
    work: &Work,
    uncommitted: Vec<&'s StatusEntry>,
) -> (Vec<&'s StatusEntry>, Vec<&'s StatusEntry>) {
    let (root, edits, own_work) = (&cx.workspace.root, edits_since(work, 0), OwnWork::new(cx));
    let edit_of = |entry: &StatusEntry| {
        let path = root.join(&entry.path);
        edits.binary_search_by(|edit| edit.path.cmp(&path)).ok().map(|at| &edits[at])
    };
    let mut touched: Vec<(&StatusEntry, &Changed<'_>)> =
        uncommitted.into_iter().filter_map(|it| Some((it, edit_of(it)?))).collect();
    let output: HashSet<PathBuf> =
        Fingerprint::left_out(cx, touched.iter().filter(|(entry, _)| entry.is_untracked()).map(|(_, edit)| edit.path));
    touched.retain(|(_, edit)| !output.contains(edit.path));
    let is_own = |edit: &Changed<'_>| match edit.path.symlink_metadata() {
        Ok(now) => own_work.owns(root, edit.path, &FileStamp::from(&now)),
        Err(_) => edit.after().is_none(),
    };
    let (own, shared): (Vec<_>, Vec<_>) = touched.into_iter().partition(|(_, edit)| is_own(edit));
    (own.into_iter().map(|it| it.0).collect(), shared.into_iter().map(|it| it.0).collect())
}
