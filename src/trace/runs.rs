//! Where runs are kept, and for how long.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{Loaded, trust};
use crate::dirs::Dirs;
use crate::workspace::Workspace;
use crate::{clock, files, paths};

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

/// The folder that this project's runs are written to.
pub fn folder(dirs: &Dirs, workspace: &Workspace, config: &Loaded) -> PathBuf {
    trust::tx_folder(dirs, workspace, config)
        .map_or_else(|| own_folder(dirs, workspace), |tx| tx.join("hook-artifacts"))
}

/// The file of the run `id` in `folder`. No id can name a file elsewhere.
pub fn run_file(folder: &Path, id: &str) -> PathBuf {
    folder.join(paths::file_name_for(id) + ".jsonl")
}

/// Deletes this project's old runs.
pub fn prune(dirs: &Dirs, workspace: &Workspace, retention: &Retention) {
    let max_age = clock::DAY.saturating_mul(retention.keep_days);
    files::prune(files::entries(&own_folder(dirs, workspace)), max_age, u64::from(retention.max_mb) << 20);
}

fn own_folder(dirs: &Dirs, workspace: &Workspace) -> PathBuf {
    dirs.state.join("traces").join(workspace.key())
}
