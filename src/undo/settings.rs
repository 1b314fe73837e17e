//! The `[undo]` section of the settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
