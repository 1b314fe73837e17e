//! What a review says of one turn. The field names are those of `review --json`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::gates::{Purpose, TestResult};
use crate::trace::Decided;

/// A prompt, and all that followed until the next. Times are `YYYY-MM-DDTHH:MM:SSZ`, and all text is redacted.
#[derive(Debug, Default, Serialize)]
pub struct Turn {
    pub time: String,
    /// The first lines of the prompt, and of what the agent said last.
    pub prompt: Option<String>,
    pub message: Option<String>,
    pub files: Vec<File>,
    pub commits: Vec<Commit>,
    pub pushes: Vec<Push>,
    /// In the order in which each last ran.
    pub tests: Vec<Tests>,
    pub losses: Vec<Loss>,
    pub refusals: Vec<Refusal>,
    pub gates: Vec<Gate>,
    /// How tests and checks that had failed were changed, rather than the code that they check.
    pub caveats: Vec<String>,
    /// False for what came before any prompt.
    #[serde(skip)]
    pub(super) is_prompted: bool,
    /// The files that the trace shows file tools to have written, which is all that is known without the journal.
    #[serde(skip)]
    pub(super) edited: BTreeSet<PathBuf>,
}

/// The net change to one file.
#[derive(Debug, Serialize)]
pub struct File {
    /// From the worktree's root, if it is inside.
    pub path: String,
    pub change: FileChange,
    /// Lines. They are not known for a file that is binary or large, or has no copy.
    pub added: Option<usize>,
    pub removed: Option<usize>,
    /// Whether the person or another run may have made the change instead.
    pub unsure: bool,
    /// Whether `hookwright undo` has taken it back since.
    pub reverted: bool,
    pub purpose: Option<Purpose>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileChange {
    Created,
    Changed,
    Deleted,
    /// It has gone from here, and is listed as created elsewhere.
    Moved,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Debug, Serialize)]
pub struct Push {
    /// With its remote, as in `origin/main`.
    pub branch: String,
    pub commit: String,
}

/// The runs of one test command.
#[derive(Debug, Serialize)]
pub struct Tests {
    /// Empty for the stop gate's, which is in the settings.
    pub command: String,
    pub by_gate: bool,
    /// These two are of the last run.
    pub result: TestResult,
    pub failing: Vec<String>,
    pub runs: usize,
    pub failed_runs: usize,
}

/// What a call destroyed.
#[derive(Debug, Serialize)]
pub struct Loss {
    pub time: String,
    /// The snapshot, for `hookwright undo`, and whether the store still has it.
    pub id: Option<String>,
    pub is_kept: bool,
    /// The call's command or file.
    pub subject: String,
    /// The first of the files, refs and stashes, and how many there were.
    pub contents: Vec<String>,
    pub count: usize,
    /// Those of which there is no copy.
    pub not_restorable: Vec<String>,
    /// Whether the person or another run may have done it instead.
    pub unsure: bool,
}

/// A call that was denied, or that was asked about and never ran, as in a headless run.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub time: String,
    pub decision: Decided,
    pub subject: String,
    pub rules: Vec<String>,
    /// For `hookwright allow`.
    pub allow_id: Option<String>,
    /// Set while the trace is read, for a question whose call turns out to have run.
    #[serde(skip)]
    pub(super) was_approved: bool,
}

/// A stop at which the work was not done.
#[derive(Debug, Serialize)]
pub struct Gate {
    pub time: String,
    pub outcome: GateOutcome,
    /// The codes of the conditions that did not hold.
    pub failures: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateOutcome {
    Blocked,
    LetGo,
    /// The agent said that it was not done, and why.
    NotDone,
    /// It would have blocked, but for observe mode or a pause.
    NotEnforced,
}

impl Turn {
    /// Whether there is nothing to say of it.
    pub(super) fn is_empty(&self) -> bool {
        let counts = [self.files.len(), self.tests.len(), self.losses.len(), self.refusals.len(), self.gates.len()];
        let is_quiet =
            self.message.is_none() && self.commits.is_empty() && self.pushes.is_empty() && self.caveats.is_empty();
        !self.is_prompted && is_quiet && counts.iter().all(|count| *count == 0)
    }
}
