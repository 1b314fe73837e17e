//! The features' sections of the settings. Doc comments here become the JSON schema's descriptions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CustomRule;

/// What the guard protects, and what it lets go.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GuardSettings {
    /// Globs of branches to protect, besides `main`, `master` and the remote's default branch.
    pub protected_branches: Vec<String>,
    /// Globs of further names that mean production: hosts, contexts, profiles, projects, databases or variables.
    pub production: Vec<String>,
    /// Globs of paths that may be deleted or overwritten freely. One without a slash matches a name anywhere in the
    /// project; any other starts at the project's root, at `~/` or at `/`.
    pub disposable: Vec<String>,
    /// Globs, in the same form, of places outside the project where file tools may write. The strict preset lets them
    /// be read.
    pub writable: Vec<String>,
    /// Your own rules.
    pub rules: Vec<CustomRule>,
}

/// Where credentials that are not real may be kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SecretsSettings {
    /// Globs of test data, which is not scanned and may be read whatever its name. One without a slash matches a name
    /// anywhere in the project; any other starts at the project's root, at `~/` or at `/`.
    pub fixtures: Vec<String>,
}

/// Snapshots of what a command is about to destroy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UndoSettings {
    /// Whether to make snapshots.
    pub enabled: bool,
    /// The largest snapshot, in MiB. A call that would lose more is asked about.
    pub max_snapshot_mb: u64,
    /// The size of all snapshots together, in MiB, above which the oldest are removed.
    pub max_total_mb: u64,
    /// The age in days at which a snapshot is removed.
    pub keep_days: u32,
}

impl Default for UndoSettings {
    fn default() -> Self {
        Self { enabled: true, max_snapshot_mb: 512, max_total_mb: 2048, keep_days: 14 }
    }
}

/// Saving what git could not restore before anything may overwrite it, and recording what each call changed.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JournalSettings {
    /// When the whole project is looked at and saved.
    pub saves: Saves,
    /// Globs of paths that the journal leaves out. One without a slash matches a name anywhere in the project; any
    /// other starts at the project's root, at `~/` or at `/`.
    pub exclude: Vec<String>,
}

/// When the whole project is looked at and saved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Saves {
    /// Before each call that may write.
    #[default]
    EachCall,
    /// When a turn begins and ends. Before a call, only the files that it names are saved.
    EachTurn,
    /// Never. Only the losses that the guard foresees are saved, and no file counts as the session's own.
    Off,
}

/// Words to replace in commands and commit messages.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RewriteSettings {
    /// Words at the start of a command, and what to run instead: `"npm install" = "bun add"`.
    pub commands: BTreeMap<String, String>,
    /// Words in a commit message, and what to write instead.
    pub messages: BTreeMap<String, String>,
    /// Knowledge graphs to apply: folders of Markdown concepts, or thesaurus JSON files. A relative path starts at
    /// the project's root.
    pub graphs: Vec<PathBuf>,
    /// The terraphim role whose knowledge graph to apply.
    pub role: Option<String>,
    /// A terraphim configuration file to read roles from, in place of the one that terraphim's settings name.
    pub roles_file: Option<PathBuf>,
    /// Add the quotes without which zsh would refuse a command, as in `grep --include=*.go`.
    pub zsh: bool,
}

impl Default for RewriteSettings {
    fn default() -> Self {
        let (commands, messages) = Default::default();
        Self { commands, messages, graphs: Vec::new(), role: None, roles_file: None, zsh: true }
    }
}

/// What the memory does.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MemorySettings {
    /// Learn from commands, and tell the model what was learned.
    pub enabled: bool,
    /// Refuse a mistake, once a session, when its fix has worked twice. Otherwise it draws only a hint.
    pub deny: bool,
    /// Keep "use X instead of Y" in a prompt as a correction.
    pub from_prompts: bool,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self { enabled: true, deny: true, from_prompts: true }
    }
}

/// What the model is told without asking.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContextSettings {
    /// Give the task, lessons and git state when a session starts, and after a compaction.
    pub session_start: bool,
    /// Give the lessons that bear on a prompt.
    pub prompt: bool,
    /// Keep a redacted copy of the transcript before a compaction.
    pub archive: bool,
}

impl Default for ContextSettings {
    fn default() -> Self {
        Self { session_start: true, prompt: true, archive: true }
    }
}

/// How long traces are kept. Those in a project's `.tx/` folder are never pruned.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Retention {
    /// Delete a run this many days after its last event.
    pub keep_days: u32,
    /// Delete the oldest runs when a project's traces pass this many megabytes.
    pub max_mb: u32,
}

impl Default for Retention {
    fn default() -> Self {
        Self { keep_days: 30, max_mb: 256 }
    }
}
