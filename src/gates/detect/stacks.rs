//! The commands of each toolchain that one folder has.

use std::ffi::OsStr;

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use super::folder::{Folder, fits, mentions, on_path};
use super::{COVERAGE_NAMES, StopCheck, TYPE_NAMES, setups};
use crate::programs::{self, Aim, Program, Setup, Toolchain};
use crate::shell::{package_globs, quote};
use crate::workspace::places::regenerable;

/// The commands of one toolchain, as they are run in its folder.
#[derive(Debug)]
pub struct Stack {
    pub name: &'static str,
    pub toolchain: Toolchain,
    /// Its folder from the project's root, for which it is empty.
    pub dir: String,
    pub test: Option<String>,
    pub coverage: Option<String>,
    pub types: Option<String>,
    /// A glob for the names of the files that can change the outcome of `types`, unless any can.
    pub sources: Option<&'static str>,
    /// A glob for the names of files, and their linter.
    pub lint: Option<(String, String)>,
}

impl Stack {
    pub fn new(name: &'static str, toolchain: Toolchain) -> Self {
        Self { name, toolchain, dir: String::new(), test: None, coverage: None, types: None, sources: None, lint: None }
    }

    /// For each aim, the first program of the table for which `launcher` says what goes before its command.
    fn from_table(
        name: &'static str,
        toolchain: Toolchain,
        launcher: impl Fn(&Program, &Setup) -> Option<String>,
    ) -> Self {
        let command = |(program, setup): (_, &Setup)| Some(launcher(program, setup)? + setup.command);
        let first = |wanted| setups(toolchain, move |aim| aim == wanted).find_map(command);
        let lint = setups(toolchain, |_| true).find_map(|(program, setup)| match setup.aim {
            Aim::Lint(glob) => Some((glob.to_owned(), command((program, setup))?)),
            _ => None,
        });
        let (test, coverage, types) = (first(Aim::Test), first(Aim::Coverage), first(Aim::Types));
        Self { test, coverage, types, lint, ..Self::new(name, toolchain) }
    }

    pub fn has_commands(&self) -> bool {
        self.test.is_some() || self.coverage.is_some() || self.types.is_some() || self.lint.is_some()
    }

    pub fn label(&self) -> String {
        if self.dir.is_empty() { self.name.to_owned() } else { format!("{} in {}", self.name, self.dir) }
    }

    /// One of its commands, for a shell at the project's root.
    pub fn in_folder(&self, command: &str) -> String {
        if self.dir.is_empty() { command.to_owned() } else { format!("(cd {} && {command})", quote(&self.dir)) }
    }

    /// Its glob and linter, from the project's root. A linter looks for its settings where it starts, and lint commands
    /// have no shell, so that of a package brings one.
    pub fn linter(&self) -> Option<(String, String)> {
        let (glob, command) = self.lint.clone()?;
        if self.dir.is_empty() {
            return Some((glob, command));
        }
        let subject = if command.contains("{dir}") { "{dir}" } else { "{file}" };
        let command = command.replace(subject, "\"$OLDPWD/$0\"");
        let script = format!("cd {} && {command}", quote(&self.dir));
        Some((format!("{}/**/{glob}", self.dir), format!("sh -c {} {subject}", quote(&script))))
    }

    /// Its type check, under an id that none of `others` has.
    pub fn type_check(&self, others: &[StopCheck]) -> Option<StopCheck> {
        let words = self.dir.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = ["types"].into_iter().chain(words).collect::<Vec<_>>().join("-");
        let mut ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        Some(StopCheck {
            run: self.in_folder(self.types.as_ref()?),
            id: ids.find(|id| others.iter().all(|other| other.id != *id))?,
            about: "The types must check at the end of a turn.",
            paths: self
                .sources
                .map(|glob| if self.dir.is_empty() { glob.into() } else { format!("{}/**/{glob}", self.dir) }),
        })
    }
}

/// The stacks in `folder`.
pub fn of(folder: &Folder<'_>) -> Result<Vec<Stack>> {
    let node = Node::at(folder)?.map(|node| node.stack());
    let python = Python::at(folder).stack(folder);
    let stacks = [cargo(folder), node, python, go(folder), jvm(folder), ruby(folder), php(folder)?, dotnet(folder)];
    let dir = folder.dir.to_string_lossy();
    Ok(stacks.into_iter().flatten().map(|stack| Stack { dir: dir.to_string(), ..stack }).collect())
}

/// The linter for shell scripts, if one is installed.
pub fn shell_linter() -> Option<(String, String)> {
    Stack::from_table("shell", Toolchain::Any, |_, setup| on_path(setup.packages).then(String::new)).lint
}

fn cargo(folder: &Folder<'_>) -> Option<Stack> {
    let is_workspace = folder.text("Cargo.toml")?.parse::<toml::Table>().is_ok_and(|it| it.contains_key("workspace"));
    let mut stack = Stack::from_table("Cargo", Toolchain::Rust, |program, setup| {
        // Another test runner is used only by a project that has settings for it.
        let is_chosen = setup.aim != Aim::Test || folder.has_file_in(".config", program.settings);
        (is_chosen && on_path(setup.packages)).then(String::new)
    });
    stack.test.get_or_insert_with(|| CARGO_TEST.to_owned());
    let linter = stack.lint.iter_mut().map(|(_, command)| command);
    for command in stack.test.iter_mut().chain(&mut stack.coverage).chain(linter).filter(|_| !is_workspace) {
        *command = command.replace(" --workspace", "");
    }
    Some(stack)
}

/// Without `--no-fail-fast`, one old failure would hide every test in the targets after it.
const CARGO_TEST: &str = "cargo test --workspace --no-fail-fast";

/// A folder with a `package.json`.
pub struct Node<'a> {
    folder: &'a Folder<'a>,
    manifest: Value,
    manager: &'static str,
}

impl<'a> Node<'a> {
    const MANIFEST: &'static str = "package.json";

    pub fn at(folder: &'a Folder<'a>) -> Result<Option<Self>> {
        let Some(text) = folder.text(Self::MANIFEST) else { return Ok(None) };
        let manifest = serde_json::from_str(&text).context("package.json is not valid JSON")?;
        let runs_scripts = |manager: &Program| manager.scripts.is_some();
        let declared = folder.upwards().find_map(|(folder, _)| {
            let manifest: Value = serde_json::from_str(&folder.text(Self::MANIFEST)?).ok()?;
            Some(programs::find(manifest["packageManager"].as_str()?).filter(|known| runs_scripts(known))?.name)
        });
        let manager = declared.or_else(|| folder.manager(runs_scripts)).unwrap_or("npm");
        Ok(Some(Self { folder, manifest, manager }))
    }

    /// What goes before the program of one of `packages`, if the package depends on one itself.
    pub fn launcher(&self, packages: &str) -> Option<String> {
        let lists = ["dependencies", "devDependencies"].into_iter().filter_map(|list| self.manifest[list].as_object());
        let package = lists.flat_map(|list| list.keys()).find(|name| fits(packages, name))?;
        // Yarn may keep no node_modules. Elsewhere, going round the package manager saves its start-up on every edit.
        if self.manager == "yarn" {
            return Some("yarn run ".to_owned());
        }
        // A monorepo may install it further up.
        let installed = self.folder.upwards().find(|(folder, _)| folder.has(&format!("node_modules/{package}")));
        Some(format!("{}node_modules/.bin/", installed.map(|(_, way)| way).unwrap_or_default()))
    }

    fn script(&self, name: &str) -> Option<&str> {
        let script = self.manifest["scripts"][name].as_str()?;
        (!script.trim().is_empty() && !script.contains("no test specified")).then_some(script)
    }

    fn stack(&self) -> Stack {
        let manager = self.manager;
        let mut stack = Stack::from_table(manager, Toolchain::Node, |program, setup| {
            let needs_settings = matches!(setup.aim, Aim::Test | Aim::Types);
            self.launcher(setup.packages).filter(|_| !needs_settings || self.folder.configures(program))
        });
        // Such a file has no sources of its own, and to check those that it refers to is to build them.
        stack.types.take_if(|_| self.folder.text("tsconfig.json").is_none_or(|it| it.contains("\"references\"")));
        let is_monorepo = package_globs(|file| self.folder.text(file)).is_some();
        stack.types.take_if(|_| is_monorepo);

        let by_script = |names: &[&str]| {
            let is_finite = |name: &&&str| self.script(name).is_some_and(|script| !watches(script));
            names.iter().find(is_finite).map(|name| format!("{manager} run {name}"))
        };
        stack.coverage = by_script(COVERAGE_NAMES).or(stack.coverage);
        stack.types = by_script(TYPE_NAMES).or(stack.types);
        stack.sources = Some("*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,json}");
        // `bun test` is Bun's own runner, whatever the script says.
        stack.test = match (self.script("test"), manager) {
            (Some(script), _) if watches(script) => by_script(&["test:ci", "test:run", "test:once"]).or(stack.test),
            (Some(_), "bun") => Some("bun run test".to_owned()),
            (Some(_), _) => Some(format!("{manager} test")),
            (None, "bun") if self.folder.dir.as_os_str().is_empty() && !is_monorepo => Some("bun test".to_owned()),
            (None, _) => stack.test,
        };
        if let Some((glob, _)) = stack.lint.as_mut().filter(|_| is_monorepo || self.launcher("typescript").is_some()) {
            *glob = glob.replace('}', ",ts,tsx,mts,cts}");
        }
        stack
    }
}

/// Whether a script goes on watching for changes, and so would never end.
fn watches(script: &str) -> bool {
    let has = |words: &str| script.split_whitespace().any(|word| fits(words, word));
    // To other programs, `-w` means a workspace or a number of workers.
    has("--watch --watchAll") || (has("-w") && has("tsc vue-tsc mocha vitest"))
}

/// What a folder declares for Python, and the environment that it has.
pub struct Python {
    pub manifests: Vec<String>,
    /// What goes before a program of the environment.
    pub launcher: String,
    /// The folder of the environment's programs.
    bin: Option<String>,
}

impl Python {
    pub fn at(folder: &Folder<'_>) -> Self {
        let mut manifests = folder.manifests("pip");
        let runners = ["pytest", "tox"].into_iter().filter_map(programs::find);
        let settings = runners.flat_map(|runner| folder.files_in(".", runner.settings));
        manifests.extend(settings.filter(|file| !file.ends_with(".py")).filter_map(|file| folder.text(&file)));
        let bin = folder.upwards().find_map(|(folder, way)| {
            let venv = [".venv", "venv"].into_iter().find(|name| folder.has(&format!("{name}/pyvenv.cfg")))?;
            Some(format!("{way}{venv}/bin/"))
        });
        let manager = folder.manager(|manager| manager.wrappers.iter().any(|wrapper| wrapper.path == "run"));
        let launcher = manager.map(|name| format!("{name} run ")).or(bin.clone()).unwrap_or_default();
        Self { manifests, launcher, bin }
    }

    fn stack(&self, folder: &Folder<'_>) -> Option<Stack> {
        let test_folder = ["tests", "test", "."].into_iter().find(|name| folder.has_file_in(name, "test*.py"));
        // Loose tests make a project of the root only. Further down they are part of something larger.
        if self.manifests.is_empty() && (test_folder.is_none() || !folder.dir.as_os_str().is_empty()) {
            return None;
        }
        let is_installed =
            |name: &str| self.bin.as_ref().map_or_else(|| on_path(name), |bin| folder.has(&format!("{bin}{name}")));
        let python = if self.launcher.is_empty() { "python3".to_owned() } else { format!("{}python", self.launcher) };
        let mut stack = Stack::from_table("Python", Toolchain::Python, |program, setup| {
            let is_declared = mentions(&self.manifests, setup.packages);
            match setup.aim {
                Aim::Coverage => is_declared.then(|| format!("{python} -m ")),
                Aim::Test => {
                    let is_configured = ["conftest.py", "tests/conftest.py"].iter().any(|file| folder.has(file));
                    let is_used = is_declared || is_configured || is_installed(program.name());
                    // pytest fails when it finds no tests, which would be a gate that never opens.
                    (is_used && has_python_tests(folder)).then(|| format!("{python} -m "))
                }
                _ => (is_declared || folder.configures(program)).then(|| self.launcher.clone()),
            }
        });
        let by_django = || folder.has("manage.py").then(|| format!("{python} manage.py test"));
        let by_unittest = || test_folder.map(|tests| format!("{python} -m unittest discover -s {tests}"));
        stack.test = stack.test.or_else(by_django).or_else(by_unittest);
        Some(Stack { sources: Some("*.{py,pyi}"), ..stack })
    }
}

fn has_python_tests(folder: &Folder<'_>) -> bool {
    let is_own = |name: &OsStr| !name.as_encoded_bytes().starts_with(b".") && regenerable(name).is_none();
    let entries = WalkDir::new(&folder.path).min_depth(1).max_depth(5).into_iter();
    let mut entries = entries.filter_entry(|entry| is_own(entry.file_name())).flatten();
    entries.any(|entry| entry.file_name().to_str().is_some_and(|name| fits("test*.py *_test.py", name)))
}

fn go(folder: &Folder<'_>) -> Option<Stack> {
    (!folder.manifests("go").is_empty()).then(|| Stack::from_table("Go", Toolchain::Go, |_, _| Some(String::new())))
}

/// The project's wrapper, such as `gradlew`, goes before an installed copy, since it fixes the version.
fn jvm(folder: &Folder<'_>) -> Option<Stack> {
    let has_build = |(program, _): &(&Program, _)| program.manifests.iter().any(|file| folder.has(file));
    let (program, setup) = setups(Toolchain::Jvm, |aim| aim == Aim::Test).find(has_build)?;
    let wrapper = program.names.split('|').skip(1).find(|name| folder.has(name));
    let start = wrapper.map_or_else(|| program.name().to_owned(), |name| format!("./{name}"));
    let test = Some(setup.command.replacen(program.name(), &start, 1));
    Some(Stack { test, ..Stack::new(program.name(), Toolchain::Jvm) })
}

fn ruby(folder: &Folder<'_>) -> Option<Stack> {
    let gemfile = folder.manifests("bundle");
    let launcher = if gemfile.is_empty() { "" } else { "bundle exec " };
    let stack = Stack::from_table("Ruby", Toolchain::Ruby, |program, setup| {
        let is_used = folder.configures(program) || (mentions(&gemfile, setup.packages) && folder.has("spec"));
        is_used.then(|| launcher.to_owned())
    });
    stack.has_commands().then_some(stack)
}

fn php(folder: &Folder<'_>) -> Result<Option<Stack>> {
    let manifest = folder.manifests("composer").first().map(|text| serde_json::from_str::<Value>(text));
    let manifest = manifest.transpose().context("composer.json is not valid JSON")?.unwrap_or_default();
    let requires = |package: &str| ["require", "require-dev"].iter().any(|list| manifest[list][package].is_string());
    let mut stack = Stack::from_table("PHP", Toolchain::Php, |program, setup| {
        // With no settings, these programs have to be told which files to look at.
        let is_own = requires(setup.packages) || folder.has(&format!("vendor/bin/{}", program.name()));
        let launcher = if is_own { Some("vendor/bin/") } else { on_path(program.name()).then_some("") };
        launcher.filter(|_| folder.configures(program)).map(str::to_owned)
    });
    if !manifest["scripts"]["test"].is_null() {
        stack.test = Some("composer test".to_owned());
    }
    Ok(stack.has_commands().then_some(Stack { sources: Some("*.php"), ..stack }))
}

/// A solution, or a project of tests. It is named because `dotnet` will not choose among several.
fn dotnet(folder: &Folder<'_>) -> Option<Stack> {
    let (_, setup) = setups(Toolchain::Dotnet, |aim| aim == Aim::Test).next()?;
    let is_tests = |file: &String| {
        folder.text(file).is_some_and(|text| setup.packages.split(' ').any(|package| text.contains(package)))
    };
    let solution = folder.files_in(".", "*.sln *.slnx").into_iter().next();
    let file = solution.or_else(|| folder.files_in(".", "*.csproj *.fsproj *.vbproj").into_iter().find(is_tests))?;
    let file = if file.starts_with('-') { format!("./{file}") } else { file };
    Some(Stack { test: Some(format!("{} {}", setup.command, quote(&file))), ..Stack::new(".NET", Toolchain::Dotnet) })
}
