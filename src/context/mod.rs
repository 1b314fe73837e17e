//! What the model is told without asking: at a session's start, on a prompt, and after a compaction.
//!
//! It is told each thing once, within a fixed budget, and nothing at all where there is nothing relevant. A compaction
//! empties its context, so after one it may be told again.

pub mod archive;
mod briefing;
pub mod prompt;
pub mod start;
pub mod task;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
