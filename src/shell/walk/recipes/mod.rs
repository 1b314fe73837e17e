//! The recipes of task runners, as far as they are plain shell.
//!
//! Each reader finds the recipe file, picks what the command line asks for and gives its lines as
//! scripts. What a runner would compute is left as an unknown stretch.

mod just;
mod make;
mod mise;
mod package;
mod workspaces;

pub use workspaces::package_globs;

use std::path::{Path, PathBuf};

use super::Walker;
use super::children::Child;
use super::files::Place;
use super::output::Effort;
use super::variables::dir_word;
use crate::programs::{Known, Word};
use crate::shell::Invocation;

/// How many recipes one command may lead to, by way of their dependencies.
const MAX_RECIPES: usize = 64;

/// The task runners that have a recipe file of their own.
pub const RECIPE_RUNNERS: [&str; 3] = ["just", "make", "mise"];

/// The names of the recipes in `text`, which is the file of one of [`RECIPE_RUNNERS`].
pub fn recipe_names(runner: &str, text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n");
    match runner {
        "make" => make::names(&text),
        "just" => just::names(&text),
        _ => mise::names(&text),
    }
}

impl Walker<'_> {
    pub(super) fn recipes(&mut self, call: &Invocation, known: Known) -> Vec<Child> {
        let children = match known.name {
            "make" => self.make(call),
            "just" => self.just(call),
            "mise" => self.mise(call, known),
            _ => self.package_scripts(call, known),
        };
        children.unwrap_or_default()
    }

    /// The text of the first of `names` in `dir`.
    fn recipe_file(&mut self, dir: &Path, names: &[&str]) -> Option<String> {
        let place = Place { dir: Some(dir), remote: false };
        let text = names.iter().find_map(|&name| self.contents(&name.into(), place, Effort::FULL))?.text;
        Some(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
    }

    /// The nearest folder from `dir` up that has one of `names`, and that file's text.
    fn nearest_recipe_file(&mut self, dir: &Path, names: &[&str]) -> Option<(PathBuf, String)> {
        dir.ancestors().find_map(|dir| Some((dir.to_owned(), self.recipe_file(dir, names)?)))
    }
}

/// The local directory that `call` works in, which the flag's `value` may change.
fn working_dir(call: &Invocation, value: Option<&Word>) -> Option<PathBuf> {
    Place::of(call).locate(value.unwrap_or(&".".into()))
}

/// `code` as the recipe called `name`, run in `dir`.
fn recipe(name: String, code: impl Into<Word>, dir: &Path) -> Child {
    Child { script: Some(name), dir: Some(dir_word(Some(dir))), ..Child::code(code.into()) }
}

/// `goals` and all that they depend on, each once and after its dependencies.
fn in_order(goals: &[String], dependencies: &impl Fn(&str) -> Vec<String>) -> Vec<String> {
    fn visit(name: &str, dependencies: &impl Fn(&str) -> Vec<String>, seen: &mut Vec<String>, order: &mut Vec<String>) {
        if seen.len() < MAX_RECIPES && !seen.iter().any(|other| other == name) {
            seen.push(name.to_owned());
            dependencies(name).iter().for_each(|dependency| visit(dependency, dependencies, seen, order));
            order.push(name.to_owned());
        }
    }
    let (mut seen, mut order) = (Vec::new(), Vec::new());
    goals.iter().for_each(|goal| visit(goal, dependencies, &mut seen, &mut order));
    order
}
