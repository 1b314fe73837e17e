//! `hook`. Clients' calls never get here: `main` sends them straight to [`crate::hook`].

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// claude, opencode, codex or gemini
    client: OsString,
}

/// Whether the arguments after `hook` are a person's or terraphim's, rather than a client's.
pub fn wants_parser(args: &[OsString]) -> bool {
    args.iter().any(|arg| arg == "--help" || arg == "-h" || arg.as_encoded_bytes().starts_with(b"--hook-type"))
}

pub fn run(args: &Args) -> Result<ExitCode> {
    crate::hook::main(std::slice::from_ref(&args.client));
    Ok(ExitCode::SUCCESS)
}
