//! Lessons about a program that is built from the project's source, which hold only until that source changes.

use walkdir::{DirEntry, WalkDir};

use super::disk;
use super::lesson::Lesson;
use super::trigger::Mistake;
use super::workdir::Workdir;
use crate::programs::Role;
use crate::workspace::places;

/// A project with more entries than this is taken to have changed, since a search would hold up the command.
const MOST_ENTRIES: usize = 5000;

/// Whether `lesson` is about a word that the project's own program rejected.
pub fn decides(lesson: &Lesson) -> bool {
    let step = &lesson.step;
    let runs_script = || step.is_interpreter() && step.head_positions().len() == 2;
    let is_own = || step.is(Role::RunsSource) || step.own_tool().is_some() || runs_script();
    matches!(lesson.failed().mistake(), Some(Mistake::Word { .. })) && is_own()
}

/// Whether a source file may have changed since `lesson` last failed. Hidden files and build output do not count.
pub fn has_changed(lesson: &Lesson, workdir: &Workdir) -> bool {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && places::regenerable(name).is_none()
    };
    let mut entries = WalkDir::new(&workdir.root).into_iter().filter_entry(is_source).flatten();
    entries.by_ref().take(MOST_ENTRIES).any(|entry| disk::changed_since(entry.path(), lesson.last_failed))
        || entries.next().is_some()
}
