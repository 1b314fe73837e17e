//! Whether restoring a loss once more would overwrite work that was done after it had been restored.

use anyhow::Result;

use crate::git::refs::RefTarget;
use crate::journal::budget::Budget;
use crate::journal::git::saved::RefState;
use crate::journal::store::Store;
use crate::undo::manifest::{Manifest, Node, Origin};
use crate::undo::plan::{FileChange, Plan, RepoPlan};

/// Files and refs that an undo has put back, and that have been changed since.
pub struct NewerWork {
    pub names: Vec<String>,
    /// When the latest undo that touched any of the files was run.
    pub undone_at: u64,
}

/// The backup of the first undo after `loss` shows each file and ref in its lost state. One that is in that state again,
/// because the undo was taken back, holds no newer work, and nor does one that is gone.
pub fn overwritten_by(loss: &Manifest, store: &Store, budget: &Budget) -> Result<Option<NewerWork>> {
    let later = store.snapshots()?.take_while(|it| it.id != loss.id);
    let backups: Vec<Manifest> = later.filter(|it| matches!(it.origin, Origin::Restore { .. })).collect();
    if backups.is_empty() {
        return Ok(None);
    }
    let plan = Plan::new(loss, &loss.repos.iter().collect::<Vec<_>>(), budget)?;
    let is_newer = |change: &&FileChange<'_>| {
        let Some(first) = backups.iter().rfind(|backup| backup.decides(change.path)) else { return false };
        let lost = first.entry(change.path).map(|entry| &entry.node);
        !change.keeps_folder() && change.now.as_ref().is_some_and(|now| *now != Node::Absent && Some(now) != lost)
    };
    let files: Vec<_> = plan.files.iter().filter(is_newer).map(|change| change.path).collect();
    let names = files.iter().map(|path| loss.shorten(path).display().to_string());
    let names: Vec<_> = names.chain(plan.repos.iter().flat_map(|repo| moved_refs(repo, &backups))).collect();
    let latest = backups.iter().find(|backup| files.iter().any(|path| backup.decides(path)));
    Ok((!names.is_empty()).then(|| NewerWork { names, undone_at: latest.map_or(u64::MAX, |backup| backup.created) }))
}

fn moved_refs(plan: &RepoPlan<'_>, backups: &[Manifest]) -> Vec<String> {
    let is_newer = |(saved, now): &&(&RefState, RefTarget)| {
        let repos = backups.iter().flat_map(|backup| &backup.repos).filter(|it| it.work_tree == plan.repo.work_tree);
        let lost = repos.flat_map(|repo| &repo.refs).rfind(|it| it.name == saved.name);
        *now != RefTarget::Absent && lost.is_some_and(|lost| lost.target != *now)
    };
    plan.refs.iter().filter(is_newer).map(|(saved, _)| saved.name.clone()).collect()
}
