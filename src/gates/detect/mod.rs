//! Works out from a project's files which commands check it, for `init`.
//!
//! It only reads. Nothing found here is run until a person has seen it and trusted it. The commands of each program
//! are in its entry in the table of programs; this module decides which of them a folder has.

mod folder;
mod hooks;
mod packages;
mod stacks;

use std::path::Path;

use anyhow::Result;

use crate::programs::{self, Aim, Toolchain};
use crate::shell;
use crate::workspace::{Classifier, Workspace};
use folder::Folder;
use stacks::Stack;

/// What projects call the scripts and recipes for each aim, the likeliest first.
const TEST_NAMES: &[&str] = &["test", "tests", "check"];
const COVERAGE_NAMES: &[&str] = &["coverage", "test:coverage", "test:cov", "cov"];
const TYPE_NAMES: &[&str] =
    &["typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "test:types", "mypy"];

/// What was found in a project. Every command runs from its root.
#[derive(Debug, Default)]
pub struct Detected {
    /// The toolchains by name, each with its folder unless that is the root.
    pub stacks: Vec<String>,
    pub test: Option<String>,
    pub coverage: Option<String>,
    /// Globs, and the linter for each.
    pub lint: Vec<(String, String)>,
    pub checks: Vec<StopCheck>,
    /// What was seen and left out, as sentences.
    pub notes: Vec<String>,
}

/// A command for the end of a turn.
#[derive(Debug)]
pub struct StopCheck {
    pub id: String,
    /// A sentence that says what it is for.
    pub about: &'static str,
    pub run: String,
    /// A glob for the files that concern it, unless all do.
    pub paths: Option<String>,
}

/// Looks at the project and its packages. A recipe at the root wins, because it is how the project itself says to do
/// that. Otherwise the tests of every language and package must pass.
pub fn detect(workspace: &Workspace) -> Result<Detected> {
    let root = Folder::new(&workspace.root, Path::new(""));
    let mut found = Detected::default();
    let checkout = Classifier::new(workspace, &[]).checkout(&workspace.root);
    let is_ignored = |dir: &Path| {
        checkout.as_ref().is_some_and(|it| it.status().is_ok_and(|status| status.ignores(it.relative(dir))))
    };
    let stacks = packages::stacks(&root, &is_ignored, &mut found.notes)?;
    let recipes = recipes(&root);
    let all = || recipes.iter().chain(&stacks);

    let tests: Vec<String> = stacks.iter().filter_map(|stack| Some(stack.in_folder(stack.test.as_ref()?))).collect();
    let by_recipe = recipes.iter().find_map(|recipes| recipes.test.clone());
    found.test = by_recipe.or_else(|| (!tests.is_empty()).then(|| tests.join(" && ")));
    found.coverage = all().filter(|stack| stack.dir.is_empty()).find_map(|stack| stack.coverage.clone());
    found.stacks = all().filter(|stack| stack.has_commands()).map(Stack::label).collect();

    found.lint = stacks.iter().filter_map(Stack::linter).collect();
    if [".", "scripts", "bin"].iter().any(|folder| root.has_file_in(folder, "*.sh")) {
        found.lint.extend(stacks::shell_linter());
    }

    let by_recipe = recipes.iter().find(|recipes| recipes.types.is_some());
    for stack in by_recipe.map_or_else(|| stacks.iter().collect(), |recipes| vec![recipes]) {
        found.checks.extend(stack.type_check(&found.checks));
    }
    found.checks.extend(hooks::check(&root, &mut found.notes));
    Ok(found)
}

/// The recipes of each task runner that the project has a file for.
fn recipes(root: &Folder<'_>) -> Vec<Stack> {
    let stack = |runner: &'static str| {
        let text = programs::find(runner)?.manifests.iter().find_map(|file| root.text(file))?;
        let defined = shell::recipe_names(runner, &text);
        let run = if programs::find(runner)?.verb("run").is_some() { " run" } else { "" };
        let recipe = |names: &[&str]| {
            names.iter().find(|name| defined.iter().any(|it| it == *name)).map(|name| format!("{runner}{run} {name}"))
        };
        let (test, coverage, types) = (recipe(TEST_NAMES), recipe(COVERAGE_NAMES), recipe(TYPE_NAMES));
        Some(Stack { test, coverage, types, ..Stack::new(runner, Toolchain::Any) })
    };
    shell::RECIPE_RUNNERS.into_iter().filter_map(stack).collect()
}

/// The setups for one aim, in the order of the table, each with its program.
fn setups(
    toolchain: Toolchain,
    is_aim: impl Fn(Aim) -> bool,
) -> impl Iterator<Item = (&'static programs::Program, &'static programs::Setup)> {
    let all = programs::all().flat_map(|program| program.setups.iter().map(move |setup| (program, setup)));
    all.filter(move |(_, setup)| setup.toolchain == toolchain && is_aim(setup.aim))
}
