//! Checks on the disk whether the cause of a mistake is gone: the program was installed, or the path now exists.
//!
//! It reads little more than names and times, and runs only when a lesson is about to be shown.

use std::path::{Path, PathBuf};

use super::lesson::Lesson;
use super::trigger::{Mistake, Trigger};
use super::workdir::Workdir;
use crate::sys::{FileStamp, files, process};
use crate::{programs, text};

/// Whether what `lesson` lacked has since appeared, for a step in `dir`.
pub fn cause_is_gone(lesson: &Lesson, dir: &str, workdir: &Workdir) -> bool {
    !lesson.unseen
        && lesson.trigger.as_ref().is_some_and(|trigger| cause_seems_gone(trigger, lesson.last_failed, dir, workdir))
}

/// Whether the thing that a command has just failed to find seems to be there. If so, the agent's shell sees another
/// `PATH` or disk than the hook does, and the hook cannot tell when the cause is gone.
pub fn cause_is_invisible(lesson: &Lesson, workdir: &Workdir) -> bool {
    !lesson.guessed && cause_is_gone(lesson, &lesson.step.dir, workdir)
}

fn cause_seems_gone(trigger: &Trigger, since: u64, dir: &str, workdir: &Workdir) -> bool {
    let dir = workdir.absolute(dir);
    let program_changed = || find_program(trigger.program(), &dir).is_some_and(|file| changed_since(&file, since));
    match &trigger.mistake {
        Mistake::Program { name } => find_program(name, &dir).is_some(),
        Mistake::Path { path, .. } => workdir.absolute(path).exists(),
        Mistake::Module { interpreter, name } => has_module(name, &dir, find_program(interpreter, &dir).as_deref()),
        Mistake::Word { head, word } => {
            let is_plugin =
                || find_program(&format!("{head}-{word}"), &dir).is_some_and(|file| changed_since(&file, since));
            let script_changed =
                || head.split(' ').nth(1).is_some_and(|script| changed_since(&dir.join(script), since));
            program_changed() || is_plugin() || script_changed() || trigger.dir.is_some() && declares(word, &dir, since)
        }
        Mistake::Words { words, .. } => words.iter().any(|word| changed_since(&dir.join(word), since)),
        Mistake::Operands { .. } | Mistake::Text { .. } | Mistake::Head { .. } => false,
    }
}

/// Whether `path` is a file that was written or put in place after `since`.
pub fn changed_since(path: &Path, since: u64) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && FileStamp::from(&file).changed_ms() > since)
}

fn find_program(name: &str, dir: &Path) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(dir.join(name)).filter(|file| file.is_file());
    }
    process::find_program(name)
}

/// Whether the module lies beside the step, in `node_modules`, or among the interpreter's own packages.
fn has_module(name: &str, dir: &Path, interpreter: Option<&Path>) -> bool {
    is_module_in(dir, name)
        || dir.ancestors().any(|folder| is_module_in(&folder.join("node_modules"), name))
        || interpreter.is_some_and(|file| is_installed_for(file, name))
}

/// Whether the Python environment that has the file `program` also has the module.
pub fn is_installed_for(program: &Path, module: &str) -> bool {
    let libraries = program.ancestors().nth(2).map(|prefix| files::entries(&prefix.join("lib")));
    let is_python =
        |library: &PathBuf| library.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"));
    libraries.into_iter().flatten().filter(is_python).any(|it| is_module_in(&it.join("site-packages"), module))
}

fn is_module_in(folder: &Path, name: &str) -> bool {
    folder.join(name).exists() || folder.join(format!("{name}.py")).exists()
}

/// Whether a manifest in `dir` has changed after `since`, and now contains `word`.
fn declares(word: &str, dir: &Path, since: u64) -> bool {
    let manifests = programs::all().flat_map(|program| program.manifests);
    let mut changed = manifests.map(|name| dir.join(name)).filter(|file| changed_since(file, since));
    changed.any(|file| {
        text::read_file(&file).is_ok_and(|text| text.is_some_and(|text| text.contains(word.trim_start_matches('-'))))
    })
}
