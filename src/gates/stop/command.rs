//! Runs one of the gate's commands, and puts what went wrong into words.

use std::path::Path;
use std::time::Duration;

use crate::diagnose::{self, Diagnosis, MAX_OUTPUT};
use crate::gates::finished::job_of;
use crate::gates::reports::Reports;
use crate::shell::{self, Join};
use crate::sys::process::{self, Options};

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
    let mut shell = process::shell(command);
    shell.current_dir(root);
    let options = Options { merge_output: true, max_output: MAX_OUTPUT, ..Options::within(timeout) };
    let reports = Reports::from_now();
    let done = process::run(shell, options).map_err(|error| trouble(format!("could not be started: {error}"), None))?;
    let output = String::from_utf8_lossy(&done.stdout);
    let diagnose = |failed| reports.diagnose(root, &output, failed);
    let (what, diagnosis) = match done.code {
        Some(0) => match is_piped(command).then(|| diagnose(false)).filter(Diagnosis::has_red_tests) {
            Some(hidden) => ("has failing tests, which its pipe hides.".to_owned(), Some(Box::new(hidden))),
            None => return Ok(()),
        },
        None => (format!("timed out after {timeout:.0?} and was ended. Look for something that hangs."), None),
        Some(126 | 127) => ("could not be run.".to_owned(), None),
        Some(code) => (format!("exited with status {code}."), Some(Box::new(diagnose(true)))),
    };
    Err(trouble(format!("{what}\n{}", diagnose::last_lines(&output, DETAIL)), diagnosis))
}

/// Whether a pipe may hide the command's status. A command with `||` handles failure itself, and is left to do so.
fn is_piped(command: &str) -> bool {
    let outline = shell::outline(command);
    let has = |join| outline.commands.iter().any(|it| it.before == join);
    has(Join::Pipe) && !has(Join::Or)
}

/// The parts of `cargo test && npm test`, if each is a test, lint or build and so can run without the others.
pub fn suites(command: &str) -> Option<Vec<&str>> {
    let stands_alone = |part: &str| {
        let outline = shell::outline(part);
        // A package of a monorepo: `(cd web && npm test)`.
        let is_subshell = part.starts_with('(') && part.ends_with(')');
        let commands = match &outline.commands[..] {
            [first, rest @ ..] if is_subshell && first.program() == Some("cd") => rest,
            all => all,
        };
        outline.problem.is_none() && matches!(commands, [only] if job_of(only).is_some())
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for end in command.match_indices("&&").map(|(at, _)| at).chain([command.len()]) {
        let part = command[start..end].trim();
        if stands_alone(part) {
            parts.push(part);
            start = end + "&&".len();
        }
    }
    (start > command.len()).then_some(parts)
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
