//! `trace` and its views.

mod list;
mod overview;
mod report;
mod stats;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::check::Environment;
use crate::text::counted;
use crate::trace::{self, Decided, Filter, Run};

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    view: Option<View>,
    #[command(flatten)]
    timeline: timeline::Args,
}

#[derive(Debug, clap::Subcommand)]
enum View {
    /// List this project's runs, the latest first
    List(list::Args),
    /// Count decisions by check and by rule, and show hook latency
    Stats(stats::Args),
    /// Show what needs a look in this project's worktrees: refusals, snapshots, gates that let go, verdicts not enforced
    Overview(overview::Args),
    /// Write one self-contained HTML page, and print its path
    Report(report::Args),
    /// Print the path of a run's trace file
    Path {
        /// A run's id, or the start of one [default: the latest]
        run: Option<String>,
    },
}

/// Which runs to read, and which of their lines.
#[derive(Debug, clap::Args)]
struct RunSelection {
    /// A run's id, or the start of one
    run: Option<String>,
    /// Read this trace file, ours or tx's, instead of a run
    #[arg(long, conflicts_with = "run")]
    file: Option<PathBuf>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filters {
    /// Only these checks, such as pre-safety
    #[arg(long, value_delimiter = ',', alias = "hook")]
    check: Vec<String>,
    /// Only these decisions
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    decision: Vec<Decided>,
    /// Only these rule ids
    #[arg(long, value_delimiter = ',')]
    rule: Vec<String>,
    /// Only these tools, such as Bash
    #[arg(long, value_delimiter = ',')]
    tool: Vec<String>,
    /// Only these clients
    #[arg(long, value_delimiter = ',')]
    client: Vec<String>,
    /// Only from this time: 2h (ago), 2026-12-24 or 2026-12-24T22:00
    #[arg(long, value_name = "TIME", value_parser = trace::parse_time)]
    since: Option<String>,
    /// Only up to this time
    #[arg(long, value_name = "TIME", value_parser = trace::parse_time)]
    until: Option<String>,
}

impl RunSelection {
    /// The run that was named, or else all of the project's or only its latest.
    fn runs(&self, env: &Environment, all: bool) -> Result<Vec<Run>> {
        let Environment { dirs, workspace, .. } = env;
        Ok(match (&self.file, &self.run) {
            (Some(file), _) => {
                vec![Run::at(file.clone()).with_context(|| format!("{} is not a file", file.display()))?]
            }
            (None, None) if all => trace::runs(dirs, workspace),
            (None, run) => vec![trace::find(dirs, workspace, run.as_deref())?],
        })
    }
}

impl Filters {
    fn to_filter(&self) -> Filter {
        Filter {
            checks: self.check.clone(),
            decisions: self.decision.clone(),
            rules: self.rule.clone(),
            tools: self.tool.clone(),
            clients: self.client.clone(),
            since: self.since.clone(),
            until: self.until.clone(),
            questions: Vec::new(),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = Environment::here()?;
    match &args.view {
        None => timeline::run(&args.timeline, &env)?,
        Some(View::List(args)) => list::run(args, &env)?,
        Some(View::Stats(args)) => stats::run(args, &env)?,
        Some(View::Overview(args)) => overview::run(args, &env)?,
        Some(View::Report(args)) => report::run(args, &env)?,
        Some(View::Path { run }) => {
            println!("{}", trace::find(&env.dirs, &env.workspace, run.as_deref())?.file.display());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Says how many half-written lines were skipped. It goes to stderr, so that JSON on stdout stays valid.
pub(super) fn mention_torn(count: u64) {
    if count > 0 {
        eprintln!("Skipped {}.", counted(count as usize, "torn line"));
    }
}
