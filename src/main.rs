//! The hook fast path, or the command line.

use std::ffi::OsString;
use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    match args.as_slice() {
        // Building the argument parser would cost half as much again as a whole hook call, and its usage errors exit
        // with the status that blocks a tool.
        [_, command, rest @ ..] if command == "hook" && !hookwright::cli::wants_parser(rest) => {
            hookwright::hook::main(rest);
            ExitCode::SUCCESS
        }
        _ => hookwright::cli::main(args),
    }
}
