//! The scripts, targets and tasks that a project declares.

use std::path::Path;

use serde_json::Value;

use crate::programs::Known;
use crate::{shell, text};

/// The files that `runner` takes them from, in the order that it looks for them.
pub fn files(runner: Known) -> &'static [&'static str] {
    if runner.scripts.is_some() { &["package.json"] } else { runner.manifests }
}

/// The names that `runner` finds when it is started in `dir`, sorted. Some may be missing, such as those of an included
/// Makefile.
pub fn names(runner: Known, dir: &Path) -> Vec<String> {
    // Only make does not look in the folders above.
    let folders = dir.ancestors().take(if runner.name == "make" { 1 } else { usize::MAX });
    let mut paths = folders.flat_map(|dir| files(runner).iter().map(|name| dir.join(name)));
    let Some(text) = paths.find_map(|file| text::read_file(&file).ok()?) else { return Vec::new() };
    let mut names = if shell::RECIPE_RUNNERS.contains(&runner.name) {
        shell::recipe_names(runner.name, &text)
    } else {
        let manifest: Value = runner.scripts.and_then(|_| serde_json::from_str(&text).ok()).unwrap_or_default();
        manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys().cloned()).collect()
    };
    let is_plain = |c: char| c.is_alphanumeric() || "-_:./".contains(c);
    names.retain(|name| name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain));
    names.sort();
    names
}
