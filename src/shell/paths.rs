//! Paths as text, without a look at the disk.

use std::path::{Path, PathBuf};

use crate::paths::{from_text, normalize};

/// The absolute path that `path` names from `dir`, without `.` and `..`. Links are not followed,
/// which is also how `cd` reads a path. `None` if `path` is relative and `dir` is unknown.
pub fn resolve(dir: Option<&Path>, path: &str) -> Option<PathBuf> {
    let base = if path.starts_with('/') { Path::new("/") } else { dir? };
    Some(normalize(&base.join(from_text(path))))
}

/// What the program `basename` prints.
pub(super) fn basename(path: &str) -> &str {
    match path.trim_end_matches('/') {
        "" => &path[..path.len().min(1)],
        trimmed => trimmed.rsplit('/').next().unwrap_or(trimmed),
    }
}

/// What the program `dirname` prints.
pub(super) fn dirname(path: &str) -> &str {
    let parent = path.trim_end_matches('/').rsplit_once('/').map(|(parent, _)| parent.trim_end_matches('/'));
    match parent {
        Some(parent) if !parent.is_empty() => parent,
        _ if path.starts_with('/') => "/",
        _ => ".",
    }
}

/// `name` inside `dir`, with one slash between them.
pub(super) fn child(dir: &str, name: &str) -> String {
    if dir.is_empty() || dir.ends_with('/') { format!("{dir}{name}") } else { format!("{dir}/{name}") }
}
