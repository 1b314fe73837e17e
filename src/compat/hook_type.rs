//! `hook --hook-type`, which terraphim-agent's scripts call.
//!
//! The scripts pass the tool hooks' output and status straight to the client. So those never fail, go through the
//! engine like any other event, and answer as real hooks do.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::graph;
use crate::check::{Decision, Environment};
use crate::clients::{self, PRIMARY};
use crate::engine::{self, Responder};
use crate::hook::{self, Payload};
use crate::rewrite::{Boundary, Matcher, Rule};

#[derive(Debug, clap::Args)]
#[group(id = "terraphim")]
#[command(next_help_heading = "For terraphim-agent's scripts")]
pub struct Args {
    /// Answer as `terraphim-agent hook` does
    #[arg(long, value_name = "TYPE")]
    pub hook_type: Option<HookType>,
    /// The payload [default: stdin]
    #[arg(long, value_name = "JSON", requires = "hook_type")]
    input: Option<String>,
    /// The terraphim role whose graph to use
    #[arg(long, requires = "hook_type")]
    role: Option<String>,
    /// No effect: the answer is always JSON
    #[arg(long)]
    json: bool,
    /// No effect: the guard is always on
    #[arg(long)]
    with_guard: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum HookType {
    PreToolUse,
    PostToolUse,
    PreCommit,
    PrepareCommitMsg,
}

pub fn run(hook_type: HookType, args: &Args, roles_file: Option<&Path>) -> Result<ExitCode> {
    let payload =
        || args.input.clone().map_or_else(hook::read_stdin, |text| Ok(Payload { bytes: text.into(), oversize: false }));
    let load = |env: &mut Environment| graph::load(env, args.role.as_deref(), roles_file);
    match hook_type {
        HookType::PreToolUse => hook::protected(|| {
            hook::serve_with(PRIMARY, payload()?, |env| env.config.settings.rewrite.role = load(env).role)
        }),
        HookType::PostToolUse => hook::protected(|| after_tool(payload()?, |env| load(env).rules)),
        HookType::PreCommit | HookType::PrepareCommitMsg => {
            let original = payload()?.parse()?.json;
            let graph = load(&mut Environment::here()?);
            if let Some(status) = graph::report_problems(&graph, true) {
                return Ok(status);
            }
            let text = original["message"].as_str().or(original["diff"].as_str()).unwrap_or_default();
            let concepts = concepts_in(text, &graph.rules);
            println!("{}", json!({"original": original, "concepts": concepts, "concept_count": concepts.len()}));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives the engine's reply if it has one, and terraphim's fields if not.
fn after_tool(payload: Payload, load: impl FnOnce(&mut Environment) -> Vec<Rule>) -> Result<()> {
    let delivery = payload.delivery(PRIMARY);
    let parsed = payload.parse()?;
    let mut env = Environment::here()?;
    let client = clients::sender(PRIMARY, &parsed.json);
    if let Ok(event) = parsed.clone().event(client) {
        env = Environment::of(&event, Instant::now());
        let mut answer = KeptDecision::default();
        engine::run(&env, &event, delivery, &mut answer);
        if let Some(reply) = client.output(&event, &answer.0) {
            return Ok(io::stdout().write_all(reply.as_bytes())?);
        }
    }
    let (original, rules) = (parsed.json, load(&mut env));
    let concepts = concepts_in(original["tool_result"].as_str().unwrap_or_default(), &rules);
    // There are no edges between concepts here, so terms are connected only by being of one concept.
    let validation = json!({"connected": concepts.len() <= 1, "matched_terms": concepts});
    Ok(writeln!(io::stdout(), "{}", json!({"original": original, "validation": validation}))?)
}

/// Keeps the engine's decision in place of printing it.
#[derive(Default)]
struct KeptDecision(Decision);

impl Responder for KeptDecision {
    fn provisional(&mut self, _: &Decision) {}

    fn reply(&mut self, decision: &Decision) {
        self.0 = decision.clone();
    }
}

/// The names of the concepts that `text` mentions, in order of first mention.
fn concepts_in(text: &str, rules: &[Rule]) -> Vec<Value> {
    let mut seen = std::collections::HashSet::new();
    let found = Matcher::new(rules, Boundary::Word).find(text).into_iter().map(|(_, rule)| rule.to.as_str());
    found.filter(|name| seen.insert(*name)).map(Value::from).collect()
}
