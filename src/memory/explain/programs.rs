//! A program or module is missing from the shell, and the project or the system has it elsewhere.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Explanation, Suspect};
use crate::diagnose::{Cause, ErrorMatch};
use crate::memory::{disk, imports};
use crate::programs::{self, Change, Language};
use crate::sys::{Platform, process};

/// What projects call the folder of a Python environment.
pub(super) const PYTHON_ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];

/// Where other package managers put a project's programs.
const PROGRAM_FOLDERS: [&str; 2] = ["node_modules/.bin", "vendor/bin"];

pub(super) fn in_own_environment(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let name = suspect.program().text.as_str();
    if name.contains('/') || !suspect.simple().assignments.iter().all(|it| !it.text.starts_with("PATH=")) {
        return None;
    }
    let (file, why) = match error.cause {
        _ if suspect.was_not_found(error) => {
            let file = suspect.folders().find_map(|dir| own_program(dir, name))?;
            (file, format!("`{name}` is not on `PATH`, but the project has its own."))
        }
        Cause::Module => {
            let module = imports::package(error.subject?)?;
            let is_python = suspect.known().is_some_and(|known| known.language == Some(Language::Python));
            let environment = suspect.folders().find_map(python_environment)?;
            let file = environment.join("bin").join(name);
            // A version in the name is a choice that the environment may not meet.
            let file =
                if is_python && matches!(name, "python" | "python3") { environment.join("bin/python") } else { file };
            let is_in_use = process::find_program(name).is_some_and(|used| used.starts_with(&environment));
            (file.is_file() && !is_in_use && disk::is_installed_for(&file, module)).then_some(())?;
            (file, format!("`{module}` is installed in the project's own environment, which `{name}` does not use."))
        }
        _ => return None,
    };
    let edits = replacing(suspect, name, &suspect.typed(&file)?);
    Some(Explanation { why, command: Some(suspect.again(suspect.dir, &edits)?) })
}

/// The edits that put `with` in place of the program `name`, wherever the line runs it.
pub(super) fn replacing(suspect: &Suspect, name: &str, with: &str) -> Vec<(Range<usize>, String)> {
    let stays = suspect.commands[suspect.at..].iter().take_while(|simple| simple.program() != Some("cd"));
    let uses = stays.filter_map(|simple| simple.launched().first()).filter(|it| it.text == name && !it.span.is_empty());
    let mut edits: Vec<_> = uses.map(|program| (program.span.clone(), with.to_owned())).collect();
    edits.sort_by_key(|(span, _)| span.start);
    edits
}

pub(super) fn python_environment(dir: &Path) -> Option<PathBuf> {
    PYTHON_ENVIRONMENTS.iter().map(|name| dir.join(name)).find(|folder| folder.join("pyvenv.cfg").is_file())
}

fn own_program(dir: &Path, name: &str) -> Option<PathBuf> {
    let folders =
        python_environment(dir).map(|it| it.join("bin")).into_iter().chain(PROGRAM_FOLDERS.map(|it| dir.join(it)));
    // A build tool's wrapper script is another name of it: `gradlew` for `gradle`.
    let wrapper = Some(format!("{name}w")).filter(|wrapper| programs::name_of(wrapper) == name).map(|it| dir.join(it));
    folders.map(|folder| folder.join(name)).chain(wrapper).find(|file| file.is_file())
}

pub(super) fn missing_on_a_mac(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let name = error.subject.filter(|_| error.cause == Cause::Program && Platform::current() == Platform::MacOs)?;
    let layers: Vec<_> = suspect.simple().commands(Change::Nothing).collect();
    let at = layers.iter().position(|words| words.first().is_some_and(|program| program.text == name))?;
    let gnu = format!("g{name}");
    let (why, edit) = if programs::name_of(&gnu) == name && process::find_program(&gnu).is_some() {
        (format!("macOS has no `{name}`, but GNU's is installed as `{gnu}`."), (layers[at][0].span.clone(), gnu))
    } else if name == "timeout" {
        // A stand-in, such as Perl's `alarm`, would hide the command from the guard and from the client's rules.
        let why = "macOS has no `timeout`. Leave it out, and give the limit to the tool that runs your commands.";
        (why.to_owned(), (layers[at][0].span.start..layers.get(at + 1)?.first()?.span.start, String::new()))
    } else {
        return None;
    };
    Some(Explanation { why, command: Some(suspect.again(suspect.dir, &[edit])?) })
}
