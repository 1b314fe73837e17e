//! Finds the packages of a monorepo, and leaves out of each what a command further up already covers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::folder::Folder;
use super::stacks::{self, Stack};
use crate::programs::{self, Toolchain};
use crate::workspace::places::{Regenerable, is_marked_as_cache, regenerable};
use crate::{glob, shell};

/// How deep a package may lie if no list of workspaces names it: `backend` or `services/billing`.
const UNLISTED_DEPTH: usize = 2;
const LISTED_DEPTH: usize = 5;

/// Folders whose projects are not part of the product.
const ASIDES: &str = "example examples sample samples demo demos template templates fixtures testdata doc docs \
    bench benches benchmarks fuzz vendor third_party third-party external deps";

/// Here a project is a test's own material, except in .NET, where it is the tests.
const TEST_FOLDERS: &str = "test tests spec e2e";

/// The stacks of the root and then those of its packages, each after those above it.
pub fn stacks(root: &Folder<'_>, is_ignored: &dyn Fn(&Path) -> bool, notes: &mut Vec<String>) -> Result<Vec<Stack>> {
    let mut found = stacks::of(root)?;
    let mut lists: Vec<Workspaces> = Workspaces::at(root).into_iter().collect();
    let entries = WalkDir::new(root.root).min_depth(1).max_depth(LISTED_DEPTH).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| is_own_folder(entry) && !is_ignored(entry.path())).flatten() {
        let folder = Folder::new(root.root, entry.path().strip_prefix(root.root)?);
        let is_under = |names| folder.dir.iter().any(|name| programs::is_in(&name.to_string_lossy(), names));
        let is_likely = entry.depth() <= UNLISTED_DEPTH && !is_under(ASIDES);
        let is_listed = lists.iter().rev().find_map(|list| list.has(folder.dir));
        if !is_likely && is_listed != Some(true) {
            continue;
        }
        lists.extend(Workspaces::at(&folder));
        let mut stacks = stacks::of(&folder).unwrap_or_else(|error| {
            notes.push(format!("{} was left out: {error:#}.", folder.dir.display()));
            Vec::new()
        });
        stacks.retain(|stack| match (stack.toolchain, is_listed) {
            (Toolchain::Node, Some(is_listed)) => is_listed,
            (Toolchain::Dotnet, _) => is_likely,
            _ => is_likely && !is_under(TEST_FOLDERS),
        });
        stacks.iter_mut().for_each(|stack| leave_out_covered(stack, &found));
        stacks.retain(Stack::has_commands);
        if stacks.is_empty() || folder.dir.to_str().is_some_and(is_plain) {
            found.extend(stacks);
        } else {
            notes.push(format!("{:?} was left out, because a glob cannot name it.", folder.dir));
        }
    }
    Ok(found)
}

/// Whether a folder's name means itself in a glob, and to `cd`.
fn is_plain(dir: &str) -> bool {
    !dir.starts_with('-') && dir.chars().all(|c| c.is_alphanumeric() || " /._-@+'".contains(c))
}

fn is_own_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_dir()
        && !entry.file_name().as_encoded_bytes().starts_with(b".")
        && regenerable(entry.file_name()) < Some(Regenerable::IfUntracked)
        && !is_marked_as_cache(entry.path())
        && !entry.path().join(".git").exists()
}

/// A command further up covers the packages of its toolchain below it, except in Go, where `./...` ends at a module.
fn leave_out_covered(stack: &mut Stack, found: &[Stack]) {
    let (toolchain, dir) = (stack.toolchain, PathBuf::from(&stack.dir));
    for above in found.iter().filter(|it| it.toolchain == toolchain && dir.starts_with(&it.dir)) {
        if toolchain != Toolchain::Go {
            stack.test.take_if(|_| above.test.is_some());
            stack.types.take_if(|_| above.types.is_some());
            stack.lint.take_if(|_| above.lint.is_some());
        }
    }
    stack.coverage = None;
}

/// The packages that a JavaScript monorepo lists.
struct Workspaces {
    dir: PathBuf,
    globs: Vec<String>,
}

impl Workspaces {
    fn at(folder: &Folder<'_>) -> Option<Self> {
        Some(Self { dir: folder.dir.to_owned(), globs: shell::package_globs(|file| folder.text(file))? })
    }

    /// Whether `dir` is listed. `None` if it is outside this monorepo.
    fn has(&self, dir: &Path) -> Option<bool> {
        let dir = dir.strip_prefix(&self.dir).ok()?;
        let fits = |glob: &str| glob::matches(glob.trim_start_matches("./").trim_end_matches('/'), dir);
        // `!a/**` leaves out `a` itself too.
        let excludes = |glob: &str| fits(glob) || fits(glob.trim_end_matches("/**"));
        let is_excluded = self.globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(excludes);
        Some(!is_excluded && self.globs.iter().any(|glob| !glob.starts_with('!') && fits(glob)))
    }
}
