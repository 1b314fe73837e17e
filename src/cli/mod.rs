//! The command line: a file for each subcommand, holding its arguments and its printing. The subcommands that exist
//! for terraphim's scripts are in [`crate::compat`].

mod allow;
mod config;
mod direct_push;
mod doctor;
mod explain;
mod hook;
mod init;
mod install;
mod learn;
mod manual;
mod output;
mod pause;
mod review;
mod rules;
mod task;
mod trace;
mod trust;
mod undo;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

pub use hook::wants_parser;

use crate::compat::{self, graph, guard, replace};

/// The status of any Rust program that panics.
const PANICKED: i32 = 101;

/// The hook layer for coding agents: stops destructive commands by their consequences, makes losses undoable,
/// remembers fixes, refuses "done" while tests are red, and records why.
#[derive(Debug, Parser)]
#[command(name = "hookwright", version)]
pub struct Cli {
    #[command(flatten)]
    terraphim: compat::GlobalFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(about = format!("Register with {}", output::client_list(|client| Some(client.title), "and")))]
    Install(install::Args),
    /// Take a registration back, leaving each file as it would have been without it
    Uninstall(install::ClientSelection),
    /// Check that protection is really on; exit 1 if it is not
    Doctor(doctor::Args),
    /// Detect this project's test and lint commands, and write and trust .hookwright.toml
    Init(init::Args),
    /// Let this project's settings, knowledge graphs, shared lessons and .tx folder take effect
    Trust(trust::Args),
    /// Show the settings in force, and where each came from
    Config(config::Args),

    /// Bring back what was deleted, overwritten or discarded, or rewind an agent's turn or session
    Undo(undo::Args),
    /// Show what a run did: each turn's files, commits, tests, losses and refusals
    Review(review::Args),
    /// Apply the rewrites to a command or some text
    Replace(replace::Args),
    /// List the concepts of a knowledge graph
    Graph(graph::Args),
    /// Give the hook's verdict on a command, without running it
    Guard(guard::Args),
    /// Show how the verdict on a command is reached
    Explain(explain::Args),
    /// List the rules, or check your own
    Rules(rules::Args),
    /// Let a refused call through once, or its rule always in this project
    Allow(allow::Args),
    /// Suspend enforcement for a while
    Pause(pause::Args),

    /// Search, correct, import and share what was learned from failed commands
    Learn(learn::Args),
    /// Start, show or finish the current task
    Task(task::Args),
    /// Show what the hooks did, and why
    Trace(Box<trace::Args>),

    /// Answer one event from a client, given as JSON on stdin
    Hook(hook::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the manual page
    Man(manual::ManArgs),
}

/// Runs a subcommand and ends the process. Status 1 is an error or a negative answer, and 2 is bad usage.
pub fn main(args: Vec<OsString>) -> ! {
    crate::sys::signals::end_on_closed_pipe();
    let outcome = std::panic::catch_unwind(|| run(parse(&args)).inspect_err(|error| report(error, &args)));
    std::process::exit(match outcome {
        // `ExitCode` does not give its number back.
        Ok(Ok(code)) => (0..=u8::MAX).find(|number| ExitCode::from(*number) == code).map_or(1, i32::from),
        Ok(Err(_)) => 1,
        Err(_) => PANICKED,
    })
}

/// Prints a subcommand's error. If it is a sandbox's doing, the agent is told where the command would work.
fn report(error: &anyhow::Error, args: &[OsString]) {
    output::error(error);
    let Some(client) = crate::clients::sandbox_behind(error) else { return };
    let quoted = |word: &OsString| crate::shell::quote(&word.to_string_lossy()).into_owned();
    let line: Vec<String> = args.iter().skip(1).map(quoted).collect();
    let folder = quoted(&std::env::current_dir().unwrap_or_default().into());
    eprintln!(
        "{}'s sandbox does not let this command write there. Ask the user to run it in their own terminal:\n  {}",
        client.title,
        crate::text::printable(&format!("cd {folder} && hookwright {}", line.join(" ")))
    );
}

/// Ends the process on bad usage. Clients read that status, 2, as a refusal, so the subcommands that they call exit 0
/// instead, and leave the mistake for `doctor`.
fn parse(args: &[OsString]) -> Cli {
    Cli::try_parse_from(args).unwrap_or_else(|error| {
        if !error.use_stderr() || !is_hook(args) {
            error.exit();
        }
        eprint!("{error}");
        crate::records::faults::note("hook", error.to_string().lines().next().unwrap_or_default());
        std::process::exit(0)
    })
}

fn is_hook(args: &[OsString]) -> bool {
    let matches = Cli::command().ignore_errors(true).try_get_matches_from(args).unwrap_or_default();
    match matches.subcommand() {
        Some(("learn", inner)) => inner.subcommand_name() == Some("hook"),
        other => other.is_some_and(|(name, _)| name == "hook"),
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        Command::Install(args) => install::install(&args),
        Command::Uninstall(args) => install::uninstall(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Trust(args) => trust::run(&args),
        Command::Config(args) => config::run(&args),

        Command::Undo(args) => undo::run(&args),
        Command::Review(args) => review::run(&args),
        Command::Replace(args) => replace::run(&args, cli.terraphim.config.as_deref()),
        Command::Graph(args) => graph::run(&args, cli.terraphim.config.as_deref()),
        Command::Guard(args) => guard::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Allow(args) => allow::run(&args),
        Command::Pause(args) => pause::run(&args),

        Command::Learn(args) => learn::run(&args),
        Command::Task(args) => task::run(&args),
        Command::Trace(args) => trace::run(&args),

        Command::Hook(args) => hook::run(&args, cli.terraphim.config.as_deref()),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_of_every_subcommand_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
