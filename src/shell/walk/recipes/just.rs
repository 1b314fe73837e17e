//! Justfiles: recipes, their parameters and dependencies, and variables that are plain strings.

use std::collections::HashMap;

use super::{in_order, recipe, working_dir};
use crate::programs::word::UNKNOWN;
use crate::programs::{self, Role, Word};
use crate::shell::Invocation;
use crate::shell::paths::dirname;
use crate::shell::walk::Walker;
use crate::shell::walk::budget::Budget;
use crate::shell::walk::children::Child;

const HARMLESS: &[&str] = &["-f", "-d", "--dotenv-path", "--shell", "--color", "-q", "-v", "--yes", "--unstable"];

#[derive(Default)]
struct Justfile<'a> {
    variables: HashMap<&'a str, &'a str>,
    aliases: HashMap<&'a str, &'a str>,
    recipes: Vec<Recipe<'a>>,
    /// Whether a setting or an attribute moves recipes to another directory.
    moves: bool,
}

struct Recipe<'a> {
    name: &'a str,
    /// Each as written: `name`, `name="default"`, `*rest` or `+rest`.
    parameters: Vec<&'a str>,
    dependencies: Vec<String>,
    lines: Vec<&'a str>,
}

impl Walker<'_> {
    pub(super) fn just(&mut self, call: &Invocation) -> Option<Vec<Child>> {
        let options = call.parse();
        let start = working_dir(call, None).filter(|_| options.has_only(HARMLESS))?;
        let (dir, text) = match options.value("--justfile") {
            Some(file) => {
                (working_dir(call, Some(&dirname(&file.text).into()))?, self.recipe_file(&start, &[file.as_str()])?)
            }
            None => self.nearest_recipe_file(&start, call.known()?.manifests)?,
        };
        let dir = options.value("--working-directory").map_or(Some(dir), |dir| working_dir(call, Some(dir)))?;
        let text = text.replace("\\\n", " ");
        let mut file = Justfile::read(&text);
        let mut words: Vec<&str> = options.operands.iter().map(|word| word.as_str()).collect();
        let overrides = words.iter().take_while(|word| word.contains('=')).count();
        file.variables.extend(words.drain(..overrides).filter_map(|word| word.split_once('=')));
        if words.is_empty() {
            words.push(file.recipes.first()?.name);
        }
        let mut children = Vec::new();
        let mut rest = &words[..];
        while let Some(goal) =
            rest.split_off_first().and_then(|name| file.recipe(name)).filter(|_| self.budget.spend(text.len()))
        {
            let variadic = goal.parameters.last().is_some_and(|last| last.starts_with(['*', '+']));
            let args;
            (args, rest) = rest.split_at(if variadic { rest.len() } else { goal.parameters.len().min(rest.len()) });
            let dependencies =
                |name: &str| file.recipe(name).map(|recipe| recipe.dependencies.clone()).unwrap_or_default();
            for found in in_order(&[goal.name.to_owned()], &dependencies).iter().filter_map(|name| file.recipe(name)) {
                let commands = file.commands(found, (found.name == goal.name).then_some(args), &self.budget);
                children.extend(commands.into_iter().map(|code| recipe(format!("just {}", found.name), code, &dir)));
            }
        }
        if file.moves {
            children.iter_mut().for_each(|child| child.dir = Some(Word::unknown()));
        }
        Some(children)
    }
}

pub(super) fn names(text: &str) -> Vec<String> {
    let text = text.replace("\\\n", " ");
    Justfile::read(&text).recipes.iter().map(|recipe| recipe.name.to_owned()).collect()
}

impl<'a> Justfile<'a> {
    fn read(text: &'a str) -> Self {
        let mut file = Self::default();
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            if line.starts_with([' ', '\t']) {
                file.recipes.last_mut().into_iter().for_each(|recipe| recipe.lines.push(line.trim_start()));
            } else if line.starts_with('[') || line.starts_with("set ") {
                file.moves |= line.contains("working-directory") || line.contains("no-cd");
            } else if let Some((name, value)) = line.split_once(":=") {
                match name.trim().strip_prefix("alias ") {
                    Some(alias) => file.aliases.extend([(alias.trim(), value.trim())]),
                    None => file
                        .variables
                        .extend(string(value).map(|value| (name.trim_start_matches("export ").trim(), value))),
                }
            } else if let Some((head, dependencies)) = line.split('#').next().and_then(|line| line.rsplit_once(':')) {
                let mut words = head.trim_start_matches('@').split_whitespace();
                let dependencies =
                    dependencies.split_whitespace().map(|name| name.trim_matches(['(', ')']).to_owned()).collect();
                let name = words.next().unwrap_or_default();
                file.recipes.push(Recipe { name, parameters: words.collect(), dependencies, lines: Vec::new() });
            }
        }
        file
    }

    fn recipe(&self, name: &str) -> Option<&Recipe<'a>> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    /// The shell code of a recipe. Without `args`, its parameters are unknown.
    fn commands(&self, recipe: &Recipe<'a>, args: Option<&[&str]>, budget: &Budget) -> Vec<String> {
        let value = |name: &str| {
            let named =
                |parameter: &&str| parameter.trim_start_matches(['*', '+', '$']).split('=').next() == Some(name);
            let Some(at) = recipe.parameters.iter().take(32).position(named) else {
                return self.variables.get(name).map(|value| (*value).to_owned());
            };
            let parameter = recipe.parameters[at];
            match args?.get(at..).unwrap_or_default() {
                [] => parameter.split_once('=').map_or(Some(""), |(_, default)| string(default)).map(str::to_owned),
                rest if parameter.starts_with(['*', '+']) => Some(rest.join(" ")),
                [first, ..] => Some((*first).to_owned()),
            }
        };
        let interpolate = |line: &&str| {
            let mut pieces = line.split("{{");
            let mut code = pieces.next().unwrap_or_default().to_owned();
            for (name, after) in pieces.filter_map(|piece| piece.split_once("}}")) {
                let value = value(name.trim()).filter(|value| budget.spend(value.len()));
                code.extend([&value.unwrap_or_else(|| UNKNOWN.into()), after]);
            }
            code
        };
        let lines = recipe.lines.iter().take_while(|_| !budget.is_spent()).map(interpolate);
        match recipe.lines.first().and_then(|line| line.strip_prefix("#!")) {
            Some(shebang) if shebang.split_whitespace().any(|word| programs::is(word, Role::Shell)) => {
                vec![lines.collect::<Vec<_>>().join("\n")]
            }
            Some(_) => Vec::new(),
            None => lines.map(|line| line.trim_start_matches(['@', '-']).to_owned()).collect(),
        }
    }
}

/// The content of `text`, if that is one string and nothing else.
fn string(text: &str) -> Option<&str> {
    let text = text.trim();
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote)))
}
