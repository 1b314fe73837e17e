//! Finds the JUnit reports that one run of a command wrote.

use std::path::Path;
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use crate::diagnose::Diagnosis;
use crate::sys::{FileStamp, Nanos, clock};
use crate::text;
use crate::workspace::places::{Regenerable, is_marked_as_cache, regenerable};

/// Enough for `services/shop/api/build/test-results/test/TEST-Cart.xml`, with a little to spare.
const MAX_DEPTH: usize = 9;

/// The same within a folder that a tool has marked as its own: `target/nextest/ci/junit.xml`.
const BUILD_DEPTH: usize = 3;

/// The reports that are written from now on. One that an earlier run left never counts.
pub struct Reports {
    since: Nanos,
}

impl Reports {
    /// To be called just before the command starts.
    pub fn from_now() -> Self {
        let since = clock::now_nanos();
        // The clock that stamps files lags, and must pass this moment before the command writes anything.
        std::thread::sleep(Duration::from_nanos(clock::FILE_TICK.unsigned_abs()));
        Self { since }
    }

    /// Reads the `output` of the command, and for what that leaves unsaid, the reports that it wrote under `root`.
    pub fn diagnose(&self, root: &Path, output: &str, failed: bool) -> Diagnosis {
        let mut diagnosis = Diagnosis::of(output);
        if !diagnosis.lists_every_pass() || (diagnosis.tests.is_empty() && (failed || diagnosis.counted > 0)) {
            let entries = WalkDir::new(root).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
            let files = entries.filter_entry(may_hold_reports()).flatten().filter(|entry| self.is_new_xml(entry));
            diagnosis.add_reports(files.filter_map(|file| text::read_file(file.path()).ok()?), failed);
        }
        diagnosis
    }

    /// A report that was restored has an old time of modification, and one from a wrong clock an old time of change.
    fn is_new_xml(&self, entry: &DirEntry) -> bool {
        entry.file_type().is_file()
            && entry.path().extension().is_some_and(|extension| extension == "xml")
            && FileStamp::of(entry.path()).is_some_and(|file| file.modified.min(file.changed) > self.since)
    }
}

/// Which entries to look at, when asked in the order of a walk. Caches are large and have no reports, and those in
/// another repository or worktree are of somebody else's runs. A build folder has its reports near its top.
fn may_hold_reports() -> impl FnMut(&DirEntry) -> bool {
    let mut build_depth: Option<usize> = None;
    move |entry| {
        let (name, path, depth) = (entry.file_name(), entry.path(), entry.depth());
        if !entry.file_type().is_dir() {
            return true;
        }
        build_depth = build_depth.filter(|&top| top < depth).or_else(|| is_marked_as_cache(path).then_some(depth));
        build_depth.is_none_or(|top| depth - top < BUILD_DEPTH)
            && name != ".git"
            && regenerable(name) != Some(Regenerable::Anywhere)
            && !path.join(".git").exists()
    }
}
