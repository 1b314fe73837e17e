//! The project's dependencies were never installed here, as in a new worktree.
//!
//! What is missing must be one of them: `docker: not found` is not cured by `npm ci`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::programs::{PYTHON_ENVIRONMENTS, python_environment, replacing};
use super::{Explanation, Suspect};
use crate::diagnose::{Cause, ErrorMatch};
use crate::memory::step::file_name;
use crate::memory::{disk, imports};
use crate::programs::{self, Known, Language, Role};
use crate::text;

const MODULES: &str = "node_modules";
const NPM_LOCK: &str = "package-lock.json";
const REQUIREMENTS: [&str; 2] = ["requirements-dev.txt", "requirements.txt"];

/// Programs whose package has another name.
const PACKAGES: [(&str, &str); 1] = [("tsc", "typescript")];

/// What a command could not find.
#[derive(Clone, Copy, PartialEq)]
enum Missing<'a> {
    /// The program that it names.
    Itself(&'a str),
    /// The program that it names by a path in an environment, such as `.venv/bin/pytest`.
    Path(&'a str),
    /// A program that one of its scripts runs.
    Tool(&'a str),
    Module(&'a str),
}

pub(super) fn not_installed(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let program = suspect.program().text.as_str();
    let is_started = |name: &str| suspect.commands.iter().any(|simple| simple.words.iter().any(|it| it.text == name));
    let is_runner = suspect.known().is_some_and(|known| known.is(Role::ProjectRunner));
    let missing = match (error.cause, error.subject) {
        _ if suspect.line_installs => return None,
        (Cause::Program | Cause::Path, _) if program.contains('/') && error.line.contains(program) => {
            (!suspect.dir.join(program).exists()).then_some(Missing::Path(program))?
        }
        _ if suspect.was_not_found(error) => Missing::Itself(program),
        (Cause::Program, Some(name)) if is_runner && (!is_started(name) || is_argument(suspect, name)) => {
            Missing::Tool(name)
        }
        // `pnpm vitest` and `yarn jest` run an installed program where there is no such script.
        (Cause::Usage, Some(name)) if suspect.known()?.scripts?.by_name && is_argument(suspect, name) => {
            Missing::Tool(name)
        }
        (Cause::Module, Some(name)) => Missing::Module(imports::package(name)?),
        _ => return None,
    };
    javascript(suspect, missing).or_else(|| python(suspect, missing))
}

fn is_argument(suspect: &Suspect, name: &str) -> bool {
    suspect.args().iter().any(|word| word.text == name)
}

fn javascript(suspect: &Suspect, missing: Missing) -> Option<Explanation> {
    let has = |name: &str| suspect.folders().any(|dir| dir.join(name).exists());
    // Yarn may keep its packages in archives, with this file to find them.
    if has(MODULES) || has(".pnp.cjs") {
        return None;
    }
    let read = |dir: &Path| serde_json::from_str::<Value>(&read(&dir.join("package.json"))?).ok();
    let manifests: Vec<_> = suspect.folders().filter_map(|dir| Some((dir, read(dir)?))).collect();
    let managers = |dir: &Path| lockers(dir, |known| known.scripts.is_some());
    let is_locked = |dir: &Path| dir.join(NPM_LOCK).is_file() || !managers(dir).is_empty();
    let (dir, manifest) = manifests.iter().find(|(dir, _)| is_locked(dir)).or(manifests.first())?;

    let mut lockers = managers(dir);
    lockers.extend(dir.join(NPM_LOCK).is_file().then(|| Some((programs::find("npm")?, NPM_LOCK))).flatten());
    let declared = manifest["packageManager"].as_str().and_then(programs::find).filter(|it| it.scripts.is_some());
    let used = suspect.known().filter(|known| known.scripts.is_some());
    let manager = match (declared, &lockers[..]) {
        (Some(declared), _) => declared,
        (None, []) => used.or_else(|| programs::find("npm"))?,
        (None, [(only, _)]) => *only,
        (None, several) => used.filter(|used| several.iter().any(|(known, _)| known.name == used.name))?,
    };

    let lists = manifests.iter().flat_map(|(_, it)| ["dependencies", "devDependencies"].map(|list| &it[list]));
    let declared: Vec<&str> = lists.filter_map(Value::as_object).flat_map(|it| it.keys()).map(String::as_str).collect();
    let locks = || lockers.iter().filter_map(|(_, file)| self::read(&dir.join(file)));
    let is_package = |name: &str| declared.contains(&name) || locks().any(|lock| is_in_lock(&lock, name));
    let is_tool = |name: &str| {
        let package = PACKAGES.iter().find(|(tool, _)| *tool == name).map_or(name, |(_, package)| package);
        let elsewhere = in_main_worktree(suspect, dir).join(MODULES).join(".bin").join(name);
        let is_scoped = |it: &&str| it.starts_with('@') && !it.starts_with("@types/") && file_name(it) == name;
        name != manager.name && (elsewhere.is_file() || declared.contains(&package) || declared.iter().any(is_scoped))
    };
    let runs_javascript = suspect.known().is_some_and(|known| {
        known.language == Some(Language::JavaScript)
            || known.scripts.is_some()
            || programs::is_in(known.name, "npx pnpx bunx")
    });
    let edits = match missing {
        Missing::Itself(name) if is_tool(name) => {
            // A package of a monorepo has its programs in its own folder or in the root's, as its manager sees fit.
            let launcher = match manager.name {
                "npm" => "npx".to_owned(),
                "pnpm" => "pnpm exec".to_owned(),
                other => format!("{other} run"),
            };
            replacing(suspect, name, &format!("{launcher} {name}"))
        }
        Missing::Path(path) if path.contains("node_modules/.bin/") && is_tool(file_name(path)) => Vec::new(),
        Missing::Tool(name)
            if is_tool(name) || used.is_some() && !is_argument(suspect, name) && is_locked_tool(name, locks()) =>
        {
            Vec::new()
        }
        Missing::Module(name) if runs_javascript && is_package(name) => Vec::new(),
        _ => return None,
    };
    let is_exact = manager.name == "npm" && dir.join(NPM_LOCK).is_file();
    let install = format!("{} {}", manager.name, if is_exact { "ci" } else { manager.installs_with });
    install_first(suspect, dir, MODULES, &install, &edits)
}

/// Whether a lock file of npm, pnpm, Yarn or Bun has an entry for the package.
fn is_in_lock(lock: &str, package: &str) -> bool {
    lock.contains(&format!("\"{MODULES}/{package}\""))
        || lock
            .match_indices(&format!("{package}@"))
            .any(|(at, _)| lock[..at].ends_with(['\n', ' ', '"', '\'']) || lock[..at].ends_with(" /"))
}

/// In a monorepo, a script may belong to a package whose manifest is not among those above the command's folder.
fn is_locked_tool(name: &str, mut locks: impl Iterator<Item = String>) -> bool {
    programs::find(name).is_some_and(|known| known.job.is_some() || known.is(Role::Dispatcher))
        && locks.any(|lock| is_in_lock(&lock, name))
}

fn python(suspect: &Suspect, missing: Missing) -> Option<Explanation> {
    if suspect.folders().any(|dir| python_environment(dir).is_some()) {
        return None;
    }
    let program = suspect.program().text.as_str();
    let is_python = suspect.known().is_some_and(|known| known.language == Some(Language::Python));
    let is_pytest = programs::name_of(program) == "pytest";
    let name = match missing {
        Missing::Itself(name) => name,
        Missing::Path(path) if path.trim_start_matches("./").starts_with(".venv/bin/") => file_name(path),
        Missing::Module(name) if (is_python || is_pytest) && !program.contains('/') => name,
        _ => return None,
    };
    let dir = suspect.folders().find(|dir| !python_managers(dir).is_empty() || !requirements(dir).is_empty())?;
    let elsewhere = python_environment(&in_main_worktree(suspect, dir)).map(|it| it.join("bin"));
    let is_elsewhere = elsewhere.as_ref().is_some_and(|bin| match missing {
        Missing::Module(_) => disk::is_installed_for(&bin.join("python"), name),
        _ => bin.join(name).is_file(),
    });
    let is_wanted = |files: &[&str], marker: &str| {
        let is_it = |line: &str| {
            let named = line
                .strip_prefix(marker)
                .and_then(|it| it.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next());
            named.is_some_and(|named| imports::is_same_package(named, name))
        };
        is_elsewhere || files.iter().filter_map(|file| read(&dir.join(file))).any(|text| text.lines().any(is_it))
    };
    let is_path = matches!(missing, Missing::Path(_));
    let (install, edits) = match python_managers(dir)[..] {
        [(manager, lock)] if is_wanted(&[lock], "name = \"") || is_path && name == "python" => {
            let run = format!("{} run {}", manager.name, file_name(program));
            (format!("{} {}", manager.name, manager.installs_with), replacing(suspect, program, &run))
        }
        // Without a lock file, only another worktree or the command itself shows that the project uses an environment.
        [] if (elsewhere.is_some() || is_path) && (is_wanted(&requirements(dir), "") || name == "python") => {
            let [environment, ..] = PYTHON_ENVIRONMENTS;
            let own = suspect.typed(&dir.join(environment).join("bin").join(file_name(program)))?;
            (new_environment(dir, environment), replacing(suspect, program, &own))
        }
        _ => return None,
    };
    // Poetry and others may keep the environment outside the project, so its absence here proves nothing.
    let why = format!("`{name}` is among the project's dependencies, and the command ran without them.");
    Some(Explanation { why, command: Some(suspect.again_after(Some((dir, &install)), suspect.dir, &edits)?) })
}

/// `source .venv/bin/activate`, where that environment was never made.
pub(super) fn nothing_to_activate(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let folder = crate::paths::normalize(&suspect.dir.join(suspect.activated()?));
    let script = suspect.args().first()?;
    let dir = folder.parent().filter(|dir| dir.starts_with(suspect.root()))?;
    let name = PYTHON_ENVIRONMENTS.into_iter().find(|name| folder.ends_with(name))?;
    if error.cause != Cause::Path || !error.line.contains(&script.text) || folder.exists() {
        return None;
    }
    if let Some(other) = python_environment(dir) {
        let edit = (script.span.clone(), suspect.typed(&other.join("bin/activate"))?);
        let why = format!("There is no `{name}`. The project's Python environment is {}.", suspect.named(&other));
        return Some(Explanation { why, command: Some(suspect.again(suspect.dir, &[edit])?) });
    }
    let install = match python_managers(dir)[..] {
        // The others may make their environment outside the project.
        [(manager, _)] if manager.name == "uv" && name == ".venv" => format!("uv {}", manager.installs_with),
        [] if !requirements(dir).is_empty() => new_environment(dir, name),
        _ => return None,
    };
    install_first(suspect, dir, name, &install, &[])
}

/// A PHP project whose `vendor` was never filled.
pub(super) fn no_vendor_folder(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let program = suspect.program().text.as_str();
    let is_named = program.trim_start_matches("./").starts_with("vendor/bin/") && error.line.contains(program)
        || programs::name_of(program) == "php" && error.line.contains("vendor/autoload.php");
    let composer = programs::find("composer").filter(|_| is_named && !suspect.line_installs)?;
    let dir = suspect.dir;
    let is_due = composer.manifests.iter().any(|file| dir.join(file).is_file()) && !dir.join("vendor").exists();
    (is_due && matches!(error.cause, Cause::Path | Cause::Program)).then_some(())?;
    install_first(suspect, dir, "vendor", &format!("{} {}", composer.name, composer.installs_with), &[])
}

/// Says that `dir` lacks the `folder` of its dependencies, and offers the command again after `install`.
fn install_first(
    suspect: &Suspect,
    dir: &Path,
    folder: &str,
    install: &str,
    edits: &[(Range<usize>, String)],
) -> Option<Explanation> {
    let place = if suspect.cx.workspace.main_root() == suspect.root() { "here" } else { "in this worktree" };
    let why = format!("The dependencies are not installed {place}: {} has no `{folder}`.", suspect.named(dir));
    Some(Explanation { why, command: Some(suspect.again_after(Some((dir, install)), suspect.dir, edits)?) })
}

fn python_managers(dir: &Path) -> Vec<(Known, &'static str)> {
    lockers(dir, |known| known.wrappers.iter().any(|wrapper| wrapper.path == "run"))
}

fn requirements(dir: &Path) -> Vec<&'static str> {
    REQUIREMENTS.into_iter().filter(|file| dir.join(file).is_file()).collect()
}

/// The command that makes the environment `name` from the requirements in `dir`.
fn new_environment(dir: &Path, name: &str) -> String {
    let files: String = requirements(dir).iter().map(|file| format!(" -r {file}")).collect();
    format!("python3 -m venv {name} && {name}/bin/pip install{files}")
}

/// The `wanted` package managers that have a lock file in `dir`, each with the name of that file.
fn lockers(dir: &Path, wanted: impl Fn(&Known) -> bool) -> Vec<(Known, &'static str)> {
    let locked = programs::all().filter_map(|program| {
        let file = program.lock_files.iter().find(|file| dir.join(file).is_file())?;
        Some((programs::find(program.name())?, *file))
    });
    locked.filter(|(known, _)| wanted(known)).collect()
}

/// The same folder in the repository's main worktree, which is likely to have the dependencies.
fn in_main_worktree(suspect: &Suspect, dir: &Path) -> PathBuf {
    suspect.cx.workspace.main_root().join(dir.strip_prefix(suspect.root()).unwrap_or(dir))
}

fn read(file: &Path) -> Option<String> {
    text::read_file(file).ok()?
}
