//! `init`.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{Key, Value};

use super::output;
use crate::check::Environment;
use crate::config::{self, PROJECT_FILE, trust};
use crate::gates::detect::{Detected, StopCheck, detect};
use crate::install::skills;
use crate::{clients, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = Environment::here()?;
    let status = add_gates(&env, args);
    mention_house_rules(&env);
    // The offer comes last, so that an answer meant for the gates is never taken for it.
    super::direct_push::offer(!args.yes)?;
    status
}

/// Points out that written instructions can become rules, unless the project has rules already.
fn mention_house_rules(env: &Environment) {
    let mut files = clients::ALL.iter().map(|client| client.instructions);
    let Some(file) = files.find(|file| env.workspace.root.join(file).is_file()) else { return };
    if !env.config.settings.own_ids().any(|id| env.config.project_enforces(&id)) {
        println!("\nAn agent can forget what {file} says, and cannot forget a rule.");
        println!("To draft rules from it, ask your agent to \"use the {} skill\".", skills::HOUSE_RULES.name);
    }
}

fn add_gates(Environment { dirs, workspace, .. }: &Environment, args: &Args) -> Result<ExitCode> {
    let file = workspace.root.join(PROJECT_FILE);
    let old = text::read_file(&file).with_context(|| format!("cannot read {}", file.display()))?;
    // The whole file is trusted at the end, so the user must have reviewed what is already in it.
    ensure!(
        old.as_ref().is_none_or(|text| trust::is_settings_trusted(dirs, workspace, text)),
        "{PROJECT_FILE} already exists and is not trusted; review it with `hookwright trust`, then run `init` again"
    );
    let old = old.unwrap_or_default();
    let found = detect(workspace)?;
    found.notes.iter().for_each(|note| println!("{}", text::printable(note)));
    if found.test.is_none() && found.lint.is_empty() && found.checks.is_empty() {
        bail!(
            "found no test or lint command in {}\nWrite yours into {PROJECT_FILE}, then run `hookwright trust`:\n\n\
             [stop]\ntest = \"./run-tests.sh\"",
            workspace.root.display()
        );
    }
    let added = new_tables(&found, &old.parse().with_context(|| format!("cannot parse {}", file.display()))?);
    if added.is_empty() {
        println!("{PROJECT_FILE} is already set up, and was left as it is.");
        return Ok(ExitCode::SUCCESS);
    }

    if !found.stacks.is_empty() {
        println!("Found {}.", found.stacks.join(", "));
    }
    println!("hookwright would run these commands for an agent in this project:\n\n{added}");
    if !args.yes && !output::confirm(&format!("Write them to {PROJECT_FILE} and trust it?"))? {
        println!("Nothing was written.");
        return Ok(ExitCode::FAILURE);
    }
    let text = if old.trim().is_empty() { added } else { format!("{}\n\n{added}", old.trim_end()) };
    if let Some(problem) = config::problems_in(&file, &text).into_iter().find(|problem| problem.fatal) {
        bail!("cannot add to {problem}");
    }
    trust::write_settings(dirs, workspace, &text)?;
    println!("Wrote and trusted {PROJECT_FILE}. After changing a setting in it, run `hookwright trust`.");
    if workspace.repo.is_some() {
        println!("Commit it, so that every branch and clone has it: git add {PROJECT_FILE}");
    }
    Ok(ExitCode::SUCCESS)
}

/// The text of the tables that `existing` lacks.
fn new_tables(found: &Detected, existing: &toml::Table) -> String {
    let mut tables = Vec::new();
    if let Some(test) = found.test.as_ref().filter(|_| !existing.contains_key("stop")) {
        let mut table = format!("# An agent may not finish while this fails.\n[stop]\ntest = {}\n", Value::from(test));
        if let Some(coverage) = &found.coverage {
            table += &format!("coverage = {}\n", Value::from(coverage));
            table += "# min_coverage = 80  # coverage is measured only once this is set\n";
        }
        tables.push(table);
    }
    if !found.lint.is_empty() && !existing.contains_key("lint") {
        let lines = found.lint.iter().map(|(glob, command)| format!("{} = {}\n", Key::new(glob), Value::from(command)));
        tables.push(format!(
            "# These run after each edit of a matching file.\n[lint.commands]\n{}",
            lines.collect::<String>()
        ));
    }
    let listed = existing.get("checks").and_then(toml::Value::as_array);
    let has = |key, value: &str| {
        listed.into_iter().flatten().any(|it| it.get(key).and_then(toml::Value::as_str) == Some(value))
    };
    for StopCheck { id, about, run, paths } in
        found.checks.iter().filter(|it| !has("id", &it.id) && !has("run", &it.run))
    {
        let paths = paths.as_ref().map(|glob| format!("paths = [{}]\n", Value::from(glob))).unwrap_or_default();
        let (id, run) = (Value::from(id), Value::from(run));
        tables.push(format!("# {about}\n[[checks]]\nid = {id}\non = \"stop\"\n{paths}run = {run}\n"));
    }
    tables.join("\n")
}
