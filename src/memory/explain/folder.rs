//! The shell is in a subfolder, and a path of the command starts at the project's root.

use std::path::Path;

use super::{Explanation, Suspect};
use crate::diagnose::{Cause, ErrorMatch};
use crate::memory::blame;
use crate::programs::{self, Role};
use crate::shell::Token;

pub(super) fn from_the_root(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let (dir, root) = (suspect.dir, suspect.root());
    if dir == root || matches!(error.cause, Cause::Code | Cause::Access | Cause::Usage) || may_destroy(suspect) {
        return None;
    }
    let simple = suspect.simple();
    let program = Some(suspect.program()).filter(|program| program.text.contains('/'));
    let files = simple.redirects.iter().map(|redirect| &redirect.target);
    let paths: Vec<&str> = program.into_iter().chain(suspect.args()).chain(files).filter_map(path_in).collect();
    let is_only_in = |path: &str, here: &Path, there: &Path| here.join(path).exists() && !there.join(path).exists();
    let path = paths.iter().find(|path| is_only_in(path, root, dir) && names(error.line, path, dir))?;
    // A line that goes to a folder knows where it is, unless it then names that folder again.
    let repeats_folder = root.join(path).starts_with(dir);
    let needs_here = |path: &&str| is_only_in(path, dir, root) || Path::new(path).starts_with("..") || *path == ".";
    if suspect.has_moved && !repeats_folder || paths.iter().any(needs_here) {
        return None;
    }
    let why = format!(
        "The command ran in {}, where there is no `{path}`. That path starts at the project's root.",
        suspect.named(dir)
    );
    Some(Explanation { why, command: Some(suspect.again(root, &[])?) })
}

/// A file of the same name elsewhere is no reason to delete, move or overwrite it.
fn may_destroy(suspect: &Suspect) -> bool {
    let roles = programs::roles(suspect.simple().launched());
    let is_git = suspect.known().is_some_and(|known| known.name == "git");
    let only_adds = is_git && suspect.args().first().is_some_and(|verb| verb.text == "add");
    let is_harmless = roles.has(Role::ReadOnly) || only_adds || suspect.activated().is_some();
    !is_harmless && (roles.has(Role::Destructive) || roles.has(Role::Housekeeping))
}

/// The relative path that a word may be, without the name of a test, Go's `/...` or the names that have wildcards.
fn path_in(word: &Token) -> Option<&str> {
    let text = word.text.as_str();
    let text = if text.starts_with('-') { text.split_once('=')?.1 } else { text };
    let path = text.split("::").next()?.trim_end_matches("/...");
    let path = match path.find(['*', '?', '[']).filter(|_| word.wild) {
        Some(wildcard) => path[..wildcard].rsplit_once('/')?.0,
        None => path,
    };
    Some(path).filter(|path| word.literal && !path.is_empty() && !path.starts_with(['/', '~']))
}

/// Whether the error has the path, as it was typed or as it is seen from `dir`. What starts the line is only who speaks.
fn names(error: &str, path: &str, dir: &Path) -> bool {
    let full = crate::paths::normalize(&dir.join(path));
    let is_named = |path: &str| blame::namings(error, path).any(|(before, _)| !before.is_empty());
    is_named(path.trim_end_matches('/')) || is_named(&full.to_string_lossy())
}
