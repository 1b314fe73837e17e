//! Deleting and overwriting files. The first row that fits a target decides it:
//!
//! | | Target | |
//! |---|---|---|
//! | 1 | In a system folder or `.git`; a device; the home folder, the project, or a parent | `PROTECTED` |
//! | 2 | On another host or in a container | `REMOTE`, unless named like temp files or build output |
//! | 3 | Disposable, or absent from the project | passes, with a snapshot of what is output in name only |
//! | 4 | The session's own work | passes, with a snapshot |
//! | 5 | Any other folder | `DELETE_FOLDER` |
//! | 6 | Anything else that git cannot restore, or that cannot be worked out | `IRREPLACEABLE`, `UNKNOWN_TARGET` |
//! | 7 | Files that git can restore | pass |

mod damage;
mod local;
mod transfer;
mod unseen;

use std::path::{Path, PathBuf};

pub use damage::{Damage, describe};
pub(super) use local::{destroy, lose_doubtful};
pub(super) use transfer::transfer;

use crate::guard::forecast::{Found, Placed};
use crate::guard::target::Target;
use crate::guard::{Judge, Step, Touch, Touched};
use crate::model::Effect;
use crate::model::effect::{Transfer, Writing};
use crate::programs::Word;
use crate::shell::Invocation;
use crate::workspace::Recoverability;
use crate::{glob, paths};

/// What is done to a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    Delete,
    DeleteTree,
    Overwrite,
    /// It is edited or appended to. The journal saves it first, so it matters only in a protected place.
    Change,
    /// It is moved away, which also matters only in a protected place.
    Move,
}

impl Harm {
    fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::DeleteTree)
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Delete | Self::DeleteTree => "deletes",
            Self::Overwrite => "overwrites",
            Self::Change => "writes to",
            Self::Move => "moves",
        }
    }
}

/// Records the paths that a file tool changes, for the other families. No loss is weighed: the tool names each file,
/// and the client shows the user the change. Every link is followed, so a path is judged by where it leads.
pub(super) fn record_changes(judge: &mut Judge<'_>, step: &Step<'_>) {
    let resolve = |word: &Word| paths::resolve(&paths::from_text(word.as_str()));
    // To remove a link leaves what it leads to alone.
    let itself = |word: &Word| paths::resolve_parent(&paths::from_text(word.as_str()));
    for effect in step.effects {
        match effect {
            Effect::Edit { target, changes } => {
                let changes = Some(changes.clone());
                judge.touches.push(Touch { path: resolve(target), how: Touched::Edited, from: None, changes });
            }
            Effect::Delete { target, .. } => judge.touch(&itself(target), Touched::Deleted, None),
            Effect::Transfer(Transfer { sources, destination, .. }) => {
                let to = resolve(destination);
                for from in sources.iter().map(itself) {
                    judge.touch(&from, Touched::MovedAway, None);
                    judge.touch(&to, Touched::Replaced, Some(&from));
                    note_move(judge, &from, &to);
                    judge.forecast.rename(&from, &to);
                }
            }
            _ => {}
        }
    }
}

pub(super) fn delete(judge: &mut Judge<'_>, step: &Step<'_>, damage: &mut Damage, word: &Word, recursive: bool) {
    let harm = if recursive { Harm::DeleteTree } else { Harm::Delete };
    let paths = match judge.target(step.location, word, false) {
        Target::Local(path) => expand(judge, step, word, &path),
        other => return unseen::judge(judge, step, word, &other, harm),
    };
    for path in paths {
        if judge.is_out_of_time() {
            return;
        }
        let harm = if !recursive && empties_folder(step, word, &path) { Harm::DeleteTree } else { harm };
        destroy(judge, damage, &path, harm);
    }
}

pub(super) fn write(judge: &mut Judge<'_>, step: &Step<'_>, damage: &mut Damage, word: &Word, how: Writing) {
    let paths = match judge.target(step.location, word, true) {
        Target::Local(path) => expand(judge, step, word, &path),
        other if how == Writing::Replace => return unseen::judge(judge, step, word, &other, Harm::Overwrite),
        _ => return,
    };
    for path in paths {
        if judge.is_out_of_time() {
            return;
        }
        write_file(judge, damage, &path, how);
    }
}

fn write_file(judge: &mut Judge<'_>, damage: &mut Damage, path: &Path, how: Writing) {
    let found = judge.forecast.find(path);
    if how == Writing::Replace && !found.is_folder() {
        destroy(judge, damage, path, Harm::Overwrite);
    } else if !found.is_folder() {
        local::check_protection(judge, path, &found, Harm::Change);
    }
    let touched = match how {
        Writing::Replace => Touched::Replaced,
        Writing::Edit => Touched::Edited,
        Writing::Append => Touched::Appended,
    };
    judge.touch(path, touched, None);
    if how == Writing::Replace && !found.is_folder() || found.is_nothing() {
        judge.forecast.set(path, Placed::Made { folder: false });
    }
}

pub(super) fn make_folder(judge: &mut Judge<'_>, step: &Step<'_>, word: &Word) {
    if let Some(path) = judge.locate(step.location, word) {
        judge.forecast.make_folder(&path);
    }
}

/// Records that what is moved to `to` stays the user's there, unless it is the session's own. Call it before the
/// forecast has the move.
fn note_move(judge: &mut Judge<'_>, from: &Path, to: &Path) {
    let Found::Real(origin) = judge.forecast.find(from) else { return };
    let is_own = origin.symlink_metadata().is_ok_and(|file| match file.is_dir() {
        true => judge.classifier.is_made(&origin),
        false => judge.classifier.recoverability(&origin, &file) == Recoverability::Own,
    });
    judge.judgement.footprint.brings_in.extend((!is_own).then(|| to.to_owned()));
}

/// The paths that a word stands for. The walk leaves a glob that matches nothing now, but it may match what the line
/// has moved there by then. It also leaves one that has too many names to look at, which may come here as plain text
/// through a pipe or a variable.
fn expand(judge: &mut Judge<'_>, step: &Step<'_>, word: &Word, path: &Path) -> Vec<PathBuf> {
    let may_be_left = step.shell().is_some_and(|call| call.walk.left_a_glob)
        && (glob::has_wildcards(word.as_str()) || word.is_glob())
        && judge.forecast.find(path).is_nothing();
    // Only the walk knows these forms.
    if may_be_left && (word.as_str().contains("**") || word.as_str().contains('(')) {
        judge.cut_short(path);
    }
    let matches = if word.is_glob() || may_be_left { judge.matches(path) } else { Vec::new() };
    if matches.is_empty() { vec![path.to_owned()] } else { matches }
}

/// Whether `find` deletes this folder after all that is in it, which is a recursive delete by other means.
fn empties_folder(step: &Step<'_>, word: &Word, path: &Path) -> bool {
    let Some(call) = step.shell() else { return false };
    let is_listed = |entry: PathBuf| {
        let child = Path::new(word.as_str()).join(entry.file_name().unwrap_or_default());
        call.invocation.args().iter().any(|arg| Path::new(arg.as_str()) == child)
    };
    let starts_here = |find: &Invocation| find.name() == "find" && find.args().iter().any(|arg| *arg == word.as_str());
    call.parent().is_some_and(starts_here) && path.is_dir() && crate::sys::files::entries(path).all(is_listed)
}
