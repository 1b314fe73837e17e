//! The gates' sections of the settings. Doc comments here become the JSON schema's descriptions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// The stop gate. It is on when this table is present, and in loop mode.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stop {
    /// Set to false to switch the gate off, in loop mode too.
    pub enabled: bool,
    /// The shell command that runs all the tests, from the project's root.
    #[serde(deserialize_with = "unless_blank")]
    pub test: Option<String>,
    /// A shell command that must succeed before the tests are run.
    #[serde(deserialize_with = "unless_blank")]
    pub build: Option<String>,
    /// The shell command that writes the coverage report. It runs only when a minimum is in force.
    #[serde(deserialize_with = "unless_blank")]
    pub coverage: Option<String>,
    /// The percentage that every total in the coverage report must reach. In loop mode the default is 70.
    #[schemars(range(min = 0, max = 100))]
    pub min_coverage: Option<f64>,
    /// The coverage report, relative to the project's root. By default, the newest of those in the usual places.
    pub coverage_report: Option<PathBuf>,
    /// The session's own changes must be committed. By default, only in loop mode.
    pub require_commit: Option<bool>,
    /// The current task must be done. By default, only in loop mode.
    pub require_task_done: Option<bool>,
    /// The session may leave no new finding of the commands in `[lint.commands]`.
    pub require_lint: bool,
    /// A final message that starts with `NOT DONE:` and says why ends the turn, whatever is failing.
    pub allow_not_done: bool,
    /// How many times in a row an agent is sent back before the gate lets go and tells the user.
    pub max_blocks: u32,
    /// Check subagents when they stop, too.
    pub subagents: bool,
    /// Seconds that each command may take. Together they have 590.
    pub timeout: u64,
}

/// A shell runs a blank command with success, which would prove nothing, so it counts as not set.
fn unless_blank<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(value)?.filter(|command| !command.trim().is_empty()))
}

impl Default for Stop {
    fn default() -> Self {
        Self {
            enabled: true,
            test: None,
            build: None,
            coverage: None,
            min_coverage: None,
            coverage_report: None,
            require_commit: None,
            require_task_done: None,
            require_lint: true,
            allow_not_done: true,
            max_blocks: 5,
            subagents: false,
            timeout: 300,
        }
    }
}

impl Stop {
    /// The commands that are configured.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        [&self.build, &self.test, &self.coverage].into_iter().filter_map(Option::as_deref)
    }

    /// Whether these settings ask anything of an agent.
    pub fn has_conditions(&self) -> bool {
        let required = [self.require_commit, self.require_task_done].contains(&Some(true));
        required || self.min_coverage.is_some() || self.commands().next().is_some()
    }
}

/// Lint after a call changes a file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lint {
    /// A command for each glob, run from the project's root with no shell. `{file}` and `{dir}` stand for the file and
    /// its folder. An empty command switches a glob off.
    pub commands: BTreeMap<String, String>,
    /// Seconds that each command may take. Together they have 50.
    pub timeout: u64,
}

impl Default for Lint {
    fn default() -> Self {
        Self { commands: BTreeMap::new(), timeout: 20 }
    }
}

/// The summary that follows a failed test, lint or build.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Recovery {
    /// Set to false to switch it off.
    pub enabled: bool,
}

impl Default for Recovery {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// Advice for an agent that is going round in circles.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DoomLoop {
    /// Speak at this many edits of one file, and at each multiple. 0 is never.
    pub edits: u32,
    /// Speak when an edit is made, undone and made again.
    pub flips: bool,
    /// Speak when a command has failed in the same way this many times in a row, and at each multiple. 0 is never.
    pub failures: u32,
}

impl Default for DoomLoop {
    fn default() -> Self {
        Self { edits: 8, flips: true, failures: 3 }
    }
}
