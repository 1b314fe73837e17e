//! The files that a program is pointed at, in places that no walk reaches.
//!
//! Nothing says that `tar -C ~/notes` or `ed ~/.profile` will change what it names, so this is a precaution with a
//! small allowance, and promises nothing.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::budget::MIB;
use super::coverage::Coverage;
use crate::git::index::Comparison;
use crate::sys::files;
use crate::workspace::places;
use crate::{paths, secrets};

/// For one call: how many entries are looked at, and how many files and bytes are taken.
const MAX_ENTRIES: usize = 2_000;
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 16 * MIB;

/// The files at and below `mentioned` that git could not restore, nearest first.
pub fn files_at(coverage: &Coverage<'_>, mentioned: &[PathBuf]) -> Vec<PathBuf> {
    let resolver = paths::Resolver::default();
    let existing = mentioned.iter().take(MAX_ENTRIES).filter(|path| path.exists()).map(|path| resolver.resolve(path));
    let mut waiting: VecDeque<_> = existing.filter(|path| is_beyond_the_walk(coverage, path)).collect();
    let (mut found, mut bytes) = (Vec::new(), 0);
    for _ in 0..MAX_ENTRIES {
        let Some(path) = waiting.pop_front().filter(|_| found.len() < MAX_FILES) else { break };
        let Ok(file) = path.symlink_metadata() else { continue };
        // A key is named so that it can be used, and is better not copied.
        if coverage.of_named(&path).is_some() || secrets::is_secret_file(&path) {
            continue;
        }
        if file.is_dir() && !places::is_marked_as_cache(&path) {
            waiting.extend(files::entries(&path).take(MAX_ENTRIES.saturating_sub(waiting.len())));
        } else if file.is_file() && bytes + file.len() <= MAX_BYTES && !is_clean(coverage, &path, &file) {
            bytes += file.len();
            found.push(path);
        }
    }
    found
}

/// Whether the resolved path is in a project's ignored output or in the user's files outside any project.
fn is_beyond_the_walk(coverage: &Coverage<'_>, path: &Path) -> bool {
    match coverage.classifier.project_of(path) {
        Some(project) => {
            let mut below = path.ancestors().take_while(|above| *above != project);
            below.any(|above| above.file_name().and_then(places::regenerable).is_some())
        }
        None => {
            let is_above_the_project = coverage.workspace.root.starts_with(path);
            !is_above_the_project
                && coverage.workspace.home.as_ref().is_some_and(|home| path.starts_with(home) && path != *home)
        }
    }
}

fn is_clean(coverage: &Coverage<'_>, path: &Path, file: &std::fs::Metadata) -> bool {
    path.parent().and_then(|folder| coverage.classifier.checkout(folder)).is_some_and(|checkout| {
        let entry = checkout.index().get(checkout.relative(path));
        entry.is_some_and(|entry| checkout.compare(entry, file) == Comparison::Same)
    })
}
