//! Runs one of the gate's commands, and puts what went wrong into words.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::diagnose::{self, Diagnosis, MAX_OUTPUT};
use crate::process::{self, Options};

/// The bytes of detail given for one command.
const DETAIL: usize = 1_500;

/// A command that did not pass.
pub struct Trouble {
    command: String,
    /// What it did, as the end of a sentence that starts with the command.
    ending: String,
    /// `None` if it never came to a result: it could not start, or timed out.
    pub diagnosis: Option<Box<Diagnosis>>,
}

/// Runs `command` in a shell at `root`.
pub fn run(command: &str, root: &Path, timeout: Duration) -> Result<(), Trouble> {
    let trouble = |ending, diagnosis| Trouble { command: command.to_owned(), ending, diagnosis };
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(root);
    let options = Options { merge_output: true, max_output: MAX_OUTPUT, ..Options::within(timeout) };
    let done = process::run(shell, options).map_err(|error| trouble(format!("could not be started: {error}"), None))?;
    let output = String::from_utf8_lossy(&done.stdout);
    let (what, diagnosis) = match done.code {
        Some(0) => return Ok(()),
        None => (format!("timed out after {timeout:.0?} and was ended. Look for something that hangs."), None),
        Some(126 | 127) => ("could not be run.".to_owned(), None),
        Some(code) => (format!("exited with status {code}."), Some(Box::new(Diagnosis::of(&output)))),
    };
    Err(trouble(format!("{what}\n{}", diagnose::last_lines(&output, DETAIL)), diagnosis))
}

impl Trouble {
    /// The failures by name where the output gives them, and otherwise its last lines.
    pub fn explain(&self, root: &Path) -> String {
        match self.diagnosis.as_ref().filter(|diagnosis| diagnosis.names_failure()) {
            Some(found) => format!("`{}` has {}:\n{}", self.command, found.headline(), found.summary(root, DETAIL)),
            None => format!("`{}` {}", self.command, self.ending.trim_end()),
        }
    }
}
