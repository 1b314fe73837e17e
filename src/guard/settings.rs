//! The `[guard]` section of the settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::custom::{self, CustomRule};

/// What the guard protects, and what it lets go.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GuardSettings {
    /// Globs of branches to protect, besides `main`, `master` and the remote's default branch.
    pub protected_branches: Vec<String>,
    /// Globs of paths that may be deleted or overwritten freely. One without a slash matches a name anywhere in the
    /// project; any other starts at the project's root, at `~/` or at `/`.
    pub disposable: Vec<String>,
    /// Globs, in the same form, of places outside the project where file tools may write. The strict preset lets them
    /// be read.
    pub writable: Vec<String>,
    /// Your own rules.
    #[serde(deserialize_with = "custom::deserialize")]
    pub rules: Vec<CustomRule>,
}
