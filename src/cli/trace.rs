//! `trace`.

use std::process::ExitCode;

use anyhow::Result;

use crate::engine::Surroundings;
use crate::trace;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    view: View,
}

#[derive(Debug, clap::Subcommand)]
enum View {
    /// Print the path of a run's trace file
    Path { run: String },
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Surroundings { dirs, workspace, config, .. } = &Surroundings::here()?;
    let View::Path { run } = &args.view;
    println!("{}", trace::run_file(&trace::folder(dirs, workspace, config), run).display());
    Ok(ExitCode::SUCCESS)
}
