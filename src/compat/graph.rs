//! `graph`, and the choice of a graph that `replace` and `hook --hook-type` share with it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use crate::check::Environment;
use crate::rewrite::{Fallback, Graph, Problem};
use crate::text::printable;

/// Terraphim's status for a graph that cannot be loaded.
const NO_GRAPH: u8 = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The terraphim role whose graph to use [default: `rewrite.role`, else terraphim's selected role]
    #[arg(long)]
    role: Option<String>,
    /// Show only this many concepts, those with the most terms
    #[arg(long, value_name = "N")]
    top_k: Option<usize>,
    /// Print each concept with its terms, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, roles_file: Option<&Path>) -> Result<ExitCode> {
    let graph = load(&mut Environment::here()?, args.role.as_deref(), roles_file);
    if let Some(status) = report_problems(&graph, false) {
        return Ok(status);
    }
    if graph.rules.is_empty() && !args.json {
        // On stderr, since scripts read each line of stdout as a concept.
        eprintln!(
            "There are no concepts: no knowledge graph was found, or it is empty. `--role` names a role's graph."
        );
    }
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for rule in graph.rules.iter().rev() {
        by_name.entry(&rule.to).or_default().push(rule);
    }
    let mut concepts: Vec<_> = by_name.into_iter().collect();
    if let Some(count) = args.top_k {
        concepts.sort_by_key(|(_, rules)| std::cmp::Reverse(rules.len()));
        concepts.truncate(count);
    }
    if args.json {
        let described = concepts.iter().map(|(name, rules)| {
            let terms: Vec<_> = rules.iter().map(|rule| &rule.from).collect();
            json!({"name": name, "terms": terms, "in_commands": rules.iter().any(|rule| rule.scope.has_commands())})
        });
        println!("{}", Value::from_iter(described));
    } else {
        concepts.iter().for_each(|(name, _)| println!("{}", printable(name)));
    }
    Ok(ExitCode::SUCCESS)
}

/// Lays the command line's choices over the settings, and reads the graph that results.
pub(super) fn load(env: &mut Environment, role: Option<&str>, roles_file: Option<&Path>) -> Graph {
    let settings = &mut env.config.settings.rewrite;
    settings.role = role.map(str::to_owned).or(settings.role.take());
    settings.roles_file = roles_file.and_then(|file| std::path::absolute(file).ok()).or(settings.roles_file.take());
    Graph::load(&env.dirs, &env.workspace, settings, Fallback::Selected)
}

/// Prints what is wrong with the graph, and gives the status to end with if that is too much to go on.
pub(super) fn report_problems(graph: &Graph, fail_open: bool) -> Option<ExitCode> {
    let mut status = None;
    for problem in &graph.problems {
        let fatal = match problem {
            Problem::UnknownRole(_) => Some(ExitCode::FAILURE),
            Problem::Unreadable(_) if !fail_open => Some(ExitCode::from(NO_GRAPH)),
            Problem::Unreadable(_) | Problem::Untrusted(_) => None,
        };
        eprintln!("{}: {problem}", if fatal.is_some() { "Error" } else { "Warning" });
        status = status.or(fatal);
    }
    status
}
