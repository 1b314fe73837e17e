//! The tasks of `mise.toml`.

use toml::{Table, Value};

use super::{in_order, recipe, working_dir};
use crate::programs::word::UNKNOWN;
use crate::programs::{Known, Word};
use crate::shell::Invocation;
use crate::shell::walk::Walker;
use crate::shell::walk::children::{Child, with_arguments};

impl Walker<'_> {
    pub(super) fn mise(&mut self, call: &Invocation, mise: Known) -> Option<Vec<Child>> {
        // Any word that is not one of its own subcommands is the name of a task.
        let at = match mise.verb(call.parse().operands.first()?.as_str()) {
            Some("run") => 1,
            Some(_) => return None,
            None => 0,
        };
        let options = mise.syntax.in_order_after(at).parse(call.args());
        let goals = options.words_from(at.into(), call.args());
        let start =
            working_dir(call, options.value("--cd")).filter(|_| !options.has_any(&["--dry-run", "-h", "--help"]))?;
        let (root, text) = self.nearest_recipe_file(&start, mise.manifests)?;
        self.budget.spend(32 * text.len()).then_some(())?;
        let config: Table = text.parse().ok()?;
        let tasks = config.get("tasks")?;
        let dependencies = |name: &str| strings(tasks.get(name).and_then(|task| task.get("depends")));
        let mut children = Vec::new();
        for (goal, args) in goals.split(|word| word == ":::").filter_map(<[Word]>::split_first).take(super::MAX_RECIPES)
        {
            let args = if args.first().is_some_and(|first| first == "--") { &args[1..] } else { args };
            for name in in_order(std::slice::from_ref(&goal.text), &dependencies) {
                let Some(task) = tasks.get(&name) else { continue };
                let dir = task.get("dir").and_then(Value::as_str).map(|dir| render(dir, &root.to_string_lossy()));
                let dir = dir.map(|dir| Word::from(root.join(dir).to_string_lossy().into_owned()));
                let commands = strings(task.get("run").or(Some(task)));
                for (index, command) in commands.iter().enumerate().filter(|(_, command)| is_shell(command)) {
                    // Arguments go to the last command of the task that was named.
                    let args = if *goal == *name && index + 1 == commands.len() { args } else { &[] };
                    let code = format!("set -e\n{}", render(command, &root.to_string_lossy()));
                    let child = recipe(format!("mise run {name}"), with_arguments(&code.into(), args), &root);
                    children.push(Child { dir: dir.clone().or(child.dir), ..child });
                }
            }
        }
        Some(children)
    }
}

pub(super) fn names(text: &str) -> Vec<String> {
    let config: Table = text.parse().unwrap_or_default();
    config.get("tasks").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned().collect()
}

/// A string, or the strings of an array.
fn strings(value: Option<&Value>) -> Vec<String> {
    let items = value.map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn is_shell(command: &str) -> bool {
    let first = command.trim_start().lines().next().unwrap_or_default();
    !command.contains("{%") && (!first.starts_with("#!") || first.contains("sh"))
}

/// Fills in the templates of `text`, of which only the project's root is known.
fn render(text: &str, root: &str) -> String {
    let mut pieces = text.split("{{");
    let mut rendered = pieces.next().unwrap_or_default().to_owned();
    for (name, after) in pieces.filter_map(|piece| piece.split_once("}}")) {
        if name.trim() == "config_root" {
            rendered.push_str(root)
        } else {
            rendered.push(UNKNOWN)
        }
        rendered.push_str(after);
    }
    rendered
}
